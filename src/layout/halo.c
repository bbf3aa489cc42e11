#include "layout/halo.h"

#include "comm/collective.h"
#include "core/device.h"
#include "core/sort.h"

hlg_status halo_build(pool *owner, const int64_t *starts, const global_index *ghosts, int64_t count,
                      halo *result)
{
    hlg_context *context = owner->context;
    int ranks = context->ranks;
    *result = (halo){.owned = starts[context->rank + 1] - starts[context->rank], .ghosts = count};
    result->ghost_starts = TAKE_ZEROED(owner, int64_t, ranks + 1);
    result->boundary_starts = TAKE_ZEROED(owner, int64_t, ranks + 1);
    result->ghost_origin = TAKE(owner, local_index, count);
    TRY(agree(context));

    int64_t ghost = 0;
    for (int rank = 0; rank < ranks; rank++) {
        for (; ghost < count && ghosts[ghost] < starts[rank + 1]; ghost++)
            result->ghost_origin[ghost] = (local_index)(ghosts[ghost] - starts[rank]);
        result->ghost_starts[rank + 1] = ghost;
    }
    transpose_starts(context, result->ghost_starts, result->boundary_starts);

    pool scratch = pool_open(context);
    result->boundary = TAKE(owner, local_index, result->boundary_starts[ranks]);
    exchange_plan inward = exchange_open(&scratch);
    if (agree(context) == HLG_OK) {
        extents_from_starts(inward.sends, result->ghost_starts, ranks, sizeof(local_index));
        extents_from_starts(inward.receives, result->boundary_starts, ranks, sizeof(local_index));
        exchange_host(context, &inward, result->ghost_origin, result->boundary);
    }
    pool_close(&scratch);
    return context->status;
}

static void set_outward_extents(exchange_plan *outward, const halo *plan, int ranks)
{
    extents_from_starts(outward->sends, plan->boundary_starts, ranks, sizeof(int64_t));
    extents_from_starts(outward->receives, plan->ghost_starts, ranks, sizeof(int64_t));
}

hlg_status halo_update_host(hlg_context *context, const halo *plan, int64_t *words)
{
    pool scratch = pool_open(context);
    int64_t count = plan->boundary_starts[context->ranks];
    int64_t *packed = TAKE(&scratch, int64_t, count);
    exchange_plan outward = exchange_open(&scratch);
    if (agree(context) == HLG_OK) {
        set_outward_extents(&outward, plan, context->ranks);
        cpu_device.gather(context, packed, words, plan->boundary, count);
        exchange_host(context, &outward, packed, words + plan->owned);
    }
    pool_close(&scratch);
    return context->status;
}

halo_link halo_link_open(pool *owner, const halo *plan)
{
    hlg_context *context = owner->context;
    int64_t count = plan->boundary_starts[context->ranks];
    halo_link link = {.context = context, .owned = plan->owned, .boundary_count = count};
    link.boundary = pool_to_device(owner, plan->boundary, count, sizeof *plan->boundary);
    link.boundary_words = TAKE_DEVICE(owner, int64_t, count);
    link.outward = exchange_open_device(owner, (size_t)count * sizeof(int64_t),
                                        (size_t)plan->ghosts * sizeof(int64_t));
    if (!failed(context))
        set_outward_extents(&link.outward, plan, context->ranks);
    return link;
}

void halo_begin(halo_link *link, const void *words, void *ghost_words)
{
    hlg_context *context = link->context;
    context->device->gather(context, link->boundary_words, words, link->boundary,
                            link->boundary_count);
    link->outward.from = link->boundary_words;
    link->outward.to = ghost_words;
    context->transport->begin(context, &link->outward);
}

void halo_end(halo_link *link)
{
    link->context->transport->end(link->context, &link->outward);
}

void halo_update(halo_link *link, void *words)
{
    halo_begin(link, words, (int64_t *)words + link->owned);
    halo_end(link);
}

void halo_reduce_min(halo_link *link, void *words)
{
    hlg_context *context = link->context;
    exchange_plan inward = {
        .sends = link->outward.receives,
        .receives = link->outward.sends,
        .staged_from = link->outward.staged_to,
        .staged_to = link->outward.staged_from,
    };
    exchange_device(context, &inward, (int64_t *)words + link->owned, link->boundary_words);
    context->device->scatter_min(context, words, link->boundary, link->boundary_words,
                                 link->boundary_count);
}
