/* Creating and destroying a solver, and solving from sources. */
#include "sssp/private.h"

#include <float.h>
#include <stdlib.h>

#include "comm/collective.h"
#include "comm/public_call.h"
#include "core/device.h"
#include "core/options.h"

enum { OPTION_CUTOFF, OPTION_ORIGINS };
static const hlg_option OPTIONS[] = {
    [OPTION_CUTOFF] = OPTION("cutoff", "D", "leave the vertices farther than this unreached"),
    [OPTION_ORIGINS] = SWITCH("origins", "also write the source that each path starts from"),
};
static const hlg_option_group SSSP_OPTIONS = OPTION_GROUP("sssp", OPTIONS);

const hlg_option_group *const SSSP_CREATE_GROUPS[] = {&SSSP_OPTIONS, NULL};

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
    double cutoff = option_distance(context, options, &OPTIONS[OPTION_CUTOFF]);
    bool origins = option_switch(context, options, &OPTIONS[OPTION_ORIGINS]);
    graph_require_edges(graph);
    sssp_check_weight(graph, graph->weight_profile.most);
    hlg_sssp *sssp = *result = take_handle(context, sizeof *sssp);
    if (!sssp)
        return context->status;
    *sssp = (hlg_sssp){
        .graph = graph, .context = context, .default_cutoff = cutoff, .writes_origins = origins};
    sssp->memory = sssp->query = sssp->answer = sssp->pending_work.memory = pool_open(context);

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
    pool_close(&sssp->pending_work.memory);
    pool_close(&sssp->memory);
    free(sssp);
}

void sssp_forget_answer(hlg_sssp *sssp)
{
    pool_close(&sssp->answer);
    engine_close(sssp->retired);
    sssp->retired = NULL;
    sssp->distances = NULL;
    sssp->parents = sssp->origins = sssp->device_parents = NULL;
    sssp->hops = NULL;
    sssp->reached = (reached_list){0};
    sssp->path = (list){0};
}

/* Finds this rank's vertices among ids[count], and returns them in increasing order. Their copy on
 * the device goes into a buffer that is kept, since a GPU's allocations cost more than a small
 * search. */
static const local_index *place_ids(hlg_sssp *sssp, const int64_t *ids, int64_t count,
                                    staging_buffer *buffer, row_set *placed)
{
    local_index *rows = graph_find_all(sssp->graph, &sssp->query, ids, count, &placed->count);
    if (rows)
        qsort(rows, (size_t)placed->count, sizeof *rows, compare_local_indices);
    placed->rows = staging_upload(&sssp->memory, buffer, rows, placed->count, sizeof *rows);
    if (placed->count == 0)
        placed->rows = NULL;
    return rows;
}

static hlg_status pose_query(hlg_sssp *sssp, const int64_t *sources, int64_t count, double cutoff,
                             const int64_t *targets, int64_t target_count)
{
    if (count < 1)
        return fail(sssp->context, HLG_BAD_INPUT, "shortest paths need at least one source");
    if (!(cutoff >= 0))
        return fail(sssp->context, HLG_BAD_INPUT,
                    "the cutoff cannot be %g; give 0 or more, or infinity for none", cutoff);
    TRY(graph_require_ids(sssp->graph, sources, count, "source"));
    TRY(graph_require_ids(sssp->graph, targets, target_count, "target"));
    sssp->cutoff = cutoff + 0.0; /* This turns -0 into 0. */
    sssp->target_count = target_count;
    place_ids(sssp, targets, target_count, &sssp->target_buffer, &sssp->targets);
    const local_index *rows = place_ids(sssp, sources, count, &sssp->source_buffer, &sssp->sources);
    sssp->starts = TAKE(&sssp->query, relaxation, sssp->sources.count);
    for (int64_t i = 0; sssp->starts && i < sssp->sources.count; i++)
        sssp->starts[i] = (relaxation){sssp->graph->layout.first + rows[i], 0};
    return agree(sssp->context);
}

hlg_status sssp_solve_within(hlg_sssp *sssp, const int64_t *sources, int64_t count, double cutoff,
                             const int64_t *targets, int64_t target_count)
{
    hlg_context *context = sssp->context;
    sssp_forget_answer(sssp);
    pool_close(&sssp->query);
    sssp->solved = false;
    TRY(pose_query(sssp, sources, count, cutoff, targets, target_count));

    phase outer = enter_phase(context, PHASE_SOLVE);
    sssp->solved = sssp_solve_afresh(sssp) == HLG_OK;
    enter_phase(context, outer);
    return context->status;
}

hlg_status sssp_solve(hlg_sssp *sssp, const int64_t *sources, int64_t count)
{
    return sssp_solve_within(sssp, sources, count, sssp->default_cutoff, NULL, 0);
}

hlg_status hlg_sssp_solve(hlg_sssp *sssp, const int64_t *sources, int64_t count)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, is_array(sources, count) && !sssp->is_read_only);
    return sssp_solve(sssp, sources, count);
}

hlg_status hlg_sssp_solve_within(hlg_sssp *sssp, const int64_t *sources, int64_t count,
                                 double cutoff, const int64_t *targets, int64_t target_count)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout,
                  is_array(sources, count) && is_array(targets, target_count) &&
                      !sssp->is_read_only);
    return sssp_solve_within(sssp, sources, count, cutoff, targets, target_count);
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
