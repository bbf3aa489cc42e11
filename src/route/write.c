/* Paths as a table. A simulation has a row for each busy tick that an agent spends on the map, so
 * its rows are made as they are written. */
#include <stdio.h>

#include "comm/public_call.h"
#include "io/hdf5/file.h"
#include "io/text/name_cells.h"
#include "route/agent_table.h"

enum { AGENT, STEP, X_OR_VERTEX, Y, MOST_COLUMNS };

typedef void (*row_visitor)(void *user, const int64_t *row, int columns);

static int column_count(const hlg_route *route)
{
    return route->land ? MOST_COLUMNS : MOST_COLUMNS - 1;
}

static const char *column_name(const hlg_route *route, int column)
{
    static const char *const NAMES[] = {"agent", "step", "x", "y"};
    return column == X_OR_VERTEX && !route->land ? "vertex" : NAMES[column];
}

static void visit_row(const hlg_route *route, int64_t agent, int64_t step, int64_t id,
                      row_visitor visit, void *user)
{
    const int64_t row[] = {agent, step, route->land ? id % route->land->width : id,
                           route->land ? id / route->land->width : 0};
    visit(user, row, column_count(route));
}

static void visit_trajectory(const hlg_route *route, int64_t agent, row_visitor visit, void *user)
{
    const agent_paths *paths = &route->paths;
    const int64_t *starts = paths->starts + (agent - paths->first_agent);
    const int64_t *busy = route->busy_ticks.items;
    int64_t count = route->busy_ticks.count;
    int64_t next = starts[0] < starts[1] ? values_below(busy, count, paths->ticks[starts[0]]) : 0;
    for (int64_t at = starts[0]; at < starts[1]; at++)
        for (int64_t left = history_left_at(route, agent, at); next < count && busy[next] < left;)
            visit_row(route, agent, busy[next++], paths->ids[at], visit, user);
}

static void visit_rows(const hlg_route *route, row_visitor visit, void *user)
{
    const agent_paths *paths = &route->paths;
    for (int64_t own = 0; own < paths->agents; own++) {
        int64_t agent = paths->first_agent + own;
        if (paths->ticks)
            visit_trajectory(route, agent, visit, user);
        else
            for (int64_t at = paths->starts[own]; at < paths->starts[own + 1]; at++)
                visit_row(route, agent, at - paths->starts[own], paths->ids[at], visit, user);
    }
}

typedef struct csv_paths {
    const hlg_route *route;
    const name_cache *names;
    text_sink *sink;
} csv_paths;

/* Terrain has no names, so its last column is written as a number. */
static void put_row(void *user, const int64_t *row, int columns)
{
    const csv_paths *csv = user;
    for (int column = 0; column + 1 < columns; column++)
        put_integer(csv->sink, row[column], ',');
    put_vertex(csv->sink, csv->names, row[columns - 1], IN_CSV_CELL, '\n');
}

static void compose_csv(const void *user, text_sink *sink)
{
    csv_paths csv = *(const csv_paths *)user;
    const hlg_route *route = csv.route;
    csv.sink = sink;
    for (int column = 0; route->context->rank == 0 && column < column_count(route); column++) {
        put_text(sink, column_name(route, column));
        put_text(sink, column + 1 < column_count(route) ? "," : "\n");
    }
    visit_rows(route, put_row, &csv);
}

static void count_row(void *count, const int64_t *row, int columns)
{
    (void)row, (void)columns;
    ++*(int64_t *)count;
}

static void stream_row(void *streams, const int64_t *row, int columns)
{
    for (int column = 0; column < columns; column++)
        hdf5_put((hdf5_stream *)streams + column, row[column]);
}

static hlg_status write_hdf5(const hlg_route *route, const name_cache *vertices, const char *path)
{
    hdf5_file file;
    hdf5_stream streams[MOST_COLUMNS];
    char names[MOST_COLUMNS][32];
    int64_t rows = 0;
    visit_rows(route, count_row, &rows);
    TRY(hdf5_create(route->context, path, &file));
    hdf5_create_group(&file, "/result");
    for (int column = 0; column < column_count(route); column++) {
        snprintf(names[column], sizeof *names, "/result/%s", column_name(route, column));
        streams[column] = column == X_OR_VERTEX
                              ? hdf5_stream_vertices(&file, names[column], vertices, rows)
                              : hdf5_stream_open(&file, names[column], H5T_NATIVE_INT64, rows, 0);
    }
    visit_rows(route, stream_row, streams);
    for (int column = 0; column < column_count(route); column++)
        hdf5_stream_close(&streams[column]);
    agent_table_store(route, &file);
    return hdf5_finish(&file);
}

static void write_table(const hlg_route *route, const char *path)
{
    const agent_paths *paths = &route->paths;
    name_cache names;
    name_cache_open(route->context, route->graph->names, &names);
    if (paths->agents > 0)
        name_cache_want(&names, paths->ids + paths->starts[0],
                        paths->starts[paths->agents] - paths->starts[0]);
    name_cache_fetch(&names);
    if (has_hdf5_extension(path))
        write_hdf5(route, &names, path);
    else
        write_text_file(route->context, path, compose_csv, &(csv_paths){route, &names, NULL});
    name_cache_close(&names);
}

hlg_status hlg_route_write(hlg_route *route, const char *path)
{
    BEGIN_CALL_ON(route, route->graph->layout, path != NULL);
    hlg_context *context = route->context;
    TRY(route_need_paths(route));
    phase outer = enter_phase(context, PHASE_WRITE);
    if (has_extension(path, ".png"))
        route_write_picture(route, path);
    else if (has_hdf5_extension(path) || has_extension(path, ".csv"))
        write_table(route, path);
    else
        fail(context, HLG_BAD_INPUT, "%s: routes are written as .csv, .h5 or .png", path);
    enter_phase(context, outer);
    return context->status;
}
