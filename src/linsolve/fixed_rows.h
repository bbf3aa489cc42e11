/* A user may fix an unknown by clearing its row but not its column. Such columns are eliminated
 * during a solve, and restored afterwards. */
#ifndef HLG_LINSOLVE_FIXED_ROWS_H
#define HLG_LINSOLVE_FIXED_ROWS_H

#include "sparse/matrix.h"

typedef struct saved_system {
    pool memory;
    double *values, *rhs;
} saved_system;

/* Collective. Whatever the outcome, restore_fixed_rows() must follow. */
hlg_status eliminate_fixed_rows(sparse_matrix *matrix, saved_system *saved);
void restore_fixed_rows(sparse_matrix *matrix, saved_system *saved);

#endif
