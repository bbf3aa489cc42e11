/* A hash table that numbers distinct 64-bit keys 0, 1, 2, ... in the order in which they
 * are first seen. */
#ifndef HLG_CORE_INTERN_H
#define HLG_CORE_INTERN_H

#include "core/pool.h"
#include "core/random.h"

typedef struct intern_table {
    pool *owner;
    int64_t *keys; /* [count], by number. */
    int64_t count, capacity;
    local_index *slots; /* [2 capacity], probed linearly: a key's number, or NO_LOCAL_INDEX. */
    int shift;          /* Shifting a 64-bit hash right by this gives a slot. */
} intern_table;

static inline intern_table intern_open(pool *owner)
{
    return (intern_table){.owner = owner};
}

/* Frees the slots. The keys stay with the pool, but no more may be added. */
void intern_seal(intern_table *table);

/* Seals a table of ghosts' global indices and sorts its keys. Returns the new local index for each
 * old number, counting from `first`; NULL after a failure. */
const local_index *intern_sort_ghosts(intern_table *table, int64_t first);

bool intern_grow(intern_table *table);

static inline uint64_t intern_home(const intern_table *table, int64_t key)
{
    return ((uint64_t)key * GOLDEN_STEP) >> table->shift;
}

static inline local_index *intern_slot(const intern_table *table, int64_t key)
{
    uint64_t last = 2 * (uint64_t)table->capacity - 1;
    uint64_t at = intern_home(table, key);
    while (table->slots[at] != NO_LOCAL_INDEX && table->keys[table->slots[at]] != key)
        at = (at + 1) & last;
    return &table->slots[at];
}

/* Returns the key's number, and adds the key if it is new. Returns 0 after a failure. */
static inline local_index intern(intern_table *table, int64_t key)
{
    if (table->count == table->capacity && !intern_grow(table))
        return 0;
    local_index *slot = intern_slot(table, key);
    if (*slot == NO_LOCAL_INDEX) {
        table->keys[table->count] = key;
        *slot = (local_index)table->count++;
    }
    return *slot;
}

/* Returns the key's number, or NO_LOCAL_INDEX if it has none. */
static inline local_index intern_find(const intern_table *table, int64_t key)
{
    return table->slots ? *intern_slot(table, key) : NO_LOCAL_INDEX;
}

/* Forgets all keys but the first `count`, which the caller may have rewritten. */
void intern_truncate(intern_table *table, int64_t count);

/* numbers[i] = intern(keys[i]), with the cache misses of many keys overlapped. */
void intern_all(intern_table *table, const int64_t *keys, int64_t count, local_index *numbers);

#endif
