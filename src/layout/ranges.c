/* Cutting an order of the vertices into consecutive ranges. */
#include "layout/ranges.h"

#include "comm/collective.h"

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

typedef struct row_costs {
    hlg_context *context;
    const device *holder;
    const int64_t *offsets;
} row_costs;

/* Reading single words is cheap here, because only the few cuts within a rank are searched for. */
static int64_t running_cost(row_costs costs, int64_t row)
{
    int64_t offset = 0;
    if (costs.offsets)
        costs.holder->download(costs.context, &offset, costs.offsets + row, sizeof offset);
    return row + offset;
}

/* Returns how many of the rows have a running cost below `cost`. */
static int64_t rows_below(row_costs costs, int64_t rows, int64_t cost)
{
    int64_t low = 0;
    while (low < rows) {
        int64_t middle = low + (rows - low) / 2;
        if (running_cost(costs, middle) < cost)
            low = middle + 1;
        else
            rows = middle;
    }
    return low;
}

void balanced_starts(hlg_context *context, int64_t rows, const int64_t *offsets,
                     const device *holder, int parts, int64_t *starts)
{
    row_costs costs = {context, holder, offsets};
    int64_t base = running_cost(costs, 0);
    int64_t own_cost = running_cost(costs, rows) - base;
    int64_t earlier_cost = sum_over_earlier_ranks(context, own_cost);
    int64_t total_cost = sum_over_ranks(context, own_cost);

    /* A range starts after all rows whose running cost begins below its share of the total. Each
     * rank counts its own such rows, and the counts are summed. */
    for (int part = 0; part <= parts; part++) {
        int64_t own_share = even_start(total_cost, part, parts) - earlier_cost;
        starts[part] = own_share <= 0          ? 0
                       : own_share >= own_cost ? rows
                                               : rows_below(costs, rows, base + own_share);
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
        balanced_starts(owner->context, rows, offsets, &cpu_device, count, cut.starts);
    *parts = cut;
    return HLG_OK;
}
