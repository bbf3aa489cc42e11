/* The public functions of matrices, which join the matrix to its files and its solver. */
#include <stdlib.h>

#include "api/options.h"
#include "api/plan.h"
#include "core/device.h"
#include "io/matrix/files.h"
#include "linsolve/gmres.h"
#include "sparse/entries.h"
#include "sparse/host_matrix.h"

#define BEGIN_MATRIX_CALL(system, valid) BEGIN_CALL_ON(system, (system)->matrix->layout, valid)

/* Ends the creation of a matrix handle, and destroys the handle after a failure. */
static hlg_status finish_system(hlg_context *context, hlg_matrix **system)
{
    if (failed(context)) {
        hlg_matrix_destroy(*system);
        *system = NULL;
    }
    return context->status;
}

hlg_status hlg_matrix_create(hlg_context *context, int64_t local_rows, int64_t count,
                             const int64_t *rows, const int64_t *columns, hlg_matrix **matrix)
{
    CLEAR_RESULT(matrix);
    BEGIN_CALL(context, context, is_array(rows, count) && is_array(columns, count) && matrix);
    *matrix = take_handle(context, sizeof **matrix);
    if (*matrix)
        matrix_from_entries(context, local_rows, count, rows, columns, &(*matrix)->matrix);
    return finish_system(context, matrix);
}

hlg_status hlg_matrix_create_csr(hlg_context *context, int64_t local_rows, int index_bytes,
                                 const void *offsets, const void *columns, hlg_matrix **matrix)
{
    CLEAR_RESULT(matrix);
    BEGIN_CALL(context, context, (index_bytes == 4 || index_bytes == 8) && offsets && matrix);
    *matrix = take_handle(context, sizeof **matrix);
    if (*matrix)
        matrix_from_csr(context, local_rows, index_bytes, offsets, columns, &(*matrix)->matrix);
    return finish_system(context, matrix);
}

hlg_status hlg_matrix_device_csr(hlg_matrix *matrix, const int64_t **offsets,
                                 const uint32_t **columns, const double **values,
                                 const int64_t **global_columns)
{
    BEGIN_MATRIX_CALL(matrix, offsets && columns && values && global_columns);
    sparse_matrix *data = matrix->matrix;
    TRY(matrix_name_columns(data));
    *offsets = data->pattern.offsets;
    *columns = data->pattern.targets;
    *values = data->filled ? data->values : NULL;
    *global_columns = data->global_columns;
    return HLG_OK;
}

hlg_status hlg_matrix_load(hlg_context *context, const char *path, hlg_matrix **matrix)
{
    CLEAR_RESULT(matrix);
    BEGIN_CALL(context, context, path && matrix);
    plan_start(context, &MATRIX_FOOTPRINT, NULL);
    context->plan->solver = &LINEAR_SOLVER_FOOTPRINT;
    hlg_matrix *system = *matrix = take_handle(context, sizeof *system);
    if (system && read_matrix(context, path, &system->matrix) == HLG_OK)
        layout_keep_plan(&system->matrix->layout, &system->plan);
    return finish_system(context, matrix);
}

void hlg_matrix_destroy(hlg_matrix *matrix)
{
    if (matrix)
        system_close(matrix);
    free(matrix);
}

int64_t hlg_matrix_get(const hlg_matrix *matrix, hlg_matrix_fact fact)
{
    const sparse_matrix *data = matrix->matrix;
    switch (fact) {
    case HLG_MATRIX_ROWS:
        return data->size;
    case HLG_MATRIX_NONZEROS:
        return data->nonzeros;
    case HLG_MATRIX_FIRST_ROW:
        return data->layout.first;
    case HLG_MATRIX_LOCAL_ROWS:
        return data->pattern.rows;
    }
    return -1;
}

hlg_status hlg_matrix_fill(hlg_matrix *matrix, const double *values)
{
    BEGIN_MATRIX_CALL(matrix, is_array(values, matrix->matrix->entries.count));
    return matrix_fill_entries(matrix->matrix, values, true);
}

hlg_status hlg_matrix_fill_device(hlg_matrix *matrix, const double *values)
{
    BEGIN_MATRIX_CALL(matrix, is_array(values, matrix->matrix->entries.count));
    return matrix_fill_entries(matrix->matrix, values, false);
}

hlg_status hlg_matrix_set_rhs(hlg_matrix *matrix, const double *values)
{
    BEGIN_MATRIX_CALL(matrix, is_array(values, matrix->matrix->pattern.rows));
    return matrix_set_rhs(matrix->matrix, values);
}

hlg_status hlg_matrix_load_rhs(hlg_matrix *matrix, const char *path)
{
    BEGIN_MATRIX_CALL(matrix, path != NULL);
    return read_rhs(matrix->matrix, path);
}

