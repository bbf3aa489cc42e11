/* One step of smoothed aggregation (Vanek, Mandel and Brezina, 1996). The functions are collective
 * on a level that is spread over the ranks, and local on any other. */
#ifndef HLG_LINSOLVE_AMG_COARSEN_H
#define HLG_LINSOLVE_AMG_COARSEN_H

#include "linsolve/amg/aggregate_math.h"
#include "linsolve/amg/level.h"

/* Sets job->aggregates to the coarse row of each fine row and ghost, or to NO_AGGREGATE. *count is
 * the number of aggregates that this rank started. They are numbered in rank order. */
hlg_status amg_aggregate(amg_level *fine, pool *owner, aggregation *job, int64_t *count);
/* Local. Returns the owned rows of the prolongator, whose columns are those of the map. Frees what
 * amg_aggregate() took from `scratch`. */
valued_rows amg_smooth_aggregates(pool *owner, aggregation *job, const column_map *coarse,
                                  pool *scratch);

/* Gives `fine` its prolongator and restrictor, and `coarse` its matrix. The size of `coarse` stays
 * 0 if no row is worth aggregating. */
hlg_status amg_coarsen(amg_level *fine, amg_level *coarse);

#endif
