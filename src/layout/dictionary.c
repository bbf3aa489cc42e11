/* The dictionary is built by a sample sort that removes duplicates:
 *
 * 1. Rank 0 sorts a random sample of the names, and chooses splitters at equal steps in it.
 * 2. Each name goes to the rank that keeps its range, which answers with a ticket.
 * 3. Each rank sorts what it has received, and numbers the distinct names after those of the lower
 *    ranks.
 * 4. The tickets are exchanged for those numbers. */
#include "layout/dictionary.h"

#include <math.h>
#include <stdlib.h>

#include "comm/collective.h"
#include "comm/name_exchange.h"

/* A rank's share of the names then differs from the mean by about an eighth. */
enum { SAMPLES_PER_RANK = 64 };

static int64_t ticket_of(const hlg_context *context, int64_t number)
{
    return number * context->ranks + context->rank;
}

int64_t take_ticket(void *set, int64_t tag, slice name)
{
    (void)tag;
    const hlg_context *context = ((name_set *)set)->hashes.owner->context;
    return ticket_of(context, name_set_add(set, name));
}

hlg_status redeem_tickets(hlg_context *context, const int64_t *own_ids, int64_t own_count,
                          int64_t *tickets, int64_t count)
{
    pool scratch = pool_open(context);
    int64_t *starts = TAKE(&scratch, int64_t, context->ranks + 1);
    if (agree(context) == HLG_OK) {
        gather_starts(context, own_count, starts);
        for (int64_t i = 0; i < count; i++)
            tickets[i] = starts[tickets[i] % context->ranks] + tickets[i] / context->ranks;
        fetch_words(context, starts, own_ids, tickets, count, tickets);
    }
    pool_close(&scratch);
    return context->status;
}

