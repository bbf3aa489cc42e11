/* Conjugate gradients (Hestenes and Stiefel, 1952), preconditioned by the diagonal or by multigrid.
 */
#include "sparse/matrix.h"

#include "comm/collective.h"
#include "core/device.h"
#include "core/number.h"
#include "core/options.h"
#include "sparse/multigrid.h"

/* On a GPU the host queues so many iterations before it waits to see whether they were needed. */
enum { ITERATIONS_PER_LOOK = 16 };
/* The choice of preconditioner is reviewed after so many. */
enum { ITERATIONS_PER_REVIEW = 8 };
/* Far beyond what rounding allows. Chasing less would underflow, and look like indefiniteness. */
static const double LEAST_TOLERANCE = 1e-40;

solve_choices read_solve_choices(hlg_context *context, const hlg_options *options, int64_t size)
{
    static const char *const PRECONDITIONERS[] = {"auto", "jacobi", "amg", NULL};
    solve_choices choices = {.tolerance = 1e-8};
    const char *tolerance = option_text(options, "rtol");
    if (tolerance && !(parse_real(slice_of(tolerance), &choices.tolerance) &&
                       choices.tolerance > 0 && choices.tolerance < 1))
        fail(context, HLG_BAD_INPUT, "--rtol %s: give a number between 0 and 1, such as 1e-10",
             tolerance);
    choices.most_iterations =
        option_integer(context, options, "max-iterations", 0, INT64_MAX, 1000 + 10 * size);
    choices.wished =
        (preconditioner)option_choice(context, options, "preconditioner", PRECONDITIONERS);
    context->plan.multigrid = choices.wished == PRECONDITIONER_AMG;
    return choices;
}

hlg_status matrix_open_solver(hlg_matrix *matrix)
{
    hlg_context *context = matrix->context;
    pool *memory = &matrix->memory;
    int64_t rows = matrix->pattern.rows;
    int64_t columns = matrix->pattern.columns;
    if (!matrix->cg.scalars) {
        matrix->inverse_diagonal = TAKE_DEVICE(memory, double, rows);
        matrix->product = TAKE_DEVICE(memory, double, rows);
        matrix->cg = (cg_vectors){.rows = rows, .rhs = matrix->rhs, .product = matrix->product};
        matrix->cg.inverse_diagonal = matrix->inverse_diagonal;
        matrix->cg.solution = TAKE_DEVICE(memory, double, columns);
        matrix->cg.direction = TAKE_DEVICE(memory, double, columns);
        matrix->cg.residual = TAKE_DEVICE(memory, double, rows);
        matrix->solution.values = TAKE(memory, double, rows);
        matrix->cg.scalars = TAKE_DEVICE(memory, cg_scalars, 1);
    }
    context->device->fill(context, matrix->cg.solution, columns, 0);
    context->device->fill(context, matrix->cg.direction, columns, 0);
    context->device->fill(context, matrix->product, rows, 0);
    return matrix_open_products(matrix, NULL);
}

/* Collective. */
static void run_pass(hlg_matrix *matrix, cg_pass pass)
{
    hlg_context *context = matrix->context;
    matrix->kernels->run_cg_pass(context, pass, &matrix->cg, has_sums(pass) && context->ranks == 1);
    if (!has_sums(pass) || context->ranks == 1)
        return;
    double *sums = (double *)matrix->cg.scalars; /* Their first field. */
    context->transport->reduce_sum(context, sums, 2);
    matrix->kernels->conclude_cg_pass(context, pass, matrix->cg.scalars);
}

/* Collective. Ranks whose sums were rounded differently might not agree on the state by themselves.
 */
static hlg_status look(hlg_matrix *matrix, cg_scalars *seen)
{
    hlg_context *context = matrix->context;
    context->device->download(context, seen, matrix->cg.scalars, sizeof *seen);
    int64_t news[] = {-seen->state, matrix->choices.unstoppable || !stop_is_due(context)};
    TRY(agree_on_minima(context, news, COUNT_OF(news)));
    seen->state = -news[0];
    matrix->stopping = !news[1];
    return HLG_OK;
}

