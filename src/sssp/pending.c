/* Pending arcs are the insertions that have no place in the rows yet. They are few, and every rank
 * knows them all. The kernels do not, so the host follows them itself whenever a search or a repair
 * has paused: the ranks share the distances at their ends, and each acts on the heads that it owns.
 *
 * A chain of new edges would take a pause for each link. So an arc that gives a shorter path is
 * followed at once through the pending arcs that leave its head, breadth first. The nearest such
 * arc goes first, and no arc is followed twice in one pause. The next pause finds any that should
 * have been. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "core/device.h"

static void make_work_arrays(hlg_sssp *sssp)
{
    const hlg_graph *graph = sssp->graph;
    const pending_arc *arcs = sssp->pending.items;
    int64_t count = sssp->pending.count;
    pending_work *work = &sssp->pending_work;
    pool *owner = &work->memory;
    pool_close(owner);
    work->labels = TAKE(owner, int64_t, 2 * count);
    work->owned_ends = TAKE(owner, int64_t, 2 * count);
    work->owned_labels = TAKE(owner, int64_t, 2 * count);
    work->shortcuts = TAKE(owner, key_value, 2 * count);
    work->queue = TAKE(owner, int64_t, count);
    work->was_queued = TAKE_ZEROED(owner, bool, count);
    work->relaxations = TAKE(owner, relaxation, count);
    work->withdrawals = TAKE(owner, sssp_message, count);
    local_index *rows = TAKE(owner, local_index, 2 * count);
    int64_t owned = 0;
    for (int64_t end = 0; rows && end < 2 * count; end++) {
        global_index vertex = end % 2 ? arcs[end / 2].head : arcs[end / 2].tail;
        if (graph_owns(graph, vertex)) {
            work->owned_ends[owned] = end;
            rows[owned++] = (local_index)(vertex - graph->layout.first);
        }
    }
    work->owned_rows = (row_set){pool_to_device(owner, rows, owned, sizeof *rows), owned};
    sssp->context->device->wait(sssp->context);
    work->arcs = failed(sssp->context) ? 0 : count;
}

/* Collective. Gives every rank the distances, marks included, at the ends of the pending arcs. */
static hlg_status read_labels(hlg_sssp *sssp)
{
    sssp_engine *engine = sssp->engine;
    pending_work *work = &sssp->pending_work;
    bool owns_all = sssp->context->ranks == 1;
    if (work->arcs != sssp->pending.count)
        make_work_arrays(sssp);
    engine_read_words(engine, engine->search.problem.distances, work->owned_rows,
                      owns_all ? work->labels : work->owned_labels);
    TRY(agree(sssp->context));
    if (owns_all)
        return HLG_OK;
    for (int64_t end = 0; end < 2 * work->arcs; end++)
        work->labels[end] = INT64_MAX;
    for (int64_t i = 0; i < work->owned_rows.count; i++)
        work->labels[work->owned_ends[i]] = work->owned_labels[i];
    minima_over_ranks(sssp->context, work->labels, 2 * work->arcs);
    return HLG_OK;
}

hlg_status pending_withdraw(hlg_sssp *sssp)
{
    sssp_engine *engine = sssp->engine;
    const pending_arc *arcs = sssp->pending.items;
    const pending_work *work = &sssp->pending_work;
    if (sssp->pending.count == 0)
        return HLG_OK;
    TRY(read_labels(sssp));
    repair_items items = {0};
    for (int64_t i = 0; i < work->arcs; i++) {
        int64_t tail = work->labels[2 * i];
        bool is_marked = work->labels[2 * i + 1] < 0;
        if ((tail < 0 || arcs[i].weight > arcs[i].before) && !is_marked &&
            graph_owns(sssp->graph, arcs[i].head))
            work->withdrawals[items.count++] =
                message_of((local_index)(arcs[i].head - sssp->graph->layout.first),
                           double_of(tail & INT64_MAX) + arcs[i].before);
    }
    items.messages = staging_upload(&engine->memory, &engine->words, work->withdrawals, items.count,
                                    sizeof(sssp_message));
    sssp->context->backend->repair->run_pass(sssp->context, REPAIR_RECEIVE_WITHDRAWALS,
                                             &engine->affected, items);
    return HLG_OK;
}

/* Returns whether the arc gives its head a shorter path, whose length is then *tentative. */
static bool is_shortcut(const hlg_sssp *sssp, int64_t arc, double *tentative)
{
    const int64_t *labels = sssp->pending_work.labels + 2 * arc;
    *tentative = double_of(labels[0]) + ((const pending_arc *)sssp->pending.items)[arc].weight;
    return bits_of(*tentative) < labels[1] && *tentative <= sssp->engine->search.limits.cutoff;
}

/* Returns the first of the pending arcs whose tail is not below `vertex`. */
static int64_t first_arc_from(const list *pending, global_index vertex)
{
    const pending_arc *arcs = pending->items;
    int64_t low = 0;
    for (int64_t high = pending->count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (arcs[middle].tail < vertex)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void enqueue(const pending_work *work, int64_t arc, int64_t *queued)
{
    if (!work->was_queued[arc])
        work->queue[(*queued)++] = arc;
    work->was_queued[arc] = true;
}

/* Follows the sorted shortcuts[count] and the arcs behind them. Lists the relaxations of this
 * rank's vertices, and returns their number. */
static int64_t follow_shortcuts(const hlg_sssp *sssp, int64_t count)
{
    const pending_arc *arcs = sssp->pending.items;
    const pending_work *work = &sssp->pending_work;
    int64_t listed = 0;
    int64_t queued = 0;
    for (int64_t i = 0, next = 0; i < count; i++)
        for (enqueue(work, work->shortcuts[i].value, &queued); next < queued; next++) {
            global_index head = arcs[work->queue[next]].head;
            double tentative;
            if (!is_shortcut(sssp, work->queue[next], &tentative))
                continue;
            if (graph_owns(sssp->graph, head))
                work->relaxations[listed++] = (relaxation){head, tentative};
            for (int64_t arc = first_arc_from(&sssp->pending, head);
                 arc < work->arcs && arcs[arc].tail == head; arc++) {
                work->labels[2 * arc] = LESSER(work->labels[2 * arc], bits_of(tentative));
                enqueue(work, arc, &queued);
            }
        }
    for (int64_t i = 0; i < queued; i++)
        work->was_queued[work->queue[i]] = false;
    return listed;
}

hlg_status pending_relax(hlg_sssp *sssp, bool *improved)
{
    sssp_engine *engine = sssp->engine;
    const pending_work *work = &sssp->pending_work;
    *improved = false;
    if (sssp->pending.count == 0)
        return HLG_OK;
    TRY(read_labels(sssp));
    int64_t count = 0;
    for (int64_t arc = 0; arc < work->arcs; arc++) {
        double tentative;
        if (is_shortcut(sssp, arc, &tentative))
            work->shortcuts[count++] = (key_value){bits_of(tentative), arc};
    }
    if (count == 0)
        return HLG_OK;
    *improved = true;
    sort_by_key(work->shortcuts, work->shortcuts + work->arcs, count);
    int64_t listed = follow_shortcuts(sssp, count);
    engine->search.kernels->receive(engine->search.state,
                                    staging_upload(&engine->memory, &engine->words,
                                                   work->relaxations, listed, sizeof(relaxation)),
                                    listed);
    return HLG_OK;
}
