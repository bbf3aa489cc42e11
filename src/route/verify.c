/* Checks paths against the graph as it was given and the log of events. Each step must follow an
 * edge that was there at its tick, the steps must add up to the cost, and in a simulation no two
 * agents may use a vertex, an edge or a diagonal's square at once. */
#include "comm/public_call.h"
#include "comm/record_exchange.h"
#include "core/random.h"
#include "route/private.h"

typedef struct asked_step {
    int64_t agent, tick;
    global_index from, to;
    double cost;
} asked_step;

/* An agent's use of a vertex, an edge or a square, in the ticks [begin, end). */
typedef struct claim {
    /* A vertex twice, an edge's ends, or a square's first and last cell. */
    int64_t one, other;
    int64_t begin, end;
    int64_t agent;
} claim;

typedef struct inspection {
    hlg_route *route;
    pool scratch;
    global_index *vertices; /* The global indices of the vertices on this rank's paths. */
    double *paid;           /* [this rank's agents] */
    list claims;
} inspection;

static void refute(const hlg_route *route, int64_t agent, const char *fault)
{
    fail(route->context, HLG_NOT_VERIFIED, "verification failed: agent %" PRId64 " %s", agent,
         fault);
}

/* The arc's weight at a tick. The log must be sorted by tail, head and tick. */
static double weight_at_tick(const hlg_route *route, global_index tail, global_index head,
                             int64_t tick)
{
    const logged_arc *log = route->events.log.items;
    int64_t low = 0;
    for (int64_t high = route->events.log.count; low < high;) {
        const logged_arc *middle = &log[low + (high - low) / 2];
        if (middle->tail != tail   ? middle->tail < tail
            : middle->head != head ? middle->head < head
                                   : middle->tick <= tick)
            low = middle - log + 1;
        else
            high = middle - log;
    }
    if (low > 0 && log[low - 1].tail == tail && log[low - 1].head == head)
        return log[low - 1].weight;
    int64_t arc =
        graph_find_arc(route->graph, (local_index)(tail - route->graph->layout.first), head);
    return arc < 0 ? INFINITY : weight_at(route->graph->local.weights, arc);
}

static void price_steps(void *user, void *records, int64_t count)
{
    for (asked_step *step = records; count-- > 0; step++)
        step->cost =
            weight_at_tick(((const inspection *)user)->route, step->to, step->from, step->tick);
}

static void add_prices(void *user, void *records, int64_t count)
{
    const inspection *job = user;
    for (const asked_step *step = records; count-- > 0; step++) {
        if (step->cost == INFINITY)
            refute(job->route, step->agent, "takes a step that is blocked");
        job->paid[step->agent - job->route->paths.first_agent] += step->cost;
    }
}

static bool is_goal_of(const hlg_route *route, int64_t agent, int64_t id)
{
    const scenario_problem *problems = route->problems.items;
    return problems ? id == problems[agent].goal
                    : is_goal(&route->fields[field_of_agent(route, agent)], id);
}

static void check_ends(const inspection *job, int64_t agent)
{
    const hlg_route *route = job->route;
    const agent_record *known = agent_at(route, agent);
    int64_t own = agent - route->paths.first_agent;
    const int64_t *ids = route->paths.ids;
    int64_t first = route->paths.starts[own];
    int64_t last = route->paths.starts[own + 1] - 1;
    double cost = *cost_at(route, agent);
    if (last >= first && ids[first] != known->start)
        refute(route, agent, "does not set out from its start");
    if ((cost < INFINITY) != (last >= first && is_goal_of(route, agent, ids[last])) ||
        known->position != (last >= first ? ids[last] : known->start))
        refute(route, agent, "is not where its cost says");
    if (cost < INFINITY && !(fabs(job->paid[own] - cost) <= 1e-9 * cost))
        refute(route, agent, "has a cost that its steps do not add up to");
    if (cost < INFINITY && route->paths.ticks && route->paths.ticks[last] != known->ended)
        refute(route, agent, "does not arrive when its record says");
}

static hlg_status check_steps(inspection *job)
{
    const hlg_route *route = job->route;
    const agent_paths *paths = &route->paths;
    record_exchange exchange;
    TRY(record_exchange_open(route->context, &exchange, sizeof(asked_step), price_steps, job));
    exchange.on_return = add_prices;
    for (int64_t own = 0; own < paths->agents; own++)
        for (int64_t at = paths->starts[own] + 1; at < paths->starts[own + 1]; at++) {
            int64_t agent = paths->first_agent + own;
            if (paths->ticks && paths->ticks[at] <= paths->ticks[at - 1])
                refute(route, agent, "takes two steps in a tick");
            *(asked_step *)record_exchange_post(
                &exchange, layout_owner(&route->graph->layout, job->vertices[at])) =
                (asked_step){agent, paths->ticks ? paths->ticks[at] : INT64_MAX,
                             job->vertices[at - 1], job->vertices[at], 0};
        }
    TRY(record_exchange_close(&exchange));
    for (int64_t own = 0; own < paths->agents; own++)
        check_ends(job, paths->first_agent + own);
    return agree(route->context);
}

/* A distance field, which has been verified, must agree with the costs of a plan. In a simulation
 * it must show that the agents that are said to be cut off are so where they stand. Only agents of
 * different groups can be deadlocked. */
