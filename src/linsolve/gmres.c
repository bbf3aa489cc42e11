/* Restarted GMRES (Saad and Schultz, 1986) with a right preconditioner M, for A d = r.
 *
 * The rows are weighted by S, 1 over each row's largest magnitude, so that no equation counts for
 * less because of its units. A cycle builds an orthonormal basis V of the Krylov space of
 * B = S A M^-1 S^-1 and the weighted residual. It then adds M^-1 S^-1 V y to d, for the y that
 * leaves the least residual. One iteration is
 *
 *     w = B v                              for the last basis vector v
 *     h = V^T w                            the first reduction
 *     w -= V h,  c = V^T w,  w.w           the second
 *     the next v = (w - V c) / sqrt(w.w - c.c)
 *
 * That is classical Gram-Schmidt done twice, which keeps V orthogonal to rounding. It takes three
 * sweeps over the basis and two reductions, however long the basis is. The column h + c joins the
 * Hessenberg matrix, which Givens rotations keep triangular. All of this stays on the device.
 *
 * Every cycle ends with the true residual, and is kept only if that has fallen. A cycle that gains
 * little leads to another preconditioner or else to longer cycles. */
#include "linsolve/gmres.h"

#include "comm/collective.h"
#include "linsolve/gmres/vector_math.h"
#include "linsolve/private.h"

/* The first length is PETSc's. At the last, a sweep costs as much as some 50 products. */
enum { FIRST_RESTART = 30, LAST_RESTART = 480 };
/* On a GPU the host queues several iterations between synchronisations, as in cg.c. */
enum { FEWEST_QUEUED = 4, MOST_QUEUED = 16 };
/* A cycle that leaves more than this share of its residual is too short. */
static const double SLOW_CYCLE = 0.9;
/* These are gains in log(residual) for each iteration. Smoothed aggregation gains 0.5 or more where
 * it works, and next to nothing where convection makes its coarse levels unstable. Plain
 * aggregation gains about 0.15 on both. */
static const double LEAST_SMOOTHED_RATE = 0.1;
/* At this rate a solve would take millions of iterations. */
static const double STAGNANT_RATE = 1e-5;

/* The first basis, the weights and the diagonal. */
const footprint GMRES_FOOTPRINT = {.row = 8 * (FIRST_RESTART + 3)};

static hlg_context *context_of(const gmres_run *run)
{
    return run->matrix->context;
}

static bool has_levels(const gmres_run *run)
{
    return preconditioner_levels(run->preconditioner) > 0;
}

/* Collective. Makes room for cycles of `restart` iterations. */
static hlg_status take_cycle_arrays(gmres_run *run, int64_t restart)
{
    hlg_context *context = context_of(run);
    arnoldi_arrays *a = &run->arrays;
    pool *memory = &run->cycle_memory;
    int64_t length = run->restart = (int)GREATER(LESSER(restart, run->matrix->size), 1);
    pool_close(memory);
    *memory = pool_open(context);
    a->basis = TAKE_DEVICE(memory, double, (length + 1) * a->rows);
    a->projections = TAKE_DEVICE_ZEROED(memory, double, length + 1);
    a->corrections = TAKE_DEVICE_ZEROED(memory, double, length + 1);
    a->triangle = TAKE_DEVICE(memory, double, (length + 1) * length / 2);
    a->cosines = TAKE_DEVICE(memory, double, length);
    a->sines = TAKE_DEVICE(memory, double, length);
    a->rotated_rhs = TAKE_DEVICE(memory, double, length);
    a->partial_sums =
        TAKE_DEVICE(memory, double,
                    (length + 1) * context->backend->gmres->partial_sum_count(context, a->rows));
    return agree(context);
}

/* Collective. Sets the weights and Jacobi's preconditioner, and rules multigrid out unless the
 * diagonal is positive. */
