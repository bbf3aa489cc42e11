/* The CPU search's state, and its inner loops. */
#ifndef HLG_SSSP_CPU_RELAX_H
#define HLG_SSSP_CPU_RELAX_H

#include "sssp/bucket_queue.h"
#include "sssp/kernels.h"

/* Work done, in the units that steer the search. */
typedef struct work_count {
    int64_t arcs, vertices;
    int64_t repeats; /* Improvements to vertices that were already on the lowest rung or below. */
} work_count;

static inline void add_work(work_count *total, work_count more)
{
    total->arcs += more.arcs;
    total->vertices += more.vertices;
    total->repeats += more.repeats;
}

typedef struct cpu_search {
    hlg_context *context;
    sssp_problem problem;
    bucket_queue queue;
    list step; /* Of chunk pointers: the rung that the threads are sharing. */

    /* Improved ghosts wait, once each, in their owner's part of `waiting`. */
    local_index *waiting;    /* [ghosts] */
    int64_t *waiting_counts; /* [ranks] */
    unsigned char *is_waiting;
    double least_waiting;

    int64_t allowance; /* Of arcs, before the search pauses. */
    distance_band band;
    double span; /* How far past the least pending distance of all ranks a round may go. */
    work_count round, in_bucket,
        since_rebuild; /* In this round, on this rung, and since the ladder was built. */
} cpu_search;

/* Relaxes the arcs of every entry on the lowest rung. That may queue more on the same rung. */
work_count relax_current_bucket(cpu_search *search);

/* Has a ghost sent to its owner, unless it is waiting for that already. */
void queue_ghost(cpu_search *search, local_index column, bool alone);

void cpu_mark_beyond(hlg_context *context, const beyond_problem *problem);
void cpu_pull_beyond(hlg_context *context, const beyond_problem *problem);
void cpu_push_beyond(hlg_context *context, const beyond_problem *problem);
void cpu_claim_parents(hlg_context *context, const tree_problem *tree);
void cpu_collect_flat_arcs(hlg_context *context, const tree_problem *tree, int64_t *cursors,
                           local_index *targets);

/* Arcs are listed and then tested so many at a time, while the list is in the L1 cache. */
enum { SLICE_ARCS = 256 };

/* Passes over all arcs are shared among threads by arcs and not by rows, so that a hub holds none
 * of them up. */
enum { ARCS_PER_TASK = 1 << 14 };

static inline int64_t row_of_arc(const csr *graph, int64_t arc)
{
    return last_at_most(graph->offsets, graph->rows, arc);
}

/* Lowers a word that other threads may be lowering too. Returns what it was. */
static inline int64_t atomic_lower(void *word, int64_t value)
{
    int64_t seen = __atomic_load_n((int64_t *)word, __ATOMIC_RELAXED);
    while (value < seen && !__atomic_compare_exchange_n((int64_t *)word, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
}

#endif
