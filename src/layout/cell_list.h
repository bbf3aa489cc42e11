/* Groups of vertices that are coupled to each other: the cells of a mesh, or the entries of a
 * matrix. */
#ifndef HLG_LAYOUT_CELL_LIST_H
#define HLG_LAYOUT_CELL_LIST_H

#include "core/pool.h"

/* A list either of cells, each of which couples all of its `width` nodes to each other, or of
 * matrix entries, each of which is a row and a column. */
typedef struct cell_list {
    int64_t count;
    int32_t width;
    int32_t are_entries; /* Not a bool, so that lists go to the device without padding. */
    local_index *nodes;  /* [count x width] */
    /* Optional, and set when the sparsity pattern is built: the position of each coupling within
     * its matrix row. [count x width x width] for cells, and [count] for entries. */
    local_index *places;
} cell_list;

static inline cell_list cells_to_device(pool *owner, cell_list host)
{
    host.nodes = (local_index *)pool_to_device(owner, host.nodes, host.count * host.width,
                                               sizeof *host.nodes);
    return host;
}

#endif
