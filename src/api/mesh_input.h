/* What loading a mesh and making one from arrays have in common. */
#ifndef HLG_API_MESH_INPUT_H
#define HLG_API_MESH_INPUT_H

#include "mesh/mesh.h"
#include "partition/order.h"

/* Collective. Partitions a mesh that has just been built. After a failure, now or earlier, destroys
 * the mesh and sets it to NULL. */
void mesh_input_finish(hlg_context *context, partition_request request, hlg_mesh **mesh);

#endif
