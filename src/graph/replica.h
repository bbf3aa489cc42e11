/* A copy of the whole graph on every rank, for work that deals out its queries and not the
 * vertices. */
#ifndef HLG_GRAPH_REPLICA_H
#define HLG_GRAPH_REPLICA_H

#include "graph/graph.h"

/* Returns the device memory that graph_replicate() takes; infinite if the graph has too many
 * vertices for local indices. */
double replica_bytes(const hlg_graph *graph);

/* Collective. Sets *rows to all of the graph's rows in device memory, with global indices as their
 * columns. Sets *ids to their ids there, or to NULL if those count up from the smallest. One rank
 * only lends its own rows. */
hlg_status graph_replicate(pool *owner, hlg_graph *graph, csr *rows, const int64_t **ids);

#endif
