/* A conservative limiter: it brings temperatures back into the range that physics allows, and keeps
 * the heat. The idea is the "repair" of Kucharik, Shashkov and Wendroff (2003).
 *
 * Obtuse, stretched and second-order cells overshoot at a sharp front even with a lumped mass. A
 * node beyond a bound is set to that bound, and the heat that this takes is drawn from its
 * neighbours, in proportion to the room that they have. For the lower bound L, with the nodal
 * capacities m (the row sums of the mass matrix) and sums over the neighbours j of i:
 *
 *     d_i = max(u_i - L, 0) + epsilon            the room; 0 where m_i <= 0
 *     q_i = m_i max(L - u_i, 0) / sum m_j d_j    the share of their room that i asks of them
 *     u_i = max(u_i, L) - d_i sum q_j
 *
 * A sweep keeps sum m_i u_i. It may overdraw a neighbour, which then lies beyond the bound itself,
 * and draws on its own neighbours in the next sweep. */
#include "heat/private.h"

/* An overdraft far from any room spreads out slowly, so the last sweep only clips, and gives up
 * conserving what is left. */
enum { MOST_SWEEPS = 512 };
/* Epsilon as a fraction of the tolerance. It lets an overdraft pass through nodes without room. */
static const double LEAST_ROOM = 1e-3;

/* Collective. `side` is 1 for a lower bound and -1 for an upper. */
static void sweep(const heat_run *run, double bound, double side, double tolerance, bool is_last)
{
    const hlg_heat *heat = run->heat;
    sparse_matrix *matrix = heat->system.matrix;
    solver_scratch scratch = solver_lend_scratch(heat->system.solver);
    limiter_work work = {.pattern = matrix->pattern,
                         .mass = run->mass,
                         .bound = bound,
                         .epsilon = LEAST_ROOM * tolerance,
                         .side = side,
                         .temperatures = run->now,
                         .rooms = scratch.spare[0],
                         .heats = scratch.output,
                         .shares = scratch.spare[1],
                         .ghosts = matrix->ghost_values};
    heat->kernels->run_limiter(heat->context, LIMITER_FIND_ROOM, &work);
    matrix_fetch_ghosts(matrix, work.heats);
    heat->kernels->run_limiter(heat->context, LIMITER_CLIP, &work);
    if (is_last)
        return;
    matrix_fetch_ghosts(matrix, work.shares);
    heat->kernels->run_limiter(heat->context, LIMITER_COMPENSATE, &work);
    /* Fixed vertices keep their temperatures: the heat drawn from them enters through the side. */
    heat_count_limited_heat(run);
    heat_impose_fixed(run->heat, run->now, run->now, 1);
}

hlg_status heat_limit_temperatures(const heat_run *run, value_range allowed, double tolerance,
                                   value_range *found)
{
    for (int sweeps = 1; sweeps <= MOST_SWEEPS && !is_within(*found, allowed, tolerance);
         sweeps++) {
        if (found->low < allowed.low - tolerance)
            sweep(run, allowed.low, 1, tolerance, sweeps == MOST_SWEEPS);
        if (found->high > allowed.high + tolerance)
            sweep(run, allowed.high, -1, tolerance, sweeps == MOST_SWEEPS);
        TRY(solver_find_range(run->heat->system.solver, run->now, &found->low, &found->high));
    }
    return HLG_OK;
}
