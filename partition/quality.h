/* What ranges of a graph's order would be like as the parts of ranks, however many there are now.
 */
#ifndef HLG_PARTITION_QUALITY_H
#define HLG_PARTITION_QUALITY_H

#include "graph/graph.h"

typedef struct part_quality {
    int64_t edge_cut;
    double imbalance;                          /* The most arcs plus vertices, over their mean. */
    int64_t most_rows, most_arcs, most_ghosts; /* Of any part. */
} part_quality;

/* Collective. The parts that so many ranks would take. */
hlg_status partition_measure(const hlg_graph *graph, int ranks, part_quality *quality);

#endif
