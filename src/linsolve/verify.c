/* Verifying a solution, on the host and in quadruple precision.
 *
 * A residual alone proves little, so the error is bounded too. The iteration supplies two vectors,
 * and is trusted for neither: an e with A e near the residual r, and a w with A w near some
 * g >= |r - A e|. If |A w - g| <= s g in every row, with s < 1, then in the maximum norm
 *
 *     |x - exact| <= |e| + |w| / (1 - s).
 *
 * That is a proof for an M-matrix, and an estimate for any other. After GMRES the second term is
 * the estimate of refine_gmres.c instead, from another random probe. */
#include "comm/collective.h"
#include "linsolve/cg.h"
#include "linsolve/fixed_rows.h"
#include "linsolve/gmres.h"
#include "linsolve/gmres/vector_math.h"
#include "sparse/checks.h"
#include "sparse/host_matrix.h"

#if LDBL_MANT_DIG >= 113
typedef long double quadruple;
#else
typedef __float128 quadruple;
#endif

/* Arrays are host memory. */
typedef struct verification {
    linear_solver *solver;
    host_matrix copy;
    const double *row_sums;
    double *vector;   /* [columns] x, w or e. */
    double *residual; /* [rows] */
    double *bound;    /* [rows] g */
} verification;

static double largest_over_ranks(hlg_context *context, double value)
{
    return double_of(max_over_ranks(context, bits_of(fabs(value)))); /* NaN wins. */
}

/* Collective. Sets check->vector, ghosts included, to `factor` times a device vector, and *largest
 * to its maximum norm. */
static hlg_status fetch_vector(verification *check, const double *on_device, double factor,
                               double *largest)
{
    hlg_context *context = check->solver->context;
    int64_t rows = check->copy.pattern.rows;
    context->device->download(context, check->vector, on_device, (size_t)rows * sizeof(double));
    *largest = 0;
    for (int64_t row = 0; row < rows && !failed(context); row++) {
        check->vector[row] *= factor;
        *largest = fmax(*largest, fabs(check->vector[row]));
    }
    TRY(attribute_update_ghosts(&check->solver->matrix->layout, (int64_t *)check->vector));
    *largest = largest_over_ranks(context, *largest);
    return HLG_OK;
}

/* residual -= A vector */
static void subtract_product(verification *check)
{
    const sparse_rows *pattern = &check->copy.pattern;
    for (int64_t row = 0; row < pattern->rows; row++) {
        quadruple own = check->row_sums ? check->vector[row] : 0;
        quadruple sum = check->row_sums ? check->row_sums[row] * own : 0;
        for (int64_t at = pattern->offsets[row]; at < pattern->offsets[row + 1]; at++)
            sum += check->copy.values[at] * (check->vector[pattern->targets[at]] - own);
        check->residual[row] = (double)(check->residual[row] - sum);
    }
}

/* Collective. Solves A e = residual, until no row's residual exceeds `limit` times the square root
 * of its diagonal. Sets *size to the maximum norm of e, and subtracts A e from the residual. */
static hlg_status solve_for_residual(verification *check, double limit, double *size)
{
    linear_solver *solver = check->solver;
    cg_run run = {.solver = solver,
                  .on_host = {.most_iterations = 1000 + 10 * solver->matrix->size}};
    do {
        solver->context->device->upload(solver->context, solver->cg.residual, check->residual,
                                        (size_t)solver->matrix->pattern.rows * sizeof(double));
        TRY(cg_start(&run));
        TRY(cg_reduce_residual(&run, limit));
    } while (run.interrupted);
    TRY(fetch_vector(check, solver->cg.correction, 1 / solver->cg.scale, size));
    subtract_product(check);
    return HLG_OK;
}

/* Collective. Bounds the error that the remaining residual causes, by |w| / (1 - s). A row with
 * only a diagonal entry needs no solve. In the other rows g is at least `limit` times the square
 * root of the diagonal, so that w need not be accurate. */
