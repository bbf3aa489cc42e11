#include "clique/orientation.h"

#include "comm/collective.h"

/* Collective. Selects the arcs that lead to later vertices. */
static hlg_status select_arcs(const hlg_graph *graph, orient_job *job, int64_t *round_count,
                              pool *owner, pool *scratch)
{
    hlg_context *context = graph->context;
    int64_t *rounds = TAKE_DEVICE(scratch, int64_t, job->graph.columns);
    job->rounds = rounds;
    job->ids = graph->in_id_order ? NULL : graph_device_ids(graph, scratch);
    TRY(peel_cores(graph, job->ids, rounds, round_count));
    pool buffers = pool_open(context);
    halo_link link = halo_link_open(&buffers, &graph->layout.halo);
    job->later_arcs = selection_take(owner, job->graph.arcs);
    if (agree(context) == HLG_OK)
        halo_update(&link, rounds);
    run_select_later_arc(context, selecting(context, &job->later_arcs, over_arcs(&job->graph)),
                         job);
    context->device->wait(context);
    pool_close(&buffers);
    return agree(context);
}

/* Lists the roots, in the order of their rounds. */
static void order_roots(orientation *result, orient_job job, int64_t round_count, pool *owner,
                        pool *scratch)
{
    hlg_context *context = owner->context;
    pass_range rows = over_items(job.graph.rows);
    job.by_round = take_sort_arrays(scratch, rows.end, true);
    run_key_by_round(context, rows, &job);
    context->device->sort(context, &job.by_round, rows.end, bit_width((uint64_t)round_count));
    pool_drop(scratch, job.by_round.spare_keys);
    pool_drop(scratch, job.by_round.spare_values);
    job.by_round = (sort_arrays){.values = job.by_round.values};
    job.shapes = TAKE_DEVICE(context->device->is_host ? owner : scratch, root_shape, rows.end);
    result->longest_row = GREATER(-run_describe_root(context, rows, &job).minima[0], 0);
    result->roots = pool_to_host(owner, job.shapes, rows.end, sizeof *job.shapes);
}

static hlg_status orient(orientation *result, pool *owner, pool *scratch)
{
    const hlg_graph *graph = result->graph;
    hlg_context *context = graph->context;
    /* Only the tasks of maximal cliques hold earlier neighbours too. */
    pool *for_listing = result->mode == CLIQUE_MAXIMAL ? owner : scratch;
    orient_job job = {.graph = *graph_rows(graph),
                      .earlier_ghosts = (uint64_t)graph->layout.halo.ghost_starts[context->rank]};
    int64_t round_count = 0;
    TRY(select_arcs(graph, &job, &round_count, for_listing, scratch));
    result->edges = selection_count(context, &job.later_arcs);
    job.offsets = TAKE_DEVICE(owner, int64_t, job.graph.rows + 1);
    run_find_later_start(context, over_items(job.graph.rows + 1), &job);
    pool sorting = pool_open(context);
    order_roots(result, job, round_count, owner, &sorting);
    pool_close(&sorting);
    pool_drop(scratch, job.rounds);
    pool_drop(scratch, job.ids);
    job.rounds = job.ids = NULL;

    job.map = halo_to_map(for_listing, graph->layout.starts, &graph->layout.halo);
    job.rows = TAKE_DEVICE(owner, global_index, result->edges);
    run_pack_later_arcs(context, over_items(job.later_arcs.words), &job);
    result->made =
        result->mode == CLIQUE_MAXIMAL
            ? job
            : (orient_job){.map.first = job.map.first, .offsets = job.offsets, .rows = job.rows};
    context->device->wait(context);
    TRY(agree(context));
    result->longest_row = max_over_ranks(context, result->longest_row);
    return HLG_OK;
}

/* Collective. Whether every GPU can hold the graph and its orientation, and as much again for the
 * search. */
