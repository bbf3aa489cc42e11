/* Helpers that the partitioners share. */
#include "partition/order.h"

#include "comm/collective.h"
#include "layout/directory.h"

int bits_for_keys(int64_t vertices)
{
    return 63 - bit_width((uint64_t)vertices);
}

hlg_status order_by_keys(hlg_context *context, int64_t *keys, int64_t count)
{
    int index_bits = 63 - bits_for_keys(sum_over_ranks(context, count));
    global_index first = sum_over_earlier_ranks(context, count);
    for (int64_t i = 0; i < count && !failed(context); i++)
        keys[i] = keys[i] << index_bits | (first + i);
    pool scratch = pool_open(context);
    directory sorted;
    hlg_status status = directory_build(&scratch, keys, count, keys, &sorted);
    pool_close(&scratch);
    return status;
}

bool halos_are_large(hlg_context *context, const halo *ghosts)
{
    return 4 * max_over_ranks(context, ghosts->ghosts) > max_over_ranks(context, ghosts->owned);
}
