#include "comm/shuffle.h"

#include "comm/collective.h"

size_t shuffle_bytes_per_record(const hlg_context *context, int record_words)
{
    /* The batch, its sorted copy, the received records, and NCCL's aligned copies of those two. */
    size_t copies = context->ranks == 1 ? 1 : context->transport->on_stream ? 5 : 3;
    return sizeof(int64_t) * (copies * (size_t)record_words + (context->ranks == 1 ? 0 : 4));
}

static void open_buffers(shuffle *open, const int64_t *starts)
{
    pool *memory = &open->memory;
    shuffle_job *job = &open->job;
    int64_t sent_words = open->capacity * job->record_words;
    int64_t received_words = (open->capacity + job->ranks) * job->record_words;
    job->starts = pool_to_device(memory, starts, job->ranks + 1, sizeof *starts);
    job->by_owner = take_sort_arrays(memory, open->capacity, true);
    job->sorted = TAKE_DEVICE(memory, int64_t, sent_words);
    job->owner_starts = TAKE_DEVICE(memory, int64_t, job->ranks + 1);
    open->received = TAKE_DEVICE(memory, int64_t, received_words);
    open->out_starts = TAKE(memory, int64_t, job->ranks + 1);
    open->in_starts = TAKE(memory, int64_t, job->ranks + 1);
    open->plan = exchange_open_device(memory, (size_t)sent_words * sizeof(int64_t),
                                      (size_t)received_words * sizeof(int64_t));
}

hlg_status shuffle_open(hlg_context *context, shuffle *open, const int64_t *starts,
                        int record_words, int64_t capacity)
{
    *open = (shuffle){.memory = pool_open(context),
                      .job = {.ranks = context->ranks, .record_words = record_words},
                      .capacity = max_over_ranks(context, GREATER(capacity, 1))};
    open->job.records = TAKE_DEVICE(&open->memory, int64_t, open->capacity * record_words);
    if (context->ranks > 1)
        open_buffers(open, starts);
    if (agree(context) != HLG_OK)
        pool_close(&open->memory);
    return context->status;
}

/* Sets job.sorted and out_starts. */
static void sort_by_owner(shuffle *open, int64_t count)
{
    hlg_context *context = open->memory.context;
    shuffle_job *job = &open->job;
    size_t start_bytes = ((size_t)job->ranks + 1) * sizeof(int64_t);
    memset(open->out_starts, 0, start_bytes);
    if (count == 0) {
        context->device->wait(context);
        return;
    }
    job->count = count;
    run_find_record_owner(context, over_items(count), job);
    context->device->sort(context, &job->by_owner, count, bit_width((uint64_t)job->ranks));
    run_move_record(context, over_items(count), job);
    run_find_owner_start(context, over_items(job->ranks + 1), job);
    context->device->download(context, open->out_starts, job->owner_starts, start_bytes);
}

/* Collective. Moves the `wave`th of `waves` equal parts of every message, and handles them. */
static void deliver(shuffle *open, int wave, int waves)
{
    hlg_context *context = open->memory.context;
    size_t record_bytes = (size_t)open->job.record_words * sizeof(int64_t);
    int64_t received = 0;
    for (int rank = 0; rank < context->ranks; rank++) {
        int64_t out = open->out_starts[rank + 1] - open->out_starts[rank];
        int64_t in = open->in_starts[rank + 1] - open->in_starts[rank];
        int64_t sent_before = even_start(out, wave, waves);
        int64_t sending = even_start(out, wave + 1, waves) - sent_before;
        int64_t receiving = even_start(in, wave + 1, waves) - even_start(in, wave, waves);
        open->plan.sends[rank] =
            (extent){(size_t)(open->out_starts[rank] + sent_before) * record_bytes,
                     (size_t)sending * record_bytes};
        open->plan.receives[rank] =
            (extent){(size_t)received * record_bytes, (size_t)receiving * record_bytes};
        received += receiving;
    }
    exchange_device(context, &open->plan, open->job.sorted, open->received);
    if (received > 0 && !failed(context))
        open->on_arrival(open->user, open->received, received);
}

/* Takes one collective step. Returns whether any rank has sent a batch in it. */
static bool step(shuffle *open, int64_t count, bool is_draining)
{
    enum { ALL_DRAINING, MINUS_WAVES };
    hlg_context *context = open->memory.context;
    if (open->stopped)
        return false;
    stop_if_due(context);
    sort_by_owner(open, count);
    double since = clock_seconds();
    transpose_starts(context, open->out_starts, open->in_starts);
    /* Every rank may have sent its whole batch here, so the records may come in several waves. */
    int64_t minima[] = {is_draining, -divide_up(open->in_starts[context->ranks], open->capacity)};
    open->stopped = agree_on_minima(context, minima, COUNT_OF(minima)) != HLG_OK;
    charge_communication(context, clock_seconds() - since);
    for (int wave = 0; !open->stopped && wave < -minima[MINUS_WAVES]; wave++)
        deliver(open, wave, (int)-minima[MINUS_WAVES]);
    return !open->stopped && !minima[ALL_DRAINING];
}

void shuffle_send(shuffle *open, int64_t count)
{
    hlg_context *context = open->memory.context;
    if (context->ranks > 1) {
        step(open, count, false);
        return;
    }
    stop_if_due(context);
    if (!failed(context))
        open->on_arrival(open->user, open->job.records, count);
}

hlg_status shuffle_drain(shuffle *open)
{
    hlg_context *context = open->memory.context;
    while (context->ranks > 1 && step(open, 0, true)) {
    }
    return context->status; /* The last step has agreed on it. */
}

hlg_status shuffle_close(shuffle *open)
{
    hlg_status status = shuffle_drain(open);
    pool_close(&open->memory);
    return status;
}