static hlg_status bound_error(verification *check, double limit, double *error)
{
    const sparse_rows *pattern = &check->copy.pattern;
    double uncoupled_error = 0;
    for (int64_t row = 0; row < pattern->rows; row++) {
        double diagonal = 0;
        bool coupled = false;
        for (int64_t at = pattern->offsets[row]; at < pattern->offsets[row + 1]; at++) {
            diagonal += pattern->targets[at] == row ? check->copy.values[at] : 0;
            coupled |= pattern->targets[at] != row && check->copy.values[at] != 0;
        }
        double left = fabs(check->residual[row]);
        uncoupled_error = fmax(uncoupled_error, coupled ? 0 : left / diagonal);
        check->residual[row] = check->bound[row] = coupled ? left + limit * sqrt(diagonal) : 0;
    }
    TRY(solve_for_residual(check, limit / 4, error));
    double share = 0;
    for (int64_t row = 0; row < pattern->rows; row++)
        if (check->bound[row] != 0 && !(fabs(check->residual[row]) <= share * check->bound[row]))
            share = fmin(fabs(check->residual[row]) / check->bound[row], 1);
    share = largest_over_ranks(check->solver->context, share);
    *error = fmax(share < 1 ? *error / (1 - share) : INFINITY,
                  largest_over_ranks(check->solver->context, uncoupled_error));
    return HLG_OK;
}

static double largest_in_row(const verification *check, int64_t row)
{
    const int64_t *offsets = check->copy.pattern.offsets;
    double largest = 0;
    for (int64_t at = offsets[row]; at < offsets[row + 1]; at++)
        largest = fmax(largest, fabs(check->copy.values[at]));
    return largest;
}

/* Collective. Works as solve_for_residual() does, by GMRES. It aims at the weighted norm `goal`,
 * and sets *left to the one that it reaches. */
static hlg_status correct_by_gmres(verification *check, gmres_run *run, double goal, double *size,
                                   double *left)
{
    hlg_context *context = check->solver->context;
    int64_t rows = check->copy.pattern.rows;
    context->device->upload(context, run->rhs, check->residual, (size_t)rows * sizeof(double));
    TRY(gmres_correct(run, goal));
    TRY(fetch_vector(check, run->correction, 1, size));
    subtract_product(check);
    long double square = 0;
    for (int64_t row = 0; row < rows; row++) {
        long double weighted = (long double)check->residual[row] / largest_in_row(check, row);
        square += weighted * weighted;
    }
    all_reduce(context, &square, 1, AS_LONG_DOUBLE, REDUCE_SUM);
    *left = (double)sqrtl(square);
    return HLG_OK;
}

/* Collective. Sets *error to |e| plus an estimate of the error that e's own residual causes. */
static hlg_status estimate_error(verification *check, gmres_run *run, double *error)
{
    const linear_solver *solver = check->solver;
    verification probe = *check;
    probe.residual = check->bound;
    for (int64_t row = 0; row < check->copy.pattern.rows; row++)
        probe.residual[row] =
            random_entry(1, solver->matrix->layout.first + row) * largest_in_row(check, row);
    double size;
    double left;
    TRY(correct_by_gmres(&probe, run, PROBE_RESIDUAL / 2, &size, &left));
    *error = INFINITY;
    if (!(left <= PROBE_RESIDUAL))
        return HLG_OK;
    double magnified = PROBE_MARGIN * fmax(size, 1);
    TRY(correct_by_gmres(check, run, solver->record.allowed_error / (16 * magnified), &size,
                         &left));
    *error = size + magnified * left;
    return HLG_OK;
}

static hlg_status bound_after_gmres(verification *check, double *error)
{
    solve_choices choices = check->solver->choices;
    choices.most_iterations = 1000 + 10 * check->solver->matrix->size;
    gmres_run run;
    if (gmres_open(&run, check->solver, choices) == HLG_OK)
        estimate_error(check, &run, error);
    gmres_close(&run);
    return check->solver->context->status;
}

