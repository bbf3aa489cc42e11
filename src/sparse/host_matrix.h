/* A host copy of a matrix's owned rows, and norms by plain loops over that copy. They
 * use no kernel. */
#ifndef HLG_SPARSE_HOST_MATRIX_H
#define HLG_SPARSE_HOST_MATRIX_H

#include "sparse/matrix.h"

typedef struct host_matrix {
    const sparse_matrix *matrix;
    sparse_rows pattern;
    const double *values, *rhs;
} host_matrix;

/* Collective. */
hlg_status matrix_to_host(const sparse_matrix *matrix, pool *owner, host_matrix *copy);
/* The position of the entry that is `nth` in its row by global column. */
int64_t nth_in_row(const host_matrix *copy, int64_t row, int64_t nth);

/* Collective. */
hlg_status matrix_norms(const sparse_matrix *matrix, double *trace, double *frobenius_norm);

#endif
