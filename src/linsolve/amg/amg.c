/* The cycle of smoothed aggregation (Vanek, Mandel and Brezina, 1996).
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
 * That V-cycle loses a little on each level, which adds up unless the matrix is uniform. So a
 * coarse level that costs little beside those above it is visited twice, as in a W-cycle, and both
 * corrections are over-relaxed by a weight w (Muresan and Notay, 2008):
 *
 *     x_1 = w cycle(next level, b_c)
 *     x_c = x_1 + w cycle(next level, b_c - A_c x_1)
 *
 * The coarsest level is solved with a dense inverse or, if coarsening has stalled, only smoothed.
 *
 * The second smoothing is the transpose of the first, so the cycle is symmetric, as conjugate
 * gradients require. The CPU smooths by Gauss-Seidel (cpu_cycle.c), and a GPU by a polynomial
 * (cuda/amg_cycle.cu). */
#include "linsolve/amg/amg.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "linsolve/amg/coarsen.h"
#include "linsolve/amg/cycle_math.h"

enum {
    MOST_LEVELS = 32,
    DIRECT_ROWS = 100, /* A coarse level this small is inverted, which takes a millisecond. */
    /* Each level that is visited twice doubles the launches and messages of all below it. */
    MOST_REVISITED = 3,
};

/* A level is visited twice if it has this many times fewer nonzeros than the last that is.
 * Stretched meshes coarsen by 3. Visiting each of their levels twice only adds work on one rank,
 * but saves a quarter of the iterations on 16, where the borders weaken the smoother. */
static const double REVISITED_RATIO = 5;
static const double SPREAD_REVISITED_RATIO = 2.5;
/* Couplings to ghosts are smoothed only as by Jacobi's method. A level with more ghosts than this
 * for each row counts as rough, as do the coarse levels of a mesh that is cut into small parts. */
static const double ROUGH_GHOST_SHARE = 0.5;
/* The w above. Any weight below 2 keeps the cycle positive definite, and those from 1.3 to 1.6 take
 * about as many iterations. */
static const double OVER_RELAXATION = 1.4;

/* The memory of the levels at the peak of their set-up. Their sizes depend on the values, so this
 * is measured on stencils and elements. The wide levels of a skewed matrix take more, so
 * amg_setup() does without them if need be. */
const footprint AMG_FOOTPRINT = {.row = 240, .ghost = 1200, .arc = 10};

struct amg_hierarchy {
    hlg_context *context;
    const amg_kernels *kernels;
    amg_level levels[MOST_LEVELS]; /* From the finest. */
    int count;
    matrix_kind kind;
    int revisited_count;
    int64_t revisited_nonzeros; /* Of the last such level, or else of the finest. */
};

static void invert_level(amg_level *level)
{
    hlg_context *context = level->memory.context;
    pool *memory = &level->memory;
    int64_t entries = level->size * level->size;
    dense_job job = {.matrix = level->matrix, .size = (int)level->size};
    job.diagonal = TAKE_DEVICE_ZEROED(memory, double, level->size);
    job.to = TAKE_DEVICE_ZEROED(memory, double, entries);
    double *spare = TAKE_DEVICE(memory, double, entries);
    run_scatter_entry(context, over_nonzeros(&level->matrix), &job);
    for (; job.pivot < job.size; job.pivot++) {
        double *done = job.to;
        job.from = done;
        job.to = spare;
        spare = done;
        run_eliminate_pivot(context, over_items(entries), &job);
    }
    level->inverse = job.to;
}

/* Collective on a spread level. */
static void choose_visits(amg_hierarchy *hierarchy, amg_level *level)
{
    if (level->is_finest || hierarchy->kind == UNIFORM_MATRIX ||
        hierarchy->revisited_count == MOST_REVISITED)
        return;
    int64_t nonzeros = level_sum(level, level->matrix.nonzeros);
    double ratio = level->is_spread ? SPREAD_REVISITED_RATIO : REVISITED_RATIO;
    if (ratio * (double)nonzeros > (double)hierarchy->revisited_nonzeros)
        return;
    hierarchy->revisited_count++;
    hierarchy->revisited_nonzeros = nonzeros;
    level->first_solution = TAKE_DEVICE_ZEROED(&level->memory, double, level->matrix.columns);
}

/* The finest level gets its right-hand side from amg_apply(). */
static void finish_level(amg_hierarchy *hierarchy, amg_level *level)
{
    int64_t columns = level->matrix.columns;
    level->rhs = level->is_finest ? NULL : TAKE_DEVICE_ZEROED(&level->memory, double, columns);
    level->solution = TAKE_DEVICE_ZEROED(&level->memory, double, columns);
    level->spare = TAKE_DEVICE_ZEROED(&level->memory, double, columns);
    if (level->inverse)
        return;
    choose_visits(hierarchy, level);
    int64_t ghosts = level_sum(level, columns - level->matrix.rows);
    level->is_rough |= (double)ghosts > ROUGH_GHOST_SHARE * (double)level->size;
    level->smoothing_steps = hierarchy->kernels->smoothing_steps[level->is_rough];
    hierarchy->kernels->open_smoother(level);
    hierarchy->kernels->finish_level(level);
}

/* Coarsens until a level is small enough to invert, or has nothing to aggregate. This is collective
 * as long as the levels are spread. */
static void open_levels(amg_hierarchy *hierarchy)
{
    hlg_context *context = hierarchy->context;
    for (amg_level *level = hierarchy->levels; level < hierarchy->levels + hierarchy->count;
         level++) {
        if (hierarchy->count > 1 && level->size <= DIRECT_ROWS && !level->is_spread) {
            invert_level(level);
        } else if (hierarchy->count < MOST_LEVELS) {
            if (amg_coarsen(level, level + 1, &hierarchy->kind) != HLG_OK)
                return;
            ASSERT(context, level[1].size < level->size);
            hierarchy->count += level[1].size > 0;
        }
        finish_level(hierarchy, level);
    }
}

