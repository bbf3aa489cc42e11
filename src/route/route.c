/* Creating, resetting and destroying an hlg_route, and reading its paths. */
#include "route/private.h"

#include <stdlib.h>

#include "comm/public_call.h"
#include "core/options.h"
#include "graph/rebuild.h"
#include "route/crowd.h"

enum { OPTION_TURNED, OPTION_NO_HISTORY };
static const hlg_option OPTIONS[] = {
    [OPTION_TURNED] =
        SWITCH("turned", "agents travel against the graph's edges, so no reversed copy is needed"),
    [OPTION_NO_HISTORY] =
        SWITCH("no-history", "a simulation keeps no trajectories, and no log of events"),
};
static const hlg_option_group ROUTE_OPTIONS = OPTION_GROUP("route", OPTIONS);

static const hlg_option AVOID_CROWDS[] = {
    SWITCH("avoid-crowds", "in a simulation, agents weigh the queue on each way"),
};
static const hlg_option_group CROWD_OPTIONS = OPTION_GROUP("crowds", AVOID_CROWDS);

const hlg_option_group *const ROUTE_CREATE_GROUPS[] = {&ROUTE_OPTIONS, &CROWD_OPTIONS, NULL};

const solver_footprint ROUTE_FOOTPRINT = {
    .work = {.row = 8, .ghost = 13},
    .copies = {.row = 8, .ghost = 4, .arc = 4, .weight = 1},
    .more_work = {.row = 56, .ghost = 48, .arc = 0.1},
    .more_on_gpu = {.row = 2},
    .more_host = {.row = 48},
    .when_cold = SSSP_WHEN_COLD,
    .takes_cold_arcs = true,
    .leaves_out = "the agents' paths",
    .can_spill = true,
};

static hlg_status prepare(hlg_route *route, bool turned)
{
    if (route->graph->terrain && !(route->land = terrain_copy(route->graph->terrain)))
        return route->context->status;
    if (route->graph->directed && !turned) {
        TRY(graph_reversed_copy(route->graph, &route->copy));
        TRY(graph_leave_device(route->graph));
        route->graph = route->copy;
    }
    return hlg_sssp_create(route->graph, NULL, &route->sssp);
}

hlg_status hlg_route_create(hlg_graph *graph, const hlg_options *options, hlg_route **result)
{
    CLEAR_RESULT(result);
    BEGIN_CALL_ON(graph, graph->layout, result != NULL);
    hlg_context *context = graph->context;
    check_option_names(context, options, ROUTE_CREATE_GROUPS);
    graph_require_edges(graph);
    bool turned = option_switch(context, options, &OPTIONS[OPTION_TURNED]);
    hlg_route chosen = {
        .context = context,
        .kernels = context->backend->route,
        .avoids_crowds = option_switch(context, options, AVOID_CROWDS),
        .keeps_history = !option_switch(context, options, &OPTIONS[OPTION_NO_HISTORY]),
        .graph = graph,
    };
    hlg_route *route = *result = take_handle(context, sizeof *route);
    if (!route)
        return context->status;
    *route = chosen;
    route->memory = route->field_memory = route->answer = pool_open(context);
    route->groups = labels_open(&route->memory);
    phase outer = enter_phase(context, PHASE_PREPARE);
    if (prepare(route, turned) != HLG_OK) {
        hlg_route_destroy(route);
        *result = NULL;
    }
    enter_phase(context, outer);
    return context->status;
}

void hlg_route_destroy(hlg_route *route)
{
    if (!route)
        return;
    route_drop_fields(route);
    hlg_sssp_destroy(route->sssp);
    hlg_graph_destroy(route->copy);
    terrain_destroy(route->land);
    pool_close(&route->memory);
    free(route);
}

void route_forget_paths(hlg_route *route)
{
    crowd_close(route);
    pool_close(&route->answer);
    route->outcome = ROUTES_NONE;
    route->clock = route->last_move = 0;
    route->has_trajectories = false;
    route->paths = (agent_paths){0};
    route->agents = route->costs = route->returned_path = (list){0};
    route->moves = route->busy_ticks = route->problems = (list){0};
}

void route_abandon(hlg_route *route)
{
    if (route->events.are_half_applied)
        route_drop_fields(route);
    route_forget_paths(route);
    route->events.are_half_applied = false;
}

hlg_status hlg_route_reset(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    route_forget_paths(route);
    TRY(route_rewind_events(route));
    return route->field_count == 0 && route->goals.count > 0 ? route_solve_fields(route) : HLG_OK;
}

