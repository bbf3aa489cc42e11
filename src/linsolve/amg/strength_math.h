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
 * Next to no heat flows along x, yet the corners have up to half of the strongest coupling. They
 * only balance the positive entries. So the positive entries of a row first cancel as much of its
 * weakest couplings, and the test applies to the rest. That needs neither coordinates nor other
 * rows, and is exact for stretched rectangles and bricks.
 *
 * Where cells lie askew to the direction of conduction, the weak couplings do not balance the
 * positive entries, and no set of neighbours lines up with that direction. Such a skewed row gets a
 * smaller aggregate and a wider interpolation; see prolongator_math.h. */
#ifndef HLG_LINSOLVE_AMG_STRENGTH_MATH_H
#define HLG_LINSOLVE_AMG_STRENGTH_MATH_H

#include <math.h>

#include "sparse/valued_rows.h"

/* The shares were chosen for the least work on the systems of jobs/benchmarks/heat_systems.py. */

/* The share of a row's strongest coupling that a strong one reaches. */
#define STRONG_SHARE 0.3
/* The same for a uniform matrix, where larger aggregates are as good and cheaper. */
#define UNIFORM_SHARE 0.15
/* The same in a skewed row. */
#define SKEWED_SHARE 0.6
/* Coarse rows balance only roughly, so positive entries cancel this many times their sum. Couplings
 * of over half the strongest get no such margin, since that would cut true ones. */
#define CANCELLING_MARGIN 1.3
/* The weak couplings of a balanced row match its positive entries to within this share. */
#define BALANCE_TOLERANCE 0.05
/* Positive entries are large once they add up to this share of the diagonal. */
#define LARGE_SHARE 0.1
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
    LONGEST_SKEWED_ROW = 60, /* Longer ones reach enough aggregates as they are. */
};

/* What the rows of the finest level show. It decides how all levels are coarsened and visited. */
typedef enum matrix_kind {
    GENERAL_MATRIX,
    /* Hardly a row is uneven, as in Poisson's equation on a regular mesh. Large aggregates and a
     * V-cycle are enough. */
    UNIFORM_MATRIX,
    SKEWED_MATRIX, /* Many rows are unbalanced, and few balance large positive entries. */
} matrix_kind;

/* The tallies of find_strength(). An uneven row has a weak coupling or a positive entry. The other
 * two count the rows with large positive entries, by whether their weak couplings match those. */
enum { ROWS_UNEVEN, ROWS_BALANCING, ROWS_UNBALANCED };

typedef struct strength {
    valued_rows matrix;
    matrix_kind kind;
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

PASS double weak_sum(const valued_rows *a, int64_t row, double limit)
{
    double sum = 0;
    for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++)
        sum -= a->values[at] > limit ? LESSER(a->values[at], 0) : 0;
    return sum;
}

PASS void find_strength(const strength *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    int64_t row = item->index;
    double least = 0;
    double diagonal = 0;
    double negative = 0;
    double row_sum = 0;
    for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++) {
        double value = a->values[at];
        least = LESSER(least, value);
        diagonal = a->targets[at] == row ? value : diagonal;
        negative += fabs(value) - value;
        row_sum += value;
    }
    negative /= 2;
    job->limits[row] = -INFINITY;
    if (job->diagonals)
        job->diagonals[row] = diagonal;
    if (job->is_skewed)
        job->is_skewed[row] = false;
    if (!(diagonal > 0 && negative >= DOMINATED_SHARE * diagonal))
        return;

    double positive = row_sum + negative - diagonal;
    double share = job->kind == UNIFORM_MATRIX ? UNIFORM_SHARE : STRONG_SHARE;
    if (positive > NEGLIGIBLE_SHARE * diagonal) {
        double cancelled = cancelled_share(a, row, least, positive);
        share = GREATER(share, cancelled);
    }
    job->limits[row] = share * least;
    if (job->kind == UNIFORM_MATRIX)
        return;

    /* Couplings to fixed temperatures have left the row, and show only in its sum. */
    double weak = weak_sum(a, row, share * least);
    bool is_balanced = fabs(weak - positive) <= BALANCE_TOLERANCE * positive + fabs(row_sum);
    int64_t length = a->offsets[row + 1] - a->offsets[row];
    tally_add(item, ROWS_UNEVEN, weak + positive > NEGLIGIBLE_SHARE * diagonal);
    bool has_large = positive > LARGE_SHARE * diagonal;
    bool is_directed = -least > DIRECTED_SHARE * diagonal && length <= LONGEST_SIMPLEX_ROW;
    tally_add(item, ROWS_BALANCING, has_large && is_balanced);
    tally_add(item, ROWS_UNBALANCED, has_large && !is_balanced && is_directed);
    if (job->is_skewed && !is_balanced && length <= LONGEST_SKEWED_ROW) {
        job->is_skewed[row] = true;
        job->limits[row] = GREATER(share, SKEWED_SHARE) * least;
    }
}

#endif
