/* The passes of core peeling; see peel.c. */
#ifndef HLG_CLIQUE_PEEL_MATH_H
#define HLG_CLIQUE_PEEL_MATH_H

#include "graph/cascade.h"

/* Where the least degree is at least 1 / this of the number of vertices left, the search is hard
 * and sensitive to the order, so vertices are removed one at a time. Scanning the remaining
 * vertices for each then costs no more than reading their edges. */
enum { DENSE_FRACTION = 16 };

HOST_DEVICE bool is_dense_remainder(int64_t least_degree, int64_t left)
{
    return least_degree < left - 1 && least_degree * DENSE_FRACTION >= left;
}

/* Arrays are device memory. */
typedef struct peel_job {
    cascade_job cascade;    /* A counter is the number of neighbours that have not been removed. */
    local_index *remaining; /* [remaining_count] may also list removed vertices. */
    int64_t remaining_count;
    const int64_t *ids; /* NULL if global indices are in the same order as ids. */
    int64_t only_id;    /* In a dense remainder, the one vertex to be queued. */
    bool dense;
    selection kept;
    local_index *packed;
} peel_job;

HOST_DEVICE int64_t id_for_peeling(const peel_job *job, local_index vertex)
{
    return job->ids ? job->ids[vertex] : job->cascade.map.first + vertex;
}

PASS void count_from_degree(const peel_job *job, pass_item *item)
{
    job->cascade.counters[item->index] = (local_index)degree_of(&job->cascade.graph, item->index);
    job->remaining[item->index] = (local_index)item->index;
}

PASS void select_remaining(const peel_job *job, pass_item *item)
{
    item->selected = !has_fallen(&job->cascade, job->remaining[item->index]);
}

PASS void pack_remaining(const peel_job *job, pass_item *item)
{
    if (is_selected(&job->kept, item->index))
        job->packed[selected_before(&job->kept, item->index)] = job->remaining[item->index];
}

PASS void find_least_degree(const peel_job *job, pass_item *item)
{
    tally_min(item, 0, job->cascade.counters[job->remaining[item->index]]);
}

PASS void find_smallest_id(const peel_job *job, pass_item *item)
{
    local_index vertex = job->remaining[item->index];
    if (job->cascade.counters[vertex] <= job->cascade.level)
        tally_min(item, 0, id_for_peeling(job, vertex));
}

PASS void queue_at_level(const peel_job *job, pass_item *item)
{
    local_index vertex = job->remaining[item->index];
    if (job->cascade.counters[vertex] <= job->cascade.level &&
        (!job->dense || id_for_peeling(job, vertex) == job->only_id))
        queue_vertex(&job->cascade, item, vertex);
}

#define PEEL_PASSES(X, T)                                                                          \
    X(T, count_from_degree, peel_job, 0)                                                           \
    X(T, select_remaining, peel_job, PASS_SELECTS)                                                 \
    X(T, pack_remaining, peel_job, 0)                                                              \
    X(T, find_least_degree, peel_job, PASS_TALLIES)                                                \
    X(T, find_smallest_id, peel_job, PASS_TALLIES)                                                 \
    X(T, queue_at_level, peel_job, 0)
DECLARE_PASSES(peel_passes, PEEL_PASSES)

#endif
