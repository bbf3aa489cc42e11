/* The readers of terrain. Each is collective, and returns NULL after a failure. */
#ifndef HLG_IO_GRAPH_TERRAIN_H
#define HLG_IO_GRAPH_TERRAIN_H

#include "graph/terrain.h"
#include "io/graph/formats.h"

/* stored_raster.c. A dataset of two dimensions; `dataset` may be NULL if the file has only one. */
terrain *read_stored_raster(hlg_context *context, const char *path, const char *dataset,
                            const read_choices *choices);
/* From "grid:". */
terrain *generate_raster(hlg_context *context, const char *input, const read_choices *choices);

/* For the readers of rasters. */

/* Whether a number can be a cell's cost. A cell costs no more, so that no step between two
 * overflows. */
static inline bool is_cost(double cost)
{
    return cost >= 0 && (cost <= 1e299 || cost == INFINITY);
}

#define BAD_COST                                                                                   \
    "the cell at %" PRId64 ",%" PRId64                                                             \
    " costs %g; a cost is not negative, and inf or --no-edge VALUE blocks"

/* Destroys the terrain if any rank has failed. One of only 0 and 1 is a mask, which must say which
 * of the two blocks; the other then costs 1. */
terrain *finish_raster(terrain *land, hlg_context *context, const char *path,
                       const read_choices *choices);

#endif
