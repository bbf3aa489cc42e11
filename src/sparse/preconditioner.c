/* When multigrid is the faster preconditioner. Nothing cheap tells beforehand how the diagonal will
 * do, so it gets a few iterations to show. Costs are counted in its iterations. */
#include "sparse/multigrid.h"

#include <math.h>

#include "comm/collective.h"
#include "core/context.h"
#include "core/device.h"

enum {
    LEAST_ROWS =
        1000, /* Below this either takes milliseconds, unless rounding stalls the diagonal. */
    SOLVE_COST = 70, /* Some 14 cycles of five products. */
    CPU_SETUP_COST = 60,
    LEAST_PATIENCE = 20, /* Cycles; a solve from a good guess says nothing of the others. */
    /* A residual that stands still says little, so the forecast counts for no more than this times
       what has been spent. */
    TRUST = 8,
};

/* For a GPU this is a model, not a measurement: the host's half a microsecond a row, against an
 * iteration of 30 microseconds in launches and 130 bytes a row at 2 TB/s. */
static double setup_cost(const hlg_matrix *matrix)
{
    double rows = (double)matrix->size / matrix->context->ranks;
    return matrix->context->device->is_host ? CPU_SETUP_COST
                                            : 0.5e-6 * rows / (30e-6 + rows * 130 / 2e12);
}

/* A generous guess at the levels and the set-up's arrays. */
static bool has_room(const hlg_matrix *matrix)
{
    const hlg_context *context = matrix->context;
    size_t bytes =
        (size_t)(48 * matrix->pattern.nonzeros + 192 * matrix->pattern.columns) + (16 << 20);
    return bytes < device_memory_left(context) && bytes < host_memory_left(context);
}

/* Collective. Aggregates stand for constants, which are the slow modes only where rows add up to
 * about 0, as in diffusion. On the structural matrix bcsstk13 multigrid took three times as long as
 * the diagonal. */
static bool rows_add_up_to_nothing(const hlg_matrix *matrix)
{
    pool scratch = pool_open(matrix->context);
    host_matrix copy;
    int64_t balanced = 0;
    int64_t rows = matrix_to_host(matrix, &scratch, &copy) == HLG_OK ? copy.pattern.rows : 0;
    for (int64_t row = 0; row < rows; row++) {
        double sum = 0;
        double magnitude = 0;
        for (int64_t at = copy.pattern.offsets[row]; at < copy.pattern.offsets[row + 1]; at++) {
            sum += copy.values[at];
            magnitude += fabs(copy.values[at]);
        }
        balanced += 20 * fabs(sum) < magnitude;
    }
    pool_close(&scratch);
    return 2 * sum_over_ranks(matrix->context, balanced) > matrix->size;
}

static bool pays(const hlg_matrix *matrix, const cg_scalars *earlier, const cg_scalars *now,
                 double first_norm)
{
    /* The rough solve for the amplification has no goal, and stands for the whole one to come. */
    double goal = isfinite(now->squared_goal)
                      ? now->squared_goal
                      : pow(matrix->choices.residual_tolerance * first_norm, 2);
    double gained = log(earlier->squared_residual / now->squared_residual) /
                    (double)(now->iterations - earlier->iterations);
    double left = gained > 0 ? log(now->squared_residual / goal) / gained : INFINITY;
    double spent = (double)matrix->jacobi_iterations;
    return left > SOLVE_COST && spent + fmin(left, TRUST * spent) > setup_cost(matrix);
}

bool hierarchy_is_worn_out(const hlg_matrix *matrix, int64_t cycles)
{
    return matrix->hierarchy_is_stale && cycles > GREATER(2 * matrix->first_cycles, LEAST_PATIENCE);
}

bool multigrid_would_pay(hlg_matrix *matrix, const cg_scalars *earlier, const cg_scalars *now,
                         double first_norm)
{
    if (matrix->choices.wished == PRECONDITIONER_JACOBI || matrix->hierarchy ||
        (matrix->size < LEAST_ROWS && now->iterations < SOLVE_COST + matrix->size) ||
        matrix->resists_multigrid ||
        !min_over_ranks(matrix->context,
                        pays(matrix, earlier, now, first_norm) && has_room(matrix)))
        return false;
    matrix->resists_multigrid = !rows_add_up_to_nothing(matrix);
    return !matrix->resists_multigrid;
}
