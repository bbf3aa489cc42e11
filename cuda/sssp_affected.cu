/* Finding the affected vertices on a GPU, breadth first, with a warp for each vertex; the rule is
 * in sssp/affected_math.h. The affected region is mostly narrow and deep, so one block follows it
 * from level to level without returning to the host. Only a wide level gets a launch over the whole
 * device. */
#include "cuda/warp.cuh"

extern "C" {
#include "sssp/affected.h"
}

enum { FOLLOWING_THREADS = 1024 };

/* Whole warp. If several lanes name one column, the first to set its sign bit lists it. */
static __device__ void mark(const affected_problem &problem, local_index column)
{
    const auto sign = (unsigned long long)INT64_MIN;
    bool first = column != NO_LOCAL_INDEX &&
                 !(atomicOr((unsigned long long *)&problem.distances[column], sign) & sign);
    warp_append(first, column, problem.affected_columns, &problem.counts->listed);
}

static __device__ void follow_level(const affected_problem &problem, int64_t begin, int64_t end)
{
    const csr &graph = problem.graph;
    int64_t work = 0;
    for (int64_t i = begin + grid_warp(); i < end; i += grid_warps()) {
        local_index column = problem.affected_columns[i];
        if (column >= graph.rows)
            continue;
        double distance = old_distance(&problem, column);
        int64_t last = graph.offsets[column + 1];
        for (int64_t arc = graph.offsets[column] + lane_index(); arc - lane_index() < last;
             arc += WARP_LANES)
            mark(problem, arc < last ? follow_arc(&problem, distance, arc, &work) : NO_LOCAL_INDEX);
    }
    unsigned total = warp_sum((unsigned)LESSER(work, (int64_t)(UINT32_MAX / WARP_LANES)));
    if (lane_index() == 0 && total > 0)
        atomic_add(&problem.counts->work, total);
}

static __global__ void follow_wide_level(const __grid_constant__ affected_problem problem)
{
    follow_level(problem, problem.counts->followed, problem.counts->level_end);
}

static __global__ void __launch_bounds__(FOLLOWING_THREADS)
    follow_narrow_levels(const __grid_constant__ affected_problem problem, int64_t narrow)
{
    __shared__ int64_t begin;
    __shared__ int64_t end;
    volatile affected_counts *counts = problem.counts;
    for (;;) {
        if (threadIdx.x == 0) {
            counts->followed = begin = counts->level_end;
            counts->level_end = end = counts->work > problem.most_work ? begin : counts->listed;
        }
        __syncthreads();
        if (begin == end || end - begin > narrow)
            return;
        follow_level(problem, begin, end);
        __syncthreads();
    }
}

static __global__ void
test_items(repair_pass pass, const __grid_constant__ affected_problem problem, repair_items items)
{
    for (int64_t i = grid_thread(); i - lane_index() < items.count; i += grid_threads())
        mark(problem, i < items.count ? test_item(pass, &problem, &items, i) : NO_LOCAL_INDEX);
}

static __global__ void send_affected(repair_pass pass,
                                     const __grid_constant__ affected_problem problem,
                                     repair_items items)
{
    for (int64_t i = grid_thread(); i < items.count * problem.ranks; i += grid_threads()) {
        int rank = (int)(i / items.count);
        sssp_message message = {};
        sssp_message *buffer = buffer_for_affected(
            pass, &problem, problem.affected_columns[items.first + i % items.count], rank,
            &message);
        if (buffer)
            buffer[atomic_add(&problem.message_counts[rank], 1)] = message;
    }
}

static __global__ void reseed(const __grid_constant__ affected_problem problem, int64_t count)
{
    for (int64_t i = grid_warp(); i < count; i += grid_warps()) {
        local_index column = problem.affected_columns[i];
        double best =
            warp_min(best_unaffected_distance(&problem, column, lane_index(), WARP_LANES));
        if (lane_index() == 0)
            RACING(problem.distances[column]) = double_of(bits_of(best) | INT64_MIN);
    }
}

static __global__ void unmark(const __grid_constant__ affected_problem problem, int64_t count)
{
    for (int64_t i = grid_thread(); i < count; i += grid_threads())
        problem.distances[problem.affected_columns[i]] =
            old_distance(&problem, problem.affected_columns[i]);
}

static void run_pass(hlg_context *context, repair_pass pass, const affected_problem *problem,
                     repair_items items)
{
    if (pass < REPAIR_SEND_WITHDRAWALS)
        launch(context, test_items, threads_over(context, items.count), pass, *problem, items);
    else if (pass == REPAIR_RESEED)
        launch(context, reseed, threads_over(context, items.count * WARP_LANES), *problem,
               items.count);
    else if (pass == REPAIR_UNMARK)
        launch(context, unmark, threads_over(context, items.count), *problem, items.count);
    else
        launch(context, send_affected, threads_over(context, items.count * problem->ranks), pass,
               *problem, items);
}

static void propagate(hlg_context *context, const affected_problem *problem)
{
    launch(context, follow_wide_level, threads_over(context, problem->graph.rows * WARP_LANES),
           *problem);
    /* Each vertex takes a warp and not a thread, so a level counts as narrow only if the block
     * covers it in a few passes. */
    launch(context, follow_narrow_levels, one_block(FOLLOWING_THREADS), *problem,
           divide_up(context->tuning.block_frontier, 8));
}

const repair_kernels CUDA_REPAIR_KERNELS = {.run_pass = run_pass, .propagate = propagate};
