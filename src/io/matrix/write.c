/* Writing matrices and vectors as Matrix Market or HDF5. Rows are written in the order of their
 * ids, whatever the partition, and each row's columns are in increasing order. */
#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/device.h"
#include "core/sort.h"
#include "io/hdf5/file.h"
#include "io/matrix/files.h"
#include "layout/directory.h"
#include "sparse/host_matrix.h"

/* A rank's rows as a file has them: in the order of their ids. */
typedef struct ordered_rows {
    host_matrix copy;
    global_index first;
    int64_t count;
    int64_t *offsets;
    key_value *entries; /* (column, the value's bits), if the rows had to be moved. */
} ordered_rows;

static key_value entry_of(const ordered_rows *rows, int64_t row, int64_t nth)
{
    if (rows->entries)
        return rows->entries[rows->offsets[row] + nth];
    int64_t at = nth_in_row(&rows->copy, row, nth);
    return (key_value){
        layout_global_index(&rows->copy.matrix->layout, rows->copy.pattern.targets[at]),
        bits_of(rows->copy.values[at])};
}

static int64_t row_length(const ordered_rows *rows, int64_t row)
{
    return rows->offsets[row + 1] - rows->offsets[row];
}

typedef struct moved_entry {
    int64_t row; /* Local to the receiver. */
    key_value entry;
} moved_entry;

/* While the rows fill, offsets[row + 1] is the row's cursor. */
static void place_entries(void *user, void *records, int64_t count)
{
    ordered_rows *rows = user;
    for (const moved_entry *given = records; count-- > 0; given++)
        rows->entries[rows->offsets[given->row + 1]++] = given->entry;
}

/* Collective. Renumbers rows and columns by the order of their ids, and sends each row to the rank
 * that writes that range of the file. */
static hlg_status move_to_id_order(ordered_rows *rows, pool *scratch)
{
    const sparse_matrix *matrix = rows->copy.matrix;
    const sparse_rows *pattern = &rows->copy.pattern;
    hlg_context *context = matrix->context;
    directory order;
    global_index *numbers = TAKE(scratch, global_index, pattern->columns);
    int64_t *lengths = TAKE(scratch, int64_t, pattern->rows);
    TRY(directory_build(scratch, matrix->layout.ids, pattern->rows, numbers, &order));
    TRY(attribute_update_ghosts(&matrix->layout, numbers));
    for (int64_t row = 0; row < pattern->rows; row++)
        lengths[row] = row_length(rows, row);
    rows->first = order.starts[context->rank];
    rows->count = order.starts[context->rank + 1] - rows->first;
    rows->offsets = TAKE_ZEROED(scratch, int64_t, rows->count + 2);
    TRY(agree(context));
    TRY(store_words(context, order.starts, rows->offsets + 1, numbers, pattern->rows, lengths));
    cpu_device.scan(context, rows->offsets + 1, rows->count + 1);
    rows->entries = TAKE(scratch, key_value, rows->offsets[rows->count + 1]);

    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(moved_entry), place_entries, rows));
    for (int64_t row = 0; row < pattern->rows; row++) {
        int owner = range_holding(order.starts, context->ranks, numbers[row]);
        for (int64_t at = pattern->offsets[row]; at < pattern->offsets[row + 1]; at++)
            *(moved_entry *)record_exchange_post(&exchange, owner) =
                (moved_entry){numbers[row] - order.starts[owner],
                              {numbers[pattern->targets[at]], bits_of(rows->copy.values[at])}};
    }
    TRY(record_exchange_close(&exchange));
    list spare = {0};
    for (int64_t row = 0; row < rows->count; row++, spare.count = 0)
        if (EXTEND(scratch, &spare, key_value, row_length(rows, row)))
            sort_by_key(rows->entries + rows->offsets[row], spare.items, row_length(rows, row));
    return agree(context);
}

typedef struct ordered_vector {
    const sparse_matrix *matrix;
    const double *values;
    int64_t count;
} ordered_vector;

/* Collective. Puts a host array over the matrix's rows in the order of their ids. */
static hlg_status order_vector(const sparse_matrix *matrix, const double *values, pool *scratch,
                               ordered_vector *vector)
{
    const void *columns[] = {matrix->layout.ids, values};
    *vector = (ordered_vector){matrix, values, matrix->pattern.rows};
    TRY(agree(matrix->context));
    if (matrix->layout.ids && !ids_rise(matrix->context, matrix->layout.ids, vector->count))
        TRY(sort_rows_by_id(scratch, columns, COUNT_OF(columns), &vector->count));
    vector->values = columns[1];
    return HLG_OK;
}

static void compose_matrix(const void *user, text_sink *sink)
{
    const ordered_rows *rows = user;
    const sparse_matrix *matrix = rows->copy.matrix;
    if (matrix->context->rank == 0) {
        put_text(sink, "%%MatrixMarket matrix coordinate real general\n");
        put_integer(sink, matrix->size, ' ');
        put_integer(sink, matrix->size, ' ');
        put_integer(sink, matrix->nonzeros, '\n');
    }
    for (int64_t row = 0; row < rows->count; row++)
        for (int64_t nth = 0; nth < row_length(rows, row); nth++) {
            key_value entry = entry_of(rows, row, nth);
            put_integer(sink, rows->first + row + 1, ' ');
            put_integer(sink, entry.key + 1, ' ');
            put_real(sink, double_of(entry.value), '\n');
        }
}

