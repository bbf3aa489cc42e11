/* Measures a partition of a graph's order for any number of ranks, not only the running number. */
#ifndef HLG_PARTITION_QUALITY_H
#define HLG_PARTITION_QUALITY_H

#include "graph/graph.h"

typedef struct part_quality {
    int64_t edge_cut;
    double imbalance; /* The largest part's arcs plus vertices, over the mean. */
    int64_t most_rows, most_arcs, most_ghosts; /* The maxima over the parts. */
} part_quality;

/* Collective. Measures the parts that `ranks` ranks would own. */
hlg_status partition_measure(const hlg_graph *graph, int ranks, part_quality *quality);

#endif
