/* One rank's rows, in host or device memory, with weights in the narrowest type that is exact. */
#ifndef HLG_GRAPH_CSR_H
#define HLG_GRAPH_CSR_H

#include "core/pool.h"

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
} csr;

HOST_DEVICE size_t weight_bytes(weight_kind kind)
{
    return kind == WEIGHT_F64 ? 8 : kind == WEIGHT_U32 ? 4 : kind == WEIGHT_U8 ? 1 : 0;
}

/* Hot loops pass `kind` as a constant, and the choice compiles away. */
HOST_DEVICE double weight_as(weight_kind kind, const void *values, int64_t arc)
{
    return kind == WEIGHT_U8    ? ((const uint8_t *)values)[arc]
           : kind == WEIGHT_U32 ? ((const uint32_t *)values)[arc]
           : kind == WEIGHT_F64 ? ((const double *)values)[arc]
                                : 1.0;
}

HOST_DEVICE double weight_at(weight_array weights, int64_t arc)
{
    return weight_as(weights.kind, weights.values, arc);
}

HOST_DEVICE void set_weight(weight_array weights, int64_t arc, double weight)
{
    if (weights.kind == WEIGHT_U8)
        ((uint8_t *)weights.values)[arc] = (uint8_t)weight;
    else if (weights.kind == WEIGHT_U32)
        ((uint32_t *)weights.values)[arc] = (uint32_t)weight;
    else if (weights.kind == WEIGHT_F64)
        ((double *)weights.values)[arc] = weight;
}

/* Weights are finite and not negative. A profile starts as {0}. */
static inline void profile_weight(weight_profile *profile, double weight)
{
    const double always_whole = 4503599627370496.0; /* 2^52 */
    profile->least = profile->count++ == 0 ? weight : LESSER(profile->least, weight);
    profile->most = GREATER(profile->most, weight);
    profile->sum_of_bits += (double)bits_of(weight);
    profile->positive += weight > 0;
    profile->fractional |= weight < always_whole && weight != (double)(int64_t)weight;
}

/* About the geometric mean of the positive weights, which a few huge ones do not sway. */
static inline double typical_weight(const weight_profile *profile)
{
    return profile->positive
               ? double_of((int64_t)(profile->sum_of_bits / (double)profile->positive))
               : 1;
}

/* Collective. The profile of all ranks' weights together. */
weight_profile merge_profiles(hlg_context *context, weight_profile own);

weight_kind kind_of_weights(const weight_profile *profile);
/* Allocates a host array of the narrowest type that holds all the profiled weights exactly. */
weight_array take_weights(pool *owner, const weight_profile *profile, int64_t count);

csr csr_to_device(pool *owner, const csr *host);

#endif
