/* The lists of vertices that wait in a GPU's path search, and appending to them.
 *
 * Vertices inside the window of distances wait in a near queue. The next few windows have a bucket
 * each, and all the rest are in the far pile, as is what a full bucket cannot hold. A mark for each
 * list keeps a vertex from being in it twice. A vertex that improves may be in several lists; those
 * that come later find it done, and drop it.
 *
 * Atomics on one counter take turns, so a warp stages its appends in shared memory. It reserves
 * room for them when its stage is full, and the block does so for all its warps when the kernel
 * ends. */
#ifndef HLG_CUDA_SSSP_QUEUES_CUH
#define HLG_CUDA_SSSP_QUEUES_CUH

#include "cuda/warp.cuh"

extern "C" {
#include "sssp/search_math.h"
}

/* The near queue and the far pile have two sides each: one is read while the other is written. */
enum {
    NEAR_LIST = 0,
    FAR_LIST = 2,
    FIRST_BUCKET = 4,
    BUCKETS = 16,
    LISTS = FIRST_BUCKET + BUCKETS
};

/* A list's mark is the bit of its number, but both sides of the far pile share one. A ghost has
 * that mark while it waits to be sent. */
constexpr unsigned MARK_FAR = 1U << FAR_LIST;

enum search_task { TASK_NONE, TASK_RELAX, TASK_SEGMENTS, TASK_DRAIN, TASK_SPLIT };

/* Part of a long row. */
struct row_segment {
    local_index vertex;
    unsigned index;
};

/* Bucket b is for the distances from base + b width on. Those before `first_open` take no more. */
struct bucket_range {
    double base, width;
    int first_open;
};

struct search_control {
    search_task task; /* Under way, until the next call of finish_task(). */
    int near_side, far_side;
    unsigned counts[LISTS]; /* A bucket's may be more than it holds. */
    unsigned segment_count;

    double window_start, window_end, width;
    double relaxed_below; /* Entries under this have been through a near queue. */
    bucket_range buckets;
    /* Bits of lower bounds on the distances in the far pile, and on those of the waiting ghosts. */
    int64_t least_far, least_ghost;
    int64_t arcs; /* Relaxed since they were last counted. */
    int64_t window_arcs, window_rounds;
    int64_t allowance; /* Of arcs, before the search pauses; NO_PAUSE or less. */
};

struct search_arrays {
    sssp_problem problem;
    unsigned *marks;    /* [columns] */
    local_index *lists; /* [rows] for each side, and [bucket_room] for each bucket. */
    unsigned bucket_room;
    row_segment *segments;    /* Enough for all long rows at once. */
    local_index *waiting;     /* [ghosts] improved ghosts, in their owner's part. */
    unsigned *waiting_counts; /* [ranks] */
    unsigned segment_arcs;
    search_limits limits;
};

static __device__ inline local_index *list_at(const search_arrays &arrays, int which)
{
    return arrays.lists + LESSER(which, (int)FIRST_BUCKET) * arrays.problem.graph.rows +
           GREATER(which - FIRST_BUCKET, 0) * (int64_t)arrays.bucket_room;
}

static __device__ inline double bucket_start(const bucket_range &buckets, int bucket)
{
    return fma((double)bucket, buckets.width, buckets.base);
}

/* Returns a bucket that starts at or below the distance, or one that does not exist. */
static __device__ inline int bucket_of(const bucket_range &buckets, double distance)
{
    int bucket = (int)fmin(fmax((distance - buckets.base) / buckets.width, -1.0), (double)BUCKETS);
    return bucket - (bucket_start(buckets, bucket) > distance);
}

enum {
    STAGE_ROOM = 512
}; /* The resident blocks then take 64 KiB, and leave most to the L1 cache. */

struct warp_stage {
    local_index vertices[STAGE_ROOM];
    uint8_t lists[STAGE_ROOM];
    unsigned counts[LISTS];               /* Once room is reserved, the next place in each list. */
    int64_t least_far, least_ghost, arcs; /* For close_writer(). */
};

/* A thread's view of the lists that improved vertices go to, with the minimum and the count that
 * close_writer() merges into the control. */
struct frontier_writer {
    const search_arrays &arrays;
    search_control *control;
    warp_stage *stage; /* NULL if the control is in shared memory, where atomics are cheap. */
    unsigned staged;
    int near_list, far_list;
    int64_t least_far;
    unsigned arcs;
};

