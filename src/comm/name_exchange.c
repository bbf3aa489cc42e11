#include "comm/name_exchange.h"

#include "comm/collective.h"

/* This makes a record of 40 bytes, and most names fit one. */
enum { FRAGMENT_BYTES = 26 };

typedef struct fragment {
    int64_t tag;
    int32_t sender;
    uint8_t length;
    bool is_last;
    char bytes[FRAGMENT_BYTES]; /* On its way back, a last fragment has the answer here. */
} fragment;

/* A name in several fragments is prefetched in vain, which does no harm. */
static void prefetch_names(const name_set *set, const fragment *parts, int count)
{
    slice names[PREFETCHED_NAMES];
    for (int i = 0; i < count; i++)
        names[i] = (slice){parts[i].bytes, parts[i].bytes + parts[i].length};
    name_set_prefetch(set, names, count);
}

static void join_fragments(void *user, void *records, int64_t count)
{
    name_exchange *exchange = user;
    for (int64_t i = 0; i < count; i++) {
        fragment *part = (fragment *)records + i;
        if (exchange->receiver && i % PREFETCHED_NAMES == 0)
            prefetch_names(exchange->receiver, part, (int)LESSER(count - i, PREFETCHED_NAMES));
        list *partial = &exchange->partial[part->sender];
        slice name = {part->bytes, part->bytes + part->length};
        if (!part->is_last || partial->count > 0) {
            list_append(&exchange->memory, partial, part->bytes, part->length, 1);
            if (failed(exchange->memory.context))
                return;
            name = (slice){partial->items, (char *)partial->items + partial->count};
        }
        if (part->is_last) {
            int64_t answer = exchange->on_arrival(exchange->user, part->tag, name);
            memcpy(part->bytes, &answer, sizeof answer);
            partial->count = 0;
        }
    }
}

static void store_answers(void *user, void *records, int64_t count)
{
    const name_exchange *exchange = user;
    for (const fragment *part = records; count-- > 0; part++)
        if (part->is_last)
            memcpy(&exchange->answers[part->tag], part->bytes, sizeof *exchange->answers);
}

hlg_status name_exchange_open(hlg_context *context, name_exchange *exchange,
                              name_handler on_arrival, void *user)
{
    *exchange =
        (name_exchange){.memory = pool_open(context), .on_arrival = on_arrival, .user = user};
    exchange->partial = TAKE_ZEROED(&exchange->memory, list, context->ranks);
    if (record_exchange_open(context, &exchange->records, sizeof(fragment), join_fragments,
                             exchange) != HLG_OK)
        pool_close(&exchange->memory);
    return context->status;
}

void name_exchange_keep_answers(name_exchange *exchange, int64_t *answers)
{
    exchange->answers = answers;
    exchange->records.on_return = store_answers;
}

void name_exchange_post(name_exchange *exchange, int rank, int64_t tag, slice name)
{
    do {
        size_t length = LESSER(slice_length(name), FRAGMENT_BYTES);
        fragment *part = record_exchange_post(&exchange->records, rank);
        *part = (fragment){.tag = tag,
                           .sender = exchange->memory.context->rank,
                           .length = (uint8_t)length,
                           .is_last = length == slice_length(name)};
        memcpy(part->bytes, name.start, length);
        name.start += length;
    } while (!slice_is_empty(name));
}

hlg_status name_exchange_close(name_exchange *exchange)
{
    hlg_status status = record_exchange_close(&exchange->records);
    pool_close(&exchange->memory);
    return status;
}
