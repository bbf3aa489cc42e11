/* The outer boundary of a mesh. */
#ifndef HLG_MESH_BOUNDARY_H
#define HLG_MESH_BOUNDARY_H

#include "mesh/mesh.h"

/* Collective. Finds the faces that only one cell has, and appends their nodes to
 * faces[kind], which are lists of local_index. */
hlg_status mesh_find_outer_faces(const hlg_mesh *mesh, pool *owner, list *faces);

#endif
