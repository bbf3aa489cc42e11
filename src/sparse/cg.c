/* Conjugate gradients (Hestenes and Stiefel, 1952), preconditioned by the diagonal or by multigrid.
 * The device decides when a goal in the 2-norm is reached. Callers judge by maxima, which take a
 * pass of their own, and go on with a smaller goal until those are small enough. */
#include "sparse/cg.h"

#include "comm/collective.h"
#include "sparse/multigrid.h"

/* On a GPU the host queues iterations before it waits to see whether they were needed. Those that
 * were not still multiply and communicate, so it starts with a few and doubles them. */
enum { FEWEST_QUEUED = 4, MOST_QUEUED = 16 };
_Static_assert(sizeof(cg_scalars) <= SMALL_UPLOAD_BYTES,
               "the host changes its copy without waiting");
/* The choice of preconditioner is reviewed after so many. */
enum { ITERATIONS_PER_REVIEW = 8 };

bool uses_multigrid(const hlg_matrix *matrix)
{
    return matrix->hierarchy && matrix->choices.wished != PRECONDITIONER_JACOBI;
}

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

/* Ranks whose sums were rounded differently might not take the same path, so all take the greatest
 * of whatever they decide by. */
static hlg_status look(cg_run *run)
{
    hlg_context *context = run->matrix->context;
    cg_scalars *seen = &run->seen;
    context->device->download(context, seen, run->matrix->cg.scalars, sizeof *seen);
    double *shared[] = {&seen->weighted_residual, &seen->squared_residual, &seen->inverse_trace};
    int64_t news[3 + COUNT_OF(shared)] = {
        -seen->state, -seen->iterations, run->matrix->choices.unstoppable || !stop_is_due(context)};
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        news[3 + i] = -bits_of(fabs(*shared[i]));
    TRY(agree_on_minima(context, news, COUNT_OF(news)));
    seen->state = -news[0];
    seen->iterations = -news[1];
    run->stopping = !news[2];
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        *shared[i] = double_of(-news[3 + i]);
    return HLG_OK;
}

static hlg_status find_extremes(const hlg_matrix *matrix, const cg_vectors *vectors,
                                double *extremes)
{
    hlg_context *context = matrix->context;
    int64_t keys[CG_EXTREMES] = {0};
    matrix->kernels->find_extremes(context, vectors, context->reduction_words);
    context->device->download(context, keys, context->reduction_words, sizeof keys);
    TRY(agree_on_minima(context, keys, CG_EXTREMES));
    for (int which = 0; which < CG_EXTREMES; which++)
        extremes[which] = extreme_of_key(keys[which]);
    return HLG_OK;
}

static hlg_status measure_extremes(cg_run *run)
{
    return find_extremes(run->matrix, &run->matrix->cg, run->extremes);
}

hlg_status matrix_find_range(hlg_matrix *matrix, const double *x, double *low, double *high)
{
    cg_vectors vectors = matrix->cg;
    double extremes[CG_EXTREMES];
    vectors.solution = x;
    matrix->context->device->fill(matrix->context, vectors.correction, vectors.rows, 0);
    TRY(find_extremes(matrix, &vectors, extremes));
    *low = -extremes[EXTREME_NEGATED_LOW];
    *high = extremes[EXTREME_HIGH];
    return HLG_OK;
}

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

/* The power of 2 that brings r.z near 1. */
static double scale_for(const double *extremes)
{
    double size = extremes[EXTREME_EQUILIBRATED_RESIDUAL];
    return size > 0 && isfinite(size) ? ldexp(1, LESSER(-ilogb(size), DBL_MAX_EXP - 2)) : 1;
}

static hlg_status start(cg_run *run, bool rescale)
{
    hlg_matrix *matrix = run->matrix;
    hlg_context *context = matrix->context;
    matrix->cg.preconditioned = NULL;
    context->device->fill(context, matrix->cg.correction, matrix->cg.rows, 0);
    if (rescale) {
        matrix->cg.scale = 1;
        TRY(measure_extremes(run));
        matrix->cg.scale = scale_for(run->extremes);
    }
    context->device->upload(context, matrix->cg.scalars, &run->seen, sizeof run->seen);
    run_pass(matrix, CG_START);
    TRY(look(run));
    run->interrupted = false;
    run->first_norm = sqrt(run->seen.squared_residual) / matrix->cg.scale;
    return isfinite(run->seen.weighted_residual + run->first_norm) ? HLG_OK
                                                                   : refuse_diagonal(matrix);
}

hlg_status cg_start(cg_run *run)
{
    return start(run, true);
}

hlg_status cg_restart(cg_run *run)
{
    return start(run, false);
}

