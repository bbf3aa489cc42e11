/* Dealing items to the threads of an OpenMP region. */
#ifndef HLG_CORE_THREADS_H
#define HLG_CORE_THREADS_H

#include <omp.h>

#include "core/base.h"

typedef struct item_range {
    int64_t begin, end;
} item_range;

/* The calling thread's even share of `count` items. The shares are consecutive, in thread order. */
static inline item_range thread_share(int64_t count)
{
    int64_t thread = omp_get_thread_num();
    return (item_range){count * thread / omp_get_num_threads(),
                        count * (thread + 1) / omp_get_num_threads()};
}

/* So many vector entries cost about as much as one arc, the unit of work of threads_for(). */
enum { ITEMS_PER_ARC = 4 };

#endif
