/* Writing a graph as text. Each function is the `write` of a graph_format, and is collective. */
#ifndef HLG_IO_GRAPH_WRITE_TEXT_H
#define HLG_IO_GRAPH_WRITE_TEXT_H

#include "graph/graph.h"

/* The extension picks the separator: .csv, .tsv, or else a blank. */
hlg_status write_edge_list(const hlg_graph *graph, const char *path, pool *scratch);
hlg_status write_market_graph(const hlg_graph *graph, const char *path, pool *scratch);
hlg_status write_dimacs(const hlg_graph *graph, const char *path, pool *scratch);

#endif
