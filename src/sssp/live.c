/* What a simulation needs of solvers whose graph keeps changing: a second solver on the changed
 * graph, the way back to the original graph, and a few distances without all the others. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "core/device.h"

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
    hlg_context *context = sssp->context;
    sssp_engine *engine = sssp->engine;
    if (count == 0)
        return;
    double *found = context->device->is_host
                        ? distances
                        : staging_reserve(&engine->memory, &engine->words, count, sizeof *found);
    context->device->gather(
        context, found, engine->search.problem.distances,
        staging_upload(&engine->memory, &engine->indices, rows, count, sizeof *rows), count);
    if (found != distances)
        context->device->download(context, distances, found, (size_t)count * sizeof *found);
}
