/* Aggregation (Vanek, Mandel and Brezina, 1996).
 *
 * First, each row whose strong neighbours are all still free becomes a root, and starts an
 * aggregate with them. Then each remaining row joins the aggregate to which it is most strongly
 * coupled. strength_math.h says which couplings are strong.
 *
 * The CPU tries the roots in order, which packs the aggregates tightly. On a GPU all possible roots
 * claim their neighbours at once, with hashed priorities, and those that get all of them win: a
 * distance-2 independent set by Luby's method. That leaves wider gaps, in which a second phase
 * starts smaller aggregates (Kelley and Rajamanickam, 2022).
 *
 * Claims cross between ranks, and the CPU uses them too for the rows that have half of their strong
 * neighbours on other ranks. Otherwise coarsening would stall where ranks cut the strong direction.
 */
#include "linsolve/amg/coarsen.h"

#include "comm/collective.h"

enum {
    MOST_JOINS = 3,
    /* The rows of slivers must fit in the coarsest level. More than this are no accident of the
     * mesher but a thin layer or the edge of a good conductor, and are aggregated as usual. */
    MOST_SLIVER_ROWS = 64,
};

/* Collective on a spread level. */
static void isolate_slivers(amg_level *level, const strength *couplings, global_index *aggregates)
{
    hlg_context *context = level->memory.context;
    pass_range rows = over_items(level->matrix.rows);
    level->may_have_slivers &= couplings->kind != UNIFORM_MATRIX;
    if (!level->may_have_slivers)
        return;
    level_update_ghosts(level, couplings->diagonals);
    sliver_search job = {.couplings = *couplings};
    int64_t found = level_sum(level, run_find_sliver_row(context, rows, &job).sums[0]);
    level->may_have_slivers = found > 0 && found <= MOST_SLIVER_ROWS && 2 * found < level->size;
    job.aggregates = aggregates;
    if (level->may_have_slivers)
        run_find_sliver_row(context, rows, &job);
}

/* Whether most of a row's strong neighbours are on its own rank. */
static bool is_mostly_local(const aggregation *job, int64_t row)
{
    int64_t lead = 0;
    for (int64_t at = job->matrix.offsets[row]; at < job->matrix.offsets[row + 1]; at++)
        if (is_mutually_strong(job, row, at))
            lead += job->matrix.targets[at] < job->matrix.rows ? 1 : -1;
    return lead > 0;
}

/* These aggregates stay within the rank. */
static void choose_roots_in_order(const aggregation job)
{
    const valued_rows *a = &job.matrix;
    for (int64_t row = 0; row < a->rows; row++) {
        if (!may_be_root(&job, row) || (a->columns > a->rows && !is_mostly_local(&job, row)))
            continue;
        job.aggregates[row] = row;
        for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++)
            if (a->targets[at] < a->rows && is_mutually_strong(&job, row, at))
                job.aggregates[a->targets[at]] = row;
    }
}

/* Collective on a spread level. Gives all copies of a row the least of their words. */
static void share_least(amg_level *level, int64_t *words)
{
    if (!level->is_spread)
        return;
    halo_reduce_min(&level->link, words);
    halo_update(&level->link, words);
}

/* Collective on a spread level. `claims` is scratch. */
static void choose_roots_at_once(amg_level *level, aggregation job, int64_t *claims)
{
    hlg_context *context = level->memory.context;
    pass_range rows = over_items(job.matrix.rows);
    job.claims = claims;
    job.seed = level->is_spread ? context->rank : 0;
    context->device->fill(context, claims, job.matrix.columns, INT64_MAX);
    for (; job.round < CLAIMING_ROUNDS; job.round++) {
        if (level_sum(level, run_claim_neighbours(context, rows, &job).sums[0]) > 0) {
            share_least(level, claims);
            run_take_claimed(context, rows, &job);
            share_least(level, job.aggregates);
        } else if (job.from_leftovers || context->device->is_host) {
            return;
        } else {
            job.from_leftovers = true;
        }
    }
}

/* Collective on a spread level. Returns the number of this rank's roots. `spare` is scratch. */
static int64_t start_aggregates(amg_level *level, aggregation job, global_index *spare)
{
    hlg_context *context = level->memory.context;
    pass_range rows = over_items(job.matrix.rows);
    bool is_host = context->device->is_host;
    if (is_host && !failed(context))
        choose_roots_in_order(job);
    if (is_host)
        level_update_ghosts(level, job.aggregates);
    if (!is_host || level->is_spread)
        choose_roots_at_once(level, job, spare);

    run_select_root(context, selecting(context, &job.roots, rows), &job);
    int64_t count = selection_count(context, &job.roots);
    if (level->is_spread) {
        job.first = sum_over_earlier_ranks(context, count);
        job.root_numbers = spare;
    }
    run_number_aggregate(context, rows, &job);
    if (level->is_spread) {
        halo_update(&level->link, job.root_numbers);
        run_find_remote_root(context, rows, &job);
    }
    return count;
}

hlg_status amg_aggregate(amg_level *fine, const strength *couplings, pool *owner,
                         global_index **aggregates, int64_t *count)
{
    hlg_context *context = owner->context;
    aggregation job = {.matrix = fine->matrix, .limits = couplings->limits};
    job.aggregates = TAKE_DEVICE(owner, global_index, fine->matrix.columns);
    global_index *spare = TAKE_DEVICE(owner, global_index, fine->matrix.columns);
    job.roots = selection_take(owner, fine->matrix.rows);
    TRY(fine->is_spread ? agree(context) : context->status);
    context->device->fill(context, job.aggregates, fine->matrix.columns, NO_AGGREGATE);
    isolate_slivers(fine, couplings, job.aggregates);
    level_update_ghosts(fine, couplings->limits);
    *count = start_aggregates(fine, job, spare);

    for (int64_t joins = 0, stranded = 1;; joins++) {
        level_update_ghosts(fine, job.aggregates);
        if (stranded == 0 || joins == MOST_JOINS)
            break;
        global_index *earlier = job.aggregates;
        job.earlier = earlier;
        job.aggregates = spare;
        spare = earlier;
        stranded =
            level_sum(fine, run_join_nearest(context, over_items(fine->matrix.rows), &job).sums[0]);
    }
    context->device->wait(context);
    pool_drop(owner, spare);
    *aggregates = job.aggregates;
    return fine->is_spread ? agree(context) : context->status;
}
