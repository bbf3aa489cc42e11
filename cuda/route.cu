/* Routes on a GPU: one thread walks each path segment, and one block searches each point query.
 * route/path_math.h describes both. */
#include "cuda/warp.cuh"

extern "C" {
#include "route/kernels.h"
}

enum {
    /* A frontier on a map is some tens of cells, and each thread relaxes one move from one cell. */
    QUERY_THREADS = 256,
    QUERIES_PER_MULTIPROCESSOR = 4,
};

static __global__ void measure_all_segments(walk_problem walk, path_segment *segments,
                                            int64_t count)
{
    for (int64_t i = grid_thread(); i < count; i += grid_threads()) {
        int64_t length = 0;
        global_index exit = NO_GLOBAL_INDEX;
        for (int64_t vertex = segments[i].start; vertex >= 0; length++)
            vertex = walk_on(&walk, vertex, &exit);
        segments[i].length = length;
        segments[i].exit = exit;
    }
}

static __global__ void extract_all_segments(walk_problem walk, const path_segment *segments,
                                            int64_t count, int64_t *ids)
{
    for (int64_t i = grid_thread(); i < count; i += grid_threads()) {
        int64_t *id = ids + segments[i].place;
        global_index exit;
        for (int64_t vertex = segments[i].start; vertex >= 0;
             vertex = walk_on(&walk, vertex, &exit))
            *id++ = walked_id(&walk, vertex);
    }
}

/* In a block's shared memory. */
struct query_control {
    int64_t index;
    unsigned counts[QUERY_QUEUES];
    int64_t least_far; /* Bits. */
    double window_end;
    int goal_x, goal_y;
    bool over;
};

struct query_block {
    const query_problem &problem;
    query_control &control;
    double *distances;
    unsigned *marks;
    local_index *queues;
};

static __device__ void append(const query_block &block, int queue, local_index cell)
{
    block.queues[queue * block.problem.cells + atomicAdd(&block.control.counts[queue], 1U)] = cell;
}

static __device__ void queue_by_estimate(const query_block &block, local_index cell,
                                         double distance, int near, int far)
{
    auto width = (local_index)block.problem.width;
    double estimate =
        distance + least_remaining(&block.problem, (int)(cell % width) - block.control.goal_x,
                                   (int)(cell / width) - block.control.goal_y);
    int queue = estimate > block.control.window_end ? far : near;
    if (queue == far)
        atomic_min(&block.control.least_far, bits_of(estimate));
    unsigned before = atomicOr(&block.marks[cell], 1U << queue | 1U << QUEUE_VISITED);
    if (!(before >> queue & 1))
        append(block, queue, cell);
    if (!(before >> QUEUE_VISITED & 1))
        append(block, QUEUE_VISITED, cell);
}

/* Whole block. */
static __device__ void finish_queue(const query_block &block, int queue)
{
    __syncthreads();
    if (threadIdx.x == 0)
        block.control.counts[queue] = 0;
    __syncthreads();
}

static __device__ void relax_queue(const query_block &block, int near, int far)
{
    const query_problem &problem = block.problem;
    for (int64_t i = threadIdx.x; i < (int64_t)block.control.counts[near] * COMPASS_POINTS;
         i += blockDim.x) {
        local_index cell = block.queues[near * problem.cells + i / COMPASS_POINTS];
        int point = (int)(i % COMPASS_POINTS);
        if (point == 0)
            atomicAnd(&block.marks[cell], ~(1U << near));
        if (!(problem.moves[cell] >> point & 1))
            continue;
        auto other =
            (local_index)((int64_t)cell + compass_x(point) + compass_y(point) * problem.width);
        double tentative = read_current(&block.distances[cell]) +
                           step_cost(problem.costs[cell], problem.costs[other],
                                     compass_x(point) && compass_y(point));
        if (bits_of(tentative) < atomic_min(&block.distances[other], bits_of(tentative)))
            queue_by_estimate(block, other, tentative, 1 - near, far);
    }
    finish_queue(block, near);
}

