#include "graph/replica.h"

#include "comm/collective.h"
#include "graph/row_math.h"

static int64_t count_arcs(const hlg_graph *graph)
{
    return graph->directed ? graph->edges : 2 * graph->edges;
}

/* The transport moves nothing smaller than four bytes. */
static weight_kind replicated_kind(const hlg_graph *graph)
{
    return graph->local.weights.kind == WEIGHT_U8 ? WEIGHT_U32 : graph->local.weights.kind;
}

double replica_bytes(const hlg_graph *graph)
{
    if (graph->vertices >= NO_LOCAL_INDEX - 1 || graph->is_spilled)
        return INFINITY;
    double arc_bytes = (double)(sizeof(local_index) + weight_bytes(replicated_kind(graph)));
    double whole = 8 * (double)graph->vertices + arc_bytes * (double)count_arcs(graph);
    double share = whole / graph->context->ranks;
    double ids = graph->layout.ids ? 8 * (double)graph->vertices : 0;
    /* The transport may stage a share on its way out, and one on its way in. */
    return ids + (graph->on_device.offsets ? 0 : share) +
           (graph->context->ranks > 1 ? whole + 2 * share : 0);
}

/* Collective. Each rank has filled its own range of the device's items, and gets the others. In
 * step s it sends to the rank s after it. `work` has room for 2 (ranks + 1) words. */
static hlg_status share_ranges(hlg_context *context, void *items, const int64_t *starts,
                               size_t item_bytes, int64_t *work)
{
    int rank = context->rank;
    int ranks = context->ranks;
    int64_t *out_starts = work;
    int64_t *in_starts = work + ranks + 1;
    for (int step = 1; step < ranks && items; step++) {
        int to = (rank + step) % ranks;
        int from = (rank + ranks - step) % ranks;
        for (int peer = 0; peer <= ranks; peer++) {
            out_starts[peer] = peer > to ? starts[rank + 1] - starts[rank] : 0;
            in_starts[peer] = peer > from ? starts[from + 1] - starts[from] : 0;
        }
        TRY(exchange_ranges(context, (char *)items + (size_t)starts[rank] * item_bytes, out_starts,
                            (char *)items + (size_t)starts[from] * item_bytes, in_starts,
                            item_bytes));
    }
    return HLG_OK;
}

static hlg_status gather_rows(pool *owner, const hlg_graph *graph, csr *rows, int64_t **ids,
                              pool *scratch)
{
    hlg_context *context = graph->context;
    const vertex_layout *layout = &graph->layout;
    *rows = (csr){.rows = graph->vertices, .columns = graph->vertices, .arcs = count_arcs(graph)};
    rows->offsets = TAKE_DEVICE(owner, int64_t, rows->rows + 1);
    rows->targets = TAKE_DEVICE(owner, local_index, rows->arcs);
    rows->weights = take_device_weights(owner, replicated_kind(graph), rows->arcs);
    *ids = layout->ids ? TAKE_DEVICE(owner, int64_t, rows->rows) : NULL;
    int64_t *arc_starts = TAKE(scratch, int64_t, context->ranks + 1);
    int64_t *work = TAKE(scratch, int64_t, 2 * (context->ranks + 1));
    TRY(agree(context));
    gather_starts(context, graph->local.arcs, arc_starts);

    replica_job job = {.own = graph->on_device,
                       .map = halo_to_map(scratch, layout->starts, &layout->halo),
                       .whole = *rows,
                       .first_arc = arc_starts[context->rank]};
    context->device->fill(context, rows->offsets + rows->rows, 1, rows->arcs);
    run_replicate_offset(context, over_items(job.own.rows), &job);
    run_replicate_arc(context, over_items(job.own.arcs), &job);
    if (layout->ids)
        context->device->upload(context, *ids + layout->first, layout->ids,
                                (size_t)job.own.rows * sizeof **ids);
    context->device->wait(context);
    TRY(share_ranges(context, rows->offsets, layout->starts, sizeof *rows->offsets, work));
    TRY(share_ranges(context, *ids, layout->starts, sizeof **ids, work));
    TRY(share_ranges(context, rows->targets, arc_starts, sizeof *rows->targets, work));
    return share_ranges(context, rows->weights.values, arc_starts, weight_bytes(rows->weights.kind),
                        work);
}

hlg_status graph_replicate(pool *owner, hlg_graph *graph, csr *rows, const int64_t **ids)
{
    hlg_context *context = graph->context;
    TRY(graph_need_device_rows(graph));
    if (context->ranks == 1) {
        graph->stays_on_device = true;
        *rows = graph->on_device;
        *ids = graph_device_ids(graph, owner);
        context->device->wait(context);
        return agree(context);
    }
    pool scratch = pool_open(context);
    int64_t *gathered_ids;
    hlg_status status = gather_rows(owner, graph, rows, &gathered_ids, &scratch);
    *ids = gathered_ids;
    pool_close(&scratch);
    return status;
}
