/* Sends any number of host records to any ranks, in bounded memory.
 *
 * Between router_open() and router_close() each rank posts what it has, and calls no other
 * collective: a full buffer starts a collective step, which ranks with nothing left to post join
 * from router_close(). A rank that fails just closes; its failure rides on the next step. */
#ifndef HLG_COMM_RECORD_EXCHANGE_H
#define HLG_COMM_RECORD_EXCHANGE_H

#include "comm/transport.h"

typedef void (*record_handler)(void *user, void *records, int64_t count);

typedef struct router {
    pool memory;
    size_t record_bytes, box_bytes; /* Each rank has a box in the outbox and in the inbox. */
    char *outbox, *inbox;
    exchange plan;
    struct box_label *labels; /* [2 ranks]: those sent, then those received. */
    bool stopped;             /* Some rank has failed; what is posted is dropped. */

    record_handler on_arrival;
    /* Set by the caller, on all ranks, to ask questions: the records go back to their sender as
     * on_arrival left them, and are passed to this. */
    record_handler on_return;
    void *user;
} router;

/* Collective. After a failure there is nothing to close. */
hlg_status router_open(hlg_context *context, router *mail, size_t record_bytes,
                       record_handler on_arrival, void *user);
#define router_open(context, ...) router_open(HERE(context), __VA_ARGS__)
/* Collective. Delivers all that has been posted; other collectives may follow, and more posts. */
hlg_status router_settle(router *mail);
/* Collective. Delivers the rest. */
hlg_status router_close(router *mail);

void router_flush(router *mail);

/* Returns a record bound for `rank`, to be filled before the next call. */
static inline void *router_post(router *mail, int rank)
{
    extent *box = &mail->plan.sends[rank];
    if (box->bytes == mail->box_bytes)
        router_flush(mail);
    void *record = mail->outbox + box->offset + box->bytes;
    box->bytes += mail->record_bytes;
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
