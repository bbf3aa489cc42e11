/* The directory is built by a distributed sort that removes duplicates:
 *
 * 1. Choose splitters that cut the ids into one range for each rank, of about equal counts.
 * 2. Send each id to the rank that keeps its range, which collects the distinct ones.
 * 3. Each rank sorts the ids that it keeps, and numbers them after those of the lower ranks.
 * 4. Send each id again, and get its number in reply. */
#include "layout/directory.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/intern.h"
#include "core/sort.h"

typedef struct numbering {
    pool scratch;
    const key_value *given; /* [count] (id, place in the caller's array), by id. */
    int64_t count;
    int64_t *splitters; /* [ranks] the least id that each rank keeps. */
    intern_table kept;
    int64_t *kept_numbers; /* [kept.count] */
    global_index *numbers; /* [count] the caller's result. */
} numbering;

/* Collective. Finds all splitters together by binary search, from the highest bit down, with one
 * reduction for each bit. */
static hlg_status choose_splitters(numbering *job)
{
    hlg_context *context = job->scratch.context;
    int ranks = context->ranks;
    int64_t *splitters = job->splitters = TAKE(&job->scratch, int64_t, ranks);
    int64_t *below = TAKE(&job->scratch, int64_t, ranks);
    TRY(agree(context));

    int64_t total = sum_over_ranks(context, job->count);
    for (int rank = 0; rank < ranks; rank++)
        splitters[rank] = INT64_MIN;
    for (uint64_t step = UINT64_C(1) << 63; step > 0 && ranks > 1; step /= 2) {
        for (int rank = 0; rank < ranks; rank++)
            below[rank] =
                count_below(job->given, job->count, (int64_t)((uint64_t)splitters[rank] + step));
        sums_over_ranks(context, below, ranks);
        for (int rank = 1; rank < ranks; rank++)
            if (below[rank] <= even_start(total, rank, ranks))
                splitters[rank] = (int64_t)((uint64_t)splitters[rank] + step);
    }
    return HLG_OK;
}

static void keep_ids(void *user, void *records, int64_t count)
{
    numbering *job = user;
    for (const key_value *record = records; count-- > 0; record++)
        intern(&job->kept, record->key);
}

static void look_up_ids(void *user, void *records, int64_t count)
{
    numbering *job = user;
    for (key_value *record = records; count-- > 0; record++)
        record->key = job->kept_numbers[*intern_slot(&job->kept, record->key)];
}

static void take_numbers(void *user, void *records, int64_t count)
{
    numbering *job = user;
    for (const key_value *record = records; count-- > 0; record++)
        job->numbers[record->value] = record->key;
}

static hlg_status send_ids(numbering *job, record_handler on_arrival, record_handler on_return)
{
    hlg_context *context = job->scratch.context;
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(key_value), on_arrival, job));
    exchange.on_return = on_return;
    for (int64_t i = 0; i < job->count; i++) {
        int keeper = range_holding(job->splitters, context->ranks, job->given[i].key);
        *(key_value *)record_exchange_post(&exchange, keeper) = job->given[i];
    }
    return record_exchange_close(&exchange);
}

static hlg_status number_kept_ids(numbering *job, pool *owner, directory *result)
{
    hlg_context *context = owner->context;
    int64_t count = job->kept.count;
    const key_value *sorted = sorted_positions(&job->scratch, job->kept.keys, count);
    job->kept_numbers = TAKE(&job->scratch, int64_t, count);
    result->starts = TAKE(owner, int64_t, context->ranks + 1);
    result->ids = TAKE(owner, int64_t, count);
    TRY(agree(context));

    gather_starts(context, count, result->starts);
    for (int64_t i = 0; i < count; i++) {
        result->ids[i] = sorted[i].key;
        job->kept_numbers[sorted[i].value] = result->starts[context->rank] + i;
    }
    return HLG_OK;
}

static hlg_status number_ids(numbering *job, pool *owner, directory *result)
{
    TRY(choose_splitters(job));
    TRY(send_ids(job, keep_ids, NULL));
    TRY(number_kept_ids(job, owner, result));
    return send_ids(job, look_up_ids, take_numbers);
}