static hlg_status scale_rows(gmres_run *run, double *weights)
{
    hlg_context *context = context_of(run);
    row_scaling job = {matrix_rows(run->matrix), weights, run->inverse_diagonal};
    tally found = run_scale_row(context, over_items(job.matrix.rows), &job);
    int64_t *first = found.minima;
    for (int sort = 0; sort < TALLY_WORDS; sort++)
        first[sort] += first[sort] < INT64_MAX ? run->matrix->layout.first + 1 : 0;
    TRY(agree_on_minima(context, first, TALLY_WORDS));
    if (first[ROW_NOT_FINITE] < INT64_MAX)
        return fail(context, HLG_BAD_INPUT,
                    "counting from 1, row %" PRId64 " of the matrix is not finite",
                    first[ROW_NOT_FINITE]);
    if (first[ROW_OF_ZEROS] < INT64_MAX)
        return fail(context, HLG_BAD_INPUT,
                    "the matrix is singular: counting from 1, row %" PRId64 " is all zeros",
                    first[ROW_OF_ZEROS]);
    if (first[ROW_WITHOUT_POSITIVE_DIAGONAL] == INT64_MAX)
        return HLG_OK;
    if (run->choices.preconditioner == PRECONDITIONER_AMG)
        return fail(context, HLG_BAD_INPUT,
                    "multigrid needs a positive diagonal: counting from 1, entry %" PRId64
                    " is not; use --preconditioner jacobi",
                    first[ROW_WITHOUT_POSITIVE_DIAGONAL]);
    preconditioner_request(run->preconditioner, PRECONDITIONER_JACOBI);
    return HLG_OK;
}

hlg_status gmres_open(gmres_run *run, linear_solver *solver, solve_choices choices)
{
    hlg_context *context = solver->context;
    solver_scratch scratch = solver_lend_scratch(solver);
    int64_t rows = solver->matrix->pattern.rows;
    *run = (gmres_run){.matrix = solver->matrix,
                       .preconditioner = solver->preconditioner,
                       .choices = choices,
                       .memory = pool_open(context),
                       .cycle_memory = pool_open(context),
                       .arrays = {.rows = rows, .product = scratch.output, .input = scratch.input},
                       .rhs = scratch.spare[0],
                       .correction = scratch.spare[1]};
    double *weights = TAKE_DEVICE(&run->memory, double, rows);
    run->arrays.weights = weights;
    run->inverse_diagonal = TAKE_DEVICE(&run->memory, double, rows);
    run->arrays.state = TAKE_DEVICE(&run->memory, cycle_state, 1);
    TRY(take_cycle_arrays(run, choices.restart > 0 ? choices.restart : FIRST_RESTART));
    preconditioner_begin_solve(run->preconditioner);
    TRY(scale_rows(run, weights));
    return preconditioner_needs_setup(run->preconditioner)
               ? preconditioner_setup(run->preconditioner)
               : HLG_OK;
}

void gmres_close(gmres_run *run)
{
    pool_close(&run->cycle_memory);
    pool_close(&run->memory);
}

static void sweep(gmres_run *run, arnoldi_sweep which)
{
    hlg_context *context = context_of(run);
    int sums = sweep_sum_count(which, &run->arrays);
    run->arrays.inverse_diagonal = has_levels(run) ? NULL : run->inverse_diagonal;
    context->backend->gmres->run_sweep(context, which, &run->arrays);
    if (sums > 0 && context->ranks > 1)
        context->transport->reduce_sum(context, sweep_sums(which, &run->arrays), sums);
}

/* Makes the product orthogonal to the first `count` basis vectors, and adds it to the basis. */
static void extend_basis(gmres_run *run, int count)
{
    run->arrays.count = count;
    if (count > 0)
        sweep(run, ARNOLDI_PROJECT);
    sweep(run, ARNOLDI_REPROJECT);
    context_of(run)->backend->gmres->conclude_step(context_of(run), &run->arrays);
    sweep(run, ARNOLDI_NORMALIZE);
}

/* Collective. Copies the cycle's state to the host. Ranks whose sums were rounded differently might
 * take different branches, so all take the same extreme of each value. */
static hlg_status synchronize(gmres_run *run)
{
    hlg_context *context = context_of(run);
    cycle_state *state = &run->on_host;
    context->device->download(context, state, run->arrays.state, sizeof *state);
    int64_t minima[] = {-bits_of(fabs(state->residual)), state->steps, !state->has_ended,
                        run->choices.unstoppable || !stop_is_due(context)};
    TRY(agree_on_minima(context, minima, COUNT_OF(minima)));
    *state = (cycle_state){double_of(-minima[0]), 0, minima[1], !minima[2]};
    if (!minima[3])
        run->outcome = GMRES_STOPPED;
    return HLG_OK;
}

hlg_status gmres_range(const gmres_run *run, const double *vector, const double *weights,
                       double *low, double *high)
{
    tally found = run_bound_entry(context_of(run), over_items(run->arrays.rows),
                                  &(vector_job){.from = vector, .weights = weights});
    context_of(run)->device->wait(context_of(run)); /* The pass has not, on a rank without rows. */
    TRY(agree_on_minima(context_of(run), found.minima, 2));
    *low = -extreme_of_key(found.minima[VECTOR_NEGATED_LOW]);
    *high = extreme_of_key(found.minima[VECTOR_HIGH]);
    return HLG_OK;
}