static bool fits_the_gpus(const hlg_graph *graph)
{
    const csr *rows = &graph->local;
    size_t arc_bytes = 5 + (graph->on_device.offsets ? 0 : 4 + weight_bytes(rows->weights.kind));
    size_t bytes = arc_bytes * (size_t)rows->arcs + 64 * (size_t)rows->columns;
    return min_over_ranks(graph->context,
                          !graph->is_spilled && 2 * bytes <= device_memory_left(graph->context));
}

/* Collective. Gives the GPU an orientation that the host has made. The rows are spilled if they
 * would leave the search less than a quarter of the memory, or too little for its largest task. */
static void hand_to_gpu(orientation *result, pool *owner)
{
    hlg_context *context = owner->context;
    result->offsets =
        pool_to_device(owner, result->offsets, result->graph->local.rows + 1, sizeof(int64_t));
    double left = (double)device_memory_left(context);
    double task =
        16.0 * (double)(context->tuning.piece_bytes + result->longest_row * result->longest_row);
    result->is_spilled =
        max_over_ranks(context, 8 * (double)result->edges + GREATER(left / 4, task) > left &&
                                    result->edges > result->longest_row * result->longest_row);
    result->rows = result->is_spilled ? pool_spill(owner, result->made.rows)
                                      : pool_to_device(owner, result->made.rows, result->edges,
                                                       sizeof(global_index));
}

hlg_status orient_graph(hlg_graph *graph, clique_mode mode, pool *owner, orientation *result)
{
    hlg_context *context = graph->context;
    int64_t rows = graph->local.rows;
    *result = (orientation){.graph = graph, .mode = mode};
    TRY(graph_need_halo(graph));
    result->on_host = !context->device->is_host && !fits_the_gpus(graph);
    TRY(result->on_host ? graph_leave_device(graph) : graph_need_device_rows(graph));
    graph->stays_on_device |= !result->on_host;

    pool scratch = pool_open(context);
    work_place before = begin_host_work(context, result->on_host);
    hlg_status status = orient(result, owner, &scratch);
    end_host_work(context, before);
    pool_close(&scratch);
    TRY(status);
    result->offsets = result->made.offsets;
    result->rows = result->made.rows;
    if (result->on_host)
        hand_to_gpu(result, owner);
    result->ids = pool_to_device(owner, graph->layout.ids, rows, sizeof(int64_t));
    return agree(context);
}

void list_root_vertices(const orientation *oriented, const local_index *roots,
                        const int64_t *starts, int64_t count, global_index *vertices)
{
    if (count == 0 || failed(oriented->graph->context)) /* An implicit graph has no roots. */
        return;
    hlg_context *context = oriented->graph->context;
    int64_t total = starts[count];
    pool scratch = pool_open(context);
    work_place before = begin_host_work(context, oriented->on_host);
    listing_job job = {oriented->made, oriented->mode,
                       pool_to_device(&scratch, roots, count, sizeof *roots),
                       pool_to_device(&scratch, starts, count + 1, sizeof *starts),
                       oriented->on_host ? TAKE(&scratch, global_index, total) : vertices};
    run_list_root_vertex(context, over_entries(job.starts, count, total), &job);
    end_host_work(context, before);
    if (oriented->on_host)
        context->device->upload(context, vertices, job.vertices, (size_t)total * sizeof *vertices);
    context->device->wait(context);
    pool_close(&scratch);
}

uint64_t orientation_fingerprint(const orientation *oriented)
{
    const hlg_graph *graph = oriented->graph;
    hlg_context *context = graph->context;
    pool scratch = pool_open(context);
    work_place before = begin_host_work(context, oriented->on_host);
    fingerprint_job job = {*graph_rows(graph), oriented->made.offsets, NULL, graph->smallest_id};
    job.ids = graph_device_ids(graph, &scratch);
    uint64_t hash =
        (uint64_t)run_fingerprint_vertex(context, over_items(job.graph.rows), &job).sums[0];
    hash += (uint64_t)run_fingerprint_arc(context, over_arcs(&job.graph), &job).sums[0];
    end_host_work(context, before);
    pool_close(&scratch);
    return hash_over_ranks(context, hash);
}
