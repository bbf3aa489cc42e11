/* Graphs from the caller's arrays. */
#include <math.h>

#include "api/graph_input.h"
#include "api/options.h"
#include "api/plan.h"
#include "comm/collective.h"
#include "comm/public_call.h"
#include "core/options.h"
#include "graph/names.h"
#include "graph/spool.h"
#include "io/graph/terrain.h"
#include "partition/order.h"

const hlg_option_group *const GRAPH_FROM_ARRAYS_GROUPS[] = {&GRAPH_OPTIONS, &PARTITION_OPTIONS,
                                                            &PARTS_OPTIONS, &PLAN_OPTIONS, NULL};

typedef struct given_edges {
    int64_t count; /* The number of lists if there are offsets, and otherwise of edges. */
    const int64_t *from, *offsets, *to;
    const double *weights;
    const name_array *names; /* If set, `from` and `to` are indices into these. */
} given_edges;

static bool is_weight(double weight)
{
    return weight >= 0 && weight < INFINITY;
}

static void take_edges(hlg_context *context, const given_edges *given, int64_t first_id,
                       spool *edges)
{
    for (int64_t i = 0; i < given->count && !failed(context); i++) {
        int64_t from = given->from ? given->from[i] : first_id + i;
        int64_t begin = given->offsets ? given->offsets[i] : i;
        int64_t end = given->offsets ? given->offsets[i + 1] : i + 1;
        if (begin < 0 || end < begin || (end > begin && !given->to))
            fail(context, HLG_BAD_INPUT, "the offsets of rank %d fall at list %" PRId64,
                 context->rank, i);
        if (begin == end)
            spool_vertex(edges, from);
        for (int64_t at = begin; at < end && !failed(context); at++) {
            double weight = given->weights ? given->weights[at] : 1;
            if (is_weight(weight))
                spool_edge(edges, from, given->to[at], weight);
            else
                fail(context, HLG_BAD_INPUT,
                     "the edge from %" PRId64 " to %" PRId64
                     " weighs %g; a weight is finite and not negative",
                     from, given->to[at], weight);
        }
    }
}

static hlg_status check_named_edges(hlg_context *context, const given_edges *given)
{
    name_array names = *given->names;
    TRY(check_name_starts(context, names));
    for (int64_t k = 0; k < names.count; k++) {
        const char *fault = name_fault(context, names.text ? name_at(names, k) : slice_of(""));
        if (fault)
            return fail(context, HLG_BAD_INPUT, "name %" PRId64 " of rank %d %s", k, context->rank,
                        fault);
    }
    for (int64_t i = 0; i < given->count; i++) {
        int64_t from = given->from[i];
        int64_t to = given->to[i];
        if (LESSER(from, to) < 0 || GREATER(from, to) >= names.count)
            return fail(context, HLG_BAD_INPUT,
                        "edge %" PRId64 " of rank %d joins the names %" PRId64 " and %" PRId64
                        ", but that rank gives %" PRId64 " names, counted from 0",
                        i, context->rank, from, to, names.count);
        if (given->weights && !is_weight(given->weights[i]))
            return fail(context, HLG_BAD_INPUT,
                        "the edge from '%.*s' to '%.*s' weighs %g; a weight is finite and not "
                        "negative",
                        QUOTED_NAME(name_at(names, from)), QUOTED_NAME(name_at(names, to)),
                        given->weights[i]);
    }
    return HLG_OK;
}

/* Collective. The caller's list may repeat a name for each of its edges, so only the distinct ones
 * are sent. */
static name_dictionary *number_given_names(hlg_context *context, name_array names, int64_t *ids)
{
    pool scratch = pool_open(context);
    name_set distinct = name_set_open(&scratch);
    for (int64_t k = 0; k < names.count && !failed(context); k++)
        ids[k] = name_set_add(&distinct, name_at(names, k));
    int64_t *distinct_ids = name_set_seal(&distinct);
    name_dictionary *dictionary = dictionary_build(&scratch, &distinct.names, distinct_ids);
    for (int64_t k = 0; dictionary && k < names.count; k++)
        ids[k] = distinct_ids[ids[k]];
    pool_close(&scratch);
    return dictionary;
}

/* Collective. Both return the spool, which may be NULL after a failure. */
static spool *spool_named_edges(const given_edges *given, edge_source *source)
{
    hlg_context *context = source->memory.context;
    check_named_edges(context, given);
    int64_t *ids = TAKE(&source->memory, int64_t, given->names->count);
    source->names = number_given_names(context, *given->names, ids);
    if (!source->names)
        return NULL;
    spool *edges = spool_open_numbered(source, dictionary_size(source->names), 0);
    for (int64_t i = 0; i < given->count && !failed(context); i++)
        spool_edge(edges, ids[given->from[i]], ids[given->to[i]],
                   given->weights ? given->weights[i] : 1);
    pool_drop(&source->memory, ids);
    return edges;
}

