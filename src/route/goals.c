/* Goals, and their distance fields. The goals of one group are the sources of one search against
 * the edges, so the field gives each vertex's distance to the nearest of them. */
#include "route/private.h"

#include <stdio.h>

#include "comm/public_call.h"

void route_drop_fields(hlg_route *route)
{
    route_forget_paths(route);
    for (int64_t group = 1; group < route->field_count; group++)
        hlg_sssp_destroy(route->fields[group].sssp);
    pool_close(&route->field_memory);
    route->fields = NULL;
    route->field_count = 0;
}

static void clear_goals(hlg_route *route)
{
    route_drop_fields(route);
    route->goals.count = 0;
    route->goals_have_groups = false;
}

/* Collective. Adds the goals, after the first `kept` of those that are there. */
static hlg_status keep_goals(hlg_route *route, const list *goals, int64_t kept)
{
    int64_t before = route->goals.count;
    EXTEND(&route->memory, &route->goals, placement, goals->count);
    route->goals.count = before;
    TRY(agree(route->context));
    route_drop_fields(route);
    if (kept == 0)
        clear_goals(route);
    list_append(&route->memory, &route->goals, goals->items, goals->count, sizeof(placement));
    return HLG_OK;
}

/* Collective. Takes the goals from `path` or, if that is NULL, from ids[count]. */
static hlg_status add_goals(hlg_route *route, const char *path, const int64_t *ids, int64_t count,
                            const char *group, bool replace)
{
    int64_t known_groups = label_count(&route->groups);
    pool scratch = pool_open(route->context);
    list goals = {0};
    hlg_status status = path ? read_placements(route, path, true, &scratch, &goals, &(bool){false})
                             : take_placements(route, ids, count, group, true, &scratch, &goals);
    if (status == HLG_OK)
        status = keep_goals(route, &goals, replace ? 0 : route->goals.count);
    if (status == HLG_OK)
        route->goals_have_groups |= path || group;
    else
        labels_truncate(&route->groups, known_groups);
    pool_close(&scratch);
    return status;
}

hlg_status hlg_route_add_goals(hlg_route *route, const int64_t *ids, int64_t count,
                               const char *group)
{
    BEGIN_CALL_ON(route, route->graph->layout, is_array(ids, count));
    return add_goals(route, NULL, ids, count, group, false);
}

hlg_status hlg_route_load_goals(hlg_route *route, const char *path)
{
    BEGIN_CALL_ON(route, route->graph->layout, path != NULL);
    return add_goals(route, path, NULL, 0, NULL, false);
}

hlg_status hlg_route_clear_goals(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    clear_goals(route);
    return HLG_OK;
}

/* Collective. Makes the field of `group` from goals[count]. */
static hlg_status solve_field(hlg_route *route, int64_t group, const placement *goals,
                              int64_t count)
{
    goal_field *field = &route->fields[group];
    int64_t *ids = TAKE(&route->field_memory, int64_t, count);
    TRY(agree(route->context));
    for (int64_t i = 0; i < count; i++)
        ids[i] = goals[i].id;
    *field = (goal_field){route->sssp, ids, sort_distinct_integers(ids, count)};
    if (group > 0)
        TRY(sssp_create_twin(route->sssp, route->graph, false, &field->sssp));
    return sssp_solve(field->sssp, field->goals, field->goal_count);
}

static hlg_status solve_fields(hlg_route *route)
{
    const placement *goals = route->goals.items;
    int64_t count = route->goals.count;
    sort_by_leading_words(route->context, route->goals.items, count, sizeof *goals, 1);
    TRY(agree(route->context));
    route->fields = TAKE_ZEROED(&route->field_memory, goal_field, goals[count - 1].group + 1);
    TRY(agree(route->context));
    route->field_count = goals[count - 1].group + 1;
    TRY(solve_field(route, 0, goals, count));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && goals[end].group == goals[first].group)
            end++;
        if (goals[first].group > 0)
            TRY(solve_field(route, goals[first].group, goals + first, end - first));
    }
    return HLG_OK;
}

hlg_status route_solve_fields(hlg_route *route)
{
    if (route->goals.count == 0)
        return fail(route->context, HLG_BAD_INPUT, "routes need at least one goal");
    route_drop_fields(route);
    if (solve_fields(route) != HLG_OK)
        route_drop_fields(route);
    return route->context->status;
}

hlg_status hlg_route_solve_goals(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    return route_solve_fields(route);
}

hlg_status hlg_route_solve(hlg_route *route, int64_t goal)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    TRY(add_goals(route, NULL, &goal, 1, NULL, true));
    return route_solve_fields(route);
}

hlg_sssp *hlg_route_field(hlg_route *route)
{
    sssp_make_read_only(route->sssp);
    return route->sssp;
}

/* A table of agents may have any other columns. So one that is called "group" is only a remark
 * while the goals know nothing of groups. */
static bool is_only_a_remark(const hlg_route *route, placement start)
{
    return !route->goals_have_groups && start.line > 0 && !route->starts_have_unnamed_groups;
}

hlg_status route_require_goals(hlg_route *route, const placement *starts, int64_t count)
{
    if (route->field_count == 0)
        return fail(route->context, HLG_BAD_INPUT, "no shortest paths have been solved");
    bool has_remarks = false;
    for (int64_t i = 0; i < count; i++) {
        const placement *start = starts + i;
        if (start->group < route->field_count && route->fields[start->group].sssp)
            continue;
        if (is_only_a_remark(route, *start)) {
            has_remarks = true;
            continue;
        }
        char place[MESSAGE_BYTES / 2] = "";
        if (start->line > 0)
            snprintf(place, sizeof place, "%.*s:%" PRId64 ": ", MESSAGE_BYTES / 4,
                     route->starts_path, start->line);
        return fail(route->context, HLG_BAD_INPUT,
                    "%sthe group '%.*s' has no goal; give it one, or leave the agent's group empty",
                    place, QUOTED(slice_of(label_text(&route->groups, start->group))));
    }
    if (has_remarks)
        notify(route->context, HLG_EVENT_WARNING,
               "%s: ignoring the agents' groups, since the goals have none", route->starts_path);
    return HLG_OK;
}
