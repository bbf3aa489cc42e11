/* The state behind an hlg_sssp, for the files of this folder alone. */
#ifndef HLG_SSSP_PRIVATE_H
#define HLG_SSSP_PRIVATE_H

#include "sssp/affected.h"
#include "sssp/search.h"
#include "sssp/sssp.h"
#include "sssp/verify_math.h"

/* Some of a rank's rows. */
typedef struct row_set {
    const local_index *rows; /* Device: [count], or NULL for the first `count` rows. */
    int64_t count;
} row_set;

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
    /* Whether the vertices beyond the horizon pulled their distances in the last search. */
    bool pulled;

    /* Whether the last search was a local one on all ranks: it ran to its end, and only the rows in
     * its touched list may have finite distances. See touched.c. */
    bool is_local;
    int64_t touched_count;
    /* Device, and NULL until a local search is asked for parents. The parents are [columns], and -1
     * for the rows that are not touched. The ids are as in a tree_problem. */
    int64_t *local_parents;
    const int64_t *local_ids;
    staging_buffer indices, words;

    /* The rest is used only once there have been updates. The graph is then the engine's own,
     * editable copy. */
    bool editable;
    inward_arcs inward; /* Host. */
    affected_problem affected;
    exchange_plan withdrawals, requests;
    int64_t *message_counts; /* Host: [2 ranks], those sent and those received. */
    staging_buffer edits;
} sssp_engine;

/* An inserted arc that has no place in the rows yet. */
typedef struct pending_arc {
    global_index tail, head;
    double weight, before; /* `before` is the weight when the distances were last settled. */
} pending_arc;

/* The work arrays of pending.c. They are made again when arcs have been added. */
typedef struct pending_work {
    pool memory;
    int64_t arcs; /* For how many they were made. */
    /* The ends of the arcs are numbered tail, head, tail, head, and so on. */
    int64_t *labels;           /* [2 arcs] the bits of the distance at each end. */
    row_set owned_rows;        /* The ends that this rank owns. */
    int64_t *owned_ends;       /* Their numbers. */
    int64_t *owned_labels;     /* Their labels, as downloaded. */
    key_value *shortcuts;      /* [2 arcs], of which the second half is scratch space. */
    int64_t *queue;            /* [arcs] */
    bool *was_queued;          /* [arcs] */
    relaxation *relaxations;   /* [arcs] */
    sssp_message *withdrawals; /* [arcs] */
} pending_work;

/* This rank's reached vertices, by increasing id. Host memory. */
typedef struct reached_list {
    int64_t count;
    int64_t *ids;
    double *distances;
    key_value *places; /* Each id with its place among touched_rows(). */
    int64_t *parents;  /* In the order of touched_rows(), once a local path has needed them. */
} reached_list;

struct hlg_sssp {
    hlg_context *context;
    hlg_graph *graph; /* The engine's. */
    sssp_engine *engine;
    bool is_read_only; /* Set by a route, which alone may then solve and update. */
    double default_cutoff;
    bool writes_origins;
    pool memory;
    list pending; /* Of pending_arc, by tail and head; the same on every rank. */
    pending_work pending_work;

    pool query;
    bool solved;
    double cutoff;            /* As it was given. The targets may imply a lower one. */
    int64_t target_count;     /* Of all ranks. */
    row_set sources, targets; /* Those that this rank owns, increasing. */
    relaxation *starts;       /* Host: [sources.count], each of a source to distance 0. */
    staging_buffer source_buffer, target_buffer;

    pool answer;             /* Holds what is derived from the distances. */
    sssp_engine *retired;    /* A replaced engine, kept alive because `distances` points into it. */
    double *distances;       /* Host: [rows], once asked for. */
    int64_t *parents;        /* Host: [rows], once asked for. */
    int64_t *origins;        /* Host: [rows], once asked for. */
    int64_t *device_parents; /* Device: [columns], once derived. */
    double *hops; /* Device: [columns] over flat arcs, if some parent needs them; see flat.c. */
    reached_list reached; /* Once asked for. */
    list path;            /* Of ids. */
};

/* engine.c */
/* Collective. *engine is NULL after a failure. The engine takes ownership of an editable graph,
 * even if it fails. */
hlg_status engine_open(hlg_graph *graph, bool editable, sssp_engine **engine);
void engine_close(sssp_engine *engine);
/* Collective. Replaces the engine by one whose rows hold the pending arcs, and have a place for
 * each of wanted[count]. The distances are kept. */
hlg_status engine_rebuild(hlg_sssp *sssp, const weighted_arc *wanted, int64_t count);
/* Copies the device's words[columns] at the listed rows to `host`, and returns that. */
void *engine_read_words(sssp_engine *engine, const void *words, row_set at, void *host);

/* horizon.c */
/* Collective. Chooses the engine's horizon width. */
void horizon_prepare(sssp_engine *engine);
/* Collective. Runs the search that has been started to its end, with a horizon where that pays. */
hlg_status horizon_search(hlg_sssp *sssp);

/* query.c */
/* Returns the limits with which a search for the present query starts. */
search_limits query_limits(const hlg_sssp *sssp);
/* Collective. As search_resume() with this allowance, but it also relaxes the pending arcs, and
 * lowers the cutoff as the targets are reached. */
hlg_status search_in_steps(hlg_sssp *sssp, int64_t allowance);
/* Collective. Solves from the sources, without using earlier distances. */
hlg_status sssp_solve_afresh(hlg_sssp *sssp);

/* touched.c */
touched_list touched_list_take(pool *owner, int64_t rows);
/* Returns the rows whose distances may be finite, which are all unless the search was local. */
row_set touched_rows(const sssp_engine *engine);
/* Makes all distances infinite, and empties the list. */
void touched_reset(sssp_engine *engine);
/* Collective. Decides whether the search that has just ended was a local one. */
hlg_status touched_finish(sssp_engine *engine);
/* Collective. After a local search, sets device_parents unless some vertex needs flat arcs. */
hlg_status touched_derive_parents(hlg_sssp *sssp);

/* pending.c. Both collective. */
/* Marks the heads that relied on a pending arc whose weight has increased, or whose tail is
 * affected. */
hlg_status pending_withdraw(hlg_sssp *sssp);
/* Relaxes the pending arcs into the paused search. Sets *improved if any distance has fallen. */
hlg_status pending_relax(hlg_sssp *sssp, bool *improved);

/* repair.c */
/* Collective. Makes the distances exact again after edits[count], which are in host memory, and
 * after the changes to the pending arcs. */
hlg_status sssp_repair(hlg_sssp *sssp, arc_edit *edits, int64_t count);

/* sssp.c */
void sssp_forget_answer(hlg_sssp *sssp);

/* reached.c */
/* Collective. Sets sssp->reached, unless it is set. With `parents`, which is only for a local
 * search whose parents have been derived, it gets those too. */
hlg_status sssp_need_reached(hlg_sssp *sssp, bool parents);

/* origins.c. Collective. Sets sssp->origins, unless they are set. */
hlg_status sssp_need_origins(hlg_sssp *sssp);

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
/* Collective. Checks the host's origins[rows] against distances and parents that have passed. */
hlg_status sssp_verify_origins(const hlg_graph *graph, const double *distances,
                               const int64_t *parents, const int64_t *origins);

#endif
