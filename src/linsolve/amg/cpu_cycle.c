/* The cycle on the CPU: a forward Gauss-Seidel sweep or two before the correction, and as many
 * backward ones after it, on the slices of slices.h. With A = L + D + U + B, a forward sweep from 0
 * solves (L + D) x = b and leaves the residual -(U + B) x. So a level reads its matrix only once
 * for each sweep, residual included.
 *
 * Each thread sweeps its own rows. The border B has the couplings that leave them, and the few
 * within a slice; those use the values from before the sweep. Where they are large, D is raised by
 * half of them, which keeps the sweep convergent (Baker, Falgout, Kolev and Yang, 2011). B then has
 * as much less on its own diagonal. */
#include "linsolve/amg/level.h"

#include "linsolve/amg/slices.h"

struct smoother {
    hlg_context *context;
    int threads;
    sliced_rows *shares; /* [threads] */
    double *aside;       /* [rows] with two sweeps, and otherwise NULL. */
};

static const slice_vector ZEROS = {{0, 0}, {0, 0}};

static void open_smoother(amg_level *level)
{
    pool *owner = &level->smoother_memory;
    hlg_context *context = owner->context;
    const valued_rows *a = &level->matrix;
    pool_close(owner);
    /* All ranks must get the same result from a level that each of them has whole. */
    int threads = level->is_spread || context->ranks == 1 ? threads_for(context, a->rows) : 1;
    sliced_rows *shares = TAKE(owner, sliced_rows, threads);
    double *aside = level->smoothing_steps > 1 ? TAKE(owner, double, a->rows) : NULL;
    level->smoother = TAKE(owner, struct smoother, 1);
    if (!level->smoother)
        return;
    *level->smoother = (struct smoother){context, threads, shares, aside};
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; thread++)
        shares[thread] = slice_matrix(owner, a, even_share(a->rows, thread, threads));
}

/* (L + D) x = b - (U + B) former. If `former` is not NULL for 0, this sets (U + B) former aside. */
ALWAYS_INLINE void sweep_forward(const sliced_rows a, const double *b, const double *former,
                                 double *x, double *aside)
{
    const slice_step *lower = a.steps[LOWER_PART].items;
    const slice_step *upper = a.steps[UPPER_PART].items;
    const slice_step *border = a.steps[BORDER_PART].items;
    for (int64_t nth = 0; nth < a.count; nth++) {
        const row_slice *each = a.slices + nth;
        slice_vector known = ZEROS;
        if (former) {
            known = add_steps(known, &upper, UP, each->widths[UPPER_PART], former);
            known = add_steps(known, &border, UP, each->widths[BORDER_PART], former);
            slice_store(aside, each->rows, known);
        }
        known = add_steps(known, &lower, UP, each->widths[LOWER_PART], x);
        slice_vector rest = slice_add(slice_load(b, each->rows), -1, known);
        slice_store(x, each->rows, slice_times(a.inverses[nth], rest));
    }
}

/* Subtracts (U + B) x from what the forward sweep has set aside in `residual`, or from 0. */
ALWAYS_INLINE void find_residual(const sliced_rows a, const double *x, bool has_aside,
                                 double *residual)
{
    const slice_step *upper = a.steps[UPPER_PART].items;
    const slice_step *border = a.steps[BORDER_PART].items;
    for (int64_t nth = 0; nth < a.count; nth++) {
        const row_slice *each = a.slices + nth;
        slice_vector sums = add_steps(ZEROS, &upper, UP, each->widths[UPPER_PART], x);
        sums = add_steps(sums, &border, UP, each->widths[BORDER_PART], x);
        slice_vector aside = has_aside ? slice_load(residual, each->rows) : ZEROS;
        slice_store(residual, each->rows, slice_add(aside, -1, sums));
    }
}

static const slice_step *end_of(const sliced_rows *a, slice_part part)
{
    return a->count > 0 ? (const slice_step *)a->steps[part].items + a->steps[part].count : NULL;
}

/* (D + U) x = b - (L + B) former */
static void sweep_backward(const sliced_rows a, const double *b, const double *former, double *x)
{
    const slice_step *lower = end_of(&a, LOWER_PART);
    const slice_step *upper = end_of(&a, UPPER_PART);
    const slice_step *border = end_of(&a, BORDER_PART);
    for (int64_t nth = a.count - 1; nth >= 0; nth--) {
        const row_slice *each = a.slices + nth;
        slice_vector known = add_steps(ZEROS, &lower, DOWN, each->widths[LOWER_PART], former);
        known = add_steps(known, &border, DOWN, each->widths[BORDER_PART], former);
        known = add_steps(known, &upper, DOWN, each->widths[UPPER_PART], x);
        slice_vector rest = slice_add(slice_load(b, each->rows), -1, known);
        slice_store(x, each->rows, slice_times(a.inverses[nth], rest));
    }
}

