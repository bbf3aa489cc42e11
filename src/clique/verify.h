/* Checks of a clique search's results against the graph. Both functions are collective. */
#ifndef HLG_CLIQUE_VERIFY_H
#define HLG_CLIQUE_VERIFY_H

#include "graph/graph.h"

/* Fails unless the vertices ids[size] are distinct and pairwise joined. */
hlg_status clique_verify(hlg_graph *graph, const int64_t *ids, int64_t size);
/* Checks a necessary condition on sizes[owned vertices], the largest clique through each vertex. */
hlg_status clique_verify_sizes(const hlg_graph *graph, const int64_t *sizes);

#endif
