/* A matrix's pattern, the exchange of its boundary rows, and products with it. */
#include "sparse/matrix.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "core/device.h"

sparse_matrix *matrix_open(hlg_context *context)
{
    sparse_matrix *matrix = take_handle(context, sizeof *matrix);
    if (matrix) {
        matrix->context = context;
        matrix->kernels = context->backend->sparse;
        matrix->memory = pool_open(context);
    }
    return matrix;
}

void matrix_set_rows(sparse_matrix *matrix, const vertex_layout *layout)
{
    matrix->layout = *layout;
    matrix->size = layout->starts[matrix->context->ranks];
    matrix->pattern.rows = matrix->pattern.all_rows = layout->halo.owned;
    matrix->pattern.columns = layout->halo.owned + layout->halo.ghosts;
}

hlg_status matrix_set_rhs(sparse_matrix *matrix, const double *values)
{
    hlg_context *context = matrix->context;
    context->device->upload(context, matrix->rhs, values,
                            (size_t)matrix->pattern.rows * sizeof *values);
    context->device->wait(context);
    matrix->has_rhs = agree(context) == HLG_OK;
    matrix->version++;
    return context->status;
}

void matrix_assert_valid(const sparse_matrix *matrix)
{
    hlg_context *context = matrix->context;
    const sparse_rows *pattern = &matrix->pattern;
    if (!should_assert(context))
        return;
    layout_assert_valid(&matrix->layout, matrix->size);
    ASSERT(context, pattern->all_rows == pattern->rows || pattern->all_rows == pattern->columns);
    if (!context->device->is_host)
        return;
    assert_starts(context, pattern->offsets, pattern->all_rows, pattern->all_nonzeros);
    ASSERT(context, pattern->offsets[pattern->rows] == pattern->nonzeros);
    for (int64_t row = 0; row < pattern->all_rows; row++)
        for (int64_t at = pattern->offsets[row]; at < pattern->offsets[row + 1]; at++) {
            ASSERT(context, pattern->targets[at] < pattern->columns);
            ASSERT(context,
                   at == pattern->offsets[row] || pattern->targets[at - 1] < pattern->targets[at]);
        }
}

void matrix_destroy(sparse_matrix *matrix)
{
    if (!matrix)
        return;
    for (size_t i = 0; i < COUNT_OF(matrix->products); i++)
        if (matrix->products[i].state)
            matrix->kernels->close_product(matrix->products[i].state);
    pool_close(&matrix->memory);
    free(matrix);
}

void matrix_run_pass(const sparse_matrix *matrix, item_pass pass, pass_arguments given)
{
    given.pattern = matrix->pattern;
    matrix->kernels->run_pass(matrix->context, pass, &given);
}

void matrix_combine(const sparse_matrix *matrix, double *out, double alpha, const double *a,
                    double beta, const double *b)
{
    matrix_run_pass(matrix, PASS_COMBINE,
                    (pass_arguments){.count = matrix->pattern.rows,
                                     .a = a,
                                     .b = b,
                                     .alpha = alpha,
                                     .beta = beta,
                                     .out = out});
}

static void open_boundary_sum(sparse_matrix *matrix, boundary_sum *sum, const int64_t *send_starts)
{
    int ranks = matrix->context->ranks;
    sum->receive_buffer = TAKE_DEVICE(&matrix->memory, double, sum->starts[ranks]);
    sum->positions = TAKE_DEVICE(&matrix->memory, int64_t, sum->starts[ranks]);
    sum->plan = exchange_open_device(&matrix->memory, (size_t)send_starts[ranks] * sizeof(double),
                                     (size_t)sum->starts[ranks] * sizeof(double));
    if (failed(matrix->context))
        return;
    extents_from_starts(sum->plan.sends, send_starts, ranks, sizeof(double));
    extents_from_starts(sum->plan.receives, sum->starts, ranks, sizeof(double));
}

