/* Materials and boundary conditions: from their texts to formulas on groups of the mesh. Rules come
 * in two layers. The base rules, such as a config file's, may be replaced by the others, such as
 * the command line's. */
#include "heat/problem.h"

#include <stdio.h>

#include "core/number.h"
#include "core/options.h"

/* In the order of rule_kind. */
#define DESCRIBE_RULES(prefix)                                                                     \
    REPEATED(prefix "conductivity", "[REGION=]EXPR",                                               \
             "a formula in x, y, z, t and pi (default: 1)"),                                       \
        REPEATED(prefix "capacity", "[REGION=]EXPR", "heat capacity per volume (default: 1)"),     \
        REPEATED(prefix "heat-source", "[REGION=]EXPR", "per volume (default: 0)"),                \
        REPEATED(prefix "dirichlet", "SIDE=EXPR", "fix the temperature; SIDE may be 'all'"),       \
        REPEATED(prefix "flux", "SIDE=EXPR", "heat per area, positive inward"),                    \
        REPEATED(prefix "convection", "SIDE=H,AMBIENT", "a flux of H (AMBIENT - temperature)")

static const hlg_option RULES[RULE_KINDS] = {DESCRIBE_RULES("")};
static const hlg_option BASE_RULES[RULE_KINDS] = {DESCRIBE_RULES("base-")};
const hlg_option_group RULE_OPTIONS = OPTION_GROUP("heat-rules", RULES);
const hlg_option_group BASE_RULE_OPTIONS = OPTION_GROUP("heat-base-rules", BASE_RULES);

const char *rule_name(rule_kind kind)
{
    return RULES[kind].name;
}

static int count_base_rules(const hlg_options *options, rule_kind kind)
{
    int count = 0;
    while (option_nth(options, &BASE_RULES[kind], count))
        count++;
    return count;
}

const char *rule_text(const hlg_options *options, rule_kind kind, int nth)
{
    int count = count_base_rules(options, kind);
    return nth < count ? option_nth(options, &BASE_RULES[kind], nth)
                       : option_nth(options, &RULES[kind], nth - count);
}

const char *rule_group_name(const rule *applied)
{
    return applied->group ? applied->group->name : "all";
}

/* Whether the group has the right dimension for this kind of rule. */
static bool suits_rule(const hlg_mesh *mesh, const mesh_group *group, rule_kind kind)
{
    if (kind == RULE_DIRICHLET)
        return group->dimension < mesh->dimension;
    return group->dimension == mesh->dimension - (kind > RULE_DIRICHLET);
}

/* Returns the group that best matches a name, or NULL. An exact match wins over one that differs in
 * case, and that over a match of the tag. Among equals the higher dimension wins. */
static const mesh_group *find_group(const hlg_mesh *mesh, rule_kind kind, slice name)
{
    const mesh_group *best = NULL;
    int best_score = 0;
    int64_t number;
    for (const mesh_group *group = mesh->groups.items;
         group && group < (mesh_group *)mesh->groups.items + mesh->groups.count; group++) {
        int match = slice_is(name, group->name)
                        ? 2 + !memcmp(name.start, group->name, slice_length(name))
                        : parse_integer(name, &number) && number == group->tag;
        int score = match && suits_rule(mesh, group, kind) ? 4 * match + group->dimension : 0;
        best = score > best_score ? group : best;
        best_score = GREATER(best_score, score);
    }
    return best;
}

static void refuse_name(const hlg_mesh *mesh, rule_kind kind, slice name)
{
    bool on_side = (int)kind >= MATERIAL_RULES;
    const char *what = on_side ? "side" : "region";
    const mesh_group *groups = mesh->groups.items;
    char known[MESSAGE_BYTES / 2] = "all";
    for (int64_t i = 0; i < mesh->groups.count; i++)
        if (suits_rule(mesh, &groups[i], kind))
            snprintf(known + strlen(known), sizeof known - strlen(known), ", %s", groups[i].name);
    bool is_surface = on_side && mesh->dimension == 2 && find_group(mesh, RULE_SOURCE, name);
    fail(mesh->context, HLG_BAD_INPUT, "--%s: there is no %s '%.*s'; the %ss are: %s%s",
         rule_name(kind), what, QUOTED(name), what, known,
         is_surface ? ". That name is a surface, and the mesh has no volume cells; if it is meant "
                      "as a solid, add a Physical Volume in Gmsh and mesh it in 3D"
                    : "");
}

static void check_group(const hlg_mesh *mesh, const rule *given)
{
    const mesh_group *group = given->group;
    if (!group || mesh->is_grid || (group->cells > 0 && !group->has_detached_cells))
        return;
    if ((int)given->kind < MATERIAL_RULES)
        fail(mesh->context, HLG_BAD_INPUT,
             "--%s: the region '%s' has no cells; check its physical group in Gmsh, and save the "
             "mesh without Mesh.SaveAll or as MSH 4.1",
             rule_name(given->kind), group->name);
    else
        fail(mesh->context, HLG_BAD_INPUT,
             "--%s: %sthe side '%s' touches no cell; in Gmsh, embed it with 'In Surface', 'In "
             "Volume' or BooleanFragments, and give the body "
             "that it bounds a physical group",
             rule_name(given->kind), group->cells > 0 ? "a part of " : "", group->name);
}

