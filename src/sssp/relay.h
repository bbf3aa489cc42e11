/* The relaxations that the kernels of a search leave undone: along cold arcs, and from hubs. */
#ifndef HLG_SSSP_RELAY_H
#define HLG_SSSP_RELAY_H

#include "sssp/cold_math.h"
#include "sssp/hubs.h"
#include "sssp/kernels.h"

typedef struct relay {
    hlg_context *context;
    const sssp_problem *problem;
    void *kernel_state;
    hub_set hubs;
    cold_job job;
    arc_sender sender;
} relay;

/* Collective. The problem and the relay must stay where they are. A relay of zeros may be closed,
 * and so may one that has failed to open. */
hlg_status relay_open(pool *owner, const hlg_graph *graph, const sssp_problem *problem,
                      void *kernel_state, relay *opened);
void relay_close(relay *opened);

/* Prepares a search from the vertices at `least` or beyond. At 0 it is a new one. */
void relay_start(relay *opened, double least);
/* Empties the cache of sent distances, which a new search must do. A search that may stay local
 * begins with a small part of the cache, so that this costs it little. */
void relay_empty_cache(relay *opened, bool is_local);
/* Both collective, and both skip what ends at `horizon` or beyond. The first relaxes the rows
 * that the kernels have listed, and the second those of the hubs that wait below `bound`. */
hlg_status relay_taken_rows(relay *opened, double horizon);
hlg_status relay_hubs(relay *opened, double bound, double horizon);

#endif
