#include "comm/argmin.h"

#include <math.h>

#include "comm/collective.h"
#include "comm/public_call.h"
#include "comm/transport.h"

hlg_status argmin_over_ranks(hlg_context *context, argmin_pair *best)
{
    TRY(agree(context));
    /* NCCL has no MINLOC, and no 128-bit type that could hold a pair. So the ranks reduce the key
     * first, and then the id among the ranks that hold the least key. */
    int64_t key = transport_min(context, best->key);
    int64_t id = transport_min(context, best->key == key ? best->id : INT64_MAX);
    *best = (argmin_pair){key, id};
    return agree(context);
}

/* Collective. */
static hlg_status reduce_and_decode(hlg_context *context, argmin_pair best, double *value,
                                    int64_t *id)
{
    TRY(argmin_over_ranks(context, &best));
    *value = double_of(order_preserving(best.key));
    *id = best.id;
    return HLG_OK;
}

hlg_status argmin(hlg_context *context, const double *values, const int64_t *ids, int64_t count,
                  double *value, int64_t *id)
{
    return reduce_and_decode(context, context->device->argmin(context, values, ids, count), value,
                             id);
}

static hlg_status argmin_of_given(hlg_context *context, bool on_host, int64_t count,
                                  const double *values, const int64_t *ids, double *value,
                                  int64_t *id)
{
    for (int64_t i = 0; (on_host || context->device->is_host) && i < count; i++)
        if (isnan(values[i]))
            fail(context, HLG_BAD_INPUT, "value %" PRId64 " of rank %d is NaN", i, context->rank);
    TRY(agree(context));
    int64_t first = sum_over_earlier_ranks(context, count);
    argmin_pair best =
        (on_host ? &cpu_device : context->device)->argmin(context, values, ids, count);
    best.id += ids || count == 0 ? 0 : first;
    return reduce_and_decode(context, best, value, id);
}

hlg_status hlg_argmin(hlg_context *context, int64_t count, const double *values, const int64_t *ids,
                      double *value, int64_t *id)
{
    BEGIN_CALL(context, context, is_array(values, count) && value && id);
    return argmin_of_given(context, true, count, values, ids, value, id);
}

hlg_status hlg_argmin_device(hlg_context *context, int64_t count, const double *values,
                             const int64_t *ids, double *value, int64_t *id)
{
    BEGIN_CALL(context, context, is_array(values, count) && value && id);
    return argmin_of_given(context, false, count, values, ids, value, id);
}
