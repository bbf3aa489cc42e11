/* Local searches, which cost what they touch. A search with a cutoff or targets lists each row when
 * it first gives it a distance. If that list holds them all, the search was local, and the list
 * stands in for the whole graph: in totalling the distances, in deriving the parents, and in
 * resetting both for the next search.
 *
 * Only a rank's own rows are listed. Its ghosts are far fewer than those, and are handled whole. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "sssp/answer_math.h"
#include "sssp/touched_math.h"

/* A cache line holds the distances of so many rows. With more than one touched in each, a pass over
 * all rows is as quick as one over the list. */
enum { ROWS_PER_TOUCHED = 8, LEAST_CAPACITY = 64 };

touched_list touched_list_take(pool *owner, int64_t rows)
{
    touched_list touched = {.capacity = LEAST_CAPACITY + rows / ROWS_PER_TOUCHED};
    touched.rows = TAKE_DEVICE(owner, local_index, touched.capacity);
    touched.count = TAKE_DEVICE(owner, int64_t, 1);
    return touched;
}

row_set touched_rows(const sssp_engine *engine)
{
    const sssp_problem *problem = &engine->search.problem;
    return engine->is_local ? (row_set){problem->touched.rows, engine->touched_count}
                            : (row_set){NULL, problem->graph.rows};
}

/* Makes room for the parents of a search of the whole graph. */
static void drop_local_parents(sssp_engine *engine)
{
    pool_drop(&engine->memory, engine->local_parents);
    pool_drop(&engine->memory, engine->local_ids);
    engine->local_ids = engine->local_parents = NULL;
}

void touched_reset(sssp_engine *engine)
{
    hlg_context *context = engine->graph->context;
    const sssp_problem *problem = &engine->search.problem;
    int64_t filled_from = engine->is_local ? problem->graph.rows : 0;
    if (engine->is_local)
        run_forget_row(context, over_items(engine->touched_count),
                       &(touched_job){.tree.parents = engine->local_parents,
                                      .rows = problem->touched.rows,
                                      .distances = problem->distances});
    else
        drop_local_parents(engine);
    context->device->fill(context, problem->distances + filled_from,
                          problem->graph.columns - filled_from, UNREACHED_BITS);
    context->device->fill(context, problem->touched.count, 1, 0);
    engine->is_local = false;
}

hlg_status touched_finish(sssp_engine *engine)
{
    hlg_context *context = engine->graph->context;
    const touched_list *touched = &engine->search.problem.touched;
    engine->touched_count = download_word(context, touched->count);
    int64_t holds_all =
        engine->search.limits.lists_touched && engine->touched_count <= touched->capacity;
    TRY(agree_on_minima(context, &holds_all, 1));
    engine->is_local = holds_all;
    if (!holds_all)
        drop_local_parents(engine);
    return HLG_OK;
}

/* Collective. The first local search that needs parents pays for this pass over all rows. */
static hlg_status need_local_parents(sssp_engine *engine)
{
    const hlg_graph *graph = engine->graph;
    hlg_context *context = graph->context;
    int64_t columns = engine->search.problem.graph.columns;
    if (engine->local_parents)
        return HLG_OK;
    engine->local_ids =
        pool_to_device(&engine->memory, graph->layout.ids, graph->local.rows, sizeof(int64_t));
    engine->local_parents = TAKE_DEVICE(&engine->memory, int64_t, columns);
    context->device->fill(context, engine->local_parents, columns, -1);
    context->device->wait(context);
    if (agree(context) != HLG_OK)
        drop_local_parents(engine);
    return context->status;
}

/* Collective. */
static void claim_over_halo(sssp_engine *engine, const touched_job *job)
{
    hlg_context *context = engine->graph->context;
    const csr *graph = &job->tree.graph;
    int64_t count = engine->touched_count;
    context->device->fill(context, job->tree.parents + graph->rows, graph->columns - graph->rows,
                          UNCLAIMED);
    halo_update(&engine->link, engine->search.problem.distances);
    int64_t arcs = counts_to_offsets(context, job->starts, count);
    run_claim_along_arc(context, over_entries(job->starts, count, arcs), job);
    halo_reduce_min(&engine->link, job->tree.parents);
}

/* The rule is that of tree.c. */
hlg_status touched_derive_parents(hlg_sssp *sssp)
{
    hlg_context *context = sssp->context;
    sssp_engine *engine = sssp->engine;
    const sssp_problem *solved = &engine->search.problem;
    pass_range touched = over_items(engine->touched_count);
    TRY(need_local_parents(engine));
    touched_job job = {.tree = {.graph = solved->graph,
                                .distances = solved->distances,
                                .horizon = INFINITY,
                                .ids = engine->local_ids,
                                .first_id = sssp->graph->smallest_id + solved->first,
                                .parents = engine->local_parents},
                       .rows = solved->touched.rows,
                       .limits = engine->search.limits};
    job.starts = staging_reserve(&engine->memory, &engine->words, touched.end + 1, sizeof(int64_t));
    TRY(agree(context));
    run_open_row(context, touched, &job);
    if (solved->taken)
        TRY(claim_over_cold_arcs(engine, &job.tree));
    else
        claim_over_halo(engine, &job);
    run_root_source(context, over_items(sssp->sources.count),
                    &(answer_job){.tree = job.tree, .rows = sssp->sources.rows});
    int64_t has_all = run_count_unclaimed(context, touched, &job).sums[0] == 0;
    context->device->wait(context);
    TRY(agree_on_minima(context, &has_all, 1));
    if (has_all)
        sssp->device_parents = engine->local_parents;
    return HLG_OK;
}
