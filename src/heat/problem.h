/* A heat problem as the user states it: c du/dt = div(k grad u) + q, with conditions on sides. */
#ifndef HLG_HEAT_PROBLEM_H
#define HLG_HEAT_PROBLEM_H

#include "formula/formula.h"
#include "heat/heat.h"
#include "io/hdf5/checkpoint.h"
#include "linsolve/solver.h"
#include "mesh/mesh.h"

/* The first three hold in regions, and the others on sides. */
typedef enum rule_kind {
    RULE_CONDUCTIVITY,
    RULE_CAPACITY,
    RULE_SOURCE,
    RULE_DIRICHLET,
    RULE_FLUX,
    RULE_CONVECTION,
    RULE_RADIATION,
    RULE_KINDS
} rule_kind;

enum { MATERIAL_RULES = RULE_DIRICHLET };
/* Tables come in the same two layers as rules, so their option follows those of the rules. */
enum { TABLE_OPTION = RULE_KINDS };

extern const hlg_option_group RULE_OPTIONS, BASE_RULE_OPTIONS;

/* The name of the option that gives rules of this kind. */
const char *rule_name(rule_kind kind);

/* One option such as --conductivity or --flux: a formula, and the group on which it holds. */
typedef struct rule {
    rule_kind kind;
    const mesh_group *group; /* NULL for everywhere, or for the whole outer boundary. */
    bool is_default;         /* The user did not give this rule. */
    bool is_base;            /* A later layer of options may replace it. */
    formula *value;
    /* For convection and radiation, where `value` is the transfer coefficient or the emissivity. */
    formula *ambient;
    formula *along[2]; /* For a conductivity by axis: along y and z. `value` is then along x. */
    formula *product;  /* `value` times `ambient`, if both change with time. */
} rule;

/* Returns whether the rule gives an inflow that must be linearised. */
static inline bool has_nonlinear_inflow(const rule *given)
{
    return given->kind >= RULE_SOURCE && given->kind != RULE_DIRICHLET &&
           (given->kind == RULE_RADIATION || given->value->uses_temperature ||
            (given->ambient && given->ambient->uses_temperature));
}

/* Returns whether the rule's inflow depends on the temperature. */
static inline bool has_transfer(const rule *given)
{
    return given->kind == RULE_CONVECTION || has_nonlinear_inflow(given);
}

/* The temperatures at t = 0, or the first guess of a steady problem. */
typedef struct initial_state {
    list rules;       /* Of rule, as for a material. */
    const char *path; /* An earlier result, which takes the place of the first rule; or NULL. */
    bool is_steady, is_given;
} initial_state;

typedef enum mass_choice { MASS_AUTO, MASS_CONSISTENT, MASS_LUMPED } mass_choice;

typedef struct heat_problem {
    /* Of rule, in the order given. The first rule of each material kind holds everywhere. */
    list rules[RULE_KINDS];
    list tables; /* See formula_add_table(). */
    initial_state initial;
    formula *in_kelvin; /* With radiation: T, which must not be negative. */
    bool is_anisotropic, is_nonlinear, mass_depends_on_temperature;
    bool has_transfer, source_has_transfer; /* Some rule, or some source, has one. */
    bool depends_on_time, matrix_depends_on_time, mass_depends_on_time, load_depends_on_time;

    double end_time;
    int64_t steps, output_every; /* `steps` is 0 for a steady problem. */
    list probes;                 /* Of vector3. */
    const char *history_path;    /* NULL for none. */
    mass_choice mass;
    bool mass_operator, drop_fixed, allows_unjoined;
    solve_choices solving;
    checkpoint_choices saving;
    uint64_t fingerprint;      /* Of the rules' texts and the times. */
    uint64_t data_fingerprint; /* Of the tables and of an earlier result; 0 if there are none. */
    uint64_t settings_fingerprint; /* Of the groups that the rules name, and of the method. */
} heat_problem;

static inline const rule *rules_of(const heat_problem *problem, rule_kind kind)
{
    return problem->rules[kind].items;
}

/* Collective. */
void heat_read_problem(pool *owner, const hlg_mesh *mesh, const hlg_options *options,
                       heat_problem *problem);

/* tables.c. Collective. */
hlg_status heat_read_tables(pool *owner, const hlg_options *options, heat_problem *problem);

/* rules.c */
void heat_read_rules(pool *owner, const hlg_mesh *mesh, const hlg_options *options,
                     heat_problem *problem);
/* Adds one value of the option "initial" that is a formula, on a region or everywhere. */
void heat_add_initial_rule(pool *owner, const hlg_mesh *mesh, const char *given,
                           heat_problem *problem);
/* The text of the `nth` rule of a kind, or table, counting the base layer first; NULL past the
 * last. */
const char *rule_text(const hlg_options *options, int kind, int nth);
/* The name of the rule's group, as the user would write it. */
const char *rule_group_name(const rule *applied);

#endif
