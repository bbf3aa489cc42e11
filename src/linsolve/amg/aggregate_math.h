/* The passes that aggregate rows; see aggregate.c. */
#ifndef HLG_LINSOLVE_AMG_AGGREGATE_MATH_H
#define HLG_LINSOLVE_AMG_AGGREGATE_MATH_H

#include <math.h>

#include "core/random.h"
#include "core/selection.h"
#include "sparse/valued_rows.h"

#define NO_AGGREGATE NO_GLOBAL_INDEX
/* Stands for a root on another rank until the aggregates have their numbers. */
#define REMOTE_ROOT (NO_AGGREGATE - 1)

enum { LONGEST_CLAIMING = 4096, CLAIMING_ROUNDS = 64 };

typedef struct aggregation {
    valued_rows matrix;
    const double *limits; /* [columns] of strength. */
    /* [columns] At first the row at each aggregate's root, and later the aggregate's number. */
    global_index *aggregates;
    const global_index *earlier; /* The same, before the pass. */
    selection roots;
    global_index first;         /* The number of this rank's first aggregate. */
    int64_t *claims;            /* [columns] */
    global_index *root_numbers; /* [columns] on a spread level; NO_AGGREGATE but at the roots. */
    int round, seed;
    bool from_leftovers;
} aggregation;

/* Whether an entry is strong for both of its rows. A poor conductor then cannot tie two good ones
 * together. */
PASS bool is_mutually_strong(const aggregation *job, int64_t row, int64_t at)
{
    local_index far = job->matrix.targets[at];
    double value = job->matrix.values[at];
    return value <= job->limits[row] && value <= job->limits[far];
}

/* Whether a row may be the root of a new aggregate: if it has strong neighbours and all are free,
 * or, among the leftovers, most of them. */
PASS bool may_be_root(const aggregation *job, int64_t row)
{
    int64_t free_count = 0;
    int64_t taken = 0;
    if (job->aggregates[row] != NO_AGGREGATE)
        return false;
    for (int64_t at = job->matrix.offsets[row]; at < job->matrix.offsets[row + 1]; at++) {
        if (!is_mutually_strong(job, row, at))
            continue;
        bool is_taken = job->aggregates[job->matrix.targets[at]] != NO_AGGREGATE;
        if (is_taken && !job->from_leftovers)
            return false;
        taken += is_taken;
        free_count += !is_taken;
    }
    return free_count > taken;
}

/* The least claim wins. Those of later rounds are less than all earlier ones. */
PASS int64_t claim_of(const aggregation *job, int64_t row)
{
    return (int64_t)(CLAIMING_ROUNDS - job->round) << 56 |
           (int64_t)(draw((uint64_t)job->seed * CLAIMING_ROUNDS + (uint64_t)job->round,
                          (uint64_t)row) >>
                     40)
               << 32 |
           row;
}

PASS void claim_neighbours(const aggregation *job, pass_item *item)
{
    int64_t row = item->index;
    const int64_t *offsets = job->matrix.offsets + row;
    if (offsets[1] - offsets[0] > LONGEST_CLAIMING || !may_be_root(job, row))
        return;
    int64_t claim = claim_of(job, row);
    tally_add(item, 0, 1);
    pass_lower(item, &job->claims[row], claim);
    for (int64_t at = offsets[0]; at < offsets[1]; at++)
        if (is_mutually_strong(job, row, at) &&
            job->aggregates[job->matrix.targets[at]] == NO_AGGREGATE)
            pass_lower(item, &job->claims[job->matrix.targets[at]], claim);
}

PASS void take_claimed(const aggregation *job, pass_item *item)
{
    int64_t row = item->index;
    const int64_t *offsets = job->matrix.offsets + row;
    int64_t claim = claim_of(job, row);
    if (job->claims[row] != claim)
        return;
    for (int64_t at = offsets[0]; at < offsets[1]; at++)
        if (is_mutually_strong(job, row, at) && job->claims[job->matrix.targets[at]] < claim)
            return;
    job->aggregates[row] = row;
    for (int64_t at = offsets[0]; at < offsets[1]; at++) {
        local_index far = job->matrix.targets[at];
        if (is_mutually_strong(job, row, at) && job->claims[far] == claim)
            job->aggregates[far] = far < job->matrix.rows ? row : REMOTE_ROOT;
    }
}

PASS void select_root(const aggregation *job, pass_item *item)
{
    item->selected = job->aggregates[item->index] == item->index;
}

PASS void number_aggregate(const aggregation *job, pass_item *item)
{
    global_index root = job->aggregates[item->index];
    if (root < REMOTE_ROOT)
        job->aggregates[item->index] = job->first + selected_before(&job->roots, root);
    if (job->root_numbers)
        job->root_numbers[item->index] =
            root == item->index ? job->aggregates[item->index] : NO_AGGREGATE;
}

/* In an unsymmetric matrix the root may not be found, and the row is then left to join_nearest().
 */
PASS void find_remote_root(const aggregation *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    int64_t row = item->index;
    if (job->aggregates[row] != REMOTE_ROOT)
        return;
    global_index number = NO_AGGREGATE;
    for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++)
        if (a->targets[at] >= a->rows && is_mutually_strong(job, row, at))
            number = LESSER(number, job->root_numbers[a->targets[at]]);
    job->aggregates[row] = number;
}

/* A row that has no aggregate joins the one to which it is most strongly coupled. The tally counts
 * those that found none, though they have strong couplings. */
PASS void join_nearest(const aggregation *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    int64_t row = item->index;
    global_index nearest = job->earlier[row];
    double limit = job->limits[row];
    for (int64_t at = a->offsets[row];
         job->earlier[row] == NO_AGGREGATE && at < a->offsets[row + 1]; at++)
        if (a->values[at] <= limit && job->earlier[a->targets[at]] != NO_AGGREGATE) {
            limit = a->values[at];
            nearest = job->earlier[a->targets[at]];
        }
    job->aggregates[row] = nearest;
    tally_add(item, 0, nearest == NO_AGGREGATE && limit > -INFINITY);
}

#endif
