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
    search_limits limits;         /* The caller may change them before it resumes the search. */
    int64_t summary[ROUND_WORDS]; /* The last that the host has read. */
    /* As of the last summary that the host read, no smaller distance is queued on any rank. */
    double least_pending;
} sssp_search;

/* Collective. Of the problem, the caller gives the graph, the distances, the base width and the hub
 * degree, and with a relay `first`. The search is allocated from `owner`. */
hlg_status search_open(pool *owner, sssp_problem problem, const halo *ghosts, sssp_search *search);

/* Forgets the last search, and begins one with an empty queue. `settled` says that the last one ran
 * to its end, which saves a pass over the vertices. */
void search_start(sssp_search *search, bool settled, search_limits limits);

/* Collective. Relaxes the queued vertices until none is left below the band's horizon, or some rank
 * has used up the allowance. The distances from `least_pending` on are then only upper bounds. */
hlg_status search_resume(sssp_search *search);

/* Collective. Lowers the owned distances to their final values, starting from all that are finite.
 * The search must have no relay. */
hlg_status search_settle(sssp_search *search);

#endif
