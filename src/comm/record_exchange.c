#include "comm/record_exchange.h"

#include "comm/collective.h"
#include "core/sort.h"

enum {
    /* With many ranks the boxes together outgrow a piece, so that a step still moves enough. */
    MOST_BOXES_PER_PIECE = 64,
    /* One rank alone would fill all of its cache with the box. */
    LEAST_BOXES_PER_PIECE = 4,
};

typedef enum sender_state { SENDER_DONE, SENDER_HAS_MORE, SENDER_FAILED } sender_state;

typedef struct box_label {
    int32_t bytes, state;
} box_label;

hlg_status(router_open)(hlg_context *context, router *mail, size_t record_bytes,
                        record_handler on_arrival, void *user)
{
    int boxes = LESSER(GREATER(context->ranks, LEAST_BOXES_PER_PIECE), MOST_BOXES_PER_PIECE);
    size_t records = (size_t)(context->tuning.piece_bytes / boxes) / record_bytes;
    *mail = (router){
        .memory = pool_open(context),
        .record_bytes = record_bytes,
        .box_bytes = GREATER(records, 1) * record_bytes,
        .on_arrival = on_arrival,
        .user = user,
    };
    mail->outbox = pool_take(&mail->memory, context->ranks, mail->box_bytes);
    mail->inbox = pool_take(&mail->memory, context->ranks, mail->box_bytes);
    mail->labels = TAKE(&mail->memory, box_label, 2 * (int64_t)context->ranks);
    mail->plan = exchange_open(&mail->memory);
    if (agree(context) != HLG_OK) {
        pool_close(&mail->memory);
        return context->status;
    }
    for (int rank = 0; rank < context->ranks; rank++)
        mail->plan.sends[rank].offset = mail->plan.receives[rank].offset =
            (size_t)rank * mail->box_bytes;
    return HLG_OK;
}

/* Tells every rank what it is about to get, and returns the gravest state of any sender. */
static sender_state swap_labels(router *mail, sender_state own)
{
    hlg_context *context = mail->memory.context;
    box_label *sent = mail->labels;
    box_label *received = sent + context->ranks;
    for (int rank = 0; rank < context->ranks; rank++)
        sent[rank] = (box_label){(int32_t)mail->plan.sends[rank].bytes, (int32_t)own};
    double since = clock_seconds();
    all_to_all(context, sent, received, sizeof *sent);
    charge_communication(context, clock_seconds() - since);

    sender_state gravest = SENDER_DONE;
    for (int rank = 0; rank < context->ranks; rank++) {
        mail->plan.receives[rank].bytes = (size_t)received[rank].bytes;
        gravest = GREATER(gravest, (sender_state)received[rank].state);
    }
    return gravest;
}

static void handle_box(const router *mail, record_handler handle, char *boxes, extent box)
{
    if (box.bytes > 0 && !failed(mail->memory.context))
        handle(mail->user, boxes + box.offset, (int64_t)(box.bytes / mail->record_bytes));
}

static void deliver(router *mail)
{
    hlg_context *context = mail->memory.context;
    exchange *plan = &mail->plan;
    extent own = plan->sends[context->rank]; /* Handled where it lies. */
    plan->sends[context->rank].bytes = plan->receives[context->rank].bytes = 0;

    exchange_host(context, plan, mail->outbox, mail->inbox);
    handle_box(mail, mail->on_arrival, mail->outbox, own);
    for (int rank = 0; rank < context->ranks; rank++)
        handle_box(mail, mail->on_arrival, mail->inbox, plan->receives[rank]);
    if (!mail->on_return)
        return;

    exchange back = {.sends = plan->receives, .receives = plan->sends};
    exchange_host(context, &back, mail->inbox, mail->outbox);
    handle_box(mail, mail->on_return, mail->outbox, own);
    for (int rank = 0; rank < context->ranks; rank++)
        handle_box(mail, mail->on_return, mail->outbox, plan->sends[rank]);
}

/* One collective step. Tells whether another must follow. */
static bool step(router *mail, sender_state own)
{
    hlg_context *context = mail->memory.context;
    heed_stop(context);
    sender_state gravest =
        mail->stopped ? SENDER_FAILED : swap_labels(mail, failed(context) ? SENDER_FAILED : own);
    mail->stopped = gravest == SENDER_FAILED;
    if (!mail->stopped)
        deliver(mail);
    for (int rank = 0; rank < context->ranks; rank++)
        mail->plan.sends[rank].bytes = 0;
    return gravest == SENDER_HAS_MORE;
}

void router_flush(router *mail)
{
    step(mail, SENDER_HAS_MORE);
}

hlg_status router_settle(router *mail)
{
    while (step(mail, SENDER_DONE)) {
    }
    return agree(mail->memory.context);
}

hlg_status router_close(router *mail)
{
    hlg_status status = router_settle(mail);
    pool_close(&mail->memory);
    return status;
}

void raise_words(void *words, void *records, int64_t count)
{
    for (const keyed *given = records; count-- > 0; given++)
        ((int64_t *)words)[given->key] = GREATER(((int64_t *)words)[given->key], given->value);
}

/* Records are (a position among the owner's words, a word) on the way there, and in a fetch the
 * word is the asker's slot. */
typedef struct word_transfer {
    const char *source;
    char *destination;
} word_transfer;

static void answer_fetches(void *user, void *records, int64_t count)
{
    const word_transfer *transfer = user;
    for (keyed *asked = records; count-- > 0; asked++) {
        const char *word = transfer->source + asked->key * 8;
        asked->key = asked->value;
        memcpy(&asked->value, word, sizeof asked->value);
    }
}

static void place_words(void *user, void *records, int64_t count)
{
    const word_transfer *transfer = user;
    for (const keyed *given = records; count-- > 0; given++)
        memcpy(transfer->destination + given->key * 8, &given->value, sizeof given->value);
}

static keyed *post_to_owner(router *mail, const int64_t *starts, global_index position)
{
    int owner = range_holding(starts, mail->memory.context->ranks, position);
    keyed *record = router_post(mail, owner);
    record->key = position - starts[owner];
    return record;
}

hlg_status fetch_words(hlg_context *context, const int64_t *starts, const void *words,
                       const global_index *positions, int64_t count, int64_t *found)
{
    word_transfer transfer = {words, (char *)found};
    router mail;
    TRY(router_open(context, &mail, sizeof(keyed), answer_fetches, &transfer));
    mail.on_return = place_words;
    for (int64_t i = 0; i < count; i++)
        post_to_owner(&mail, starts, positions[i])->value = i;
    return router_close(&mail);
}

hlg_status store_words(hlg_context *context, const int64_t *starts, void *words,
                       const global_index *positions, int64_t count, const void *given)
{
    word_transfer transfer = {NULL, words};
    router mail;
    TRY(router_open(context, &mail, sizeof(keyed), place_words, &transfer));
    for (int64_t i = 0; i < count; i++)
        memcpy(&post_to_owner(&mail, starts, positions[i])->value, (const char *)given + i * 8, 8);
    return router_close(&mail);
}
