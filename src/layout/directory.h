/* Numbers the distinct ids of all ranks 0, 1, 2, ... in increasing order. Each rank keeps one range
 * of the ids, so none sees them all. */
#ifndef HLG_LAYOUT_DIRECTORY_H
#define HLG_LAYOUT_DIRECTORY_H

#include "core/pool.h"

typedef struct directory {
    int64_t *starts; /* [ranks + 1] the first number that each rank keeps; the last is the total. */
    int64_t *ids;    /* The ids of this rank's numbers, increasing. */
} directory;

/* Collective. Each rank gives its own ids[count], and gets their numbers[count]; the two may be the
 * same array. The directory's arrays are taken from `owner`. */
hlg_status directory_build(pool *owner, const int64_t *ids, int64_t count, global_index *numbers,
                           directory *result);

/* Collective. Returns whether the ranks' ids[count], concatenated, increase strictly. */
bool ids_rise(hlg_context *context, const int64_t *ids, int64_t count);
/* Collective. Sets *distinct to whether no id occurs twice, on one rank or on two. */
hlg_status check_distinct(hlg_context *context, const int64_t *ids, int64_t count, bool *distinct);
/* Collective. Sorts a distributed table by its first column, which holds distinct ids, so that the
 * ranks hold consecutive ranges of the ids. Updates *rows, this rank's number of rows, and replaces
 * columns[count] by arrays of words taken from `owner`. */
hlg_status sort_rows_by_id(pool *owner, const void **columns, int count, int64_t *rows);

/* The owned vertices' places in the sorted order of all ids, which does not depend on the
 * partition. Each rank holds one consecutive range of that order, called its slab. */
typedef struct id_order {
    hlg_context *context;
    int64_t owned;
    global_index *places; /* [owned] */
    int64_t *starts;      /* [ranks + 1] the slab of places that each rank holds. */
    int64_t first, count; /* This rank's slab. */
} id_order;

/* Collective. Takes over ids[owned], which must be distinct and taken from `owner`, and overwrites
 * them with their places. */
hlg_status order_by_id(pool *owner, int64_t *ids, int64_t owned, id_order *order);
/* Collective. These move a word for each owned vertex into the slabs, and back. words_to_slab()
 * returns this rank's slab, or NULL after a failure. */
int64_t *words_to_slab(const id_order *order, const void *words, pool *owner);
hlg_status words_from_slab(const id_order *order, const int64_t *slab, void *words);

#endif
