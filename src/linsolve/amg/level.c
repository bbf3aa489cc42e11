/* Communication among the ranks that share a level. */
#include "linsolve/amg/level.h"

#include "comm/collective.h"

int64_t level_sum(const amg_level *level, int64_t own)
{
    hlg_context *context = level->memory.context;
    if (!level->is_spread)
        return own;
    context->device->wait(context);
    return sum_over_ranks(context, own);
}

void level_update_ghosts(amg_level *level, void *words)
{
    if (level->is_spread)
        halo_update(&level->link, words);
}
