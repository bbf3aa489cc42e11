/* Steps that most commands share. */
#include "cli/cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Tells the loader what the input is for. A command that solves names its solver, so that an input
 * too large for that solver is refused early. Other commands keep the input's stored partition,
 * unless the user has asked for another. */
static void describe_purpose(session *run, hlg_options *options)
{
    if (setting_count(run, "roots", 1) > 1)
        set_option(options, "searches", setting(run, "roots"));
    if (run->command->groups & GROUP_SOLVING)
        set_option(options, "solver",
                   run->command == &HEAT_COMMAND && setting(run, "steps") ? "transient_heat"
                                                                          : run->command->name);
    else if (!setting(run, "parts") &&
             (!setting(run, "partition") || strcasecmp(setting(run, "partition"), "auto") == 0))
        set_option(options, "partition", "stored");
}

hlg_status load_graph(session *run, bool implicit)
{
    hlg_options *options =
        library_options(run, GROUP_GRAPH | GROUP_VERTEX_WEIGHTS | GROUP_PARTITION | GROUP_PARTS);
    set_option(options, "implicit", implicit ? "true" : "false");
    return load_graph_with(run, options);
}

hlg_status load_graph_with(session *run, hlg_options *options)
{
    describe_purpose(run, options);
    hlg_status status = hlg_graph_load(run->context, setting(run, "input"), options, &run->graph);
    hlg_options_destroy(options);
    TRY(status);
    run->vertices = hlg_graph_get(run->graph, HLG_GRAPH_VERTICES);
    json_object_set_new(run->resolved, "partition", json_string(hlg_graph_partition(run->graph)));
    return HLG_OK;
}

hlg_status load_mesh(session *run)
{
    hlg_options *options = library_options(run, GROUP_MESH | GROUP_GRAPH | GROUP_VERTEX_WEIGHTS |
                                                    GROUP_PARTITION | GROUP_PARTS);
    describe_purpose(run, options);
    if (run->command == &INFO_COMMAND)
        set_option(options, "shell", "true");
    hlg_status status = hlg_mesh_load(run->context, setting(run, "input"), options, &run->mesh);
    hlg_options_destroy(options);
    TRY(status);
    run->vertices = hlg_mesh_get(run->mesh, HLG_MESH_VERTICES);
    json_object_set_new(run->resolved, "partition", json_string(hlg_mesh_partition(run->mesh)));
    return check_side_numbers(run);
}

hlg_status renew_heat(session *run, hlg_heat **heat)
{
    hlg_heat_destroy(*heat);
    if (!setting_nth(run, "initial", 1)) /* A single value is reported as text, not as a list. */
        json_object_set_new(run->resolved, "initial", json_text(setting(run, "initial")));
    hlg_options *options =
        library_options(run, GROUP_RULES | GROUP_PROBLEM | GROUP_HEAT | GROUP_OPERATOR |
                                 GROUP_ITERATION | GROUP_CHECKPOINT);
    hlg_status status = hlg_heat_create(run->mesh, options, heat);
    hlg_options_destroy(options);
    return status;
}

hlg_status add_listed_ids(session *run, const char *name, id_list *listed)
{
    const int64_t *ids;
    int64_t count;
    if (!setting(run, name))
        return HLG_OK;
    TRY(hlg_graph_read_ids(run->graph, setting(run, name), &ids, &count));
    listed->ids = resize_array(listed->ids, (size_t)(listed->count + count), sizeof *ids);
    memcpy(listed->ids + listed->count, ids, (size_t)count * sizeof *ids);
    listed->count += count;
    return HLG_OK;
}

hlg_status report_distances(session *run, hlg_sssp *solver)
{
    int64_t reached;
    double sum;
    double maximum;
    TRY(hlg_sssp_summarize(solver, &reached, &sum, &maximum));
    json_object_update_new(run->result, json_pack("{s:I, s:o, s:o}", "reached", (json_int_t)reached,
                                                  "distance_sum", json_number(sum), "distance_max",
                                                  json_number(maximum)));
    return HLG_OK;
}

