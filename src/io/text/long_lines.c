#include "io/text/long_lines.h"

enum { LOOKAHEAD_BYTES = 1 << 16 };

/* Returns the position where the line that contains byte `at` ends, or some position past `limit`.
 * The bytes are read through a second handle and are not kept. A read error counts as the line's
 * end; it is reported when the main reader gets there. */
static int64_t find_line_end(text_file *file, int64_t at, int64_t limit)
{
    char bytes[LOOKAHEAD_BYTES + 1];
    file->lookahead = file->lookahead ? file->lookahead : gzopen(file->path, "rbe");
    if (!file->lookahead)
        return at;
    /* Once zlib has seen that a file is not compressed, it seeks without reading. */
    gzdirect(file->lookahead);
    if (gzseek(file->lookahead, at, SEEK_SET) != at)
        return at;
    for (size_t within = LOOKAHEAD_BYTES; within == LOOKAHEAD_BYTES && at <= limit;
         at += (int64_t)within) {
        bytes[gzfread(bytes, 1, LOOKAHEAD_BYTES, file->lookahead)] = '\0';
        within = strcspn(bytes, "\r\n");
    }
    return at;
}

bool line_may_grow(text_file *file, int64_t length, int64_t at)
{
    int64_t longest = file->has_long_rows ? LONGEST_ROW : LONGEST_LINE;
    /* A pipe cannot be read twice. */
    bool can_look_ahead = file->stored_bytes > 0 || file->descriptor >= 0;
    if (length > LONGEST_LINE && length <= longest && can_look_ahead && at > file->lookahead_end) {
        file->lookahead_end = find_line_end(file, at, at - length + longest);
        length += file->lookahead_end - at;
    }
    if (length > longest)
        fail(file->context, HLG_BAD_INPUT,
             "%s: a line is longer than %" PRId64 " MiB, the limit for this format", file->path,
             longest >> 20);
    return !failed(file->context);
}