static int64_t count_at_most(name_array sorted, slice name)
{
    int64_t low = 0;
    for (int64_t high = sorted.count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (name_compare(name_at(sorted, middle), name) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int keeper_of(const name_dictionary *names, slice name)
{
    return (int)count_at_most(names_of(&names->splitters), name);
}

/* Collective. Passes each name to `handle` on the rank that keeps its range. */
static hlg_status ask_keepers(const name_dictionary *names, name_array asked, name_handler handle,
                              void *user, int64_t *answers)
{
    name_exchange exchange;
    TRY(name_exchange_open(names->memory.context, &exchange, handle, user));
    name_exchange_keep_answers(&exchange, answers);
    for (int64_t k = 0; k < asked.count; k++) {
        slice name = name_at(asked, k);
        name_exchange_post(&exchange, keeper_of(names, name), k, name);
    }
    return name_exchange_close(&exchange);
}

/* Collective. Gives every rank rank 0's list. */
static hlg_status broadcast_list(pool *owner, list *items, size_t item_bytes)
{
    hlg_context *context = owner->context;
    int64_t count = max_over_ranks(context, items->count);
    list_extend(owner, items, count - items->count, item_bytes);
    TRY(agree(context));
    broadcast(context, items->items, (size_t)count * item_bytes, 0);
    return HLG_OK;
}

static hlg_status choose_splitters(name_dictionary *names, name_array given, pool *scratch)
{
    hlg_context *context = scratch->context;
    int64_t total = sum_over_ranks(context, given.count);
    int64_t draws =
        divide_up(given.count, GREATER(total / ((int64_t)SAMPLES_PER_RANK * context->ranks), 1));
    name_set sample = name_set_open(scratch);
    name_exchange exchange;
    TRY(name_exchange_open(context, &exchange, take_ticket, &sample));
    for (int64_t i = 0; i < draws; i++) {
        uint64_t k = draw((uint64_t)context->rank, (uint64_t)i) % (uint64_t)given.count;
        name_exchange_post(&exchange, 0, i, name_at(given, (int64_t)k));
    }
    TRY(name_exchange_close(&exchange));

    name_array drawn = names_of(&sample.names);
    const key_value *order = names_in_order(scratch, drawn);
    for (int rank = 1; order && drawn.count > 0 && rank < context->ranks; rank++)
        name_list_add(&names->memory, &names->splitters,
                      name_at(drawn, order[even_start(drawn.count, rank, context->ranks)].value));
    TRY(broadcast_list(&names->memory, &names->splitters.starts, sizeof(int64_t)));
    return broadcast_list(&names->memory, &names->splitters.text, 1);
}

typedef struct received_names {
    pool *owner;
    name_list names;
} received_names;

static int64_t receive_name(void *user, int64_t tag, slice name)
{
    (void)tag;
    received_names *received = user;
    name_list_add(received->owner, &received->names, name);
    return ticket_of(received->owner->context, names_of(&received->names).count - 1);
}

/* Collective. Sends each name to its keeper, which first takes exactly the room that it needs. */
static hlg_status send_to_keepers(const name_dictionary *names, name_array given, int64_t *tickets,
                                  received_names *received)
{
    hlg_context *context = names->memory.context;
    int64_t *counts = TAKE_ZEROED(received->owner, int64_t, 2 * (int64_t)context->ranks);
    TRY(agree(context));
    int64_t *bytes = counts + context->ranks;
    for (int64_t k = 0; k < given.count; k++) {
        int keeper = keeper_of(names, name_at(given, k));
        counts[keeper]++;
        bytes[keeper] += (int64_t)slice_length(name_at(given, k));
    }
    sums_over_ranks(context, counts, 2 * (int64_t)context->ranks);
    received->names =
        name_list_with_room(received->owner, counts[context->rank], bytes[context->rank]);
    return ask_keepers(names, given, receive_name, received, tickets);
}

/* Keeps one copy of each name, in byte order. Sets places[k] to where received name k is kept. */
static void keep_distinct(name_dictionary *names, name_array received, const key_value *order,
                          int64_t *places)
{
    int64_t count = 0;
    int64_t bytes = 0;
    slice last = slice_of("");
    for (int64_t k = 0; k < received.count; k++) {
        slice name = name_at(received, order[k].value);
        if (name_compare(name, last) != 0) {
            count++;
            bytes += (int64_t)slice_length(name);
        }
        places[order[k].value] = count - 1;
        last = name;
    }
    names->kept = name_list_with_room(&names->memory, count, bytes);
    for (int64_t k = 0; k < received.count && !failed(names->memory.context); k++)
        if (places[order[k].value] == names_of(&names->kept).count)
            name_list_add(&names->memory, &names->kept, name_at(received, order[k].value));
}

/* Collective. Sets what is the same on every rank. */
static void describe_names(name_dictionary *names)
{
    hlg_context *context = names->memory.context;
    name_array kept = names_of(&names->kept);
    for (int64_t k = 0; k < kept.count; k++) {
        names->longest = GREATER(names->longest, (int64_t)slice_length(name_at(kept, k)));
        names->fingerprint += name_hash(name_at(kept, k));
    }
    gather_starts(context, kept.count, names->starts);
    names->longest = max_over_ranks(context, names->longest);
    names->text_bytes = sum_over_ranks(context, names->kept.text.count);
    names->fingerprint = hash_over_ranks(context, names->fingerprint);
}

static hlg_status number_names(name_dictionary *names, pool *owner, name_list *given, int64_t *ids,
                               pool *scratch)
{
    hlg_context *context = scratch->context;
    int64_t count = names_of(given).count;
    name_list_trim(owner, given);
    pool sampling = pool_open(context);
    hlg_status status = choose_splitters(names, names_of(given), &sampling);
    pool_close(&sampling);
    TRY(status);
    received_names received = {.owner = scratch};
    TRY(send_to_keepers(names, names_of(given), ids, &received));
    name_list_drop(owner, given);

    name_array own = names_of(&received.names);
    const key_value *order = names_in_order(scratch, own);
    int64_t *own_ids = TAKE(scratch, int64_t, own.count);
    if (own_ids)
        keep_distinct(names, own, order, own_ids);
    name_list_drop(scratch, &received.names);
    pool_drop(scratch, order);
    names->starts = TAKE(&names->memory, int64_t, context->ranks + 1);
    TRY(agree(context));
    describe_names(names);
    for (int64_t k = 0; k < own.count; k++)
        own_ids[k] += names->starts[context->rank];
    return redeem_tickets(context, own_ids, own.count, ids, count);
}

name_dictionary *dictionary_build(pool *owner, name_list *given, int64_t *ids)
{
    hlg_context *context = owner->context;
    name_dictionary *names = take_handle(context, sizeof *names);
    if (!names)
        return NULL;
    *names = (name_dictionary){.memory = pool_open(context), .users = 1, .longest = 1};
    pool scratch = pool_open(context);
    hlg_status status = number_names(names, owner, given, ids, &scratch);
    pool_close(&scratch);
    if (status == HLG_OK)
        return names;
    dictionary_release(names);
    return NULL;
}

dictionary_need dictionary_footprint(double count, double text_bytes, double ranks)
{
    if (text_bytes == 0)
        return (dictionary_need){0};
    const double imbalance = 1.4; /* Three times the deviation that the sample leaves. */
    const double growth = 1.5;    /* The most room that a growing list takes for each byte. */
    /* Besides its text, a name then has a ticket, a hash, a start, and the sort's two pairs. */
    const double index_bytes = 56;
    double length = text_bytes / count;
    double share = fmin(imbalance * count / ranks, count);
    double sample = fmin(SAMPLES_PER_RANK * ranks, count);
    return (dictionary_need){
        .kept = (share + growth * (ranks - 1)) * (length + 8),
        .building = (share + growth * sample) * (length + index_bytes),
    };
}

name_dictionary *dictionary_share(name_dictionary *names)
{
    if (names)
        names->users++;
    return names;
}

void dictionary_release(name_dictionary *names)
{
    if (!names || --names->users > 0)
        return;
    pool_close(&names->memory);
    free(names);
}

bool dictionary_keeps(const name_dictionary *names, int64_t id)
{
    const int64_t *range = names->starts + names->memory.context->rank;
    return id >= range[0] && id < range[1];
}

slice dictionary_name(const name_dictionary *names, int64_t id)
{
    return name_at(names_of(&names->kept), id - names->starts[names->memory.context->rank]);
}

static int64_t find_kept_name(void *user, int64_t tag, slice name)
{
    (void)tag;
    const name_dictionary *names = *(const name_dictionary **)user;
    name_array kept = names_of(&names->kept);
    int64_t last = count_at_most(kept, name) - 1;
    return last >= 0 && name_compare(name_at(kept, last), name) == 0
               ? names->starts[names->memory.context->rank] + last
               : NO_SUCH_NAME;
}

hlg_status dictionary_find(const name_dictionary *names, name_array wanted, int64_t *ids)
{
    return ask_keepers(names, wanted, find_kept_name, (void *)&names, ids);
}
