/* What a simulation knows of the vertices that agents stand on or look at. It is the same on every
 * rank, and is asked of the ranks that hold the arcs only once between two events. */
#ifndef HLG_ROUTE_STEP_CACHE_H
#define HLG_ROUTE_STEP_CACHE_H

#include "core/intern.h"
#include "route/route.h"

typedef struct cached_vertex {
    int64_t id;
    int64_t taken_until; /* No agent may enter until this tick is over. */
    int64_t epoch;       /* In which the rest was found. */
    double distance;
    int64_t first_step, steps;
} cached_vertex;

/* A step that brings an agent nearer to the goal. */
typedef struct step {
    local_index to; /* A spot. */
    double cost;
} step;

typedef struct step_cache {
    hlg_route *route;
    pool memory;
    int64_t epoch;        /* Rises with each change of the field. */
    intern_table numbers; /* Of spots, by global index. */
    list vertices;
    list steps; /* Of step; each spot's are in order of preference. */
    list asked; /* Of local_index: spots that wait for step_cache_fetch(). */
} step_cache;

/* The spot of a vertex. Negative keys name other things that can be taken. 0 after a failure. */
local_index step_cache_find(step_cache *known, int64_t key, int64_t id);

static inline cached_vertex *step_cache_at(const step_cache *known, local_index number)
{
    return (cached_vertex *)known->vertices.items + number;
}

void step_cache_invalidate(step_cache *known);
/* Has the spot's distance and steps found, unless they are known. */
void step_cache_request(step_cache *known, local_index number);
/* Collective. */
hlg_status step_cache_fetch(step_cache *known);

#endif
