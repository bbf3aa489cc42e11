/* A query asks for one fragment of a name, and comes back with it. So the rank that keeps the name
 * stores nothing, however many ranks ask it at once. A batch takes two steps:
 *
 * 1. It fetches the first fragment of each name, which also tells the name's length.
 * 2. It fetches the rest of the longer names, for as many of them as fit the buffer. */
#include "layout/name_lookup.h"

#include "comm/collective.h"

enum {
    FRAGMENT_BYTES = 48, /* This makes a record of one cache line, and most names fit one. */
    /* Even the tiniest piece leaves a batch this many ids, since each batch takes a step. */
    LEAST_BATCH_IDS = 16,
};

typedef struct name_fragment {
    int64_t id;
    /* In a query this is the name's number in `wanted` if the offset is 0, and otherwise the place
     * of the fragment in `long_text`. In a long name's head it becomes the name's place there. */
    int32_t place;
    uint16_t offset, name_length;
    char bytes[FRAGMENT_BYTES];
} name_fragment;

_Static_assert(LONGEST_NAME <= UINT16_MAX, "a fragment holds a name's length in 16 bits");

static size_t fragment_length(const name_fragment *fragment)
{
    return (size_t)LESSER(fragment->name_length - fragment->offset, FRAGMENT_BYTES);
}

static void answer_queries(void *user, void *records, int64_t count)
{
    const name_lookup *lookup = user;
    for (name_fragment *query = records; count-- > 0; query++) {
        slice name = dictionary_name(lookup->dictionary, query->id);
        query->name_length = (uint16_t)slice_length(name);
        memcpy(query->bytes, name.start + query->offset, fragment_length(query));
    }
}

static void store_answers(void *user, void *records, int64_t count)
{
    const name_lookup *lookup = user;
    for (const name_fragment *answer = records; count-- > 0; answer++)
        if (answer->offset == 0)
            ((name_fragment *)lookup->heads.items)[answer->place] = *answer;
        else
            memcpy((char *)lookup->long_text.items + answer->place, answer->bytes,
                   fragment_length(answer));
}

hlg_status name_lookup_open(const name_dictionary *dictionary, name_lookup *lookup)
{
    hlg_context *context = dictionary->memory.context;
    *lookup = (name_lookup){.dictionary = dictionary, .memory = pool_open(context)};
    lookup->wanted = intern_open(&lookup->memory);
    TRY(record_exchange_open(context, &lookup->queries, sizeof(name_fragment), answer_queries,
                             lookup));
    lookup->queries.on_return = store_answers;
    lookup->is_open = true;
    return HLG_OK;
}

hlg_status name_lookup_close(name_lookup *lookup)
{
    hlg_context *context = lookup->memory.context;
    if (lookup->is_open)
        record_exchange_close(&lookup->queries);
    pool_close(&lookup->memory);
    return context->status;
}

static bool is_working(const name_lookup *lookup)
{
    return lookup->is_open && !lookup->queries.stopped && !failed(lookup->memory.context);
}

static bool is_remote(const name_lookup *lookup, int64_t id)
{
    return id >= 0 && !dictionary_keeps(lookup->dictionary, id);
}

static void ask(name_lookup *lookup, int64_t id, int64_t offset, int64_t place)
{
    int keeper = range_holding(lookup->dictionary->starts, lookup->memory.context->ranks, id);
    *(name_fragment *)record_exchange_post(&lookup->queries, keeper) =
        (name_fragment){.id = id, .place = (int32_t)place, .offset = (uint16_t)offset};
}

/* Takes a step even if this rank wants nothing, since other ranks may be waiting for its names. */
static void fetch_heads(name_lookup *lookup, const int64_t *ids, int64_t count)
{
    intern_truncate(&lookup->wanted, 0);
    for (int64_t i = 0; i < count && is_working(lookup); i++)
        if (is_remote(lookup, ids[i]))
            intern(&lookup->wanted, ids[i]);
    lookup->heads.count = 0;
    EXTEND(&lookup->memory, &lookup->heads, name_fragment, lookup->wanted.count);
    for (int64_t number = 0; number < lookup->heads.count; number++)
        ask(lookup, lookup->wanted.keys[number], 0, number);
    record_exchange_step(&lookup->queries);
}

/* Returns how many of the wanted names are now whole. That is at least one, if any is wanted. */
static int64_t fetch_tails(name_lookup *lookup)
{
    int64_t room = GREATER(lookup->memory.context->tuning.piece_bytes / 2, LONGEST_NAME);
    name_fragment *heads = lookup->heads.items;
    int64_t whole = 0;
    lookup->long_text.count = 0;
    for (; whole < lookup->heads.count && is_working(lookup); whole++) {
        name_fragment *head = &heads[whole];
        if (head->name_length <= FRAGMENT_BYTES)
            continue;
        head->place = (int32_t)lookup->long_text.count;
        if (head->place + head->name_length > room)
            break;
        char *text = EXTEND(&lookup->memory, &lookup->long_text, char, head->name_length);
        if (!text)
            break;
        memcpy(text, head->bytes, FRAGMENT_BYTES);
        for (int64_t at = FRAGMENT_BYTES; at < head->name_length; at += FRAGMENT_BYTES)
            ask(lookup, head->id, at, head->place + at);
    }
    if (lookup->long_text.count > 0)
        record_exchange_step(&lookup->queries);
    return whole;
}

static slice fetched_name(const name_lookup *lookup, int64_t number)
{
    const name_fragment *head = (const name_fragment *)lookup->heads.items + number;
    const char *text = head->name_length <= FRAGMENT_BYTES
                           ? head->bytes
                           : (const char *)lookup->long_text.items + head->place;
    return (slice){text, text + head->name_length};
}

/* Visits the ids up to the first whose name did not fit the buffer, and returns their number. */
static int64_t visit_batch(name_lookup *lookup, const int64_t *ids, int64_t count,
                           name_visitor visit, void *user)
{
    fetch_heads(lookup, ids, count);
    int64_t whole = fetch_tails(lookup);
    for (int64_t i = 0; i < count && is_working(lookup); i++) {
        if (!is_remote(lookup, ids[i])) {
            visit(user, ids[i] < 0 ? slice_of("") : dictionary_name(lookup->dictionary, ids[i]));
            continue;
        }
        int64_t number = intern_find(&lookup->wanted, ids[i]);
        if (number >= whole)
            return i;
        visit(user, fetched_name(lookup, number));
    }
    return count;
}

void name_lookup_visit(name_lookup *lookup, const int64_t *ids, int64_t count, name_visitor visit,
                       void *user)
{
    int64_t heads_bytes = lookup->memory.context->tuning.piece_bytes / 4;
    int64_t most = GREATER(heads_bytes / (int64_t)sizeof(name_fragment), LEAST_BATCH_IDS);
    for (int64_t done = 0; done < count && is_working(lookup);)
        done += visit_batch(lookup, ids + done, LESSER(count - done, most), visit, user);
}

hlg_status visit_names(const name_dictionary *dictionary, const int64_t *ids, int64_t count,
                       name_visitor visit, void *user)
{
    name_lookup lookup;
    name_lookup_open(dictionary, &lookup);
    name_lookup_visit(&lookup, ids, count, visit, user);
    return name_lookup_close(&lookup);
}
