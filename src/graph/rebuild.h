/* New graphs from the edges of a stored one. */
#ifndef HLG_GRAPH_REBUILD_H
#define HLG_GRAPH_REBUILD_H

#include "graph/graph.h"

/* Collective. Copies the graph with its vertices in the same order, and every edge reversed. */
hlg_status graph_reversed_copy(const hlg_graph *model, hlg_graph **copy);

/* Collective. Copies the graph with its vertices in the same order, every edge going both ways, and
 * no weights or ids. */
hlg_status graph_undirected_copy(const hlg_graph *model, hlg_graph **copy);
/* Collective. Copies the graph into a new order, in which the owned vertex v has the
 * global index positions[v]. */
hlg_status graph_reordered_copy(const hlg_graph *model, const global_index *positions,
                                part_list parts, hlg_graph **copy);

#endif
