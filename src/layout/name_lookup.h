/* Turns any number of ids into names, a batch at a time, so that a rank holds only a bounded buffer
 * of the names that other ranks keep.
 *
 * Each rank looks up what it needs, as often as it likes. Ranks answer one another during their own
 * look-ups and while they close, so between opening and closing a rank must call no other
 * collective. */
#ifndef HLG_LAYOUT_NAME_LOOKUP_H
#define HLG_LAYOUT_NAME_LOOKUP_H

#include "comm/record_exchange.h"
#include "layout/dictionary.h"

typedef struct name_lookup {
    const name_dictionary *dictionary;
    pool memory;
    record_exchange queries;
    bool is_open;

    /* The current batch. */
    intern_table wanted; /* The ids that other ranks keep. */
    list heads;          /* Of name_fragment: the first one of each wanted name. */
    list long_text;      /* Of char: the names that need several fragments. */
} name_lookup;

/* Both collective. Close a look-up whatever the outcome, and do not move it while it is open. */
hlg_status name_lookup_open(const name_dictionary *dictionary, name_lookup *lookup);
hlg_status name_lookup_close(name_lookup *lookup);

/* Takes a name, which is lent for the call. */
typedef void (*name_visitor)(void *user, slice name);

/* Passes the names of ids[count] to the visitor, in order, unless some rank fails first. A negative
 * id stands for no vertex, and has the empty name. */
void name_lookup_visit(name_lookup *lookup, const int64_t *ids, int64_t count, name_visitor visit,
                       void *user);

/* Collective. Opens a look-up, visits the names of each rank's own ids[count], and closes it. */
hlg_status visit_names(const name_dictionary *dictionary, const int64_t *ids, int64_t count,
                       name_visitor visit, void *user);

#endif
