/* Shrinking a graph to a core that has the same distances between chosen vertices. */
#ifndef HLG_DISTANCES_ELIMINATE_H
#define HLG_DISTANCES_ELIMINATE_H

#include "distances/search_math.h"

enum {
    /* Elimination takes about as long as a search that relaxes each arc this many times. */
    ELIMINATION_COST = 12,
    /* If the mean arc ends at a vertex of higher degree, too few arcs would go. */
    MOST_TYPICAL_DEGREE = 12,
};

/* Local, on the host. Replaces *graph by a core, in `owner`, that keeps each vertex whose byte of
 * is_terminal[] is set. Leaves it as it is if memory is short or the core would be no smaller. */
void eliminate_vertices(pool *owner, whole_graph *graph, const uint8_t *is_terminal);

#endif