static hlg_status check_against_field(inspection *job, int64_t field)
{
    const hlg_route *route = job->route;
    const agent_paths *paths = &route->paths;
    hlg_sssp *solver = route->fields[field].sssp;
    TRY(sssp_need_distances(solver));
    int64_t *words = TAKE(&job->scratch, int64_t, paths->agents);
    for (int64_t own = 0; words && own < paths->agents; own++) {
        const agent_record *known = agent_at(route, paths->first_agent + own);
        words[own] = paths->ticks ? known->position : known->start;
    }
    TRY(graph_locate_own(route->graph, words, paths->agents, words));
    TRY(fetch_words(route->context, route->graph->layout.starts, sssp_view_of(solver).distances,
                    words, paths->agents, words));
    for (int64_t own = 0; own < paths->agents; own++) {
        int64_t agent = paths->first_agent + own;
        hlg_agent_state state = agent_at(route, agent)->state;
        bool is_at_its_cost = !paths->ticks || state == HLG_AGENT_CUT_OFF ||
                              (state == HLG_AGENT_DEADLOCKED && route->field_count == 1);
        if (field_of_agent(route, agent) == field && is_at_its_cost &&
            *cost_at(route, agent) != double_of(words[own]))
            refute(route, agent, "has a shorter way to the goal");
    }
    pool_drop(&job->scratch, words);
    return agree(route->context);
}

static void keep_claims(void *user, void *records, int64_t count)
{
    inspection *job = user;
    list_append(&job->scratch, &job->claims, records, count, sizeof(claim));
}

static void post_claim(record_exchange *exchange, claim made)
{
    *(claim *)record_exchange_post(
        exchange, (int)(mix((uint64_t)made.one) % (uint64_t)exchange->memory.context->ranks)) =
        made;
}

static hlg_status check_collisions(inspection *job)
{
    const hlg_route *route = job->route;
    const agent_paths *paths = &route->paths;
    int64_t width = route->land ? route->land->width : 1;
    record_exchange exchange;
    TRY(record_exchange_open(route->context, &exchange, sizeof(claim), keep_claims, job));
    for (int64_t own = 0; own < paths->agents; own++)
        for (int64_t at = paths->starts[own]; at < paths->starts[own + 1]; at++) {
            int64_t agent = paths->first_agent + own;
            int64_t id = paths->ids[at];
            int64_t tick = paths->ticks[at];
            post_claim(&exchange, (claim){id, id, tick, history_left_at(route, agent, at), agent});
            if (at == paths->starts[own])
                continue;
            int64_t low = LESSER(id, paths->ids[at - 1]);
            int64_t high = GREATER(id, paths->ids[at - 1]);
            /* Both diagonals of a square claim it by its first and last cell. */
            int64_t leftward = low % width > high % width;
            post_claim(&exchange, (claim){low - leftward, high + leftward, tick, tick + 1, agent});
        }
    TRY(record_exchange_close(&exchange));
    const claim *claims = job->claims.items;
    sort_by_leading_words(route->context, job->claims.items, job->claims.count, sizeof *claims, 3);
    for (int64_t i = 1; i < job->claims.count; i++)
        if (claims[i].one == claims[i - 1].one && claims[i].other == claims[i - 1].other &&
            claims[i].begin < claims[i - 1].end)
            refute(route, claims[i].agent, "collides with another");
    return agree(route->context);
}

static hlg_status check_optima(const hlg_route *route)
{
    const scenario_problem *problems = route->problems.items;
    for (int64_t i = 0; i < route->problems.count; i++) {
        double cost = *cost_at(route, i);
        double optimum = problems[i].optimum;
        if (is_optimum(&problems[i], cost))
            continue;
        if (!touches_blocked_cell(route->land, &problems[i]))
            return fail(route->context, HLG_NOT_VERIFIED,
                        "verification failed: line %" PRId64
                        " of the scenario gives the length %.10g, but the path found costs %.10g",
                        problems[i].line, optimum, cost);
        notify(route->context, HLG_EVENT_WARNING,
               "line %" PRId64 " of the scenario starts or ends on a blocked cell",
               problems[i].line);
    }
    return HLG_OK;
}

static hlg_status inspect(inspection *job)
{
    hlg_route *route = job->route;
    int64_t steps = route->paths.starts[route->paths.agents];
    if (route->agents.count > 0 || route->outcome == ROUTES_OF_SCENARIO)
        TRY(graph_need_host_rows(route->graph));
    job->vertices = TAKE(&job->scratch, global_index, steps);
    job->paid = TAKE_ZEROED(&job->scratch, double, route->paths.agents);
    sort_by_leading_words(route->context, route->events.log.items, route->events.log.count,
                          sizeof(logged_arc), 3);
    TRY(graph_locate_own(route->graph, route->paths.ids, steps, job->vertices));
    TRY(check_steps(job));
    if (route->outcome == ROUTES_OF_SCENARIO)
        return check_optima(route);
    for (int64_t field = 0; field < route->field_count; field++)
        if (route->fields[field].sssp)
            TRY(check_against_field(job, field));
    return route->outcome == ROUTES_SIMULATED ? check_collisions(job) : HLG_OK;
}

hlg_status hlg_route_verify(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    TRY(route_need_paths(route));
    if (route->events.have_changed_graph && !route->keeps_history)
        return fail(route->context, HLG_BAD_INPUT,
                    "paths cannot be verified after events, because of the option no-history");
    for (int64_t field = 0; field < route->field_count; field++)
        if (route->fields[field].sssp && route->outcome != ROUTES_OF_SCENARIO)
            TRY(hlg_sssp_verify(route->fields[field].sssp));
    inspection job = {.route = route, .scratch = pool_open(route->context)};
    phase outer = enter_phase(route->context, PHASE_VERIFY);
    hlg_status status = inspect(&job);
    enter_phase(route->context, outer);
    pool_close(&job.scratch);
    return status;
}
