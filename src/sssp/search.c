/* The distributed search for shortest paths: delta-stepping (Meyer and Sanders, 2003) over the
 * ranks, in bulk-synchronous rounds.
 *
 * Every vertex has a tentative distance d, which only falls. Relaxing the arc (u, v) of weight w
 * means
 *
 *     if d[u] + w < d[v]:  d[v] = d[u] + w, and v is queued
 *
 * The search is label-correcting: any order of relaxations ends in the same distances, bit for bit.
 * The order only decides how much work is repeated, so each rank relaxes just the queued vertices
 * within a window above the least queued distance of all ranks.
 *
 * A rank relaxes the arcs that leave its own vertices. An arc into another rank's vertex lowers
 * this rank's ghost of it, and the ghost then waits to be sent to its owner. One round is
 *
 *     1. exchange  pack the waiting ghosts into a buffer for each owner and send them; each owner
 *                  lowers and queues its vertices
 *     2. advance   relax the queued vertices within the window
 *     3. reduce    take the minimum over ranks of each rank's summary of the round
 *
 * That one reduction gives the least distance still queued or waiting anywhere, which places the
 * next window and is infinite at the end; the most ghosts waiting for one rank, which sizes the
 * next exchange; and whether a rank has failed.
 *
 * A graph with cold arcs has no ghosts. Step 2 then only takes the vertices from the queue, and
 * relay.c sends the relaxations. The rows of hubs are relaxed by all ranks together (hubs.c).
 *
 * On a GPU a host synchronisation costs more than a small round. So while the exchanges are small,
 * the host queues several rounds at once, with their reductions done on the device, and reads only
 * the last summary. The steps themselves are kernels: cpu_search.c keeps its queue in buckets, and
 * cuda/sssp_search.cu in a near queue, a few buckets and a far pile. */
#include "sssp/search.h"

#include <math.h>

#include "comm/collective.h"
#include "core/device.h"

enum {
    /* On a GPU the host queues this many rounds before it waits to see whether any work is left.
     * A round with nothing to do costs a few microseconds, a wait some tens. */
    ROUNDS_PER_SYNC = 16,
    /* Queued rounds send buffers of this fixed number of messages. At 12 KiB they cost little more
     * than empty ones. */
    QUEUED_ROUND_CAPACITY = 1024,
    /* However many ranks there are, few are neighbours when the partition is good. */
    MOST_NEIGHBOURS = 64,
    /* This many messages make a multiple of MESSAGE_ALIGNMENT bytes. */
    ALIGNED_MESSAGES = 4,
};

/* Returns the [ranks + 1] starts, in messages, of one buffer for each rank with which vertices are
 * shared. Each holds a header and up to `capacity` messages, and starts aligned, because NCCL would
 * otherwise move it byte by byte. */
static int64_t *lay_out_buffers(pool *owner, const int64_t *shared_starts, int64_t capacity)
{
    int ranks = owner->context->ranks;
    int64_t *starts = TAKE_ZEROED(owner, int64_t, ranks + 1);
    for (int rank = 0; starts && rank < ranks; rank++) {
        int64_t shared = shared_starts[rank + 1] - shared_starts[rank];
        int64_t messages = shared > 0 ? 1 + LESSER(shared, capacity) : 0;
        starts[rank + 1] = starts[rank] + divide_up(messages, ALIGNED_MESSAGES) * ALIGNED_MESSAGES;
    }
    return starts;
}

static void open_buffers(pool *owner, const halo *ghosts, sssp_search *search)
{
    hlg_context *context = owner->context;
    sssp_problem *problem = &search->problem;
    int ranks = context->ranks;
    search->buffer_capacity =
        divide_up(context->tuning.round_messages, LESSER(ranks, MOST_NEIGHBOURS));
    search->send_starts = lay_out_buffers(owner, ghosts->ghost_starts, search->buffer_capacity);
    search->receive_starts =
        lay_out_buffers(owner, ghosts->boundary_starts, search->buffer_capacity);
    if (!search->receive_starts)
        return;

    problem->ghost_starts = pool_to_device(owner, ghosts->ghost_starts, ranks + 1, sizeof(int64_t));
    problem->ghost_origin = halo_origin_on_device(owner, ghosts);
    problem->send_starts = pool_to_device(owner, search->send_starts, ranks + 1, sizeof(int64_t));
    problem->receive_starts =
        pool_to_device(owner, search->receive_starts, ranks + 1, sizeof(int64_t));
    problem->send_buffer = TAKE_DEVICE_ZEROED(owner, sssp_message, search->send_starts[ranks]);
    problem->receive_buffer =
        TAKE_DEVICE_ZEROED(owner, sssp_message, search->receive_starts[ranks]);
    search->exchange =
        exchange_open_aligned(owner, (size_t)search->send_starts[ranks] * sizeof(sssp_message),
                              (size_t)search->receive_starts[ranks] * sizeof(sssp_message));
}

static void size_buffers(extent *extents, const int64_t *starts, int ranks, int64_t capacity)
{
    extents_from_starts(extents, starts, ranks, sizeof(sssp_message));
    for (int rank = 0; rank < ranks; rank++)
        extents[rank].bytes =
            LESSER(extents[rank].bytes, (size_t)(1 + capacity) * sizeof(sssp_message));
}

