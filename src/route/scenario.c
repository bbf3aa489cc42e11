/* Solving a scenario: a list of point queries on one map. They are independent, so each of the n
 * ranks gets the whole terrain and every nth query, and searches it by A* (see path_math.h). The
 * first search finds costs and lengths. A second finds the paths, only if they are asked for. */
#include "route/private.h"

#include <float.h>

#include "comm/public_call.h"

/* Collective. */
static hlg_status share_terrain(const terrain *land, pool *scratch, query_problem *problem)
{
    hlg_context *context = scratch->context;
    *problem = (query_problem){
        .width = land->width, .cells = land->width * land->height, .least_cost = INFINITY};
    if (problem->cells > INT32_MAX)
        return fail(context, HLG_NO_MEMORY,
                    "each rank holds a scenario's whole map, of up to 2^31 cells");
    double *costs = gather_everywhere(scratch, &(list){land->cells, land->count, 0}, sizeof *costs,
                                      &problem->cells);
    uint8_t *moves = TAKE_ZEROED(scratch, uint8_t, problem->cells);
    TRY(agree(context));
    weight_profile profile = {0};
    for (int64_t cell = 0; cell < problem->cells; cell++) {
        if (isinf(costs[cell]))
            continue;
        profile_weight(&profile, fabs(costs[cell]));
        for (int point = 0; point < COMPASS_POINTS; point++)
            if (terrain_covers(land, cell % land->width + compass_x(point),
                               cell / land->width + compass_y(point)) &&
                step_from(costs + cell, land->width, compass_x(point), compass_y(point)) < INFINITY)
                moves[cell] |= (uint8_t)(1 << point);
    }
    if (profile.count > 0 &&
        profile.least <= 2 * profile.most * (double)problem->cells * DBL_EPSILON)
        return fail(context, HLG_BAD_INPUT,
                    "a scenario needs costs that are positive, and not lost in rounding: here they "
                    "go from %g to %g",
                    profile.least, profile.most);
    problem->least_cost = profile.least;
    /* A wider window relaxes cells twice, and a narrower one scans the far pile more often. */
    problem->window = 2 * typical_weight(&profile);
    problem->costs = pool_to_device(scratch, costs, problem->cells, sizeof *costs);
    problem->moves = pool_to_device(scratch, moves, problem->cells, sizeof *moves);
    return HLG_OK;
}

/* Allocates as many workers as the back end can run, but no more than there are queries, or than
 * fit in half of the memory that is left. */
static void allocate_workers(const hlg_route *route, int64_t queries, pool *scratch,
                             query_problem *problem)
{
    hlg_context *context = route->context;
    int64_t each = problem->cells * (int64_t)(sizeof(double) + sizeof(unsigned) +
                                              QUERY_QUEUES * sizeof(local_index));
    int64_t fitting = (int64_t)(device_memory_left(context) / 2) / each;
    problem->workers =
        (int)GREATER(LESSER(LESSER(queries, fitting), route->kernels->query_workers(context)), 1);
    int64_t cells = problem->workers * problem->cells;
    problem->distances = TAKE_DEVICE(scratch, double, cells);
    problem->marks = (unsigned *)TAKE_DEVICE(scratch, int64_t, divide_up(cells, 2));
    problem->queues = TAKE_DEVICE(scratch, local_index, cells * QUERY_QUEUES);
    problem->next_query = TAKE_DEVICE(scratch, int64_t, 1);
    context->device->fill(context, problem->distances, cells, bits_of(INFINITY));
    context->device->fill(context, problem->marks, divide_up(cells, 2), 0);
}

/* Collective. The first call finds the costs, and the lengths of this rank's paths. The second
 * finds the paths' ids. */
