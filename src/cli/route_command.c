/* halograph route: paths for many agents to their goals, or a Moving AI scenario. */
#include "cli/cli.h"

#include <stdlib.h>

typedef struct route_job {
    session *run;
    hlg_route *route;
    id_list goals;        /* The numbers of all values of --goal. */
    int64_t goal_numbers; /* How many each value has: X and Y, or an id. */
} route_job;

/* Returns whether a --goal can only be a name. Whether the graph has names shows once it is loaded.
 */
static bool has_named_goal(const session *run)
{
    for (size_t i = 0; setting_nth(run, "goal", i); i++)
        if (switched_on(run, "names") || !lists_integers(setting_nth(run, "goal", i)))
            return true;
    return false;
}

static void read_goal_numbers(route_job *job)
{
    session *run = job->run;
    for (size_t i = 0; setting_nth(run, "goal", i); i++) {
        int64_t before = job->goals.count;
        add_ids(run, "goal", setting_nth(run, "goal", i), &job->goals);
        job->goal_numbers = i == 0 ? job->goals.count : job->goal_numbers;
        if (job->goals.count - before != job->goal_numbers || job->goal_numbers > 2)
            session_fail(run, HLG_BAD_INPUT,
                         "--goal %s: give X,Y on terrain or an id on a graph, and repeat the "
                         "option for each goal",
                         setting_nth(run, "goal", i));
    }
}

static hlg_status check_settings(session *run)
{
    static const char *const WITH_GOAL[] = {"goal", "goals", "agents", "events"};
    bool scenario = setting(run, "scenario");
    for (size_t i = 0; scenario && i < sizeof WITH_GOAL / sizeof *WITH_GOAL; i++)
        if (setting(run, WITH_GOAL[i]))
            session_fail(run, HLG_BAD_INPUT,
                         "--scenario has its own agents and goals, and takes no --%s",
                         WITH_GOAL[i]);
    if (!scenario && !setting(run, "goal") && !setting(run, "goals"))
        session_fail(
            run, HLG_BAD_INPUT,
            "give --goal X,Y on terrain, --goal ID on a graph, --goals FILE or --scenario FILE");
    if (switched_on(run, "simulate") && !setting(run, "agents"))
        session_fail(run, HLG_BAD_INPUT, "--simulate needs --agents FILE");
    if (switched_on(run, "avoid-crowds") && !switched_on(run, "simulate"))
        session_fail(run, HLG_BAD_INPUT, "--avoid-crowds needs --simulate");
    if (setting(run, "output-agents") && !setting(run, "agents") && !scenario)
        session_fail(run, HLG_BAD_INPUT, "--output-agents needs --agents FILE or --scenario FILE");
    return session_agree(run);
}

static hlg_status load_and_create(route_job *job)
{
    session *run = job->run;
    int on_cells = job->goal_numbers != 1 && !has_named_goal(run) && !switched_on(run, "names");
    if (on_cells && setting(run, "goals") && !setting(run, "goal"))
        TRY(hlg_route_lists_cells(run->context, setting(run, "goals"), &on_cells));
    hlg_options *options = library_options(run, GROUP_GRAPH | GROUP_PARTITION);
    set_option(options, "terrain", on_cells ? "true" : "false");
    /* Distances to the goal come from a search from the goal along reversed edges. The graph is
     * loaded reversed, and "turned" tells the library so, which saves a reversed copy. */
    set_option(options, "reverse", switched_on(run, "reverse") ? "false" : "true");
    TRY(load_graph_with(run, options));
    int64_t width = hlg_graph_get(run->graph, HLG_GRAPH_WIDTH);
    if (setting(run, "goals") && !setting(run, "goal") && (width == 2 || width == 3) &&
        run->rank == 0)
        notify_user(
            run, HLG_EVENT_NOTE,
            "the goals are taken as X Y, and so the input as terrain; if it is an edge list, "
            "give the goals the header vertex,group");
    options = library_options(run, GROUP_CROWDS);
    set_option(options, "turned", "true");
    set_option(options, "no-history",
               setting(run, "output") || switched_on(run, "verify") ? "false" : "true");
    hlg_status status = hlg_route_create(run->graph, options, &job->route);
    hlg_options_destroy(options);
    return status;
}

