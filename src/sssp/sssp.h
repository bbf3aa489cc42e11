/* Shortest paths, as other solvers use them. search.c explains the algorithm, and repair.c what
 * happens when edges change. */
#ifndef HLG_SSSP_SSSP_H
#define HLG_SSSP_SSSP_H

#include "core/options.h"
#include "graph/editable.h"

extern const solver_footprint SSSP_FOOTPRINT;
/* The list of taken rows, the cache of what has been sent, and the copies of the hubs' rows. */
#define SSSP_WHEN_COLD                                                                             \
    {                                                                                              \
        .row = 8, .arc = 0.25, .weight = 1.0 / 16                                                  \
    }
extern const hlg_option_group *const SSSP_CREATE_GROUPS[];

/* Collective. The sources are ids. */
hlg_status sssp_solve(hlg_sssp *sssp, const int64_t *sources, int64_t count);
/* Collective. As sssp_solve(), but vertices farther than `cutoff` stay unreached. So do those that
 * are farther than all of the ids targets[target_count], if there are any. Such a search costs only
 * what it touches. */
hlg_status sssp_solve_within(hlg_sssp *sssp, const int64_t *sources, int64_t count, double cutoff,
                             const int64_t *targets, int64_t target_count);
/* From now on the public functions may read this solver, but not solve or update it. */
void sssp_make_read_only(hlg_sssp *sssp);

/* Collective. Creates an unsolved solver for the graph of `model` as its updates have left it.
 * `original` is the graph that the model was created on. If `by_arcs` is set, changes are given to
 * the new solver as the graph stores its arcs, one direction at a time and with any weights. */
hlg_status sssp_create_twin(hlg_sssp *model, hlg_graph *original, bool by_arcs, hlg_sssp **twin);
/* Collective. Undoes all updates of a solver that was created on `original`, and leaves it
 * unsolved. */
hlg_status sssp_restore_graph(hlg_sssp *sssp, hlg_graph *original);
/* Local. Sets distances[count] to those of the owned rows[count]. Only these cross a GPU's link. */
void sssp_read_distances(hlg_sssp *sssp, local_index *rows, int64_t count, double *distances);

/* Fails unless a solve has finished. */
hlg_status sssp_require_solved(hlg_sssp *sssp);
/* Both collective. They bring the distances, or the parents, to the host. */
hlg_status sssp_need_distances(hlg_sssp *sssp);
hlg_status sssp_need_parents(hlg_sssp *sssp);
/* Collective. Gives every rank the distances[count] of ids[count], which all ranks give. Only those
 * leave the device. */
hlg_status sssp_distances_of(hlg_sssp *sssp, const int64_t *ids, int64_t count, double *distances);

/* The solver's present graph and results, until the next solve or update. */
typedef struct sssp_view {
    const hlg_graph *graph;
    const double *distances; /* Host: [rows], after sssp_need_distances(). */
    int64_t *parents;        /* Host: [rows] ids, after sssp_need_parents(). */
} sssp_view;

sssp_view sssp_view_of(const hlg_sssp *sssp);

/* Fails if the weights are so large that a distance could overflow. */
hlg_status sssp_check_weight(const hlg_graph *graph, double weight);
/* Returns whether adding some weight to some distance could leave that distance unchanged. */
bool sssp_may_have_flat_arcs(const hlg_graph *graph);
/* Returns the width of a window of distances in which a search wastes little work. */
double sssp_base_width(const hlg_graph *graph);
/* Warns if sums of the graph's whole weights are no longer exact. */
void sssp_warn_of_rounding(const hlg_graph *graph, double largest_distance);

/* Converts changes[*count], given as the input has its edges, to arcs as the graph stores them. The
 * result is sorted by tail and head, keeps only the last change of each arc, and sets *count. */
weighted_arc *sssp_stored_arcs(const hlg_graph *graph, const weighted_arc *changes, int64_t *count,
                               pool *scratch);
/* Collective. Applies a batch of changes, given as the input has its edges. Every rank passes the
 * same batch. */
hlg_status sssp_change_arcs(hlg_sssp *sssp, const weighted_arc *changes, int64_t count);
/* Collective. Reads lines "BATCH U V WEIGHT" into a list of `record`, sorted by batch, with U and V
 * turned into global indices. */
hlg_status sssp_read_updates(pool *owner, hlg_graph *graph, const char *path, list *records);

/* Collective. Indexes the arcs by their heads, for sssp_list_arcs_into(). This may replace the
 * graph, so an earlier sssp_view is no longer valid. */
hlg_status sssp_need_inward_arcs(hlg_sssp *sssp);

/* Arcs, as three lists of one length. */
typedef struct arc_lists {
    list heads;   /* Of local_index: positions in the list of heads that was given. */
    list tails;   /* Of local_index: owned vertices. */
    list weights; /* Of double, and finite. */
} arc_lists;

/* Local. Sets the lists, which `owner` holds, to this rank's arcs into the distinct heads[count].
 * They are in the order of the heads, but for inserted arcs, which come last. It needs
 * sssp_need_inward_arcs(). */
void sssp_list_arcs_into(const hlg_sssp *sssp, const global_index *heads, int64_t count,
                         pool *owner, arc_lists *arcs);

#endif
