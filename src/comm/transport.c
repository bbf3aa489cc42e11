#include "comm/transport.h"

#include "comm/collective.h"
#include "core/device.h"

const char *hlg_context_transport(const hlg_context *context)
{
    return context->transport->name;
}

exchange_plan exchange_open(pool *owner)
{
    exchange_plan plan = {0};
    plan.sends = TAKE_ZEROED(owner, extent, owner->context->ranks);
    plan.receives = TAKE_ZEROED(owner, extent, owner->context->ranks);
    return plan;
}

exchange_plan exchange_open_aligned(pool *owner, size_t from_bytes, size_t to_bytes)
{
    const hlg_context *context = owner->context;
    exchange_plan plan = exchange_open(owner);
    if (!context->device->is_host && !context->transport->on_stream && context->ranks > 1) {
        /* Zeroed, because a rank that has failed sends them without filling them. */
        plan.staged_from = TAKE_ZEROED(owner, char, (int64_t)from_bytes);
        plan.staged_to = TAKE_ZEROED(owner, char, (int64_t)to_bytes);
    }
    return plan;
}

size_t largest_unaligned_message(const hlg_context *context)
{
    return (size_t)LESSER(context->tuning.message_bytes, SMALL_MESSAGE_BYTES);
}

static char *take_aligned_staging(pool *owner, size_t bytes)
{
    const hlg_context *context = owner->context;
    return bytes > largest_unaligned_message(context)
               ? TAKE_DEVICE(owner, char, (int64_t)aligned_offset(bytes, context->ranks))
               : NULL;
}

exchange_plan exchange_open_device(pool *owner, size_t from_bytes, size_t to_bytes)
{
    exchange_plan plan = exchange_open_aligned(owner, from_bytes, to_bytes);
    if (owner->context->transport->on_stream) {
        plan.staged_from = take_aligned_staging(owner, from_bytes);
        plan.staged_to = take_aligned_staging(owner, to_bytes);
    }
    return plan;
}

void extents_from_starts(extent *extents, const int64_t *starts, int ranks, size_t item_bytes)
{
    for (int rank = 0; rank < ranks; rank++)
        extents[rank] = (extent){(size_t)starts[rank] * item_bytes,
                                 (size_t)(starts[rank + 1] - starts[rank]) * item_bytes};
}

void exchange_device(hlg_context *context, exchange_plan *plan, const void *from, void *to)
{
    plan->from = from;
    plan->to = to;
    context->transport->begin(context, plan);
    context->transport->end(context, plan);
}

hlg_status exchange_ranges(hlg_context *context, const void *from, const int64_t *out_starts,
                           void *to, const int64_t *in_starts, size_t item_bytes)
{
    int ranks = context->ranks;
    pool scratch = pool_open(context);
    exchange_plan plan = exchange_open_device(&scratch, (size_t)out_starts[ranks] * item_bytes,
                                              (size_t)in_starts[ranks] * item_bytes);
    if (agree(context) == HLG_OK) {
        extents_from_starts(plan.sends, out_starts, ranks, item_bytes);
        extents_from_starts(plan.receives, in_starts, ranks, item_bytes);
        exchange_device(context, &plan, from, to);
        context->device->wait(context);
        agree(context);
    }
    pool_close(&scratch);
    return context->status;
}

int64_t transport_min(hlg_context *context, int64_t value)
{
    context->device->upload(context, context->reduction_words, &value, sizeof value);
    context->transport->reduce_min(context, context->reduction_words, 1);
    context->device->download(context, &value, context->reduction_words, sizeof value);
    return value;
}

void count_bytes_sent(hlg_context *context, const exchange_plan *plan)
{
    for (int rank = 0; rank < context->ranks; rank++)
        if (rank != context->rank)
            context->measures.bytes_sent += (int64_t)plan->sends[rank].bytes;
}

void *gather_everywhere(pool *owner, const list *own, size_t item_bytes, int64_t *count)
{
    hlg_context *context = owner->context;
    int64_t *starts = TAKE(owner, int64_t, context->ranks + 1);
    exchange_plan plan = exchange_open(owner);
    if (agree(context) != HLG_OK)
        return NULL;
    gather_starts(context, own->count, starts);
    *count = starts[context->ranks];
    void *all = pool_take(owner, *count, item_bytes);
    if (agree(context) != HLG_OK)
        return NULL;
    for (int rank = 0; rank < context->ranks; rank++)
        plan.sends[rank].bytes = (size_t)own->count * item_bytes;
    extents_from_starts(plan.receives, starts, context->ranks, item_bytes);
    exchange_host(context, &plan, own->items, all);
    return all;
}

/* Returns the part of the range from own[0] to own[1] that also lies in the range from other[0] to
 * other[1], as an extent of the first range's words. */
static extent overlap_of(const int64_t *own, const int64_t *other)
{
    int64_t begin = GREATER(own[0], other[0]);
    int64_t count = LESSER(own[1], other[1]) - begin;
    return count > 0 ? (extent){(size_t)(begin - own[0]) * 8, (size_t)count * 8} : (extent){0};
}

hlg_status shift_words(hlg_context *context, const int64_t *before, const int64_t *from,
                       const int64_t *after, int64_t *to)
{
    pool scratch = pool_open(context);
    int rank = context->rank;
    exchange_plan plan =
        exchange_open_device(&scratch, (size_t)(before[rank + 1] - before[rank]) * 8,
                             (size_t)(after[rank + 1] - after[rank]) * 8);
    if (agree(context) == HLG_OK) {
        for (int peer = 0; peer < context->ranks; peer++) {
            plan.sends[peer] = overlap_of(before + rank, after + peer);
            plan.receives[peer] = overlap_of(after + rank, before + peer);
        }
        exchange_device(context, &plan, from, to);
        context->device->wait(context);
        agree(context);
    }
    pool_close(&scratch);
    return context->status;
}

bool can_run_ahead(const hlg_context *context)
{
    return !context->device->is_host && (context->ranks == 1 || context->transport->on_stream);
}
