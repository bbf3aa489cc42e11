/* Groups with different goals meet head-on, and then some agents must step aside. This is priority
 * inheritance (Okumura and others, 2019), with a breadth-first search in place of backtracking.
 *
 * An agent whose steps are all taken may push those whose turns are still to come. The search finds
 * the shortest chain of them, each standing where the one before would go, whose last has a free
 * step. They move in order from the last, so each vertex is still entered only after it was left.
 *
 * If those in the way are cornered, as in a dead end, they get the right of way: they go before all
 * others until they arrive, and so can push their way out. No agent gets it twice.
 *
 * A simulation therefore ends. In each tick the first agent to move by its own turn comes nearer
 * to its goal, and none before it is pushed. So the list of the agents' priorities and distances,
 * in order of their turns, falls lexicographically for as long as nobody gets the right of way. */
#include "route/crowd.h"

/* An agent that the search has reached, and the step by which another would take its place. */
typedef struct chain_link {
    agent_number agent;
    int64_t pusher; /* A link, or -1 for the agent whose turn it is. */
    const step *push;
} chain_link;

typedef struct chain_search {
    crowd *all;
    bool is_cornered; /* The search has met nobody who might yet move by their own turn. */
} chain_search;

static chain_link *link_at(const crowd *all, int64_t number)
{
    return (chain_link *)all->chain.items + number;
}

/* A walker's `searched` is the number of the last search that reached it, or minus the tick if that
 * search has failed. Searches in the same tick skip it then, so failures cost a pass at most. */
static void reach(chain_search *search, chain_link link)
{
    crowd *all = search->all;
    int64_t tick = all->route->clock;
    walker *other = walker_at(all, link.agent);
    if (other->searched == all->searches)
        return;
    if (!other->is_on_map || other->last_move == tick || other->searched == -tick ||
        is_earlier(turn_of(all, link.agent), all->turn)) {
        search->is_cornered = false;
        return;
    }
    other->searched = all->searches;
    list_append(&all->memory, &all->chain, &link, 1, sizeof link);
}

/* Returns a free step for the agent of a link, or else reaches those on its steps. */
static const step *extend_chain(chain_search *search, int64_t number)
{
    crowd *all = search->all;
    const walker *self = walker_at(all, link_at(all, number)->agent);
    step *steps = steps_of(all, self);
    for (step *next = steps; next < steps + self->seen.steps; next++) {
        if (number == 0 && next->kind == STEP_ASIDE)
            continue;
        agent_number occupant = crowd_try_step(all, next);
        if (crowd_would_cross(all, next))
            search->is_cornered = false;
        else if (occupant == NO_AGENT)
            return next;
        else
            reach(search, (chain_link){occupant, number, next});
    }
    return NULL;
}

/* No two steps of a chain cross, since a side of their square would have made it shorter. */
static void shift_chain(crowd *all, int64_t last, const step *free_step)
{
    for (int64_t number = last; number >= 0; number = link_at(all, number)->pusher) {
        crowd_move(all, link_at(all, number)->agent, free_step);
        free_step = link_at(all, number)->push;
    }
}

/* Gives the right of way to the agents of other groups that the search has reached. */
static void grant_right_of_way(crowd *all, const walker *pusher)
{
    all->rights_of_way++;
    for (int64_t number = 1; number < all->chain.count; number++) {
        agent_number agent = link_at(all, number)->agent;
        walker *cornered = walker_at(all, agent);
        if (cornered->seen.field == pusher->seen.field || cornered->right_of_way > 0 ||
            agent_at(all->route, agent)->state == HLG_AGENT_CUT_OFF)
            continue;
        cornered->right_of_way = all->rights_of_way;
        crowd_make_stale(all, agent);
        all->is_restless = true;
    }
}

bool crowd_push_through(crowd *all, agent_number agent)
{
    chain_search search = {all, true};
    walker *self = walker_at(all, agent);
    self->searched = ++all->searches;
    all->chain.count = 0;
    list_append(&all->memory, &all->chain, &(chain_link){agent, -1, NULL}, 1, sizeof(chain_link));
    for (int64_t number = 0; number < all->chain.count; number++) {
        const step *free_step = extend_chain(&search, number);
        if (free_step) {
            shift_chain(all, number, free_step);
            return true;
        }
    }
    for (int64_t number = 1; number < all->chain.count; number++)
        walker_at(all, link_at(all, number)->agent)->searched = -all->route->clock;
    if (search.is_cornered)
        grant_right_of_way(all, self);
    return false;
}
