/* Choosing the next task of a GPU's path search, and moving its window. One thread does this.
 *
 * The window widens when it gives its rounds too little work, and narrows when the frontier is more
 * than the device needs. */
#ifndef HLG_CUDA_SSSP_STEERING_CUH
#define HLG_CUDA_SSSP_STEERING_CUH

#include "cuda/sssp_frontier.cuh"

enum {
    /* A frontier this many times what one block handles fills the device, so a window that was
     * widened for parallelism then only wastes work. */
    CROWDED_FACTOR = 32,
};

static __device__ inline void finish_task(search_control *control)
{
    if (control->task == TASK_DRAIN || control->task == TASK_SPLIT) {
        for (int which, end = lists_to_sort(control, &which); which < end; which++)
            control->counts[which] = 0;
        control->far_side ^= control->task == TASK_SPLIT;
    } else if (control->task != TASK_NONE) {
        control->counts[NEAR_LIST + control->near_side] = 0;
        control->near_side = 1 - control->near_side;
        control->segment_count = 0;
    }
    control->task = TASK_NONE;
}

static __device__ inline void spend_arcs(search_control *control)
{
    if (control->allowance != NO_PAUSE)
        control->allowance -= control->arcs;
    control->arcs = 0;
}

static __device__ inline void place_window(search_control *control, double start, double width)
{
    control->window_start = start;
    control->width = width;
    /* The window holds at least its start, also where the width is lost in rounding. */
    control->window_end = fmax(start + width, double_of(bits_of(start) + 1));
}

/* Returns the first bucket that holds anything, or BUCKETS. */
static __device__ inline int first_used_bucket(const search_control *control)
{
    int bucket = 0;
    while (bucket < BUCKETS && control->counts[FIRST_BUCKET + bucket] == 0)
        bucket++;
    return bucket;
}

/* Returns the bits of a lower bound on the distances in the buckets and the far pile. */
static __device__ inline int64_t least_waiting(const search_control *control)
{
    int bucket = first_used_bucket(control);
    int64_t start =
        bucket < BUCKETS ? bits_of(bucket_start(control->buckets, bucket)) : UNREACHED_BITS;
    return LESSER(control->least_far, start);
}

/* Closes the buckets that the window reaches. It first moves the window's end to the nearest start
 * of a bucket, so that none is drained only in part. */
static __device__ inline void close_buckets(search_control *control)
{
    bucket_range &buckets = control->buckets;
    if (buckets.first_open == BUCKETS)
        return;
    int nearest = bucket_of(buckets, control->window_end + buckets.width / 2);
    if (nearest < BUCKETS && bucket_start(buckets, nearest) > control->window_start)
        control->window_end = bucket_start(buckets, nearest);
    while (buckets.first_open < BUCKETS &&
           bucket_start(buckets, buckets.first_open) < control->window_end)
        buckets.first_open++;
}

/* Chooses a task that brings what the window holds into the near queue. Returns false if all is
 * there. Once the buckets are empty, a split lays them out afresh. */
static __device__ inline bool choose_sorting(search_control *control)
{
    int used = first_used_bucket(control);
    if (used < control->buckets.first_open) {
        control->task = TASK_DRAIN;
    } else if (double_of(control->least_far) < control->window_end) {
        if (used == BUCKETS && control->window_end + (double)BUCKETS * control->width < INFINITY)
            control->buckets = {control->window_end, control->width, 0};
        control->least_far = UNREACHED_BITS;
        control->task = TASK_SPLIT;
    }
    return control->task != TASK_NONE;
}

/* Starts the next window, and doubles the width if the last window gave too little work to fill its
 * rounds or to pay for a split. */
static __device__ inline void move_window(search_control *control, double start,
                                          int64_t small_frontier, bool keeps_width)
{
    int64_t enough = GREATER(control->window_rounds * small_frontier,
                             (int64_t)control->counts[FAR_LIST + control->far_side] / 4);
    bool starved = control->window_end > 0 && control->window_arcs < enough && !keeps_width;
    control->relaxed_below = control->window_end;
    control->window_arcs = control->window_rounds = 0;
    place_window(control, start, starved ? 2 * control->width : control->width);
    close_buckets(control);
}

/* One thread. A single rank moves its window as soon as its near queue is empty. Several ranks move
 * theirs only when no rank has work left in it. */
static __device__ inline void choose_task(const search_arrays &arrays, search_control *control,
                                          int64_t small_frontier)
{
    const sssp_problem &problem = arrays.problem;
    bool alone = problem.ranks == 1;
    finish_task(control);
    if (alone) {
        control->window_arcs += control->arcs;
        spend_arcs(control);
    }
    if (double_of(control->least_far) < control->window_end && choose_sorting(control))
        return;
    int64_t frontier = control->counts[NEAR_LIST + control->near_side];
    if (frontier > 0 && control->allowance <= control->arcs)
        return;
    if (frontier > 0) {
        if (frontier > CROWDED_FACTOR * small_frontier && control->width > problem.base_width)
            place_window(control, control->window_start,
                         fmax(control->width / 4, problem.base_width));
        control->window_rounds += alone;
        control->task = TASK_RELAX;
        return;
    }
    int64_t least = alone ? least_waiting(control) : problem.summary[ROUND_LEAST_PENDING];
    if (least == UNREACHED_BITS || double_of(least) < control->window_end)
        return;
    move_window(control, double_of(least), small_frontier, arrays.limits.keeps_width);
    choose_sorting(control);
}

static __device__ inline bool suits_one_block(const search_arrays &arrays,
                                              const search_control *control, int64_t small_frontier)
{
    const csr &graph = arrays.problem.graph;
    if (control->task == TASK_RELAX) { /* `small_frontier` assumes 4 arcs for each vertex. */
        int64_t frontier = control->counts[NEAR_LIST + control->near_side];
        return frontier <= small_frontier &&
               frontier * graph.arcs <= 4 * small_frontier * graph.rows;
    }
    /* Sorting an entry costs about a quarter of relaxing one. */
    return control->task != TASK_NONE && entries_to_sort(arrays, control) <= 4 * small_frontier;
}

#endif
