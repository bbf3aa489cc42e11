/* Shortest paths from the field's tree. Each rank measures the legs that enter it and passes their
 * agents on; then all legs are written into a buffer of exactly their size, and sent to the ranks
 * that hold the agents. */
#include "comm/public_call.h"
#include "comm/record_exchange.h"
#include "route/route.h"

typedef struct planner {
    hlg_route *route;
    pool scratch;
    walk_problem walk;
    list legs;
    landing device_legs;
} planner;

typedef struct delivered_step {
    int64_t agent, step, id;
} delivered_step;

static void place_steps(void *user, void *records, int64_t count)
{
    const trails *paths = user;
    for (const delivered_step *given = records; count-- > 0; given++)
        paths->ids[paths->starts[given->agent - paths->first_agent] + given->step] = given->id;
}

hlg_status deliver_legs(hlg_route *route, const leg *legs, int64_t count, int64_t *ids,
                        pool *scratch)
{
    hlg_context *context = route->context;
    trails *paths = &route->paths;
    router mail;
    TRY(router_open(context, &mail, sizeof(keyed), raise_words, paths->starts));
    for (const leg *part = legs; part < legs + count; part++) {
        int holder = agent_holder(route, part->agent);
        *(keyed *)router_post(&mail, holder) =
            (keyed){part->agent - even_start(route->agents.count, holder, context->ranks),
                    part->first_step + part->length};
    }
    TRY(router_close(&mail));
    cpu_device.scan(context, paths->starts, paths->agents + 1);
    if (context->ranks == 1) { /* Each path is one leg, and they lie in order. */
        paths->ids = pool_adopt(&route->answer, scratch, ids);
        return context->status;
    }

    paths->ids = TAKE(&route->answer, int64_t, paths->starts[paths->agents]);
    TRY(router_open(context, &mail, sizeof(delivered_step), place_steps, paths));
    for (const leg *part = legs; part < legs + count; part++) {
        int holder = agent_holder(route, part->agent);
        for (int64_t step = 0; step < part->length; step++)
            *(delivered_step *)router_post(&mail, holder) =
                (delivered_step){part->agent, part->first_step + step, ids[part->place + step]};
    }
    return router_close(&mail);
}

/* Collective. */
static hlg_status open_walk(planner *job)
{
    hlg_context *context = job->route->context;
    sssp_view field = sssp_view_of(job->route->field);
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
        job->walk.notes = TAKE_ZEROED(&job->scratch, keyed, rows);
    return agree(context);
}

static void add_legs(void *user, void *records, int64_t count)
{
    planner *job = user;
    list_append(&job->scratch, &job->legs, records, count, sizeof(leg));
}

/* Collective. Finds the agents' costs, and the first legs of those that can arrive. */
static hlg_status start_legs(planner *job)
{
    hlg_route *route = job->route;
    add_legs(job, &(leg){0}, 0); /* So that even an empty list has an address. */
    for (int64_t agent = 0; agent < route->agents.count; agent++) {
        local_index start = graph_find(route->graph, ((const int64_t *)route->agents.items)[agent]);
        if (start == NO_LOCAL_INDEX || sssp_view_of(route->field).distances[start] == INFINITY)
            continue;
        route->costs[agent] = sssp_view_of(route->field).distances[start];
        add_legs(job, &(leg){.agent = agent, .start = start}, 1);
    }
    TRY(agree(route->context));
    minima_over_ranks(route->context, route->costs, route->agents.count);
    return HLG_OK;
}

/* Collective. Measures the legs from `first` to `end`, and starts those that follow them. */
static hlg_status advance_legs(planner *job, int64_t first, int64_t end)
{
    hlg_context *context = job->route->context;
    const hlg_graph *graph = job->route->graph;
    leg *fresh = (leg *)job->legs.items + first;
    leg *on_device =
        landing_upload(&job->scratch, &job->device_legs, fresh, end - first, sizeof *fresh);
    job->route->kernels->measure_legs(context, &job->walk, on_device, end - first);
    if (on_device != fresh)
        context->device->download(context, fresh, on_device, (size_t)(end - first) * sizeof *fresh);

    router mail;
    TRY(router_open(context, &mail, sizeof(leg), add_legs, job));
    for (int64_t i = first; i < end; i++) {
        leg done = ((const leg *)job->legs.items)[i];
        if (done.exit == NO_GLOBAL_INDEX)
            continue;
        int owner = layout_owner(&graph->layout, done.exit);
        *(leg *)router_post(&mail, owner) = (leg){.agent = done.agent,
                                                  .first_step = done.first_step + done.length,
                                                  .start = done.exit - graph->layout.starts[owner]};
    }
    return router_close(&mail);
}

static hlg_status find_paths(planner *job)
{
    hlg_context *context = job->route->context;
    TRY(need_parents(job->route->field));
    TRY(open_walk(job));
    TRY(start_legs(job));
    for (int64_t first = 0, end; sum_over_ranks(context, job->legs.count - first) > 0;
         first = end) {
        end = job->legs.count;
        TRY(advance_legs(job, first, end));
    }

    leg *legs = job->legs.items;
    int64_t total = 0;
    for (int64_t i = 0; i < job->legs.count; total += legs[i++].length)
        legs[i].place = total;
    int64_t *ids = TAKE_DEVICE(&job->scratch, int64_t, total);
    job->route->kernels->extract_legs(
        context, &job->walk,
        landing_upload(&job->scratch, &job->device_legs, legs, job->legs.count, sizeof *legs),
        job->legs.count, ids);
    return deliver_legs(job->route, legs, job->legs.count,
                        pool_to_host(&job->scratch, ids, total, sizeof *ids), &job->scratch);
}

hlg_status hlg_route_plan(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    hlg_context *context = route->context;
    TRY(begin_query(route->field));
    TRY(begin_routes(route));
    TRY(apply_events(route, INT64_MAX, &(int64_t){0}));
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
