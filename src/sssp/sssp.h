/* The state behind an hlg_sssp. */
#ifndef HLG_SSSP_SSSP_H
#define HLG_SSSP_SSSP_H

#include "graph/editable.h"
#include "sssp/damage.h"
#include "sssp/search.h"

/* A graph on the device, and what it takes to search and to repair it. */
typedef struct sssp_engine {
    pool memory;
    hlg_graph *graph;
    sssp_search search;
    halo_link link;

    double reach; /* How far past its core a search pushes; infinite if a bound would not pay. */
    beyond_problem rest;
    bool pulled; /* Whether, in the last search, few arcs lay beyond rest.bound. */

    /* Once there have been updates. The graph is then the engine's own, editable copy. */
    bool editable;
    inward_arcs inward; /* Host. */
    damage_problem damage;
    exchange withdrawals, recalls;
    int64_t *box_counts; /* Host: [2 ranks], those sent and those received. */
    landing edits, indices, words;
} sssp_engine;

/* An inserted arc that has no place in the rows yet. */
typedef struct loose_arc {
    global_index tail, head;
    double weight, before; /* Now, and when the distances were last settled. */
} loose_arc;

struct hlg_sssp {
    hlg_context *context;
    hlg_graph *graph; /* The engine's. */
    sssp_engine *engine;
    bool is_lent; /* By a route, which alone may solve and update it. */
    pool memory;
    list loose; /* Of loose_arc, by tail and head; the same on every rank. */

    pool query;
    bool solved;
    int64_t source_count;
    local_index *sources;        /* [source_count] those that this rank owns, increasing. */
    local_index *device_sources; /* The same, on the device. */
    double *zeros;               /* Device: [source_count]. */

    pool answer;          /* What is derived from the distances. */
    sssp_engine *retired; /* One that was replaced while its distances were lent. */
    double *distances;    /* Host: [rows], once asked for. */
    int64_t *parents;     /* Host: [rows], once asked for. */
    list path;            /* Of ids. */
};

/* engine.c */
/* Collective. *engine is NULL after a failure. An editable graph is the engine's in any case. */
hlg_status engine_open(hlg_graph *graph, bool editable, sssp_engine **engine);
void engine_close(sssp_engine *engine);
/* Collective. Moves the solver to rows that hold the loose arcs, and have room for wanted[count].
 */
hlg_status rebuild_engine(hlg_sssp *sssp, const weighted_arc *wanted, int64_t count);

/* bound.c */

/* Collective. Chooses the engine's reach. */
void prepare_bound(sssp_engine *engine, double typical_degree);
/* Collective. As search_settle(), but within a bound where that pays. */
hlg_status settle_from_sources(sssp_engine *engine);

/* repair.c */
/* Collective. Solves from the sources alone. */
hlg_status solve_afresh(hlg_sssp *sssp);
/* Collective. Settles the distances again after the host's edits[count] and the loose arcs'
 * changes. */
hlg_status repair_distances(hlg_sssp *sssp, arc_edit *edits, int64_t count);

/* update.c */
/* The arcs as the graph holds them, by tail and head, with only the last change of each. */
weighted_arc *stored_form(const hlg_graph *graph, const weighted_arc *changes, int64_t *count,
                          pool *scratch);
/* Collective. Applies a batch of arcs, as the input has them, which all ranks give. */
hlg_status change_arcs(hlg_sssp *sssp, const weighted_arc *changes, int64_t count);
/* Collective. Reads lines "BATCH U V WEIGHT" as a list of record, by batch, with global indices. */
hlg_status read_edge_updates(pool *owner, hlg_graph *graph, const char *path, list *records);

/* sssp.c */
/* Collective. */
hlg_status solve_from_sources(hlg_sssp *sssp, const int64_t *sources, int64_t count);
void forget_answer(hlg_sssp *sssp);
/* Fails if the weights are so large that a distance could overflow. */
hlg_status check_largest_weight(const hlg_graph *graph, double weight);
/* Whether adding some weight to some distance could leave it as it is. */
bool may_have_flat_arcs(const hlg_graph *graph);

/* Starts a public call that needs a finished solve. */
hlg_status begin_query(hlg_sssp *sssp);

/* Collective. Make sssp->distances, and sssp->parents with them, ready. */
hlg_status need_distances(hlg_sssp *sssp);
hlg_status need_parents(hlg_sssp *sssp);

/* Sets the device array's words to 0 at the sources. They must not be negative before. */
void zero_at_sources(hlg_sssp *sssp, double *words);

/* Collective. Checks host arrays over the owned vertices against the graph, with no solver code. */
hlg_status verify_shortest_paths(const hlg_graph *graph, const local_index *sources,
                                 int64_t source_count, const double *distances,
                                 const int64_t *parents);

#endif
