#include "core/selection.h"

selection selection_take(pool *owner, int64_t items)
{
    selection made = {.words = items / 64 + 1};
    made.bits = TAKE_DEVICE_ZEROED(owner, uint64_t, made.words);
    made.earlier = TAKE_DEVICE(owner, int64_t, made.words);
    return made;
}

pass_range selecting(hlg_context *context, selection *chosen, pass_range range)
{
    chosen->words = (range.end - range.begin) / 64 + 1;
    range.selected = chosen->bits;
    if (chosen->bits) /* The pass may not reach the last word. */
        context->device->fill(context, chosen->bits + chosen->words - 1, 1, 0);
    return range;
}

int64_t selection_count(hlg_context *context, const selection *chosen)
{
    int64_t count = run_count_word(context, over_items(chosen->words), chosen).sums[0];
    context->device->scan(context, chosen->earlier, chosen->words);
    return count;
}
