/* The kernel table of the clique search. Kernels never communicate; pointers are device memory. */
#ifndef HLG_CLIQUE_KERNELS_H
#define HLG_CLIQUE_KERNELS_H

#include "clique/batch_math.h"
#include "clique/peel_math.h"

typedef struct clique_kernels {
    int64_t batch_bytes; /* A batch stops growing at this size, which keeps the workers busy. */
    /* The most tasks in the first batch. Each later batch may have twice as many as the one before,
     * so that the cliques found in small early batches prune the later tasks. */
    int64_t first_tasks;
    int64_t search_nodes; /* The most nodes that a worker visits in one call of search(). */
    /* Returns how many workers the device can run; may also set batch->shared_words. `parts` is the
     * host's copy of the subproblems. */
    int64_t (*plan_workers)(hlg_context *context, clique_batch *batch, const subproblem *parts);

    /* GPUs only, on one rank. Removes vertices one at a time while the `left` that remain are
     * dense, and adds their number to the length of the queue. */
    void (*peel_densely)(hlg_context *context, const peel_job *job, int64_t left);
    /* Fills the matrices and `order`, and each subproblem's `colours` and `greedy`. Candidates go
     * in degeneracy order, the densest core first, or by colour class; for maximal cliques they
     * keep their given order. A subproblem that cannot beat `to_beat` may be left unordered. */
    void (*build)(hlg_context *context, const clique_batch *batch, int32_t to_beat);
    /* Workers resume or take jobs, and search until should_pause() or until no job is left. Adds to
     * the control block's `idle`, `busy` and `nodes`. Failed attempts to take a job may leave
     * `next_job` above `job_count`, and `queued` below 0. */
    void (*search)(hlg_context *context, const clique_batch *batch, int64_t nodes);
    /* Each paused worker queues up to `each` branches, and at most half (rounded up) of those in
     * its shallowest frame that has any, until `wanted` jobs are queued. May leave the counter
     * `queued` above `wanted`. */
    void (*share)(hlg_context *context, const clique_batch *batch, int64_t each, int64_t wanted);
} clique_kernels;

/* With fewer colour classes a subtree is too small to pay for recolouring and propagation. */
enum { LEAST_CLASSES_TO_TIGHTEN = 3 };

/* Candidates go in the order of the colouring by order_by_classes() if that takes a fifth fewer
 * colours than a greedy colouring in degeneracy order. Random graphs save a tenth, and are searched
 * faster in degeneracy order; Keller and Hamming graphs save more. */
HOST_DEVICE bool classes_beat_degeneracy(int32_t classes, int32_t greedy_colours)
{
    return 5 * (int64_t)classes <= 4 * (int64_t)greedy_colours;
}

/* Returns whether to try order_by_classes(). A small or sparse subproblem is searched in less time
 * than that takes. And no colouring has fewer classes than a known clique has vertices, so that
 * clique must leave room for the saving. */
HOST_DEVICE bool is_worth_colouring(const subproblem *part, int64_t arcs, int32_t greedy_colours)
{
    return part->candidates > 2 * WORD_BITS &&
           (double)arcs > 0.55 * part->candidates * part->candidates &&
           classes_beat_degeneracy(part->greedy, greedy_colours);
}

/* A worker visits at least this many nodes even if others are idle, to pay for the pause. */
enum { NODES_BEFORE_SHARING = 32 };

/* A worker pauses when it has used up its nodes, or when a quarter of the workers are idle, so that
 * the host can have branches shared with them. */
HOST_DEVICE bool should_pause(int64_t nodes, int64_t most_nodes, int64_t idle, int64_t workers)
{
    return nodes >= most_nodes || (nodes >= NODES_BEFORE_SHARING && 4 * idle >= workers);
}

extern const clique_kernels CPU_CLIQUE_KERNELS;
extern const clique_kernels CUDA_CLIQUE_KERNELS;

#endif
