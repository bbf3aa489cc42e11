#include "io/result/vertex_table.h"

#include <math.h>
#include <stdio.h>

#include "comm/collective.h"
#include "io/hdf5/names.h"
#include "io/text/vertex_text.h"
#include "layout/directory.h"

typedef struct vertex_table {
    hlg_context *context;
    int64_t rows;
    int count;
    vertex_column columns[MOST_VERTEX_COLUMNS + 1];
    const name_dictionary *names; /* NULL if vertices are written as ids. */
} vertex_table;

static bool holds_vertices(const vertex_column *column)
{
    return column->kind == COLUMN_VERTEX || column->kind == COLUMN_VERTEX_IF_FINITE;
}

static bool follows_finite(const vertex_column *column, int64_t row)
{
    while (column->kind != COLUMN_REAL)
        column--;
    return isfinite(((const double *)column->words)[row]);
}

static void put_cell(text_sink *sink, const name_dictionary *names, const vertex_column *column,
                     int64_t row, char after)
{
    if (column->kind == COLUMN_REAL)
        put_real(sink, ((const double *)column->words)[row], after);
    else if (column->kind == COLUMN_INTEGER)
        put_integer(sink, ((const int64_t *)column->words)[row], after);
    else if (column->kind == COLUMN_VERTEX || follows_finite(column, row))
        put_vertex(sink, names, ((const int64_t *)column->words)[row], IN_CSV_CELL, after);
    else
        put_character(sink, after);
}

static void compose_csv(const void *user, text_sink *sink)
{
    const vertex_table *table = user;
    for (int c = 0; c < table->count && table->context->rank == 0; c++) {
        put_text(sink, table->columns[c].name);
        put_text(sink, c + 1 < table->count ? "," : "\n");
    }
    for (int64_t row = 0; row < table->rows; row++)
        for (int c = 0; c < table->count; c++)
            put_cell(sink, table->names, &table->columns[c], row,
                     c + 1 < table->count ? ',' : '\n');
}

static hlg_status write_hdf5(const vertex_table *table, const char *path)
{
    hdf5_file file;
    TRY(hdf5_create(table->context, path, &file));
    hdf5_create_group(&file, "/result");
    for (int c = 0; c < table->count; c++) {
        const vertex_column *column = &table->columns[c];
        char name[64];
        snprintf(name, sizeof name, "/result/%s", column->name);
        if (holds_vertices(column))
            hdf5_write_vertex_slabs(&file, name, table->names, column->words, table->rows);
        else
            hdf5_write_slabs(&file, name,
                             column->kind == COLUMN_REAL ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64,
                             column->words, table->rows);
    }
    return hdf5_finish(&file);
}

static hlg_status write_table(vertex_table *table, const char *path)
{
    hlg_context *context = table->context;
    if (!has_hdf5_extension(path) && !has_extension(path, ".csv"))
        return fail(context, HLG_BAD_INPUT, "%s: this result is written as .csv or .h5", path);
    phase outer = enter_phase(context, PHASE_WRITE);
    hlg_status status = has_hdf5_extension(path)
                            ? write_hdf5(table, path)
                            : write_vertex_text(context, path, table->names, compose_csv, table);
    enter_phase(context, outer);
    return status;
}

hlg_status write_result_table(const hlg_graph *graph, const char *path, int64_t rows,
                              const vertex_column *columns, int count)
{
    vertex_table table = {
        .context = graph->context, .rows = rows, .count = count, .names = graph->names};
    memcpy(table.columns, columns, (size_t)count * sizeof *columns);
    return write_table(&table, path);
}

static hlg_status write_in_id_order(vertex_table *table, const char *path, pool *scratch)
{
    const void *words[MOST_VERTEX_COLUMNS + 1] = {0};
    for (int c = 0; c < table->count; c++)
        words[c] = table->columns[c].words;
    if (!ids_rise(table->context, words[0], table->rows))
        TRY(sort_rows_by_id(scratch, words, table->count, &table->rows));
    for (int c = 0; c < table->count; c++)
        table->columns[c].words = words[c];
    return write_table(table, path);
}

static hlg_status write_by_id(hlg_context *context, const name_dictionary *names, const char *path,
                              const int64_t *ids, int64_t rows, const vertex_column *columns,
                              int count)
{
    TRY(agree(context));
    vertex_table table = {.context = context,
                          .rows = rows,
                          .count = count + 1,
                          .columns = {{"vertex", COLUMN_VERTEX, ids}},
                          .names = names};
    memcpy(table.columns + 1, columns, (size_t)count * sizeof *columns);
    phase outer = enter_phase(context, PHASE_WRITE);
    pool scratch = pool_open(context);
    hlg_status status = write_in_id_order(&table, path, &scratch);
    pool_close(&scratch);
    enter_phase(context, outer);
    return status;
}

hlg_status write_table_by_id(hlg_context *context, const char *path, const int64_t *ids,
                             int64_t rows, const vertex_column *columns, int count)
{
    return write_by_id(context, NULL, path, ids, rows, columns, count);
}

hlg_status write_vertex_table(const hlg_graph *graph, const char *path,
                              const vertex_column *columns, int count)
{
    pool scratch = pool_open(graph->context);
    int64_t *ids = TAKE(&scratch, int64_t, graph->local.rows);
    if (ids)
        hlg_graph_local_ids(graph, ids);
    hlg_status status =
        write_by_id(graph->context, graph->names, path, ids, graph->local.rows, columns, count);
    pool_close(&scratch);
    return status;
}