/* Collective. */
static void exchange_buffers(sssp_search *search, int64_t capacity)
{
    hlg_context *context = search->context;
    size_buffers(search->exchange.sends, search->send_starts, context->ranks, capacity);
    size_buffers(search->exchange.receives, search->receive_starts, context->ranks, capacity);
    exchange_device(context, &search->exchange, search->problem.send_buffer,
                    search->problem.receive_buffer);
}

hlg_status search_open(pool *owner, sssp_problem problem, const halo *ghosts, sssp_search *search)
{
    hlg_context *context = owner->context;
    problem.ranks = context->ranks;
    problem.code_bounds = TAKE_DEVICE(owner, uint8_t, problem.graph.columns);
    problem.summary = TAKE_DEVICE(owner, int64_t, ROUND_WORDS);
    if (has_cold_arcs(&problem.graph)) {
        problem.taken = TAKE_DEVICE(owner, local_index, problem.graph.rows);
        problem.taken_count = TAKE_DEVICE(owner, int64_t, 1);
    }
    *search = (sssp_search){.context = context, .problem = problem};
    search->kernels = context->device->is_host ? &CPU_SSSP_KERNELS : context->backend->sssp;
    open_buffers(owner, ghosts, search);
    search->state = search->kernels->open(owner, &search->problem);
    return agree(context);
}

/* Collective. Ghosts that do not fit wait for the next round. */
static void exchange_improved_ghosts(sssp_search *search, int64_t wanted_capacity)
{
    int64_t capacity = LESSER(wanted_capacity, search->buffer_capacity);
    if (capacity == 0)
        return;
    search->kernels->pack(search->state, capacity);
    exchange_buffers(search, capacity);
    search->kernels->unpack(search->state, capacity);
}

static void report(const sssp_search *search)
{
    search->kernels->report(search->state);
    if (search->relay)
        hubs_report(search->context, &search->problem, &search->relay->hubs);
}

/* Collective. Queues rounds on the device. The host neither waits for them nor reads their
 * summaries. */
static void queue_rounds(sssp_search *search)
{
    hlg_context *context = search->context;
    for (int round = 1; round < ROUNDS_PER_SYNC; round++, context->measures.rounds++) {
        search->kernels->advance(search->state);
        if (context->ranks == 1)
            continue;
        report(search);
        context->transport->reduce_min(context, search->problem.summary, ROUND_WORDS);
        exchange_improved_ghosts(search, QUEUED_ROUND_CAPACITY);
    }
}

/* Collective. One reduction finds the next window, the size of the exchange, whether the search is
 * over, and whether any rank has failed. */
static hlg_status reduce_round(sssp_search *search, int64_t *summary)
{
    hlg_context *context = search->context;
    size_t bytes = ROUND_WORDS * sizeof *summary;
    report(search);
    context->device->download(context, summary, search->problem.summary, bytes);
    TRY(agree_on_minima(context, summary, ROUND_WORDS));
    if (context->ranks > 1)
        context->device->upload(context, search->problem.summary, summary, bytes);
    return HLG_OK;
}

hlg_status search_resume(sssp_search *search)
{
    hlg_context *context = search->context;
    const double despite_rounding = 1 - 1e-9; /* A bucket's start is not exact. */
    const double horizon = search->limits.band.horizon;
    const double skipped_from = fmin(horizon, nextafter(search->limits.cutoff, INFINITY));
    int64_t *summary = search->summary;
    bool may_run_ahead = can_run_ahead(context) && !search->problem.taken;
    /* A single GPU finishes a small search in its first round, so none is queued before that. */
    bool runs_ahead = may_run_ahead && context->ranks > 1;
    search->kernels->set_limits(search->state, &search->limits);
    do {
        exchange_improved_ghosts(search, -summary[ROUND_BACKLOG]);
        double least = double_of(summary[ROUND_LEAST_PENDING]);
        double hub_bound = nextafter(least + search->problem.base_width / 2, INFINITY);
        if (search->problem.hub_degree < INT64_MAX &&
            double_of(summary[ROUND_LEAST_HUB]) < hub_bound)
            TRY(relay_hubs(search->relay, hub_bound, skipped_from));
        else if (runs_ahead && -summary[ROUND_BACKLOG] <= QUEUED_ROUND_CAPACITY)
            queue_rounds(search);
        show_progress(context, "shortest paths: settled up to distance %g", least);
        search->kernels->advance(search->state);
        if (search->problem.taken)
            TRY(relay_taken_rows(search->relay, skipped_from));
        context->measures.rounds++;
        TRY(reduce_round(search, summary));
        search->least_pending = despite_rounding * double_of(summary[ROUND_LEAST_PENDING]);
        runs_ahead = may_run_ahead;
    } while (search->least_pending < horizon && !summary[ROUND_PAUSED]);
    return context->device->is_host ? HLG_OK : agree(context); /* The last upload may fail. */
}

void search_start(sssp_search *search, bool settled, search_limits limits)
{
    search->limits = limits;
    memset(search->summary, 0, sizeof search->summary);
    search->kernels->start(search->state, settled);
    search->kernels->set_limits(search->state, &limits);
}

hlg_status search_settle(sssp_search *search)
{
    search_start(search, false, no_limits());
    search->kernels->seed(search->state, NULL, search->problem.graph.rows, 0);
    return search_resume(search);
}