static spool *spool_given_edges(const given_edges *given, edge_source *source)
{
    hlg_context *context = source->memory.context;
    spool *edges = spool_open(source);
    take_edges(context, given, sum_over_earlier_ranks(context, given->count), edges);
    return edges;
}

static hlg_status build(hlg_context *context, given_edges given, const hlg_options *options,
                        hlg_graph **graph)
{
    phase outer = enter_phase(context, PHASE_READ);
    check_option_names(context, options, GRAPH_FROM_ARRAYS_GROUPS);
    build_choices choices = graph_input_start(context, options);
    given.weights = choices.unweighted ? NULL : given.weights;
    edge_source source = {.memory = pool_open(context)};
    spool *edges = (given.names ? spool_named_edges : spool_given_edges)(&given, &source);
    if (agree(context) == HLG_OK && spool_finish(edges) == HLG_OK)
        graph_input_build("the arrays", &source, &choices, graph);
    dictionary_release(source.names);
    pool_close(&source.memory);
    graph_input_finish(context, options, graph);
    enter_phase(context, outer);
    return context->status;
}

hlg_status hlg_graph_from_edges(hlg_context *context, int64_t count, const int64_t *from,
                                const int64_t *to, const double *weights,
                                const hlg_options *options, hlg_graph **graph)
{
    CLEAR_RESULT(graph);
    BEGIN_CALL(context, context, is_array(from, count) && is_array(to, count) && graph);
    return build(context, (given_edges){count, from, NULL, to, weights, NULL}, options, graph);
}

hlg_status hlg_graph_from_named_edges(hlg_context *context, int64_t names, const int64_t *starts,
                                      const char *text, int64_t count, const int64_t *from,
                                      const int64_t *to, const double *weights,
                                      const hlg_options *options, hlg_graph **graph)
{
    CLEAR_RESULT(graph);
    BEGIN_CALL(context, context,
               is_array(starts, names) && is_array(from, count) && is_array(to, count) && graph);
    const name_array listed = {names, starts, text};
    return build(context, (given_edges){count, from, NULL, to, weights, &listed}, options, graph);
}

hlg_status hlg_graph_from_lists(hlg_context *context, int64_t lists, const int64_t *ids,
                                const int64_t *offsets, const int64_t *neighbours,
                                const double *weights, const hlg_options *options,
                                hlg_graph **graph)
{
    CLEAR_RESULT(graph);
    BEGIN_CALL(context, context,
               is_array(offsets, lists) &&
                   (lists == 0 || neighbours || offsets[lists] == offsets[0]) && graph);
    return build(context, (given_edges){lists, ids, offsets, neighbours, weights, NULL}, options,
                 graph);
}

/* Collective. Returns this rank's rows of the raster as terrain, or NULL after a failure. */
static terrain *copy_raster(hlg_context *context, int64_t width, int64_t height,
                            const double *costs)
{
    terrain *land = terrain_create(context, "the array", width, height);
    for (int64_t i = 0; land && i < terrain_stored_rows(land) * width && !failed(context); i++) {
        int64_t id = land->first + i;
        land->cells[i] = costs[id] + 0.0;
        if (!is_cost(costs[id]))
            fail(context, HLG_BAD_INPUT,
                 "the cell at %" PRId64 ",%" PRId64
                 " costs %g; a cost is not negative, and infinity blocks",
                 id % width, id / width, costs[id]);
    }
    if (agree(context) == HLG_OK)
        return land;
    terrain_destroy(land);
    return NULL;
}

hlg_status hlg_graph_from_raster(hlg_context *context, int64_t width, int64_t height,
                                 const double *costs, const hlg_options *options, hlg_graph **graph)
{
    CLEAR_RESULT(graph);
    BEGIN_CALL(context, context, width > 0 && height > 0 && costs && graph);
    phase outer = enter_phase(context, PHASE_READ);
    check_option_names(context, options, GRAPH_FROM_ARRAYS_GROUPS);
    build_choices choices = graph_input_start(context, options);
    edge_source source = {.memory = pool_open(context)};
    terrain_build_graph(copy_raster(context, width, height, costs), &source, &choices, graph);
    pool_close(&source.memory);
    graph_input_finish(context, options, graph);
    enter_phase(context, outer);
    return context->status;
}
