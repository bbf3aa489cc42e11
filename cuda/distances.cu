/* Distance queries on a GPU: each block takes one search after another, in a workspace of its own.
 * distances/search_math.h describes a search. Its frontier on a map has some hundreds of arcs, so
 * one block is enough for it, and a sweep then ends in a barrier and not in a launch. */
#include "cuda/warp.cuh"

extern "C" {
#include "distances/kernels.h"
}

enum {
    SEARCH_THREADS = 256,
    SEARCHES_PER_MULTIPROCESSOR = 4,
    /* Reading the targets costs two barriers, so it is done about this often while a search's work
     * doubles. An eighth of the work may then be in vain. */
    READINGS_PER_DOUBLING = 8,
};

/* In a block's shared memory. */
struct search_control {
    int64_t index;
    source_search search;
    unsigned counts[SEARCH_QUEUES];
    search_window window;
    double limit;
    int64_t least_far;      /* Bits of a lower bound on the distances in the pile. */
    int64_t minus_farthest; /* Minus the bits of the farthest target's distance. */
    /* The arcs of all the block's searches: so far, before this one, and when its targets were
     * last read. */
    int64_t arcs, arcs_at_start, arcs_at_limit;
    bool narrows, reads_targets; /* What follows the sweep that has just ended. */
};

struct search_block {
    const search_problem &problem;
    search_control &control;
    workspaces own;
};

static __device__ local_index nth_target(const search_block &block, int64_t nth)
{
    return (local_index)block.problem.targets[block.control.search.first_target + nth];
}

static __device__ void append(const search_block &block, int queue, local_index vertex)
{
    queue_in(&block.own, queue)[atomicAdd(&block.control.counts[queue], 1U)] = vertex;
}

static __device__ void enqueue(const search_block &block, int queue, local_index vertex)
{
    unsigned before = atomicOr(&block.own.marks[vertex], 1U << queue | MARK_VISITED | MARK_PENDING);
    if (!(before >> queue & 1))
        append(block, queue, vertex);
    if (!(before & MARK_VISITED))
        append(block, VISITED_LIST, vertex);
}

/* Whole block. Calls visit(tail, its distance, arc) for the arcs of tails[count] that lie within
 * the limit, after take(tail) for each tail. A warp takes up to 32 tails at a time and spreads
 * their arcs over its lanes, so rows of any lengths keep all lanes busy. Few tails are shared
 * evenly among the warps, since a sweep lasts as long as its longest chain of loads. */
template <typename Take, typename Visit>
static __device__ void for_each_arc(const search_block &block, const local_index *tails,
                                    int64_t count, Take take, Visit visit)
{
    const int64_t *offsets = block.problem.graph.rows.offsets;
    const int warps = SEARCH_THREADS / WARP_LANES;
    const int share = (int)LESSER(divide_up(count, warps), WARP_LANES);
    int64_t arcs = 0;
    for (int64_t first = (int64_t)threadIdx.x / WARP_LANES * share; first < count;
         first += warps * share) {
        local_index tail = 0;
        double distance = 0;
        int64_t begin = 0;
        unsigned degree = 0;
        if (lane_index() < share && first + lane_index() < count) {
            tail = tails[first + lane_index()];
            take(tail);
            distance = read_current(&block.own.distances[tail]);
            begin = offsets[tail];
            degree = distance <= block.control.limit ? (unsigned)(offsets[tail + 1] - begin) : 0;
        }
        unsigned end = warp_inclusive_scan(degree);
        unsigned total = __shfl_sync(ALL_LANES, end, WARP_LANES - 1);
        int64_t shift = begin - (end - degree); /* From an arc's place in the warp to its index. */
        arcs += total;
        for (unsigned done = 0; done < total; done += WARP_LANES) {
            unsigned place = done + (unsigned)lane_index();
            int holder = 0;
            for (int step = WARP_LANES / 2; step > 0; step /= 2)
                holder += __shfl_sync(ALL_LANES, end, holder + step - 1) <= place ? step : 0;
            local_index its_tail = __shfl_sync(ALL_LANES, tail, holder);
            double its_distance = __shfl_sync(ALL_LANES, distance, holder);
            int64_t arc = __shfl_sync(ALL_LANES, shift, holder) + place;
            if (place < total)
                visit(its_tail, its_distance, arc);
        }
    }
    if (lane_index() == 0 && arcs > 0)
        atomic_add(&block.control.arcs, arcs);
}

/* Whole block. Lowers a word of shared memory to the least of the threads' values. */
static __device__ void lower_to_least(int64_t *word, int64_t value)
{
    value = warp_min(value);
    if (lane_index() == 0)
        atomic_min(word, value);
}

