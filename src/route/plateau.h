/* The way across plateaus of a distance field; see plateau.c. */
#ifndef HLG_ROUTE_PLATEAU_H
#define HLG_ROUTE_PLATEAU_H

#include "core/intern.h"
#include "route/neighbours.h"

/* The plateaus of one field that have been explored. It is the same on every rank. */
typedef struct plateau_map {
    intern_table numbers; /* Of their vertices, by global index. */
    list parents;         /* Of int64_t: an id for each number. */
    double farthest;      /* The greatest of their distances. */
    bool is_wide;         /* They are too many to explore, so the solver has derived all parents. */
} plateau_map;

/* Returns whether the queried vertex i can reach a goal, is none, and has no strictly nearer
 * vertex on a shortest path. */
bool is_on_plateau(const neighbour_query *query, int64_t i, const goal_field *goals, int64_t id);

/* Collective. Makes the parents of vertices[count] known. They are distinct and on plateaus, and
 * each is a key_value of a global index and an id. */
hlg_status plateau_explore(plateau_map *map, hlg_route *route, const goal_field *goals,
                           hlg_sssp *field, const key_value *vertices, int64_t count);

static inline bool plateau_knows(const plateau_map *map, global_index vertex)
{
    return intern_find(&map->numbers, vertex) != NO_LOCAL_INDEX;
}

/* Returns the id of the next vertex on the way from one that is known. */
static inline int64_t plateau_parent(const plateau_map *map, global_index vertex)
{
    return ((const int64_t *)map->parents.items)[intern_find(&map->numbers, vertex)];
}

/* Forgets the plateaus unless all are nearer than `distance`. */
void plateau_forget_from(plateau_map *map, double distance);

#endif
