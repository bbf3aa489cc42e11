/* Which sides and regions are reported, and the public functions that give their figures. */
#include "heat/results.h"

#include <stdio.h>

/* Sets the flags of a side from the rules that name it, and returns whether there are any. */
static bool find_rules(const heat_problem *problem, reported_group *side)
{
    for (int kind = MATERIAL_RULES; kind < RULE_KINDS; kind++)
        for (int64_t r = 0; r < problem->rules[kind].count; r++)
            if (rules_of(problem, (rule_kind)kind)[r].group == side->group)
                *(kind == RULE_DIRICHLET ? &side->is_fixed : &side->is_open) = true;
    return side->is_fixed || side->is_open;
}

/* Groups may have the same name, as a surface and a curve that are both known by the number 1. All
 * but the first then get their dimension and number after it. */
static int64_t add_group(heat_report *report, int64_t first_of_table, reported_group added)
{
    const mesh_group *group = added.group;
    snprintf(added.name, sizeof added.name, "%s", group ? group->name : "all");
    for (int64_t i = first_of_table; group && i < report->count; i++)
        if (strcmp(report->groups[i].name, group->name) == 0)
            snprintf(added.name, sizeof added.name, "%s (%dD %" PRId64 ")", group->name,
                     group->dimension, group->tag);
    report->groups[report->count] = added;
    return report->count++;
}

/* Points, and the lines of a solid, are reported only if they are fixed. */
static void add_groups(hlg_heat *heat, int dimension, int64_t first_of_table)
{
    const hlg_mesh *mesh = heat->mesh;
    for (int64_t i = 0; i < mesh->groups.count; i++) {
        reported_group added = {.group = (const mesh_group *)mesh->groups.items + i};
        if (added.group->dimension == dimension && (added.group->cells > 0 || mesh->is_grid) &&
            (find_rules(&heat->problem, &added) || dimension >= mesh->dimension - 1))
            heat->report->of_mesh_group[i] = add_group(heat->report, first_of_table, added);
    }
}

void heat_open_report(hlg_heat *heat)
{
    const hlg_mesh *mesh = heat->mesh;
    reported_group *groups = TAKE(&heat->memory, reported_group, mesh->groups.count + 2);
    int64_t *places = TAKE(&heat->memory, int64_t, mesh->groups.count);
    heat_report *report = heat->report = TAKE(&heat->memory, heat_report, 1);
    if (!report)
        return;
    *report = (heat_report){.groups = groups, .of_mesh_group = places};
    for (int64_t i = 0; i < mesh->groups.count; i++)
        places[i] = NO_GROUP;
    for (int dimension = mesh->dimension - 1; dimension >= 0; dimension--)
        add_groups(heat, dimension, 0);
    reported_group all = {0};
    report->all_sides = find_rules(&heat->problem, &all) ? add_group(report, 0, all) : NO_GROUP;
    report->sides = report->count;
    add_groups(heat, mesh->dimension, report->sides);
    report->all_regions = report->count == report->sides
                              ? add_group(report, report->sides, (reported_group){0})
                              : NO_GROUP;
}

static int64_t place_of(const hlg_heat *heat, const mesh_group *group)
{
    return heat->report->of_mesh_group[group - (const mesh_group *)heat->mesh->groups.items];
}

int64_t side_of_rule(const hlg_heat *heat, const rule *applied)
{
    return applied->group ? place_of(heat, applied->group) : heat->report->all_sides;
}

int64_t group_of_tag(const hlg_heat *heat, int dimension, int64_t tag)
{
    const mesh_group *group = mesh_group_of(heat->mesh, dimension, tag);
    return group ? place_of(heat, group) : NO_GROUP;
}

static const heat_report *finished_report(const hlg_heat *heat)
{
    return heat && heat->report && heat->report->is_complete ? heat->report : NULL;
}

int64_t hlg_heat_count(const hlg_heat *heat, hlg_heat_table table)
{
    const heat_report *report = finished_report(heat);
    return !report                     ? 0
           : table == HLG_HEAT_SIDES   ? report->sides
           : table == HLG_HEAT_REGIONS ? report->count - report->sides
                                       : 0;
}

static const reported_group *group_at(const hlg_heat *heat, hlg_heat_table table, int64_t index)
{
    if (index < 0 || index >= hlg_heat_count(heat, table))
        return NULL;
    return &heat->report->groups[index + (table == HLG_HEAT_REGIONS ? heat->report->sides : 0)];
}

const char *hlg_heat_name(const hlg_heat *heat, hlg_heat_table table, int64_t index)
{
    const reported_group *group = group_at(heat, table, index);
    return group ? group->name : NULL;
}

double hlg_heat_get(const hlg_heat *heat, hlg_heat_table table, int64_t index,
                    hlg_heat_figure figure)
{
    const reported_group *group = group_at(heat, table, index);
    return group && (unsigned)figure < GROUP_FIGURES ? group->figures[figure] : NAN;
}

double hlg_heat_balance(const hlg_heat *heat, hlg_balance_term term)
{
    const heat_report *report = finished_report(heat);
    return report && (unsigned)term < BALANCE_TERMS ? report->balance[term] : NAN;
}

const double *hlg_heat_history(const hlg_heat *heat, int64_t *rows, int64_t *columns)
{
    const heat_report *report = finished_report(heat);
    *columns = report ? report->columns : 0;
    *rows = *columns > 0 ? report->history.count / *columns : 0;
    return *rows > 0 ? report->history.items : NULL;
}

const char *hlg_heat_history_name(const hlg_heat *heat, int64_t column)
{
    const heat_report *report = finished_report(heat);
    return report && column >= 0 && column < report->columns ? report->column_names[column] : NULL;
}
