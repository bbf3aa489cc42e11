/* Each rank reads a share of the file's rows, and a directory of their keys joins them to the
 * vertices. A table's key is the id. VTKHDF has no ids, so there it is a hash of the point. */
#include "io/mesh/earlier_result.h"

#include <stdio.h>

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/random.h"
#include "io/hdf5/file.h"
#include "io/text/table.h"
#include "layout/directory.h"

enum { COLUMN_X, COLUMN_Y, COLUMN_Z, COLUMN_TEMPERATURE, COLUMN_KEY, COLUMNS };
static const char *const NAMES[COLUMNS] = {"x", "y", "z", "temperature", "vertex"};

/* A spreadsheet may have rounded the points, by this share of the mesh's size and position. */
static const double POINT_TOLERANCE = 1e-4;

typedef struct result_rows {
    pool memory;
    const char *path;
    list columns[COLUMNS]; /* Of words. A coordinate that the file lacks is NaN. */
    bool is_keyed_by_point;

    const text_file *file;
    table_layout layout;
    int64_t places[COLUMNS]; /* Of the columns in a row of text. */
} result_rows;

bool is_result_name(const char *text)
{
    return has_extension(text, ".csv") || has_extension(text, ".vtkhdf") ||
           has_hdf5_extension(text);
}

static int64_t key_of_point(vector3 point)
{
    uint64_t hash = hash_with(hash_with(0, bits_of(point.x + 0.0)), bits_of(point.y + 0.0));
    return (int64_t)hash_with(hash, bits_of(point.z + 0.0));
}

static void read_line(void *user, const text_line *line)
{
    result_rows *rows = user;
    for (int c = 0; c < COLUMNS && is_table_row(&rows->layout, line, true); c++) {
        tokenizer row = tokenizer_of(rows->file, line, rows->layout.separator);
        double value = NAN;
        int64_t id = 0;
        if (c == COLUMN_KEY)
            token_integer(&row, token_in_column(&row, rows->places[c]), NAMES[c], &id);
        else if (rows->places[c] != NO_COLUMN)
            token_real(&row, token_in_column(&row, rows->places[c]), NAMES[c], &value);
        int64_t word = c == COLUMN_KEY ? id : bits_of(value);
        list_append(&rows->memory, &rows->columns[c], &word, 1, sizeof word);
    }
}

static hlg_status read_lines(text_file *file, result_rows *rows)
{
    static const char *const HEADINGS[COLUMNS] = {" x ", " y ", " z ", " temperature temp t ",
                                                  (VERTEX_NAMES "id ")};
    TRY(table_find_layout(file, (table_rules){.least_numbers = 2}, &rows->layout));
    for (int c = 0; c < COLUMNS; c++)
        rows->places[c] = column_named(&rows->layout, HEADINGS[c]);
    if (rows->places[COLUMN_KEY] == NO_COLUMN || rows->places[COLUMN_TEMPERATURE] == NO_COLUMN)
        return fail(file->context, HLG_BAD_INPUT,
                    "%s: an earlier result needs a header with 'vertex' and 'temperature'",
                    file->path);
    rows->file = file;
    return text_parse_in_parallel(file, NULL, read_line, rows);
}

static hlg_status read_csv(result_rows *rows)
{
    text_file file;
    if (text_open(rows->memory.context, rows->path, &file) == HLG_OK)
        read_lines(&file, rows);
    text_close(&file);
    return rows->memory.context->status;
}

/* Reads this rank's share of the last `length` rows of a dataset, and closes it. */
static void read_share(hdf5_array *array, hid_t type, int64_t length, pool *owner, list *words)
{
    const hlg_context *context = owner->context;
    int64_t first = even_start(length, context->rank, context->ranks);
    int64_t count = even_start(length, context->rank + 1, context->ranks) - first;
    if (!failed(context) && (length == 0 || array->length % length != 0 || array->length < length))
        hdf5_fail(array->file, "%s does not have a value for each vertex", array->name);
    int64_t *room = EXTEND(owner, words, int64_t, count * GREATER(array->width, 1));
    if (!failed(context))
        hdf5_read(array, type, array->length - length + first, count, room);
    hdf5_close_array(array);
}

static void read_vtkhdf(const hdf5_file *file, result_rows *rows)
{
    list points = {0};
    hdf5_array array = hdf5_open_table(file, "/VTKHDF/Points", true, 3, 3);
    int64_t length = array.length;
    read_share(&array, H5T_NATIVE_DOUBLE, length, &rows->memory, &points);
    array = hdf5_open_array(file, "/VTKHDF/PointData/temperature", true);
    read_share(&array, H5T_NATIVE_DOUBLE, length, &rows->memory,
               &rows->columns[COLUMN_TEMPERATURE]);
    int64_t *keys = EXTEND(&rows->memory, &rows->columns[COLUMN_KEY], int64_t, points.count / 3);
    for (int64_t i = 0; !failed(file->context) && i < points.count / 3; i++)
        keys[i] = key_of_point(((const vector3 *)points.items)[i]);
    rows->is_keyed_by_point = true;
}

