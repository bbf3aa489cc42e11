/* Who stands where. A hash table has a site for each vertex that agents use. Sites that have been
 * left, and stale steps, pile up as garbage. They are collected when they outnumber the rest by
 * some factor, which adds a constant to the cost of a move. */
#include "route/crowd.h"

#include <stdlib.h>

/* A collection wakes every agent, and forgets steps that others could have shared. So it waits for
 * this many stale steps to each live one, or this many sites to each agent. */
enum { STALE_STEP_RATIO = 4, SITES_PER_AGENT = 32 };

hlg_status crowd_open(hlg_route *route)
{
    crowd *all = route->crowd = take_handle(route->context, sizeof *all);
    if (!all)
        return route->context->status;
    *all = (crowd){.route = route,
                   .memory = pool_open(route->context),
                   .is_mixed = route->field_count > 1,
                   .turn = {INT64_MAX, INT64_MAX}};
    all->query = (neighbour_query){.route = route, .owner = &all->memory};
    all->site_numbers = intern_open(&all->memory);
    all->guides = TAKE(&all->memory, guide, route->field_count);
    for (int64_t field = 0; all->guides && field < route->field_count; field++)
        all->guides[field] = (guide){.plateaus.numbers = intern_open(&all->memory)};
    return agree(route->context);
}

void crowd_close(hlg_route *route)
{
    crowd *all = route->crowd;
    if (!all)
        return;
    for (int64_t field = 0; all->guides && field < route->field_count; field++)
        hlg_sssp_destroy(all->guides[field].delayed);
    pool_close(&all->memory);
    free(all);
    route->crowd = NULL;
    route->events.changes.count = 0;
}

/* Returns the number of a vertex's site, and adds the site if it is new. Returns NO_LOCAL_INDEX
 * after a failure. */
static local_index need_site(crowd *all, int64_t id, global_index vertex)
{
    local_index number = intern(&all->site_numbers, id);
    site *added = number == all->sites.count ? EXTEND(&all->memory, &all->sites, site, 1) : NULL;
    if (added)
        *added = (site){vertex, NO_AGENT, NO_AGENT, .last_awaited = -1, .epoch = -1};
    return failed(all->route->context) ? NO_LOCAL_INDEX : number;
}

static void vacate(crowd *all, local_index number)
{
    site *freed = site_at(all, number);
    freed->occupant = NO_AGENT;
    crowd_wake_waiters(all, freed);
    if (freed->first_queued != NO_AGENT)
        crowd_list(all, &all->openings, number);
}

static void leave_map(crowd *all, walker *self)
{
    agent_number *on_map = all->on_map.items;
    agent_number last = on_map[--all->on_map.count];
    on_map[self->place] = last;
    walker_at(all, last)->place = self->place;
    self->is_on_map = false;
    crowd_list(all, &all->leaving, self->site);
}

static void end_journey(crowd *all, agent_number agent, hlg_agent_state state)
{
    agent_record *known = agent_at(all->route, agent);
    known->state = state;
    known->ended = all->route->clock;
    all->under_way--;
    all->is_restless = true;
    congestion_note_progress(all);
}

static void occupy(crowd *all, agent_number agent, local_index number, bool arrives)
{
    hlg_route *route = all->route;
    walker *self = walker_at(all, agent);
    agent_record *known = agent_at(route, agent);
    site_at(all, number)->occupant = agent;
    self->site = number;
    self->came_from = known->position;
    self->last_move = route->clock;
    known->position = all->site_numbers.keys[number];
    known->visits++;
    all->is_restless = true;
    history_note_move(route, agent);
    if (!arrives) {
        crowd_make_stale(all, agent);
        return;
    }
    *cost_at(route, agent) = self->paid;
    leave_map(all, self);
    end_journey(all, agent, HLG_AGENT_ARRIVED);
}

static void enter_map(crowd *all, agent_number agent, local_index number)
{
    hlg_route *route = all->route;
    walker *self = walker_at(all, agent);
    agent_record *known = agent_at(route, agent);
    self->place = (local_index)all->on_map.count;
    crowd_list(all, &all->on_map, agent);
    if (failed(route->context))
        return;
    self->is_on_map = true;
    known->state = HLG_AGENT_ON_MAP;
    occupy(all, agent, number, is_goal(&route->fields[self->seen.field], known->start));
}

static void join_queue(crowd *all, agent_number agent, site *start)
{
    walker *self = walker_at(all, agent);
    if (start->first_queued == NO_AGENT)
        start->first_queued = self->ahead = agent;
    walker *first = walker_at(all, start->first_queued);
    self->ahead = first->ahead;
    self->behind = start->first_queued;
    walker_at(all, self->ahead)->behind = first->ahead = agent;
}

