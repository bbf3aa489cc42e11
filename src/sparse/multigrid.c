#include "sparse/multigrid.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "core/context.h"
#include "core/device.h"
#include "sparse/coarsen.h"

enum {
    MOST_LEVELS = 32,
    DIRECT_ROWS = 128,    /* Inverting so many takes a millisecond. */
    SMOOTHING_DEGREE = 2, /* 1 is as fast but takes over 20 iterations; 3 is slower. */
};

/* Arrays are device memory. */
typedef struct level {
    hlg_matrix *matrix;
    const double *rhs;
    double *solution; /* [columns], with a 0 for each ghost but while it is prolongated. */
    double *product, *change, *scales;
    void *prolongation, *restriction; /* Products, from the next level and to it. */
    void *inverse;                    /* Instead, if the level is solved directly. */
} level;

struct hierarchy {
    pool memory;
    level levels[MOST_LEVELS];
    int count;
};

static void *open_rows(struct hierarchy *all, const valued_rows *host)
{
    valued_rows moved = move_rows_to_device(&all->memory, host);
    return all->levels[0].matrix->kernels->open_product(&all->memory, &moved.pattern, moved.values);
}

static void set_scales(const level *here)
{
    matrix_run_pass(here->matrix, PASS_INVERT_ROW_SUMS,
                    (pass_arguments){.count = here->matrix->pattern.rows,
                                     .a = here->matrix->values,
                                     .out = here->scales});
}

/* Collective. */
static hlg_status open_level(struct hierarchy *all, level *here)
{
    hlg_matrix *matrix = here->matrix;
    bool finest = here == all->levels;
    int64_t rows = matrix->pattern.rows;
    here->rhs = finest ? matrix->cg.residual : matrix->rhs;
    here->product = finest ? matrix->product : TAKE_DEVICE_ZEROED(&all->memory, double, rows);
    here->solution = TAKE_DEVICE_ZEROED(&all->memory, double, matrix->pattern.columns);
    here->change = TAKE_DEVICE(&all->memory, double, rows);
    here->scales = TAKE_DEVICE(&all->memory, double, rows);
    set_scales(here);
    return matrix_open_products(matrix, NULL);
}

/* Collective. A level this small lies on rank 0. */
static hlg_status open_inverse(struct hierarchy *all, level *here)
{
    host_matrix copy;
    TRY(matrix_to_host(here->matrix, &all->memory, &copy));
    valued_rows inverse = dense_inverse(&all->memory, &copy);
    here->inverse = open_rows(all, &inverse);
    return agree(here->matrix->context);
}

static hlg_status open_levels(struct hierarchy *all)
{
    for (level *here = all->levels;; here++) {
        TRY(open_level(all, here));
        if (all->count > 1 && here->matrix->size <= DIRECT_ROWS)
            return open_inverse(all, here);
        if (all->count == MOST_LEVELS)
            return HLG_OK;
        coarsening step;
        hlg_status status = coarsen(here->matrix, &all->memory, &step);
        if (step.coarse)
            all->levels[all->count++].matrix = step.coarse;
        if (status != HLG_OK || !step.coarse)
            return status;
        here->prolongation = open_rows(all, &step.prolongator);
        here->restriction = open_rows(all, &step.restrictor);
    }
}

hlg_status multigrid_open(hlg_matrix *matrix)
{
    hlg_context *context = matrix->context;
    multigrid_close(matrix);
    struct hierarchy *all = matrix->hierarchy = take_handle(context, sizeof *all);
    if (!all)
        return context->status;
    matrix->first_cycles = 0;
    matrix->hierarchy_is_stale = false;
    all->memory = pool_open(context);
    all->levels[all->count++].matrix = matrix;
    phase outer = enter_phase(context, PHASE_PREPARE);
    if (open_levels(all) != HLG_OK)
        multigrid_close(matrix);
    enter_phase(context, outer);
    return context->status;
}

void multigrid_close(hlg_matrix *matrix)
{
    struct hierarchy *all = matrix->hierarchy;
    if (!all)
        return;
    for (const level *here = all->levels; here < all->levels + all->count; here++) {
        void *products[] = {here->prolongation, here->restriction, here->inverse};
        for (size_t i = 0; i < COUNT_OF(products); i++)
            if (products[i])
                matrix->kernels->close_product(products[i]);
        hlg_matrix_destroy(here == all->levels ? NULL : here->matrix);
    }
    pool_close(&all->memory);
    free(all);
    matrix->hierarchy = NULL;
}

void multigrid_refresh(hlg_matrix *matrix)
{
    matrix->hierarchy_is_stale = true;
    set_scales(matrix->hierarchy->levels);
}

int multigrid_levels(const hlg_matrix *matrix)
{
    return matrix->hierarchy->count;
}

static void multiply(const level *here)
{
    matrix_multiply(here->matrix, &here->matrix->products[0], here->solution, here->product);
}

/* Collective. Chebyshev's iteration of the fourth kind (Lottes, 2022). It needs only an upper bound
 * on the eigenvalues, and scaling by the rows' absolute sums makes that 1. */
static void smooth(const level *here, bool from_zero)
{
    for (int k = 0; k < SMOOTHING_DEGREE; k++) {
        bool fresh = from_zero && k == 0;
        if (!fresh)
            multiply(here);
        matrix_run_pass(here->matrix, fresh ? PASS_FIRST_SMOOTH : PASS_SMOOTH,
                        (pass_arguments){.count = here->matrix->pattern.rows,
                                         .a = here->product,
                                         .b = here->rhs,
                                         .scales = here->scales,
                                         .alpha = k == 0 ? 0 : (2.0 * k - 1) / (2 * k + 3),
                                         .beta = (8.0 * k + 4) / (2 * k + 3),
                                         .out = here->solution,
                                         .change = here->change});
    }
}

/* Collective. */
static void descend(const level *here)
{
    hlg_matrix *matrix = here->matrix;
    hlg_context *context = matrix->context;
    if (here->inverse) {
        matrix->kernels->multiply(here->inverse, here->rhs, here->solution);
        return;
    }
    smooth(here, true);
    if (here->restriction) {
        const level *next = here + 1;
        hlg_matrix *coarse = next->matrix;
        multiply(here);
        matrix_combine(matrix, here->product, 1, here->rhs, -1, here->product);
        matrix->kernels->multiply(here->restriction, here->product, coarse->rhs);
        matrix_sum_rhs(coarse, coarse->rhs);
        descend(next);
        if (context->ranks > 1)
            halo_update(&coarse->link, next->solution);
        matrix->kernels->multiply(here->prolongation, next->solution, here->product);
        context->device->fill(context, next->solution + coarse->pattern.rows, coarse->ghosts.ghosts,
                              0);
        matrix_combine(matrix, here->solution, 1, here->solution, 1, here->product);
    }
    smooth(here, false);
}

const double *multigrid_cycle(hlg_matrix *matrix)
{
    descend(matrix->hierarchy->levels);
    return matrix->hierarchy->levels[0].solution;
}
