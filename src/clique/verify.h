/* Checks of a clique search against the graph, with no code of the solver. Both collective. */
#ifndef HLG_CLIQUE_VERIFY_H
#define HLG_CLIQUE_VERIFY_H

#include "graph/graph.h"

hlg_status clique_verify(hlg_graph *graph, const int64_t *ids, int64_t size);
hlg_status clique_verify_sizes(const hlg_graph *graph, const int64_t *sizes);

#endif
