/* Creating and destroying an hlg_route, setting its goal and its agents, and reading its
 * results. */
#include "route/private.h"

#include <stdlib.h>

#include "comm/public_call.h"
#include "core/options.h"
#include "graph/rebuild.h"

enum { OPTION_TURNED };
static const hlg_option OPTIONS[] = {
    [OPTION_TURNED] =
        SWITCH("turned", "agents travel against the graph's edges, so no reversed copy is needed"),
};
static const hlg_option_group ROUTE_OPTIONS = OPTION_GROUP("route", OPTIONS);

const hlg_option_group *const ROUTE_CREATE_GROUPS[] = {&ROUTE_OPTIONS, NULL};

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
    hlg_route *route = *result = take_handle(context, sizeof *route);
    if (!route)
        return context->status;
    *route = (hlg_route){.context = context, .graph = graph};
    route->kernels = context->backend->route;
    route->memory = route->answer = pool_open(context);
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
    hlg_sssp_destroy(route->sssp);
    hlg_graph_destroy(route->copy);
    terrain_destroy(route->land);
    pool_close(&route->answer);
    pool_close(&route->memory);
    free(route);
}

static void forget_routes(hlg_route *route)
{
    pool_close(&route->answer);
    route->outcome = ROUTES_NONE;
    route->costs = NULL;
    route->paths = (agent_paths){0};
    route->busy_ticks = route->problems = route->returned_path = (list){0};
}

hlg_status route_begin_paths(hlg_route *route)
{
    hlg_context *context = route->context;
    agent_paths *paths = &route->paths;
    forget_routes(route);
    plan_expect_results(context, RESULTS_UNKNOWN);
    /* Earlier events have happened before the new paths start. */
    for (int64_t i = 0; i < route->log.count; i++)
        ((logged_arc *)route->log.items)[i].tick = INT64_MIN;
    paths->first_agent = even_start(route->agents.count, context->rank, context->ranks);
    paths->agents =
        even_start(route->agents.count, context->rank + 1, context->ranks) - paths->first_agent;
    paths->starts = TAKE_ZEROED(&route->answer, int64_t, paths->agents + 1);
    route->costs = TAKE(&route->answer, double, route->agents.count);
    for (int64_t agent = 0; route->costs && agent < route->agents.count; agent++)
        route->costs[agent] = INFINITY;
    sort_by_leading_words(context, route->events.items, route->events.count, sizeof(record), 1);
    return agree(context);
}

hlg_status hlg_route_solve(hlg_route *route, int64_t goal)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    TRY(graph_require_ids(route->graph, &goal, 1, "the goal"));
    int64_t cell = goal;
    if (route->land)
        terrain_look_up(route->land, &cell, 1);
    if (route->land && isinf(double_of(cell)))
        return fail(route->context, HLG_BAD_INPUT,
                    "the goal %" PRId64 ",%" PRId64 " is a blocked cell", goal % route->land->width,
                    goal / route->land->width);
    forget_routes(route);
    route->goal = goal;
    return sssp_solve(route->sssp, &goal, 1);
}

hlg_sssp *hlg_route_field(hlg_route *route)
{
    sssp_make_read_only(route->sssp);
    return route->sssp;
}

static int64_t *replace_agents(hlg_route *route, int64_t count)
{
    forget_routes(route);
    route->agents.count = 0;
    int64_t *starts = EXTEND(&route->memory, &route->agents, int64_t, count);
    if (agree(route->context) == HLG_OK)
        return starts;
    route->agents.count = 0;
    return NULL;
}

hlg_status hlg_route_set_agents(hlg_route *route, const int64_t *ids, int64_t count)
{
    BEGIN_CALL_ON(route, route->graph->layout, is_array(ids, count));
    TRY(graph_require_ids(route->graph, ids, count, "an agent's start"));
    int64_t *starts = replace_agents(route, count);
    for (int64_t i = 0; starts && i < count; i++)
        starts[i] = ids[i];
    return route->context->status;
}

static hlg_status read_agents(hlg_route *route, const char *path, pool *scratch)
{
    static const record_form ON_TERRAIN = {
        "X Y", 2, {{"x", X_NAMES, false}, {"y", Y_NAMES, false}}};
    static const record_form ON_GRAPH = {
        "ID", 1, {{"vertex id", VERTEX_NAMES "id" SOURCE_NAMES, false}}};
    list records = {0};
    TRY(read_records(scratch, path, route->land ? &ON_TERRAIN : &ON_GRAPH, &records));
    record *read = records.items;
    if (route->land) {
        TRY(locate_recorded_cells(route->land, path, &records, 0));
    } else {
        for (int64_t i = 0; i < records.count; i++)
            read[i].words[1] = read[i].words[0];
        TRY(locate_recorded_vertices(route->graph, path, &records, 1));
    }
    int64_t *starts = replace_agents(route, records.count);
    for (int64_t i = 0; starts && i < records.count; i++)
        starts[i] = read[i].words[0];
    return route->context->status;
}

hlg_status hlg_route_load_agents(hlg_route *route, const char *path)
{
    BEGIN_CALL_ON(route, route->graph->layout, path != NULL);
    pool scratch = pool_open(route->context);
    hlg_status status = read_agents(route, path, &scratch);
    pool_close(&scratch);
    return status;
}

int64_t hlg_route_get(const hlg_route *route, hlg_route_fact fact)
{
    const list *ticks = &route->busy_ticks;
    int64_t unreachable = 0;
    switch (fact) {
    case HLG_ROUTE_AGENTS:
        return route->agents.count;
    case HLG_ROUTE_UNREACHABLE:
        for (int64_t agent = 0; route->costs && agent < route->agents.count; agent++)
            unreachable += route->costs[agent] == INFINITY;
        return unreachable;
    case HLG_ROUTE_TICKS:
        return ticks->count > 0 ? ((const int64_t *)ticks->items)[ticks->count - 1] : -1;
    }
    return -1;
}

const double *hlg_route_costs(const hlg_route *route)
{
    return route->costs;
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
    for (int64_t step = 0; held && step < *length; step++) {
        words[step] = paths->ids[first + step];
        words[*length + step] = paths->ticks ? paths->ticks[first + step] : step;
    }
    broadcast(context, words, 2 * (size_t)*length * sizeof *words, holder);
    *ids = words;
    if (ticks)
        *ticks = words + *length;
    return HLG_OK;
}
