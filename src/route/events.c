/* Events, which change the cost of a cell or an edge at a given tick: reading them, and turning
 * those of one tick into one batch of changed arcs. */
#include "route/private.h"

#include "comm/public_call.h"

enum { TICK, FROM, TO, COST }; /* An event's words. */
/* A patch is a changed cell with its eight neighbours. */
enum { PATCH = 3, PATCH_CELLS = PATCH * PATCH };

/* Collective. */
static hlg_status queue_events(hlg_route *route, const record *events, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (double_of(events[i].words[COST]) < INFINITY)
            sssp_check_weight(route->graph, 2 * double_of(events[i].words[COST]));
    int64_t before = route->events.count;
    record *queued = EXTEND(&route->memory, &route->events, record, count);
    if (agree(route->context) != HLG_OK)
        route->events.count = before;
    else if (count > 0)
        memcpy(queued, events, (size_t)count * sizeof *events);
    return route->context->status;
}

static hlg_status add_events(hlg_route *route, const int64_t *ticks, const int64_t *from,
                             const int64_t *to, const double *costs, list *events, pool *scratch)
{
    hlg_context *context = route->context;
    if (events->count > 0 && !to != !!route->land)
        return fail(context, HLG_BAD_INPUT, "an event names a cell on terrain, and else an edge");
    record *items = events->items = TAKE(scratch, record, events->count);
    TRY(graph_require_ids(route->graph, from, events->count, "an event's place"));
    TRY(graph_require_ids(route->graph, to, to ? events->count : 0, "an event's place"));
    for (int64_t i = 0; i < events->count; i++) {
        if (!(costs[i] >= 0))
            return fail(context, HLG_BAD_INPUT,
                        "event %" PRId64 " cannot cost %g; give 0 or more, or infinity", i,
                        costs[i]);
        items[i] = (record){{ticks[i], from[i], to ? to[i] : 0, bits_of(costs[i] + 0.0)}, i};
    }
    for (int word = FROM; to && word <= TO; word++)
        TRY(locate_recorded_vertices(route->graph, "events", events, word));
    return queue_events(route, items, events->count);
}

hlg_status hlg_route_add_events(hlg_route *route, const int64_t *ticks, const int64_t *from,
                                const int64_t *to, const double *costs, int64_t count)
{
    BEGIN_CALL_ON(route, route->graph->layout,
                  is_array(ticks, count) && is_array(from, count) && is_array(costs, count));
    pool scratch = pool_open(route->context);
    hlg_status status =
        add_events(route, ticks, from, to, costs, &(list){.count = count}, &scratch);
    pool_close(&scratch);
    return status;
}

static hlg_status read_events(hlg_route *route, const char *path, pool *scratch)
{
    static const record_form ON_TERRAIN = {"TICK X Y COST",
                                           4,
                                           {{"tick", TICK_NAMES, false},
                                            {"x", X_NAMES, false},
                                            {"y", Y_NAMES, false},
                                            {"cost", WEIGHT_NAMES, true}}};
    list events = {0};
    if (route->land) {
        TRY(read_records(scratch, path, &ON_TERRAIN, &events));
        TRY(locate_recorded_cells(route->land, path, &events, FROM));
    } else {
        TRY(sssp_read_updates(scratch, route->graph, path, &events));
    }
    return queue_events(route, events.items, events.count);
}

hlg_status hlg_route_load_events(hlg_route *route, const char *path)
{
    BEGIN_CALL_ON(route, route->graph->layout, path != NULL);
    pool scratch = pool_open(route->context);
    hlg_status status = read_events(route, path, &scratch);
    pool_close(&scratch);
    return status;
}

/* Lists the steps whose costs depend on a patch's centre: its own, and the diagonals that pass its
 * corners. Returns their number. */
