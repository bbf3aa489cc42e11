/* Steering the near-far search (Davidson, Baxter, Garland and Owens, 2014) from the device, where
 * the queues' sizes and the window stay; sssp_frontier.cuh has the tasks. A round is always the
 * same three launches, so the host can queue many rounds without waiting:
 *
 *     1. steer        one block chooses the next task, and runs small tasks by itself
 *     2. do_task      the whole device runs the task that was too large for that block, if any
 *     3. do_segments  the whole device relaxes the segments into which long rows were cut */
#include <math.h>

#include "cuda/sssp_passes.cuh"
#include "cuda/sssp_steering.cuh"

enum {
    STEERING_THREADS = 1024,
    /* The most small tasks in one launch. On a single rank the limit only spaces out the progress
     * line; on several it limits how long the other ranks wait. */
    SINGLE_RANK_TASKS = 4096,
    MULTI_RANK_TASKS = 64,
    /* Blocks per multiprocessor. This leaves each thread 80 registers; with fewer, they spill. */
    RELAXING_BLOCKS = 3,
};

struct cuda_search {
    hlg_context *context;
    search_arrays arrays;
    search_control *control; /* Device. */
};

/* One block. The control is kept in shared memory during the launch, where its atomics are many
 * times quicker. */
static __global__ void __launch_bounds__(STEERING_THREADS)
    steer(const __grid_constant__ search_arrays arrays, search_control *stored,
          int64_t small_frontier)
{
    __shared__ search_control control;
    __shared__ bool runs_in_block;
    const sssp_problem &problem = arrays.problem;
    const task_team team = {arrays, &control, nullptr, threadIdx.x / WARP_LANES,
                            STEERING_THREADS / WARP_LANES};
    if (threadIdx.x == 0) {
        control = *stored;
        if (problem.ranks > 1) { /* All ranks count the same work, so their windows stay alike. */
            control.window_arcs -= problem.summary[ROUND_WORK];
            control.window_rounds++;
        }
    }
    for (int left = problem.ranks == 1 ? SINGLE_RANK_TASKS : MULTI_RANK_TASKS;; left--) {
        if (threadIdx.x == 0) {
            choose_task(arrays, &control, small_frontier);
            runs_in_block = left > 0 && suits_one_block(arrays, &control, small_frontier);
        }
        __syncthreads();
        if (!runs_in_block)
            break;
        if (control.task == TASK_RELAX)
            relax_frontier(team);
        else
            sort_lists(team);

        /* The barrier hands every thread the same answer, before thread 0 can change it. */
        __syncthreads();
        int64_t segments = control.segment_count;
        /* A second task could list a row twice. */
        bool has_listed = problem.taken && control.task == TASK_RELAX;
        bool leaves = has_listed || segments * WARP_LANES > small_frontier;
        if (!leaves)
            relax_segments(team);
        __syncthreads();
        if (leaves) {
            if (threadIdx.x == 0)
                control.task = TASK_SEGMENTS;
            break;
        }
    }
    if (threadIdx.x == 0)
        *stored = control;
}

static __global__ void __launch_bounds__(BLOCK_THREADS, RELAXING_BLOCKS)
    do_task(const __grid_constant__ search_arrays arrays, search_control *control)
{
    __shared__ warp_stage stages[BLOCK_THREADS / WARP_LANES];
    const task_team team = {arrays, control, stages, (unsigned)grid_warp(), (unsigned)grid_warps()};
    if (control->task == TASK_RELAX)
        relax_frontier(team);
    else if (control->task == TASK_DRAIN || control->task == TASK_SPLIT)
        sort_lists(team);
}

static __global__ void __launch_bounds__(BLOCK_THREADS, RELAXING_BLOCKS)
    do_segments(const __grid_constant__ search_arrays arrays, search_control *control)
{
    __shared__ warp_stage stages[BLOCK_THREADS / WARP_LANES];
    relax_segments({arrays, control, stages, (unsigned)grid_warp(), (unsigned)grid_warps()});
}

