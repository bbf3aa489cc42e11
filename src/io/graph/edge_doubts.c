#include "io/graph/edge_doubts.h"

#include "comm/collective.h"

enum { LEAST_COUNTED_ROWS = 3 };

edge_doubts edge_doubts_open(const text_file *file, const table_layout *layout, bool guessed)
{
    int64_t width = layout->width - layout->margin;
    edge_doubts doubts = {.file = file, .layout = layout, .is_open = guessed && width >= 3};
    doubts.is_wide = doubts.is_open && width > 3;
    for (int clue = 0; clue < CLUES; clue++)
        doubts.clues[clue] = doubts.is_open ? INT64_MAX : 0;
    return doubts;
}

void edge_doubts_gather(edge_doubts *doubts, const text_line *line)
{
    const table_layout *layout = doubts->layout;
    int64_t *clues = doubts->clues;
    int64_t position = doubts->is_wide ? line->row : line->number - layout->first_row.number;
    tokenizer row = tokenizer_of(doubts->file, line, layout->separator);
    slice token;
    int64_t first = 0;
    for (int64_t column = -layout->margin; next_token(&row, &token); column++) {
        int64_t value = 0;
        bool whole = parse_integer(token, &value);
        if (slice_is_empty(token))
            continue;
        int64_t *range = clues + (column < 2 ? CLUE_LEAST_END : CLUE_LEAST_EXTRA);
        range[0] = LESSER(range[0], value);
        range[1] = LESSER(range[1], ~value);
        clues[CLUE_ALL_WHOLE] &= whole;
        clues[CLUE_ZERO_DIAGONAL] &= column != position || (whole && value == 0);
        clues[CLUE_ZERO_LABELLED_DIAGONAL] &= column != position + 1 || (whole && value == 0);
        clues[CLUE_COUNTS_FROM_0] &= column > 2 || (whole && (column > 0 || value == position));
        clues[CLUE_COUNTS_FROM_1] &= column > 2 || (whole && (column > 0 || value == position + 1));
        first = column == 0 ? value : first;
        doubts->path_rows += column == 1 && first < INT64_MAX && value == first + 1;
    }
    doubts->rows++;
    doubts->is_open = doubts->is_wide || position < layout->width || clues[CLUE_COUNTS_FROM_0] ||
                      clues[CLUE_COUNTS_FROM_1];
}

/* Returns, for a message, what else the table may be and which option reads it that way; or
 * NULL. */
static const char *other_reading(const edge_doubts *doubts, int64_t vertices)
{
    const table_layout *layout = doubts->layout;
    const int64_t *clues = doubts->clues;
    int64_t width = layout->width - layout->margin;
    int64_t rows = doubts->rows;
    bool has_labels = has_header(layout) && rows == width - 1;
    if (has_labels ? clues[CLUE_ZERO_LABELLED_DIAGONAL]
                   : clues[CLUE_ZERO_DIAGONAL] && rows == width)
        return "a table of weights; pass --format matrix";
    if (doubts->is_wide && !has_header(layout) && clues[CLUE_ALL_WHOLE] && rows == vertices &&
        clues[CLUE_LEAST_EXTRA] >= clues[CLUE_LEAST_END] &&
        clues[CLUE_NEGATED_MOST_EXTRA] >= clues[CLUE_NEGATED_MOST_END])
        return "adjacency lists; pass --format adjacency";

    /* In the edge list of a path or a cycle the sources count the rows too, so a counting first
     * column is an index only if most rows are not of the form (i, i + 1). */
    bool counts = clues[CLUE_COUNTS_FROM_0] || clues[CLUE_COUNTS_FROM_1];
    bool is_index = counts && rows >= LEAST_COUNTED_ROWS && 2 * doubts->path_rows < rows;
    if (layout->has_short_title && (is_index || (counts && doubts->is_wide)))
        return "rows with an index under a header; pass --header yes";
    if (is_index && (has_header(layout) ? !is_named(layout->names[layout->margin], INDEX_NAMES)
                                        : doubts->is_wide))
        return "rows whose first column is an index; pass --columns for the others";
    return NULL;
}

hlg_status edge_doubts_settle(edge_doubts *doubts, int64_t vertices)
{
    hlg_context *context = doubts->file->context;
    TRY(agree(context));
    minima_over_ranks(context, doubts->clues, CLUES);
    doubts->rows = sum_over_ranks(context, doubts->rows);
    doubts->path_rows = sum_over_ranks(context, doubts->path_rows);
    const char *other = other_reading(doubts, vertices);
    return other ? fail(context, HLG_BAD_INPUT,
                        "%s: this may as well be %s, or --format edges to read it as it stands",
                        doubts->file->path, other)
                 : HLG_OK;
}
