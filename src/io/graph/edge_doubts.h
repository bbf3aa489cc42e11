/* Whether a table that was read as an edge list could as well be something else. Clues are gathered
 * from its rows, and judged at its end. */
#ifndef HLG_IO_GRAPH_EDGE_DOUBTS_H
#define HLG_IO_GRAPH_EDGE_DOUBTS_H

#include "io/text/table.h"

/* Each is a minimum over the rows. */
enum {
    /* For adjacency lists, every number is whole, and those after the ends lie within the ends'
       range. */
    CLUE_ALL_WHOLE,
    CLUE_LEAST_EXTRA,
    CLUE_NEGATED_MOST_EXTRA,
    CLUE_LEAST_END,
    CLUE_NEGATED_MOST_END,
    /* For a square table, the diagonal is 0; it lies a column later if the rows have labels. */
    CLUE_ZERO_DIAGONAL,
    CLUE_ZERO_LABELLED_DIAGONAL,
    /* For a row index, the first column counts from 0 or from 1, and the next two could be ids. */
    CLUE_COUNTS_FROM_0,
    CLUE_COUNTS_FROM_1,
    CLUES
};

typedef struct edge_doubts {
    const text_file *file;
    const table_layout *layout;
    bool is_wide; /* It has over three columns. Then the rows are numbered as they are dealt out. */
    bool is_open; /* Further rows of this rank's may still matter. */
    int64_t clues[CLUES];
    int64_t rows, path_rows; /* Of the latter, the second number is one more than the first. */
} edge_doubts;

/* With `guessed` false, names or options have said what the first column is, and there is no doubt.
 */
edge_doubts edge_doubts_open(const text_file *file, const table_layout *layout, bool guessed);
/* For each row, while the doubts are open. */
void edge_doubts_gather(edge_doubts *doubts, const text_line *line);
/* Collective. Refuses the file if another reading is as plausible. */
hlg_status edge_doubts_settle(edge_doubts *doubts, int64_t vertices);

#endif
