/* A mesh as a graph, for the partitioners. */
#ifndef HLG_PARTITION_MESH_GRAPH_H
#define HLG_PARTITION_MESH_GRAPH_H

#include "graph/graph.h"
#include "mesh/mesh.h"

/* Collective. Builds the graph of the mesh's vertices, in the mesh's order, with an edge wherever
 * the mesh's matrix couples two of them. */
hlg_status mesh_to_graph(const hlg_mesh *mesh, hlg_graph **graph);

#endif
