/* The array primitives of the CUDA device table; core/device.h says what each does. */
#ifndef HLG_CUDA_ARRAYS_CUH
#define HLG_CUDA_ARRAYS_CUH

#include "cuda/runtime.cuh"

void cuda_fill(hlg_context *context, void *words, int64_t count, int64_t word);
void cuda_gather(hlg_context *context, void *to, const void *words, const local_index *at,
                 int64_t count);
void cuda_scatter_min(hlg_context *context, void *words, const local_index *at, const void *from,
                      int64_t count);
void cuda_scan(hlg_context *context, int64_t *counts, int64_t count);
void cuda_sort(hlg_context *context, sort_arrays *arrays, int64_t count, int key_bits);
argmin_pair cuda_argmin(hlg_context *context, const double *values, const int64_t *ids,
                        int64_t count);

#endif