/* Whole block. */
static __device__ void sweep(const search_block &block, int near, int far)
{
    search_control &control = block.control;
    const csr &graph = block.problem.graph.rows;
    const double window_end = control.window.end;
    unsigned repeats = 0;
    int64_t least_far = INT64_MAX;
    for_each_arc(
        block, queue_in(&block.own, near), control.counts[near],
        [&](local_index tail) { atomicAnd(&block.own.marks[tail], ~(1U << near | MARK_PENDING)); },
        [&](local_index, double distance, int64_t arc) {
            local_index head = graph.targets[arc];
            double tentative = distance + weight_at(graph.weights, arc);
            if (tentative > control.limit || tentative >= read_current(&block.own.distances[head]))
                return;
            double held = double_of(atomic_min(&block.own.distances[head], bits_of(tentative)));
            if (tentative >= held)
                return;
            repeats += held <= window_end;
            least_far = tentative > window_end ? LESSER(least_far, bits_of(tentative)) : least_far;
            enqueue(block, tentative <= window_end ? near ^ 1 : far, head);
        });
    lower_to_least(&control.least_far, least_far);
    repeats = warp_sum(repeats);
    if (lane_index() == 0 && repeats > 0)
        atomic_add(&control.window.repeats, repeats);
    __syncthreads();
    if (threadIdx.x == 0) {
        control.window.vertices += control.counts[near];
        control.counts[near] = 0;
        control.narrows = should_narrow(&control.window, control.counts[far]);
        int64_t paid = GREATER(control.search.targets,
                               (control.arcs - control.arcs_at_start) / READINGS_PER_DOUBLING);
        control.reads_targets = control.arcs - control.arcs_at_limit >= paid;
        control.arcs_at_limit = control.reads_targets ? control.arcs : control.arcs_at_limit;
    }
    __syncthreads();
}

/* Whole block. Moves what is left of a near queue to the pile. */
static __device__ void return_to_pile(const search_block &block, int near, int far)
{
    int64_t least = INT64_MAX;
    for (int64_t i = threadIdx.x; i < block.control.counts[near]; i += SEARCH_THREADS) {
        local_index vertex = queue_in(&block.own, near)[i];
        atomicAnd(&block.own.marks[vertex], ~(1U << near));
        enqueue(block, far, vertex);
        least = LESSER(least, bits_of(read_current(&block.own.distances[vertex])));
    }
    lower_to_least(&block.control.least_far, least);
}

/* Whole block. */
static __device__ void lower_limit(const search_block &block)
{
    search_control &control = block.control;
    int64_t farthest = 0;
    for (int64_t i = threadIdx.x; i < control.search.targets; i += SEARCH_THREADS)
        farthest =
            GREATER(farthest, bits_of(read_current(&block.own.distances[nth_target(block, i)])));
    lower_to_least(&control.minus_farthest, -farthest);
    __syncthreads();
    if (threadIdx.x == 0) {
        control.limit = LESSER(control.limit, double_of(-control.minus_farthest));
        control.minus_farthest = 0;
    }
    __syncthreads();
}

/* Whole block. */
static __device__ void end_window(const search_block &block, int near, int far)
{
    search_control &control = block.control;
    const int64_t pile = control.counts[far];
    __syncthreads();
    return_to_pile(block, near, far);
    __syncthreads();
    if (threadIdx.x == 0) {
        move_window(&control.window, double_of(control.least_far), pile, 4 * SEARCH_THREADS);
        control.least_far = bits_of(INFINITY);
        control.counts[near] = 0;
        control.narrows = false;
    }
    __syncthreads();
}

/* Whole block. Sorts a pile into the first near queue and the other pile, and drops what needs no
 * more work. */
static __device__ void split_pile(const search_block &block, int far)
{
    search_control &control = block.control;
    int64_t least = INT64_MAX;
    for (int64_t i = threadIdx.x; i < control.counts[far]; i += SEARCH_THREADS) {
        local_index vertex = queue_in(&block.own, far)[i];
        double distance = read_current(&block.own.distances[vertex]);
        bool stays =
            (read_current(&block.own.marks[vertex]) & MARK_PENDING) && distance <= control.limit;
        int queue = distance <= control.window.end ? NEAR_QUEUE : far ^ 1;
        block.own.marks[vertex] = MARK_VISITED | (stays ? 1U << queue | MARK_PENDING : 0);
        if (stays)
            append(block, queue, vertex);
        least = stays && queue != NEAR_QUEUE ? LESSER(least, bits_of(distance)) : least;
    }
    lower_to_least(&control.least_far, least);
    __syncthreads();
    if (threadIdx.x == 0)
        control.counts[far] = 0;
    __syncthreads();
}

/* Whole block. The threads read the counts between two barriers in which none is changed. */
static __device__ void settle(const search_block &block)
{
    const search_control &control = block.control;
    for (int far = FAR_PILE;; far ^= 1) {
        int near = NEAR_QUEUE;
        for (; control.counts[near] > 0 && !control.narrows; near ^= 1) {
            sweep(block, near, far);
            if (control.reads_targets)
                lower_limit(block);
        }
        if (control.counts[near] == 0 && control.counts[far] == 0)
            return;
        end_window(block, near, far);
        split_pile(block, far);
    }
}

/* Whole block. Lets tails[count] claim their children, and appends those to the first near queue,
 * which lists the vertices that have a parent. Returns its new length. */
