/* The state behind an hlg_sssp, for the files of this folder alone. */
#ifndef HLG_SSSP_PRIVATE_H
#define HLG_SSSP_PRIVATE_H

#include "sssp/affected.h"
#include "sssp/search.h"
#include "sssp/sssp.h"
#include "sssp/verify_math.h"

/* A graph on the device, and what it takes to search and to repair it. */
typedef struct sssp_engine {
    pool memory;
    hlg_graph *graph;
    sssp_search search;
    halo_link link;
    relay relay;

    /* How far past the core's distance the horizon lies (see horizon.c); infinite if none would
     * pay. */
    double horizon_width;
    beyond_problem beyond;
    /* Whether the last search ended with the vertices beyond the horizon pulling their distances.
     */
    bool pulled;

    /* The rest is used only once there have been updates. The graph is then the engine's own,
     * editable copy. */
    bool editable;
    inward_arcs inward; /* Host. */
    affected_problem affected;
    exchange_plan withdrawals, requests;
    int64_t *message_counts; /* Host: [2 ranks], those sent and those received. */
    staging_buffer edits, indices, words;
} sssp_engine;

/* An inserted arc that has no place in the rows yet. */
typedef struct pending_arc {
    global_index tail, head;
    double weight, before; /* `before` is the weight when the distances were last settled. */
} pending_arc;

struct hlg_sssp {
    hlg_context *context;
    hlg_graph *graph; /* The engine's. */
    sssp_engine *engine;
    bool is_read_only; /* Set by a route, which alone may then solve and update. */
    pool memory;
    list pending; /* Of pending_arc, by tail and head; the same on every rank. */

    pool query;
    bool solved;
    int64_t source_count;
    local_index *sources;        /* [source_count] those that this rank owns, increasing. */
    local_index *device_sources; /* Device: a copy of `sources`. */
    double *zeros;               /* Device: [source_count]. */

    pool answer;             /* Holds what is derived from the distances. */
    sssp_engine *retired;    /* A replaced engine, kept alive because `distances` points into it. */
    double *distances;       /* Host: [rows], once asked for. */
    int64_t *parents;        /* Host: [rows], once asked for. */
    int64_t *device_parents; /* Device: [columns], once derived. */
    double *hops; /* Device: [columns] over flat arcs, if some parent needs them; see flat.c. */
    list path;    /* Of ids. */
};

/* engine.c */
/* Collective. *engine is NULL after a failure. The engine takes ownership of an editable graph,
 * even if it fails. */
hlg_status engine_open(hlg_graph *graph, bool editable, sssp_engine **engine);
void engine_close(sssp_engine *engine);
/* Collective. Replaces the engine by one whose rows hold the pending arcs, and have a place for
 * each of wanted[count]. The distances are kept. */
hlg_status engine_rebuild(hlg_sssp *sssp, const weighted_arc *wanted, int64_t count);

/* horizon.c */
/* Collective. Chooses the engine's horizon width. */
void horizon_prepare(sssp_engine *engine);
/* Collective. As search_settle(), but with a horizon where that pays. */
hlg_status horizon_search(sssp_engine *engine);

/* repair.c */
/* Collective. Solves from the sources, without using earlier distances. */
hlg_status sssp_solve_afresh(hlg_sssp *sssp);
/* Collective. Makes the distances exact again after edits[count], which are in host memory, and
 * after the changes to the pending arcs. */
hlg_status sssp_repair(hlg_sssp *sssp, arc_edit *edits, int64_t count);

/* sssp.c */
void sssp_forget_answer(hlg_sssp *sssp);
/* Sets the device array to 0 at the sources. Its entries there must not be negative. */
void sssp_zero_at_sources(hlg_sssp *sssp, double *words);

/* offers.c. Both collective. They do what the kernels pull_beyond() and claim_parents() do, on a
 * graph with cold arcs. */
hlg_status pull_over_cold_arcs(const sssp_engine *engine);
hlg_status claim_over_cold_arcs(const sssp_engine *engine, const tree_problem *tree);

/* flat.c. Collective. Finds parents and hops for the reached vertices whose hops are not 0. */
hlg_status claim_over_flat_arcs(const hlg_graph *graph, const tree_problem *tree,
                                bool *were_needed);

/* tree.c. Collective. Sets device_parents and hops, unless they are set. */
hlg_status sssp_derive_parents(hlg_sssp *sssp);

/* verify.c */
/* Collective. Checks an answer against the graph's `rows` on the device, with no solver code. It
 * overwrites the ghosts' values. */
hlg_status sssp_verify(const hlg_graph *graph, const csr *rows, halo_link *link,
                       path_certificate proof);

#endif
