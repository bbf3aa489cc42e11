/* A simulation's cache of the vertices that agents stand on or may step to, with their distances
 * and their best steps. It is the same on every rank. A vertex's steps are fetched from the ranks
 * that hold its arcs at most once between two events. */
#ifndef HLG_ROUTE_STEP_CACHE_H
#define HLG_ROUTE_STEP_CACHE_H

#include "core/intern.h"
#include "route/private.h"

typedef struct cached_vertex {
    int64_t id;
    int64_t taken_until; /* No agent may enter until this tick is over. */
    int64_t epoch;       /* The cache's epoch when the members below were found. */
    double distance;
    int64_t first_step, steps;
} cached_vertex;

/* A step that brings an agent nearer to the goal. */
typedef struct step {
    local_index to; /* The number of a cached vertex. */
    double cost;
} step;

typedef struct step_cache {
    hlg_route *route;
    pool memory;
    int64_t epoch;        /* Rises with each change of the distance field. */
    intern_table numbers; /* Numbers the cached vertices by their global indices. */
    list vertices;        /* Of cached_vertex, by number. */
    list steps;           /* Of step; each vertex's are in order of preference. */
    list requested;       /* Of local_index: cached vertices that wait for step_cache_fetch(). */
} step_cache;

/* Returns the number of the cached vertex whose global index is `key`, and adds it if it is new.
 * Negative keys name the squares that diagonal steps cross. Returns 0 after a failure. */
local_index step_cache_find(step_cache *cache, int64_t key, int64_t id);

static inline cached_vertex *step_cache_at(const step_cache *cache, local_index number)
{
    return (cached_vertex *)cache->vertices.items + number;
}

void step_cache_invalidate(step_cache *cache);
/* Asks the next step_cache_fetch() for the vertex's distance and steps, unless they are known. */
void step_cache_request(step_cache *cache, local_index number);
/* Collective. Finds the distances and steps of all requested vertices. */
hlg_status step_cache_fetch(step_cache *cache);

#endif
