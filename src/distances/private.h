/* The state behind an hlg_distances, for the files of this folder alone. */
#ifndef HLG_DISTANCES_PRIVATE_H
#define HLG_DISTANCES_PRIVATE_H

#include "comm/collective.h"
#include "distances/distances.h"
#include "distances/kernels.h"
#include "graph/graph.h"
#include "io/result/distance_file.h"

/* What a rank needs to run searches of its own over the whole graph. It outlasts a query. */
typedef struct dealt_searches {
    pool memory;
    whole_graph graph; /* It has no rows until a query has been dealt out. */
    int64_t most_workers;
    workspaces workers;
    int64_t *counters;
    staging_buffer searches, path_ids;
} dealt_searches;

/* Summarises one row's answers, so that neither the totals nor the verifier need the table. */
typedef struct row_digests {
    double *sums;     /* [rows] of the finite distances. */
    uint64_t *hashes; /* [rows] of the distances and the paths. */
    int64_t reached;
    double maximum;
} row_digests;

struct hlg_distances {
    hlg_context *context;
    hlg_graph *graph;
    double cutoff;
    bool with_paths;
    pool memory;
    list outputs; /* Of char *. */

    dealt_searches dealt;
    hlg_sssp *sssp; /* Made when a query is first answered, or verified, by joint searches. */

    pool query;
    bool solved;
    vertex_pairs pairs; /* Of ids. */
    row_digests digests;
    list path_starts, path_ids; /* Of int64_t, if the caller has kept the answers. */
};

/* Some searches, in host memory, and what they find. Answers are in the order of the searches. */
typedef struct search_batch {
    pool memory;
    source_search *searches;
    const int64_t *targets;
    int64_t count, target_count, answers;

    double *distances; /* [answers] */
    path_span *spans;  /* [answers], or NULL without paths. */
    list path_ids;     /* Of int64_t. */
    /* If its paths have more ids than this, the batch is given up as too large. */
    int64_t most_path_ids;
    bool is_too_large;
} search_batch;

typedef enum search_method {
    SEARCH_DEALT,    /* Each rank searches the whole graph from its share of the sources. */
    SEARCH_JOINTLY,  /* All ranks search the partitioned graph from one source at a time. */
    SEARCH_CERTIFIED /* The same, and each search is verified. */
} search_method;

/* One pass over the rows of the solver's query. */
typedef struct query_run {
    hlg_distances *solver;
    pool memory;
    search_method method;
    vertex_pairs vertices; /* Global indices for dealt searches, and else ids. */
    int64_t searches;      /* Of all ranks together, if no source is searched twice. */

    distance_file *files;
    int64_t file_count;
    double *kept; /* The caller's array for all distances, or NULL. */
    row_digests *digests;

    /* This rank's dealt searches so far. */
    whole_graph core; /* It has no rows until vertices have been eliminated. */
    int64_t searched, slice;
    double arcs_per_search; /* In the last slice. */
} query_run;

/* batches.c. Collective. Fills the digests, the files and the caller's array. */
hlg_status answer_rows(query_run *run);

/* dealt.c */
/* Collective. Sets *is_ready if it pays to deal out so many searches and there is room, and then
 * prepares solver->dealt for them. */
hlg_status dealt_prepare(hlg_distances *solver, int64_t searches, bool *is_ready);
void dealt_close(dealt_searches *dealt);
/* Local. */
void dealt_answer(query_run *run, search_batch *batch);

/* joint.c. Collective. Every rank gives the same batch, and gets all answers. */
hlg_status answer_jointly(query_run *run, search_batch *batch);

#endif
