/* The steady problem, by itself or as the start of a transient. */
#include "heat/private.h"

static hlg_status fill_and_solve(void *user, int nth, double share)
{
    heat_run *run = user;
    hlg_heat *heat = run->heat;
    solve_choices choices = heat->problem.solving;
    solve_request request = {.new_values = true};
    choices.error_tolerance *= share;
    request.least_residual = nth > 0 ? solver_record(heat->system.solver)->first_residual : 0;
    enter_phase(heat->context, nth > 0 ? PHASE_REFILL : PHASE_FILL);
    TRY(heat_fill_system(run, 0, true));
    return heat_solve_system(run, solver_unknowns(heat->system.solver), choices, request);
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
    return heat_iterate(run, instant(0), fill_and_solve, run);
}
