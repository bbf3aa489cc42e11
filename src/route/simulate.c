/* Moving the agents down their distance fields, at most one step in each tick. Every rank makes the
 * same moves. In a tick:
 *
 *     1. The events that are due are applied, and the fields are repaired (events.c).
 *     2. With avoid-crowds, the delays in the jams may be measured again (congestion.c).
 *     3. Agents that have moved, or whose surroundings have changed, find their steps (steps.c).
 *     4. In order of their distances to their goals, nearest first, the agents each take the
 *        best of their steps that is free, have others give way, or wait (turns.c, give_way.c).
 *     5. Agents whose start has become free enter the map (crowd.c).
 *
 * A vertex is entered only after it has been left, so no two agents meet or swap. An agent that
 * arrives keeps its goal until the tick is over. If no agent has moved, the clock skips to the next
 * event. */
#include "route/crowd.h"

#include "comm/public_call.h"

/* Far enough from overflow for any number of steps after it. */
static const int64_t LAST_TICK = INT64_MAX / 2;

/* Collective. Makes room for `total` agents, and sets vertices[count] to the global indices of
 * starts[count]. */
static hlg_status prepare_walkers(crowd *all, const placement *starts, int64_t count, int64_t total,
                                  global_index *vertices)
{
    hlg_route *route = all->route;
    if (total >= NO_AGENT)
        fail(route->context, HLG_NO_MEMORY, "a simulation has room for 2^32 - 1 agents");
    int64_t more = total - all->walkers.count;
    walker *added = EXTEND(&all->memory, &all->walkers, walker, more);
    if (added)
        memset(added, 0, (size_t)more * sizeof *added);
    EXTEND(&route->answer, &route->agents, agent_record, total - route->agents.count);
    EXTEND(&route->answer, &route->costs, double, total - route->costs.count);
    for (int64_t i = 0; vertices && i < count; i++)
        vertices[i] = starts[i].id;
    return graph_locate(route->graph, vertices, count, vertices);
}

static hlg_status place_agents(crowd *all, const placement *starts, int64_t count, int64_t *numbers,
                               pool *scratch)
{
    hlg_route *route = all->route;
    list *free_numbers = &all->free_numbers;
    int64_t next_number = all->walkers.count;
    global_index *vertices = TAKE(scratch, global_index, count);
    TRY(prepare_walkers(all, starts, count, next_number + GREATER(count - free_numbers->count, 0),
                        vertices));
    for (int64_t i = 0; i < count && !failed(route->context); i++) {
        int64_t agent = free_numbers->count > 0
                            ? ((const agent_number *)free_numbers->items)[--free_numbers->count]
                            : next_number++;
        *agent_at(route, agent) = route_new_agent(route, starts[i]);
        *cost_at(route, agent) = INFINITY;
        crowd_add(all, (agent_number)agent, vertices[i]);
        if (numbers)
            numbers[i] = agent;
    }
    return agree(route->context);
}

/* Ends a stretch of work on the simulation. A failure may have struck halfway through a tick, and
 * so ends the simulation too. */
static hlg_status finish_work(hlg_route *route, phase outer)
{
    route->has_trajectories = false;
    if (failed(route->context))
        route_abandon(route);
    enter_phase(route->context, outer);
    return route->context->status;
}

static hlg_status add_walkers(hlg_route *route, const placement *starts, int64_t count,
                              int64_t *numbers)
{
    pool scratch = pool_open(route->context);
    hlg_status status = place_agents(route->crowd, starts, count, numbers, &scratch);
    pool_close(&scratch);
    return status;
}

hlg_status route_join_simulation(hlg_route *route, const placement *starts, int64_t count,
                                 int64_t *numbers)
{
    TRY(route_require_goals(route, starts, count));
    phase outer = enter_phase(route->context, PHASE_SIMULATE);
    add_walkers(route, starts, count, numbers);
    return finish_work(route, outer);
}

static hlg_status begin_simulation(hlg_route *route)
{
    TRY(route_begin_paths(route));
    route->events.is_script_closed = true;
    route->outcome = ROUTES_SIMULATED;
    list_append(&route->answer, &route->busy_ticks, &route->clock, 1, sizeof route->clock);
    TRY(crowd_open(route));
    TRY(sssp_need_inward_arcs(route->sssp));
    return add_walkers(route, route->starts.items, route->starts.count, NULL);
}

hlg_status route_need_simulation(hlg_route *route)
{
    if (route->crowd)
        return HLG_OK;
    TRY(route_require_goals(route, route->starts.items, route->starts.count));
    phase outer = enter_phase(route->context, PHASE_PREPARE);
    begin_simulation(route);
    return finish_work(route, outer);
}

