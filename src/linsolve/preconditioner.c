/* Choosing between Jacobi and multigrid. No cheap test predicts how fast Jacobi will converge, so a
 * solve starts with it, and forecasts the remaining iterations from the rate so far. It changes to
 * multigrid if they would cost more. The unit of cost is one Jacobi iteration. */
#include "linsolve/preconditioner.h"

#include <math.h>

#include "comm/collective.h"
#include "core/device.h"
#include "linsolve/amg/amg.h"
#include "sparse/host_matrix.h"

enum {
    /* With fewer rows either preconditioner takes milliseconds, unless rounding stalls Jacobi. */
    LEAST_ROWS = 1000,
    SOLVE_COST = 70, /* Of a multigrid solve: some 14 cycles of five products. */
    CPU_SETUP_COST = 60,
    /* Levels are never stale within this many cycles. The first solve may have started from a good
     * guess, and then its count says nothing about later solves. */
    LEAST_STALE_CYCLES = 20,
    /* A stagnant residual forecasts little, so the forecast is capped at this many times the
     * iterations spent so far. */
    MOST_FORECAST_RATIO = 8,
};

struct preconditioner {
    sparse_matrix *matrix;
    preconditioner_kind requested;
    double *inverse_diagonal;  /* Device. */
    int64_t jacobi_iterations; /* Of all solves. */

    amg_hierarchy *amg;
    bool amg_is_ruled_out;    /* The matrix is unsuitable, or the levels did not fit. */
    bool values_have_changed; /* Since the levels were built. */
    int64_t cycles;           /* Of the running solve. */
    int64_t first_cycles;     /* Of the solve in which the levels were built. */
};

preconditioner *preconditioner_open(pool *owner, sparse_matrix *matrix)
{
    double *inverse_diagonal = TAKE_DEVICE(owner, double, matrix->pattern.rows);
    preconditioner *m = TAKE(owner, preconditioner, 1);
    if (m)
        *m = (preconditioner){.matrix = matrix, .inverse_diagonal = inverse_diagonal};
    return m;
}

void preconditioner_close(preconditioner *m)
{
    amg_close(m ? m->amg : NULL);
}

void preconditioner_request(preconditioner *m, preconditioner_kind kind)
{
    m->requested = kind;
}

bool preconditioner_needs_setup(const preconditioner *m)
{
    return m->requested == PRECONDITIONER_AMG && !m->amg;
}

hlg_status preconditioner_setup(preconditioner *m)
{
    hlg_context *context = m->matrix->context;
    amg_close(m->amg);
    m->values_have_changed = false;
    m->cycles = m->first_cycles = 0;
    if (amg_setup(m->matrix, &m->amg) == HLG_NO_MEMORY && m->requested == PRECONDITIONER_AUTO) {
        clear_failure(context);
        m->amg_is_ruled_out = true;
    }
    return context->status;
}

void preconditioner_refresh(preconditioner *m)
{
    const sparse_matrix *matrix = m->matrix;
    matrix_run_pass(matrix, PASS_INVERT_DIAGONAL,
                    (pass_arguments){.count = matrix->pattern.rows,
                                     .a = matrix->values,
                                     .out = m->inverse_diagonal});
    if (m->amg) {
        m->values_have_changed = true;
        amg_refresh(m->amg);
    }
}

int preconditioner_levels(const preconditioner *m)
{
    return m->amg && m->requested != PRECONDITIONER_JACOBI ? amg_levels(m->amg) : 0;
}

const double *preconditioner_inverse_diagonal(const preconditioner *m)
{
    return m->inverse_diagonal;
}

const double *preconditioner_apply(preconditioner *m, const double *r, double *scratch)
{
    return amg_apply(m->amg, r, scratch);
}

void preconditioner_begin_solve(preconditioner *m)
{
    m->cycles = 0;
}

void preconditioner_count(preconditioner *m, int64_t iterations)
{
    *(preconditioner_levels(m) > 0 ? &m->cycles : &m->jacobi_iterations) += iterations;
}

void preconditioner_end_solve(preconditioner *m)
{
    if (m->first_cycles == 0)
        m->first_cycles = m->cycles;
}

bool preconditioner_is_stale(const preconditioner *m)
{
    return m->values_have_changed && m->cycles > GREATER(2 * m->first_cycles, LEAST_STALE_CYCLES);
}

/* The cost of multigrid's set-up. For a GPU this is a model, not a measurement: the host takes
 * half a microsecond a row, and an iteration takes 30 microseconds of launches plus 130 bytes a
 * row at 2 TB/s. */
static double setup_cost(const sparse_matrix *matrix)
{
    double rows = (double)matrix->size / matrix->context->ranks;
    return matrix->context->device->is_host ? CPU_SETUP_COST
                                            : 0.5e-6 * rows / (30e-6 + rows * 130 / 2e12);
}

/* Whether there is memory for a generous estimate of the levels and the set-up's arrays. */
static bool has_room(const sparse_matrix *matrix)
{
    const hlg_context *context = matrix->context;
    size_t bytes =
        (size_t)(48 * matrix->pattern.nonzeros + 192 * matrix->pattern.columns) + (16 << 20);
    return bytes < device_memory_left(context) && bytes < host_memory_left(context);
}

/* Collective. Returns whether most rows add up to about 0, as in diffusion. Only then are the slow
 * modes the locally constant vectors that aggregates represent. On the structural matrix bcsstk13,
 * multigrid takes three times as long as Jacobi. */
static bool rows_sum_to_zero(const sparse_matrix *matrix)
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

/* Whether Jacobi's forecast iterations cost more than multigrid's set-up and solve. */
static bool multigrid_pays(const preconditioner *m, iteration_progress progress)
{
    double rate = log(progress.earlier / progress.now) / (double)progress.recent_iterations;
    double left = rate > 0 ? log(progress.now / progress.goal) / rate : INFINITY;
    double spent = (double)m->jacobi_iterations;
    return left > SOLVE_COST &&
           spent + fmin(left, MOST_FORECAST_RATIO * spent) > setup_cost(m->matrix);
}

bool preconditioner_should_upgrade(preconditioner *m, iteration_progress progress)
{
    const sparse_matrix *matrix = m->matrix;
    bool is_small = matrix->size < LEAST_ROWS && progress.iterations < SOLVE_COST + matrix->size;
    if (m->requested == PRECONDITIONER_JACOBI || m->amg || m->amg_is_ruled_out || is_small ||
        !min_over_ranks(matrix->context, multigrid_pays(m, progress) && has_room(matrix)))
        return false;
    m->amg_is_ruled_out = !rows_sum_to_zero(matrix);
    return !m->amg_is_ruled_out;
}
