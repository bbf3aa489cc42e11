/* Terrain: a raster of cell costs, of which each rank holds whole rows. Cell (x, y) has the id
 * x + width y. A cell is infinite if it is blocked, and has its sign bit set if it is water. */
#ifndef HLG_GRAPH_TERRAIN_H
#define HLG_GRAPH_TERRAIN_H

#include <limits.h>
#include <math.h>

#include "graph/source.h"
#include "graph/terrain_math.h"

typedef struct terrain {
    pool memory;
    char name[NAME_MAX + 1]; /* The name of its input, without the folder. */
    int64_t width, height;
    int64_t first, count; /* This rank's cells. */
    double *cells;        /* [count], and then the row below them as it was read. */
} terrain;

static inline bool terrain_holds(const terrain *land, int64_t id)
{
    return (uint64_t)(id - land->first) < (uint64_t)land->count;
}

static inline bool terrain_covers(const terrain *land, int64_t x, int64_t y)
{
    return x >= 0 && x < land->width && y >= 0 && y < land->height;
}

/* Both are collective, and return NULL after a failure. terrain_create() leaves the cells unset. */
terrain *terrain_create(hlg_context *context, const char *input, int64_t width, int64_t height);
terrain *terrain_copy(const terrain *model);
void terrain_destroy(terrain *land);

/* Returns the rank that holds a row. */
int terrain_row_owner(const terrain *land, int64_t row);
/* Returns the number of rows in `cells`, which includes any row below this rank's own. */
int64_t terrain_stored_rows(const terrain *land);

/* Collective. Replaces each of words[count], an id that all ranks give, by the bits of its cell.
 * Ids outside the terrain are blocked. */
void terrain_look_up(const terrain *land, int64_t *words, int64_t count);

/* Collective. Builds the graph of the steps between cells, through an empty `source`. The graph
 * keeps the terrain, which is destroyed after a failure. A NULL terrain is an earlier failure. */
hlg_status terrain_build_graph(terrain *land, edge_source *source, const build_choices *choices,
                               hlg_graph **graph);

#endif
