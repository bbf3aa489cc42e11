#include "route/step_cache.h"

typedef struct candidate_step {
    int64_t request; /* The place, among the requested vertices, of the step's start. */
    int64_t total;   /* The bits of the cost to the goal by way of this step. */
    int64_t id;
    global_index to;
    double cost;
} candidate_step;

/* What the owner of a requested vertex sends to all ranks. */
typedef struct vertex_state {
    int64_t distance; /* Bits. */
    int64_t parent;
} vertex_state;

typedef struct step_candidates {
    sssp_view field;
    const vertex_state *states;
    pool *scratch;
    list items;
} step_candidates;

local_index step_cache_find(step_cache *cache, int64_t key, int64_t id)
{
    local_index number = intern(&cache->numbers, key);
    cached_vertex *added = number == cache->vertices.count
                               ? EXTEND(&cache->memory, &cache->vertices, cached_vertex, 1)
                               : NULL;
    if (added)
        *added = (cached_vertex){.id = id, .taken_until = -1, .epoch = -1};
    return failed(cache->route->context) ? 0 : number;
}

void step_cache_invalidate(step_cache *cache)
{
    cache->epoch++;
    cache->steps.count = 0;
}

void step_cache_request(step_cache *cache, local_index number)
{
    cached_vertex *vertex = step_cache_at(cache, number);
    local_index *requested = vertex->epoch != cache->epoch
                                 ? EXTEND(&cache->memory, &cache->requested, local_index, 1)
                                 : NULL;
    if (requested)
        *requested = number;
    vertex->epoch = cache->epoch;
}

/* An agent steps only to a vertex nearer to the goal, or to its parent if that is equally near. So
 * no agent goes in circles, and the one nearest to the goal can always move. */
static void add_candidate(void *user, int64_t request, local_index to, double cost)
{
    step_candidates *found = user;
    const hlg_graph *graph = found->field.graph;
    vertex_state from = found->states[request];
    double distance = found->field.distances[to];
    if (!(distance + cost < INFINITY) ||
        (bits_of(distance) >= from.distance && graph_id(graph, to) != from.parent))
        return;
    candidate_step *added = EXTEND(found->scratch, &found->items, candidate_step, 1);
    if (added)
        *added = (candidate_step){request, bits_of(distance + cost), graph_id(graph, to),
                                  graph->layout.first + to, cost};
}

/* Lists the steps that end on this rank's vertices. They are the arcs of the distance field's
 * graph, taken backwards. */
static void find_candidates(const step_cache *cache, step_candidates *found)
{
    const local_index *requested = cache->requested.items;
    global_index *heads = TAKE(found->scratch, global_index, cache->requested.count);
    if (!heads)
        return;
    for (int64_t i = 0; i < cache->requested.count; i++)
        heads[i] = cache->numbers.keys[requested[i]];
    sssp_visit_arcs_into(cache->route->sssp, heads, cache->requested.count, add_candidate, found);
}

/* Keeps each vertex's best step, and the others whose detour costs no more than that step does,
 * which is the price put on waiting a tick. The candidates are sorted by vertex and total. */
static void keep_steps(step_cache *cache, const candidate_step *candidates, int64_t count)
{
    const local_index *requested = cache->requested.items;
    const candidate_step *best = candidates;
    for (const candidate_step *next = candidates; next < candidates + count; next++) {
        best = next->request == best->request ? best : next;
        if (double_of(next->total) > double_of(best->total) + best->cost)
            continue;
        local_index to = step_cache_find(cache, next->to, next->id);
        step *kept = EXTEND(&cache->memory, &cache->steps, step, 1);
        cached_vertex *from = step_cache_at(cache, requested[next->request]);
        if (!kept)
            return;
        *kept = (step){to, next->cost};
        if (from->steps++ == 0)
            from->first_step = cache->steps.count - 1;
    }
}

static hlg_status find_steps(step_cache *cache, pool *scratch)
{
    hlg_context *context = cache->route->context;
    hlg_sssp *solver = cache->route->sssp;
    const local_index *requested = cache->requested.items;
    bool flat = sssp_may_have_flat_arcs(sssp_view_of(solver).graph);
    TRY(sssp_need_inward_arcs(solver));
    TRY(sssp_need_distances(solver));
    if (flat)
        TRY(sssp_need_parents(solver));
    sssp_view field = sssp_view_of(solver);
    vertex_state *states = TAKE(scratch, vertex_state, cache->requested.count);
    TRY(agree(context));
    for (int64_t i = 0; i < cache->requested.count; i++) {
        global_index vertex = cache->numbers.keys[requested[i]];
        int64_t row = vertex - field.graph->layout.first;
        states[i] = (vertex_state){INT64_MAX, INT64_MAX};
        /* Without flat arcs the parent is not needed. The vertex's own id stands in for it, since
         * no step leads there. */
        if (graph_owns(field.graph, vertex))
            states[i] =
                (vertex_state){bits_of(field.distances[row]),
                               flat ? field.parents[row] : step_cache_at(cache, requested[i])->id};
    }
    minima_over_ranks(context, states, 2 * cache->requested.count);
    for (int64_t i = 0; i < cache->requested.count; i++) {
        step_cache_at(cache, requested[i])->distance = double_of(states[i].distance);
        step_cache_at(cache, requested[i])->steps = 0;
    }

    step_candidates found = {field, states, scratch, {0}};
    int64_t count = 0;
    find_candidates(cache, &found);
    candidate_step *candidates =
        gather_everywhere(scratch, &found.items, sizeof *candidates, &count);
    sort_by_leading_words(context, candidates, count, sizeof *candidates, 3);
    if (!failed(context))
        keep_steps(cache, candidates, count);
    return agree(context);
}

hlg_status step_cache_fetch(step_cache *cache)
{
    TRY(agree(cache->route->context));
    pool scratch = pool_open(cache->route->context);
    hlg_status status = cache->requested.count > 0 ? find_steps(cache, &scratch) : HLG_OK;
    pool_close(&scratch);
    cache->requested.count = 0;
    return status;
}
