/* Conjugate gradients for one correction: A d = r, with r in solver->cg.residual. Every function
 * but cg_can_advance() is collective. */
#ifndef HLG_LINSOLVE_CG_H
#define HLG_LINSOLVE_CG_H

#include "linsolve/private.h"

/* The host's view of the iteration, the same on every rank. It lasts over all corrections of a
 * solve, and starts as {0} except for `solver` and on_host.most_iterations. */
typedef struct cg_run {
    linear_solver *solver;
    cg_scalars on_host;
    double extremes[CG_EXTREMES];
    double first_norm; /* Of the residual that this correction started from. */
    bool stopping;
    bool interrupted; /* The preconditioner has changed, so the iteration must start again. */
} cg_run;

/* Sets multigrid up, after checking that the diagonal is positive. Overwrites the residual. */
hlg_status cg_open_multigrid(cg_run *run);
/* Starts from d = 0, and chooses a scale for the residual. */
hlg_status cg_start(cg_run *run);
/* Starts from d = 0 on the residual after a correction. It keeps the scale and the extremes. */
hlg_status cg_restart(cg_run *run);
/* Moves d to the best multiple of solver->cg.direction. */
hlg_status cg_project(cg_run *run);
/* Takes one iteration or more, until the norm of r is at most `goal` and z has shrunk by about
 * `reduction`. Then measures the extremes. */
hlg_status cg_advance(cg_run *run, double goal, double reduction);
/* Whether another cg_advance() can make progress. */
bool cg_can_advance(const cg_run *run);
/* Iterates until no r_i exceeds limit sqrt(a_ii), if it can. */
hlg_status cg_reduce_residual(cg_run *run, double limit);

#endif
