/* Solving A x = b to a given error in every unknown, by iterative refinement: x += d, where
 * conjugate gradients solve A d = r for an accurately computed residual r = b - A x.
 *
 * A small residual does not mean a small error. Rows may be scaled at will, and the temperature of
 * a good conductor within a poor one can be far off with next to no residual. So each new set of
 * values first gets a rough solve of A w = g, for g = sqrt(diag(A)). That right-hand side excites
 * every slow mode of a diffusion problem, whether b does or not. If the rough solve leaves no
 * residual over g / 2, then for an M-matrix, in the maximum norm,
 *
 *     |x - exact| <= 2 |w| |r / g|.
 *
 * For other matrices the Lanczos coefficients of the iteration may reveal a slower mode, which
 * raises the bound. With multigrid the preconditioned residual is itself close to the error, and
 * those coefficients show how close.
 *
 * A residual of one sign that is nowhere small excites every slow mode as g does. The first
 * iterations on it then serve as the rough solve. That bound is looser, which would cost Jacobi
 * more iterations than it saves, so only multigrid takes this short cut. */
#include "comm/collective.h"
#include "linsolve/cg.h"
#include "sparse/checks.h"

/* A generous bound on the relative rounding error of a stored number or of a row of A x. */
static const double ROUNDING = 4 * DBL_EPSILON;
/* A solution that rounding leaves further off than this, relative to its spread, is a failure. */
static const double USELESS_ERROR = 1e-2;
/* The most by which r / g may vary for r to stand in for g. Beyond this, reducing r to half of its
 * least entry takes more iterations than the tolerance does. */
static const double MOST_PROBE_CONTRAST = 1e5;

typedef struct refinement {
    cg_run cg;
    solve_request request;
    double residual_goal;
    double error;
    double least_load; /* The least |r / g|, while r stands in for g. Otherwise 0. */
} refinement;

/* The error that rounding and underflow leave in any solution of this magnitude. */
static double least_error(const double *extremes)
{
    return ROUNDING * fmax(extremes[EXTREME_NEGATED_LOW], extremes[EXTREME_HIGH]) +
           DBL_MIN / DBL_EPSILON;
}

/* What the error is relative to: the change in a time step, and otherwise the spread. */
static double error_scale(const refinement *work)
{
    const double *extremes = work->cg.extremes;
    return work->request.start ? fmax(extremes[EXTREME_CHANGE], work->request.least_change)
                               : extremes[EXTREME_HIGH] + extremes[EXTREME_NEGATED_LOW];
}

static double allowed_error(const refinement *work)
{
    return fmax(work->cg.solver->choices.error_tolerance * error_scale(work),
                least_error(work->cg.extremes));
}

/* The correction is that of a right-hand side of at least `load` g, of which under half is left. */
static void record_amplification(const cg_run *run, double load)
{
    run->solver->amplification =
        (amplification){2 * run->extremes[EXTREME_CORRECTION] / load,
                        2 * fmax(run->extremes[EXTREME_EQUILIBRATED_CORRECTION] / load, 1),
                        run->on_host.inverse_trace};
}

/* Collective. Solves A w = g roughly, and sets solver->amplification from w. Leaves w in the
 * direction vector, as a first guess at the shape of the solution. */
static hlg_status find_amplification(cg_run *run)
{
    linear_solver *solver = run->solver;
    do {
        matrix_run_pass(solver->matrix, PASS_ROOT_DIAGONAL,
                        (pass_arguments){.count = solver->matrix->pattern.rows,
                                         .a = solver->matrix->values,
                                         .out = solver->cg.residual});
        TRY(cg_start(run));
        TRY(cg_reduce_residual(run, 0.5));
    } while (run->interrupted);
    record_amplification(run, 1);
    matrix_combine(solver->matrix, solver->cg.direction, 1, solver->cg.correction, 0,
                   solver->cg.correction);
    return HLG_OK;
}

static void compute_residual(linear_solver *solver)
{
    matrix_fetch_ghosts(solver->matrix, solver->unknowns);
    matrix_run_pass(solver->matrix, PASS_RESIDUAL,
                    (pass_arguments){.count = solver->matrix->pattern.rows,
                                     .a = solver->matrix->values,
                                     .b = solver->unknowns,
                                     .ghosts = solver->matrix->ghost_values,
                                     .scales = solver->matrix->row_sums,
                                     .rhs = solver->matrix->rhs,
                                     .out = solver->cg.residual});
}

