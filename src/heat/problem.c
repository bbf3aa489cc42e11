#include "heat/problem.h"

#include "core/number.h"
#include "core/options.h"
#include "core/random.h"
#include "io/mesh/earlier_result.h"

enum { OPTION_INITIAL, OPTION_END_TIME, OPTION_STEPS, OPTION_MASS, OPTION_ALLOW_UNJOINED };
static const hlg_option PROBLEM[] = {
    [OPTION_INITIAL] =
        REPEATED("initial", "[REGION=]EXPR|steady|FILE", "the temperature at t = 0 (default: 0)"),
    [OPTION_END_TIME] = OPTION("end-time", "T", "make the problem transient, with --steps"),
    [OPTION_STEPS] = OPTION("steps", "N", "equal time steps"),
    [OPTION_MASS] = CHOICE("mass", "the mass matrix", CHOICES("auto", "consistent", "lumped")),
    [OPTION_ALLOW_UNJOINED] = SWITCH("allow-unjoined", "let parts touch without sharing nodes"),
};
static const hlg_option_group PROBLEM_OPTIONS = OPTION_GROUP("heat-problem", PROBLEM);

enum { OPTION_OUTPUT_EVERY, OPTION_PROBE, OPTION_HISTORY };
static const hlg_option RESULTS[] = {
    [OPTION_OUTPUT_EVERY] =
        OPTION("output-every", "N", "steps between the states in a .vtkhdf (default: 1)"),
    [OPTION_PROBE] = REPEATED("probe", "X,Y[,Z]", "report the final temperature here"),
    [OPTION_HISTORY] =
        OPTION("history", "FILE", "write each step's probes and heat flows to a .csv"),
};
static const hlg_option_group RESULT_OPTIONS = OPTION_GROUP("heat-results", RESULTS);

enum { OPTION_OPERATOR, OPTION_DROP_FIXED };
static const hlg_option ASSEMBLY[] = {
    [OPTION_OPERATOR] = CHOICE("operator", "the matrix to assemble", CHOICES("stiffness", "mass")),
    [OPTION_DROP_FIXED] = SWITCH("drop-fixed", "leave out the Dirichlet rows and columns"),
};
static const hlg_option_group ASSEMBLY_OPTIONS = OPTION_GROUP("assembly", ASSEMBLY);

const hlg_option_group *const HEAT_CREATE_GROUPS[] = {
    &RULE_OPTIONS,     &BASE_RULE_OPTIONS, &PROBLEM_OPTIONS,    &RESULT_OPTIONS,
    &ASSEMBLY_OPTIONS, &SOLVER_OPTIONS,    &CHECKPOINT_OPTIONS, NULL};

static void add_probe(pool *owner, const hlg_mesh *mesh, const char *given, heat_problem *problem)
{
    double at[3] = {0, 0, 0};
    int count = 0;
    slice rest = slice_of(given);
    bool valid = true;
    for (; valid && count < 3 && !slice_is_empty(rest); count++)
        valid = parse_real(slice_trim(slice_cut(&rest, ',')), &at[count]) && isfinite(at[count]);
    if (!valid || count < mesh->dimension || !slice_is_empty(rest))
        fail(mesh->context, HLG_BAD_INPUT, "--probe %s: write %s", given,
             mesh->dimension == 2 ? "X,Y or X,Y,Z" : "X,Y,Z");
    vector3 *probe = EXTEND(owner, &problem->probes, vector3, 1);
    if (probe)
        *probe = vector_of(at[0], at[1], at[2]);
}

static const char *read_history_path(pool *owner, const hlg_options *options)
{
    const char *given = option_text(options, &RESULTS[OPTION_HISTORY]);
    if (given && !has_extension(given, ".csv"))
        fail(owner->context, HLG_BAD_INPUT, "--history %s: the name must end in .csv", given);
    char *path = given ? TAKE(owner, char, (int64_t)strlen(given) + 1) : NULL;
    return path ? memcpy(path, given, strlen(given) + 1) : NULL;
}