static void leave_queue(crowd *all, agent_number agent)
{
    const walker *self = walker_at(all, agent);
    int64_t start_id = agent_at(all->route, agent)->start;
    site *start = site_at(all, intern_find(&all->site_numbers, start_id));
    walker_at(all, self->ahead)->behind = self->behind;
    walker_at(all, self->behind)->ahead = self->ahead;
    if (start->first_queued == agent)
        start->first_queued = self->behind == agent ? NO_AGENT : self->behind;
}

void crowd_add(crowd *all, agent_number agent, global_index start)
{
    walker *self = walker_at(all, agent);
    /* The last owner of this number may still be listed for the next tick. */
    *self = (walker){.seen.field = field_of_agent(all->route, agent), .is_awake = self->is_awake};
    local_index number = need_site(all, agent_at(all->route, agent)->start, start);
    if (number == NO_LOCAL_INDEX)
        return;
    all->under_way++;
    congestion_note_progress(all);
    if (site_at(all, number)->occupant == NO_AGENT)
        enter_map(all, agent, number);
    else
        join_queue(all, agent, site_at(all, number));
}

void crowd_remove(crowd *all, agent_number agent)
{
    agent_record *known = agent_at(all->route, agent);
    walker *self = walker_at(all, agent);
    if (known->state == HLG_AGENT_REMOVED)
        return;
    if (!all->route->keeps_history)
        crowd_list(all, &all->free_numbers, agent);
    if (known->state == HLG_AGENT_ARRIVED) {
        known->state = HLG_AGENT_REMOVED;
        return;
    }
    if (self->is_on_map)
        leave_map(all, self);
    else
        leave_queue(all, agent);
    end_journey(all, agent, HLG_AGENT_REMOVED);
}

agent_number crowd_try_step(crowd *all, step *tried)
{
    if (tried->to == NO_LOCAL_INDEX)
        tried->to = need_site(all, tried->id, tried->vertex);
    return tried->to == NO_LOCAL_INDEX ? NO_AGENT : site_at(all, tried->to)->occupant;
}

void crowd_move(crowd *all, agent_number agent, const step *taken)
{
    if (failed(all->route->context))
        return;
    walker_at(all, agent)->paid += taken->cost;
    occupy(all, agent, taken->to, taken->arrives);
    vacate(all, taken->from);
}

static bool has_just_stepped(const crowd *all, int64_t from, int64_t to)
{
    agent_number agent = occupant_of(all, to);
    return agent != NO_AGENT && walker_at(all, agent)->last_move == all->route->clock &&
           walker_at(all, agent)->came_from == from;
}

bool crowd_would_cross(const crowd *all, const step *tried)
{
    const terrain *land = all->route->land;
    if (!land)
        return false;
    int64_t from = all->site_numbers.keys[tried->from];
    int64_t to = tried->id;
    int64_t dx = to % land->width - from % land->width;
    if (dx == 0 || to == from + dx)
        return false;
    return has_just_stepped(all, from + dx, to - dx) || has_just_stepped(all, to - dx, from + dx);
}

/* Keeps only the sites that are in use, and has all steps found again. */
static void collect_garbage(crowd *all)
{
    int64_t *ids = all->site_numbers.keys;
    local_index kept = 0;
    all->openings.count = 0;
    for (local_index number = 0; number < all->sites.count; number++) {
        site used = *site_at(all, number);
        if (used.occupant != NO_AGENT) {
            walker_at(all, used.occupant)->site = kept;
            crowd_make_stale(all, used.occupant);
        } else if (used.first_queued != NO_AGENT) {
            crowd_list(all, &all->openings, kept);
        } else {
            continue;
        }
        used.last_awaited = -1;
        ids[kept] = ids[number];
        *site_at(all, kept++) = used;
    }
    intern_truncate(&all->site_numbers, kept);
    all->sites.count = kept;
    all->steps.count = all->garbage = 0;
    all->epoch++;
}

void crowd_begin_tick(crowd *all)
{
    all->is_restless = false;
    for (int64_t i = 0; i < all->leaving.count; i++)
        vacate(all, ((const local_index *)all->leaving.items)[i]);
    all->leaving.count = 0;
    /* A collection also clears the hash table, which a larger crowd may have grown. */
    int64_t least_garbage = all->site_numbers.capacity / 8;
    int64_t live = all->steps.count - all->garbage + all->under_way;
    if (all->garbage > STALE_STEP_RATIO * live + least_garbage ||
        all->sites.count > SITES_PER_AGENT * all->under_way + least_garbage)
        collect_garbage(all);
}

void crowd_end_tick(crowd *all)
{
    for (int64_t i = 0; i < all->openings.count && !failed(all->route->context); i++) {
        local_index number = ((const local_index *)all->openings.items)[i];
        agent_number first = site_at(all, number)->first_queued;
        if (first == NO_AGENT || site_at(all, number)->occupant != NO_AGENT)
            continue;
        leave_queue(all, first);
        enter_map(all, first, number);
    }
    all->openings.count = 0;
}