static void read_result_group(const hdf5_file *file, result_rows *rows)
{
    int64_t length = 0;
    for (int c = COLUMN_KEY; c >= 0; c--) {
        char name[32];
        snprintf(name, sizeof name, "/result/%s", NAMES[c]);
        hdf5_array array = hdf5_open_array(file, name, c != COLUMN_KEY);
        length = c == COLUMN_KEY ? array.length : length;
        read_share(&array, c == COLUMN_KEY ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE, length,
                   &rows->memory, &rows->columns[c]);
    }
}

static hlg_status read_hdf5(result_rows *rows)
{
    hdf5_file file;
    if (hdf5_open_any(rows->memory.context, rows->path, &file) == HLG_OK)
        (hdf5_has(&file, "/VTKHDF") ? read_vtkhdf : read_result_group)(&file, rows);
    hdf5_close(&file);
    return agree(rows->memory.context);
}

static void check_column(const hlg_mesh *mesh, const result_rows *rows, int column,
                         const double *found, double tolerance)
{
    for (local_index vertex = 0; vertex < mesh->layout.halo.owned; vertex++) {
        vector3 at = mesh_point(mesh, vertex);
        const double coordinates[] = {at.x, at.y, at.z};
        if (column == COLUMN_TEMPERATURE ? isfinite(found[vertex])
                                         : !(fabs(found[vertex] - coordinates[column]) > tolerance))
            continue;
        fail(mesh->context, HLG_BAD_INPUT, "%s: the vertex at (%g, %g, %g) %s", rows->path, at.x,
             at.y, at.z,
             column == COLUMN_TEMPERATURE ? "has no finite temperature there"
                                          : "lies elsewhere there, so that is another mesh");
        return;
    }
}

static hlg_status join_rows(const hlg_mesh *mesh, result_rows *rows, double *temperatures)
{
    hlg_context *context = mesh->context;
    int64_t owned = mesh->layout.halo.owned;
    int64_t count = rows->columns[COLUMN_KEY].count;
    EXTEND(&rows->memory, &rows->columns[COLUMN_KEY], int64_t, owned);
    TRY(agree(context));
    int64_t *keys = rows->columns[COLUMN_KEY].items;
    hlg_mesh_local_ids(mesh, keys + count);
    for (local_index vertex = 0; rows->is_keyed_by_point && vertex < owned; vertex++)
        keys[count + vertex] = key_of_point(mesh_point(mesh, vertex));
    int64_t listed = sum_over_ranks(context, count);
    directory order;
    TRY(directory_build(&rows->memory, keys, count + owned, keys, &order));
    if (listed != mesh->vertices || order.starts[context->ranks] != listed)
        return fail(context, HLG_BAD_INPUT,
                    "%s: its %" PRId64 " vertices are not the %" PRId64 " of this mesh%s",
                    rows->path, listed, mesh->vertices,
                    order.starts[context->ranks] < listed
                        ? "; where points coincide, start from a .h5 or .csv result"
                        : "");

    vector3 low;
    vector3 high;
    mesh_bounds(mesh, &low, &high);
    double tolerance = POINT_TOLERANCE * sqrt(dot(low, low) + dot(high, high));
    for (int c = rows->is_keyed_by_point ? COLUMN_TEMPERATURE : 0; c < COLUMN_KEY; c++) {
        for (int64_t i = 0; i < order.starts[context->rank + 1] - order.starts[context->rank]; i++)
            order.ids[i] = bits_of(NAN);
        TRY(store_words(context, order.starts, order.ids, keys, count, rows->columns[c].items));
        TRY(fetch_words(context, order.starts, order.ids, keys + count, owned,
                        (int64_t *)temperatures));
        check_column(mesh, rows, c, temperatures, tolerance);
        TRY(agree(context));
    }
    return HLG_OK;
}

hlg_status read_earlier_result(const hlg_mesh *mesh, const char *path, double *temperatures)
{
    hlg_context *context = mesh->context;
    TRY(agree(context));
    result_rows rows = {.memory = pool_open(context), .path = path};
    phase outer = enter_phase(context, PHASE_READ);
    if ((has_extension(path, ".csv") ? read_csv(&rows) : read_hdf5(&rows)) == HLG_OK)
        join_rows(mesh, &rows, temperatures);
    enter_phase(context, outer);
    pool_close(&rows.memory);
    return context->status;
}
