#include "route/step_cache.h"

typedef struct candidate_step {
    int64_t asker; /* Its place among the asked spots. */
    int64_t total; /* The bits of the cost of going on from there. */
    int64_t id;
    global_index to;
    double cost;
} candidate_step;

/* What the owner of an asked spot tells the rest. */
typedef struct standing {
    int64_t distance; /* Bits. */
    int64_t parent;
} standing;

typedef struct step_candidates {
    sssp_view field;
    const standing *standings;
    pool *scratch;
    list items;
} step_candidates;

local_index step_cache_find(step_cache *known, int64_t key, int64_t id)
{
    local_index number = intern(&known->numbers, key);
    cached_vertex *added = number == known->vertices.count
                               ? EXTEND(&known->memory, &known->vertices, cached_vertex, 1)
                               : NULL;
    if (added)
        *added = (cached_vertex){.id = id, .taken_until = -1, .epoch = -1};
    return failed(known->route->context) ? 0 : number;
}

void step_cache_invalidate(step_cache *known)
{
    known->epoch++;
    known->steps.count = 0;
}

void step_cache_request(step_cache *known, local_index number)
{
    cached_vertex *place = step_cache_at(known, number);
    local_index *asked =
        place->epoch != known->epoch ? EXTEND(&known->memory, &known->asked, local_index, 1) : NULL;
    if (asked)
        *asked = number;
    place->epoch = known->epoch;
}

/* Agents only ever step nearer to the goal, or to their parent where that is no nearer. So none
 * goes in circles, and the foremost can always move. */
static void add_candidate(void *user, int64_t asker, local_index to, double cost)
{
    step_candidates *made = user;
    const hlg_graph *graph = made->field.graph;
    standing from = made->standings[asker];
    double distance = made->field.distances[to];
    if (!(distance + cost < INFINITY) ||
        (bits_of(distance) >= from.distance && graph_id(graph, to) != from.parent))
        return;
    candidate_step *added = EXTEND(made->scratch, &made->items, candidate_step, 1);
    if (added)
        *added = (candidate_step){asker, bits_of(distance + cost), graph_id(graph, to),
                                  graph->layout.first + to, cost};
}

/* Offers the steps to this rank's vertices, which are the field's arcs taken backwards. */
static void find_candidates(const step_cache *known, step_candidates *made)
{
    const local_index *asked = known->asked.items;
    global_index *heads = TAKE(made->scratch, global_index, known->asked.count);
    if (!heads)
        return;
    for (int64_t i = 0; i < known->asked.count; i++)
        heads[i] = known->numbers.keys[asked[i]];
    sssp_visit_arcs_into(known->route->sssp, heads, known->asked.count, add_candidate, made);
}

/* Keeps the best step, and those that lose no more than it costs, as waiting a tick would. */
static void keep_steps(step_cache *known, const candidate_step *offered, int64_t count)
{
    const local_index *asked = known->asked.items;
    const candidate_step *best = offered;
    for (const candidate_step *next = offered; next < offered + count; next++) {
        best = next->asker == best->asker ? best : next;
        if (double_of(next->total) > double_of(best->total) + best->cost)
            continue;
        local_index to = step_cache_find(known, next->to, next->id);
        step *kept = EXTEND(&known->memory, &known->steps, step, 1);
        cached_vertex *from = step_cache_at(known, asked[next->asker]);
        if (!kept)
            return;
        *kept = (step){to, next->cost};
        if (from->steps++ == 0)
            from->first_step = known->steps.count - 1;
    }
}

static hlg_status find_steps(step_cache *known, pool *scratch)
{
    hlg_context *context = known->route->context;
    hlg_sssp *solver = known->route->sssp;
    const local_index *asked = known->asked.items;
    bool flat = sssp_may_have_flat_arcs(sssp_view_of(solver).graph);
    TRY(sssp_need_inward_arcs(solver));
    TRY(flat ? sssp_need_parents(solver) : sssp_need_distances(solver));
    sssp_view field = sssp_view_of(solver);
    standing *standings = TAKE(scratch, standing, known->asked.count);
    TRY(agree(context));
    for (int64_t i = 0; i < known->asked.count; i++) {
        global_index vertex = known->numbers.keys[asked[i]];
        int64_t row = vertex - field.graph->layout.first;
        standings[i] = (standing){INT64_MAX, INT64_MAX};
        if (graph_owns(field.graph, vertex)) /* No step leads to the spot's own id. */
            standings[i] =
                (standing){bits_of(field.distances[row]),
                           flat ? field.parents[row] : step_cache_at(known, asked[i])->id};
    }
    minima_over_ranks(context, standings, 2 * known->asked.count);
    for (int64_t i = 0; i < known->asked.count; i++) {
        step_cache_at(known, asked[i])->distance = double_of(standings[i].distance);
        step_cache_at(known, asked[i])->steps = 0;
    }

    step_candidates made = {field, standings, scratch, {0}};
    int64_t count = 0;
    find_candidates(known, &made);
    candidate_step *offered = gather_everywhere(scratch, &made.items, sizeof *offered, &count);
    sort_by_leading_words(context, offered, count, sizeof *offered, 3);
    if (!failed(context))
        keep_steps(known, offered, count);
    return agree(context);
}

hlg_status step_cache_fetch(step_cache *known)
{
    TRY(agree(known->route->context));
    pool scratch = pool_open(known->route->context);
    hlg_status status = known->asked.count > 0 ? find_steps(known, &scratch) : HLG_OK;
    pool_close(&scratch);
    known->asked.count = 0;
    return status;
}
