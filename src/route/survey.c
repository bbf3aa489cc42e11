#include "route/survey.h"

typedef struct offered_step {
    int64_t asker; /* Its place among the asked spots. */
    int64_t total; /* The bits of the cost of going on from there. */
    int64_t id;
    global_index to;
    double cost;
} offered_step;

/* What the owner of an asked spot tells the rest. */
typedef struct standing {
    int64_t distance; /* Bits. */
    int64_t parent;
} standing;

typedef struct offers {
    sssp_view field;
    const standing *standings;
    pool *scratch;
    list items;
} offers;

local_index spot_for(survey *known, int64_t key, int64_t id)
{
    local_index number = intern(&known->numbers, key);
    spot *added =
        number == known->spots.count ? EXTEND(&known->memory, &known->spots, spot, 1) : NULL;
    if (added)
        *added = (spot){.id = id, .taken_until = -1, .epoch = -1};
    return failed(known->route->context) ? 0 : number;
}

void forget_steps(survey *known)
{
    known->epoch++;
    known->steps.count = 0;
}

void ask_for_steps(survey *known, local_index number)
{
    spot *place = spot_at(known, number);
    local_index *asked =
        place->epoch != known->epoch ? EXTEND(&known->memory, &known->asked, local_index, 1) : NULL;
    if (asked)
        *asked = number;
    place->epoch = known->epoch;
}

/* Agents only ever step nearer to the goal, or to their parent where that is no nearer. So none
 * goes in circles, and the foremost can always move. */
static void offer_step(void *user, int64_t asker, local_index to, double cost)
{
    offers *made = user;
    const hlg_graph *graph = made->field.graph;
    standing from = made->standings[asker];
    double distance = made->field.distances[to];
    if (!(distance + cost < INFINITY) ||
        (bits_of(distance) >= from.distance && graph_id(graph, to) != from.parent))
        return;
    offered_step *added = EXTEND(made->scratch, &made->items, offered_step, 1);
    if (added)
        *added = (offered_step){asker, bits_of(distance + cost), graph_id(graph, to),
                                graph->layout.first + to, cost};
}

/* Offers the steps to this rank's vertices, which are the field's arcs taken backwards. */
static void offer_steps(const survey *known, offers *made)
{
    const local_index *asked = known->asked.items;
    global_index *heads = TAKE(made->scratch, global_index, known->asked.count);
    if (!heads)
        return;
    for (int64_t i = 0; i < known->asked.count; i++)
        heads[i] = known->numbers.keys[asked[i]];
    sssp_visit_arcs_into(known->route->field, heads, known->asked.count, offer_step, made);
}

/* Keeps the best step, and those that lose no more than it costs, as waiting a tick would. */
static void keep_steps(survey *known, const offered_step *offered, int64_t count)
{
    const local_index *asked = known->asked.items;
    const offered_step *best = offered;
    for (const offered_step *next = offered; next < offered + count; next++) {
        best = next->asker == best->asker ? best : next;
        if (double_of(next->total) > double_of(best->total) + best->cost)
            continue;
        local_index to = spot_for(known, next->to, next->id);
        step *kept = EXTEND(&known->memory, &known->steps, step, 1);
        spot *from = spot_at(known, asked[next->asker]);
        if (!kept)
            return;
        *kept = (step){to, next->cost};
        if (from->steps++ == 0)
            from->first_step = known->steps.count - 1;
    }
}

static hlg_status find_steps(survey *known, pool *scratch)
{
    hlg_context *context = known->route->context;
    hlg_sssp *solver = known->route->field;
    const local_index *asked = known->asked.items;
    bool flat = may_have_flat_arcs(sssp_view_of(solver).graph);
    TRY(sssp_need_inward_arcs(solver));
    TRY(flat ? need_parents(solver) : need_distances(solver));
    sssp_view field = sssp_view_of(solver);
    standing *standings = TAKE(scratch, standing, known->asked.count);
    TRY(agree(context));
    for (int64_t i = 0; i < known->asked.count; i++) {
        global_index vertex = known->numbers.keys[asked[i]];
        int64_t row = vertex - field.graph->layout.first;
        standings[i] = (standing){INT64_MAX, INT64_MAX};
        if (graph_owns(field.graph, vertex)) /* No step leads to the spot's own id. */
            standings[i] = (standing){bits_of(field.distances[row]),
                                      flat ? field.parents[row] : spot_at(known, asked[i])->id};
    }
    minima_over_ranks(context, standings, 2 * known->asked.count);
    for (int64_t i = 0; i < known->asked.count; i++) {
        spot_at(known, asked[i])->distance = double_of(standings[i].distance);
        spot_at(known, asked[i])->steps = 0;
    }

    offers made = {field, standings, scratch, {0}};
    int64_t count = 0;
    offer_steps(known, &made);
    offered_step *offered = gather_everywhere(scratch, &made.items, sizeof *offered, &count);
    sort_by_leading_words(context, offered, count, sizeof *offered, 3);
    if (!failed(context))
        keep_steps(known, offered, count);
    return agree(context);
}

hlg_status survey_asked(survey *known)
{
    TRY(agree(known->route->context));
    pool scratch = pool_open(known->route->context);
    hlg_status status = known->asked.count > 0 ? find_steps(known, &scratch) : HLG_OK;
    pool_close(&scratch);
    known->asked.count = 0;
    return status;
}
