/* The state behind an hlg_heat, and the two discretizations, for the files of this folder alone. */
#ifndef HLG_HEAT_PRIVATE_H
#define HLG_HEAT_PRIVATE_H

#include "fem/coefficient_math.h"
#include "fem/kernels.h"
#include "heat/problem.h"
#include "io/mesh/field_files.h"
#include "layout/directory.h"
#include "mesh/probe.h"

/* The factor by which a fill multiplies each term of the equation. */
typedef struct term_weights {
    double conduction, transfer, mass, load;
} term_weights;

/* The time for which the coefficients are sampled. */
typedef struct time_level {
    time_span step;    /* A time step, or an instant. */
    bool is_abrupt;    /* Some formula changes abruptly within the step. */
    bool second_order; /* The step uses BDF2 rather than backward Euler. */
} time_level;

static inline time_level instant(double time)
{
    return (time_level){.step = {time, time}};
}

typedef struct value_range {
    double low, high;
} value_range;

/* What the maximum principle needs to know of the forcing. Without sources and fluxes, the
 * temperature stays between its earlier extremes and `low` and `high`. */
typedef struct forcing_limits {
    double low, high; /* Of the fixed and ambient temperatures; infinite if there are none. */
    bool heats, cools;
} forcing_limits;

static const forcing_limits NO_FORCING = {INFINITY, -INFINITY, false, false};

/* The operations in which finite elements and the stencil differ. */
typedef struct discretization {
    /* Collective. Finds what each rule applies to, and notes fixed vertices with fix_vertex(). */
    hlg_status (*open)(hlg_heat *heat);
    /* Collective. Builds the pattern of heat->system.matrix. */
    hlg_status (*build_pattern)(hlg_heat *heat);
    /* Sets the rows of values and rhs, ghost rows included, from this rank's part. `values` may
     * be NULL. */
    void (*fill)(hlg_heat *heat, term_weights weights, double *values, double *rhs);
    /* Collective. Chooses the cells whose mass is lumped for time steps of this length: 0 lumps all
     * cells, and infinity none. Second-order cells are lumped only at 0. The coefficients must have
     * been sampled. Sets *changed if the choice has. NULL if the mass matrix is diagonal anyway. */
    hlg_status (*lump_mass)(hlg_heat *heat, double step_length, bool *changed);
    /* Sets marks[columns] to 1 at a vertex of each convecting facet. NULL for a stencil. */
    void (*mark_convecting)(const hlg_heat *heat, int64_t *marks);
} discretization;

extern const discretization ELEMENT_DISCRETIZATION, STENCIL_DISCRETIZATION;

/* What a coefficient takes from its rules. Those of sources and sides give an inflow of
 *
 *     load - transfer u
 *
 * for the unknown u. Where the inflow is not linear in the temperature, that is its tangent. */
typedef enum rule_term {
    TERM_VALUE,
    TERM_ALONG_Y,
    TERM_ALONG_Z,
    TERM_TRANSFER,
    TERM_LOAD
} rule_term;

/* A coefficient's values at the points of some items: cells, or vertices. */
typedef struct sampled_coefficient {
    coefficient on_device;
    int64_t items;
    site_map sites;

    /* Rule r applies to the items by_rule[rule_starts[r]] to before by_rule[rule_starts[r + 1]].
     * Without those lists, every item's value is the sum of all rules. */
    const rule *rules;
    int64_t rule_count;
    const local_index *by_rule; /* Device. */
    const int64_t *rule_starts;
    rule_term term;
    forcing_limits *forcing; /* [rule_count] of this rank's values when they were last sampled. */
} sampled_coefficient;

/* The coefficients of some cells. Those that are not needed stay all zero. */
typedef struct sampled_terms {
    sampled_coefficient diffusion[3]; /* By axis, or the first for all. */
    sampled_coefficient mass, transfer, load;
} sampled_terms;

/* The temperatures at which a nonlinear problem's coefficients are sampled. */
typedef struct nonlinear_state {
    double *temperatures; /* Device: [columns], with the reference included. */
    value_range range;
    bool has_changed;  /* Since the coefficients were last sampled. */
    double difference; /* The step in T of a finite difference. */
    halo_link link;
    double *updates[2]; /* Device: [rows] the iteration's last two. */
} nonlinear_state;

struct hlg_heat {
    hlg_context *context;
    const hlg_mesh *mesh;
    const fem_kernels *kernels;
    const discretization *method;
    pool memory;
    heat_problem problem;

