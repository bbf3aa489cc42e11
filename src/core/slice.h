/* Part of a string, not terminated. */
#ifndef HLG_CORE_SLICE_H
#define HLG_CORE_SLICE_H

#include <strings.h>

#include "core/base.h"

typedef struct slice {
    const char *start, *end;
} slice;

/* The arguments for "%.*s"; a message quotes only the start of a long text. */
#define QUOTED(text) (int)LESSER(slice_length(text), 60), (text).start

static inline size_t slice_length(slice text)
{
    return (size_t)(text.end - text.start);
}

static inline bool slice_is_empty(slice text)
{
    return text.start == text.end;
}

static inline slice slice_of(const char *string)
{
    return (slice){string, string + strlen(string)};
}

/* Returns whether the text equals `word`, ignoring letter case. */
static inline bool slice_is(slice text, const char *word)
{
    return slice_length(text) == strlen(word) && strncasecmp(text.start, word, strlen(word)) == 0;
}

static inline bool slice_has(slice text, char wanted)
{
    return memchr(text.start, wanted, slice_length(text)) != NULL;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static inline slice slice_trim(slice text)
{
    while (text.start < text.end && is_blank(*text.start))
        text.start++;
    while (text.start < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

/* Removes and returns what precedes the first `mark`, or everything if there is none. */
static inline slice slice_cut(slice *text, char mark)
{
    const char *found = (const char *)memchr(text->start, mark, slice_length(*text));
    slice head = {text->start, found ? found : text->end};
    text->start = found ? found + 1 : text->end;
    return head;
}

/* Removes `suffix`, in any letter case, if the text ends with it. */
static inline bool slice_strip(slice *text, const char *suffix)
{
    size_t length = strlen(suffix);
    if (slice_length(*text) < length || !slice_is((slice){text->end - length, text->end}, suffix))
        return false;
    text->end -= length;
    return true;
}

#endif
