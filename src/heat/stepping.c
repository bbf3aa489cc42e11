/* Implicit time steps for M du/dt + K u = F, from the last two temperatures `now` and `before`:
 *
 *     (a u - (a + b) now + b before) M / dt + K u = F
 *
 * With a, b = 3/2, 1/2 that is BDF2, and with 1, 0 backward Euler. Both damp what the mesh cannot
 * resolve, where Crank-Nicolson would let it ring. BDF2 is the more accurate, but it extrapolates,
 * so it overshoots after a sudden change. Backward Euler therefore takes the first step, each step
 * in which a formula changes abruptly, the step after that, and any step in which BDF2 would
 * violate the maximum principle.
 *
 * Any overshoot that is left comes from the spatial discretization, and limiter.c removes it. */
#include "heat/private.h"

#include "comm/collective.h"
#include "core/device.h"

const solver_footprint TRANSIENT_HEAT_FOOTPRINT = {
    .work = {.row = 80, .arc = 20, .cell_node = 8, .cell_term = 4},
    .copies = {.cell_node = 4},
    .more_work = {.row = 32, .ghost = 400, .arc = 8, .cell_node = 2},
    .more_host = {.row = 48},
    .mirrored = {.arc = 14},
};

/* The errors of the steps add up, so each is solved to this fraction of the error tolerance. */
static const double STEP_SHARE_OF_TOLERANCE = 0.1;
/* As fractions of the whole range of temperatures: the overshoot at which a step is repeated with
 * backward Euler, and the overshoot that the limiter may leave. */
static const double OVERSHOOT_OF_BDF2 = 1e-5;
static const double OVERSHOOT_OF_LIMITER = 1e-7;

/* The state of the time loop. Its temperatures are differences from heat->reference. */
typedef struct stepper {
    heat_run *run;
    linear_solver *solver;
    const solve_record *solved; /* The record of the last linear solve. */
    double *trend;              /* Device: now - before. */
    time_level level;           /* Of the step that is being solved. */
    value_range initial, present;
    double total_change;     /* The sum of the steps' largest changes. */
    double largest_residual; /* The largest residual that a step has started from. */
    double filled_weight;    /* The mass matrix's factor in the system; 0 before the first fill. */
} stepper;

static bool is_abrupt(const heat_problem *problem, int64_t step)
{
    time_span span = {time_of_step(problem, step - 1), time_of_step(problem, step)};
    for (rule_kind kind = 0; problem->depends_on_time && kind < RULE_KINDS; kind++)
        for (int64_t r = 0; r < problem->rules[kind].count; r++) {
            const rule *each = &rules_of(problem, kind)[r];
            const formula *formulas[] = {each->value, each->along[0], each->along[1],
                                         each->ambient};
            for (size_t i = 0; i < COUNT_OF(formulas); i++)
                if (formulas[i] && formula_is_abrupt(formulas[i], span))
                    return true;
        }
    return false;
}

/* Collective. */
static hlg_status take_arrays(stepper *state)
{
    heat_run *run = state->run;
    const hlg_heat *heat = run->heat;
    sparse_matrix *matrix = heat->system.matrix;
    const sparse_rows *pattern = &matrix->pattern;
    run->now = TAKE_DEVICE(&run->memory, double, pattern->rows);
    run->before = TAKE_DEVICE(&run->memory, double, pattern->rows);
    state->trend = TAKE_DEVICE(&run->memory, double, pattern->rows);
    run->load = TAKE_DEVICE(&run->memory, double, pattern->all_rows);
    run->full_values = heat->dirichlet_rule
                           ? TAKE_DEVICE(&run->memory, double, pattern->all_nonzeros)
                           : matrix->values;
    run->full_sums =
        heat->dirichlet_rule ? TAKE_DEVICE(&run->memory, double, pattern->rows) : heat->row_sums;
    run->mass = (double *)matrix->products[1].values;
    if (!run->mass)
        run->mass = TAKE_DEVICE(&matrix->memory, double, pattern->all_nonzeros);
    return matrix_open_products(matrix, run->mass);
}

/* Collective. Sets the reference, and the temperatures at t = 0 or from a checkpoint. */
static hlg_status start(stepper *state)
{
    heat_run *run = state->run;
    hlg_heat *heat = run->heat;
    if (heat->problem.initial.is_steady)
        TRY(heat_solve_steady(run));
    TRY(take_arrays(state));
    if (heat->problem.initial.is_steady)
        TRY(heat_shift_temperatures(heat, solver_unknowns(state->solver), heat->reference, false,
                                    run->now, &state->initial));
    heat->sampled = false;
    heat_sample_initial(heat, run->now);
    TRY(heat_set_temperatures(heat, run->now, 0));
    heat_sample_fixed_values(heat, 0);
    TRY(heat_shift_temperatures(heat, run->now, 0, true, run->now, &state->initial));
    heat->reference = reference_within(state->initial.low, state->initial.high);
    TRY(heat_shift_temperatures(heat, run->now, -heat->reference, false, run->now,
                                &state->initial));
    if (run->checkpoint.resuming) {
        TRY(heat_checkpoint_resume(run));
        return heat_shift_temperatures(heat, run->now, 0, false, run->now, &state->present);
    }
    TRY(heat_shift_temperatures(heat, run->now, 0, false, run->before, &state->present));
    TRY(heat_measure_results(run, 0, NULL));
    return heat_write_state(run, run->now, 0);
}

