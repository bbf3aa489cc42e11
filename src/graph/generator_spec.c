#include "graph/generator_spec.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/context.h"
#include "core/number.h"

generator_spec spec_read(hlg_context *context, const char *text)
{
    generator_spec given = {.context = context, .text = text, .parts = slice_of(text)};
    given.name = slice_cut(&given.parts, ':');
    slice rest = given.parts;
    slice first = slice_trim(slice_cut(&rest, ','));
    given.first = (slice){text, text};
    if (!slice_has(first, '=')) {
        given.first = first;
        given.parts = rest;
    }
    return given;
}

hlg_status spec_fail(const generator_spec *given, const char *format, ...)
{
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(given->context, HLG_BAD_INPUT, "%.200s: %s", given->text, cause);
}

hlg_status spec_check(const generator_spec *given, const char *const *known, bool wants_first,
                      const char *example)
{
    if (wants_first == slice_is_empty(given->first))
        return spec_fail(given, "write it like %s", example);
    for (slice rest = given->parts; !slice_is_empty(rest);) {
        slice part = slice_cut(&rest, ',');
        slice key = slice_trim(slice_cut(&part, '='));
        const char *const *name = known;
        while (*name && !slice_is(key, *name))
            name++;
        if (!*name)
            return spec_fail(given, "'%.*s' is not a setting of this generator; write it like %s",
                             QUOTED(key), example);
    }
    return HLG_OK;
}

bool spec_value(const generator_spec *given, const char *key, slice *value)
{
    bool found = false;
    for (slice rest = given->parts; !slice_is_empty(rest);) {
        slice part = slice_cut(&rest, ',');
        if (slice_is(slice_trim(slice_cut(&part, '=')), key)) {
            *value = slice_trim(part);
            found = true;
        }
    }
    return found;
}

int64_t spec_integer(const generator_spec *given, const char *key, int64_t least, int64_t most,
                     int64_t by_default)
{
    slice text;
    int64_t value = by_default;
    bool readable = !spec_value(given, key, &text) || parse_integer(text, &value);
    if (readable && value >= least && value <= most)
        return value;
    spec_fail(given, "give %s= a whole number from %" PRId64 " to %" PRId64, key, least, most);
    return least;
}
