/* The device's side of the near-far search (Davidson, Baxter, Garland and Owens, 2014).
 *
 * Vertices inside the window of distances wait in a near queue, and the others in a far pile. A
 * RELAX task empties one near queue into the other; when none are left, a SPLIT task moves the
 * window and sorts the far pile. Marks keep a vertex from being in any queue twice, so a queue
 * never holds more than the rank's vertices. Tasks are separated by a barrier or a launch, and
 * within one, threads meet only in atomics. */
#ifndef HLG_CUDA_SSSP_FRONTIER_CUH
#define HLG_CUDA_SSSP_FRONTIER_CUH

#include "cuda/warp.cuh"

extern "C" {
#include "sssp/search_math.h"
}

/* Bits 0 and 1 of a mark stand for the two near queues, and MARK_FAR for the far pile. A ghost's
 * mark is MARK_FAR while it waits to be sent. */
enum : unsigned { MARK_FAR = 4 };

constexpr int64_t UNLIMITED = INT64_MAX;

enum search_task { TASK_NONE, TASK_RELAX, TASK_SEGMENTS, TASK_SPLIT };

/* Part of a long row. */
struct row_segment {
    local_index vertex;
    unsigned index;
};

struct search_control {
    search_task task; /* Under way, until the next call of finish_task(). */
    int near_side, far_side;
    unsigned near_counts[2], far_counts[2], segment_count;

    double window_start, window_end, width;
    double relaxed_below; /* Far entries under this have been through a near queue. */
    /* Bits of lower bounds on the distances in the far pile, and on those of the waiting ghosts. */
    int64_t least_far, least_ghost;
    int64_t arcs; /* Relaxed since they were last counted. */
    int64_t window_arcs, window_rounds;
    int64_t allowance; /* Of arcs, before the search pauses; UNLIMITED or less. */
};

struct search_arrays {
    sssp_problem problem;
    unsigned *marks;          /* [columns] */
    local_index *near, *far;  /* [2 rows] each: both sides. */
    row_segment *segments;    /* Enough for all long rows at once. */
    local_index *waiting;     /* [ghosts] improved ghosts, in their owner's part. */
    unsigned *waiting_counts; /* [ranks] */
    unsigned segment_arcs;
    distance_band band;
};

/* A thread's view of the queues that improved vertices go to, with the minima and the count that
 * close_writer() merges into the control. */
struct frontier_writer {
    const search_arrays &arrays;
    search_control *control;
    int near_side, far_side;
    double window_end;
    int64_t least_far, least_ghost, arcs;
};

static __device__ inline frontier_writer
open_writer(const search_arrays &arrays, search_control *control, int near_side, int far_side)
{
    return {arrays,         control,        near_side, far_side, control->window_end,
            UNREACHED_BITS, UNREACHED_BITS, 0};
}

/* Whole warp. Every lane holds the warp's count of arcs, so lane 0 alone adds it. */
static __device__ inline void close_writer(const frontier_writer &writer)
{
    if (__any_sync(ALL_LANES, LESSER(writer.least_far, writer.least_ghost) != UNREACHED_BITS)) {
        int64_t least_far = warp_min(writer.least_far);
        int64_t least_ghost = warp_min(writer.least_ghost);
        if (lane_index() == 0 && least_far != UNREACHED_BITS)
            atomic_min(&writer.control->least_far, least_far);
        if (lane_index() == 0 && least_ghost != UNREACHED_BITS)
            atomic_min(&writer.control->least_ghost, least_ghost);
    }
    if (lane_index() == 0 && writer.arcs > 0)
        atomic_add(&writer.control->arcs, writer.arcs);
}

static __device__ inline void append_owned(frontier_writer &writer, bool to_near, bool to_far,
                                           local_index vertex)
{
    const search_arrays &arrays = writer.arrays;
    int64_t rows = arrays.problem.graph.rows;
    warp_append(to_near, vertex, arrays.near + writer.near_side * rows,
                &writer.control->near_counts[writer.near_side]);
    warp_append(to_far, vertex, arrays.far + writer.far_side * rows,
                &writer.control->far_counts[writer.far_side]);
}

static __device__ inline void append_ghost(const search_arrays &arrays, bool wanted,
                                           local_index vertex)
{
    const sssp_problem &problem = arrays.problem;
    if (!__any_sync(ALL_LANES, wanted))
        return;
    int64_t ghost = vertex - problem.graph.rows;
    int owner = wanted ? range_holding(problem.ghost_starts, problem.ranks, ghost) : -1;
    unsigned same_owner = __match_any_sync(ALL_LANES, owner);
    unsigned slot =
        warp_reserve(wanted ? same_owner : 0, &arrays.waiting_counts[GREATER(owner, 0)]);
    if (wanted)
        arrays.waiting[problem.ghost_starts[owner] + slot] = (local_index)ghost;
}

