/* The vector passes of conjugate gradients, which both back ends compile. They solve A d = r for a
 * correction d, with the preconditioned residual z = M^-1 r and the direction p.
 *
 * The scalars stay on the device. Once the state is not CG_RUNNING every pass but CG_START does
 * nothing, so the host may queue iterations ahead. */
#ifndef HLG_LINSOLVE_CG_MATH_H
#define HLG_LINSOLVE_CG_MATH_H

#include <float.h>
#include <math.h>

#include "core/device.h"

/* r.z is scaled to about 1 at the start. Once it is below this, p.Ap might underflow, and the
 * matrix would seem indefinite. */
#define CG_LEAST_R_DOT_Z 1e-280
/* A matrix that magnifies a relative change by more than this is singular to rounding: the errors
 * of a product are then as large as its slowest mode. */
#define CG_MOST_AMPLIFICATION (0.5 / DBL_EPSILON)

typedef enum cg_pass {
    CG_START, /* r *= scale; the sums r.z and r.r. */
    /* The next two passes take the best step along a given p, and restart the iteration there. */
    CG_PROJECT, /* The sums p.Ap and p.r. */
    CG_SHIFT,   /* As CG_JACOBI_UPDATE. */
    /* An iteration with M = diag(A). */
    CG_JACOBI_DIRECTION, /* p = z + beta p */
    CG_DOT_PAP,          /* The sum p.Ap. */
    CG_JACOBI_UPDATE,    /* d += alpha p; r -= alpha Ap; the sums r.z and r.r. */
    /* With any other M, z is stored. CG_DOT_RZ then comes first, and the other two passes take the
     * place of CG_JACOBI_DIRECTION and CG_JACOBI_UPDATE. */
    CG_DOT_RZ, /* The sum r.z. */
    CG_PRECONDITIONED_DIRECTION,
    CG_PRECONDITIONED_UPDATE,
} cg_pass;

HOST_DEVICE bool has_sums(cg_pass pass)
{
    return pass != CG_JACOBI_DIRECTION && pass != CG_PRECONDITIONED_DIRECTION;
}

typedef enum cg_state {
    CG_RUNNING,
    CG_CONVERGED,
    CG_EXHAUSTED,
    CG_SINGULAR,
    CG_INDEFINITE
} cg_state;

typedef struct cg_scalars {
    double sums[2]; /* Of the last pass: on this rank, and then over all. */
    double alpha, beta;
    double r_dot_z, r_dot_r;
    double r_dot_z_goal, r_dot_r_goal; /* The iteration has converged once it meets both. */
    /* The trace of the inverse of the Lanczos matrix, the sum of alpha p.Mp / r.z. It exceeds the
     * reciprocal of the least eigenvalue of M^-1 A that the iteration has met. */
    double inverse_trace;
    double growth; /* p.Mp / r.z; 0 before the first direction. */
    int64_t iterations, most_iterations, state;
} cg_scalars;

typedef struct cg_vectors {
    int64_t rows;
    double scale; /* A power of 2 by which r, d, z and p are multiplied, so no square underflows. */
    const double *inverse_diagonal;
    double *correction, *residual;
    double *direction;            /* [columns], with a 0 for each ghost. */
    const double *product;        /* A p */
    const double *preconditioned; /* z if it is stored; NULL with Jacobi. */
    const double *solution;       /* The x that d corrects. */
    const double *start;          /* The vector from which the change of x is measured. */
    cg_scalars *scalars;
} cg_vectors;

/* The scalar by which a pass multiplies: beta for a new direction, and otherwise alpha. */
HOST_DEVICE double cg_factor(cg_pass pass, const cg_scalars *s)
{
    return has_sums(pass) ? s->alpha : s->beta;
}

/* Does row i of a pass, and adds the row's terms to the pass's two sums. */
HOST_DEVICE void cg_item(cg_pass pass, const cg_vectors *v, double factor, int64_t i,
                         double *first_sum, double *second_sum)
{
    if (pass == CG_DOT_PAP || pass == CG_PROJECT) {
        *first_sum += v->direction[i] * v->product[i];
        *second_sum += pass == CG_PROJECT ? v->direction[i] * v->residual[i] : 0;
    } else if (pass == CG_JACOBI_DIRECTION) {
        v->direction[i] = v->inverse_diagonal[i] * v->residual[i] + factor * v->direction[i];
    } else if (pass == CG_DOT_RZ) {
        *first_sum += v->preconditioned[i] * v->residual[i];
    } else if (pass == CG_PRECONDITIONED_DIRECTION) {
        v->direction[i] = v->preconditioned[i] + factor * v->direction[i];
    } else {
        double residual =
            pass == CG_START ? v->scale * v->residual[i] : v->residual[i] - factor * v->product[i];
        if (pass != CG_START)
            v->correction[i] += factor * v->direction[i];
        v->residual[i] = residual;
        *first_sum +=
            pass == CG_PRECONDITIONED_UPDATE ? 0 : v->inverse_diagonal[i] * residual * residual;
        *second_sum += residual * residual;
    }
}

