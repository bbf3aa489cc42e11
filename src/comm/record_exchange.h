/* The record exchange sends any number of fixed-size host records to any ranks, in bounded memory.
 *
 * A rank's records for itself go straight to the handler, a buffer at a time. Those for all other
 * ranks share one buffer. When that is full, all ranks take a collective step: they exchange the
 * sizes of their messages and their own states, then the messages, and pass the records that arrive
 * to the handler. So the steps follow the bytes that leave a rank, wherever they go. Records from
 * one rank arrive in the order of posting. Ranks with nothing left to post join the steps from
 * record_exchange_close().
 *
 * So between record_exchange_open() and record_exchange_close() a rank must call no other
 * collective. A rank that fails just closes, and the next step spreads its failure. */
#ifndef HLG_COMM_RECORD_EXCHANGE_H
#define HLG_COMM_RECORD_EXCHANGE_H

#include "comm/transport.h"

typedef void (*record_handler)(void *user, void *records, int64_t count);

typedef struct record_buffer {
    char *records;
    int64_t count, capacity;
} record_buffer;

typedef struct record_exchange {
    pool memory;
    size_t record_bytes;
    record_buffer own, remote;
    int *destinations; /* [remote.capacity] */
    char *sorted;      /* [remote.capacity] the remote records, by destination. */
    char *received;    /* [remote.capacity] */
    exchange_plan plan;
    struct buffer_header *headers; /* [2 ranks]: those sent, then those received. */
    bool stopped;                  /* Some rank has failed; what is posted is dropped. */

    record_handler on_arrival;
    /* Optional, for queries; the caller sets it on all ranks or on none. Each record then goes back
     * to its sender as on_arrival left it, and is passed to this handler there. */
    record_handler on_return;
    void *user;
} record_exchange;

/* Collective. After a failure there is nothing to close. */
hlg_status record_exchange_open(hlg_context *context, record_exchange *exchange,
                                size_t record_bytes, record_handler on_arrival, void *user);
#define record_exchange_open(context, ...) record_exchange_open(HERE(context), __VA_ARGS__)
/* Collective. Delivers all that has been posted; other collectives may follow, and more posts. */
hlg_status record_exchange_drain(record_exchange *exchange);
/* Collective. Delivers the remaining records, and frees the buffers. */
hlg_status record_exchange_close(record_exchange *exchange);

/* Delivers what this rank has posted, and brings back any replies. Other ranks need not call it,
 * since they join the step as they would for a full buffer. */
void record_exchange_step(record_exchange *exchange);
/* Empties one of the two buffers. record_exchange_post() calls it when that is full. */
void record_exchange_flush(record_exchange *exchange, const record_buffer *full);

/* Returns a record bound for `rank`, to be filled before the next call. */
static inline void *record_exchange_post(record_exchange *exchange, int rank)
{
    bool stays = rank == exchange->memory.context->rank;
    record_buffer *buffer = stays ? &exchange->own : &exchange->remote;
    if (buffer->count == buffer->capacity)
        record_exchange_flush(exchange, buffer);
    if (!stays)
        exchange->destinations[buffer->count] = rank;
    return buffer->records + (size_t)buffer->count++ * exchange->record_bytes;
}

/* A record_handler for key_value records: words[key] = max(words[key], value), as int64_t. */
void max_into_words(void *words, void *records, int64_t count);

/* Collective. Reads a distributed array of words, of which rank r holds the positions from
 * starts[r] to before starts[r + 1]. Sets found[i] to the word at positions[i]. `found` may be the
 * same array as `positions`. */
hlg_status fetch_words(hlg_context *context, const int64_t *starts, const void *words,
                       const global_index *positions, int64_t count, int64_t *found);
/* Collective. Writes such an array: sets the word at positions[i] to given[i]. */
hlg_status store_words(hlg_context *context, const int64_t *starts, void *words,
                       const global_index *positions, int64_t count, const void *given);

#endif
