/* The tree of shortest paths. Parents are derived from the final distances d, because writing them
 * during the search would depend on the order of relaxations, and could form cycles at weight 0.
 *
 *     parent[v] = the least id u with an arc (u, v) of weight w, d[u] + w = d[v] and d[u] < d[v]
 *
 * A vertex has no such u if it is reached only over flat arcs, those with d[u] + w = d[u]. A second
 * run of the search then counts the hops over flat arcs from the vertices that have a parent, and
 * the same rule is applied to those counts. So the parents form a tree even round cycles of weight
 * 0. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "sssp/answer_math.h"

/* Collective. Builds a device graph, with all weights 1, of the flat arcs into vertices that have
 * no parent. */
static hlg_status gather_flat_arcs(hlg_sssp *sssp, const tree_problem *tree, pool *scratch,
                                   csr *flat)
{
    hlg_context *context = sssp->context;
    const device *on = context->device;
    int64_t rows = tree->graph.rows;
    *flat = (csr){.rows = rows, .columns = tree->graph.columns};
    flat->offsets = TAKE_DEVICE(scratch, int64_t, rows + 2);
    TRY(agree(context));

    int64_t *cursors = flat->offsets + 1; /* Each ends as the start of the next row. */
    on->fill(context, flat->offsets, rows + 2, 0);
    sssp->engine->search.kernels->collect_flat_arcs(context, tree, cursors, NULL);
    on->scan(context, cursors, rows + 1);
    on->download(context, &flat->arcs, cursors + rows, sizeof flat->arcs);
    flat->targets = TAKE_DEVICE(scratch, local_index, flat->arcs);
    sssp->engine->search.kernels->collect_flat_arcs(context, tree, cursors, flat->targets);
    return agree(context);
}

/* Collective. */
static hlg_status claim_over_flat_arcs(hlg_sssp *sssp, tree_problem tree, pool *scratch)
{
    hlg_context *context = sssp->context;
    halo_link *link = &sssp->engine->link;
    sssp_zero_at_sources(sssp, tree.hops);
    halo_reduce_min(link, tree.hops);
    halo_update(link, tree.hops);
    context->device->wait(context);

    csr flat;
    sssp_search hop_search;
    TRY(gather_flat_arcs(sssp, &tree, scratch, &flat));
    if (sum_over_ranks(context, flat.arcs) == 0)
        return HLG_OK;
    sssp->hops = pool_adopt(&sssp->answer, scratch, tree.hops);
    TRY(search_open(scratch, &flat, &sssp->graph->layout.halo, tree.hops, 1, &hop_search));
    TRY(search_settle(&hop_search));
    halo_update(link, tree.hops);

    tree.graph = flat;
    tree.distances = tree.hops;
    tree.hops = NULL;
    tree.cutoff = INFINITY;
    sssp->engine->search.kernels->claim_parents(context, &tree);
    return HLG_OK;
}

static hlg_status derive_parents(hlg_sssp *sssp, pool *scratch)
{
    hlg_context *context = sssp->context;
    hlg_graph *graph = sssp->graph;
    const sssp_problem *solved = &sssp->engine->search.problem;
    int64_t rows = graph->local.rows;
    int64_t columns = graph->local.columns;
    tree_problem tree = {.graph = solved->graph, .distances = solved->distances};
    tree.first_id = graph->smallest_id + graph->layout.first;
    tree.cutoff = sssp->engine->pulled ? sssp->engine->beyond.cutoff : INFINITY;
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
    halo_update(link, solved->distances);
    sssp->engine->search.kernels->claim_parents(context, &tree);
    if (tree.hops)
        TRY(claim_over_flat_arcs(sssp, tree, scratch));
    halo_reduce_min(link, tree.parents);
    answer_job finishing = {.tree = tree, .sources = sssp->device_sources};
    run_orphan_unreached(context, over_items(rows), &finishing);
    run_root_source(context, over_items(sssp->source_count), &finishing);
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
    if (status == HLG_OK)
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
