/* A mesh as a graph, for the partitioners. */
#ifndef HLG_PARTITION_MESH_GRAPH_H
#define HLG_PARTITION_MESH_GRAPH_H

#include "graph/graph.h"
#include "mesh/mesh.h"

/* Collective. The vertices in the mesh's order, joined where the matrix joins them.
 */
hlg_status mesh_to_graph(const hlg_mesh *mesh, hlg_graph **graph);

#endif
