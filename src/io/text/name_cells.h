/* Vertex names as the cells of a text file, in both directions.
 *
 * A name is quoted as in CSV where it holds a separator, a quote or a comment mark. One that a
 * spreadsheet would run as a formula gets an apostrophe before it, which is how spreadsheets mark
 * text. So does one in which apostrophes precede such a start, and therefore a reader can always
 * take one apostrophe away again. */
#ifndef HLG_IO_TEXT_NAME_CELLS_H
#define HLG_IO_TEXT_NAME_CELLS_H

#include "io/file/output.h"
#include "io/text/tokens.h"

/* The separator of a table that has a single column. */
enum { SEPARATOR_NONE = '\n' };

/* Returns a tokenizer whose tokens are whole cells, with their quotes. */
static inline tokenizer cells_of(const text_file *file, const text_line *line, char separator)
{
    tokenizer row = tokenizer_of(file, line, separator);
    row.keeps_quotes = true;
    return row;
}

/* Returns the cell without its quotes and padding, as a number or a column's name is read. */
slice cell_text(slice cell);

/* Returns the text with each pair of quotes made one, lent until the next call on the file. */
slice undouble_quotes(text_file *file, slice text);

/* Each returns a name, which is lent in the same way. The first takes the text
 * between a cell's quotes. The third fails, and returns false, unless the name is valid; its
 * message calls the cell `what`. */
slice name_in_quotes(text_file *file, slice text);
slice name_in_cell(text_file *file, slice cell);
bool take_name(text_file *file, int64_t line, slice cell, const char *what, slice *name);

/* Returns whether a line has content, which may be a quoted name that starts with #. */
bool has_named_content(slice line);
/* Works as has_named_content() does, but where single separators part the cells, a line such as
 * "#a,#b" is a row too if it has `width` cells. A blank after the mark always makes a comment. */
bool is_named_row(const text_line *line, char separator, int64_t width);

typedef enum vertex_place {
    IN_CSV_CELL,
    IN_BLANK_LIST,  /* Among others, with blanks between them. */
    IN_QUOTED_LIST, /* In such a list, which as a whole is a quoted CSV cell. */
} vertex_place;

void put_name_cell(text_sink *sink, slice name, vertex_place place);

#endif
