/* The passes that aggregate rows and smooth the prolongator; see aggregate.c. */
#ifndef HLG_LINSOLVE_AMG_AGGREGATE_MATH_H
#define HLG_LINSOLVE_AMG_AGGREGATE_MATH_H

#include <math.h>

#include "core/random.h"
#include "core/selection.h"
#include "sparse/valued_rows.h"

#define NO_AGGREGATE NO_GLOBAL_INDEX

/* Weaker couplings than this share of a row's strongest are left out, so aggregates follow
 * anisotropy and stop at jumps. */
#define STRONG_SHARE 0.15
/* The share in a row with large positive entries. Those come from stretched cells, whose corners
 * are coupled by a quarter of the strong coupling, although little heat flows that way. */
#define STRETCHED_SHARE 0.35
/* A row whose couplings add up to less than this share of its diagonal is solved by the smoother
 * alone. */
#define DOMINATED_SHARE 0.25

enum {
    /* Smoothing a row joins all of its aggregates to each other, so a hub would make the next level
     * dense. */
    LONGEST_SMOOTHED = 256,
    MOST_INTERPOLATED = 12, /* The aggregates in one row of the prolongator. */
    LONGEST_CLAIMING = 4096,
    CLAIMING_ROUNDS = 64,
    /* The prolongator's entries are multiples of 2^-this. Its rows then add up to exactly 1 where
     * they should, and the CPU can store an entry in 32 bits. */
    PROLONGATOR_BITS = 20,
};

typedef struct aggregation {
    valued_rows matrix;
    double *limits; /* [rows] the value at or below which an entry is a strong coupling. */
    /* [columns] At first the row at each aggregate's root, and later the aggregate's number. */
    global_index *aggregates;
    const global_index *earlier; /* The same, before the pass. */
    selection roots;
    global_index first; /* The number of this rank's first aggregate. */
    int64_t *claims;    /* [rows] */
    int round;
    bool from_leftovers, is_plain;

    const local_index *labels; /* [columns] each aggregate's column in the prolongator. */
    valued_rows prolongator;
} aggregation;

/* Only negative entries can be strong, because only they draw neighbours towards the same value. */
PASS void find_strong_limit(const aggregation *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    double least = 0;
    double most = 0;
    double row_sum = 0;
    double coupling_sum = 0;
    for (int64_t at = a->offsets[item->index]; at < a->offsets[item->index + 1]; at++) {
        double value = a->values[at];
        double coupling = a->targets[at] == item->index ? 0 : value;
        least = LESSER(least, coupling);
        most = GREATER(most, coupling);
        coupling_sum += fabs(value) - value;
        row_sum += value;
    }
    coupling_sum /= 2;
    job->limits[item->index] =
        coupling_sum > 0 && coupling_sum >= DOMINATED_SHARE * (row_sum + coupling_sum)
            ? (most > -STRONG_SHARE * least ? STRETCHED_SHARE : STRONG_SHARE) * least
            : -INFINITY;
    job->aggregates[item->index] = NO_AGGREGATE;
}

/* Whether an entry leads to a row of this rank, and is strong for both. A poor conductor then
 * cannot tie two good ones together. */
PASS bool is_mutually_strong(const aggregation *job, int64_t row, int64_t at)
{
    local_index far = job->matrix.targets[at];
    double value = job->matrix.values[at];
    return value <= job->limits[row] && far < job->matrix.rows && value <= job->limits[far];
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
           (int64_t)(draw((uint64_t)job->round, (uint64_t)row) >> 40) << 32 | row;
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
    for (int64_t at = offsets[0]; at < offsets[1]; at++)
        if (is_mutually_strong(job, row, at) && job->claims[job->matrix.targets[at]] == claim)
            job->aggregates[job->matrix.targets[at]] = row;
}

PASS void select_root(const aggregation *job, pass_item *item)
{
    item->selected = job->aggregates[item->index] == item->index;
}

