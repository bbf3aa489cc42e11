#include "io/text/long_lines.h"

enum { SCOUT_BYTES = 1 << 16 };

/* Where the line that runs through byte `at` ends, or some place past `limit`. Keeps nothing of it.
 * A fault in the stream counts as an end, and is reported when the reader gets there. */
static int64_t scout_line_end(text_file *file, int64_t at, int64_t limit)
{
    char bytes[SCOUT_BYTES + 1];
    file->scout = file->scout ? file->scout : gzopen(file->path, "rbe");
    if (!file->scout)
        return at;
    gzdirect(file->scout); /* Once zlib has seen that a file is plain, it seeks without reading. */
    if (gzseek(file->scout, at, SEEK_SET) != at)
        return at;
    for (size_t within = SCOUT_BYTES; within == SCOUT_BYTES && at <= limit; at += (int64_t)within) {
        bytes[gzfread(bytes, 1, SCOUT_BYTES, file->scout)] = '\0';
        within = strcspn(bytes, "\r\n");
    }
    return at;
}

bool line_may_grow(text_file *file, int64_t length, int64_t at)
{
    int64_t longest = file->has_long_rows ? LONGEST_ROW : LONGEST_LINE;
    bool can_be_scouted = file->stored_bytes > 0 || file->descriptor >= 0; /* A pipe cannot. */
    if (length > LONGEST_LINE && length <= longest && can_be_scouted && at > file->scouted_to) {
        file->scouted_to = scout_line_end(file, at, at - length + longest);
        length += file->scouted_to - at;
    }
    if (length > longest)
        fail(file->context, HLG_BAD_INPUT,
             "%s: a line is longer than %" PRId64 " MiB, the limit for this format", file->path,
             longest >> 20);
    return !failed(file->context);
}
