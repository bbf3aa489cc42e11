/* The kernel table of routes, and the work that both back ends share. Pointers are device memory.
 */
#ifndef HLG_ROUTE_KERNELS_H
#define HLG_ROUTE_KERNELS_H

#include "core/device.h"
#include "core/sort.h"
#include "graph/terrain.h"

/* The part of an agent's path that lies on one rank, from where it enters until it leaves. */
typedef struct path_segment {
    int64_t agent, first_step;
    int64_t start;     /* An owned vertex. */
    int64_t length;    /* In vertices. */
    global_index exit; /* The vertex after the last, or NO_GLOBAL_INDEX at the goal. */
    int64_t place;     /* In the buffer of ids. */
} path_segment;

typedef struct walk_problem {
    int64_t rows;
    global_index first;
    const int64_t *next; /* [rows] towards the goal: `origin` + a local index, owned or not. */
    int64_t origin;
    const int64_t *ids; /* [rows], or NULL for `origin` + the local index. */
    key_value *notes;   /* [rows] for the CPU to use, 0 at first. */
} walk_problem;

/* The owned vertex after this one, or else -1 with *exit set. */
HOST_DEVICE int64_t walk_on(const walk_problem *walk, int64_t vertex, global_index *exit)
{
    int64_t next = walk->next[vertex] - walk->origin;
    *exit = next == vertex ? NO_GLOBAL_INDEX : walk->first + next;
    return next != vertex && next >= 0 && next < walk->rows ? next : -1;
}

HOST_DEVICE int64_t walked_id(const walk_problem *walk, int64_t vertex)
{
    return walk->ids ? walk->ids[vertex] : walk->origin + vertex;
}

/* One problem of a scenario. */
typedef struct point_query {
    int64_t start, goal;
    double cost;
    int64_t length, place; /* As for a leg. */
} point_query;

/* Trips are searched by A* in windows of the estimated total cost: cells inside the window wait in
 * a near queue, and the others in a far pile. Each worker has the whole terrain. */
typedef struct query_problem {
    int64_t width, cells;
    const double *costs;  /* [cells] */
    const uint8_t *moves; /* [cells] a bit for each compass point that can be taken. */
    double least_cost;    /* Of a cell. */
    double window;

    int workers;
    double *distances;   /* [workers x cells], infinite between trips. */
    unsigned *marks;     /* [workers x cells], 0 between trips. */
    local_index *queues; /* [workers x QUERY_QUEUES x cells] */
    int64_t *next_query;
} query_problem;

/* Two near queues and two far piles take turns. A cell's mark has a bit for each that it is in. */
enum { QUEUE_NEAR = 0, QUEUE_FAR = 2, QUEUE_VISITED = 4, QUERY_QUEUES };

/* The cost from a cell to the goal if nothing were in the way, and all were cheapest. */
HOST_DEVICE double least_remaining(const query_problem *problem, int dx, int dy)
{
    dx = dx < 0 ? -dx : dx;
    dy = dy < 0 ? -dy : dy;
    return problem->least_cost * (GREATER(dx, dy) + 0.41421356237309505 * LESSER(dx, dy));
}

/* A trip ends when all estimates are above this, whose margin covers their rounding. Its cost is
 * then the same bits in any order of relaxation. */
HOST_DEVICE double query_cutoff(double best)
{
    return best * (1 + 1e-9);
}

/* Follows the smallest tight neighbours back from the goal, and counts the cells. With `ids`, it
 * also writes them. */
HOST_DEVICE void trace_query(const query_problem *problem, const volatile double *distances,
                             point_query *job, int64_t *ids)
{
    int64_t length = 0;
    job->cost = distances[job->goal];
    for (int64_t cell = job->cost < INFINITY ? job->goal : -1; cell >= 0; length++) {
        if (ids)
            ids[job->place + job->length - 1 - length] = cell;
        int64_t before = -1;
        for (int point = COMPASS_POINTS - 1; point >= 0; point--) {
            int64_t other = cell + compass_x(point) + compass_y(point) * problem->width;
            if ((problem->moves[cell] >> point & 1) &&
                distances[other] + step_cost(problem->costs[other], problem->costs[cell],
                                             compass_x(point) && compass_y(point)) ==
                    distances[cell])
                before = other;
        }
        cell = before;
    }
    job->length = length;
}

typedef struct route_kernels {
    /* Sets each leg's length and exit. */
    void (*measure_segments)(hlg_context *context, const walk_problem *walk, path_segment *segments,
                             int64_t count);
    /* Writes the ids of all legs, which have their places. */
    void (*extract_segments)(hlg_context *context, const walk_problem *walk,
                             const path_segment *segments, int64_t count, int64_t *ids);

    /* How many trips can be searched at once. */
    int (*query_workers)(const hlg_context *context);
    /* Sets each trip's cost and length. Once it has a place too, `ids` may be given for its path.
     */
    void (*search_queries)(hlg_context *context, const query_problem *problem, point_query *queries,
                           int64_t count, int64_t *ids);
} route_kernels;

extern const route_kernels CPU_ROUTE_KERNELS;
extern const route_kernels CUDA_ROUTE_KERNELS;

#endif
