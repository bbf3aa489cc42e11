/* The state of a linear solver, for the files of this folder alone. */
#ifndef HLG_LINSOLVE_PRIVATE_H
#define HLG_LINSOLVE_PRIVATE_H

#include "linsolve/kernels.h"
#include "linsolve/solver.h"

/* How much the inverse of the matrix magnifies a residual r, in the maximum norm. With D = diag(A),
 * the equilibrated residual is r / sqrt(D), and an equilibrated error is sqrt(D) e. refine.c
 * measures these figures and explains them. */
typedef struct amplification {
    double error;         /* The error per unit of equilibrated residual. */
    double equilibrated;  /* The equilibrated error per unit of equilibrated residual. */
    double inverse_trace; /* The largest cg_scalars.inverse_trace so far. */
} amplification;

/* Arrays are device memory. */
struct linear_solver {
    hlg_context *context;
    sparse_matrix *matrix;
    pool memory;
    preconditioner *preconditioner;
    cg_vectors cg;
    double *unknowns, *product;  /* [rows] */
    double *host_unknowns;       /* Host: [rows], once they have been fetched. */
    amplification amplification; /* All 0 until known for these values and this preconditioner. */

    /* The fields below describe the last solve. */
    solve_choices choices;
    hlg_solution solution;
    solve_record record;
    int64_t solved_version; /* The version of the matrix that was solved, or NOT_SOLVED. */
    bool has_fixed_rows;    /* The matrix is symmetric only after eliminate_fixed_rows(). */
};

enum { NOT_SOLVED = -1 };

static inline bool uses_multigrid(const linear_solver *solver)
{
    return preconditioner_levels(solver->preconditioner) > 0;
}

#endif
