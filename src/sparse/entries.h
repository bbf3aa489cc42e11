/* Matrices from coordinate (COO) entries: the pattern is made once, and the values are set many
 * times. Each entry is assembled like a cell with a single term. All functions are collective. */
#ifndef HLG_SPARSE_ENTRIES_H
#define HLG_SPARSE_ENTRIES_H

#include "sparse/matrix.h"

hlg_status matrix_from_entries(hlg_context *context, int64_t local_rows, int64_t count,
                               const int64_t *rows, const int64_t *columns, sparse_matrix **matrix);
/* The entries are those of CSR rows in device memory, with global columns. */
hlg_status matrix_from_csr(hlg_context *context, int64_t local_rows, int index_bytes,
                           const void *offsets, const void *columns, sparse_matrix **matrix);
/* Sets matrix->global_columns. */
hlg_status matrix_name_columns(sparse_matrix *matrix);
hlg_status matrix_fill_entries(sparse_matrix *matrix, const double *values, bool on_host);
/* Copies the matrix and right-hand side without the rows and columns where the device's
 * fixed[columns] is not NaN. */
hlg_status matrix_without_fixed(const sparse_matrix *whole, const double *fixed,
                                sparse_matrix **part);

#endif
