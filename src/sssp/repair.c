/* Repair: find the damage, give each damaged vertex the best offer of its sound neighbours, and run
 * the ordinary search from there and from the arcs that got cheaper. That search ends in the same
 * bits from any upper bounds, so the result is that of a fresh solve.
 *
 * Loose arcs are few, and the host follows them itself between the kernels' steps. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "core/device.h"

typedef struct repair {
    hlg_sssp *sssp;
    hlg_context *context;
    sssp_engine *engine;
    const repair_kernels *kernels;
    damage_tally tally; /* As last seen. */
    pool scratch;

    /* For the loose arcs' ends: tail, head, tail, head, ... */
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
    int64_t ends = 2 * sssp->loose.count;
    if (ends > 0) {
        job.labels = TAKE(&job.scratch, int64_t, ends);
        job.owned_ends = TAKE(&job.scratch, local_index, ends);
        job.words = TAKE(&job.scratch, int64_t, ends);
        job.messages = TAKE(&job.scratch, sssp_message, ends / 2);
    }
    return job;
}

static void run_pass(const repair *job, damage_pass pass, damage_items items)
{
    job->kernels->run_pass(job->context, pass, &job->engine->damage, items);
}

static global_index loose_end(const hlg_sssp *sssp, int64_t end)
{
    const loose_arc *arc = (const loose_arc *)sssp->loose.items + end / 2;
    return end % 2 ? arc->head : arc->tail;
}

/* Collective. Tells every rank the distances, marks included, at the ends of the loose arcs. */
static hlg_status read_loose_ends(repair *job)
{
    hlg_context *context = job->context;
    sssp_engine *engine = job->engine;
    int64_t ends = 2 * job->sssp->loose.count;
    int64_t owned = 0;
    TRY(agree(context));
    for (int64_t end = 0; end < ends; end++)
        if (graph_owns(engine->graph, loose_end(job->sssp, end)))
            job->owned_ends[owned++] =
                (local_index)(loose_end(job->sssp, end) - engine->graph->layout.first);
    void *found = landing_reserve(&engine->memory, &engine->words, ends, sizeof(int64_t));
    context->device->gather(context, found, engine->search.problem.distances,
                            landing_upload(&engine->memory, &engine->indices, job->owned_ends,
                                           owned, sizeof(local_index)),
                            owned);
    context->device->download(context, job->words, found, (size_t)owned * sizeof(int64_t));
    TRY(agree(context));
    for (int64_t end = 0, next = 0; end < ends; end++)
        job->labels[end] =
            graph_owns(engine->graph, loose_end(job->sssp, end)) ? job->words[next++] : INT64_MAX;
    minima_over_ranks(context, job->labels, ends);
    return HLG_OK;
}

/* Collective. Withdraws the offers of loose arcs that got dearer, or whose tails are damaged. */
static hlg_status doubt_loose_arcs(repair *job)
{
    sssp_engine *engine = job->engine;
    const loose_arc *arcs = job->sssp->loose.items;
    if (job->sssp->loose.count == 0)
        return HLG_OK;
    TRY(read_loose_ends(job));
    int64_t count = 0;
    for (int64_t i = 0; i < job->sssp->loose.count; i++)
        if (graph_owns(engine->graph, arcs[i].head) &&
            (job->labels[2 * i] < 0 || arcs[i].weight > arcs[i].before))
            job->messages[count++] =
                message_of((local_index)(arcs[i].head - engine->graph->layout.first),
                           double_of(job->labels[2 * i] & INT64_MAX) + arcs[i].before);
    const sssp_message *messages =
        landing_upload(&engine->memory, &engine->words, job->messages, count, sizeof *messages);
    run_pass(job, DAMAGE_HEAR_WITHDRAWALS, (damage_items){.count = count, .messages = messages});
    return HLG_OK;
}

/* Collective. Searches on from the heads of loose arcs, for as long as any offers a shorter path.
 */
static hlg_status relax_loose_arcs(repair *job)
{
    sssp_engine *engine = job->engine;
    sssp_search *search = &engine->search;
    const loose_arc *arcs = job->sssp->loose.items;
    while (job->sssp->loose.count > 0) {
        TRY(read_loose_ends(job));
        bool any = false;
        int64_t count = 0;
        for (int64_t i = 0; i < job->sssp->loose.count; i++) {
            int64_t offer = bits_of(double_of(job->labels[2 * i]) + arcs[i].weight);
            any |= offer < job->labels[2 * i + 1];
            if (offer >= job->labels[2 * i + 1] || !graph_owns(engine->graph, arcs[i].head))
                continue;
            job->owned_ends[count] = (local_index)(arcs[i].head - engine->graph->layout.first);
            job->words[count++] = offer;
        }
        if (!any)
            break;
        const local_index *heads = landing_upload(&engine->memory, &engine->indices,
                                                  job->owned_ends, count, sizeof *heads);
        job->context->device->scatter_min(
            job->context, search->problem.distances, heads,
            landing_upload(&engine->memory, &engine->words, job->words, count, sizeof(int64_t)),
            count);
        search->kernels->start(search->state, true);
        search->kernels->seed(search->state, heads, count, 0);
        TRY(search_resume(search));
    }
    return HLG_OK;
}