/* Collective. Computes the residual, and sets work->least_load if it can stand in for g. */
static hlg_status try_residual_as_probe(refinement *work)
{
    linear_solver *solver = work->cg.solver;
    double low;
    double high;
    compute_residual(solver);
    TRY(matrix_survey_load(solver->matrix, solver->cg.inverse_diagonal, solver->cg.residual, &low,
                           &high));
    double least = fmax(low, -high);
    work->least_load = fmax(high, -low) < MOST_PROBE_CONTRAST * least ? least : 0;
    return HLG_OK;
}

/* Estimates the error of the correction from the residual that conjugate gradients have left. */
static double iteration_error(const cg_run *run)
{
    amplification *known = &run->solver->amplification;
    double preconditioned = run->extremes[EXTREME_PRECONDITIONED];
    known->inverse_trace = fmax(known->inverse_trace, run->on_host.inverse_trace);
    if (uses_multigrid(run->solver))
        return fmax(known->inverse_trace, 2) * preconditioned;
    double slower = fmax(known->inverse_trace / known->equilibrated, 1);
    return fmax(slower * known->error * run->extremes[EXTREME_EQUILIBRATED_RESIDUAL],
                preconditioned);
}

/* Adds one correction, and estimates the error that is left. */
static hlg_status correct(refinement *work)
{
    cg_run *run = &work->cg;
    linear_solver *solver = run->solver;
    bool goes_on = true;
    if (work->least_load > 0) {
        TRY(cg_reduce_residual(run, work->least_load / 2));
        record_amplification(run, work->least_load);
        work->least_load = 0;
        goes_on = cg_can_advance(run);
        work->error = iteration_error(run);
    }
    for (double reduction = 1; goes_on; goes_on = reduction < 1 && cg_can_advance(run)) {
        TRY(cg_advance(run, work->residual_goal, reduction));
        work->error = iteration_error(run);
        reduction = 0.5 * allowed_error(work) / work->error;
    }
    matrix_combine(solver->matrix, solver->unknowns, 1, solver->unknowns, 1 / solver->cg.scale,
                   solver->cg.correction);

    /* The iteration's residual omits the iteration's own rounding errors, which the inverse of the
     * matrix amplifies too. At worst the whole correction is error, and the next will show that. */
    work->error += fmin(ROUNDING * solver->amplification.error *
                            run->extremes[EXTREME_EQUILIBRATED_CORRECTION],
                        run->extremes[EXTREME_CORRECTION]);
    if (run->interrupted) {
        work->error = INFINITY;
        solver->amplification = (amplification){0};
    }
    return HLG_OK;
}

/* Collective. Adds corrections for as long as each halves the error or, once the error is small
 * enough, the residual. Sets *state to how the last run of conjugate gradients ended. */
static hlg_status refine(refinement *work, cg_state *state)
{
    cg_run *run = &work->cg;
    linear_solver *solver = run->solver;
    const double *trend = work->request.trend;
    double last_error = INFINITY;
    double last_norm = INFINITY;
    for (bool first = true;; first = false) {
        bool is_unknown = solver->amplification.equilibrated == 0;
        if (is_unknown && first && uses_multigrid(solver) && !trend)
            TRY(try_residual_as_probe(work));
        bool has_direction = is_unknown && work->least_load == 0;
        if (has_direction)
            TRY(find_amplification(run));
        *state = (cg_state)run->on_host.state;
        bool halted = run->stopping || *state > CG_CONVERGED;
        if (work->least_load == 0)
            compute_residual(solver);
        TRY(first || has_direction ? cg_start(run) : cg_restart(run));
        if (first) {
            solver->record.first_residual = fmax(run->first_norm, work->request.least_residual);
            work->residual_goal = fmax(solver->choices.residual_tolerance, DBL_EPSILON) *
                                  solver->record.first_residual;
        }
        if (run->on_host.r_dot_z == 0 && *state <= CG_EXHAUSTED)
            work->error = 0;
        if (halted ||
            (work->error <= allowed_error(work)
                 ? run->first_norm <= work->residual_goal || run->first_norm > last_norm / 2
                 : work->error > last_error / 2))
            return HLG_OK;
        last_error = work->error;
        last_norm = first ? INFINITY : run->first_norm;

        if (first && trend)
            matrix_combine(solver->matrix, solver->cg.direction, solver->cg.scale, trend, 0, trend);
        if (has_direction || (first && trend))
            TRY(cg_project(run));
        TRY(correct(work));
    }
}

