/* The work on routes that both back ends compile: walking the segments of paths along a tree of
 * parents, and the parts of the search for point queries. Pointers are device memory. */
#ifndef HLG_ROUTE_PATH_MATH_H
#define HLG_ROUTE_PATH_MATH_H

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
    key_value *memos;   /* [rows] scratch for the CPU's kernels, zero at first. */
} walk_problem;

/* Returns the next vertex towards the goal if this rank owns it. Otherwise returns -1, and *exit is
 * as in a path_segment. */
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
    int64_t length, place; /* As in a path_segment. */
} point_query;

/* A point query is searched by A* (Hart, Nilsson and Raphael, 1968), which orders cells by
 *
 *     estimate = distance from the start + least_remaining() to the goal
 *
 * In place of a heap, cells whose estimates lie within a window wait in a near queue, and the
 * others in a far pile. When the near queue is empty, the window moves to the least estimate in the
 * pile. Each worker searches one query at a time, over the whole terrain. */
typedef struct query_problem {
    int64_t width, cells;
    const double *costs;  /* [cells] */
    const uint8_t *moves; /* [cells] a bit for each compass point that can be taken. */
    double least_cost;    /* Of a cell. */
    double window;

    int workers;
    double *distances;   /* [workers x cells], infinite between queries. */
    unsigned *marks;     /* [workers x cells], 0 between queries. */
    local_index *queues; /* [workers x QUERY_QUEUES x cells] */
    int64_t *next_query;
} query_problem;

/* Two near queues take turns, and on a GPU so do two far piles. QUEUE_VISITED lists the cells to
 * reset after the query. A cell's mark has a bit for each queue that it is in. */
enum { QUEUE_NEAR = 0, QUEUE_FAR = 2, QUEUE_VISITED = 4, QUERY_QUEUES };

/* The heuristic: the octile distance to the goal, times the least cost of a cell. */
HOST_DEVICE double least_remaining(const query_problem *problem, int dx, int dy)
{
    dx = dx < 0 ? -dx : dx;
    dy = dy < 0 ? -dy : dy;
    return problem->least_cost * (GREATER(dx, dy) + 0.41421356237309505 * LESSER(dx, dy));
}

/* A query ends when all estimates are above this value, whose margin covers their rounding. The
 * query's cost then has the same bits in any order of relaxation. */
HOST_DEVICE double query_cutoff(double best)
{
    return best * (1 + 1e-9);
}

/* Walks back from the goal, always to the neighbour of least id on a shortest path, and sets the
 * query's cost and length. With `ids` it also writes the path, for which the query must already
 * have its length and place. */
HOST_DEVICE void trace_query(const query_problem *problem, const volatile double *distances,
                             point_query *query, int64_t *ids)
{
    int64_t length = 0;
    query->cost = distances[query->goal];
    for (int64_t cell = query->cost < INFINITY ? query->goal : -1; cell >= 0; length++) {
        if (ids)
            ids[query->place + query->length - 1 - length] = cell;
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
    query->length = length;
}

#endif
