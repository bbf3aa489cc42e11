/* The tree of shortest paths. Parents are derived from the final distances d, because writing them
 * during the search would depend on the order of relaxations, and could form cycles at weight 0.
 *
 *     parent[v] = the least id u with an arc (u, v) of weight w, d[u] + w = d[v] and d[u] < d[v]
 *
 * A vertex has no such u if it is reached only over arcs with d[u] + w = d[u]; flat.c finds its
 * parent. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "sssp/answer_math.h"

static hlg_status derive_parents(hlg_sssp *sssp, pool *scratch)
{
    hlg_context *context = sssp->context;
    hlg_graph *graph = sssp->graph;
    const sssp_problem *solved = &sssp->engine->search.problem;
    int64_t rows = graph->local.rows;
    int64_t columns = solved->graph.columns;
    tree_problem tree = {.graph = solved->graph, .distances = solved->distances};
    tree.first_id = graph->smallest_id + graph->layout.first;
    tree.horizon = sssp->engine->pulled ? sssp->engine->beyond.horizon : INFINITY;
    /* A vertex that has pulled its distance may find its parent among the ghosts. */
    tree.ids = sssp->engine->pulled
                   ? graph_device_ids(graph, scratch)
                   : pool_to_device(scratch, graph->layout.ids, rows, sizeof *tree.ids);
    tree.parents = TAKE_DEVICE(&sssp->answer, int64_t, columns);
    if (sssp_may_have_flat_arcs(graph))
        tree.hops = TAKE_DEVICE(scratch, double, columns);
    halo_link *link = &sssp->engine->link;
    TRY(agree(context));

    context->device->fill(context, tree.parents, columns, INT64_MAX);
    if (tree.hops)
        context->device->fill(context, tree.hops, columns, UNREACHED_BITS);
    if (solved->taken) {
        TRY(claim_over_cold_arcs(sssp->engine, &tree));
    } else {
        halo_update(link, solved->distances);
        sssp->engine->search.kernels->claim_parents(context, &tree);
        halo_reduce_min(link, tree.parents);
    }
    bool needs_hops = false;
    if (tree.hops) {
        run_zero_word(context, over_items(sssp->sources.count),
                      &(answer_job){.rows = sssp->sources.rows, .words = tree.hops});
        halo_reduce_min(link, tree.hops);
        TRY(claim_over_flat_arcs(graph, &tree, &needs_hops));
    }
    sssp->hops = needs_hops ? pool_adopt(&sssp->answer, scratch, tree.hops) : NULL;
    answer_job finishing = {.tree = tree, .rows = sssp->sources.rows};
    run_orphan_unreached(context, over_items(rows), &finishing);
    run_root_source(context, over_items(sssp->sources.count), &finishing);
    context->device->wait(context);
    TRY(agree(context));
    sssp->device_parents = tree.parents;
    return HLG_OK;
}

hlg_status sssp_derive_parents(hlg_sssp *sssp)
{
    if (sssp->device_parents)
        return HLG_OK;
    phase outer = enter_phase(sssp->context, PHASE_PARENTS);
    pool scratch = pool_open(sssp->context);
    hlg_status status = sssp->pending.count > 0 ? engine_rebuild(sssp, NULL, 0) : HLG_OK;
    if (status == HLG_OK && sssp->engine->is_local)
        status = touched_derive_parents(sssp);
    if (status == HLG_OK && !sssp->device_parents)
        status = derive_parents(sssp, &scratch);
    pool_close(&scratch);
    enter_phase(sssp->context, outer);
    return status;
}

hlg_status sssp_need_parents(hlg_sssp *sssp)
{
    if (sssp->parents)
        return HLG_OK;
    TRY(sssp_derive_parents(sssp));
    int64_t *copy =
        pool_to_host(&sssp->answer, sssp->device_parents, sssp->graph->local.rows, sizeof *copy);
    TRY(agree(sssp->context));
    sssp->parents = copy;
    return HLG_OK;
}
