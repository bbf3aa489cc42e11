/* Passes over rows and vectors on the GPU. */
#include "cuda/sparse.cuh"

/* A warp shares each row that is longer than this. A user's matrix may have a row as long as a
 * vector, and one thread on that would hold up the whole pass. Rows of meshes are shorter, and one
 * thread for each keeps more lanes busy. */
enum { LONG_ROW = 128 };

/* Whole warp. Gives the same bits as sum_entries(). Of the lanes whose entries share a place, the
 * first adds them all, in their order. */
static __device__ void sum_entries_by_warp(const pass_arguments &given, int64_t row)
{
    double *values = given.out + given.pattern.offsets[row];
    int64_t length = given.pattern.offsets[row + 1] - given.pattern.offsets[row];
    for (int64_t at = lane_index(); at < length; at += WARP_LANES)
        values[at] = 0;
    int64_t end = given.incidence.starts[row + 1];
    for (int64_t t = given.incidence.starts[row] + lane_index(); t - lane_index() < end;
         t += WARP_LANES) {
        incidence_entry at = t < end ? given.incidence.entries[t] : 0;
        bool is_entry = t < end && incident_list(at) == 0;
        local_index place = is_entry ? given.entries.places[incident_cell(at)] : NO_LOCAL_INDEX;
        double term = is_entry ? given.a[incident_cell(at)] : 0;
        unsigned same_place = __match_any_sync(ALL_LANES, place);
        bool adds = is_entry && lowest_bit(same_place) == lane_index();
        __syncwarp();
        double sum = adds ? values[place] : 0;
        for (unsigned left = adds ? same_place : 0; __any_sync(ALL_LANES, left != 0);
             left &= left - 1) {
            double next = __shfl_sync(ALL_LANES, term, left ? lowest_bit(left) : 0);
            sum = left ? sum + next : sum;
        }
        if (adds)
            values[place] = sum;
    }
}

/* Whole warp. */
static __device__ void add_ghosts_by_warp(const pass_arguments &given, int64_t row)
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
static __device__ void residual_by_warp(const pass_arguments &given, int64_t row)
{
    twofold sum = product_terms(&given, row, lane_index(), WARP_LANES);
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2) {
        double high = __shfl_xor_sync(ALL_LANES, sum.high, distance);
        double low = __shfl_xor_sync(ALL_LANES, sum.low, distance);
        sum = twofold_sum(sum, {high, low});
    }
    if (lane_index() == 0)
        finish_residual(&given, row, sum);
}

/* Runs a pass that loops over each row: a thread takes a short row, and a warp a long one. */
template <item_pass Pass, void (*ByWarp)(const pass_arguments &, int64_t)>
static __global__ void do_rows(const __grid_constant__ pass_arguments given)
{
    const int64_t *starts =
        Pass == PASS_SUM_ENTRIES ? given.incidence.starts : given.pattern.offsets;
    auto row_of = [&](int64_t i) { return Pass == PASS_ADD_GHOSTS ? given.entries.nodes[i] : i; };
    for_each_row(
        given.count,
        [&](int64_t i) { return starts[row_of(i) + 1] - starts[row_of(i)] > LONG_ROW; },
        [&](int64_t i) { do_item(Pass, &given, i); }, [&](int64_t i) { ByWarp(given, row_of(i)); });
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
        do_rows<PASS_SUM_ENTRIES, sum_entries_by_warp>,
        do_rows<PASS_ADD_GHOSTS, add_ghosts_by_warp>,
        do_items<PASS_INVERT_DIAGONAL>,
        do_items<PASS_COMBINE>,
        do_items<PASS_IMPOSE>,
        do_items<PASS_ELIMINATE>,
        do_items<PASS_ADD_ROW_SUMS>,
        do_items<PASS_ROOT_DIAGONAL>,
        do_items<PASS_FIXED_VALUES>,
        do_rows<PASS_RESIDUAL, residual_by_warp>,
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

const sparse_kernels CUDA_SPARSE_KERNELS = {
    .build_pattern = cuda_build_pattern,
    .run_pass = run_pass,
    .list_boundary_rows = list_boundary_rows,
    .open_product = cuda_open_product,
    .multiply = cuda_multiply,
    .close_product = cuda_close_product,
};
