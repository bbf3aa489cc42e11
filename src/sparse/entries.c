#include "sparse/entries.h"

#include "comm/collective.h"
#include "core/device.h"
#include "layout/numbering.h"
#include "sparse/csr_math.h"
#include "sparse/host_matrix.h"

const input_footprint MATRIX_FOOTPRINT = {.kept = {.ghost = 8},
                                          .loading = {.ghost = 64, .line = 36}};

/* Collective. Sets *layout's ranges. */
static hlg_status lay_out_rows(sparse_matrix *matrix, int64_t local_rows, vertex_layout *layout)
{
    hlg_context *context = matrix->context;
    if (local_rows < 0)
        fail(context, HLG_BAD_INPUT, "the count of rows is negative");
    if (local_rows > INT32_MAX)
        fail(context, HLG_NO_MEMORY,
             "one rank's memory cannot index over 2^31 rows; use more ranks");
    int64_t *starts = TAKE(&matrix->memory, int64_t, context->ranks + 1);
    TRY(agree(context));
    gather_starts(context, local_rows, starts);
    *layout = layout_open(context);
    layout_set_ranges(layout, starts);
    return HLG_OK;
}

/* Collective. The nodes of lists[count] are on the device, and the first list is the caller's. */
static hlg_status build_from_lists(sparse_matrix *matrix, const vertex_layout *layout,
                                   cell_list *lists, int count)
{
    matrix_set_rows(matrix, layout);
    lists[0].places = TAKE_DEVICE(&matrix->memory, local_index, lists[0].count);
    matrix->entries = (cell_list){.count = lists[0].count, .places = lists[0].places};
    return matrix_build_pattern(matrix, lists, count);
}

static hlg_status build(sparse_matrix *matrix, int64_t local_rows, int64_t count,
                        const int64_t *rows, const int64_t *columns, pool *scratch)
{
    hlg_context *context = matrix->context;
    cell_list given = {count, 2, true, TAKE(scratch, local_index, 2 * count), NULL};
    vertex_layout layout;
    TRY(lay_out_rows(matrix, local_rows, &layout));
    int64_t *starts = layout.starts;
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
    TRY(numbering_close(&numbering, &matrix->memory, (cell_list *[]){&given}, 1, 1, &expected,
                        &layout.halo));
    cell_list lists[] = {cells_to_device(scratch, given), cells_to_device(scratch, expected)};
    if (!context->device->is_host)
        matrix->given_values = TAKE_DEVICE(&matrix->memory, double, count);
    TRY(build_from_lists(matrix, &layout, lists, COUNT_OF(lists)));
    pool_drop(&matrix->memory, expected.nodes);
    return HLG_OK;
}

static hlg_status build_from_csr(sparse_matrix *matrix, csr_job job, pool *scratch)
{
    hlg_context *context = matrix->context;
    vertex_layout layout;
    TRY(lay_out_rows(matrix, job.rows, &layout));
    job.map = map_of_range(context, layout.starts);
    job.offsets = TAKE_DEVICE(scratch, int64_t, job.rows + 1);
    tally offsets = run_read_offset(context, over_items(job.rows + 1), &job);
    int64_t count = offsets.sums[0];
    if (offsets.minima[0] <= job.rows)
        fail(context, HLG_BAD_INPUT,
             "offset %" PRId64 " of rank %d is wrong: offsets start at 0 and never fall",
             offsets.minima[0], context->rank);
    else if (count > 0 && !job.given_columns)
        fail(context, HLG_BAD_INPUT, "rank %d has entries, but gives no columns", context->rank);
    job.columns = TAKE_DEVICE(scratch, global_index, count);
    int64_t outside = run_read_column(context, over_items(count), &job).minima[0];
    if (outside < count)
        fail(context, HLG_BAD_INPUT,
             "entry %" PRId64 " of rank %d has column %" PRId64 ", outside a matrix of %" PRId64
             " rows",
             outside, context->rank, download_word(context, job.columns + outside), job.map.total);
    TRY(agree(context));
    map_add_ghosts(scratch, &job.map, (index_array){.wide = job.columns}, count);
    job.entries = TAKE_DEVICE(scratch, local_index, 2 * count);
    run_list_entry(context, over_entries(job.offsets, job.rows, count), &job);
    pool_drop(scratch, job.columns);
    TRY(halo_build_from_map(&matrix->memory, layout.starts, &job.map, &layout.halo));
    return build_from_lists(matrix, &layout, &(cell_list){count, 2, true, job.entries, NULL}, 1);
}

static hlg_status finish_pattern(hlg_context *context, sparse_matrix **matrix, pool *scratch,
                                 phase outer)
{
    if (failed(context)) {
        matrix_destroy(*matrix);
        *matrix = NULL;
    }
    pool_close(scratch);
    enter_phase(context, outer);
    return context->status;
}

hlg_status matrix_from_entries(hlg_context *context, int64_t local_rows, int64_t count,
                               const int64_t *rows, const int64_t *columns, sparse_matrix **matrix)
{
    phase outer = enter_phase(context, PHASE_PATTERN);
    pool scratch = pool_open(context);
    *matrix = matrix_open(context);
    if (*matrix)
        build(*matrix, local_rows, count, rows, columns, &scratch);
    return finish_pattern(context, matrix, &scratch, outer);
}

