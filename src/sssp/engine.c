/* Preparing a graph for searches and repairs. */
#include "sssp/private.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "core/device.h"

const solver_footprint SSSP_FOOTPRINT = {
    .work = {.row = 8, .ghost = 13},
    .copies = {.row = 8, .ghost = 4, .arc = 4, .weight = 1},
    .more_work = {.row = 40, .ghost = 44, .arc = 0.1},
    .more_on_gpu = {.row = 2},
    .more_host = {.row = 16},
    .when_cold = SSSP_WHEN_COLD,
    .takes_cold_arcs = true,
    .can_spill = true,
};

/* Delta-stepping wastes little while a window is about one weight divided by the degree (Meyer and
 * Sanders, 2003). */
double sssp_base_width(const hlg_graph *graph)
{
    const weight_profile *weights = &graph->weight_profile;
    double degree = graph->typical_degree;
    /* Best on road maps; it matters little on random graphs. */
    const double weights_per_window = 8;
    double width = weights_per_window * typical_weight(weights) / (degree * sqrt(degree));
    /* A window no wider than the lightest arc wastes nothing, and a narrower one gains nothing. */
    return fmax(width,
                weights->fractional ? fmax(weights->least, 1e-300) : fmax(weights->least, 1));
}

static inward_arcs list_inward_arcs(pool *owner, const csr *local)
{
    inward_arcs inward = {.tails = TAKE(owner, local_index, local->arcs)};
    inward.places = TAKE(owner, local_index, local->arcs);
    inward.offsets = TAKE_ZEROED(owner, int64_t, local->columns + 2);
    if (!inward.offsets)
        return inward;
    int64_t *cursors = inward.offsets + 1; /* Each ends as the start of the next column. */
    for (int64_t arc = 0; arc < local->arcs; arc++)
        cursors[local->targets[arc]]++;
    cpu_device.scan(owner->context, cursors, local->columns);
    for (local_index row = 0; row < local->rows; row++)
        for (int64_t arc = local->offsets[row]; arc < local->offsets[row + 1]; arc++) {
            int64_t at = cursors[local->targets[arc]]++;
            inward.tails[at] = row;
            inward.places[at] = (local_index)(arc - local->offsets[row]);
        }
    return inward;
}

/* What a GPU must keep free for the search, the tree and the repairs. */
static size_t device_bytes_beside_rows(const sssp_engine *engine)
{
    const footprint repairs = {.row = 12, .ghost = 48};
    const csr *rows = &engine->graph->local;
    rank_share share = {.rows = (double)rows->rows,
                        .ghosts = (double)(rows->columns - rows->rows),
                        .arcs = (double)rows->arcs};
    const problem_size size = {.weight_bytes = (double)weight_bytes(rows->weights.kind)};
    bool may_relay = engine->graph->context->ranks > 1;
    return (size_t)(footprint_bytes(SSSP_FOOTPRINT.work, &size, share) +
                    footprint_bytes(SSSP_FOOTPRINT.more_work, &size, share) +
                    footprint_bytes(SSSP_FOOTPRINT.more_on_gpu, &size, share) +
                    may_relay * footprint_bytes(SSSP_FOOTPRINT.when_cold, &size, share) +
                    engine->editable * footprint_bytes(repairs, &size, share)) +
           4 * (size_t)engine->graph->context->tuning.piece_bytes;
}

static void prepare_repairs(sssp_engine *engine)
{
    pool *owner = &engine->memory;
    hlg_context *context = owner->context;
    const csr *local = &engine->graph->local;
    const halo *ghosts = &engine->graph->layout.halo;
    const sssp_problem *searched = &engine->search.problem;
    int64_t boundary = ghosts->boundary_starts[context->ranks];
    inward_arcs inward = list_inward_arcs(owner, local);
    affected_problem *affected = &engine->affected;
    *affected = (affected_problem){
        .graph = searched->graph,
        .distances = searched->distances,
        /* Finding, reseeding and searching an affected vertex cost about four times as much as
         * searching it afresh. */
        .most_work = context->tuning.repair_work + local->arcs / 2,
        .ranks = context->ranks,
        .ghost_starts = searched->ghost_starts,
        .ghost_origin = searched->ghost_origin,
    };
    affected->inward.offsets =
        pool_to_device(owner, inward.offsets, local->columns + 1, sizeof(int64_t));
    affected->boundary_starts =
        pool_to_device(owner, ghosts->boundary_starts, context->ranks + 1, sizeof(int64_t));
    affected->boundary = engine->link.boundary;
    affected->affected_columns = TAKE_DEVICE(owner, local_index, local->columns);
    affected->counts = TAKE_DEVICE(owner, affected_counts, 1);
    affected->ghost_messages = TAKE_DEVICE(owner, sssp_message, ghosts->ghosts);
    affected->boundary_messages = TAKE_DEVICE(owner, sssp_message, boundary);
    affected->message_counts = TAKE_DEVICE(owner, int64_t, context->ranks);
    size_t reserve = device_bytes_beside_rows(engine);
    affected->inward.tails =
        pool_to_device_or_spill(owner, inward.tails, local->arcs, sizeof(local_index), reserve);
    affected->inward.places =
        pool_to_device_or_spill(owner, inward.places, local->arcs, sizeof(local_index), reserve);
    engine->inward = inward;

    size_t ghost_bytes = (size_t)ghosts->ghosts * sizeof(sssp_message);
    size_t boundary_bytes = (size_t)boundary * sizeof(sssp_message);
    engine->withdrawals = exchange_open_device(owner, ghost_bytes, boundary_bytes);
    engine->requests = exchange_open_device(owner, boundary_bytes, ghost_bytes);
    engine->message_counts = TAKE_ZEROED(owner, int64_t, 2 * (int64_t)context->ranks);
}

