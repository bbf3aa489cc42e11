/* Cooperation within a block of BLOCK_THREADS. All its threads call the functions here together. */
#ifndef HLG_CUDA_BLOCK_CUH
#define HLG_CUDA_BLOCK_CUH

#include "cuda/warp.cuh"

static __device__ inline argmin_pair warp_argmin(argmin_pair best)
{
    for (int offset = WARP_LANES / 2; offset > 0; offset /= 2) {
        argmin_pair other = {__shfl_xor_sync(ALL_LANES, best.key, offset),
                             __shfl_xor_sync(ALL_LANES, best.id, offset)};
        best = argmin_lesser(best, other);
    }
    return best;
}

/* Thread 0 stores the least of the threads' pairs. */
static __device__ inline void block_argmin(argmin_pair best, argmin_pair *result)
{
    __shared__ argmin_pair warp_bests[BLOCK_THREADS / WARP_LANES];
    best = warp_argmin(best);
    if (lane_index() == 0)
        warp_bests[threadIdx.x / WARP_LANES] = best;
    __syncthreads();
    if (threadIdx.x >= WARP_LANES)
        return;
    best = warp_argmin(threadIdx.x < COUNT_OF(warp_bests) ? warp_bests[threadIdx.x]
                                                          : argmin_identity());
    if (threadIdx.x == 0)
        *result = best;
}

#endif
