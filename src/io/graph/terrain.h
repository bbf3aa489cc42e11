/* The readers of terrain. Each is collective, and returns NULL after a failure. */
#ifndef HLG_IO_GRAPH_TERRAIN_H
#define HLG_IO_GRAPH_TERRAIN_H

#include "graph/terrain.h"
#include "io/graph/formats.h"

/* Reads an HDF5 dataset of two dimensions; `dataset` may be NULL if the file has only one such. */
terrain *read_stored_raster(hlg_context *context, const char *path, const char *dataset,
                            const read_choices *choices);
/* Generates terrain from a "grid:" spec. */
terrain *generate_raster(hlg_context *context, const char *input, const read_choices *choices);

/* For the readers of rasters. */

/* Returns whether a number can be a cell's cost. Finite costs are limited so that the cost of a
 * step between two cells cannot overflow. */
static inline bool is_cost(double cost)
{
    return cost >= 0 && (cost <= 1e299 || cost == INFINITY);
}

#define BAD_COST                                                                                   \
    "the cell at %" PRId64 ",%" PRId64                                                             \
    " costs %g; a cost is not negative, and inf or --no-edge VALUE blocks"

/* Returns the terrain, or destroys it and returns NULL if any rank has failed. A raster of only 0
 * and 1 is a mask: --no-edge must say which of the two values blocks, and the other then costs
 * 1. */
terrain *finish_raster(terrain *land, hlg_context *context, const char *path,
                       const read_choices *choices);

#endif