PASS void number_aggregate(const aggregation *job, pass_item *item)
{
    global_index root = job->aggregates[item->index];
    if (root != NO_AGGREGATE)
        job->aggregates[item->index] = job->first + selected_before(&job->roots, root);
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

/* A row of the prolongator, as it is gathered. */
typedef struct interpolation {
    int count;
    local_index labels[MOST_INTERPOLATED];
    double couplings[MOST_INTERPOLATED]; /* To each aggregate, as positive numbers. */
    double coupling_sum, diagonal;       /* The weak couplings are added to the diagonal. */
} interpolation;

/* The row's own aggregate comes first, and stands in for those that find no room. */
PASS void gather_interpolation(const aggregation *job, int64_t row, interpolation *found)
{
    const valued_rows *a = &job->matrix;
    bool is_hub = job->is_plain || a->offsets[row + 1] - a->offsets[row] > LONGEST_SMOOTHED;
    double limit = is_hub ? -INFINITY : job->limits[row];
    int count = job->labels[row] != NO_LOCAL_INDEX;
    found->labels[0] = job->labels[row];
    found->couplings[0] = found->coupling_sum = found->diagonal = 0;
    for (int64_t at = a->offsets[row]; !is_hub && at < a->offsets[row + 1]; at++) {
        double value = a->values[at];
        if (!(value <= limit)) {
            found->diagonal += value;
            continue;
        }
        found->coupling_sum -= value;
        local_index label = job->labels[a->targets[at]];
        if (label == NO_LOCAL_INDEX)
            continue;
        int slot = 0;
        while (slot < count && found->labels[slot] != label)
            slot++;
        if (slot == count && count < MOST_INTERPOLATED) {
            found->labels[count] = label;
            found->couplings[count++] = 0;
        }
        found->couplings[slot % MOST_INTERPOLATED] -= value;
    }
    found->count = count;
}

PASS void count_interpolated(const aggregation *job, pass_item *item)
{
    interpolation found;
    gather_interpolation(job, item->index, &found);
    job->prolongator.offsets[item->index] = found.count;
}

PASS double rounded_weight(double weight)
{
    const double shifter = 1.5 * (double)(INT64_C(1) << (52 - PROLONGATOR_BITS));
    return weight + shifter - shifter;
}

/* A Jacobi step on the strong couplings. The best damping is 4/3 over the largest eigenvalue. The
 * row's absolute sum overestimates that eigenvalue, so 1.5 is used instead of 4/3, which saves a
 * quarter of the iterations. A row without an aggregate takes an undamped step. */
PASS void interpolate_row(const aggregation *job, pass_item *item)
{
    interpolation found;
    gather_interpolation(job, item->index, &found);
    int64_t first = job->prolongator.offsets[item->index];
    bool has_own = job->labels[item->index] != NO_LOCAL_INDEX;
    double diagonal = GREATER(found.diagonal, found.coupling_sum);
    double step = found.coupling_sum == 0 ? 0
                  : has_own               ? 1.5 / (diagonal + found.coupling_sum)
                                          : 1 / diagonal;
    double total = has_own ? 1 - step * diagonal : 0;
    double others = 0;
    for (int slot = found.count - 1; slot >= 0; slot--) {
        double weight = step * found.couplings[slot];
        total += weight;
        weight = slot > 0 ? rounded_weight(weight) : rounded_weight(total) - others;
        others += weight;
        job->prolongator.targets[first + slot] = found.labels[slot];
        job->prolongator.values[first + slot] = weight;
    }
}

#define AGGREGATION_PASSES(X, T)                                                                   \
    X(T, find_strong_limit, aggregation, 0)                                                        \
    X(T, claim_neighbours, aggregation, PASS_TALLIES)                                              \
    X(T, take_claimed, aggregation, 0)                                                             \
    X(T, select_root, aggregation, PASS_SELECTS)                                                   \
    X(T, number_aggregate, aggregation, 0)                                                         \
    X(T, join_nearest, aggregation, PASS_TALLIES)                                                  \
    X(T, count_interpolated, aggregation, 0)                                                       \
    X(T, interpolate_row, aggregation, 0)
DECLARE_PASSES(aggregation_passes, AGGREGATION_PASSES)

#endif