hlg_status cg_open_multigrid(cg_run *run)
{
    hlg_matrix *matrix = run->matrix;
    matrix->context->device->fill(matrix->context, matrix->cg.residual, matrix->cg.rows, 0);
    TRY(cg_start(run));
    return multigrid_open(matrix);
}

hlg_status cg_project(cg_run *run)
{
    hlg_matrix *matrix = run->matrix;
    matrix_multiply(matrix, &matrix->products[0], matrix->cg.direction, matrix->product);
    run_pass(matrix, CG_PROJECT);
    run_pass(matrix, CG_SHIFT);
    return look(run);
}

static void queue_iterations(hlg_matrix *matrix, int count)
{
    bool plain = uses_multigrid(matrix);
    bool runs_ahead = !plain && can_run_ahead(matrix->context);
    if (plain) {
        matrix->cg.preconditioned = multigrid_cycle(matrix);
        run_pass(matrix, CG_WEIGH);
    }
    for (int ahead = runs_ahead ? count : 1; ahead > 0; ahead--) {
        run_pass(matrix, plain ? CG_PLAIN_DIRECTION : CG_DIRECTION);
        matrix_multiply(matrix, &matrix->products[0], matrix->cg.direction, matrix->product);
        run_pass(matrix, CG_CURVATURE);
        run_pass(matrix, plain ? CG_PLAIN_UPDATE : CG_UPDATE);
    }
}

/* Where multigrid was not asked for, the diagonal goes on if the levels do not fit. */
static hlg_status change_preconditioner(cg_run *run)
{
    hlg_matrix *matrix = run->matrix;
    matrix->cg.preconditioned = NULL; /* It may have been the old hierarchy's. */
    if (multigrid_open(matrix) == HLG_NO_MEMORY && matrix->choices.wished == PRECONDITIONER_AUTO) {
        matrix->context->status = HLG_OK;
        matrix->resists_multigrid = true;
    }
    run->cycles = 0;
    run->interrupted = true;
    return matrix->context->status;
}

static hlg_status iterate(cg_run *run)
{
    hlg_matrix *matrix = run->matrix;
    const cg_scalars *seen = &run->seen;
    double first_norm = run->first_norm * matrix->cg.scale;
    cg_scalars earlier = *seen;
    for (int queued = FEWEST_QUEUED; seen->state == CG_RUNNING && !run->stopping;
         queued = LESSER(2 * queued, MOST_QUEUED)) {
        int64_t before = seen->iterations;
        queue_iterations(matrix, queued);
        TRY(look(run));
        *(uses_multigrid(matrix) ? &run->cycles : &matrix->jacobi_iterations) +=
            seen->iterations - before;
        show_progress(matrix->context,
                      "conjugate gradients: iteration %" PRId64 ", relative residual %.1e",
                      seen->iterations, sqrt(seen->squared_residual) / first_norm);
        if (hierarchy_is_worn_out(matrix, run->cycles))
            return change_preconditioner(run);
        if (seen->state != CG_RUNNING ||
            seen->iterations - earlier.iterations < ITERATIONS_PER_REVIEW)
            continue;
        if (multigrid_would_pay(matrix, &earlier, seen, first_norm))
            return change_preconditioner(run);
        earlier = *seen;
    }
    return HLG_OK;
}

hlg_status cg_advance(cg_run *run, double goal, double reduction)
{
    hlg_matrix *matrix = run->matrix;
    cg_scalars *seen = &run->seen;
    seen->squared_goal = pow(goal * matrix->cg.scale, 2);
    /* A cycle costs so much that measuring after each is cheaper than taking one too many. */
    seen->weighted_goal = uses_multigrid(matrix) || reduction >= 1
                              ? INFINITY
                              : seen->weighted_residual * reduction * reduction / 2;
    seen->state = seen->iterations < seen->most_iterations ? CG_RUNNING : CG_EXHAUSTED;
    matrix->context->device->upload(matrix->context, matrix->cg.scalars, seen, sizeof *seen);
    TRY(iterate(run));
    return measure_extremes(run);
}

bool cg_can_advance(const cg_run *run)
{
    return run->seen.state <= CG_CONVERGED && run->seen.weighted_residual >= CG_LEAST_WEIGHT &&
           !run->stopping && !run->interrupted;
}

hlg_status cg_reduce_residual(cg_run *run, double limit)
{
    const double *residual = &run->extremes[EXTREME_EQUILIBRATED_RESIDUAL];
    double most_correction = *residual * CG_MOST_AMPLIFICATION / 2;
    while (*residual > limit && cg_can_advance(run)) {
        TRY(cg_advance(run, INFINITY, limit / *residual));
        if (run->extremes[EXTREME_EQUILIBRATED_CORRECTION] > most_correction)
            run->seen.state = CG_SINGULAR;
    }
    return HLG_OK;
}
