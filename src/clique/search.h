/* One rank's part in a search: what its modules share. The state of each is private to it. */
#ifndef HLG_CLIQUE_SEARCH_H
#define HLG_CLIQUE_SEARCH_H

#include "clique/solver.h"
#include "clique/tasks.h"
#include "layout/directory.h"

typedef struct clique_search {
    hlg_clique *solver;
    hlg_context *context;
    pool memory;
    int32_t best; /* The size to beat: the best of all ranks, or one less than is asked for. */

    /* Pending work flows from the roots, through the tasks, into the batch. */
    struct root_queue *roots;
    task_stack tasks;
    struct resident_batch *batch;

    struct clique_listing *listing;
    struct local_search *heuristic; /* NULL until the search has proved hard. */
    checkpoint point;
    id_order by_id;     /* With a checkpoint. */
    double started;     /* Clock time. */
    double total_share; /* The most work that has ever been pending, for the progress line. */
} clique_search;

/* What a rank has left to do. */
typedef struct pending_work {
    double work_share;
    int64_t bound; /* No clique in it is larger. */
    int64_t any;
} pending_work;

static inline void add_pending(pending_work *pending, double work_share, int64_t bound)
{
    pending->work_share += work_share;
    pending->bound = GREATER(pending->bound, bound);
    pending->any = true;
}

/* Whether a clique of the size that --at-least asks for is known. */
static inline bool has_enough(const clique_search *search)
{
    return search->solver->at_least > 0 && search->best >= search->solver->at_least;
}

/* Collective. Fills solver->answer; HLG_STOPPED if it was cut short. */
hlg_status clique_run_search(hlg_clique *solver);
/* Collective. Gives every rank the best clique, in id order, by a tree reduction to its finder. */
hlg_status clique_share_best(hlg_context *context, clique_answer *answer);

#endif
