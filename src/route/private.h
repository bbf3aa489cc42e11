/* The state behind an hlg_route. Every rank knows all agents and events, and holds the paths of an
 * even share of the agents. */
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
    ROUTES_SIMULATED,
    ROUTES_OF_SCENARIO
} route_outcome;

/* The paths of this rank's agents. */
typedef struct agent_paths {
    int64_t first_agent, agents;
    int64_t *starts; /* [agents + 1] */
    int64_t *ids;    /* NULL until they are needed, for a scenario. */
    int64_t *ticks;  /* Of a simulation: the tick at which each vertex was entered. */
} agent_paths;

/* What an event did to an arc of the graph. */
typedef struct logged_arc {
    global_index tail, head;
    int64_t tick;
    double weight;
} logged_arc;

struct hlg_route {
    hlg_context *context;
    const route_kernels *kernels;
    hlg_graph *graph; /* Before any event. Its arcs lead away from the goal. */
    hlg_graph *copy;  /* Equal to `graph` if that is the route's own reversed copy; else NULL. */
    terrain *land;    /* After the events so far; NULL on other graphs. */
    hlg_sssp *sssp;   /* Its distances from the goal are the distance field. */
    int64_t goal;

    pool memory;
    list agents; /* Of int64_t: the ids where they start. */
    list events; /* Of record: a tick, a cell's id or two global indices, and a cost. */
    list log;    /* Of logged_arc, for the tails that this rank owns. */

    pool answer;
    route_outcome outcome;
    double *costs; /* [agents] */
    agent_paths paths;
    list busy_ticks;        /* Of int64_t: tick 0, and the ticks in which some agent moved. */
    list problems;          /* Of scenario_problem. */
    path_segment *segments; /* One for each problem that this rank searches. */
    list returned_path;     /* Of int64_t: the ids, then the ticks, from hlg_route_path(). */
};

static inline int agent_holder(const hlg_route *route, int64_t agent)
{
    return even_part(route->agents.count, agent, route->context->ranks);
}

static inline bool holds_agent(const hlg_route *route, int64_t agent)
{
    return (uint64_t)(agent - route->paths.first_agent) < (uint64_t)route->paths.agents;
}

/* All that follow are collective. */

/* route.c: forgets the last paths, and makes room for the costs and the starts of new ones. */
hlg_status route_begin_paths(hlg_route *route);

/* events.c: applies the events from *next on that are due by `tick`, with one repair for each tick.
 * A `tick` of INT64_MAX applies all that are left, and empties the list. */
hlg_status route_apply_events(hlg_route *route, int64_t tick, int64_t *next);

/* paths.c: assembles route->paths from the segments of all ranks. `ids` holds the vertices of this
 * rank's segments, and belongs to `scratch`. */
hlg_status route_deliver_segments(hlg_route *route, const path_segment *segments, int64_t count,
                                  int64_t *ids, pool *scratch);

/* scenario.c: fails unless there are paths, and finds their ids if that is still to be done. */
hlg_status route_need_paths(hlg_route *route);

/* picture.c */
hlg_status route_write_picture(hlg_route *route, const char *path);

#endif