/* Turns the end of the refinement into a status and a message. */
static hlg_status final_status(const refinement *work, cg_state state)
{
    const linear_solver *solver = work->cg.solver;
    hlg_context *context = solver->context;
    const hlg_solution *found = &solver->solution;
    bool accurate = work->error <= allowed_error(work);
    if (state >= CG_SINGULAR)
        return fail(context, work->request.if_singular,
                    work->request.if_singular == HLG_NOT_CONVERGED
                        ? "no convergence: %s; is a part of the body all but insulated, or far "
                          "more conductive than what surrounds it?"
                        : "%s",
                    state == CG_SINGULAR ? "the matrix is singular, at least to rounding"
                                         : "the matrix is singular or not positive definite");
    if (accurate && work->cg.first_norm <= work->residual_goal &&
        solver->choices.residual_tolerance >= DBL_EPSILON)
        return HLG_OK;
    if (work->cg.stopping)
        return fail_as_stopped(context);
    if (state == CG_EXHAUSTED || solver->choices.residual_tolerance < DBL_EPSILON)
        return fail(context, HLG_NOT_CONVERGED,
                    "no convergence: after %" PRId64
                    " iterations the relative residual is %.3g, and the error up to %.3g; %s",
                    found->iterations, found->relative_residual, found->error,
                    state == CG_EXHAUSTED ? "raise --max-iterations or --rtol"
                                          : "rounding allows no less, so raise --rtol");
    if (!accurate && work->error > USELESS_ERROR * error_scale(work))
        return fail(context, HLG_NOT_CONVERGED,
                    "no convergence: rounding leaves an error of up to %.3g in a solution that "
                    "varies by %.3g",
                    found->error, error_scale(work));
    return HLG_OK;
}

hlg_status solver_refine(linear_solver *solver, solve_choices choices, solve_request request)
{
    solver->choices = choices;
    solver->solved_version = NOT_SOLVED;
    solver->cg.start = request.start ? request.start : solver->unknowns;
    preconditioner_request(solver->preconditioner, choices.preconditioner);
    preconditioner_begin_solve(solver->preconditioner);
    if (request.new_values) {
        solver->amplification = (amplification){0};
        preconditioner_refresh(solver->preconditioner);
    }
    refinement work = {
        .cg = {.solver = solver, .on_host = {.most_iterations = choices.most_iterations}},
        .request = request,
        .error = INFINITY};
    if (preconditioner_needs_setup(solver->preconditioner))
        TRY(cg_open_multigrid(&work.cg));
    if (request.from_guess) {
        const double *rhs = solver->matrix->rhs;
        matrix_combine(solver->matrix, solver->cg.residual, 1, rhs, 0, rhs);
        TRY(cg_start(&work.cg));
        work.request.least_residual = work.cg.first_norm;
    }
    cg_state state;
    hlg_status status = refine(&work, &state);
    solver->cg.start = solver->unknowns;
    TRY(status);

    const cg_run *run = &work.cg;
    solve_record *record = &solver->record;
    record->low = -run->extremes[EXTREME_NEGATED_LOW];
    record->high = run->extremes[EXTREME_HIGH];
    record->change = run->extremes[EXTREME_CHANGE];
    record->allowed_error =
        work.error <= allowed_error(&work) ? allowed_error(&work) : 4 * work.error;
    solver->solution.iterations = run->on_host.iterations;
    solver->solution.levels = preconditioner_levels(solver->preconditioner);
    solver->solution.relative_residual =
        run->first_norm > 0 ? run->first_norm / record->first_residual : 0;
    solver->solution.error = fmax(work.error, least_error(run->extremes) / 4);
    preconditioner_end_solve(solver->preconditioner);
    solver->context->measures.rounds += run->on_host.iterations;
    solver->solved_version = solver->matrix->version;
    return final_status(&work, state);
}
