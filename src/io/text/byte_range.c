#include "io/text/byte_range.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "comm/collective.h"
#include "io/text/long_lines.h"

/* Read past the end of a range at first; most lines are shorter. */
enum { FIRST_OVERRUN = 256 };

int64_t open_for_ranges(text_file *file)
{
    hlg_context *context = file->context;
    struct stat about = {0};
    bool plain = context->rank != 0 || !file->stream.compressed;
    if (plain && stat(file->path, &about) == 0 && S_ISREG(about.st_mode))
        file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    /* A node's own disk may hold another file of the same name. */
    int64_t seen[] = {file->descriptor >= 0, about.st_size, -about.st_size, about.st_mtime,
                      -about.st_mtime};
    minima_over_ranks(context, seen, COUNT_OF(seen));
    return seen[0] && seen[1] == -seen[2] && seen[3] == -seen[4] ? seen[1] : 0;
}

/* Adds up to `count` bytes to a piece that starts at `origin`. Tells whether any came. */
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

/* The first place in the piece, from `at` to `limit`, where a line starts; the piece grows as
 * needed. Binary data counts as a line's end, so that it is refused without being read whole. */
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
    int64_t origin = begin - (begin > body); /* The byte before tells whether a line starts. */
    file->piece.count = 0;
    if (!extend_piece(file, origin, end - origin + FIRST_OVERRUN))
        return slice_of("");
    int64_t first = begin > body ? next_line_start(file, origin, 1, end - origin) : 0;
    int64_t last =
        first < end - origin ? next_line_start(file, origin, end - origin, INT64_MAX) : first;
    const char *bytes = file->piece.items;
    return failed(file->context) ? slice_of("") : (slice){bytes + first, bytes + last};
}