/* This also starts a cycle: the vector becomes the first of the basis. */
hlg_status gmres_norm(gmres_run *run, const double *vector, const double *weights, double *norm)
{
    hlg_context *context = context_of(run);
    double low;
    double high;
    TRY(gmres_range(run, vector, weights, &low, &high));
    double size = fmax(-low, high);
    run->scale = size > 0 && isfinite(size) ? ldexp(1, LESSER(-ilogb(size), DBL_MAX_EXP - 2)) : 1;
    run_scale_entry(context, over_items(run->arrays.rows),
                    &(vector_job){vector, weights, run->scale, run->arrays.product, 0});
    context->device->fill(context, run->arrays.state, sizeof(cycle_state) / sizeof(int64_t), 0);
    extend_basis(run, 0);
    /* cuSPARSE reads the vector that it overwrites, so that must be finite. */
    context->device->fill(context, run->arrays.product, run->arrays.rows, 0);
    TRY(synchronize(run));
    *norm = run->on_host.residual / run->scale;
    return HLG_OK;
}

void gmres_residual(const gmres_run *run, const double *rhs, const double *x, double *out)
{
    sparse_matrix *matrix = run->matrix;
    matrix_fetch_ghosts(matrix, x);
    matrix_run_pass(matrix, PASS_RESIDUAL,
                    (pass_arguments){.count = matrix->pattern.rows,
                                     .a = matrix->values,
                                     .b = x,
                                     .ghosts = matrix->ghost_values,
                                     .scales = matrix->row_sums,
                                     .rhs = (double *)rhs,
                                     .out = out});
}

/* Collective. Starts a cycle from the true residual of a correction, and gives its norm. */
static hlg_status start_cycle(gmres_run *run, const double *correction, double *norm)
{
    gmres_residual(run, run->rhs, correction, run->arrays.product);
    return gmres_norm(run, run->arrays.product, run->arrays.weights, norm);
}

/* The sweeps apply Jacobi's preconditioner themselves. This applies any other to their result. */
static void precondition_input(gmres_run *run)
{
    if (!has_levels(run))
        return;
    const double *z = preconditioner_apply(run->preconditioner, run->arrays.input);
    matrix_combine(run->matrix, run->arrays.input, 1, z, 0, z);
}

/* Collective. Iterates until the cycle's own residual meets the goal, or the basis is full. */
static hlg_status build_basis(gmres_run *run, double goal)
{
    hlg_context *context = context_of(run);
    int length = (int)LESSER(run->restart, run->choices.most_iterations - run->iterations);
    bool runs_ahead = can_run_ahead(context) && !has_levels(run);
    run->arrays.goal = goal * run->scale;
    for (int count = 0, queued = FEWEST_QUEUED;
         count < length && !run->on_host.has_ended && run->outcome != GMRES_STOPPED;
         queued = LESSER(2 * queued, MOST_QUEUED)) {
        for (int end = LESSER(count + (runs_ahead ? queued : 1), length); count < end;) {
            precondition_input(run);
            matrix_multiply(run->matrix, &run->matrix->products[0], run->arrays.input,
                            run->arrays.product);
            extend_basis(run, ++count);
        }
        TRY(synchronize(run));
        show_progress(context, "GMRES: iteration %" PRId64 ", residual %.1e times its goal",
                      run->iterations + count, run->on_host.residual / run->arrays.goal);
    }
    return HLG_OK;
}

/* The weighted norms of the residual around one cycle. */
typedef struct cycle_record {
    int64_t steps;
    double before, after;
    double forecast; /* What the least-squares problem said that `after` would be. */
} cycle_record;

/* Collective. Runs the cycle that has been started, and starts the next. */
static hlg_status run_cycle(gmres_run *run, double goal, cycle_record *cycle)
{
    hlg_context *context = context_of(run);
    arnoldi_arrays *a = &run->arrays;
    TRY(build_basis(run, goal));
    *cycle = (cycle_record){GREATER(run->on_host.steps, 1), run->left, run->left,
                            run->on_host.residual / run->scale};
    run->iterations += cycle->steps;
    preconditioner_count(run->preconditioner, cycle->steps);

    a->count = (int)run->on_host.steps;
    context->backend->gmres->solve_triangle(context, a);
    sweep(run, ARNOLDI_COMBINE);
    precondition_input(run);
    double low;
    double high;
    TRY(gmres_range(run, a->input, NULL, &low, &high));
    double move = fmax(-low, high) / run->scale;
    double *trial = a->basis + a->rows; /* Starting a cycle overwrites only the first vector. */
    matrix_combine(run->matrix, trial, 1, run->correction, 1 / run->scale, a->input);
    context->device->fill(context, a->input, a->rows, 0); /* It may not be finite. */
    double after;
    TRY(start_cycle(run, trial, &after));
    if (!(after < cycle->before))
        return start_cycle(run, run->correction, &run->left);

    matrix_combine(run->matrix, run->correction, 1, trial, 0, trial);
    run->left = cycle->after = after;
    /* The new residual is orthogonal to its change. */
    double share = after / cycle->before;
    if (share < SLOW_CYCLE)
        run->least_amplification =
            fmax(run->least_amplification, move / (cycle->before * sqrt(1 - share * share)));
    return HLG_OK;
}

