/* The distributed search: rounds of local relaxation and an exchange of improved ghosts. */
#ifndef HLG_SSSP_SEARCH_H
#define HLG_SSSP_SEARCH_H

#include "sssp/relay.h"

typedef struct sssp_search {
    hlg_context *context;
    const sssp_kernels *kernels;
    sssp_problem problem;
    void *state;
    relay *relay; /* The caller sets it if the problem has hubs or cold arcs. */

    int64_t buffer_capacity;               /* The most messages for one rank in one round. */
    int64_t *send_starts, *receive_starts; /* Host copies of the problem's. */
    exchange_plan exchange;
    /* As of the last summary that the host read, no smaller distance is queued on any rank. */
    double least_pending;
} sssp_search;

/* Collective. Of the problem, the caller gives the graph, the distances, the base width and the hub
 * degree, and with a relay `first`. The search is allocated from `owner`. */
hlg_status search_open(pool *owner, sssp_problem problem, const halo *ghosts, sssp_search *search);

/* Forgets the last search, and queues those of the first `columns` whose distances are finite and
 * at least `least`. */
void search_start(sssp_search *search, int64_t columns, double least);

/* Collective. Lowers the owned distances to their final values, starting from all that are
 * finite. */
hlg_status search_settle(sssp_search *search);

/* Collective. As search_settle(), but starts from the vertices that have been seeded since the
 * kernels' start(). */
hlg_status search_resume(sssp_search *search);

/* Collective. As search_resume(), but stops once some rank has relaxed about `allowance` arcs, or
 * all distances below the band's horizon are final. The other distances are then upper bounds. */
hlg_status search_with_limits(sssp_search *search, int64_t allowance, distance_band band);

#endif
