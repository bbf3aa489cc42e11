#include "io/text/byte_range.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "comm/collective.h"
#include "io/text/long_lines.h"

/* How many bytes are first read past the end of a range to complete its last line. Most lines are
 * shorter than this. */
enum { FIRST_OVERRUN = 256 };

int64_t open_for_ranges(text_file *file)
{
    hlg_context *context = file->context;
    struct stat about = {0};
    bool uncompressed = context->rank != 0 || !file->stream.compressed;
    if (uncompressed && stat(file->path, &about) == 0 && S_ISREG(about.st_mode))
        file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    /* A node's local disk may hold another file of the same name, so the ranks compare its size and
     * time. The minimum of a negated value gives the maximum. */
    int64_t seen[] = {file->descriptor >= 0, about.st_size, -about.st_size, about.st_mtime,
                      -about.st_mtime};
    minima_over_ranks(context, seen, COUNT_OF(seen));
    return seen[0] && seen[1] == -seen[2] && seen[3] == -seen[4] ? seen[1] : 0;
}

/* Appends at most `count` bytes to the piece, which starts at byte `origin` of the file. Returns
 * whether any were read. */
static bool extend_piece(text_file *file, int64_t origin, int64_t count)
{
    int64_t had = file->piece.count;
    char *room = failed(file->context) ? NULL : EXTEND(&file->memory, &file->piece, char, count);
    ssize_t got =
        room ? TEMP_FAILURE_RETRY(pread(file->descriptor, room, (size_t)count, origin + had)) : 0;
    if (got < 0)
        fail(file->context, HLG_BAD_INPUT, "%s: %s", file->path, strerror(errno));
    file->piece.count = had + GREATER(got, 0);
    return got > 0;
}

/* Returns the first position in the piece, from `at` up to `limit`, at which a line starts; more of
 * the file is read as needed. A NUL byte counts as a line end, so that a binary file is refused
 * without being read whole. */
static int64_t next_line_start(text_file *file, int64_t origin, int64_t at, int64_t limit)
{
    for (int64_t from = at, overrun = FIRST_OVERRUN; at < limit; at++) {
        for (; at >= file->piece.count;
             overrun = LESSER(2 * overrun, file->context->tuning.piece_bytes))
            if (!line_may_grow(file, at - from, origin + at) ||
                !extend_piece(file, origin, GREATER(overrun, at - file->piece.count + 1)))
                return file->piece.count;
        const char *here = (const char *)file->piece.items + at;
        if (here[-1] == '\n' || here[-1] == '\0' || (here[-1] == '\r' && *here != '\n'))
            break;
    }
    return at;
}

slice read_range(text_file *file, int64_t body, int64_t begin, int64_t end)
{
    /* The byte before `begin` shows whether a line starts at `begin`. */
    int64_t origin = begin - (begin > body);
    file->piece.count = 0;
    if (!extend_piece(file, origin, end - origin + FIRST_OVERRUN))
        return slice_of("");
    int64_t first = begin > body ? next_line_start(file, origin, 1, end - origin) : 0;
    int64_t last =
        first < end - origin ? next_line_start(file, origin, end - origin, INT64_MAX) : first;
    const char *bytes = file->piece.items;
    return failed(file->context) ? slice_of("") : (slice){bytes + first, bytes + last};
}
