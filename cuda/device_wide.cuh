/* The calls into CUB, kept apart because the emulation cannot compile CUB. As in CUB itself, a call
 * with no scratch only sets *scratch_bytes. */
#ifndef HLG_CUDA_DEVICE_WIDE_CUH
#define HLG_CUDA_DEVICE_WIDE_CUH

#include <cuda_runtime.h>

extern "C" {
#include "core/device.h"
}

cudaError_t exclusive_sum_in_place(void *scratch, size_t *scratch_bytes, int64_t *values,
                                   int64_t count, cudaStream_t stream);
cudaError_t radix_sort(void *scratch, size_t *scratch_bytes, sort_arrays *arrays, int count,
                       int key_bits, cudaStream_t stream);

#endif
