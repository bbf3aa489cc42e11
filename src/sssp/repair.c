/* Repairing the distances after arcs have changed (after Ramalingam and Reps, 1996):
 *
 *     1. Mark the affected vertices: those whose distances relied on an arc whose weight has
 *        increased. affected_math.h gives the rule. For each affected ghost, a rank sends the owner
 *        a withdrawal of the distance that it had sent.
 *     2. For each affected vertex, its owner requests that the other ranks send their distances to
 *        it again.
 *     3. Reset each affected vertex to its least distance through an unaffected vertex.
 *     4. Run the ordinary search from the affected vertices, and from the tails of the arcs whose
 *        weights have decreased.
 *
 * That search ends in the same bits from any upper bounds, so the result is that of a fresh solve.
 * If step 1 examines more than about half of a rank's arcs, a fresh solve is run instead.
 *
 * Pending arcs, the insertions that are not yet in the rows, are few. The host follows them itself
 * between the kernels' steps. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "core/device.h"

typedef struct repair {
    hlg_sssp *sssp;
    hlg_context *context;
    sssp_engine *engine;
    const repair_kernels *kernels;
    affected_counts counts; /* The host's copy, as last downloaded. */
    pool scratch;

    /* Work arrays for the pending arcs. `labels` holds the bits of the distances at their ends, in
     * the order tail, head, tail, head, ... */
    int64_t *labels;
    local_index *owned_ends;
    int64_t *words;
    sssp_message *messages;
} repair;

static repair repair_open(hlg_sssp *sssp)
{
    hlg_context *context = sssp->context;
    repair job = {
        .sssp = sssp, .context = context, .engine = sssp->engine, .scratch = pool_open(context)};
    job.kernels = context->backend->repair;
    int64_t ends = 2 * sssp->pending.count;
    if (ends > 0) {
        job.labels = TAKE(&job.scratch, int64_t, ends);
        job.owned_ends = TAKE(&job.scratch, local_index, ends);
        job.words = TAKE(&job.scratch, int64_t, ends);
        job.messages = TAKE(&job.scratch, sssp_message, ends / 2);
    }
    return job;
}

static void run_pass(const repair *job, repair_pass pass, repair_items items)
{
    job->kernels->run_pass(job->context, pass, &job->engine->affected, items);
}

static global_index pending_end(const hlg_sssp *sssp, int64_t end)
{
    const pending_arc *arc = (const pending_arc *)sssp->pending.items + end / 2;
    return end % 2 ? arc->head : arc->tail;
}

/* Collective. Gives every rank the distances, marks included, at the ends of the pending arcs. */
static hlg_status read_pending_ends(repair *job)
{
    hlg_context *context = job->context;
    sssp_engine *engine = job->engine;
    int64_t ends = 2 * job->sssp->pending.count;
    int64_t owned = 0;
    TRY(agree(context));
    for (int64_t end = 0; end < ends; end++)
        if (graph_owns(engine->graph, pending_end(job->sssp, end)))
            job->owned_ends[owned++] =
                (local_index)(pending_end(job->sssp, end) - engine->graph->layout.first);
    void *found = staging_reserve(&engine->memory, &engine->words, ends, sizeof(int64_t));
    context->device->gather(context, found, engine->search.problem.distances,
                            staging_upload(&engine->memory, &engine->indices, job->owned_ends,
                                           owned, sizeof(local_index)),
                            owned);
    context->device->download(context, job->words, found, (size_t)owned * sizeof(int64_t));
    TRY(agree(context));
    for (int64_t end = 0, next = 0; end < ends; end++)
        job->labels[end] =
            graph_owns(engine->graph, pending_end(job->sssp, end)) ? job->words[next++] : INT64_MAX;
    minima_over_ranks(context, job->labels, ends);
    return HLG_OK;
}

/* Collective. Withdraws the distances given by pending arcs whose weights have increased, or whose
 * tails are affected. */
