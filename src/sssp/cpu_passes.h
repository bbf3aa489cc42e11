/* The CPU's entries of the sssp_kernels table that pass over the whole graph. */
#ifndef HLG_SSSP_CPU_PASSES_H
#define HLG_SSSP_CPU_PASSES_H

#include "sssp/cpu_common.h"
#include "sssp/search_math.h"

/* cpu_beyond.c */
void cpu_mark_beyond(hlg_context *context, const beyond_problem *problem);
void cpu_pull_beyond(hlg_context *context, const beyond_problem *problem);
void cpu_push_beyond(hlg_context *context, const beyond_problem *problem);

/* cpu_tree.c */
void cpu_claim_parents(hlg_context *context, const tree_problem *tree);

/* Passes over all arcs are shared among threads by arcs and not by rows, so that a vertex of high
 * degree delays no thread. */
enum { ARCS_PER_TASK = 1 << 14 };

static inline int64_t row_of_arc(const csr *graph, int64_t arc)
{
    return last_at_most(graph->offsets, graph->rows, arc);
}

#endif
