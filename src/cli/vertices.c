/* Vertices in options and in the report. They are whole numbers or, on a named graph, names. */
#include "cli/cli.h"

#include <string.h>

static bool is_named(const session *run)
{
    return hlg_graph_get(run->graph, HLG_GRAPH_NAMED);
}

static hlg_status add_named_vertex(session *run, const char *option, const char *name,
                                   id_list *listed)
{
    int64_t id;
    TRY(hlg_graph_find_names(run->graph, 1, (int64_t[]){0, (int64_t)strlen(name)}, name, &id));
    if (id < 0)
        return session_fail(run, HLG_BAD_INPUT, "--%s %s: no vertex of the graph has this name%s",
                            option, name,
                            strchr(name, ',') ? "; repeat the option for each vertex" : "");
    add_id(listed, id);
    return HLG_OK;
}

hlg_status add_given_vertices(session *run, const char *option, id_list *listed)
{
    for (size_t i = 0; setting_nth(run, option, i); i++) {
        if (is_named(run))
            TRY(add_named_vertex(run, option, setting_nth(run, option, i), listed));
        else
            add_ids(run, option, setting_nth(run, option, i), listed);
    }
    return run->status;
}

hlg_status report_vertices(session *run, json_t *object, const char *key, const int64_t *ids,
                           int64_t count)
{
    if (!is_named(run)) {
        json_object_set_new(object, key, json_integers(ids, count));
        return HLG_OK;
    }
    const int64_t *starts;
    const char *text;
    TRY(hlg_graph_names(run->graph, count, ids, &starts, &text));
    json_t *names = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(names,
                              json_stringn(text + starts[i], (size_t)(starts[i + 1] - starts[i])));
    json_object_set_new(object, key, names);
    return HLG_OK;
}

hlg_status report_vertex(session *run, const char *key, int64_t id)
{
    TRY(report_vertices(run, run->result, key, &id, 1));
    json_object_set(run->result, key, json_array_get(json_object_get(run->result, key), 0));
    return HLG_OK;
}