static double rate_of(const cycle_record *cycle)
{
    return log(cycle->before / cycle->after) / (double)cycle->steps;
}

/* Collective. Under `auto`, tries multigrid if Jacobi is slow, and goes back if multigrid does no
 * better. Before that it renews levels that are stale, and tries plain aggregation. */
static hlg_status review_preconditioner(gmres_run *run, const cycle_record *cycle, double goal,
                                        bool *changed)
{
    preconditioner *m = run->preconditioner;
    if (!has_levels(run)) {
        run->jacobi_rate = rate_of(cycle);
        *changed = preconditioner_should_upgrade(
            m, (iteration_progress){run->iterations, cycle->steps, 1,
                                    pow(cycle->after / cycle->before, 2),
                                    pow(goal / cycle->before, 2)});
        return *changed ? preconditioner_setup(m) : HLG_OK;
    }
    *changed = preconditioner_is_stale(m) ||
               (rate_of(cycle) < LEAST_SMOOTHED_RATE && preconditioner_turn_plain(m));
    if (*changed)
        return preconditioner_setup(m);
    *changed = run->choices.preconditioner == PRECONDITIONER_AUTO &&
               rate_of(cycle) < fmax(2 * run->jacobi_rate, STAGNANT_RATE);
    if (*changed)
        preconditioner_request(m, PRECONDITIONER_JACOBI);
    return HLG_OK;
}

/* Collective. The basis may double, unless its length was given, into half of the free memory. */
static bool may_lengthen(const gmres_run *run)
{
    size_t added = (size_t)(run->restart * run->arrays.rows) * sizeof(double);
    return run->choices.restart == 0 && run->restart < LESSER(LAST_RESTART, run->matrix->size) &&
           min_over_ranks(context_of(run), 2 * added < device_memory_left(context_of(run)));
}

/* Collective. Decides how to go on after a cycle that has missed the goal. */
static hlg_status review_cycle(gmres_run *run, const cycle_record *cycle, double goal)
{
    bool is_slow = cycle->after > SLOW_CYCLE * cycle->before;
    bool is_rounded = cycle->forecast < cycle->after / 2 && cycle->after > cycle->before / 2;
    bool changed = false;
    /* Rounding also parts the two residuals when a multigrid cycle diverges, but from the start. */
    if (!is_rounded || (has_levels(run) && cycle->after > sqrt(DBL_EPSILON) * run->first_norm))
        TRY(review_preconditioner(run, cycle, goal, &changed));
    if (changed)
        return start_cycle(run, run->correction, &run->left);
    if (is_rounded) {
        run->outcome = GMRES_ROUNDED;
    } else if (is_slow && cycle->steps == run->restart && may_lengthen(run)) {
        TRY(take_cycle_arrays(run, 2 * (int64_t)run->restart));
        return start_cycle(run, run->correction, &run->left);
    } else if (rate_of(cycle) < STAGNANT_RATE) {
        run->outcome = GMRES_STAGNATED;
    }
    return HLG_OK;
}

hlg_status gmres_correct(gmres_run *run, double goal)
{
    hlg_context *context = context_of(run);
    run->outcome = GMRES_REACHED;
    context->device->fill(context, run->correction, run->arrays.rows, 0);
    TRY(gmres_norm(run, run->rhs, run->arrays.weights, &run->left));
    run->first_norm = run->left;
    while (run->left > goal && run->outcome == GMRES_REACHED) {
        if (run->iterations >= run->choices.most_iterations) {
            run->outcome = GMRES_EXHAUSTED;
            break;
        }
        cycle_record cycle;
        TRY(run_cycle(run, goal, &cycle));
        if (run->left > goal && run->outcome == GMRES_REACHED &&
            run->iterations < run->choices.most_iterations)
            TRY(review_cycle(run, &cycle, goal));
    }
    return HLG_OK;
}
