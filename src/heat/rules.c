/* Materials and boundary conditions: from their texts to formulas on groups of the mesh. Rules come
 * in two layers. The base rules, such as a config file's, may be replaced by the others, such as
 * the command line's. */
#include "heat/problem.h"

#include <stdio.h>

#include "core/number.h"
#include "core/options.h"

/* In the order of rule_kind, and then TABLE_OPTION. */
#define DESCRIBE_RULES(prefix)                                                                     \
    REPEATED(prefix "conductivity", "[REGION=]EXPR",                                               \
             "a formula in x, y, z, t and T, or diag(KX,KY[,KZ]) (default: 1)"),                   \
        REPEATED(prefix "capacity", "[REGION=]EXPR", "heat capacity per volume (default: 1)"),     \
        REPEATED(prefix "heat-source", "[REGION=]EXPR", "per volume (default: 0)"),                \
        REPEATED(prefix "dirichlet", "SIDE=EXPR", "fix the temperature; SIDE may be 'all'"),       \
        REPEATED(prefix "flux", "SIDE=EXPR", "heat per area, positive inward"),                    \
        REPEATED(prefix "convection", "SIDE=H,AMBIENT", "a flux of H (AMBIENT - temperature)"),    \
        REPEATED(prefix "radiation", "SIDE=EMISSIVITY,AMBIENT",                                    \
                 "to surroundings; in kelvin and SI units"),                                       \
        REPEATED(prefix "table", "NAME=FILE", "two columns, between which NAME(v) interpolates")

static const hlg_option RULES[] = {DESCRIBE_RULES("")};
static const hlg_option BASE_RULES[] = {DESCRIBE_RULES("base-")};
const hlg_option_group RULE_OPTIONS = OPTION_GROUP("heat-rules", RULES);
const hlg_option_group BASE_RULE_OPTIONS = OPTION_GROUP("heat-base-rules", BASE_RULES);

const char *rule_name(rule_kind kind)
{
    return RULES[kind].name;
}

static int count_base_rules(const hlg_options *options, int kind)
{
    int count = 0;
    while (option_nth(options, &BASE_RULES[kind], count))
        count++;
    return count;
}

const char *rule_text(const hlg_options *options, int kind, int nth)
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

static void refuse_name(const hlg_mesh *mesh, const char *option, rule_kind kind, slice name)
{
    bool on_side = (int)kind >= MATERIAL_RULES;
    const char *what = on_side ? "side" : "region";
    const mesh_group *groups = mesh->groups.items;
    char known[MESSAGE_BYTES / 2] = "all";
    for (int64_t i = 0; i < mesh->groups.count; i++)
        if (suits_rule(mesh, &groups[i], kind))
            snprintf(known + strlen(known), sizeof known - strlen(known), ", %s", groups[i].name);
    bool is_surface = on_side && mesh->dimension == 2 && find_group(mesh, RULE_SOURCE, name);
    fail(mesh->context, HLG_BAD_INPUT, "--%s: there is no %s '%.*s'; the %ss are: %s%s", option,
         what, QUOTED(name), what, known,
         is_surface ? ". That name is a surface, and the mesh has no volume cells; if it is meant "
                      "as a solid, add a Physical Volume in Gmsh and mesh it in 3D"
                    : "");
}