static hlg_status plan_rhs_sum(sparse_matrix *matrix)
{
    hlg_context *context = matrix->context;
    int64_t boundary = matrix->layout.halo.boundary_starts[context->ranks];
    pool scratch = pool_open(context);
    int64_t *rows = TAKE(&scratch, int64_t, boundary);
    for (int64_t i = 0; rows && i < boundary; i++)
        rows[i] = matrix->layout.halo.boundary[i];
    matrix->rhs_sum.starts = matrix->layout.halo.boundary_starts;
    open_boundary_sum(matrix, &matrix->rhs_sum, matrix->layout.halo.ghost_starts);
    context->device->upload(context, matrix->rhs_sum.positions, rows,
                            (size_t)boundary * sizeof *rows);
    context->device->wait(context);
    pool_close(&scratch);
    return agree(context);
}

/* Lists the entries of the ghost rows as global (row, column) pairs. Sets send_starts[ranks + 1] to
 * where the entries for each rank begin. */
static global_index *list_ghost_entries(const sparse_matrix *matrix, pool *scratch,
                                        int64_t *send_starts)
{
    const sparse_rows *pattern = &matrix->pattern;
    int64_t ghosts = matrix->layout.halo.ghosts;
    int64_t count = pattern->all_nonzeros - pattern->nonzeros;
    const int64_t *offsets =
        pool_to_host(scratch, pattern->offsets + pattern->rows, ghosts + 1, sizeof *offsets);
    const local_index *targets =
        pool_to_host(scratch, pattern->targets + pattern->nonzeros, count, sizeof *targets);
    global_index *entries = TAKE(scratch, global_index, 2 * count);
    if (!entries)
        return NULL;
    for (int rank = 0; rank <= matrix->context->ranks; rank++)
        send_starts[rank] = offsets[matrix->layout.halo.ghost_starts[rank]] - pattern->nonzeros;
    for (int64_t ghost = 0, at = 0; ghost < ghosts; ghost++)
        for (; at < offsets[ghost + 1] - pattern->nonzeros; at++) {
            entries[2 * at] =
                layout_global_index(&matrix->layout, (local_index)(pattern->rows + ghost));
            entries[2 * at + 1] = layout_global_index(&matrix->layout, targets[at]);
        }
    return entries;
}

/* Collective. Owners look up, this once, where each value of another rank's ghost rows belongs. */
static hlg_status plan_boundary(sparse_matrix *matrix, pool *scratch)
{
    hlg_context *context = matrix->context;
    int ranks = context->ranks;
    boundary_sum *sum = &matrix->value_sum;
    sum->starts = TAKE(&matrix->memory, int64_t, ranks + 1);
    int64_t *send_starts = TAKE(scratch, int64_t, ranks + 1);
    TRY(agree(context));
    const global_index *sent = list_ghost_entries(matrix, scratch, send_starts);
    TRY(agree(context));
    transpose_starts(context, send_starts, sum->starts);

    int64_t count = sum->starts[ranks];
    global_index *received = TAKE(scratch, global_index, 2 * count);
    local_index *entries = TAKE(scratch, local_index, 2 * count);
    exchange_plan plan = exchange_open(scratch);
    TRY(agree(context));
    extents_from_starts(plan.sends, send_starts, ranks, 2 * sizeof(global_index));
    extents_from_starts(plan.receives, sum->starts, ranks, 2 * sizeof(global_index));
    exchange_host(context, &plan, sent, received);
    for (int64_t i = 0; i < 2 * count; i++)
        entries[i] = layout_local_index(&matrix->layout, received[i]);

    open_boundary_sum(matrix, sum, send_starts);
    pass_arguments locating = {.count = count, .positions = sum->positions};
    locating.entries.nodes = pool_to_device(scratch, entries, 2 * count, sizeof *entries);
    matrix_run_pass(matrix, PASS_LOCATE, locating);
    return plan_rhs_sum(matrix);
}

hlg_status matrix_take_values(sparse_matrix *matrix)
{
    matrix->values = TAKE_DEVICE(&matrix->memory, double, matrix->pattern.all_nonzeros);
    matrix->rhs = TAKE_DEVICE(&matrix->memory, double, matrix->pattern.all_rows);
    matrix->nonzeros = sum_over_ranks(matrix->context, matrix->pattern.nonzeros);
    matrix_assert_valid(matrix);
    return agree(matrix->context);
}

