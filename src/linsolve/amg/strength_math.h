/* Which couplings are strong: those along which the error that a smoother leaves varies slowly.
 *
 * Only negative entries can be strong, because only they draw neighbours towards the same value.
 * The classical test takes those that reach a share of the row's strongest (Ruge and Stueben,
 * 1987). Finite elements mislead it. Where bilinear cells are stretched along x, the row of an
 * inner node and that of a node on an insulated end tend to
 *
 *     -1 -4 -1        -2 -1
 *      2  8  2         4  2
 *     -1 -4 -1        -2 -1
 *
 * Next to no heat flows along x, yet the corners have up to half of the strongest coupling, and in
 * other cells more. They only balance the positive entries. So the share is over a half, and the
 * positive entries of a row first cancel as much of its weakest couplings. That needs neither
 * coordinates nor other rows.
 *
 * Where cells lie askew to the direction of conduction, the weak couplings do not balance the
 * positive entries, and no set of neighbours lines up with that direction. Such a skewed row gets a
 * wider interpolation; see prolongator_math.h. */
#ifndef HLG_LINSOLVE_AMG_STRENGTH_MATH_H
#define HLG_LINSOLVE_AMG_STRENGTH_MATH_H

#include <math.h>

#include "core/random.h"
#include "sparse/valued_rows.h"

/* The shares were chosen for the least work on the systems of jobs/benchmarks/heat_systems.py. */

/* The share of a row's strongest coupling that a strong one reaches. */
#define STRONG_SHARE 0.55
/* The same for a uniform matrix, where larger aggregates are as good and cheaper. */
#define UNIFORM_SHARE 0.15
/* The same where rows are sampled to find the matrix's kind. */
#define SAMPLED_SHARE 0.3
/* A strong coupling also exceeds this share of the row's largest positive entry. Along a stretched
 * second-order cell, the ends have a false coupling of half of that entry. */
#define POSITIVE_SHARE 0.53
/* Coarse rows balance only roughly, so positive entries cancel this many times their sum. Couplings
 * of over half the strongest get no such margin, since that would cut true ones. */
#define CANCELLING_MARGIN 1.3
/* The weak couplings of a balanced row match its positive entries to within this share. */
#define BALANCE_TOLERANCE 0.05
/* Positive entries are large once they add up to this share of the diagonal. */
#define LARGE_SHARE 0.1
/* Those of a skewed row reach this share. Rows with less gain little from being widened. */
#define SKEWED_SHARE 0.02
/* Anisotropy raises a row's strongest coupling over this share of the diagonal. Tetrahedra and
 * serendipity cells have unbalanced rows without it too, and are cheaper to solve as they are. */
#define DIRECTED_SHARE 0.375
/* A row whose couplings add up to less than this share of its diagonal is solved by the smoother
 * alone. */
#define DOMINATED_SHARE 0.25
/* An entry below this share of the diagonal is what rounding has left of a zero. */
#define NEGLIGIBLE_SHARE 1e-12

enum {
    /* Couplings are cancelled by bins, so that nearly equal ones share their fate. A bin is centred
     * on a multiple of 1/STRENGTH_BINS of the strongest coupling. The last few are always kept. */
    STRENGTH_BINS = 16,
    CANCELLABLE_BINS = 13,
    /* A matrix of hexahedra is never taken for skewed, since widening its rows triples the work. */
    LONGEST_SIMPLEX_ROW = 26,
    LONGEST_SKEWED_ROW = 30, /* Longer ones reach enough aggregates as they are. */
};

/* What the rows of the finest level show. It decides how all levels are coarsened and visited. */
typedef enum matrix_kind {
    GENERAL_MATRIX,
    /* Hardly a row is uneven, as in Poisson's equation on a regular mesh. Large aggregates and a
     * V-cycle are enough. */
    UNIFORM_MATRIX,
    SKEWED_MATRIX, /* Many rows are directed, and few balance large positive entries. */
} matrix_kind;

/* The tallies of sample_row(). An uneven row has a weak coupling or a positive entry. The next
 * two count the rows with large positive entries, by whether their weak couplings match those. The
 * last counts the unbalanced rows that are directed. */
enum { ROWS_UNEVEN, ROWS_BALANCING, ROWS_UNBALANCED, ROWS_DIRECTED };

typedef struct strength {
    valued_rows matrix;
    matrix_kind kind;
    int64_t sampling;  /* For sample_row(). */
    double *limits;    /* [columns] the value at or below which an entry is a strong coupling. */
    double *diagonals; /* [columns] if slivers are sought, and otherwise NULL. */
    bool *is_skewed;   /* [rows] for a SKEWED_MATRIX, and otherwise NULL. */
} strength;

/* Returns the share of the strongest coupling, `least`, below which a row's couplings are cancelled
 * by its positive entries. A bin goes if at least half of it is cancelled. */
PASS double cancelled_share(const valued_rows *a, int64_t row, double least, double positive)
{
    const double last = STRENGTH_BINS;
    double bins[STRENGTH_BINS + 1] = {0};
    double scale = last / least;
    for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++) {
        double coupling = (a->values[at] - fabs(a->values[at])) / 2;
        double place = coupling * scale + 0.5;
        bins[(int)(place < last ? place : last)] -= coupling;
    }
    double share = 0;
    double cancelled = 0;
    for (int bin = 0; bin < CANCELLABLE_BINS; bin++) {
        double margin = 2 * bin <= STRENGTH_BINS + 2 ? CANCELLING_MARGIN : 1;
        if (cancelled + bins[bin] / 2 > margin * positive)
            break;
        cancelled += bins[bin];
        share = bins[bin] > 0 ? (bin + 0.5) / last : share;
    }
    return share;
}

