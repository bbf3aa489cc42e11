/* Reading matrices and right-hand sides: Matrix Market, HDF5, and for vectors a plain list. */
#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/sort.h"
#include "io/hdf5/file.h"
#include "io/matrix/files.h"
#include "io/text/matrix_market.h"
#include "io/text/table.h"
#include "sparse/entries.h"

/* Entries as this rank read them, numbered from 0. */
typedef struct entry_reader {
    text_file file;
    market_header header;
    pool memory;
    list rows, columns, values;
    int64_t lines;
    /* For a symmetric file: [0] becomes 0 once an entry below the diagonal is read, and [1] once an
     * entry above it is. */
    int64_t lacks_triangle[2];

    char separator; /* Between the tokens of a dense vector's rows. */
    int64_t column; /* The column of the vector's values; NO_COLUMN if a row has nothing else. */
    /* pandas writes "0" as the header of a series that has no name. A first line "0" is skipped as
     * such a header if the file has one row too many. */
    bool may_have_header, header_skipped;
} entry_reader;

static void add_entry(entry_reader *reader, int64_t row, int64_t column, double value)
{
    int64_t *rows = EXTEND(&reader->memory, &reader->rows, int64_t, 1);
    int64_t *columns = rows ? EXTEND(&reader->memory, &reader->columns, int64_t, 1) : NULL;
    double *values = columns ? EXTEND(&reader->memory, &reader->values, double, 1) : NULL;
    if (!values)
        return;
    *rows = row;
    *columns = column;
    *values = value;
}

static void add_with_mirror(entry_reader *reader, int64_t row, int64_t column, double value)
{
    const market_header *header = &reader->header;
    add_entry(reader, row, column, value);
    if (header->symmetry == MARKET_GENERAL || row == column || header->columns == 1)
        return;
    add_entry(reader, column, row, header->symmetry == MARKET_SKEW ? -value : value);
    reader->lacks_triangle[row < column] = 0;
}

static void read_entry(void *user, const text_line *line)
{
    entry_reader *reader = user;
    const market_header *header = &reader->header;
    tokenizer row = tokenizer_of(&reader->file, line, SEPARATOR_ANY);
    int64_t i;
    int64_t j;
    double value;
    if (!has_content(line->text) || !take_integer(&row, "row", 1, header->rows, &i) ||
        !take_integer(&row, "column", 1, header->columns, &j) ||
        !take_finite(&row, "value", &value) || !expect_end(&row, "'ROW COLUMN VALUE'"))
        return;
    reader->lines++;
    add_with_mirror(reader, i - 1, j - 1, value);
}

static void read_value(void *user, const text_line *line)
{
    entry_reader *reader = user;
    tokenizer row = tokenizer_of(&reader->file, line, reader->separator);
    double value;
    if (!has_content(line->text))
        return;
    if (reader->column > 0)
        token_in_column(&row, reader->column - 1);
    if (!take_finite(&row, "value", &value) ||
        (reader->column == NO_COLUMN && !expect_end(&row, "one value")))
        return;
    reader->lines++;
    int64_t i = line->row;
    int64_t j = 0;
    if (reader->header.columns > 1 && line->row < reader->header.entries)
        market_place(&reader->header, line->row, &i, &j);
    if (value != 0 || i == j)
        add_with_mirror(reader, i, j, value);
}

static hlg_status read_entries(entry_reader *reader)
{
    text_file *file = &reader->file;
    const market_header *header = &reader->header;
    if (header->field != MARKET_REAL)
        return text_fail(file, 1, "the values must be real or integer, not complex or a pattern");
    TRY(header->dense ? text_parse_in_parallel(file, has_content, read_value, reader)
                      : text_parse_in_parallel(file, NULL, read_entry, reader));
    int64_t found = sum_over_ranks(file->context, reader->lines);
    reader->header_skipped = reader->may_have_header && found == header->entries + 1;
    return check_declared_count(file, "entries", header->entries, found - reader->header_skipped);
}

static void expect_matrix(hlg_context *context, int64_t rows, double entries)
{
    plan_expect(context, (problem_size){.kind = INPUT_MATRIX,
                                        .vertices = (double)rows,
                                        .arcs = entries,
                                        .lines = entries});
}

static hlg_status read_market_matrix(entry_reader *reader)
{
    text_file *file = &reader->file;
    const market_header *header = &reader->header;
    TRY(refuse_foreign_format(file, "Matrix Market or HDF5"));
    TRY(read_market_header(file, &reader->header));
    if (header->rows != header->columns || header->rows == 0)
        return text_fail(file, file->lines_read,
                         "the matrix must be square and not empty; it is %" PRId64 " by %" PRId64,
                         header->rows, header->columns);
    expect_matrix(file->context, header->rows,
                  (header->symmetry == MARKET_GENERAL ? 1.0 : 2.0) * (double)header->entries);
    return read_entries(reader);
}

