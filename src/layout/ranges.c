/* Cutting an order of the vertices into consecutive ranges. */
#include "layout/ranges.h"

#include "comm/collective.h"
#include "core/random.h"

const char *const PARTITION_NAMES[] = {"auto",   "block",  "hash", "geometric",
                                       "scotch", "stored", NULL};

const char *partition_name(partition_method method)
{
    return PARTITION_NAMES[method + 1];
}

part_list take_parts(pool *owner, int count)
{
    int64_t *starts = count > 0 ? TAKE_ZEROED(owner, int64_t, count + 1) : NULL;
    return (part_list){starts ? count : 0, starts};
}

part_list copy_parts(pool *owner, part_list model)
{
    part_list copy = take_parts(owner, model.count);
    if (copy.starts)
        memcpy(copy.starts, model.starts, ((size_t)copy.count + 1) * sizeof *copy.starts);
    return copy;
}

bool starts_from_parts(part_list parts, int ranks, int64_t *starts)
{
    if (parts.count == 0 || parts.count % ranks != 0)
        return false;
    for (int64_t rank = 0; rank <= ranks; rank++)
        starts[rank] = parts.starts[rank * (parts.count / ranks)];
    return true;
}

void even_starts(int64_t vertices, int parts, int64_t *starts)
{
    for (int part = 0; part <= parts; part++)
        starts[part] = even_start(vertices, part, parts);
}

static int64_t cost_before(const int64_t *offsets, int64_t row)
{
    return row + (offsets ? offsets[row] - offsets[0] : 0);
}

void balanced_starts(hlg_context *context, int64_t rows, const int64_t *offsets, int parts,
                     int64_t *starts)
{
    int64_t own_cost = cost_before(offsets, rows);
    int64_t earlier_cost = sum_over_earlier_ranks(context, own_cost);
    int64_t total_cost = sum_over_ranks(context, own_cost);

    /* A range starts after all rows whose running cost begins below its share of the total. Each
     * rank counts its own such rows, and the counts are summed. */
    int64_t row = 0;
    for (int part = 0; part <= parts; part++) {
        int64_t share = even_start(total_cost, part, parts);
        while (row < rows && earlier_cost + cost_before(offsets, row) < share)
            row++;
        starts[part] = row;
    }
    sums_over_ranks(context, starts, parts + 1);
}

hlg_status recut_parts(pool *owner, int64_t rows, const int64_t *offsets, int count,
                       part_list *parts)
{
    if (count == 0 || count == parts->count)
        return HLG_OK;
    part_list cut = take_parts(owner, count);
    TRY(agree(owner->context));
    if (!starts_from_parts(*parts, count, cut.starts))
        balanced_starts(owner->context, rows, offsets, count, cut.starts);
    *parts = cut;
    return HLG_OK;
}

global_index hashed_position(int64_t index, int64_t vertices)
{
    /* Cycle walking: a bijection of the next power of two, repeated until it lands in range. */
    int bits = bit_width((uint64_t)vertices - 1);
    uint64_t position = (uint64_t)index;
    do
        position = scramble(position, bits, GOLDEN_STEP);
    while (position >= (uint64_t)vertices);
    return (global_index)position;
}
