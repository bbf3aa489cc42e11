/* The vector passes of conjugate gradients on the CPU. */
#include "linsolve/kernels.h"

#include "core/context.h"
#include "core/threads.h"

/* Runs a pass over one thread's rows. It is inlined, so that each pass gets its own vector loop. */
ALWAYS_INLINE void cg_rows(cg_pass pass, cg_vectors vectors, double *sums)
{
    double factor = cg_factor(pass, vectors.scalars);
    item_range own = thread_share(vectors.rows);
    double first = 0;
    double second = 0;
#pragma omp simd reduction(+ : first, second)
    for (int64_t i = own.begin; i < own.end; i++) {
        double terms[2] = {0, 0};
        cg_item(pass, &vectors, factor, i, &terms[0], &terms[1]);
        first += terms[0];
        second += terms[1];
    }
    sums[0] += first;
    sums[1] += second;
}

static void conclude_cg_pass(hlg_context *context, cg_pass pass, cg_scalars *scalars)
{
    if (!failed(context))
        cg_conclude(pass, scalars);
}

static void run_cg_pass(hlg_context *context, cg_pass pass, const cg_vectors *vectors,
                        bool conclude)
{
    if (failed(context) || (pass != CG_START && vectors->scalars->state != CG_RUNNING))
        return;
    double sums[2] = {0, 0};
#pragma omp parallel reduction(+ : sums) num_threads(threads_for(context, vectors->rows / ITEMS_PER_ARC))
    {
        if (pass == CG_START)
            cg_rows(CG_START, *vectors, sums);
        else if (pass == CG_PROJECT)
            cg_rows(CG_PROJECT, *vectors, sums);
        else if (pass == CG_DOT_PAP)
            cg_rows(CG_DOT_PAP, *vectors, sums);
        else if (pass == CG_JACOBI_UPDATE || pass == CG_SHIFT)
            cg_rows(CG_JACOBI_UPDATE, *vectors, sums);
        else if (pass == CG_JACOBI_DIRECTION)
            cg_rows(CG_JACOBI_DIRECTION, *vectors, sums);
        else if (pass == CG_PRECONDITIONED_UPDATE)
            cg_rows(CG_PRECONDITIONED_UPDATE, *vectors, sums);
        else if (pass == CG_DOT_RZ)
            cg_rows(CG_DOT_RZ, *vectors, sums);
        else
            cg_rows(CG_PRECONDITIONED_DIRECTION, *vectors, sums);
    }
    memcpy(vectors->scalars->sums, sums, sizeof sums);
    if (conclude)
        conclude_cg_pass(context, pass, vectors->scalars);
}

/* Raises the maxima over one thread's rows. Each maximum is a variable of its own, or the loop
 * would not be vectorised. */
ALWAYS_INLINE void raise_extremes(cg_vectors v, double *maxima)
{
    item_range own = thread_share(v.rows);
    double unscale = 1 / v.scale;
#define DECLARE(which) double most_##which = maxima[which];
#define RAISE(which)                                                                               \
    double next_##which = cg_extreme(which, &v, unscale, i);                                       \
    most_##which = GREATER(most_##which, next_##which);
#define STORE(which) maxima[which] = most_##which;
#define FOR_EACH_EXTREME(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6)
    _Static_assert(CG_EXTREMES == 7, "list them all");
    FOR_EACH_EXTREME(DECLARE)
#pragma omp simd reduction(max : most_0, most_1, most_2, most_3, most_4, most_5, most_6)
    for (int64_t i = own.begin; i < own.end; i++) {
        FOR_EACH_EXTREME(RAISE)
    }
    FOR_EACH_EXTREME(STORE)
}

static void find_extremes(hlg_context *context, const cg_vectors *vectors, int64_t *keys)
{
    double maxima[CG_EXTREMES];
    for (int which = 0; which < CG_EXTREMES; which++)
        maxima[which] = -INFINITY;
    if (failed(context))
        return;
#pragma omp parallel reduction(max                                                                 \
                               : maxima)                                                           \
    num_threads(threads_for(context, vectors->rows / ITEMS_PER_ARC))
    if (vectors->preconditioned)          /* Each case gets a loop without that branch. */
        raise_extremes(*vectors, maxima); /* NOLINT(bugprone-branch-clone) */
    else
        raise_extremes(*vectors, maxima);
    for (int which = 0; which < CG_EXTREMES; which++)
        keys[which] = extreme_key(maxima[which]);
}

const cg_kernels CPU_CG_KERNELS = {
    .run_cg_pass = run_cg_pass,
    .conclude_cg_pass = conclude_cg_pass,
    .find_extremes = find_extremes,
};
