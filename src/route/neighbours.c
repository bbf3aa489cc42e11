/* An agent's edges are the arcs of the field's graph, taken backwards. So each rank lists its arcs
 * into the queried vertices, reads the distances at their tails, and shares what is in scope. */
#include "route/neighbours.h"

#include <stdlib.h>

#include "comm/transport.h"

/* Up to so many ways, insertion sort is quicker than qsort(). */
enum { FEW_WAYS = 16 };

/* Gives a list `count` items, and returns them; NULL after a failure. */
#define RESIZE(query, array, type, size)                                                           \
    ((array)->count = 0, EXTEND((query)->owner, array, type, size))

/* Collective. Reads the distances of the arcs' tails, and gives all ranks those of the vertices. */
static hlg_status read_distances(neighbour_query *query, hlg_sssp *field)
{
    const hlg_graph *graph = query->route->graph;
    const global_index *vertices = query->vertices.items;
    int64_t count = query->vertices.count;
    int64_t next = query->arcs.tails.count;
    local_index *rows = EXTEND(query->owner, &query->arcs.tails, local_index, count);
    int64_t owned = 0;
    for (int64_t i = 0; rows && i < count; i++)
        if (graph_owns(graph, vertices[i]))
            rows[owned++] = (local_index)(vertices[i] - graph->layout.first);
    double *read = RESIZE(query, &query->read, double, next + owned);
    double *distances = RESIZE(query, &query->distances, double, count);
    sssp_read_distances(field, query->arcs.tails.items, next + owned, read);
    TRY(agree(graph->context));
    for (int64_t i = 0; i < count; i++)
        distances[i] = graph_owns(graph, vertices[i]) ? read[next++] : INFINITY;
    minima_over_ranks(graph->context, distances, count);
    return HLG_OK;
}

static void find_own_ways(neighbour_query *query, neighbour_scope scope)
{
    const hlg_graph *graph = query->route->graph;
    const local_index *heads = query->arcs.heads.items;
    const local_index *tails = query->arcs.tails.items;
    const double *costs = query->arcs.weights.items;
    const double *read = query->read.items;
    way *ways = RESIZE(query, &query->ways, way, query->arcs.heads.count);
    int64_t count = 0;
    for (int64_t i = 0; ways && i < query->arcs.heads.count; i++) {
        ways[count] = (way){heads[i], graph_id(graph, tails[i]), graph->layout.first + tails[i],
                            costs[i], read[i]};
        count += (scope == NEIGHBOURS_ALL) |
                 ((read[i] <= queried_distance(query, heads[i])) & (read[i] < INFINITY));
    }
    query->ways.count = count;
}

/* Collective. */
static void share_ways(neighbour_query *query)
{
    pool scratch = pool_open(query->route->context);
    int64_t count = 0;
    const way *all = gather_everywhere(&scratch, &query->ways, sizeof *all, &count);
    query->ways.count = 0;
    if (all)
        list_append(query->owner, &query->ways, all, count, sizeof *all);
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
static void arrange_ways(neighbour_query *query)
{
    hlg_context *context = query->route->context;
    way *ways = query->ways.items;
    int64_t count = query->ways.count;
    bool is_sorted = true;
    for (int64_t i = 1; i < count; i++)
        is_sorted &= ways[i - 1].from <= ways[i].from;
    if (!is_sorted)
        sort_by_leading_words(context, ways, count, sizeof *ways, 1);
    int64_t *starts = RESIZE(query, &query->starts, int64_t, query->vertices.count + 1);
    if (failed(context))
        return;
    starts[0] = 0;
    for (int64_t i = 0, end = 0; i < query->vertices.count; starts[++i] = end) {
        while (end < count && ways[end].from == i)
            end++;
        sort_ways(ways + starts[i], end - starts[i]);
    }
}

hlg_status neighbours_fetch(neighbour_query *query, hlg_sssp *field, neighbour_scope scope)
{
    hlg_route *route = query->route;
    sssp_list_arcs_into(route->sssp, query->vertices.items,
                        scope == NEIGHBOURS_NONE ? 0 : query->vertices.count, query->owner,
                        &query->arcs);
    TRY(read_distances(query, field));
    if (scope == NEIGHBOURS_NONE)
        return HLG_OK;
    find_own_ways(query, scope);
    if (route->context->ranks > 1)
        share_ways(query);
    arrange_ways(query);
    return agree(route->context);
}
