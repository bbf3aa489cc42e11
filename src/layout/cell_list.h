/* Groups of vertices that are coupled to each other: the cells of a mesh, or the entries of a
 * matrix. */
#ifndef HLG_LAYOUT_CELL_LIST_H
#define HLG_LAYOUT_CELL_LIST_H

#include "core/pool.h"

/* Cells, each of which couples all of its nodes; or else entries, each a row and a column. */
typedef struct cell_list {
    int64_t count;
    int32_t width;
    int32_t are_entries; /* Not a bool, so that lists go to the device without padding. */
    local_index *nodes;  /* [count x width] */
    /* Optional, set by the pattern: where in its row each coupling lies. For cells
     * [count x width x width], and for entries [count]. */
    local_index *places;
} cell_list;

static inline cell_list cells_to_device(pool *owner, cell_list host)
{
    host.nodes = (local_index *)pool_to_device(owner, host.nodes, host.count * host.width,
                                               sizeof *host.nodes);
    return host;
}

#endif
