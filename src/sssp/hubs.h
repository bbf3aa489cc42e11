/* Vertices of very high degree, whose rows the ranks relax together. */
#ifndef HLG_SSSP_HUBS_H
#define HLG_SSSP_HUBS_H

#include "graph/graph.h"
#include "sssp/hub_math.h"

/* Collective. Returns the degree from which a vertex is a hub, or INT64_MAX if none is. */
int64_t choose_hub_degree(const hlg_graph *graph);
/* Collective. Gives every rank its part of each hub's row. */
hlg_status hubs_split(pool *owner, const hlg_graph *graph, const sssp_problem *problem,
                      hub_set *hubs);

/* Adds this rank's waiting hubs to the round's summary. */
void hubs_report(hlg_context *context, const sssp_problem *problem, const hub_set *hubs);
/* Collective. Lists the hubs that wait at a distance below `bound` as due, and returns how many
 * they are. The caller must then relax their parts. */
int64_t hubs_take_due(hlg_context *context, const sssp_problem *problem, const hub_set *hubs,
                      double bound);
/* Makes the hubs that were relaxed at `least` or beyond wait again. */
void hubs_forget(hlg_context *context, const hub_set *hubs, double least);

#endif
