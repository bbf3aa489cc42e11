/* Solving A x = b to a given error in every unknown, by iterative refinement: x += d, where
 * conjugate gradients solve A d = b - A x for an accurate residual.
 *
 * A small residual does not mean a small error. Rows may be scaled at will, and a good conductor
 * within a poor one can be far off with next to no residual. So a rough solve of A w = g comes
 * first, for g = sqrt(diag(A)). That stirs up every slow mode of a diffusion problem, whether b
 * does or not. If it leaves no residual over g / 2, then for an M-matrix, in the maximum norm,
 *
 *     |x - exact| <= 2 |w| |r / g|.
 *
 * For other matrices the coefficients of the iteration may show a slower mode, which raises the
 * bound. With multigrid the preconditioned residual is itself close to the error, and the
 * coefficients tell how close. */
#include "comm/collective.h"
#include "sparse/cg.h"
#include "sparse/multigrid.h"

/* The rounding of a stored number, or of a row of a product, relative to its size; with a margin.
 */
static const double ROUNDING = 4 * DBL_EPSILON;
/* A solution that rounding leaves further off than this, relative to its spread, is a failure. */
static const double USELESS_ERROR = 1e-2;

typedef struct refinement {
    cg_run cg;
    solve_request request;
    double residual_goal;
    double error;
} refinement;

static double least_error(const double *extremes)
{
    return ROUNDING * fmax(extremes[EXTREME_NEGATED_LOW], extremes[EXTREME_HIGH]) +
           DBL_MIN / DBL_EPSILON;
}

/* What the error is relative to. */
static double yardstick(const refinement *work)
{
    const double *extremes = work->cg.extremes;
    return work->request.start ? fmax(extremes[EXTREME_CHANGE], work->request.least_change)
                               : extremes[EXTREME_HIGH] + extremes[EXTREME_NEGATED_LOW];
}

static double allowed_error(const refinement *work)
{
    return fmax(work->cg.matrix->choices.error_tolerance * yardstick(work),
                least_error(work->cg.extremes));
}

/* Leaves w in the direction, as a first guess at the shape of the solution. */
static hlg_status find_amplification(cg_run *run)
{
    hlg_matrix *matrix = run->matrix;
    do {
        matrix_run_pass(matrix, PASS_ROOT_DIAGONAL,
                        (pass_arguments){.count = matrix->pattern.rows,
                                         .a = matrix->values,
                                         .out = matrix->cg.residual});
        TRY(cg_start(run));
        TRY(cg_reduce_residual(run, 0.5));
    } while (run->interrupted);
    matrix->amplifies = (amplification){2 * run->extremes[EXTREME_CORRECTION],
                                        2 * fmax(run->extremes[EXTREME_EQUILIBRATED_CORRECTION], 1),
                                        run->seen.inverse_trace};
    matrix_combine(matrix, matrix->cg.direction, 1, matrix->cg.correction, 0,
                   matrix->cg.correction);
    return HLG_OK;
}

static void compute_residual(hlg_matrix *matrix)
{
    matrix_fetch_ghosts(matrix, matrix->unknowns);
    matrix_run_pass(matrix, PASS_RESIDUAL,
                    (pass_arguments){.count = matrix->pattern.rows,
                                     .a = matrix->values,
                                     .b = matrix->unknowns,
                                     .ghosts = matrix->ghost_values,
                                     .scales = matrix->row_sums,
                                     .rhs = matrix->rhs,
                                     .out = matrix->cg.residual});
}

/* The error that the iteration's own residual stands for. */
static double unsolved_error(const cg_run *run)
{
    amplification *amplifies = &run->matrix->amplifies;
    double preconditioned = run->extremes[EXTREME_PRECONDITIONED];
    amplifies->inverse_trace = fmax(amplifies->inverse_trace, run->seen.inverse_trace);
    if (uses_multigrid(run->matrix))
        return fmax(amplifies->inverse_trace, 2) * preconditioned;
    double slower = fmax(amplifies->inverse_trace / amplifies->equilibrated, 1);
    return fmax(slower * amplifies->error * run->extremes[EXTREME_EQUILIBRATED_RESIDUAL],
                preconditioned);
}

/* Adds one correction, and estimates the error that is left. */
static hlg_status correct(refinement *work)
{
    cg_run *run = &work->cg;
    hlg_matrix *matrix = run->matrix;
    double reduction = 1;
    do {
        TRY(cg_advance(run, work->residual_goal, reduction));
        work->error = unsolved_error(run);
        reduction = 0.5 * allowed_error(work) / work->error;
    } while (reduction < 1 && cg_can_advance(run));
    matrix_combine(matrix, matrix->unknowns, 1, matrix->unknowns, 1 / matrix->cg.scale,
                   matrix->cg.correction);

    /* The iteration does not see its own rounding, which the matrix amplifies too. At worst the
     * correction is all error, and the next one will tell. */
    work->error +=
        fmin(ROUNDING * matrix->amplifies.error * run->extremes[EXTREME_EQUILIBRATED_CORRECTION],
             run->extremes[EXTREME_CORRECTION]);
    if (run->interrupted) {
        work->error = INFINITY;
        matrix->amplifies = (amplification){0};
    }
    return HLG_OK;
}

