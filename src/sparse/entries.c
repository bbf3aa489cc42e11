/* Matrices from coordinate entries: the pattern once, the values many times. */
#include "sparse/matrix.h"

#include "comm/collective.h"
#include "core/device.h"
#include "sparse/numbering.h"

static hlg_status build(hlg_matrix *matrix, int64_t local_rows, int64_t count, const int64_t *rows,
                        const int64_t *columns, pool *scratch)
{
    hlg_context *context = matrix->context;
    if (local_rows < 0)
        fail(context, HLG_BAD_INPUT, "the count of rows is negative");
    if (local_rows > INT32_MAX)
        fail(context, HLG_NO_MEMORY,
             "one rank's memory cannot index over 2^31 rows; use more ranks");
    int64_t *starts = TAKE(&matrix->memory, int64_t, context->ranks + 1);
    cell_list given = {count, 2, true, TAKE(scratch, local_index, 2 * count), NULL};
    TRY(agree(context));
    gather_starts(context, local_rows, starts);

    uint64_t size = (uint64_t)starts[context->ranks];
    node_numbering numbering = numbering_open(scratch, starts);
    for (int64_t i = 0; i < count && !failed(context); i++) {
        if ((uint64_t)rows[i] >= size || (uint64_t)columns[i] >= size)
            fail(context, HLG_BAD_INPUT,
                 "entry %" PRId64 " of rank %d, (%" PRId64 ", %" PRId64
                 "), is outside a matrix of %" PRIu64 " rows",
                 i, context->rank, rows[i], columns[i], size);
        given.nodes[2 * i] = number_node(&numbering, rows[i]);
        given.nodes[2 * i + 1] = number_node(&numbering, columns[i]);
    }
    cell_list expected;
    halo ghosts;
    TRY(numbering_close(&numbering, &matrix->memory, (cell_list *[]){&given}, 1, 1, &expected,
                        &ghosts));
    matrix_set_rows(matrix, starts, &ghosts);

    cell_list lists[] = {cells_to_device(scratch, given), cells_to_device(scratch, expected)};
    lists[0].places = TAKE_DEVICE(&matrix->memory, local_index, count);
    matrix->entries = (cell_list){.count = count, .places = lists[0].places};
    if (!context->device->is_host)
        matrix->given_values = TAKE_DEVICE(&matrix->memory, double, count);
    TRY(matrix_build_pattern(matrix, lists, COUNT_OF(lists)));
    pool_drop(&matrix->memory, expected.nodes);
    return HLG_OK;
}

hlg_status matrix_from_entries(hlg_context *context, int64_t local_rows, int64_t count,
                               const int64_t *rows, const int64_t *columns, hlg_matrix **matrix)
{
    phase outer = enter_phase(context, PHASE_PATTERN);
    pool scratch = pool_open(context);
    *matrix = matrix_open(context);
    if (*matrix && build(*matrix, local_rows, count, rows, columns, &scratch) != HLG_OK) {
        hlg_matrix_destroy(*matrix);
        *matrix = NULL;
    }
    pool_close(&scratch);
    enter_phase(context, outer);
    return context->status;
}

hlg_status hlg_matrix_create(hlg_context *context, int64_t local_rows, int64_t count,
                             const int64_t *rows, const int64_t *columns, hlg_matrix **matrix)
{
    CLEAR_RESULT(matrix);
    BEGIN_CALL(context, context, is_array(rows, count) && is_array(columns, count) && matrix);
    return matrix_from_entries(context, local_rows, count, rows, columns, matrix);
}

static hlg_status fill(hlg_matrix *matrix, const double *values, bool on_host)
{
    hlg_context *context = matrix->context;
    if (!matrix->entries.places)
        return fail(context, HLG_BAD_INPUT, "this matrix was not made from entries");
    phase outer = enter_phase(context, matrix->filled ? PHASE_REFILL : PHASE_FILL);
    if (on_host && matrix->given_values) {
        context->device->upload(context, matrix->given_values, values,
                                (size_t)matrix->entries.count * sizeof *values);
        values = matrix->given_values;
    }
    matrix_run_pass(matrix, PASS_SUM_ENTRIES,
                    (pass_arguments){.count = matrix->pattern.all_rows,
                                     .touching = matrix->touching,
                                     .entries = matrix->entries,
                                     .a = values,
                                     .out = matrix->values});
    matrix_sum_boundary(matrix, matrix->values, NULL);
    context->device->wait(context);
    matrix->filled = agree(context) == HLG_OK;
    matrix->solved = matrix->known_symmetric = false;
    enter_phase(context, outer);
    return context->status;
}

hlg_status matrix_fill_from_host(hlg_matrix *matrix, const double *values)
{
    return fill(matrix, values, true);
}

hlg_status hlg_matrix_fill(hlg_matrix *matrix, const double *values)
{
    BEGIN_CALL(matrix, matrix->context, is_array(values, matrix->entries.count));
    return matrix_fill_from_host(matrix, values);
}

hlg_status hlg_matrix_fill_device(hlg_matrix *matrix, const double *values)
{
    BEGIN_CALL(matrix, matrix->context, is_array(values, matrix->entries.count));
    return fill(matrix, values, false);
}

static hlg_status copy_free_part(const hlg_matrix *whole, const double *fixed, pool *scratch,
                                 hlg_matrix **part)
{
    hlg_context *context = whole->context;
    host_matrix copy;
    int64_t *numbers = TAKE(scratch, int64_t, whole->pattern.columns);
    double *rhs = TAKE(scratch, double, whole->pattern.rows);
    int64_t *rows = TAKE(scratch, int64_t, whole->pattern.nonzeros);
    int64_t *columns = TAKE(scratch, int64_t, whole->pattern.nonzeros);
    double *values = TAKE(scratch, double, whole->pattern.nonzeros);
    TRY(matrix_to_host(whole, scratch, &copy));

    int64_t kept = 0;
    for (int64_t row = 0; row < copy.pattern.rows; row++)
        if (is_free(fixed[row]))
            rhs[kept++] = copy.rhs[row];
    for (int64_t row = 0, next = sum_over_earlier_ranks(context, kept); row < copy.pattern.rows;
         row++)
        numbers[row] = is_free(fixed[row]) ? next++ : -1;
    TRY(halo_update_host(context, &whole->ghosts, numbers));

    int64_t count = 0;
    for (int64_t row = 0; row < copy.pattern.rows; row++)
        for (int64_t at = copy.pattern.offsets[row]; at < copy.pattern.offsets[row + 1]; at++) {
            rows[count] = numbers[row];
            columns[count] = numbers[copy.pattern.targets[at]];
            values[count] = copy.values[at];
            count += rows[count] >= 0 && columns[count] >= 0;
        }
    TRY(matrix_from_entries(context, kept, count, rows, columns, part));
    int64_t *ids = whole->ids ? TAKE(&(*part)->memory, int64_t, kept) : NULL;
    (*part)->ids = ids;
    for (int64_t row = 0; ids && row < copy.pattern.rows; row++)
        if (is_free(fixed[row]))
            *ids++ = whole->ids[row];
    TRY(matrix_fill_from_host(*part, values));
    return hlg_matrix_set_rhs(*part, rhs);
}

hlg_status matrix_without_fixed(const hlg_matrix *whole, const double *fixed, hlg_matrix **part)
{
    pool scratch = pool_open(whole->context);
    *part = NULL;
    hlg_status status = copy_free_part(whole, fixed, &scratch, part);
    pool_close(&scratch);
    return status;
}
