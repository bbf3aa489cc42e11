/* The "grid:" generator as a mesh or a stencil. */
#ifndef HLG_MESH_GRID_MESH_H
#define HLG_MESH_GRID_MESH_H

#include "mesh/mesh.h"

/* Collective. */
hlg_status mesh_build_grid(hlg_mesh *mesh, const grid_shape *shape);
vector3 grid_point(const grid_shape *grid, global_index vertex);
void visit_grid_cells(const grid_shape *grid, grid_element element, global_index begin,
                      global_index end, cell_visitor visit, void *user);

/* The column of an owned vertex's neighbour in a stencil, or NO_LOCAL_INDEX. */
local_index stencil_neighbour(const hlg_mesh *mesh, local_index vertex, int side);

#endif
