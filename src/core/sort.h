/* Sorting and searching by 64-bit keys on the host. */
#ifndef HLG_CORE_SORT_H
#define HLG_CORE_SORT_H

#include "core/pool.h"

typedef struct key_value {
    int64_t key, value;
} key_value;

/* A stable sort, which takes linear time if the keys are spread evenly. `spare` is scratch space
 * for `count` items. */
void sort_by_key(key_value *items, key_value *spare, int64_t count);

/* Returns the pairs (keys[i], i) in order of key, or NULL after a failure. */
key_value *sorted_positions(pool *owner, const int64_t *keys, int64_t count);

/* How many of the sorted items have a key below `key`. */
int64_t count_below(const key_value *sorted, int64_t count, int64_t key);

/* A stable sort of items that each start with `keys` int64_t words, of which the first is
 * the most significant. */
void sort_by_leading_words(hlg_context *context, void *items, int64_t count, size_t item_bytes,
                           int keys);

/* For qsort(). */
int compare_local_indices(const void *a, const void *b);

/* Sorts in place, moves the distinct values to the front and returns their number. It uses qsort(),
 * and is meant for short lists. */
int64_t sort_distinct_integers(int64_t *values, int64_t count);
bool sorted_integers_have(const int64_t *values, int64_t count, int64_t wanted);

#endif