static __device__ unsigned claim_level(const search_block &block, const local_index *tails,
                                       int64_t count, bool along_flat_arcs, unsigned rooted)
{
    const whole_graph &graph = block.problem.graph;
    for_each_arc(
        block, tails, count, [](local_index) {},
        [&](local_index tail, double distance, int64_t arc) {
            local_index head = graph.rows.targets[arc];
            if (!may_claim(&block.own, distance, weight_at(graph.rows.weights, arc), head,
                           along_flat_arcs))
                return;
            local_index held = atomicCAS(&block.own.parents[head], NO_LOCAL_INDEX, tail);
            if (held == NO_LOCAL_INDEX)
                append(block, NEAR_QUEUE, head);
            while (held != NO_LOCAL_INDEX && whole_id(&graph, tail) < whole_id(&graph, held)) {
                local_index seen = atomicCAS(&block.own.parents[head], held, tail);
                held = seen == held ? tail : seen;
            }
        });
    __syncthreads();
    unsigned end = block.control.counts[NEAR_QUEUE];
    for (int64_t i = rooted + threadIdx.x; graph.may_have_flat_arcs && i < end; i += SEARCH_THREADS)
        block.own.marks[queue_in(&block.own, NEAR_QUEUE)[i]] = MARK_ROOTED;
    __syncthreads();
    return end;
}

/* Whole block. */
static __device__ void trace_paths(const search_block &block)
{
    const search_problem &problem = block.problem;
    const source_search &search = block.control.search;
    const local_index *with_parent = queue_in(&block.own, NEAR_QUEUE);
    __syncthreads();
    if (threadIdx.x == 0) {
        block.own.parents[search.source] = (local_index)search.source;
        block.own.marks[search.source] = MARK_ROOTED;
        append(block, NEAR_QUEUE, (local_index)search.source);
    }
    __syncthreads();
    unsigned rooted = claim_level(block, queue_in(&block.own, VISITED_LIST),
                                  block.control.counts[VISITED_LIST], false, 1);
    for (unsigned begin = 0, end; problem.graph.may_have_flat_arcs && begin < rooted; begin = end) {
        end = rooted;
        rooted = claim_level(block, with_parent + begin, end - begin, true, rooted);
    }
    for (int64_t i = threadIdx.x; i < search.targets; i += SEARCH_THREADS) {
        path_span span = {0, measure_path(&block.own, nth_target(block, i))};
        span.start = atomic_add(&problem.counters[COUNTED_PATH_IDS], span.length);
        problem.spans[search.first_answer + i] = span;
        write_path(&problem, &block.own, nth_target(block, i), span);
    }
    __syncthreads();
    for (int64_t i = threadIdx.x; i < rooted; i += SEARCH_THREADS)
        block.own.parents[with_parent[i]] = NO_LOCAL_INDEX;
}

/* One thread. */
static __device__ void start_search(const search_block &block)
{
    const search_problem &problem = block.problem;
    search_control &control = block.control;
    const int64_t arcs = control.arcs;
    control = {};
    control.arcs = control.arcs_at_start = control.arcs_at_limit = arcs;
    control.index = arcs < problem.slice_arcs ? atomic_add(&problem.counters[COUNTED_SEARCHES], 1)
                                              : problem.count;
    if (control.index >= problem.count)
        return;
    control.search = problem.searches[control.index];
    control.window.width = control.window.end = problem.graph.base_width;
    control.limit = problem.cutoff;
    control.least_far = bits_of(INFINITY);
    block.own.distances[control.search.source] = 0;
    enqueue(block, NEAR_QUEUE, (local_index)control.search.source);
}

static __global__ void __launch_bounds__(SEARCH_THREADS, SEARCHES_PER_MULTIPROCESSOR)
    search_sources(const __grid_constant__ search_problem problem)
{
    __shared__ search_control control;
    const search_block block = {problem, control, workspace_of(problem.workers, blockIdx.x)};
    if (threadIdx.x == 0)
        control.arcs = 0;
    for (;;) {
        if (threadIdx.x == 0)
            start_search(block);
        __syncthreads();
        if (control.index >= problem.count)
            return;
        settle(block);
        for (int64_t i = threadIdx.x; i < control.search.targets; i += SEARCH_THREADS)
            problem.distances[control.search.first_answer + i] =
                block.own.distances[nth_target(block, i)];
        if (problem.spans)
            trace_paths(block);
        __syncthreads();
        for (int64_t i = threadIdx.x; i < control.counts[VISITED_LIST]; i += SEARCH_THREADS) {
            local_index vertex = queue_in(&block.own, VISITED_LIST)[i];
            block.own.distances[vertex] = INFINITY;
            block.own.marks[vertex] = 0;
        }
        __syncthreads();
    }
}

static int most_workers(const hlg_context *context)
{
    return context->cuda->multiprocessors * SEARCHES_PER_MULTIPROCESSOR;
}

static void search_all(hlg_context *context, const search_problem *problem)
{
    launch(context, search_sources,
           {LESSER(problem->workers.count, problem->count), SEARCH_THREADS, 0}, *problem);
}

const distance_kernels CUDA_DISTANCE_KERNELS = {SEARCH_THREADS, most_workers, search_all};