/* Collective. Starts afresh from the true residual. */
static hlg_status restart(hlg_matrix *matrix, cg_scalars *seen)
{
    matrix_multiply(matrix, &matrix->products[0], matrix->cg.solution, matrix->product);
    run_pass(matrix, CG_RESTART);
    return look(matrix, seen);
}

static bool uses_multigrid(const hlg_matrix *matrix)
{
    return matrix->hierarchy && matrix->choices.wished != PRECONDITIONER_JACOBI;
}

/* Collective. */
static void take_steps(hlg_matrix *matrix)
{
    hlg_context *context = matrix->context;
    bool plain = uses_multigrid(matrix);
    bool runs_ahead = !plain && can_run_ahead(context);
    if (plain) {
        matrix->cg.preconditioned = multigrid_cycle(matrix);
        run_pass(matrix, CG_WEIGH);
        run_pass(matrix, CG_PLAIN_DIRECTION);
    }
    for (int ahead = runs_ahead ? ITERATIONS_PER_LOOK : 1; ahead > 0; ahead--) {
        matrix_multiply(matrix, &matrix->products[0], matrix->cg.direction, matrix->product);
        run_pass(matrix, CG_CURVATURE);
        run_pass(matrix, plain ? CG_PLAIN_UPDATE : CG_UPDATE);
        if (!plain)
            run_pass(matrix, CG_DIRECTION);
    }
}

/* Collective. Where multigrid was not asked for, the diagonal goes on if the levels do not fit. */
static hlg_status change_preconditioner(hlg_matrix *matrix, cg_scalars *seen)
{
    if (multigrid_open(matrix) == HLG_NO_MEMORY && matrix->choices.wished == PRECONDITIONER_AUTO) {
        matrix->context->status = HLG_OK;
        matrix->resists_multigrid = true;
    }
    TRY(matrix->context->status);
    return restart(matrix, seen);
}

/* How many cycles a whole solve would take at the rate since `start`. Too few show no rate. */
static int64_t cycles_for_whole_solve(const cg_scalars *start, const cg_scalars *end,
                                      double squared_rhs)
{
    int64_t cycles = end->iterations - start->iterations;
    double share =
        log(start->squared_residual / end->squared_residual) / log(squared_rhs / end->squared_goal);
    return cycles >= ITERATIONS_PER_REVIEW && share > 0.01 ? (int64_t)((double)cycles / share)
                                                           : end->iterations;
}

/* Collective. */
static hlg_status iterate(hlg_matrix *matrix, cg_scalars *seen, double squared_rhs)
{
    hlg_context *context = matrix->context;
    cg_scalars earlier = *seen;
    cg_scalars start = *seen;
    while (seen->state == CG_RUNNING && !matrix->stopping) {
        int64_t before = seen->iterations;
        take_steps(matrix);
        TRY(look(matrix, seen));
        matrix->jacobi_iterations += uses_multigrid(matrix) ? 0 : seen->iterations - before;
        show_progress(context, "conjugate gradients: iteration %" PRId64 ", relative residual %.1e",
                      seen->iterations, sqrt(seen->squared_residual / squared_rhs));
        if (seen->state != CG_RUNNING ||
            seen->iterations - earlier.iterations < ITERATIONS_PER_REVIEW)
            continue;
        if (needs_new_hierarchy(matrix, &earlier, seen)) {
            TRY(change_preconditioner(matrix, seen));
            start = *seen;
        }
        earlier = *seen;
    }
    if (uses_multigrid(matrix) && matrix->first_cycles == 0)
        matrix->first_cycles =
            max_over_ranks(context, cycles_for_whole_solve(&start, seen, squared_rhs));
    if (seen->state != CG_INDEFINITE)
        return HLG_OK;
    return fail(context, HLG_BAD_INPUT,
                "the matrix is not positive definite: p'Ap is not positive in iteration %" PRId64,
                seen->iterations + 1);
}

