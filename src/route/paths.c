/* The agents' shortest paths, which follow the parents of the distance fields rooted at their
 * goals. A path is cut into segments where it passes from one rank to another.
 *
 *     1. Each rank measures the segments that start on it, and passes each agent on to the rank
 *        where its next segment starts. This repeats until all agents are at the goal.
 *     2. The ranks that hold the agents make room for their paths.
 *     3. Each rank writes out its segments, a piece at a time, and sends them to those ranks. Paths
 *        converge on the goal, whose owner could not hold all of its segments at once.
 *
 * A GPU walks each segment with one thread; the CPU shares the work where paths merge. */
#include "comm/public_call.h"
#include "comm/record_exchange.h"
#include "core/device.h"
#include "route/private.h"

/* The tree of one field. Its agents' segments end before `end` in the planner's list. */
typedef struct field_walk {
    walk_problem walk;
    int64_t end;
} field_walk;

typedef struct planner {
    hlg_route *route;
    pool scratch;
    field_walk *walks; /* [route->field_count] */
    list segments;
    int64_t piece_steps;
    staging_buffer device_segments, device_ids;
} planner;

typedef struct delivered_step {
    int64_t agent, step, id;
} delivered_step;

static void place_steps(void *user, void *records, int64_t count)
{
    const agent_paths *paths = user;
    for (const delivered_step *given = records; count-- > 0; given++)
        paths->ids[paths->starts[given->agent - paths->first_agent] + given->step] = given->id;
}

/* Collective. Sets the starts of the paths that this rank holds. */
static hlg_status size_paths(hlg_route *route, const path_segment *segments, int64_t count)
{
    hlg_context *context = route->context;
    agent_paths *paths = &route->paths;
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(key_value), max_into_words, paths->starts));
    for (const path_segment *segment = segments; segment < segments + count; segment++) {
        int holder = agent_holder(route, segment->agent);
        *(key_value *)record_exchange_post(&exchange, holder) =
            (key_value){segment->agent - even_start(route->agents.count, holder, context->ranks),
                        segment->first_step + segment->length};
    }
    TRY(record_exchange_close(&exchange));
    cpu_device.scan(context, paths->starts, paths->agents + 1);
    return HLG_OK;
}

/* Collective. */
static hlg_status open_delivery(hlg_route *route, record_exchange *exchange)
{
    agent_paths *paths = &route->paths;
    paths->ids = TAKE(&route->answer, int64_t, paths->starts[paths->agents]);
    return record_exchange_open(route->context, exchange, sizeof(delivered_step), place_steps,
                                paths);
}

static void post_steps(const hlg_route *route, record_exchange *exchange,
                       const path_segment *segments, int64_t count, const int64_t *ids)
{
    for (const path_segment *segment = segments; segment < segments + count; segment++) {
        int holder = agent_holder(route, segment->agent);
        for (int64_t step = 0; step < segment->length; step++)
            *(delivered_step *)record_exchange_post(exchange, holder) = (delivered_step){
                segment->agent, segment->first_step + step, ids[segment->place + step]};
    }
}

hlg_status route_deliver_segments(hlg_route *route, const path_segment *segments, int64_t count,
                                  int64_t *ids, pool *scratch)
{
    TRY(size_paths(route, segments, count));
    if (route->context->ranks == 1) { /* Each path is one segment, and they lie in order. */
        route->paths.ids = pool_adopt(&route->answer, scratch, ids);
        return route->context->status;
    }
    record_exchange exchange;
    TRY(open_delivery(route, &exchange));
    post_steps(route, &exchange, segments, count, ids);
    return record_exchange_close(&exchange);
}

/* Collective. */
static hlg_status open_walk(planner *job, hlg_sssp *solver, walk_problem *walk)
{
    hlg_context *context = job->route->context;
    TRY(sssp_need_distances(solver));
    TRY(sssp_need_parents(solver));
    sssp_view field = sssp_view_of(solver);
    const hlg_graph *graph = field.graph;
    int64_t rows = graph->local.rows;
    int64_t *next = field.parents;
    if (graph->layout.ids) {
        next = TAKE(&job->scratch, int64_t, rows);
        for (int64_t row = 0; next && row < rows; row++)
            next[row] =
                field.distances[row] < INFINITY ? field.parents[row] : graph->layout.ids[row];
        TRY(graph_locate_own(graph, next, rows, next));
    }
    *walk = (walk_problem){.rows = rows, .first = graph->layout.first};
    walk->origin = graph->layout.ids || rows == 0 ? graph->layout.first : graph_id(graph, 0);
    walk->next = pool_to_device(&job->scratch, next, rows, sizeof *next);
    walk->ids = pool_to_device(&job->scratch, graph->layout.ids, rows, sizeof *graph->layout.ids);
    if (context->device->is_host)
        walk->memos = TAKE_ZEROED(&job->scratch, key_value, rows);
    return agree(context);
}

