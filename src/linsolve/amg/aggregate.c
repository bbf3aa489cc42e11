/* Aggregates, and the prolongator that smooths them. */
#include "linsolve/amg/coarsen.h"

#include <math.h>

#include "comm/collective.h"
#include "core/context.h"
#include "core/device.h"

/* Weaker couplings than this share of a row's strongest are left out, so aggregates follow
 * anisotropy and stop at jumps. */
static const double STRONG_SHARE = 0.15;
/* A row whose couplings add up to less than this share of its diagonal is solved by the smoother
 * alone. */
static const double DOMINATED_SHARE = 0.25;

/* Smoothing a row joins all of its aggregates to each other, so a hub would make the next level
 * dense. */
enum { LONGEST_SMOOTHED = 256 };

/* Entries at or below this are strong. Only negative ones tie neighbours to the same value. */
static double strong_limit(const valued_rows *rows, int64_t row)
{
    double strongest = 0;
    double row_sum = 0;
    double pull = 0;
    for (int64_t at = rows->pattern.offsets[row]; at < rows->pattern.offsets[row + 1]; at++) {
        strongest = LESSER(strongest, rows->values[at]);
        pull -= LESSER(0.0, rows->values[at]);
        row_sum += rows->values[at];
    }
    return pull > 0 && pull >= DOMINATED_SHARE * (row_sum + pull) ? STRONG_SHARE * strongest
                                                                  : -INFINITY;
}

/* Makes an aggregate of a row and its strong neighbours on this rank, if there are any and all are
 * free. */
static bool start_aggregate(const valued_rows *rows, int64_t row, global_index *aggregates,
                            global_index number)
{
    const sparse_rows *pattern = &rows->pattern;
    double limit = strong_limit(rows, row);
    bool any = false;
    for (int64_t at = pattern->offsets[row]; at < pattern->offsets[row + 1]; at++) {
        if (rows->values[at] > limit || pattern->targets[at] >= pattern->rows)
            continue;
        if (aggregates[pattern->targets[at]] != NO_AGGREGATE)
            return false;
        any = true;
    }
    for (int64_t at = pattern->offsets[row]; any && at < pattern->offsets[row + 1]; at++)
        if (pattern->targets[at] == row ||
            (rows->values[at] <= limit && pattern->targets[at] < pattern->rows))
            aggregates[pattern->targets[at]] = number;
    return any;
}

/* The aggregate to which a row is most strongly tied, of those as they were founded. */
static global_index nearest_aggregate(const valued_rows *rows, int64_t row,
                                      const global_index *founded)
{
    double limit = strong_limit(rows, row);
    global_index nearest = NO_AGGREGATE;
    for (int64_t at = rows->pattern.offsets[row]; at < rows->pattern.offsets[row + 1]; at++)
        if (rows->values[at] <= limit && founded[rows->pattern.targets[at]] != NO_AGGREGATE) {
            limit = rows->values[at];
            nearest = founded[rows->pattern.targets[at]];
        }
    return nearest;
}

static hlg_status aggregate(const sparse_matrix *fine, const valued_rows *rows,
                            global_index *founded, global_index *aggregates, int64_t *count)
{
    hlg_context *context = fine->context;
    int64_t owned = rows->pattern.rows;
    int64_t own_count = 0;
    cpu_device.fill(context, founded, owned, NO_AGGREGATE);
    TRY(agree(context));
    for (int64_t row = 0; row < owned; row++)
        own_count += founded[row] == NO_AGGREGATE && start_aggregate(rows, row, founded, own_count);
    int64_t first = sum_over_earlier_ranks(context, own_count);
    *count = own_count;
    for (int64_t row = 0; first > 0 && row < owned; row++)
        founded[row] += founded[row] == NO_AGGREGATE ? 0 : first;
    TRY(attribute_update_ghosts(&fine->layout, founded));
#pragma omp parallel for num_threads(threads_for(context, owned))
    for (int64_t row = 0; row < owned; row++)
        aggregates[row] =
            founded[row] != NO_AGGREGATE ? founded[row] : nearest_aggregate(rows, row, founded);
    return attribute_update_ghosts(&fine->layout, aggregates);
}

hlg_status amg_aggregate(const sparse_matrix *fine, const valued_rows *rows,
                         global_index *aggregates, int64_t *count)
{
    pool scratch = pool_open(fine->context);
    hlg_status status = aggregate(fine, rows, TAKE(&scratch, global_index, rows->pattern.columns),
                                  aggregates, count);
    pool_close(&scratch);
    return status;
}

typedef struct smoothing {
    const valued_rows *rows;
    const local_index *labels;
} smoothing;

/* A step of Jacobi's iteration on the strong couplings, with the weak ones added to the diagonal.
 * The best step is 4/3 over the largest eigenvalue. The row's absolute sum overestimates that,
 * and 1.5 over it took a quarter fewer iterations. */
static void add_smoothed_row(const void *user, int64_t row, accumulator *sums, accumulator *unused)
{
    const smoothing *given = user;
    const valued_rows rows = *given->rows;
    bool is_hub = rows.pattern.offsets[row + 1] - rows.pattern.offsets[row] > LONGEST_SMOOTHED;
    double limit = is_hub ? -INFINITY : strong_limit(&rows, row);
    double pull = 0;
    double diagonal = 0;
    (void)unused;
    for (int64_t at = rows.pattern.offsets[row]; at < rows.pattern.offsets[row + 1]; at++) {
        pull -= rows.values[at] <= limit ? rows.values[at] : 0;
        diagonal += rows.values[at] <= limit ? 0 : rows.values[at];
    }
    diagonal = GREATER(diagonal, pull);
    double step = pull > 0 ? 1.5 / (diagonal + pull) : 0;
    accumulator own = *sums;
    if (given->labels[row] != NO_LOCAL_INDEX)
        accumulate(&own, given->labels[row], 1 - step * diagonal);
    for (int64_t at = rows.pattern.offsets[row]; at < rows.pattern.offsets[row + 1]; at++)
        if (rows.values[at] <= limit && given->labels[rows.pattern.targets[at]] != NO_LOCAL_INDEX)
            accumulate(&own, given->labels[rows.pattern.targets[at]], -step * rows.values[at]);
    sums->count = own.count;
}

valued_rows amg_smooth_aggregates(pool *owner, const valued_rows *rows, const local_index *labels,
                                  int64_t coarse_columns)
{
    return build_rows(owner, &(row_generator){.rows = rows->pattern.rows,
                                              .columns = coarse_columns,
                                              .add_row = add_smoothed_row,
                                              .user = &(smoothing){rows, labels}});
}
