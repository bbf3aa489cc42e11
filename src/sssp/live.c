/* What a simulation needs of solvers whose graph keeps changing: a second solver on the changed
 * graph, the way back to the original graph, and the arcs and distances around a few
 * vertices. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "core/device.h"

/* The rows of this many heads ahead are being prefetched. The heads lie far apart in memory. */
enum { HEADS_AHEAD = 8 };

static hlg_status copy_changed_graph(hlg_sssp *model, bool by_arcs, hlg_sssp *twin)
{
    if (model->pending.count > 0)
        TRY(engine_rebuild(model, NULL, 0));
    hlg_graph *copy;
    TRY(graph_editable_copy(model->graph, NULL, 0, &copy));
    if (by_arcs) {
        copy->edges *= copy->directed ? 1 : 2;
        copy->directed = true;
        copy->reversed = copy->unweighted = false;
    }
    sssp_engine *engine;
    TRY(engine_open(copy, true, &engine));
    engine_close(twin->engine);
    twin->engine = engine;
    twin->graph = copy;
    return HLG_OK;
}

hlg_status sssp_create_twin(hlg_sssp *model, hlg_graph *original, bool by_arcs, hlg_sssp **twin)
{
    hlg_context *context = model->context;
    *twin = NULL;
    TRY(agree(context));
    TRY(hlg_sssp_create(original, NULL, twin));
    phase outer = enter_phase(context, PHASE_PREPARE);
    if ((by_arcs || model->engine->editable) &&
        copy_changed_graph(model, by_arcs, *twin) != HLG_OK) {
        hlg_sssp_destroy(*twin);
        *twin = NULL;
    }
    enter_phase(context, outer);
    return context->status;
}

/* The solver keeps its address, which the user may hold, and takes all else from a new one. */
hlg_status sssp_restore_graph(hlg_sssp *sssp, hlg_graph *original)
{
    hlg_sssp *spare;
    TRY(agree(sssp->context));
    TRY(hlg_sssp_create(original, NULL, &spare));
    hlg_sssp changed = *sssp;
    *sssp = *spare;
    sssp->is_read_only = changed.is_read_only;
    *spare = changed;
    hlg_sssp_destroy(spare);
    return HLG_OK;
}

void sssp_read_distances(hlg_sssp *sssp, local_index *rows, int64_t count, double *distances)
{
    sssp_engine *engine = sssp->engine;
    if (count == 0)
        return;
    row_set at = {staging_upload(&engine->memory, &engine->indices, rows, count, sizeof *rows),
                  count};
    engine_read_words(engine, engine->search.problem.distances, at, distances);
}

/* Gives the lists room for `most` arcs, and leaves them empty. Returns false after a failure. */
static bool reserve_arcs(pool *owner, arc_lists *arcs, int64_t most)
{
    arcs->heads.count = arcs->tails.count = arcs->weights.count = 0;
    EXTEND(owner, &arcs->heads, local_index, most);
    EXTEND(owner, &arcs->tails, local_index, most);
    EXTEND(owner, &arcs->weights, double, most);
    arcs->heads.count = arcs->tails.count = arcs->weights.count = 0;
    return !failed(owner->context);
}

/* There must be room for the arc, even if it is not kept. */
ALWAYS_INLINE void list_arc(arc_lists *arcs, int64_t head, local_index tail, double weight,
                            bool kept)
{
    int64_t at = arcs->heads.count;
    ((local_index *)arcs->heads.items)[at] = (local_index)head;
    ((local_index *)arcs->tails.items)[at] = tail;
    ((double *)arcs->weights.items)[at] = weight;
    arcs->heads.count += kept && weight < INFINITY;
}

/* In an undirected graph a vertex's own row mirrors the arcs into it, and has their weights in one
 * cache line instead of one each. */
static bool has_mirror_row(const hlg_graph *graph, local_index column)
{
    return !graph->directed && column < graph->local.rows;
}

static void list_stored_arcs(const hlg_sssp *sssp, const local_index *columns, int64_t count,
                             arc_lists *arcs)
{
    const csr rows = sssp->graph->local;
    const double *weights = rows.weights.values;
    const inward_arcs *inward = &sssp->engine->inward;
    for (int64_t i = 0; i < count; i++) {
        local_index column = columns[i];
        local_index soon = columns[LESSER(i + HEADS_AHEAD, count - 1)];
        if (has_mirror_row(sssp->graph, soon)) {
            PREFETCH(&rows.targets[rows.offsets[soon]]);
            PREFETCH(&weights[rows.offsets[soon]]);
            PREFETCH(&weights[rows.offsets[soon + 1]]);
        }
        if (has_mirror_row(sssp->graph, column))
            for (int64_t arc = rows.offsets[column]; arc < rows.offsets[column + 1]; arc++)
                list_arc(arcs, i, rows.targets[arc], weights[arc], rows.targets[arc] < rows.rows);
        else if (column != NO_LOCAL_INDEX)
            for (int64_t at = inward->offsets[column]; at < inward->offsets[column + 1]; at++)
                list_arc(arcs, i, inward->tails[at], inward_weight(&rows, inward, at), true);
    }
}

static void list_pending_arcs(const hlg_sssp *sssp, const key_value *heads, int64_t count,
                              arc_lists *arcs)
{
    const hlg_graph *graph = sssp->graph;
    const pending_arc *pending = sssp->pending.items;
    for (const pending_arc *arc = pending; arc < pending + sssp->pending.count; arc++) {
        int64_t at = count_below(heads, count, arc->head);
        if (graph_owns(graph, arc->tail) && at < count && heads[at].key == arc->head)
            list_arc(arcs, heads[at].value, (local_index)(arc->tail - graph->layout.first),
                     arc->weight, true);
    }
}

void sssp_list_arcs_into(const hlg_sssp *sssp, const global_index *heads, int64_t count,
                         pool *owner, arc_lists *arcs)
{
    const hlg_graph *graph = sssp->graph;
    pool scratch = pool_open(sssp->context);
    local_index *columns = TAKE(&scratch, local_index, count);
    const key_value *sorted =
        sssp->pending.count > 0 ? sorted_positions(&scratch, heads, count) : NULL;
    int64_t most = sssp->pending.count;
    for (int64_t i = 0; columns && i < count; i++) {
        local_index column = columns[i] = graph_owns(graph, heads[i])
                                              ? (local_index)(heads[i] - graph->layout.first)
                                              : layout_local_index(&graph->layout, heads[i]);
        const int64_t *offsets =
            has_mirror_row(graph, column) ? graph->local.offsets : sssp->engine->inward.offsets;
        most += column == NO_LOCAL_INDEX ? 0 : offsets[column + 1] - offsets[column];
    }
    if (reserve_arcs(owner, arcs, most)) {
        list_stored_arcs(sssp, columns, count, arcs);
        if (sorted)
            list_pending_arcs(sssp, sorted, count, arcs);
    }
    arcs->tails.count = arcs->weights.count = arcs->heads.count;
    pool_close(&scratch);
}
