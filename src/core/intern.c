#include "core/intern.h"

#include "core/context.h"
#include "core/sort.h"

enum {
    FIRST_CAPACITY = 64,
    /* A key's slot is prefetched this many keys ahead, and the key in that slot half as many. */
    KEYS_AHEAD = 32,
};

bool intern_grow(intern_table *table)
{
    int64_t capacity = GREATER(INT64_C(1) << bit_width((uint64_t)table->capacity), FIRST_CAPACITY);
    if (capacity > NO_LOCAL_INDEX) {
        fail(table->owner->context, HLG_NO_MEMORY,
             "one rank's memory cannot index over 2^31 distinct vertices; use more ranks");
        return false;
    }
    intern_seal(table);
    int64_t *keys = pool_resize(table->owner, table->keys, capacity, sizeof *keys);
    table->keys = keys ? keys : table->keys;
    table->slots = TAKE(table->owner, local_index, 2 * capacity);
    if (!table->slots)
        return false;

    table->capacity = capacity;
    table->shift = 64 - bit_width((uint64_t)capacity);
    intern_truncate(table, table->count);
    return true;
}

void intern_truncate(intern_table *table, int64_t count)
{
    table->count = count;
    if (!table->slots) { /* It has never grown, or has failed to. The next key makes it grow. */
        table->capacity = count;
        return;
    }
    memset(table->slots, 0xff, 2 * (size_t)table->capacity * sizeof *table->slots);
    for (int64_t number = 0; number < count; number++)
        *intern_slot(table, table->keys[number]) = (local_index)number;
}

void intern_all(intern_table *table, const int64_t *keys, int64_t count, local_index *numbers)
{
    for (int64_t i = 0; i < count; i++) {
        if (table->slots && i + KEYS_AHEAD < count) {
            __builtin_prefetch(&table->slots[intern_home(table, keys[i + KEYS_AHEAD])]);
            local_index soon = table->slots[intern_home(table, keys[i + KEYS_AHEAD / 2])];
            __builtin_prefetch(&table->keys[soon == NO_LOCAL_INDEX ? 0 : soon]);
        }
        numbers[i] = intern(table, keys[i]);
    }
}

void intern_seal(intern_table *table)
{
    pool_drop(table->owner, table->slots);
    table->slots = NULL;
}

const local_index *intern_sort_ghosts(intern_table *table, int64_t first)
{
    intern_seal(table);
    const key_value *sorted = sorted_positions(table->owner, table->keys, table->count);
    local_index *renumbered = TAKE(table->owner, local_index, table->count);
    for (int64_t ghost = 0; renumbered && ghost < table->count; ghost++) {
        table->keys[ghost] = sorted[ghost].key;
        renumbered[sorted[ghost].value] = (local_index)(first + ghost);
    }
    pool_drop(table->owner, sorted);
    return renumbered;
}