void route_share_agents(hlg_route *route)
{
    hlg_context *context = route->context;
    agent_paths *paths = &route->paths;
    pool_drop(&route->answer, paths->starts);
    pool_drop(&route->answer, paths->ids);
    pool_drop(&route->answer, paths->ticks);
    int64_t first = even_start(route->agents.count, context->rank, context->ranks);
    int64_t end = even_start(route->agents.count, context->rank + 1, context->ranks);
    *paths = (agent_paths){.first_agent = first, .agents = end - first};
    paths->starts = TAKE_ZEROED(&route->answer, int64_t, paths->agents + 1);
}

hlg_status route_begin_paths(hlg_route *route)
{
    const placement *starts = route->starts.items;
    route_forget_paths(route);
    plan_expect_results(route->context, RESULTS_UNKNOWN);
    /* Earlier events have happened before the new paths start. */
    for (int64_t i = 0; i < route->events.log.count; i++)
        ((logged_arc *)route->events.log.items)[i].tick = INT64_MIN;
    EXTEND(&route->answer, &route->agents, agent_record, route->starts.count);
    EXTEND(&route->answer, &route->costs, double, route->starts.count);
    route_share_agents(route);
    TRY(agree(route->context));
    for (int64_t agent = 0; agent < route->agents.count; agent++) {
        *agent_at(route, agent) = route_new_agent(route, starts[agent]);
        *cost_at(route, agent) = INFINITY;
    }
    return HLG_OK;
}

hlg_status route_need_paths(hlg_route *route)
{
    if (route->outcome == ROUTES_NONE)
        return fail(route->context, HLG_BAD_INPUT, "no routes have been found");
    if (route->outcome == ROUTES_SIMULATED)
        return history_gather_paths(route);
    return route->outcome == ROUTES_OF_SCENARIO && !route->paths.ids ? scenario_find_paths(route)
                                                                     : HLG_OK;
}

static int64_t count_cut_off(const hlg_route *route)
{
    int64_t count = 0;
    for (int64_t agent = 0; route->outcome != ROUTES_NONE && agent < route->agents.count; agent++)
        count += agent_at(route, agent)->state == HLG_AGENT_CUT_OFF;
    return count;
}

static int64_t count_under_way(const hlg_route *route)
{
    if (route->crowd)
        return route->crowd->under_way;
    int64_t count = 0;
    for (int64_t agent = 0; agent < route->agents.count; agent++)
        count += !has_ended(agent_at(route, agent));
    return count;
}

int64_t hlg_route_get(const hlg_route *route, hlg_route_fact fact)
{
    bool simulated = route->outcome == ROUTES_SIMULATED;
    switch (fact) {
    case HLG_ROUTE_AGENTS:
        return simulated ? route->agents.count : route->starts.count;
    case HLG_ROUTE_UNREACHABLE:
        return count_cut_off(route);
    case HLG_ROUTE_TICKS:
        return simulated ? route->last_move : -1;
    case HLG_ROUTE_CLOCK:
        return simulated ? route->clock : -1;
    case HLG_ROUTE_UNDER_WAY:
        return simulated ? count_under_way(route) : -1;
    case HLG_ROUTE_AT_REST:
        return simulated ? !route->crowd || !route->crowd->is_restless : -1;
    case HLG_ROUTE_GROUPS:
        return label_count(&route->groups);
    }
    return -1;
}

const double *hlg_route_costs(const hlg_route *route)
{
    return route->outcome == ROUTES_NONE ? NULL : route->costs.items;
}

hlg_status hlg_route_path(hlg_route *route, int64_t agent, const int64_t **ids,
                          const int64_t **ticks, int64_t *length)
{
    BEGIN_CALL_ON(route, route->graph->layout, ids && length);
    hlg_context *context = route->context;
    const agent_paths *paths = &route->paths;
    TRY(route_need_paths(route));
    if (agent < 0 || agent >= route->agents.count)
        return fail(context, HLG_BAD_INPUT, "there is no agent %" PRId64, agent);
    int holder = agent_holder(route, agent);
    bool held = holds_agent(route, agent);
    int64_t first = held ? paths->starts[agent - paths->first_agent] : 0;
    *length =
        max_over_ranks(context, held ? paths->starts[agent - paths->first_agent + 1] - first : 0);
    route->returned_path.count = 0;
    int64_t *words = EXTEND(&route->answer, &route->returned_path, int64_t, 2 * *length);
    TRY(agree(context));
    for (int64_t at = 0; held && at < *length; at++) {
        words[at] = paths->ids[first + at];
        words[*length + at] = paths->ticks ? paths->ticks[first + at] : at;
    }
    broadcast(context, words, 2 * (size_t)*length * sizeof *words, holder);
    *ids = words;
    if (ticks)
        *ticks = words + *length;
    return HLG_OK;
}