static __global__ void end_task(search_control *control)
{
    if (threadIdx.x == 0)
        finish_task(control);
}

static __global__ void reset_control(search_control *control, double width)
{
    if (threadIdx.x > 0)
        return;
    *control = {};
    control->allowance = NO_PAUSE;
    control->width = width;
    control->buckets.first_open = BUCKETS;
    control->least_far = control->least_ghost = UNREACHED_BITS;
}

/* The window is empty at first, so the seeds go to the far pile. */
static __global__ void queue_seeds(const __grid_constant__ search_arrays arrays,
                                   search_control *control, const local_index *columns,
                                   int64_t count, double least)
{
    __shared__ warp_stage stages[BLOCK_THREADS / WARP_LANES];
    frontier_writer writer = open_writer(arrays, control, stages, 0, 0);
    for (int64_t i = grid_thread(); i - lane_index() < count; i += grid_threads()) {
        make_room(writer, 1);
        local_index column = columns && i < count ? columns[i] : (local_index)i;
        double distance = i < count ? arrays.problem.distances[column] : INFINITY;
        enqueue(writer, distance < INFINITY && distance >= least, column, distance);
    }
    close_writer(writer);
}

static __global__ void set_code_bounds(const __grid_constant__ search_arrays arrays)
{
    const sssp_problem &problem = arrays.problem;
    for (int64_t column = grid_thread(); column < problem.graph.columns; column += grid_threads())
        problem.code_bounds[column] = code_bound_of(arrays.limits.band, problem.distances[column]);
}

/* One warp. */
static __global__ void write_summary(const __grid_constant__ search_arrays arrays,
                                     search_control *control)
{
    const sssp_problem &problem = arrays.problem;
    int64_t backlog = 0; /* Negated. */
    for (int rank = lane_index(); rank < problem.ranks; rank += WARP_LANES)
        backlog = LESSER(backlog, -(int64_t)arrays.waiting_counts[rank]);
    backlog = warp_min(backlog);
    if (lane_index() > 0)
        return;

    finish_task(control);
    bool busy = control->counts[NEAR_LIST + control->near_side] > 0;
    int64_t least_owned = busy ? bits_of(control->window_start) : least_waiting(control);
    problem.summary[ROUND_LEAST_PENDING] = LESSER(least_owned, control->least_ghost);
    problem.summary[ROUND_BACKLOG] = backlog;
    problem.summary[ROUND_WORK] = -control->arcs;
    problem.summary[ROUND_PAUSED] = -(int64_t)(control->allowance <= control->arcs);
    problem.summary[ROUND_LEAST_HUB] = UNREACHED_BITS;
    if (problem.ranks > 1)
        spend_arcs(control);
}

/* Takes ghosts from the end of each rank's list; retire_sent_ghosts() then shortens the lists. */
static __global__ void fill_send_buffer(const __grid_constant__ search_arrays arrays,
                                        int64_t capacity)
{
    const sssp_problem &problem = arrays.problem;
    for (int64_t i = grid_thread(); i < problem.ranks * capacity; i += grid_threads()) {
        int64_t rank = i / capacity;
        int64_t slot = i % capacity;
        int64_t waiting = arrays.waiting_counts[rank];
        sssp_message *buffer = problem.send_buffer + problem.send_starts[rank];
        if (slot == 0 && problem.send_starts[rank] < problem.send_starts[rank + 1])
            buffer[0] = message_of((local_index)LESSER(waiting, capacity), 0);
        if (slot >= waiting)
            continue;
        local_index ghost = arrays.waiting[problem.ghost_starts[rank] + waiting - 1 - slot];
        int64_t column = problem.graph.rows + ghost;
        buffer[1 + slot] = message_of(problem.ghost_origin[ghost], problem.distances[column]);
        arrays.marks[column] = 0;
    }
}

