#include "io/text/name_cells.h"

#include "core/name_list.h"

static bool is_quoted(slice cell)
{
    return slice_length(cell) >= 2 && *cell.start == '"' && cell.end[-1] == '"';
}

slice cell_text(slice cell)
{
    return is_quoted(cell) ? slice_trim((slice){cell.start + 1, cell.end - 1}) : cell;
}

/* Returns whether the text starts like a formula, after any apostrophes. */
static bool needs_apostrophe(slice text)
{
    while (!slice_is_empty(text) && *text.start == '\'')
        text.start++;
    return !slice_is_empty(text) && slice_has(slice_of("=+-@\t\r"), *text.start);
}

static slice without_apostrophe(slice text)
{
    if (!slice_is_empty(text) && *text.start == '\'' && needs_apostrophe(text))
        text.start++;
    return text;
}

slice undouble_quotes(text_file *file, slice text)
{
    if (!slice_has(text, '"'))
        return text;
    file->unquoted.count = 0;
    char *plain = EXTEND(&file->memory, &file->unquoted, char, (int64_t)slice_length(text));
    if (!plain)
        return slice_of("");
    char *end = plain;
    for (const char *at = text.start; at < text.end; at++) {
        *end++ = *at;
        at += at + 1 < text.end && at[0] == '"' && at[1] == '"';
    }
    return (slice){plain, end};
}

slice name_in_quotes(text_file *file, slice text)
{
    return undouble_quotes(file, without_apostrophe(text));
}

slice name_in_cell(text_file *file, slice cell)
{
    return is_quoted(cell) ? name_in_quotes(file, (slice){cell.start + 1, cell.end - 1})
                           : without_apostrophe(cell);
}

bool take_name(text_file *file, int64_t line, slice cell, const char *what, slice *name)
{
    *name = name_in_cell(file, cell);
    const char *fault = slice_is_empty(*name) ? "is missing" : name_fault(file->context, *name);
    if (opens_quote(cell))
        text_fail(file, line, "a quoted cell must end on its own line");
    else if (fault)
        text_fail(file, line, "the %s %s", what, fault);
    return !failed(file->context);
}

/* Counts the cells of a line, or returns 0 if all are empty. */
static int64_t count_cells(const text_line *line, char separator)
{
    tokenizer row = cells_of(NULL, line, separator);
    int64_t count = 0;
    bool has_text = false;
    for (slice cell; next_token(&row, &cell); count++)
        has_text |= !slice_is_empty(cell) && !slice_is(cell, "\"\"") && !slice_is(cell, "\x1a");
    return has_text ? count : 0;
}

bool has_named_content(slice line)
{
    if (has_content(line))
        return true;
    line = slice_trim(line);
    return !slice_is_empty(line) && *line.start == '"' &&
           count_cells(&(text_line){.text = line}, SEPARATOR_ANY) > 0;
}

bool is_named_row(const text_line *line, char separator, int64_t width)
{
    if (has_named_content(line->text))
        return true;
    slice text = slice_trim(line->text);
    while (!slice_is_empty(text) && slice_has(slice_of("#%/"), *text.start))
        text.start++;
    bool is_marked = text.start > slice_trim(line->text).start;
    return is_marked && !slice_is_empty(text) && !is_blank(*text.start) &&
           count_cells(line, separator) == width;
}

static bool needs_quotes(slice name, vertex_place place)
{
    /* A name could otherwise start a comment, end a DOS file, or be a byte-order mark. */
    if (slice_has(slice_of(" %/\x1a\xef"), *name.start) || name.end[-1] == ' ')
        return true;
    for (const char *at = name.start; at < name.end; at++)
        if (*at == '"' || *at == ',' || *at == ';' || *at == '|' || *at == '#' ||
            (unsigned char)*at < ' ' || (*at == ' ' && place != IN_CSV_CELL))
            return true;
    return false;
}

void put_name_cell(text_sink *sink, slice name, vertex_place place)
{
    const char *quote = place == IN_QUOTED_LIST ? "\"\"" : "\"";
    bool has_quotes = !slice_is_empty(name) && needs_quotes(name, place);
    if (has_quotes)
        put_text(sink, quote);
    if (needs_apostrophe(name))
        put_character(sink, '\'');
    while (has_quotes && slice_has(name, '"')) {
        put_bytes(sink, slice_cut(&name, '"'));
        put_text(sink, quote);
        put_text(sink, quote);
    }
    put_bytes(sink, name);
    if (has_quotes)
        put_text(sink, quote);
}
