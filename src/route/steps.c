/* The steps that each agent may take. They are found when it enters a vertex, unless an earlier
 * occupant has found them, and are kept until the field around it may have changed.
 *
 * An agent steps only to a vertex nearer to its goal, or to its parent across a plateau, so it
 * never goes in circles. A step whose detour costs more than the best step does is left out, for
 * that is the price put on waiting a tick. */
#include "route/crowd.h"

static step_kind kind_of(const way *onward, double distance, const int64_t *parent)
{
    return onward->distance < distance       ? STEP_NEARER
           : parent && onward->id == *parent ? STEP_LEVEL
                                             : STEP_ASIDE;
}

static void adopt_outlook(crowd *all, agent_number agent, const site *here)
{
    walker *self = walker_at(all, agent);
    self->seen = here->seen;
    self->priority = self->right_of_way > 0 ? -self->right_of_way : bits_of(self->seen.distance);
    self->is_stale = false;
    agent_at(all->route, agent)->state =
        self->seen.distance < INFINITY ? HLG_AGENT_ON_MAP : HLG_AGENT_CUT_OFF;
}

/* Returns the outlook from the query's vertex i, where the agent stands, and lists its steps. */
static outlook list_steps(crowd *all, const walker *self, int64_t i)
{
    const neighbour_query *query = &all->query;
    double distance = queried_distance(query, i);
    outlook seen = {distance, distance, .first_step = all->steps.count, .field = self->seen.field};
    const goal_field *goals = &all->route->fields[seen.field];
    const plateau_map *plateaus = &all->guides[seen.field].plateaus;
    global_index vertex = site_at(all, self->site)->vertex;
    bool is_level = plateaus->parents.count > 0 && plateau_knows(plateaus, vertex);
    int64_t parent = is_level ? plateau_parent(plateaus, vertex) : 0;

    const way *ways = queried_ways(query, i);
    const way *end = queried_ways(query, i + 1);
    step *steps = EXTEND(&all->memory, &all->steps, step, end - ways);
    double most = INFINITY;
    for (const way *onward = ways; steps && onward < end; onward++) {
        double total = onward->distance + onward->cost;
        step_kind kind =
            total > most ? STEP_ASIDE : kind_of(onward, distance, is_level ? &parent : NULL);
        if (kind != STEP_ASIDE && most == INFINITY)
            most = total + onward->cost;
        seen.farthest = GREATER(seen.farthest, onward->distance);
        bool would_strand = onward->distance == INFINITY && distance < INFINITY;
        if (kind != STEP_ASIDE || (all->is_mixed && !would_strand))
            steps[seen.steps++] =
                (step){.id = onward->id,
                       .vertex = onward->vertex,
                       .cost = onward->cost,
                       .from = self->site,
                       .to = NO_LOCAL_INDEX,
                       .kind = (unsigned char)kind,
                       .arrives = onward->distance == 0 && is_goal(goals, onward->id)};
    }
    all->steps.count = seen.first_step + seen.steps;
    return seen;
}

/* Collective. Explores the plateaus on which the queried agents stand, unless they are known. */
static hlg_status explore_plateaus(crowd *all, int64_t field, pool *scratch)
{
    hlg_route *route = all->route;
    guide *leader = &all->guides[field];
    const agent_number *stale = leader->stale.items;
    const global_index *vertices = all->query.vertices.items;
    list unknown = {0};
    bool has_unknown = false;
    for (int64_t i = 0; i < leader->stale.count; i++) {
        key_value vertex = {vertices[i], agent_at(route, stale[i])->position};
        if (!is_on_plateau(&all->query, i, &route->fields[field], vertex.value) ||
            plateau_knows(&leader->plateaus, vertex.key))
            continue;
        has_unknown = true;
        list_append(scratch, &unknown, &vertex, 1, sizeof vertex);
    }
    return has_unknown ? plateau_explore(&leader->plateaus, route, &route->fields[field],
                                         guiding_field(all, field), unknown.items, unknown.count)
                       : HLG_OK;
}

