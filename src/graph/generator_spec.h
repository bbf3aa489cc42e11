/* The text that names a generator: "NAME:[FIRST,]KEY=VALUE,...". A bad part fails the context. */
#ifndef HLG_GRAPH_GENERATOR_SPEC_H
#define HLG_GRAPH_GENERATOR_SPEC_H

#include "core/slice.h"

typedef struct recipe {
    hlg_context *context;
    const char *text;
    slice name;
    slice first; /* The part with no key, such as a grid's extents; may be empty. */
    slice parts;
} recipe;

recipe recipe_read(hlg_context *context, const char *text);

/* Refuses keys outside `known`, which ends with NULL, and a first part unless it is wanted. */
hlg_status recipe_check(const recipe *given, const char *const *known, bool wants_first,
                        const char *example);

/* Tells whether the key is given. */
bool recipe_value(const recipe *given, const char *key, slice *value);
int64_t recipe_integer(const recipe *given, const char *key, int64_t least, int64_t most,
                       int64_t standard);

hlg_status recipe_fail(const recipe *given, const char *format, ...) PRINTF_LIKE(2);

#endif