static hlg_status prepare(sssp_engine *engine)
{
    hlg_graph *graph = engine->graph;
    hlg_context *context = graph->context;
    double base_width = sssp_base_width(graph);
    TRY(graph_lend_to_solver(graph, device_bytes_beside_rows(engine)));
    double *distances = TAKE_DEVICE(&engine->memory, double, graph->local.columns);
    /* Touching the pages now keeps their faults out of the first query. */
    context->device->fill(context, distances, graph->local.columns, UNREACHED_BITS);
    sssp_search *search = &engine->search;
    sssp_problem problem = {.graph = graph->on_device,
                            .distances = distances,
                            .base_width = base_width,
                            .first = graph->layout.first};
    problem.touched = touched_list_take(&engine->memory, graph->local.rows);
    /* The copies of a hub's row would miss its changes. */
    problem.hub_degree = engine->editable ? INT64_MAX : choose_hub_degree(graph);
    TRY(search_open(&engine->memory, problem, &graph->layout.halo, search));
    if (problem.hub_degree < INT64_MAX || has_cold_arcs(&problem.graph)) {
        search->relay = &engine->relay;
        TRY(relay_open(&engine->memory, graph, &search->problem, search->state, search->relay));
    }
    /* The engine begins as if a local search had touched nothing. */
    search_start(search, false, no_limits());
    engine->is_local = true;
    engine->link = halo_link_open(&engine->memory, &graph->layout.halo);
    horizon_prepare(engine);
    if (engine->editable)
        prepare_repairs(engine);
    context->device->wait(context);
    return agree(context);
}

hlg_status engine_open(hlg_graph *graph, bool editable, sssp_engine **result)
{
    hlg_context *context = graph->context;
    sssp_engine *engine = *result = take_handle(context, sizeof *engine);
    if (!engine) {
        hlg_graph_destroy(editable ? graph : NULL);
        return context->status;
    }
    *engine = (sssp_engine){.memory = pool_open(context), .graph = graph, .editable = editable};
    if (prepare(engine) != HLG_OK) {
        engine_close(engine);
        *result = NULL;
    }
    return context->status;
}

void engine_close(sssp_engine *engine)
{
    if (!engine)
        return;
    relay_close(&engine->relay);
    pool_close(&engine->memory);
    hlg_graph_destroy(engine->editable ? engine->graph : NULL);
    free(engine);
}

void *engine_read_words(sssp_engine *engine, const void *words, row_set at, void *host)
{
    hlg_context *context = engine->graph->context;
    if (at.count == 0)
        return host;
    void *gathered = staging_reserve(&engine->memory, &engine->words, at.count, sizeof(int64_t));
    context->device->gather(context, gathered, words, at.rows, at.count);
    context->device->download(context, host, gathered, (size_t)at.count * sizeof(int64_t));
    return host;
}

/* Collective. */
static hlg_status carry_distances(const sssp_engine *old, sssp_engine *fresh, pool *scratch)
{
    hlg_context *context = scratch->context;
    int64_t rows = old->graph->local.rows;
    double *distances = fresh->search.problem.distances;
    const double *known = pool_to_host(scratch, old->search.problem.distances, rows, sizeof *known);
    context->device->upload(context, distances, known, (size_t)rows * sizeof *known);
    TRY(agree(context));
    halo_update(&fresh->link, distances);
    fresh->is_local = false;
    context->device->wait(context);
    return agree(context);
}

static hlg_status open_successor(hlg_sssp *sssp, const weighted_arc *wanted, int64_t count,
                                 pool *scratch, sssp_engine **fresh)
{
    const pending_arc *pending = sssp->pending.items;
    weighted_arc *more = TAKE(scratch, weighted_arc, count + sssp->pending.count);
    TRY(agree(sssp->context));
    for (int64_t i = 0; i < count; i++)
        more[i] = (weighted_arc){wanted[i].tail, wanted[i].head, INFINITY};
    for (int64_t i = 0; i < sssp->pending.count; i++)
        more[count + i] = (weighted_arc){pending[i].tail, pending[i].head, pending[i].weight};
    hlg_graph *copy;
    TRY(graph_editable_copy(sssp->graph, more, count + sssp->pending.count, &copy));
    TRY(engine_open(copy, true, fresh));
    return carry_distances(sssp->engine, *fresh, scratch);
}

hlg_status engine_rebuild(hlg_sssp *sssp, const weighted_arc *wanted, int64_t count)
{
    pool scratch = pool_open(sssp->context);
    sssp_engine *spare = NULL;
    if (open_successor(sssp, wanted, count, &scratch, &spare) == HLG_OK) {
        sssp_engine *fresh = spare;
        spare = sssp->engine;
        sssp->engine = fresh;
        sssp->graph = fresh->graph;
        sssp->pending.count = sssp->pending_work.arcs = 0;
        if (sssp->distances == spare->search.problem.distances) {
            sssp->retired = spare;
            spare = NULL;
        }
    }
    pool_close(&scratch);
    engine_close(spare);
    return sssp->context->status;
}

hlg_status sssp_need_inward_arcs(hlg_sssp *sssp)
{
    return sssp->engine->editable ? HLG_OK : engine_rebuild(sssp, NULL, 0);
}
