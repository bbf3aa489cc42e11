/* Launching the passes of core/pass.h. */
#ifndef HLG_CUDA_PASS_CUH
#define HLG_CUDA_PASS_CUH

#include "cuda/warp.cuh"

extern "C" {
#include "core/pass.h"
}

/* A warp finds a tile's first and last row by binary search; 16 entries for each lane pay for
 * that. */
enum { TILE_ENTRIES = 16 * WARP_LANES };

/* Whole grid. Calls visit(row, entry) for the entries of a range of CSR rows. A warp takes 32
 * consecutive entries at a time. Lanes past the end are called too, with the last row. */
template <typename Visitor>
static __device__ inline void for_each_entry(const pass_range &range, Visitor visit)
{
    int64_t stride = grid_warps() * TILE_ENTRIES;
    for (int64_t tile = range.begin + grid_warp() * TILE_ENTRIES; tile < range.end;
         tile += stride) {
        int64_t end = LESSER(tile + TILE_ENTRIES, range.end);
        int64_t row = last_at_most(range.offsets, range.rows, tile);
        int64_t last_row = row + last_at_most(range.offsets + row, range.rows - row, end - 1);
        for (int64_t entry = tile + lane_index(); entry - lane_index() < end; entry += WARP_LANES) {
            row += last_at_most(range.offsets + row, last_row + 1 - row, entry);
            visit(row, entry);
        }
    }
}

static inline launch_shape warps_over_tiles(const hlg_context *context, int64_t entries)
{
    return threads_over(context, divide_up(entries, TILE_ENTRIES) * WARP_LANES);
}

/* Whole warp. A word that the pass never touches is a constant here, and costs one vote. */
static __device__ inline void add_to_totals(const tally &own, tally *totals)
{
#pragma unroll
    for (int i = 0; i < TALLY_WORDS; i++) {
        if (!__any_sync(ALL_LANES, own.sums[i] != 0 || own.minima[i] != INT64_MAX))
            continue;
        auto sum = (int64_t)warp_total((uint64_t)own.sums[i]);
        int64_t least = warp_min(own.minima[i]);
        if (lane_index() == 0 && sum != 0)
            atomic_add(&totals->sums[i], sum);
        if (lane_index() == 0 && least != INT64_MAX)
            atomic_min(&totals->minima[i], least);
    }
}

template <typename Job, void (*Work)(const Job *, pass_item *), int Traits>
static __global__ void pass_kernel(const __grid_constant__ Job job, const pass_range range,
                                   tally *totals)
{
    pass_item item = {};
    item.tally = empty_tally();
    auto visit = [&](int64_t row, int64_t index) {
        item.row = row;
        item.index = index;
        item.selected = false;
        if (index < range.end)
            Work(&job, &item);
        if constexpr (Traits & PASS_SELECTS) {
            unsigned bits = __ballot_sync(ALL_LANES, item.selected);
            if (lane_index() == 0)
                ((unsigned *)range.selected)[(index - range.begin) / WARP_LANES] = bits;
        }
    };
    if constexpr (Traits & PASS_OVER_ROWS)
        for_each_entry(range, visit);
    else
        for (int64_t i = range.begin + grid_thread(); i - lane_index() < range.end;
             i += grid_threads())
            visit(0, i);
    if constexpr (Traits & PASS_TALLIES)
        add_to_totals(item.tally, totals);
}

template <typename Job, void (*Work)(const Job *, pass_item *), int Traits>
static tally launch_pass(hlg_context *context, pass_range range, const Job *job)
{
    static_assert(sizeof(tally) <= SMALL_UPLOAD_BYTES, "it is uploaded from the stack");
    int64_t count = range.end - range.begin;
    tally result = empty_tally();
    tally *totals = context->cuda->totals;
    if (count <= 0)
        return result;
    launch_shape shape =
        Traits & PASS_OVER_ROWS ? warps_over_tiles(context, count) : threads_over(context, count);
    if (count <= WARP_LANES)
        shape.threads = WARP_LANES;
    if (Traits & PASS_TALLIES)
        context->device->upload(context, totals, &result, sizeof result);
    launch(context, pass_kernel<Job, Work, Traits>, shape, *job, range, totals);
    if (Traits & PASS_TALLIES)
        context->device->download(context, &result, totals, sizeof result);
    return result;
}

#define PASS_LAUNCHER(table, name, job_type, traits) launch_pass<job_type, name, traits>,

/* Defines the table CUDA_LIST, which backend.cu puts into the back end. */
#define DEFINE_CUDA_PASSES(table, LIST)                                                            \
    extern const table CUDA_##LIST = {LIST(PASS_LAUNCHER, table)};

#endif
