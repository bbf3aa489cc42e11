/* Moving the agents down the distance field, at most one step in each tick. Every rank makes the
 * same moves. In a tick:
 *
 *     1. The events that are due are applied, and the distance field is repaired.
 *     2. In order of their distances to the goal, nearest first, the agents each take the best of
 *        their steps that is free, or wait.
 *     3. Agents whose start has become free enter the map, and those at the goal leave it.
 *
 * A vertex is entered only after it has been left, so no two agents meet or swap. If no agent has
 * moved, time skips to the next event. */
#include "route/step_cache.h"

#include "comm/public_call.h"

typedef struct walker {
    local_index position;
    bool entered; /* Of agents that share a start, all but one wait off the map at first. */
    double paid;
} walker;

typedef struct move {
    int64_t agent, tick, id;
} move;

typedef struct simulation {
    hlg_route *route;
    step_cache cache;
    int64_t tick;
    walker *walkers;   /* [agents] */
    key_value *active; /* [2 agents]: (the bits of a distance, an agent), and room to sort them. */
    int64_t active_count;
    list moves; /* Of this rank's agents. */
    bool busy;  /* Some agent has moved in this tick. */
} simulation;

static void enter(simulation *run, int64_t agent, local_index number)
{
    hlg_route *route = run->route;
    cached_vertex *place = step_cache_at(&run->cache, number);
    bool arrives = place->id == route->goal;
    place->taken_until = arrives ? run->tick : INT64_MAX;
    run->walkers[agent].position = number;
    run->walkers[agent].entered = run->busy = true;
    route->costs[agent] = arrives ? run->walkers[agent].paid : INFINITY;
    bool held = holds_agent(route, agent);
    move *made = held ? EXTEND(&run->cache.memory, &run->moves, move, 1) : NULL;
    if (made)
        *made = (move){agent, run->tick, place->id};
}

/* On terrain, two diagonal steps may not cross in one tick, so each takes the square of four cells
 * that it crosses. Returns whether that square was free; other steps need none. */
static bool take_square(simulation *run, int64_t from, int64_t to)
{
    int64_t width = run->route->land ? run->route->land->width : 1;
    if (from % width == to % width || from / width == to / width)
        return true;
    int64_t corner = LESSER(from % width, to % width) + LESSER(from / width, to / width) * width;
    local_index number = step_cache_find(&run->cache, -1 - corner, corner);
    cached_vertex *square = step_cache_at(&run->cache, number);
    bool is_free = square->taken_until < run->tick;
    square->taken_until = run->tick;
    return is_free;
}

static void try_to_step(simulation *run, int64_t agent)
{
    const step_cache *cache = &run->cache;
    walker *self = &run->walkers[agent];
    cached_vertex from = *step_cache_at(cache, self->position);
    for (int64_t i = 0; i < from.steps; i++) {
        step choice = ((const step *)cache->steps.items)[from.first_step + i];
        const cached_vertex *to = step_cache_at(cache, choice.to);
        if (to->taken_until >= run->tick || !take_square(run, from.id, to->id))
            continue;
        step_cache_at(cache, self->position)->taken_until = -1;
        self->paid += choice.cost;
        enter(run, agent, choice.to);
        return;
    }
}

/* Lets in the agents whose start is free, and drops those that have arrived. */
static void admit_and_retire(simulation *run)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < run->active_count; i++) {
        int64_t agent = run->active[i].value;
        const walker *self = &run->walkers[agent];
        if (!self->entered && step_cache_at(&run->cache, self->position)->taken_until < run->tick)
            enter(run, agent, self->position);
        if (run->route->costs[agent] == INFINITY)
            run->active[kept++] = run->active[i];
    }
    run->active_count = kept;
    int64_t *noted = run->busy || run->tick == 0
                         ? EXTEND(&run->route->answer, &run->route->busy_ticks, int64_t, 1)
                         : NULL;
    if (noted)
        *noted = run->tick;
}

