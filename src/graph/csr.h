/* One rank's rows, in host or device memory, with weights in the narrowest type that is exact. */
#ifndef HLG_GRAPH_CSR_H
#define HLG_GRAPH_CSR_H

#include "layout/columns.h"

typedef enum weight_kind { WEIGHT_UNIT, WEIGHT_U8, WEIGHT_U32, WEIGHT_F64 } weight_kind;

typedef struct weight_array {
    weight_kind kind;
    void *values; /* NULL when every weight is 1. */
} weight_array;

/* What is known of a set of weights. */
typedef struct weight_profile {
    double least, most;
    double sum_of_bits; /* For typical_weight(): a double's bits grow as its logarithm does. */
    int64_t count, positive;
    bool fractional;
} weight_profile;

typedef struct csr {
    int64_t rows, columns, arcs; /* The columns are the rows' own vertices, then the ghosts. */
    int64_t *offsets;            /* [rows + 1] */
    local_index *targets;        /* [arcs], within a row in order of global index. */
    weight_array weights;        /* [arcs] */

    /* Rows without a halo have no ghosts, and their arcs to other ranks are cold. The target of a
     * cold arc is `columns` plus the low `cold_bits` of its head's global index. */
    int cold_bits;      /* 0 if there is a halo. */
    uint8_t *high_bits; /* [arcs] the rest of those indices, or NULL if there is none. */
} csr;

HOST_DEVICE size_t weight_bytes(weight_kind kind)
{
    return kind == WEIGHT_F64 ? 8 : kind == WEIGHT_U32 ? 4 : kind == WEIGHT_U8 ? 1 : 0;
}

/* Hot loops pass `kind` as a constant, and the choice compiles away. */
HOST_DEVICE double weight_as(weight_kind kind, const void *values, int64_t arc)
{
    return kind == WEIGHT_U8    ? MAY_BE_SPILLED(((const uint8_t *)values)[arc])
           : kind == WEIGHT_U32 ? MAY_BE_SPILLED(((const uint32_t *)values)[arc])
           : kind == WEIGHT_F64 ? MAY_BE_SPILLED(((const double *)values)[arc])
                                : 1.0;
}

/* Calls a function that is specialised by its first argument, a weight_kind. */
#define FOR_WEIGHT_KIND(kind, function, ...)                                                       \
    ((kind) == WEIGHT_U8    ? function(WEIGHT_U8, __VA_ARGS__)                                     \
     : (kind) == WEIGHT_U32 ? function(WEIGHT_U32, __VA_ARGS__)                                    \
     : (kind) == WEIGHT_F64 ? function(WEIGHT_F64, __VA_ARGS__)                                    \
                            : function(WEIGHT_UNIT, __VA_ARGS__))

HOST_DEVICE double weight_at(weight_array weights, int64_t arc)
{
    return weight_as(weights.kind, weights.values, arc);
}

HOST_DEVICE void set_weight(weight_array weights, int64_t arc, double weight)
{
    if (weights.kind == WEIGHT_U8)
        MAY_BE_SPILLED(((uint8_t *)weights.values)[arc]) = (uint8_t)weight;
    else if (weights.kind == WEIGHT_U32)
        MAY_BE_SPILLED(((uint32_t *)weights.values)[arc]) = (uint32_t)weight;
    else if (weights.kind == WEIGHT_F64)
        MAY_BE_SPILLED(((double *)weights.values)[arc]) = weight;
}

HOST_DEVICE bool is_fractional(double weight)
{
    const double always_whole = 4503599627370496.0; /* 2^52 */
    return weight < always_whole && weight != (double)(int64_t)weight;
}

/* The words of a tally that make a profile. The other words are free for the pass's own use. */
enum { WEIGHTS_COUNTED, WEIGHTS_POSITIVE, WEIGHTS_HIGH_BITS, FIRST_FREE_SUM };
enum { WEIGHTS_LEAST, WEIGHTS_MINUS_MOST, WEIGHTS_MINUS_FRACTIONAL };
enum { DROPPED_WEIGHT_BITS = 40 }; /* So that the sum of the rest cannot overflow. */

/* The weight must not be -0. One that is negative or not finite shows in the profile's extremes. */
PASS void tally_weight(pass_item *item, double weight)
{
    tally_add(item, WEIGHTS_COUNTED, 1);
    tally_add(item, WEIGHTS_POSITIVE, bits_of(weight) > 0);
    tally_add(item, WEIGHTS_HIGH_BITS, bits_of(weight) >> DROPPED_WEIGHT_BITS);
    tally_min(item, WEIGHTS_LEAST, bits_of(weight));
    tally_min(item, WEIGHTS_MINUS_MOST, -(bits_of(weight) & INT64_MAX));
    tally_min(item, WEIGHTS_MINUS_FRACTIONAL, -(int64_t)(weight > 0 && is_fractional(weight)));
}

/* These add a weight, or those of a tally, to a profile, which starts as {0}. */
void profile_weight(weight_profile *profile, double weight);
void add_to_profile(weight_profile *profile, const tally *weights);

/* About the geometric mean of the positive weights, which a few huge ones do not sway. */
static inline double typical_weight(const weight_profile *profile)
{
    return profile->positive
               ? double_of((int64_t)(profile->sum_of_bits / (double)profile->positive))
               : 1;
}

/* Collective. The profile of all ranks' weights together. */
weight_profile merge_profiles(hlg_context *context, weight_profile own);

/* Returns the narrowest type that holds all the profiled weights exactly. */
weight_kind kind_of_weights(const weight_profile *profile);
weight_array take_device_weights(pool *owner, weight_kind kind, int64_t count);

/* As pool_to_device() and pool_to_host(). */
csr csr_to_device(pool *owner, const csr *host);
csr csr_to_host(pool *owner, const csr *on_device);
void csr_drop(pool *owner, const csr *rows);

HOST_DEVICE int64_t degree_of(const csr *graph, int64_t row)
{
    return graph->offsets[row + 1] - graph->offsets[row];
}

HOST_DEVICE bool has_cold_arcs(const csr *graph)
{
    return graph->cold_bits > 0;
}

HOST_DEVICE local_index target_at(const csr *graph, int64_t arc)
{
    return MAY_BE_SPILLED(graph->targets[arc]);
}

/* Returns the global index of a cold arc's head. */
HOST_DEVICE global_index cold_head(const csr *graph, int64_t arc, local_index target)
{
    global_index high = graph->high_bits ? MAY_BE_SPILLED(graph->high_bits[arc]) : 0;
    return high << graph->cold_bits | (target - graph->columns);
}

/* Returns the global index of any arc's head. */
HOST_DEVICE global_index head_of(const csr *graph, const column_map *map, int64_t arc)
{
    local_index target = target_at(graph, arc);
    return target < graph->columns ? global_column(map, target) : cold_head(graph, arc, target);
}

static inline pass_range over_arcs(const csr *graph)
{
    return over_entries(graph->offsets, graph->rows, graph->arcs);
}

#endif
