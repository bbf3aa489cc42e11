/* The iteration for problems whose coefficients depend on the temperature. Each step samples them
 * at the present temperatures T, solves the linear problem that results, and moves towards its
 * solution G(T):
 *
 *     r = G(T) - T,    T += omega r
 *
 * Radiation, and any other inflow that falls as T rises, is replaced by its tangent, as in Newton's
 * method. Conductivities, capacities and rising inflows are only frozen, as in Picard's. So the
 * matrix stays symmetric and definite, and keeps its pattern and its multigrid levels.
 *
 * The relaxation omega is Aitken's (Irons and Tuck, 1969), from the last two updates:
 *
 *     omega = -omega_before r_before . (r - r_before) / |r - r_before|^2
 *
 * That is 1 / (1 - rho) for an iteration that contracts by rho, so omega |r| estimates the
 * error, and twice that is reported. A step is halved while it leads to values that a formula must
 * not take. */
#include "heat/private.h"

#include <float.h>

#include "comm/collective.h"
#include "comm/host_work.h"

enum {
    MOST_ITERATIONS = 100,
    /* Of one solve. An overshoot takes a few, and a solution that is itself not allowed takes more
     * in each iteration. */
    MOST_HALVINGS = 60,
    MOST_RETREATS = 6, /* From failed linear solves, which are dear. */
    /* A failure within so many iterations of a refused value is blamed on that value. */
    ITERATIONS_OF_BLAME = 3,
};

/* The linear solves get this share of the error tolerance, and the iteration five times as much. */
static const double LINEAR_SHARE = 0.1;
static const double NONLINEAR_SHARES = 5;
/* Beyond 2, a step along the tangent of T^4 could end below 0 K. */
static const double LEAST_OMEGA = 0.01, MOST_OMEGA = 2;
/* The most by which an update is taken to understate the error. */
static const double MOST_AMPLIFICATION = 20;
static const double RUNAWAY = 1e12; /* An update so many times the first has diverged. */
/* Radiation from a colder guess would be too weak to anchor the first solve. */
static const double ROOM_TEMPERATURE = 300;

typedef struct iteration {
    heat_run *run;
    time_level level;
    int number;
    double omega, amplification;
    double first_size, size, last_size; /* Of updates, in the maximum norm. */
    int halvings, retreats, refused_in;
    hlg_status refusal_status; /* Bad input, or no convergence if the value has overflowed. */
    char refusal[MESSAGE_BYTES];
} iteration;

static bool follows_refusal(const iteration *work)
{
    return work->halvings > 0 && work->number <= work->refused_in + ITERATIONS_OF_BLAME;
}

static double magnitude_of_range(value_range range)
{
    return fmax(-range.low, range.high);
}

hlg_status heat_open_nonlinear(hlg_heat *heat)
{
    nonlinear_state *state = &heat->nonlinear;
    for (int i = 0; i < 2; i++)
        state->updates[i] = TAKE_DEVICE(&heat->memory, double, heat->vertex_sites.rows);
    state->temperatures = TAKE_DEVICE(&heat->memory, double, mesh_columns(heat->mesh));
    state->link = halo_link_open(&heat->memory, &heat->mesh->layout.halo);
    heat->context->device->wait(heat->context);
    return agree(heat->context);
}

hlg_status heat_set_temperatures(hlg_heat *heat, const double *from, double shift)
{
    nonlinear_state *state = &heat->nonlinear;
    if (!heat->problem.is_nonlinear)
        return HLG_OK;
    TRY(heat_shift_temperatures(heat, from, shift, false, state->temperatures, &state->range));
    halo_update(&state->link, state->temperatures);
    heat->context->device->wait(heat->context);
    /* About the square root of the rounding error, with room for formulas that lose digits. */
    const double relative_step = 1e-7;
    state->difference = relative_step * fmax(magnitude_of_range(state->range), relative_step);
    state->has_changed = true;
    return agree(heat->context);
}

