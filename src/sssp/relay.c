/* Without a ghost there is nowhere to gather the relaxations of a vertex, so each is sent to the
 * owner as it arises. A small cache drops most of those that cannot be improvements. A rank's state
 * then depends only on its own rows. */
#include "sssp/relay.h"

#include "comm/collective.h"

enum { LEAST_CACHE_BITS = 10 };

/* The whole cache has a slot for every two to four rows. */
static int cache_bits(const sssp_problem *problem)
{
    return GREATER(bit_width((uint64_t)problem->graph.rows) - 2, LEAST_CACHE_BITS);
}

static void post_relaxations(void *user, const outbox *box, pass_range arcs)
{
    relay *opened = user;
    opened->job.box = *box;
    if (opened->context->device->is_host)
        cpu_post_relaxations(opened->context, arcs, &opened->job);
    else
        run_post_relaxation(opened->context, arcs, &opened->job);
}

static void take_relaxations(void *user, void *records, int64_t count)
{
    const relay *opened = user;
    opened->context->backend->sssp->receive(opened->kernel_state, records, count);
}

hlg_status relay_open(pool *owner, const hlg_graph *graph, const sssp_problem *problem,
                      void *kernel_state, relay *opened)
{
    hlg_context *context = owner->context;
    *opened = (relay){.context = context,
                      .problem = problem,
                      .kernel_state = kernel_state,
                      .job = {.first = problem->first, .distances = problem->distances}};
    if (problem->hub_degree < INT64_MAX)
        TRY(hubs_split(owner, graph, problem, &opened->hubs));
    if (problem->taken)
        opened->job.sent.slots = TAKE_DEVICE(owner, uint64_t, INT64_C(1) << cache_bits(problem));
    TRY(arc_sender_open(context, &opened->sender, graph->layout.starts, sizeof(relaxation),
                        problem->taken ? problem->graph.arcs : opened->hubs.parts.arcs));
    opened->sender.to_owners.on_arrival = take_relaxations;
    opened->sender.to_owners.user = opened;
    return HLG_OK;
}

void relay_close(relay *opened)
{
    arc_sender_close(&opened->sender);
}

void relay_start(relay *opened, double least)
{
    hlg_context *context = opened->context;
    hubs_forget(context, &opened->hubs, least);
    context->device->fill(context, opened->sender.box.count, 1, 0); /* A search may have failed. */
    if (opened->problem->taken)
        context->device->fill(context, opened->problem->taken_count, 1, 0);
}

void relay_empty_cache(relay *opened, bool is_local)
{
    sent_cache *sent = &opened->job.sent;
    if (!sent->slots)
        return;
    sent->bits = is_local ? LEAST_CACHE_BITS : cache_bits(opened->problem);
    opened->context->device->fill(opened->context, sent->slots, INT64_C(1) << sent->bits, -1);
}

hlg_status relay_taken_rows(relay *opened, double horizon)
{
    hlg_context *context = opened->context;
    const sssp_problem *problem = opened->problem;
    int64_t count = download_word(context, problem->taken_count);
    context->device->fill(context, problem->taken_count, 1, 0);
    opened->job.tail_distances = problem->distances;
    opened->job.horizon = horizon;
    return send_along_arcs(&opened->sender, &problem->graph, problem->taken, count,
                           post_relaxations);
}

hlg_status relay_hubs(relay *opened, double bound, double horizon)
{
    const hub_set *hubs = &opened->hubs;
    int64_t count = hubs_take_due(opened->context, opened->problem, hubs, bound);
    opened->job.tail_distances = hubs->relaxed_at;
    opened->job.horizon = horizon;
    return send_along_arcs(&opened->sender, &hubs->parts, hubs->due, count, post_relaxations);
}
