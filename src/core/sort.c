/* Most-significant-digit radix sort, finished by insertion sort. The width of a digit is fitted to
 * the range and the number of the keys, so that one pass usually leaves buckets short enough for
 * insertion sort. Longer buckets are distributed again. */
#include "core/sort.h"

#include <stdlib.h>

enum {
    INSERTION_LIMIT = 24, /* Up to so many items, a radix pass costs more than it saves. */
    MOST_DIGIT_BITS = 11, /* The counts stay in the L1 cache. */
};

static void insertion_sort(key_value *items, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        key_value item = items[i];
        int64_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Leaves every item within INSERTION_LIMIT places of its sorted position. */
static void distribute(key_value *items, key_value *spare, int64_t count)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (int64_t i = 0; i < count; i++) {
        least = LESSER(least, items[i].key);
        most = GREATER(most, items[i].key);
    }
    uint64_t range = (uint64_t)most - (uint64_t)least;
    int digit_bits = LESSER(bit_width((uint64_t)count), MOST_DIGIT_BITS);
    int shift = GREATER(bit_width(range) - digit_bits, 0);
    size_t buckets = (range >> shift) + 1;

    int64_t ends[(1 << MOST_DIGIT_BITS) + 1];
    memset(ends, 0, (buckets + 1) * sizeof *ends);
    for (int64_t i = 0; i < count; i++)
        ends[(((uint64_t)items[i].key - (uint64_t)least) >> shift) + 1]++;
    for (size_t b = 1; b < buckets; b++)
        ends[b] += ends[b - 1];
    for (int64_t i = 0; i < count; i++)
        spare[ends[((uint64_t)items[i].key - (uint64_t)least) >> shift]++] = items[i];
    memcpy(items, spare, (size_t)count * sizeof *items);

    int64_t start = 0;
    for (size_t b = 0; shift > 0 && b < buckets; start = ends[b++])
        if (ends[b] - start > INSERTION_LIMIT)
            distribute(items + start, spare, ends[b] - start);
}

void sort_by_key(key_value *items, key_value *spare, int64_t count)
{
    if (count > INSERTION_LIMIT)
        distribute(items, spare, count);
    insertion_sort(items, count);
}

key_value *sorted_positions(pool *owner, const int64_t *keys, int64_t count)
{
    key_value *items = TAKE(owner, key_value, count);
    key_value *spare = TAKE(owner, key_value, count);
    if (!spare)
        return NULL;
    for (int64_t i = 0; i < count; i++)
        items[i] = (key_value){keys[i], i};
    sort_by_key(items, spare, count);
    pool_drop(owner, spare);
    return items;
}

int64_t count_below(const key_value *sorted, int64_t count, int64_t key)
{
    int64_t low = 0;
    while (low < count) {
        int64_t middle = low + (count - low) / 2;
        if (sorted[middle].key < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static int compare_integers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

int64_t sort_distinct_integers(int64_t *values, int64_t count)
{
    if (count == 0)
        return 0;
    qsort(values, (size_t)count, sizeof *values, compare_integers);
    int64_t distinct = 1;
    for (int64_t i = 1; i < count; i++)
        if (values[i] != values[distinct - 1])
            values[distinct++] = values[i];
    return distinct;
}

bool sorted_integers_have(const int64_t *values, int64_t count, int64_t wanted)
{
    return count > 0 && bsearch(&wanted, values, (size_t)count, sizeof *values, compare_integers);
}

void sort_by_leading_words(hlg_context *context, void *items, int64_t count, size_t item_bytes,
                           int keys)
{
    if (count < 2)
        return;
    pool scratch = pool_open(context);
    key_value *order = TAKE(&scratch, key_value, 2 * count);
    char *copy = pool_take(&scratch, count, item_bytes);
    for (int key = keys - 1; copy && key >= 0; key--) {
        memcpy(copy, items, (size_t)count * item_bytes);
        for (int64_t i = 0; i < count; i++)
            order[i] = (key_value){((const int64_t *)(copy + (size_t)i * item_bytes))[key], i};
        sort_by_key(order, order + count, count);
        for (int64_t i = 0; i < count; i++)
            memcpy((char *)items + (size_t)i * item_bytes,
                   copy + (size_t)order[i].value * item_bytes, item_bytes);
    }
    pool_close(&scratch);
}

int compare_local_indices(const void *a, const void *b)
{
    return (*(const local_index *)a > *(const local_index *)b) -
           (*(const local_index *)a < *(const local_index *)b);
}
