#include "graph/subgraph.h"

#include "comm/collective.h"
#include "graph/spool.h"
#include "graph/vertex_weights.h"

static hlg_status spool_stored_edges(hlg_graph *whole, const int64_t *ids, int64_t count,
                                     pool *scratch, spool *edges)
{
    const csr *local = &whole->local;
    TRY(graph_need_halo(whole));
    TRY(graph_need_host_rows(whole));
    const int64_t *column_ids = graph_column_ids(whole, scratch);
    for (int64_t i = 0; column_ids && i < count; i++) {
        local_index row = graph_find(whole, ids[i]);
        if (row == NO_LOCAL_INDEX)
            continue;
        spool_vertex(edges, ids[i]);
        for (int64_t arc = local->offsets[row]; arc < local->offsets[row + 1]; arc++) {
            int64_t neighbour = column_ids[local->targets[arc]];
            if ((whole->directed || neighbour > ids[i]) &&
                sorted_integers_have(ids, count, neighbour))
                spool_edge(edges, ids[i], neighbour, weight_at(local->weights, arc));
        }
    }
    return agree(whole->context);
}

/* From each vertex, tries either the steps or the other vertices, whichever are fewer. */
static void spool_implicit_edges(const hlg_graph *whole, const int64_t *ids, int64_t count,
                                 spool *edges)
{
    const circulant *graph = whole->implicit;
    bool by_steps = graph->degree < count;
    for (int64_t i = whole->context->rank; i < count; i += whole->context->ranks) {
        spool_vertex(edges, ids[i]);
        for (int64_t j = by_steps ? 0 : i + 1; j < (by_steps ? graph->degree : count); j++) {
            int64_t neighbour =
                by_steps ? circulant_neighbour(graph, ids[i], graph->steps[j]) : ids[j];
            if (by_steps ? neighbour > ids[i] && sorted_integers_have(ids, count, neighbour)
                         : circulant_joins(graph, ids[i], neighbour))
                spool_edge(edges, ids[i], neighbour, 1);
        }
    }
}

static hlg_status induce(hlg_graph *whole, const int64_t *ids, int64_t count, edge_source *source,
                         pool *scratch)
{
    spool *edges = spool_open(source);
    TRY(agree(whole->context));
    if (whole->implicit)
        spool_implicit_edges(whole, ids, count, edges);
    else
        TRY(spool_stored_edges(whole, ids, count, scratch, edges));
    return spool_finish(edges);
}

hlg_status graph_induced_subgraph(hlg_graph *whole, int64_t *ids, int64_t count,
                                  partition_method partition, hlg_graph **part)
{
    pool scratch = pool_open(whole->context);
    edge_source source = {.memory = pool_open(whole->context)};
    source.lattice = whole->lattice;
    source.sense = whole->directed ? EDGES_DIRECTED : EDGES_UNDIRECTED;
    hlg_status status = induce(whole, ids, sort_distinct_integers(ids, count), &source, &scratch);
    pool_close(&scratch);
    *part = NULL;
    if (status == HLG_OK)
        status = graph_build(&source, &(build_choices){.partition = partition}, part);
    pool_close(&source.memory);
    TRY(status);
    if (graph_copy_vertex_weights(whole, *part) != HLG_OK) {
        hlg_graph_destroy(*part);
        *part = NULL;
    }
    return whole->context->status;
}