/* Corrects for as long as that halves the error or, once that is small enough, the residual.
 * Returns how the last iteration ended. */
static hlg_status refine(refinement *work, cg_state *state)
{
    cg_run *run = &work->cg;
    hlg_matrix *matrix = run->matrix;
    const double *trend = work->request.trend;
    double last_error = INFINITY;
    double last_norm = INFINITY;
    for (bool first = true;; first = false) {
        bool has_direction = matrix->amplifies.equilibrated == 0;
        if (has_direction)
            TRY(find_amplification(run));
        *state = (cg_state)run->seen.state;
        bool halted = run->stopping || *state > CG_CONVERGED;
        compute_residual(matrix);
        TRY(first || has_direction ? cg_start(run) : cg_restart(run));
        if (first) {
            matrix->record.first_residual = fmax(run->first_norm, work->request.least_residual);
            work->residual_goal = fmax(matrix->choices.residual_tolerance, DBL_EPSILON) *
                                  matrix->record.first_residual;
        }
        if (run->seen.weighted_residual == 0 && *state <= CG_EXHAUSTED)
            work->error = 0;
        if (halted ||
            (work->error <= allowed_error(work)
                 ? run->first_norm <= work->residual_goal || run->first_norm > last_norm / 2
                 : work->error > last_error / 2))
            return HLG_OK;
        last_error = work->error;
        last_norm = first ? INFINITY : run->first_norm;

        if (first && trend)
            matrix_combine(matrix, matrix->cg.direction, matrix->cg.scale, trend, 0, trend);
        if (has_direction || (first && trend))
            TRY(cg_project(run));
        TRY(correct(work));
    }
}

static hlg_status judge(const refinement *work, cg_state state)
{
    const hlg_matrix *matrix = work->cg.matrix;
    hlg_context *context = matrix->context;
    const hlg_solution *found = &matrix->solution;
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
        matrix->choices.residual_tolerance >= DBL_EPSILON)
        return HLG_OK;
    if (work->cg.stopping)
        return fail_as_stopped(context);
    if (state == CG_EXHAUSTED || matrix->choices.residual_tolerance < DBL_EPSILON)
        return fail(context, HLG_NOT_CONVERGED,
                    "no convergence: after %" PRId64
                    " iterations the relative residual is %.3g, and the error up to %.3g; %s",
                    found->iterations, found->relative_residual, found->error,
                    state == CG_EXHAUSTED ? "raise --max-iterations or --rtol"
                                          : "rounding allows no less, so raise --rtol");
    if (!accurate && work->error > USELESS_ERROR * yardstick(work))
        return fail(context, HLG_NOT_CONVERGED,
                    "no convergence: rounding leaves an error of up to %.3g in a solution that "
                    "varies by %.3g",
                    found->error, yardstick(work));
    return HLG_OK;
}

hlg_status refine_solution(hlg_matrix *matrix, solve_choices choices, solve_request request)
{
    matrix->choices = choices;
    matrix->solved = false;
    matrix->cg.start = request.start ? request.start : matrix->unknowns;
    if (request.new_values) {
        matrix->amplifies = (amplification){0};
        matrix_run_pass(matrix, PASS_INVERT_DIAGONAL,
                        (pass_arguments){.count = matrix->pattern.rows,
                                         .a = matrix->values,
                                         .out = matrix->inverse_diagonal});
    }
    if (request.new_values && matrix->hierarchy)
        multigrid_refresh(matrix);
    refinement work = {
        .cg = {.matrix = matrix, .seen = {.most_iterations = choices.most_iterations}},
        .request = request,
        .error = INFINITY};
    if (choices.wished == PRECONDITIONER_AMG && !matrix->hierarchy)
        TRY(cg_open_multigrid(&work.cg));
    cg_state state;
    hlg_status status = refine(&work, &state);
    matrix->cg.start = matrix->unknowns;
    TRY(status);

    const cg_run *run = &work.cg;
    solve_record *record = &matrix->record;
    record->low = -run->extremes[EXTREME_NEGATED_LOW];
    record->high = run->extremes[EXTREME_HIGH];
    record->change = run->extremes[EXTREME_CHANGE];
    record->allowed_error =
        work.error <= allowed_error(&work) ? allowed_error(&work) : 4 * work.error;
    matrix->solution.iterations = run->seen.iterations;
    matrix->solution.levels = uses_multigrid(matrix) ? multigrid_levels(matrix) : 0;
    matrix->solution.relative_residual =
        run->first_norm > 0 ? run->first_norm / record->first_residual : 0;
    matrix->solution.error = fmax(work.error, least_error(run->extremes) / 4);
    matrix->first_cycles = matrix->first_cycles > 0 ? matrix->first_cycles : run->cycles;
    matrix->context->measures.rounds += run->seen.iterations;
    matrix->solved = true;
    return judge(&work, state);
}
