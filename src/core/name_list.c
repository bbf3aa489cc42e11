#include "core/name_list.h"

#include "core/context.h"
#include "core/utf8.h"

void name_list_add(pool *owner, name_list *names, slice name)
{
    if (names->starts.count == 0)
        list_append(owner, &names->starts, &(int64_t){0}, 1, sizeof(int64_t));
    list_append(owner, &names->text, name.start, (int64_t)slice_length(name), 1);
    if (!failed(owner->context))
        list_append(owner, &names->starts, &names->text.count, 1, sizeof(int64_t));
}

name_list name_list_with_room(pool *owner, int64_t count, int64_t bytes)
{
    return (name_list){
        .starts = {.items = TAKE(owner, int64_t, count + 1), .capacity = count + 1},
        .text = {.items = TAKE(owner, char, bytes), .capacity = bytes},
    };
}

void name_list_trim(pool *owner, name_list *names)
{
    void *text = pool_resize(owner, names->text.items, names->text.count, 1);
    if (text)
        names->text = (list){text, names->text.count, names->text.count};
}

void name_list_drop(pool *owner, name_list *names)
{
    pool_drop(owner, names->starts.items);
    pool_drop(owner, names->text.items);
    *names = (name_list){0};
}

uint64_t name_hash(slice name)
{
    uint64_t hash = slice_length(name);
    uint64_t word;
    for (; slice_length(name) >= sizeof word; name.start += sizeof word) {
        memcpy(&word, name.start, sizeof word);
        hash = mix(hash + GOLDEN_STEP) ^ word;
    }
    for (word = 0; name.start < name.end; name.start++)
        word = word << 8 | (unsigned char)*name.start;
    return mix(mix(hash + GOLDEN_STEP) ^ word);
}

int name_compare(slice one, slice other)
{
    size_t length = slice_length(one);
    size_t other_length = slice_length(other);
    int order = memcmp(one.start, other.start, LESSER(length, other_length));
    return order ? order : (length > other_length) - (length < other_length);
}

int64_t name_set_add(name_set *set, slice name)
{
    pool *owner = set->hashes.owner;
    /* A name whose hash another has taken tries the next hash. */
    for (uint64_t hash = name_hash(name); !failed(owner->context); hash++) {
        int64_t number = intern(&set->hashes, (int64_t)hash);
        name_array known = names_of(&set->names);
        if (number == known.count) {
            name_list_add(owner, &set->names, name);
            return failed(owner->context) ? 0 : number;
        }
        if (name_compare(name, name_at(known, number)) == 0)
            return number;
    }
    return 0;
}

void name_set_prefetch(const name_set *set, const slice *names, int count)
{
    const intern_table *table = &set->hashes;
    name_array known = names_of(&set->names);
    if (known.count == 0 || failed(table->owner->context))
        return;
    const local_index *slots[PREFETCHED_NAMES];
    for (int i = 0; i < count; i++) {
        slots[i] = &table->slots[intern_home(table, (int64_t)name_hash(names[i]))];
        __builtin_prefetch(slots[i]);
    }
    for (int i = 0; i < count; i++)
        if (*slots[i] != NO_LOCAL_INDEX) {
            __builtin_prefetch(&table->keys[*slots[i]]);
            __builtin_prefetch(&known.starts[*slots[i]]);
        }
    for (int i = 0; i < count; i++)
        if (*slots[i] != NO_LOCAL_INDEX)
            __builtin_prefetch(name_at(known, *slots[i]).start);
}

void name_set_clear(name_set *set)
{
    intern_truncate(&set->hashes, 0);
    set->names.starts.count = set->names.text.count = 0;
}

int64_t *name_set_seal(name_set *set)
{
    intern_seal(&set->hashes);
    return set->hashes.keys;
}

/* Returns a key that orders names by their 8 bytes from `depth` on, padded with NULs. */
static int64_t key_at(slice name, size_t depth)
{
    uint64_t word = 0;
    for (size_t i = depth; i < depth + sizeof word; i++)
        word = word << 8 | (i < slice_length(name) ? (unsigned char)name.start[i] : 0);
    return (int64_t)(word ^ UINT64_C(1) << 63);
}

/* Names that agree in their first `depth` bytes, and have yet to be sorted by the others. */
typedef struct tied_names {
    int64_t first, count;
    size_t depth;
} tied_names;

/* A most-significant-digit radix sort, in which a digit is 8 bytes. */
key_value *names_in_order(pool *owner, name_array names)
{
    key_value *order = TAKE(owner, key_value, names.count);
    key_value *spare = TAKE(owner, key_value, names.count);
    list ties = {0};
    list_append(owner, &ties, &(tied_names){0, names.count, 0}, 1, sizeof(tied_names));
    for (int64_t k = 0; spare && k < names.count; k++)
        order[k].value = k;
    while (ties.count > 0 && !failed(owner->context)) {
        tied_names tied = ((tied_names *)ties.items)[--ties.count];
        key_value *items = order + tied.first;
        for (int64_t i = 0; i < tied.count; i++)
            items[i].key = key_at(name_at(names, items[i].value), tied.depth);
        sort_by_key(items, spare, tied.count);
        for (int64_t begin = 0, end = 0; begin < tied.count; begin = end) {
            while (end < tied.count && items[end].key == items[begin].key)
                end++;
            bool names_go_on = (items[begin].key & 0xFF) != 0;
            tied_names next = {tied.first + begin, end - begin, tied.depth + sizeof items->key};
            if (next.count > 1 && names_go_on)
                list_append(owner, &ties, &next, 1, sizeof next);
        }
    }
    pool_drop(owner, ties.items);
    pool_drop(owner, spare);
    return failed(owner->context) ? NULL : order;
}

const char *name_fault(hlg_context *context, slice name)
{
    if (slice_is_empty(name))
        return "is empty";
    if (slice_length(name) > LONGEST_NAME)
        return "is longer than 65,535 bytes";
    if (slice_has(name, '\0'))
        return "has a NUL character";
    return is_utf8(context, name) ? NULL : "is not valid UTF-8; save the text as UTF-8";
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

int quoted_name_bytes(slice name)
{
    enum { MOST_QUOTED = 120 };
    size_t length = LESSER(slice_length(name), MOST_QUOTED);
    while (length > 0 && length < slice_length(name) && continues_character(name.start[length]))
        length--;
    return (int)length;
}
