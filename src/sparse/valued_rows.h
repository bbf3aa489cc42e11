/* CSR matrices on one rank, in device memory, and their algebra. Nothing here communicates. */
#ifndef HLG_SPARSE_VALUED_ROWS_H
#define HLG_SPARSE_VALUED_ROWS_H

#include "core/pass.h"

/* Unlike in a sparse_matrix, the columns of a row need not be sorted. They do not repeat. */
typedef struct valued_rows {
    int64_t rows, columns, nonzeros;
    int64_t *offsets; /* [rows + 1] */
    local_index *targets;
    double *values;
} valued_rows;

static inline pass_range over_nonzeros(const valued_rows *matrix)
{
    return over_entries(matrix->offsets, matrix->rows, matrix->nonzeros);
}

/* A matrix is made in two steps: the first takes the offsets, and the second the entries. */
valued_rows rows_take(pool *owner, int64_t rows, int64_t columns);
void rows_take_entries(pool *owner, valued_rows *matrix, int64_t nonzeros);
void rows_drop(pool *owner, valued_rows *matrix);

/* The results have the same bits in every run. After a failure they must not be read. */
valued_rows rows_transpose(pool *owner, const valued_rows *matrix);
valued_rows rows_multiply(pool *owner, const valued_rows *a, const valued_rows *b);
valued_rows rows_multiply_three(pool *owner, const valued_rows *a, const valued_rows *b,
                                const valued_rows *c);

/* cpu_rows.c. The CPU's own ways. `b` may be NULL. */
valued_rows cpu_transpose_rows(pool *owner, const valued_rows *matrix);
valued_rows cpu_multiply_rows(pool *owner, const valued_rows *a, const valued_rows *b,
                              const valued_rows *c);

#endif
