#include "clique/orientation.h"

#include "comm/collective.h"
#include "core/device.h"

/* The degeneracy order: vertices compare by the round in which they were peeled, and then by id. */
typedef struct peeling_order {
    const int64_t *rounds; /* [columns] */
    const int64_t *ids;    /* [columns]; NULL if global indices are in the same order as ids. */
} peeling_order;

/* Returns a bit for each of the row's 64 arcs from `first` on, set if the arc leads to a later
 * vertex. The outcomes are unpredictable, so they are computed without branching on them. */
static inline uint64_t later_arcs(const hlg_graph *graph, peeling_order order, int64_t row,
                                  int64_t first)
{
    const csr *local = &graph->local;
    uint64_t earlier_ghosts = (uint64_t)graph->layout.halo.ghost_starts[graph->context->rank];
    uint64_t later = 0;
    for (int64_t arc = LESSER(first + 64, local->offsets[row + 1]) - 1; arc >= first; arc--) {
        int64_t far = local->targets[arc];
        bool wins_ties = order.ids
                             ? order.ids[far] > order.ids[row]
                             : (far > row) & ((uint64_t)(far - local->rows) >= earlier_ghosts);
        later = 2 * later + (order.rounds[far] + wins_ties > order.rounds[row]);
    }
    return later;
}

/* Runs twice. While result->rows is NULL it counts each row's later neighbours into
 * offsets[row + 1]; the second time it lists them. */
static void keep_later_arcs(const hlg_graph *graph, peeling_order order, orientation *result)
{
    const csr *local = &graph->local;
#pragma omp parallel for schedule(dynamic, 512)                                                    \
    num_threads(threads_for(graph->context, local->arcs))
    for (int64_t row = 0; row < local->rows; row++) {
        int64_t kept = 0;
        for (int64_t first = local->offsets[row]; first < local->offsets[row + 1]; first += 64) {
            uint64_t later = later_arcs(graph, order, row, first);
            if (!result->rows)
                kept += __builtin_popcountll(later);
            for (; result->rows && later; later &= later - 1)
                result->rows[result->offsets[row] + kept++] =
                    graph_global_index(graph, local->targets[first + __builtin_ctzll(later)]);
        }
        if (!result->rows)
            result->offsets[row + 1] = kept;
    }
}

static hlg_status orient(const hlg_graph *graph, pool *owner, pool *scratch, orientation *result)
{
    hlg_context *context = graph->context;
    int64_t rows = graph->local.rows;
    int64_t *rounds = TAKE(scratch, int64_t, graph->local.columns);
    TRY(peel_cores(graph, rounds));
    TRY(attribute_update_ghosts(&graph->layout, rounds));
    peeling_order order = {rounds, graph->in_id_order ? NULL : graph_column_ids(graph, scratch)};

    const key_value *by_round = sorted_positions(scratch, rounds, rows);
    result->roots = TAKE(owner, local_index, rows);
    result->offsets = TAKE_ZEROED(owner, int64_t, rows + 1);
    TRY(agree(context));
    for (int64_t i = 0; i < rows; i++)
        result->roots[i] = (local_index)by_round[i].value;
    pool_drop(scratch, by_round);

    keep_later_arcs(graph, order, result);
    for (int64_t row = 0; row < rows; row++) {
        result->longest_row = GREATER(result->longest_row, result->offsets[row + 1]);
        result->offsets[row + 1] += result->offsets[row];
    }
    result->longest_row = max_over_ranks(context, result->longest_row);
    result->rows = TAKE(owner, global_index, result->offsets[rows]);
    if (result->rows)
        keep_later_arcs(graph, order, result);
    result->device_rows =
        pool_to_device(owner, result->rows, result->offsets[rows], sizeof(global_index));
    return agree(context);
}

hlg_status orient_graph(const hlg_graph *graph, pool *owner, orientation *result)
{
    pool scratch = pool_open(graph->context);
    *result = (orientation){0};
    hlg_status status = orient(graph, owner, &scratch, result);
    pool_close(&scratch);
    return status;
}
