/* The CPU search's state, and its inner loops. */
#ifndef HLG_SSSP_CPU_RELAX_H
#define HLG_SSSP_CPU_RELAX_H

#include "sssp/bucket_queue.h"
#include "sssp/search_math.h"

/* Work done, in the units that steer the search. */
typedef struct work_count {
    int64_t arcs, vertices;
    /* Improvements to vertices that were already in the current bucket or below. */
    int64_t repeats;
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
    list shared_chunks; /* Of chunk pointers: the bucket that the threads are sharing. */

    /* Improved ghosts wait, once each, in their owner's part of `waiting`. */
    local_index *waiting;    /* [ghosts] */
    int64_t *waiting_counts; /* [ranks] */
    unsigned char *is_waiting;
    double least_waiting;
    double taken_below; /* With cold arcs, where the last bucket that was taken ends. */

    search_limits limits; /* Its allowance counts down. */
    double window_width;  /* How far past the least pending distance of all ranks a round may go. */
    double window_end;    /* Of the last round. */
    int64_t overtaken;    /* Vertices within that window which other ranks have improved since. */
    /* The work in this round, in the current bucket, and since the queue was last rebuilt. */
    work_count round, in_bucket, since_rebuild;
} cpu_search;

/* Notes that a row has got its first distance. `alone` says that no other thread is running. */
static inline void list_touched(const cpu_search *search, local_index row, bool alone)
{
    const touched_list *touched = &search->problem.touched;
    int64_t at =
        alone ? (*touched->count)++ : __atomic_fetch_add(touched->count, 1, __ATOMIC_RELAXED);
    if (at < touched->capacity)
        touched->rows[at] = row;
}

/* Relaxes the arcs of every entry in the current bucket. That may queue more in the same bucket. */
work_count relax_current_bucket(cpu_search *search);

/* Lists a ghost to be sent to its owner, unless it is already listed. `alone` says that no other
 * thread is running. */
void queue_ghost(cpu_search *search, local_index column, bool alone);

#endif