hlg_status matrix_build_pattern(sparse_matrix *matrix, const cell_list *lists, int count)
{
    matrix->pattern.all_rows = matrix->pattern.columns;
    matrix->kernels->build_pattern(&matrix->memory, lists, count, &matrix->pattern,
                                   &matrix->incidence);
    TRY(matrix_take_values(matrix));
    pool scratch = pool_open(matrix->context);
    hlg_status status = matrix->context->ranks > 1 ? plan_boundary(matrix, &scratch) : HLG_OK;
    pool_close(&scratch);
    return status;
}

/* Collective. Sends the ghost rows of an array, which follow its first `owned` values, and adds
 * those received. It adds one sender's values at a time, so that no two threads write to the same
 * value, and the order of each sum is fixed. */
static void add_ghost_rows(sparse_matrix *matrix, boundary_sum *sum, double *array, int64_t owned)
{
    hlg_context *context = matrix->context;
    exchange_device(context, &sum->plan, array + owned, sum->receive_buffer);
    for (int rank = 0; rank < context->ranks; rank++)
        matrix_run_pass(matrix, PASS_ADD_AT,
                        (pass_arguments){.count = sum->starts[rank + 1] - sum->starts[rank],
                                         .positions = sum->positions + sum->starts[rank],
                                         .a = sum->receive_buffer + sum->starts[rank],
                                         .out = array});
}

void matrix_sum_rhs(sparse_matrix *matrix, double *rhs)
{
    if (matrix->rhs_sum.starts)
        add_ghost_rows(matrix, &matrix->rhs_sum, rhs, matrix->pattern.rows);
}

void matrix_sum_boundary(sparse_matrix *matrix, double *values, double *rhs)
{
    if (!matrix->value_sum.starts)
        return;
    add_ghost_rows(matrix, &matrix->value_sum, values, matrix->pattern.nonzeros);
    if (rhs)
        matrix_sum_rhs(matrix, rhs);
}

hlg_status matrix_open_products(sparse_matrix *matrix, const double *other)
{
    hlg_context *context = matrix->context;
    pool *memory = &matrix->memory;
    if (!matrix->products_are_open) {
        int64_t ghosts = matrix->layout.halo.ghosts;
        matrix->link = halo_link_open(memory, &matrix->layout.halo);
        matrix->ghost_values = TAKE_DEVICE(memory, double, ghosts);
        local_index *rows = TAKE_DEVICE(memory, local_index, ghosts > 0 ? matrix->pattern.rows : 0);
        matrix->boundary_rows.nodes = rows;
        if (ghosts > 0)
            matrix->boundary_rows.count =
                matrix->kernels->list_boundary_rows(context, &matrix->pattern, rows);
    }
    const double *wanted[] = {matrix->values, other};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (wanted[i] && !matrix->products[i].state)
            matrix->products[i] = (matrix_product){
                wanted[i], matrix->kernels->open_product(memory, &matrix->pattern, wanted[i]),
                matrix->kernels->multiply};
    matrix->products_are_open = agree(context) == HLG_OK;
    return context->status;
}

/* The ghosts' values travel while the whole matrix is multiplied with zeros in their place. The few
 * rows that have ghost columns are corrected afterwards. */
void matrix_multiply(sparse_matrix *matrix, const matrix_product *product, const double *x,
                     double *y)
{
    bool shared = matrix->context->ranks > 1;
    if (shared)
        halo_begin(&matrix->link, x, matrix->ghost_values);
    product->multiply(product->state, x, y);
    if (!shared)
        return;
    halo_end(&matrix->link);
    matrix_run_pass(matrix, PASS_ADD_GHOSTS,
                    (pass_arguments){.count = matrix->boundary_rows.count,
                                     .entries = matrix->boundary_rows,
                                     .a = product->values,
                                     .b = matrix->ghost_values,
                                     .out = y});
}

void matrix_fetch_ghosts(sparse_matrix *matrix, const double *x)
{
    if (matrix->context->ranks == 1)
        return;
    halo_begin(&matrix->link, x, matrix->ghost_values);
    halo_end(&matrix->link);
}