/* Collective. Assembles what has changed since the last step, and sets *new_values to whether
 * the matrix has. A step's later iterations keep its lumping, which could otherwise flip for ever.
 */
static hlg_status fill_step(stepper *state, int iteration, double mass_weight, bool *new_values)
{
    heat_run *run = state->run;
    hlg_heat *heat = run->heat;
    const heat_problem *problem = &heat->problem;
    bool first = state->filled_weight == 0;
    double length = problem->mass == MASS_LUMPED ? 0
                    : problem->mass == MASS_AUTO ? problem->end_time / (double)problem->steps
                                                 : INFINITY;
    bool new_terms = first || problem->matrix_depends_on_time || problem->is_nonlinear;
    bool new_mass = first || problem->mass_depends_on_time || problem->mass_depends_on_temperature;
    *new_values = new_terms || mass_weight != state->filled_weight;
    state->filled_weight = mass_weight;
    enter_phase(heat->context, first ? PHASE_FILL : PHASE_REFILL);
    TRY(heat_sample_coefficients(heat, state->level));
    if (new_terms && iteration == 0 && heat->method->lump_mass)
        TRY(heat->method->lump_mass(heat, length, &new_mass));
    if (new_mass)
        TRY(heat_fill_terms(heat, (term_weights){.mass = 1}, run->mass, run->load));
    return *new_values || problem->load_depends_on_time
               ? heat_fill_system(run, mass_weight, *new_values)
               : HLG_OK;
}

/* A linear_step. */
static hlg_status fill_and_solve(void *user, int nth, double share)
{
    stepper *state = user;
    heat_run *run = state->run;
    hlg_heat *heat = run->heat;
    const heat_problem *problem = &heat->problem;
    sparse_matrix *matrix = heat->system.matrix;
    double rate = (double)problem->steps / problem->end_time;
    double a = state->level.second_order ? 1.5 : 1;
    double b = a - 1;
    solve_request request = {
        .start = run->now,
        .trend = nth == 0 ? state->trend : NULL,
        /* As the body settles, the errors of all steps together stay small against the spread. */
        .least_change = fmin(state->present.high - state->present.low, state->total_change) /
                        (double)problem->steps,
        .least_residual = nth == 0 ? state->largest_residual : state->solved->first_residual,
    };
    TRY(fill_step(state, nth, a * rate, &request.new_values));

    enter_phase(heat->context, PHASE_SOLVE);
    solver_scratch scratch = solver_lend_scratch(state->solver);
    matrix_combine(matrix, scratch.input, (a + b) * rate, run->now, -b * rate, run->before);
    matrix_multiply(matrix, &matrix->products[1], scratch.input, scratch.output);
    matrix_combine(matrix, matrix->rhs, 1, run->load, 1, scratch.output);
    matrix_combine(matrix, state->trend, 1, run->now, -1, run->before);
    heat_impose_fixed(heat, state->trend, state->trend, 0);
    solve_choices choices = problem->solving;
    choices.error_tolerance *= share * STEP_SHARE_OF_TOLERANCE;
    choices.unstoppable = true;
    double *guess = nth == 0 ? run->now : solver_unknowns(state->solver);
    if (nth > 0)
        TRY(heat_shift_temperatures(heat, heat->nonlinear.temperatures, -heat->reference, false,
                                    guess, &(value_range){0}));
    return heat_solve_system(run, guess, choices, request);
}

/* Collective. Solves one step, and leaves the new temperatures in the solver's unknowns. */
static hlg_status solve_step(stepper *state, time_level level)
{
    heat_run *run = state->run;
    state->level = level;
    TRY(heat_set_temperatures(run->heat, run->now, run->heat->reference));
    return heat_iterate(run, level, fill_and_solve, state);
}

/* The maximum principle: the range that temperatures within `range` can reach in one step. */
static value_range reachable_from(const hlg_heat *heat, value_range range)
{
    const forcing_limits *forcing = &heat->forcing;
    return (value_range){
        forcing->cools ? -INFINITY : fmin(range.low, forcing->low - heat->reference),
        forcing->heats ? INFINITY : fmax(range.high, forcing->high - heat->reference)};
}

