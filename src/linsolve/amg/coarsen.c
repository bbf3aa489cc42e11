/* The Galerkin product P^T A P, which is the next level's matrix.
 *
 * Each rank fetches the rows of P for its ghosts, and forms the terms of P^T A P that come from its
 * own rows of A. It sends the terms in other ranks' coarse rows to their owners. Until the coarse
 * halo is known, a coarse row goes by a local label: the owned rows come first, and the others
 * follow in the order in which they appear. */
#include "linsolve/amg/coarsen.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/context.h"
#include "layout/numbering.h"

/* With fewer rows a rank spends more on messages than on products, so the level moves to fewer
 * ranks. */
enum { LEAST_ROWS_PER_RANK = 512 };

typedef struct galerkin {
    const sparse_matrix *fine;
    pool *scratch;
    valued_rows matrix, prolongator, restrictor;
    valued_rows ghost_prolongator; /* The rows of the fine ghosts. */
    valued_rows received;          /* Other ranks' terms of the owned coarse rows. */
    int64_t *starts;               /* [ranks + 1] of the coarse rows. */
    node_numbering labels;         /* Of the coarse rows. */
    list receive_buffer;           /* Of triplet. */
} galerkin;

static int64_t label_count(const galerkin *job)
{
    return job->labels.owned + job->labels.ghosts.count;
}

static void keep_triplets(void *user, void *records, int64_t count)
{
    galerkin *job = user;
    list_append(job->scratch, &job->receive_buffer, records, count, sizeof(triplet));
}

static void post_row(record_exchange *exchange, int rank, global_index row, const valued_rows *from,
                     int64_t nth)
{
    const galerkin *job = exchange->user;
    for (int64_t at = from->pattern.offsets[nth]; at < from->pattern.offsets[nth + 1]; at++)
        *(triplet *)record_exchange_post(exchange, rank) = (triplet){
            row, numbered_node(&job->labels, from->pattern.targets[at]), from->values[at]};
}

/* Turns the received triplets into CSR rows. Their row numbers must already be local. */
static valued_rows rows_from_received(galerkin *job, int64_t rows)
{
    triplet *given = job->receive_buffer.items;
    for (int64_t i = 0; i < job->receive_buffer.count; i++)
        given[i].column = number_node(&job->labels, given[i].column);
    valued_rows made = rows_from_triplets(job->scratch, &job->receive_buffer, rows);
    job->receive_buffer.count = 0;
    return made;
}

/* Collective. Sends the rows of P to the ranks that have them as ghosts. */
static hlg_status fetch_ghost_prolongator(galerkin *job)
{
    const sparse_matrix *fine = job->fine;
    hlg_context *context = fine->context;
    const halo *plan = &fine->layout.halo;
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(triplet), keep_triplets, job));
    for (int rank = 0; rank < context->ranks; rank++)
        for (int64_t i = plan->boundary_starts[rank]; i < plan->boundary_starts[rank + 1]; i++)
            post_row(&exchange, rank, fine->layout.starts[context->rank] + plan->boundary[i],
                     &job->prolongator, plan->boundary[i]);
    TRY(record_exchange_close(&exchange));
    triplet *given = job->receive_buffer.items;
    for (int64_t i = 0; i < job->receive_buffer.count; i++)
        given[i].row = layout_local_index(&fine->layout, given[i].row) - plan->owned;
    job->ghost_prolongator = rows_from_received(job, plan->ghosts);
    return HLG_OK;
}

/* A row of P^T A is formed first, so that the larger AP is never stored. */
static void add_coarse_row(const void *user, int64_t row, accumulator *sums, accumulator *fine)
{
    const galerkin *job = user;
    const sparse_rows *restrictor = &job->restrictor.pattern;
    int64_t owned = job->matrix.pattern.rows;
    for (int64_t at = restrictor->offsets[row]; at < restrictor->offsets[row + 1]; at++)
        accumulate_row(fine, &job->matrix, restrictor->targets[at], job->restrictor.values[at]);
    for (int64_t i = 0; i < fine->count; i++) {
        local_index column = fine->columns[i];
        double factor = take_sum(fine, column);
        if (factor != 0)
            accumulate_row(sums, column < owned ? &job->prolongator : &job->ghost_prolongator,
                           column < owned ? column : column - owned, factor);
    }
    fine->count = 0;
    if (row < job->labels.owned)
        accumulate_row(sums, &job->received, row, 1);
}

static valued_rows build_galerkin_rows(galerkin *job, pool *owner, int64_t first, int64_t rows)
{
    return build_rows(owner, &(row_generator){first, rows, label_count(job),
                                              job->matrix.pattern.columns, add_coarse_row, job});
}

/* Collective. Forms this rank's terms in other ranks' coarse rows, and sends them there. */
static hlg_status send_foreign_rows(galerkin *job)
{
    hlg_context *context = job->fine->context;
    int64_t count = job->restrictor.pattern.rows - job->labels.owned;
    valued_rows foreign = count > 0
                              ? build_galerkin_rows(job, job->scratch, job->labels.owned, count)
                              : (valued_rows){0};
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(triplet), keep_triplets, job));
    for (int64_t nth = 0; nth < count; nth++) {
        global_index row = job->labels.ghosts.keys[nth];
        post_row(&exchange, range_holding(job->labels.starts, context->ranks, row), row, &foreign,
                 nth);
    }
    TRY(record_exchange_close(&exchange));
    triplet *given = job->receive_buffer.items;
    for (int64_t i = 0; i < job->receive_buffer.count; i++)
        given[i].row -= job->labels.first;
    job->received = rows_from_received(job, job->labels.owned);
    return HLG_OK;
}

