#include "graph/rebuild.h"

#include "comm/collective.h"
#include "graph/draw_math.h"
#include "graph/source.h"
#include "graph/vertex_weights.h"

static void find_columns(edge_source *source)
{
    graph_edges *edges = source->state;
    const hlg_graph *model = source->model;
    edges->graph = *graph_rows(model);
    if (edges->positions)
        edges->positions = pool_to_device(&source->memory, edges->positions, edges->graph.columns,
                                          sizeof *edges->positions);
    else
        edges->map = halo_to_map(&source->memory, model->layout.starts, &model->layout.halo);
}

static void draw_arcs(const edge_source *source, pass_range items, edge *batch)
{
    graph_edges edges = *(const graph_edges *)source->state;
    edges.batch = batch;
    edges.begin = items.begin;
    items.offsets = edges.graph.offsets;
    items.rows = edges.graph.rows;
    run_draw_stored_arc(source->memory.context, items, &edges);
}

static edge_source source_of(const hlg_graph *graph, graph_edges *edges)
{
    return (edge_source){
        .memory = pool_open(graph->context),
        .vertices = graph->vertices,
        .sense = graph->directed ? EDGES_DIRECTED : EDGES_MIRRORED,
        .edges = (double)graph->edges * (graph->directed ? 1 : 2),
        .weight_bytes = weight_bytes(graph->local.weights.kind),
        .first_id = graph->smallest_id,
        .ids = graph->layout.ids,
        .id_starts = graph->layout.starts,
        .names = graph->names,
        .parts = graph->layout.parts,
        .lattice = graph->lattice,
        .drawn = {0, graph->local.arcs, 1, find_columns, draw_arcs},
        .state = edges,
        .model = graph,
    };
}

/* Collective. Closes the source whatever the outcome. */
static hlg_status build_copy(edge_source *source, build_choices choices, hlg_graph **copy)
{
    hlg_status status = graph_build(source, &choices, copy);
    pool_close(&source->memory);
    return status;
}

/* Collective. Gives a copy the model's vertex weights and symmetry, or destroys it on failure. */
static hlg_status inherit_attributes(const hlg_graph *model, hlg_graph **copy)
{
    if (graph_copy_vertex_weights(model, *copy) != HLG_OK ||
        graph_keep_symmetry(*copy, model->symmetry) != HLG_OK) {
        hlg_graph_destroy(*copy);
        *copy = NULL;
    }
    return model->context->status;
}

hlg_status graph_reversed_copy(const hlg_graph *model, hlg_graph **copy)
{
    graph_edges edges = {0};
    edge_source source = source_of(model, &edges);
    TRY(build_copy(&source, (build_choices){.reverse = true, .partition = PARTITION_STORED}, copy));
    (*copy)->reversed = !model->reversed;
    (*copy)->unweighted = model->unweighted;
    return inherit_attributes(model, copy);
}

hlg_status graph_undirected_copy(const hlg_graph *model, hlg_graph **copy)
{
    graph_edges edges = {0};
    edge_source source = source_of(model, &edges);
    source.ids = NULL;
    source.first_id = 0;
    return build_copy(&source, (build_choices){.undirected = true, .unweighted = true}, copy);
}

/* Collective. Gives the source the ids in their new order, and the ghosts their new positions. */
static hlg_status renumber(edge_source *source, const global_index *own_positions)
{
    graph_edges *edges = source->state;
    const hlg_graph *model = source->model;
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
    TRY(graph_need_halo(model));
    graph_edges edges = {0};
    edge_source source = source_of(model, &edges);
    source.parts = parts;
    if (renumber(&source, positions) == HLG_OK)
        graph_build(&source, &(build_choices){.partition = PARTITION_STORED}, copy);
    pool_close(&source.memory);
    TRY(model->context->status);
    (*copy)->reversed = model->reversed;
    (*copy)->unweighted = model->unweighted;
    (*copy)->self_loops = model->self_loops;
    (*copy)->parallel_edges = model->parallel_edges;
    return inherit_attributes(model, copy);
}
