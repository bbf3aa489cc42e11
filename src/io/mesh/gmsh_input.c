#include "io/mesh/gmsh_input.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "io/text/long_lines.h"

void gmsh_fail(const gmsh_input *in, const char *format, ...)
{
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (in->binary)
        fail(in->file->context, HLG_BAD_INPUT, "%s: at byte %" PRId64 ": %s", in->file->path,
             stream_position(&in->file->stream), cause);
    else
        text_fail(in->file, in->file->lines_read, "%s", cause);
}

bool gmsh_next_line(gmsh_input *in)
{
    text_file *file = in->file;
    int byte = -1;
    in->line.count = 0;
    while (gmsh_ok(in) && (byte = stream_byte(&file->stream)) >= 0 && byte != '\n') {
        if (in->line.count > LONGEST_LINE && in->binary)
            in->line.count = 0; /* This is binary data of a section that is being skipped. */
        else if (in->line.count > LONGEST_LINE)
            line_may_grow(file, in->line.count, 0);
        char *slot = in->line.count < in->line.capacity ? (char *)in->line.items + in->line.count++
                                                        : EXTEND(&file->memory, &in->line, char, 1);
        if (slot)
            *slot = (char)byte;
    }
    const char *start = in->line.count > 0 ? in->line.items : "";
    text_line line = {
        {start, start + in->line.count}, file->lines_read += byte >= 0 || in->line.count > 0, 0};
    in->row = tokenizer_of(file, &line, SEPARATOR_BLANKS);
    return gmsh_ok(in) && (byte >= 0 || in->line.count > 0);
}

static bool next_word(gmsh_input *in, slice *word)
{
    while (gmsh_ok(in) && !next_token(&in->row, word))
        if (!gmsh_next_line(in))
            gmsh_fail(in, "the file is cut short");
    if (gmsh_ok(in) && !slice_is_empty(*word) && *word->start == '$')
        gmsh_fail(in, "the section holds less than it declares");
    return gmsh_ok(in);
}

int64_t gmsh_text_integer(gmsh_input *in)
{
    slice word = {0};
    int64_t value = 0;
    return next_word(in, &word) && token_integer(&in->row, word, "number", &value) ? value : 0;
}

int64_t gmsh_int(gmsh_input *in)
{
    int32_t value = 0;
    if (!in->binary)
        return gmsh_text_integer(in);
    return text_read_bytes(in->file, &value, sizeof value) ? value : 0;
}

int64_t gmsh_size(gmsh_input *in)
{
    int64_t value = 0;
    if (!in->binary || in->size_bytes == sizeof(int32_t))
        value = gmsh_int(in);
    else
        text_read_bytes(in->file, &value, sizeof value);
    if (value < 0)
        gmsh_fail(in, "a count or a tag is negative");
    return gmsh_ok(in) ? value : 0;
}

void gmsh_skip_reals(gmsh_input *in, int64_t count)
{
    for (; count > 0 && gmsh_ok(in); count--)
        if (in->binary)
            text_read_bytes(in->file, &(double){0}, sizeof(double));
        else
            next_word(in, &(slice){0});
}

double gmsh_real(gmsh_input *in)
{
    slice word = {0};
    double value = 0;
    if (in->binary)
        text_read_bytes(in->file, &value, sizeof value);
    else if (next_word(in, &word))
        token_real(&in->row, word, "coordinate", &value);
    if (!isfinite(value))
        gmsh_fail(in, "a coordinate is not finite");
    return gmsh_ok(in) ? value : 0;
}
