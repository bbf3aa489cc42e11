/* The kernel table of the clique search. Kernels never communicate; pointers are device memory. */
#ifndef HLG_CLIQUE_KERNELS_H
#define HLG_CLIQUE_KERNELS_H

#include "clique/batch_math.h"

/* Rows that other ranks have asked for, laid end to end. */
typedef struct row_stream {
    const global_index *rows;
    const int64_t *sources; /* [count] where each starts in `rows`. */
    const int64_t *starts;  /* [count + 1] where each starts in the stream. */
    int count;
} row_stream;

typedef struct clique_kernels {
    int64_t batch_bytes; /* A batch of this size keeps the workers fed. */
    /* Of the first batch. Each batch doubles it, so that early cliques prune the later tasks. */
    int64_t first_tasks;
    int64_t search_nodes; /* For each worker between two looks by the host. */
    /* How many workers the device can run; may also set batch->shared_words. `parts` is the host's
     * copy of the subproblems. */
    int64_t (*plan_workers)(hlg_context *context, clique_batch *batch, const subproblem *parts);

    /* Copies words [first, first + length) of the stream. */
    void (*pack_rows)(hlg_context *context, const row_stream *stream, int64_t first, int64_t length,
                      global_index *packed);
    /* Fills the matrices and `order`, and each subproblem's colours and greedy. Candidates go in
     * degeneracy order, the densest core first, or by colour class, except for maximal cliques,
     * where they stay as they are. A subproblem that cannot beat `to_beat` may be left unordered.
     */
    void (*build)(hlg_context *context, const clique_batch *batch, int32_t to_beat);
    /* Workers take jobs and search until each has visited `nodes`, or many have nothing left.
     * Adds to the control's idle, busy and nodes; may leave next_job too high, and queued below 0.
     */
    void (*search)(hlg_context *context, const clique_batch *batch, int64_t nodes);
    /* Each paused worker queues up to `each` branches, at most half of its shallowest frame's,
     * until `wanted` are queued. May leave queued above that. */
    void (*share)(hlg_context *context, const clique_batch *batch, int64_t each, int64_t wanted);
} clique_kernels;

/* With fewer colour classes a subtree is too small to pay for recolouring and propagation. */
enum { CLASSES_FOR_REASONING = 3 };

/* Candidates go in the order of a careful colouring if that takes a fifth fewer colours than a
 * greedy one in degeneracy order. Random graphs save a tenth, and are searched faster by
 * degeneracy; Keller and Hamming graphs save more. */
HOST_DEVICE bool classes_beat_degeneracy(int32_t classes, int32_t greedy_colours)
{
    return 5 * (int64_t)classes <= 4 * (int64_t)greedy_colours;
}

/* Small or sparse subproblems are searched before that pays, and no colouring beats a known clique.
 */
HOST_DEVICE bool is_worth_colouring(const subproblem *part, int64_t arcs, int32_t greedy_colours)
{
    return part->candidates > 2 * WORD_BITS &&
           (double)arcs > 0.55 * part->candidates * part->candidates &&
           classes_beat_degeneracy(part->greedy, greedy_colours);
}

/* A worker goes on for at least so many nodes although others are idle, to pay for the pause. */
enum { NODES_BEFORE_SHARING = 32 };

HOST_DEVICE bool should_pause(int64_t nodes, int64_t most_nodes, int64_t idle, int64_t workers)
{
    return nodes >= most_nodes || (nodes >= NODES_BEFORE_SHARING && 4 * idle >= workers);
}

extern const clique_kernels CPU_CLIQUE_KERNELS;
extern const clique_kernels CUDA_CLIQUE_KERNELS;

#endif
