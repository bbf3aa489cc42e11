/* The state behind an hlg_clique, and the parts of its driver. */
#ifndef HLG_CLIQUE_CLIQUE_H
#define HLG_CLIQUE_CLIQUE_H

#include "clique/kernels.h"
#include "clique/orientation.h"
#include "clique/tasks.h"
#include "comm/directory.h"
#include "core/intern.h"
#include "io/checkpoint.h"
#include "io/clique_file.h"

/* What is known of the cliques, on this rank until the search ends, and then on all. */
typedef struct clique_answer {
    pool memory;
    bool solved, partial, optimal;
    int64_t size, upper_bound;
    list best;      /* Of ids: the largest clique that this rank has found. */
    int64_t *sizes; /* [owned vertices] in per-vertex mode, unless the graph is implicit. */
    int64_t size_sum, maximal_cliques;
    list counts; /* Of int64_t: the maximal cliques found, by size. */
    int64_t nodes, busiest_rank_nodes, batches;
    int64_t earlier_nodes; /* Of the runs before a checkpoint. */
} clique_answer;

struct hlg_clique {
    hlg_graph *graph;
    hlg_context *context;
    const clique_kernels *kernels;
    clique_mode mode;
    int32_t min_size, at_least; /* 0 if not asked for. */
    checkpoint_choices saving;

    pool memory;
    orientation oriented;       /* Of an explicit graph. */
    global_index *device_steps; /* Of a circulant one: half of its differences. */
    list stream_paths;          /* Of char *: where maximal cliques go. */
    clique_answer answer;
};

/* The vertices of a circulant graph that stores no edges; else 0. */
static inline int64_t modulus_of(const hlg_clique *solver)
{
    return solver->graph->implicit ? solver->graph->implicit->modulus : 0;
}

/* The batch that a rank has on its device, and the host's side of it. */
typedef struct resident_batch {
    pool memory;
    bool loaded;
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

/* One rank's part in a search. */
typedef struct clique_search {
    hlg_clique *solver;
    hlg_context *context;
    pool memory;
    int32_t best; /* The size to beat: the best of all ranks, or one less than is asked for. */

    /* Pending work lies in the roots not yet taken, in tasks, and in the batch. */
    const local_index *roots; /* [roots_left] */
    int64_t roots_left;
    double roots_weight;
    int32_t *root_bounds; /* [rows + 1] the largest bound among the first so many roots. */
    task_stack tasks;
    resident_batch batch;
    int64_t batch_tasks;  /* The most that the next batch may have. */
    int64_t largest_need; /* Bytes for the largest root of any rank. */

    list emitted; /* Of ids: cliques for the streams, each after its size. */
    clique_file *streams;
    int64_t stream_count;

    bool cut_short;   /* A stop has ended the listing to the streams. */
    checkpoint point; /* With one, cliques go to its journal, and to the streams only at the end. */
    id_order by_id;
    struct local_search *guesser; /* Once the search has proved hard. */
    double started;               /* Clock time. */
    double total_weight;          /* The most that has ever been pending. */
} clique_search;

/* Whether a clique of the size that --at-least asks for is known. */
static inline bool has_enough(const clique_search *search)
{
    return search->solver->at_least > 0 && search->best >= search->solver->at_least;
}

/* What a rank has left to do. */
typedef struct pending_work {
    double weight;
    int64_t bound;
    int64_t any;
} pending_work;

/* search.c. Collective. Fills solver->answer; HLG_STOPPED if it was cut short. */
hlg_status search_cliques(hlg_clique *solver);
/* Collective. Gives every rank the best clique, in id order, by a tree reduction to its finder. */
hlg_status share_best(hlg_context *context, clique_answer *answer);

/* checkpoint.c. All collective. */

/* If there is one to resume, sets the answer so far, the tasks and *pending[owned vertices], which
 * is otherwise NULL, to whether each root is still to be taken. */
hlg_status open_clique_checkpoint(clique_search *search, const int64_t **pending);
/* There must be no batch. */
hlg_status save_clique_checkpoint(clique_search *search);
/* Passes the journal's cliques on to the streams. */
hlg_status replay_journal(clique_search *search);

/* unload.c: turning a batch's work back into tasks. */

void push_subproblem(const resident_batch *batch, const subproblem *part, task_stack *stack);
/* A job, given the host's copy of its record. */
void push_job(resident_batch *batch, job_head head, bit_word *record, task_stack *stack);
/* All that the batch has left to do. It is then to be retired. */
void unload_batch(clique_search *search);

/* roots.c */
/* Collective. Sets up the first tasks, or the roots that will give them: all, or the `pending`
 * ones. */
hlg_status open_roots(clique_search *search, const int64_t *pending);
/* Makes sure that there is a task on the stack, unless none is left to give. */
bool have_task(clique_search *search);
/* How many vertices of each clique the symmetry of an implicit graph fixes; 0 if it is explicit. */
int fixed_vertices(const hlg_clique *solver);

/* orbits.c. Replaces the top task, for the edge (0, 1), by ones that have as large a clique. */
void split_edge_into_orbits(const circulant *graph, task_stack *stack);

/* local_search.c. Collective. Spends a small share of the time on guessing at larger cliques. */
hlg_status guess_cliques(clique_search *search);

/* batch.c */
/* An upper estimate of the memory that a batch of this one task takes. */
int64_t bytes_for_task(const clique_search *search, clique_task task);
/* Collective. Every rank that has tasks and no batch loads one. */
hlg_status load_batch(clique_search *search);

/* fetch.c. Collective. Gives the batch its vertices' rows, ids and bounds. */
hlg_status fetch_vertices(clique_search *search, bool wanted);

/* harvest.c */
/* The host's copy of the batch's `order`, or NULL. */
const local_index *batch_order(resident_batch *batch);
/* Takes the best of the cliques that the build came upon. */
void harvest_greedy_cliques(clique_search *search);
/* Takes what the last search kernel found. */
void harvest_cliques(clique_search *search);
/* Collective. Ranks whose batch is `over` pass on its counts and bounds, and free it. */
hlg_status retire_batch(clique_search *search, bool over);

/* work.c */
bool batch_is_finished(const resident_batch *batch);
/* Searches the batch until it is finished, the clock passes `until`, or the ranks must meet. */
void work_on_batch(clique_search *search, double until);
/* Has the workers queue branches until `wanted` are queued, as far as they can. */
void share_branches(clique_search *search, int64_t wanted);
pending_work survey_pending(clique_search *search);

/* balance.c. Collective. Gives ranks with nothing to do a part of the others' work. */
hlg_status balance_ranks(clique_search *search, const pending_work *everyone);

/* verify.c. Collective. */
hlg_status verify_clique(hlg_graph *graph, const int64_t *ids, int64_t size);
hlg_status verify_clique_sizes(const hlg_graph *graph, const int64_t *sizes);

#endif
