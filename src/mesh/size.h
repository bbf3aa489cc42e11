/* A mesh's sizes, for the memory plan. */
#ifndef HLG_MESH_SIZE_H
#define HLG_MESH_SIZE_H

#include "mesh/build.h"

/* All collective. They report a mesh's size to the memory plan: from a grid's shape, from
 * the length of a file, or from what was read. */
void mesh_report_grid_size(hlg_context *context, const grid_shape *grid);
void mesh_report_file_size(hlg_context *context, const char *path);
void mesh_report_size(const mesh_source *source);

#endif