    void *parts;       /* The private state of the discretization. */
    list coefficients; /* Of sampled_coefficient *. */
    bool sampled;
    time_level level;       /* For which the coefficients and the fixed values were sampled. */
    forcing_limits forcing; /* Over all ranks, at that time. */
    site_map vertex_sites;
    place_box bounds; /* Of the mesh. */
    /* The unknowns are the temperatures minus `reference`, so that a large offset costs no digits.
     * The coefficients were last sampled with `sampled_reference`. */
    double reference, sampled_reference;
    /* [columns] 1 plus the index of the last Dirichlet rule on each vertex, or 0 for a free vertex.
     * NULL if there are no Dirichlet rules. */
    int64_t *dirichlet_rule;
    sampled_coefficient fixed; /* Its values, [columns], are NaN at a free vertex. */

    sampled_coefficient initial_by_region;
    double *earlier_result; /* Host: [rows], if the problem starts from one. */
    nonlinear_state nonlinear;

    hlg_matrix system;
    double *row_sums;     /* Device: the matrix's row sums during a solve. */
    hlg_matrix free_part; /* With --drop-fixed: the system without its fixed rows and columns. */

    list output_paths; /* Of char *. */
    mesh_probe *probes;
    double *readings;
    hlg_solution solution;
    struct heat_report *report; /* NULL before the first solve. */
};

/* One solve. Arrays are device memory. */
typedef struct heat_run {
    hlg_heat *heat;
    pool memory;
    double *now, *before;       /* [rows] the last two steps' temperatures, minus the reference. */
    double *full_values, *mass; /* The system's values before elimination, and the mass matrix's. */
    double *load, *full_sums;   /* The right-hand side and the rows' sums before elimination. */
    double variation; /* The spread of the temperatures, or their change if that is more. */
    const hlg_mesh *output_mesh; /* The mesh on which results are probed and written. */
    double *output_values;       /* Host: the temperatures in that mesh's order. */
    field_file *outputs;
    int64_t output_count;
    checkpoint checkpoint;
    id_order by_id;
    struct heat_gauges *gauges;
} heat_run;

/* solve.c. All collective. */
/* Sets run->full_values, run->load and run->full_sums, with `mass_weight` times the mass matrix
 * included. Only the load is filled unless `new_values` is set. */
hlg_status heat_fill_system(heat_run *run, double mass_weight, bool new_values);
/* Eliminates the fixed vertices, and solves for the matrix's right-hand side. `guess` is a
 * device array. */
hlg_status heat_solve_system(heat_run *run, const double *guess, solve_choices choices,
                             solve_request request);
/* Sets heat->solution from unknowns on the device, even after a solve that was stopped or did not
 * converge. Returns the outcome of that solve. */
hlg_status heat_publish_temperatures(heat_run *run, const double *unknowns, double time);
/* Writes the state after a step to the outputs, if that step is due. A steady problem has only step
 * 0, which counts as the last. */
hlg_status heat_write_state(heat_run *run, const double *unknowns, int64_t step);

static inline double time_of_step(const heat_problem *problem, int64_t step)
{
    return problem->steps > 0 ? problem->end_time * (double)step / (double)problem->steps : 0;
}

/* The temperature in a range that is nearest to 0. */
static inline double reference_within(double low, double high)
{
    return low > high ? 0 : fmin(fmax(low, 0), high);
}

/* steady.c. Collective. Leaves the steady state for t = 0 in the solver's unknowns. */
hlg_status heat_solve_steady(heat_run *run);

/* nonlinear.c. All collective. */
hlg_status heat_open_nonlinear(hlg_heat *heat);
/* These set the temperatures of a nonlinear problem, and do nothing for a linear one: to the
 * device's from[rows] + shift, or to the first guess at a steady state. */
hlg_status heat_set_temperatures(hlg_heat *heat, const double *from, double shift);
hlg_status heat_guess_temperatures(hlg_heat *heat);
/* Fills and solves the system for the `nth` time, from 0, to this share of its error tolerance. */
typedef hlg_status (*linear_step)(void *user, int nth, double share);
/* Takes such steps until the temperatures agree with the coefficients; for a linear problem, one.
 */
hlg_status heat_iterate(heat_run *run, time_level level, linear_step solve, void *user);

/* initial.c */
/* Collective. */
hlg_status heat_open_initial(hlg_heat *heat);
/* Sets the device's values[owned vertices]. For a start from the steady state they hold that. */
void heat_sample_initial(const hlg_heat *heat, double *values);

/* stepping.c. Collective. */
hlg_status heat_solve_transient(heat_run *run);

static inline bool is_within(value_range inner, value_range outer, double margin)
{
    return inner.low >= outer.low - margin && inner.high <= outer.high + margin;
}

/* limiter.c. Collective. Brings run->now within `tolerance` of the allowed range. *found holds the
 * extremes of run->now, before and after. */
hlg_status heat_limit_temperatures(const heat_run *run, value_range allowed, double tolerance,
                                   value_range *found);

/* How the last time step took du/dt: as weight (now - before) - earlier_weight earlier_change. */
typedef struct step_rates {
    double weight, earlier_weight;
    const double *earlier_change; /* Device: [rows] the change in the step before. */
} step_rates;

