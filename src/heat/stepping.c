/* Time steps, for M du/dt + K u = F:
 *
 *     (a u - (a + b) now + b before) M / dt + K u = F
 *
 * With a, b = 3/2, 1/2 that is BDF2, and with 1, 0 backward Euler. Both damp what the mesh cannot
 * resolve, where Crank-Nicolson would let it ring. BDF2 is the more accurate, but it extrapolates,
 * so it overshoots after a sudden change. Euler therefore takes the first step, those in which and
 * after which something switches, and any that BDF2 would take out of the possible range.
 *
 * Second-order elements leave that range too when a step is short for them, and lumping them costs
 * their order. So only a step that has left it is taken again, with the cells split and lumped. */
#include "heat/heat.h"

#include "comm/collective.h"
#include "core/device.h"

/* The errors of the steps add up. */
static const double STEP_SHARE_OF_TOLERANCE = 0.1;
/* An overshoot of this part of the whole range of temperatures is left alone. */
static const double HARMLESS_OVERSHOOT = 1e-5;

/* Temperatures are less the reference. */
typedef struct stepper {
    heat_run *run;
    double *trend; /* Device: now - before. */
    double initial_low, initial_high;
    double low, high;         /* Of now. */
    double travelled;         /* The sum of the steps' largest changes. */
    double largest_residual;  /* That a step has started from. */
    double filled_weight;     /* Of the mass in the matrix; 0 before the first fill. */
    bool split, filled_split; /* Whether all cells are to be lumped, and whether they were. */
} stepper;

static bool is_abrupt(const heat_problem *problem, int64_t step)
{
    time_span span = {time_of_step(problem, step - 1), time_of_step(problem, step)};
    for (rule_kind kind = 0; problem->depends_on_time && kind < RULE_KINDS; kind++)
        for (int64_t r = 0; r < problem->rules[kind].count; r++) {
            const rule *each = &rules_of(problem, kind)[r];
            if (formula_is_abrupt(each->value, span) ||
                (each->ambient && formula_is_abrupt(each->ambient, span)))
                return true;
        }
    return false;
}

/* Collective. */
static hlg_status take_arrays(stepper *steps)
{
    heat_run *run = steps->run;
    const hlg_heat *heat = run->heat;
    hlg_matrix *matrix = heat->matrix;
    const sparse_rows *pattern = &matrix->pattern;
    run->now = TAKE_DEVICE(&run->memory, double, pattern->rows);
    run->before = TAKE_DEVICE(&run->memory, double, pattern->rows);
    steps->trend = TAKE_DEVICE(&run->memory, double, pattern->rows);
    run->load = TAKE_DEVICE(&run->memory, double, pattern->all_rows);
    run->full =
        heat->fixing ? TAKE_DEVICE(&run->memory, double, pattern->all_nonzeros) : matrix->values;
    run->full_sums =
        heat->fixing ? TAKE_DEVICE(&run->memory, double, pattern->rows) : heat->row_sums;
    run->mass = (double *)matrix->products[1].values;
    if (!run->mass)
        run->mass = TAKE_DEVICE(&matrix->memory, double, pattern->all_nonzeros);
    return matrix_open_products(matrix, run->mass);
}

/* Collective. */
static hlg_status start(stepper *steps)
{
    heat_run *run = steps->run;
    hlg_heat *heat = run->heat;
    hlg_context *context = heat->context;
    int64_t rows = heat->matrix->pattern.rows;
    double *values = heat->solution.values;
    TRY(take_arrays(steps));
    sample_initial(heat, values);
    sample_fixed_values(heat, (time_span){0, 0});
    heat->sampled = false;
    TRY(agree(context));
    for (int64_t row = 0; heat->fixing && row < rows; row++)
        values[row] = heat->fixing[row] ? heat->fixed[row] : values[row];
    range_over_ranks(context, values, rows, &steps->initial_low, &steps->initial_high);
    heat->reference = reference_within(steps->initial_low, steps->initial_high);
    steps->low = steps->initial_low -= heat->reference;
    steps->high = steps->initial_high -= heat->reference;
    if (run->point.resuming) {
        TRY(resume_heat(run));
        range_over_ranks(context, values, rows, &steps->low, &steps->high);
        return HLG_OK;
    }
    for (int64_t row = 0; row < rows; row++)
        values[row] -= heat->reference;
    context->device->upload(context, run->now, values, (size_t)rows * sizeof *values);
    matrix_combine(heat->matrix, run->before, 1, run->now, 0, run->now);
    context->device->wait(context);
    TRY(agree(context));
    return write_state(run, run->now, 0);
}

/* Collective. Tells whether the matrix has changed. */
static hlg_status fill_step(stepper *steps, time_level level, double mass_weight, bool *new_values)
{
    heat_run *run = steps->run;
    hlg_heat *heat = run->heat;
    const heat_problem *problem = &heat->problem;
    bool first = steps->filled_weight == 0;
    double length = problem->mass == MASS_LUMPED || steps->split ? 0
                    : problem->mass == MASS_AUTO ? problem->end_time / (double)problem->steps
                                                 : INFINITY;
    bool new_mass = first || problem->matrix_depends_on_time || steps->split != steps->filled_split;
    *new_values = new_mass || mass_weight != steps->filled_weight;
    steps->filled_weight = mass_weight;
    steps->filled_split = steps->split;
    enter_phase(heat->context, first ? PHASE_FILL : PHASE_REFILL);
    TRY(sample_fields(heat, level));
    if (new_mass) {
        if (heat->method->lump_mass)
            TRY(heat->method->lump_mass(heat, length));
        TRY(fill_terms(heat, (term_weights){.mass = 1}, run->mass, run->load));
    }
    return *new_values || problem->depends_on_time ? fill_system(run, mass_weight, *new_values)
                                                   : HLG_OK;
}

