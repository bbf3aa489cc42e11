/* Aggregation (Vanek, Mandel and Brezina, 1996).
 *
 * First, each row whose strong neighbours on its own rank are all still free starts an aggregate
 * with them. Then each remaining row joins the aggregate to which it is most strongly coupled, on
 * any rank. strength_math.h says which couplings are strong.
 *
 * The CPU tries the roots in order, which packs the aggregates tightly. On a GPU all possible roots
 * claim their neighbours at once, with hashed priorities, and those that get all of them win: a
 * distance-2 independent set by Luby's method. That leaves wider gaps, in which a second phase
 * starts smaller aggregates (Kelley and Rajamanickam, 2022). */
#include "linsolve/amg/coarsen.h"

#include "comm/collective.h"

enum { MOST_JOINS = 3 };

static void choose_roots_in_order(const aggregation job)
{
    for (int64_t row = 0; row < job.matrix.rows; row++) {
        if (!may_be_root(&job, row))
            continue;
        job.aggregates[row] = row;
        for (int64_t at = job.matrix.offsets[row]; at < job.matrix.offsets[row + 1]; at++)
            if (is_mutually_strong(&job, row, at))
                job.aggregates[job.matrix.targets[at]] = row;
    }
}

/* `claims` is scratch. */
static void choose_roots_at_once(hlg_context *context, aggregation job, int64_t *claims)
{
    pass_range rows = over_items(job.matrix.rows);
    job.claims = claims;
    context->device->fill(context, claims, rows.end, INT64_MAX);
    for (; job.round < CLAIMING_ROUNDS; job.round++) {
        if (run_claim_neighbours(context, rows, &job).sums[0] > 0)
            run_take_claimed(context, rows, &job);
        else if (job.from_leftovers)
            return;
        else
            job.from_leftovers = true;
    }
}

hlg_status amg_aggregate(amg_level *fine, const strength *couplings, pool *owner, aggregation *job,
                         int64_t *count)
{
    hlg_context *context = owner->context;
    pass_range rows = over_items(fine->matrix.rows);
    *job = (aggregation){.matrix = fine->matrix, .limits = couplings->limits};
    job->aggregates = TAKE_DEVICE(owner, global_index, fine->matrix.columns);
    global_index *spare = TAKE_DEVICE(owner, global_index, fine->matrix.columns);
    job->roots = selection_take(owner, rows.end);
    context->device->fill(context, job->aggregates, rows.end, NO_AGGREGATE);
    if (!context->device->is_host)
        choose_roots_at_once(context, *job, spare);
    else if (!failed(context))
        choose_roots_in_order(*job);
    run_select_root(context, selecting(context, &job->roots, rows), job);
    *count = selection_count(context, &job->roots);
    if (fine->is_spread) {
        TRY(agree(context));
        job->first = sum_over_earlier_ranks(context, *count);
    }
    run_number_aggregate(context, rows, job);

    for (int64_t joins = 0, stranded = 1;; joins++) {
        if (fine->is_spread)
            halo_update(&fine->link, job->aggregates);
        if (stranded == 0 || joins == MOST_JOINS)
            break;
        global_index *earlier = job->aggregates;
        job->earlier = earlier;
        job->aggregates = spare;
        spare = earlier;
        stranded = run_join_nearest(context, rows, job).sums[0];
        context->device->wait(context);
        stranded = level_sum(fine, stranded);
    }
    context->device->wait(context);
    pool_drop(owner, spare);
    job->earlier = NULL;
    return fine->is_spread ? agree(context) : context->status;
}
