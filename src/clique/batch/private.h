/* The host's side of a batch, for the files of this folder alone. */
#ifndef HLG_CLIQUE_BATCH_PRIVATE_H
#define HLG_CLIQUE_BATCH_PRIVATE_H

#include "clique/batch/batch.h"
#include "core/intern.h"

/* The batch that a rank has on its device, and the host's side of it. */
typedef struct resident_batch {
    pool memory;
    bool loaded;
    int64_t task_limit; /* The most tasks that the next batch may have. */
    clique_batch on_device;
    batch_control control; /* As last read; written back before each kernel. */
    int64_t queue_capacity;

    list subproblems, members;
    intern_table vertices; /* Global indices; their numbers are the batch vertices. */
    int64_t *ids;
    int32_t *bounds;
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

/* fetch.c. Collective. Gives the batch its vertices' rows, ids and bounds. */
hlg_status fetch_vertices(clique_search *search, bool wanted);

/* search.c. Has the workers queue branches until `wanted` are queued, as far as they can. */
void share_branches(clique_search *search, int64_t wanted);

/* results.c */
/* The host's copy of the batch's `order`, or NULL. */
const local_index *batch_order(resident_batch *batch);
/* Takes the best of the cliques that the build came upon. */
void collect_greedy_cliques(clique_search *search);
/* Takes what the last search kernel found. */
void collect_cliques(clique_search *search);

#endif
