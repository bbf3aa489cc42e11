/* The distances of a few vertices, and the edges to their neighbours. Every rank asks about the
 * same vertices, and gets the same answer. Only the distances of those vertices and of their
 * neighbours leave a GPU. */
#ifndef HLG_ROUTE_NEIGHBOURS_H
#define HLG_ROUTE_NEIGHBOURS_H

#include "route/private.h"

/* An edge that an agent can take from a queried vertex. */
typedef struct way {
    int64_t from;        /* The place of its start among the queried vertices. */
    int64_t id;          /* Of its end. */
    global_index vertex; /* Likewise. */
    double cost;
    double distance; /* From its end to the goal. */
} way;

typedef enum neighbour_scope {
    NEIGHBOURS_NONE,   /* Only the distances. */
    NEIGHBOURS_ONWARD, /* The ways that do not lead farther from the goal. */
    NEIGHBOURS_ALL,
} neighbour_scope;

/* Its lists keep their memory from one use to the next. */
typedef struct neighbour_query {
    hlg_route *route;
    pool *owner;
    list vertices;  /* Of global_index: the question. They must be distinct if ways are wanted. */
    list distances; /* Of double, by vertex. */
    list starts;    /* Of int64_t: where each vertex's ways start, and their end. */
    list ways;      /* Of way. Each vertex's are in order of cost + distance, and then of id. */
    arc_lists arcs; /* This rank's, with the owned vertices added to their tails. */
    list read;      /* Of double: the distances at those tails. */
} neighbour_query;

static inline void neighbours_clear(neighbour_query *query)
{
    query->vertices.count = 0;
}

static inline void neighbours_ask(neighbour_query *query, global_index vertex)
{
    global_index *added = EXTEND(query->owner, &query->vertices, global_index, 1);
    if (added)
        *added = vertex;
}

/* Collective. The costs of the ways are those of the route's graph, whatever `field` has. */
hlg_status neighbours_fetch(neighbour_query *query, hlg_sssp *field, neighbour_scope scope);

static inline double queried_distance(const neighbour_query *query, int64_t i)
{
    return ((const double *)query->distances.items)[i];
}

/* The ways of vertex i run from queried_ways(query, i) to before queried_ways(query, i + 1). */
static inline const way *queried_ways(const neighbour_query *query, int64_t i)
{
    return (const way *)query->ways.items + ((const int64_t *)query->starts.items)[i];
}

/* Returns whether a way is on a shortest path from a vertex at that distance. */
static inline bool is_tight(const way *onward, double distance)
{
    return onward->distance + onward->cost <= distance;
}

#endif
