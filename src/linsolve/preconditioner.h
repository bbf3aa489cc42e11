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

/* Local. The result is allocated from `owner`, and must be closed before that pool is. Returns NULL
 * after a failure. */
preconditioner *preconditioner_open(pool *owner, sparse_matrix *matrix);
void preconditioner_close(preconditioner *m);

/* Chooses the kind for later solves. Multigrid's levels are kept even while Jacobi is requested. */
void preconditioner_request(preconditioner *m, preconditioner_kind kind);
/* Collective. Whether the solve should start with multigrid, which has yet to be built. */
bool preconditioner_needs_setup(preconditioner *m);
/* Collective. Builds multigrid's levels, or builds them again. Under `auto`, Jacobi stays in use if
 * the levels do not fit in memory. */
hlg_status preconditioner_setup(preconditioner *m);
/* Makes later set-ups leave the prolongators unsmoothed, and returns false if they already did.
 * That is slower on diffusion. But the levels of an M-matrix stay M-matrices, so their smoothers
 * converge however strong the convection is. */
bool preconditioner_turn_plain(preconditioner *m);
/* Updates M after a change of the matrix's values, at the cost of a pass over them. Multigrid keeps
 * its coarse levels until preconditioner_is_stale(). */
void preconditioner_refresh(preconditioner *m);

/* The number of multigrid levels in use, or 0 for Jacobi. */
int preconditioner_levels(const preconditioner *m);
/* Device: [rows], NaN where the diagonal is not positive. Conjugate gradients apply Jacobi's
 * preconditioner with this array, inside their own passes. */
const double *preconditioner_inverse_diagonal(const preconditioner *m);
/* Collective. For multigrid only. Returns z = M^-1 r, which is valid until the next call. */
const double *preconditioner_apply(preconditioner *m, const double *r);
/* Collective. y = A x as matrix_multiply() gives it, for the values of the last refresh. */
void preconditioner_multiply(const preconditioner *m, const double *x, double *y);

/* The progress of a solve. `earlier`, `now` and `goal` are squared norms of the residual. */
typedef struct iteration_progress {
    int64_t iterations;        /* Of this solve. */
    int64_t recent_iterations; /* Since the norm was `earlier`. */
    double earlier, now, goal;
} iteration_progress;

/* A solve notifies the preconditioner of its start, of its iterations, and of its end. */
void preconditioner_begin_solve(preconditioner *m);
void preconditioner_count(preconditioner *m, int64_t iterations);
void preconditioner_end_solve(preconditioner *m);

/* Whether the values have moved so far from those that the levels were built for that new ones
 * would pay. */
bool preconditioner_is_stale(const preconditioner *m);
/* Collective. Returns whether to change from Jacobi to multigrid. */
bool preconditioner_should_upgrade(preconditioner *m, iteration_progress progress);

#endif
