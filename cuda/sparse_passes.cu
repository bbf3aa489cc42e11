/* Passes over rows and vectors on the GPU. Sums go by warp, block and device in a fixed order. */
#include "cuda/sparse.cuh"

/* A user's matrix may have a row as long as a vector, on which one thread would hold up the whole
 * pass. Rows of meshes stay below this, where a thread each keeps more lanes busy. */
enum { LONG_ROW = 128 };

/* Whole warp: sum_entries(), with the same bits. Of the lanes whose entries share a place, the
 * first adds them all, in their order. */
static __device__ void sum_entries_together(const pass_arguments &given, int64_t row)
{
    double *values = given.out + given.pattern.offsets[row];
    int64_t length = given.pattern.offsets[row + 1] - given.pattern.offsets[row];
    for (int64_t at = lane_index(); at < length; at += WARP_LANES)
        values[at] = 0;
    int64_t end = given.touching.starts[row + 1];
    for (int64_t t = given.touching.starts[row] + lane_index(); t - lane_index() < end;
         t += WARP_LANES) {
        touch at = t < end ? given.touching.touches[t] : 0;
        bool real = t < end && list_of(at) == 0;
        local_index place = real ? given.entries.places[cell_of(at)] : NO_LOCAL_INDEX;
        double term = real ? given.a[cell_of(at)] : 0;
        unsigned alike = __match_any_sync(ALL_LANES, place);
        bool adds = real && lowest_bit(alike) == lane_index();
        __syncwarp();
        double sum = adds ? values[place] : 0;
        for (unsigned left = adds ? alike : 0; __any_sync(ALL_LANES, left != 0); left &= left - 1) {
            double next = __shfl_sync(ALL_LANES, term, left ? lowest_bit(left) : 0);
            sum = left ? sum + next : sum;
        }
        if (adds)
            values[place] = sum;
    }
}

/* Whole warp. The search needs only that the ghost columns come last. */
static __device__ void add_ghosts_together(const pass_arguments &given, int64_t row)
{
    const sparse_rows &pattern = given.pattern;
    int64_t end = pattern.offsets[row + 1];
    double sum = 0;
#pragma unroll 4
    for (int64_t at = position_in(&pattern, row, (local_index)pattern.rows) + lane_index();
         at < end; at += WARP_LANES)
        sum += given.a[at] * given.b[pattern.targets[at] - pattern.rows];
    sum = warp_total(sum);
    if (lane_index() == 0)
        given.out[row] += sum;
}

/* Whole warp. */
static __device__ void invert_row_sum_together(const pass_arguments &given, int64_t row)
{
    int64_t end = given.pattern.offsets[row + 1];
    double sum = 0;
    for (int64_t at = given.pattern.offsets[row] + lane_index(); at < end; at += WARP_LANES)
        sum += fabs(given.a[at]);
    sum = warp_total(sum);
    if (lane_index() == 0)
        given.out[row] = sum > 0 ? 1 / sum : 0;
}

/* Whole warp. */
static __device__ void residual_together(const pass_arguments &given, int64_t row)
{
    twofold sum = product_terms(&given, row, lane_index(), WARP_LANES);
    for (int reach = WARP_LANES / 2; reach > 0; reach /= 2) {
        double high = __shfl_xor_sync(ALL_LANES, sum.high, reach);
        double low = __shfl_xor_sync(ALL_LANES, sum.low, reach);
        sum = twofold_sum(sum, {high, low});
    }
    if (lane_index() == 0)
        finish_residual(&given, row, sum);
}

/* For the passes that go along the rows of any matrix. */
template <item_pass Pass, void (*Together)(const pass_arguments &, int64_t)>
static __global__ void do_rows(const __grid_constant__ pass_arguments given)
{
    const int64_t *starts =
        Pass == PASS_SUM_ENTRIES ? given.touching.starts : given.pattern.offsets;
    auto row_of = [&](int64_t i) { return Pass == PASS_ADD_GHOSTS ? given.entries.nodes[i] : i; };
    for_each_row(
        given.count,
        [&](int64_t i) { return starts[row_of(i) + 1] - starts[row_of(i)] > LONG_ROW; },
        [&](int64_t i) { do_item(Pass, &given, i); },
        [&](int64_t i) { Together(given, row_of(i)); });
}