/* A lone rank whose ids rise has nothing to sort. */
static hlg_status number_in_place(pool *owner, const int64_t *ids, int64_t count,
                                  global_index *numbers, directory *result)
{
    result->starts = TAKE(owner, int64_t, 2);
    result->ids = TAKE(owner, int64_t, count);
    TRY(agree(owner->context));
    gather_starts(owner->context, count, result->starts);
    for (int64_t i = 0; i < count; i++) {
        result->ids[i] = ids[i];
        numbers[i] = i;
    }
    return HLG_OK;
}

hlg_status directory_build(pool *owner, const int64_t *ids, int64_t count, global_index *numbers,
                           directory *result)
{
    if (owner->context->ranks == 1 && !failed(owner->context) &&
        ids_rise(owner->context, ids, count))
        return number_in_place(owner, ids, count, numbers, result);
    numbering job = {.scratch = pool_open(owner->context), .count = count, .numbers = numbers};
    job.given = sorted_positions(&job.scratch, ids, count);
    job.kept = intern_open(&job.scratch);
    hlg_status status = number_ids(&job, owner, result);
    pool_close(&job.scratch);
    return status;
}

bool ids_rise(hlg_context *context, const int64_t *ids, int64_t count)
{
    int64_t last = count > 0 ? ids[count - 1] : INT64_MIN;
    int64_t earlier = INT64_MIN;
    exclusive_scan(context, &last, &earlier, 1, REDUCE_MAX);
    bool rising = sum_over_earlier_ranks(context, count) == 0 || count == 0 || ids[0] > earlier;
    for (int64_t i = 1; i < count; i++)
        rising &= ids[i] > ids[i - 1];
    return min_over_ranks(context, rising);
}

hlg_status check_distinct(hlg_context *context, const int64_t *ids, int64_t count, bool *distinct)
{
    TRY(agree(context));
    *distinct = ids_rise(context, ids, count);
    if (*distinct)
        return HLG_OK;
    pool scratch = pool_open(context);
    directory sorted;
    if (directory_build(&scratch, ids, count, TAKE(&scratch, global_index, count), &sorted) ==
        HLG_OK)
        *distinct = sorted.starts[context->ranks] == sum_over_ranks(context, count);
    pool_close(&scratch);
    return context->status;
}

hlg_status sort_rows_by_id(pool *owner, const void **columns, int count, int64_t *rows)
{
    hlg_context *context = owner->context;
    directory order;
    int64_t given = *rows;
    global_index *places = TAKE(owner, global_index, given);
    TRY(directory_build(owner, columns[0], given, places, &order));
    *rows = order.starts[context->rank + 1] - order.starts[context->rank];
    columns[0] = order.ids;
    for (int c = 1; c < count; c++) {
        int64_t *moved = TAKE(owner, int64_t, *rows);
        TRY(store_words(context, order.starts, moved, places, given, columns[c]));
        columns[c] = moved;
    }
    pool_drop(owner, places);
    return HLG_OK;
}

hlg_status order_by_id(pool *owner, int64_t *ids, int64_t owned, id_order *order)
{
    directory sorted;
    TRY(directory_build(owner, ids, owned, ids, &sorted));
    pool_drop(owner, sorted.ids);
    const int64_t *range = sorted.starts + owner->context->rank;
    *order = (id_order){owner->context, owned, ids, sorted.starts, range[0], range[1] - range[0]};
    return HLG_OK;
}

int64_t *words_to_slab(const id_order *order, const void *words, pool *owner)
{
    int64_t *slab = TAKE(owner, int64_t, order->count);
    return store_words(order->context, order->starts, slab, order->places, order->owned, words) ==
                   HLG_OK
               ? slab
               : NULL;
}

hlg_status words_from_slab(const id_order *order, const int64_t *slab, void *words)
{
    return fetch_words(order->context, order->starts, slab, order->places, order->owned, words);
}