static hlg_status store_matrix(const ordered_rows *rows, const char *path, pool *scratch)
{
    const sparse_matrix *matrix = rows->copy.matrix;
    hlg_context *context = matrix->context;
    int64_t nonzeros = rows->offsets[rows->count];
    int64_t first_entry = sum_over_earlier_ranks(context, nonzeros);
    int64_t offsets = rows->count + (context->rank + 1 == context->ranks);
    ordered_vector rhs = {0};
    if (matrix->has_rhs)
        TRY(order_vector(matrix, rows->copy.rhs, scratch, &rhs));
    hdf5_file file;
    TRY(hdf5_create(context, path, &file));
    hdf5_create_group(&file, "/matrix");
    hdf5_stream starts = hdf5_stream_open(&file, "/matrix/indptr", H5T_NATIVE_INT64, offsets, 0);
    for (int64_t row = 0; row < offsets; row++)
        hdf5_put(&starts, first_entry + rows->offsets[row]);
    hdf5_stream_close(&starts);

    hdf5_stream columns = hdf5_stream_open(&file, "/matrix/indices", H5T_NATIVE_INT64, nonzeros, 0);
    hdf5_stream values = hdf5_stream_open(&file, "/matrix/data", H5T_NATIVE_DOUBLE, nonzeros, 0);
    for (int64_t row = 0; row < rows->count; row++)
        for (int64_t nth = 0; nth < row_length(rows, row); nth++) {
            key_value entry = entry_of(rows, row, nth);
            hdf5_put(&columns, entry.key);
            hdf5_put(&values, entry.value);
        }
    hdf5_stream_close(&columns);
    hdf5_stream_close(&values);
    if (matrix->has_rhs)
        hdf5_write_slabs(&file, "/matrix/rhs", H5T_NATIVE_DOUBLE, rhs.values, rhs.count);
    return hdf5_finish(&file);
}

static hlg_status write_matrix(const sparse_matrix *matrix, const char *path, pool *scratch)
{
    hlg_context *context = matrix->context;
    ordered_rows rows = {.first = matrix->layout.starts[context->rank],
                         .count = matrix->pattern.rows};
    TRY(matrix_to_host(matrix, scratch, &rows.copy));
    rows.offsets = rows.copy.pattern.offsets;
    if (matrix->layout.ids && !ids_rise(context, matrix->layout.ids, rows.count))
        TRY(move_to_id_order(&rows, scratch));
    return has_hdf5_extension(path) ? store_matrix(&rows, path, scratch)
                                    : write_text_file(context, path, compose_matrix, &rows);
}

static void compose_vector(const void *user, text_sink *sink)
{
    const ordered_vector *vector = user;
    if (vector->matrix->context->rank == 0) {
        put_text(sink, "%%MatrixMarket matrix array real general\n");
        put_integer(sink, vector->matrix->size, ' ');
        put_integer(sink, 1, '\n');
    }
    for (int64_t row = 0; row < vector->count; row++)
        put_real(sink, vector->values[row], '\n');
}

static hlg_status write_vector(const sparse_matrix *matrix, const double *solution,
                               const char *path, pool *scratch)
{
    hlg_context *context = matrix->context;
    ordered_vector vector;
    TRY(order_vector(matrix,
                     solution
                         ? solution
                         : pool_to_host(scratch, matrix->rhs, matrix->pattern.rows, sizeof(double)),
                     scratch, &vector));
    if (!has_hdf5_extension(path))
        return write_text_file(context, path, compose_vector, &vector);
    hdf5_file file;
    TRY(hdf5_create(context, path, &file));
    hdf5_create_group(&file, solution ? "/result" : "/matrix");
    hdf5_write_slabs(&file, solution ? "/result/solution" : "/matrix/rhs", H5T_NATIVE_DOUBLE,
                     vector.values, vector.count);
    return hdf5_finish(&file);
}

static hlg_status write_part(const sparse_matrix *matrix, const double *solution,
                             hlg_matrix_part part, const char *path, pool *scratch)
{
    hlg_context *context = matrix->context;
    if (!has_hdf5_extension(path) && !has_extension(path, ".mtx"))
        return fail(context, HLG_BAD_INPUT, "%s: matrices and vectors are written as .mtx or .h5",
                    path);
    if (part == HLG_PART_MATRIX)
        return write_matrix(matrix, path, scratch);
    if (part == HLG_PART_SOLUTION ? solution != NULL : part == HLG_PART_RHS && matrix->has_rhs)
        return write_vector(matrix, part == HLG_PART_SOLUTION ? solution : NULL, path, scratch);
    return fail(context, HLG_BAD_INPUT, "%s: there is no such vector to write yet", path);
}

hlg_status write_matrix_part(const sparse_matrix *matrix, const double *solution,
                             hlg_matrix_part part, const char *path)
{
    phase outer = enter_phase(matrix->context, PHASE_WRITE);
    pool scratch = pool_open(matrix->context);
    hlg_status status = write_part(matrix, solution, part, path, &scratch);
    pool_close(&scratch);
    enter_phase(matrix->context, outer);
    return status;
}
