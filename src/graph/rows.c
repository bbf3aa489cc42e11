#include "graph/rows.h"

#include "core/row_piece.h"
#include "graph/row_math.h"

void take_draft_arcs(hlg_graph *graph, draft_rows *draft, weight_kind kind)
{
    int64_t arcs = draft->rows.arcs;
    draft->columns = take_indices(&graph->memory, graph->vertices, arcs);
    draft->rows.weights = take_device_weights(&graph->memory, kind, arcs);
}

/* Sorts the arcs of a piece into the scratch arrays, and writes the distinct ones back after those
 * that were kept before. That overwrites no arc of a later piece. */
static void merge_piece(hlg_context *context, int64_t *offsets, row_piece piece, merge_job *job)
{
    int64_t rows = piece.end_row - piece.first_row;
    job->offsets = offsets + piece.first_row;
    job->begin = piece.begin;
    job->count = piece.end - piece.begin;
    run_make_arc_key(context, over_piece(offsets, piece), job);
    context->device->sort(context, &job->sorted, job->count,
                          job->column_bits + bit_width((uint64_t)rows - 1));
    run_select_distinct_arc(context, selecting(context, &job->distinct, over_items(job->count)),
                            job);
    int64_t kept = selection_count(context, &job->distinct);
    run_store_lightest_arc(context, over_items(job->count), job);
    run_move_row_start(context, over_items(rows), job);
    job->kept_before += kept;
}

static void merge_in_pieces(const hlg_graph *graph, draft_rows *draft)
{
    hlg_context *context = graph->context;
    csr *rows = &draft->rows;
    bool weighted = rows->weights.kind != WEIGHT_UNIT;
    double bytes = (double)rows->arcs * (double)(4 + weight_bytes(rows->weights.kind));
    int64_t wanted = LESSER(piece_items(context, bytes, weighted ? 33 : 17), rows->arcs);
    merge_job job = {.columns = draft->columns,
                     .weights = rows->weights,
                     .column_bits = bit_width((uint64_t)graph->vertices)};
    int64_t rows_per_key = INT64_C(1) << (63 - job.column_bits);
    pool scratch = pool_open(context);
    for (int64_t row = 0, room = -1; row < rows->rows && !failed(context);) {
        row_piece piece =
            next_row_piece(context, (piece_search){rows->offsets, row,
                                                   LESSER(rows->rows - row, rows_per_key), wanted});
        if (piece.end - piece.begin > room) { /* At first, and for a row longer than a piece. */
            room = GREATER(piece.end - piece.begin, wanted);
            pool_close(&scratch);
            job.sorted = take_sort_arrays(&scratch, room, weighted);
            job.distinct = selection_take(&scratch, room);
        }
        merge_piece(context, rows->offsets, piece, &job);
        row = piece.end_row;
    }
    rows->arcs = job.kept_before;
    context->device->fill(context, rows->offsets + rows->rows, 1, rows->arcs);
    pool_close(&scratch);
}

int64_t merge_parallel_arcs(const hlg_graph *graph, draft_rows *draft)
{
    hlg_context *context = graph->context;
    int64_t given = draft->rows.arcs;
    if (context->device->is_host)
        cpu_merge_parallel_arcs(context, &draft->rows, draft->columns);
    else
        merge_in_pieces(graph, draft);
    return given - draft->rows.arcs;
}
