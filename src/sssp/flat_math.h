/* The passes that gather the flat arcs; see flat.c. */
#ifndef HLG_SSSP_FLAT_MATH_H
#define HLG_SSSP_FLAT_MATH_H

#include "sssp/search_math.h"

/* Arrays are device memory. */
typedef struct flat_job {
    csr graph, flat;
    column_map map;
    const double *distances, *hops;
    index_array heads; /* [flat.arcs] */
} flat_job;

PASS void count_orphan(const flat_job *job, pass_item *item)
{
    tally_add(item, 0,
              bits_of(job->distances[item->index]) != UNREACHED_BITS &&
                  job->hops[item->index] != 0);
}

/* Advances the row's cursor for an arc whose weight vanishes in its tail's distance, and stores the
 * arc once there are `heads`. */
PASS void collect_absorbed_arc(const flat_job *job, pass_item *item)
{
    double distance = job->distances[item->row];
    if (distance + weight_at(job->graph.weights, item->index) != distance ||
        bits_of(distance) == UNREACHED_BITS)
        return;
    int64_t at = pass_increment(item, &job->flat.offsets[item->row + 1]);
    if (job->heads.narrow || job->heads.wide)
        set_index(job->heads, at, head_of(&job->graph, &job->map, item->index));
}

/* An arc that leads to a nearer vertex is not tight. As a loop it has no effect. */
PASS void disarm_slack_arc(const flat_job *job, pass_item *item)
{
    local_index *target = &job->flat.targets[item->index];
    if (job->distances[*target] != job->distances[item->row])
        *target = (local_index)item->row;
}

#define FLAT_PASSES(X, T)                                                                          \
    X(T, count_orphan, flat_job, PASS_TALLIES)                                                     \
    X(T, collect_absorbed_arc, flat_job, PASS_OVER_ROWS)                                           \
    X(T, disarm_slack_arc, flat_job, PASS_OVER_ROWS)
DECLARE_PASSES(flat_passes, FLAT_PASSES)

#endif
