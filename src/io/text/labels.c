#include "io/text/labels.h"

#include "core/context.h"
#include "core/number.h"

/* A leading zero, as in "007", marks a code and not a number. */
static bool is_whole_number(slice label, int64_t *value)
{
    bool is_code = slice_length(label) > 1 && label.start[0] == '0' && label.start[1] >= '0' &&
                   label.start[1] <= '9';
    return !is_code && parse_integer(label, value);
}

static int64_t hash_of(slice label)
{
    int64_t value;
    if (is_whole_number(label, &value))
        return value;
    uint64_t hash = 0;
    for (const char *at = label.start; at < label.end; at++)
        hash = mix(hash + ((unsigned char)*at | ('a' - 'A')));
    return (int64_t)hash;
}

static bool are_the_same(slice label, const char *known)
{
    int64_t value;
    int64_t known_value;
    return is_whole_number(label, &value) && is_whole_number(slice_of(known), &known_value)
               ? value == known_value
               : slice_is(label, known);
}

static void append_label(label_table *labels, slice label)
{
    pool *owner = labels->hashes.owner;
    int64_t start = labels->text.count;
    list_append(owner, &labels->text, label.start, (int64_t)slice_length(label), 1);
    list_append(owner, &labels->text, "", 1, 1);
    list_append(owner, &labels->starts, &start, 1, sizeof start);
}

int64_t label_number(label_table *labels, slice label)
{
    label = slice_cut(&label, '\0');
    if (slice_is_empty(label))
        return 0;
    /* A label whose hash another has taken tries the next hash. */
    for (uint64_t hash = (uint64_t)hash_of(label);; hash++) {
        int64_t number = 1 + (int64_t)intern(&labels->hashes, (int64_t)hash);
        if (number > label_count(labels))
            append_label(labels, label);
        if (failed(labels->hashes.owner->context))
            return 0;
        if (are_the_same(label, label_text(labels, number)))
            return number;
    }
}

const char *label_text(const label_table *labels, int64_t number)
{
    const int64_t *starts = labels->starts.items;
    return number == 0 ? "" : (const char *)labels->text.items + starts[number - 1];
}

void labels_truncate(label_table *labels, int64_t count)
{
    if (count < label_count(labels))
        labels->text.count = ((const int64_t *)labels->starts.items)[count];
    labels->starts.count = count;
    intern_truncate(&labels->hashes, count);
}
