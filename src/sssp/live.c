/* What a simulation needs of solvers whose graph keeps changing: a second solver on the changed
 * graph, the way back to the original graph, and a few distances without all the others. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "core/device.h"

static void replace_engine(hlg_sssp *sssp, sssp_engine *engine)
{
    sssp_forget_answer(sssp);
    engine_close(sssp->engine);
    sssp->engine = engine;
    sssp->graph = engine->graph;
    sssp->pending.count = 0;
    sssp->solved = false;
}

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
    replace_engine(twin, engine);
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

hlg_status sssp_restore_graph(hlg_sssp *sssp, hlg_graph *original)
{
    sssp_engine *engine;
    phase outer = enter_phase(sssp->context, PHASE_PREPARE);
    if (engine_open(original, false, &engine) == HLG_OK)
        replace_engine(sssp, engine);
    enter_phase(sssp->context, outer);
    return sssp->context->status;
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
