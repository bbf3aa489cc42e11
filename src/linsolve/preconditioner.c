/* Choosing between Jacobi and multigrid. No cheap test predicts how fast Jacobi will converge on
 * any matrix, so a solve starts with it, and forecasts the remaining iterations from the rate so
 * far. It changes to multigrid if they would cost more. Only on a mesh is there a forecast before
 * the first iteration. The unit of cost is one Jacobi iteration. */
#include "linsolve/preconditioner.h"

#include <math.h>

#include "comm/collective.h"
#include "core/device.h"
#include "linsolve/amg/amg.h"
#include "sparse/checks.h"

enum {
    /* With fewer rows either preconditioner takes milliseconds, unless rounding stalls Jacobi. */
    LEAST_ROWS = 1000,
    FEW_ITERATIONS = 70,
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
    bool amg_is_ruled_out; /* The matrix is unsuitable, or the levels did not fit. */
    bool was_surveyed;
    bool is_plain;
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

hlg_status preconditioner_setup(preconditioner *m)
{
    hlg_context *context = m->matrix->context;
    amg_close(m->amg);
    m->values_have_changed = false;
    m->cycles = m->first_cycles = 0;
    if (amg_setup(m->matrix, m->is_plain, &m->amg) == HLG_NO_MEMORY &&
        m->requested == PRECONDITIONER_AUTO) {
        clear_failure(context);
        m->amg_is_ruled_out = true;
    }
    return context->status;
}

bool preconditioner_turn_plain(preconditioner *m)
{
    bool was_plain = m->is_plain;
    m->is_plain = true;
    return !was_plain;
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

const double *preconditioner_apply(preconditioner *m, const double *r)
{
    return amg_apply(m->amg, r);
}

void preconditioner_multiply(const preconditioner *m, const double *x, double *y)
{
    matrix_product product = m->matrix->products[0];
    if (m->amg)
        product = amg_product(m->amg, product);
    matrix_multiply(m->matrix, &product, x, y);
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

typedef struct multigrid_cost {
    double setup, solve;
} multigrid_cost;

/* On the CPU these are measured. For a GPU they are a model, from the counts of the emulation: 5
 * microseconds a launch, 30 for each wait or allocation of the set-up, and 2 TB/s. */
static multigrid_cost cost_of_multigrid(const sparse_matrix *matrix)
{
    if (matrix->context->device->is_host)
        return (multigrid_cost){.setup = 35, .solve = 50};
    double entries = (double)matrix->nonzeros / matrix->context->ranks;
    double rows = (double)matrix->size / matrix->context->ranks;
    double iteration = 4 * 5e-6 + (12 * entries + 100 * rows) / 2e12;
    double cycle = 32 * 5e-6 + (80 * entries + 350 * rows) / 2e12;
    return (multigrid_cost){(700 * 30e-6 + 1500 * entries / 2e12) / iteration,
                            20 * cycle / iteration};
}

/* Whether there is memory for a generous estimate of the levels and the set-up's arrays. */
static bool has_room(const sparse_matrix *matrix)
{
    size_t bytes =
        (size_t)(48 * matrix->pattern.nonzeros + 192 * matrix->pattern.columns) + (16 << 20);
    return bytes < device_memory_left(matrix->context);
}

static bool may_upgrade(const preconditioner *m)
{
    return m->requested != PRECONDITIONER_JACOBI && !m->amg && !m->amg_is_ruled_out;
}

/* Only where most rows add up to about 0 are the slow modes the locally constant vectors that
 * aggregates represent. On the structural matrix bcsstk13, multigrid takes three times as long as
 * Jacobi. */
static bool suits_aggregation(row_survey rows)
{
    return rows.balanced > 0.5;
}

bool preconditioner_needs_setup(preconditioner *m)
{
    const sparse_matrix *matrix = m->matrix;
    if (m->requested == PRECONDITIONER_AMG || !may_upgrade(m))
        return m->requested == PRECONDITIONER_AMG && !m->amg;
    if (!matrix->row_sums || matrix->size < LEAST_ROWS || m->was_surveyed)
        return false;
    /* The eigenvalues of a mesh's matrix lie close together, so conjugate gradients need all the
     * iterations that the least of them calls for. Another matrix may have a single small one. */
    m->was_surveyed = true;
    row_survey rows = matrix_survey_rows(matrix);
    multigrid_cost cost = cost_of_multigrid(matrix);
    double iterations = log(2e8) / sqrt(2 * rows.dominance);
    return min_over_ranks(matrix->context, suits_aggregation(rows) && has_room(matrix) &&
                                               iterations > cost.setup + cost.solve);
}

/* Whether Jacobi's forecast iterations cost more than multigrid's set-up and solve. */
static bool multigrid_pays(const preconditioner *m, iteration_progress progress)
{
    double rate = log(progress.earlier / progress.now) / (double)progress.recent_iterations;
    double left = rate > 0 ? log(progress.now / progress.goal) / rate : INFINITY;
    double spent = (double)m->jacobi_iterations;
    multigrid_cost cost = cost_of_multigrid(m->matrix);
    return left > cost.solve && spent + fmin(left, MOST_FORECAST_RATIO * spent) > cost.setup;
}

bool preconditioner_should_upgrade(preconditioner *m, iteration_progress progress)
{
    const sparse_matrix *matrix = m->matrix;
    bool is_small =
        matrix->size < LEAST_ROWS && progress.iterations < FEW_ITERATIONS + matrix->size;
    if (!may_upgrade(m) || is_small ||
        !min_over_ranks(matrix->context, multigrid_pays(m, progress) && has_room(matrix)))
        return false;
    m->amg_is_ruled_out = !suits_aggregation(matrix_survey_rows(matrix));
    return !m->amg_is_ruled_out;
}
