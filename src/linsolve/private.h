/* The state of a linear solver, for the files of this folder alone. */
#ifndef HLG_LINSOLVE_PRIVATE_H
#define HLG_LINSOLVE_PRIVATE_H

#include "linsolve/kernels.h"
#include "linsolve/solver.h"

/* How much the inverse of the matrix magnifies a residual. refine.c explains the three figures. */
typedef struct amplification {
    double error;         /* The error, over the equilibrated residual. */
    double equilibrated;  /* The equilibrated error, over the same. */
    double inverse_trace; /* The largest that an iteration has met. */
} amplification;

/* Arrays are device memory. */
struct linear_solver {
    hlg_context *context;
    sparse_matrix *matrix;
    pool memory;
    preconditioner *preconditioner;
    cg_vectors cg;
    double *unknowns, *product; /* [rows] */
    amplification amplifies;    /* All 0 until known for these values and this preconditioner. */

    /* Of the last solve. */
    solve_choices choices;
    hlg_solution solution;
    solve_record record;
    int64_t solved_version; /* The matrix's version then, or NOT_SOLVED. */
    bool has_fixed_rows; /* The matrix is symmetric only once the columns of its diagonal rows are
                            eliminated. */
};

enum { NOT_SOLVED = -1 };

static inline bool uses_multigrid(const linear_solver *solver)
{
    return preconditioner_levels(solver->preconditioner) > 0;
}

#endif
