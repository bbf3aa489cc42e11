/* Preconditioned conjugate gradients (Hestenes and Stiefel, 1952) for A d = r, from d = 0. One
 * iteration is
 *
 *     z = M^-1 r
 *     beta = r.z / (the previous r.z),  p = z + beta p
 *     alpha = r.z / p.Ap,               d += alpha p,  r -= alpha Ap
 *
 * With Jacobi's preconditioner z is never stored, and r.z is summed in the pass that updates r. The
 * scalars stay on the device, which decides when a goal in the 2-norm is reached. Callers judge by
 * maxima, which take a pass of their own, and go on with a smaller goal until those are small
 * enough. */
#include "linsolve/cg.h"

#include "comm/collective.h"

/* On a GPU the host queues several iterations between synchronisations. Those after convergence
 * still multiply and communicate, so the host starts with a few and doubles their number. */
enum { FEWEST_QUEUED = 4, MOST_QUEUED = 16 };
_Static_assert(sizeof(cg_scalars) <= SMALL_UPLOAD_BYTES,
               "the host changes its copy without waiting");
/* The choice of preconditioner is reviewed after at least this many iterations. */
enum { ITERATIONS_PER_REVIEW = 8 };

static void run_pass(linear_solver *solver, cg_pass pass)
{
    hlg_context *context = solver->context;
    solver->context->backend->cg->run_cg_pass(context, pass, &solver->cg,
                                              has_sums(pass) && context->ranks == 1);
    if (!has_sums(pass) || context->ranks == 1)
        return;
    double *sums = (double *)solver->cg.scalars; /* The first field of cg_scalars. */
    context->transport->reduce_sum(context, sums, 2);
    solver->context->backend->cg->conclude_cg_pass(context, pass, solver->cg.scalars);
}

/* Collective. Copies the scalars to the host. Ranks whose sums were rounded differently might take
 * different branches, so all ranks take the maximum of each value that a branch tests. */
static hlg_status synchronize(cg_run *run)
{
    hlg_context *context = run->solver->context;
    cg_scalars *on_host = &run->on_host;
    context->device->download(context, on_host, run->solver->cg.scalars, sizeof *on_host);
    double *shared[] = {&on_host->r_dot_z, &on_host->r_dot_r, &on_host->inverse_trace};
    int64_t minima[3 + COUNT_OF(shared)] = {-on_host->state, -on_host->iterations,
                                            run->solver->choices.unstoppable ||
                                                !stop_is_due(context)};
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        minima[3 + i] = -bits_of(fabs(*shared[i]));
    TRY(agree_on_minima(context, minima, COUNT_OF(minima)));
    on_host->state = -minima[0];
    on_host->iterations = -minima[1];
    run->stopping = !minima[2];
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        *shared[i] = double_of(-minima[3 + i]);
    return HLG_OK;
}

static hlg_status find_extremes(const linear_solver *solver, const cg_vectors *vectors,
                                double *extremes)
{
    hlg_context *context = solver->context;
    int64_t keys[CG_EXTREMES] = {0};
    solver->context->backend->cg->find_extremes(context, vectors, context->reduction_words);
    context->device->download(context, keys, context->reduction_words, sizeof keys);
    TRY(agree_on_minima(context, keys, CG_EXTREMES));
    for (int which = 0; which < CG_EXTREMES; which++)
        extremes[which] = extreme_of_key(keys[which]);
    return HLG_OK;
}

static hlg_status measure_extremes(cg_run *run)
{
    return find_extremes(run->solver, &run->solver->cg, run->extremes);
}

hlg_status solver_find_range(linear_solver *solver, const double *x, double *low, double *high)
{
    cg_vectors vectors = solver->cg;
    double extremes[CG_EXTREMES];
    vectors.solution = x;
    solver->context->device->fill(solver->context, vectors.correction, vectors.rows, 0);
    TRY(find_extremes(solver, &vectors, extremes));
    *low = -extremes[EXTREME_NEGATED_LOW];
    *high = extremes[EXTREME_HIGH];
    return HLG_OK;
}

/* Collective. Fails with the reason why r.z is not finite. */
static hlg_status refuse_diagonal(linear_solver *solver)
{
    hlg_context *context = solver->context;
    pool scratch = pool_open(context);
    const double *inverse = pool_to_host(&scratch, solver->cg.inverse_diagonal,
                                         solver->matrix->pattern.rows, sizeof *inverse);
    for (int64_t row = 0; row < solver->matrix->pattern.rows && !failed(context); row++)
        if (isnan(inverse[row]))
            fail(context, HLG_BAD_INPUT,
                 "the matrix is not positive definite: counting from 1, diagonal entry %" PRId64
                 " is not positive; only solve --method gmres takes such a matrix",
                 solver->matrix->layout.starts[context->rank] + row + 1);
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
    linear_solver *solver = run->solver;
    hlg_context *context = solver->context;
    solver->cg.preconditioned = NULL;
    context->device->fill(context, solver->cg.correction, solver->cg.rows, 0);
    if (rescale) {
        solver->cg.scale = 1;
        TRY(measure_extremes(run));
        solver->cg.scale = scale_for(run->extremes);
    }
    context->device->upload(context, solver->cg.scalars, &run->on_host, sizeof run->on_host);
    run_pass(solver, CG_START);
    TRY(synchronize(run));
    run->interrupted = false;
    run->first_norm = sqrt(run->on_host.r_dot_r) / solver->cg.scale;
    return isfinite(run->on_host.r_dot_z + run->first_norm) ? HLG_OK : refuse_diagonal(solver);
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
    linear_solver *solver = run->solver;
    solver->context->device->fill(solver->context, solver->cg.residual, solver->cg.rows, 0);
    TRY(cg_start(run));
    return preconditioner_setup(solver->preconditioner);
}