static void smooth(amg_level *level, smoothing_stage stage, int step)
{
    if (failed(level->memory.context))
        return;
    const struct smoother *s = level->smoother;
    double *former = step == 0 ? level->solution : level->spare;
    double *x = step == 0 ? level->spare : level->solution;
#pragma omp parallel for num_threads(s->threads)
    for (int thread = 0; thread < s->threads; thread++)
        if (stage == AFTER_CORRECTION)
            sweep_backward(s->shares[thread], level->rhs, former, x);
        else if (step == 0)
            sweep_forward(s->shares[thread], level->rhs, NULL, x, NULL);
        else
            sweep_forward(s->shares[thread], level->rhs, former, x, s->aside);
    if (level->smoothing_steps == 1) {
        level->solution = x;
        level->spare = former;
    }
}

/* y = A x, or y += weight A x */
ALWAYS_INLINE void multiply_parts(const sliced_rows a, const double *x, bool adds, double weight,
                                  double *y)
{
    const slice_step *steps[] = {a.steps[0].items, a.steps[1].items, a.steps[2].items};
    for (int64_t nth = 0; nth < a.count; nth++) {
        const row_slice *each = a.slices + nth;
        slice_vector sums = slice_times(a.diagonals[nth], slice_load(x, each->rows));
#pragma GCC unroll 3
        for (int part = 0; part < SLICE_PARTS; part++) {
            sums = add_steps(sums, &steps[part], UP, each->widths[part], x);
        }
        slice_store(y, each->rows,
                    adds ? slice_add(slice_load(y, each->rows), weight, sums) : sums);
    }
}

static void multiply(void *smoother, const double *x, double *y)
{
    const struct smoother *s = smoother;
    if (!s || failed(s->context))
        return;
#pragma omp parallel for num_threads(s->threads)
    for (int thread = 0; thread < s->threads; thread++)
        multiply_parts(s->shares[thread], x, false, 1, y);
}

static void subtract_product(const amg_level *level, double weight)
{
    if (failed(level->memory.context))
        return;
    const struct smoother *s = level->smoother;
#pragma omp parallel for num_threads(s->threads)
    for (int thread = 0; thread < s->threads; thread++)
        multiply_parts(s->shares[thread], level->solution, true, -weight, level->rhs);
}

struct transfers {
    const sliced_transfer *prolongator, *restrictor; /* [threads] */
};

/* Returns each thread's share of P or P^T, and frees the rows. */
static const sliced_transfer *replace_by_slices(pool *owner, valued_rows *rows, int threads)
{
    sliced_transfer *shares = TAKE(owner, sliced_transfer, threads);
    if (!shares)
        return NULL;
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; thread++)
        shares[thread] = slice_transfer(owner, rows, even_share(rows->rows, thread, threads));
    rows_drop(owner, rows);
    return shares;
}

static void finish_level(amg_level *level)
{
    pool *owner = &level->memory;
    if (!level->is_finest) /* The finest level is the caller's, and may be refreshed. */
        rows_drop(owner, &level->matrix);
    level->transfers = TAKE(owner, struct transfers, 1);
    if (!level->transfers)
        return;
    int threads = level->smoother->threads;
    level->transfers->prolongator = replace_by_slices(owner, &level->prolongator, threads);
    level->transfers->restrictor = replace_by_slices(owner, &level->restrictor, threads);
}

/* y = A x, or y += A x */
ALWAYS_INLINE void transfer(const sliced_transfer a, const double *x, bool adds, double *y)
{
    const transfer_step *step = a.steps;
    for (int64_t nth = 0; nth < a.count; nth++) {
        const row_slice *each = a.slices + nth;
        slice_vector sums = adds ? slice_load(y, each->rows) : ZEROS;
        for (const transfer_step *end = step + each->widths[LOWER_PART]; step < end; step++) {
            __builtin_prefetch(step + PREFETCHED_STEPS);
            const float *w = step->values;
            slice_vector weights = {{w[0], w[1]}, {w[2], w[3]}};
            sums = slice_add(sums, 1, slice_times(weights, slice_load(x, step->columns)));
        }
        slice_store(y, each->rows, sums);
    }
}

static void restrict_residual(const amg_level *level, double *coarse_rhs)
{
    if (failed(level->memory.context))
        return;
    const struct smoother *s = level->smoother;
    double *residual = s->aside ? s->aside : level->spare;
#pragma omp parallel num_threads(s->threads)
    {
#pragma omp for
        for (int thread = 0; thread < s->threads; thread++)
            if (s->aside)
                find_residual(s->shares[thread], level->solution, true, residual);
            else
                find_residual(s->shares[thread], level->solution, false, residual);
#pragma omp for nowait
        for (int thread = 0; thread < s->threads; thread++)
            transfer(level->transfers->restrictor[thread], residual, false, coarse_rhs);
    }
}

static void prolongate(const amg_level *level, const double *coarse_solution)
{
    if (failed(level->memory.context))
        return;
    int threads = level->smoother->threads;
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; thread++)
        transfer(level->transfers->prolongator[thread], coarse_solution, true, level->solution);
}

const amg_kernels CPU_AMG_KERNELS = {
    .smoothing_steps = {1, 2},
    .open_smoother = open_smoother,
    .finish_level = finish_level,
    .smooth = smooth,
    .restrict_residual = restrict_residual,
    .prolongate = prolongate,
    .subtract_product = subtract_product,
    .multiply = multiply,
};
