/* Sends any number of host records to any ranks, in bounded memory.
 *
 * Between record_exchange_open() and record_exchange_close() each rank posts what it has, and calls
 * no other collective: a full buffer starts a collective step, which ranks with nothing left to
 * post join from record_exchange_close(). A rank that fails just closes; its failure rides on the
 * next step. */
#ifndef HLG_COMM_RECORD_EXCHANGE_H
#define HLG_COMM_RECORD_EXCHANGE_H

#include "comm/transport.h"

typedef void (*record_handler)(void *user, void *records, int64_t count);

typedef struct record_exchange {
    pool memory;
    size_t record_bytes, buffer_bytes; /* Each rank has a box in the outbox and in the inbox. */
    char *send_buffer, *receive_buffer;
    exchange_plan plan;
    struct buffer_header *labels; /* [2 ranks]: those sent, then those received. */
    bool stopped;                 /* Some rank has failed; what is posted is dropped. */

    record_handler on_arrival;
    /* Set by the caller, on all ranks, to ask questions: the records go back to their sender as
     * on_arrival left them, and are passed to this. */
    record_handler on_return;
    void *user;
} record_exchange;

/* Collective. After a failure there is nothing to close. */
hlg_status record_exchange_open(hlg_context *context, record_exchange *exchange,
                                size_t record_bytes, record_handler on_arrival, void *user);
#define record_exchange_open(context, ...) record_exchange_open(HERE(context), __VA_ARGS__)
/* Collective. Delivers all that has been posted; other collectives may follow, and more posts. */
hlg_status record_exchange_drain(record_exchange *exchange);
/* Collective. Delivers the rest. */
hlg_status record_exchange_close(record_exchange *exchange);

void record_exchange_flush(record_exchange *exchange);

/* Returns a record bound for `rank`, to be filled before the next call. */
static inline void *record_exchange_post(record_exchange *exchange, int rank)
{
    extent *box = &exchange->plan.sends[rank];
    if (box->bytes == exchange->buffer_bytes)
        record_exchange_flush(exchange);
    void *record = exchange->send_buffer + box->offset + box->bytes;
    box->bytes += exchange->record_bytes;
    return record;
}

/* A handler of (place, value) records that raises each place of an int64_t array to the value. */
void raise_words(void *words, void *records, int64_t count);

/* Collective. Distributed arrays of words, of which rank r holds starts[r] to starts[r + 1].
 * found[i] = the word at positions[i]; the two may be the same array. */
hlg_status fetch_words(hlg_context *context, const int64_t *starts, const void *words,
                       const global_index *positions, int64_t count, int64_t *found);
/* Collective. The word at positions[i] = given[i]. */
hlg_status store_words(hlg_context *context, const int64_t *starts, void *words,
                       const global_index *positions, int64_t count, const void *given);

#endif
