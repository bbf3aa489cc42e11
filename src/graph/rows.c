#include "graph/rows.h"

#include <omp.h>

#include "comm/collective.h"
#include "core/device.h"
#include "core/intern.h"
#include "core/marks.h"

enum { ROWS_PER_TASK = 256 };

void start_cursors(csr *local)
{
    for (int64_t row = 0; row < local->rows; row++) {
        int64_t degree = local->offsets[row + 1];
        local->offsets[row + 1] = local->arcs;
        local->arcs += degree;
    }
}

global_columns take_global_columns(hlg_graph *graph)
{
    if (graph->vertices <= graph->context->tuning.narrow_vertices)
        return (global_columns){.narrow = TAKE(&graph->memory, local_index, graph->local.arcs)};
    return (global_columns){.wide = TAKE(&graph->memory, global_index, graph->local.arcs)};
}

static bool strictly_increasing(global_columns columns, int64_t begin, int64_t end)
{
    for (int64_t arc = begin + 1; arc < end; arc++)
        if (column_at(columns, arc - 1) >= column_at(columns, arc))
            return false;
    return true;
}

/* Sorts one row, or one piece of a row, in place and merges its parallel arcs. The slots that this
 * frees repeat the last column, so that merge_parallel_arcs() drops them. */
static void sort_and_merge_piece(global_columns columns, weight_array weights, int64_t begin,
                                 int64_t end, key_value *work)
{
    int64_t degree = end - begin;
    for (int64_t i = 0; i < degree; i++)
        work[i] =
            (key_value){column_at(columns, begin + i), bits_of(weight_at(weights, begin + i))};
    sort_by_key(work, work + degree, degree);

    int64_t arc = begin;
    for (int64_t i = 0; i < degree; arc++) {
        key_value lightest = work[i];
        for (i++; i < degree && work[i].key == lightest.key; i++)
            lightest.value = LESSER(lightest.value, work[i].value);
        set_column(columns, arc, lightest.key);
        set_weight(weights, arc, double_of(lightest.value));
    }
    for (; arc < end; arc++)
        set_column(columns, arc, work[degree - 1].key);
}

typedef struct row_sort {
    global_columns columns;
    weight_array weights;
    int64_t piece_arcs;
    key_value *work; /* [2 piece_arcs] for each thread. */
} row_sort;

/* Moves the arcs whose columns lie in the lower half of the columns' range to the front, and
 * returns where they end. If all arcs have the same column, it gives the first one the least weight
 * and returns `begin`. */
static int64_t split_arcs(const row_sort *job, int64_t begin, int64_t end)
{
    global_index least = NO_GLOBAL_INDEX;
    global_index most = 0;
    for (int64_t arc = begin; arc < end; arc++) {
        least = LESSER(least, column_at(job->columns, arc));
        most = GREATER(most, column_at(job->columns, arc));
    }
    int64_t front = begin;
    for (int64_t arc = begin; arc < end; arc++) {
        global_index column = column_at(job->columns, arc);
        double weight = weight_at(job->weights, arc);
        set_column(job->columns, arc, column_at(job->columns, front));
        set_weight(job->weights, arc, weight_at(job->weights, front));
        set_column(job->columns, front, column);
        set_weight(job->weights, front,
                   least < most ? weight : LESSER(weight, weight_at(job->weights, front)));
        front += least < most && column <= least + (most - least) / 2;
    }
    return front;
}

/* A hub's row is split in place into pieces, which limits the scratch space and gives
 * idle threads work. */
static void sort_arcs(const row_sort *job, int64_t begin, int64_t end)
{
    while (end - begin > job->piece_arcs) {
        int64_t middle = split_arcs(job, begin, end);
        if (middle == begin)
            return;
#pragma omp task firstprivate(job, begin, middle)
        sort_arcs(job, begin, middle);
        begin = middle;
    }
    sort_and_merge_piece(job->columns, job->weights, begin, end,
                         job->work + 2 * job->piece_arcs * omp_get_thread_num());
}

/* Returns whether any row was unsorted or had parallel arcs. */
static bool sort_rows(hlg_context *context, const csr *local, global_columns columns)
{
    int threads = threads_for(context, local->arcs);
    pool scratch = pool_open(context);
    row_sort job = {columns, local->weights,
                    LESSER(divide_up(context->tuning.piece_bytes, 32), local->arcs), NULL};
    job.work = TAKE(&scratch, key_value, 2 * job.piece_arcs * threads);
    int64_t rows = job.work ? local->rows : 0;
    bool changed = false;
#pragma omp parallel for schedule(dynamic, ROWS_PER_TASK) num_threads(threads)                     \
    reduction(||                                                                                   \
              : changed)
    for (int64_t row = 0; row < rows; row++) {
        if (strictly_increasing(columns, local->offsets[row], local->offsets[row + 1]))
            continue;
        changed = true;
        sort_arcs(&job, local->offsets[row], local->offsets[row + 1]);
    }
    pool_close(&scratch);
    return changed;
}