template <item_pass Pass>
static __global__ void do_items(const __grid_constant__ pass_arguments given)
{
    for (int64_t i = grid_thread(); i < given.count; i += grid_threads())
        do_item(Pass, &given, i);
}

static void run_pass(hlg_context *context, item_pass pass, const pass_arguments *given)
{
    static void (*const KERNELS[])(pass_arguments) = {
        do_items<PASS_LOCATE>,
        do_items<PASS_ADD_AT>,
        do_rows<PASS_SUM_ENTRIES, sum_entries_together>,
        do_rows<PASS_ADD_GHOSTS, add_ghosts_together>,
        do_items<PASS_INVERT_DIAGONAL>,
        do_items<PASS_COMBINE>,
        do_items<PASS_IMPOSE>,
        do_items<PASS_ELIMINATE>,
        do_rows<PASS_INVERT_ROW_SUMS, invert_row_sum_together>,
        do_items<PASS_FIRST_SMOOTH>,
        do_items<PASS_SMOOTH>,
        do_items<PASS_ADD_ROW_SUMS>,
        do_items<PASS_ROOT_DIAGONAL>,
        do_items<PASS_FIXED_VALUES>,
        do_rows<PASS_RESIDUAL, residual_together>,
        do_items<PASS_FIND_ROOM>,
        do_items<PASS_CLIP>,
        do_items<PASS_COMPENSATE>,
    };
    launch(context, KERNELS[pass], threads_over(context, given->count), *given);
}

static __global__ void find_boundary_rows(sparse_rows pattern, local_index *rows, int64_t *count)
{
    for (int64_t row = grid_thread(); row - lane_index() < pattern.rows; row += grid_threads())
        warp_append(row < pattern.rows && has_ghost_columns(&pattern, row), (local_index)row, rows,
                    count);
}

static int64_t list_boundary_rows(hlg_context *context, const sparse_rows *pattern,
                                  local_index *rows)
{
    int64_t *counter = context->reduction_words;
    context->device->fill(context, counter, 1, 0);
    launch(context, find_boundary_rows, threads_over(context, pattern->rows), *pattern, rows,
           counter);
    return download_one(context, counter);
}

/* Thread 0 gets the totals. */
static __device__ double2 block_total(double2 sums)
{
    __shared__ double2 by_warp[BLOCK_THREADS / WARP_LANES];
    sums = {warp_total(sums.x), warp_total(sums.y)};
    if (lane_index() == 0)
        by_warp[threadIdx.x / WARP_LANES] = sums;
    __syncthreads();
    for (size_t warp = 1; threadIdx.x == 0 && warp < COUNT_OF(by_warp); warp++)
        sums = {sums.x + by_warp[warp].x, sums.y + by_warp[warp].y};
    return sums;
}

template <cg_pass Pass>
static __global__ void cg_items(cg_vectors vectors, double2 *partials)
{
    if (Pass != CG_START && vectors.scalars->state != CG_RUNNING)
        return;
    double factor = cg_factor(Pass, vectors.scalars);
    double2 sums = {0, 0};
    for (int64_t i = grid_thread(); i < vectors.rows; i += grid_threads())
        cg_item(Pass, &vectors, factor, i, &sums.x, &sums.y);
    if (!has_sums(Pass))
        return;
    sums = block_total(sums);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = sums;
}

