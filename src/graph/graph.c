#include "graph/graph.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "comm/public_call.h"
#include "comm/record_exchange.h"
#include "core/device.h"
#include "graph/row_math.h"
#include "graph/terrain.h"
#include "layout/directory.h"

void hlg_graph_destroy(hlg_graph *graph)
{
    if (!graph)
        return;
    terrain_destroy(graph->terrain);
    dictionary_release(graph->names);
    pool_close(&graph->memory);
    free(graph);
}

int64_t hlg_graph_get(const hlg_graph *graph, hlg_graph_fact fact)
{
    switch (fact) {
    case HLG_GRAPH_VERTICES:
        return graph->vertices;
    case HLG_GRAPH_EDGES:
        return graph->edges;
    case HLG_GRAPH_DIRECTED:
        return graph->directed;
    case HLG_GRAPH_WEIGHTED:
        return graph->local.weights.kind != WEIGHT_UNIT;
    case HLG_GRAPH_MAX_DEGREE:
        return graph->max_degree;
    case HLG_GRAPH_SELF_LOOPS:
        return graph->self_loops;
    case HLG_GRAPH_PARALLEL_EDGES:
        return graph->parallel_edges;
    case HLG_GRAPH_SMALLEST_ID:
        return graph->smallest_id;
    case HLG_GRAPH_LARGEST_ID:
        return graph->largest_id;
    case HLG_GRAPH_LOCAL_VERTICES:
        return graph->local.rows;
    case HLG_GRAPH_LOCAL_COLUMNS:
        return GREATER(graph->local.columns, graph->columns_with_halo);
    case HLG_GRAPH_LOCAL_ARCS:
        return graph->local.arcs;
    case HLG_GRAPH_WEIGHT_BYTES:
        return (int64_t)weight_bytes(graph->local.weights.kind);
    case HLG_GRAPH_WIDTH:
        return graph->terrain ? graph->terrain->width : 0;
    case HLG_GRAPH_HEIGHT:
        return graph->terrain ? graph->terrain->height : 0;
    case HLG_GRAPH_NAMED:
        return graph->names != NULL;
    }
    return -1;
}

const char *hlg_graph_partition(const hlg_graph *graph)
{
    return partition_name(graph->layout.partition);
}

void hlg_graph_local_ids(const hlg_graph *graph, int64_t *ids)
{
    for (local_index vertex = 0; vertex < graph->local.rows; vertex++)
        ids[vertex] = graph_id(graph, vertex);
}

void hlg_graph_local_degrees(const hlg_graph *graph, int64_t *degrees)
{
    hlg_context *context = graph->context;
    int64_t rows = graph->local.rows;
    if (graph->implicit) {
        for (int64_t row = 0; row < rows; row++)
            degrees[row] = graph->implicit->degree;
        return;
    }
    reset_for_call(context);
    if (graph->local.offsets)
        cpu_device.download(context, degrees, graph->local.offsets + 1, (size_t)rows * 8);
    else
        context->device->download(context, degrees, graph->on_device.offsets + 1, (size_t)rows * 8);
    for (int64_t row = rows - 1; row > 0; row--)
        degrees[row] -= degrees[row - 1];
}

hlg_status hlg_graph_device_csr(hlg_graph *graph, const int64_t **offsets, const uint32_t **columns,
                                const void **weights, const int64_t **ids)
{
    BEGIN_CALL_ON(graph, graph->layout, offsets && columns && weights && ids);
    hlg_context *context = graph->context;
    TRY(graph_require_edges(graph));
    TRY(graph_need_halo(graph));
    TRY(graph_need_device_rows(graph));
    graph->stays_on_device = true;
    if (!graph->lent_ids) {
        int64_t *on_host = graph_column_ids(graph, &graph->memory);
        const int64_t *on_device =
            pool_to_device(&graph->memory, on_host, graph->local.columns, sizeof *on_host);
        context->device->wait(context);
        TRY(agree(context));
        graph->lent_ids = on_device;
    }
    *offsets = graph->on_device.offsets;
    *columns = graph->on_device.targets;
    *weights = graph->on_device.weights.values;
    *ids = graph->lent_ids;
    return HLG_OK;
}