hlg_status matrix_from_csr(hlg_context *context, int64_t local_rows, int index_bytes,
                           const void *offsets, const void *columns, sparse_matrix **matrix)
{
    phase outer = enter_phase(context, PHASE_PATTERN);
    pool scratch = pool_open(context);
    *matrix = matrix_open(context);
    if (*matrix)
        build_from_csr(*matrix, (csr_job){offsets, columns, index_bytes, .rows = local_rows},
                       &scratch);
    return finish_pattern(context, matrix, &scratch, outer);
}

hlg_status matrix_name_columns(sparse_matrix *matrix)
{
    hlg_context *context = matrix->context;
    if (matrix->global_columns)
        return HLG_OK;
    pool scratch = pool_open(context);
    csr_job job = {.map = halo_to_map(&scratch, matrix->layout.starts, &matrix->layout.halo)};
    job.columns = TAKE_DEVICE(&matrix->memory, global_index, matrix->pattern.columns);
    run_name_column(context, over_items(matrix->pattern.columns), &job);
    context->device->wait(context);
    pool_close(&scratch);
    TRY(agree(context));
    matrix->global_columns = job.columns;
    return HLG_OK;
}

hlg_status matrix_fill_entries(sparse_matrix *matrix, const double *values, bool on_host)
{
    hlg_context *context = matrix->context;
    if (!matrix->entries.places)
        return fail(context, HLG_BAD_INPUT, "this matrix was not made from entries");
    phase outer = enter_phase(context, matrix->filled ? PHASE_REFILL : PHASE_FILL);
    if (on_host && !context->device->is_host) {
        if (!matrix->given_values)
            matrix->given_values = TAKE_DEVICE(&matrix->memory, double, matrix->entries.count);
        context->device->upload(context, matrix->given_values, values,
                                (size_t)matrix->entries.count * sizeof *values);
        values = matrix->given_values;
    }
    matrix_run_pass(matrix, PASS_SUM_ENTRIES,
                    (pass_arguments){.count = matrix->pattern.all_rows,
                                     .incidence = matrix->incidence,
                                     .entries = matrix->entries,
                                     .a = values,
                                     .out = matrix->values});
    matrix_sum_boundary(matrix, matrix->values, NULL);
    context->device->wait(context);
    matrix->filled = agree(context) == HLG_OK;
    matrix->known_symmetric = false;
    matrix->version++;
    enter_phase(context, outer);
    return context->status;
}

static hlg_status copy_free_part(const sparse_matrix *whole, const double *fixed, pool *scratch,
                                 sparse_matrix **part)
{
    hlg_context *context = whole->context;
    host_matrix copy;
    int64_t *numbers = TAKE(scratch, int64_t, whole->pattern.columns);
    double *rhs = TAKE(scratch, double, whole->pattern.rows);
    int64_t *rows = TAKE(scratch, int64_t, whole->pattern.nonzeros);
    int64_t *columns = TAKE(scratch, int64_t, whole->pattern.nonzeros);
    double *values = TAKE(scratch, double, whole->pattern.nonzeros);
    fixed = pool_to_host(scratch, fixed, whole->pattern.rows, sizeof *fixed);
    TRY(matrix_to_host(whole, scratch, &copy));

    int64_t kept = 0;
    for (int64_t row = 0; row < copy.pattern.rows; row++)
        if (is_free(fixed[row]))
            rhs[kept++] = copy.rhs[row];
    for (int64_t row = 0, next = sum_over_earlier_ranks(context, kept); row < copy.pattern.rows;
         row++)
        numbers[row] = is_free(fixed[row]) ? next++ : -1;
    TRY(attribute_update_ghosts(&whole->layout, numbers));

    int64_t count = 0;
    for (int64_t row = 0; row < copy.pattern.rows; row++)
        for (int64_t at = copy.pattern.offsets[row]; at < copy.pattern.offsets[row + 1]; at++) {
            rows[count] = numbers[row];
            columns[count] = numbers[copy.pattern.targets[at]];
            values[count] = copy.values[at];
            count += rows[count] >= 0 && columns[count] >= 0;
        }
    TRY(matrix_from_entries(context, kept, count, rows, columns, part));
    int64_t *ids = whole->layout.ids ? TAKE(&(*part)->memory, int64_t, kept) : NULL;
    (*part)->layout.ids = ids;
    for (int64_t row = 0; ids && row < copy.pattern.rows; row++)
        if (is_free(fixed[row]))
            *ids++ = whole->layout.ids[row];
    TRY(matrix_fill_entries(*part, values, true));
    return matrix_set_rhs(*part, rhs);
}

hlg_status matrix_without_fixed(const sparse_matrix *whole, const double *fixed,
                                sparse_matrix **part)
{
    pool scratch = pool_open(whole->context);
    *part = NULL;
    hlg_status status = copy_free_part(whole, fixed, &scratch, part);
    pool_close(&scratch);
    return status;
}
