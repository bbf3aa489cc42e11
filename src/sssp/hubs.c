/* Hubs are replicated and their rows are split, as the delegates of Pearce, Gokhale and Amato
 * (2014) are. Each rank keeps a copy of a hub's arcs into its own vertices. When the hub's distance
 * has fallen, one reduction tells all ranks, and each relaxes its part. So a long row is never
 * sent, and its work is shared.
 *
 * A hub waits until the search has come within half a base width of it. Its distance is then final
 * or nearly so, however often it has improved before.
 *
 * The owner keeps the whole row too, for the passes that read each arc once. */
#include "sssp/hubs.h"

#include "comm/collective.h"

enum {
    /* A hub has at least this many arcs, this many times the mean, and this fraction of a rank's.
     */
    LEAST_DEGREE = 128,
    TIMES_THE_MEAN = 16,
    SHARE_PER_HUB = 256,
    /* A halo gathers what a row sends, and above this mean degree a search has too few rounds to
     * send it often. Splitting then pays only for a row that is a larger fraction. */
    DENSE_DEGREE = 8,
    SHARE_PER_HUB_IN_HALO = 16,
    /* The copies are at most one in so many of the arcs, or so many for each vertex. */
    ARCS_PER_COPY = 16,
    COPIES_PER_VERTEX = 2,
};

int64_t choose_hub_degree(const hlg_graph *graph)
{
    hlg_context *context = graph->context;
    int64_t arcs = graph->edges * (graph->directed ? 1 : 2);
    int64_t most_copies =
        GREATER(graph->is_spilled ? 0 : arcs / ARCS_PER_COPY, COPIES_PER_VERTEX * graph->vertices);
    bool is_dense = arcs > DENSE_DEGREE * graph->vertices;
    int64_t share =
        is_dense && !has_cold_arcs(&graph->local) ? SHARE_PER_HUB_IN_HALO : SHARE_PER_HUB;
    int64_t degree = GREATER(TIMES_THE_MEAN * divide_up(arcs, graph->vertices),
                             GREATER(arcs / context->ranks / share, LEAST_DEGREE));
    if (context->tuning.hub_degree > 0) {
        degree = context->tuning.hub_degree;
        most_copies = arcs;
    }
    for (; context->ranks > 1 && degree <= graph->max_degree; degree *= 2) {
        hub_job job = {.problem = {.graph = graph->on_device, .hub_degree = degree}};
        tally own = run_tally_hub_arcs(context, over_items(graph->local.rows), &job);
        if (sum_over_ranks(context, own.sums[0]) <= most_copies)
            return degree;
    }
    return INT64_MAX;
}

typedef struct splitting {
    hlg_context *context;
    hub_job job;
    arc_sender sender;
} splitting;

static void post_hub_arcs(void *user, const outbox *box, pass_range arcs)
{
    splitting *split = user;
    split->job.box = *box;
    run_post_hub_arc(split->context, arcs, &split->job);
}

static void place_hub_arcs(void *user, void *records, int64_t count)
{
    splitting *split = user;
    split->job.arrived = records;
    run_place_hub_arc(split->context, over_items(count), &split->job);
}

/* Collective. The rows travel twice, to be counted and to be placed. */
static hlg_status fill_parts(pool *owner, splitting *split)
{
    const csr *graph = &split->job.problem.graph;
    hub_set *hubs = &split->job.hubs;
    csr *parts = &hubs->parts;
    split->sender.to_owners.on_arrival = place_hub_arcs;
    split->sender.to_owners.user = split;
    TRY(send_along_arcs(&split->sender, graph, hubs->own, hubs->own_count, post_hub_arcs));
    parts->arcs = counts_to_offsets(split->context, parts->offsets + 1, hubs->count);
    parts->weights = take_device_weights(owner, graph->weights.kind, parts->arcs);
    parts->targets = TAKE_DEVICE(owner, local_index, parts->arcs);
    return send_along_arcs(&split->sender, graph, hubs->own, hubs->own_count, post_hub_arcs);
}

/* Collective. */
static void number_hubs(pool *owner, hub_job *job, pool *scratch)
{
    hlg_context *context = owner->context;
    hub_set *hubs = &job->hubs;
    pass_range rows = over_items(job->problem.graph.rows);
    job->chosen = selection_take(scratch, rows.end);
    run_select_hub(context, selecting(context, &job->chosen, rows), job);
    hubs->own_count = selection_count(context, &job->chosen);
    hubs->first_own = sum_over_earlier_ranks(context, hubs->own_count);
    hubs->count = sum_over_ranks(context, hubs->own_count);
    hubs->own = TAKE_DEVICE(owner, local_index, hubs->own_count);
    run_list_own_hub(context, rows, job);
    hubs->parts = (csr){.rows = hubs->count, .columns = rows.end};
    hubs->parts.offsets = TAKE_DEVICE_ZEROED(owner, int64_t, hubs->count + 2);
    hubs->relaxed_at = TAKE_DEVICE_ZEROED(owner, double, hubs->count);
    hubs->due_at = TAKE_DEVICE(owner, double, hubs->count);
    hubs->due = TAKE_DEVICE(owner, local_index, hubs->count);
    hubs->due_count = TAKE_DEVICE(owner, int64_t, 1);
}

hlg_status hubs_split(pool *owner, const hlg_graph *graph, const sssp_problem *problem,
                      hub_set *hubs)
{
    hlg_context *context = owner->context;
    const vertex_layout *layout = &graph->layout;
    pool scratch = pool_open(context);
    splitting split = {.context = context, .job.problem = *problem};
    number_hubs(owner, &split.job, &scratch);
    split.job.map = halo_to_map(&scratch, layout->starts, &layout->halo);
    if (arc_sender_open(context, &split.sender, layout->starts, sizeof(hub_arc),
                        graph->local.arcs) == HLG_OK) {
        fill_parts(owner, &split);
        arc_sender_close(&split.sender);
    }
    *hubs = split.job.hubs;
    pool_close(&scratch);
    return context->status;
}

void hubs_report(hlg_context *context, const sssp_problem *problem, const hub_set *hubs)
{
    run_report_hub(context, over_items(hubs->own_count),
                   &(hub_job){.hubs = *hubs, .problem = *problem});
}

int64_t hubs_take_due(hlg_context *context, const sssp_problem *problem, const hub_set *hubs,
                      double bound)
{
    hub_job job = {.hubs = *hubs, .problem = *problem, .bound = bound};
    run_announce_hub(context, over_items(hubs->count), &job);
    context->transport->reduce_min(context, (int64_t *)hubs->due_at, (int)hubs->count);
    context->device->fill(context, hubs->due_count, 1, 0);
    run_list_due_hub(context, over_items(hubs->count), &job);
    return download_word(context, hubs->due_count);
}

void hubs_forget(hlg_context *context, const hub_set *hubs, double least)
{
    run_forget_hub(context, over_items(hubs->count), &(hub_job){.hubs = *hubs, .bound = least});
}