static value_range hull(value_range a, value_range b)
{
    return (value_range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static value_range solved_range(const stepper *state)
{
    return (value_range){state->solved->low, state->solved->high};
}

/* The overshoot to tolerate: this share of the range of temperatures so far, plus what the error of
 * the linear solve can explain. */
static double overshoot_margin(const stepper *state, double share)
{
    value_range whole = hull(hull(state->initial, state->present), solved_range(state));
    return share * (whole.high - whole.low) + 2 * state->solved->allowed_error;
}

/* Collective. A step of BDF2 is a backward Euler step from (4 now - before) / 3. So BDF2 causes an
 * overshoot only if that extrapolated start is out of range too. */
static bool bdf2_overshoots(const stepper *state)
{
    const heat_run *run = state->run;
    sparse_matrix *matrix = run->heat->system.matrix;
    value_range allowed = reachable_from(run->heat, state->present);
    double margin = overshoot_margin(state, OVERSHOOT_OF_BDF2);
    if (is_within(solved_range(state), allowed, margin))
        return false;
    value_range start;
    solver_scratch scratch = solver_lend_scratch(state->solver);
    matrix_combine(matrix, scratch.output, 4.0 / 3, run->now, -1.0 / 3, run->before);
    return solver_find_range(state->solver, scratch.output, &start.low, &start.high) == HLG_OK &&
           !is_within(start, allowed, margin);
}

/* Collective. Makes the solved temperatures the present ones. */
static hlg_status accept_step(stepper *state)
{
    heat_run *run = state->run;
    const hlg_heat *heat = run->heat;
    sparse_matrix *matrix = heat->system.matrix;
    value_range allowed = reachable_from(heat, hull(state->initial, state->present));
    double tolerance = overshoot_margin(state, OVERSHOOT_OF_LIMITER);
    double *oldest = run->before;
    run->before = run->now;
    run->now = oldest;
    matrix_combine(matrix, run->now, 1, solver_unknowns(state->solver), 0,
                   solver_unknowns(state->solver));
    state->present = solved_range(state);
    if (heat->problem.mass == MASS_AUTO && heat->method->lump_mass)
        TRY(heat_limit_temperatures(run, allowed, tolerance, &state->present));
    state->total_change += state->solved->change;
    state->largest_residual = state->solved->first_residual;
    run->variation =
        fmax(run->variation, fmax(state->present.high - state->present.low, state->total_change));
    return agree(heat->context);
}

/* Collective. Takes a step with BDF2 where it may, and repeats it with Euler if it overshoots. */
static hlg_status take_step(stepper *state, int64_t step)
{
    heat_run *run = state->run;
    sparse_matrix *matrix = run->heat->system.matrix;
    const heat_problem *problem = &run->heat->problem;
    time_level level = {.step = {time_of_step(problem, step - 1), time_of_step(problem, step)},
                        .is_abrupt = is_abrupt(problem, step)};
    level.second_order = step > 1 && !level.is_abrupt && !is_abrupt(problem, step - 1);
    if (solve_step(state, level) == HLG_OK && level.second_order && bdf2_overshoots(state)) {
        level.second_order = false;
        solve_step(state, level);
    }
    if (failed(matrix->context))
        return heat_publish_temperatures(run, solver_unknowns(state->solver), level.step.end);
    matrix_combine(matrix, state->trend, 1, run->now, -1, run->before);
    TRY(accept_step(state));
    double weight = state->filled_weight;
    TRY(heat_measure_results(
        run, step, &(step_rates){weight, level.second_order ? weight / 3 : 0, state->trend}));
    run->heat->solution.steps = step;
    return heat_write_state(run, run->now, step);
}

hlg_status heat_solve_transient(heat_run *run)
{
    hlg_heat *heat = run->heat;
    hlg_context *context = heat->context;
    const heat_problem *problem = &heat->problem;
    stepper state = {
        .run = run, .solver = heat->system.solver, .solved = solver_record(heat->system.solver)};
    TRY(start(&state));
    run->variation =
        fmax(state.present.high, state.initial.high) - fmin(state.present.low, state.initial.low);
    for (int64_t step = heat->solution.steps + 1; step <= problem->steps; step++) {
        show_progress(context, "time step %" PRId64 " of %" PRId64, step, problem->steps);
        TRY(take_step(&state, step));
        enum { WITHOUT_STOPPING, WITHOUT_SAVING };
        int64_t may_go_on[] = {step == problem->steps || !stop_is_due(context),
                               step == problem->steps || !checkpoint_is_due(&run->checkpoint)};
        TRY(agree_on_minima(context, may_go_on, COUNT_OF(may_go_on)));
        if (run->checkpoint.choices.path &&
            !(may_go_on[WITHOUT_STOPPING] && may_go_on[WITHOUT_SAVING]))
            TRY(heat_checkpoint_save(run));
        if (!may_go_on[WITHOUT_STOPPING]) {
            fail_as_stopped(context);
            return heat_publish_temperatures(run, run->now, time_of_step(problem, step));
        }
    }
    return HLG_OK;
}
