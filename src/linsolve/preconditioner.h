/* The preconditioner M of an iteration: Jacobi's, which is the diagonal of A, or algebraic
 * multigrid. With `auto` it starts as the first and may become the second. */
#ifndef HLG_LINSOLVE_PRECONDITIONER_H
#define HLG_LINSOLVE_PRECONDITIONER_H

#include "sparse/matrix.h"

typedef enum preconditioner_kind {
    PRECONDITIONER_AUTO,
    PRECONDITIONER_JACOBI,
    PRECONDITIONER_AMG
} preconditioner_kind;

typedef struct preconditioner preconditioner;

/* Local. It lives in `owner`, and must be closed before that; NULL after a failure. */
preconditioner *preconditioner_open(pool *owner, sparse_matrix *matrix);
void preconditioner_close(preconditioner *m);

/* For the solves from now on. Multigrid's levels are kept even while Jacobi's is requested. */
void preconditioner_request(preconditioner *m, preconditioner_kind kind);
/* Whether multigrid has been requested, and preconditioner_setup() has yet to build it. */
bool preconditioner_needs_setup(const preconditioner *m);
/* Collective. Builds multigrid's levels, or builds them again. Under `auto`, Jacobi's goes on if
 * they do not fit. */
hlg_status preconditioner_setup(preconditioner *m);
/* Follows a change of the matrix's values, at the cost of a pass over them. */
void preconditioner_refresh(preconditioner *m);

/* The levels of the multigrid in use, or 0 for Jacobi's. */
int preconditioner_levels(const preconditioner *m);
/* Device: [rows], NaN where the diagonal is not positive. An iteration applies Jacobi's
 * preconditioner with it, inside its own passes. */
const double *preconditioner_inverse_diagonal(const preconditioner *m);
/* Collective. For multigrid: lends z = M^-1 r, and overwrites scratch[rows]. */
const double *preconditioner_apply(preconditioner *m, const double *r, double *scratch);

/* How an iteration is going, in squares of the residual's norm. */
typedef struct iteration_progress {
    int64_t iterations;        /* Of this solve. */
    int64_t recent_iterations; /* Since the norm was `earlier`. */
    double earlier, now, goal;
} iteration_progress;

/* What a solve tells the preconditioner: its start, its iterations as they are done, and its end.
 */
void preconditioner_begin_solve(preconditioner *m);
void preconditioner_count(preconditioner *m, int64_t iterations);
void preconditioner_end_solve(preconditioner *m);

/* Whether the values have moved so far from those that the levels were built for that new ones
 * would pay. */
bool preconditioner_is_stale(const preconditioner *m);
/* Collective. Whether to change from Jacobi's to multigrid. */
bool preconditioner_should_upgrade(preconditioner *m, iteration_progress progress);

#endif
