/* Detecting that a table which was read as an edge list could as well be a weight table, adjacency
 * lists, or rows with an index. Clues are gathered from each row, and judged at the end of the
 * file. */
#ifndef HLG_IO_GRAPH_EDGE_DOUBTS_H
#define HLG_IO_GRAPH_EDGE_DOUBTS_H

#include "io/text/table.h"

/* Each clue is a minimum over the rows, so one reduction combines the ranks' clues. A condition is
 * 0 once a row has broken it, and a maximum is stored as its bitwise complement. */
enum {
    /* In adjacency lists every number is whole, and the numbers after the first two (the extras)
     * lie within the range of the first two (the ends). */
    CLUE_ALL_WHOLE,
    CLUE_LEAST_EXTRA,
    CLUE_NEGATED_MOST_EXTRA,
    CLUE_LEAST_END,
    CLUE_NEGATED_MOST_END,
    /* In a weight table the diagonal is 0; it lies one column later if the rows have labels. */
    CLUE_ZERO_DIAGONAL,
    CLUE_ZERO_LABELLED_DIAGONAL,
    /* With a row index, the first column counts from 0 or from 1, and the next two could be ids. */
    CLUE_COUNTS_FROM_0,
    CLUE_COUNTS_FROM_1,
    CLUES
};

typedef struct edge_doubts {
    const text_file *file;
    const table_layout *layout;
    /* The table has more than three columns. Then text_parse_in_parallel() must number the rows;
     * otherwise line numbers stand in for row numbers. */
    bool is_wide;
    bool is_open; /* This rank's further rows may still change the verdict. */
    int64_t clues[CLUES];
    int64_t rows, path_rows; /* In a path row, the second number is the first plus 1. */
} edge_doubts;

/* `guessed` is false if the header or an option has said what the first column is; then no clues
 * are gathered and the file is never refused. */
edge_doubts edge_doubts_open(const text_file *file, const table_layout *layout, bool guessed);
/* Call this for each row while doubts->is_open. */
void edge_doubts_gather(edge_doubts *doubts, const text_line *line);
/* Collective. Refuses the file if another reading is as plausible. */
hlg_status edge_doubts_settle(edge_doubts *doubts, int64_t vertices);

#endif
