#include "comm/shuffle.h"

#include "comm/collective.h"

/* The records held back are sorted again with each batch, so they are at most this part of one. */
enum { BATCH_PER_HELD = 4 };

size_t shuffle_bytes_per_record(const hlg_context *context, int record_words)
{
    size_t words = (size_t)record_words;
    if (context->ranks == 1)
        return sizeof(int64_t) * words;
    /* The batch, its sorted copy, the received records, and NCCL's aligned copies of those two. */
    size_t bytes = sizeof(int64_t) * ((context->transport->on_stream ? 5 : 3) * words + 4);
    return bytes + bytes / BATCH_PER_HELD;
}

static int64_t most_held(const shuffle *open)
{
    return open->job.ranks == 1 ? 0 : open->capacity / BATCH_PER_HELD;
}

static int64_t most_sorted(const shuffle *open)
{
    return open->capacity + most_held(open);
}

static void open_buffers(shuffle *open, const int64_t *starts)
{
    pool *memory = &open->memory;
    shuffle_job *job = &open->job;
    /* Cutting the messages into waves may round each of them up. */
    int64_t words = (most_sorted(open) + job->ranks) * job->record_words;
    job->starts = pool_to_device(memory, starts, job->ranks + 1, sizeof *starts);
    job->by_owner = take_sort_arrays(memory, most_sorted(open), true);
    job->sorted = TAKE_DEVICE(memory, int64_t, words);
    job->owner_starts = TAKE_DEVICE(memory, int64_t, job->ranks + 1);
    open->received = TAKE_DEVICE(memory, int64_t, words);
    open->out_starts = TAKE_ZEROED(memory, int64_t, job->ranks + 1);
    open->in_starts = TAKE(memory, int64_t, job->ranks + 1);
    open->plan = exchange_open_device(memory, (size_t)words * sizeof(int64_t),
                                      (size_t)words * sizeof(int64_t));
}

hlg_status shuffle_open(hlg_context *context, shuffle *open, const int64_t *starts,
                        int record_words, int64_t capacity)
{
    *open = (shuffle){.memory = pool_open(context),
                      .job = {.ranks = context->ranks, .record_words = record_words},
                      .capacity = max_over_ranks(context, GREATER(capacity, 1))};
    int64_t *records = TAKE_DEVICE(&open->memory, int64_t, most_sorted(open) * record_words);
    if (context->ranks > 1)
        open_buffers(open, starts);
    if (agree(context) != HLG_OK)
        pool_close(&open->memory);
    else
        open->batch = records + most_held(open) * record_words;
    return context->status;
}

static void clear_out_starts(shuffle *open)
{
    memset(open->out_starts, 0, ((size_t)open->job.ranks + 1) * sizeof *open->out_starts);
}

/* Sorts the records held back and the batch into job.sorted, and sets out_starts. */
static void sort_by_owner(shuffle *open, int64_t batch_count)
{
    hlg_context *context = open->memory.context;
    shuffle_job *job = &open->job;
    job->records = open->batch - open->held * job->record_words;
    job->count = open->held + batch_count;
    clear_out_starts(open);
    run_find_record_owner(context, over_items(job->count), job);
    context->device->sort(context, &job->by_owner, job->count, bit_width((uint64_t)job->ranks));
    run_move_record(context, over_items(job->count), job);
    run_find_owner_start(context, over_items(job->ranks + 1), job);
    context->device->download(context, open->out_starts, job->owner_starts,
                              ((size_t)job->ranks + 1) * sizeof *open->out_starts);
}

static void handle(const shuffle *open, shuffle_handler handler, int64_t *records, int64_t count)
{
    if (handler && count > 0 && !failed(open->memory.context))
        handler(open->user, records, count);
}

/* Handles the sorted records from `begin` to before `end`. */
static void handle_sorted(const shuffle *open, shuffle_handler handler, int64_t begin, int64_t end)
{
    handle(open, handler, open->job.sorted + begin * open->job.record_words, end - begin);
}

static int64_t remote_count(const shuffle *open, const int64_t *starts)
{
    int rank = open->memory.context->rank;
    return starts[open->job.ranks] - (starts[rank + 1] - starts[rank]);
}

