/* Cooperation within a warp. All 32 lanes call the functions here together. Shuffles and votes
 * do not order memory: a lane sees what another has stored only after __syncwarp(). */
#ifndef HLG_CUDA_WARP_CUH
#define HLG_CUDA_WARP_CUH

#include "cuda/runtime.cuh"

constexpr int WARP_LANES = 32;
#define ALL_LANES 0xffffffffU

static __device__ inline int lane_index()
{
    return (int)(threadIdx.x % WARP_LANES);
}

static __device__ inline int64_t grid_warp()
{
    return grid_thread() / WARP_LANES;
}

static __device__ inline int64_t grid_warps()
{
    return grid_threads() / WARP_LANES;
}

static __device__ inline unsigned lanes_below()
{
    return (1U << lane_index()) - 1;
}

static __device__ inline int lowest_bit(unsigned bits)
{
    return __ffs((int)bits) - 1;
}

/* Returns the sum over this lane and the lanes below it. */
static __device__ inline unsigned warp_inclusive_scan(unsigned value)
{
    for (int offset = 1; offset < WARP_LANES; offset *= 2) {
        unsigned below = __shfl_up_sync(ALL_LANES, value, offset);
        value += lane_index() >= offset ? below : 0;
    }
    return value;
}

/* In this and the following reductions, every lane gets the result. */
template <typename Value>
static __device__ inline Value warp_min(Value value)
{
    for (int offset = WARP_LANES / 2; offset > 0; offset /= 2) {
        Value other = __shfl_xor_sync(ALL_LANES, value, offset);
        value = LESSER(value, other);
    }
    return value;
}

template <typename Value>
static __device__ inline Value warp_total(Value value)
{
    for (int offset = WARP_LANES / 2; offset > 0; offset /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, offset);
    return value;
}

/* warp_sum() and warp_max() are one instruction each, from sm_80 on. */
static __device__ inline unsigned warp_sum(unsigned value)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    return __shfl_sync(ALL_LANES, warp_inclusive_scan(value), WARP_LANES - 1);
#else
    return __reduce_add_sync(ALL_LANES, value);
#endif
}

static __device__ inline unsigned warp_max(unsigned value)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    return ~warp_min(~value);
#else
    return __reduce_max_sync(ALL_LANES, value);
#endif
}

/* Gives each lane of `group` a slot of its own from `counter`, with one atomic for them all.
 * Lanes that want none pass an empty group. */
template <typename Count>
static __device__ inline Count warp_reserve(unsigned group, Count *counter)
{
    int leader = group ? lowest_bit(group) : lane_index();
    Count first = 0;
    if (group && lane_index() == leader) {
        NOTE_COUNTER_ATOMIC(counter);
        first = atomic_add(counter, (Count)__popc(group));
    }
    return __shfl_sync(ALL_LANES, first, leader) + (Count)__popc(group & lanes_below());
}

/* Appends the values of the lanes that pass `wanted`, in consecutive slots. */
template <typename Value, typename Count>
static __device__ inline void warp_append(bool wanted, Value value, Value *items, Count *count)
{
    unsigned group = __ballot_sync(ALL_LANES, wanted);
    if (group == 0)
        return;
    Count slot = warp_reserve(group, count);
    if (wanted) {
        NOTE_APPEND();
        items[slot] = value;
    }
}

/* Whole grid. One thread calls `alone` for each short row; all lanes of a warp call `together` for
 * each row that `is_long`. */
template <typename IsLong, typename Alone, typename Together>
static __device__ inline void for_each_row(int64_t rows, IsLong is_long, Alone alone,
                                           Together together)
{
    for (int64_t row = grid_thread(); row - lane_index() < rows; row += grid_threads()) {
        bool shared = row < rows && is_long(row);
        if (row < rows && !shared)
            alone(row);
        for (unsigned left = __ballot_sync(ALL_LANES, shared); left; left &= left - 1)
            together(row - lane_index() + lowest_bit(left));
    }
}

#endif
