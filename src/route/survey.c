/* An agent's edges are the arcs of the field's graph, taken backwards. So each rank lists its arcs
 * into the surveyed vertices, reads the distances at their tails, and shares what is in scope. */
#include "route/survey.h"

#include <stdlib.h>

#include "comm/transport.h"

/* Up to so many ways, insertion sort is quicker than qsort(). */
enum { FEW_WAYS = 16 };

/* Gives a list `count` items, and returns them; NULL after a failure. */
#define RESIZE(look, array, type, size)                                                            \
    ((array)->count = 0, EXTEND((look)->owner, array, type, size))

/* Collective. Reads the distances of the arcs' tails, and gives all ranks those of the vertices. */
static hlg_status read_distances(survey *look, hlg_sssp *field)
{
    const hlg_graph *graph = look->route->graph;
    const global_index *vertices = look->vertices.items;
    int64_t count = look->vertices.count;
    int64_t next = look->arcs.tails.count;
    local_index *rows = EXTEND(look->owner, &look->arcs.tails, local_index, count);
    int64_t owned = 0;
    for (int64_t i = 0; rows && i < count; i++)
        if (graph_owns(graph, vertices[i]))
            rows[owned++] = (local_index)(vertices[i] - graph->layout.first);
    double *read = RESIZE(look, &look->read, double, next + owned);
    double *distances = RESIZE(look, &look->distances, double, count);
    sssp_read_distances(field, look->arcs.tails.items, next + owned, read);
    TRY(agree(graph->context));
    for (int64_t i = 0; i < count; i++)
        distances[i] = graph_owns(graph, vertices[i]) ? read[next++] : INFINITY;
    minima_over_ranks(graph->context, distances, count);
    return HLG_OK;
}

static void find_own_ways(survey *look, survey_scope scope)
{
    const hlg_graph *graph = look->route->graph;
    const local_index *heads = look->arcs.heads.items;
    const local_index *tails = look->arcs.tails.items;
    const double *costs = look->arcs.weights.items;
    const double *read = look->read.items;
    way *ways = RESIZE(look, &look->ways, way, look->arcs.heads.count);
    int64_t count = 0;
    for (int64_t i = 0; ways && i < look->arcs.heads.count; i++) {
        ways[count] = (way){heads[i], graph_id(graph, tails[i]), graph->layout.first + tails[i],
                            costs[i], read[i]};
        count += (scope == SURVEY_ALL_WAYS) |
                 ((read[i] <= surveyed_distance(look, heads[i])) & (read[i] < INFINITY));
    }
    look->ways.count = count;
}

/* Collective. */
static void share_ways(survey *look)
{
    pool scratch = pool_open(look->route->context);
    int64_t count = 0;
    const way *all = gather_everywhere(&scratch, &look->ways, sizeof *all, &count);
    look->ways.count = 0;
    if (all)
        list_append(look->owner, &look->ways, all, count, sizeof *all);
    pool_close(&scratch);
}

static bool is_better(const way *one, const way *other)
{
    double total = one->distance + one->cost;
    double other_total = other->distance + other->cost;
    return total < other_total || (total == other_total && one->id < other->id);
}

static int compare_ways(const void *a, const void *b)
{
    return is_better(b, a) - is_better(a, b);
}

static void sort_ways(way *ways, int64_t count)
{
    if (count > FEW_WAYS) {
        qsort(ways, (size_t)count, sizeof *ways, compare_ways);
        return;
    }
    for (int64_t i = 1; i < count; i++) {
        way held = ways[i];
        int64_t at = i;
        for (; at > 0 && is_better(&held, &ways[at - 1]); at--)
            ways[at] = ways[at - 1];
        ways[at] = held;
    }
}

/* Sorts the ways by their starts, as on one rank they mostly are, and then by preference. */
static void arrange_ways(survey *look)
{
    hlg_context *context = look->route->context;
    way *ways = look->ways.items;
    int64_t count = look->ways.count;
    bool is_sorted = true;
    for (int64_t i = 1; i < count; i++)
        is_sorted &= ways[i - 1].from <= ways[i].from;
    if (!is_sorted)
        sort_by_leading_words(context, ways, count, sizeof *ways, 1);
    int64_t *starts = RESIZE(look, &look->starts, int64_t, look->vertices.count + 1);
    if (failed(context))
        return;
    starts[0] = 0;
    for (int64_t i = 0, end = 0; i < look->vertices.count; starts[++i] = end) {
        while (end < count && ways[end].from == i)
            end++;
        sort_ways(ways + starts[i], end - starts[i]);
    }
}

hlg_status survey_run(survey *look, hlg_sssp *field, survey_scope scope)
{
    hlg_route *route = look->route;
    sssp_list_arcs_into(route->sssp, look->vertices.items,
                        scope == SURVEY_DISTANCES ? 0 : look->vertices.count, look->owner,
                        &look->arcs);
    TRY(read_distances(look, field));
    if (scope == SURVEY_DISTANCES)
        return HLG_OK;
    find_own_ways(look, scope);
    if (route->context->ranks > 1)
        share_ways(look);
    arrange_ways(look);
    return agree(route->context);
}
