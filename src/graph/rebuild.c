#include "graph/rebuild.h"

#include "comm/collective.h"
#include "graph/source.h"

typedef struct stored_edges {
    const hlg_graph *graph;
    const global_index *positions; /* [columns] in a new order; NULL to keep the old one. */
} stored_edges;

static global_index position_of(const stored_edges *edges, local_index vertex)
{
    return edges->positions ? edges->positions[vertex] : graph_global_index(edges->graph, vertex);
}

static void replay(const edge_source *source, edge_sink *sink)
{
    const stored_edges *edges = source->state;
    const csr *local = &edges->graph->local;
    for (local_index row = 0; row < local->rows; row++)
        for (int64_t arc = local->offsets[row]; arc < local->offsets[row + 1]; arc++)
            emit_edge(sink, position_of(edges, row), position_of(edges, local->targets[arc]),
                      weight_at(local->weights, arc));
}

static edge_source source_of(stored_edges *edges)
{
    const hlg_graph *graph = edges->graph;
    return (edge_source){
        .memory = pool_open(graph->context),
        .vertices = graph->vertices,
        .sense = graph->directed ? EDGES_DIRECTED : EDGES_MIRRORED,
        .first_id = graph->smallest_id,
        .ids = graph->layout.ids,
        .id_starts = graph->layout.starts,
        .parts = graph->layout.parts,
        .lattice = graph->lattice,
        .replay = replay,
        .state = edges,
    };
}

hlg_status graph_reversed_copy(const hlg_graph *model, hlg_graph **copy)
{
    stored_edges edges = {.graph = model};
    edge_source source = source_of(&edges);
    TRY(graph_build(&source, &(build_choices){.reverse = true, .partition = PARTITION_STORED},
                    copy));
    (*copy)->reversed = !model->reversed;
    (*copy)->unweighted = model->unweighted;
    return HLG_OK;
}

hlg_status graph_undirected_copy(const hlg_graph *model, hlg_graph **copy)
{
    stored_edges edges = {.graph = model};
    edge_source source = source_of(&edges);
    source.ids = NULL;
    source.first_id = 0;
    return graph_build(&source, &(build_choices){.undirected = true, .unweighted = true}, copy);
}

/* Collective. Gives the source the ids in their new order, and the ghosts their new positions. */
static hlg_status renumber(edge_source *source, const global_index *own_positions)
{
    stored_edges *edges = source->state;
    const hlg_graph *model = edges->graph;
    int64_t rows = model->local.rows;
    global_index *positions = TAKE(&source->memory, global_index, model->local.columns);
    int64_t *ids = TAKE(&source->memory, int64_t, rows);
    TRY(agree(model->context));
    hlg_graph_local_ids(model, positions);
    TRY(attribute_reorder(&model->layout, own_positions, positions, ids));
    memcpy(positions, own_positions, (size_t)rows * sizeof *positions);
    source->ids = ids;
    edges->positions = positions;
    return attribute_update_ghosts(&model->layout, positions);
}

hlg_status graph_reordered_copy(const hlg_graph *model, const global_index *positions,
                                part_list parts, hlg_graph **copy)
{
    stored_edges edges = {.graph = model};
    edge_source source = source_of(&edges);
    source.parts = parts;
    if (renumber(&source, positions) == HLG_OK)
        graph_build(&source, &(build_choices){.partition = PARTITION_STORED}, copy);
    pool_close(&source.memory);
    TRY(model->context->status);
    (*copy)->reversed = model->reversed;
    (*copy)->unweighted = model->unweighted;
    (*copy)->self_loops = model->self_loops;
    (*copy)->parallel_edges = model->parallel_edges;
    return HLG_OK;
}