/* One warp. */
static __device__ void retire_sent_ghosts(const search_arrays &arrays, search_control *control,
                                          int64_t capacity)
{
    bool any_left = false;
    for (int rank = lane_index(); rank < arrays.problem.ranks; rank += WARP_LANES) {
        int64_t left = GREATER(arrays.waiting_counts[rank] - capacity, 0);
        arrays.waiting_counts[rank] = (unsigned)left;
        any_left |= left > 0;
    }
    if (!__any_sync(ALL_LANES, any_left) && lane_index() == 0)
        control->least_ghost = UNREACHED_BITS;
}

/* Messages name owned vertices only, so they do not disturb the lists of ghosts. */
static __global__ void read_receive_buffer(const __grid_constant__ search_arrays arrays,
                                           search_control *control, int64_t capacity)
{
    const sssp_problem &problem = arrays.problem;
    if (grid_thread() < WARP_LANES)
        retire_sent_ghosts(arrays, control, capacity);

    int64_t slots = problem.ranks * capacity;
    __shared__ warp_stage stages[BLOCK_THREADS / WARP_LANES];
    frontier_writer writer =
        open_writer(arrays, control, stages, control->near_side, control->far_side);
    for (int64_t i = grid_thread(); i - lane_index() < slots; i += grid_threads()) {
        int64_t rank = i / capacity;
        int64_t slot = i % capacity;
        make_room(writer, 1);
        bool active = i < slots &&
                      problem.receive_starts[rank] < problem.receive_starts[rank + 1] &&
                      slot < problem.receive_buffer[problem.receive_starts[rank]].vertex;
        sssp_message message = active
                                   ? problem.receive_buffer[problem.receive_starts[rank] + 1 + slot]
                                   : message_of(0, 0);
        double distance = distance_in(message);
        relax(writer, active && may_be_shorter(arrays, message.vertex, distance), message.vertex,
              distance);
    }
    close_writer(writer);
}

static __global__ void apply_relaxations(const __grid_constant__ search_arrays arrays,
                                         search_control *control, const relaxation *relaxations,
                                         int64_t count)
{
    __shared__ warp_stage stages[BLOCK_THREADS / WARP_LANES];
    frontier_writer writer =
        open_writer(arrays, control, stages, control->near_side, control->far_side);
    for (int64_t i = grid_thread(); i - lane_index() < count; i += grid_threads()) {
        make_room(writer, 1);
        relaxation given = relaxations[LESSER(i, count - 1)];
        auto vertex = (local_index)(given.head - arrays.problem.first);
        relax(writer, i < count && may_be_shorter(arrays, vertex, given.distance), vertex,
              given.distance);
    }
    close_writer(writer);
}

static int64_t words_for_unsigned(int64_t count)
{
    return divide_up(count, 2);
}

/* A long row has at least one full segment and at most one partial one. */
static int64_t most_segments(const search_arrays &arrays)
{
    return arrays.problem.taken ? 0 : 2 * (arrays.problem.graph.arcs / arrays.segment_arcs);
}

static void *open_search(pool *owner, const sssp_problem *problem)
{
    const csr &graph = problem->graph;
    cuda_search search = {.context = owner->context, .arrays = {}, .control = nullptr};
    search_arrays &arrays = search.arrays;
    arrays.problem = *problem;
    arrays.segment_arcs = (unsigned)owner->context->tuning.segment_arcs;
    arrays.marks = (unsigned *)TAKE_DEVICE(owner, int64_t, words_for_unsigned(graph.columns));
    arrays.bucket_room = (unsigned)divide_up(graph.rows, BUCKETS);
    arrays.lists = TAKE_DEVICE(owner, local_index,
                               FIRST_BUCKET * graph.rows + (int64_t)BUCKETS * arrays.bucket_room);
    arrays.segments = TAKE_DEVICE(owner, row_segment, most_segments(arrays));
    arrays.waiting = TAKE_DEVICE(owner, local_index, graph.columns - graph.rows);
    arrays.waiting_counts =
        (unsigned *)TAKE_DEVICE(owner, int64_t, words_for_unsigned(problem->ranks));
    search.control = TAKE_DEVICE(owner, search_control, 1);

    cuda_search *state = TAKE(owner, cuda_search, 1);
    if (state)
        *state = search;
    return state;
}

