/* One shortest path, found by walking the parents from its end. Each rank walks until the path
 * leaves its vertices, and then tells the others that stretch. */
#include "sssp/private.h"

#include <math.h>

#include "comm/collective.h"
#include "comm/public_call.h"

/* The most steps of a path that one rank walks before it broadcasts them. */
enum { STRETCH_STEPS = 4096 };

/* Returns whether an owned vertex is reached, and if so gives its parent. After a local search only
 * the reached vertices have been brought to the host. */
static bool find_parent(const hlg_sssp *sssp, local_index vertex, int64_t *parent)
{
    const reached_list *reached = &sssp->reached;
    if (!sssp->engine->is_local) {
        *parent = sssp->parents[vertex];
        return sssp->distances[vertex] < INFINITY;
    }
    int64_t id = graph_id(sssp->graph, vertex);
    int64_t at = count_below(reached->places, reached->count, id);
    if (at == reached->count || reached->ids[at] != id)
        return false;
    *parent = reached->parents[reached->places[at].value];
    return true;
}

typedef enum walk_state { WALK_UNREACHED, WALK_AT_SOURCE, WALK_GOES_ON } walk_state;

/* Follows parents from an owned vertex until they leave this rank, and lists them. */
static walk_state walk_stretch(hlg_sssp *sssp, local_index vertex, int64_t *stretch, int64_t *steps)
{
    while (vertex != NO_LOCAL_INDEX && *steps < STRETCH_STEPS) {
        int64_t parent;
        if (!find_parent(sssp, vertex, &parent))
            return WALK_UNREACHED;
        if (parent == graph_id(sssp->graph, vertex))
            return WALK_AT_SOURCE;
        stretch[(*steps)++] = parent;
        vertex = graph_find(sssp->graph, parent);
    }
    return WALK_GOES_ON;
}

/* Collective. Lists the path from the target backwards. The rank that owns its last vertex so far
 * walks on, and broadcasts the steps. */
static hlg_status walk_to_source(hlg_sssp *sssp, int64_t target)
{
    enum { WALKER, STEPS, STATE, WORDS };
    hlg_context *context = sssp->context;
    list *path = &sssp->path;
    path->count = 0;
    int64_t *end = EXTEND(&sssp->answer, path, int64_t, 1);
    if (end)
        *end = target;
    for (int64_t at = target; path->count <= sssp->graph->vertices;) {
        int64_t minima[WORDS] = {context->ranks, INT64_MAX, INT64_MAX};
        int64_t *stretch = EXTEND(&sssp->answer, path, int64_t, STRETCH_STEPS);
        local_index vertex = graph_find(sssp->graph, at);
        if (stretch && vertex != NO_LOCAL_INDEX) {
            minima[WALKER] = context->rank;
            minima[STEPS] = 0;
            minima[STATE] = walk_stretch(sssp, vertex, stretch, &minima[STEPS]);
        }
        TRY(agree_on_minima(context, minima, WORDS));
        if (!stretch || minima[WALKER] == context->ranks)
            break;
        broadcast(context, stretch, (size_t)minima[STEPS] * sizeof *stretch, (int)minima[WALKER]);
        path->count =
            minima[STATE] == WALK_UNREACHED ? 0 : path->count - STRETCH_STEPS + minima[STEPS];
        if (minima[STATE] != WALK_GOES_ON)
            return HLG_OK;
        at = stretch[minima[STEPS] - 1];
    }
    return fail(context, HLG_FAILED, "the parents of %" PRId64 " do not lead to a source", target);
}

hlg_status hlg_sssp_path(hlg_sssp *sssp, int64_t target, const int64_t **path, int64_t *length)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, path && length);
    TRY(sssp_require_solved(sssp));
    TRY(graph_require_ids(sssp->graph, &target, 1, "target"));
    TRY(sssp_derive_parents(sssp));
    if (sssp->engine->is_local) {
        TRY(sssp_need_reached(sssp, true));
    } else {
        TRY(sssp_need_distances(sssp));
        TRY(sssp_need_parents(sssp));
    }
    TRY(walk_to_source(sssp, target));
    int64_t *ids = sssp->path.items;
    for (int64_t front = 0, back = sssp->path.count - 1; front < back; front++, back--) {
        int64_t id = ids[front];
        ids[front] = ids[back];
        ids[back] = id;
    }
    *path = ids;
    *length = sssp->path.count;
    return HLG_OK;
}