/* Returns the value or 0. Compilers would make a branch of `?:`, and it would be mispredicted. */
PASS double kept_if(bool condition, double value)
{
    return double_of(bits_of(value) & -(int64_t)condition);
}

/* The negative and positive entries are those off the diagonal. */
typedef struct row_profile {
    double diagonal, sum;
    double least, most;        /* The extreme negative and positive entries, or 0. */
    double negative, positive; /* The sums of their magnitudes. */
} row_profile;

PASS row_profile profile_of(const valued_rows *a, int64_t row)
{
    row_profile found = {0, 0, 0, 0, 0, 0};
    double absolute_sum = 0;
    for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++) {
        double coupling = kept_if(a->targets[at] != row, a->values[at]);
        found.least = LESSER(found.least, coupling);
        found.most = GREATER(found.most, coupling);
        found.diagonal += a->values[at] - coupling;
        found.sum += coupling;
        absolute_sum += fabs(coupling);
    }
    found.negative = (absolute_sum - found.sum) / 2;
    found.positive = (absolute_sum + found.sum) / 2;
    found.sum += found.diagonal;
    return found;
}

PASS bool is_dominated(row_profile row)
{
    return !(row.diagonal > 0 && row.negative >= DOMINATED_SHARE * row.diagonal);
}

/* The sums of a row's couplings that are weaker than two limits, as positive numbers. */
typedef struct weak_sums {
    double first, second;
} weak_sums;

PASS weak_sums sum_weak(const valued_rows *a, int64_t row, double first, double second)
{
    weak_sums sums = {0, 0};
    for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++) {
        double value = a->values[at];
        sums.first += kept_if(value > first, fabs(value) - value);
        sums.second += kept_if(value > second, fabs(value) - value);
    }
    sums.first /= 2;
    sums.second /= 2;
    return sums;
}

/* Returns a row's limit of strength, and sets *weak to the sum of the couplings that miss it. If
 * the row has no positive entries, that sum is left out unless it `is_wanted`. */
PASS double limit_of(const valued_rows *a, int64_t row, row_profile found, double share,
                     bool is_wanted, double *weak)
{
    double limit = share * found.least;
    bool has_positive = found.positive > NEGLIGIBLE_SHARE * found.diagonal;
    if (!has_positive && !is_wanted)
        return limit;
    if (POSITIVE_SHARE * found.most < -found.least)
        limit = LESSER(limit, -POSITIVE_SHARE * found.most);
    const double cancellable = (2 * CANCELLABLE_BINS - 1) / (double)(2 * STRENGTH_BINS);
    weak_sums sums = sum_weak(a, row, limit, cancellable * found.least);
    *weak = sums.first;
    /* In most rows no strong coupling can be cancelled, or the weak ones leave nothing to do so. */
    if (sums.second == sums.first || sums.first > CANCELLING_MARGIN * found.positive)
        return limit;
    double cancelled = cancelled_share(a, row, found.least, found.positive) * found.least;
    if (cancelled < limit && is_wanted)
        *weak = sum_weak(a, row, cancelled, cancelled).first;
    return LESSER(limit, cancelled);
}

/* Couplings to fixed temperatures have left the row, and show only in its sum. */
PASS bool is_balanced(row_profile row, double weak)
{
    return fabs(weak - row.positive) <= BALANCE_TOLERANCE * row.positive + fabs(row.sum);
}

/* An item stands for job->sampling rows, of which it looks at a random one. */
PASS void sample_row(const strength *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    int64_t row = item->index * job->sampling +
                  (int64_t)high_product(draw(0, (uint64_t)item->index), (uint64_t)job->sampling);
    row_profile found = profile_of(a, row);
    double weak = 0;
    if (is_dominated(found))
        return;
    limit_of(a, row, found, SAMPLED_SHARE, true, &weak);
    bool has_large = found.positive > LARGE_SHARE * found.diagonal;
    bool is_directed = -found.least > DIRECTED_SHARE * found.diagonal &&
                       a->offsets[row + 1] - a->offsets[row] <= LONGEST_SIMPLEX_ROW;
    tally_add(item, ROWS_UNEVEN, weak + found.positive > NEGLIGIBLE_SHARE * found.diagonal);
    tally_add(item, ROWS_BALANCING, has_large && is_balanced(found, weak));
    if (!has_large || is_balanced(found, weak))
        return;
    tally_add(item, ROWS_UNBALANCED, 1);
    tally_add(item, ROWS_DIRECTED, is_directed);
}

PASS void find_strength(const strength *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    int64_t row = item->index;
    row_profile found = profile_of(a, row);
    bool may_be_skewed =
        job->is_skewed && a->offsets[row + 1] - a->offsets[row] <= LONGEST_SKEWED_ROW;
    double share = job->kind == UNIFORM_MATRIX ? UNIFORM_SHARE : STRONG_SHARE;
    double weak = 0;
    job->limits[row] =
        is_dominated(found) ? -INFINITY : limit_of(a, row, found, share, may_be_skewed, &weak);
    if (job->diagonals)
        job->diagonals[row] = found.diagonal;
    if (job->is_skewed)
        job->is_skewed[row] = may_be_skewed && !is_dominated(found) && !is_balanced(found, weak) &&
                              found.positive >= SKEWED_SHARE * found.diagonal;
}

#endif