static void start(void *state, bool settled)
{
    cuda_search *search = (cuda_search *)state;
    hlg_context *context = search->context;
    const search_arrays &arrays = search->arrays;
    const sssp_problem &problem = arrays.problem;
    search->arrays.limits = no_limits();
    launch(context, reset_control, one_block(WARP_LANES), search->control, problem.base_width);
    if (!settled)
        context->device->fill(context, arrays.marks, words_for_unsigned(problem.graph.columns), 0);
    context->device->fill(context, arrays.waiting_counts, words_for_unsigned(problem.ranks), 0);
    context->device->fill(context, problem.summary, ROUND_WORDS, 0);
}

static void seed(void *state, const local_index *columns, int64_t count, double least)
{
    const cuda_search *search = (cuda_search *)state;
    launch(search->context, queue_seeds, threads_over(search->context, count), search->arrays,
           search->control, columns, count, least);
}

static void set_limits(void *state, const search_limits *limits)
{
    cuda_search *search = (cuda_search *)state;
    double horizon = limits->band.horizon;
    bool has_new_band = horizon < INFINITY && horizon != search->arrays.limits.band.horizon;
    search->arrays.limits = *limits;
    if (has_new_band)
        launch(search->context, set_code_bounds,
               threads_over(search->context, search->arrays.problem.graph.columns), search->arrays);
    search->context->device->upload(search->context, &search->control->allowance,
                                    &limits->allowance, sizeof limits->allowance);
}

static void advance(void *state)
{
    const cuda_search *search = (cuda_search *)state;
    hlg_context *context = search->context;
    const csr &graph = search->arrays.problem.graph;
    launch(context, steer, one_block(STEERING_THREADS), search->arrays, search->control,
           context->tuning.block_frontier);
    launch(context, do_task, one_wave(context, graph.rows * WARP_LANES, RELAXING_BLOCKS),
           search->arrays, search->control);
    launch(context, do_segments,
           one_wave(context, most_segments(search->arrays) * WARP_LANES, RELAXING_BLOCKS),
           search->arrays, search->control);
    if (search->arrays.problem.taken) /* So that receive() may follow. */
        launch(context, end_task, one_block(WARP_LANES), search->control);
}

static void report(void *state)
{
    const cuda_search *search = (cuda_search *)state;
    launch(search->context, write_summary, one_block(WARP_LANES), search->arrays, search->control);
}

static void pack(void *state, int64_t capacity)
{
    const cuda_search *search = (cuda_search *)state;
    hlg_context *context = search->context;
    launch(context, fill_send_buffer, threads_over(context, context->ranks * capacity),
           search->arrays, capacity);
}

static void unpack(void *state, int64_t capacity)
{
    const cuda_search *search = (cuda_search *)state;
    hlg_context *context = search->context;
    launch(context, read_receive_buffer, threads_over(context, context->ranks * capacity),
           search->arrays, search->control, capacity);
}

static void receive(void *state, const relaxation *relaxations, int64_t count)
{
    const cuda_search *search = (cuda_search *)state;
    launch(search->context, apply_relaxations, threads_over(search->context, count), search->arrays,
           search->control, relaxations, count);
}

const sssp_kernels CUDA_SSSP_KERNELS = {
    .open = open_search,
    .start = start,
    .seed = seed,
    .set_limits = set_limits,
    .advance = advance,
    .report = report,
    .pack = pack,
    .unpack = unpack,
    .receive = receive,
    .mark_beyond = cuda_mark_beyond,
    .pull_beyond = cuda_pull_beyond,
    .push_beyond = cuda_push_beyond,
    .claim_parents = cuda_claim_parents,
};
