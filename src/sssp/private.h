/* The state behind an hlg_sssp, for the files of this folder alone. */
#ifndef HLG_SSSP_PRIVATE_H
#define HLG_SSSP_PRIVATE_H

#include "sssp/affected.h"
#include "sssp/search.h"
#include "sssp/sssp.h"

/* A graph on the device, and what it takes to search and to repair it. */
typedef struct sssp_engine {
    pool memory;
    hlg_graph *graph;
    sssp_search search;
    halo_link link;

    double cutoff_width; /* How far past its core a search pushes; infinite if a bound would not
                            pay. */
    beyond_problem rest;
    bool pulled; /* Whether, in the last search, few arcs lay beyond rest.bound. */

    /* Once there have been updates. The graph is then the engine's own, editable copy. */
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
    double weight, before; /* Now, and when the distances were last settled. */
} pending_arc;

struct hlg_sssp {
    hlg_context *context;
    hlg_graph *graph; /* The engine's. */
    sssp_engine *engine;
    bool is_read_only; /* By a route, which alone may solve and update it. */
    pool memory;
    list pending; /* Of pending_arc, by tail and head; the same on every rank. */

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
hlg_status engine_rebuild(hlg_sssp *sssp, const weighted_arc *wanted, int64_t count);

/* bound.c */

/* Collective. Chooses the engine's reach. */
void cutoff_prepare(sssp_engine *engine, double typical_degree);
/* Collective. As search_settle(), but within a bound where that pays. */
hlg_status cutoff_search(sssp_engine *engine);

/* repair.c */
/* Collective. Solves from the sources alone. */
hlg_status sssp_solve_afresh(hlg_sssp *sssp);
/* Collective. Settles the distances again after the host's edits[count] and the loose arcs'
 * changes. */
hlg_status sssp_repair(hlg_sssp *sssp, arc_edit *edits, int64_t count);

/* sssp.c */
void sssp_forget_answer(hlg_sssp *sssp);
/* Sets the device array's words to 0 at the sources. They must not be negative before. */
void sssp_zero_at_sources(hlg_sssp *sssp, double *words);

/* Collective. Checks host arrays over the owned vertices against the graph, with no solver code. */
hlg_status sssp_verify(const hlg_graph *graph, const local_index *sources, int64_t source_count,
                       const double *distances, const int64_t *parents);

#endif