/* Whole warp. Each lane with `wanted` set queues its vertex: in the near queue, in the far pile or
 * among the waiting ghosts. */
static __device__ inline void enqueue(frontier_writer &writer, bool wanted, local_index vertex,
                                      double distance)
{
    if (!__any_sync(ALL_LANES, wanted))
        return;
    const search_arrays &arrays = writer.arrays;
    bool ghost = vertex >= arrays.problem.graph.rows;
    bool near = !ghost && distance < writer.window_end;
    unsigned mark = near ? 1U << writer.near_side : (unsigned)MARK_FAR;
    bool added = wanted && !(atomicOr(&arrays.marks[vertex], mark) & mark);
    if (wanted && ghost)
        writer.least_ghost = LESSER(writer.least_ghost, bits_of(distance));
    else if (wanted && !near)
        writer.least_far = LESSER(writer.least_far, bits_of(distance));

    append_owned(writer, added && near, added && !near && !ghost, vertex);
    if (arrays.problem.ranks > 1)
        append_ghost(arrays, added && ghost, vertex);
}

static __device__ inline bool has_band(const search_arrays &arrays)
{
    return bits_of(arrays.band.cutoff) != UNREACHED_BITS;
}

/* A test without atomics. A value that is cached, or was stored out of order, can only be too high,
 * so this never rejects a real improvement. */
static __device__ inline bool may_be_shorter(const search_arrays &arrays, local_index vertex,
                                             double distance)
{
    return has_band(arrays)
               ? code_of(arrays.band, distance) <= RACING(arrays.problem.code_bounds[vertex])
               : distance < RACING(arrays.problem.distances[vertex]);
}

/* Whole warp. Each lane with `wanted` set lowers its vertex, and queues it if the distance fell. */
static __device__ inline void relax(frontier_writer &writer, bool wanted, local_index vertex,
                                    double distance)
{
    const search_arrays &arrays = writer.arrays;
    int64_t bits = bits_of(distance);
    bool taken = wanted && bits < atomic_min(&arrays.problem.distances[vertex], bits);
    if (taken && has_band(arrays))
        RACING(arrays.problem.code_bounds[vertex]) = code_bound_of(arrays.band, distance);
    enqueue(writer, taken, vertex, distance);
}

/* Whole warp. Each lane brings a short row; the lanes share out the arcs of all of them evenly. */
static __device__ inline void relax_short_rows(frontier_writer &writer, int64_t begin,
                                               unsigned degree, double distance)
{
    const csr &graph = writer.arrays.problem.graph;
    unsigned through = warp_inclusive_scan(degree);
    unsigned total = __shfl_sync(ALL_LANES, through, WARP_LANES - 1);
    int64_t shift = begin - (through - degree); /* Maps a place in the warp to an arc. */
    writer.arcs += total;
    for (unsigned first = 0; first < total; first += WARP_LANES) {
        unsigned place = first + (unsigned)lane_index();
        /* A binary search of the running sums finds the lane whose row holds this place. */
        int holder = 0;
        for (int stride = WARP_LANES / 2; stride > 0; stride /= 2)
            holder += __shfl_sync(ALL_LANES, through, holder + stride - 1) <= place ? stride : 0;
        int64_t arc = __shfl_sync(ALL_LANES, shift, holder) + place;
        double reached = __shfl_sync(ALL_LANES, distance, holder);

        bool active = place < total;
        reached += active ? weight_at(graph.weights, arc) : 0;
        active &= reached < writer.arrays.band.cutoff;
        local_index target = active ? graph.targets[arc] : 0;
        relax(writer, active && may_be_shorter(writer.arrays, target, reached), target, reached);
    }
}

static __device__ inline void cut_into_segments(frontier_writer &writer, local_index vertex,
                                                int64_t degree)
{
    unsigned count = (unsigned)divide_up(degree, writer.arrays.segment_arcs);
    unsigned first = atomicAdd(&writer.control->segment_count, count);
    for (unsigned index = 0; index < count; index++)
        writer.arrays.segments[first + index] = {vertex, index};
}

