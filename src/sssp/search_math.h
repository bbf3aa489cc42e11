/* The data and the arithmetic of shortest paths, which both back ends compile: round summaries,
 * messages, one-byte codes of distances, and the tests for tight arcs. All pointers are device
 * memory. */
#ifndef HLG_SSSP_SEARCH_MATH_H
#define HLG_SSSP_SEARCH_MATH_H

#include "graph/csr.h"

#define UNREACHED_BITS INT64_C(0x7ff0000000000000) /* Of infinity. */

/* The summary that a rank reports after a round. The ranks' summaries are reduced by minimum, so
 * counts are negated. The next round reads the result. */
enum {
    ROUND_LEAST_PENDING, /* Bits of a lower bound on distances still to be relaxed or sent. */
    ROUND_BACKLOG,       /* Minus the most ghosts that wait to be sent to one rank. */
    ROUND_WORK,          /* Minus the round's work, in arcs. */
    ROUND_PAUSED,        /* -1 if the allowance of arcs is used up. */
    ROUND_LEAST_HUB,     /* Bits of the least distance of a hub whose row is yet to be relaxed. */
    ROUND_WORDS
};

/* A shorter distance to a vertex of the receiver, in 12 bytes. The buffer for each rank starts with
 * a header, whose `vertex` is the number of messages after it, so the host can send the buffer
 * without knowing that number. */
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

/* The same as a record of the shuffle, for a vertex that has no ghost. */
typedef struct relaxation {
    global_index head;
    double distance;
} relaxation;

/* Within a narrow band of distances, a one-byte code can stand for each distance, so that the codes
 * of all vertices fit a cache (they are meant for a GPU's L2). A vertex's code bound is the highest
 * code that a shorter distance to it could have. It may be too high, but never too low. A tentative
 * distance whose code is above it is rejected without reading the vertex's distance. */
typedef struct distance_band {
    double origin, horizon; /* The horizon is infinite if there is no band. */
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

#define NO_PAUSE INT64_MAX

/* What holds a search back. The host may change these whenever the search has paused. */
typedef struct search_limits {
    double cutoff;   /* No distance is lowered to a value above this. It may fall, but not rise. */
    double lightest; /* No arc weighs less. */
    int64_t allowance;  /* The search pauses after about so many more arcs, or NO_PAUSE. */
    distance_band band; /* Relaxations that end past its horizon may be skipped. */
    int lists_touched;  /* Whether a row joins the touched list when it first gets a distance. */
    int keeps_width;    /* Whether the window stays narrow, since its start will be measured. */
} search_limits;

HOST_DEVICE search_limits no_limits(void)
{
    search_limits limits = {double_of(UNREACHED_BITS), 0, NO_PAUSE, no_band(), false, false};
    return limits;
}

/* Returns whether every arc that leaves a vertex at this distance ends past the cutoff. */
HOST_DEVICE bool is_dead_end(const search_limits *limits, double distance)
{
    return distance + limits->lightest > limits->cutoff;
}

/* The rows to which a local search has given a distance; see touched.c. */
typedef struct touched_list {
    local_index *rows; /* [capacity], in no particular order. */
    int64_t capacity;
    int64_t *count; /* Above the capacity if some rows did not fit. */
} touched_list;

typedef struct sssp_problem {
    csr graph;
    double *distances;    /* [columns]; a ghost's is the least that this rank's arcs give it. */
    uint8_t *code_bounds; /* [columns], for use within a band. */
    double base_width;    /* A window of distances this wide wastes little work. */
    int64_t *summary;     /* [ROUND_WORDS] */
    touched_list touched;

    /* The kernels leave some rows to relay.c. They skip those of `hub_degree` arcs or more. If the
     * graph has cold arcs they relax no row, and only list those that they take from the queue. */
    int64_t hub_degree;
    local_index *taken; /* [rows], or NULL if there are no cold arcs. */
    int64_t *taken_count;
    global_index first;

    int ranks;
    const int64_t *ghost_starts; /* As in the halo. */
    const local_index *ghost_origin;
    const int64_t *send_starts, *receive_starts; /* [ranks + 1]; only neighbours have a buffer. */
    sssp_message *send_buffer, *receive_buffer;
} sssp_problem;

/* One step of deriving the tree from final distances. An arc (u, v) of weight w is tight if
 * d[u] + w = d[v], and flat if also d[u] = d[v], as with a weight of 0. */
typedef struct tree_problem {
    csr graph;
    const double *distances; /* [columns] */
    double *hops;            /* [columns] 0 once a vertex has a parent, else infinite. */
    /* Finite only on an undirected graph. A vertex at this distance or beyond finds its parent in
     * its own row, so the other vertices skip the arcs that lead past the horizon. */
    double horizon;

    const int64_t *ids; /* [rows], or [columns] with a horizon; NULL for first_id + column. */
    int64_t first_id;
    int64_t *parents; /* [columns] */
} tree_problem;

/* Returns whether an arc of this weight between these distances is tight, and not flat. */
HOST_DEVICE bool leads_from_to(double tail, double weight, double head)
{
    return (tail + weight == head) & (tail != head) & (bits_of(head) != UNREACHED_BITS);
}

HOST_DEVICE int64_t id_of_column(const tree_problem *tree, int64_t column)
{
    return tree->ids ? tree->ids[column] : tree->first_id + column;
}

/* Making up for the relaxations that a search with a horizon has skipped. The distances below the
 * horizon are final; the other columns are said to be beyond it. */
typedef struct beyond_problem {
    csr graph;
    double *distances; /* [columns] */
    double horizon;
    uint32_t *beyond_bits; /* A bit for each column that is beyond the horizon. */
    int64_t *arcs;         /* One counter: the arcs of the rows that are beyond the horizon. */
} beyond_problem;

HOST_DEVICE bool is_beyond(const uint32_t *beyond_bits, local_index column)
{
    return beyond_bits[column / 32] >> column % 32 & 1;
}

#endif
