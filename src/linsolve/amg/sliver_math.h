/* The rows of slivers: cells that are all but flat, of which a mesher leaves a few.
 *
 * A sliver is far stiffer than its neighbours, and ties its nodes together by constraints that have
 * both signs. A smoother cannot move one such node alone, and an aggregate cannot represent the
 * motions that remain, each of which then costs about ten iterations. So each of those rows is an
 * aggregate by itself, level after level, until the direct solve takes it. */
#ifndef HLG_LINSOLVE_AMG_SLIVER_MATH_H
#define HLG_LINSOLVE_AMG_SLIVER_MATH_H

#include "linsolve/amg/strength_math.h"

/* A sliver's row has large positive entries, and a diagonal this many times that of at least a
 * third of its neighbours. The rest may be the sliver's own nodes. Good cells of one material stay
 * well below this contrast. */
#define SLIVER_CONTRAST 16.0

typedef struct sliver_search {
    strength couplings;
    global_index *aggregates; /* If this is set, the rows become roots and lose their couplings. */
} sliver_search;

/* The tally counts the rows. */
PASS void find_sliver_row(const sliver_search *job, pass_item *item)
{
    const valued_rows *a = &job->couplings.matrix;
    const double *diagonals = job->couplings.diagonals;
    int64_t row = item->index;
    int64_t softer = 0;
    double absolute_sum = 0;
    double row_sum = 0;
    for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++) {
        softer += SLIVER_CONTRAST * diagonals[a->targets[at]] < diagonals[row];
        absolute_sum += fabs(a->values[at]);
        row_sum += a->values[at];
    }
    double positive = (absolute_sum + row_sum) / 2 - diagonals[row];
    if (3 * softer < a->offsets[row + 1] - a->offsets[row] ||
        !(positive > LARGE_SHARE * diagonals[row]))
        return;
    tally_add(item, 0, 1);
    if (job->aggregates) {
        job->aggregates[row] = row;
        job->couplings.limits[row] = -INFINITY;
    }
}

#endif
