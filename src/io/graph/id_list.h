/* Files that list vertices of a graph, such as sources or targets. */
#ifndef HLG_IO_GRAPH_ID_LIST_H
#define HLG_IO_GRAPH_ID_LIST_H

#include "graph/graph.h"

/* Collective. Fills an empty list of int64_t with the file's ids, in their order and with their
 * repeats, on every rank. Fails if there are none, or if one is not a vertex of the graph. `what`
 * is the message's word for such an id, for example "source". */
hlg_status read_id_list(pool *owner, hlg_graph *graph, const char *path, const char *what,
                        list *ids);

#endif
