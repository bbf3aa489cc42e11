/* The passes over the finished rows of a graph, and those that sort and merge its rows on a GPU. */
#ifndef HLG_GRAPH_ROW_MATH_H
#define HLG_GRAPH_ROW_MATH_H

#include "graph/csr.h"
#include "layout/columns.h"

typedef struct row_job {
    csr graph;
    column_map map;
    int64_t first_id, *ids;
    index_array heads; /* [arcs] global indices. */
} row_job;

/* Past this, a degree counts no more in the sum of squares, which then cannot overflow. */
enum { LARGEST_SQUARED_DEGREE = 1 << 22 };

PASS void tally_degree(const row_job *job, pass_item *item)
{
    int64_t degree = degree_of(&job->graph, item->index);
    tally_add(item, 0, degree * LESSER(degree, (int64_t)LARGEST_SQUARED_DEGREE));
    tally_min(item, 0, -degree);
}

PASS void count_up_ids(const row_job *job, pass_item *item)
{
    job->ids[item->index] = job->first_id + global_column(&job->map, item->index);
}

PASS void make_cold(const row_job *job, pass_item *item)
{
    const csr *graph = &job->graph;
    global_index head = index_at(job->heads, item->index);
    global_index cold = graph->columns + (head & ((INT64_C(1) << graph->cold_bits) - 1));
    graph->targets[item->index] =
        (local_index)(owns_column(&job->map, head) ? head - job->map.first : cold);
    if (graph->high_bits)
        graph->high_bits[item->index] = (uint8_t)(head >> graph->cold_bits);
}

PASS void list_head(const row_job *job, pass_item *item)
{
    set_index(job->heads, item->index, head_of(&job->graph, &job->map, item->index));
}

/* The offsets rise from 0 to the number of arcs. */
PASS void count_invalid_rows(const row_job *job, pass_item *item)
{
    const csr *graph = &job->graph;
    tally_add(item, 0,
              degree_of(graph, item->index) < 0 || graph->offsets[0] != 0 ||
                  graph->offsets[graph->rows] != graph->arcs);
}

/* Each row is sorted by global index, without loops, parallel arcs or negative weights. */
PASS void count_invalid_arcs(const row_job *job, pass_item *item)
{
    const csr *graph = &job->graph;
    int64_t arc = item->index;
    if (target_at(graph, arc) >= graph->columns && !has_cold_arcs(graph)) {
        tally_add(item, 0, 1);
        return;
    }
    global_index head = head_of(graph, &job->map, arc);
    bool valid = head < job->map.total && head != job->map.first + item->row &&
                 weight_at(graph->weights, arc) >= 0 &&
                 (arc == graph->offsets[item->row] || head_of(graph, &job->map, arc - 1) < head);
    tally_add(item, 0, !valid);
}

/* One piece of rows, whose arcs are sorted by a key of their row and their column. */
typedef struct merge_job {
    int64_t *offsets; /* Of the piece's rows. */
    index_array columns;
    weight_array weights;
    int column_bits;
    int64_t begin, count; /* The piece's arcs. */
    int64_t kept_before;  /* The arcs that earlier pieces have kept. */
    sort_arrays sorted;
    selection distinct;
} merge_job;

PASS void make_arc_key(const merge_job *job, pass_item *item)
{
    int64_t nth = item->index - job->begin;
    job->sorted.keys[nth] =
        (uint64_t)item->row << job->column_bits | (uint64_t)index_at(job->columns, item->index);
    if (job->sorted.values)
        job->sorted.values[nth] = bits_of(weight_at(job->weights, item->index));
}

PASS void select_distinct_arc(const merge_job *job, pass_item *item)
{
    const uint64_t *key = job->sorted.keys + item->index;
    item->selected = item->index == 0 || key[-1] != key[0];
}

/* The first of each run of parallel arcs stores the lightest. */
PASS void store_lightest_arc(const merge_job *job, pass_item *item)
{
    if (!is_selected(&job->distinct, item->index))
        return;
    uint64_t key = job->sorted.keys[item->index];
    int64_t arc = job->kept_before + selected_before(&job->distinct, item->index);
    set_index(job->columns, arc, (global_index)(key & ((UINT64_C(1) << job->column_bits) - 1)));
    if (!job->sorted.values)
        return;
    int64_t lightest = job->sorted.values[item->index];
    for (int64_t nth = item->index + 1; nth < job->count && job->sorted.keys[nth] == key; nth++)
        lightest = LESSER(lightest, job->sorted.values[nth]);
    set_weight(job->weights, arc, double_of(lightest));
}

PASS void move_row_start(const merge_job *job, pass_item *item)
{
    int64_t *start = &job->offsets[item->index];
    *start = job->kept_before + selected_before(&job->distinct, *start - job->begin);
}

/* One rank's part of a copy of the whole graph. */
typedef struct replica_job {
    csr own, whole;
    column_map map;
    int64_t first_arc;
} replica_job;

PASS void replicate_offset(const replica_job *job, pass_item *item)
{
    job->whole.offsets[job->map.first + item->index] =
        job->first_arc + job->own.offsets[item->index];
}

PASS void replicate_arc(const replica_job *job, pass_item *item)
{
    int64_t arc = job->first_arc + item->index;
    job->whole.targets[arc] = (local_index)head_of(&job->own, &job->map, item->index);
    set_weight(job->whole.weights, arc, weight_at(job->own.weights, item->index));
}

#define ROW_PASSES(X, T)                                                                           \
    X(T, tally_degree, row_job, PASS_TALLIES)                                                      \
    X(T, count_up_ids, row_job, 0)                                                                 \
    X(T, make_cold, row_job, 0)                                                                    \
    X(T, list_head, row_job, 0)                                                                    \
    X(T, count_invalid_rows, row_job, PASS_TALLIES)                                                \
    X(T, count_invalid_arcs, row_job, PASS_OVER_ROWS | PASS_TALLIES)                               \
    X(T, replicate_offset, replica_job, 0)                                                         \
    X(T, replicate_arc, replica_job, 0)                                                            \
    X(T, make_arc_key, merge_job, PASS_OVER_ROWS)                                                  \
    X(T, select_distinct_arc, merge_job, PASS_SELECTS)                                             \
    X(T, store_lightest_arc, merge_job, 0)                                                         \
    X(T, move_row_start, merge_job, 0)
DECLARE_PASSES(row_passes, ROW_PASSES)

#endif
