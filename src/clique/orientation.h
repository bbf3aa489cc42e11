/* The graph as the search needs it: every edge stored once, at the end that comes first in a
 * degeneracy order. A clique then belongs to its first vertex, its root, and lies within the root's
 * row, which is short however large the graph and its hubs are. */
#ifndef HLG_CLIQUE_ORIENTATION_H
#define HLG_CLIQUE_ORIENTATION_H

#include "graph/graph.h"

typedef struct orientation {
    int64_t *offsets;   /* [rows + 1] */
    global_index *rows; /* Each owned vertex's later neighbours, by increasing global index. */
    global_index *device_rows; /* The same, on the device. */
    local_index *roots;        /* [rows] the owned vertices, in degeneracy order. */
    int64_t longest_row;       /* Over all ranks. */
} orientation;

/* Collective. Builds the orientation. The order of the vertices does not depend on the number of
 * ranks or on the partition. */
hlg_status orient_graph(const hlg_graph *graph, pool *owner, orientation *result);

/* Collective. Fills rounds[owned vertices] with the round in which each is peeled off. */
hlg_status peel_cores(const hlg_graph *graph, int64_t *rounds);

static inline int64_t later_degree(const orientation *oriented, local_index vertex)
{
    return oriented->offsets[vertex + 1] - oriented->offsets[vertex];
}

#endif