/* `stages` has one for each warp of the block, or is NULL. */
static __device__ inline frontier_writer open_writer(const search_arrays &arrays,
                                                     search_control *control, warp_stage *stages,
                                                     int near_side, int far_side)
{
    warp_stage *stage = stages ? stages + threadIdx.x / WARP_LANES : nullptr;
    if (stage && lane_index() < LISTS)
        stage->counts[lane_index()] = 0;
    if (stage && lane_index() == 0)
        stage->least_ghost = UNREACHED_BITS;
    __syncwarp();
    return {arrays,         control, stage, 0, NEAR_LIST + near_side, FAR_LIST + far_side,
            UNREACHED_BITS, 0};
}

/* Whole warp. Each lane with `wanted` set stores its vertex at a place that it has reserved. */
static __device__ inline void store_entry(frontier_writer &writer, bool wanted, int which,
                                          unsigned place, local_index vertex)
{
    const search_arrays &arrays = writer.arrays;
    bool overflows = wanted && which >= FIRST_BUCKET && place >= arrays.bucket_room;
    if (wanted && !overflows) {
        NOTE_APPEND();
        list_at(arrays, which)[place] = vertex;
    }
    if (!__any_sync(ALL_LANES, overflows))
        return;
    if (overflows) {
        atomicAnd(&arrays.marks[vertex], ~(1U << which));
        /* A vertex that has improved since is in another list too. */
        double distance = fmax(read_current(&arrays.problem.distances[vertex]),
                               bucket_start(writer.control->buckets, which - FIRST_BUCKET));
        writer.least_far = LESSER(writer.least_far, bits_of(distance));
    }
    warp_append(overflows && !(atomicOr(&arrays.marks[vertex], MARK_FAR) & MARK_FAR), vertex,
                list_at(arrays, writer.far_list), &writer.control->counts[writer.far_list]);
}

static __device__ inline unsigned reserve_entries(search_control *control, int which,
                                                  unsigned count)
{
    if (count == 0)
        return 0;
    NOTE_COUNTER_ATOMIC(control);
    return atomicAdd(&control->counts[which], count);
}

/* Whole warp. Empties a stage whose room has been reserved. */
static __device__ inline void store_staged(frontier_writer &writer)
{
    warp_stage &stage = *writer.stage;
    for (unsigned at = (unsigned)lane_index(); at - (unsigned)lane_index() < writer.staged;
         at += WARP_LANES) {
        bool wanted = at < writer.staged;
        int which = wanted ? stage.lists[at] : 0;
        store_entry(writer, wanted, which, wanted ? atomicAdd(&stage.counts[which], 1) : 0,
                    wanted ? stage.vertices[at] : 0);
    }
    writer.staged = 0;
}

/* Whole warp. Each lane with `wanted` set appends its vertex to a list. */
static __device__ inline void append(frontier_writer &writer, bool wanted, int which,
                                     local_index vertex)
{
    unsigned group = __ballot_sync(ALL_LANES, wanted);
    if (group == 0)
        return;
    if (!writer.stage) {
        store_entry(writer, wanted, which,
                    wanted ? atomicAdd(&writer.control->counts[which], 1) : 0, vertex);
        return;
    }
    warp_stage &stage = *writer.stage;
    if (wanted) {
        unsigned at = writer.staged + (unsigned)__popc(group & lanes_below());
        stage.vertices[at] = vertex;
        stage.lists[at] = (uint8_t)which;
        atomicAdd(&stage.counts[which], 1);
    }
    writer.staged += (unsigned)__popc(group);
}

/* Whole warp. Makes sure that the stage has room for so many calls of enqueue(). Callers do this
 * where they hold little in registers. */
static __device__ inline void make_room(frontier_writer &writer, unsigned calls)
{
    if (!writer.stage || writer.staged + calls * WARP_LANES <= STAGE_ROOM)
        return;
    warp_stage &stage = *writer.stage;
    __syncwarp();
    if (lane_index() < LISTS)
        stage.counts[lane_index()] =
            reserve_entries(writer.control, lane_index(), stage.counts[lane_index()]);
    __syncwarp();
    store_staged(writer);
    __syncwarp();
    if (lane_index() < LISTS)
        stage.counts[lane_index()] = 0;
    __syncwarp();
}

