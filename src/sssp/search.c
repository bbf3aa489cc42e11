#include "sssp/search.h"

#include <math.h>

#include "comm/collective.h"
#include "core/device.h"

enum {
    /* On a GPU the host queues this many rounds before it waits to see whether any work is left.
     * A round with nothing to do costs a few microseconds, a wait some tens. */
    ROUNDS_PER_LOOK = 16,
    /* Unseen rounds send boxes of a fixed size. At 12 KiB they cost little more than empty ones. */
    UNSEEN_CAPACITY = 1024,
    /* However many ranks there are, few are neighbours when the partition is good. */
    MOST_BOXES = 64,
    /* So many messages make a multiple of MESSAGE_ALIGNMENT bytes. */
    ALIGNED_MESSAGES = 4,
};

/* A box for each rank with which any vertices are shared: a header, and room for them. */
static int64_t *lay_out_boxes(pool *owner, const int64_t *shared_starts, int64_t capacity)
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

static void open_mail(pool *owner, const halo *ghosts, sssp_search *search)
{
    hlg_context *context = owner->context;
    sssp_problem *problem = &search->problem;
    int ranks = context->ranks;
    search->box_capacity = divide_up(context->tuning.mailbox_records, LESSER(ranks, MOST_BOXES));
    search->outbox_starts = lay_out_boxes(owner, ghosts->ghost_starts, search->box_capacity);
    search->inbox_starts = lay_out_boxes(owner, ghosts->boundary_starts, search->box_capacity);
    if (!search->inbox_starts)
        return;

    problem->ghost_starts = pool_to_device(owner, ghosts->ghost_starts, ranks + 1, sizeof(int64_t));
    problem->ghost_origin =
        pool_to_device(owner, ghosts->ghost_origin, ghosts->ghosts, sizeof(local_index));
    problem->outbox_starts =
        pool_to_device(owner, search->outbox_starts, ranks + 1, sizeof(int64_t));
    problem->inbox_starts = pool_to_device(owner, search->inbox_starts, ranks + 1, sizeof(int64_t));
    problem->outbox = TAKE_DEVICE_ZEROED(owner, sssp_message, search->outbox_starts[ranks]);
    problem->inbox = TAKE_DEVICE_ZEROED(owner, sssp_message, search->inbox_starts[ranks]);
    search->mail =
        exchange_open_aligned(owner, (size_t)search->outbox_starts[ranks] * sizeof(sssp_message),
                              (size_t)search->inbox_starts[ranks] * sizeof(sssp_message));
}

static void size_boxes(extent *extents, const int64_t *starts, int ranks, int64_t capacity)
{
    extents_from_starts(extents, starts, ranks, sizeof(sssp_message));
    for (int rank = 0; rank < ranks; rank++)
        extents[rank].bytes =
            LESSER(extents[rank].bytes, (size_t)(1 + capacity) * sizeof(sssp_message));
}

/* Collective. */
static void exchange_boxes(sssp_search *search, int64_t capacity)
{
    hlg_context *context = search->context;
    size_boxes(search->mail.sends, search->outbox_starts, context->ranks, capacity);
    size_boxes(search->mail.receives, search->inbox_starts, context->ranks, capacity);
    exchange_device(context, &search->mail, search->problem.outbox, search->problem.inbox);
}

hlg_status search_open(pool *owner, const csr *graph, const halo *ghosts, double *distances,
                       double base_width, sssp_search *search)
{
    hlg_context *context = owner->context;
    *search = (sssp_search){
        .context = context,
        .kernels = context->backend->sssp,
        .problem = {.graph = *graph, .base_width = base_width, .ranks = context->ranks},
    };
    search->problem.distances = distances;
    search->problem.ceilings = TAKE_DEVICE(owner, uint8_t, graph->columns);
    search->problem.tally = TAKE_DEVICE(owner, int64_t, TALLY_WORDS);
    open_mail(owner, ghosts, search);
    search->state = search->kernels->open(owner, &search->problem);
    return agree(context);
}

/* Collective. Ghosts that do not fit wait for the next round. */
static void exchange_improved_ghosts(sssp_search *search, int64_t wanted_capacity)
{
    int64_t capacity = LESSER(wanted_capacity, search->box_capacity);
    if (capacity == 0)
        return;
    search->kernels->pack(search->state, capacity);
    exchange_boxes(search, capacity);
    search->kernels->unpack(search->state, capacity);
}

/* Collective. Rounds that stay on the device: the host neither waits nor learns how they went. */
static void run_unseen_rounds(sssp_search *search)
{
    hlg_context *context = search->context;
    for (int round = 1; round < ROUNDS_PER_LOOK; round++, context->measures.rounds++) {
        search->kernels->advance(search->state);
        if (context->ranks == 1)
            continue;
        search->kernels->report(search->state);
        context->transport->reduce_min(context, search->problem.tally, TALLY_WORDS);
        exchange_improved_ghosts(search, UNSEEN_CAPACITY);
    }
}

/* Collective. One reduction finds the next window, the size of the exchange, whether the search is
 * over, and whether any rank has failed. */
static hlg_status look_at_tally(sssp_search *search, int64_t *tally)
{
    hlg_context *context = search->context;
    size_t bytes = TALLY_WORDS * sizeof *tally;
    search->kernels->report(search->state);
    context->device->download(context, tally, search->problem.tally, bytes);
    TRY(agree_on_minima(context, tally, TALLY_WORDS));
    if (context->ranks > 1)
        context->device->upload(context, search->problem.tally, tally, bytes);
    return HLG_OK;
}

/* Collective. */
static hlg_status run_rounds(sssp_search *search, double until)
{
    hlg_context *context = search->context;
    bool runs_ahead = can_run_ahead(context);
    int64_t tally[TALLY_WORDS] = {0};
    const double despite_rounding = 1 - 1e-9; /* A bucket's start is not exact. */
    for (search->pending = 0; search->pending < until && !tally[TALLY_PAUSED];) {
        exchange_improved_ghosts(search, -tally[TALLY_BACKLOG]);
        if (runs_ahead && -tally[TALLY_BACKLOG] <= UNSEEN_CAPACITY)
            run_unseen_rounds(search);
        show_progress(context, "shortest paths: settled up to distance %g",
                      double_of(tally[TALLY_PENDING]));
        search->kernels->advance(search->state);
        context->measures.rounds++;
        TRY(look_at_tally(search, tally));
        search->pending = despite_rounding * double_of(tally[TALLY_PENDING]);
    }
    return context->device->is_host ? HLG_OK : agree(context); /* The last upload may fail. */
}

hlg_status search_resume(sssp_search *search)
{
    return run_rounds(search, INFINITY);
}

hlg_status search_restrained(sssp_search *search, int64_t allowance, distance_band band)
{
    search->kernels->restrain(search->state, allowance, band);
    return run_rounds(search, band.bound);
}

hlg_status search_settle(sssp_search *search)
{
    search->kernels->start(search->state, false);
    search->kernels->seed(search->state, NULL, search->problem.graph.rows, 0);
    return search_resume(search);
}
