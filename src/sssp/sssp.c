/* Creating and destroying a solver, and solving from sources. */
#include "sssp/private.h"

#include <float.h>
#include <stdlib.h>

#include "comm/collective.h"
#include "comm/public_call.h"
#include "core/device.h"
#include "core/options.h"

const hlg_option_group *const SSSP_CREATE_GROUPS[] = {NULL};

static const double LARGEST_DISTANCE = 1e299;

hlg_status sssp_check_weight(const hlg_graph *graph, double weight)
{
    if (weight <= LARGEST_DISTANCE / (double)graph->vertices)
        return HLG_OK;
    return fail(graph->context, HLG_BAD_INPUT,
                "with a weight of %g a distance could overflow; scale the weights down", weight);
}

bool sssp_may_have_flat_arcs(const hlg_graph *graph)
{
    const weight_profile *weights = &graph->weight_profile;
    return weights->least <= weights->most * (double)graph->vertices * DBL_EPSILON;
}

hlg_status hlg_sssp_create(hlg_graph *graph, const hlg_options *options, hlg_sssp **result)
{
    CLEAR_RESULT(result);
    BEGIN_CALL_ON(graph, graph->layout, result != NULL);
    hlg_context *context = graph->context;
    check_option_names(context, options, SSSP_CREATE_GROUPS);
    graph_require_edges(graph);
    sssp_check_weight(graph, graph->weight_profile.most);
    hlg_sssp *sssp = *result = take_handle(context, sizeof *sssp);
    if (!sssp)
        return context->status;
    *sssp = (hlg_sssp){.graph = graph, .context = context};
    sssp->memory = sssp->query = sssp->answer = pool_open(context);

    phase outer = enter_phase(context, PHASE_PREPARE);
    if (engine_open(graph, false, &sssp->engine) != HLG_OK) {
        hlg_sssp_destroy(sssp);
        *result = NULL;
    }
    enter_phase(context, outer);
    return context->status;
}

void hlg_sssp_destroy(hlg_sssp *sssp)
{
    if (!sssp)
        return;
    sssp_forget_answer(sssp);
    engine_close(sssp->engine);
    pool_close(&sssp->query);
    pool_close(&sssp->memory);
    free(sssp);
}

void sssp_forget_answer(hlg_sssp *sssp)
{
    pool_close(&sssp->answer);
    engine_close(sssp->retired);
    sssp->retired = NULL;
    sssp->distances = NULL;
    sssp->parents = sssp->device_parents = NULL;
    sssp->hops = NULL;
    sssp->path = (list){0};
}

static hlg_status place_sources(hlg_sssp *sssp, const int64_t *ids, int64_t count)
{
    if (count < 1)
        return fail(sssp->context, HLG_BAD_INPUT, "shortest paths need at least one source");
    TRY(graph_require_ids(sssp->graph, ids, count, "source"));
    sssp->sources = graph_find_all(sssp->graph, &sssp->query, ids, count, &sssp->source_count);
    if (sssp->sources)
        qsort(sssp->sources, (size_t)sssp->source_count, sizeof *sssp->sources,
              compare_local_indices);
    sssp->device_sources =
        pool_to_device(&sssp->query, sssp->sources, sssp->source_count, sizeof(local_index));
    sssp->zeros = TAKE_DEVICE(&sssp->query, double, sssp->source_count);
    sssp->context->device->fill(sssp->context, sssp->zeros, sssp->source_count, 0);
    return agree(sssp->context);
}

void sssp_zero_at_sources(hlg_sssp *sssp, double *words)
{
    sssp->context->device->scatter_min(sssp->context, words, sssp->device_sources, sssp->zeros,
                                       sssp->source_count);
}

hlg_status hlg_sssp_solve(hlg_sssp *sssp, const int64_t *sources, int64_t count)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, is_array(sources, count) && !sssp->is_read_only);
    return sssp_solve(sssp, sources, count);
}

hlg_status sssp_solve(hlg_sssp *sssp, const int64_t *sources, int64_t count)
{
    hlg_context *context = sssp->context;
    sssp_forget_answer(sssp);
    pool_close(&sssp->query);
    sssp->solved = false;
    TRY(place_sources(sssp, sources, count));

    phase outer = enter_phase(context, PHASE_SOLVE);
    sssp->solved = sssp_solve_afresh(sssp) == HLG_OK;
    enter_phase(context, outer);
    return context->status;
}

void sssp_make_read_only(hlg_sssp *sssp)
{
    sssp->is_read_only = true;
}

sssp_view sssp_view_of(const hlg_sssp *sssp)
{
    return (sssp_view){sssp->graph, sssp->distances, sssp->parents};
}

hlg_status sssp_require_solved(hlg_sssp *sssp)
{
    return sssp->solved ? HLG_OK
                        : fail(sssp->context, HLG_BAD_INPUT, "no shortest paths have been solved");
}

hlg_status sssp_need_distances(hlg_sssp *sssp)
{
    if (sssp->distances)
        return HLG_OK;
    double *copy = pool_to_host(&sssp->answer, sssp->engine->search.problem.distances,
                                sssp->graph->local.rows, sizeof(double));
    TRY(agree(sssp->context));
    sssp->distances = copy;
    return HLG_OK;
}
