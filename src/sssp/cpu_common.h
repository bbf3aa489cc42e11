/* What the CPU's search and its passes over the whole graph share. */
#ifndef HLG_SSSP_CPU_COMMON_H
#define HLG_SSSP_CPU_COMMON_H

#include "core/pool.h"

/* Arcs are listed and then tested this many at a time, while the list is in the L1 cache. */
enum { SLICE_ARCS = 256 };

/* Reads a distance that other threads may be lowering. */
static inline int64_t load_distance_bits(const double *distances, local_index vertex)
{
    typedef int64_t __attribute__((may_alias)) distance_bits;
    return __atomic_load_n((const distance_bits *)&distances[vertex], __ATOMIC_RELAXED);
}

/* Lowers a word that other threads may be lowering too. Returns its previous value. */
static inline int64_t atomic_min(void *word, int64_t value)
{
    int64_t seen = __atomic_load_n((int64_t *)word, __ATOMIC_RELAXED);
    while (value < seen && !__atomic_compare_exchange_n((int64_t *)word, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
}

#endif
