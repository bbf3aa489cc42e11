/* The kernel table of sparse matrices. Kernels never communicate, and pointers are device memory
 * unless they are marked. */
#ifndef HLG_SPARSE_KERNELS_H
#define HLG_SPARSE_KERNELS_H

#include "sparse/pass_math.h"

typedef struct sparse_kernels {
    /* Builds the arrays of a pattern whose rows, columns and all_rows are set, by count, scan and
     * fill. Also builds the incidence lists, and sets each cell list's `places`, so that a refill
     * searches and allocates nothing. `lists` is a host array. */
    void (*build_pattern)(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                          incidence_lists *incidence);
    void (*run_pass)(hlg_context *context, item_pass pass, const pass_arguments *given);
    /* Lists the owned rows that have ghost columns, in any order, and returns their number. */
    int64_t (*list_boundary_rows)(hlg_context *context, const sparse_rows *pattern,
                                  local_index *rows);

    /* multiply() sets y[rows] = A x[columns], with the present contents of the `values` given to
     * open_product(). y must hold finite values beforehand: cuSPARSE multiplies it by 0. */
    void *(*open_product)(pool *owner, const sparse_rows *pattern, const double *values);
    void (*multiply)(void *product, const double *x, double *y);
    void (*close_product)(void *product);
} sparse_kernels;

extern const sparse_kernels CPU_SPARSE_KERNELS;
extern const sparse_kernels CUDA_SPARSE_KERNELS;

void cpu_build_pattern(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                       incidence_lists *incidence);

#endif
