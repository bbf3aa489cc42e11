/* The moves of one tick. The result is as if every agent took its turn, but an agent whose steps
 * are all taken falls asleep, and costs nothing until one of those sites is left. It then gets its
 * turn in the same tick if that has not passed, and otherwise in the next. So a jam costs as much
 * as the gaps that travel through it, however many agents it holds. */
#include "route/crowd.h"

static const key_value AFTER_ALL_TURNS = {INT64_MAX, INT64_MAX};

void crowd_keep_awake(crowd *all, agent_number agent)
{
    walker *self = walker_at(all, agent);
    if (!self->is_awake)
        crowd_list(all, &all->awake, agent);
    self->is_awake = true;
}

void crowd_make_stale(crowd *all, agent_number agent)
{
    walker_at(all, agent)->is_stale = true;
    crowd_keep_awake(all, agent);
}

static void push_woken(crowd *all, key_value turn)
{
    if (!EXTEND(&all->memory, &all->woken, key_value, 1))
        return;
    key_value *heap = all->woken.items;
    int64_t at = all->woken.count - 1;
    for (; at > 0 && is_earlier(turn, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = turn;
}

static key_value pop_woken(crowd *all)
{
    key_value *heap = all->woken.items;
    key_value first = heap[0];
    int64_t count = --all->woken.count;
    int64_t at = 0;
    for (int64_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

static void wake(crowd *all, agent_number agent)
{
    walker *self = walker_at(all, agent);
    if (!self->is_on_map || self->has_turn)
        return;
    self->has_turn = is_earlier(all->turn, turn_of(all, agent));
    if (self->has_turn)
        push_woken(all, turn_of(all, agent));
    else
        crowd_keep_awake(all, agent);
}

/* The list may hold steps that their sleepers have left. Waking others does no harm. */
void crowd_wake_waiters(crowd *all, site *freed)
{
    step *steps = all->steps.items;
    for (int64_t at = freed->last_awaited; at >= 0; at = steps[at].earlier_awaited) {
        steps[at].is_awaited = false;
        agent_number sleeper = site_at(all, steps[at].from)->occupant;
        if (sleeper != NO_AGENT)
            wake(all, sleeper);
    }
    freed->last_awaited = -1;
}

static void fall_asleep(crowd *all, const walker *self)
{
    step *steps = steps_of(all, self);
    for (local_index i = 0; i < self->seen.steps; i++) {
        if (steps[i].kind == STEP_ASIDE || steps[i].is_awaited)
            continue;
        site *wanted = site_at(all, steps[i].to);
        steps[i].is_awaited = true;
        steps[i].earlier_awaited = wanted->last_awaited;
        wanted->last_awaited = self->seen.first_step + i;
    }
}

/* Returns whether the occupant of a step's end could ever have to give way to this agent. */
static bool might_push(const crowd *all, const walker *self, const step *wanted,
                       agent_number occupant)
{
    return all->is_mixed && (walker_at(all, occupant)->seen.field != self->seen.field ||
                             wanted->kind == STEP_LEVEL || self->right_of_way > 0);
}

static void take_turn(crowd *all, agent_number agent)
{
    walker *self = walker_at(all, agent);
    self->has_turn = false;
    if (self->last_move == all->route->clock) /* It has given way. */
        return;
    step *steps = steps_of(all, self);
    bool may_push = false;
    bool may_sleep = true;
    for (step *wanted = steps; wanted < steps + self->seen.steps; wanted++) {
        if (wanted->kind == STEP_ASIDE)
            continue;
        agent_number occupant = crowd_try_step(all, wanted);
        if (occupant != NO_AGENT) {
            may_push |= might_push(all, self, wanted, occupant);
        } else if (crowd_would_cross(all, wanted)) {
            may_sleep = false;
        } else {
            crowd_move(all, agent, wanted);
            return;
        }
    }
    if (may_push && crowd_push_through(all, agent))
        return;
    if (may_sleep && !may_push && !failed(all->route->context))
        fall_asleep(all, self);
    else
        crowd_keep_awake(all, agent);
}

/* Turns the list of those who are awake into sorted turns, and returns their number. */
static int64_t order_turns(crowd *all)
{
    const agent_number *awake = all->awake.items;
    all->turns.count = 0;
    key_value *turns = EXTEND(&all->memory, &all->turns, key_value, 2 * all->awake.count);
    int64_t count = 0;
    for (int64_t i = 0; turns && i < all->awake.count; i++) {
        walker *self = walker_at(all, awake[i]);
        self->is_awake = false;
        self->has_turn = self->is_on_map;
        if (self->is_on_map)
            turns[count++] = (key_value){awake[i], self->priority};
    }
    all->awake.count = 0;
    sort_by_key(turns, turns + count, count);
    for (int64_t i = 0; i < count; i++)
        turns[i] = (key_value){turns[i].value, turns[i].key};
    sort_by_key(turns, turns + count, count);
    return count;
}

/* Prefetches the place in the hash table where an agent will look for its best step's site. */
ALWAYS_INLINE void prefetch_best_step(const crowd *all, int64_t agent)
{
    const walker *self = walker_at(all, agent);
    const intern_table *table = &all->site_numbers;
    if (self->seen.steps > 0)
        PREFETCH(&table->slots[intern_home(table, steps_of(all, self)->id)]);
}

void crowd_take_turns(crowd *all)
{
    int64_t count = order_turns(all);
    const key_value *turns = all->turns.items;
    for (int64_t next = 0;
         (next < count || all->woken.count > 0) && !failed(all->route->context);) {
        const key_value *woken = all->woken.items;
        bool is_woken = all->woken.count > 0 && (next == count || is_earlier(*woken, turns[next]));
        if (!is_woken && next + AGENTS_AHEAD < count)
            prefetch_best_step(all, turns[next + AGENTS_AHEAD].value);
        all->turn = is_woken ? pop_woken(all) : turns[next++];
        take_turn(all, (agent_number)all->turn.value);
    }
    all->turn = AFTER_ALL_TURNS;
}
