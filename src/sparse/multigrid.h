/* Algebraic multigrid as a preconditioner: a V-cycle on the device over levels that the host has
 * set up. */
#ifndef HLG_SPARSE_MULTIGRID_H
#define HLG_SPARSE_MULTIGRID_H

#include "sparse/matrix.h"

/* Collective. Sets matrix->hierarchy up for the present values; it is NULL after a failure. */
hlg_status multigrid_open(hlg_matrix *matrix);
void multigrid_close(hlg_matrix *matrix);
/* Follows a change of values on the finest level only. The cycle stays symmetric and positive
 * definite. */
void multigrid_refresh(hlg_matrix *matrix);
int multigrid_levels(const hlg_matrix *matrix);
/* Collective. Returns an approximate solution for cg.residual, and overwrites matrix->product. */
const double *multigrid_cycle(hlg_matrix *matrix);

/* preconditioner.c */
/* Collective. Whether to change from the diagonal to multigrid, going by the progress from
 * `earlier` to `now` of an iteration whose residual had `first_norm` at its start. */
bool multigrid_would_pay(hlg_matrix *matrix, const cg_scalars *earlier, const cg_scalars *now,
                         double first_norm);
/* Whether the values have moved too far from those that the hierarchy was made for, going by the
 * cycles of the present solve. */
bool hierarchy_is_worn_out(const hlg_matrix *matrix, int64_t cycles);

#endif
