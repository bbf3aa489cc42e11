/* Parents for the vertices that are reached only over flat arcs, those with d[u] + w = d[u] = d[v].
 *
 * The flat arcs are gathered into a graph with a halo of its own, and with weights of 1. A second
 * search counts the hops in it from the vertices that have a parent, and the rule of tree.c is
 * applied to those counts. So the parents form a tree even round cycles of weight 0. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "sssp/flat_math.h"

/* Collective. Sets job->flat to the arcs whose weights vanish in their tails' distances. */
static hlg_status gather_arcs(const hlg_graph *graph, flat_job *job, halo *ghosts, pool *owner)
{
    hlg_context *context = graph->context;
    const int64_t *starts = graph->layout.starts;
    pool scratch = pool_open(context);
    csr *flat = &job->flat;
    *flat = (csr){.rows = job->graph.rows,
                  .offsets = TAKE_DEVICE_ZEROED(owner, int64_t, job->graph.rows + 2)};
    TRY(agree(context));
    job->map = halo_to_map(&scratch, starts, &graph->layout.halo);
    run_collect_absorbed_arc(context, over_arcs(&job->graph), job);
    flat->arcs = counts_to_offsets(context, flat->offsets + 1, flat->rows);
    job->heads = take_indices(owner, graph->vertices, flat->arcs);
    run_collect_absorbed_arc(context, over_arcs(&job->graph), job);

    column_map map = map_of_range(context, starts);
    map_add_ghosts(&scratch, &map, job->heads, flat->arcs);
    flat->columns = flat->rows + map.ghost_count;
    flat->targets =
        job->heads.wide ? TAKE_DEVICE(owner, local_index, flat->arcs) : job->heads.narrow;
    map_to_local(context, &map, job->heads, flat->arcs, flat->targets);
    context->device->wait(context);
    halo_build_from_map(owner, starts, &map, ghosts);
    pool_close(&scratch);
    *job = (flat_job){.flat = *flat};
    return context->status;
}

/* Returns a copy of the owned vertices' words, with room for the ghosts of the flat arcs. */
static void *widened(pool *owner, const csr *flat, const void *words, int64_t for_ghosts)
{
    hlg_context *context = owner->context;
    int64_t *copy = TAKE_DEVICE(owner, int64_t, flat->columns);
    context->device->fill(context, copy, flat->columns, for_ghosts);
    context->device->copy(context, copy, words, (size_t)flat->rows * sizeof *copy);
    return copy;
}

/* Collective. */
static hlg_status claim_by_hops(const hlg_graph *graph, const tree_problem *tree, flat_job job,
                                pool *scratch)
{
    hlg_context *context = graph->context;
    halo ghosts;
    TRY(gather_arcs(graph, &job, &ghosts, scratch));
    halo_link link = halo_link_open(scratch, &ghosts);
    double *distances = widened(scratch, &job.flat, tree->distances, UNREACHED_BITS);
    TRY(agree(context));
    halo_update(&link, distances);
    job.distances = distances;
    run_disarm_slack_arc(context, over_arcs(&job.flat), &job);
    context->device->wait(context);
    pool_drop(scratch, distances);

    double *hops = widened(scratch, &job.flat, tree->hops, UNREACHED_BITS);
    tree_problem by_hops = {.graph = job.flat,
                            .distances = hops,
                            .horizon = INFINITY,
                            .ids = tree->ids,
                            .first_id = tree->first_id};
    by_hops.parents = widened(scratch, &job.flat, tree->parents, INT64_MAX);
    sssp_search search;
    TRY(search_open(
        scratch,
        (sssp_problem){
            .graph = job.flat, .distances = hops, .base_width = 1, .hub_degree = INT64_MAX},
        &ghosts, &search));
    halo_update(&link, hops);
    context->device->wait(context);
    TRY(search_settle(&search));
    halo_update(&link, hops);
    search.kernels->claim_parents(context, &by_hops);
    halo_reduce_min(&link, by_hops.parents);
    size_t bytes = (size_t)job.flat.rows * sizeof *hops;
    context->device->copy(context, tree->parents, by_hops.parents, bytes);
    context->device->copy(context, tree->hops, hops, bytes);
    context->device->wait(context);
    return agree(context);
}

/* Collective. A GPU that has no room for the arcs may have none for the flat ones either. */
static hlg_status claim_on_host(const hlg_graph *graph, const tree_problem *tree, pool *scratch)
{
    hlg_context *context = graph->context;
    int64_t rows = graph->local.rows;
    tree_problem copy = {.ids = graph->layout.ids, .first_id = tree->first_id};
    copy.distances = pool_to_host(scratch, tree->distances, rows, sizeof *copy.distances);
    copy.hops = pool_to_host(scratch, tree->hops, rows, sizeof *copy.hops);
    copy.parents = pool_to_host(scratch, tree->parents, rows, sizeof *copy.parents);
    TRY(agree(context));
    pool on_host = pool_open(context);
    work_place before = begin_host_work(context, true);
    hlg_status status = claim_by_hops(
        graph, &copy, (flat_job){.graph = graph->local, .distances = copy.distances}, &on_host);
    pool_close(&on_host);
    end_host_work(context, before);
    TRY(status);
    context->device->upload(context, tree->hops, copy.hops, (size_t)rows * sizeof *copy.hops);
    context->device->upload(context, tree->parents, copy.parents,
                            (size_t)rows * sizeof *copy.parents);
    context->device->wait(context);
    return agree(context);
}

hlg_status claim_over_flat_arcs(const hlg_graph *graph, const tree_problem *tree, bool *were_needed)
{
    hlg_context *context = graph->context;
    flat_job job = {.graph = tree->graph, .distances = tree->distances, .hops = tree->hops};
    tally orphans = run_count_orphan(context, over_items(job.graph.rows), &job);
    context->device->wait(context);
    TRY(agree(context));
    *were_needed = sum_over_ranks(context, orphans.sums[0]) > 0;
    if (!*were_needed)
        return HLG_OK;
    pool scratch = pool_open(context);
    hlg_status status = graph->is_spilled ? claim_on_host(graph, tree, &scratch)
                                          : claim_by_hops(graph, tree, job, &scratch);
    pool_close(&scratch);
    return status;
}
