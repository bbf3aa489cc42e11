/* The connected pieces of a mesh. */
#ifndef HLG_MESH_PIECES_H
#define HLG_MESH_PIECES_H

#include "mesh/mesh.h"

/* Collective. Raises each of marks[columns] to the greatest mark in its connected piece
 * of the mesh. Marks must not be negative. */
hlg_status mesh_spread_marks(const hlg_mesh *mesh, int64_t *marks);

#endif
