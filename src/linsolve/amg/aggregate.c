/* Aggregation and the smoothed prolongator (Vanek, Mandel and Brezina, 1996).
 *
 * In a first pass, each row whose strong neighbours on its own rank are all still free starts an
 * aggregate with them. In a second, each remaining row joins the aggregate to which it is most
 * strongly coupled, on any rank. The tentative prolongator is 1 on each aggregate's rows, and one
 * damped Jacobi step smooths it. */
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

/* Returns the value at or below which an entry of the row is a strong coupling. Only negative
 * entries can be strong, because only they draw neighbours towards the same value. */
static double strong_limit(const valued_rows *rows, int64_t row)
{
    double strongest = 0;
    double row_sum = 0;
    double coupling_sum = 0;
    for (int64_t at = rows->pattern.offsets[row]; at < rows->pattern.offsets[row + 1]; at++) {
        strongest = LESSER(strongest, rows->values[at]);
        coupling_sum -= LESSER(0.0, rows->values[at]);
        row_sum += rows->values[at];
    }
    return coupling_sum > 0 && coupling_sum >= DOMINATED_SHARE * (row_sum + coupling_sum)
               ? STRONG_SHARE * strongest
               : -INFINITY;
}

/* Makes an aggregate of a row and its strong neighbours on this rank, if it has some and none is in
 * an aggregate yet. Returns whether it did. */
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

/* Returns the aggregate of the first pass to which a row is most strongly coupled. */
static global_index nearest_aggregate(const valued_rows *rows, int64_t row,
                                      const global_index *first_pass)
{
    double limit = strong_limit(rows, row);
    global_index nearest = NO_AGGREGATE;
    for (int64_t at = rows->pattern.offsets[row]; at < rows->pattern.offsets[row + 1]; at++)
        if (rows->values[at] <= limit && first_pass[rows->pattern.targets[at]] != NO_AGGREGATE) {
            limit = rows->values[at];
            nearest = first_pass[rows->pattern.targets[at]];
        }
    return nearest;
}

static hlg_status aggregate(const sparse_matrix *fine, const valued_rows *rows,
                            global_index *first_pass, global_index *aggregates, int64_t *count)
{
    hlg_context *context = fine->context;
    int64_t owned = rows->pattern.rows;
    int64_t own_count = 0;
    cpu_device.fill(context, first_pass, owned, NO_AGGREGATE);
    TRY(agree(context));
    for (int64_t row = 0; row < owned; row++)
        own_count +=
            first_pass[row] == NO_AGGREGATE && start_aggregate(rows, row, first_pass, own_count);
    int64_t first = sum_over_earlier_ranks(context, own_count);
    *count = own_count;
    for (int64_t row = 0; first > 0 && row < owned; row++)
        first_pass[row] += first_pass[row] == NO_AGGREGATE ? 0 : first;
    TRY(attribute_update_ghosts(&fine->layout, first_pass));
#pragma omp parallel for num_threads(threads_for(context, owned))
    for (int64_t row = 0; row < owned; row++)
        aggregates[row] = first_pass[row] != NO_AGGREGATE
                              ? first_pass[row]
                              : nearest_aggregate(rows, row, first_pass);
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

/* One row of P: a Jacobi step on the strong couplings, with the weak ones added to the diagonal.
 * The best damping is 4/3 over the largest eigenvalue. The row's absolute sum overestimates that
 * eigenvalue, so 1.5 is used instead of 4/3, which saves a quarter of the iterations. */
static void add_smoothed_row(const void *user, int64_t row, accumulator *sums, accumulator *unused)
{
    const smoothing *given = user;
    const valued_rows rows = *given->rows;
    bool is_hub = rows.pattern.offsets[row + 1] - rows.pattern.offsets[row] > LONGEST_SMOOTHED;
    double limit = is_hub ? -INFINITY : strong_limit(&rows, row);
    double coupling_sum = 0;
    double diagonal = 0;
    (void)unused;
    for (int64_t at = rows.pattern.offsets[row]; at < rows.pattern.offsets[row + 1]; at++) {
        coupling_sum -= rows.values[at] <= limit ? rows.values[at] : 0;
        diagonal += rows.values[at] <= limit ? 0 : rows.values[at];
    }
    diagonal = GREATER(diagonal, coupling_sum);
    double step = coupling_sum > 0 ? 1.5 / (diagonal + coupling_sum) : 0;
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
