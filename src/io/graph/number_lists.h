/* Inputs that are a plain list of numbers, which every rank gets whole. */
#ifndef HLG_IO_GRAPH_NUMBER_LISTS_H
#define HLG_IO_GRAPH_NUMBER_LISTS_H

#include "graph/circulant.h"

/* Collective. Fills a list of int64_t with a file's ids, any number of them to a line, and another
 * with the line of each. */
hlg_status read_listed_ids(pool *owner, const char *path, list *ids, list *lines);

/* Returns whether the input is a "circulant:" or "paley:" generator spec. */
bool is_circulant(const char *input);
/* Collective. Makes the graph of such a spec, and reads its diffs-file if it names one. */
hlg_status read_circulant(const generator_spec *given, pool *owner, circulant *graph);

#endif
