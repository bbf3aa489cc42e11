#include "core/marks.h"

bool marks_reserve(pool *owner, mark_set *set, int64_t largest)
{
    int64_t more = GREATER(largest / 64 + 1 - set->words.count, 0);
    mark_word *added = EXTEND(owner, &set->words, mark_word, more);
    if (added)
        memset(added, 0, (size_t)more * sizeof *added);
    return added != NULL;
}

void mark_all(mark_set *set, const local_index *keys, int64_t count)
{
    mark_word *words = set->words.items;
    int64_t marked = set->count;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bit = UINT64_C(1) << keys[i] % 64;
        if (bit & ~words[keys[i] / 64].marked) {
            words[keys[i] / 64].marked |= bit;
            marked++;
        }
    }
    set->count = marked;
}

int64_t *marks_list(pool *owner, mark_set *set)
{
    mark_word *words = set->words.items;
    int64_t *keys = TAKE(owner, int64_t, set->count);
    for (int64_t word = 0, at = 0; keys && word < set->words.count; word++) {
        words[word].earlier = at;
        for (uint64_t rest = words[word].marked; rest; rest &= rest - 1)
            keys[at++] = 64 * word + __builtin_ctzll(rest);
    }
    return keys;
}
