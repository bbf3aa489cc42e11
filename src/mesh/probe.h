/* Reading values at points between the vertices. */
#ifndef HLG_MESH_PROBE_H
#define HLG_MESH_PROBE_H

#include "mesh/mesh.h"

/* The value at a point between vertices is a weighted sum of the vertices' values. */
typedef struct mesh_probe {
    int count; /* 0 on all ranks but one. */
    global_index vertices[MOST_NODES];
    double weights[MOST_NODES];
} mesh_probe;

/* Collective. Finds probes[count] for the points that all ranks give, or refuses one that is
 * outside. */
hlg_status mesh_locate_probes(const hlg_mesh *mesh, const vector3 *points, int64_t count,
                              mesh_probe *probes);
/* Local. Sets the weights of multilinear interpolation. Returns false outside the grid. */
bool locate_in_grid(const grid_shape *grid, vector3 point, mesh_probe *probe);
/* Collective. Sets readings[count] from values[owned vertices], for each rank's own probes[count].
 * A probe with no vertices reads 0. */
hlg_status mesh_read_probes(const hlg_mesh *mesh, const double *values, const mesh_probe *probes,
                            int64_t count, double *readings);

#endif