static __device__ void split_far_pile(const query_block &block, int far, int other_far)
{
    for (int64_t i = threadIdx.x; i < block.control.counts[far]; i += blockDim.x) {
        local_index cell = block.queues[far * block.problem.cells + i];
        atomicAnd(&block.marks[cell], ~(1U << far));
        queue_by_estimate(block, cell, read_current(&block.distances[cell]), QUEUE_NEAR, other_far);
    }
    finish_queue(block, far);
}

static __device__ void search_query(const query_block &block, const point_query &query)
{
    query_control &control = block.control;
    for (int far = QUEUE_FAR;;) {
        if (threadIdx.x == 0) {
            double least = double_of(control.least_far);
            control.over = control.counts[far] == 0 ||
                           least > query_cutoff(read_current(&block.distances[query.goal]));
            control.window_end = least + block.problem.window;
            control.least_far = bits_of(INFINITY);
        }
        __syncthreads();
        if (control.over)
            return;
        split_far_pile(block, far, far ^ 1);
        far ^= 1;
        for (int near = QUEUE_NEAR; control.counts[near] > 0; near = 1 - near)
            relax_queue(block, near, far);
        __syncthreads();
    }
}

/* One thread. */
static __device__ void start_query(const query_block &block, const point_query *queries,
                                   int64_t count)
{
    query_control &control = block.control;
    control = {};
    control.index = atomic_add(block.problem.next_query, 1);
    if (control.index >= count)
        return;
    const point_query &query = queries[control.index];
    control.goal_x = (int)(query.goal % block.problem.width);
    control.goal_y = (int)(query.goal / block.problem.width);
    control.window_end = -1;
    if (fabs(block.problem.costs[query.start]) < INFINITY) {
        block.distances[query.start] = 0;
        queue_by_estimate(block, (local_index)query.start, 0, QUEUE_NEAR, QUEUE_FAR);
    }
}

static __global__ void __launch_bounds__(QUERY_THREADS, QUERIES_PER_MULTIPROCESSOR)
    search_all_queries(const __grid_constant__ query_problem problem, point_query *queries,
                       int64_t count, int64_t *ids)
{
    __shared__ query_control control;
    int64_t first = blockIdx.x * problem.cells;
    const query_block block = {problem, control, problem.distances + first, problem.marks + first,
                               problem.queues + first * QUERY_QUEUES};
    for (;;) {
        if (threadIdx.x == 0)
            start_query(block, queries, count);
        __syncthreads();
        if (control.index >= count)
            return;
        search_query(block, queries[control.index]);
        if (threadIdx.x == 0)
            trace_query(&problem, block.distances, &queries[control.index], ids);
        __syncthreads();
        for (int64_t i = threadIdx.x; i < control.counts[QUEUE_VISITED]; i += blockDim.x) {
            local_index cell = block.queues[QUEUE_VISITED * problem.cells + i];
            block.distances[cell] = INFINITY;
            block.marks[cell] = 0;
        }
        __syncthreads();
    }
}

/* A walk waits for one load at a time, so small blocks are used to spread the segments over all
 * multiprocessors. */
static launch_shape over_segments(const hlg_context *context, int64_t count)
{
    const int threads = 2 * WARP_LANES;
    return {LESSER(divide_up(count, threads), 4 * whole_device(context).blocks), threads, 0};
}

static void measure_segments(hlg_context *context, const walk_problem *walk, path_segment *segments,
                             int64_t count)
{
    launch(context, measure_all_segments, over_segments(context, count), *walk, segments, count);
}

static void extract_segments(hlg_context *context, const walk_problem *walk,
                             const path_segment *segments, int64_t count, int64_t *ids)
{
    launch(context, extract_all_segments, over_segments(context, count), *walk, segments, count,
           ids);
}

static int query_workers(const hlg_context *context)
{
    return context->cuda->multiprocessors * QUERIES_PER_MULTIPROCESSOR;
}

static void search_queries(hlg_context *context, const query_problem *problem, point_query *queries,
                           int64_t count, int64_t *ids)
{
    context->device->fill(context, problem->next_query, 1, 0);
    launch(context, search_all_queries, {problem->workers, QUERY_THREADS, 0}, *problem, queries,
           count, ids);
}

const route_kernels CUDA_ROUTE_KERNELS = {measure_segments, extract_segments, query_workers,
                                          search_queries};
