/* Setting the agents, and reading what has become of them. */
#include "route/private.h"

#include <stdio.h>

#include "comm/public_call.h"

agent_record route_new_agent(const hlg_route *route, placement start)
{
    return (agent_record){.start = start.id,
                          .position = start.id,
                          .joined = route->clock,
                          .group = (local_index)start.group,
                          .state = HLG_AGENT_OFF_MAP};
}

/* Collective. Adds agents to those with which plans and simulations begin, after the first `kept`
 * of them. */
static hlg_status keep_starts(hlg_route *route, const list *starts, int64_t kept)
{
    int64_t before = route->starts.count;
    EXTEND(&route->memory, &route->starts, placement, GREATER(kept + starts->count - before, 0));
    route->starts.count = before;
    TRY(agree(route->context));
    route_forget_paths(route);
    route->starts.count = kept;
    list_append(&route->memory, &route->starts, starts->items, starts->count, sizeof(placement));
    return HLG_OK;
}

hlg_status hlg_route_set_agents(hlg_route *route, const int64_t *ids, int64_t count)
{
    BEGIN_CALL_ON(route, route->graph->layout, is_array(ids, count));
    pool scratch = pool_open(route->context);
    list starts = {0};
    if (take_placements(route, ids, count, NULL, false, &scratch, &starts) == HLG_OK)
        keep_starts(route, &starts, 0);
    pool_close(&scratch);
    return route->context->status;
}

hlg_status hlg_route_load_agents(hlg_route *route, const char *path)
{
    BEGIN_CALL_ON(route, route->graph->layout, path != NULL);
    int64_t known_groups = label_count(&route->groups);
    pool scratch = pool_open(route->context);
    list starts = {0};
    bool has_group_name;
    if (read_placements(route, path, false, &scratch, &starts, &has_group_name) == HLG_OK &&
        keep_starts(route, &starts, 0) == HLG_OK) {
        snprintf(route->starts_path, sizeof route->starts_path, "%s", path);
        route->starts_have_unnamed_groups = !has_group_name;
    } else {
        labels_truncate(&route->groups, known_groups);
    }
    pool_close(&scratch);
    return route->context->status;
}

static hlg_status add_agents(hlg_route *route, const list *starts, int64_t *numbers)
{
    if (route->crowd)
        return route_join_simulation(route, starts->items, starts->count, numbers);
    int64_t first = route->starts.count;
    TRY(keep_starts(route, starts, first));
    for (int64_t i = 0; numbers && i < starts->count; i++)
        numbers[i] = first + i;
    return HLG_OK;
}

hlg_status hlg_route_add_agents(hlg_route *route, const int64_t *ids, int64_t count,
                                const char *group, int64_t *agents)
{
    BEGIN_CALL_ON(route, route->graph->layout, is_array(ids, count));
    int64_t known_groups = label_count(&route->groups);
    pool scratch = pool_open(route->context);
    list starts = {0};
    if (take_placements(route, ids, count, group, false, &scratch, &starts) != HLG_OK ||
        add_agents(route, &starts, agents) != HLG_OK)
        labels_truncate(&route->groups, known_groups);
    pool_close(&scratch);
    return route->context->status;
}

/* Returns an agent's record, which is that of its start if it has not been routed yet. */
static agent_record record_of(const hlg_route *route, int64_t agent)
{
    return route->outcome == ROUTES_NONE
               ? route_new_agent(route, ((const placement *)route->starts.items)[agent])
               : *agent_at(route, agent);
}

void hlg_route_positions(const hlg_route *route, int64_t *ids, int64_t *states)
{
    for (int64_t agent = hlg_route_get(route, HLG_ROUTE_AGENTS); agent-- > 0;) {
        agent_record known = record_of(route, agent);
        if (ids)
            ids[agent] = known.position;
        if (states)
            states[agent] = known.state;
    }
}

int64_t arrival_of(const hlg_route *route, const agent_record *agent)
{
    return route->outcome == ROUTES_SIMULATED && agent->state == HLG_AGENT_ARRIVED ? agent->ended
                                                                                   : -1;
}

int64_t waiting_of(const hlg_route *route, const agent_record *agent)
{
    if (route->outcome != ROUTES_SIMULATED)
        return -1;
    int64_t ticks = (has_ended(agent) ? agent->ended : route->clock) - agent->joined;
    return ticks - GREATER(agent->visits - 1, 0);
}

void hlg_route_times(const hlg_route *route, int64_t *arrivals, int64_t *waits)
{
    for (int64_t agent = hlg_route_get(route, HLG_ROUTE_AGENTS); agent-- > 0;) {
        agent_record known = record_of(route, agent);
        if (arrivals)
            arrivals[agent] = arrival_of(route, &known);
        if (waits)
            waits[agent] = waiting_of(route, &known);
    }
}

void hlg_route_groups(const hlg_route *route, int64_t *groups)
{
    for (int64_t agent = hlg_route_get(route, HLG_ROUTE_AGENTS); groups && agent-- > 0;)
        groups[agent] = record_of(route, agent).group;
}

const char *hlg_route_group_name(const hlg_route *route, int64_t group)
{
    return group >= 1 && group <= label_count(&route->groups) ? label_text(&route->groups, group)
                                                              : NULL;
}
