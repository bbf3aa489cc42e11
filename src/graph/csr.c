#include "graph/csr.h"

#include <math.h>

#include "comm/collective.h"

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

weight_array take_weights(pool *owner, const weight_profile *profile, int64_t count)
{
    weight_kind kind = kind_of_weights(profile);
    return (weight_array){kind,
                          kind == WEIGHT_UNIT ? NULL : pool_take(owner, count, weight_bytes(kind))};
}

csr csr_to_device(pool *owner, const csr *host)
{
    csr copy = *host;
    copy.offsets = pool_to_device(owner, host->offsets, host->rows + 1, sizeof *host->offsets);
    copy.targets = pool_to_device(owner, host->targets, host->arcs, sizeof *host->targets);
    copy.weights.values =
        pool_to_device(owner, host->weights.values, host->arcs, weight_bytes(host->weights.kind));
    return copy;
}
