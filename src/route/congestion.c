/* Avoiding crowds, by a field of travel times under the present traffic: the ground under a jam
 * becomes costly, and the agents behind it find other ways.
 *
 * A jam is a set of agents that stand on one another's steps. Every few ticks a review counts how
 * many of each jam have just moved, and how many have waited. By Little's law a step through the
 * jam takes waiting / moving ticks more than a free one, so a slow queue counts for more than a
 * fast one of the same size. The ratio is taken over the whole jam because a queue has a lane that
 * moves in every tick, which would hide those who wait beside it. For each vertex under the jam,
 *
 *     delay = (1 - SMOOTHING) delay + SMOOTHING waiting / moving
 *
 * A tick of waiting is priced as the step that it puts off, so an edge from that vertex then costs
 * (1 + delay) times as much. Each group gets a second distance field with those costs.
 *
 * Between reviews that field is fixed, and agents only descend it. Only so many reviews are allowed
 * without an arrival, an event or a new agent, so a crowd cannot swing between doors for ever. */
#include "route/crowd.h"

#include <stdlib.h>

#include "comm/transport.h"

/* These were chosen on halls, streets and graphs with 400 to 6,000 agents. The time to empty
 * those is not sensitive to them. */
enum {
    LEAST_REVIEW_TICKS = 4,
    /* A large jam changes slowly and is costly to review, so each so many delays add a tick. */
    DELAYS_PER_REVIEW_TICK = 128,
    REVIEWS_WITHOUT_PROGRESS = 32,
};
static const double SMOOTHING = 0.5;
static const double LEAST_DELAY = 0.25; /* A smaller one is dropped. */

typedef struct vertex_delay {
    global_index vertex;
    double ticks;
} vertex_delay;

/* An agent's node in the union-find forest of jams. */
typedef struct jam {
    local_index parent;
    local_index waiting, moving; /* Of the whole jam, at its root. */
} jam;

void congestion_note_progress(crowd *all)
{
    all->reviews_left = REVIEWS_WITHOUT_PROGRESS;
}

static jam *root_of(jam *jams, local_index node)
{
    while (jams[node].parent != node) {
        jams[node].parent = jams[jams[node].parent].parent;
        node = jams[node].parent;
    }
    return &jams[node];
}

/* Sets a node for each agent on the map, in the order of their list. */
static void find_jams(const crowd *all, jam *jams)
{
    const agent_number *on_map = all->on_map.items;
    for (local_index i = 0; i < all->on_map.count; i++)
        jams[i] = (jam){.parent = i};
    for (local_index i = 0; i < all->on_map.count; i++) {
        const walker *self = walker_at(all, on_map[i]);
        const step *steps = steps_of(all, self);
        for (const step *wanted = steps; wanted < steps + self->seen.steps; wanted++) {
            agent_number ahead =
                wanted->kind == STEP_ASIDE ? NO_AGENT : occupant_of(all, wanted->id);
            if (ahead == NO_AGENT)
                continue;
            local_index joined = root_of(jams, walker_at(all, ahead)->place)->parent;
            root_of(jams, i)->parent = joined;
        }
    }
    for (local_index i = 0; i < all->on_map.count; i++) {
        bool has_moved = walker_at(all, on_map[i])->last_move == all->route->clock - 1;
        bool is_cut_off = agent_at(all->route, on_map[i])->state == HLG_AGENT_CUT_OFF;
        root_of(jams, i)->moving += has_moved;
        root_of(jams, i)->waiting += !has_moved && !is_cut_off;
    }
}

/* Lets the earlier delays fade, and appends those of the present jams. */
static void measure_delays(crowd *all, pool *scratch)
{
    const agent_number *on_map = all->on_map.items;
    vertex_delay *delays = all->delays.items;
    int64_t kept = 0;
    for (int64_t i = 0; i < all->delays.count; i++)
        if (delays[i].ticks > 0)
            delays[kept++] = (vertex_delay){delays[i].vertex, (1 - SMOOTHING) * delays[i].ticks};
    all->delays.count = kept;
    jam *jams = TAKE(scratch, jam, all->on_map.count);
    if (!jams)
        return;
    find_jams(all, jams);
    for (local_index i = 0; i < all->on_map.count; i++) {
        const jam *whole = root_of(jams, i);
        vertex_delay seen = {site_at(all, walker_at(all, on_map[i])->site)->vertex,
                             SMOOTHING * whole->waiting / GREATER(whole->moving, 1)};
        if (seen.ticks >= LEAST_DELAY)
            list_append(&all->memory, &all->delays, &seen, 1, sizeof seen);
    }
}

/* Sorts the delays by vertex, and adds each vertex's new delay to its earlier one. One that has
 * faded stays as 0 until the next review, so that its edges get their costs back. */
static void merge_delays(crowd *all)
{
    vertex_delay *delays = all->delays.items;
    sort_by_leading_words(all->route->context, delays, all->delays.count, sizeof *delays, 1);
    int64_t count = 0;
    for (int64_t i = 0; i < all->delays.count; i++) {
        vertex_delay sum = delays[i];
        if (i + 1 < all->delays.count && delays[i + 1].vertex == sum.vertex)
            sum.ticks += delays[++i].ticks;
        delays[count++] = (vertex_delay){sum.vertex, sum.ticks < LEAST_DELAY ? 0 : sum.ticks};
    }
    all->delays.count = count;
}

