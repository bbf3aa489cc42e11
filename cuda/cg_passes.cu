/* The vector passes of conjugate gradients on the GPU. Sums go by warp, block and device in a fixed
 * order. */
#include <math.h>

#include "cuda/warp.cuh"

extern "C" {
#include "linsolve/kernels.h"
}

/* Whole block. Adds up the threads' sums; only thread 0 gets the totals. */
static __device__ double2 block_total(double2 sums)
{
    __shared__ double2 by_warp[BLOCK_THREADS / WARP_LANES];
    sums = {warp_total(sums.x), warp_total(sums.y)};
    if (lane_index() == 0)
        by_warp[threadIdx.x / WARP_LANES] = sums;
    __syncthreads();
    for (size_t warp = 1; threadIdx.x == 0 && warp < COUNT_OF(by_warp); warp++)
        sums = {sums.x + by_warp[warp].x, sums.y + by_warp[warp].y};
    return sums;
}

/* Whole block. Returns whether this is the last block of the grid to get here. All threads of that
 * one then see what thread 0 of every other has stored. The count starts at 0, and ends there. */
static __device__ bool is_last_block(unsigned *arrived)
{
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(arrived, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    return is_last;
}

/* The last block adds up the blocks' partial sums. It changes the scalars only after every other
 * has read them. */
template <cg_pass Pass>
static __global__ void cg_items(cg_vectors vectors, double *partials, unsigned *arrived,
                                bool conclude)
{
    cg_scalars *scalars = vectors.scalars;
    if (Pass != CG_START && scalars->state != CG_RUNNING)
        return;
    double factor = cg_factor(Pass, scalars);
    double2 sums = {0, 0};
    for (int64_t i = grid_thread(); i < vectors.rows; i += grid_threads())
        cg_item(Pass, &vectors, factor, i, &sums.x, &sums.y);
    if (!has_sums(Pass))
        return;
    sums = block_total(sums);
    if (threadIdx.x == 0) {
        partials[2 * blockIdx.x] = sums.x;
        partials[2 * blockIdx.x + 1] = sums.y;
    }
    if (!is_last_block(arrived))
        return;
    sums = {0, 0};
    for (size_t i = threadIdx.x; i < gridDim.x; i += blockDim.x)
        sums = {sums.x + read_current(partials + 2 * i),
                sums.y + read_current(partials + 2 * i + 1)};
    sums = block_total(sums);
    if (threadIdx.x > 0)
        return;
    scalars->sums[0] = sums.x;
    scalars->sums[1] = sums.y;
    if (conclude)
        cg_conclude(Pass, scalars);
}

static void run_cg_pass(hlg_context *context, cg_pass pass, const cg_vectors *vectors,
                        bool conclude)
{
    static void (*const KERNELS[])(cg_vectors, double *, unsigned *,
                                   bool) = {cg_items<CG_START>,
                                            cg_items<CG_PROJECT>,
                                            cg_items<CG_SHIFT>,
                                            cg_items<CG_JACOBI_DIRECTION>,
                                            cg_items<CG_DOT_PAP>,
                                            cg_items<CG_JACOBI_UPDATE>,
                                            cg_items<CG_DOT_RZ>,
                                            cg_items<CG_PRECONDITIONED_DIRECTION>,
                                            cg_items<CG_PRECONDITIONED_UPDATE>};
    static_assert(2 * sizeof(double) == sizeof *context->cuda->partials);
    /* The update takes 40 registers. A rank without rows still has sums to set. */
    launch_shape shape = one_wave(context, GREATER(vectors->rows, 1), 6);
    launch(context, KERNELS[pass], shape, *vectors, (double *)context->cuda->partials,
           context->cuda->arrived_blocks, conclude);
}

static __global__ void conclude_pass(cg_pass pass, cg_scalars *scalars)
{
    if (threadIdx.x == 0)
        cg_conclude(pass, scalars);
}

static void conclude_cg_pass(hlg_context *context, cg_pass pass, cg_scalars *scalars)
{
    launch(context, conclude_pass, one_block(WARP_LANES), pass, scalars);
}

/* Each block lowers the keys once, so that few atomics meet at one address. */
static __global__ void lower_extreme_keys(cg_vectors vectors, int64_t *keys)
{
    __shared__ int64_t by_warp[CG_EXTREMES][BLOCK_THREADS / WARP_LANES];
    double unscale = 1 / vectors.scale;
    double maxima[CG_EXTREMES];
    for (double &most : maxima)
        most = -INFINITY;
    for (int64_t i = grid_thread(); i < vectors.rows; i += grid_threads()) {
#pragma unroll
        for (int which = 0; which < CG_EXTREMES; which++)
            maxima[which] = fmax(maxima[which], cg_extreme(which, &vectors, unscale, i));
    }
#pragma unroll
    for (int which = 0; which < CG_EXTREMES; which++) {
        int64_t key = warp_min(extreme_key(maxima[which]));
        if (lane_index() == 0)
            by_warp[which][threadIdx.x / WARP_LANES] = key;
    }
    __syncthreads();
    if (threadIdx.x >= CG_EXTREMES)
        return;
    int64_t least = INT64_MAX;
    for (int64_t key : by_warp[threadIdx.x])
        least = LESSER(least, key);
    atomic_min(&keys[threadIdx.x], least);
}

static void find_extremes(hlg_context *context, const cg_vectors *vectors, int64_t *keys)
{
    context->device->fill(context, keys, CG_EXTREMES, extreme_key(-INFINITY));
    launch(context, lower_extreme_keys, one_wave(context, vectors->rows, 4), *vectors, keys);
}

const cg_kernels CUDA_CG_KERNELS = {
    .run_cg_pass = run_cg_pass,
    .conclude_cg_pass = conclude_cg_pass,
    .find_extremes = find_extremes,
};
