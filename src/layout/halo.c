#include "layout/halo.h"

#include "comm/collective.h"
#include "comm/host_work.h"

/* Sets the ghosts' origins on the device, and their starts on the host. */
static void locate_ghosts(hlg_context *context, const int64_t *starts, const column_map *map,
                          local_index *origin, int64_t *ghost_starts)
{
    int ranks = context->ranks;
    pool scratch = pool_open(context);
    halo_job job = {ranks,
                    pool_to_device(&scratch, starts, ranks + 1, sizeof *starts),
                    TAKE_DEVICE(&scratch, int64_t, ranks + 1),
                    map->ghost_count,
                    map->ghosts,
                    origin};
    run_find_ghost_start(context, over_items(ranks + 1), &job);
    run_find_origin(context, over_items(map->ghost_count), &job);
    context->device->download(context, ghost_starts, job.ghost_starts,
                              ((size_t)ranks + 1) * sizeof *ghost_starts);
    pool_close(&scratch);
}

hlg_status halo_build_from_map(pool *owner, const int64_t *starts, const column_map *map,
                               halo *result)
{
    hlg_context *context = owner->context;
    int ranks = context->ranks;
    *result = (halo){.owned = map->owned, .ghosts = map->ghost_count};
    result->ghost_starts = TAKE_ZEROED(owner, int64_t, ranks + 1);
    result->boundary_starts = TAKE_ZEROED(owner, int64_t, ranks + 1);
    local_index *origin = TAKE_DEVICE(owner, local_index, map->ghost_count);
    if (map->ghost_count > 0)
        locate_ghosts(context, starts, map, origin, result->ghost_starts);
    TRY(agree(context));
    transpose_starts(context, result->ghost_starts, result->boundary_starts);

    int64_t shared = result->boundary_starts[ranks];
    local_index *boundary = TAKE_DEVICE(owner, local_index, shared);
    TRY(exchange_ranges(context, origin, result->ghost_starts, boundary, result->boundary_starts,
                        sizeof *origin));
    result->ghost_origin = pool_to_host(owner, origin, map->ghost_count, sizeof *origin);
    result->boundary = pool_to_host(owner, boundary, shared, sizeof *boundary);
    if (!context->device->is_host) {
        result->device_origin = origin;
        result->device_boundary = boundary;
    }
    return agree(context);
}

hlg_status halo_build(pool *owner, const int64_t *starts, const global_index *ghosts, int64_t count,
                      halo *result)
{
    hlg_context *context = owner->context;
    TRY(agree(context));
    column_map map = map_of_range(context, starts);
    map.ghosts = (global_index *)ghosts;
    map.ghost_count = count;
    work_place before = begin_host_work(context, true);
    hlg_status status = halo_build_from_map(owner, starts, &map, result);
    end_host_work(context, before);
    return status;
}

const local_index *halo_origin_on_device(pool *owner, const halo *plan)
{
    return plan->device_origin && !owner->context->device->is_host
               ? plan->device_origin
               : pool_to_device(owner, plan->ghost_origin, plan->ghosts, sizeof(local_index));
}

const local_index *halo_boundary_on_device(pool *owner, const halo *plan)
{
    int64_t count = plan->boundary_starts[owner->context->ranks];
    return plan->device_boundary && !owner->context->device->is_host
               ? plan->device_boundary
               : pool_to_device(owner, plan->boundary, count, sizeof(local_index));
}

column_map halo_to_map(pool *owner, const int64_t *starts, const halo *plan)
{
    hlg_context *context = owner->context;
    int ranks = context->ranks;
    column_map map = map_of_range(context, starts);
    if (plan->ghosts == 0)
        return map;
    halo_job job = {.ranks = ranks, .origin = (local_index *)halo_origin_on_device(owner, plan)};
    job.starts = pool_to_device(owner, starts, ranks + 1, sizeof *starts);
    job.ghost_starts = pool_to_device(owner, plan->ghost_starts, ranks + 1, sizeof *starts);
    job.ghosts = map.ghosts = TAKE_DEVICE(owner, global_index, plan->ghosts);
    map.ghost_count = plan->ghosts;
    run_find_ghost_index(context, over_items(plan->ghosts), &job);
    return map;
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
    link.boundary = halo_boundary_on_device(owner, plan);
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

void halo_collect(halo_link *link, const void *words)
{
    exchange_plan inward = reversed_exchange(&link->outward);
    exchange_device(link->context, &inward, (const int64_t *)words + link->owned,
                    link->boundary_words);
}

void halo_reduce_min(halo_link *link, void *words)
{
    hlg_context *context = link->context;
    halo_collect(link, words);
    context->device->scatter_min(context, words, link->boundary, link->boundary_words,
                                 link->boundary_count);
}
