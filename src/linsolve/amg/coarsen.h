/* One step of smoothed aggregation (Vanek, Mandel and Brezina, 1996). The functions are collective
 * on a level that is spread over the ranks, and local on any other. */
#ifndef HLG_LINSOLVE_AMG_COARSEN_H
#define HLG_LINSOLVE_AMG_COARSEN_H

#include "linsolve/amg/coarsen_math.h"
#include "linsolve/amg/level.h"

/* Sets *aggregates to the coarse row of each fine row and ghost, or to NO_AGGREGATE. *count is
 * the number of aggregates that this rank started. They are numbered in rank order. */
hlg_status amg_aggregate(amg_level *fine, const strength *couplings, pool *owner,
                         global_index **aggregates, int64_t *count);

/* Gives `fine` its prolongator and restrictor, and `coarse` its matrix. The size of `coarse` stays
 * 0 if no row is worth aggregating. The finest level sets *kind, and the others read it. */
hlg_status amg_coarsen(amg_level *fine, amg_level *coarse, matrix_kind *kind);

#endif
