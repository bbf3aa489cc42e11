/* The sweeps of GMRES on the GPU. A block takes a tile of rows at a time. First each thread finds
 * the value of one row. Then each warp takes some of the basis vectors, which are still in the
 * cache, and adds their products with the tile to the block's sums. No thread needs a register for
 * each basis vector, and the sums have a fixed order. */
#include <float.h>
#include <math.h>

#include "cuda/warp.cuh"

extern "C" {
#include "linsolve/gmres/kernels.h"
}

/* With 30 basis vectors, the tiles of so many blocks on each multiprocessor fit the L2 cache of an
 * A100 or an H100. */
enum { RESIDENT_BLOCKS = 4, BLOCK_WARPS = BLOCK_THREADS / WARP_LANES };

template <arnoldi_sweep Sweep>
static __global__ void sweep_tiles(const __grid_constant__ arnoldi_arrays a)
{
    __shared__ double values[BLOCK_THREADS];
    __shared__ double sums[LONGEST_RESTART + 1];
    if (!sweep_is_due(Sweep, &a))
        return;
    int count = sweep_sum_count(Sweep, &a);
    for (int64_t k = threadIdx.x; k < count; k += BLOCK_THREADS)
        sums[k] = 0;
    for (int64_t row = grid_thread(), first; (first = row - threadIdx.x) < a.rows;
         row += grid_threads()) {
        if (row < a.rows) {
            double value = sweep_start(Sweep, &a, row);
            for (int k = 0; k < sweep_multiple_count(Sweep, &a); k++)
                value -= sweep_multiples(Sweep, &a)[k] * a.basis[k * a.rows + row];
            sweep_finish(Sweep, &a, row, value);
            values[threadIdx.x] = value;
        }
        if (count == 0)
            continue;
        __syncthreads();
        int rows = (int)LESSER(a.rows - first, (int64_t)BLOCK_THREADS);
        for (int k = (int)threadIdx.x / WARP_LANES; k < count; k += BLOCK_WARPS) {
            double sum = 0;
            for (int i = lane_index(); i < rows; i += WARP_LANES)
                sum += values[i] * (k < a.count ? a.basis[k * a.rows + first + i] : values[i]);
            sum = warp_total(sum);
            if (lane_index() == 0)
                sums[k] += sum;
        }
        __syncthreads();
    }
    for (int64_t k = threadIdx.x; k < count; k += BLOCK_THREADS)
        a.partial_sums[k * gridDim.x + blockIdx.x] = sums[k];
}

/* A warp adds up the blocks' parts of each sum. */
static __global__ void add_partial_sums(arnoldi_sweep sweep,
                                        const __grid_constant__ arnoldi_arrays a, int64_t parts)
{
    if (!sweep_is_due(sweep, &a))
        return;
    for (int64_t k = grid_warp(); k < sweep_sum_count(sweep, &a); k += grid_warps()) {
        double sum = 0;
        for (int64_t part = lane_index(); part < parts; part += WARP_LANES)
            sum += a.partial_sums[k * parts + part];
        sum = warp_total(sum);
        if (lane_index() == 0)
            sweep_sums(sweep, &a)[k] = sum;
    }
}

static int64_t partial_sum_count(const hlg_context *context, int64_t rows)
{
    return one_wave(context, rows, RESIDENT_BLOCKS).blocks;
}

static void run_sweep(hlg_context *context, arnoldi_sweep sweep, const arnoldi_arrays *arrays)
{
    static void (*const KERNELS[])(arnoldi_arrays) = {
        sweep_tiles<ARNOLDI_PROJECT>, sweep_tiles<ARNOLDI_REPROJECT>,
        sweep_tiles<ARNOLDI_NORMALIZE>, sweep_tiles<ARNOLDI_COMBINE>};
    launch_shape shape = one_wave(context, arrays->rows, RESIDENT_BLOCKS);
    launch(context, KERNELS[sweep], shape, *arrays);
    launch(context, add_partial_sums,
           threads_over(context, (int64_t)sweep_sum_count(sweep, arrays) * WARP_LANES), sweep,
           *arrays, shape.blocks);
}

static __global__ void conclude_in_one_thread(const __grid_constant__ arnoldi_arrays a)
{
    if (threadIdx.x == 0)
        conclude_step(&a);
}

static __global__ void solve_in_one_thread(const __grid_constant__ arnoldi_arrays a)
{
    if (threadIdx.x == 0)
        solve_triangle(&a);
}

static void queue_conclusion(hlg_context *context, const arnoldi_arrays *arrays)
{
    launch(context, conclude_in_one_thread, one_block(WARP_LANES), *arrays);
}

static void queue_back_substitution(hlg_context *context, const arnoldi_arrays *arrays)
{
    launch(context, solve_in_one_thread, one_block(WARP_LANES), *arrays);
}

const gmres_kernels CUDA_GMRES_KERNELS = {partial_sum_count, run_sweep, queue_conclusion,
                                          queue_back_substitution};