/* Removes and returns what precedes the first comma that is not within parentheses. */
static slice cut_argument(slice *text)
{
    slice head = *text;
    for (int depth = 0; text->start < text->end && (depth > 0 || *text->start != ',');
         text->start++)
        depth += (*text->start == '(') - (*text->start == ')');
    head.end = text->start;
    text->start += !slice_is_empty(*text);
    return head;
}

static rule parse_rule(pool *owner, const hlg_mesh *mesh, rule_kind kind, const char *given)
{
    const char *option = rule_name(kind);
    slice text = slice_of(given);
    const char *equals = find_lone_equals(text);
    slice name = equals ? slice_trim((slice){text.start, equals}) : slice_of("all");
    text.start = equals ? equals + 1 : text.start;
    slice value = kind == RULE_CONVECTION ? cut_argument(&text) : text;
    if ((!equals && (int)kind >= MATERIAL_RULES) ||
        (kind == RULE_CONVECTION && slice_is_empty(text)))
        fail(mesh->context, HLG_BAD_INPUT, "--%s %s: write SIDE=%s", option, given,
             kind == RULE_CONVECTION ? "H,AMBIENT" : "FORMULA");
    rule parsed = {.kind = kind, .group = find_group(mesh, kind, name)};
    if (!parsed.group && !slice_is(name, "all"))
        refuse_name(mesh, kind, name);
    check_group(mesh, &parsed);
    parsed.value = formula_parse(owner, option, value, kind <= RULE_CAPACITY);
    if (kind == RULE_CONVECTION)
        parsed.ambient = formula_parse(owner, option, text, false);
    if (parsed.ambient && parsed.ambient->uses_time && parsed.value->uses_time)
        parsed.product = formula_product(owner, parsed.value, parsed.ambient);
    return parsed;
}

/* Whether a rule replaces a base rule. A side is either fixed or open to fluxes and convection, so
 * a Dirichlet rule and a rule of those kinds replace each other too. */
static bool replaces(const rule *later, const rule *base)
{
    if (later->kind == base->kind)
        return !later->group || later->group == base->group;
    bool conflict = LESSER(later->kind, base->kind) == RULE_DIRICHLET;
    return conflict &&
           (later->group == base->group || (later->kind == RULE_DIRICHLET && !later->group));
}

static void drop_replaced(heat_problem *problem, const rule *later)
{
    for (int kind = 0; kind < RULE_KINDS; kind++) {
        rule *rules = problem->rules[kind].items;
        int64_t kept = kind < MATERIAL_RULES;
        for (int64_t r = kept; r < problem->rules[kind].count; r++)
            if (!rules[r].is_base || !replaces(later, &rules[r]))
                rules[kept++] = rules[r];
        problem->rules[kind].count = kept;
    }
}

static void add_rule(pool *owner, rule added, heat_problem *problem)
{
    list *rules = &problem->rules[added.kind];
    if (failed(owner->context))
        return;
    if (!added.is_base)
        drop_replaced(problem, &added);
    if ((int)added.kind < MATERIAL_RULES && !added.group && rules->count > 0)
        *(rule *)rules->items = added;
    else
        list_append(owner, rules, &added, 1, sizeof added);
}

void heat_read_rules(pool *owner, const hlg_mesh *mesh, const hlg_options *options,
                     heat_problem *problem)
{
    static const char *const DEFAULTS[MATERIAL_RULES] = {"1", "1", "0"};
    for (rule_kind kind = 0; kind < RULE_KINDS; kind++) {
        int count = count_base_rules(options, kind);
        for (int i = (int)kind < MATERIAL_RULES ? -1 : 0; i < count; i++) {
            rule base =
                parse_rule(owner, mesh, kind,
                           i < 0 ? DEFAULTS[kind] : option_nth(options, &BASE_RULES[kind], i));
            base.is_default = i < 0;
            base.is_base = true;
            add_rule(owner, base, problem);
        }
    }
    for (rule_kind kind = 0; kind < RULE_KINDS; kind++)
        for (int i = 0; option_nth(options, &RULES[kind], i); i++)
            add_rule(owner, parse_rule(owner, mesh, kind, option_nth(options, &RULES[kind], i)),
                     problem);

    for (rule_kind kind = 0; kind < RULE_KINDS; kind++)
        for (int64_t r = 0; r < problem->rules[kind].count; r++) {
            const rule *each = &rules_of(problem, kind)[r];
            bool varies = each->value->uses_time || (each->ambient && each->ambient->uses_time);
            problem->depends_on_time |= varies;
            problem->load_depends_on_time |= varies && kind != RULE_DIRICHLET;
            problem->mass_depends_on_time |= varies && kind == RULE_CAPACITY;
            problem->matrix_depends_on_time |=
                each->value->uses_time && (kind <= RULE_CAPACITY || kind == RULE_CONVECTION);
        }
}
