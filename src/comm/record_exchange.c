#include "comm/record_exchange.h"

#include "comm/collective.h"
#include "core/sort.h"

enum {
    /* A send buffer takes piece_bytes / ranks, with the divisor kept between these two limits. With
     * many ranks the buffers together outgrow a piece, so that a step still moves enough. */
    MOST_BUFFERS_PER_PIECE = 64,
    /* A single rank's buffer would otherwise fill its whole cache. */
    LEAST_BUFFERS_PER_PIECE = 4,
};

typedef enum sender_state { SENDER_DONE, SENDER_HAS_MORE, SENDER_FAILED } sender_state;

typedef struct buffer_header {
    int32_t bytes, state;
} buffer_header;

hlg_status(record_exchange_open)(hlg_context *context, record_exchange *exchange,
                                 size_t record_bytes, record_handler on_arrival, void *user)
{
    int buffers = LESSER(GREATER(context->ranks, LEAST_BUFFERS_PER_PIECE), MOST_BUFFERS_PER_PIECE);
    size_t records = (size_t)(context->tuning.piece_bytes / buffers) / record_bytes;
    *exchange = (record_exchange){
        .memory = pool_open(context),
        .record_bytes = record_bytes,
        .buffer_bytes = GREATER(records, 1) * record_bytes,
        .on_arrival = on_arrival,
        .user = user,
    };
    exchange->send_buffer = pool_take(&exchange->memory, context->ranks, exchange->buffer_bytes);
    exchange->receive_buffer = pool_take(&exchange->memory, context->ranks, exchange->buffer_bytes);
    exchange->headers = TAKE(&exchange->memory, buffer_header, 2 * (int64_t)context->ranks);
    exchange->plan = exchange_open(&exchange->memory);
    if (agree(context) != HLG_OK) {
        pool_close(&exchange->memory);
        return context->status;
    }
    for (int rank = 0; rank < context->ranks; rank++)
        exchange->plan.sends[rank].offset = exchange->plan.receives[rank].offset =
            (size_t)rank * exchange->buffer_bytes;
    return HLG_OK;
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

static void handle_records(const record_exchange *exchange, record_handler handle, char *buffer,
                           extent part)
{
    if (part.bytes > 0 && !failed(exchange->memory.context))
        handle(exchange->user, buffer + part.offset,
               (int64_t)(part.bytes / exchange->record_bytes));
}

static void deliver(record_exchange *exchange)
{
    hlg_context *context = exchange->memory.context;
    exchange_plan *plan = &exchange->plan;
    extent own = plan->sends[context->rank]; /* Handled in place, without being sent. */
    plan->sends[context->rank].bytes = plan->receives[context->rank].bytes = 0;

    exchange_host(context, plan, exchange->send_buffer, exchange->receive_buffer);
    handle_records(exchange, exchange->on_arrival, exchange->send_buffer, own);
    for (int rank = 0; rank < context->ranks; rank++)
        handle_records(exchange, exchange->on_arrival, exchange->receive_buffer,
                       plan->receives[rank]);
    if (!exchange->on_return)
        return;

    exchange_plan back = {.sends = plan->receives, .receives = plan->sends};
    exchange_host(context, &back, exchange->receive_buffer, exchange->send_buffer);
    handle_records(exchange, exchange->on_return, exchange->send_buffer, own);
    for (int rank = 0; rank < context->ranks; rank++)
        handle_records(exchange, exchange->on_return, exchange->send_buffer, plan->sends[rank]);
}

/* Takes one collective step. Returns whether another must follow. */
static bool step(record_exchange *exchange, sender_state own)
{
    hlg_context *context = exchange->memory.context;
    stop_if_due(context);
    sender_state worst = exchange->stopped
                             ? SENDER_FAILED
                             : exchange_headers(exchange, failed(context) ? SENDER_FAILED : own);
    exchange->stopped = worst == SENDER_FAILED;
    if (!exchange->stopped)
        deliver(exchange);
    for (int rank = 0; rank < context->ranks; rank++)
        exchange->plan.sends[rank].bytes = 0;
    return worst == SENDER_HAS_MORE;
}

void record_exchange_flush(record_exchange *exchange)
{
    step(exchange, SENDER_HAS_MORE);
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
