/* A selection is a subset of some items, as a bit for each. Once it is counted, any thread can find
 * a selected item's place among them, so a pass can pack the subset in order. */
#ifndef HLG_CORE_SELECTION_H
#define HLG_CORE_SELECTION_H

#include "core/pass.h"

/* Device memory. */
typedef struct selection {
    uint64_t *bits;   /* [words] */
    int64_t *earlier; /* [words] how many bits are set in the words before each. */
    int64_t words;    /* One more than the items need, so that the total has a place too. */
} selection;

/* Returns a selection with room for so many items, of which none is selected. */
selection selection_take(pool *owner, int64_t items);
/* Returns `range` for a pass that selects among its items. The selection is then of those alone,
 * and may have been taken for more. */
pass_range selecting(hlg_context *context, selection *chosen, pass_range range);
/* Fills `earlier`, and returns the number of selected items. Waits for the device. */
int64_t selection_count(hlg_context *context, const selection *chosen);

PASS bool is_selected(const selection *chosen, int64_t item)
{
    return chosen->bits[(uint64_t)item / 64] >> (uint64_t)item % 64 & 1;
}

/* `item` may also be the number of items. */
PASS int64_t selected_before(const selection *chosen, int64_t item)
{
    uint64_t word = (uint64_t)item / 64;
    return chosen->earlier[word] +
           count_bits(chosen->bits[word] & ((UINT64_C(1) << (uint64_t)item % 64) - 1));
}

PASS void count_word(const selection *chosen, pass_item *item)
{
    chosen->earlier[item->index] = count_bits(chosen->bits[item->index]);
    tally_add(item, 0, chosen->earlier[item->index]);
}

#define SELECTION_PASSES(X, T) X(T, count_word, selection, PASS_TALLIES)
DECLARE_PASSES(selection_passes, SELECTION_PASSES)

#endif