hlg_status hlg_matrix_write(hlg_matrix *matrix, hlg_matrix_part part, const char *path)
{
    BEGIN_MATRIX_CALL(matrix, path && (unsigned)part <= HLG_PART_SOLUTION);
    TRY(system_fetch_solution(matrix));
    const double *solution =
        system_is_solved(matrix) ? solver_solution(matrix->solver)->values : NULL;
    return write_matrix_part(matrix->matrix, solution, part, path);
}

hlg_status hlg_matrix_norms(hlg_matrix *matrix, double *trace, double *frobenius_norm)
{
    BEGIN_MATRIX_CALL(matrix, trace && frobenius_norm);
    return matrix_norms(matrix->matrix, trace, frobenius_norm);
}

hlg_status hlg_matrix_multiply(hlg_matrix *matrix, const double *x, double *y)
{
    BEGIN_MATRIX_CALL(matrix, is_array(x, matrix->matrix->pattern.rows) &&
                                  is_array(y, matrix->matrix->pattern.rows));
    sparse_matrix *data = matrix->matrix;
    hlg_context *context = data->context;
    int64_t rows = data->pattern.rows;
    if (!data->filled)
        return fail(context, HLG_BAD_INPUT, "the matrix has no values yet");
    if (!matrix->solver || !data->products_are_open)
        TRY(system_open_solver(matrix));
    solver_scratch scratch = solver_lend_scratch(matrix->solver);
    context->device->upload(context, scratch.input, x, (size_t)rows * sizeof *x);
    context->device->fill(context, scratch.output, rows, 0); /* A failed solve may leave NaN. */
    matrix_multiply(data, &data->products[0], scratch.input, scratch.output);
    context->device->download(context, y, scratch.output, (size_t)rows * sizeof *y);
    /* The caller's x may not be finite, so clear the solver's vectors again. */
    context->device->fill(context, scratch.input, rows, 0);
    context->device->fill(context, scratch.output, rows, 0);
    context->device->wait(context);
    return agree(context);
}

enum { OPTION_METHOD, OPTION_RESTART };
static const hlg_option METHOD[] = {
    [OPTION_METHOD] = CHOICE("method", "gmres takes unsymmetric matrices", CHOICES("cg", "gmres")),
    [OPTION_RESTART] = OPTION("restart", "N", "GMRES's cycle (default: 30, and more if slow)"),
};
static const hlg_option_group METHOD_OPTIONS = OPTION_GROUP("method", METHOD);

const hlg_option_group *const MATRIX_SOLVE_GROUPS[] = {&METHOD_OPTIONS, &SOLVER_OPTIONS, NULL};

static hlg_status solve(hlg_matrix *matrix, const hlg_options *options,
                        const device_vectors *vectors, const hlg_solution **solution)
{
    hlg_context *context = matrix->matrix->context;
    solve_choices choices = solver_read_choices(context, options, matrix->matrix->size);
    choices.method = (solve_method)option_choice(context, options, &METHOD[OPTION_METHOD]);
    choices.restart =
        option_integer(context, options, &METHOD[OPTION_RESTART], 1, LONGEST_RESTART, 0);
    if (choices.restart > 0 && choices.method != METHOD_GMRES)
        fail(context, HLG_BAD_INPUT, "--restart is only for --method gmres");
    if (choices.method == METHOD_GMRES && context->plan && !context->plan->preconditioner)
        context->plan->preconditioner = &GMRES_FOOTPRINT;
    TRY(check_option_names(context, options, MATRIX_SOLVE_GROUPS));
    if (leaves_iterate(system_solve(matrix, choices, vectors)))
        *solution = solver_solution(matrix->solver);
    return context->status;
}

hlg_status hlg_matrix_solve(hlg_matrix *matrix, const hlg_options *options,
                            const hlg_solution **solution)
{
    CLEAR_RESULT(solution);
    BEGIN_MATRIX_CALL(matrix, solution != NULL);
    return solve(matrix, options, NULL, solution);
}

hlg_status hlg_matrix_solve_device(hlg_matrix *matrix, const hlg_options *options,
                                   const double *rhs, const double *guess, double *x,
                                   const hlg_solution **solution)
{
    CLEAR_RESULT(solution);
    int64_t rows = matrix ? matrix->matrix->pattern.rows : 0;
    BEGIN_MATRIX_CALL(matrix, is_array(rhs, rows) && is_array(x, rows) && solution);
    return solve(matrix, options, &(device_vectors){rhs, guess, x}, solution);
}

hlg_status hlg_matrix_verify(hlg_matrix *matrix)
{
    BEGIN_MATRIX_CALL(matrix, true);
    TRY(system_fetch_solution(matrix));
    return system_verify(matrix);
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
    case HLG_SOLUTION_NONLINEAR_ITERATIONS:
        return (double)solution->nonlinear_iterations;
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
