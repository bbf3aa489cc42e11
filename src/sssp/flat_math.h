/* The passes that gather the flat arcs; see flat.c. */
#ifndef HLG_SSSP_FLAT_MATH_H
#define HLG_SSSP_FLAT_MATH_H

#include "sssp/search_math.h"

/* Arrays are device memory. */
typedef struct flat_job {
    csr graph, flat;
    column_map map;
    const double *distances, *hops;
    selection chosen;
    index_array heads; /* [flat.arcs] */
} flat_job;

PASS void count_orphan(const flat_job *job, pass_item *item)
{
    tally_add(item, 0,
              bits_of(job->distances[item->index]) != UNREACHED_BITS &&
                  job->hops[item->index] != 0);
}

PASS void select_absorbed_arc(const flat_job *job, pass_item *item)
{
    double distance = job->distances[item->row];
    item->selected = bits_of(distance) != UNREACHED_BITS &&
                     distance + weight_at(job->graph.weights, item->index) == distance;
}

PASS void find_flat_start(const flat_job *job, pass_item *item)
{
    job->flat.offsets[item->index] = selected_before(&job->chosen, job->graph.offsets[item->index]);
}

/* An item is a word of the selection. */
PASS void pack_flat_heads(const flat_job *job, pass_item *item)
{
    int64_t at = job->chosen.earlier[item->index];
    for (uint64_t rest = job->chosen.bits[item->index]; rest; rest &= rest - 1)
        set_index(job->heads, at++,
                  head_of(&job->graph, &job->map, 64 * item->index + lowest_set_bit(rest)));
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
    X(T, select_absorbed_arc, flat_job, PASS_OVER_ROWS | PASS_SELECTS)                             \
    X(T, find_flat_start, flat_job, 0)                                                             \
    X(T, pack_flat_heads, flat_job, 0)                                                             \
    X(T, disarm_slack_arc, flat_job, PASS_OVER_ROWS)
DECLARE_PASSES(flat_passes, FLAT_PASSES)

#endif
