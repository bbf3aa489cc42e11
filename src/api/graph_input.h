/* The steps of loading that are the same for a graph from a file, a generator or arrays. */
#ifndef HLG_API_GRAPH_INPUT_H
#define HLG_API_GRAPH_INPUT_H

#include "graph/source.h"

extern const hlg_option_group GRAPH_OPTIONS;

/* Reads the options that all graph inputs share, and starts the memory plan. */
build_choices graph_input_start(hlg_context *context, const hlg_options *options);
/* Collective. Builds the graph, unless it is too large. `name` is for messages. */
hlg_status graph_input_build(const char *name, edge_source *source, const build_choices *choices,
                             hlg_graph **graph);
/* Collective. Checks that the graph's solver will fit, and partitions the graph. After any failure,
 * earlier ones included, it destroys the graph. */
hlg_status graph_input_finish(hlg_context *context, const hlg_options *options, hlg_graph **graph);

#endif