/* Collective. */
static hlg_status refuse_diagonal(hlg_matrix *matrix)
{
    hlg_context *context = matrix->context;
    pool scratch = pool_open(context);
    const double *inverse =
        pool_to_host(&scratch, matrix->inverse_diagonal, matrix->pattern.rows, sizeof *inverse);
    for (int64_t row = 0; row < matrix->pattern.rows && !failed(context); row++)
        if (isnan(inverse[row]))
            fail(context, HLG_BAD_INPUT,
                 "the matrix is not positive definite: counting from 1, diagonal entry %" PRId64
                 " is not positive",
                 matrix->starts[context->rank] + row + 1);
    pool_close(&scratch);
    TRY(agree(context));
    return fail(context, HLG_BAD_INPUT,
                "the matrix or the right-hand side is too large or not finite; scale the problem");
}

/* Collective. Finds the square of the right-hand side, and scales a tiny one up until the squares
 * of its residuals cannot underflow. A body that cools towards 0 soon has such a one. */
static hlg_status measure_rhs(hlg_matrix *matrix, cg_scalars *seen)
{
    const double least_square = 0x1p-400;
    const double step = 0x1p300;
    const double largest_scale = 0x1p900; /* Enough for the least double. */
    hlg_context *context = matrix->context;
    context->device->upload(context, matrix->cg.scalars, seen, sizeof *seen);
    /* With a product of 0 the residual is the right-hand side, and a bad diagonal shows as NaN. */
    context->device->fill(context, matrix->product, matrix->pattern.rows, 0);
    for (matrix->cg.rhs_scale = 1;; matrix->cg.rhs_scale *= step) {
        run_pass(matrix, CG_RESTART);
        TRY(look(matrix, seen));
        if (!isfinite(seen->weighted_residual + seen->squared_residual))
            return refuse_diagonal(matrix);
        if (seen->squared_residual >= least_square || matrix->cg.rhs_scale == largest_scale)
            return HLG_OK;
    }
}

hlg_status conjugate_gradients(hlg_matrix *matrix, solve_choices choices)
{
    hlg_context *context = matrix->context;
    int64_t rows = matrix->pattern.rows;
    double *solution = matrix->cg.solution;
    matrix->choices = choices;
    matrix_run_pass(
        matrix, PASS_INVERT_DIAGONAL,
        (pass_arguments){.count = rows, .a = matrix->values, .out = matrix->inverse_diagonal});

    cg_scalars seen = {.most_iterations = choices.most_iterations};
    TRY(measure_rhs(matrix, &seen));
    double squared_rhs = seen.squared_residual;
    bool scaled = matrix->cg.rhs_scale != 1;
    if (scaled) /* The first guess might overflow if it were scaled too. */
        context->device->fill(context, solution, rows, 0);
    double tolerance = fmax(choices.tolerance, LEAST_TOLERANCE);
    seen.squared_goal = tolerance * tolerance * squared_rhs;
    context->device->upload(context, matrix->cg.scalars, &seen, sizeof seen);

    if (uses_multigrid(matrix))
        multigrid_refresh(matrix);
    else if (choices.wished == PRECONDITIONER_AMG)
        TRY(multigrid_open(matrix));

    /* The recurrence drifts from the true residual, so go on from that for as long as it halves. */
    TRY(restart(matrix, &seen));
    for (double before = INFINITY;
         seen.state == CG_RUNNING && !matrix->stopping && 4 * seen.squared_residual < before;) {
        before = seen.squared_residual;
        TRY(iterate(matrix, &seen, squared_rhs));
        TRY(restart(matrix, &seen));
    }
    if (scaled) {
        matrix_combine(matrix, solution, 1 / matrix->cg.rhs_scale, solution, 0, solution);
        context->device->wait(context);
        TRY(agree(context));
    }
    matrix->solved = true;
    matrix->solution.iterations = seen.iterations;
    matrix->solution.levels = uses_multigrid(matrix) ? multigrid_levels(matrix) : 0;
    matrix->solution.relative_residual =
        squared_rhs > 0 ? sqrt(seen.squared_residual / squared_rhs) : 0;
    context->measures.rounds += seen.iterations;
    if (seen.state == CG_CONVERGED)
        return HLG_OK;
    if (matrix->stopping)
        return fail_as_stopped(context);
    return fail(context, HLG_NOT_CONVERGED,
                "no convergence: the relative residual is %.3g after %" PRId64 " iterations; %s",
                matrix->solution.relative_residual, seen.iterations,
                seen.state == CG_EXHAUSTED ? "raise --max-iterations or --rtol"
                                           : "rounding allows no less, so raise --rtol");
}

