/* Sends names of any length to any ranks, as fragments in a record exchange, under its rules. */
#ifndef HLG_COMM_NAME_EXCHANGE_H
#define HLG_COMM_NAME_EXCHANGE_H

#include "comm/record_exchange.h"
#include "core/name_list.h"

/* Takes a name, which is lent for the call, and returns the answer for its sender. */
typedef int64_t (*name_handler)(void *user, int64_t tag, slice name);

typedef struct name_exchange {
    record_exchange records;
    pool memory;
    list *partial; /* [ranks] of char: what has arrived of each sender's current name. */
    name_handler on_arrival;
    void *user;
    int64_t *answers;
    const name_set *receiver; /* Optional: the set to which on_arrival adds, for prefetching. */
} name_exchange;

/* Collective. After a failure there is nothing to close. */
hlg_status name_exchange_open(hlg_context *context, name_exchange *exchange,
                              name_handler on_arrival, void *user);
/* Has the answer to each name stored in answers[tag]. All ranks call this, or none. */
void name_exchange_keep_answers(name_exchange *exchange, int64_t *answers);
void name_exchange_post(name_exchange *exchange, int rank, int64_t tag, slice name);
/* Collective. */
hlg_status name_exchange_close(name_exchange *exchange);

#endif
