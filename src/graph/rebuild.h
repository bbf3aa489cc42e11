/* New graphs from the edges of a stored one. */
#ifndef HLG_GRAPH_REBUILD_H
#define HLG_GRAPH_REBUILD_H

#include "graph/graph.h"

/* Collective. The same vertices in the same order, with every edge turned round. */
hlg_status graph_reversed_copy(const hlg_graph *model, hlg_graph **copy);

/* Collective. The same order with every edge both ways, and without weights or ids. */
hlg_status graph_undirected_copy(const hlg_graph *model, hlg_graph **copy);
/* Collective. The same graph, with each owned vertex at positions[rows] of a new order. */
hlg_status graph_reordered_copy(const hlg_graph *model, const global_index *positions,
                                part_list parts, hlg_graph **copy);

#endif
