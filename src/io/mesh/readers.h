/* The readers of mesh files. Each is collective, and fills a source whose path is set. */
#ifndef HLG_IO_MESH_READERS_H
#define HLG_IO_MESH_READERS_H

#include "io/hdf5/file.h"
#include "mesh/build.h"
#include "mesh/mesh.h"

hlg_status read_gmsh(mesh_source *source);
hlg_status read_hdf5_mesh(mesh_source *source);

/* Collective. Writes the vertices as a dataset [n, 3]. */
void write_mesh_points(const hdf5_file *file, const char *name, const hlg_mesh *mesh);

#endif
