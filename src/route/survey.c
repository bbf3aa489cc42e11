/* An agent's edges are the arcs of the field's graph, taken backwards. So each rank lists its arcs
 * into the surveyed vertices, reads the distances at their tails, and shares what is in scope. */
#include "route/survey.h"

#include <stdlib.h>

#include "comm/transport.h"

/* Up to so many ways, insertion sort is quicker than qsort(). */
enum { FEW_WAYS = 16 };

/* The tail of arc i is rows[i]. */
typedef struct listed_arc {
    int64_t from;
    double cost;
} listed_arc;

/* Gives a list `count` items, and returns them; NULL after a failure. */
#define RESIZE(look, array, type, size)                                                            \
    ((array)->count = 0, EXTEND((look)->owner, array, type, size))

static void list_arc(void *user, int64_t head, local_index tail, double weight)
{
    survey *look = user;
    if (weight == INFINITY)
        return;
    listed_arc *arc = EXTEND(look->owner, &look->arcs, listed_arc, 1);
    local_index *row = EXTEND(look->owner, &look->rows, local_index, 1);
    if (arc && row) {
        *arc = (listed_arc){head, weight};
        *row = tail;
    }
}

/* Collective. Reads the distances of the listed rows, and gives all ranks those of the vertices. */
static hlg_status read_distances(survey *look, hlg_sssp *field)
{
    const hlg_graph *graph = look->route->graph;
    const global_index *vertices = look->vertices.items;
    int64_t count = look->vertices.count;
    int64_t next = look->rows.count;
    local_index *rows = EXTEND(look->owner, &look->rows, local_index, count);
    int64_t owned = 0;
    for (int64_t i = 0; rows && i < count; i++)
        if (graph_owns(graph, vertices[i]))
            rows[owned++] = (local_index)(vertices[i] - graph->layout.first);
    double *read = RESIZE(look, &look->read, double, next + owned);
    double *distances = RESIZE(look, &look->distances, double, count);
    sssp_read_distances(field, look->rows.items, next + owned, read);
    TRY(agree(graph->context));
    for (int64_t i = 0; i < count; i++)
        distances[i] = graph_owns(graph, vertices[i]) ? read[next++] : INFINITY;
    minima_over_ranks(graph->context, distances, count);
    return HLG_OK;
}

static void find_own_ways(survey *look, survey_scope scope)
{
    const hlg_graph *graph = look->route->graph;
    const listed_arc *arcs = look->arcs.items;
    const local_index *tails = look->rows.items;
    const double *read = look->read.items;
    way *found = RESIZE(look, &look->found, way, look->arcs.count);
    int64_t count = 0;
    for (int64_t i = 0; found && i < look->arcs.count; i++) {
        found[count] = (way){arcs[i].from, graph_id(graph, tails[i]),
                             graph->layout.first + tails[i], arcs[i].cost, read[i]};
        count += scope == SURVEY_ALL_WAYS ||
                 (read[i] <= surveyed_distance(look, arcs[i].from) && read[i] < INFINITY);
    }
    look->found.count = count;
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

/* Sorts found[count] by their starts, with a counting sort, and then by preference. */
static void arrange_ways(survey *look, const way *found, int64_t count)
{
    int64_t vertices = look->vertices.count;
    int64_t *starts = RESIZE(look, &look->starts, int64_t, vertices + 1);
    way *ways = RESIZE(look, &look->ways, way, count);
    if (failed(look->route->context))
        return;
    memset(starts, 0, (size_t)(vertices + 1) * sizeof *starts);
    for (int64_t i = 0; i < count; i++)
        starts[found[i].from]++;
    for (int64_t i = 0; i < vertices; i++)
        starts[i + 1] += starts[i];
    for (int64_t i = count - 1; i >= 0; i--)
        ways[--starts[found[i].from]] = found[i];
    for (int64_t i = 0; i < vertices; i++)
        sort_ways(ways + starts[i], starts[i + 1] - starts[i]);
}

hlg_status survey_run(survey *look, hlg_sssp *field, survey_scope scope)
{
    hlg_context *context = look->route->context;
    look->arcs.count = look->rows.count = 0;
    if (scope != SURVEY_DISTANCES)
        sssp_visit_arcs_into(look->route->sssp, look->vertices.items, look->vertices.count,
                             list_arc, look);
    TRY(read_distances(look, field));
    if (scope == SURVEY_DISTANCES)
        return HLG_OK;

    find_own_ways(look, scope);
    pool scratch = pool_open(context);
    int64_t count = look->found.count;
    const way *found = context->ranks == 1
                           ? look->found.items
                           : gather_everywhere(&scratch, &look->found, sizeof *found, &count);
    arrange_ways(look, found, count);
    pool_close(&scratch);
    return agree(context);
}