/* One thread. */
static __device__ inline void merge_into_control(search_control *control, int64_t least_far,
                                                 int64_t least_ghost, int64_t arcs)
{
    auto lower = [](int64_t *word, int64_t value) {
        if (value != UNREACHED_BITS && value < read_current(word)) {
            NOTE_COUNTER_ATOMIC(word);
            atomic_min(word, value);
        }
    };
    lower(&control->least_far, least_far);
    lower(&control->least_ghost, least_ghost);
    if (arcs > 0) {
        NOTE_COUNTER_ATOMIC(control);
        atomic_add(&control->arcs, arcs);
    }
}

/* Whole block. Reserves room for all stages at once, and empties them. */
static __device__ inline void store_all_stages(frontier_writer &writer, warp_stage *stages,
                                               unsigned warps)
{
    __syncthreads();
    if (threadIdx.x < LISTS) {
        unsigned total = 0;
        for (unsigned warp = 0; warp < warps; warp++)
            total += stages[warp].counts[threadIdx.x];
        unsigned end = reserve_entries(writer.control, (int)threadIdx.x, total) + total;
        for (unsigned warp = 0; warp < warps; warp++)
            stages[warp].counts[threadIdx.x] = end -= stages[warp].counts[threadIdx.x];
    }
    __syncthreads();
    store_staged(writer);
}

/* Whole block if the writer has a stage, and else whole warp. Every lane holds its warp's count of
 * arcs. */
static __device__ inline void close_writer(frontier_writer &writer)
{
    unsigned warps = blockDim.x / WARP_LANES;
    warp_stage *stages = writer.stage ? writer.stage - threadIdx.x / WARP_LANES : nullptr;
    if (stages)
        store_all_stages(writer, stages, warps);
    int64_t arcs = writer.arcs;
    int64_t least_ghost = UNREACHED_BITS;
    int64_t least_far = __any_sync(ALL_LANES, writer.least_far != UNREACHED_BITS)
                            ? warp_min(writer.least_far)
                            : UNREACHED_BITS;
    if (stages) {
        if (lane_index() == 0) {
            writer.stage->least_far = least_far;
            writer.stage->arcs = writer.arcs;
        }
        __syncthreads();
        arcs = 0;
        for (unsigned warp = 0; threadIdx.x == 0 && warp < warps; warp++) {
            least_far = LESSER(least_far, stages[warp].least_far);
            least_ghost = LESSER(least_ghost, stages[warp].least_ghost);
            arcs += stages[warp].arcs;
        }
    }
    if (stages ? threadIdx.x == 0 : lane_index() == 0)
        merge_into_control(writer.control, least_far, least_ghost, arcs);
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

/* Returns the list for an owned vertex at this distance. */
static __device__ inline int list_for(const frontier_writer &writer, double distance)
{
    if (distance < writer.control->window_end)
        return writer.near_list;
    int bucket = writer.control->buckets.first_open < BUCKETS
                     ? bucket_of(writer.control->buckets, distance)
                     : BUCKETS;
    return bucket >= writer.control->buckets.first_open && bucket < BUCKETS ? FIRST_BUCKET + bucket
                                                                            : writer.far_list;
}

/* Whole warp. Each lane with `wanted` set queues its vertex: in a list, or among the waiting
 * ghosts. With `from_far_pile` the vertex has its mark for that already, but is no longer in it. */
static __device__ inline void enqueue(frontier_writer &writer, bool wanted, local_index vertex,
                                      double distance, bool from_far_pile = false)
{
    if (!__any_sync(ALL_LANES, wanted))
        return;
    const search_arrays &arrays = writer.arrays;
    bool ghost = vertex >= arrays.problem.graph.rows;
    int which = ghost || !wanted ? writer.far_list : list_for(writer, distance);
    bool far = which == writer.far_list;
    unsigned mark = far ? MARK_FAR : 1U << which;
    if (wanted && from_far_pile && !far)
        atomicAnd(&arrays.marks[vertex], ~MARK_FAR);
    bool added =
        wanted && ((from_far_pile && far) || !(atomicOr(&arrays.marks[vertex], mark) & mark));
    if (wanted && far && !ghost)
        writer.least_far = LESSER(writer.least_far, bits_of(distance));

    append(writer, added && !ghost, which, vertex);
    if (arrays.problem.ranks == 1 || !__any_sync(ALL_LANES, wanted && ghost))
        return;
    int64_t least = warp_min(wanted && ghost ? bits_of(distance) : UNREACHED_BITS);
    if (lane_index() == 0)
        atomic_min(writer.stage ? &writer.stage->least_ghost : &writer.control->least_ghost, least);
    append_ghost(arrays, added && ghost, vertex);
}

#endif