/* One block. Thread 0 changes the state only after a barrier, by which all have read it. */
static __global__ void total_blocks(cg_pass pass, const double2 *partials, int64_t count,
                                    cg_scalars *scalars, bool conclude)
{
    double2 sums = {0, 0};
    bool running = pass == CG_START || scalars->state == CG_RUNNING;
    for (int64_t i = threadIdx.x; running && i < count; i += blockDim.x)
        sums = {sums.x + partials[i].x, sums.y + partials[i].y};
    sums = block_total(sums);
    if (threadIdx.x > 0)
        return;
    scalars->sums[0] = sums.x;
    scalars->sums[1] = sums.y;
    if (conclude)
        cg_conclude(pass, scalars);
}

static void run_cg_pass(hlg_context *context, cg_pass pass, const cg_vectors *vectors,
                        bool conclude)
{
    static void (*const KERNELS[])(cg_vectors, double2 *) = {
        cg_items<CG_START>,     cg_items<CG_PROJECT>,         cg_items<CG_UPDATE>,
        cg_items<CG_DIRECTION>, cg_items<CG_CURVATURE>,       cg_items<CG_UPDATE>,
        cg_items<CG_WEIGH>,     cg_items<CG_PLAIN_DIRECTION>, cg_items<CG_PLAIN_UPDATE>};
    static_assert(sizeof(double2) == sizeof *context->cuda->partials);
    auto *partials = (double2 *)context->cuda->partials;
    launch_shape shape = one_wave(context, vectors->rows, 6); /* The update takes 40 registers. */
    launch(context, KERNELS[pass], shape, *vectors, partials);
    if (has_sums(pass))
        launch(context, total_blocks, one_block(BLOCK_THREADS), pass, partials, shape.blocks,
               vectors->scalars, conclude);
}

static __global__ void conclude_pass(cg_pass pass, cg_scalars *scalars)
{
    if (threadIdx.x == 0)
        cg_conclude(pass, scalars);
}

static void conclude_cg_pass(hlg_context *context, cg_pass pass, cg_scalars *scalars)
{
    launch(context, conclude_pass, one_block(WARP_LANES), pass, scalars);
}

/* Each block lowers the keys once, so that few atomics meet at one address. */
static __global__ void lower_extreme_keys(cg_vectors vectors, int64_t *keys)
{
    __shared__ int64_t by_warp[CG_EXTREMES][BLOCK_THREADS / WARP_LANES];
    double unscale = 1 / vectors.scale;
    double maxima[CG_EXTREMES];
    for (double &most : maxima)
        most = -INFINITY;
    for (int64_t i = grid_thread(); i < vectors.rows; i += grid_threads()) {
#pragma unroll
        for (int which = 0; which < CG_EXTREMES; which++)
            maxima[which] = fmax(maxima[which], cg_extreme(which, &vectors, unscale, i));
    }
#pragma unroll
    for (int which = 0; which < CG_EXTREMES; which++) {
        int64_t key = warp_min(extreme_key(maxima[which]));
        if (lane_index() == 0)
            by_warp[which][threadIdx.x / WARP_LANES] = key;
    }
    __syncthreads();
    if (threadIdx.x >= CG_EXTREMES)
        return;
    int64_t least = INT64_MAX;
    for (int64_t key : by_warp[threadIdx.x])
        least = LESSER(least, key);
    atomic_lower(&keys[threadIdx.x], least);
}

static void find_extremes(hlg_context *context, const cg_vectors *vectors, int64_t *keys)
{
    context->device->fill(context, keys, CG_EXTREMES, extreme_key(-INFINITY));
    launch(context, lower_extreme_keys, one_wave(context, vectors->rows, 4), *vectors, keys);
}

const sparse_kernels *cuda_sparse_kernels(void)
{
    static const sparse_kernels KERNELS = {
        .build_pattern = cuda_build_pattern,
        .run_pass = run_pass,
        .list_boundary_rows = list_boundary_rows,
        .open_product = cuda_open_product,
        .multiply = cuda_multiply,
        .close_product = cuda_close_product,
        .run_cg_pass = run_cg_pass,
        .conclude_cg_pass = conclude_cg_pass,
        .find_extremes = find_extremes,
    };
    return &KERNELS;
}
