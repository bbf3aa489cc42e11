/* The three passes of a sweep of the conservative limiter, as the work on one row. The symbols are
 * those of heat/limiter.c. */
#ifndef HLG_FEM_LIMITER_MATH_H
#define HLG_FEM_LIMITER_MATH_H

#include <math.h>

#include "sparse/pattern.h"

typedef enum limiter_pass {
    LIMITER_FIND_ROOM,  /* Sets the rooms d_i, and the heats m_i d_i. */
    LIMITER_CLIP,       /* Sets the shares q_i from the neighbours' heats, and clips u_i. */
    LIMITER_COMPENSATE, /* Moves u_i by d_i times the neighbours' shares. */
} limiter_pass;

typedef struct limiter_work {
    sparse_rows pattern;
    const double *mass; /* [nonzeros] */
    double bound, epsilon;
    double side;                                   /* 1 for a lower bound, and -1 for an upper. */
    double *temperatures, *rooms, *heats, *shares; /* [rows] */
    const double *ghosts; /* The ghosts' heats when clipping, and their shares when compensating. */
} limiter_work;

/* A row's sum in the mass matrix. For the corners of second-order triangles that sum is 0, and they
 * get exactly 0 rather than a rounding error. */
HOST_DEVICE double nodal_capacity(const limiter_work *work, int64_t row)
{
    double sum = 0;
    for (int64_t at = work->pattern.offsets[row]; at < work->pattern.offsets[row + 1]; at++)
        sum += work->mass[at];
    return fabs(sum) > 1e-6 * work->mass[position_in(&work->pattern, row, (local_index)row)] ? sum
                                                                                             : 0;
}

HOST_DEVICE double sum_over_neighbours(const limiter_work *work, const double *owned, int64_t row)
{
    const sparse_rows *pattern = &work->pattern;
    double sum = 0;
    for (int64_t at = pattern->offsets[row]; at < pattern->offsets[row + 1]; at++) {
        local_index column = pattern->targets[at];
        sum += column < pattern->rows ? owned[column] : work->ghosts[column - pattern->rows];
    }
    return sum;
}

HOST_DEVICE void limit_row(limiter_pass pass, const limiter_work *work, int64_t row)
{
    double inside = work->side * (work->temperatures[row] - work->bound);
    if (pass == LIMITER_FIND_ROOM) {
        double capacity = nodal_capacity(work, row);
        work->rooms[row] = capacity > 0 ? fmax(inside, 0.0) + work->epsilon : 0;
        work->heats[row] = fmax(capacity, 0.0) * work->rooms[row];
    } else if (pass == LIMITER_CLIP) {
        double nearby = inside < 0 ? sum_over_neighbours(work, work->heats, row) : 0;
        work->shares[row] = nearby > 0 ? -inside * nodal_capacity(work, row) / nearby : 0;
        if (inside < 0)
            work->temperatures[row] = work->bound;
    } else {
        work->temperatures[row] -=
            work->side * work->rooms[row] * sum_over_neighbours(work, work->shares, row);
    }
}

#endif