/* The RELAX task, for warp `warp` of `warps`. It leaves long rows as segments. */
static __device__ inline void relax_frontier(const search_arrays &arrays, search_control *control,
                                             int64_t warp, int64_t warps)
{
    const csr &graph = arrays.problem.graph;
    int side = control->near_side;
    int64_t count = control->near_counts[side];
    /* A small frontier is spread thinly, so that no warp has a long chain of loads to wait for. */
    int64_t share = LESSER(divide_up(count, warps), (int64_t)WARP_LANES);
    if (warp * share >= count)
        return;

    frontier_writer writer = open_writer(arrays, control, 1 - side, control->far_side);
    for (int64_t first = warp * share; first < count; first += warps * share) {
        bool active = lane_index() < share && first + lane_index() < count;
        local_index vertex = active ? arrays.near[side * graph.rows + first + lane_index()] : 0;
        double distance = active ? read_current(&arrays.problem.distances[vertex]) : 0;
        int64_t begin = active ? graph.offsets[vertex] : 0;
        int64_t degree = active ? graph.offsets[vertex + 1] - begin : 0;
        if (active)
            atomicAnd(&arrays.marks[vertex], ~(1U << side));

        bool outside = active && distance >= writer.window_end; /* The window has narrowed. */
        enqueue(writer, outside, vertex, distance);
        bool is_long = degree > arrays.segment_arcs;
        if (is_long && !outside)
            cut_into_segments(writer, vertex, degree);
        relax_short_rows(writer, begin, is_long || outside ? 0 : (unsigned)degree, distance);
    }
    close_writer(writer);
}

/* The rest of the RELAX task: a warp for each segment. */
static __device__ inline void relax_segments(const search_arrays &arrays, search_control *control,
                                             int64_t warp, int64_t warps)
{
    enum { LOADS_IN_FLIGHT = 4 }; /* Per lane: the random reads of distances overlap. */
    const csr &graph = arrays.problem.graph;
    int64_t count = control->segment_count;
    if (warp >= count)
        return;

    frontier_writer writer =
        open_writer(arrays, control, 1 - control->near_side, control->far_side);
    for (int64_t s = warp; s < count; s += warps) {
        row_segment segment = arrays.segments[s];
        double distance = read_current(&arrays.problem.distances[segment.vertex]);
        int64_t begin =
            graph.offsets[segment.vertex] + (int64_t)segment.index * arrays.segment_arcs;
        int64_t end = LESSER(begin + arrays.segment_arcs, graph.offsets[segment.vertex + 1]);
        writer.arcs += end - begin;
        for (; begin < end; begin += (int64_t)LOADS_IN_FLIGHT * WARP_LANES) {
            local_index targets[LOADS_IN_FLIGHT];
            double reached[LOADS_IN_FLIGHT];
            bool shorter[LOADS_IN_FLIGHT];
#pragma unroll
            for (int k = 0; k < LOADS_IN_FLIGHT; k++) {
                /* Repeating the last arc avoids a branch. */
                int64_t arc = begin + (int64_t)k * WARP_LANES + lane_index();
                targets[k] = graph.targets[LESSER(arc, end - 1)];
                reached[k] = arc < end ? distance + weight_at(graph.weights, arc) : INFINITY;
            }
#pragma unroll
            for (int k = 0; k < LOADS_IN_FLIGHT; k++)
                shorter[k] = reached[k] < arrays.band.cutoff &&
                             may_be_shorter(arrays, targets[k], reached[k]);
#pragma unroll
            for (int k = 0; k < LOADS_IN_FLIGHT; k++)
                relax(writer, shorter[k], targets[k], reached[k]);
        }
    }
    close_writer(writer);
}

/* The SPLIT task. The near queues are empty and no distance changes, so marks need no atomics. */
static __device__ inline void split_far_pile(const search_arrays &arrays, search_control *control,
                                             int64_t warp, int64_t warps)
{
    int side = control->far_side;
    int64_t count = control->far_counts[side];
    if (warp * WARP_LANES >= count)
        return;

    const local_index *pile = arrays.far + side * arrays.problem.graph.rows;
    double relaxed_below = control->relaxed_below;
    frontier_writer writer = open_writer(arrays, control, control->near_side, 1 - side);
    for (int64_t first = warp * WARP_LANES; first < count; first += warps * WARP_LANES) {
        bool active = first + lane_index() < count;
        local_index vertex = active ? pile[first + lane_index()] : 0;
        double distance = active ? read_current(&arrays.problem.distances[vertex]) : 0;
        bool stays = active && distance >= writer.window_end;
        bool enters = active && !stays && distance >= relaxed_below;
        if (stays)
            writer.least_far = LESSER(writer.least_far, bits_of(distance));
        else if (active)
            arrays.marks[vertex] = enters ? 1U << writer.near_side : 0;
        append_owned(writer, enters, stays, vertex);
    }
    close_writer(writer);
}

#endif