static hlg_status bound_after_cg(verification *check, double *error)
{
    const linear_solver *solver = check->solver;
    double limit = solver->record.allowed_error / (16 * solver->amplification.error);
    double size;
    TRY(solve_for_residual(check, limit, &size));
    TRY(bound_error(check, limit, error));
    *error += size;
    return HLG_OK;
}

/* Collective. Checks the 2-norm of the residual against the tolerance. The check allows for the
 * rounding of x, which may cause all of the residual after a tight solve. */
static hlg_status check_residual_norm(const verification *check)
{
    const linear_solver *solver = check->solver;
    const sparse_rows *pattern = &check->copy.pattern;
    enum { RESIDUAL, TERMS, SUMS };
    long double squares[SUMS] = {0}; /* The square of any double fits in a long double. */
    for (int64_t row = 0; row < pattern->rows; row++) {
        long double terms = 0;
        for (int64_t at = pattern->offsets[row]; at < pattern->offsets[row + 1]; at++)
            terms += fabsl(check->copy.values[at]) *
                     GREATER(fabs(check->vector[pattern->targets[at]]), DBL_MIN);
        squares[RESIDUAL] += (long double)check->residual[row] * check->residual[row];
        squares[TERMS] += terms * terms;
    }
    all_reduce(solver->context, squares, SUMS, AS_LONG_DOUBLE, REDUCE_SUM);
    if (sqrtl(squares[RESIDUAL]) <=
        solver->choices.residual_tolerance * solver->record.first_residual +
            4 * DBL_EPSILON * sqrtl(squares[TERMS]))
        return HLG_OK;
    return fail(solver->context, HLG_NOT_VERIFIED,
                "verification failed: the relative residual is %.3Lg",
                sqrtl(squares[RESIDUAL]) / solver->record.first_residual);
}

static hlg_status check_solution(linear_solver *solver, pool *scratch)
{
    int64_t rows = solver->matrix->pattern.rows;
    verification check = {.solver = solver};
    check.row_sums = pool_to_host(scratch, solver->matrix->row_sums, rows, sizeof(double));
    check.vector = TAKE(scratch, double, solver->matrix->pattern.columns);
    check.residual = TAKE(scratch, double, rows);
    check.bound = TAKE(scratch, double, rows);
    TRY(matrix_to_host(solver->matrix, scratch, &check.copy));

    double size;
    TRY(fetch_vector(&check, solver->unknowns, 1, &size));
    for (int64_t row = 0; row < rows; row++)
        check.residual[row] = check.copy.rhs[row];
    subtract_product(&check);
    TRY(check_residual_norm(&check));

    double allowed = solver->record.allowed_error;
    double error = INFINITY;
    TRY((solver->choices.method == METHOD_GMRES ? bound_after_gmres : bound_after_cg)(&check,
                                                                                      &error));
    if (error <= allowed)
        return HLG_OK;
    return fail(solver->context, HLG_NOT_VERIFIED,
                "verification failed: the error may be %.3g, where %.3g is allowed", error,
                allowed);
}

hlg_status system_verify(hlg_matrix *system)
{
    sparse_matrix *matrix = system->matrix;
    hlg_context *context = matrix->context;
    linear_solver *solver = system_is_solved(system) ? system->solver : NULL;
    phase outer = enter_phase(context, PHASE_VERIFY);
    saved_system saved = {.memory = pool_open(context)};
    if (solver && solver->has_fixed_rows)
        eliminate_fixed_rows(matrix, &saved);
    if (!failed(context) && !(solver && solver->choices.method == METHOD_GMRES))
        matrix_check_symmetry(matrix, HLG_NOT_VERIFIED);
    if (!failed(context) && solver) {
        solver->choices.unstoppable = true;
        preconditioner_begin_solve(solver->preconditioner);
        check_solution(solver, &saved.memory);
    }
    restore_fixed_rows(matrix, &saved);
    enter_phase(context, outer);
    return context->status;
}