static hlg_status withdraw_pending_arcs(repair *job)
{
    sssp_engine *engine = job->engine;
    const pending_arc *arcs = job->sssp->pending.items;
    if (job->sssp->pending.count == 0)
        return HLG_OK;
    TRY(read_pending_ends(job));
    int64_t count = 0;
    for (int64_t i = 0; i < job->sssp->pending.count; i++)
        if (graph_owns(engine->graph, arcs[i].head) &&
            (job->labels[2 * i] < 0 || arcs[i].weight > arcs[i].before))
            job->messages[count++] =
                message_of((local_index)(arcs[i].head - engine->graph->layout.first),
                           double_of(job->labels[2 * i] & INT64_MAX) + arcs[i].before);
    const sssp_message *messages =
        staging_upload(&engine->memory, &engine->words, job->messages, count, sizeof *messages);
    run_pass(job, REPAIR_RECEIVE_WITHDRAWALS, (repair_items){.count = count, .messages = messages});
    return HLG_OK;
}

/* Collective. Relaxes the pending arcs and resumes the search from their heads, until none of them
 * gives a shorter path. */
static hlg_status relax_pending_arcs(repair *job)
{
    sssp_engine *engine = job->engine;
    sssp_search *search = &engine->search;
    const pending_arc *arcs = job->sssp->pending.items;
    while (job->sssp->pending.count > 0) {
        TRY(read_pending_ends(job));
        bool any = false;
        int64_t count = 0;
        for (int64_t i = 0; i < job->sssp->pending.count; i++) {
            int64_t tentative = bits_of(double_of(job->labels[2 * i]) + arcs[i].weight);
            any |= tentative < job->labels[2 * i + 1];
            if (tentative >= job->labels[2 * i + 1] || !graph_owns(engine->graph, arcs[i].head))
                continue;
            job->owned_ends[count] = (local_index)(arcs[i].head - engine->graph->layout.first);
            job->words[count++] = tentative;
        }
        if (!any)
            break;
        const local_index *heads = staging_upload(&engine->memory, &engine->indices,
                                                  job->owned_ends, count, sizeof *heads);
        job->context->device->scatter_min(
            job->context, search->problem.distances, heads,
            staging_upload(&engine->memory, &engine->words, job->words, count, sizeof(int64_t)),
            count);
        search->kernels->start(search->state, true);
        search->kernels->seed(search->state, heads, count, 0);
        TRY(search_resume(search));
    }
    return HLG_OK;
}

/* Collective. Sends withdrawals or requests for the affected columns from `first` on, and applies
 * those that the other ranks send. */
static hlg_status exchange_affected(repair *job, repair_pass send_pass, int64_t first)
{
    hlg_context *context = job->context;
    const halo *ghosts = &job->engine->graph->layout.halo;
    const affected_problem *affected = &job->engine->affected;
    bool requesting = send_pass == REPAIR_SEND_REQUESTS;
    exchange_plan *plan = requesting ? &job->engine->requests : &job->engine->withdrawals;
    const int64_t *out_starts = requesting ? ghosts->boundary_starts : ghosts->ghost_starts;
    const int64_t *in_starts = requesting ? ghosts->ghost_starts : ghosts->boundary_starts;
    sssp_message *receive_buffer =
        requesting ? affected->ghost_messages : affected->boundary_messages;
    int64_t *sent = job->engine->message_counts;
    int64_t *received = sent + context->ranks;
    if (context->ranks == 1)
        return HLG_OK;

    context->device->fill(context, affected->message_counts, context->ranks, 0);
    run_pass(job, send_pass, (repair_items){.first = first, .count = job->counts.listed - first});
    context->device->download(context, sent, affected->message_counts,
                              (size_t)context->ranks * sizeof *sent);
    TRY(agree(context));
    all_to_all(context, sent, received, sizeof *sent);
    for (int rank = 0; rank < context->ranks; rank++) {
        size_t size = sizeof *receive_buffer;
        plan->sends[rank] = (extent){(size_t)out_starts[rank] * size, (size_t)sent[rank] * size};
        plan->receives[rank] =
            (extent){(size_t)in_starts[rank] * size, (size_t)received[rank] * size};
    }
    exchange_device(context, plan,
                    requesting ? affected->boundary_messages : affected->ghost_messages,
                    receive_buffer);
    for (int rank = 0; rank < context->ranks; rank++)
        run_pass(job, requesting ? REPAIR_RECEIVE_REQUESTS : REPAIR_RECEIVE_WITHDRAWALS,
                 (repair_items){.first = ghosts->owned + in_starts[rank],
                                .count = received[rank],
                                .messages = receive_buffer + in_starts[rank]});
    context->device->download(context, &job->counts, affected->counts, sizeof job->counts);
    return HLG_OK;
}

