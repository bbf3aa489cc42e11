/* A rank's rows while the graph is built, in device memory. Their columns are still global indices.
 */
#ifndef HLG_GRAPH_ROWS_H
#define HLG_GRAPH_ROWS_H

#include "graph/graph.h"

typedef struct draft_rows {
    csr rows;            /* Without `targets`. */
    index_array columns; /* [arcs]; if narrow, it becomes the targets in place. */
} draft_rows;

/* Allocates the columns and the weights of draft->rows.arcs arcs, from the graph's pool. */
void take_draft_arcs(hlg_graph *graph, draft_rows *draft, weight_kind kind);

/* Sorts each row by column, and merges parallel arcs into the lightest. Returns the number of arcs
 * that were removed. */
int64_t merge_parallel_arcs(const hlg_graph *graph, draft_rows *draft);
void cpu_merge_parallel_arcs(hlg_context *context, csr *local, index_array columns);

/* ghosts.c. Both collective. They turn the columns into targets, and give the rows to the graph.
 * The first builds the halo. The second does so unless that would be too large. */
hlg_status localize_columns(hlg_graph *graph, const draft_rows *draft);
hlg_status finish_rows(hlg_graph *graph, const draft_rows *draft);

#endif
