#include "comm/record_exchange.h"

#include "comm/collective.h"
#include "core/sort.h"

enum {
    /* The rank's own records are handled while they are still in its cache. */
    OWN_BUFFERS_PER_PIECE = 4,
    /* The buffer for the others is half a piece. With many ranks it grows, so that a step still
       moves enough to each. */
    MOST_PEERS_PER_PIECE = 128,
};

typedef enum sender_state { SENDER_DONE, SENDER_HAS_MORE, SENDER_FAILED } sender_state;

typedef struct buffer_header {
    int32_t bytes, state;
} buffer_header;

static record_buffer take_buffer(record_exchange *exchange, int64_t bytes)
{
    int64_t capacity = GREATER(LESSER(bytes, 1 << 30) / (int64_t)exchange->record_bytes, 1);
    return (record_buffer){pool_take(&exchange->memory, capacity, exchange->record_bytes), 0,
                           capacity};
}

hlg_status(record_exchange_open)(hlg_context *context, record_exchange *exchange,
                                 size_t record_bytes, record_handler on_arrival, void *user)
{
    int64_t piece = context->tuning.piece_bytes;
    *exchange = (record_exchange){.memory = pool_open(context),
                                  .record_bytes = record_bytes,
                                  .on_arrival = on_arrival,
                                  .user = user};
    pool *owner = &exchange->memory;
    exchange->own = take_buffer(exchange, piece / OWN_BUFFERS_PER_PIECE);
    exchange->remote = take_buffer(
        exchange, context->ranks == 1
                      ? 0
                      : GREATER(piece / 2, piece * context->ranks / MOST_PEERS_PER_PIECE));
    exchange->destinations = TAKE(owner, int, exchange->remote.capacity);
    exchange->sorted = pool_take(owner, exchange->remote.capacity, record_bytes);
    exchange->received = pool_take(owner, exchange->remote.capacity, record_bytes);
    exchange->headers = TAKE(owner, buffer_header, 2 * (int64_t)context->ranks);
    exchange->plan = exchange_open(owner);
    if (agree(context) != HLG_OK)
        pool_close(owner);
    return context->status;
}

/* A counting sort, which also gives the plan its sends. */
static void sort_by_destination(record_exchange *exchange)
{
    extent *sends = exchange->plan.sends;
    int ranks = exchange->memory.context->ranks;
    size_t bytes = exchange->record_bytes;
    memset(sends, 0, (size_t)ranks * sizeof *sends);
    for (int64_t i = 0; i < exchange->remote.count; i++)
        sends[exchange->destinations[i]].bytes += bytes;
    for (int rank = 0; rank < ranks; rank++)
        sends[rank].offset = (rank > 0 ? sends[rank - 1].offset : 0) + sends[rank].bytes;
    for (int64_t i = exchange->remote.count; i-- > 0;)
        memcpy(exchange->sorted + (sends[exchange->destinations[i]].offset -= bytes),
               exchange->remote.records + (size_t)i * bytes, bytes);
}

/* Collective. Sends every rank the size of the buffer that it is about to get. Returns the worst
 * state of any sender, in the order of the enumeration. */
static sender_state exchange_headers(record_exchange *exchange, sender_state own)
{
    hlg_context *context = exchange->memory.context;
    buffer_header *sent = exchange->headers;
    buffer_header *received = sent + context->ranks;
    for (int rank = 0; rank < context->ranks; rank++)
        sent[rank] = (buffer_header){(int32_t)exchange->plan.sends[rank].bytes, (int32_t)own};
    double since = clock_seconds();
    all_to_all(context, sent, received, sizeof *sent);
    charge_communication(context, clock_seconds() - since);

    sender_state worst = SENDER_DONE;
    for (int rank = 0; rank < context->ranks; rank++) {
        exchange->plan.receives[rank].bytes = (size_t)received[rank].bytes;
        worst = GREATER(worst, (sender_state)received[rank].state);
    }
    return worst;
}

static void handle_records(const record_exchange *exchange, record_handler handle, char *records,
                           int64_t count)
{
    if (handle && count > 0 && !exchange->stopped && !failed(exchange->memory.context))
        handle(exchange->user, records, count);
}

static void handle_own_records(record_exchange *exchange)
{
    stop_if_due(exchange->memory.context);
    handle_records(exchange, exchange->on_arrival, exchange->own.records, exchange->own.count);
    handle_records(exchange, exchange->on_return, exchange->own.records, exchange->own.count);
    exchange->own.count = 0;
}

