/* The V-cycle of smoothed aggregation (Vanek, Mandel and Brezina, 1996).
 *
 * A few steps of a smoother remove the part of the error that changes quickly from row to row, and
 * leave the smooth part. That part can be represented on a smaller matrix, where it is cheap to
 * remove. coarsen.c groups strongly coupled rows into aggregates, each of which becomes one row of
 * the next level, and gives the prolongator P that interpolates from that level. The next level's
 * matrix is P^T A P.
 *
 * With A, P and the right-hand side b of one level, the cycle is
 *
 *     x   = smooth(0)               pre-smoothing
 *     b_c = P^T (b - A x)           restriction of the residual
 *     x_c = cycle(next level, b_c)
 *     x  += P x_c                   prolongation of the correction
 *     x   = smooth(x)               post-smoothing
 *
 * The coarsest level is solved with a dense inverse or, if coarsening has stalled, only smoothed.
 *
 * Both smoothings are the same polynomial in A, so the cycle is symmetric, as conjugate gradients
 * require. */
#include "linsolve/amg/amg.h"

#include <stdlib.h>

#include "core/device.h"
#include "linsolve/amg/coarsen.h"

enum {
    MOST_LEVELS = 32,
    /* A coarse level this small is inverted, which takes a millisecond. */
    DIRECT_ROWS = 128,
    /* Degree 1 solves as fast, but needs over 20 iterations. Degree 3 is slower. */
    SMOOTHING_DEGREE = 2,
};

/* The memory of the levels at the peak of their set-up. Their sizes depend on the values, so this
 * is measured: on stencils and elements, 150 to 215 bytes a row on one rank, and less on a GPU. */
const footprint AMG_FOOTPRINT = {.row = 224, .ghost = 450, .arc = 2};

/* Arrays are device memory. */
typedef struct amg_level {
    sparse_matrix *matrix; /* A */
    const double *rhs;     /* b */
    double *solution;      /* [columns] x. Its ghosts are 0, except while it is prolongated. */
    double *product;       /* A x, and other intermediate vectors. */
    double *step, *scales; /* The smoother's last step, and 1 over each row's absolute sum. */
    /* Handles from open_product() for P, P^T and, on a level that is solved directly, the inverse
     * of A in their place. */
    void *prolongator, *restrictor, *inverse;
} amg_level;

struct amg_hierarchy {
    pool memory;
    amg_level levels[MOST_LEVELS]; /* From the finest, whose matrix is the caller's. */
    int count;
};

static void *open_product(amg_hierarchy *hierarchy, const valued_rows *host)
{
    valued_rows moved = move_rows_to_device(&hierarchy->memory, host);
    return hierarchy->levels[0].matrix->kernels->open_product(&hierarchy->memory, &moved.pattern,
                                                              moved.values);
}

static void set_scales(const amg_level *level)
{
    matrix_run_pass(level->matrix, PASS_INVERT_ROW_SUMS,
                    (pass_arguments){.count = level->matrix->pattern.rows,
                                     .a = level->matrix->values,
                                     .out = level->scales});
}

/* Collective. The finest level gets its right-hand side and its product from amg_apply(). */
static hlg_status open_level(amg_hierarchy *hierarchy, amg_level *level)
{
    sparse_matrix *matrix = level->matrix;
    pool *memory = &hierarchy->memory;
    int64_t rows = matrix->pattern.rows;
    level->rhs = matrix->rhs;
    level->product = level == hierarchy->levels ? NULL : TAKE_DEVICE_ZEROED(memory, double, rows);
    level->solution = TAKE_DEVICE_ZEROED(memory, double, matrix->pattern.columns);
    level->step = TAKE_DEVICE(memory, double, rows);
    level->scales = TAKE_DEVICE(memory, double, rows);
    set_scales(level);
    return matrix_open_products(matrix, NULL);
}

/* Collective. A level this small lies on rank 0. */
static hlg_status open_inverse(amg_hierarchy *hierarchy, amg_level *level)
{
    host_matrix copy;
    TRY(matrix_to_host(level->matrix, &hierarchy->memory, &copy));
    valued_rows inverse = amg_dense_inverse(&hierarchy->memory, &copy);
    level->inverse = open_product(hierarchy, &inverse);
    return agree(level->matrix->context);
}

/* Collective. Coarsens until a level is small enough to invert, or has nothing to aggregate. */
static hlg_status open_levels(amg_hierarchy *hierarchy)
{
    for (amg_level *level = hierarchy->levels;; level++) {
        TRY(open_level(hierarchy, level));
        if (hierarchy->count > 1 && level->matrix->size <= DIRECT_ROWS)
            return open_inverse(hierarchy, level);
        if (hierarchy->count == MOST_LEVELS)
            return HLG_OK;
        coarsening next;
        hlg_status status = amg_coarsen(level->matrix, &hierarchy->memory, &next);
        if (next.coarse)
            hierarchy->levels[hierarchy->count++].matrix = next.coarse;
        if (status != HLG_OK || !next.coarse)
            return status;
        hlg_context *context = level->matrix->context;
        ASSERT(context, next.coarse->size < level->matrix->size);
        ASSERT(context, next.prolongator.pattern.rows == level->matrix->pattern.rows);
        ASSERT(context, next.restrictor.pattern.rows == next.coarse->pattern.columns);
        level->prolongator = open_product(hierarchy, &next.prolongator);
        level->restrictor = open_product(hierarchy, &next.restrictor);
    }
}

