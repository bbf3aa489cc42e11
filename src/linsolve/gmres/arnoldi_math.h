/* The sweeps over the Krylov basis, and the small least-squares problem; gmres.c explains them.
 * Both back ends compile this.
 *
 * The scalars stay on the device. Once a cycle has ended, every sweep but ARNOLDI_COMBINE does
 * nothing, so the host may queue iterations ahead. */
#ifndef HLG_LINSOLVE_GMRES_ARNOLDI_MATH_H
#define HLG_LINSOLVE_GMRES_ARNOLDI_MATH_H

#include <float.h>
#include <math.h>

#include "core/base.h"

/* The most iterations in a cycle. A GPU keeps a sum for each in shared memory. */
enum { LONGEST_RESTART = 1000 };

/* V is the basis so far, w the product, and S the rows' weights. */
typedef enum arnoldi_sweep {
    ARNOLDI_PROJECT,   /* w = S w; the sums h = V^T w. */
    ARNOLDI_REPROJECT, /* w -= V h; the sums c = V^T w, and w.w after them. */
    ARNOLDI_NORMALIZE, /* The next basis vector is v = (w - V c) / its norm; input = D^-1 S^-1 v. */
    ARNOLDI_COMBINE,   /* input = D^-1 S^-1 V y, for the least-squares solution y. */
} arnoldi_sweep;

typedef struct cycle_state {
    double residual;     /* The norm that the least-squares solution would leave. */
    double inverse_norm; /* Of the next basis vector, before it is normalised. */
    int64_t steps;       /* The columns of the least-squares problem. */
    int64_t has_ended;
} cycle_state;

/* Arrays are device memory, for cycles of m iterations. */
typedef struct arnoldi_arrays {
    int64_t rows;
    int count;   /* The basis vectors that a sweep reads. */
    double goal; /* The cycle ends once its residual is no more. */
    const double *weights;
    const double *inverse_diagonal; /* D^-1 for Jacobi's preconditioner; NULL for any other. */
    double *basis;                  /* [(m + 1) x rows] */
    double *product, *input;
    double *projections, *corrections; /* [m + 1] h and c. The first later holds -y. */
    double *triangle;        /* [m (m + 1) / 2] the rotated Hessenberg matrix, by columns. */
    double *cosines, *sines; /* [m] of the Givens rotations. */
    double *rotated_rhs;     /* [m] */
    double *partial_sums;    /* [partial_sum_count() x (m + 1)] */
    cycle_state *state;
} arnoldi_arrays;

HOST_DEVICE bool sweep_is_due(arnoldi_sweep sweep, const arnoldi_arrays *a)
{
    return sweep == ARNOLDI_COMBINE || !a->state->has_ended;
}

/* A sweep starts each row from sweep_start(), subtracts these multiples of the basis vectors, and
 * gives the result to sweep_finish(). It then adds the row's terms to its sums. */
HOST_DEVICE const double *sweep_multiples(arnoldi_sweep sweep, const arnoldi_arrays *a)
{
    return sweep == ARNOLDI_NORMALIZE ? a->corrections : a->projections;
}

HOST_DEVICE int sweep_multiple_count(arnoldi_sweep sweep, const arnoldi_arrays *a)
{
    return sweep == ARNOLDI_PROJECT ? 0 : a->count;
}

HOST_DEVICE double *sweep_sums(arnoldi_sweep sweep, const arnoldi_arrays *a)
{
    return sweep == ARNOLDI_PROJECT ? a->projections : a->corrections;
}

HOST_DEVICE int sweep_sum_count(arnoldi_sweep sweep, const arnoldi_arrays *a)
{
    return sweep == ARNOLDI_PROJECT ? a->count : sweep == ARNOLDI_REPROJECT ? a->count + 1 : 0;
}

HOST_DEVICE double sweep_start(arnoldi_sweep sweep, const arnoldi_arrays *a, int64_t row)
{
    return sweep == ARNOLDI_PROJECT   ? a->weights[row] * a->product[row]
           : sweep == ARNOLDI_COMBINE ? 0
                                      : a->product[row];
}

HOST_DEVICE void sweep_finish(arnoldi_sweep sweep, const arnoldi_arrays *a, int64_t row,
                              double value)
{
    if (sweep == ARNOLDI_PROJECT || sweep == ARNOLDI_REPROJECT) {
        a->product[row] = value;
        return;
    }
    if (sweep == ARNOLDI_NORMALIZE) {
        value *= a->state->inverse_norm;
        a->basis[a->count * a->rows + row] = value;
    }
    a->input[row] = value / a->weights[row] * (a->inverse_diagonal ? a->inverse_diagonal[row] : 1);
}

HOST_DEVICE double *triangle_column(const arnoldi_arrays *a, int column)
{
    return a->triangle + column * (column + 1) / 2;
}

/* Adds the column h + c, with `below` under it, to the Hessenberg matrix, and rotates it into the
 * triangle. Returns false, and adds nothing, if that would make the triangle singular. */
HOST_DEVICE bool add_hessenberg_column(const arnoldi_arrays *a, double below)
{
    int last = a->count - 1;
    double *column = triangle_column(a, last);
    double carried = a->projections[0] + a->corrections[0];
    double largest = 0;
    for (int k = 0; k < last; k++) {
        double next = a->projections[k + 1] + a->corrections[k + 1];
        column[k] = a->cosines[k] * carried + a->sines[k] * next;
        carried = a->cosines[k] * next - a->sines[k] * carried;
        largest = fmax(largest, fabs(column[k]));
    }
    column[last] = sqrt(carried * carried + below * below);
    if (!(column[last] > DBL_EPSILON * largest && column[last] <= DBL_MAX))
        return false;
    a->cosines[last] = carried / column[last];
    a->sines[last] = below / column[last];
    a->rotated_rhs[last] = a->cosines[last] * a->state->residual;
    a->state->residual *= -a->sines[last];
    a->state->steps = a->count;
    return true;
}

/* Follows ARNOLDI_REPROJECT, once its sums cover all ranks. With no basis yet, w is the residual
 * that starts the cycle. */
HOST_DEVICE void conclude_step(const arnoldi_arrays *a)
{
    cycle_state *state = a->state;
    if (state->has_ended)
        return;
    /* Pythagoras gives the norm of w - V c without a third reduction. After the first projection c
     * is small, so little cancels unless w lay in the basis, and then the cycle is over. */
    double square = a->corrections[a->count];
    for (int k = 0; k < a->count; k++)
        square -= a->corrections[k] * a->corrections[k];
    double norm = square < a->corrections[a->count] / 4 ? 0 : sqrt(square);
    state->inverse_norm = 1 / norm;
    if (a->count == 0)
        state->residual = norm;
    state->has_ended = a->count == 0
                           ? !(norm > 0 && norm <= DBL_MAX)
                           : !add_hessenberg_column(a, norm) || fabs(state->residual) <= a->goal;
}

/* Back substitution, which leaves -y in the projections. */
HOST_DEVICE void solve_triangle(const arnoldi_arrays *a)
{
    double *y = a->projections;
    for (int k = 0; k < a->count; k++)
        y[k] = k < a->state->steps ? -a->rotated_rhs[k] : 0;
    for (int k = (int)LESSER(a->state->steps, a->count) - 1; k >= 0; k--) {
        const double *column = triangle_column(a, k);
        y[k] /= column[k];
        for (int above = 0; above < k; above++)
            y[above] -= column[above] * y[k];
    }
}

#endif
