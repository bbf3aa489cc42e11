/* Systems in which an unknown was fixed by clearing its row, as PETSc's MatZeroRows() does. Such a
 * system is not symmetric. Moving the columns of the fixed unknowns to the right-hand side makes it
 * so, and keeps the solution. */
#include "linsolve/fixed_rows.h"

#include "comm/collective.h"
#include "core/device.h"

static void copy_doubles(const sparse_matrix *matrix, double *to, const double *from, int64_t count)
{
    matrix_run_pass(matrix, PASS_COMBINE,
                    (pass_arguments){.count = count, .a = from, .b = from, .alpha = 1, .out = to});
}

hlg_status eliminate_fixed_rows(sparse_matrix *matrix, saved_system *saved)
{
    hlg_context *context = matrix->context;
    const sparse_rows *pattern = &matrix->pattern;
    *saved = (saved_system){.memory = pool_open(context)};
    double *fixed = TAKE_DEVICE(&saved->memory, double, pattern->columns);
    double *values = TAKE_DEVICE(&saved->memory, double, pattern->nonzeros);
    double *rhs = TAKE_DEVICE(&saved->memory, double, pattern->rows);
    TRY(agree(context));
    copy_doubles(matrix, saved->values = values, matrix->values, pattern->nonzeros);
    copy_doubles(matrix, saved->rhs = rhs, matrix->rhs, pattern->rows);
    matrix_run_pass(
        matrix, PASS_FIXED_VALUES,
        (pass_arguments){.count = pattern->rows, .a = values, .rhs = rhs, .out = fixed});
    if (context->ranks > 1)
        halo_update(&matrix->link, fixed);
    matrix_run_pass(matrix, PASS_ELIMINATE,
                    (pass_arguments){.count = pattern->rows,
                                     .a = values,
                                     .b = fixed,
                                     .alpha = 1,
                                     .out = matrix->values,
                                     .rhs = matrix->rhs});
    context->device->wait(context);
    return agree(context);
}

void restore_fixed_rows(sparse_matrix *matrix, saved_system *saved)
{
    hlg_context *context = matrix->context;
    if (saved->rhs) {
        /* The device does nothing while the context has failed. */
        hlg_status outcome = suspend_outcome(context);
        copy_doubles(matrix, matrix->values, saved->values, matrix->pattern.nonzeros);
        copy_doubles(matrix, matrix->rhs, saved->rhs, matrix->pattern.rows);
        context->device->wait(context);
        agree(context);
        resume_outcome(context, outcome);
    }
    pool_close(&saved->memory);
}