hlg_status cg_project(cg_run *run)
{
    linear_solver *solver = run->solver;
    preconditioner_multiply(solver->preconditioner, solver->cg.direction, solver->product);
    run_pass(solver, CG_PROJECT);
    run_pass(solver, CG_SHIFT);
    return synchronize(run);
}

static void queue_iterations(linear_solver *solver, int count)
{
    bool jacobi = !uses_multigrid(solver);
    if (!jacobi) {
        /* z = M^-1 r, and beta from r.z */
        solver->cg.preconditioned =
            preconditioner_apply(solver->preconditioner, solver->cg.residual);
        run_pass(solver, CG_DOT_RZ);
    }
    for (int left = jacobi && can_run_ahead(solver->context) ? count : 1; left > 0; left--) {
        /* p = z + beta p */
        run_pass(solver, jacobi ? CG_JACOBI_DIRECTION : CG_PRECONDITIONED_DIRECTION);
        /* alpha = r.z / p.Ap */
        preconditioner_multiply(solver->preconditioner, solver->cg.direction, solver->product);
        run_pass(solver, CG_DOT_PAP);
        /* d += alpha p, r -= alpha Ap */
        run_pass(solver, jacobi ? CG_JACOBI_UPDATE : CG_PRECONDITIONED_UPDATE);
    }
}

/* Collective. The iteration cannot go on with another preconditioner, so its caller starts it
 * again. */
static hlg_status change_preconditioner(cg_run *run)
{
    run->solver->cg.preconditioned = NULL; /* It may have been the old hierarchy's. */
    run->interrupted = true;
    return preconditioner_setup(run->solver->preconditioner);
}

static iteration_progress progress_since(const cg_run *run, const cg_scalars *earlier)
{
    const linear_solver *solver = run->solver;
    const cg_scalars *now = &run->on_host;
    /* The rough solve in refine.c has no goal of its own. Its rate predicts that of the real solve,
     * so it is measured against the real solve's tolerance. */
    double goal =
        isfinite(now->r_dot_r_goal)
            ? now->r_dot_r_goal
            : pow(solver->choices.residual_tolerance * run->first_norm * solver->cg.scale, 2);
    return (iteration_progress){now->iterations, now->iterations - earlier->iterations,
                                earlier->r_dot_r, now->r_dot_r, goal};
}

static hlg_status iterate(cg_run *run)
{
    linear_solver *solver = run->solver;
    const cg_scalars *on_host = &run->on_host;
    double first_norm = run->first_norm * solver->cg.scale;
    cg_scalars earlier = *on_host;
    for (int queued = FEWEST_QUEUED; on_host->state == CG_RUNNING && !run->stopping;
         queued = LESSER(2 * queued, MOST_QUEUED)) {
        int64_t before = on_host->iterations;
        queue_iterations(solver, queued);
        TRY(synchronize(run));
        preconditioner_count(solver->preconditioner, on_host->iterations - before);
        show_progress(solver->context,
                      "conjugate gradients: iteration %" PRId64 ", relative residual %.1e",
                      on_host->iterations, sqrt(on_host->r_dot_r) / first_norm);
        if (preconditioner_is_stale(solver->preconditioner))
            return change_preconditioner(run);
        if (on_host->state != CG_RUNNING ||
            on_host->iterations - earlier.iterations < ITERATIONS_PER_REVIEW)
            continue;
        if (preconditioner_should_upgrade(solver->preconditioner, progress_since(run, &earlier)))
            return change_preconditioner(run);
        earlier = *on_host;
    }
    return HLG_OK;
}

hlg_status cg_advance(cg_run *run, double goal, double reduction)
{
    linear_solver *solver = run->solver;
    cg_scalars *on_host = &run->on_host;
    on_host->r_dot_r_goal = pow(goal * solver->cg.scale, 2);
    /* A V-cycle costs so much that measuring the extremes after each is cheaper than taking one
     * cycle too many. */
    on_host->r_dot_z_goal = uses_multigrid(solver) || reduction >= 1
                                ? INFINITY
                                : on_host->r_dot_z * reduction * reduction / 2;
    on_host->state = on_host->iterations < on_host->most_iterations ? CG_RUNNING : CG_EXHAUSTED;
    solver->context->device->upload(solver->context, solver->cg.scalars, on_host, sizeof *on_host);
    TRY(iterate(run));
    return measure_extremes(run);
}

bool cg_can_advance(const cg_run *run)
{
    return run->on_host.state <= CG_CONVERGED && run->on_host.r_dot_z >= CG_LEAST_R_DOT_Z &&
           !run->stopping && !run->interrupted;
}

hlg_status cg_reduce_residual(cg_run *run, double limit)
{
    const double *residual = &run->extremes[EXTREME_EQUILIBRATED_RESIDUAL];
    double most_correction = *residual * CG_MOST_AMPLIFICATION / 2;
    while (*residual > limit && cg_can_advance(run)) {
        TRY(cg_advance(run, INFINITY, limit / *residual));
        if (run->extremes[EXTREME_EQUILIBRATED_CORRECTION] > most_correction)
            run->on_host.state = CG_SINGULAR;
    }
    return HLG_OK;
}
