/* The pattern on the GPU, by count, scan and fill: first of each row's incidences, then of its
 * columns. A row's candidates are the columns of all its incidences, with repeats; its distinct
 * columns are found in a workspace that has room for them all.
 *
 * A thread takes a row. Rows of meshes are short and alike, so the lanes stay in step. A warp takes
 * each of the long rows that users' entries may have. */
#include "cuda/sparse.cuh"

/* The most incidences, and the most candidates, that one thread sorts in quadratic time. */
enum { INSERTION_LIMIT = 64, MERGING_LIMIT = 512 };

static __device__ void sort_by_insertion(incidence_entry *values, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        incidence_entry value = values[i];
        int64_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

/* Whole warp. A bitonic sorting network in which every comparison puts the lesser value first, so
 * that comparisons past the end of the array can be left out. */
template <typename Value>
static __device__ void sort_by_warp(Value *values, int64_t count)
{
    __syncwarp();
    for (int64_t sorted = 1; sorted < count; sorted *= 2)
        for (int64_t distance = sorted; distance > 0; distance /= 2) {
            int64_t flip = distance == sorted ? 2 * sorted - 1 : distance;
            for (int64_t pair = lane_index(), low; (low = pair + (pair & -distance)) < count;
                 pair += WARP_LANES) {
                Value first = values[low];
                Value second = (low ^ flip) < count ? values[low ^ flip] : first;
                if (second < first) {
                    values[low] = second;
                    values[low ^ flip] = first;
                }
            }
            __syncwarp();
        }
}

/* Advances each row's cursor once for each of its incidences. Unless `entries` is NULL, also stores
 * the incidence at the cursor. */
static __global__ void spread_incidence(cell_list cells, int list_index, int64_t *cursors,
                                        incidence_entry *entries)
{
    int per_cell = cells.are_entries ? 1 : cells.width;
    for (int64_t i = grid_thread(); i < cells.count * per_cell; i += grid_threads()) {
        int64_t cell = i / per_cell;
        int node = (int)(i - cell * per_cell);
        int64_t at = atomic_add(&cursors[cells.nodes[cell * cells.width + node]], 1);
        if (entries)
            entries[at] = incidence_entry_of(list_index, cell, node);
    }
}

/* Counts the candidates of every `stride`th incidence of the row, from the `first` on. */
static __device__ int64_t count_candidates(const cell_list *lists, const incidence_lists &incidence,
                                           int64_t row, int first, int stride)
{
    int64_t count = 0;
    for (int64_t t = incidence.starts[row] + first; t < incidence.starts[row + 1]; t += stride)
        count += columns_of(lists, incidence.entries[t]).count;
    return count;
}

/* Sorts each row's incidences, which the atomics left in any order, and counts its candidates. */
static __global__ void sort_incidence(const cell_list *lists, incidence_lists incidence,
                                      int64_t rows, int64_t *candidates)
{
    auto length = [&](int64_t row) { return incidence.starts[row + 1] - incidence.starts[row]; };
    for_each_row(
        rows, [&](int64_t row) { return length(row) > INSERTION_LIMIT; },
        [&](int64_t row) {
            sort_by_insertion(incidence.entries + incidence.starts[row], length(row));
            candidates[row] = count_candidates(lists, incidence, row, 0, 1);
        },
        [&](int64_t row) {
            sort_by_warp(incidence.entries + incidence.starts[row], length(row));
            int64_t count =
                warp_total(count_candidates(lists, incidence, row, lane_index(), WARP_LANES));
            if (lane_index() == 0)
                candidates[row] = count;
        });
}

/* Inserts a column, keeps `columns` sorted and distinct, and returns the new count. Most candidates
 * are repeats, which cost only the search. */
static __device__ int64_t merge_column(local_index *columns, int64_t count, local_index column)
{
    int64_t place = indices_below(columns, count, column);
    if (place < count && columns[place] == column)
        return count;
    for (int64_t at = count; at > place; at--)
        columns[at] = columns[at - 1];
    columns[place] = column;
    return count + 1;
}

/* Lists a row's distinct columns in order, and returns how many. */
static __device__ int64_t list_columns(const cell_list *lists, const incidence_lists &incidence,
                                       int64_t row, local_index *columns)
{
    int64_t count = 0;
    for (int64_t t = incidence.starts[row]; t < incidence.starts[row + 1]; t++) {
        incident_columns incident = columns_of(lists, incidence.entries[t]);
        for (int j = 0; j < incident.count; j++)
            count = merge_column(columns, count, incident.columns[j]);
    }
    return count;
}

/* Whole warp. As list_columns(), but `columns` must have room for all candidates. */
static __device__ int64_t list_columns_by_warp(const cell_list *lists,
                                               const incidence_lists &incidence, int64_t row,
                                               local_index *columns)
{
    int64_t candidates = 0;
    int64_t end = incidence.starts[row + 1];
    for (int64_t t = incidence.starts[row] + lane_index(); t - lane_index() < end;
         t += WARP_LANES) {
        incident_columns incident =
            t < end ? columns_of(lists, incidence.entries[t]) : incident_columns{};
        unsigned running_sum = warp_inclusive_scan((unsigned)incident.count);
        for (int j = 0; j < incident.count; j++)
            columns[candidates + running_sum - incident.count + j] = incident.columns[j];
        candidates += __shfl_sync(ALL_LANES, running_sum, WARP_LANES - 1);
    }
    sort_by_warp(columns, candidates);

    int64_t count = 0;
    for (int64_t i = lane_index(); i - lane_index() < candidates; i += WARP_LANES) {
        local_index column = i < candidates ? columns[i] : 0;
        bool fresh = i < candidates && (i == 0 || columns[i - 1] != column);
        unsigned kept = __ballot_sync(ALL_LANES, fresh);
        __syncwarp();
        if (fresh)
            columns[count + __popc(kept & lanes_below())] = column;
        count += __popc(kept);
        __syncwarp();
    }
    return count;
}

static __global__ void count_columns(const cell_list *lists, incidence_lists incidence,
                                     sparse_rows pattern, const int64_t *workspace_starts,
                                     local_index *workspace)
{
    for_each_row(
        pattern.all_rows,
        [&](int64_t row) {
            return workspace_starts[row + 1] - workspace_starts[row] > MERGING_LIMIT;
        },
        [&](int64_t row) {
            pattern.offsets[row] =
                list_columns(lists, incidence, row, workspace + workspace_starts[row]);
        },
        [&](int64_t row) {
            int64_t count =
                list_columns_by_warp(lists, incidence, row, workspace + workspace_starts[row]);
            if (lane_index() == 0)
                pattern.offsets[row] = count;
        });
}

static __global__ void fill_columns(sparse_rows pattern, const int64_t *workspace_starts,
                                    const local_index *workspace)
{
    auto length = [&](int64_t row) { return pattern.offsets[row + 1] - pattern.offsets[row]; };
    auto copy = [&](int64_t row, int first, int stride) {
        for (int64_t i = first, count = length(row); i < count; i += stride)
            pattern.targets[pattern.offsets[row] + i] = workspace[workspace_starts[row] + i];
    };
    for_each_row(
        pattern.all_rows, [&](int64_t row) { return length(row) > WARP_LANES; },
        [&](int64_t row) { copy(row, 0, 1); },
        [&](int64_t row) { copy(row, lane_index(), WARP_LANES); });
}

/* Sets cells.places. A thread takes one pair of nodes, so that the stores are coalesced. */
static __global__ void find_places(cell_list cells, sparse_rows pattern)
{
    int width = cells.width;
    int64_t count = cells.are_entries ? cells.count : cells.count * width * width;
    for (int64_t i = grid_thread(); i < count; i += grid_threads()) {
        int64_t row_at = cells.are_entries ? 2 * i : i / width;
        int64_t column_at = cells.are_entries ? 2 * i + 1 : row_at / width * width + i % width;
        local_index row = cells.nodes[row_at];
        cells.places[i] = (local_index)(position_in(&pattern, row, cells.nodes[column_at]) -
                                        pattern.offsets[row]);
    }
}

static void build_incidence(pool *owner, const cell_list *lists, int count, int64_t rows,
                            incidence_lists *incidence)
{
    hlg_context *context = owner->context;
    int64_t total = 0;
    for (int l = 0; l < count; l++)
        total += lists[l].count * (lists[l].are_entries ? 1 : lists[l].width);
    incidence->starts = TAKE_DEVICE(owner, int64_t, rows + 1);
    incidence->entries = TAKE_DEVICE(owner, incidence_entry, total);
    if (failed(context))
        return;
    int64_t *cursors = incidence->starts + 1; /* Each ends as the start of the next row. */
    context->device->fill(context, incidence->starts, rows + 1, 0);
    for (int l = 0; l < count; l++)
        launch(context, spread_incidence, threads_over(context, lists[l].count * lists[l].width),
               lists[l], l, cursors, (incidence_entry *)nullptr);
    context->device->scan(context, cursors, rows);
    for (int l = 0; l < count; l++)
        launch(context, spread_incidence, threads_over(context, lists[l].count * lists[l].width),
               lists[l], l, cursors, incidence->entries);
}

void cuda_build_pattern(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                        incidence_lists *incidence)
{
    hlg_context *context = owner->context;
    int64_t rows = pattern->all_rows;
    launch_shape by_row = threads_over(context, rows);
    build_incidence(owner, lists, count, rows, incidence);
    pool scratch = pool_open(context);
    const auto *device_lists =
        (cell_list *)pool_to_device(&scratch, (void *)lists, count, sizeof *lists);
    pattern->offsets = TAKE_DEVICE(owner, int64_t, rows + 1);
    int64_t *workspace_starts = TAKE_DEVICE(&scratch, int64_t, rows + 1);
    if (workspace_starts) {
        context->device->fill(context, workspace_starts + rows, 1, 0);
        context->device->fill(context, pattern->offsets + rows, 1, 0);
        launch(context, sort_incidence, by_row, device_lists, *incidence, rows, workspace_starts);
        context->device->scan(context, workspace_starts, rows + 1);
        local_index *workspace =
            TAKE_DEVICE(&scratch, local_index, download_one(context, workspace_starts + rows));

        launch(context, count_columns, by_row, device_lists, *incidence, *pattern, workspace_starts,
               workspace);
        context->device->scan(context, pattern->offsets, rows + 1);
        pattern->nonzeros = download_one(context, pattern->offsets + pattern->rows);
        pattern->all_nonzeros = download_one(context, pattern->offsets + rows);
        pattern->targets = TAKE_DEVICE(owner, local_index, pattern->all_nonzeros);
        launch(context, fill_columns, by_row, *pattern, workspace_starts, workspace);
    }
    for (int l = 0; l < count; l++)
        if (lists[l].places)
            launch(context, find_places, threads_over(context, lists[l].count * lists[l].width),
                   lists[l], *pattern);
    pool_close(&scratch);
}
