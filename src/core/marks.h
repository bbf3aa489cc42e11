/* Numbers distinct keys in increasing order, with a bitmap that has a bit for each possible key. A
 * key's number is the count of set bits before its own. Unless the keys are sparse, this is far
 * smaller and faster than the hash table of intern.h. */
#ifndef HLG_CORE_MARKS_H
#define HLG_CORE_MARKS_H

#include "core/pool.h"

/* For 64 consecutive keys: which of them are marked, and how many smaller keys are marked. */
typedef struct mark_word {
    uint64_t marked;
    int64_t earlier;
} mark_word;

/* Starts as {0}. */
typedef struct mark_set {
    list words;
    int64_t count;
} mark_set;

/* Makes room for the keys from 0 to `largest`. */
bool marks_reserve(pool *owner, mark_set *set, int64_t largest);

void mark_all(mark_set *set, const local_index *keys, int64_t count);

/* Ends the marking. Returns the [set->count] marked keys in increasing order, or NULL
 * after a failure. */
int64_t *marks_list(pool *owner, mark_set *set);

/* Returns a marked key's index in the result of marks_list(), which must have been called. */
static inline int64_t mark_number(const mark_set *set, uint64_t key)
{
    mark_word word = ((const mark_word *)set->words.items)[key / 64];
    return word.earlier + __builtin_popcountll(word.marked & ((UINT64_C(1) << key % 64) - 1));
}

#endif