static hlg_status search_problems(hlg_route *route, pool *scratch)
{
    hlg_context *context = route->context;
    const scenario_problem *problems = route->problems.items;
    bool first_time = route->outcome == ROUTES_NONE;
    int64_t count = divide_up(route->problems.count - context->rank, context->ranks);
    query_problem problem;
    TRY(share_terrain(route->land, scratch, &problem));
    allocate_workers(route, count, scratch, &problem);
    point_query *queries = TAKE(scratch, point_query, count);
    if (first_time)
        route->segments = TAKE_ZEROED(&route->answer, path_segment, count);
    TRY(agree(context));

    int64_t total = 0;
    for (int64_t i = 0; i < count; total += route->segments[i++].length) {
        path_segment *whole = &route->segments[i];
        whole->agent = context->rank + i * context->ranks;
        whole->place = total;
        queries[i] = (point_query){problems[whole->agent].start, problems[whole->agent].goal,
                                   INFINITY, whole->length, total};
    }
    int64_t *ids = first_time ? NULL : TAKE_DEVICE(scratch, int64_t, total);
    point_query *on_device = pool_to_device(scratch, queries, count, sizeof *queries);
    /* The queries run in batches, so that a request to stop is noticed. The batches are long, so
     * that workers seldom wait at the end of one. */
    for (int64_t done = 0, batch = 64 * (int64_t)problem.workers; done < count && !failed(context);
         done += batch) {
        route->kernels->search_queries(context, &problem, on_device + done,
                                       LESSER(count - done, batch), ids);
        context->device->wait(context);
        stop_if_due(context);
    }
    if (!first_time)
        return route_deliver_segments(route, route->segments, count,
                                      pool_to_host(scratch, ids, total, sizeof *ids), scratch);

    queries = pool_to_host(scratch, on_device, count, sizeof *queries);
    TRY(agree(context));
    for (int64_t i = 0; i < count; i++) {
        *cost_at(route, route->segments[i].agent) = queries[i].cost;
        route->segments[i].length = queries[i].length;
    }
    minima_over_ranks(context, route->costs.items, route->problems.count);
    for (int64_t agent = 0; agent < route->problems.count; agent++) {
        bool arrives = *cost_at(route, agent) < INFINITY;
        agent_at(route, agent)->state = arrives ? HLG_AGENT_ARRIVED : HLG_AGENT_CUT_OFF;
        agent_at(route, agent)->position = arrives ? problems[agent].goal : problems[agent].start;
    }
    return HLG_OK;
}

static hlg_status search_in_phase(hlg_route *route, phase charged)
{
    phase outer = enter_phase(route->context, charged);
    pool scratch = pool_open(route->context);
    search_problems(route, &scratch);
    pool_close(&scratch);
    enter_phase(route->context, outer);
    route->outcome = agree(route->context) == HLG_OK ? ROUTES_OF_SCENARIO : ROUTES_NONE;
    return route->context->status;
}

static hlg_status take_problems(hlg_route *route, const char *path, pool *scratch)
{
    list problems = {0};
    TRY(read_scenario(scratch, path, route->land, &problems));
    int64_t *starts = TAKE(scratch, int64_t, problems.count);
    TRY(agree(route->context));
    for (int64_t i = 0; i < problems.count; i++)
        starts[i] = ((const scenario_problem *)problems.items)[i].start;
    TRY(hlg_route_set_agents(route, starts, problems.count));
    TRY(route_begin_paths(route));
    route->problems = problems;
    pool_adopt(&route->answer, scratch, problems.items);
    return agree(route->context);
}

/* Collective. A scenario that names another map is accepted if its lengths fit this one, since a
 * map may have been renamed. Published scenarios have a few problems on blocked cells, whose
 * lengths mean nothing. */
static hlg_status check_map_name(hlg_route *route, const char *path)
{
    const scenario_problem *problems = route->problems.items;
    int64_t naming_other_map = 0;
    int64_t wrong_lengths = 0;
    for (int64_t i = 0; i < route->problems.count; i++) {
        naming_other_map += problems[i].names_other_map;
        if (!problems[i].names_other_map || problems[i].start == problems[i].goal ||
            is_optimum(&problems[i], *cost_at(route, i)))
            continue;
        if (++wrong_lengths < route->problems.count &&
            touches_blocked_cell(route->land, &problems[i]))
            continue;
        route->outcome = ROUTES_NONE;
        return fail(
            route->context, HLG_BAD_INPUT,
            "%s:%" PRId64 ": this is for another map than %s: it names another, and gives the "
            "length %.10g where the "
            "path here costs %.10g; if it is the right one, give it the name that the scenario has",
            path, problems[i].line, route->land->name, problems[i].optimum, *cost_at(route, i));
    }
    if (naming_other_map > 0)
        notify(route->context, HLG_EVENT_WARNING,
               "%s: it names another map than %s, but its lengths fit this one", path,
               route->land->name);
    return HLG_OK;
}

hlg_status hlg_route_solve_scenario(hlg_route *route, const char *path)
{
    BEGIN_CALL_ON(route, route->graph->layout, path != NULL);
    if (!route->land)
        return fail(route->context, HLG_BAD_INPUT, "a scenario needs a map or a raster");
    pool scratch = pool_open(route->context);
    hlg_status status = take_problems(route, path, &scratch);
    pool_close(&scratch);
    TRY(status);
    TRY(search_in_phase(route, PHASE_SOLVE));
    return check_map_name(route, path);
}

hlg_status scenario_find_paths(hlg_route *route)
{
    return search_in_phase(route, PHASE_PATHS);
}
