/* A copy of a graph whose weights can be changed in place. An infinite weight stands for no arc. */
#ifndef HLG_GRAPH_EDITABLE_H
#define HLG_GRAPH_EDITABLE_H

#include "graph/graph.h"

typedef struct weighted_arc {
    global_index tail, head;
    double weight;
} weighted_arc;

/* Collective. Makes a graph with the vertices and the partition of `model`. Its arcs are the finite
 * arcs of `model`, and more[count], which all ranks give. Of parallel arcs the lightest is kept.
 * The copy borrows the model's ids and ranges. *copy is NULL after a failure. */
hlg_status graph_editable_copy(const hlg_graph *model, const weighted_arc *more, int64_t count,
                               hlg_graph **copy);

#endif
