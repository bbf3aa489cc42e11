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
 * A cutoff changes nothing in this, if a distance past it counts as infinite. But the cutoff that
 * targets imply may rise, so such a query is solved afresh. So is one that stayed local.
 *
 * pending.c follows the insertions that are not yet in the rows. */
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
} repair;

static void run_pass(const repair *job, repair_pass pass, repair_items items)
{
    job->kernels->run_pass(job->context, pass, &job->engine->affected, items);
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
        TRY(pending_withdraw(job->sssp));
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
    search_start(search, true, query_limits(job->sssp));
    search->kernels->seed(search->state, engine->affected.affected_columns, job->counts.listed, 0);
    search->kernels->seed(
        search->state,
        staging_upload(&engine->memory, &engine->indices, tails, decreased, sizeof *tails),
        decreased, 0);
    job->context->device->wait(job->context);
    return search_in_steps(job->sssp, NO_PAUSE);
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
    if (job->sssp->target_count > 0 || engine->is_local)
        return sssp_solve_afresh(job->sssp);
    engine->affected.cutoff = job->sssp->cutoff;
    engine->affected.sources = job->sssp->sources.rows;
    engine->affected.source_count = job->sssp->sources.count;
    context->device->upload(context, engine->affected.counts, &job->counts, sizeof job->counts);
    run_pass(job, REPAIR_TEST_HEADS, items);
    bool is_too_wide = false;
    TRY(find_affected(job, &is_too_wide));
    return is_too_wide ? sssp_solve_afresh(job->sssp) : search_from_affected(job, edits, count);
}

hlg_status sssp_repair(hlg_sssp *sssp, arc_edit *edits, int64_t count)
{
    repair job = {.sssp = sssp,
                  .context = sssp->context,
                  .engine = sssp->engine,
                  .kernels = sssp->context->backend->repair,
                  .scratch = pool_open(sssp->context)};
    hlg_status status = run_repair(&job, edits, count);
    pool_close(&job.scratch);
    sssp->solved &= status == HLG_OK;
    pending_arc *pending = sssp->pending.items;
    for (int64_t i = 0; i < sssp->pending.count; i++)
        pending[i].before = pending[i].weight;
    return status;
}