static double delayed_cost(double cost, double delay)
{
    return cost * (1 + delay);
}

/* Collective. Returns the *count arcs of all delayed vertices with their delayed costs, or NULL
 * after a failure. An agent's edges from a vertex are the field's arcs into it. */
static const weighted_arc *list_delayed_arcs(const crowd *all, pool *scratch, int64_t *count)
{
    const vertex_delay *delays = all->delays.items;
    global_index *heads = TAKE(scratch, global_index, all->delays.count);
    for (int64_t i = 0; heads && i < all->delays.count; i++)
        heads[i] = delays[i].vertex;
    arc_lists listed = {0};
    sssp_list_arcs_into(all->route->sssp, heads, heads ? all->delays.count : 0, scratch, &listed);
    list own = {0};
    weighted_arc *arcs = EXTEND(scratch, &own, weighted_arc, listed.heads.count);
    for (int64_t i = 0; i < own.count; i++) {
        vertex_delay delay = delays[((const local_index *)listed.heads.items)[i]];
        arcs[i] = (weighted_arc){
            all->route->graph->layout.first + ((const local_index *)listed.tails.items)[i],
            delay.vertex, delayed_cost(((const double *)listed.weights.items)[i], delay.ticks)};
    }
    return gather_everywhere(scratch, &own, sizeof *arcs, count);
}

/* Collective. Gives a group's delayed field arcs[count], and makes that field if it is new. */
static hlg_status delay_field(crowd *all, int64_t field, const weighted_arc *arcs, int64_t count)
{
    hlg_route *route = all->route;
    guide *leader = &all->guides[field];
    if (leader->delayed)
        return sssp_change_arcs(leader->delayed, arcs, count);
    TRY(sssp_create_twin(route->sssp, route->graph, true, &leader->delayed));
    TRY(sssp_change_arcs(leader->delayed, arcs, count));
    return sssp_solve(leader->delayed, route->fields[field].goals, route->fields[field].goal_count);
}

/* Collective. Brings the delayed fields up to date, and makes those that agents need. */
static hlg_status delay_fields(crowd *all, pool *scratch)
{
    hlg_route *route = all->route;
    const agent_number *on_map = all->on_map.items;
    int64_t count = 0;
    const weighted_arc *arcs = list_delayed_arcs(all, scratch, &count);
    bool *is_followed = TAKE_ZEROED(scratch, bool, route->field_count);
    TRY(agree(route->context));
    for (int64_t i = 0; i < all->on_map.count; i++)
        is_followed[walker_at(all, on_map[i])->seen.field] = true;
    for (int64_t field = 0; field < route->field_count; field++)
        all->guides[field].least_changed = 0;
    crowd_begin_epoch(all);
    TRY(agree(route->context));
    for (int64_t field = 0; field < route->field_count; field++)
        if (is_followed[field] || all->guides[field].delayed)
            TRY(delay_field(all, field, arcs, count));
    return HLG_OK;
}

static hlg_status review(crowd *all, pool *scratch)
{
    TRY(crowd_find_steps(all));
    measure_delays(all, scratch);
    merge_delays(all);
    TRY(agree(all->route->context));
    all->ticks_to_review = LEAST_REVIEW_TICKS + all->delays.count / DELAYS_PER_REVIEW_TICK;
    if (all->delays.count == 0)
        return HLG_OK;
    all->reviews_left--;
    return delay_fields(all, scratch);
}

hlg_status congestion_review(crowd *all)
{
    if (!all->route->avoids_crowds || all->reviews_left == 0 || --all->ticks_to_review > 0)
        return HLG_OK;
    pool scratch = pool_open(all->route->context);
    hlg_status status = review(all, &scratch);
    pool_close(&scratch);
    return status;
}

static int compare_vertices(const void *a, const void *b)
{
    global_index one = ((const vertex_delay *)a)->vertex;
    global_index other = ((const vertex_delay *)b)->vertex;
    return (one > other) - (one < other);
}

static double delay_at(const crowd *all, global_index vertex)
{
    const vertex_delay *found =
        all->delays.count > 0 ? bsearch(&(vertex_delay){.vertex = vertex}, all->delays.items,
                                        (size_t)all->delays.count, sizeof *found, compare_vertices)
                              : NULL;
    return found ? found->ticks : 0;
}

hlg_status congestion_change_arcs(crowd *all, const weighted_arc *arcs, int64_t count)
{
    hlg_route *route = all->route;
    if (!route->avoids_crowds)
        return HLG_OK;
    pool scratch = pool_open(route->context);
    weighted_arc *delayed = TAKE(&scratch, weighted_arc, count);
    for (int64_t i = 0; delayed && i < count; i++)
        delayed[i] = (weighted_arc){arcs[i].tail, arcs[i].head,
                                    delayed_cost(arcs[i].weight, delay_at(all, arcs[i].head))};
    hlg_status status = agree(route->context);
    for (int64_t field = 0; status == HLG_OK && field < route->field_count; field++)
        if (all->guides[field].delayed)
            status = sssp_change_arcs(all->guides[field].delayed, delayed, count);
    pool_close(&scratch);
    return status;
}
