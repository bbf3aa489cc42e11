/* Numbers the labels that people give to groups of things, such as "north" or "2", from 1. The
 * empty label is 0. Labels that differ only in letter case, or in how they spell a whole number,
 * are the same, since spreadsheets and pandas change both. The first spelling is kept. */
#ifndef HLG_IO_TEXT_LABELS_H
#define HLG_IO_TEXT_LABELS_H

#include "core/intern.h"
#include "core/slice.h"

typedef struct label_table {
    intern_table hashes; /* Label n has the number n - 1 here. */
    list starts;         /* Of int64_t: where each label starts in `text`. */
    list text;           /* Of char: the labels, each terminated. */
} label_table;

static inline label_table labels_open(pool *owner)
{
    return (label_table){.hashes = intern_open(owner)};
}

static inline int64_t label_count(const label_table *labels)
{
    return labels->starts.count;
}

/* Returns the label's number, and adds the label if it is new. Returns 0 after a failure. */
int64_t label_number(label_table *labels, slice label);
/* Lends a label until the next one is added. */
const char *label_text(const label_table *labels, int64_t number);
/* Forgets all labels but the first `count`. After a failure this makes the ranks' tables equal. */
void labels_truncate(label_table *labels, int64_t count);

#endif
