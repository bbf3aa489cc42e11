/* The public calls that solve and multiply, and their options. */
#include "sparse/matrix.h"

#include "comm/collective.h"
#include "core/device.h"
#include "core/number.h"
#include "core/options.h"

solve_choices read_solve_choices(hlg_context *context, const hlg_options *options, int64_t size)
{
    static const char *const PRECONDITIONERS[] = {"auto", "jacobi", "amg", NULL};
    solve_choices choices = {.residual_tolerance = 1e-8, .error_tolerance = 1e-6};
    const char *text = option_text(options, "rtol");
    double given = 0;
    if (text && parse_real(slice_of(text), &given) && given > 0 && given < 1)
        choices.residual_tolerance = choices.error_tolerance = given;
    else if (text)
        fail(context, HLG_BAD_INPUT, "--rtol %s: give a number between 0 and 1, such as 1e-10",
             text);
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
        matrix->unknowns = TAKE_DEVICE(memory, double, rows);
        matrix->solution.values = TAKE(memory, double, rows);
        matrix->cg = (cg_vectors){.rows = rows,
                                  .inverse_diagonal = matrix->inverse_diagonal,
                                  .product = matrix->product,
                                  .solution = matrix->unknowns,
                                  .start = matrix->unknowns};
        matrix->cg.correction = TAKE_DEVICE(memory, double, rows);
        matrix->cg.direction = TAKE_DEVICE(memory, double, columns);
        matrix->cg.residual = TAKE_DEVICE(memory, double, rows);
        matrix->cg.scalars = TAKE_DEVICE(memory, cg_scalars, 1);
    }
    context->device->fill(context, matrix->unknowns, rows, 0);
    context->device->fill(context, matrix->cg.direction, columns, 0);
    context->device->fill(context, matrix->product, rows, 0);
    return matrix_open_products(matrix, NULL);
}

void warn_of_rounding(hlg_context *context, double error, double tolerance, double spread,
                      double magnitude)
{
    /* A solution that is constant but for its last digits has no spread to speak of. */
    if (error > tolerance * spread && spread > 64 * DBL_EPSILON * magnitude)
        tell(context, HLG_EVENT_WARNING,
             "rounding leaves an error of up to %.2g, which is %.2g of the solution's spread or "
             "change",
             error, error / spread);
}

/* Passes on an outcome that leaves an iterate. */
static hlg_status publish_solution(hlg_matrix *matrix)
{
    hlg_context *context = matrix->context;
    hlg_solution *solution = &matrix->solution;
    hlg_status outcome = context->status;
    if (!leaves_iterate(outcome))
        return outcome;
    context->status = HLG_OK;
    context->device->download(context, solution->values, matrix->unknowns,
                              (size_t)matrix->pattern.rows * sizeof *solution->values);
    TRY(agree(context));
    solution->minimum = matrix->record.low;
    solution->maximum = matrix->record.high;
    if (outcome == HLG_OK)
        warn_of_rounding(context, solution->error, matrix->choices.error_tolerance,
                         solution->maximum - solution->minimum,
                         fmax(-solution->minimum, solution->maximum));
    return context->status = outcome;
}

hlg_status hlg_matrix_set_rhs(hlg_matrix *matrix, const double *values)
{
    BEGIN_CALL(matrix, matrix->context, is_array(values, matrix->pattern.rows));
    hlg_context *context = matrix->context;
    context->device->upload(context, matrix->rhs, values,
                            (size_t)matrix->pattern.rows * sizeof *values);
    context->device->wait(context);
    matrix->has_rhs = agree(context) == HLG_OK;
    matrix->solved = false;
    return context->status;
}

static hlg_status prepare(hlg_matrix *matrix, saved_system *saved)
{
    hlg_context *context = matrix->context;
    if (!matrix->filled)
        return fail(context, HLG_BAD_INPUT, "the matrix has no values yet");
    if (!matrix->has_rhs) {
        tell(context, HLG_EVENT_NOTE, "no right-hand side was given, so it is all ones");
        context->device->fill(context, matrix->rhs, matrix->pattern.rows, bits_of(1));
        matrix->has_rhs = true;
    }
    matrix->solved = matrix->has_fixed_rows = false;
    if (!matrix->known_symmetric && check_symmetry(matrix, HLG_NOT_VERIFIED) == HLG_NOT_VERIFIED) {
        context->status = HLG_OK;
        matrix->has_fixed_rows = true;
    }
    TRY(context->status);
    matrix->known_symmetric = !matrix->has_fixed_rows;
    TRY(matrix_open_solver(matrix));
    if (!matrix->has_fixed_rows)
        return HLG_OK;
    TRY(eliminate_fixed_rows(matrix, saved));
    return check_symmetry(matrix, HLG_BAD_INPUT);
}

hlg_status hlg_matrix_solve(hlg_matrix *matrix, const hlg_options *options,
                            const hlg_solution **solution)
{
    CLEAR_RESULT(solution);
    BEGIN_CALL(matrix, matrix->context, solution != NULL);
    static const char *const NAMES[] = {"rtol", "max-iterations", "preconditioner", NULL};
    hlg_context *context = matrix->context;
    solve_choices choices = read_solve_choices(context, options, matrix->size);
    TRY(check_option_names(context, options, NAMES));

    context->stop.deferred = true;
    phase outer = enter_phase(context, PHASE_PREPARE);
    saved_system saved = {.memory = pool_open(context)};
    if (prepare(matrix, &saved) == HLG_OK) {
        enter_phase(context, PHASE_SOLVE);
        refine_solution(matrix, choices,
                        (solve_request){.new_values = true, .if_singular = HLG_BAD_INPUT});
    }
    restore_fixed_rows(matrix, &saved);
    enter_phase(context, outer);
    context->stop.deferred = false;
    if (leaves_iterate(publish_solution(matrix)))
        *solution = &matrix->solution;
    return context->status;
}

hlg_status hlg_matrix_multiply(hlg_matrix *matrix, const double *x, double *y)
{
    BEGIN_CALL(matrix, matrix->context,
               is_array(x, matrix->pattern.rows) && is_array(y, matrix->pattern.rows));
    hlg_context *context = matrix->context;
    size_t bytes = (size_t)matrix->pattern.rows * sizeof *x;
    if (!matrix->filled)
        return fail(context, HLG_BAD_INPUT, "the matrix has no values yet");
    if (!matrix->cg.scalars || !matrix->multiplies)
        TRY(matrix_open_solver(matrix));
    context->device->upload(context, matrix->cg.direction, x, bytes);
    context->device->fill(context, matrix->product, matrix->pattern.rows,
                          0); /* A failed solve may leave NaN. */
    matrix_multiply(matrix, &matrix->products[0], matrix->cg.direction, matrix->product);
    context->device->download(context, y, matrix->product, bytes);
    /* The iteration multiplies both by 0, which would not clear a NaN. */
    context->device->fill(context, matrix->cg.direction, matrix->pattern.rows, 0);
    context->device->fill(context, matrix->product, matrix->pattern.rows, 0);
    context->device->wait(context);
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
    case HLG_SOLUTION_ERROR_ESTIMATE:
        return solution->error;
    case HLG_SOLUTION_MAXIMUM:
        return solution->maximum;
    }
    return NAN;
}

const double *hlg_solution_values(const hlg_solution *solution)
{
    return solution->values;
}
