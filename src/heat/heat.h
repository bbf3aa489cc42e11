/* The state behind an hlg_heat, and the two ways of turning its problem into a matrix. */
#ifndef HLG_HEAT_HEAT_H
#define HLG_HEAT_HEAT_H

#include "fem/kernels.h"
#include "heat/problem.h"
#include "io/mesh/field_files.h"
#include "layout/directory.h"

/* How much of each term a fill adds up. */
typedef struct term_weights {
    double conduction, convection, mass, load;
} term_weights;

/* For when the coefficients are sampled. */
typedef struct time_level {
    time_span step;    /* Or an instant. */
    bool is_abrupt;    /* Something switches within it. */
    bool second_order; /* It is a step of BDF2. */
} time_level;

static inline time_level instant(double time)
{
    return (time_level){.step = {time, time}};
}

/* What drives the temperature. Without sources it stays between its own extremes and these. */
typedef struct forcing {
    double low, high; /* Of the fixed and ambient temperatures; infinite if there are none. */
    bool heats, cools;
} forcing;

static const forcing NO_FORCING = {INFINITY, -INFINITY, false, false};

/* Elements or a stencil. */
typedef struct discretization {
    /* Collective. Finds what each rule applies to, and notes fixed vertices with fix_vertex(). */
    hlg_status (*open)(hlg_heat *heat);
    /* Collective. Builds the pattern of heat->system.matrix. */
    hlg_status (*build_pattern)(hlg_heat *heat);
    /* Sets the rows of values and rhs, ghost rows included, from this rank's part. */
    void (*fill)(hlg_heat *heat, term_weights weights, double *values, double *rhs);
    /* Collective. With the fields sampled: chooses the cells whose mass is lumped for steps of this
     * length, which is 0 for all and infinite for none. Second-order cells are lumped only
     * at 0. NULL if the mass is diagonal anyway. */
    hlg_status (*lump_mass)(hlg_heat *heat, double step_length);
    /* Sets marks[columns] to 1 where heat is lost by convection. NULL for a grid. */
    void (*mark_convecting)(const hlg_heat *heat, int64_t *marks);
} discretization;

extern const discretization ELEMENT_DISCRETIZATION, STENCIL_DISCRETIZATION;

/* A coefficient's values at the points of some items: cells, or vertices. */
typedef struct sampled_coefficient {
    coefficient on_device;
    double *host; /* NULL for a constant. */
    int64_t items;
    bool uses_time;

    /* An item's value is the sum over these rules, or else that of its choice among them. */
    const rule *rules;
    int64_t rule_count;
    const uint16_t *choices;
    bool times_ambient;
    forcing drive; /* Of the last sample. */

    vector3 (*place)(const void *where, int64_t item, int point);
    const void *where;
} sampled_coefficient;

struct hlg_heat {
    hlg_context *context;
    const hlg_mesh *mesh;
    const fem_kernels *kernels;
    const discretization *method;
    pool memory;
    heat_problem problem;

    void *parts;       /* The method's own. */
    list coefficients; /* Of sampled_coefficient *. */
    bool sampled;
    time_level level; /* For which the fields and the fixed values stand. */
    forcing drive;    /* Of all ranks, then. */
    forcing fixed_drive;
    /* The unknowns are the temperatures less this, so that an offset costs no digits. */
    double reference, sampled_reference;
    /* [columns] the last Dirichlet rule on each vertex, from 1, or 0; NULL if there are no rules.
     */
    int64_t *fixing;
    double *fixed, *device_fixed; /* [columns] NaN where the vertex is free. */

    hlg_matrix system;
    double *row_sums;     /* Device: the matrix's, in a solve. */
    hlg_matrix free_part; /* With drop-fixed. */

    list output_paths; /* Of char *. */
    mesh_probe *probes;
    double *readings;
    hlg_solution solution;
};

/* One solve. Arrays are device memory. */
typedef struct heat_run {
    hlg_heat *heat;
    pool memory;
    double *now, *before;     /* [rows] the last two steps' temperatures, less the reference. */
    double *full, *mass;      /* Values before elimination, and of the mass matrix. */
    double *load, *full_sums; /* The right-hand side and the rows' sums before elimination. */
    double variation;         /* The spread of the temperatures, or their change if that is more. */
    const hlg_mesh *shown;    /* Where results are probed and written. */
    double *shown_values;     /* Host: the temperatures in its order. */
    field_file *outputs;
    int64_t output_count;
    checkpoint point;
    id_order by_id;
} heat_run;

