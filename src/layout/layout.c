#include "layout/layout.h"

#include "core/sort.h"

void layout_set_ranges(vertex_layout *layout, int64_t *starts)
{
    layout->starts = starts;
    layout->first = starts[layout->context->rank];
}

void layout_keep_plan(vertex_layout *layout, input_plan *storage)
{
    *storage = *layout->context->plan;
    layout->plan = storage;
}

global_index layout_global_index(const vertex_layout *layout, local_index vertex)
{
    const halo *plan = &layout->halo;
    if (vertex < plan->owned)
        return layout->first + vertex;
    int64_t ghost = vertex - plan->owned;
    return layout->starts[range_holding(plan->ghost_starts, layout->context->ranks, ghost)] +
           plan->ghost_origin[ghost];
}

local_index layout_local_index(const vertex_layout *layout, global_index vertex)
{
    const halo *plan = &layout->halo;
    int owner = layout_owner(layout, vertex);
    local_index origin = (local_index)(vertex - layout->starts[owner]);
    if (owner == layout->context->rank)
        return origin;
    int64_t first = plan->ghost_starts[owner];
    int64_t end = plan->ghost_starts[owner + 1];
    int64_t ghost = first + indices_below(plan->ghost_origin + first, end - first, origin);
    return ghost < end && plan->ghost_origin[ghost] == origin ? (local_index)(plan->owned + ghost)
                                                              : NO_LOCAL_INDEX;
}

hlg_status attribute_update_ghosts(const vertex_layout *layout, int64_t *words)
{
    return halo_update_host(layout->context, &layout->halo, words);
}

hlg_status attribute_combine_ghosts(const vertex_layout *layout, record_handler combine,
                                    int64_t *words)
{
    hlg_context *context = layout->context;
    const halo *plan = &layout->halo;
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(key_value), combine, words));
    for (int64_t ghost = 0; ghost < plan->ghosts; ghost++) {
        key_value record = {plan->ghost_origin[ghost], words[plan->owned + ghost]};
        if (record.value != 0)
            *(key_value *)record_exchange_post(
                &exchange, range_holding(plan->ghost_starts, context->ranks, ghost)) = record;
    }
    TRY(record_exchange_close(&exchange));
    return halo_update_host(context, plan, words);
}

hlg_status attribute_reorder(const vertex_layout *layout, const global_index *positions,
                             const void *words, void *moved)
{
    return store_words(layout->context, layout->starts, moved, positions, layout->halo.owned,
                       words);
}

void layout_assert_valid(const vertex_layout *layout, int64_t vertices)
{
    hlg_context *context = layout->context;
    const halo *shared = &layout->halo;
    int rank = context->rank;
    if (!should_assert(context))
        return;
    assert_starts(context, layout->starts, context->ranks, vertices);
    if (layout->parts.count > 0)
        assert_starts(context, layout->parts.starts, layout->parts.count, vertices);
    ASSERT(context, layout->first == layout->starts[rank]);
    ASSERT(context, shared->owned == layout->starts[rank + 1] - layout->first);

    /* The ghosts are other ranks' vertices, in rising order. */
    assert_starts(context, shared->ghost_starts, context->ranks, shared->ghosts);
    ASSERT(context, shared->ghost_starts[rank] == shared->ghost_starts[rank + 1]);
    for (int owner = 0; owner < context->ranks; owner++)
        for (int64_t ghost = shared->ghost_starts[owner]; ghost < shared->ghost_starts[owner + 1];
             ghost++) {
            ASSERT(context,
                   shared->ghost_origin[ghost] < layout->starts[owner + 1] - layout->starts[owner]);
            ASSERT(context, ghost == shared->ghost_starts[owner] ||
                                shared->ghost_origin[ghost - 1] < shared->ghost_origin[ghost]);
        }
    for (int64_t i = 0; i < shared->boundary_starts[context->ranks]; i++)
        ASSERT(context, shared->boundary[i] < shared->owned);
}
