/* Solving any nonsingular A x = b to a given error, by iterative refinement: x += d, where GMRES
 * solves A d = r for an accurately computed residual r = b - A x.
 *
 * Unknown i is then off by row i of (S A)^-1 times the weighted residual S (r - A d), so by at most
 * the product of their 2-norms. A probe finds the norms of all those rows at once: if the entries
 * of g are random with variance 1, then entry i of w = (S A)^-1 g has that row's norm as its
 * standard deviation (Kenney and Laub, 1994). The estimate is
 *
 *     |x - exact| <= 10 max |w_i| |S (r - A d)|.
 *
 * The probe's residual must be small beside a single entry of g, or it could hide a slow mode. If
 * one mode rules, w still comes out ten times too small in one case of twelve. But restarts leave
 * the residual in just that mode, and then the cycles themselves show how much it is magnified. */
#include "linsolve/gmres.h"

#include "linsolve/gmres/vector_math.h"
#include "linsolve/private.h"

/* The factor by which the amplification that the cycles have shown is raised. */
static const double CYCLE_MARGIN = 4;
/* A correction in double precision cannot reduce its residual much further. */
static const double MOST_REDUCTION = 1e-13;
/* A solution that rounding leaves further off than this, relative to its spread, is a failure. */
static const double USELESS_ERROR = 1e-2;

typedef struct gmres_refinement {
    linear_solver *solver;
    gmres_run run;
    double residual, residual_goal; /* Norms of b - A x, without weights. */
    double iteration_residual;      /* That norm as it would be, had x + d not been rounded. */
    double probed;                  /* PROBE_MARGIN max |w_i|, or infinity until that is known. */
    double error;
    bool has_stalled;
} gmres_refinement;

static double amplification_of(const gmres_refinement *work)
{
    return fmax(work->probed, CYCLE_MARGIN * work->run.least_amplification);
}

/* The error that rounding and underflow leave in any solution of this magnitude. */
static double least_error(const solve_record *record)
{
    return DBL_EPSILON * fmax(-record->low, record->high) + DBL_MIN / DBL_EPSILON;
}

static double allowed_error(const linear_solver *solver)
{
    const solve_record *record = &solver->record;
    return fmax(solver->choices.error_tolerance * (record->high - record->low),
                4 * least_error(record));
}

/* Whether the residual meets its goal, or is mostly the rounding of x. */
static bool residual_is_small(const gmres_refinement *work)
{
    return work->residual <= work->residual_goal || work->iteration_residual < work->residual / 4;
}

/* Collective. Sets the residual in run.rhs, its norm, and the range of the unknowns. */
static hlg_status measure_iterate(gmres_refinement *work)
{
    linear_solver *solver = work->solver;
    gmres_residual(&work->run, solver->matrix->rhs, solver->unknowns, work->run.rhs);
    TRY(gmres_norm(&work->run, work->run.rhs, NULL, &work->residual));
    return gmres_range(&work->run, solver->unknowns, NULL, &solver->record.low,
                       &solver->record.high);
}

/* Collective. Overwrites the run's right-hand side and its correction. */
static hlg_status probe(gmres_refinement *work)
{
    gmres_run *run = &work->run;
    run_draw_entry(work->solver->context, over_items(run->arrays.rows),
                   &(vector_job){.weights = run->arrays.weights,
                                 .to = run->rhs,
                                 .first_row = run->matrix->layout.first});
    TRY(gmres_correct(run, PROBE_RESIDUAL / 2));
    double low;
    double high;
    TRY(gmres_range(run, run->correction, NULL, &low, &high));
    work->has_stalled = run->left > PROBE_RESIDUAL;
    /* With very few rows, g and w may be small by chance. The weighted rows are of size 1. */
    work->probed = work->has_stalled ? INFINITY : PROBE_MARGIN * fmax(fmax(-low, high), 1);
    return HLG_OK;
}

/* Collective. Adds one correction, and estimates the error that is left. */
static hlg_status correct(gmres_refinement *work)
{
    linear_solver *solver = work->solver;
    gmres_run *run = &work->run;
    double weighted;
    TRY(gmres_norm(run, run->rhs, run->arrays.weights, &weighted));
    double goal = weighted * (work->residual_goal / work->residual);
    if (isfinite(work->probed))
        goal = fmin(goal, allowed_error(solver) / amplification_of(work));
    TRY(gmres_correct(run, fmax(goal / 2, MOST_REDUCTION * weighted)));
    work->has_stalled =
        run->outcome > GMRES_ROUNDED || (run->outcome == GMRES_ROUNDED && run->left > weighted / 2);
    /* The residual r was itself rounded. */
    double unexplained = run->left + DBL_EPSILON * weighted;
    matrix_combine(solver->matrix, solver->unknowns, 1, solver->unknowns, 1, run->correction);
    gmres_residual(run, run->rhs, run->correction, run->arrays.product);
    TRY(gmres_norm(run, run->arrays.product, NULL, &work->iteration_residual));
    if (!isfinite(work->probed) && !work->has_stalled)
        TRY(probe(work));
    work->error = isfinite(work->probed) ? amplification_of(work) * unexplained : INFINITY;
    return measure_iterate(work);
}