/* Collective. Sets *is_too_wide if so many vertices are affected that a fresh solve is quicker. */
static hlg_status find_affected(repair *job, bool *is_too_wide)
{
    hlg_context *context = job->context;
    const affected_problem *affected = &job->engine->affected;
    for (int64_t shared = 0;;) {
        TRY(withdraw_pending_arcs(job));
        job->kernels->propagate(context, affected);
        context->device->download(context, &job->counts, affected->counts, sizeof job->counts);
        int64_t listed = job->counts.listed;
        enum { AFFORDABLE, COMPLETE };
        int64_t minima[] = {job->counts.work <= affected->most_work,
                            listed == shared && job->counts.followed == listed};
        TRY(agree_on_minima(context, minima, COUNT_OF(minima)));
        *is_too_wide = !minima[AFFORDABLE];
        if (*is_too_wide)
            return HLG_OK;
        if (minima[COMPLETE])
            return exchange_affected(job, REPAIR_SEND_REQUESTS, 0);
        TRY(exchange_affected(job, REPAIR_SEND_WITHDRAWALS, shared));
        shared = listed;
    }
}

static hlg_status search_from_sources(repair *job)
{
    sssp_search *search = &job->engine->search;
    job->context->device->fill(job->context, search->problem.distances,
                               search->problem.graph.columns, UNREACHED_BITS);
    sssp_zero_at_sources(job->sssp, search->problem.distances);
    TRY(horizon_search(job->engine));
    return relax_pending_arcs(job);
}

hlg_status sssp_solve_afresh(hlg_sssp *sssp)
{
    repair job = repair_open(sssp);
    hlg_status status = search_from_sources(&job);
    pool_close(&job.scratch);
    return status;
}

static hlg_status search_from_affected(repair *job, const arc_edit *edits, int64_t count)
{
    sssp_engine *engine = job->engine;
    sssp_search *search = &engine->search;
    local_index *tails = TAKE(&job->scratch, local_index, count);
    int64_t decreased = 0;
    for (int64_t i = 0; tails && i < count; i++)
        if (edits[i].after < edits[i].before &&
            (decreased == 0 || tails[decreased - 1] != edits[i].tail))
            tails[decreased++] = (local_index)edits[i].tail;

    run_pass(job, REPAIR_RESEED, (repair_items){.count = job->counts.listed});
    run_pass(job, REPAIR_UNMARK, (repair_items){.count = job->counts.listed});
    search->kernels->start(search->state, true);
    search->kernels->seed(search->state, engine->affected.affected_columns, job->counts.listed, 0);
    search->kernels->seed(
        search->state,
        staging_upload(&engine->memory, &engine->indices, tails, decreased, sizeof *tails),
        decreased, 0);
    job->context->device->wait(job->context);
    TRY(search_resume(search));
    return relax_pending_arcs(job);
}

static hlg_status run_repair(repair *job, arc_edit *edits, int64_t count)
{
    hlg_context *context = job->context;
    sssp_engine *engine = job->engine;
    repair_items items = {.count = count};
    items.edits = staging_upload(&engine->memory, &engine->edits, edits, count, sizeof *edits);
    run_pass(job, REPAIR_STORE_WEIGHTS, items);
    if (!job->sssp->solved) {
        context->device->wait(context);
        return agree(context);
    }
    engine->affected.sources = job->sssp->device_sources;
    engine->affected.source_count = job->sssp->source_count;
    context->device->upload(context, engine->affected.counts, &job->counts, sizeof job->counts);
    run_pass(job, REPAIR_TEST_HEADS, items);
    bool is_too_wide = false;
    TRY(find_affected(job, &is_too_wide));
    return is_too_wide ? search_from_sources(job) : search_from_affected(job, edits, count);
}

hlg_status sssp_repair(hlg_sssp *sssp, arc_edit *edits, int64_t count)
{
    repair job = repair_open(sssp);
    hlg_status status = run_repair(&job, edits, count);
    pool_close(&job.scratch);
    sssp->solved &= status == HLG_OK;
    pending_arc *pending = sssp->pending.items;
    for (int64_t i = 0; i < sssp->pending.count; i++)
        pending[i].before = pending[i].weight;
    return status;
}