static void read_stored_rows(const hdf5_array *arrays, int64_t first, int64_t count,
                             entry_reader *reader)
{
    const hdf5_file *file = arrays[0].file;
    int64_t *offsets = TAKE(&reader->memory, int64_t, count + 1);
    hdf5_read(&arrays[0], H5T_NATIVE_INT64, first, count + 1, offsets);
    hdf5_check_offsets(&arrays[0], &arrays[1], first, count, offsets);
    if (!offsets || failed(file->context))
        return;
    int64_t entries = offsets[count] - offsets[0];
    int64_t *rows = EXTEND(&reader->memory, &reader->rows, int64_t, entries);
    int64_t *columns = EXTEND(&reader->memory, &reader->columns, int64_t, entries);
    double *values = EXTEND(&reader->memory, &reader->values, double, entries);
    hdf5_read(&arrays[1], H5T_NATIVE_INT64, offsets[0], entries, columns);
    hdf5_read(&arrays[2], H5T_NATIVE_DOUBLE, offsets[0], entries, values);
    for (int64_t row = 0, at = 0; row < count && !failed(file->context); row++)
        for (; at < offsets[row + 1] - offsets[0]; at++) {
            rows[at] = first + row;
            if (columns[at] < 0 || columns[at] >= reader->header.rows || !isfinite(values[at]))
                hdf5_fail(file, "entry %" PRId64 " of /matrix is outside the square, or not finite",
                          offsets[0] + at);
        }
}

static hlg_status read_stored_matrix(const char *path, entry_reader *reader, bool *has_rhs)
{
    hlg_context *context = reader->memory.context;
    hdf5_file file;
    hdf5_open(context, path, &file);
    hdf5_array arrays[3];
    arrays[0] = hdf5_open_array(&file, "/matrix/indptr", false);
    arrays[1] = hdf5_open_array(&file, "/matrix/indices", false);
    arrays[2] = hdf5_open_array(&file, "/matrix/data", true);
    if (arrays[0].length < 2 || arrays[1].length != arrays[2].length)
        hdf5_fail(&file, "/matrix needs a row or more, and as many indices as data");
    reader->header.rows = GREATER(arrays[0].length - 1, 0);
    expect_matrix(context, reader->header.rows, (double)arrays[1].length);
    plan_require_room_to_solve(context);
    int64_t first = even_start(reader->header.rows, context->rank, context->ranks);
    read_stored_rows(arrays, first,
                     even_start(reader->header.rows, context->rank + 1, context->ranks) - first,
                     reader);
    *has_rhs = hdf5_has(&file, "/matrix/rhs");
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        hdf5_close_array(&arrays[i]);
    hdf5_close(&file);
    return agree(context);
}

static void read_stored_rhs(const sparse_matrix *matrix, const char *path, double *values)
{
    hdf5_file file;
    hdf5_open(matrix->context, path, &file);
    hdf5_array array = hdf5_open_array(&file, "/matrix/rhs", true);
    if (array.length != matrix->size)
        hdf5_fail(&file, "/matrix/rhs has %" PRId64 " entries for %" PRId64 " rows", array.length,
                  matrix->size);
    hdf5_read(&array, H5T_NATIVE_DOUBLE, matrix->layout.starts[matrix->context->rank],
              matrix->pattern.rows, values);
    for (int64_t i = 0; i < matrix->pattern.rows && !failed(matrix->context); i++)
        if (!isfinite(values[i]))
            hdf5_fail(&file, "/matrix/rhs[%" PRId64 "] is not finite",
                      matrix->layout.starts[matrix->context->rank] + i);
    hdf5_close_array(&array);
    hdf5_close(&file);
}

static void add_values(void *values, void *records, int64_t count)
{
    for (const key_value *entry = records; count-- > 0; entry++)
        ((double *)values)[entry->key] += double_of(entry->value);
}

/* Collective. Finds the separator and the column of the values in a plain list or a table. */
static hlg_status find_values(entry_reader *reader)
{
    table_layout layout;
    TRY(table_find_layout(&reader->file, (table_rules){.least_numbers = ONE_VALUE_A_ROW}, &layout));
    reader->may_have_header = layout.width == 1 && !has_header(&layout) &&
                              slice_is(slice_trim(layout.first_row.text), "0");
    reader->separator = layout.separator;
    if (layout.width <= 1)
        return HLG_OK;
    reader->column = column_named(&layout, " rhs b value ");
    reader->column = reader->column == NO_COLUMN ? column_of_values(&layout) : reader->column;
    if (reader->column != NO_COLUMN)
        return HLG_OK;
    return text_fail(&reader->file, layout.first_row.number,
                     "expected one value a line; among several, a header must name it 'rhs'");
}

