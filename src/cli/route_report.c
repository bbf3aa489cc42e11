/* The figures that `route` reports about its agents, in all and for each group. */
#include "cli/cli.h"

#include <stdlib.h>

/* The library's arrays by agent. */
typedef struct agent_columns {
    int64_t count;
    int64_t *states, *arrivals, *waits, *groups;
    const double *costs;
} agent_columns;

/* The sums are over those that have arrived. */
typedef struct agent_totals {
    json_int_t agents, arrived, last_arrival, longest_wait;
    long double cost, arrival, waiting;
} agent_totals;

static agent_columns read_columns(const hlg_route *route)
{
    agent_columns read = {.count = hlg_route_get(route, HLG_ROUTE_AGENTS),
                          .costs = hlg_route_costs(route)};
    read.states = resize_array(NULL, (size_t)read.count + 1, 4 * sizeof(int64_t));
    read.arrivals = read.states + read.count;
    read.waits = read.arrivals + read.count;
    read.groups = read.waits + read.count;
    hlg_route_positions(route, NULL, read.states);
    hlg_route_times(route, read.arrivals, read.waits);
    hlg_route_groups(route, read.groups);
    return read;
}

static void add_agent(agent_totals *totals, const agent_columns *read, int64_t agent)
{
    totals->agents++;
    if (read->states[agent] != HLG_AGENT_ARRIVED)
        return;
    totals->arrived++;
    totals->cost += read->costs[agent];
    totals->arrival += (long double)read->arrivals[agent];
    totals->waiting += (long double)read->waits[agent];
    if (read->arrivals[agent] > totals->last_arrival)
        totals->last_arrival = read->arrivals[agent];
    if (read->waits[agent] > totals->longest_wait)
        totals->longest_wait = read->waits[agent];
}

static void report_state(session *run, const agent_columns *read, hlg_agent_state state,
                         const char *count_key, const char *list_key)
{
    json_t *agents = json_array();
    for (int64_t agent = 0; agent < read->count; agent++)
        if (read->states[agent] == state)
            json_array_append_new(agents, json_integer(agent));
    json_object_set_new(run->result, count_key, json_integer((json_int_t)json_array_size(agents)));
    json_object_set_new(run->result, list_key, agents);
}

static json_t *mean_of(long double sum, json_int_t count)
{
    return count > 0 ? json_number((double)(sum / (long double)count)) : json_null();
}

static json_t *describe_group(const session *run, const char *name, const agent_totals *totals)
{
    json_t *group =
        json_pack("{s:o, s:I, s:I, s:o}", "name", json_text(name), "agents", totals->agents,
                  "arrived", totals->arrived, "cost_sum", json_number((double)totals->cost));
    if (switched_on(run, "simulate"))
        json_object_update_new(
            group, json_pack("{s:o, s:o, s:o}", "last_arrival",
                             totals->arrived > 0 ? json_integer(totals->last_arrival) : json_null(),
                             "arrival_mean", mean_of(totals->arrival, totals->arrived),
                             "waiting_mean", mean_of(totals->waiting, totals->arrived)));
    return group;
}

static void report_groups(session *run, const hlg_route *route, const agent_columns *read)
{
    int64_t count = hlg_route_get(route, HLG_ROUTE_GROUPS);
    if (count == 0 || !setting(run, "goals"))
        return;
    agent_totals *totals = resize_array(NULL, (size_t)count + 1, sizeof *totals);
    for (int64_t group = 0; group <= count; group++)
        totals[group] = (agent_totals){0};
    for (int64_t agent = 0; agent < read->count; agent++)
        add_agent(&totals[read->groups[agent]], read, agent);
    json_t *groups = json_array();
    for (int64_t group = 1; group <= count; group++)
        json_array_append_new(
            groups, describe_group(run, hlg_route_group_name(route, group), &totals[group]));
    json_object_set_new(run->result, "groups", groups);
    free(totals);
}

void report_agents(session *run, const hlg_route *route)
{
    agent_columns read = read_columns(route);
    agent_totals all = {0};
    for (int64_t agent = 0; agent < read.count; agent++)
        add_agent(&all, &read, agent);
    json_object_update_new(run->result, json_pack("{s:I, s:o}", "agents", all.agents, "cost_sum",
                                                  json_number((double)all.cost)));
    report_state(run, &read, HLG_AGENT_CUT_OFF, "unreachable", "unreachable_agents");
    if (switched_on(run, "simulate")) {
        report_state(run, &read, HLG_AGENT_DEADLOCKED, "deadlocked", "deadlocked_agents");
        json_object_update_new(run->result,
                               json_pack("{s:I, s:I, s:o, s:o, s:o, s:I}", "arrived", all.arrived,
                                         "ticks", (json_int_t)hlg_route_get(route, HLG_ROUTE_TICKS),
                                         "arrival_mean", mean_of(all.arrival, all.arrived),
                                         "waiting_sum", json_number((double)all.waiting),
                                         "waiting_mean", mean_of(all.waiting, all.arrived),
                                         "waiting_max", all.longest_wait));
    }
    report_groups(run, route, &read);
    free(read.states);
}
