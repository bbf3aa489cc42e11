/* Sorting and merging rows on the CPU. A thread sorts each row by itself, within its cache, which
 * is several times faster than the one sort of many rows that suits a GPU. */
#include "graph/rows.h"

#include <omp.h>

enum { ROWS_PER_TASK = 256 };

static bool strictly_increasing(index_array columns, int64_t begin, int64_t end)
{
    for (int64_t arc = begin + 1; arc < end; arc++)
        if (index_at(columns, arc - 1) >= index_at(columns, arc))
            return false;
    return true;
}

/* Sorts one row, or one piece of a row, in place and merges its parallel arcs. The slots that this
 * frees repeat the last column, so that cpu_merge_parallel_arcs() drops them. */
static void sort_and_merge_piece(index_array columns, weight_array weights, int64_t begin,
                                 int64_t end, key_value *work)
{
    int64_t degree = end - begin;
    for (int64_t i = 0; i < degree; i++)
        work[i] = (key_value){index_at(columns, begin + i), bits_of(weight_at(weights, begin + i))};
    sort_by_key(work, work + degree, degree);

    int64_t arc = begin;
    for (int64_t i = 0; i < degree; arc++) {
        key_value lightest = work[i];
        for (i++; i < degree && work[i].key == lightest.key; i++)
            lightest.value = LESSER(lightest.value, work[i].value);
        set_index(columns, arc, lightest.key);
        set_weight(weights, arc, double_of(lightest.value));
    }
    for (; arc < end; arc++)
        set_index(columns, arc, work[degree - 1].key);
}

typedef struct row_sort {
    index_array columns;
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
        least = LESSER(least, index_at(job->columns, arc));
        most = GREATER(most, index_at(job->columns, arc));
    }
    int64_t front = begin;
    for (int64_t arc = begin; arc < end; arc++) {
        global_index column = index_at(job->columns, arc);
        double weight = weight_at(job->weights, arc);
        set_index(job->columns, arc, index_at(job->columns, front));
        set_weight(job->weights, arc, weight_at(job->weights, front));
        set_index(job->columns, front, column);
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
static bool sort_rows(hlg_context *context, const csr *local, index_array columns)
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

void cpu_merge_parallel_arcs(hlg_context *context, csr *local, index_array columns)
{
    if (!sort_rows(context, local, columns))
        return;

    int64_t kept = 0;
    int64_t arc = 0;
    for (int64_t row = 0; row < local->rows; row++) {
        global_index previous = -1;
        for (; arc < local->offsets[row + 1]; arc++) {
            global_index column = index_at(columns, arc);
            set_index(columns, kept, column);
            set_weight(local->weights, kept, weight_at(local->weights, arc));
            kept += column != previous;
            previous = column;
        }
        local->offsets[row + 1] = kept;
    }
    local->arcs = kept;
}
