/* The agents' shortest paths, which follow the parents of the one distance field rooted at the
 * goal. A path is cut into segments where it passes from one rank to another.
 *
 *     1. Each rank measures the segments that start on it, and passes each agent on to the rank
 *        where its next segment starts. This repeats until all agents are at the goal.
 *     2. Each rank writes its segments into a buffer of exactly their size.
 *     3. The segments are sent to the ranks that hold their agents.
 *
 * A GPU walks each segment with one thread; the CPU shares the work where paths merge. */
#include "comm/public_call.h"
#include "comm/record_exchange.h"
#include "route/private.h"

typedef struct planner {
    hlg_route *route;
    pool scratch;
    walk_problem walk;
    list segments;
    staging_buffer device_segments;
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

hlg_status route_deliver_segments(hlg_route *route, const path_segment *segments, int64_t count,
                                  int64_t *ids, pool *scratch)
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
    if (context->ranks == 1) { /* Each path is one segment, and they lie in order. */
        paths->ids = pool_adopt(&route->answer, scratch, ids);
        return context->status;
    }

    paths->ids = TAKE(&route->answer, int64_t, paths->starts[paths->agents]);
    TRY(record_exchange_open(context, &exchange, sizeof(delivered_step), place_steps, paths));
    for (const path_segment *segment = segments; segment < segments + count; segment++) {
        int holder = agent_holder(route, segment->agent);
        for (int64_t step = 0; step < segment->length; step++)
            *(delivered_step *)record_exchange_post(&exchange, holder) = (delivered_step){
                segment->agent, segment->first_step + step, ids[segment->place + step]};
    }
    return record_exchange_close(&exchange);
}

/* Collective. */
static hlg_status open_walk(planner *job)
{
    hlg_context *context = job->route->context;
    sssp_view field = sssp_view_of(job->route->sssp);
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
    job->walk = (walk_problem){.rows = rows, .first = graph->layout.first};
    job->walk.origin = graph->layout.ids || rows == 0 ? graph->layout.first : graph_id(graph, 0);
    job->walk.next = pool_to_device(&job->scratch, next, rows, sizeof *next);
    job->walk.ids =
        pool_to_device(&job->scratch, graph->layout.ids, rows, sizeof *graph->layout.ids);
    if (context->device->is_host)
        job->walk.memos = TAKE_ZEROED(&job->scratch, key_value, rows);
    return agree(context);
}

static void add_segments(void *user, void *records, int64_t count)
{
    planner *job = user;
    list_append(&job->scratch, &job->segments, records, count, sizeof(path_segment));
}

/* Collective. Finds the agents' costs, and starts a segment for each that can reach the goal. */
static hlg_status start_segments(planner *job)
{
    hlg_route *route = job->route;
    add_segments(job, &(path_segment){0}, 0); /* So that even an empty list has an address. */
    for (int64_t agent = 0; agent < route->agents.count; agent++) {
        local_index start = graph_find(route->graph, ((const int64_t *)route->agents.items)[agent]);
        if (start == NO_LOCAL_INDEX || sssp_view_of(route->sssp).distances[start] == INFINITY)
            continue;
        route->costs[agent] = sssp_view_of(route->sssp).distances[start];
        add_segments(job, &(path_segment){.agent = agent, .start = start}, 1);
    }
    TRY(agree(route->context));
    minima_over_ranks(route->context, route->costs, route->agents.count);
    return HLG_OK;
}

/* Collective. Measures the segments from `first` to `end`, and starts those that follow them. */
static hlg_status advance_segments(planner *job, int64_t first, int64_t end)
{
    hlg_context *context = job->route->context;
    const hlg_graph *graph = job->route->graph;
    path_segment *fresh = (path_segment *)job->segments.items + first;
    path_segment *on_device =
        staging_upload(&job->scratch, &job->device_segments, fresh, end - first, sizeof *fresh);
    job->route->kernels->measure_segments(context, &job->walk, on_device, end - first);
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

static hlg_status find_paths(planner *job)
{
    hlg_context *context = job->route->context;
    TRY(sssp_need_distances(job->route->sssp));
    TRY(sssp_need_parents(job->route->sssp));
    TRY(open_walk(job));
    TRY(start_segments(job));
    for (int64_t first = 0, end; sum_over_ranks(context, job->segments.count - first) > 0;
         first = end) {
        end = job->segments.count;
        TRY(advance_segments(job, first, end));
    }

    path_segment *segments = job->segments.items;
    int64_t total = 0;
    for (int64_t i = 0; i < job->segments.count; total += segments[i++].length)
        segments[i].place = total;
    int64_t *ids = TAKE_DEVICE(&job->scratch, int64_t, total);
    job->route->kernels->extract_segments(context, &job->walk,
                                          staging_upload(&job->scratch, &job->device_segments,
                                                         segments, job->segments.count,
                                                         sizeof *segments),
                                          job->segments.count, ids);
    return route_deliver_segments(job->route, segments, job->segments.count,
                                  pool_to_host(&job->scratch, ids, total, sizeof *ids),
                                  &job->scratch);
}

hlg_status hlg_route_plan(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    hlg_context *context = route->context;
    TRY(sssp_require_solved(route->sssp));
    TRY(route_begin_paths(route));
    TRY(route_apply_events(route, INT64_MAX, &(int64_t){0}));
    planner job = {.route = route, .scratch = pool_open(context)};
    if (route->agents.count > 0) {
        phase outer = enter_phase(context, PHASE_PATHS);
        find_paths(&job);
        enter_phase(context, outer);
    }
    pool_close(&job.scratch);
    route->outcome = agree(context) == HLG_OK ? ROUTES_PLANNED : ROUTES_NONE;
    return context->status;
}
