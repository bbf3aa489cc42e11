/* Many searches at once, each by one worker over the whole graph: the data and the rules that both
 * back ends compile. A worker is a thread on the CPU and a block on a GPU. Pointers are device
 * memory.
 *
 * A search is the near-far method (Davidson and others, 2014). Improved vertices whose distances
 * lie within a window wait in a near queue, and the others in a far pile. A sweep relaxes the arcs
 * of the near queue, which fills the next one. When that stays empty, the window moves to the least
 * distance in the pile, and the pile is split. Any order of relaxations gives the same bits.
 *
 * A search costs only what it touches. It skips all that lies past its limit, which is the cutoff
 * or, once that is less, the distance of its farthest target so far. Afterwards it resets the
 * vertices that it has listed as visited. */
#ifndef HLG_DISTANCES_SEARCH_MATH_H
#define HLG_DISTANCES_SEARCH_MATH_H

#include <math.h>

#include "graph/csr.h"

/* One source with its targets. The answer for its nth target has the index first_answer + n. */
typedef struct source_search {
    int64_t source;
    int64_t first_target, targets;
    int64_t first_answer;
} source_search;

/* Where a path's ids lie in a buffer. */
typedef struct path_span {
    int64_t start, length;
} path_span;

/* The vertices that a core keeps, and the weights that its arcs stand for; see eliminate.c. */
typedef struct core_map {
    const local_index *numbers; /* The core's number for each of the graph's vertices. */
    /* Where sums are rounded: arc a is a path with the weights from step_starts[a] to before
     * step_starts[a + 1]. Its own weight is within `margin` of what they add to any distance. */
    const int64_t *step_starts;
    const double *step_weights;
    double margin;
} core_map;

/* A graph with all its rows, whose columns are the global indices. */
typedef struct whole_graph {
    csr rows;
    const int64_t *ids; /* [rows], or NULL for first_id + the index. */
    int64_t first_id;
    double base_width; /* A window of distances this wide wastes little work. */
    bool may_have_flat_arcs;
    core_map core; /* All zero unless the rows are a core, which only the CPU searches. */
} whole_graph;

/* Two near queues take turns, and on a GPU so do two far piles. A vertex's mark has a bit for each
 * queue that it is in, and one more while its arcs have yet to be relaxed. */
enum { NEAR_QUEUE = 0, FAR_PILE = 2, VISITED_LIST = 4, SEARCH_QUEUES };
enum { MARK_VISITED = 1 << VISITED_LIST, MARK_PENDING = 1 << SEARCH_QUEUES };

/* Each array has a part for each worker. A queue has room for one vertex more than there are. */
typedef struct workspaces {
    int64_t count, vertices;
    double *distances;    /* Infinite between searches. */
    unsigned *marks;      /* 0 between searches. */
    local_index *queues;  /* SEARCH_QUEUES for each worker. */
    local_index *parents; /* Only for paths; NO_LOCAL_INDEX between searches. */
} workspaces;

HOST_DEVICE workspaces workspace_of(workspaces all, int64_t worker)
{
    all.distances += worker * all.vertices;
    all.marks += worker * all.vertices;
    all.queues += worker * SEARCH_QUEUES * (all.vertices + 1);
    all.parents = all.parents ? all.parents + worker * all.vertices : NULL;
    return all;
}

HOST_DEVICE local_index *queue_in(const workspaces *own, int queue)
{
    return own->queues + queue * (own->vertices + 1);
}

enum { COUNTED_SEARCHES, COUNTED_ARCS, COUNTED_PATH_IDS, SEARCH_COUNTERS };

typedef struct search_problem {
    whole_graph graph;
    double cutoff;
    workspaces workers;

    const source_search *searches;
    int64_t count;
    /* Workers take searches in order, by counting them, until they have relaxed this many arcs
     * each. The searches that none has taken are left to the caller. */
    int64_t slice_arcs;
    const global_index *targets;
    int64_t *counters; /* [SEARCH_COUNTERS], 0 at first. */

    double *distances; /* For each answer. */
    path_span *spans;  /* For each answer, or NULL if no paths are wanted. */
    /* Paths that find no room are counted but not written, and the caller must search again. */
    int64_t *path_ids;
    int64_t path_room;
} search_problem;

/* The window, and the work since it last moved. A repeat is an improvement to a vertex that lay
 * within the window already. */
typedef struct search_window {
    double width, end;
    int64_t vertices, repeats;
} search_window;

/* Returns whether the window has cost enough repeats to pay for splitting the pile again. */
HOST_DEVICE bool should_narrow(const search_window *window, int64_t pile)
{
    const int64_t tolerated_repeats = 256;
    return window->repeats > tolerated_repeats && 3 * window->repeats > 2 * window->vertices &&
           4 * window->repeats > pile;
}

/* Starts the next window at `least`. It widens while it wastes little, and holds less work than a
 * split of the pile costs or than the worker needs to be `busy`. */
HOST_DEVICE void move_window(search_window *window, double least, int64_t pile, int64_t busy)
{
    if (should_narrow(window, pile))
        window->width = GREATER(window->width / 8, 1e-300);
    else if (window->vertices < GREATER(pile, busy) && 8 * window->repeats < window->vertices)
        window->width = LESSER(2 * window->width, 1e300);
    window->end = least + window->width;
    window->vertices = window->repeats = 0;
}

/* Paths follow the tree of sssp/tree.c, which is derived from the final distances in levels. At
 * first each vertex claims the heads of its tight arcs that lead farther. After that, the vertices
 * that have just got a parent claim those without one along flat arcs. The least id wins. */
enum { MARK_ROOTED = MARK_PENDING << 1 }; /* The vertex got its parent in an earlier level. */

HOST_DEVICE int64_t whole_id(const whole_graph *graph, local_index vertex)
{
    return graph->ids ? graph->ids[vertex] : graph->first_id + vertex;
}

HOST_DEVICE bool may_claim(const workspaces *own, double distance, double weight, local_index head,
                           bool along_flat_arcs)
{
    double reached = distance + weight;
    return reached == own->distances[head] && (reached == distance) == along_flat_arcs &&
           !(own->marks[head] & MARK_ROOTED);
}

/* Returns how many vertices the path to `target` has, or 0 if there is none. */
HOST_DEVICE int64_t measure_path(const workspaces *own, local_index target)
{
    int64_t length = own->distances[target] < INFINITY;
    for (; length > 0 && own->parents[target] != target; length++)
        target = own->parents[target];
    return length;
}

HOST_DEVICE void write_path(const search_problem *problem, const workspaces *own,
                            local_index target, path_span span)
{
    for (int64_t at = span.start + span.length <= problem->path_room ? span.length : 0; at-- > 0;
         target = own->parents[target])
        problem->path_ids[span.start + at] = whole_id(&problem->graph, target);
}

#endif
