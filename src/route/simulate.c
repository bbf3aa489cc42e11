/* Moving the agents a step a tick. Every rank makes the same moves: the nearest agent goes first,
 * and takes the best of its steps that is free. A vertex is entered only after it was left, so no
 * two agents meet or swap. */
#include "route/step_cache.h"

#include "comm/public_call.h"

typedef struct walker {
    local_index cached_vertex;
    bool entered; /* Of agents with one start, all but one wait off the map. */
    double paid;
} walker;

typedef struct move {
    int64_t agent, tick, id;
} move;

typedef struct simulation {
    hlg_route *route;
    step_cache known;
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
    cached_vertex *place = step_cache_at(&run->known, number);
    bool arrives = place->id == route->goal;
    place->taken_until = arrives ? run->tick : INT64_MAX;
    run->walkers[agent].cached_vertex = number;
    run->walkers[agent].entered = run->busy = true;
    route->costs[agent] = arrives ? run->walkers[agent].paid : INFINITY;
    bool held = holds_agent(route, agent);
    move *made = held ? EXTEND(&run->known.memory, &run->moves, move, 1) : NULL;
    if (made)
        *made = (move){agent, run->tick, place->id};
}

/* On terrain, two diagonal steps may not cross. Takes the square of one unless it is taken. */
static bool take_square(simulation *run, int64_t from, int64_t to)
{
    int64_t width = run->route->land ? run->route->land->width : 1;
    if (from % width == to % width || from / width == to / width)
        return true;
    int64_t corner = LESSER(from % width, to % width) + LESSER(from / width, to / width) * width;
    local_index number = step_cache_find(&run->known, -1 - corner, corner);
    cached_vertex *square = step_cache_at(&run->known, number);
    bool is_free = square->taken_until < run->tick;
    square->taken_until = run->tick;
    return is_free;
}

static void try_to_step(simulation *run, int64_t agent)
{
    const step_cache *known = &run->known;
    walker *self = &run->walkers[agent];
    cached_vertex from = *step_cache_at(known, self->cached_vertex);
    for (int64_t i = 0; i < from.steps; i++) {
        step choice = ((const step *)known->steps.items)[from.first_step + i];
        const cached_vertex *to = step_cache_at(known, choice.to);
        if (to->taken_until >= run->tick || !take_square(run, from.id, to->id))
            continue;
        step_cache_at(known, self->cached_vertex)->taken_until = -1;
        self->paid += choice.cost;
        enter(run, agent, choice.to);
        return;
    }
}

/* Lets in those whose start is free, and drops those that have arrived. */
static void admit_and_retire(simulation *run)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < run->active_count; i++) {
        int64_t agent = run->active[i].value;
        const walker *self = &run->walkers[agent];
        if (!self->entered &&
            step_cache_at(&run->known, self->cached_vertex)->taken_until < run->tick)
            enter(run, agent, self->cached_vertex);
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
    global_index *vertices = TAKE(&run->known.memory, global_index, count);
    run->walkers = TAKE(&run->known.memory, walker, count);
    run->active = TAKE(&run->known.memory, key_value, 2 * count);
    TRY(graph_locate(route->graph, starts, count, vertices));
    for (int64_t agent = 0; agent < count; agent++) {
        run->walkers[agent] =
            (walker){.cached_vertex = step_cache_find(&run->known, vertices[agent], starts[agent])};
        run->active[agent].value = agent;
    }
    TRY(agree(route->context));
    admit_and_retire(run);
    return agree(route->context);
}

static hlg_status run_tick(simulation *run)
{
    for (int64_t i = 0; i < run->active_count; i++)
        step_cache_request(&run->known, run->walkers[run->active[i].value].cached_vertex);
    TRY(step_cache_fetch(&run->known));
    for (key_value *next = run->active; next < run->active + run->active_count; next++)
        next->key =
            bits_of(step_cache_at(&run->known, run->walkers[next->value].cached_vertex)->distance);
    sort_by_key(run->active, run->active + run->active_count, run->active_count);
    run->busy = false;
    for (int64_t i = 0; i < run->active_count; i++)
        if (run->walkers[run->active[i].value].entered)
            try_to_step(run, run->active[i].value);
    admit_and_retire(run);
    return agree(run->route->context);
}

static hlg_status keep_trails(simulation *run)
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
            step_cache_invalidate(&run->known);
        TRY(route_apply_events(route, run->tick, &next));
        TRY(run_tick(run));
        show_progress(route->context, "tick %" PRId64 ": %" PRId64 " agents under way", run->tick,
                      run->active_count);
    }
    TRY(route_apply_events(route, INT64_MAX, &next));
    return keep_trails(run);
}

hlg_status hlg_route_simulate(hlg_route *route)
{
    BEGIN_CALL_ON(route, route->graph->layout, true);
    hlg_context *context = route->context;
    TRY(require_solved(route->sssp));
    TRY(route_begin_paths(route));
    simulation run = {.route = route, .known = {.route = route, .memory = pool_open(context)}};
    run.known.numbers = intern_open(&run.known.memory);
    phase outer = enter_phase(context, PHASE_SIMULATE);
    route->outcome = simulate(&run) == HLG_OK ? ROUTES_SIMULATED : ROUTES_NONE;
    enter_phase(context, outer);
    pool_close(&run.known.memory);
    return context->status;
}
