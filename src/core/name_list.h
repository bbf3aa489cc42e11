/* Lists and sets of vertex names on one rank. A name is UTF-8 text, and is compared as bytes. */
#ifndef HLG_CORE_NAME_LIST_H
#define HLG_CORE_NAME_LIST_H

#include "core/intern.h"
#include "core/slice.h"
#include "core/sort.h"

enum { LONGEST_NAME = 65535, PREFETCHED_NAMES = 32 };

/* Borrowed names. Name k is the text from text[starts[k]] to before text[starts[k + 1]]. */
typedef struct name_array {
    int64_t count;
    const int64_t *starts;
    const char *text;
} name_array;

static inline slice name_at(name_array names, int64_t k)
{
    return (slice){names.text + names.starts[k], names.text + names.starts[k + 1]};
}

/* An array of names that grows. Starts as {0}. */
typedef struct name_list {
    list starts; /* Of int64_t. It has one item more than there are names, or none. */
    list text;   /* Of char. */
} name_list;

static inline name_array names_of(const name_list *names)
{
    return (name_array){GREATER(names->starts.count - 1, 0), (const int64_t *)names->starts.items,
                        (const char *)names->text.items};
}

void name_list_add(pool *owner, name_list *names, slice name);
/* Returns an empty list with exactly the room for that many names and bytes of text. */
name_list name_list_with_room(pool *owner, int64_t count, int64_t bytes);
/* Frees the room that the text has not used. */
void name_list_trim(pool *owner, name_list *names);
/* Frees the list, and leaves it empty. */
void name_list_drop(pool *owner, name_list *names);

/* Numbers distinct names 0, 1, 2, ... in the order in which they are first seen. */
typedef struct name_set {
    intern_table hashes;
    name_list names;
} name_set;

static inline name_set name_set_open(pool *owner)
{
    return (name_set){.hashes = intern_open(owner)};
}

/* Returns the name's number, and adds the name if it is new. Returns 0 after a failure. */
int64_t name_set_add(name_set *set, slice name);
/* Prefetches what adding names[count] will read, so that their cache misses overlap. It takes at
 * most PREFETCHED_NAMES. */
void name_set_prefetch(const name_set *set, const slice *names, int count);
/* Forgets all names, and keeps the memory. */
void name_set_clear(name_set *set);
/* Ends the adding of names. Returns the array that held their hashes, a word for each name, which
 * the caller may overwrite. */
int64_t *name_set_seal(name_set *set);

uint64_t name_hash(slice name);
/* Returns a negative number, 0 or a positive one, by byte order. */
int name_compare(slice one, slice other);
/* Returns pairs whose values are the indices of the names in byte order, or NULL after a failure.
 * No name may hold a NUL. */
key_value *names_in_order(pool *owner, name_array names);

/* Returns why the text cannot be a name, as the rest of a sentence about it, or NULL if it can. */
const char *name_fault(hlg_context *context, slice name);

/* The arguments for "%.*s". A message quotes the start of a long name, in whole characters. */
#define QUOTED_NAME(name) quoted_name_bytes(name), (name).start
int quoted_name_bytes(slice name);

#endif
