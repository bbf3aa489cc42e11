/* Deciding whether a graph has ghosts, and numbering them.
 *
 * A ghost gathers all of a rank's arcs to one vertex into one message, and costs about as much
 * memory as an owned vertex. Where the ranks together would have more ghosts than there are
 * vertices, more ranks hardly reduce each one's memory, so the arcs are left cold. */
#include "graph/rows.h"

#include "comm/collective.h"
#include "graph/row_math.h"

enum { MOST_COLD_BITS = 31, HIGH_BITS = 8 };

/* Roads and planar grids are below this. They have few ghosts for each vertex in any order, and
 * their searches take many rounds, which are quicker with a halo. */
static const double LEAST_COLD_DEGREE = 4.5;

bool suits_cold_arcs(const grid_shape *lattice, double typical_degree)
{
    return lattice->dimension == 0 && typical_degree > LEAST_COLD_DEGREE;
}

/* Narrow columns become the targets in place. */
static csr take_targets(hlg_graph *graph, const draft_rows *draft)
{
    csr rows = draft->rows;
    rows.targets = draft->columns.wide ? TAKE_DEVICE(&graph->memory, local_index, rows.arcs)
                                       : draft->columns.narrow;
    return rows;
}

/* Gives back the room of the arcs that were merged. */
static void keep_rows(hlg_graph *graph, const draft_rows *draft, csr rows)
{
    pool *memory = &graph->memory;
    pool_drop(memory, draft->columns.wide);
    rows.targets = pool_shrink_device(memory, rows.targets, rows.arcs, sizeof *rows.targets);
    rows.weights.values =
        pool_shrink_device(memory, rows.weights.values, rows.arcs, weight_bytes(rows.weights.kind));
    graph_set_rows(graph, rows);
    graph->context->device->wait(graph->context);
}

/* Collective. Builds the halo of the draft's columns, and returns the rows that go with it. */
static csr with_halo(hlg_graph *graph, const draft_rows *draft, halo *built)
{
    hlg_context *context = graph->context;
    pool scratch = pool_open(context);
    column_map map = map_of_range(context, graph->layout.starts);
    map_add_ghosts(&scratch, &map, draft->columns, draft->rows.arcs);
    csr rows = take_targets(graph, draft);
    rows.columns = rows.rows + map.ghost_count;
    map_to_local(context, &map, draft->columns, rows.arcs, rows.targets);
    context->device->wait(context);
    halo_build_from_map(&graph->memory, graph->layout.starts, &map, built);
    pool_close(&scratch);
    return rows;
}

hlg_status localize_columns(hlg_graph *graph, const draft_rows *draft)
{
    keep_rows(graph, draft, with_halo(graph, draft, &graph->layout.halo));
    graph->columns_with_halo = graph->local.columns;
    return agree(graph->context);
}

/* Collective. Sets columns_with_halo if it says yes. */
static bool has_too_many_ghosts(hlg_graph *graph, const draft_rows *draft)
{
    hlg_context *context = graph->context;
    const csr *rows = &draft->rows;
    column_map map = map_of_range(context, graph->layout.starts);
    bool forced = context->tuning.cold_arcs && context->ranks > 1;
    bool is_likely = context->ranks > 2 && suits_cold_arcs(&graph->lattice, graph->typical_degree);
    if (!(forced || is_likely) ||
        bit_width((uint64_t)graph->vertices) > MOST_COLD_BITS + HIGH_BITS ||
        max_over_ranks(context, rows->rows) >> MOST_COLD_BITS)
        return false;
    if (!forced && sum_over_ranks(context, count_foreign(context, &map, draft->columns,
                                                         rows->arcs)) <= graph->vertices)
        return false;
    int64_t ghosts = count_ghosts(context, &map, draft->columns, rows->arcs);
    graph->columns_with_halo = rows->rows + ghosts;
    return sum_over_ranks(context, ghosts) > graph->vertices || forced;
}

hlg_status finish_rows(hlg_graph *graph, const draft_rows *draft)
{
    hlg_context *context = graph->context;
    if (!has_too_many_ghosts(graph, draft))
        return localize_columns(graph, draft);
    row_job job = {.graph = take_targets(graph, draft),
                   .map = map_of_range(context, graph->layout.starts),
                   .heads = draft->columns};
    csr *rows = &job.graph;
    rows->columns = rows->rows;
    rows->cold_bits = MOST_COLD_BITS;
    if (graph->vertices - 1 > context->tuning.narrow_vertices / 2) {
        rows->cold_bits = GREATER(bit_width((uint64_t)graph->vertices) - HIGH_BITS, 1);
        rows->high_bits = TAKE_DEVICE(&graph->memory, uint8_t, rows->arcs);
    }
    run_make_cold(context, over_items(rows->arcs), &job);
    keep_rows(graph, draft, *rows);
    return halo_build_from_map(&graph->memory, graph->layout.starts, &job.map, &graph->layout.halo);
}

/* Collective. The graph is unchanged after a failure. */
static hlg_status add_halo(hlg_graph *graph)
{
    hlg_context *context = graph->context;
    csr cold = *graph_rows(graph);
    row_job job = {.graph = cold, .map = map_of_range(context, graph->layout.starts)};
    job.heads = take_indices(&graph->memory, graph->vertices, cold.arcs);
    run_list_head(context, over_items(cold.arcs), &job);
    draft_rows draft = {.rows = cold, .columns = job.heads};
    draft.rows.cold_bits = 0;
    draft.rows.high_bits = NULL;
    halo built;
    csr rows = with_halo(graph, &draft, &built);
    pool_drop(&graph->memory, job.heads.wide);
    if (failed(context)) {
        pool_drop(&graph->memory, rows.targets);
        return context->status;
    }
    if (!graph->stays_on_device) {
        if (context->gpu_device && !context->device->is_host)
            csr_drop(&graph->memory, &graph->local);
        pool_drop(&graph->memory, cold.targets);
        pool_drop(&graph->memory, cold.high_bits);
    }
    graph->layout.halo = built;
    graph_set_rows(graph, rows);
    graph_assert_valid(graph);
    return context->status;
}

hlg_status graph_need_halo(const hlg_graph *graph)
{
    if (!has_cold_arcs(&graph->local))
        return agree(graph->context);
    work_place before = graph_begin_work(graph);
    hlg_status status = add_halo((hlg_graph *)graph);
    end_host_work(graph->context, before);
    return status;
}