/* Turns labels into the coarse matrix's columns, with the ghosts last in each row. */
static void relabel(valued_rows *rows, int64_t owned, const local_index *ghost_columns)
{
    local_index *targets = rows->pattern.targets;
    for (int64_t row = 0; row < rows->pattern.rows; row++)
        for (int64_t end = rows->pattern.offsets[row + 1], at = end - 1;
             at >= rows->pattern.offsets[row]; at--) {
            if (targets[at] < owned)
                continue;
            local_index column = ghost_columns[targets[at] - owned];
            double value = rows->values[at];
            targets[at] = targets[--end];
            rows->values[at] = rows->values[end];
            targets[end] = column;
            rows->values[end] = value;
        }
}

/* Collective. Forms the owned coarse rows, builds their halo, and moves them to the device. */
static hlg_status build_coarse_matrix(galerkin *job, pool *owner, sparse_matrix *coarse)
{
    hlg_context *context = coarse->context;
    valued_rows rows = build_galerkin_rows(job, &coarse->memory, 0, job->labels.owned);
    int64_t count = job->labels.ghosts.count;
    const local_index *columns = intern_sort_ghosts(&job->labels.ghosts, job->labels.owned);
    TRY(agree(context));
    if (count > 0) {
        relabel(&rows, job->labels.owned, columns);
        relabel(&job->prolongator, job->labels.owned, columns);
        job->prolongator.pattern.columns = job->labels.owned + count;
        drop_rows(owner, &job->restrictor);
        job->restrictor = transpose_rows(owner, &job->prolongator);
    }
    vertex_layout layout = layout_open(context);
    layout_set_ranges(&layout, job->starts);
    TRY(halo_build(&coarse->memory, job->labels.starts, job->labels.ghosts.keys, count,
                   &layout.halo));
    rows = move_rows_to_device(&coarse->memory, &rows);
    coarse->pattern = rows.pattern;
    coarse->values = rows.values;
    coarse->filled = true;
    matrix_set_rows(coarse, &layout);
    layout_assert_valid(&layout, coarse->size);
    coarse->rhs = TAKE_DEVICE_ZEROED(&coarse->memory, double, coarse->pattern.columns);
    return matrix_plan_rhs_sum(coarse);
}

/* Collective. Fills starts[ranks + 1]. Each rank keeps the rows of its own aggregates, unless the
 * level is too small for all ranks; then the first few ranks share it evenly. */
static void partition_coarse_rows(hlg_context *context, int64_t total, int64_t own_aggregates,
                                  int64_t *starts)
{
    int64_t holders = GREATER(total / LEAST_ROWS_PER_RANK, 1);
    gather_starts(context, own_aggregates, starts);
    for (int rank = 0; holders < context->ranks && rank <= context->ranks; rank++)
        starts[rank] = even_start(total, LESSER(rank, (int)holders), (int)holders);
}

static hlg_status coarsen_level(galerkin *job, pool *owner, coarsening *result)
{
    hlg_context *context = owner->context;
    host_matrix copy;
    TRY(matrix_to_host(job->fine, job->scratch, &copy));
    job->matrix = (valued_rows){copy.pattern, (double *)copy.values};
    int64_t columns = copy.pattern.columns;
    int64_t own_aggregates = 0;
    global_index *aggregates = TAKE(job->scratch, global_index, columns);
    TRY(amg_aggregate(job->fine, &job->matrix, aggregates, &own_aggregates));
    int64_t total = sum_over_ranks(context, own_aggregates);
    result->coarse = total > 0 ? matrix_open(context) : NULL;
    if (!result->coarse)
        return context->status;

    int64_t *starts = job->starts = TAKE(&result->coarse->memory, int64_t, context->ranks + 1);
    local_index *labels = TAKE(job->scratch, local_index, columns);
    TRY(agree(context));
    partition_coarse_rows(context, total, own_aggregates, starts);
    job->labels = numbering_open(job->scratch, starts);
    for (int64_t column = 0; column < columns; column++)
        labels[column] = aggregates[column] == NO_AGGREGATE
                             ? NO_LOCAL_INDEX
                             : number_node(&job->labels, aggregates[column]);
    pool_drop(job->scratch, aggregates);
    job->prolongator = amg_smooth_aggregates(owner, &job->matrix, labels, label_count(job));
    job->restrictor = transpose_rows(owner, &job->prolongator);
    TRY(fetch_ghost_prolongator(job));
    TRY(send_foreign_rows(job));
    TRY(build_coarse_matrix(job, owner, result->coarse));
    result->prolongator = job->prolongator;
    result->restrictor = job->restrictor;
    return HLG_OK;
}

hlg_status amg_coarsen(const sparse_matrix *fine, pool *owner, coarsening *result)
{
    pool scratch = pool_open(fine->context);
    galerkin job = {.fine = fine, .scratch = &scratch};
    *result = (coarsening){0};
    hlg_status status = coarsen_level(&job, owner, result);
    pool_close(&scratch);
    return status;
}
