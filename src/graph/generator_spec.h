/* The text that names a generator: "NAME:[FIRST,]KEY=VALUE,...". A bad part fails the context. */
#ifndef HLG_GRAPH_GENERATOR_SPEC_H
#define HLG_GRAPH_GENERATOR_SPEC_H

#include "core/slice.h"

typedef struct generator_spec {
    hlg_context *context;
    const char *text;
    slice name;
    slice first; /* The part with no key, such as a grid's extents; may be empty. */
    slice parts;
} generator_spec;

generator_spec spec_read(hlg_context *context, const char *text);

/* Refuses keys that are not in `known`, which ends with NULL. The spec must have a first part if
 * `wants_first`, and must not have one otherwise. */
hlg_status spec_check(const generator_spec *given, const char *const *known, bool wants_first,
                      const char *example);

/* Returns whether the key is given, and if so sets *value to its last value. */
bool spec_value(const generator_spec *given, const char *key, slice *value);
int64_t spec_integer(const generator_spec *given, const char *key, int64_t least, int64_t most,
                     int64_t by_default);

hlg_status spec_fail(const generator_spec *given, const char *format, ...) PRINTF_LIKE(2);

#endif
