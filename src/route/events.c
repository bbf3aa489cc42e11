/* Events, which change the cost of a cell or an edge at a given tick: reading them, and turning
 * those of one tick into one batch of changed arcs. */
#include "route/crowd.h"

#include "comm/public_call.h"

enum { TICK, FROM, TO, COST }; /* An event's words. */
/* A patch is a changed cell with its eight neighbours. */
enum { PATCH = 3, PATCH_CELLS = PATCH * PATCH };

/* Collective. Events that are not `timed` are changes for the next tick. */
static hlg_status queue_events(hlg_route *route, const record *events, int64_t count, bool timed)
{
    event_queue *queue = &route->events;
    for (int64_t i = 0; i < count; i++)
        if (double_of(events[i].words[COST]) < INFINITY)
            sssp_check_weight(route->graph, 2 * double_of(events[i].words[COST]));
    list *waiting = timed ? &queue->timed : &queue->changes;
    int64_t waited = waiting->count;
    int64_t scripted = queue->script.count;
    list_append(&route->memory, waiting, events, count, sizeof *events);
    if (!queue->is_script_closed)
        list_append(&route->memory, &queue->script, events, count, sizeof *events);
    queue->is_sorted &= !timed;
    if (agree(route->context) != HLG_OK) {
        waiting->count = waited;
        queue->script.count = scripted;
    }
    return route->context->status;
}

/* `ticks` is NULL for changes. */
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
        items[i] = (record){
            {ticks ? ticks[i] : route->clock + 1, from[i], to ? to[i] : 0, bits_of(costs[i] + 0.0)},
            i};
    }
    for (int word = FROM; to && word <= TO; word++)
        TRY(locate_recorded_vertices(route->graph, "events", events, word));
    return queue_events(route, items, events->count, ticks != NULL);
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

hlg_status hlg_route_change(hlg_route *route, const int64_t *from, const int64_t *to,
                            const double *costs, int64_t count)
{
    BEGIN_CALL_ON(route, route->graph->layout, is_array(from, count) && is_array(costs, count));
    TRY(route_need_simulation(route));
    pool scratch = pool_open(route->context);
    hlg_status status = add_events(route, NULL, from, to, costs, &(list){.count = count}, &scratch);
    pool_close(&scratch);
    return status;
}

static hlg_status read_events(hlg_route *route, const char *path, pool *scratch)
{
    static const record_form ON_TERRAIN = {"TICK X Y COST",
                                           4,
                                           {{"tick", TICK_NAMES, RECORD_INTEGER},
                                            {"x", X_NAMES, RECORD_INTEGER},
                                            {"y", Y_NAMES, RECORD_INTEGER},
                                            {"cost", WEIGHT_NAMES, RECORD_COST}}};
    list events = {0};
    if (route->land) {
        TRY(read_records(scratch, NULL, path, &ON_TERRAIN, &events));
        TRY(locate_recorded_cells(route->land, path, &events, FROM));
    } else {
        TRY(sssp_read_updates(scratch, route->graph, path, &events));
    }
    return queue_events(route, events.items, events.count, true);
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

static void log_arcs(hlg_route *route, const weighted_arc *arcs, int64_t count, int64_t tick)
{
    for (int64_t i = 0; route->keeps_history && i < count; i++) {
        logged_arc entry = {arcs[i].tail, arcs[i].head, tick, arcs[i].weight};
        if (graph_owns(route->graph, entry.tail))
            list_append(&route->memory, &route->events.log, &entry, 1, sizeof entry);
    }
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
    log_arcs(route, stored, stored_count, GREATER(events->words[TICK], route->clock));
    TRY(agree(route->context));
    if (route->crowd) {
        TRY(crowd_expect_changes(route->crowd, stored, stored_count));
        TRY(congestion_change_arcs(route->crowd, stored, stored_count));
    }
    for (int64_t field = 0; field < route->field_count; field++)
        if (route->fields[field].sssp)
            TRY(sssp_change_arcs(route->fields[field].sssp, arcs, count));
    return HLG_OK;
}

/* Collective. */
static hlg_status apply_batch(hlg_route *route, const record *events, int64_t count)
{
    phase outer = enter_phase(route->context, PHASE_REPAIR);
    pool scratch = pool_open(route->context);
    route->events.have_changed_graph = true;
    route->events.are_half_applied = apply_tick(route, events, count, &scratch) != HLG_OK;
    pool_close(&scratch);
    enter_phase(route->context, outer);
    return route->context->status;
}

/* Collective. Drops the timed events that have happened, if they are many, and sorts the rest. */
static hlg_status tidy_queue(hlg_route *route)
{
    event_queue *queue = &route->events;
    record *events = queue->timed.items;
    if (queue->next > queue->timed.count / 2) {
        queue->timed.count -= queue->next;
        memmove(events, events + queue->next, (size_t)queue->timed.count * sizeof *events);
        queue->next = 0;
    }
    if (queue->is_sorted || queue->timed.count == 0)
        return HLG_OK;
    sort_by_leading_words(route->context, events + queue->next, queue->timed.count - queue->next,
                          sizeof *events, 1);
    TRY(agree(route->context));
    queue->is_sorted = true;
    return HLG_OK;
}

hlg_status route_next_event(hlg_route *route, int64_t *tick)
{
    const event_queue *queue = &route->events;
    TRY(tidy_queue(route));
    const record *timed = queue->timed.items;
    *tick = queue->next < queue->timed.count ? timed[queue->next].words[TICK] : INT64_MAX;
    if (queue->changes.count > 0)
        *tick = LESSER(*tick, route->clock + 1);
    return HLG_OK;
}

hlg_status route_apply_events(hlg_route *route, int64_t tick)
{
    event_queue *queue = &route->events;
    TRY(tidy_queue(route));
    const record *timed = queue->timed.items;
    while (queue->next < queue->timed.count && timed[queue->next].words[TICK] <= tick) {
        int64_t first = queue->next;
        queue->next = end_of_batch(&queue->timed, first);
        show_progress(route->context, "events of tick %" PRId64, timed[first].words[TICK]);
        TRY(apply_batch(route, timed + first, queue->next - first));
    }
    int64_t changes = queue->changes.count;
    queue->changes.count = 0;
    return changes > 0 ? apply_batch(route, queue->changes.items, changes) : HLG_OK;
}

hlg_status route_rewind_events(hlg_route *route)
{
    event_queue *queue = &route->events;
    if (queue->have_changed_graph) {
        route_drop_fields(route);
        TRY(sssp_restore_graph(route->sssp, route->graph));
        if (route->land)
            memcpy(route->land->cells, route->graph->terrain->cells,
                   (size_t)route->land->count * sizeof *route->land->cells);
    }
    queue->have_changed_graph = queue->is_script_closed = queue->is_sorted = false;
    queue->next = queue->timed.count = queue->log.count = 0;
    /* The list has held the whole script before, so this cannot fail. */
    if (queue->script.count > 0)
        list_append(&route->memory, &queue->timed, queue->script.items, queue->script.count,
                    sizeof(record));
    return HLG_OK;
}
