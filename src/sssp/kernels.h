/* The kernel table of shortest paths. Kernels never communicate, and all pointers here are device
 * memory. search.c explains how the steps make a round. */
#ifndef HLG_SSSP_KERNELS_H
#define HLG_SSSP_KERNELS_H

#include "sssp/search_math.h"

typedef struct sssp_kernels {
    /* Returns a state that lives in `owner`, or NULL. */
    void *(*open)(pool *owner, const sssp_problem *problem);
    /* Forgets the last search. `settled` says that it ran to its end, which saves a pass over the
     * vertices. */
    void (*start)(void *state, bool settled);
    /* Queues those of columns[count] whose distances are finite and at least `least`. NULL stands
     * for the first `count` columns. */
    void (*seed)(void *state, const local_index *columns, int64_t count, double least);
    /* The limits hold until the next call, or the next start(). */
    void (*set_limits)(void *state, const search_limits *limits);
    /* Relaxes a limited number of the vertices queued near the least pending distance of all
     * ranks. */
    void (*advance)(void *state);
    /* Writes this rank's round summary. It is called between advance() and pack(). */
    void (*report)(void *state);
    /* Moves up to `capacity` improved ghosts into the send buffer of each rank. */
    void (*pack)(void *state, int64_t capacity);
    /* Applies the receive buffers, which were packed with the same capacity. */
    void (*unpack)(void *state, int64_t capacity);
    /* Applies relaxations[count], whose heads this rank owns. */
    void (*receive)(void *state, const relaxation *relaxations, int64_t count);

    /* Sets the bits of the columns beyond the horizon, and adds their rows' arcs to the counter. */
    void (*mark_beyond)(hlg_context *context, const beyond_problem *problem);
    /* Lowers each row beyond the horizon to the least distance over its own arcs, read backwards.
     */
    void (*pull_beyond)(hlg_context *context, const beyond_problem *problem);
    /* The alternative to pulling: each row below the horizon relaxes its arcs to columns beyond
     * it. */
    void (*push_beyond)(hlg_context *context, const beyond_problem *problem);

    /* Along each tight arc that is not flat, lowers the head's parent to the tail's id and, if
     * `hops` is given, sets the head's hops to 0. */
    void (*claim_parents)(hlg_context *context, const tree_problem *tree);
} sssp_kernels;

extern const sssp_kernels CPU_SSSP_KERNELS;
extern const sssp_kernels CUDA_SSSP_KERNELS;

#endif