/* Turns the values of --goal into ids, in place, and adds those goals. */
static hlg_status add_goals(route_job *job)
{
    session *run = job->run;
    if (hlg_graph_get(run->graph, HLG_GRAPH_NAMED) || has_named_goal(run)) {
        job->goals.count = 0;
        TRY(add_given_vertices(run, "goal", &job->goals));
        return hlg_route_add_goals(job->route, job->goals.ids, job->goals.count, NULL);
    }
    int64_t width = hlg_graph_get(run->graph, HLG_GRAPH_WIDTH);
    int64_t height = hlg_graph_get(run->graph, HLG_GRAPH_HEIGHT);
    int64_t count = job->goals.count / job->goal_numbers;
    if ((width > 0) != (job->goal_numbers == 2))
        return session_fail(run, HLG_BAD_INPUT,
                            "the goal is X,Y on terrain, and one id on a graph");
    for (int64_t i = 0; width > 0 && i < count; i++) {
        const int64_t *at = job->goals.ids + 2 * i;
        if (at[0] < 0 || at[0] >= width || at[1] < 0 || at[1] >= height)
            return session_fail(run, HLG_BAD_INPUT,
                                "the goal %s is outside the map, which is %lld wide and %lld high",
                                setting_nth(run, "goal", (size_t)i), (long long)width,
                                (long long)height);
        job->goals.ids[i] = at[0] + at[1] * width;
    }
    return hlg_route_add_goals(job->route, job->goals.ids, count, NULL);
}

static hlg_status solve(void *user)
{
    const route_job *job = user;
    const char *scenario = setting(job->run, "scenario");
    return scenario ? hlg_route_solve_scenario(job->route, scenario)
                    : hlg_route_solve_goals(job->route);
}

static hlg_status solve_and_report(route_job *job)
{
    static const char *const KEYS[] = {
        "reached",     "distance_sum",       "distance_max",      "agents",
        "unreachable", "unreachable_agents", "cost_sum",          "arrived",
        "ticks",       "arrival_mean",       "waiting_sum",       "waiting_mean",
        "waiting_max", "deadlocked",         "deadlocked_agents", "groups"};
    session *run = job->run;
    TRY(load_and_create(job));
    if (setting(run, "goal"))
        TRY(add_goals(job));
    if (setting(run, "goals"))
        TRY(hlg_route_load_goals(job->route, setting(run, "goals")));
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
    const char *agent_table = setting(run, "output-agents");
    return agent_table ? hlg_route_write_agents(job->route, agent_table) : HLG_OK;
}

static hlg_status run_route(session *run)
{
    route_job job = {.run = run};
    if (!has_named_goal(run))
        read_goal_numbers(&job);
    /* The report has a single goal as text, and several as a list. */
    if (!setting_nth(run, "goal", 1))
        json_object_set_new(run->resolved, "goal", json_text(setting(run, "goal")));
    hlg_status status = check_settings(run);
    if (status == HLG_OK)
        status = solve_and_report(&job);
    hlg_route_destroy(job.route);
    free(job.goals.ids);
    return status;
}

const command ROUTE_COMMAND = {
    .name = "route",
    .purpose = "Paths for many agents to their goals, over terrain or a graph that changes",
    .takes_input = true,
    .uses_device = true,
    .groups = GROUP_ROUTE | GROUP_CROWDS | GROUP_AGENT_OUTPUT | GROUP_SOLVING | GROUP_OUTPUT |
              GROUP_GRAPH | GROUP_PARTITION | GROUPS_OF_ALL,
    .outputs = " .csv .png .h5 .hdf5",
    .examples =
        "  halograph route town.map --goal 40,12 --agents people.txt --output routes.png\n"
        "  halograph route costs.csv --goal 5,5 --agents people.txt --events doors.txt --simulate\n"
        "  halograph route hall.map --goals exits.csv --agents people.csv --simulate "
        "--avoid-crowds\n"
        "  mpirun -np 4 halograph route town.map --scenario town.map.scen --verify\n",
    .run = run_route,
};
