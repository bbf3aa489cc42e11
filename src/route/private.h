/* The state behind an hlg_route. Every rank knows all goals, agents and events, and holds the paths
 * of an even share of the agents. */
#ifndef HLG_ROUTE_PRIVATE_H
#define HLG_ROUTE_PRIVATE_H

#include "comm/collective.h"
#include "io/graph/records.h"
#include "io/graph/scenario.h"
#include "route/kernels.h"
#include "route/route.h"
#include "sssp/sssp.h"

typedef enum route_outcome {
    ROUTES_NONE,
    ROUTES_PLANNED,
    ROUTES_SIMULATED, /* Up to the present tick, if the simulation is still under way. */
    ROUTES_OF_SCENARIO
} route_outcome;

/* A goal, or an agent's start, as the user gave it. */
typedef struct placement {
    int64_t group; /* The number of a label, or 0. */
    int64_t id;
    int64_t line; /* In its file, or 0. */
} placement;

/* The distances to the nearest goal of one group. Group 0 has all goals. */
typedef struct goal_field {
    hlg_sssp *sssp;       /* NULL for a group without goals. */
    const int64_t *goals; /* [goal_count] distinct ids, increasing. */
    int64_t goal_count;
} goal_field;

/* What has become of an agent. */
typedef struct agent_record {
    int64_t start, position; /* Ids. */
    int64_t joined, ended;   /* The ticks at which it was added, and arrived or was removed. */
    int64_t visits;          /* The vertices that it has entered, its start included. */
    local_index group;
    hlg_agent_state state;
} agent_record;

/* The paths of this rank's agents. */
typedef struct agent_paths {
    int64_t first_agent, agents;
    int64_t *starts; /* [agents + 1] */
    int64_t *ids;    /* For a scenario or a simulation, NULL until they are needed. */
    int64_t *ticks;  /* Of a simulation: the tick at which each vertex was entered. */
} agent_paths;

/* What an event did to an arc of the graph. */
typedef struct logged_arc {
    global_index tail, head;
    int64_t tick;
    double weight;
} logged_arc;

/* Events are records of a tick, a cell's id or two global indices, and a cost. */
typedef struct event_queue {
    list timed; /* Those before `next` have happened. */
    int64_t next;
    bool is_sorted;
    list changes; /* They follow the timed events of the next tick. */
    list script;  /* The timed events that a reset brings back. */
    bool is_script_closed;
    bool have_changed_graph;
    bool are_half_applied; /* A failure has struck before all fields were repaired. */
    list log;              /* Of logged_arc, for the tails that this rank owns. */
} event_queue;

struct hlg_route {
    hlg_context *context;
    const route_kernels *kernels;
    bool avoids_crowds, keeps_history;
    hlg_graph *graph; /* Before any event. Its arcs lead away from the goals. */
    hlg_graph *copy;  /* Equal to `graph` if that is the route's own reversed copy; else NULL. */
    terrain *land;    /* After the events so far; NULL on other graphs. */
    hlg_sssp *sssp;   /* The field of group 0. It has the graph after the events so far. */

    pool memory;
    label_table groups;
    list goals; /* Of placement. */
    /* False if no goal could have had a group. The agents' groups are then ignored. */
    bool goals_have_groups;
    list starts; /* Of placement: the agents with which a plan or a simulation begins. */
    char starts_path[PATH_MAX];
    bool starts_have_unnamed_groups; /* Their file has a further column, and no header. */
    event_queue events;

    pool field_memory;
    goal_field *fields;  /* [field_count], by group. */
    int64_t field_count; /* 0 until the goals are solved. */

    pool answer;
    route_outcome outcome;
    list agents; /* Of agent_record. */
    list costs;  /* Of double, by agent. */
    agent_paths paths;
    list returned_path; /* Of int64_t: the ids, then the ticks, from hlg_route_path(). */

    struct crowd *crowd; /* NULL unless a simulation is under way. */
    int64_t clock, last_move;
    bool has_trajectories; /* `paths` has all moves so far. */
    list moves;            /* Of the agents whose numbers are this rank's, modulo the ranks. */
    list busy_ticks;       /* Of int64_t: tick 0, and the ticks in which some agent moved. */

    list problems;          /* Of scenario_problem. */
    path_segment *segments; /* One for each problem that this rank searches. */
};

static inline agent_record *agent_at(const hlg_route *route, int64_t agent)
{
    return (agent_record *)route->agents.items + agent;
}