static hlg_status read_text_rhs(const sparse_matrix *matrix, entry_reader *reader, double *values)
{
    hlg_context *context = matrix->context;
    text_file *file = &reader->file;
    reader->header =
        (market_header){.dense = true, .rows = matrix->size, .columns = 1, .entries = matrix->size};
    TRY(refuse_foreign_format(file, "a list of numbers"));
    const file_signature market = MARKET_SIGNATURE;
    bool is_market =
        signature_fits_content(market, file) || signature_fits_name(market, file->path);
    TRY(is_market ? read_market_header(file, &reader->header) : find_values(reader));
    if (reader->header.rows != matrix->size || reader->header.columns != 1)
        return text_fail(file, file->lines_read,
                         "the right-hand side is %" PRId64 " by %" PRId64 ", and should be %" PRId64
                         " by 1",
                         reader->header.rows, reader->header.columns, matrix->size);
    TRY(read_entries(reader));

    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(key_value), add_values, values));
    for (int64_t i = 0; i < reader->values.count; i++) {
        int64_t row = ((const int64_t *)reader->rows.items)[i] - reader->header_skipped;
        if (row < 0)
            continue;
        int owner = range_holding(matrix->layout.starts, context->ranks, row);
        *(key_value *)record_exchange_post(&exchange, owner) = (key_value){
            row - matrix->layout.starts[owner], bits_of(((const double *)reader->values.items)[i])};
    }
    return record_exchange_close(&exchange);
}

hlg_status read_rhs(sparse_matrix *matrix, const char *path)
{
    hlg_context *context = matrix->context;
    phase outer = enter_phase(context, PHASE_READ);
    entry_reader reader = {
        .memory = pool_open(context), .separator = SEPARATOR_BLANKS, .column = NO_COLUMN};
    double *values = TAKE_ZEROED(&reader.memory, double, matrix->pattern.rows);
    if (is_hdf5_input(context, path)) {
        read_stored_rhs(matrix, path, values);
    } else {
        if (text_open(context, path, &reader.file) == HLG_OK)
            read_text_rhs(matrix, &reader, values);
        text_close(&reader.file);
    }
    if (agree(context) == HLG_OK)
        matrix_set_rhs(matrix, values);
    pool_close(&reader.memory);
    enter_phase(context, outer);
    return context->status;
}

static hlg_status load(const char *path, entry_reader *reader, sparse_matrix **matrix)
{
    hlg_context *context = reader->memory.context;
    bool has_rhs = false;
    if (is_hdf5_input(context, path)) {
        read_stored_matrix(path, reader, &has_rhs);
    } else {
        if (text_open(context, path, &reader->file) == HLG_OK)
            read_market_matrix(reader);
        text_close(&reader->file);
    }
    TRY(context->status);
    int64_t size = reader->header.rows;
    int64_t rows = even_start(size, context->rank + 1, context->ranks) -
                   even_start(size, context->rank, context->ranks);
    TRY(matrix_from_entries(context, rows, reader->values.count, reader->rows.items,
                            reader->columns.items, matrix));
    minima_over_ranks(context, reader->lacks_triangle, 2);
    if (!reader->lacks_triangle[0] && !reader->lacks_triangle[1] &&
        (*matrix)->nonzeros < sum_over_ranks(context, reader->values.count))
        return fail(context, HLG_BAD_INPUT,
                    "%s: a symmetric file lists one triangle, but this has entries above and below "
                    "the diagonal, which would "
                    "count twice; if it lists the whole matrix, write 'general' in its banner",
                    path);
    TRY(matrix_fill_entries(*matrix, reader->values.items, true));
    (*matrix)->known_symmetric = reader->header.symmetry == MARKET_SYMMETRIC;
    return has_rhs ? read_rhs(*matrix, path) : HLG_OK;
}

hlg_status read_matrix(hlg_context *context, const char *path, sparse_matrix **matrix)
{
    phase outer = enter_phase(context, PHASE_READ);
    entry_reader reader = {.memory = pool_open(context),
                           .lacks_triangle = {1, 1},
                           .separator = SEPARATOR_BLANKS,
                           .column = NO_COLUMN};
    if (load(path, &reader, matrix) != HLG_OK) {
        matrix_destroy(*matrix);
        *matrix = NULL;
    }
    pool_close(&reader.memory);
    enter_phase(context, outer);
    return context->status;
}