hlg_status graph_require_edges(const hlg_graph *graph)
{
    return graph->implicit ? fail(graph->context, HLG_BAD_INPUT,
                                  "this needs the graph's edges; load it with the option "
                                  "'implicit' set to false")
                           : HLG_OK;
}

hlg_status graph_keep_symmetry(hlg_graph *graph, const circulant *symmetry)
{
    if (!symmetry)
        return HLG_OK;
    circulant *kept = TAKE(&graph->memory, circulant, 1);
    int64_t *steps = TAKE(&graph->memory, int64_t, symmetry->degree);
    TRY(agree(graph->context));
    *kept = *symmetry;
    kept->steps = steps;
    for (int64_t i = 0; i < symmetry->degree; i++)
        steps[i] = symmetry->steps[i];
    graph->symmetry = kept;
    return HLG_OK;
}

local_index graph_find(hlg_graph *graph, int64_t id)
{
    int64_t rows = graph->local.rows;
    if (id < graph->smallest_id || id > graph->largest_id)
        return NO_LOCAL_INDEX;
    if (!graph->layout.ids) {
        int64_t vertex = id - graph->smallest_id - graph->layout.first;
        return vertex >= 0 && vertex < rows ? (local_index)vertex : NO_LOCAL_INDEX;
    }
    if (!graph->by_id)
        graph->by_id = sorted_positions(&graph->memory, graph->layout.ids, rows);
    int64_t at = graph->by_id ? count_below(graph->by_id, rows, id) : rows;
    return at < rows && graph->by_id[at].key == id ? (local_index)graph->by_id[at].value
                                                   : NO_LOCAL_INDEX;
}

local_index *graph_find_all(hlg_graph *graph, pool *owner, const int64_t *ids, int64_t count,
                            int64_t *found)
{
    local_index *vertices = TAKE(owner, local_index, count);
    *found = 0;
    for (int64_t i = 0; vertices && i < count; i++) {
        vertices[*found] = graph_find(graph, ids[i]);
        *found += vertices[*found] != NO_LOCAL_INDEX;
    }
    return vertices;
}

hlg_status graph_locate(hlg_graph *graph, const int64_t *ids, int64_t count, global_index *found)
{
    for (int64_t i = 0; i < count && !failed(graph->context); i++) {
        local_index vertex = graph_find(graph, ids[i]);
        found[i] = vertex == NO_LOCAL_INDEX ? NO_GLOBAL_INDEX : graph->layout.first + vertex;
    }
    TRY(agree(graph->context));
    minima_over_ranks(graph->context, found, count);
    return HLG_OK;
}

static hlg_status locate_by_directory(const hlg_graph *graph, const int64_t *ids, int64_t count,
                                      global_index *found, pool *scratch)
{
    hlg_context *context = graph->context;
    int64_t rows = graph->local.rows;
    int64_t *numbers = TAKE(scratch, int64_t, rows + count);
    global_index *own = TAKE(scratch, global_index, rows);
    TRY(agree(context));
    hlg_graph_local_ids(graph, numbers);
    for (int64_t i = 0; i < count; i++)
        numbers[rows + i] = ids[i];
    for (int64_t row = 0; row < rows; row++)
        own[row] = graph->layout.first + row;
    directory order;
    TRY(directory_build(scratch, numbers, rows + count, numbers, &order));
    /* The directory's array of ids is reused for their global indices. */
    for (int64_t i = 0; i < order.starts[context->rank + 1] - order.starts[context->rank]; i++)
        order.ids[i] = NO_GLOBAL_INDEX;
    TRY(store_words(context, order.starts, order.ids, numbers, rows, own));
    return fetch_words(context, order.starts, order.ids, numbers + rows, count, found);
}

hlg_status graph_locate_own(const hlg_graph *graph, const int64_t *ids, int64_t count,
                            global_index *found)
{
    TRY(agree(graph->context));
    for (int64_t i = 0; !graph->layout.ids && i < count; i++)
        found[i] = ids[i] < graph->smallest_id || ids[i] > graph->largest_id
                       ? NO_GLOBAL_INDEX
                       : ids[i] - graph->smallest_id;
    pool scratch = pool_open(graph->context);
    hlg_status status =
        graph->layout.ids ? locate_by_directory(graph, ids, count, found, &scratch) : HLG_OK;
    pool_close(&scratch);
    return status;
}