static void check_group(const hlg_mesh *mesh, const char *option, const rule *given)
{
    const mesh_group *group = given->group;
    if (!group || mesh->is_grid || (group->cells > 0 && !group->has_detached_cells))
        return;
    if ((int)given->kind < MATERIAL_RULES)
        fail(mesh->context, HLG_BAD_INPUT,
             "--%s: the region '%s' has no cells; check its physical group in Gmsh, and save the "
             "mesh without Mesh.SaveAll or as MSH 4.1",
             option, group->name);
    else
        fail(mesh->context, HLG_BAD_INPUT,
             "--%s: %sthe side '%s' touches no cell; in Gmsh, embed it with 'In Surface', 'In "
             "Volume' or BooleanFragments, and give the body "
             "that it bounds a physical group",
             option, group->cells > 0 ? "a part of " : "", group->name);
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

/* Takes "NAME=" off the front of the text, and returns a rule for that group. */
static rule parse_group(const hlg_mesh *mesh, const char *option, rule_kind kind, slice *text)
{
    const char *equals = find_lone_equals(*text);
    slice name = equals ? slice_trim((slice){text->start, equals}) : slice_of("all");
    text->start = equals ? equals + 1 : text->start;
    rule parsed = {.kind = kind, .group = find_group(mesh, kind, name)};
    if (!parsed.group && !slice_is(name, "all"))
        refuse_name(mesh, option, kind, name);
    check_group(mesh, option, &parsed);
    return parsed;
}

/* Returns whether the text is "diag(...)", and if so leaves what is between the parentheses. */
static bool take_diagonal(slice *text)
{
    slice rest = slice_trim(*text);
    if (!slice_has(rest, '(') || !slice_is(slice_trim(slice_cut(&rest, '(')), "diag"))
        return false;
    *text = (slice){rest.start, rest.end - (!slice_is_empty(rest) && rest.end[-1] == ')')};
    return text->end < rest.end;
}

/* Without a value along z, that along y stands in for it. */
static void parse_diagonal(pool *owner, const hlg_mesh *mesh, slice text, const list *tables,
                           rule *parsed)
{
    const slice whole = text;
    formula *axes[3] = {NULL};
    for (int axis = 0; axis < 3 && !slice_is_empty(text); axis++)
        axes[axis] = formula_parse(owner, rule_name(parsed->kind), cut_argument(&text),
                                   POSITIVE_VALUE, tables);
    if (!axes[1] || !slice_is_empty(text))
        fail(mesh->context, HLG_BAD_INPUT,
             "--conductivity diag(%.*s): write diag(KX,KY) or diag(KX,KY,KZ)", QUOTED(whole));
    parsed->value = axes[0];
    parsed->along[0] = axes[1];
    parsed->along[1] = axes[2] ? axes[2] : axes[1];
}

static rule parse_rule(pool *owner, const hlg_mesh *mesh, rule_kind kind, const char *given,
                       const list *tables)
{
    const char *option = rule_name(kind);
    bool radiates = kind == RULE_RADIATION;
    slice text = slice_of(given);
    slice after_comma = text;
    bool has_ambient = kind >= RULE_CONVECTION;
    const char *equals = find_lone_equals(text);
    after_comma.start = equals ? equals + 1 : text.start;
    cut_argument(&after_comma);
    if ((!equals && (int)kind >= MATERIAL_RULES) || (has_ambient && slice_is_empty(after_comma)))
        fail(mesh->context, HLG_BAD_INPUT, "--%s %s: write %s", option, given,
             has_ambient ? RULES[kind].value : "SIDE=FORMULA");
    rule parsed = parse_group(mesh, option, kind, &text);
    slice value = has_ambient ? cut_argument(&text) : text;
    if (kind == RULE_CONDUCTIVITY && take_diagonal(&text))
        parse_diagonal(owner, mesh, text, tables, &parsed);
    else
        parsed.value = formula_parse(owner, option, value,
                                     kind <= RULE_CAPACITY ? POSITIVE_VALUE
                                     : radiates            ? FRACTION
                                                           : ANY_VALUE,
                                     tables);
    if (has_ambient)
        parsed.ambient = formula_parse(owner, option, text, radiates ? KELVINS : ANY_VALUE, tables);
    if (parsed.ambient && parsed.ambient->uses_time && parsed.value->uses_time &&
        !has_nonlinear_inflow(&parsed))
        parsed.product = formula_product(owner, parsed.value, parsed.ambient);
    return parsed;
}

void heat_add_initial_rule(pool *owner, const hlg_mesh *mesh, const char *given,
                           heat_problem *problem)
{
    list *rules = &problem->initial.rules;
    slice text = slice_of(given);
    rule parsed = parse_group(mesh, "initial", RULE_CAPACITY, &text);
    parsed.value = formula_parse(owner, "initial", text, ANY_VALUE, &problem->tables);
    if (parsed.value && parsed.value->uses_temperature)
        fail(mesh->context, HLG_BAD_INPUT, "--initial %s: there is no T before the start", given);
    if (!parsed.group && rules->count > 0)
        *(rule *)rules->items = parsed;
    else
        list_append(owner, rules, &parsed, 1, sizeof parsed);
}

/* Whether a rule replaces a base rule. A side is either fixed or open to fluxes, convection and
 * radiation, so a Dirichlet rule and a rule of those kinds replace each other too. */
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

static void note_dependence(const rule *given, heat_problem *problem)
{
    const formula *formulas[] = {given->value, given->along[0], given->along[1], given->ambient};
    rule_kind kind = given->kind;
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        bool varies = formulas[i] && formulas[i]->uses_time;
        problem->is_nonlinear |= formulas[i] && formulas[i]->uses_temperature;
        problem->depends_on_time |= varies;
        problem->load_depends_on_time |= varies && kind != RULE_DIRICHLET;
        problem->mass_depends_on_time |= varies && kind == RULE_CAPACITY;
        problem->matrix_depends_on_time |= varies && formulas[i] != given->ambient &&
                                           (kind <= RULE_CAPACITY || kind == RULE_CONVECTION);
    }
    problem->is_nonlinear |= kind == RULE_RADIATION;
    problem->mass_depends_on_temperature |= kind == RULE_CAPACITY && given->value->uses_temperature;
    problem->is_anisotropic |= given->along[0] != NULL;
    problem->has_transfer |= has_transfer(given);
    problem->source_has_transfer |= kind == RULE_SOURCE && has_transfer(given);
}

void heat_read_rules(pool *owner, const hlg_mesh *mesh, const hlg_options *options,
                     heat_problem *problem)
{
    static const char *const DEFAULTS[MATERIAL_RULES] = {"1", "1", "0"};
    for (rule_kind kind = 0; kind < RULE_KINDS; kind++) {
        int count = count_base_rules(options, (int)kind);
        for (int i = (int)kind < MATERIAL_RULES ? -1 : 0; i < count; i++) {
            rule base =
                parse_rule(owner, mesh, kind,
                           i < 0 ? DEFAULTS[kind] : option_nth(options, &BASE_RULES[kind], i),
                           &problem->tables);
            base.is_default = i < 0;
            base.is_base = true;
            add_rule(owner, base, problem);
        }
    }
    for (rule_kind kind = 0; kind < RULE_KINDS; kind++)
        for (int i = 0; option_nth(options, &RULES[kind], i); i++)
            add_rule(owner,
                     parse_rule(owner, mesh, kind, option_nth(options, &RULES[kind], i),
                                &problem->tables),
                     problem);

    for (rule_kind kind = 0; kind < RULE_KINDS; kind++)
        for (int64_t r = 0; r < problem->rules[kind].count; r++)
            note_dependence(&rules_of(problem, kind)[r], problem);
    if (problem->rules[RULE_RADIATION].count > 0)
        problem->in_kelvin = formula_parse(owner, rule_name(RULE_RADIATION), slice_of("T"), KELVINS,
                                           &problem->tables);
}
