/* The steady problem, by itself or as the start of a transient. */
#include "heat/private.h"

static hlg_status solve_linear(heat_run *run)
{
    hlg_heat *heat = run->heat;
    TRY(heat_fill_system(run, 0, true));
    return heat_solve_system(run, solver_unknowns(heat->system.solver), heat->problem.solving,
                             (solve_request){.new_values = true});
}

/* A linear_step. An early iterate may lie far from the fixed and ambient temperatures, and vary
 * little. So the reference follows the iterates, and the error is relative to their change too. */
static hlg_status solve_for_change(void *user, int nth, double share)
{
    heat_run *run = user;
    hlg_heat *heat = run->heat;
    value_range range = heat->nonlinear.range;
    solve_choices choices = heat->problem.solving;
    solve_request request = {.new_values = true,
                             .start = run->now,
                             .least_change = range.high - range.low,
                             .least_residual =
                                 nth > 0 ? solver_record(heat->system.solver)->first_residual : 0};
    choices.error_tolerance *= share;
    enter_phase(heat->context, nth > 0 ? PHASE_REFILL : PHASE_FILL);
    heat->reference = reference_within(range.low, range.high);
    TRY(heat_shift_temperatures(heat, heat->nonlinear.temperatures, -heat->reference, false,
                                run->now, &range));
    TRY(heat_sample_coefficients(heat, instant(0)));
    TRY(heat_fill_system(run, 0, true));
    return heat_solve_system(run, run->now, choices, request);
}

hlg_status heat_solve_steady(heat_run *run)
{
    hlg_heat *heat = run->heat;
    run->full_values = heat->system.matrix->values;
    run->load = heat->system.matrix->rhs;
    run->full_sums = heat->row_sums;
    enter_phase(heat->context, PHASE_FILL);
    TRY(heat_guess_temperatures(heat));
    TRY(heat_sample_coefficients(heat, instant(0)));
    TRY(heat_check_anchored(heat));
    heat->reference = reference_within(heat->forcing.low, heat->forcing.high);
    TRY(heat_sample_coefficients(heat, instant(0)));
    if (heat->method->lump_mass)
        TRY(heat->method->lump_mass(heat, INFINITY, &(bool){false}));
    if (!heat->problem.is_nonlinear)
        return solve_linear(run);
    run->now = TAKE_DEVICE(&run->memory, double, heat->vertex_sites.rows);
    return heat_iterate(run, instant(0), solve_for_change, run);
}
