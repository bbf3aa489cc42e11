#include "partition/mesh_graph.h"

#include "graph/source.h"
#include "mesh/grid_mesh.h"

static void join_nodes(void *sink, element_kind kind, const global_index *nodes)
{
    for (int a = 1; a < ELEMENT_TYPES[kind].nodes; a++)
        for (int b = 0; b < a; b++)
            emit_edge(sink, nodes[a], nodes[b], 1);
}

static void replay(const edge_source *source, edge_sink *sink)
{
    const hlg_mesh *mesh = source->state;
    if (!mesh->is_stencil)
        mesh_visit_cells(mesh, join_nodes, sink);
    for (local_index vertex = 0; mesh->is_stencil && vertex < mesh->layout.halo.owned; vertex++)
        for (int side = 1; side < 2 * mesh->dimension; side += 2) {
            local_index neighbour = stencil_neighbour(mesh, vertex, side);
            if (neighbour != NO_LOCAL_INDEX)
                emit_edge(sink, mesh_global_index(mesh, vertex), mesh_global_index(mesh, neighbour),
                          1);
        }
}

hlg_status mesh_to_graph(const hlg_mesh *mesh, hlg_graph **graph)
{
    edge_source source = {
        .memory = pool_open(mesh->context),
        .vertices = mesh->vertices,
        .sense = EDGES_UNDIRECTED,
        .edges = (double)mesh->vertices * 4 * mesh->dimension,
        .parts = mesh->layout.parts.count > 0
                     ? mesh->layout.parts
                     : (part_list){mesh->context->ranks, mesh->layout.starts},
        .replay = replay,
        .state = (void *)mesh,
    };
    return graph_build(&source, &(build_choices){.partition = PARTITION_STORED}, graph);
}
