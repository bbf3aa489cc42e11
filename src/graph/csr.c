#include "graph/csr.h"

#include <math.h>

#include "comm/collective.h"

void add_to_profile(weight_profile *profile, const tally *weights)
{
    if (weights->sums[WEIGHTS_COUNTED] == 0)
        return;
    int64_t least = weights->minima[WEIGHTS_LEAST];
    int64_t most = -weights->minima[WEIGHTS_MINUS_MOST];
    profile->least = double_of(profile->count ? LESSER(bits_of(profile->least), least) : least);
    profile->most = double_of(GREATER(bits_of(profile->most), most));
    profile->sum_of_bits += ldexp((double)weights->sums[WEIGHTS_HIGH_BITS], DROPPED_WEIGHT_BITS);
    profile->count += weights->sums[WEIGHTS_COUNTED];
    profile->positive += weights->sums[WEIGHTS_POSITIVE];
    profile->fractional |= weights->minima[WEIGHTS_MINUS_FRACTIONAL] < 0;
}

void profile_weight(weight_profile *profile, double weight)
{
    pass_item one = {.tally = empty_tally()};
    tally_weight(&one, weight + 0.0);
    add_to_profile(profile, &one.tally);
}

weight_profile merge_profiles(hlg_context *context, weight_profile own)
{
    weight_profile all = {
        .least = double_of(min_over_ranks(context, bits_of(own.count ? own.least : INFINITY))),
        .sum_of_bits = own.sum_of_bits,
    };
    all.most = double_of(max_over_ranks(context, bits_of(own.most)));
    all.count = sum_over_ranks(context, own.count);
    all.positive = sum_over_ranks(context, own.positive);
    all.fractional = max_over_ranks(context, own.fractional);
    real_sums_over_ranks(context, &all.sum_of_bits, 1);
    return all.count > 0 ? all : (weight_profile){0};
}

weight_kind kind_of_weights(const weight_profile *profile)
{
    if (profile->count == 0 || (profile->least == 1 && profile->most == 1))
        return WEIGHT_UNIT;
    return profile->fractional || profile->most > UINT32_MAX ? WEIGHT_F64
           : profile->most > UINT8_MAX                       ? WEIGHT_U32
                                                             : WEIGHT_U8;
}

weight_array take_device_weights(pool *owner, weight_kind kind, int64_t count)
{
    return (weight_array){
        kind, kind == WEIGHT_UNIT ? NULL : pool_take_device(owner, count, weight_bytes(kind))};
}

static csr copy_rows(pool *owner, const csr *from,
                     void *(*copy_array)(pool *, const void *, int64_t, size_t))
{
    csr copy = *from;
    copy.offsets = copy_array(owner, from->offsets, from->rows + 1, sizeof *from->offsets);
    copy.targets = copy_array(owner, from->targets, from->arcs, sizeof *from->targets);
    copy.weights.values =
        copy_array(owner, from->weights.values, from->arcs, weight_bytes(from->weights.kind));
    copy.high_bits = copy_array(owner, from->high_bits, from->arcs, sizeof *from->high_bits);
    return copy;
}

csr csr_to_device(pool *owner, const csr *host)
{
    return copy_rows(owner, host, pool_to_device);
}

csr csr_to_host(pool *owner, const csr *on_device)
{
    return copy_rows(owner, on_device, pool_to_host);
}

void csr_drop(pool *owner, const csr *rows)
{
    pool_drop(owner, rows->offsets);
    pool_drop(owner, rows->targets);
    pool_drop(owner, rows->weights.values);
    pool_drop(owner, rows->high_bits);
}
