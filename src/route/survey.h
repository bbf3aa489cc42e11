/* Looking around a few vertices in a distance field. Every rank asks about the same vertices, and
 * gets the same answer. Only the distances of those vertices and of their neighbours leave a GPU.
 */
#ifndef HLG_ROUTE_SURVEY_H
#define HLG_ROUTE_SURVEY_H

#include "route/private.h"

/* An edge that an agent can take from a surveyed vertex. */
typedef struct way {
    int64_t from;        /* The place of its start among the surveyed vertices. */
    int64_t id;          /* Of its end. */
    global_index vertex; /* Likewise. */
    double cost;
    double distance; /* From its end to the goal. */
} way;

typedef enum survey_scope {
    SURVEY_DISTANCES, /* No ways. */
    SURVEY_ONWARD,    /* The ways that do not lead farther from the goal. */
    SURVEY_ALL_WAYS,
} survey_scope;

/* Its lists keep their memory from one use to the next. */
typedef struct survey {
    hlg_route *route;
    pool *owner;
    list vertices;  /* Of global_index: the question. They must be distinct if ways are wanted. */
    list distances; /* Of double, by vertex. */
    list starts;    /* Of int64_t: where each vertex's ways start, and their end. */
    list ways;      /* Of way. Each vertex's are in order of cost + distance, and then of id. */
    arc_lists arcs; /* This rank's, with the owned vertices added to their tails. */
    list read;      /* Of double: the distances at those tails. */
} survey;

static inline void survey_begin(survey *look)
{
    look->vertices.count = 0;
}

static inline void survey_add(survey *look, global_index vertex)
{
    global_index *added = EXTEND(look->owner, &look->vertices, global_index, 1);
    if (added)
        *added = vertex;
}

/* Collective. The costs of the ways are those of the route's graph, whatever `field` has. */
hlg_status survey_run(survey *look, hlg_sssp *field, survey_scope scope);

static inline double surveyed_distance(const survey *look, int64_t i)
{
    return ((const double *)look->distances.items)[i];
}

/* The ways of vertex i run from surveyed_ways(look, i) to before surveyed_ways(look, i + 1). */
static inline const way *surveyed_ways(const survey *look, int64_t i)
{
    return (const way *)look->ways.items + ((const int64_t *)look->starts.items)[i];
}

/* Returns whether a way is on a shortest path from a vertex at that distance. */
static inline bool is_tight(const way *onward, double distance)
{
    return onward->distance + onward->cost <= distance;
}

#endif
