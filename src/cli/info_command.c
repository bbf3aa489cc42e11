/* halograph info: describes an input, and the memory that each solver would need for it. */
#include <limits.h>
#include <string.h>

#include "cli/cli.h"

static void add_fact(session *run, const char *key, hlg_graph_fact fact)
{
    json_object_set_new(run->result, key, json_integer(hlg_graph_get(run->graph, fact)));
}

static hlg_status describe_mesh(session *run)
{
    TRY(load_mesh(run));
    json_t *groups = json_array();
    for (int64_t i = 0; i < hlg_mesh_get(run->mesh, HLG_MESH_GROUPS); i++) {
        int dimension;
        int64_t number;
        int64_t cells;
        const char *name = hlg_mesh_group(run->mesh, i, &dimension, &number, &cells);
        json_array_append_new(groups, json_pack("{s:o, s:i, s:I, s:I}", "name", json_text(name),
                                                "dimension", dimension, "number",
                                                (json_int_t)number, "cells", (json_int_t)cells));
    }
    json_object_update_new(run->result,
                           json_pack("{s:I, s:I, s:o}", "dimension",
                                     (json_int_t)hlg_mesh_get(run->mesh, HLG_MESH_DIMENSION),
                                     "cells", (json_int_t)hlg_mesh_get(run->mesh, HLG_MESH_CELLS),
                                     "groups", groups));
    return HLG_OK;
}

static hlg_status describe_graph(session *run)
{
    TRY(load_graph(run, true));
    json_object_set_new(run->result, "weighted",
                        json_boolean(hlg_graph_get(run->graph, HLG_GRAPH_WEIGHTED)));
    add_fact(run, "max_degree", HLG_GRAPH_MAX_DEGREE);
    if (run->vertices > 0 && hlg_graph_get(run->graph, HLG_GRAPH_NAMED)) {
        TRY(report_vertex(run, "smallest_id", 0));
        return report_vertex(run, "largest_id", run->vertices - 1);
    }
    add_fact(run, "smallest_id", HLG_GRAPH_SMALLEST_ID);
    add_fact(run, "largest_id", HLG_GRAPH_LARGEST_ID);
    return HLG_OK;
}

static hlg_status describe_plan(session *run, int64_t ranks)
{
    const char *text;
    TRY(hlg_context_plan(run->context, run->graph, ranks < INT_MAX ? (int)ranks : INT_MAX, &text));
    json_t *plan = json_loads(text, 0, NULL);
    bool on_cpu = strcmp(hlg_context_backend(run->context), "cpu") == 0;
    json_object_set_new(run->resolved, "ranks", json_integer(ranks));
    json_object_update_new(run->result,
                           json_pack("{s:O, s:O, s:O}", "bytes_per_rank",
                                     json_object_get(plan, on_cpu ? "cpu" : "cuda_device"),
                                     "cuda_device_bytes", json_object_get(plan, "cuda_device"),
                                     "cuda_host_bytes", json_object_get(plan, "cuda_host")));
    json_decref(plan);
    return HLG_OK;
}

static hlg_status run_info(session *run)
{
    int64_t ranks = setting_count(run, "ranks", run->ranks);
    TRY(run->status);
    json_object_set_new(run->result, "max_degree", json_null());
    hlg_status status =
        (hlg_input_is_mesh(run->context, setting(run, "input")) ? describe_mesh
                                                                : describe_graph)(run);
    if (status == HLG_OK)
        return describe_plan(run, ranks);
    /* A memory plan is most useful for an input that is too large to load here, so with --ranks
     * that failure is only a warning. */
    if (status != HLG_NO_MEMORY || !setting(run, "ranks"))
        return status;
    if (run->rank == 0)
        notify_user(run, HLG_EVENT_WARNING,
                    "the input is too large to load here, so the plan rests on its sizes alone");
    return describe_plan(run, ranks);
}

const command INFO_COMMAND = {
    .name = "info",
    .purpose = "Describe an input, and the memory that each solver needs for it",
    .takes_input = true,
    .groups = GROUP_PLAN | GROUP_GRAPH | GROUP_PARTITION | GROUPS_OF_ALL,
    .examples = "  halograph info roads.h5 --ranks 8\n"
                "  halograph info friends.txt --undirected --json\n",
    .run = run_info,
};
