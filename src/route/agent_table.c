/* Each agent's outcome and times, as CSV or HDF5. Each rank writes an even share of the agents. */
#include "route/agent_table.h"

#include <stdio.h>

#include "comm/public_call.h"
#include "core/number.h"
#include "io/hdf5/names.h"
#include "io/text/vertex_text.h"

enum { GROUP, STATE, ARRIVAL, WAITING, X_OR_VERTEX, Y, MOST_COLUMNS };

static int column_count(const hlg_route *route)
{
    return route->land ? MOST_COLUMNS : MOST_COLUMNS - 1;
}

static const char *column_name(const hlg_route *route, int column)
{
    static const char *const NAMES[] = {"group", "state", "arrival", "waiting", "x", "y"};
    return column == X_OR_VERTEX && !route->land ? "vertex" : NAMES[column];
}

static int64_t cell_of(const hlg_route *route, int64_t agent, int column)
{
    const agent_record *known = agent_at(route, agent);
    switch (column) {
    case GROUP:
        return known->group;
    case STATE:
        return known->state;
    case ARRIVAL:
        return arrival_of(route, known);
    case WAITING:
        return waiting_of(route, known);
    case X_OR_VERTEX:
        return route->land ? known->position % route->land->width : known->position;
    default:
        return known->position / route->land->width;
    }
}

static int64_t first_agent_of(const hlg_route *route, int rank)
{
    return even_start(route->agents.count, rank, route->context->ranks);
}

/* A group's name is always quoted. One that a spreadsheet would run as a formula gets an
 * apostrophe, which is how spreadsheets mark text. */
static void put_name(text_sink *sink, const char *name)
{
    if (!*name)
        return;
    bool is_formula = strchr("=+-@\t\r", *name) && !parse_real(slice_of(name), &(double){0});
    put_text(sink, is_formula ? "\"'" : "\"");
    for (; *name; name++)
        put_text(sink, *name == '"' ? "\"\"" : (const char[]){*name, '\0'});
    put_text(sink, "\"");
}

static void put_row(const hlg_route *route, int64_t agent, text_sink *sink)
{
    static const char *const STATES[] = {
        [HLG_AGENT_OFF_MAP] = ",off map,",       [HLG_AGENT_ON_MAP] = ",on map,",
        [HLG_AGENT_ARRIVED] = ",arrived,",       [HLG_AGENT_CUT_OFF] = ",cut off,",
        [HLG_AGENT_DEADLOCKED] = ",deadlocked,", [HLG_AGENT_REMOVED] = ",removed,"};
    put_integer(sink, agent, ',');
    put_name(sink, label_text(&route->groups, cell_of(route, agent, GROUP)));
    put_text(sink, STATES[cell_of(route, agent, STATE)]);
    for (int column = ARRIVAL; column < column_count(route); column++) {
        int64_t value = cell_of(route, agent, column);
        if (value < 0 && column <= WAITING)
            put_text(sink, ",");
        else if (column == X_OR_VERTEX)
            put_vertex(sink, route->graph->names, value, IN_CSV_CELL, ',');
        else
            put_integer(sink, value, ',');
    }
    put_real(sink, *cost_at(route, agent), '\n');
}

static void compose_csv(const void *user, text_sink *sink)
{
    const hlg_route *route = user;
    int rank = route->context->rank;
    if (rank == 0) {
        put_text(sink, "agent,");
        for (int column = 0; column < column_count(route); column++) {
            put_text(sink, column_name(route, column));
            put_text(sink, ",");
        }
        put_text(sink, "cost\n");
    }
    for (int64_t agent = first_agent_of(route, rank); agent < first_agent_of(route, rank + 1);
         agent++)
        put_row(route, agent, sink);
}

/* Collective. The names are strings of one length, that of the longest. */
static void store_group_names(const hlg_route *route, const hdf5_file *file)
{
    int64_t count = 1 + label_count(&route->groups);
    size_t longest = 1;
    for (int64_t group = 0; group < count; group++)
        longest = GREATER(longest, strlen(label_text(&route->groups, group)));
    pool scratch = pool_open(route->context);
    char *names = pool_take_zeroed(&scratch, count, longest);
    for (int64_t group = 0; names && group < count; group++)
        strncpy(names + (size_t)group * longest, label_text(&route->groups, group), longest);
    hid_t type = hdf5_string_type(longest);
    hdf5_write_slabs(file, "/group_names", type, names, route->context->rank == 0 ? count : 0);
    H5Tclose(type);
    pool_close(&scratch);
}

void agent_table_store(const hlg_route *route, const hdf5_file *file)
{
    int64_t first = first_agent_of(route, route->context->rank);
    int64_t count = first_agent_of(route, route->context->rank + 1) - first;
    hdf5_create_group(file, "/agents");
    hdf5_write_slabs(file, "/agents/cost", H5T_NATIVE_DOUBLE, cost_at(route, first), count);
    for (int column = 0; column < column_count(route); column++) {
        char name[32];
        snprintf(name, sizeof name, "/agents/%s", column_name(route, column));
        const name_dictionary *names = column == X_OR_VERTEX ? route->graph->names : NULL;
        hdf5_stream stream = hdf5_stream_vertices(file, name, names, count);
        for (int64_t agent = first; agent < first + count; agent++)
            hdf5_put(&stream, cell_of(route, agent, column));
        hdf5_stream_close(&stream);
    }
    store_group_names(route, file);
}

hlg_status hlg_route_write_agents(hlg_route *route, const char *path)
{
    BEGIN_CALL_ON(route, route->graph->layout, path != NULL);
    hlg_context *context = route->context;
    if (route->outcome == ROUTES_NONE)
        return fail(context, HLG_BAD_INPUT, "no routes have been found");
    phase outer = enter_phase(context, PHASE_WRITE);
    hdf5_file file;
    if (has_extension(path, ".csv")) {
        write_vertex_text(context, path, route->graph->names, compose_csv, route);
    } else if (!has_hdf5_extension(path)) {
        fail(context, HLG_BAD_INPUT, "%s: a table of agents is written as .csv or .h5", path);
    } else if (hdf5_create(context, path, &file) == HLG_OK) {
        agent_table_store(route, &file);
        hdf5_finish(&file);
    }
    enter_phase(context, outer);
    return context->status;
}
