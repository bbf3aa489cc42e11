/* The record exchange sends any number of fixed-size host records to any ranks, in bounded memory.
 *
 * Each rank has a send buffer of fixed size for every rank. When one is full, all ranks take a
 * collective step: they exchange the buffers' sizes and their own states, then the buffers,
 * and pass the records that arrive to a handler. Ranks with nothing left to post join these
 * steps from record_exchange_close().
 *
 * So between record_exchange_open() and record_exchange_close() a rank must call no other
 * collective. A rank that fails just closes, and the next step spreads its failure. */
#ifndef HLG_COMM_RECORD_EXCHANGE_H
#define HLG_COMM_RECORD_EXCHANGE_H

#include "comm/transport.h"

typedef void (*record_handler)(void *user, void *records, int64_t count);

typedef struct record_exchange {
    pool memory;
    size_t record_bytes, buffer_bytes; /* buffer_bytes is the room for each peer. */
    char *send_buffer, *receive_buffer;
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

/* Takes one collective step. record_exchange_post() calls it when a send buffer is full. */
void record_exchange_flush(record_exchange *exchange);

/* Returns a record bound for `rank`, to be filled before the next call. */
static inline void *record_exchange_post(record_exchange *exchange, int rank)
{
    extent *pending = &exchange->plan.sends[rank];
    if (pending->bytes == exchange->buffer_bytes)
        record_exchange_flush(exchange);
    void *record = exchange->send_buffer + pending->offset + pending->bytes;
    pending->bytes += exchange->record_bytes;
    return record;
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
