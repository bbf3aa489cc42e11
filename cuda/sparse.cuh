/* The parts of the sparse kernel table that have files of their own; sparse/kernels.h describes
 * them. */
#ifndef HLG_CUDA_SPARSE_CUH
#define HLG_CUDA_SPARSE_CUH

#include <math.h>

#include "cuda/warp.cuh"

extern "C" {
#include "sparse/kernels.h"
}

void cuda_build_pattern(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                        incidence_lists *incidence);

void *cuda_open_product(pool *owner, const sparse_rows *pattern, const double *values);
void cuda_multiply(void *product, const double *x, double *y);
void cuda_close_product(void *product);

#endif
