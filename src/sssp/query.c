/* Answering one query: a search from its sources, within its cutoff and up to its targets.
 *
 * The kernels store no distance past the cutoff, so the queue runs dry there by itself. Targets
 * lower the cutoff. Once they all have a tentative distance, the greatest of those bounds the true
 * distance of the farthest target, and it equals that distance when the search ends. What has been
 * stored past it by then is dropped, so the result does not depend on the order of the work.
 *
 * The kernels know neither the targets nor the pending arcs (pending.c). The search therefore goes
 * in steps, and the host looks at both in the pauses. A step is a fixed share of the work before
 * it, so the pauses are few, and only that share can be done in vain. When a pending arc has given
 * a shorter path, more are likely to follow, and the steps start short again. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "sssp/answer_math.h"

enum {
    WORK_PER_STEP = 4, /* A step is as long as the work before it, divided by this. */
    /* So many arcs take about as long as an empty pause on one CPU rank. */
    SHORTEST_STEP = 32,
    /* A pause examines so many targets or pending arcs in the time that one arc is relaxed. */
    EXAMINED_PER_ARC = 2,
};

search_limits query_limits(const hlg_sssp *sssp)
{
    search_limits limits = no_limits();
    limits.cutoff = sssp->cutoff;
    limits.lightest = sssp->graph->weight_profile.least;
    return limits;
}

/* Collective. */
static hlg_status lower_to_farthest_target(hlg_sssp *sssp, double *cutoff)
{
    if (sssp->target_count == 0)
        return HLG_OK;
    answer_job job = {.tree.distances = sssp->engine->search.problem.distances,
                      .rows = sssp->targets.rows};
    tally farthest = run_find_farthest(sssp->context, over_items(sssp->targets.count), &job);
    TRY(agree_on_minima(sssp->context, farthest.minima, 1));
    *cutoff = fmin(*cutoff, double_of(-farthest.minima[0]));
    return HLG_OK;
}

/* Returns a number of arcs that takes about as long as a pause. */
static int64_t shortest_step(const hlg_sssp *sssp)
{
    const hlg_context *context = sssp->context;
    int64_t examined = sssp->target_count + sssp->pending.count;
    int64_t least = context->device->is_host ? SHORTEST_STEP : context->tuning.block_frontier;
    return examined == 0 ? NO_PAUSE : least + examined / EXAMINED_PER_ARC;
}

hlg_status search_in_steps(hlg_sssp *sssp, int64_t allowance)
{
    sssp_search *search = &sssp->engine->search;
    search_limits *limits = &search->limits;
    int64_t undisturbed = 0; /* The work since a pending arc last gave a shorter path. */
    do {
        limits->allowance =
            LESSER(GREATER(shortest_step(sssp), undisturbed / WORK_PER_STEP), allowance);
        allowance -= limits->allowance;
        TRY(search_resume(search));
        TRY(lower_to_farthest_target(sssp, &limits->cutoff));
        bool improved;
        TRY(pending_relax(sssp, &improved));
        undisturbed = improved ? 0 : undisturbed + limits->allowance;
        if (improved)
            search->least_pending = 0;
    } while (search->least_pending < limits->band.horizon && allowance > 0);
    return HLG_OK;
}

static void start_from_sources(hlg_sssp *sssp, bool may_stay_local)
{
    sssp_engine *engine = sssp->engine;
    sssp_search *search = &engine->search;
    search_limits limits = query_limits(sssp);
    limits.lists_touched = may_stay_local;
    search_start(search, engine->is_local, limits);
    touched_reset(engine);
    if (search->relay) {
        relay_start(search->relay, 0);
        relay_empty_cache(search->relay, may_stay_local);
    }
    int64_t count = sssp->sources.count;
    search->kernels->receive(
        search->state,
        staging_upload(&engine->memory, &engine->words, sssp->starts, count, sizeof(relaxation)),
        count);
}

hlg_status sssp_solve_afresh(hlg_sssp *sssp)
{
    hlg_context *context = sssp->context;
    sssp_engine *engine = sssp->engine;
    bool is_limited = sssp->cutoff < INFINITY || sssp->target_count > 0;
    start_from_sources(sssp, is_limited);
    TRY(horizon_search(sssp));
    if (!is_limited)
        return HLG_OK;
    TRY(touched_finish(engine));
    row_set touched = touched_rows(engine);
    run_drop_past_cutoff(context, over_items(touched.count),
                         &(answer_job){.rows = touched.rows,
                                       .words = engine->search.problem.distances,
                                       .cutoff = engine->search.limits.cutoff});
    context->device->wait(context);
    return agree(context);
}