/* Collective. Leaves the new temperatures in the matrix's unknowns. */
static hlg_status solve_step(stepper *steps, time_level level)
{
    heat_run *run = steps->run;
    hlg_heat *heat = run->heat;
    const heat_problem *problem = &heat->problem;
    hlg_matrix *matrix = heat->matrix;
    double rate = (double)problem->steps / problem->end_time;
    double a = level.second_order ? 1.5 : 1;
    double b = a - 1;
    solve_request request = {
        .start = run->now,
        .trend = steps->trend,
        /* As the body settles, the errors of all steps together stay small against the spread. */
        .least_change = fmin(steps->high - steps->low, steps->travelled) / (double)problem->steps,
        .least_residual = steps->largest_residual,
    };
    TRY(fill_step(steps, level, a * rate, &request.new_values));

    enter_phase(heat->context, PHASE_SOLVE);
    matrix_combine(matrix, matrix->cg.direction, (a + b) * rate, run->now, -b * rate, run->before);
    matrix_multiply(matrix, &matrix->products[1], matrix->cg.direction, matrix->product);
    matrix_combine(matrix, matrix->rhs, 1, run->load, 1, matrix->product);
    matrix_combine(matrix, steps->trend, 1, run->now, -1, run->before);
    impose_fixed(heat, steps->trend, steps->trend, 0);
    solve_choices choices = problem->solving;
    choices.error_tolerance *= STEP_SHARE_OF_TOLERANCE;
    choices.unstoppable = true;
    return solve_system(run, run->now, choices, request);
}

/* Whether the step has made a new extreme that nothing drives. */
static bool overshoots(const stepper *steps)
{
    const hlg_heat *heat = steps->run->heat;
    const solve_record *found = &heat->matrix->record;
    double low = fmin(steps->low, heat->drive.low - heat->reference);
    double high = fmax(steps->high, heat->drive.high - heat->reference);
    double margin =
        HARMLESS_OVERSHOOT * (fmax(high, steps->initial_high) - fmin(low, steps->initial_low)) +
        2 * found->allowed_error;
    return (!heat->drive.cools && found->low < low - margin) ||
           (!heat->drive.heats && found->high > high + margin);
}

/* Collective. */
static hlg_status take_step(stepper *steps, int64_t step)
{
    heat_run *run = steps->run;
    hlg_matrix *matrix = run->heat->matrix;
    const heat_problem *problem = &run->heat->problem;
    time_level level = {.step = {time_of_step(problem, step - 1), time_of_step(problem, step)},
                        .is_abrupt = is_abrupt(problem, step)};
    level.second_order = step > 1 && !level.is_abrupt && !is_abrupt(problem, step - 1);
    steps->split = false;
    if (solve_step(steps, level) == HLG_OK && run->heat->could_split && overshoots(steps)) {
        steps->split = true;
        solve_step(steps, level);
    }
    if (!failed(matrix->context) && level.second_order && overshoots(steps)) {
        level.second_order = false;
        solve_step(steps, level);
    }
    if (failed(matrix->context))
        return publish_temperatures(run, matrix->unknowns, level.step.end);

    double *oldest = run->before;
    run->before = run->now;
    run->now = oldest;
    matrix_combine(matrix, run->now, 1, matrix->unknowns, 0, matrix->unknowns);
    steps->low = matrix->record.low;
    steps->high = matrix->record.high;
    steps->travelled += matrix->record.change;
    steps->largest_residual = matrix->record.first_residual;
    run->variation = fmax(run->variation, fmax(steps->high - steps->low, steps->travelled));
    run->heat->solution.steps = step;
    TRY(agree(matrix->context));
    return write_state(run, run->now, step);
}

hlg_status solve_transient(heat_run *run)
{
    hlg_heat *heat = run->heat;
    hlg_context *context = heat->context;
    const heat_problem *problem = &heat->problem;
    stepper steps = {.run = run};
    TRY(start(&steps));
    run->variation = fmax(steps.high, steps.initial_high) - fmin(steps.low, steps.initial_low);
    for (int64_t step = heat->solution.steps + 1; step <= problem->steps; step++) {
        show_progress(context, "time step %" PRId64 " of %" PRId64, step, problem->steps);
        TRY(take_step(&steps, step));
        enum { WITHOUT_STOPPING, WITHOUT_SAVING };
        int64_t may_go_on[] = {step == problem->steps || !stop_is_due(context),
                               step == problem->steps || !checkpoint_is_due(&run->point)};
        TRY(agree_on_minima(context, may_go_on, COUNT_OF(may_go_on)));
        if (run->point.choices.path && !(may_go_on[WITHOUT_STOPPING] && may_go_on[WITHOUT_SAVING]))
            TRY(save_heat_checkpoint(run));
        if (!may_go_on[WITHOUT_STOPPING]) {
            fail_as_stopped(context);
            return publish_temperatures(run, run->now, time_of_step(problem, step));
        }
    }
    return HLG_OK;
}
