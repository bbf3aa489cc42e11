/* One step of smoothed aggregation (Vanek, Mandel and Brezina, 1996), on the host. */
#ifndef HLG_LINSOLVE_AMG_COARSEN_H
#define HLG_LINSOLVE_AMG_COARSEN_H

#include "linsolve/amg/row_builder.h"
#include "sparse/host_matrix.h"

enum { NO_AGGREGATE = -1 };

/* Collective. Sets aggregates[columns] to the coarse row of each fine row, or to NO_AGGREGATE.
 * *count is the number of aggregates that this rank started. They are numbered in rank order. */
hlg_status amg_aggregate(const sparse_matrix *fine, const valued_rows *rows,
                         global_index *aggregates, int64_t *count);

/* Returns the owned rows of the prolongator. labels[columns] gives the prolongator's column for
 * each fine row's aggregate, or NO_LOCAL_INDEX. */
valued_rows amg_smooth_aggregates(pool *owner, const valued_rows *rows, const local_index *labels,
                                  int64_t coarse_columns);

typedef struct coarsening {
    /* The caller must destroy it, even after a failure. NULL if no row is worth aggregating. */
    sparse_matrix *coarse;
    /* Host: P and P^T. Their coarse indices are the local columns of `coarse`. */
    valued_rows prolongator, restrictor;
} coarsening;

/* Collective. Builds the next level from `fine`. */
hlg_status amg_coarsen(const sparse_matrix *fine, pool *owner, coarsening *result);

/* Returns the inverse of a small matrix that lies on one rank. */
valued_rows amg_dense_inverse(pool *owner, const host_matrix *given);

#endif
