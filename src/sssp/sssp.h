/* Shortest paths, as other solvers use them. search.c explains the algorithm, and repair.c what
 * happens when edges change. */
#ifndef HLG_SSSP_SSSP_H
#define HLG_SSSP_SSSP_H

#include "core/options.h"
#include "graph/editable.h"

extern const solver_footprint SSSP_FOOTPRINT;
extern const hlg_option_group *const SSSP_CREATE_GROUPS[];

/* Collective. The sources are ids. */
hlg_status sssp_solve(hlg_sssp *sssp, const int64_t *sources, int64_t count);
/* From now on the public functions may read this solver, but not solve or update it. */
void sssp_make_read_only(hlg_sssp *sssp);

/* Fails unless a solve has finished. */
hlg_status require_solved(hlg_sssp *sssp);
/* Both collective. They bring the distances to the host, and the second derives the parents too. */
hlg_status sssp_need_distances(hlg_sssp *sssp);
hlg_status sssp_need_parents(hlg_sssp *sssp);

/* The solver's present graph and results, until the next solve or update. */
typedef struct sssp_view {
    const hlg_graph *graph;
    const double *distances; /* Host: [rows], once they have been needed. */
    int64_t *parents;        /* Host: [rows] ids, likewise. */
} sssp_view;

sssp_view sssp_view_of(const hlg_sssp *sssp);

/* Fails if the weights are so large that a distance could overflow. */
hlg_status sssp_check_weight(const hlg_graph *graph, double weight);
/* Whether adding some weight to some distance could leave it as it is. */
bool sssp_may_have_flat_arcs(const hlg_graph *graph);

/* The arcs as the graph holds them, by tail and head, with only the last change of each. */
weighted_arc *sssp_stored_arcs(const hlg_graph *graph, const weighted_arc *changes, int64_t *count,
                               pool *scratch);
/* Collective. Applies a batch of arcs, as the input has them, which all ranks give. */
hlg_status sssp_change_arcs(hlg_sssp *sssp, const weighted_arc *changes, int64_t count);
/* Collective. Reads lines "BATCH U V WEIGHT" as a list of record, by batch, with global indices. */
hlg_status sssp_read_updates(pool *owner, hlg_graph *graph, const char *path, list *records);

/* Collective. Lists the arcs by their heads, for sssp_visit_arcs_into(). It may replace the graph
 * of the view. */
hlg_status sssp_need_inward_arcs(hlg_sssp *sssp);

/* `head` is a position in the list that was given, and `tail` an owned vertex. */
typedef void (*inward_arc_visitor)(void *user, int64_t head, local_index tail, double weight);
/* Local. Visits this rank's arcs into the distinct heads[count], inserted arcs included. */
void sssp_visit_arcs_into(const hlg_sssp *sssp, const global_index *heads, int64_t count,
                          inward_arc_visitor visit, void *user);

#endif
