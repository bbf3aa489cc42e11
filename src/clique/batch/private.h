/* The host's side of a batch, for the files of this folder alone. */
#ifndef HLG_CLIQUE_BATCH_PRIVATE_H
#define HLG_CLIQUE_BATCH_PRIVATE_H

#include "clique/batch/batch.h"
#include "core/intern.h"

/* The batch that a rank has on its device, and the host's side of it. */
typedef struct resident_batch {
    /* Holds everything of the loaded batch, on the host and on the device. */
    pool memory;
    bool loaded;
    int64_t task_limit; /* The most tasks that the next batch may have. */
    clique_batch on_device;
    /* The host's copy: uploaded before each kernel, and read back after it. */
    batch_control control;
    int64_t queue_capacity;

    /* The host's copies of on_device.subproblems and on_device.members, with the same types. */
    list subproblems, members;
    intern_table vertices; /* Numbers the global indices as batch vertices. */
    /* [batch vertices] each: the users' ids, and the host's copy of the per-vertex sizes. */
    int64_t *ids;
    int32_t *vertex_sizes;
    const local_index *order; /* Fetched from the device when first needed. */
} resident_batch;

static inline const subproblem *subproblem_at(const resident_batch *batch, int64_t index)
{
    return (const subproblem *)batch->subproblems.items + index;
}

/* The host's copy of a subproblem's members, as batch vertices. */
static inline const local_index *members_of(const resident_batch *batch, const subproblem *part)
{
    return (const local_index *)batch->members.items + part->first_member;
}

/* fetch.c. Collective. A rank that is `loading` a batch gets its vertices' rows, ids and per-vertex
 * sizes. The other ranks only answer. */
hlg_status fetch_vertices(clique_search *search, bool loading);

/* search.c. Has the workers queue branches until `wanted` are queued, as far as they can. */
void share_branches(clique_search *search, int64_t wanted);

/* results.c */
/* Returns the host's copy of the batch's `order`, or NULL after a failure. */
const local_index *batch_order(resident_batch *batch);
/* Keeps the largest of the cliques that the build found while ordering, if it beats this
 * rank's best. */
void collect_greedy_cliques(clique_search *search);
/* Collects what the last search kernel found: a better clique, and maximal cliques to be listed. */
void collect_cliques(clique_search *search);

#endif