/* results.c. The first two are collective. */
hlg_status heat_open_results(heat_run *run);
/* Measures the sides, the regions and the balance after a step, if it is the last or a history is
 * kept. `rates` is NULL for step 0. */
hlg_status heat_measure_results(heat_run *run, int64_t step, const step_rates *rates);
hlg_status heat_verify_balance(const hlg_heat *heat);

/* reactions.c */
/* Copies the rows of fixed vertices before they are eliminated. */
void heat_keep_fixed_rows(const heat_run *run, bool new_values);
/* Adds to the reactions the heat that will bring run->now back to the fixed temperatures. */
void heat_count_limited_heat(const heat_run *run);

/* history.c. Collective. */
hlg_status heat_write_history(const hlg_heat *heat);

/* cell_arrays.c */
cell_array_shape heat_cell_array_shape(const heat_problem *problem);
/* Collective. Adds the cell arrays of run->output_values to the outputs' next state. */
hlg_status heat_write_cell_arrays(heat_run *run, double time);

/* well_posed.c. Both collective. */
/* Refuses a flux on a fixed side, and pieces that touch without being joined. */
hlg_status heat_check_conditions(hlg_heat *heat);
/* Refuses a steady problem in which a connected piece has no fixed or convecting side. The
 * coefficients must have been sampled. */
hlg_status heat_check_anchored(const hlg_heat *heat);

/* checkpoint.c. All collective. */
hlg_status heat_checkpoint_open(heat_run *run);
/* Restores run->now, run->before and the counts of heat->solution. */
hlg_status heat_checkpoint_resume(heat_run *run);
hlg_status heat_checkpoint_save(heat_run *run);
/* These two append heat->solution.values to the journal, and read them back from it. */
hlg_status heat_journal_add(heat_run *run);
hlg_status heat_journal_read(heat_run *run, int64_t state);

/* coefficients.c */
/* Collective. Sets heat->vertex_sites and heat->bounds. */
void heat_map_vertices(hlg_heat *heat);
/* Lists the items by rule. choices[items] is the number of each one's rule plus `first_choice`, or
 * less than that for none. */
void heat_list_by_rule(hlg_heat *heat, sampled_coefficient *sampled, const int64_t *choices,
                       int64_t first_choice);
/* Allocates the values of a coefficient whose items, sites and rules are set, and adds it to those
 * that are sampled. */
void heat_add_coefficient(hlg_heat *heat, sampled_coefficient *sampled);
/* Collective. Evaluates what has changed since heat->level. */
hlg_status heat_sample_coefficients(hlg_heat *heat, time_level level);
/* Samples heat->fixed alone, for an instant. */
void heat_sample_fixed_values(hlg_heat *heat, double time);
/* Samples rules on the vertices at t = 0, into the device's `values`. */
void heat_sample_at_start(const hlg_heat *heat, sampled_coefficient rules, double *values);
/* Collective. to[owned vertices] = from + shift on the device, except that with `fixed` a fixed
 * vertex gets its fixed temperature. Sets *range to the extremes of the result. */
hlg_status heat_shift_temperatures(const hlg_heat *heat, const double *from, double shift,
                                   bool fixed, double *to, value_range *range);
/* The coefficient times `weight`, as a kernel takes it. */
coefficient weighted(const sampled_coefficient *sampled, double weight);
/* Sets the form's diffusion, mass and load. */
void weigh_terms(const sampled_terms *terms, term_weights weights, weak_form *form);

/* Applies a Dirichlet rule to an owned vertex or a ghost. The last rule given wins. */
static inline void fix_vertex(hlg_heat *heat, local_index vertex, int64_t rule_index)
{
    heat->dirichlet_rule[vertex] = GREATER(heat->dirichlet_rule[vertex], rule_index + 1);
}

/* assemble.c */
/* Collective. Makes the pattern if there is none. */
hlg_status heat_need_pattern(hlg_heat *heat);
/* Collective. Sums the terms into the owned rows. `values` may be NULL. */
hlg_status heat_fill_terms(hlg_heat *heat, term_weights weights, double *values, double *rhs);
/* Sets the matrix to `values`, with the columns of fixed vertices moved to the right-hand side, and
 * their rows replaced by identity rows. `sums` are the row sums of `values` for a solve, and NULL
 * otherwise. If no vertex is fixed, `values` and `sums` must be the matrix's own arrays. */
void heat_eliminate_fixed(hlg_heat *heat, const double *values, const double *sums,
                          bool new_values);
/* Copies `given` to `out`, except that a fixed vertex gets `factor` times the difference between
 * its fixed temperature and the reference. */
void heat_impose_fixed(const hlg_heat *heat, double *out, const double *given, double factor);

#endif
