/* One step of smoothed aggregation (Vanek, Mandel and Brezina, 1996), on the host. */
#ifndef HLG_LINSOLVE_AMG_COARSEN_H
#define HLG_LINSOLVE_AMG_COARSEN_H

#include "linsolve/amg/row_builder.h"
#include "sparse/host_matrix.h"

enum { NO_AGGREGATE = -1 };

/* Collective. Sets aggregates[columns] to each one's coarse row or NO_AGGREGATE, and counts those
 * that this rank has founded. They are numbered in rank order. */
hlg_status amg_aggregate(const sparse_matrix *fine, const valued_rows *rows,
                         global_index *aggregates, int64_t *count);

/* The prolongator's rows. labels[columns] are the aggregates as its columns, or NO_LOCAL_INDEX. */
valued_rows amg_smooth_aggregates(pool *owner, const valued_rows *rows, const local_index *labels,
                                  int64_t coarse_columns);

typedef struct coarsening {
    /* The caller's, also after a failure; NULL if no row is worth aggregating. */
    sparse_matrix *coarse;
    valued_rows prolongator, restrictor; /* Host. Their coarse side is that matrix's columns. */
} coarsening;

/* Collective. */
hlg_status amg_coarsen(const sparse_matrix *fine, pool *owner, coarsening *result);

/* Of a small matrix that lies on one rank. */
valued_rows amg_dense_inverse(pool *owner, const host_matrix *given);

#endif
