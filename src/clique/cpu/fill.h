/* Filling the subproblems' matrices on the CPU, with the members in their given order. A
 * matrix is filled either from its members' rows, by looking up each neighbour in a hash
 * table of the members, or, where the subproblems overlap, by cutting it out of one matrix of
 * the whole batch. */
#ifndef HLG_CLIQUE_CPU_FILL_H
#define HLG_CLIQUE_CPU_FILL_H

#include "clique/batch_math.h"
#include "core/pool.h"

/* One thread's arrays, which grow to its largest subproblem. */
typedef struct build_workspace {
    pool memory;
    int32_t *slots;
    list indices, waiting, cuts, bits, degrees;
} build_workspace;

/* Returns room for `count` items in one of the workspace's lists, whose contents are discarded;
 * NULL after a failure. */
static inline void *reuse_list(build_workspace *workspace, list *array, int64_t count,
                               size_t item_bytes)
{
    array->count = 0;
    return list_extend(&workspace->memory, array, count, item_bytes);
}

/* All edges among a batch's vertices, from which its subproblems are cut a word at a time. */
typedef struct batch_matrix {
    bit_word *bits; /* NULL unless the subproblems overlap enough to pay for it. */
    int64_t words;
} batch_matrix;

/* The result lives in the workspace's memory. */
batch_matrix build_batch_matrix(build_workspace *workspace, const clique_batch *batch);
/* Returns false if memory ran out. */
bool fill_matrix(build_workspace *workspace, const clique_batch *batch, const batch_matrix *whole,
                 const subproblem *part);

#endif
