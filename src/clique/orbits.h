/* Orbit pruning for Paley graphs. */
#ifndef HLG_CLIQUE_ORBITS_H
#define HLG_CLIQUE_ORBITS_H

#include "clique/tasks.h"
#include "graph/circulant.h"

/* Replaces the top task, which must be the one for the edge (0, 1), by smaller tasks whose largest
 * clique has the same size. */
void split_edge_into_orbits(const circulant *graph, task_stack *stack);

#endif
