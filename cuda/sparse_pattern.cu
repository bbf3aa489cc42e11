/* The pattern on the GPU, by count, scan and fill: first of what touches each row, then of its
 * columns. A thread takes a row. Rows of meshes are short and alike, so the lanes stay in step; a
 * warp takes each of the long rows that users' entries may have. */
#include "cuda/sparse.cuh"

/* The most touches, and mentions of columns, that a thread sorts in quadratic time. */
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

/* Whole warp. A bitonic network in which every comparison puts the lesser first, so that those past
 * the end can be left out. */
template <typename Value>
static __device__ void sort_together(Value *values, int64_t count)
{
    __syncwarp();
    for (int64_t sorted = 1; sorted < count; sorted *= 2)
        for (int64_t reach = sorted; reach > 0; reach /= 2) {
            int64_t flip = reach == sorted ? 2 * sorted - 1 : reach;
            for (int64_t pair = lane_index(), low; (low = pair + (pair & -reach)) < count;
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

/* Advances each row's cursor once for each touch, and stores the touch there if there is room. */
static __global__ void spread_incidence(cell_list cells, int list_index, int64_t *cursors,
                                        incidence_entry *touches)
{
    int incidence = cells.are_entries ? 1 : cells.width;
    for (int64_t i = grid_thread(); i < cells.count * incidence; i += grid_threads()) {
        int64_t cell = i / incidence;
        int node = (int)(i - cell * incidence);
        int64_t at = atomic_add(&cursors[cells.nodes[cell * cells.width + node]], 1);
        if (touches)
            touches[at] = incidence_entry_of(list_index, cell, node);
    }
}

/* The columns, with their repeats, of every `stride`th touch of the row. */
static __device__ int64_t count_mentions(const cell_list *lists, const incidence_lists &incidence,
                                         int64_t row, int first, int stride)
{
    int64_t count = 0;
    for (int64_t t = incidence.starts[row] + first; t < incidence.starts[row + 1]; t += stride)
        count += columns_of(lists, incidence.entries[t]).count;
    return count;
}

/* Undoes the atomics' disorder. */
static __global__ void sort_incidence(const cell_list *lists, incidence_lists incidence,
                                      int64_t rows, int64_t *mentions)
{
    auto length = [&](int64_t row) { return incidence.starts[row + 1] - incidence.starts[row]; };
    for_each_row(
        rows, [&](int64_t row) { return length(row) > INSERTION_LIMIT; },
        [&](int64_t row) {
            sort_by_insertion(incidence.entries + incidence.starts[row], length(row));
            mentions[row] = count_mentions(lists, incidence, row, 0, 1);
        },
        [&](int64_t row) {
            sort_together(incidence.entries + incidence.starts[row], length(row));
            int64_t count =
                warp_total(count_mentions(lists, incidence, row, lane_index(), WARP_LANES));
            if (lane_index() == 0)
                mentions[row] = count;
        });
}

/* Keeps `columns` sorted and distinct. Most mentions are repeats, which cost only the search. */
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
        incident_columns touched = columns_of(lists, incidence.entries[t]);
        for (int j = 0; j < touched.count; j++)
            count = merge_column(columns, count, touched.columns[j]);
    }
    return count;
}

/* Whole warp. The same, given room for all mentions. */
static __device__ int64_t list_columns_together(const cell_list *lists,
                                                const incidence_lists &incidence, int64_t row,
                                                local_index *columns)
{
    int64_t mentions = 0;
    int64_t end = incidence.starts[row + 1];
    for (int64_t t = incidence.starts[row] + lane_index(); t - lane_index() < end;
         t += WARP_LANES) {
        incident_columns touched =
            t < end ? columns_of(lists, incidence.entries[t]) : incident_columns{};
        unsigned through = warp_running_sum((unsigned)touched.count);
        for (int j = 0; j < touched.count; j++)
            columns[mentions + through - touched.count + j] = touched.columns[j];
        mentions += __shfl_sync(ALL_LANES, through, WARP_LANES - 1);
    }
    sort_together(columns, mentions);

    int64_t count = 0;
    for (int64_t i = lane_index(); i - lane_index() < mentions; i += WARP_LANES) {
        local_index column = i < mentions ? columns[i] : 0;
        bool fresh = i < mentions && (i == 0 || columns[i - 1] != column);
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
                                     sparse_rows pattern, const int64_t *room_starts,
                                     local_index *room)
{
    for_each_row(
        pattern.all_rows,
        [&](int64_t row) { return room_starts[row + 1] - room_starts[row] > MERGING_LIMIT; },
        [&](int64_t row) {
            pattern.offsets[row] = list_columns(lists, incidence, row, room + room_starts[row]);
        },
        [&](int64_t row) {
            int64_t count = list_columns_together(lists, incidence, row, room + room_starts[row]);
            if (lane_index() == 0)
                pattern.offsets[row] = count;
        });
}

static __global__ void fill_columns(sparse_rows pattern, const int64_t *room_starts,
                                    const local_index *room)
{
    auto length = [&](int64_t row) { return pattern.offsets[row + 1] - pattern.offsets[row]; };
    auto copy = [&](int64_t row, int first, int stride) {
        for (int64_t i = first, count = length(row); i < count; i += stride)
            pattern.targets[pattern.offsets[row] + i] = room[room_starts[row] + i];
    };
    for_each_row(
        pattern.all_rows, [&](int64_t row) { return length(row) > WARP_LANES; },
        [&](int64_t row) { copy(row, 0, 1); },
        [&](int64_t row) { copy(row, lane_index(), WARP_LANES); });
}

/* A thread for each coupling, so that the stores are coalesced. */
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
    int64_t *room_starts = TAKE_DEVICE(&scratch, int64_t, rows + 1);
    if (room_starts) {
        context->device->fill(context, room_starts + rows, 1, 0);
        context->device->fill(context, pattern->offsets + rows, 1, 0);
        launch(context, sort_incidence, by_row, device_lists, *incidence, rows, room_starts);
        context->device->scan(context, room_starts, rows + 1);
        local_index *room =
            TAKE_DEVICE(&scratch, local_index, download_one(context, room_starts + rows));

        launch(context, count_columns, by_row, device_lists, *incidence, *pattern, room_starts,
               room);
        context->device->scan(context, pattern->offsets, rows + 1);
        pattern->nonzeros = download_one(context, pattern->offsets + pattern->rows);
        pattern->all_nonzeros = download_one(context, pattern->offsets + rows);
        pattern->targets = TAKE_DEVICE(owner, local_index, pattern->all_nonzeros);
        launch(context, fill_columns, by_row, *pattern, room_starts, room);
    }
    for (int l = 0; l < count; l++)
        if (lists[l].places)
            launch(context, find_places, threads_over(context, lists[l].count * lists[l].width),
                   lists[l], *pattern);
    pool_close(&scratch);
}
