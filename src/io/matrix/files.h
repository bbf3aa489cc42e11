/* Matrices and vectors in Matrix Market and HDF5 files. All collective. */
#ifndef HLG_IO_MATRIX_FILES_H
#define HLG_IO_MATRIX_FILES_H

#include "sparse/matrix.h"

/* Reads a matrix, and any right-hand side that is stored with it. *matrix is NULL after a
 * failure. */
hlg_status read_matrix(hlg_context *context, const char *path, sparse_matrix **matrix);
hlg_status read_rhs(sparse_matrix *matrix, const char *path);

/* `solution` is host memory, or NULL if there is none. */
hlg_status write_matrix_part(const sparse_matrix *matrix, const double *solution,
                             hlg_matrix_part part, const char *path);

#endif