static inline double *cost_at(const hlg_route *route, int64_t agent)
{
    return (double *)route->costs.items + agent;
}

/* Returns the number of the field that the agents of a group follow. */
static inline local_index field_of_group(const hlg_route *route, int64_t group)
{
    return route->goals_have_groups ? (local_index)group : 0;
}

static inline local_index field_of_agent(const hlg_route *route, int64_t agent)
{
    return field_of_group(route, agent_at(route, agent)->group);
}

static inline bool is_goal(const goal_field *field, int64_t id)
{
    return sorted_integers_have(field->goals, field->goal_count, id);
}

static inline bool has_ended(const agent_record *agent)
{
    return agent->state == HLG_AGENT_ARRIVED || agent->state == HLG_AGENT_REMOVED;
}

static inline int agent_holder(const hlg_route *route, int64_t agent)
{
    return even_part(route->agents.count, agent, route->context->ranks);
}

static inline bool holds_agent(const hlg_route *route, int64_t agent)
{
    return (uint64_t)(agent - route->paths.first_agent) < (uint64_t)route->paths.agents;
}

/* route.c */
/* Ends any simulation, and forgets the last paths. */
void route_forget_paths(hlg_route *route);
/* Does that after a failure, and drops the fields too if it has struck during their repair. */
void route_abandon(hlg_route *route);
/* Collective. Forgets the last paths, and makes a record for each agent that is to start. */
hlg_status route_begin_paths(hlg_route *route);
/* Replaces route->paths by empty paths for this rank's share of the agents. */
void route_share_agents(hlg_route *route);
/* Collective. Fails unless there are paths, and finds their ids if that is still to be done. */
hlg_status route_need_paths(hlg_route *route);

/* placements.c. Both collective. They append to a list of placement, which `scratch` owns. After a
 * failure the caller must forget any new groups. */
hlg_status read_placements(hlg_route *route, const char *path, bool are_goals, pool *scratch,
                           list *placements, bool *has_group_name);
hlg_status take_placements(hlg_route *route, const int64_t *ids, int64_t count, const char *group,
                           bool are_goals, pool *scratch, list *placements);

/* goals.c */
void route_drop_fields(hlg_route *route);
/* Collective. Makes and solves a field for each group of goals. */
hlg_status route_solve_fields(hlg_route *route);
/* Fails unless the goals are solved, and the group of each of starts[count] has some. */
hlg_status route_require_goals(hlg_route *route, const placement *starts, int64_t count);

/* agents.c */
/* Returns the record of an agent as it joins. */
agent_record route_new_agent(const hlg_route *route, placement start);
/* Return the tick of an agent's arrival, and how long it has waited; or -1 outside a simulation. */
int64_t arrival_of(const hlg_route *route, const agent_record *agent);
int64_t waiting_of(const hlg_route *route, const agent_record *agent);

/* events.c */
/* Collective. Sets *tick to that of the next event that is waiting, or to INT64_MAX. */
hlg_status route_next_event(hlg_route *route, int64_t *tick);
/* Collective. Applies the events that are due by `tick`, with one repair for each tick. */
hlg_status route_apply_events(hlg_route *route, int64_t tick);
/* Collective. Undoes all events, and queues those of the script again. */
hlg_status route_rewind_events(hlg_route *route);

/* paths.c. Collective. Assembles route->paths from the segments of all ranks. `ids` holds the
 * vertices of this rank's segments, and belongs to `scratch`. */
hlg_status route_deliver_segments(hlg_route *route, const path_segment *segments, int64_t count,
                                  int64_t *ids, pool *scratch);

/* simulate.c. Both collective. The first begins a simulation unless one is under way. The second
 * adds agents to it, and sets numbers[count] unless that is NULL. */
hlg_status route_need_simulation(hlg_route *route);
hlg_status route_join_simulation(hlg_route *route, const placement *starts, int64_t count,
                                 int64_t *numbers);

/* history.c */
/* Notes that the agent has entered its present position in the present tick. */
void history_note_move(hlg_route *route, int64_t agent);
/* Collective. Sets route->paths to the trajectories so far. */
hlg_status history_gather_paths(hlg_route *route);
/* Returns the tick after the last in which one of this rank's agents stood at paths.ids[at]. */
int64_t history_left_at(const hlg_route *route, int64_t agent, int64_t at);

/* scenario.c. Collective. */
hlg_status scenario_find_paths(hlg_route *route);

/* picture.c. Collective. */
hlg_status route_write_picture(hlg_route *route, const char *path);

#endif