/* Widens a range by the formula's value at the middle of the mesh, if it has one there. */
static void add_middle_value(const hlg_heat *heat, const formula *given, value_range *range)
{
    double place[PLACE_AXES] = {0};
    double value = NAN;
    for (int axis = 0; axis < TEMPERATURE_AXIS; axis++)
        place[axis] = (heat->bounds.low[axis] + heat->bounds.high[axis]) / 2;
    work_place before = begin_host_work(heat->context, true);
    formula_sample(given, &(place_array){1, {place, place + 1, place + 2, place + 3}, heat->bounds},
                   instant(0).step, SAMPLE_MEAN, &value);
    end_host_work(heat->context, before);
    if (heat->context->status == HLG_BAD_INPUT)
        clear_failure(heat->context);
    else
        *range = (value_range){fmin(range->low, value), fmax(range->high, value)};
}

/* Returns a temperature half way between the fixed and ambient ones. */
static double typical_temperature(const hlg_heat *heat)
{
    const heat_problem *problem = &heat->problem;
    value_range range = {INFINITY, -INFINITY};
    for (rule_kind kind = RULE_DIRICHLET; kind < RULE_KINDS; kind++)
        for (int64_t r = 0; kind != RULE_FLUX && r < problem->rules[kind].count; r++) {
            const rule *each = &rules_of(problem, kind)[r];
            add_middle_value(heat, each->ambient ? each->ambient : each->value, &range);
        }
    double middle = range.low <= range.high ? (range.low + range.high) / 2 : 0;
    return problem->in_kelvin && (problem->rules[RULE_DIRICHLET].count == 0 || middle <= 0)
               ? fmax(middle, ROOM_TEMPERATURE)
               : middle;
}

hlg_status heat_guess_temperatures(hlg_heat *heat)
{
    nonlinear_state *state = &heat->nonlinear;
    if (!heat->problem.is_nonlinear)
        return HLG_OK;
    TRY(agree(heat->context));
    heat->context->device->fill(heat->context, state->temperatures, heat->vertex_sites.rows,
                                bits_of(typical_temperature(heat)));
    if (heat->problem.initial.is_given)
        heat_sample_initial(heat, state->temperatures);
    TRY(heat_set_temperatures(heat, state->temperatures, 0));
    /* The guess may be where an inflow is flat, as natural convection is at the ambient
     * temperature. A long secant then takes the place of the tangent. */
    state->difference = fmax(magnitude_of_range(state->range), 1) / 10;
    return HLG_OK;
}

/* Collective. Sets updates[0] to G(T) - T, and finds its size and the next omega. */
static hlg_status measure_update(iteration *work)
{
    hlg_heat *heat = work->run->heat;
    double **updates = heat->nonlinear.updates;
    double *newest = updates[1];
    updates[1] = updates[0];
    updates[0] = newest;
    value_range range;
    matrix_combine(heat->system.matrix, newest, 1, solver_unknowns(heat->system.solver), -1,
                   heat->nonlinear.temperatures);
    TRY(heat_shift_temperatures(heat, newest, heat->reference, false, newest, &range));
    work->last_size = work->size;
    work->size = magnitude_of_range(range);
    work->first_size = work->number == 0 ? work->size : work->first_size;

    double omega = 1;
    if (work->number > 0) {
        update_job job = {newest, updates[1], 1 / fmax(work->size + work->last_size, DBL_MIN)};
        tally found = run_compare_updates(heat->context, over_items(heat->vertex_sites.rows), &job);
        TRY(agree(heat->context));
        sums_over_ranks(heat->context, found.sums, UPDATE_SUMS);
        double along = (double)found.sums[ALONG_LAST_UPDATE];
        omega = along < 0 ? -work->omega * along / fmax((double)found.sums[SQUARED_DIFFERENCE], 1)
                          : INFINITY;
    }
    /* The slowest mode shows in only some of the updates, so the largest omega is remembered. */
    work->amplification = fmin(fmax(work->amplification, omega), MOST_AMPLIFICATION);
    /* Updates that grow in one direction are left to run away, or to find a stable solution. */
    work->omega = omega == INFINITY ? 1 : fmin(fmax(omega, LEAST_OMEGA), MOST_OMEGA);
    /* From below, a tangent of T^4 overshoots by far. */
    if (heat->problem.in_kelvin && range.high > 0)
        work->omega =
            fmin(work->omega, fmax(heat->nonlinear.range.high, ROOM_TEMPERATURE) / range.high);
    return HLG_OK;
}

