#include "io/file/word_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "comm/collective.h"
#include "core/random.h"

int64_t word_file_open(hlg_context *context, const char *path, int flags, word_file *file)
{
    struct stat about = {0};
    int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    *file = (word_file){
        .bytes = {context, path, descriptor, descriptor >= 0 && needs_range_locks(context, path)}};
    if (descriptor < 0 || fstat(descriptor, &about) != 0)
        fail(context, HLG_BAD_INPUT, "%s: %s", path, strerror(errno));
    else if (!S_ISREG(about.st_mode))
        fail(context, HLG_BAD_INPUT, "%s: not a regular file", path);
    return about.st_size;
}

void word_file_close(word_file *file)
{
    if (file->bytes.descriptor >= 0)
        close(file->bytes.descriptor);
    file->bytes.descriptor = -1;
}

void word_file_read(const word_file *file, int64_t first, int64_t count, void *words)
{
    read_shared_range(&file->bytes, 8 * first, words, 8 * count);
}

/* The checksum is a sum of hashes of (word, position), so the ranks can add up their parts in any
 * order and the result does not depend on how the file is divided among them. */
static uint64_t checksum_of(const uint64_t *words, int64_t first, int64_t count)
{
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += draw(words[i], (uint64_t)(first + i) * GOLDEN_STEP);
    return sum;
}

hlg_status word_file_set_valid_length(word_file *file, int64_t length)
{
    hlg_context *context = file->bytes.context;
    pool scratch = pool_open(context);
    int64_t piece = divide_up(context->tuning.piece_bytes, 8);
    int64_t end = even_start(length, context->rank + 1, context->ranks);
    uint64_t *words = TAKE(&scratch, uint64_t, piece);
    uint64_t sum = 0;
    for (int64_t at = even_start(length, context->rank, context->ranks);
         at < end && !failed(context); at += piece) {
        word_file_read(file, at, LESSER(end - at, piece), words);
        sum += failed(context) ? 0 : checksum_of(words, at, LESSER(end - at, piece));
    }
    pool_close(&scratch);
    file->length = length;
    file->checksum = hash_over_ranks(context, sum);
    return agree(context);
}

hlg_status word_file_append(word_file *file, const void *words, int64_t count)
{
    hlg_context *context = file->bytes.context;
    TRY(agree(context));
    int64_t first = file->length + sum_over_earlier_ranks(context, count);
    write_range(&file->bytes, 8 * first, words, 8 * count);
    file->length += sum_over_ranks(context, count);
    file->checksum += hash_over_ranks(context, checksum_of(words, first, count));
    return agree(context);
}

hlg_status word_file_sync(const word_file *file)
{
    if (file->bytes.descriptor >= 0 && fsync(file->bytes.descriptor) != 0)
        fail_to_write(file->bytes.context, file->bytes.path);
    return agree(file->bytes.context);
}