/* Passes on an outcome that leaves an iterate. */
hlg_status publish_solution(hlg_matrix *matrix, const double *values, hlg_solution *solution)
{
    hlg_context *context = matrix->context;
    hlg_status outcome = context->status;
    if (!leaves_iterate(outcome))
        return outcome;
    context->status = HLG_OK;
    context->device->download(context, solution->values, values,
                              (size_t)matrix->pattern.rows * sizeof *values);
    TRY(agree(context));
    range_over_ranks(context, solution->values, matrix->pattern.rows, &solution->minimum,
                     &solution->maximum);
    return context->status = outcome;
}

hlg_status hlg_matrix_set_rhs(hlg_matrix *matrix, const double *values)
{
    hlg_context *context = matrix->context;
    begin_call(context);
    context->device->upload(context, matrix->rhs, values,
                            (size_t)matrix->pattern.rows * sizeof *values);
    context->device->wait(context);
    matrix->has_rhs = agree(context) == HLG_OK;
    matrix->solved = false;
    return context->status;
}

static hlg_status prepare(hlg_matrix *matrix)
{
    hlg_context *context = matrix->context;
    if (!matrix->known_symmetric)
        TRY(check_symmetry(matrix, HLG_BAD_INPUT));
    matrix->known_symmetric = true;
    if (!matrix->has_rhs) {
        tell(context, HLG_EVENT_NOTE, "no right-hand side was given, so it is all ones");
        context->device->fill(context, matrix->rhs, matrix->pattern.rows, bits_of(1));
        matrix->has_rhs = true;
    }
    return matrix_open_solver(matrix);
}

hlg_status hlg_matrix_solve(hlg_matrix *matrix, const hlg_options *options,
                            const hlg_solution **solution)
{
    static const char *const NAMES[] = {"rtol", "max-iterations", "preconditioner", NULL};
    hlg_context *context = matrix->context;
    begin_call(context);
    *solution = NULL;
    solve_choices choices = read_solve_choices(context, options, matrix->size);
    TRY(check_option_names(context, options, NAMES));

    context->stop.deferred = true;
    phase outer = enter_phase(context, PHASE_PREPARE);
    if (prepare(matrix) == HLG_OK) {
        enter_phase(context, PHASE_SOLVE);
        conjugate_gradients(matrix, choices);
    }
    enter_phase(context, outer);
    context->stop.deferred = false;
    if (leaves_iterate(publish_solution(matrix, matrix->cg.solution, &matrix->solution)))
        *solution = &matrix->solution;
    return context->status;
}

hlg_status hlg_matrix_multiply(hlg_matrix *matrix, const double *x, double *y)
{
    hlg_context *context = matrix->context;
    size_t bytes = (size_t)matrix->pattern.rows * sizeof *x;
    begin_call(context);
    if (!matrix->filled)
        return fail(context, HLG_BAD_INPUT, "the matrix has no values yet");
    if (!matrix->cg.scalars || !matrix->multiplies)
        TRY(matrix_open_solver(matrix));
    context->device->upload(context, matrix->cg.direction, x, bytes);
    context->device->fill(context, matrix->product, matrix->pattern.rows, 0); /* It may hold NaN. */
    matrix_multiply(matrix, &matrix->products[0], matrix->cg.direction, matrix->product);
    context->device->download(context, y, matrix->product, bytes);
    return agree(context);
}

double hlg_solution_get(const hlg_solution *solution, hlg_solution_fact fact)
{
    switch (fact) {
    case HLG_SOLUTION_ITERATIONS:
        return (double)solution->iterations;
    case HLG_SOLUTION_RELATIVE_RESIDUAL:
        return solution->relative_residual;
    case HLG_SOLUTION_MINIMUM:
        return solution->minimum;
    case HLG_SOLUTION_LEVELS:
        return (double)solution->levels;
    case HLG_SOLUTION_STEPS:
        return (double)solution->steps;
    case HLG_SOLUTION_MAXIMUM:
        return solution->maximum;
    }
    return NAN;
}

const double *hlg_solution_values(const hlg_solution *solution)
{
    return solution->values;
}
