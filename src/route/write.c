/* Paths as a table. A simulation has a row for each busy tick that an agent spends on the map, so
 * its rows are made as they are written. */
#include <stdio.h>

#include "comm/public_call.h"
#include "io/hdf5/file.h"
#include "io/text/vertex_text.h"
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
    text_sink *sink;
} csv_paths;

/* Terrain has no names, so its last column is written as a number. */
static void put_row(void *user, const int64_t *row, int columns)
{
    const csv_paths *csv = user;
    for (int column = 0; column + 1 < columns; column++)
        put_integer(csv->sink, row[column], ',');
    put_vertex(csv->sink, csv->route->graph->names, row[columns - 1], IN_CSV_CELL, '\n');
}

static void compose_csv(const void *user, text_sink *sink)
{
    const hlg_route *route = user;
    for (int column = 0; route->context->rank == 0 && column < column_count(route); column++) {
        put_text(sink, column_name(route, column));
        put_text(sink, column + 1 < column_count(route) ? "," : "\n");
    }
    visit_rows(route, put_row, &(csv_paths){route, sink});
}

static void count_row(void *count, const int64_t *row, int columns)
{
    (void)row, (void)columns;
    ++*(int64_t *)count;
}

typedef struct column_stream {
    hdf5_stream stream;
    int column;
} column_stream;

static void stream_cell(void *user, const int64_t *row, int columns)
{
    (void)columns;
    column_stream *out = user;
    hdf5_put(&out->stream, row[out->column]);
}

static hlg_status write_hdf5(const hlg_route *route, const char *path)
{
    hdf5_file file;
    int64_t rows = 0;
    visit_rows(route, count_row, &rows);
    TRY(hdf5_create(route->context, path, &file));
    hdf5_create_group(&file, "/result");
    for (int column = 0; column < column_count(route); column++) {
        char name[32];
        snprintf(name, sizeof name, "/result/%s", column_name(route, column));
        const name_dictionary *names = column == X_OR_VERTEX ? route->graph->names : NULL;
        column_stream out = {hdf5_stream_vertices(&file, name, names, rows), column};
        visit_rows(route, stream_cell, &out);
        hdf5_stream_close(&out.stream);
    }
    agent_table_store(route, &file);
    return hdf5_finish(&file);
}

hlg_status hlg_route_write(hlg_route *route, const char *path)
{
    BEGIN_CALL_ON(route, route->graph->layout, path != NULL);
    hlg_context *context = route->context;
    TRY(route_need_paths(route));
    phase outer = enter_phase(context, PHASE_WRITE);
    if (has_extension(path, ".png"))
        route_write_picture(route, path);
    else if (has_hdf5_extension(path))
        write_hdf5(route, path);
    else if (has_extension(path, ".csv"))
        write_vertex_text(context, path, route->graph->names, compose_csv, route);
    else
        fail(context, HLG_BAD_INPUT, "%s: routes are written as .csv, .h5 or .png", path);
    enter_phase(context, outer);
    return context->status;
}
