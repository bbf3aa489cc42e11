/* The trajectories of a simulation. Agents may join at any time, so the moves are kept on ranks
 * that their agents' numbers alone decide. They go to the ranks that hold the paths only when those
 * are asked for. */
#include "route/private.h"

#include "comm/record_exchange.h"

typedef struct move {
    int64_t agent, tick, id;
} move;

void history_note_move(hlg_route *route, int64_t agent)
{
    hlg_context *context = route->context;
    bool is_first_of_tick = route->last_move != route->clock;
    route->last_move = route->clock;
    if (!route->keeps_history)
        return;
    if (is_first_of_tick)
        list_append(&route->answer, &route->busy_ticks, &route->clock, 1, sizeof route->clock);
    move *made = agent % context->ranks == context->rank
                     ? EXTEND(&route->answer, &route->moves, move, 1)
                     : NULL;
    if (made)
        *made = (move){agent, route->clock, agent_at(route, agent)->position};
}

/* An agent's moves come from one rank, and so in order. Meanwhile starts[own + 1] is the cursor of
 * path `own`, and it ends as the start of the next path. */
static void place_moves(void *user, void *records, int64_t count)
{
    const agent_paths *paths = user;
    for (const move *made = records; count-- > 0; made++) {
        int64_t at = paths->starts[made->agent - paths->first_agent + 1]++;
        paths->ids[at] = made->id;
        paths->ticks[at] = made->tick;
    }
}

static hlg_status deliver_moves(hlg_route *route)
{
    agent_paths *paths = &route->paths;
    route_share_agents(route);
    int64_t visits = 0;
    for (int64_t own = 0; paths->starts && own < paths->agents; own++) {
        paths->starts[own + 1] = visits;
        visits += agent_at(route, paths->first_agent + own)->visits;
    }
    paths->ids = TAKE(&route->answer, int64_t, visits);
    paths->ticks = TAKE(&route->answer, int64_t, visits);
    record_exchange exchange;
    TRY(record_exchange_open(route->context, &exchange, sizeof(move), place_moves, paths));
    const move *moves = route->moves.items;
    for (int64_t i = 0; i < route->moves.count; i++)
        *(move *)record_exchange_post(&exchange, agent_holder(route, moves[i].agent)) = moves[i];
    return record_exchange_close(&exchange);
}

hlg_status history_gather_paths(hlg_route *route)
{
    if (!route->keeps_history)
        return fail(route->context, HLG_BAD_INPUT,
                    "the simulation has kept no paths, because of the option no-history");
    if (route->has_trajectories)
        return HLG_OK;
    TRY(deliver_moves(route));
    route->has_trajectories = true;
    if (!route->crowd) { /* No move will follow. */
        pool_drop(&route->answer, route->moves.items);
        route->moves = (list){0};
    }
    return HLG_OK;
}

int64_t history_left_at(const hlg_route *route, int64_t agent, int64_t at)
{
    const agent_paths *paths = &route->paths;
    const agent_record *known = agent_at(route, agent);
    if (at + 1 < paths->starts[agent - paths->first_agent + 1])
        return paths->ticks[at + 1];
    return (has_ended(known) ? known->ended : route->clock) + 1;
}
