/* The state of a simulation that is under way; simulate.c gives the rules. It is the same on every
 * rank, and its size follows the number of agents, not that of the vertices or the ticks. */
#ifndef HLG_ROUTE_CROWD_H
#define HLG_ROUTE_CROWD_H

#include "route/plateau.h"

typedef local_index agent_number;
#define NO_AGENT NO_LOCAL_INDEX

/* Agents lie far apart in memory, so loops over them prefetch for the one this far ahead. */
enum { AGENTS_AHEAD = 4 };

/* What an agent of one field can do from one vertex. */
typedef struct outlook {
    double distance;
    /* No change of the field at a greater distance than this can alter the steps. */
    double farthest;
    int64_t first_step; /* The steps are in order of preference. */
    local_index steps, field;
} outlook;

/* A vertex that agents use, or have used lately. */
typedef struct site {
    global_index vertex;
    agent_number occupant;
    agent_number first_queued; /* Those that wait off the map to start here form a ring. */
    int64_t last_awaited;      /* The last of the steps to here that sleepers wait for, or -1. */
    outlook seen;              /* Later occupants share it while `epoch` is the crowd's. */
    int64_t epoch;
} site;

typedef enum step_kind {
    STEP_NEARER,
    STEP_LEVEL, /* Across a plateau. */
    STEP_ASIDE, /* Taken only to give way. */
} step_kind;

/* A step that agents may take from a site, to the vertex with this id. */
typedef struct step {
    int64_t id;
    global_index vertex;
    double cost;
    int64_t earlier_awaited; /* The next in its site's list, if `is_awaited`. */
    local_index from, to;    /* Sites. `to` is NO_LOCAL_INDEX until an agent has tried the step. */
    unsigned char kind;
    bool arrives, is_awaited;
} step;

typedef struct walker {
    /* Agents take their turns in order of this, and then of their numbers. It is the bits of the
     * distance to the goal, or negative for an agent that has the right of way. */
    int64_t priority;
    outlook seen;
    int64_t last_move; /* The tick at which it entered its site. */
    int64_t came_from; /* The id that it then left. */
    double paid;
    int64_t right_of_way; /* When it got that, counted from 1; or 0. */
    int64_t searched;     /* For give_way.c. */
    local_index site;
    local_index place;          /* In the list `on_map`. */
    agent_number ahead, behind; /* In its start's queue, while it is off the map. */
    bool is_on_map;
    bool is_stale; /* Its priority and its outlook must be found again. */
    bool is_awake; /* It is listed for the next tick. */
    bool has_turn; /* It is listed for this tick, and its turn is still to come. */
} walker;

/* What leads the agents of one field. */
typedef struct guide {
    /* With avoid-crowds, the distances with the delays of congestion.c, once there are any. */
    hlg_sssp *delayed;
    plateau_map plateaus;
    list stale;           /* Of agent_number: those whose steps are about to be found. */
    double least_changed; /* The last events have changed no distance below this. */
} guide;

typedef struct crowd {
    hlg_route *route;
    pool memory;
    neighbour_query query;
    guide *guides; /* [route->field_count] */
    bool is_mixed; /* There are several fields, so agents may have to give way. */

    list walkers;      /* Of walker, by agent. */
    list on_map;       /* Of agent_number. */
    list free_numbers; /* Of agent_number: removed agents, if there is no history to keep. */
    int64_t under_way;
    /* Unless this is set, the next tick would move nobody if it had no events. */
    bool is_restless;

    intern_table site_numbers; /* By id. */
    list sites;                /* Of site. */
    list steps;                /* Of step. */
    int64_t epoch;             /* Rises with each change of the fields. */
    int64_t garbage;           /* Steps that nobody will take again. */
    list leaving;              /* Of local_index: sites whose occupants go after this tick. */
    list openings;             /* Of local_index: sites with a queue that were left in this tick. */

    list awake;     /* Of agent_number. */
    list turns;     /* Of key_value: a priority and an agent, sorted; and room to sort them. */
    list woken;     /* Of key_value: a heap of the turns of those who were woken in this tick. */
    key_value turn; /* The one being taken. Between ticks it is later than any. */

    list chain; /* This and the next two are for give_way.c. */
    int64_t searches, rights_of_way;

    list delays; /* This and the next two are for congestion.c. */
    int64_t ticks_to_review, reviews_left;
} crowd;