static void add_segments(void *user, void *records, int64_t count)
{
    planner *job = user;
    list_append(&job->scratch, &job->segments, records, count, sizeof(path_segment));
}

/* Collective. Finds the costs of a field's agents, and starts a segment for each that can reach a
 * goal. Only the owner of an agent's start knows its cost. */
static hlg_status start_segments(planner *job, int64_t field)
{
    hlg_route *route = job->route;
    const double *distances = sssp_view_of(route->fields[field].sssp).distances;
    for (int64_t agent = 0; agent < route->agents.count; agent++) {
        local_index start = field_of_agent(route, agent) == field
                                ? graph_find(route->graph, agent_at(route, agent)->start)
                                : NO_LOCAL_INDEX;
        if (start == NO_LOCAL_INDEX || distances[start] == INFINITY)
            continue;
        *cost_at(route, agent) = distances[start];
        add_segments(job, &(path_segment){.agent = agent, .start = start}, 1);
    }
    return agree(route->context);
}

/* Collective. Measures the segments from `first` to `end`, and starts those that follow them. */
static hlg_status advance_segments(planner *job, const walk_problem *walk, int64_t first,
                                   int64_t end)
{
    hlg_context *context = job->route->context;
    const hlg_graph *graph = job->route->graph;
    path_segment *fresh = (path_segment *)job->segments.items + first;
    path_segment *on_device =
        staging_upload(&job->scratch, &job->device_segments, fresh, end - first, sizeof *fresh);
    job->route->kernels->measure_segments(context, walk, on_device, end - first);
    if (on_device != fresh)
        context->device->download(context, fresh, on_device, (size_t)(end - first) * sizeof *fresh);

    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(path_segment), add_segments, job));
    for (int64_t i = first; i < end; i++) {
        path_segment done = ((const path_segment *)job->segments.items)[i];
        if (done.exit == NO_GLOBAL_INDEX)
            continue;
        int owner = layout_owner(&graph->layout, done.exit);
        *(path_segment *)record_exchange_post(&exchange, owner) =
            (path_segment){.agent = done.agent,
                           .first_step = done.first_step + done.length,
                           .start = done.exit - graph->layout.starts[owner]};
    }
    return record_exchange_close(&exchange);
}

/* Collective. Tells the memory plan what the paths take, now that their lengths are known. */
static void plan_for_paths(const planner *job)
{
    const hlg_route *route = job->route;
    const path_segment *segments = job->segments.items;
    int64_t steps = 0;
    for (int64_t i = 0; i < job->segments.count; i++)
        steps += segments[i].length;
    /* The goal's owner has a segment of every path. Off a grid, each step may start another. */
    const double segment_bytes = 3 * sizeof(path_segment); /* Their list grows by doubling. */
    double step_bytes =
        sizeof(int64_t) + (route->graph->lattice.dimension > 0 ? 0 : segment_bytes / 2);
    plan_expect_results(
        route->context,
        (result_need){
            .on_each_rank = (sizeof(placement) + sizeof(agent_record) + 32 + segment_bytes) *
                            (double)route->agents.count,
            .shared = step_bytes * (double)sum_over_ranks(route->context, steps),
        });
}

/* Gives places to the first of segments[count], until they have `enough` steps. Returns how many
 * those are, and sets *steps. */
static int64_t place_segments(path_segment *segments, int64_t count, int64_t enough, int64_t *steps)
{
    int64_t placed = 0;
    for (*steps = 0; placed < count && *steps < enough; *steps += segments[placed++].length)
        segments[placed].place = *steps;
    return placed;
}

/* Writes a piece of segments[count] to the host's `ids`, and returns how many segments it had. */
static int64_t extract_piece(planner *job, const walk_problem *walk, path_segment *segments,
                             int64_t count, int64_t *ids)
{
    hlg_context *context = job->route->context;
    int64_t steps;
    int64_t placed = place_segments(segments, count, job->piece_steps, &steps);
    int64_t *on_device = context->device->is_host
                             ? ids
                             : staging_reserve(&job->scratch, &job->device_ids, steps, sizeof *ids);
    job->route->kernels->extract_segments(
        context, walk,
        staging_upload(&job->scratch, &job->device_segments, segments, placed, sizeof *segments),
        placed, on_device);
    if (on_device != ids)
        context->device->download(context, ids, on_device, (size_t)steps * sizeof *ids);
    return placed;
}

/* On one rank and with one field, each path is one segment, and they lie in order. */
static hlg_status extract_in_place(planner *job)
{
    agent_paths *paths = &job->route->paths;
    path_segment *segments = job->segments.items;
    paths->ids = TAKE(&job->route->answer, int64_t, paths->starts[paths->agents]);
    for (int64_t done = 0; done < job->segments.count && !failed(job->route->context);)
        done += extract_piece(job, &job->walks->walk, segments + done, job->segments.count - done,
                              paths->ids + paths->starts[segments[done].agent]);
    return job->route->context->status;
}

