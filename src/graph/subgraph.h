/* Induced subgraphs, of a stored graph or of an implicit one. */
#ifndef HLG_GRAPH_SUBGRAPH_H
#define HLG_GRAPH_SUBGRAPH_H

#include "graph/graph.h"

/* Collective. Builds the subgraph induced by the vertices ids[count], which all ranks give, and
 * which are sorted in place. The result stores its edges. */
hlg_status graph_induced_subgraph(hlg_graph *whole, int64_t *ids, int64_t count,
                                  partition_method partition, hlg_graph **part);

#endif
