#include "io/text/column_names.h"

#include <ctype.h>

enum { LONGEST_KNOWN_NAME = 40 };

static bool is_listed(slice word, const char *names)
{
    char spaced[LONGEST_KNOWN_NAME + 3] = " ";
    memcpy(spaced + 1, word.start, slice_length(word));
    spaced[slice_length(word) + 1] = ' ';
    return strstr(names, spaced) != NULL;
}

bool is_named(slice name, const char *names)
{
    char letters[LONGEST_KNOWN_NAME];
    size_t length = 0;
    for (const char *at = name.start; at < name.end && !strchr("([#", *at); at++) {
        if (length == sizeof letters)
            return false;
        if (isalnum((unsigned char)*at) || (unsigned char)*at > 127)
            letters[length++] = (char)tolower((unsigned char)*at);
    }
    slice word = {letters, letters + length};
    if (is_listed(word, names))
        return true;
    slice_strip(&word, "id");
    if (!slice_strip(&word, "node"))
        slice_strip(&word, "vertex");
    return !slice_is_empty(word) && is_listed(word, names);
}

bool is_known_name(slice name)
{
    return is_named(name, SOURCE_NAMES) || is_named(name, TARGET_NAMES) ||
           is_named(name, WEIGHT_NAMES) || is_named(name, VERTEX_NAMES "id ") ||
           is_named(name, TICK_NAMES) || is_named(name, X_NAMES) || is_named(name, Y_NAMES);
}