/* Collective. Adds corrections until both goals are met, or one fails to halve an error that is
 * still too large. */
static hlg_status refine(gmres_refinement *work, bool from_guess)
{
    linear_solver *solver = work->solver;
    double rhs_norm = 0;
    if (from_guess)
        TRY(gmres_norm(&work->run, solver->matrix->rhs, NULL, &rhs_norm));
    TRY(measure_iterate(work));
    if (!isfinite(work->residual))
        return fail(
            solver->context, HLG_BAD_INPUT,
            "the right-hand side or the guess is too large or not finite; scale the problem");
    solver->record.first_residual = fmax(work->residual, rhs_norm);
    work->residual_goal =
        fmax(solver->choices.residual_tolerance, DBL_EPSILON) * solver->record.first_residual;
    for (double last_error = INFINITY; work->residual > 0; last_error = work->error) {
        TRY(correct(work));
        if (work->has_stalled ||
            (work->error <= allowed_error(solver) ? residual_is_small(work)
                                                  : !(work->error <= last_error / 2)))
            return HLG_OK;
    }
    work->error = 0;
    return HLG_OK;
}

/* Turns the end of the refinement into a status and a message. */
static hlg_status final_status(const gmres_refinement *work)
{
    const linear_solver *solver = work->solver;
    const hlg_solution *found = &solver->solution;
    gmres_outcome outcome = work->run.outcome;
    double spread = solver->record.high - solver->record.low;
    bool is_attainable = solver->choices.residual_tolerance >= DBL_EPSILON;
    double tolerated =
        fmax(allowed_error(solver), outcome > GMRES_ROUNDED ? 0 : USELESS_ERROR * spread);
    if (is_attainable && residual_is_small(work) && work->error <= tolerated)
        return HLG_OK;
    if (outcome == GMRES_STOPPED)
        return fail_as_stopped(solver->context);
    const char *cause =
        outcome == GMRES_EXHAUSTED ? "raise --max-iterations or --rtol"
        : !is_attainable           ? "rounding allows no less, so raise --rtol"
        : outcome != GMRES_STAGNATED
            ? "the matrix is singular to rounding, or the preconditioner does not suit it"
        : residual_is_small(work)
            ? "GMRES stagnates on other right-hand sides, so the matrix may be singular"
            : "GMRES stagnates, so the matrix is singular, or needs a longer --restart or another "
              "--preconditioner";
    if (!isfinite(work->error))
        return fail(solver->context, HLG_NOT_CONVERGED,
                    "no convergence: after %" PRId64
                    " iterations the relative residual is %.3g, and the error unknown; %s",
                    found->iterations, found->relative_residual, cause);
    return fail(solver->context, HLG_NOT_CONVERGED,
                "no convergence: after %" PRId64
                " iterations the relative residual is %.3g, and the error up to %.3g; %s",
                found->iterations, found->relative_residual, found->error, cause);
}

hlg_status solver_refine_by_gmres(linear_solver *solver, solve_choices choices, bool from_guess)
{
    solver->choices = choices;
    solver->solved_version = NOT_SOLVED;
    preconditioner_request(solver->preconditioner, choices.preconditioner);
    preconditioner_refresh(solver->preconditioner);
    gmres_refinement work = {
        .solver = solver, .iteration_residual = INFINITY, .probed = INFINITY, .error = INFINITY};
    if (gmres_open(&work.run, solver, choices) == HLG_OK)
        refine(&work, from_guess);
    gmres_close(&work.run);
    TRY(solver->context->status);

    solve_record *record = &solver->record;
    record->allowed_error =
        work.error <= allowed_error(solver) ? allowed_error(solver) : 4 * work.error;
    solver->solution.iterations = work.run.iterations;
    solver->solution.levels = preconditioner_levels(solver->preconditioner);
    solver->solution.relative_residual =
        work.residual > 0 ? work.residual / record->first_residual : 0;
    solver->solution.error = work.error + least_error(record) / 2;
    preconditioner_end_solve(solver->preconditioner);
    solver->context->measures.rounds += work.run.iterations;
    solver->solved_version = solver->matrix->version;
    return final_status(&work);
}