int64_t graph_find_arc(const hlg_graph *graph, local_index tail, global_index head)
{
    const csr *local = &graph->local;
    for (int64_t low = local->offsets[tail], high = local->offsets[tail + 1]; low < high;) {
        int64_t middle = low + (high - low) / 2;
        global_index found = graph_head(graph, middle);
        if (found == head)
            return middle;
        if (found < head)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

hlg_status graph_find_unknown_id(hlg_graph *graph, const int64_t *ids, int64_t count,
                                 int64_t *position)
{
    enum { BATCH = 1024 };
    hlg_context *context = graph->context;
    *position = count;
    for (int64_t done = 0; done < *position; done += BATCH) {
        unsigned char found[BATCH];
        int batch = (int)LESSER(count - done, BATCH);
        for (int i = 0; i < batch; i++)
            found[i] = graph->implicit ? (uint64_t)ids[done + i] < (uint64_t)graph->vertices
                                       : graph_find(graph, ids[done + i]) != NO_LOCAL_INDEX;
        TRY(agree(context));
        all_reduce(context, found, batch, AS_BYTE, REDUCE_OR);
        const unsigned char *missing = memchr(found, 0, (size_t)batch);
        if (missing)
            *position = done + (missing - found);
    }
    return HLG_OK;
}

hlg_status graph_refuse_id(const hlg_graph *graph, int64_t id, const char *role)
{
    return fail(graph->context, HLG_BAD_INPUT,
                "%s %" PRId64 " is not a vertex of the graph, whose %" PRId64
                " ids lie from %" PRId64 " to %" PRId64,
                role, id, graph->vertices, graph->smallest_id, graph->largest_id);
}

hlg_status graph_require_ids(hlg_graph *graph, const int64_t *ids, int64_t count, const char *role)
{
    int64_t unknown;
    TRY(graph_find_unknown_id(graph, ids, count, &unknown));
    return unknown < count ? graph_refuse_id(graph, ids[unknown], role) : HLG_OK;
}

int64_t *graph_column_ids(const hlg_graph *graph, pool *owner)
{
    int64_t *ids = TAKE(owner, int64_t, graph->local.columns);
    if (ids)
        hlg_graph_local_ids(graph, ids);
    return attribute_update_ghosts(&graph->layout, ids) == HLG_OK ? ids : NULL;
}

const int64_t *graph_device_ids(const hlg_graph *graph, pool *owner)
{
    hlg_context *context = graph->context;
    const vertex_layout *layout = &graph->layout;
    if (context->ranks == 1)
        return pool_to_device(owner, layout->ids, graph->local.rows, sizeof *layout->ids);

    pool scratch = pool_open(context);
    row_job job = {.first_id = graph->smallest_id};
    job.ids = TAKE_DEVICE(owner, int64_t, graph->local.columns);
    if (!layout->ids) {
        job.map = halo_to_map(&scratch, layout->starts, &layout->halo);
        run_count_up_ids(context, over_items(graph->local.columns), &job);
    } else {
        halo_link link = halo_link_open(&scratch, &layout->halo);
        context->device->upload(context, job.ids, layout->ids, (size_t)graph->local.rows * 8);
        if (agree(context) == HLG_OK)
            halo_update(&link, job.ids);
    }
    context->device->wait(context);
    pool_close(&scratch);
    return agree(context) == HLG_OK ? job.ids : NULL;
}

void graph_assert_valid(const hlg_graph *graph)
{
    hlg_context *context = graph->context;
    const csr *rows = graph_rows(graph);
    if (!context->self_checks || agree(context) != HLG_OK)
        return;
    layout_assert_valid(&graph->layout, graph->vertices);
    ASSERT(context, rows->rows == graph->layout.halo.owned &&
                        rows->columns == rows->rows + graph->layout.halo.ghosts);
    pool scratch = pool_open(context);
    row_job job = {.graph = *rows,
                   .map = halo_to_map(&scratch, graph->layout.starts, &graph->layout.halo)};
    ASSERT(context, run_count_invalid_rows(context, over_items(rows->rows), &job).sums[0] == 0);
    ASSERT(context, run_count_invalid_arcs(context, over_arcs(rows), &job).sums[0] == 0);
    pool_close(&scratch);
    agree(context);
}