/* Collective. */
static hlg_status find_steps_in_field(crowd *all, int64_t field)
{
    list *stale = &all->guides[field].stale;
    const agent_number *agents = stale->items;
    neighbours_clear(&all->query);
    for (int64_t i = 0; i < stale->count; i++)
        neighbours_ask(&all->query, site_at(all, walker_at(all, agents[i])->site)->vertex);
    TRY(neighbours_fetch(&all->query, guiding_field(all, field),
                         all->is_mixed ? NEIGHBOURS_ALL : NEIGHBOURS_ONWARD));
    pool scratch = pool_open(all->route->context);
    hlg_status status = explore_plateaus(all, field, &scratch);
    pool_close(&scratch);
    TRY(status);
    for (int64_t i = 0; i < stale->count; i++) {
        agent_number soon = agents[LESSER(i + AGENTS_AHEAD, stale->count - 1)];
        PREFETCH(&site_at(all, walker_at(all, soon)->site)->seen);
        PREFETCH(&agent_at(all->route, soon)->state);
        const walker *self = walker_at(all, agents[i]);
        site *here = site_at(all, self->site);
        all->garbage += here->epoch == all->epoch ? here->seen.steps : 0;
        here->seen = list_steps(all, self, i);
        here->epoch = all->epoch;
        adopt_outlook(all, agents[i], here);
    }
    stale->count = 0;
    return HLG_OK;
}

hlg_status crowd_find_steps(crowd *all)
{
    const agent_number *awake = all->awake.items;
    for (int64_t i = 0; i < all->awake.count; i++) {
        const walker *self = walker_at(all, awake[i]);
        if (!self->is_on_map || !self->is_stale)
            continue;
        const site *here = site_at(all, self->site);
        if (here->epoch == all->epoch && here->seen.field == self->seen.field)
            adopt_outlook(all, awake[i], here);
        else
            crowd_list(all, &all->guides[self->seen.field].stale, awake[i]);
    }
    TRY(agree(all->route->context));
    for (int64_t field = 0; field < all->route->field_count; field++)
        if (all->guides[field].stale.count > 0)
            TRY(find_steps_in_field(all, field));
    return HLG_OK;
}

void crowd_begin_epoch(crowd *all)
{
    const agent_number *on_map = all->on_map.items;
    all->epoch++;
    all->garbage = all->steps.count;
    for (int64_t field = 0; field < all->route->field_count; field++)
        plateau_forget_from(&all->guides[field].plateaus, all->guides[field].least_changed);
    for (int64_t i = 0; i < all->on_map.count; i++) {
        const walker *self = walker_at(all, on_map[i]);
        if (self->is_stale || self->seen.farthest >= all->guides[self->seen.field].least_changed)
            crowd_make_stale(all, on_map[i]);
        else
            all->garbage -= self->seen.steps;
    }
}

/* A path that uses a changed arc passes the nearer of its ends. So no distance below the least at
 * those ends can change, and the jams in front of the goals sleep through most events. */
hlg_status crowd_expect_changes(crowd *all, const weighted_arc *arcs, int64_t count)
{
    hlg_route *route = all->route;
    neighbours_clear(&all->query);
    for (int64_t i = 0; i < count; i++) {
        neighbours_ask(&all->query, arcs[i].tail);
        neighbours_ask(&all->query, arcs[i].head);
    }
    for (int64_t field = 0; field < route->field_count; field++) {
        guide *leader = &all->guides[field];
        if (!route->fields[field].sssp)
            continue;
        TRY(neighbours_fetch(&all->query, guiding_field(all, field), NEIGHBOURS_NONE));
        leader->least_changed = INFINITY;
        for (int64_t i = 0; i < 2 * count; i++)
            leader->least_changed = fmin(leader->least_changed, queried_distance(&all->query, i));
    }
    crowd_begin_epoch(all);
    congestion_note_progress(all);
    return HLG_OK;
}