/* Collective. */
static hlg_status extract_and_deliver(planner *job)
{
    path_segment *segments = job->segments.items;
    int64_t steps = 0;
    int64_t longest = 0;
    for (int64_t i = 0; i < job->segments.count; steps += segments[i++].length)
        longest = GREATER(longest, segments[i].length);
    int64_t *ids = TAKE(&job->scratch, int64_t, LESSER(steps, job->piece_steps + longest));
    record_exchange exchange;
    TRY(open_delivery(job->route, &exchange));
    const field_walk *field = job->walks;
    for (int64_t done = 0, some; done < job->segments.count; done += some) {
        while (field->end <= done)
            field++;
        some = extract_piece(job, &field->walk, segments + done, field->end - done, ids);
        if (failed(job->route->context))
            break;
        post_steps(job->route, &exchange, segments + done, some, ids);
    }
    return record_exchange_close(&exchange);
}

/* Collective. Lists and measures all segments of a field's agents. */
static hlg_status walk_field(planner *job, int64_t field)
{
    hlg_route *route = job->route;
    field_walk *tree = &job->walks[field];
    int64_t first = job->segments.count;
    TRY(open_walk(job, route->fields[field].sssp, &tree->walk));
    TRY(start_segments(job, field));
    for (int64_t end; sum_over_ranks(route->context, job->segments.count - first) > 0;
         first = end) {
        end = job->segments.count;
        TRY(advance_segments(job, &tree->walk, first, end));
    }
    tree->end = job->segments.count;
    return HLG_OK;
}

/* Collective. Tells all ranks where each path ends. */
static hlg_status record_ends(planner *job)
{
    hlg_route *route = job->route;
    const agent_paths *paths = &route->paths;
    int64_t *ends = TAKE(&job->scratch, int64_t, route->agents.count);
    TRY(agree(route->context));
    minima_over_ranks(route->context, route->costs.items, route->agents.count);
    for (int64_t agent = 0; agent < route->agents.count; agent++)
        ends[agent] = holds_agent(route, agent) && *cost_at(route, agent) < INFINITY
                          ? paths->ids[paths->starts[agent - paths->first_agent + 1] - 1]
                          : INT64_MAX;
    minima_over_ranks(route->context, ends, route->agents.count);
    for (int64_t agent = 0; agent < route->agents.count; agent++) {
        agent_record *known = agent_at(route, agent);
        bool arrives = *cost_at(route, agent) < INFINITY;
        known->state = arrives ? HLG_AGENT_ARRIVED : HLG_AGENT_CUT_OFF;
        known->position = arrives ? ends[agent] : known->start;
    }
    return HLG_OK;
}

static hlg_status find_paths(planner *job)
{
    hlg_route *route = job->route;
    hlg_context *context = route->context;
    job->walks = TAKE_ZEROED(&job->scratch, field_walk, route->field_count);
    bool *has_agents = TAKE_ZEROED(&job->scratch, bool, route->field_count);
    add_segments(job, &(path_segment){0}, 0); /* So that even an empty list has an address. */
    TRY(agree(context));
    for (int64_t agent = 0; agent < route->agents.count; agent++)
        has_agents[field_of_agent(route, agent)] = true;
    for (int64_t field = 0; field < route->field_count; field++)
        if (has_agents[field])
            TRY(walk_field(job, field));
    plan_for_paths(job);
    TRY(size_paths(route, job->segments.items, job->segments.count));
    /* On a GPU a piece should have a segment for each of many threads. */
    job->piece_steps =
        piece_items(context, (double)device_memory_left(context), 2 * sizeof(int64_t));
    TRY(context->ranks == 1 && route->field_count == 1 ? extract_in_place(job)
                                                       : extract_and_deliver(job));
    return record_ends(job);
}

static hlg_status plan(hlg_route *route)
{
    hlg_context *context = route->context;
    TRY(route_begin_paths(route));
    route->events.is_script_closed = true;
    TRY(route_apply_events(route, INT64_MAX));
    planner job = {.route = route, .scratch = pool_open(context)};
    if (route->agents.count > 0) {
        phase outer = enter_phase(context, PHASE_PATHS);
        find_paths(&job);
        enter_phase(context, outer);
    }
    pool_close(&job.scratch);
    return agree(context);
}

hlg_status hlg_route_plan(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    TRY(route_require_goals(route, route->starts.items, route->starts.count));
    if (plan(route) == HLG_OK)
        route->outcome = ROUTES_PLANNED;
    else
        route_abandon(route);
    return route->context->status;
}