/* Collective. Moves the `wave`th of `waves` equal parts of every message, and handles them. */
static void deliver(shuffle *open, int wave, int waves)
{
    hlg_context *context = open->memory.context;
    exchange_plan *plan = &open->plan;
    size_t record_bytes = (size_t)open->job.record_words * sizeof(int64_t);
    int64_t received = 0;
    for (int rank = 0; rank < context->ranks; rank++) {
        bool is_remote = rank != context->rank;
        int64_t out = is_remote * (open->out_starts[rank + 1] - open->out_starts[rank]);
        int64_t in = is_remote * (open->in_starts[rank + 1] - open->in_starts[rank]);
        int64_t sent_before = even_start(out, wave, waves);
        int64_t sending = even_start(out, wave + 1, waves) - sent_before;
        int64_t receiving = even_start(in, wave + 1, waves) - even_start(in, wave, waves);
        plan->sends[rank] = (extent){(size_t)(open->out_starts[rank] + sent_before) * record_bytes,
                                     (size_t)sending * record_bytes};
        plan->receives[rank] =
            (extent){(size_t)received * record_bytes, (size_t)receiving * record_bytes};
        received += receiving;
    }
    exchange_device(context, plan, open->job.sorted, open->received);
    handle(open, open->on_arrival, open->received, received);
    if (open->on_return) {
        exchange_plan back = reversed_exchange(plan);
        exchange_device(context, &back, open->received, open->job.sorted);
    }
}

/* Takes one collective step, which sends the sorted records. Returns whether another must follow.
 */
static bool step(shuffle *open, bool is_draining)
{
    enum { ALL_DRAINING, MINUS_WAVES };
    hlg_context *context = open->memory.context;
    if (open->stopped)
        return false;
    stop_if_due(context);
    context->device->wait(context);
    double since = clock_seconds();
    transpose_starts(context, open->out_starts, open->in_starts);
    /* Every rank may have sent its whole batch here, so the records may come in several waves. */
    int64_t minima[] = {is_draining,
                        -divide_up(remote_count(open, open->in_starts), most_sorted(open))};
    open->stopped = agree_on_minima(context, minima, COUNT_OF(minima)) != HLG_OK;
    charge_communication(context, clock_seconds() - since);
    for (int wave = 0; !open->stopped && wave < -minima[MINUS_WAVES]; wave++)
        deliver(open, wave, (int)-minima[MINUS_WAVES]);
    const int64_t *own = open->out_starts + context->rank;
    handle_sorted(open, open->on_return, 0, own[0]);
    handle_sorted(open, open->on_return, own[1], open->out_starts[context->ranks]);
    clear_out_starts(open);
    open->held = 0;
    return !open->stopped && !minima[ALL_DRAINING];
}

/* Copies the sorted records from `begin` to before `end` to the front of those held back. */
static void hold_back(shuffle *open, int64_t begin, int64_t end)
{
    hlg_context *context = open->memory.context;
    int words = open->job.record_words;
    open->held += end - begin;
    context->device->copy(context, open->batch - open->held * words,
                          open->job.sorted + begin * words,
                          (size_t)((end - begin) * words) * sizeof *open->batch);
}

void shuffle_send(shuffle *open, int64_t count)
{
    hlg_context *context = open->memory.context;
    stop_if_due(context);
    if (context->ranks == 1) {
        handle(open, open->on_arrival, open->batch, count);
        handle(open, open->on_return, open->batch, count);
    }
    if (context->ranks == 1 || count == 0 || failed(context))
        return;
    sort_by_owner(open, count);
    const int64_t *own = open->out_starts + context->rank;
    handle_sorted(open, open->on_arrival, own[0], own[1]);
    handle_sorted(open, open->on_return, own[0], own[1]);
    if (remote_count(open, open->out_starts) > most_held(open)) {
        step(open, false);
        return;
    }
    open->held = 0;
    hold_back(open, 0, own[0]);
    hold_back(open, own[1], open->out_starts[context->ranks]);
}

hlg_status shuffle_drain(shuffle *open)
{
    hlg_context *context = open->memory.context;
    if (context->ranks == 1)
        return context->status;
    while (step(open, true)) {
    }
    clear_out_starts(open);
    open->held = 0;
    open->stopped = false;
    context->device->wait(context);
    return agree(context);
}

hlg_status shuffle_close(shuffle *open)
{
    hlg_status status = shuffle_drain(open);
    pool_close(&open->memory);
    return status;
}
