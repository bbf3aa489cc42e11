#include "api/graph_input.h"

#include "api/plan.h"
#include "comm/collective.h"
#include "core/options.h"
#include "partition/order.h"

enum { OPTION_UNDIRECTED, OPTION_UNWEIGHTED, OPTION_REVERSE };
static const hlg_option OPTIONS[] = {
    [OPTION_UNDIRECTED] = SWITCH("undirected", "every edge goes both ways"),
    [OPTION_UNWEIGHTED] = SWITCH("unweighted", "every edge has weight 1"),
    [OPTION_REVERSE] = SWITCH("reverse", "turn every edge round"),
};
const hlg_option_group GRAPH_OPTIONS = OPTION_GROUP("graph", OPTIONS);

build_choices graph_input_start(hlg_context *context, const hlg_options *options)
{
    plan_start(context, &GRAPH_FOOTPRINT, options);
    partition_method requested = partition_read_request(context, options).method;
    build_choices choices = {.planned = true, .partition = requested};
    if (requested == PARTITION_AUTO)
        choices.partition = PARTITION_STORED;
    else if (requested == PARTITION_GEOMETRIC || requested == PARTITION_SCOTCH)
        choices.partition = PARTITION_BLOCK; /* The graph is reordered once it is built. */
    context->plan->undirected = choices.undirected =
        option_switch(context, options, &OPTIONS[OPTION_UNDIRECTED]);
    choices.unweighted = option_switch(context, options, &OPTIONS[OPTION_UNWEIGHTED]);
    choices.reverse = option_switch(context, options, &OPTIONS[OPTION_REVERSE]);
    return choices;
}

hlg_status graph_input_build(const char *name, edge_source *source, const build_choices *choices,
                             hlg_graph **graph)
{
    hlg_context *context = source->memory.context;
    TRY(agree(context));
    graph_report_size(source, choices);
    plan_require_room_to_load(context, 0.5); /* The count still includes self-loops. */
    check_vertex_count(context, name, source->vertices);
    TRY(agree(context));
    return graph_build(source, choices, graph);
}

static hlg_status prepare_for_solver(hlg_graph **graph, const hlg_options *options)
{
    hlg_context *context = (*graph)->context;
    problem_size *size = &context->plan->size;
    size->vertices = (double)(*graph)->vertices;
    size->arcs = (double)sum_over_ranks(context, (*graph)->local.arcs);
    size->merged_arcs = (double)((*graph)->parallel_edges * ((*graph)->directed ? 1 : 2));
    size->suits_cold_arcs = suits_cold_arcs(&(*graph)->lattice, (*graph)->typical_degree);
    size->max_degree = (double)(*graph)->max_degree;
    plan_require_room_to_solve(context);
    TRY(agree(context));
    return partition_graph(graph, partition_read_request(context, options));
}

hlg_status graph_input_finish(hlg_context *context, const hlg_options *options, hlg_graph **graph)
{
    if (failed(context) || (!(*graph)->implicit && prepare_for_solver(graph, options) != HLG_OK)) {
        hlg_graph_destroy(*graph);
        *graph = NULL;
    } else {
        layout_keep_plan(&(*graph)->layout, &(*graph)->plan);
    }
    return context->status;
}
