/* The tasks of the near-far search (Davidson, Baxter, Garland and Owens, 2014), with buckets.
 *
 * A RELAX task empties one side of the near queue into the other. When that leaves it empty, the
 * window moves. A DRAIN task then empties the buckets that the window has reached, and a SPLIT task
 * sorts the far pile if the window has reached that. Tasks are separated by a barrier or a launch,
 * and within one, threads meet only in atomics. */
#ifndef HLG_CUDA_SSSP_FRONTIER_CUH
#define HLG_CUDA_SSSP_FRONTIER_CUH

#include "cuda/sssp_queues.cuh"

/* The warps that share a task. */
struct task_team {
    const search_arrays &arrays;
    search_control *control;
    warp_stage *stages; /* As for open_writer(). */
    unsigned warp, warps;
};

/* Whether there is nothing to do for this warp or, if they close their writers together, for any of
 * its block. `busy_warps` are the first ones. */
static __device__ inline bool is_idle(const task_team &team, int64_t busy_warps)
{
    return team.warp - (team.stages ? threadIdx.x / WARP_LANES : 0) >= busy_warps;
}

static __device__ inline bool has_band(const search_arrays &arrays)
{
    return bits_of(arrays.limits.band.horizon) != UNREACHED_BITS;
}

/* A test without atomics. A value that is cached, or was stored out of order, can only be too high,
 * so this never rejects a real improvement. */
static __device__ inline bool may_be_shorter(const search_arrays &arrays, local_index vertex,
                                             double distance)
{
    return has_band(arrays)
               ? code_of(arrays.limits.band, distance) <= RACING(arrays.problem.code_bounds[vertex])
               : distance < RACING(arrays.problem.distances[vertex]);
}

/* Once the list has overflowed, the rest of the search leaves its counter alone. */
static __device__ inline void list_touched(const touched_list &touched, local_index row)
{
    if (read_current(touched.count) > touched.capacity)
        return;
    int64_t at = atomic_add(touched.count, 1);
    if (at < touched.capacity)
        touched.rows[at] = row;
}

/* Returns whether the vertex's distance fell. */
static __device__ inline bool lower_distance(const search_arrays &arrays, local_index vertex,
                                             double distance)
{
    if (distance > arrays.limits.cutoff)
        return false;
    int64_t before = atomic_min(&arrays.problem.distances[vertex], bits_of(distance));
    bool fell = bits_of(distance) < before;
    if (arrays.limits.lists_touched && fell && before == UNREACHED_BITS &&
        vertex < arrays.problem.graph.rows)
        list_touched(arrays.problem.touched, vertex);
    if (fell && has_band(arrays))
        RACING(arrays.problem.code_bounds[vertex]) = code_bound_of(arrays.limits.band, distance);
    return fell;
}

/* Whole warp. Each lane with `wanted` set lowers its vertex, and queues it if the distance fell. */
static __device__ inline void relax(frontier_writer &writer, bool wanted, local_index vertex,
                                    double distance)
{
    enqueue(writer, wanted && lower_distance(writer.arrays, vertex, distance), vertex, distance);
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
        make_room(writer, 1);
        unsigned place = first + (unsigned)lane_index();
        /* A binary search of the running sums finds the lane whose row holds this place. */
        int holder = 0;
        for (int stride = WARP_LANES / 2; stride > 0; stride /= 2)
            holder += __shfl_sync(ALL_LANES, through, holder + stride - 1) <= place ? stride : 0;
        int64_t arc = __shfl_sync(ALL_LANES, shift, holder) + place;
        double reached = __shfl_sync(ALL_LANES, distance, holder);

        bool active = place < total;
        reached += active ? weight_at(graph.weights, arc) : 0;
        active &= reached < writer.arrays.limits.band.horizon;
        local_index target = active ? target_at(&graph, arc) : 0;
        relax(writer, active && may_be_shorter(writer.arrays, target, reached), target, reached);
    }
}

static __device__ inline void cut_into_segments(frontier_writer &writer, local_index vertex,
                                                int64_t degree)
{
    unsigned count = (unsigned)divide_up(degree, writer.arrays.segment_arcs);
    NOTE_COUNTER_ATOMIC(writer.control);
    unsigned first = atomicAdd(&writer.control->segment_count, count);
    for (unsigned index = 0; index < count; index++)
        writer.arrays.segments[first + index] = {vertex, index};
}

/* The RELAX task. It leaves long rows as segments. */
static __device__ inline void relax_frontier(const task_team &team)
{
    auto [arrays, control, stages, warp, warps] = team;
    const csr &graph = arrays.problem.graph;
    int side = control->near_side;
    unsigned count = control->counts[NEAR_LIST + side];
    /* A small frontier is spread thinly, so that no warp has a long chain of loads to wait for. */
    auto share = (unsigned)LESSER(divide_up(count, warps), (int64_t)WARP_LANES);
    if (is_idle(team, divide_up(count, share)))
        return;

    frontier_writer writer = open_writer(arrays, control, stages, 1 - side, control->far_side);
    for (int64_t first = warp * share; first < count; first += warps * share) {
        make_room(writer, 1);
        bool active = (unsigned)lane_index() < share && first + lane_index() < count;
        local_index vertex = active ? list_at(arrays, NEAR_LIST + side)[first + lane_index()] : 0;
        double distance = active ? read_current(&arrays.problem.distances[vertex]) : 0;
        int64_t begin = active ? graph.offsets[vertex] : 0;
        int64_t degree = active ? graph.offsets[vertex + 1] - begin : 0;
        if (active)
            atomicAnd(&arrays.marks[vertex], ~(1U << side));

        bool outside = active && distance >= control->window_end; /* The window has narrowed. */
        enqueue(writer, outside, vertex, distance);
        if (outside || degree >= arrays.problem.hub_degree || is_dead_end(&arrays.limits, distance))
            degree = 0;
        if (arrays.problem.taken) {
            warp_append(degree > 0, vertex, arrays.problem.taken, arrays.problem.taken_count);
            writer.arcs += warp_sum((unsigned)degree);
            continue;
        }
        bool is_long = degree > arrays.segment_arcs;
        if (is_long)
            cut_into_segments(writer, vertex, degree);
        relax_short_rows(writer, begin, is_long ? 0 : (unsigned)degree, distance);
    }
    close_writer(writer);
}