static void handle_wave(void *user, size_t bytes)
{
    const record_exchange *exchange = user;
    handle_records(exchange, exchange->on_arrival, exchange->received,
                   (int64_t)(bytes / exchange->record_bytes));
}

static void deliver(record_exchange *exchange)
{
    const record_buffer *remote = &exchange->remote;
    wave_receiver receiver = {exchange->received, (size_t)remote->capacity * exchange->record_bytes,
                              handle_wave, exchange};
    exchange_in_waves(exchange->memory.context, &exchange->plan, exchange->sorted, &receiver,
                      exchange->on_return ? remote->records : NULL);
    handle_records(exchange, exchange->on_return, remote->records, remote->count);
}

/* Takes one collective step. Returns whether another must follow. */
static bool step(record_exchange *exchange, sender_state own)
{
    hlg_context *context = exchange->memory.context;
    handle_own_records(exchange);
    sort_by_destination(exchange);
    sender_state worst = exchange->stopped
                             ? SENDER_FAILED
                             : exchange_headers(exchange, failed(context) ? SENDER_FAILED : own);
    exchange->stopped = worst == SENDER_FAILED;
    if (!exchange->stopped)
        deliver(exchange);
    exchange->remote.count = 0;
    return worst == SENDER_HAS_MORE;
}

void record_exchange_step(record_exchange *exchange)
{
    step(exchange, SENDER_HAS_MORE);
}

void record_exchange_flush(record_exchange *exchange, const record_buffer *full)
{
    if (full == &exchange->own)
        handle_own_records(exchange);
    else
        record_exchange_step(exchange);
}

hlg_status record_exchange_drain(record_exchange *exchange)
{
    while (step(exchange, SENDER_DONE)) {
    }
    return agree(exchange->memory.context);
}

hlg_status record_exchange_close(record_exchange *exchange)
{
    hlg_status status = record_exchange_drain(exchange);
    pool_close(&exchange->memory);
    return status;
}

void max_into_words(void *words, void *records, int64_t count)
{
    for (const key_value *given = records; count-- > 0; given++)
        ((int64_t *)words)[given->key] = GREATER(((int64_t *)words)[given->key], given->value);
}

/* The records are key_value pairs whose key is a position among the owner's words. In a store the
 * value is the word. In a fetch it is the index in the requester's result, and the owner replies
 * with the pair (that index, the word). */
typedef struct word_transfer {
    const char *source;
    char *destination;
} word_transfer;

static void answer_fetches(void *user, void *records, int64_t count)
{
    const word_transfer *transfer = user;
    for (key_value *asked = records; count-- > 0; asked++) {
        const char *word = transfer->source + asked->key * 8;
        asked->key = asked->value;
        memcpy(&asked->value, word, sizeof asked->value);
    }
}

static void place_words(void *user, void *records, int64_t count)
{
    const word_transfer *transfer = user;
    for (const key_value *given = records; count-- > 0; given++)
        memcpy(transfer->destination + given->key * 8, &given->value, sizeof given->value);
}

static key_value *post_to_owner(record_exchange *exchange, const int64_t *starts,
                                global_index position)
{
    int owner = range_holding(starts, exchange->memory.context->ranks, position);
    key_value *record = record_exchange_post(exchange, owner);
    record->key = position - starts[owner];
    return record;
}

hlg_status fetch_words(hlg_context *context, const int64_t *starts, const void *words,
                       const global_index *positions, int64_t count, int64_t *found)
{
    word_transfer transfer = {words, (char *)found};
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(key_value), answer_fetches, &transfer));
    exchange.on_return = place_words;
    for (int64_t i = 0; i < count; i++)
        post_to_owner(&exchange, starts, positions[i])->value = i;
    return record_exchange_close(&exchange);
}

hlg_status store_words(hlg_context *context, const int64_t *starts, void *words,
                       const global_index *positions, int64_t count, const void *given)
{
    word_transfer transfer = {NULL, words};
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(key_value), place_words, &transfer));
    for (int64_t i = 0; i < count; i++)
        memcpy(&post_to_owner(&exchange, starts, positions[i])->value, (const char *)given + i * 8,
               8);
    return record_exchange_close(&exchange);
}
