/* Where a graph's rows are: on the host, on the device, or on both. If a share is larger than its
 * GPU, only the offsets go there. The arcs stay in pinned host memory, and kernels read them over
 * the link, as in EMOGI (Min and others, 2020). */
#include "graph/graph.h"

#include "comm/collective.h"

static csr sizes_of(csr rows)
{
    return (csr){.rows = rows.rows,
                 .columns = rows.columns,
                 .arcs = rows.arcs,
                 .weights.kind = rows.weights.kind,
                 .cold_bits = rows.cold_bits};
}

const csr *graph_rows(const hlg_graph *graph)
{
    return graph->context->device->is_host ? &graph->local : &graph->on_device;
}

work_place graph_begin_work(const hlg_graph *graph)
{
    return begin_host_work(graph->context, !graph->on_device.offsets || graph->is_spilled);
}

void graph_set_rows(hlg_graph *graph, csr rows)
{
    const hlg_context *context = graph->context;
    graph->local = context->device->is_host ? rows : sizes_of(rows);
    graph->on_device = context->device->is_host && context->gpu_device ? sizes_of(rows) : rows;
    graph->is_spilled = false;
}

/* Collective. Fills `to`, unless it has arrays already. */
static hlg_status need_copy(hlg_graph *graph, csr *to, const csr *from,
                            csr (*copy_rows)(pool *, const csr *))
{
    hlg_context *context = graph->context;
    if (to->offsets || graph->implicit)
        return agree(context);
    csr copy = copy_rows(&graph->memory, from);
    context->device->wait(context);
    if (agree(context) == HLG_OK)
        *to = copy;
    else
        csr_drop(&graph->memory, &copy);
    return context->status;
}

hlg_status graph_need_host_rows(const hlg_graph *graph)
{
    hlg_graph *cache = (hlg_graph *)graph;
    return need_copy(cache, &cache->local, &graph->on_device, csr_to_host);
}

hlg_status graph_need_device_rows(const hlg_graph *graph)
{
    hlg_graph *cache = (hlg_graph *)graph;
    return need_copy(cache, &cache->on_device, &graph->local, csr_to_device);
}

hlg_status graph_leave_device(hlg_graph *graph)
{
    TRY(graph_need_host_rows(graph));
    if (graph->context->gpu_device && !graph->stays_on_device) {
        csr_drop(&graph->memory, &graph->on_device);
        graph->on_device = sizes_of(graph->local);
    }
    return HLG_OK;
}

/* A search reads more of the weights than of the targets, so they come first for any room that is
 * left. As much again as the reserve stays free, for a copy of the graph to be edited. */
static csr spill_rows(pool *owner, const csr *host, size_t reserve)
{
    csr copy = *host;
    copy.offsets = pool_to_device(owner, host->offsets, host->rows + 1, sizeof *host->offsets);
    copy.weights.values = pool_to_device_or_spill(owner, host->weights.values, host->arcs,
                                                  weight_bytes(host->weights.kind), 2 * reserve);
    copy.targets =
        pool_to_device_or_spill(owner, host->targets, host->arcs, sizeof *host->targets, reserve);
    copy.high_bits = pool_to_device_or_spill(owner, host->high_bits, host->arcs, 1, reserve);
    return copy;
}

hlg_status graph_lend_to_solver(hlg_graph *graph, size_t reserve)
{
    hlg_context *context = graph->context;
    const csr *rows = &graph->local;
    size_t arc_bytes =
        sizeof *rows->targets + weight_bytes(rows->weights.kind) + (rows->high_bits != NULL);
    size_t missing =
        graph->on_device.offsets ? 0 : 8 * (size_t)rows->rows + arc_bytes * (size_t)rows->arcs;
    if (context->device->is_host || (graph->stays_on_device && graph->on_device.offsets) ||
        min_over_ranks(context, missing + reserve <= device_memory_left(context))) {
        TRY(graph_need_device_rows(graph));
    } else {
        TRY(graph_leave_device(graph));
        csr spilled = spill_rows(&graph->memory, &graph->local, reserve);
        context->device->wait(context);
        TRY(agree(context));
        graph->on_device = spilled;
        graph->is_spilled = true;
    }
    graph->stays_on_device = true;
    return HLG_OK;
}