void report_solution(session *run, const hlg_solution *solution)
{
    static const char *const KEYS[] = {
        [HLG_SOLUTION_ITERATIONS] = "iterations",
        [HLG_SOLUTION_RELATIVE_RESIDUAL] = "relative_residual",
        [HLG_SOLUTION_MINIMUM] = "minimum",
        [HLG_SOLUTION_MAXIMUM] = "maximum",
        [HLG_SOLUTION_ERROR_ESTIMATE] = "error_estimate",
    };
    for (size_t fact = 0; solution && fact < sizeof KEYS / sizeof *KEYS; fact++)
        if (KEYS[fact])
            json_object_set_new(run->result, KEYS[fact],
                                json_number(hlg_solution_get(solution, (hlg_solution_fact)fact)));
    if (solution && run->command == &HEAT_COMMAND)
        json_object_set_new(
            run->result, "nonlinear_iterations",
            json_number(hlg_solution_get(solution, HLG_SOLUTION_NONLINEAR_ITERATIONS)));
    if (solution)
        json_object_set_new(
            run->resolved, "preconditioner",
            json_string(hlg_solution_get(solution, HLG_SOLUTION_LEVELS) > 0 ? "amg" : "jacobi"));
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* readings[count + 1] are a running total, read before the first solve and after each. Returns the
 * total's whole increase minus its median increase in one solve. */
static double excess_over_median(const json_t *readings)
{
    size_t count = json_array_size(readings) - 1;
    double *steps = resize_array(NULL, count, sizeof *steps);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        steps[i] = json_real_value(json_array_get(readings, i + 1)) -
                   json_real_value(json_array_get(readings, i));
        total += steps[i];
    }
    qsort(steps, count, sizeof *steps, compare_doubles);
    double median = (steps[(count - 1) / 2] + steps[count / 2]) / 2;
    free(steps);
    return total - median;
}

/* Returns whether a measure is reported for the whole run even with --repeat. The other measures
 * count only one solve, the median. */
static bool describes_whole_run(const char *name)
{
    static const char *const PREFIXES[] = {"memory.", "seconds.host", "counters.bytes_to_",
                                           "counters.collectives"};
    for (size_t i = 0; i < sizeof PREFIXES / sizeof *PREFIXES; i++)
        if (strncmp(name, PREFIXES[i], strlen(PREFIXES[i])) == 0)
            return true;
    return false;
}

static void take_readings(session *run, json_t *readings)
{
    for (const char *const *name = MEASURES; *name; name++) {
        if (describes_whole_run(*name))
            continue;
        double value = hlg_context_measure(run->context, *name);
        if (!json_object_get(readings, *name))
            json_object_set_new(readings, *name, json_array());
        json_array_append_new(json_object_get(readings, *name),
                              json_real(isnan(value) ? 0 : value));
    }
}

hlg_status repeat_solve(session *run, hlg_status (*solve)(void *job), void *job)
{
    int64_t repeats = setting_count(run, "repeat", 1);
    json_object_set_new(run->resolved, "repeat", json_integer(repeats));
    if (repeats == 1)
        return solve(job);

    hlg_status status = HLG_OK;
    json_t *readings = json_object();
    take_readings(run, readings);
    for (int64_t i = 0; i < repeats && status == HLG_OK; i++) {
        status = solve(job);
        take_readings(run, readings);
    }
    for (const char *const *name = MEASURES; *name; name++)
        if (json_object_get(readings, *name))
            json_object_set_new(run->repeat_excess, *name,
                                json_real(excess_over_median(json_object_get(readings, *name))));
    json_decref(readings);
    return status;
}

hlg_status record_verdict(session *run, hlg_status verdict)
{
    if (verdict == HLG_OK || verdict == HLG_NOT_VERIFIED)
        run->verified = json_boolean(verdict == HLG_OK);
    return verdict;
}
