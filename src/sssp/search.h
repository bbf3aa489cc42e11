/* The distributed search: rounds of local relaxation and an exchange of improved ghosts. */
#ifndef HLG_SSSP_SEARCH_H
#define HLG_SSSP_SEARCH_H

#include "layout/halo.h"
#include "sssp/kernels.h"

typedef struct sssp_search {
    hlg_context *context;
    const sssp_kernels *kernels;
    sssp_problem problem;
    void *state;

    int64_t buffer_capacity;               /* The most messages for one rank in one round. */
    int64_t *send_starts, *receive_starts; /* Host copies of the problem's. */
    exchange_plan exchange;
    /* As of the last summary that the host read, no smaller distance is queued on any rank. */
    double least_pending;
} sssp_search;

/* Collective. `graph` and distances[graph->columns] are device memory. The search is allocated from
 * `owner`. */
hlg_status search_open(pool *owner, const csr *graph, const halo *ghosts, double *distances,
                       double base_width, sssp_search *search);

/* Collective. Lowers the owned distances to their final values, starting from all that are
 * finite. */
hlg_status search_settle(sssp_search *search);

/* Collective. As search_settle(), but starts from the vertices that have been seeded since the
 * kernels' start(). */
hlg_status search_resume(sssp_search *search);

/* Collective. As search_resume(), but stops once some rank has relaxed about `allowance` arcs, or
 * all distances below the band's cutoff are final. The other distances are then upper bounds. */
hlg_status search_with_limits(sssp_search *search, int64_t allowance, distance_band band);

#endif
