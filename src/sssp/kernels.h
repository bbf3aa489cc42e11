/* The kernel table of shortest paths. Kernels never communicate, and all pointers here are device
 * memory. The search is label-correcting, so any order of relaxation gives the same bits. */
#ifndef HLG_SSSP_KERNELS_H
#define HLG_SSSP_KERNELS_H

#include "graph/csr.h"

#define UNREACHED_BITS INT64_C(0x7ff0000000000000) /* Of infinity. */

/* What a rank reports after a round. The ranks' tallies are reduced by minimum, so counts are
 * negated, and the next round reads the result. */
enum {
    ROUND_LEAST_PENDING, /* Bits of a lower bound on distances still to be relaxed or sent. */
    ROUND_BACKLOG,       /* Minus the most ghosts that wait to be sent to one rank. */
    ROUND_WORK,          /* Minus the arcs relaxed in the round. */
    ROUND_PAUSED,        /* -1 if the allowance of arcs is used up. */
    ROUND_WORDS
};

/* A shorter distance to a vertex of the receiver, in 12 bytes. A box starts with a header, whose
 * `vertex` is the number of messages after it, so it can be sent without the host knowing that. */
typedef struct sssp_message {
    local_index vertex;
    uint32_t low_bits, high_bits;
} sssp_message;

HOST_DEVICE sssp_message message_of(local_index vertex, double distance)
{
    uint64_t bits = (uint64_t)bits_of(distance);
    sssp_message message = {vertex, (uint32_t)bits, (uint32_t)(bits >> 32)};
    return message;
}

HOST_DEVICE double distance_in(sssp_message message)
{
    return double_of((int64_t)((uint64_t)message.high_bits << 32 | message.low_bits));
}

/* Within a narrow band of distances a byte can stand for each, and those of all vertices stay in a
 * cache. A vertex's ceiling is the highest code that a shorter distance could have; it may be too
 * high, but never too low. An offer above it is turned down without a look at the distance. */
typedef struct distance_band {
    double origin, cutoff; /* The bound is infinite if there is no band. */
    double codes_per_unit;
    double step; /* 1 if all distances are whole numbers, which makes the codes exact; else 0. */
} distance_band;

HOST_DEVICE uint8_t code_of(distance_band band, double distance)
{
    double code = (distance - band.origin) * band.codes_per_unit;
    return (uint8_t)LESSER(GREATER(code, 0.0), (double)UINT8_MAX);
}

HOST_DEVICE uint8_t code_bound_of(distance_band band, double distance)
{
    return code_of(band, distance - band.step);
}

HOST_DEVICE distance_band no_band(void)
{
    distance_band band = {0, double_of(UNREACHED_BITS), 0, 0};
    return band;
}

typedef struct sssp_problem {
    csr graph;
    double *distances;    /* [columns]; a ghost's is the best that this rank has offered it. */
    uint8_t *code_bounds; /* [columns], for use within a band. */
    double base_width;    /* A window of distances this wide wastes little work. */
    int64_t *summary;     /* [ROUND_WORDS] */

    int ranks;
    const int64_t *ghost_starts; /* As in the halo. */
    const local_index *ghost_origin;
    const int64_t *send_starts, *receive_starts; /* [ranks + 1]; only neighbours have a box. */
    sssp_message *send_buffer, *receive_buffer;
} sssp_problem;

/* One step of deriving the tree from final distances. An arc is tight if it lies on a shortest
 * path, and flat if it also leads no further, as arcs of weight 0 do. */
typedef struct tree_problem {
    csr graph;
    const double *distances; /* [columns] */
    double *hops;            /* [columns] 0 once a vertex has a parent, else infinite. */
    /* Finite only on an undirected graph. A vertex that lies this far or further looks for its
     * parent in its own row, so the others skip the arcs that lead past the bound. */
    double cutoff;

    const int64_t *ids; /* [rows], or with a bound [columns]; NULL for first_id + column. */
    int64_t first_id;
    int64_t *parents; /* [columns] */
} tree_problem;

/* Whether an arc of this weight is tight, and not flat. */
HOST_DEVICE bool leads_from_to(double tail, double weight, double head)
{
    return (tail + weight == head) & (tail != head) & (bits_of(head) != UNREACHED_BITS);
}

HOST_DEVICE int64_t id_of_column(const tree_problem *tree, int64_t column)
{
    return tree->ids ? tree->ids[column] : tree->first_id + column;
}

/* Whether an arc from a vertex at `distance` is flat, and its target still lacks a parent. */
HOST_DEVICE bool is_open_flat_arc(const tree_problem *tree, double distance, int64_t arc,
                                  local_index target)
{
    return bits_of(distance) != UNREACHED_BITS &&
           distance + weight_at(tree->graph.weights, arc) == distance &&
           tree->distances[target] == distance && tree->hops[target] != 0;
}

/* Catching up on the offers that a bounded search has skipped. Distances below the bound are final.
 */
typedef struct beyond_problem {
    csr graph;
    double *distances; /* [columns] */
    double cutoff;
    uint32_t *beyond; /* A bit for each column whose distance is not below the bound. */
    int64_t *arcs;    /* Of the rows that are beyond. */
} beyond_problem;

HOST_DEVICE bool is_beyond(const uint32_t *beyond, local_index column)
{
    return beyond[column / 32] >> column % 32 & 1;
}

typedef struct sssp_kernels {
    /* Returns a state that lives in `owner`, or NULL. */
    void *(*open)(pool *owner, const sssp_problem *problem);
    /* Forgets the last search. If that was `settled`, it takes no pass over the vertices. */
    void (*start)(void *state, bool settled);
    /* Queues those of columns[count], or with NULL of the first `count`, whose distances are
     * finite, and `least` or more. */
    void (*seed)(void *state, const local_index *columns, int64_t count, double least);
    /* Until the next start, pauses after about `allowance` more arcs, and may skip offers past the
     * band. */
    void (*set_limits)(void *state, int64_t allowance, distance_band band);
    /* Relaxes a bounded amount of what is queued near the least pending distance of all ranks. */
    void (*advance)(void *state);
    /* Writes this rank's tally. Comes between advance and pack. */
    void (*report)(void *state);
    /* Moves up to `capacity` improved ghosts into each box of the outbox. */
    void (*pack)(void *state, int64_t capacity);
    /* Applies the inbox, packed with the same capacity. */
    void (*unpack)(void *state, int64_t capacity);

    /* Sets the bits, and adds to the count of arcs. */
    void (*mark_beyond)(hlg_context *context, const beyond_problem *problem);
    /* Each row beyond the bound takes the best offer along its own arcs, read backwards. */
    void (*pull_beyond)(hlg_context *context, const beyond_problem *problem);
    /* Or each of the other rows makes its offers to the columns beyond. */
    void (*push_beyond)(hlg_context *context, const beyond_problem *problem);

    /* Along each tight arc that is not flat, lowers the target's parent to the source's id and, if
     * there are hops, sets the target's to 0. */
    void (*claim_parents)(hlg_context *context, const tree_problem *tree);
    /* Each flat arc into a vertex with no parent advances its row's cursor and, if there are
     * `targets`, is stored there. */
    void (*collect_flat_arcs)(hlg_context *context, const tree_problem *tree, int64_t *cursors,
                              local_index *targets);
} sssp_kernels;

extern const sssp_kernels CPU_SSSP_KERNELS;
extern const sssp_kernels CUDA_SSSP_KERNELS;

#endif