/* Collective. Moves the temperatures by this multiple of the update, and samples the coefficients
 * there. They then lie omega times the update from where it was found. */
static hlg_status take_update(iteration *work, double factor)
{
    hlg_heat *heat = work->run->heat;
    nonlinear_state *state = &heat->nonlinear;
    for (;; factor = -(work->omega /= 2)) {
        matrix_combine(heat->system.matrix, state->temperatures, 1, state->temperatures, factor,
                       state->updates[0]);
        TRY(heat_set_temperatures(heat, state->temperatures, 0));
        hlg_status status = heat_sample_coefficients(heat, work->level);
        if (status != HLG_BAD_INPUT && status != HLG_NOT_CONVERGED)
            return status;
        if (!follows_refusal(work)) {
            work->refusal_status = status;
            memcpy(work->refusal, heat->context->message, sizeof work->refusal);
        }
        work->refused_in = work->number;
        clear_failure(heat->context);
        if (++work->halvings == MOST_HALVINGS)
            return fail(heat->context, HLG_NOT_CONVERGED, "no convergence");
    }
}

/* Collective. An overshoot can give coefficients of so wide a range that the linear solve fails. */
static hlg_status solve_or_retreat(iteration *work, linear_step solve, void *user)
{
    hlg_heat *heat = work->run->heat;
    const hlg_solution before = heat->solution;
    while (solve(user, work->number, LINEAR_SHARE) == HLG_NOT_CONVERGED && work->number > 0 &&
           work->retreats++ < MOST_RETREATS) {
        clear_failure(heat->context);
        heat->solution.error = before.error;
        heat->solution.relative_residual = before.relative_residual;
        work->omega /= 4;
        TRY(take_update(work, -3 * work->omega));
    }
    return heat->context->status;
}

/* Collective. The last linear solve is the solution, so only its error counts. */
static hlg_status iterate(iteration *work, linear_step solve, void *user)
{
    hlg_heat *heat = work->run->heat;
    const solve_record *solved = solver_record(heat->system.solver);
    double earlier_error = heat->solution.error;
    for (;; work->number++) {
        heat->solution.error = earlier_error;
        heat->solution.nonlinear_iterations++;
        TRY(solve_or_retreat(work, solve, user));
        TRY(measure_update(work));
        double error = 2 * work->amplification * work->size;
        double noise = fmax(4 * DBL_EPSILON * magnitude_of_range(heat->nonlinear.range),
                            solver_solution(heat->system.solver)->error);
        if (error <= NONLINEAR_SHARES * solved->allowed_error || work->size <= noise) {
            heat->solution.error += fmin(error, NONLINEAR_SHARES * solved->allowed_error);
            return HLG_OK;
        }
        if (work->number + 1 == MOST_ITERATIONS || work->size > RUNAWAY * work->first_size)
            return fail(heat->context, HLG_NOT_CONVERGED,
                        "no convergence: after %d nonlinear iterations the temperatures still "
                        "change by %.3g; %s",
                        work->number + 1, work->size,
                        heat->problem.steps > 0
                            ? "take more time steps, or smooth any jump in T"
                            : "there may be no steady state, or --initial may give a better guess");
        show_progress(heat->context, "nonlinear iteration %d: a change of %.3g", work->number + 1,
                      work->size);
        TRY(take_update(work, work->omega));
    }
}

hlg_status heat_iterate(heat_run *run, time_level level, linear_step solve, void *user)
{
    hlg_context *context = run->heat->context;
    if (!run->heat->problem.is_nonlinear)
        return solve(user, 0, 1);
    iteration work = {.run = run, .level = level};
    if (iterate(&work, solve, user) != HLG_NOT_CONVERGED || !follows_refusal(&work))
        return context->status;
    clear_failure(context);
    return fail(context, work.refusal_status, "%s", work.refusal);
}
