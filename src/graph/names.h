/* What a graph does with its dictionary. */
#ifndef HLG_GRAPH_NAMES_H
#define HLG_GRAPH_NAMES_H

#include "graph/graph.h"

/* Fails unless the caller's array lays out names: its starts must not be negative, nor fall. */
hlg_status check_name_starts(hlg_context *context, name_array names);

/* Collective. `part` is a subgraph of `whole`, on the increasing ids[part->vertices]. Gives it a
 * dictionary of just those names, and so the ids 0, 1, 2 and so on. */
hlg_status graph_name_subgraph(const name_dictionary *whole, const int64_t *ids, hlg_graph *part);

typedef struct vertex_label {
    char text[160];
} vertex_label;

/* Says which vertex is meant, in a message that one rank composes alone. That is the id, or the
 * name if this rank keeps it, or else the name's place in byte order. */
vertex_label graph_label(const hlg_graph *graph, int64_t id);

#endif