static int64_t list_steps(const double *cells, const global_index *vertices, weighted_arc *arcs)
{
    const int centre = PATCH_CELLS / 2;
    int64_t count = 0;
    for (int point = 0; point < COMPASS_POINTS; point++) {
        int dx = compass_x(point);
        int dy = compass_y(point);
        if (vertices[centre + dx + PATCH * dy] == NO_GLOBAL_INDEX)
            continue;
        arcs[count++] = (weighted_arc){vertices[centre], vertices[centre + dx + PATCH * dy],
                                       step_from(cells + centre, PATCH, dx, dy)};
        if (dx && dy)
            arcs[count++] = (weighted_arc){vertices[centre + dx], vertices[centre + PATCH * dy],
                                           step_from(cells + centre + dx, PATCH, -dx, dy)};
    }
    return count;
}

/* Collective. Applies events[*count] to the cells, lists the steps that depend on those cells in
 * `arcs`, and sets *count to the number of steps. */
static hlg_status change_cells(hlg_route *route, const record *events, int64_t *count,
                               weighted_arc *arcs, pool *scratch)
{
    terrain *land = route->land;
    int64_t patches = *count;
    int64_t *words = TAKE(scratch, int64_t, patches * PATCH_CELLS);
    global_index *vertices = TAKE(scratch, global_index, patches * PATCH_CELLS);
    TRY(agree(route->context));
    for (int64_t i = 0; i < patches; i++) {
        int64_t id = events[i].words[FROM];
        if (terrain_holds(land, id))
            land->cells[id - land->first] =
                copysign(double_of(events[i].words[COST]), land->cells[id - land->first]);
        for (int at = 0; at < PATCH_CELLS; at++) {
            int64_t x = id % land->width + at % PATCH - 1;
            int64_t y = id / land->width + at / PATCH - 1;
            words[i * PATCH_CELLS + at] = terrain_covers(land, x, y) ? x + y * land->width : -1;
        }
    }
    TRY(graph_locate(route->graph, words, patches * PATCH_CELLS, vertices));
    terrain_look_up(land, words, patches * PATCH_CELLS);
    *count = 0;
    for (int64_t i = 0; i < patches; i++) {
        double cells[PATCH_CELLS];
        memcpy(cells, words + i * PATCH_CELLS, sizeof cells);
        *count += list_steps(cells, vertices + i * PATCH_CELLS, arcs + *count);
    }
    return HLG_OK;
}

static hlg_status apply_tick(hlg_route *route, const record *events, int64_t count, pool *scratch)
{
    weighted_arc *arcs =
        TAKE(scratch, weighted_arc, count * (route->land ? COMPASS_POINTS * 3 / 2 : 1));
    TRY(agree(route->context));
    if (route->land)
        TRY(change_cells(route, events, &count, arcs, scratch));
    for (int64_t i = 0; !route->land && i < count; i++)
        arcs[i] = (weighted_arc){events[i].words[FROM], events[i].words[TO],
                                 double_of(events[i].words[COST])};

    int64_t stored_count = count;
    const weighted_arc *stored = sssp_stored_arcs(route->graph, arcs, &stored_count, scratch);
    for (int64_t i = 0; i < stored_count; i++) {
        logged_arc *entry = graph_owns(route->graph, stored[i].tail)
                                ? EXTEND(&route->memory, &route->log, logged_arc, 1)
                                : NULL;
        if (entry)
            *entry =
                (logged_arc){stored[i].tail, stored[i].head, events->words[TICK], stored[i].weight};
    }
    return sssp_change_arcs(route->sssp, arcs, count);
}

hlg_status route_apply_events(hlg_route *route, int64_t tick, int64_t *next)
{
    hlg_context *context = route->context;
    const record *events = route->events.items;
    while (*next < route->events.count && events[*next].words[TICK] <= tick && !failed(context)) {
        int64_t end = end_of_batch(&route->events, *next);
        show_progress(context, "event %" PRId64 " of %" PRId64, *next, route->events.count);
        phase outer = enter_phase(context, PHASE_REPAIR);
        pool scratch = pool_open(context);
        apply_tick(route, events + *next, end - *next, &scratch);
        pool_close(&scratch);
        enter_phase(context, outer);
        *next = end;
    }
    if (tick == INT64_MAX)
        route->events.count = 0;
    return context->status;
}
