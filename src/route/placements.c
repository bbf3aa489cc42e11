/* Taking in goals and agents' starts, from a file or from the caller's array. */
#include "route/private.h"

#include <stdio.h>

#include "comm/public_call.h"

/* Collective. `path` is NULL if the goals come from an array. */
static hlg_status refuse_blocked_goals(const hlg_route *route, const char *path, const list *goals,
                                       pool *scratch)
{
    const terrain *land = route->land;
    const placement *items = goals->items;
    int64_t *cells = TAKE(scratch, int64_t, goals->count);
    TRY(agree(route->context));
    for (int64_t i = 0; i < goals->count; i++)
        cells[i] = items[i].id;
    terrain_look_up(land, cells, goals->count);
    for (int64_t i = 0; i < goals->count; i++) {
        if (!isinf(double_of(cells[i])))
            continue;
        char place[MESSAGE_BYTES / 2] = "";
        if (path)
            snprintf(place, sizeof place, "%s:%" PRId64 ": ", path, items[i].line);
        return fail(route->context, HLG_BAD_INPUT,
                    "%sthe goal %" PRId64 ",%" PRId64 " is a blocked cell", place,
                    items[i].id % land->width, items[i].id / land->width);
    }
    return HLG_OK;
}

hlg_status read_placements(hlg_route *route, const char *path, bool are_goals, pool *scratch,
                           list *placements, bool *has_group_name)
{
    static const record_form ON_TERRAIN = {
        "X Y [GROUP]", 2, {{"x", X_NAMES, RECORD_INTEGER}, {"y", Y_NAMES, RECORD_INTEGER}}};
    static const record_form ON_GRAPH = {
        "ID [GROUP]", 1, {{"vertex id", POSITION_NAMES, RECORD_VERTEX}}};
    const record_form *form = route->land ? &ON_TERRAIN : &ON_GRAPH;
    record_groups groups = {.labels = &route->groups};
    list records = {0};
    TRY(read_grouped_records(scratch, route->graph->names, path, form, &groups, &records));
    *has_group_name = groups.has_name;
    if (records.count == 0 && are_goals)
        return fail(route->context, HLG_BAD_INPUT, "%s: holds no goals; give lines %s", path,
                    form->line);
    if (records.count == 0)
        notify(route->context, HLG_EVENT_WARNING, "%s: holds no rows of %s", path, form->line);

    const record *read = records.items;
    placement *made = EXTEND(scratch, placements, placement, records.count);
    TRY(agree(route->context));
    if (route->land)
        TRY(locate_recorded_cells(route->land, path, &records, 0));
    for (int64_t i = 0; i < records.count; i++)
        made[i] = (placement){read[i].words[form->count], read[i].words[0], read[i].line};
    if (!route->land) /* This only checks the ids, since placements keep them. */
        return locate_recorded_vertices(route->graph, path, &records, 0);
    return are_goals ? refuse_blocked_goals(route, path, placements, scratch) : HLG_OK;
}

hlg_status take_placements(hlg_route *route, const int64_t *ids, int64_t count, const char *group,
                           bool are_goals, pool *scratch, list *placements)
{
    TRY(graph_require_ids(route->graph, ids, count, are_goals ? "the goal" : "an agent's start"));
    int64_t number = group ? label_number(&route->groups, slice_of(group)) : 0;
    placement *made = EXTEND(scratch, placements, placement, count);
    TRY(agree(route->context));
    for (int64_t i = 0; i < count; i++)
        made[i] = (placement){.group = number, .id = ids[i]};
    return are_goals && route->land ? refuse_blocked_goals(route, NULL, placements, scratch)
                                    : HLG_OK;
}

hlg_status hlg_route_lists_cells(hlg_context *context, const char *path, int *cells)
{
    BEGIN_CALL(context, context, path && cells);
    bool found;
    hlg_status status = table_lists_cells(context, path, &found);
    *cells = found;
    return status;
}