hlg_status amg_setup(sparse_matrix *matrix, amg_hierarchy **result)
{
    hlg_context *context = matrix->context;
    amg_hierarchy *hierarchy = *result = take_handle(context, sizeof *hierarchy);
    if (!hierarchy)
        return context->status;
    hierarchy->memory = pool_open(context);
    hierarchy->levels[hierarchy->count++].matrix = matrix;
    phase outer = enter_phase(context, PHASE_PREPARE);
    if (open_levels(hierarchy) != HLG_OK) {
        amg_close(hierarchy);
        *result = NULL;
    }
    enter_phase(context, outer);
    return context->status;
}

void amg_close(amg_hierarchy *hierarchy)
{
    if (!hierarchy)
        return;
    for (int depth = 0; depth < hierarchy->count; depth++) {
        const amg_level *level = &hierarchy->levels[depth];
        void *products[] = {level->prolongator, level->restrictor, level->inverse};
        for (size_t i = 0; i < COUNT_OF(products); i++)
            if (products[i])
                level->matrix->kernels->close_product(products[i]);
        matrix_destroy(depth == 0 ? NULL : level->matrix);
    }
    pool_close(&hierarchy->memory);
    free(hierarchy);
}

void amg_refresh(amg_hierarchy *hierarchy)
{
    set_scales(hierarchy->levels);
}

int amg_levels(const amg_hierarchy *hierarchy)
{
    return hierarchy->count;
}

/* Collective. product = A x */
static void multiply(const amg_level *level)
{
    matrix_multiply(level->matrix, &level->matrix->products[0], level->solution, level->product);
}

/* Collective. Chebyshev's iteration of the fourth kind (Lottes, 2022). For k = 0, 1, ...
 *
 *     step = (2k - 1) / (2k + 3) step + (8k + 4) / (2k + 3) S (b - A x),   x += step
 *
 * It needs only an upper bound on the eigenvalues of S A. With S the inverse of the rows' absolute
 * sums, that bound is 1. */
static void smooth(const amg_level *level, bool from_zero)
{
    for (int k = 0; k < SMOOTHING_DEGREE; k++) {
        bool x_is_zero = from_zero && k == 0;
        if (!x_is_zero)
            multiply(level);
        matrix_run_pass(level->matrix, x_is_zero ? PASS_FIRST_SMOOTH : PASS_SMOOTH,
                        (pass_arguments){.count = level->matrix->pattern.rows,
                                         .a = level->product,
                                         .b = level->rhs,
                                         .scales = level->scales,
                                         .alpha = k == 0 ? 0 : (2.0 * k - 1) / (2 * k + 3),
                                         .beta = (8.0 * k + 4) / (2 * k + 3),
                                         .out = level->solution,
                                         .change = level->step});
    }
}

/* Collective. b_c = P^T (b - A x). Terms in other ranks' coarse rows are sent to their owners. */
static void restrict_residual(const amg_level *level, const amg_level *next)
{
    multiply(level);
    matrix_combine(level->matrix, level->product, 1, level->rhs, -1, level->product);
    level->matrix->kernels->multiply(level->restrictor, level->product, next->matrix->rhs);
    matrix_sum_rhs(next->matrix, next->matrix->rhs);
}

/* Collective. x += P x_c */
static void add_correction(const amg_level *level, const amg_level *next)
{
    sparse_matrix *coarse = next->matrix;
    hlg_context *context = coarse->context;
    if (context->ranks > 1)
        halo_update(&coarse->link, next->solution);
    coarse->kernels->multiply(level->prolongator, next->solution, level->product);
    /* matrix_multiply() needs zeros in place of the ghosts. */
    context->device->fill(context, next->solution + coarse->pattern.rows,
                          coarse->layout.halo.ghosts, 0);
    matrix_combine(level->matrix, level->solution, 1, level->solution, 1, level->product);
}

/* Collective. Sets the level's x from its b. */
static void v_cycle(const amg_level *level)
{
    if (level->inverse) {
        level->matrix->kernels->multiply(level->inverse, level->rhs, level->solution);
        return;
    }
    smooth(level, true);
    if (level->restrictor) {
        restrict_residual(level, level + 1);
        v_cycle(level + 1);
        add_correction(level, level + 1);
    }
    smooth(level, false);
}

const double *amg_apply(amg_hierarchy *hierarchy, const double *r, double *scratch)
{
    amg_level *finest = hierarchy->levels;
    finest->rhs = r;
    finest->product = scratch;
    v_cycle(finest);
    return finest->solution;
}