/* solve.c. All collective. */
/* Sets the full values and the load, with the mass matrix times `mass_weight`. */
hlg_status heat_fill_system(heat_run *run, double mass_weight, bool new_values);
/* Solves for the matrix's right-hand side, once the fixed vertices have been eliminated from it.
 * `guess` is a device array. */
hlg_status heat_solve_system(heat_run *run, const double *guess, solve_choices choices,
                             solve_request request);
/* Sets heat->solution from unknowns on the device. Passes on an outcome that leaves an iterate. */
hlg_status heat_publish_temperatures(heat_run *run, const double *unknowns, double time);
/* Gives the outputs the state after a step, if they want it; step 0 of a steady problem is the
 * last. */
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

/* stepping.c. Collective. */
hlg_status heat_solve_transient(heat_run *run);

typedef struct value_range {
    double low, high;
} value_range;

static inline bool is_within(value_range inner, value_range outer, double margin)
{
    return inner.low >= outer.low - margin && inner.high <= outer.high + margin;
}

/* limiter.c. Collective. Brings run->now, whose extremes are `found`, within `tolerance` of the
 * allowed range. */
hlg_status heat_limit_temperatures(const heat_run *run, value_range allowed, double tolerance,
                                   value_range *found);

/* well_posed.c. Both collective. */
/* Refuses a flux on a fixed side, and pieces that touch without being joined. */
hlg_status heat_check_conditions(hlg_heat *heat);
/* With the fields sampled: refuses a steady problem with a piece that nothing holds. */
hlg_status heat_check_anchored(const hlg_heat *heat);

/* checkpoint.c. All collective. */

hlg_status heat_checkpoint_open(heat_run *run);
/* Sets both temperatures, and the counts of heat->solution; and its values to the newer, less the
 * reference. */
hlg_status heat_checkpoint_resume(heat_run *run);
hlg_status heat_checkpoint_save(heat_run *run);
/* Between the journal and the values of heat->solution. */
hlg_status heat_journal_add(heat_run *run);
hlg_status heat_journal_read(heat_run *run, int64_t state);

/* fields.c */
/* Finishes a field whose rules, choices and places are set, and lists it to be sampled. */
void heat_add_coefficient(hlg_heat *heat, sampled_coefficient *sampled, int64_t items, int points);
/* Collective. Evaluates what has changed since heat->level. */
hlg_status heat_sample_coefficients(hlg_heat *heat, time_level level);
/* Sets heat->fixed alone. */
void heat_sample_fixed_values(hlg_heat *heat, time_span step);
/* Sets values[owned vertices]. */
void heat_sample_initial(const hlg_heat *heat, double *values);
coefficient weighted(const sampled_coefficient *sampled, double weight);

/* Of an owned vertex or a ghost. */
static inline void fix_vertex(hlg_heat *heat, local_index vertex, int64_t rule_index)
{
    heat->fixing[vertex] = GREATER(heat->fixing[vertex], rule_index + 1);
}

/* assemble.c */
/* Collective. Makes the pattern if there is none. */
hlg_status heat_need_pattern(hlg_heat *heat);
/* Collective. Sums the terms into the owned rows. */
hlg_status heat_fill_terms(hlg_heat *heat, term_weights weights, double *values, double *rhs);
/* Sets the matrix to `values`, with the columns of fixed vertices moved to its right-hand side, and
 * their rows made the identity's. For a solve, `sums` are those of the rows of `values`. If nothing
 * is fixed, the two must be the matrix's own. */
void heat_eliminate_fixed(hlg_heat *heat, const double *values, const double *sums,
                          bool new_values);
/* out = `given`, but with `share` of the fixed values, less the reference, at the fixed vertices.
 */
void heat_impose_fixed(const hlg_heat *heat, double *out, const double *given, double share);

extern const solver_footprint ASSEMBLY_FOOTPRINT;

extern const solver_footprint STEADY_HEAT_FOOTPRINT;

extern const solver_footprint TRANSIENT_HEAT_FOOTPRINT;

#endif
