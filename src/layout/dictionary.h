/* The dictionary of a named graph numbers the distinct names of all ranks 0, 1, 2, ... in byte
 * order. Those numbers are the vertices' ids, so ordering ids orders names, and solvers never see a
 * name. Each rank keeps the text of one range of the ids. */
#ifndef HLG_LAYOUT_DICTIONARY_H
#define HLG_LAYOUT_DICTIONARY_H

#include "core/context.h"
#include "core/name_list.h"

enum { NO_SUCH_NAME = -1 };

typedef struct name_dictionary {
    pool memory;
    int users; /* The graph and its copies. */
    name_list kept;

    /* The same on every rank. */
    int64_t *starts;     /* [ranks + 1] the first id that each rank keeps; the last is the total. */
    name_list splitters; /* Rank r keeps the names that have r splitters at or below them. */
    int64_t longest;     /* The bytes of the longest name, and at least 1. */
    uint64_t fingerprint; /* A hash of all names. */
} name_dictionary;

/* Collective. Each rank gives its own names, which may repeat, and gets their ids[given.count].
 * Returns NULL after a failure. */
name_dictionary *dictionary_build(hlg_context *context, name_array given, int64_t *ids);
/* These count one user more and one less. The last user frees the dictionary. Both take NULL. */
name_dictionary *dictionary_share(name_dictionary *names);
void dictionary_release(name_dictionary *names);

static inline int64_t dictionary_size(const name_dictionary *names)
{
    return names->starts[names->memory.context->ranks];
}

bool dictionary_keeps(const name_dictionary *names, int64_t id);
/* This rank must keep the id. */
slice dictionary_name(const name_dictionary *names, int64_t id);

/* Collective. Sets ids[wanted.count] to those of each rank's own names, or to NO_SUCH_NAME. */
hlg_status dictionary_find(const name_dictionary *names, name_array wanted, int64_t *ids);

/* Names that are sent to many ranks, to be collected there without repeats, have *tickets* until
 * they have ids. The ticket of number n in rank r's set is n * ranks + r. */
int64_t take_ticket(void *set, int64_t tag, slice name);
/* Collective. Replaces each of this rank's tickets[count] by an id. Every rank gives the
 * own_ids[own_count] of the names in its set. */
hlg_status redeem_tickets(hlg_context *context, const int64_t *own_ids, int64_t own_count,
                          int64_t *tickets, int64_t count);

#endif