int64_t merge_parallel_arcs(hlg_graph *graph, global_columns columns)
{
    csr *local = &graph->local;
    if (!sort_rows(graph->context, local, columns))
        return 0;

    int64_t kept = 0;
    int64_t arc = 0;
    for (int64_t row = 0; row < local->rows; row++) {
        global_index previous = -1;
        for (; arc < local->offsets[row + 1]; arc++) {
            global_index column = column_at(columns, arc);
            set_column(columns, kept, column);
            set_weight(local->weights, kept, weight_at(local->weights, arc));
            kept += column != previous;
            previous = column;
        }
        local->offsets[row + 1] = kept;
    }
    local->arcs = kept;
    return arc - kept;
}

/* Gives the ghosts numbers in the order in which they are met. */
static void number_columns(hlg_graph *graph, global_columns columns, intern_table *ghosts)
{
    csr *local = &graph->local;
    for (int64_t arc = 0; arc < local->arcs; arc++) {
        global_index column = column_at(columns, arc);
        bool owned = (uint64_t)(column - graph->layout.first) < (uint64_t)local->rows;
        local->targets[arc] = (local_index)(owned ? column - graph->layout.first
                                                  : local->rows + intern(ghosts, column));
    }
    local->columns = local->rows + ghosts->count;
    if (local->columns >= NO_LOCAL_INDEX)
        fail(graph->context, HLG_NO_MEMORY,
             "one rank's memory cannot index %" PRId64 " vertices and ghosts; use more ranks",
             local->columns);
}

/* Renumbers the ghosts by global index, which groups them by owner, and sorts their keys. */
static void order_ghosts(hlg_graph *graph, intern_table *ghosts)
{
    csr *local = &graph->local;
    const local_index *renumbered = intern_sort_ghosts(ghosts, local->rows);
    if (!renumbered || ghosts->count == 0)
        return;
#pragma omp parallel for num_threads(threads_for(graph->context, local->arcs))
    for (int64_t arc = 0; arc < local->arcs; arc++)
        if (local->targets[arc] >= local->rows)
            local->targets[arc] = renumbered[local->targets[arc] - local->rows];
}

/* Does the work of number_columns() and order_ghosts() with a bitmap, in a sixth of the memory. It
 * is for ranks whose arcs reach most of the graph, where the bitmap is far smaller than the arcs.
 * Returns the global indices of the *count ghosts. */
static global_index *number_by_marks(hlg_graph *graph, pool *scratch, int64_t *count)
{
    csr *local = &graph->local;
    mark_set marks = {0};
    if (!marks_reserve(scratch, &marks, graph->vertices))
        return NULL;
    mark_all_but(&marks, local->targets, local->arcs, graph->layout.first, local->rows);
    global_index *ghosts = marks_list(scratch, &marks);
    *count = marks.count;
#pragma omp parallel for num_threads(threads_for(graph->context, local->arcs))
    for (int64_t arc = 0; arc < local->arcs; arc++) {
        local_index column = local->targets[arc];
        int64_t ghost = mark_number(&marks, column);
        local->targets[arc] = (local_index)(graph_owns(graph, column) ? column - graph->layout.first
                                                                      : local->rows + ghost);
    }
    local->columns = local->rows + *count;
    return ghosts;
}

/* Gives back the room of the arcs that were merged. */
static void shrink_arcs(hlg_graph *graph)
{
    csr *local = &graph->local;
    local->targets = pool_resize(&graph->memory, local->targets, local->arcs, sizeof(local_index));
    if (local->weights.values)
        local->weights.values = pool_resize(&graph->memory, local->weights.values, local->arcs,
                                            weight_bytes(local->weights.kind));
}

hlg_status localize_columns(hlg_graph *graph, global_columns columns)
{
    pool scratch = pool_open(graph->context);
    intern_table ghosts = intern_open(&scratch);
    graph->local.targets =
        columns.wide ? TAKE(&graph->memory, local_index, graph->local.arcs) : columns.narrow;
    graph->local.columns = graph->local.rows;
    bool numbered = !columns.wide && graph->local.rows == graph->vertices;
    if (!numbered && !columns.wide && graph->local.arcs >= graph->vertices) {
        ghosts.keys = number_by_marks(graph, &scratch, &ghosts.count);
    } else if (!numbered && !failed(graph->context)) {
        number_columns(graph, columns, &ghosts);
        order_ghosts(graph, &ghosts);
    }
    pool_drop(&graph->memory, columns.wide);
    shrink_arcs(graph);
    hlg_status status = halo_build(&graph->memory, graph->layout.starts, ghosts.keys, ghosts.count,
                                   &graph->layout.halo);
    pool_close(&scratch);
    return status;
}