static void read_times(hlg_context *context, const hlg_options *options, heat_problem *problem)
{
    const char *end = option_text(options, &PROBLEM[OPTION_END_TIME]);
    problem->steps = option_integer(context, options, &PROBLEM[OPTION_STEPS], 1, INT32_MAX, 0);
    problem->output_every =
        option_integer(context, options, &RESULTS[OPTION_OUTPUT_EVERY], 1, INT32_MAX, 1);
    if (end && !(parse_real(slice_of(end), &problem->end_time) && problem->end_time > 0 &&
                 isfinite(problem->end_time)))
        fail(context, HLG_BAD_INPUT, "--end-time %s: give a positive number", end);
    if ((end != NULL) != (problem->steps > 0))
        fail(context, HLG_BAD_INPUT, "a transient problem needs both --end-time and --steps");
}

/* Of the values that name no region, the last holds wherever the others leave room. */
static void read_initial(pool *owner, const hlg_mesh *mesh, const hlg_options *options,
                         heat_problem *problem)
{
    initial_state *initial = &problem->initial;
    heat_add_initial_rule(owner, mesh, "0", problem);
    const char *given;
    for (int i = 0; (given = option_nth(options, &PROBLEM[OPTION_INITIAL], i)); i++) {
        int64_t rules = initial->rules.count;
        bool is_steady = slice_is(slice_trim(slice_of(given)), "steady");
        char *path = is_result_name(given) ? TAKE(owner, char, (int64_t)strlen(given) + 1) : NULL;
        if (path)
            memcpy(path, given, strlen(given) + 1);
        else if (!is_steady)
            heat_add_initial_rule(owner, mesh, given, problem);
        if (initial->rules.count == rules)
            *initial = (initial_state){initial->rules, path, is_steady, !is_steady};
        else
            initial->is_given = true;
    }
}

static uint64_t hash_with_text(uint64_t hash, int option, const char *text)
{
    hash = hash_with(hash, -1 - option);
    for (; *text; text++)
        hash = hash_with(hash, (unsigned char)*text);
    return hash;
}

/* Checkpoints store the two fingerprints, so the same problem must always give the same values. */
static void take_fingerprints(const hlg_options *options, heat_problem *problem)
{
    enum { INITIAL_TEXT = 6 }; /* Tells the texts of "initial" from those of the first six rules. */
    uint64_t texts = hash_with((uint64_t)bits_of(problem->end_time), problem->steps);
    uint64_t settings = hash_with(problem->mass, bits_of(problem->solving.error_tolerance));
    settings = hash_with(settings, bits_of(problem->solving.residual_tolerance));
    for (rule_kind kind = 0; kind < RULE_KINDS; kind++) {
        for (int i = 0; rule_text(options, (int)kind, i); i++)
            texts = hash_with_text(texts, (int)kind, rule_text(options, (int)kind, i));
        for (int64_t r = 0; r < problem->rules[kind].count; r++) {
            const mesh_group *group = rules_of(problem, kind)[r].group;
            settings = hash_with(hash_with(settings, group ? group->dimension : -1 - (int)kind),
                                 group ? group->tag : 0);
        }
    }
    for (int i = 0; option_nth(options, &PROBLEM[OPTION_INITIAL], i); i++)
        texts =
            hash_with_text(texts, INITIAL_TEXT, option_nth(options, &PROBLEM[OPTION_INITIAL], i));
    problem->fingerprint = texts;
    problem->settings_fingerprint = settings;
}

void heat_read_problem(pool *owner, const hlg_mesh *mesh, const hlg_options *options,
                       heat_problem *problem)
{
    hlg_context *context = mesh->context;
    check_option_names(context, options, HEAT_CREATE_GROUPS);
    if (heat_read_tables(owner, options, problem) != HLG_OK)
        return;
    heat_read_rules(owner, mesh, options, problem);
    read_initial(owner, mesh, options, problem);
    for (int i = 0; option_nth(options, &RESULTS[OPTION_PROBE], i); i++)
        add_probe(owner, mesh, option_nth(options, &RESULTS[OPTION_PROBE], i), problem);
    read_times(context, options, problem);
    problem->history_path = read_history_path(owner, options);
    problem->mass = (mass_choice)option_choice(context, options, &PROBLEM[OPTION_MASS]);
    problem->mass_operator = option_choice(context, options, &ASSEMBLY[OPTION_OPERATOR]) == 1;
    problem->drop_fixed = option_switch(context, options, &ASSEMBLY[OPTION_DROP_FIXED]);
    problem->allows_unjoined = option_switch(context, options, &PROBLEM[OPTION_ALLOW_UNJOINED]);
    problem->solving = solver_read_choices(context, options, mesh->vertices);
    problem->saving = checkpoint_read_choices(owner, options);
    take_fingerprints(options, problem);
}
