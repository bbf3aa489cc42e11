/* The names of the vertices that one rank is about to write. A writer says which ids it wants,
 * fetches them in one collective step, and can then look them up locally.
 *
 * Without a dictionary every step does nothing, so a writer needs no second path for plain ids. */
#ifndef HLG_LAYOUT_NAME_CACHE_H
#define HLG_LAYOUT_NAME_CACHE_H

#include "layout/dictionary.h"

typedef struct name_cache {
    const name_dictionary *dictionary; /* NULL if the ids are to be written as numbers. */
    pool memory;
    intern_table wanted; /* The ids that other ranks keep. */
    name_list fetched;   /* Their names, in the order of arrival. */
    int64_t *places;     /* [wanted.count] in `fetched`. */
} name_cache;

void name_cache_open(hlg_context *context, const name_dictionary *dictionary, name_cache *cache);
void name_cache_close(name_cache *cache);

/* A negative id stands for no vertex, and has the empty name. */
void name_cache_want(name_cache *cache, const int64_t *ids, int64_t count);
/* Collective. Call it once. */
hlg_status name_cache_fetch(name_cache *cache);
/* Lends a name that has been fetched. After a failure every name is empty. */
slice cached_name(const name_cache *cache, int64_t id);

#endif