static hlg_status run_tick(crowd *all)
{
    hlg_route *route = all->route;
    crowd_begin_tick(all);
    TRY(route_apply_events(route, route->clock));
    TRY(congestion_review(all));
    TRY(crowd_find_steps(all));
    crowd_take_turns(all);
    crowd_end_tick(all);
    show_progress(route->context, "tick %" PRId64 ": %" PRId64 " agents under way", route->clock,
                  all->under_way);
    return agree(route->context);
}

/* Collective. Sets *tick to the next in which anything can happen, or to INT64_MAX. */
static hlg_status find_next_tick(hlg_route *route, int64_t *tick)
{
    TRY(route_next_event(route, tick));
    *tick = route->crowd->is_restless ? route->clock + 1 : GREATER(*tick, route->clock + 1);
    return HLG_OK;
}

/* Collective. Runs the ticks up to `last`; with `to_the_end`, only while agents are under way. */
static hlg_status run_ticks(hlg_route *route, int64_t last, bool to_the_end)
{
    while (!to_the_end || route->crowd->under_way > 0) {
        int64_t tick;
        TRY(find_next_tick(route, &tick));
        if (tick > last)
            break;
        route->clock = tick;
        TRY(run_tick(route->crowd));
    }
    return HLG_OK;
}

hlg_status hlg_route_step(hlg_route *route, int64_t ticks)
{
    BEGIN_CALL_ON(route, route->graph->layout, ticks >= 0);
    TRY(route_need_simulation(route));
    if (ticks > LAST_TICK - route->clock)
        return fail(route->context, HLG_BAD_INPUT, "a simulation cannot pass tick %" PRId64,
                    LAST_TICK);
    int64_t last = route->clock + ticks;
    phase outer = enter_phase(route->context, PHASE_SIMULATE);
    run_ticks(route, last, false);
    route->clock = last;
    return finish_work(route, outer);
}

hlg_status hlg_route_remove_agents(hlg_route *route, const int64_t *agents, int64_t count)
{
    BEGIN_CALL_ON(route, route->graph->layout, is_array(agents, count));
    TRY(route_need_simulation(route));
    for (int64_t i = 0; i < count; i++)
        if (agents[i] < 0 || agents[i] >= route->agents.count)
            return fail(route->context, HLG_BAD_INPUT, "there is no agent %" PRId64, agents[i]);
    phase outer = enter_phase(route->context, PHASE_SIMULATE);
    for (int64_t i = 0; i < count; i++)
        crowd_remove(route->crowd, (agent_number)agents[i]);
    agree(route->context);
    return finish_work(route, outer);
}

/* Collective. Tells those who are cut off from those who are deadlocked, in one field. */
static hlg_status judge_stranded(crowd *all, int64_t field, pool *scratch)
{
    hlg_route *route = all->route;
    list stranded = {0};
    neighbours_clear(&all->query);
    for (int64_t agent = 0; agent < route->agents.count; agent++) {
        const agent_record *known = agent_at(route, agent);
        if (has_ended(known) || field_of_agent(route, agent) != field)
            continue;
        list_append(scratch, &stranded, &agent, 1, sizeof agent);
        neighbours_ask(&all->query,
                       site_at(all, intern_find(&all->site_numbers, known->position))->vertex);
    }
    TRY(neighbours_fetch(&all->query, route->fields[field].sssp, NEIGHBOURS_NONE));
    for (int64_t i = 0; i < stranded.count; i++)
        agent_at(route, ((const int64_t *)stranded.items)[i])->state =
            queried_distance(&all->query, i) < INFINITY ? HLG_AGENT_DEADLOCKED : HLG_AGENT_CUT_OFF;
    return HLG_OK;
}

static hlg_status run_to_the_end(hlg_route *route, pool *scratch)
{
    TRY(run_ticks(route, LAST_TICK, true));
    /* The fields end as all events leave them, even those that come too late for the agents. */
    route->clock++;
    TRY(route_apply_events(route, INT64_MAX));
    for (int64_t field = 0; route->crowd->under_way > 0 && field < route->field_count; field++)
        if (route->fields[field].sssp)
            TRY(judge_stranded(route->crowd, field, scratch));
    return HLG_OK;
}

hlg_status hlg_route_simulate(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    TRY(route_need_simulation(route));
    int64_t first_tick = route->clock;
    phase outer = enter_phase(route->context, PHASE_SIMULATE);
    pool scratch = pool_open(route->context);
    run_to_the_end(route, &scratch);
    pool_close(&scratch);
    crowd_close(route);
    route->clock = GREATER(route->last_move, first_tick);
    return finish_work(route, outer);
}