static hlg_status place_agents(simulation *run)
{
    hlg_route *route = run->route;
    const int64_t *starts = route->agents.items;
    int64_t count = run->active_count = route->agents.count;
    global_index *vertices = TAKE(&run->cache.memory, global_index, count);
    run->walkers = TAKE(&run->cache.memory, walker, count);
    run->active = TAKE(&run->cache.memory, key_value, 2 * count);
    TRY(graph_locate(route->graph, starts, count, vertices));
    for (int64_t agent = 0; agent < count; agent++) {
        run->walkers[agent] =
            (walker){.position = step_cache_find(&run->cache, vertices[agent], starts[agent])};
        run->active[agent].value = agent;
    }
    TRY(agree(route->context));
    admit_and_retire(run);
    return agree(route->context);
}

static hlg_status run_tick(simulation *run)
{
    for (int64_t i = 0; i < run->active_count; i++)
        step_cache_request(&run->cache, run->walkers[run->active[i].value].position);
    TRY(step_cache_fetch(&run->cache));
    for (key_value *next = run->active; next < run->active + run->active_count; next++)
        next->key =
            bits_of(step_cache_at(&run->cache, run->walkers[next->value].position)->distance);
    sort_by_key(run->active, run->active + run->active_count, run->active_count);
    run->busy = false;
    for (int64_t i = 0; i < run->active_count; i++)
        if (run->walkers[run->active[i].value].entered)
            try_to_step(run, run->active[i].value);
    admit_and_retire(run);
    return agree(run->route->context);
}

static hlg_status store_paths(simulation *run)
{
    hlg_route *route = run->route;
    agent_paths *paths = &route->paths;
    const move *moves = run->moves.items;
    paths->ids = TAKE(&route->answer, int64_t, run->moves.count);
    paths->ticks = TAKE(&route->answer, int64_t, run->moves.count);
    TRY(agree(route->context));
    for (int64_t i = 0; i < run->moves.count; i++)
        paths->starts[moves[i].agent - paths->first_agent]++;
    for (int64_t agent = 0; agent < paths->agents; agent++)
        paths->starts[agent + 1] += paths->starts[agent];
    for (int64_t i = run->moves.count - 1; i >= 0; i--) {
        int64_t at = --paths->starts[moves[i].agent - paths->first_agent];
        paths->ids[at] = moves[i].id;
        paths->ticks[at] = moves[i].tick;
    }
    return HLG_OK;
}

static hlg_status simulate(simulation *run)
{
    /* Far enough from overflow for any number of steps after it. */
    const int64_t last_tick = INT64_MAX / 2;
    hlg_route *route = run->route;
    const record *events = route->events.items;
    int64_t next = 0;
    TRY(place_agents(run));
    while (run->active_count > 0) {
        int64_t next_event = next < route->events.count ? events[next].words[0] : INT64_MAX;
        if (!run->busy && next_event > last_tick)
            break;
        run->tick = run->busy ? run->tick + 1 : next_event;
        if (next_event <= run->tick)
            step_cache_invalidate(&run->cache);
        TRY(route_apply_events(route, run->tick, &next));
        TRY(run_tick(run));
        show_progress(route->context, "tick %" PRId64 ": %" PRId64 " agents under way", run->tick,
                      run->active_count);
    }
    TRY(route_apply_events(route, INT64_MAX, &next));
    return store_paths(run);
}

hlg_status hlg_route_simulate(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    hlg_context *context = route->context;
    TRY(sssp_require_solved(route->sssp));
    TRY(route_begin_paths(route));
    simulation run = {.route = route, .cache = {.route = route, .memory = pool_open(context)}};
    run.cache.numbers = intern_open(&run.cache.memory);
    phase outer = enter_phase(context, PHASE_SIMULATE);
    route->outcome = simulate(&run) == HLG_OK ? ROUTES_SIMULATED : ROUTES_NONE;
    enter_phase(context, outer);
    pool_close(&run.cache.memory);
    return context->status;
}
