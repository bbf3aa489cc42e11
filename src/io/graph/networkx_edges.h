/* Edge lists as NetworkX writes them by default. */
#ifndef HLG_IO_GRAPH_NETWORKX_EDGES_H
#define HLG_IO_GRAPH_NETWORKX_EDGES_H

#include "io/graph/formats.h"

/* Collective. */
hlg_status read_networkx_edges(text_file *file, const read_choices *choices, edge_source *source);

#endif