/* Sets alpha = r.z / p.Ap, and detects a singular or indefinite matrix. */
HOST_DEVICE void cg_choose_step(cg_scalars *s, double p_dot_ap)
{
    if (fabs(s->r_dot_z) < CG_LEAST_R_DOT_Z) {
        s->state = CG_CONVERGED;
        return;
    }
    s->alpha = s->r_dot_z / p_dot_ap;
    s->growth = 1 + s->beta * s->growth;
    s->inverse_trace += s->alpha * s->growth;
    s->state = !(p_dot_ap > 0 && s->alpha > 0)            ? CG_INDEFINITE
               : s->inverse_trace > CG_MOST_AMPLIFICATION ? CG_SINGULAR
                                                          : CG_RUNNING;
}

/* Updates the scalars and the state from the sums of a pass, once those cover all ranks. */
HOST_DEVICE void cg_conclude(cg_pass pass, cg_scalars *s)
{
    if (pass == CG_START || pass == CG_SHIFT) {
        s->r_dot_z = s->sums[0];
        s->r_dot_r = s->sums[1];
        s->beta = s->growth = s->inverse_trace = 0;
        s->state = CG_RUNNING;
    } else if (s->state != CG_RUNNING) {
        return;
    } else if (pass == CG_PROJECT) {
        s->alpha =
            s->sums[0] > CG_LEAST_R_DOT_Z && s->sums[0] < DBL_MAX ? s->sums[1] / s->sums[0] : 0;
    } else if (pass == CG_DOT_PAP) {
        cg_choose_step(s, s->sums[0]);
    }
    if (pass == CG_JACOBI_UPDATE || pass == CG_DOT_RZ) {
        s->beta = s->growth > 0 ? s->sums[0] / s->r_dot_z : 0;
        s->r_dot_z = s->sums[0];
    }
    if (pass == CG_JACOBI_UPDATE || pass == CG_PRECONDITIONED_UPDATE) {
        s->iterations++;
        s->r_dot_r = s->sums[1];
        bool reached = s->r_dot_r <= s->r_dot_r_goal && s->r_dot_z <= s->r_dot_z_goal;
        s->state = reached                               ? CG_CONVERGED
                   : s->iterations >= s->most_iterations ? CG_EXHAUSTED
                                                         : CG_RUNNING;
    }
}

/* The maxima over all rows from which the error is estimated, with the scale divided out. With
 * D = diag(A), the two equilibrated ones do not depend on the units of the unknowns. */
enum {
    EXTREME_NEGATED_LOW,             /* -(x + d) */
    EXTREME_HIGH,                    /* x + d */
    EXTREME_CHANGE,                  /* |x + d - start| */
    EXTREME_CORRECTION,              /* |d| */
    EXTREME_PRECONDITIONED,          /* |z| */
    EXTREME_EQUILIBRATED_CORRECTION, /* |d| sqrt(D) */
    EXTREME_EQUILIBRATED_RESIDUAL,   /* |r| / sqrt(D) */
    CG_EXTREMES
};

HOST_DEVICE double cg_extreme(int which, const cg_vectors *v, double unscale, int64_t i)
{
    double correction = unscale * v->correction[i];
    switch (which) {
    case EXTREME_NEGATED_LOW:
        return -(v->solution[i] + correction);
    case EXTREME_HIGH:
        return v->solution[i] + correction;
    case EXTREME_CHANGE:
        return fabs(v->solution[i] - v->start[i] + correction);
    case EXTREME_CORRECTION:
        return fabs(correction);
    case EXTREME_PRECONDITIONED:
        return unscale * fabs(v->preconditioned ? v->preconditioned[i]
                                                : v->inverse_diagonal[i] * v->residual[i]);
    case EXTREME_EQUILIBRATED_CORRECTION:
        return fabs(correction) / sqrt(v->inverse_diagonal[i]);
    default:
        return unscale * fabs(v->residual[i]) * sqrt(v->inverse_diagonal[i]);
    }
}

#endif
