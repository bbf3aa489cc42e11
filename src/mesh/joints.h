/* Parts of a mesh that should share nodes, and do not. */
#ifndef HLG_MESH_JOINTS_H
#define HLG_MESH_JOINTS_H

#include "mesh/mesh.h"

/* Collective. Refuses a mesh whose parts overlap, or touch without sharing nodes. */
hlg_status mesh_check_joined(const hlg_mesh *mesh);

#endif
