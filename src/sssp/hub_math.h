/* The passes that split the rows of hubs, and that find the hubs which are due; see hubs.c. */
#ifndef HLG_SSSP_HUB_MATH_H
#define HLG_SSSP_HUB_MATH_H

#include "graph/arc_sender.h"
#include "sssp/search_math.h"

/* An arc of a hub, on its way to the owner of its head. */
typedef struct hub_arc {
    global_index head;
    int64_t hub;
    double weight;
} hub_arc;

/* The hubs of all ranks are numbered in the order of their global indices. Arrays are device
 * memory. */
typedef struct hub_set {
    int64_t count, first_own, own_count;
    local_index *own;   /* [own_count] the rows of this rank's hubs. */
    csr parts;          /* A row for each hub, of its arcs into this rank's vertices. */
    double *relaxed_at; /* [count] the distance from which those were last relaxed. */
    double *due_at;     /* [count] the distance from which they are about to be, or infinity. */
    local_index *due;   /* [count] those for which that is finite. */
    int64_t *due_count;
} hub_set;

typedef struct hub_job {
    hub_set hubs;
    sssp_problem problem;
    double bound;

    /* Only while the rows are split. */
    selection chosen;
    outbox box;
    column_map map;
    const hub_arc *arrived;
} hub_job;

PASS void select_hub(const hub_job *job, pass_item *item)
{
    item->selected = degree_of(&job->problem.graph, item->index) >= job->problem.hub_degree;
}

PASS void tally_hub_arcs(const hub_job *job, pass_item *item)
{
    int64_t degree = degree_of(&job->problem.graph, item->index);
    tally_add(item, 0, degree >= job->problem.hub_degree ? degree : 0);
}

PASS void list_own_hub(const hub_job *job, pass_item *item)
{
    if (is_selected(&job->chosen, item->index))
        job->hubs.own[selected_before(&job->chosen, item->index)] = (local_index)item->index;
}

PASS void post_hub_arc(const hub_job *job, pass_item *item)
{
    int64_t arc = outbox_arc(&job->box, item);
    hub_arc sent = {head_of(&job->box.graph, &job->map, arc),
                    job->hubs.first_own + job->box.rows_before + item->row,
                    weight_at(job->box.graph.weights, arc)};
    *(hub_arc *)outbox_post(&job->box, item) = sent;
}

/* Before the targets are allocated this only counts the arcs of each part. */
PASS void place_hub_arc(const hub_job *job, pass_item *item)
{
    const csr *parts = &job->hubs.parts;
    hub_arc arc = job->arrived[item->index];
    int64_t at = pass_increment(item, &parts->offsets[arc.hub + 1]);
    if (!parts->targets)
        return;
    parts->targets[at] = (local_index)(arc.head - job->map.first);
    set_weight(parts->weights, at, arc.weight);
}

/* Has the hubs at the bound or beyond relax their rows again. */
PASS void forget_hub(const hub_job *job, pass_item *item)
{
    if (job->hubs.relaxed_at[item->index] >= job->bound)
        job->hubs.relaxed_at[item->index] = double_of(UNREACHED_BITS);
}

/* Returns the distance of one of this rank's hubs if its row is yet to be relaxed from there. */
PASS double pending_distance(const hub_job *job, int64_t nth)
{
    double distance = job->problem.distances[job->hubs.own[nth]];
    return distance < job->hubs.relaxed_at[job->hubs.first_own + nth] ? distance
                                                                      : double_of(UNREACHED_BITS);
}

PASS void report_hub(const hub_job *job, pass_item *item)
{
    int64_t bits = bits_of(pending_distance(job, item->index));
    if (bits == UNREACHED_BITS)
        return;
    pass_lower(item, &job->problem.summary[ROUND_LEAST_PENDING], bits);
    pass_lower(item, &job->problem.summary[ROUND_LEAST_HUB], bits);
}

PASS void announce_hub(const hub_job *job, pass_item *item)
{
    int64_t nth = item->index - job->hubs.first_own;
    double distance = nth >= 0 && nth < job->hubs.own_count ? pending_distance(job, nth)
                                                            : double_of(UNREACHED_BITS);
    job->hubs.due_at[item->index] = distance < job->bound ? distance : double_of(UNREACHED_BITS);
}

PASS void list_due_hub(const hub_job *job, pass_item *item)
{
    double distance = job->hubs.due_at[item->index];
    if (bits_of(distance) == UNREACHED_BITS)
        return;
    job->hubs.relaxed_at[item->index] = distance;
    job->hubs.due[pass_increment(item, job->hubs.due_count)] = (local_index)item->index;
}

#define HUB_PASSES(X, T)                                                                           \
    X(T, select_hub, hub_job, PASS_SELECTS)                                                        \
    X(T, tally_hub_arcs, hub_job, PASS_TALLIES)                                                    \
    X(T, list_own_hub, hub_job, 0)                                                                 \
    X(T, post_hub_arc, hub_job, PASS_OVER_ROWS)                                                    \
    X(T, place_hub_arc, hub_job, 0)                                                                \
    X(T, forget_hub, hub_job, 0)                                                                   \
    X(T, report_hub, hub_job, 0)                                                                   \
    X(T, announce_hub, hub_job, 0)                                                                 \
    X(T, list_due_hub, hub_job, 0)
DECLARE_PASSES(hub_passes, HUB_PASSES)

#endif
