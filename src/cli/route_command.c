/* halograph route: paths for many agents to one goal, or the problems of a Moving AI scenario. */
#include "cli/cli.h"

#include <math.h>
#include <stdlib.h>

typedef struct route_job {
    session *run;
    hlg_route *route;
    id_list goal; /* X and Y, or an id. */
} route_job;

static hlg_status check_settings(session *run, const route_job *job)
{
    static const char *const WITH_GOAL[] = {"goal", "agents", "events"};
    bool scenario = setting(run, "scenario");
    for (size_t i = 0; scenario && i < sizeof WITH_GOAL / sizeof *WITH_GOAL; i++)
        if (setting(run, WITH_GOAL[i]))
            session_fail(run, HLG_BAD_INPUT,
                         "--scenario has its own agents and goals, and takes no --%s",
                         WITH_GOAL[i]);
    if (!scenario && job->goal.count != 1 && job->goal.count != 2)
        session_fail(run, HLG_BAD_INPUT,
                     "give --goal X,Y on terrain, --goal ID on a graph, or --scenario FILE");
    if (switched_on(run, "simulate") && !setting(run, "agents"))
        session_fail(run, HLG_BAD_INPUT, "--simulate needs --agents FILE");
    return session_agree(run);
}

static hlg_status load_and_create(route_job *job)
{
    session *run = job->run;
    hlg_options *options = library_options(run, GROUP_GRAPH | GROUP_PARTITION);
    set_option(options, "terrain", job->goal.count == 1 ? "false" : "true");
    /* Distances to the goal come from a search from the goal along reversed edges. The graph is
     * loaded reversed, and "turned" tells the library so, which saves a reversed copy. */
    set_option(options, "reverse", switched_on(run, "reverse") ? "false" : "true");
    TRY(load_graph_with(run, options));
    options = library_options(run, 0);
    set_option(options, "turned", "true");
    hlg_status status = hlg_route_create(run->graph, options, &job->route);
    hlg_options_destroy(options);
    return status;
}

static hlg_status solve(void *user)
{
    const route_job *job = user;
    session *run = job->run;
    if (setting(run, "scenario"))
        return hlg_route_solve_scenario(job->route, setting(run, "scenario"));
    const int64_t *at = job->goal.ids;
    int64_t width = hlg_graph_get(run->graph, HLG_GRAPH_WIDTH);
    int64_t height = hlg_graph_get(run->graph, HLG_GRAPH_HEIGHT);
    if ((width > 0) != (job->goal.count == 2))
        return session_fail(run, HLG_BAD_INPUT,
                            "the goal is X,Y on terrain, and one id on a graph");
    if (width > 0 && (at[0] < 0 || at[0] >= width || at[1] < 0 || at[1] >= height))
        return session_fail(run, HLG_BAD_INPUT,
                            "the goal %s is outside the map, which is %lld wide and %lld high",
                            setting(run, "goal"), (long long)width, (long long)height);
    return hlg_route_solve(job->route, width > 0 ? at[0] + at[1] * width : at[0]);
}

static void report_agents(session *run, const hlg_route *route)
{
    const double *costs = hlg_route_costs(route);
    json_int_t agents = hlg_route_get(route, HLG_ROUTE_AGENTS);
    json_int_t unreachable = hlg_route_get(route, HLG_ROUTE_UNREACHABLE);
    json_t *cut_off = json_array();
    long double sum = 0;
    for (json_int_t agent = 0; agent < agents; agent++)
        if (isinf(costs[agent]))
            json_array_append_new(cut_off, json_integer(agent));
        else
            sum += costs[agent];
    json_object_update_new(run->result, json_pack("{s:I, s:I, s:o, s:o}", "agents", agents,
                                                  "unreachable", unreachable, "unreachable_agents",
                                                  cut_off, "cost_sum", json_number((double)sum)));
    if (switched_on(run, "simulate"))
        json_object_update_new(run->result,
                               json_pack("{s:I, s:I}", "arrived", agents - unreachable, "ticks",
                                         (json_int_t)hlg_route_get(route, HLG_ROUTE_TICKS)));
}

static hlg_status solve_and_report(route_job *job)
{
    static const char *const KEYS[] = {"reached",  "distance_sum", "distance_max",
                                       "agents",   "unreachable",  "unreachable_agents",
                                       "cost_sum", "arrived",      "ticks"};
    session *run = job->run;
    TRY(load_and_create(job));
    if (setting(run, "agents"))
        TRY(hlg_route_load_agents(job->route, setting(run, "agents")));
    if (setting(run, "events"))
        TRY(hlg_route_load_events(job->route, setting(run, "events")));
    TRY(repeat_solve(run, solve, job));
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++)
        json_object_set_new(run->result, KEYS[i], json_null());
    if (!setting(run, "scenario")) {
        TRY((switched_on(run, "simulate") ? hlg_route_simulate : hlg_route_plan)(job->route));
        TRY(report_distances(run, hlg_route_field(job->route)));
    }
    if (setting(run, "agents") || setting(run, "scenario"))
        report_agents(run, job->route);
    if (switched_on(run, "verify"))
        TRY(record_verdict(run, hlg_route_verify(job->route)));
    for (size_t i = 0; setting_nth(run, "output", i); i++)
        TRY(hlg_route_write(job->route, setting_nth(run, "output", i)));
    return HLG_OK;
}

static hlg_status run_route(session *run)
{
    route_job job = {.run = run};
    if (setting(run, "goal"))
        add_ids(run, "goal", setting(run, "goal"), &job.goal);
    hlg_status status = check_settings(run, &job);
    if (status == HLG_OK)
        status = solve_and_report(&job);
    hlg_route_destroy(job.route);
    free(job.goal.ids);
    return status;
}

const command ROUTE_COMMAND = {
    .name = "route",
    .purpose = "Paths for many agents to one goal, over terrain or a graph that changes",
    .takes_input = true,
    .uses_device = true,
    .groups =
        GROUP_ROUTE | GROUP_SOLVING | GROUP_OUTPUT | GROUP_GRAPH | GROUP_PARTITION | GROUPS_OF_ALL,
    .outputs = " .csv .png .h5 .hdf5",
    .examples =
        "  halograph route town.map --goal 40,12 --agents people.txt --output routes.png\n"
        "  halograph route costs.csv --goal 5,5 --agents people.txt --events doors.txt --simulate\n"
        "  mpirun -np 4 halograph route town.map --scenario town.map.scen --verify\n",
    .run = run_route,
};
