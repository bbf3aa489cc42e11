/* Dealing items to the threads of an OpenMP region. */
#ifndef HLG_CORE_THREADS_H
#define HLG_CORE_THREADS_H

#include <omp.h>

#include "core/base.h"

typedef struct item_range {
    int64_t begin, end;
} item_range;

/* A thread's even share of `count` items. The shares are consecutive, in thread order. */
static inline item_range even_share(int64_t count, int thread, int threads)
{
    return (item_range){count * thread / threads, count * (thread + 1) / threads};
}

/* The calling thread's. */
static inline item_range thread_share(int64_t count)
{
    return even_share(count, omp_get_thread_num(), omp_get_num_threads());
}

/* So many vector entries cost about as much as one arc, the unit of work of threads_for(). */
enum { ITEMS_PER_ARC = 4 };

#endif
