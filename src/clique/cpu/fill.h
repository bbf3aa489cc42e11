/* Filling the subproblems' matrices on the CPU, with the members in their given order. */
#ifndef HLG_CLIQUE_CPU_FILL_H
#define HLG_CLIQUE_CPU_FILL_H

#include "clique/batch_math.h"
#include "core/pool.h"

/* One thread's arrays, which grow to its largest subproblem. */
typedef struct workshop {
    pool memory;
    int32_t *slots;
    list indices, waiting, cuts, bits, degrees;
} workshop;

static inline void *room_for(workshop *shop, list *array, int64_t count, size_t item_bytes)
{
    array->count = 0;
    return list_extend(&shop->memory, array, count, item_bytes);
}

/* All edges among a batch's vertices, from which its subproblems are cut a word at a time. */
typedef struct batch_matrix {
    bit_word *bits; /* NULL unless the subproblems overlap enough to pay for it. */
    int64_t words;
    local_index *positions; /* Of each batch vertex, by global index. */
} batch_matrix;

/* It lives in the shop's memory. */
batch_matrix build_batch_matrix(workshop *shop, const clique_batch *batch);
bool fill_matrix(workshop *shop, const clique_batch *batch, const batch_matrix *whole,
                 const subproblem *part);

#endif