static inline walker *walker_at(const crowd *all, int64_t agent)
{
    return (walker *)all->walkers.items + agent;
}

static inline site *site_at(const crowd *all, local_index number)
{
    return (site *)all->sites.items + number;
}

static inline step *steps_of(const crowd *all, const walker *self)
{
    return (step *)all->steps.items + self->seen.first_step;
}

static inline agent_number occupant_of(const crowd *all, int64_t id)
{
    local_index number = intern_find(&all->site_numbers, id);
    return number == NO_LOCAL_INDEX ? NO_AGENT : site_at(all, number)->occupant;
}

static inline key_value turn_of(const crowd *all, agent_number agent)
{
    return (key_value){walker_at(all, agent)->priority, agent};
}

static inline bool is_earlier(key_value turn, key_value other)
{
    return turn.key < other.key || (turn.key == other.key && turn.value < other.value);
}

/* Returns the distances that the agents of a field go by. */
static inline hlg_sssp *guiding_field(const crowd *all, int64_t field)
{
    hlg_sssp *delayed = all->guides[field].delayed;
    return delayed ? delayed : all->route->fields[field].sssp;
}

/* Appends an agent's or a site's number to a list. */
static inline void crowd_list(crowd *all, list *numbers, local_index number)
{
    local_index *added = EXTEND(&all->memory, numbers, local_index, 1);
    if (added)
        *added = number;
}

/* Local functions that allocate leave the crowd unusable if they fail, but safe to run on until the
 * next agreement. */

/* crowd.c */
/* Collective. Sets route->crowd to one without agents. */
hlg_status crowd_open(hlg_route *route);
void crowd_close(hlg_route *route);
/* Puts an agent on its start if that is free, and else in the queue for it. */
void crowd_add(crowd *all, agent_number agent, global_index start);
void crowd_remove(crowd *all, agent_number agent);
/* Gives a step's end a site if it has none, and returns the agent there, or NO_AGENT. */
agent_number crowd_try_step(crowd *all, step *tried);
/* The step must have been tried, and be free. */
void crowd_move(crowd *all, agent_number agent, const step *taken);
/* Returns whether the step would cross a diagonal step of this tick. */
bool crowd_would_cross(const crowd *all, const step *tried);
/* The first frees the sites of those who left in the last tick. The second lets in those whose
 * starts have become free. */
void crowd_begin_tick(crowd *all);
void crowd_end_tick(crowd *all);

/* turns.c */
/* Lists an agent for the next tick. The second also has its steps found again. */
void crowd_keep_awake(crowd *all, agent_number agent);
void crowd_make_stale(crowd *all, agent_number agent);
/* Wakes the agents that wait for a site. */
void crowd_wake_waiters(crowd *all, site *freed);
/* Has each agent that is awake move or wait. None may be stale. */
void crowd_take_turns(crowd *all);

/* steps.c */
/* Makes the agents stale whose steps may depend on distances from their guide's `least_changed`
 * on. */
void crowd_begin_epoch(crowd *all);
/* Collective. Finds the priorities and the steps of the stale agents. */
hlg_status crowd_find_steps(crowd *all);
/* Collective. Begins an epoch because the stored arcs[count] are about to change. */
hlg_status crowd_expect_changes(crowd *all, const weighted_arc *arcs, int64_t count);

/* give_way.c. Tries to move an agent whose steps are all taken, and returns whether it has. */
bool crowd_push_through(crowd *all, agent_number agent);

/* congestion.c */
/* Allows more reviews, because agents or the graph have changed for good. */
void congestion_note_progress(crowd *all);
/* Collective. Measures the delays and updates the delayed fields, if that is due in this tick. */
hlg_status congestion_review(crowd *all);
/* Collective. Passes changes of the stored arcs[count] on to the delayed fields. */
hlg_status congestion_change_arcs(crowd *all, const weighted_arc *arcs, int64_t count);

#endif