static void close_levels(amg_hierarchy *hierarchy)
{
    for (int depth = 0; depth < MOST_LEVELS; depth++) {
        pool_close(&hierarchy->levels[depth].smoother_memory);
        pool_close(&hierarchy->levels[depth].memory);
    }
}

/* Collective. */
static hlg_status build(amg_hierarchy *hierarchy, const sparse_matrix *matrix, bool is_plain,
                        bool saves_memory)
{
    hlg_context *context = matrix->context;
    *hierarchy = (amg_hierarchy){.context = context,
                                 .kernels = context->backend->amg,
                                 .count = 1,
                                 .revisited_nonzeros = matrix->nonzeros};
    for (int depth = 0; depth < MOST_LEVELS; depth++) {
        amg_level *level = &hierarchy->levels[depth];
        level->memory = level->smoother_memory = pool_open(context);
        level->is_plain = is_plain;
    }
    amg_level *finest = hierarchy->levels;
    finest->matrix = matrix_rows(matrix);
    finest->size = matrix->size;
    finest->is_finest = finest->may_have_slivers = true;
    finest->saves_memory = saves_memory;
    finest->is_spread = context->ranks > 1;
    finest->halo = matrix->layout.halo;
    finest->link = matrix->link;
    open_levels(hierarchy);
    context->device->wait(context);
    return agree(context);
}

hlg_status amg_setup(sparse_matrix *matrix, bool is_plain, amg_hierarchy **result)
{
    hlg_context *context = matrix->context;
    amg_hierarchy *hierarchy = *result = take_handle(context, sizeof *hierarchy);
    if (!hierarchy)
        return context->status;
    phase outer = enter_phase(context, PHASE_PREPARE);
    if (build(hierarchy, matrix, is_plain, false) == HLG_NO_MEMORY &&
        hierarchy->kind == SKEWED_MATRIX) {
        close_levels(hierarchy);
        clear_failure(context);
        build(hierarchy, matrix, is_plain, true);
    }
    if (failed(context)) {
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
    close_levels(hierarchy);
    free(hierarchy);
}

void amg_refresh(amg_hierarchy *hierarchy)
{
    hierarchy->kernels->open_smoother(hierarchy->levels);
}

matrix_product amg_product(const amg_hierarchy *hierarchy, matrix_product of_matrix)
{
    return hierarchy->kernels->multiply
               ? (matrix_product){of_matrix.values, hierarchy->levels->smoother,
                                  hierarchy->kernels->multiply}
               : of_matrix;
}

int amg_levels(const amg_hierarchy *hierarchy)
{
    return hierarchy->count;
}

static void smooth(const amg_hierarchy *hierarchy, amg_level *level, smoothing_stage stage)
{
    for (int step = 0; step < level->smoothing_steps; step++) {
        if (step > 0 || stage == AFTER_CORRECTION)
            level_update_ghosts(level, step == 0 ? level->solution : level->spare);
        hierarchy->kernels->smooth(level, stage, step);
    }
}

/* Collective. Each rank has restricted its own rows, and the parts are added up. */
static void sum_restricted(hlg_context *context, amg_level *coarse)
{
    if (!coarse->is_spread) {
        context->transport->reduce_sum(context, coarse->rhs, (int)coarse->size);
        return;
    }
    halo_collect(&coarse->link, coarse->rhs);
    run_add_product(context, over_items(coarse->link.boundary_count > 0 ? coarse->matrix.rows : 0),
                    &(dense_job){.matrix = coarse->ghost_adder,
                                 .vector = (double *)coarse->link.boundary_words,
                                 .to = coarse->rhs});
}

static void cycle(amg_hierarchy *hierarchy, amg_level *level);

/* Sets a coarse level's x from its b, by one cycle or two. */
static void solve_coarse(amg_hierarchy *hierarchy, amg_level *level)
{
    cycle(hierarchy, level);
    if (!level->first_solution)
        return;
    level_update_ghosts(level, level->solution);
    hierarchy->kernels->subtract_product(level, OVER_RELAXATION);
    double *first = level->solution;
    level->solution = level->first_solution;
    level->first_solution = first;
    cycle(hierarchy, level);
    run_add_and_scale(
        hierarchy->context, over_items(level->matrix.rows),
        &(dense_job){.vector = first, .to = level->solution, .weight = OVER_RELAXATION});
}

/* Sets the level's x from its b. */
static void cycle(amg_hierarchy *hierarchy, amg_level *level)
{
    if (level->inverse) {
        run_apply_inverse(hierarchy->context, over_items(level->size),
                          &(dense_job){.size = (int)level->size,
                                       .from = level->inverse,
                                       .vector = level->rhs,
                                       .to = level->solution});
        return;
    }
    amg_level *coarse = level + 1;
    smooth(hierarchy, level, BEFORE_CORRECTION);
    if (coarse < hierarchy->levels + hierarchy->count) {
        level_update_ghosts(level, level->solution);
        hierarchy->kernels->restrict_residual(level, coarse->rhs);
        if (level->is_spread)
            sum_restricted(hierarchy->context, coarse);
        solve_coarse(hierarchy, coarse);
        level_update_ghosts(coarse, coarse->solution);
        hierarchy->kernels->prolongate(level, coarse->solution);
    }
    smooth(hierarchy, level, AFTER_CORRECTION);
}

const double *amg_apply(amg_hierarchy *hierarchy, const double *r)
{
    hierarchy->levels->rhs = (double *)r;
    cycle(hierarchy, hierarchy->levels);
    return hierarchy->levels->solution;
}
