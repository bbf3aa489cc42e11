/* The passes that make the prolongator P from the aggregates.
 *
 * The tentative prolongator is 1 on each aggregate's rows. One damped Jacobi step smooths it, with
 * a filtered matrix whose weak entries are added to the diagonal (Vanek, Mandel and Brezina, 1996).
 *
 * Filtering loses too much of a skewed row. Such a row also interpolates from the aggregates of its
 * weaker couplings, and a step of energy minimisation with the whole matrix corrects its weights
 * (Mandel, Brezina and Vanek, 1999). Other rows must not be widened: on a stretched mesh, even a
 * small weight across the weak direction doubles the iterations. */
#ifndef HLG_LINSOLVE_AMG_PROLONGATOR_MATH_H
#define HLG_LINSOLVE_AMG_PROLONGATOR_MATH_H

#include "linsolve/amg/strength_math.h"

/* A skewed row is smoothed along couplings down to the first of these shares of its limit of
 * strength, and has weights down to the second. Weaker ones add entries and save no iterations. */
#define SMOOTHED_SHARE 0.5
#define WIDE_SHARE 0.1

enum {
    /* Smoothing a row joins all of its aggregates to each other, so a hub would make the next level
     * dense. */
    LONGEST_SMOOTHED = 256,
    MOST_INTERPOLATED = 12, /* The aggregates in one row of the prolongator. */
    /* The prolongator's entries are multiples of 2^-this. Its rows then add up to exactly 1 where
     * they should, and the CPU can store an entry as a float. */
    PROLONGATOR_BITS = 20,
};

typedef struct prolongator_job {
    strength couplings;
    bool is_plain;             /* No row is smoothed. */
    const local_index *labels; /* [columns] each aggregate's column in the prolongator. */
    valued_rows prolongator;
    valued_rows smoothed; /* A copy of it, with the rows of the ghosts, for minimise_energy(). */
} prolongator_job;

/* A row of the prolongator, as it is gathered. */
typedef struct interpolation {
    int count;
    local_index labels[MOST_INTERPOLATED];
    double couplings[MOST_INTERPOLATED]; /* To each aggregate, as positive numbers. */
    double coupling_sum, diagonal;       /* The weak couplings are added to the diagonal. */
} interpolation;

/* The row's own aggregate comes first, and stands in for those that find no room. */
PASS void gather_interpolation(const prolongator_job *job, int64_t row, interpolation *found)
{
    const valued_rows *a = &job->couplings.matrix;
    bool is_hub = job->is_plain || a->offsets[row + 1] - a->offsets[row] > LONGEST_SMOOTHED;
    double limit = is_hub ? -INFINITY : job->couplings.limits[row];
    bool is_skewed = job->couplings.is_skewed && job->couplings.is_skewed[row];
    double widest = is_skewed ? WIDE_SHARE * limit : limit;
    limit *= is_skewed ? SMOOTHED_SHARE : 1;
    int count = job->labels[row] != NO_LOCAL_INDEX;
    found->labels[0] = job->labels[row];
    found->couplings[0] = found->coupling_sum = found->diagonal = 0;
    for (int64_t at = a->offsets[row]; !is_hub && at < a->offsets[row + 1]; at++) {
        double value = a->values[at];
        double strong = kept_if(value <= limit, value);
        found->diagonal += value - strong;
        found->coupling_sum -= strong;
        if (!(value <= widest))
            continue;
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
        found->couplings[slot % MOST_INTERPOLATED] -= strong;
    }
    found->count = count;
}

PASS void count_interpolated(const prolongator_job *job, pass_item *item)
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
 * row's absolute sum overestimates that eigenvalue, so a little more than 4/3 is used.
 * A row without an aggregate takes an undamped step. */
PASS void interpolate_row(const prolongator_job *job, pass_item *item)
{
    interpolation found;
    gather_interpolation(job, item->index, &found);
    int64_t first = job->prolongator.offsets[item->index];
    bool has_own = job->labels[item->index] != NO_LOCAL_INDEX;
    double diagonal = GREATER(found.diagonal, found.coupling_sum);
    double damping = job->couplings.kind == UNIFORM_MATRIX ? 1.5 : 1.4;
    double step = found.coupling_sum == 0 ? 0
                  : has_own               ? damping / (diagonal + found.coupling_sum)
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

/* A Jacobi step on a skewed row of P, down the gradient A P of the energy trace(P^T A P). It is
 * projected so that the row keeps its pattern and its sum. A second step does not repay its cost.
 */
PASS void minimise_energy(const prolongator_job *job, pass_item *item)
{
    const valued_rows *a = &job->couplings.matrix;
    const valued_rows *p = &job->smoothed;
    int64_t row = item->index;
    int64_t first = p->offsets[row];
    int count = (int)(p->offsets[row + 1] - first);
    if (!job->couplings.is_skewed[row] || count < 2)
        return;
    local_index labels[MOST_INTERPOLATED];
    for (int slot = 0; slot < MOST_INTERPOLATED; slot++)
        labels[slot] = slot < count ? p->targets[first + slot] : NO_LOCAL_INDEX;
    double sums[1 + MOST_INTERPOLATED] = {0}; /* The first is for terms outside the pattern. */
    const double *gradient = sums + 1;
    double absolute_sum = 0;
    for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++) {
        const int64_t *range = p->offsets + a->targets[at];
        absolute_sum += fabs(a->values[at]);
        for (int64_t term = range[0]; term < range[1]; term++) {
            local_index label = p->targets[term];
            int place = 0;
#ifndef __cplusplus
#pragma omp simd reduction(+ : place)
#endif
            for (int slot = 0; slot < MOST_INTERPOLATED; slot++)
                place += labels[slot] == label ? slot + 1 : 0;
            sums[place] += a->values[at] * p->values[term];
        }
    }
    double mean = 0;
    for (int slot = 0; slot < count; slot++)
        mean += gradient[slot] / count;
    double *weights = job->prolongator.values + first;
    for (int slot = 1; slot < count; slot++) {
        double change = rounded_weight(2 * (mean - gradient[slot]) / absolute_sum);
        weights[slot] += change;
        weights[0] -= change;
    }
}

#endif