/* The rest of the RELAX task: a warp for each segment. */
static __device__ inline void relax_segments(const task_team &team)
{
    auto [arrays, control, stages, warp, warps] = team;
    enum { LOADS_IN_FLIGHT = 4 }; /* Per lane: the random reads of distances overlap. */
    const csr &graph = arrays.problem.graph;
    unsigned count = control->segment_count;
    if (is_idle(team, count))
        return;

    frontier_writer writer =
        open_writer(arrays, control, stages, 1 - control->near_side, control->far_side);
    for (unsigned s = warp; s < count; s += warps) {
        row_segment segment = arrays.segments[s];
        double distance = read_current(&arrays.problem.distances[segment.vertex]);
        int64_t begin =
            graph.offsets[segment.vertex] + (int64_t)segment.index * arrays.segment_arcs;
        auto length = (unsigned)LESSER(graph.offsets[segment.vertex + 1] - begin,
                                       (int64_t)arrays.segment_arcs);
        writer.arcs += length;
        /* The loads start at a line of 128 bytes, which the link to spilled arcs moves fastest. */
        auto lead =
            (unsigned)((uintptr_t)(graph.targets + begin) / sizeof(local_index) % WARP_LANES);
        for (unsigned done = 0; done < lead + length; done += LOADS_IN_FLIGHT * WARP_LANES) {
            make_room(writer, LOADS_IN_FLIGHT);
            local_index targets[LOADS_IN_FLIGHT];
            double reached[LOADS_IN_FLIGHT];
            bool shorter[LOADS_IN_FLIGHT];
#pragma unroll
            for (int k = 0; k < LOADS_IN_FLIGHT; k++) {
                unsigned nth = done + (unsigned)(k * WARP_LANES + lane_index()) - lead;
                reached[k] =
                    nth < length ? distance + weight_at(graph.weights, begin + nth) : INFINITY;
            }
#pragma unroll
            for (int k = 0; k < LOADS_IN_FLIGHT; k++) {
                unsigned nth = done + (unsigned)(k * WARP_LANES + lane_index()) - lead;
                targets[k] =
                    reached[k] < arrays.limits.band.horizon ? target_at(&graph, begin + nth) : 0;
            }
#pragma unroll
            for (int k = 0; k < LOADS_IN_FLIGHT; k++)
                shorter[k] = reached[k] < arrays.limits.band.horizon &&
                             may_be_shorter(arrays, targets[k], reached[k]);
#pragma unroll
            for (int k = 0; k < LOADS_IN_FLIGHT; k++)
                shorter[k] = shorter[k] && lower_distance(arrays, targets[k], reached[k]);
#pragma unroll
            for (int k = 0; k < LOADS_IN_FLIGHT; k++)
                enqueue(writer, shorter[k], targets[k], reached[k]);
        }
    }
    close_writer(writer);
}

static __device__ inline int64_t entries_in(const search_arrays &arrays,
                                            const search_control *control, int which)
{
    return which < FIRST_BUCKET ? control->counts[which]
                                : LESSER(control->counts[which], arrays.bucket_room);
}

/* The lists that a DRAIN or SPLIT task empties are from *first to before the result. */
static __device__ inline int lists_to_sort(const search_control *control, int *first)
{
    *first = control->task == TASK_SPLIT ? FAR_LIST + control->far_side : FIRST_BUCKET;
    return control->task == TASK_SPLIT ? *first + 1 : FIRST_BUCKET + control->buckets.first_open;
}

static __device__ inline int64_t entries_to_sort(const search_arrays &arrays,
                                                 const search_control *control)
{
    int64_t count = 0;
    for (int which, end = lists_to_sort(control, &which); which < end; which++)
        count += entries_in(arrays, control, which);
    return count;
}

/* The DRAIN and SPLIT tasks, in which no distance changes. */
static __device__ inline void sort_lists(const task_team &team)
{
    auto [arrays, control, stages, warp, warps] = team;
    if (is_idle(team, divide_up(entries_to_sort(arrays, control), WARP_LANES)))
        return;
    bool splits = control->task == TASK_SPLIT;
    double relaxed_below = control->relaxed_below;
    frontier_writer writer =
        open_writer(arrays, control, stages, control->near_side, control->far_side ^ splits);
    for (int which, end = lists_to_sort(control, &which); which < end; which++) {
        int64_t count = entries_in(arrays, control, which);
        for (int64_t at = (int64_t)warp * WARP_LANES + lane_index(); at - lane_index() < count;
             at += warps * WARP_LANES) {
            make_room(writer, 1);
            local_index vertex = at < count ? list_at(arrays, which)[at] : 0;
            double distance = at < count ? read_current(&arrays.problem.distances[vertex]) : 0;
            bool waits = at < count && distance >= relaxed_below;
            if (at < count && !(splits && waits))
                atomicAnd(&arrays.marks[vertex], ~(splits ? MARK_FAR : 1U << which));
            enqueue(writer, waits, vertex, distance, splits);
        }
    }
    close_writer(writer);
}

#endif
