/* A rank's rows while the graph is built: their columns are still global indices. */
#ifndef HLG_GRAPH_ROWS_H
#define HLG_GRAPH_ROWS_H

#include "graph/graph.h"

/* Global columns are held in `narrow` if they fit 32 bits, and otherwise in `wide`. The narrow
 * array later becomes graph->local.targets in place. */
typedef struct global_columns {
    local_index *narrow;
    global_index *wide;
} global_columns;

static inline global_index column_at(global_columns columns, int64_t arc)
{
    return columns.wide ? columns.wide[arc] : columns.narrow[arc];
}

static inline void set_column(global_columns columns, int64_t arc, global_index column)
{
    if (columns.wide)
        columns.wide[arc] = column;
    else
        columns.narrow[arc] = (local_index)column;
}

/* Turns the degrees in offsets[1 ... rows] into cursors, and counts the arcs. While the rows fill,
 * offsets[row + 1] is the row's cursor; it ends as the next row's start. */
void start_cursors(csr *local);

global_columns take_global_columns(hlg_graph *graph);

/* Sorts each row by column and merges parallel arcs into the lightest. Returns the number of arcs
 * that were removed. */
int64_t merge_parallel_arcs(hlg_graph *graph, global_columns columns);

/* Collective. Renumbers the columns as owned vertices and ghosts, and builds the halo. */
hlg_status localize_columns(hlg_graph *graph, global_columns columns);

#endif
