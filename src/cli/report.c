/* The report of a run, as JSON. The summary for people is printed from it too. */
#include "cli/cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ranks.h"

const char *const MEASURES[] = {
    "seconds.read",
    "seconds.partition",
    "seconds.prepare",
    "seconds.pattern",
    "seconds.fill",
    "seconds.refill",
    "seconds.solve",
    "seconds.repair",
    "seconds.parents",
    "seconds.paths",
    "seconds.simulate",
    "seconds.verify",
    "seconds.write",
    "seconds.communication",
    "seconds.host",
    "memory.peak_host_bytes",
    "memory.peak_device_bytes",
    "memory.spilled_bytes",
    "counters.rounds",
    "counters.bytes_sent",
    "counters.kernel_launches",
    "counters.host_syncs",
    "counters.bytes_to_device",
    "counters.bytes_to_host",
    "counters.collectives",
    NULL,
};

json_t *json_number(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == trunc(value) && fabs(value) < 0x1p63 ? json_integer((json_int_t)value)
                                                         : json_real(value);
}

json_t *json_integers(const int64_t *values, int64_t count)
{
    json_t *array = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(values[i]));
    return array;
}

/* JSON holds only UTF-8; in other text each byte past ASCII becomes a question mark. */
json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string || !text ? NULL : strdup(text);
    require_memory(string || !text || ascii);
    for (char *at = ascii; at && *at; at++)
        if ((unsigned char)*at > 127)
            *at = '?';
    if (ascii)
        string = json_string(ascii);
    free(ascii);
    return string ? string : json_null();
}

static json_t *describe_option(const session *run, const option_spec *spec)
{
    if (!spec->about.value)
        return json_boolean(switched_on(run, spec->about.name));
    if (!spec->about.repeats)
        return json_text(setting(run, spec->about.name));
    json_t *values = json_array();
    for (size_t i = 0; setting_nth(run, spec->about.name, i); i++)
        json_array_append_new(values, json_text(setting_nth(run, spec->about.name, i)));
    return values;
}

static json_t *describe_options(const session *run)
{
    json_t *options = json_pack("{s:o}", "input", json_text(setting(run, "input")));
    for (const option_spec *spec = all_options(); run->command && spec->about.name; spec++)
        if ((spec->group & run->command->groups) && strcmp(spec->about.name, "help") != 0)
            json_object_set_new(options, spec->about.name, describe_option(run, spec));
    json_object_update(options, run->resolved);
    return options;
}

static void add_measures(const session *run, json_t *report)
{
    for (const char *const *name = MEASURES; *name; name++) {
        const char *dot = strchr(*name, '.');
        double value = run->context ? hlg_context_measure(run->context, *name) : NAN;
        value -= json_real_value(json_object_get(run->repeat_excess, *name));
        json_t *section = json_object_getn(report, *name, (size_t)(dot - *name));
        bool counted = section != json_object_get(report, "seconds");
        json_object_set_new(section, dot + 1, json_number(counted ? round(value) : value));
    }
    json_t *seconds = json_object_get(report, "seconds");
    /* The work of assemble is building the pattern and filling it, so their sum is reported as its
     * solve time. */
    if (run->command == &ASSEMBLE_COMMAND && json_is_number(json_object_get(seconds, "fill")))
        json_object_set_new(seconds, "solve",
                            json_real(json_number_value(json_object_get(seconds, "pattern")) +
                                      json_number_value(json_object_get(seconds, "fill"))));
    double total = ranks_max(ranks_clock() - run->started);
    json_object_set_new(seconds, "total", json_real(total));
}

static json_t *graph_fact(const session *run, hlg_graph_fact fact)
{
    return run->graph ? json_integer(hlg_graph_get(run->graph, fact)) : json_null();
}

json_t *build_report(session *run, hlg_status status, const char *message)
{
    json_t *report =
        json_pack("{s:s?, s:s, s:s}", "command", run->command ? run->command->name : NULL,
                  "version", hlg_version(), "status",
                  status == HLG_OK        ? "ok"
                  : status == HLG_STOPPED ? "stopped"
                                          : "error");
    if (status != HLG_OK && status != HLG_STOPPED)
        json_object_set_new(report, "message", json_text(message));
    json_object_set(report, "warnings", run->warnings);
    json_object_update_new(
        report, json_pack("{s:o, s:O?, s:O?, s:i, s:O?}", "options", describe_options(run),
                          "backend", json_object_get(run->resolved, "backend"), "transport",
                          json_object_get(run->resolved, "transport"), "ranks", run->ranks,
                          "threads", json_object_get(run->resolved, "threads")));
    json_object_set_new(report, "vertices",
                        run->vertices ? json_integer(run->vertices) : json_null());
    json_object_set_new(report, "edges", graph_fact(run, HLG_GRAPH_EDGES));
    json_object_set_new(report, "directed",
                        run->graph ? json_boolean(hlg_graph_get(run->graph, HLG_GRAPH_DIRECTED))
                                   : json_null());
    json_object_set_new(report, "self_loops", graph_fact(run, HLG_GRAPH_SELF_LOOPS));
    json_object_set_new(report, "parallel_edges", graph_fact(run, HLG_GRAPH_PARALLEL_EDGES));
    json_object_update_new(report,
                           json_pack("{s:O?, s:O, s:{}, s:{}, s:{}}", "verified", run->verified,
                                     "result", run->result, "seconds", "memory", "counters"));
    add_measures(run, report);
    return report;
}
