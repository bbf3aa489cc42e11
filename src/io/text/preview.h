/* The first lines of a table that may hold names, looked at before any is read. Numbers cannot tell
 * such a table's rows from its header, as they do in table.h, so each reader judges the lines by
 * what it knows. */
#ifndef HLG_IO_TEXT_PREVIEW_H
#define HLG_IO_TEXT_PREVIEW_H

#include "io/text/name_cells.h"
#include "io/text/table.h"

enum {
    PREVIEW_ROWS = 24,      /* This leaves some rows below the most titles that a table may have. */
    MOST_JUDGED_CELLS = 64, /* No more cells of a line are needed to tell a header from a row. */
};

/* Its lines are valid until the file is read past them. */
typedef struct table_preview {
    text_file *file;
    list lines;                   /* Of text_line: all of them, comments and empty ones too. */
    text_line rows[PREVIEW_ROWS]; /* The lines with content. */
    int count;
    char separator;
} table_preview;

typedef struct row_shape {
    int64_t cells;
    int64_t width, margin; /* As in table_layout. */
    int64_t numbers;
    bool starts_with_two_numbers;
    bool counts_up;      /* The cells are 0, 1, 2, ... */
    bool names_ends;     /* One cell is named like a source, and one like a target. */
    bool splits_a_quote; /* Some cell has an odd number of quotes. */
} row_shape;

/* Collective. The file must be unread. */
hlg_status preview_table(text_file *file, table_preview *preview);
/* Sets the likeliest separator. `for_edges` says that the rows may be "U V WEIGHT". */
void preview_find_separator(table_preview *preview, bool for_edges);

row_shape shape_of_row(const text_line *line, char separator);
/* Returns whether the row is as wide as the header, or has R's unnamed row index besides. */
static inline bool fits_header(const row_shape *header, const row_shape *row)
{
    return row->cells == header->cells || row->cells == header->cells + 1;
}

/* Returns the text of a cell, which is empty if the line is too short. */
slice cell_in_column(const text_line *line, char separator, int64_t column);

/* For lists, which differ in length: returns a tab, a semicolon or a comma if that splits one of
 * lines[count], and otherwise SEPARATOR_BLANKS. */
char separator_of_lists(const text_line *lines, int count);

/* Collective. Sets the layout from a header and a first row, of which one may be NULL. */
hlg_status preview_layout(const table_preview *preview, const text_line *header,
                          const text_line *first_row, table_layout *layout);
/* Collective. Warns of the first `titles` rows, and reads the file up to and including line
 * `last`. */
hlg_status preview_skip(const table_preview *preview, int titles, int64_t last);

#endif
