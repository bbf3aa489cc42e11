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
    int64_t text_bytes;  /* The bytes of all names. */
    uint64_t fingerprint; /* A hash of all names. */
} name_dictionary;

/* Collective. Each rank gives its own names, and gets an id for each. The list, which lies in
 * `owner`, is freed as soon as it has been sent. A name may be given more than once, but all its
 * copies take room on one rank. Returns NULL after a failure. */
name_dictionary *dictionary_build(pool *owner, name_list *given, int64_t *ids);
/* For the memory plan: the bytes that the largest rank keeps, and those that it needs besides while
 * the dictionary is built. */
typedef struct dictionary_need {
    double kept, building;
} dictionary_need;

dictionary_need dictionary_footprint(double count, double text_bytes, double ranks);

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

/* Names that are sent to many ranks, to be collected there, have *tickets* until they have ids.
 * The ticket of rank r's name number n is n * ranks + r. This name_handler adds to a name_set. */
int64_t take_ticket(void *set, int64_t tag, slice name);
/* Collective. Replaces each of this rank's tickets[count] by an id. Every rank gives the
 * own_ids[own_count] of the names that it has collected. */
hlg_status redeem_tickets(hlg_context *context, const int64_t *own_ids, int64_t own_count,
                          int64_t *tickets, int64_t count);

#endif
