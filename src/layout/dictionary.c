/* The dictionary is built by a sample sort that removes duplicates:
 *
 * 1. Rank 0 sorts a random sample of the names, and chooses splitters at equal steps in it.
 * 2. Each name goes to the rank that keeps its range, which answers with a ticket.
 * 3. Each rank sorts the names that it keeps, and numbers them after those of the lower ranks.
 * 4. The tickets are exchanged for those numbers. */
#include "layout/dictionary.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "comm/name_exchange.h"

/* A rank's share of the names then differs from the mean by about an eighth. */
enum { SAMPLES_PER_RANK = 64 };

int64_t take_ticket(void *set, int64_t tag, slice name)
{
    (void)tag;
    const hlg_context *context = ((name_set *)set)->hashes.owner->context;
    return name_set_add(set, name) * context->ranks + context->rank;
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

/* Collective. Passes each name to `handle` on the rank that keeps its range. */
static hlg_status ask_keepers(const name_dictionary *names, name_array asked, name_handler handle,
                              void *user, int64_t *answers)
{
    name_exchange exchange;
    TRY(name_exchange_open(names->memory.context, &exchange, handle, user));
    name_exchange_keep_answers(&exchange, answers);
    for (int64_t k = 0; k < asked.count; k++) {
        slice name = name_at(asked, k);
        name_exchange_post(&exchange, (int)count_at_most(names_of(&names->splitters), name), k,
                           name);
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
    const int64_t *order = names_in_order(scratch, drawn);
    for (int rank = 1; order && drawn.count > 0 && rank < context->ranks; rank++)
        name_list_add(&names->memory, &names->splitters,
                      name_at(drawn, order[even_start(drawn.count, rank, context->ranks)]));
    TRY(broadcast_list(&names->memory, &names->splitters.starts, sizeof(int64_t)));
    return broadcast_list(&names->memory, &names->splitters.text, 1);
}

static hlg_status number_names(name_dictionary *names, name_array given, int64_t *ids,
                               pool *scratch)
{
    hlg_context *context = scratch->context;
    TRY(choose_splitters(names, given, scratch));
    name_set set = name_set_open(scratch);
    TRY(ask_keepers(names, given, take_ticket, &set, ids));
    intern_seal(&set.hashes);

    name_array own = names_of(&set.names);
    const int64_t *order = names_in_order(scratch, own);
    int64_t *own_ids = TAKE(scratch, int64_t, own.count);
    names->starts = TAKE(&names->memory, int64_t, context->ranks + 1);
    /* Taking the room at once keeps the lists from growing past their final size. */
    EXTEND(&names->memory, &names->kept.starts, int64_t, own.count + 1);
    EXTEND(&names->memory, &names->kept.text, char, set.names.text.count);
    names->kept.starts.count = names->kept.text.count = 0;
    TRY(agree(context));
    gather_starts(context, own.count, names->starts);
    for (int64_t k = 0; k < own.count; k++) {
        slice name = name_at(own, order[k]);
        own_ids[order[k]] = names->starts[context->rank] + k;
        name_list_add(&names->memory, &names->kept, name);
        names->longest = GREATER(names->longest, (int64_t)slice_length(name));
        names->fingerprint += name_hash(name);
    }
    names->longest = max_over_ranks(context, names->longest);
    names->fingerprint = hash_over_ranks(context, names->fingerprint);
    return redeem_tickets(context, own_ids, own.count, ids, given.count);
}

name_dictionary *dictionary_build(hlg_context *context, name_array given, int64_t *ids)
{
    name_dictionary *names = take_handle(context, sizeof *names);
    if (!names)
        return NULL;
    *names = (name_dictionary){.memory = pool_open(context), .users = 1, .longest = 1};
    pool scratch = pool_open(context);
    hlg_status status = number_names(names, given, ids, &scratch);
    pool_close(&scratch);
    if (status == HLG_OK)
        return names;
    dictionary_release(names);
    return NULL;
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
