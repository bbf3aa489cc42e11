/* Restarted GMRES for one correction, A d = r. All functions but gmres_close() are collective. */
#ifndef HLG_LINSOLVE_GMRES_H
#define HLG_LINSOLVE_GMRES_H

#include "linsolve/gmres/kernels.h"
#include "linsolve/solver.h"

/* The weighted residual that a random probe's solve may leave, and the factor by which the largest
 * entry of its solution is raised. refine_gmres.c explains the probe. */
#define PROBE_RESIDUAL 0.1
#define PROBE_MARGIN 10.0

typedef enum gmres_outcome {
    GMRES_REACHED,
    GMRES_ROUNDED, /* Rounding keeps the true residual above the goal. */
    GMRES_STAGNATED,
    GMRES_EXHAUSTED,
    GMRES_STOPPED
} gmres_outcome;

/* The host's view of the iteration, the same on every rank. It lasts over all corrections of a
 * solve. */
typedef struct gmres_run {
    sparse_matrix *matrix;
    preconditioner *preconditioner;
    solve_choices choices;
    pool memory, cycle_memory;
    arnoldi_arrays arrays;
    double *rhs, *correction; /* Device: [rows] r and d. */
    double *inverse_diagonal; /* Device: [rows] */
    int restart;
    double scale; /* A power of 2 by which the cycle's residual is multiplied. */
    cycle_state on_host;
    int64_t iterations;
    double jacobi_rate; /* How much Jacobi's last iterations each lowered log(residual). */

    gmres_outcome outcome;   /* Of the last correction. */
    double first_norm, left; /* The weighted norms of r, and of r - A d. */
    /* The most that a cycle has moved an unknown, for each unit that it has moved the weighted
     * residual. The inverse of the matrix magnifies at least so much. */
    double least_amplification;
} gmres_run;

extern const footprint GMRES_FOOTPRINT;

/* Borrows the solver's scratch vectors. Refuses a matrix that the preconditioner cannot take. The
 * run must be closed even after a failure. */
hlg_status gmres_open(gmres_run *run, linear_solver *solver, solve_choices choices);
void gmres_close(gmres_run *run);

/* The 2-norm of a device vector, which is first multiplied by `weights` unless that is NULL. */
hlg_status gmres_norm(gmres_run *run, const double *vector, const double *weights, double *norm);
/* The least and the greatest entry of such a vector. */
hlg_status gmres_range(const gmres_run *run, const double *vector, const double *weights,
                       double *low, double *high);
/* out = rhs - A x, summed in twice the precision. */
void gmres_residual(const gmres_run *run, const double *rhs, const double *x, double *out);
/* Iterates from d = 0 until the weighted norm of r - A d is at most `goal`, if it can. */
hlg_status gmres_correct(gmres_run *run, double goal);

/* refine_gmres.c. As solver_refine(), for a matrix with new values. */
hlg_status solver_refine_by_gmres(linear_solver *solver, solve_choices choices, bool from_guess);

#endif
