/* The kernel table of sparse matrices. Kernels never communicate, and pointers are device memory
 * unless they are marked. */
#ifndef HLG_SPARSE_KERNELS_H
#define HLG_SPARSE_KERNELS_H

#include "sparse/pass_math.h"

typedef struct sparse_kernels {
    /* Count, scan, fill: makes the arrays of a pattern whose rows, columns and all_rows are set,
     * the incidence, and the lists' places. `lists` is a host array. */
    void (*build_pattern)(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                          incidence_lists *incidence);
    void (*run_pass)(hlg_context *context, item_pass pass, const pass_arguments *given);
    /* Lists the owned rows that have ghost columns, in any order, and returns their number. */
    int64_t (*list_boundary_rows)(hlg_context *context, const sparse_rows *pattern,
                                  local_index *rows);

    /* y[rows] = A x[columns], for the values that the product was opened with, as they are now.
     * y must hold finite values beforehand: cuSPARSE reads it, and multiplies it by 0. */
    void *(*open_product)(pool *owner, const sparse_rows *pattern, const double *values);
    void (*multiply)(void *product, const double *x, double *y);
    void (*close_product)(void *product);
} sparse_kernels;

extern const sparse_kernels CPU_SPARSE_KERNELS;
extern const sparse_kernels CUDA_SPARSE_KERNELS;

void cpu_build_pattern(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                       incidence_lists *incidence);

#endif