/* Collective. Tells the other ranks of the damaged columns from `first` on, and hears of theirs. */
static hlg_status share_damage(repair *job, damage_pass posting, int64_t first)
{
    hlg_context *context = job->context;
    const halo *ghosts = &job->engine->graph->layout.halo;
    const damage_problem *damage = &job->engine->damage;
    bool recalling = posting == DAMAGE_POST_RECALLS;
    exchange *plan = recalling ? &job->engine->recalls : &job->engine->withdrawals;
    const int64_t *out_starts = recalling ? ghosts->boundary_starts : ghosts->ghost_starts;
    const int64_t *in_starts = recalling ? ghosts->ghost_starts : ghosts->boundary_starts;
    sssp_message *inbox = recalling ? damage->ghost_mail : damage->boundary_mail;
    int64_t *sent = job->engine->box_counts;
    int64_t *received = sent + context->ranks;
    if (context->ranks == 1)
        return HLG_OK;

    context->device->fill(context, damage->box_counts, context->ranks, 0);
    run_pass(job, posting, (damage_items){.first = first, .count = job->tally.listed - first});
    context->device->download(context, sent, damage->box_counts,
                              (size_t)context->ranks * sizeof *sent);
    TRY(agree(context));
    all_to_all(context, sent, received, sizeof *sent);
    for (int rank = 0; rank < context->ranks; rank++) {
        size_t size = sizeof *inbox;
        plan->sends[rank] = (extent){(size_t)out_starts[rank] * size, (size_t)sent[rank] * size};
        plan->receives[rank] =
            (extent){(size_t)in_starts[rank] * size, (size_t)received[rank] * size};
    }
    exchange_device(context, plan, recalling ? damage->boundary_mail : damage->ghost_mail, inbox);
    for (int rank = 0; rank < context->ranks; rank++)
        run_pass(job, recalling ? DAMAGE_HEAR_RECALLS : DAMAGE_HEAR_WITHDRAWALS,
                 (damage_items){.first = ghosts->owned + in_starts[rank],
                                .count = received[rank],
                                .messages = inbox + in_starts[rank]});
    context->device->download(context, &job->tally, damage->tally, sizeof job->tally);
    return HLG_OK;
}

/* Collective. *hopeless tells that the damage is so wide that a fresh solve is quicker. */
static hlg_status find_damage(repair *job, bool *hopeless)
{
    hlg_context *context = job->context;
    const damage_problem *damage = &job->engine->damage;
    for (int64_t shared = 0;;) {
        TRY(doubt_loose_arcs(job));
        job->kernels->spread(context, damage);
        context->device->download(context, &job->tally, damage->tally, sizeof job->tally);
        int64_t listed = job->tally.listed;
        enum { AFFORDABLE, COMPLETE };
        int64_t news[] = {job->tally.work <= damage->most_work,
                          listed == shared && job->tally.spread == listed};
        TRY(agree_on_minima(context, news, COUNT_OF(news)));
        *hopeless = !news[AFFORDABLE];
        if (*hopeless)
            return HLG_OK;
        if (news[COMPLETE])
            return share_damage(job, DAMAGE_POST_RECALLS, 0);
        TRY(share_damage(job, DAMAGE_POST_WITHDRAWALS, shared));
        shared = listed;
    }
}

static hlg_status search_from_sources(repair *job)
{
    sssp_search *search = &job->engine->search;
    job->context->device->fill(job->context, search->problem.distances,
                               search->problem.graph.columns, UNREACHED_BITS);
    zero_at_sources(job->sssp, search->problem.distances);
    TRY(settle_from_sources(job->engine));
    return relax_loose_arcs(job);
}

hlg_status solve_afresh(hlg_sssp *sssp)
{
    repair job = repair_open(sssp);
    hlg_status status = search_from_sources(&job);
    pool_close(&job.scratch);
    return status;
}

static hlg_status search_from_damage(repair *job, const arc_edit *edits, int64_t count)
{
    sssp_engine *engine = job->engine;
    sssp_search *search = &engine->search;
    local_index *tails = TAKE(&job->scratch, local_index, count);
    int64_t cheaper = 0;
    for (int64_t i = 0; tails && i < count; i++)
        if (edits[i].after < edits[i].before &&
            (cheaper == 0 || tails[cheaper - 1] != edits[i].tail))
            tails[cheaper++] = (local_index)edits[i].tail;

    run_pass(job, DAMAGE_RESEED, (damage_items){.count = job->tally.listed});
    run_pass(job, DAMAGE_UNMARK, (damage_items){.count = job->tally.listed});
    search->kernels->start(search->state, true);
    search->kernels->seed(search->state, engine->damage.damaged, job->tally.listed, 0);
    search->kernels->seed(
        search->state,
        landing_upload(&engine->memory, &engine->indices, tails, cheaper, sizeof *tails), cheaper,
        0);
    job->context->device->wait(job->context);
    TRY(search_resume(search));
    return relax_loose_arcs(job);
}

static hlg_status run_repair(repair *job, arc_edit *edits, int64_t count)
{
    hlg_context *context = job->context;
    sssp_engine *engine = job->engine;
    damage_items items = {.count = count};
    items.edits = landing_upload(&engine->memory, &engine->edits, edits, count, sizeof *edits);
    run_pass(job, DAMAGE_STORE_WEIGHTS, items);
    if (!job->sssp->solved) {
        context->device->wait(context);
        return agree(context);
    }
    engine->damage.sources = job->sssp->device_sources;
    engine->damage.source_count = job->sssp->source_count;
    context->device->upload(context, engine->damage.tally, &job->tally, sizeof job->tally);
    run_pass(job, DAMAGE_DOUBT_HEADS, items);
    bool hopeless = false;
    TRY(find_damage(job, &hopeless));
    return hopeless ? search_from_sources(job) : search_from_damage(job, edits, count);
}

hlg_status repair_distances(hlg_sssp *sssp, arc_edit *edits, int64_t count)
{
    repair job = repair_open(sssp);
    hlg_status status = run_repair(&job, edits, count);
    pool_close(&job.scratch);
    sssp->solved &= status == HLG_OK;
    loose_arc *loose = sssp->loose.items;
    for (int64_t i = 0; i < sssp->loose.count; i++)
        loose[i].before = loose[i].weight;
    return status;
}
