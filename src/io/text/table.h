/* Finds how a table of numbers was saved: its separator, and the titles and header above it. */
#ifndef HLG_IO_TEXT_TABLE_H
#define HLG_IO_TEXT_TABLE_H

#include "io/text/column_names.h"
#include "io/text/tokens.h"

enum { NO_COLUMN = -1 };
/* A value for `least_numbers`: a row has one number, and a comma is a decimal mark unless the
 * header has a comma too. */
enum { ONE_VALUE_A_ROW = 0 };

typedef enum header_choice { HEADER_AUTO, HEADER_YES, HEADER_NO } header_choice;

typedef enum table_kind {
    TABLE_SIDE_FILE, /* A file other than the main input, so --header does not apply to it. */
    TABLE_INPUT,
    TABLE_SQUARE, /* An input whose rows have the same labels as its columns. */
} table_kind;

typedef struct table_rules {
    int least_numbers; /* The fewest numbers that make a line a row. */
    table_kind kind;
    header_choice header;
    bool has_empty_cells; /* The user has given empty tokens a meaning, with --no-edge nan. */
} table_rules;

typedef struct table_layout {
    char separator;
    int64_t width;       /* Tokens in the first row, less empty ones at its end; 0 if no rows. */
    int64_t margin;      /* Empty tokens at the start of the first row. */
    text_line first_row; /* Valid until the file is read further. */

    slice *names; /* [width], or NULL with no header. */
    bool names_are_comment;
    int64_t header_line;
    bool all_numbers, starts_with_number; /* Of the first row. */
    /* The line taken for a title has a word for each column but one, so it may be a header that R
     * wrote. */
    bool has_short_title;
} table_layout;

/* Collective. Reads up to the first row, and leaves that row unread. */
hlg_status table_find_layout(text_file *file, table_rules rules, table_layout *layout);

/* Returns whether the line is neither empty nor a comment. If the first column is not read, a token
 * such as "#7 bus" in that column does not start a comment. */
bool is_table_row(const table_layout *layout, const text_line *line, bool first_column_is_read);

/* Takes the tokens of the margin, and fails unless they are empty. Takes none if the columns have
 * names. */
bool skip_margin(const table_layout *layout, tokenizer *row);

/* Gives the layout the names in a header, whose text must outlive it. */
void take_column_names(text_file *file, const text_line *header, table_layout *layout);
void warn_of_title(const text_file *file, const text_line *line);

/* Collective. Passes over the titles and header of a file that is not a table. */
void skip_headings(text_file *file);

static inline bool has_header(const table_layout *layout)
{
    return layout->names && !layout->names_are_comment;
}

/* The only column with one of the names, or NO_COLUMN. */
int64_t column_named(const table_layout *layout, const char *names);
/* The only column that has a number in the first row and is not a row index, or NO_COLUMN. */
int64_t column_of_values(const table_layout *layout);
/* Skips `column` tokens of the row and takes the next. The result is empty if the row is too
 * short. */
slice token_in_column(tokenizer *row, int64_t column);

/* How many columns precede a dense table's numbers. Row labels stand under an empty
 * corner cell, or are text. */
static inline int64_t label_columns(const table_layout *layout)
{
    return layout->margin + (has_header(layout) && (slice_is_empty(layout->names[layout->margin]) ||
                                                    !layout->starts_with_number));
}

#endif
