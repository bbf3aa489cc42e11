/* A graph whose edges can be added and removed, for eliminate.c. An edge is two arcs, one each way,
 * of which a one-way edge has one of infinite weight. */
#ifndef HLG_DISTANCES_SHORTCUTS_H
#define HLG_DISTANCES_SHORTCUTS_H

#include "distances/search_math.h"

#define NO_ARC UINT32_MAX
enum { MOST_STEPS = 1024 }; /* Of a shortcut whose steps are kept. */

typedef struct shortcut_link {
    local_index head;
    uint32_t arc;
} shortcut_link;

/* A vertex's range of the links. It moves to the end of them when it outgrows its room. */
typedef struct link_list {
    uint32_t start, count, room;
} link_list;

/* A path that is two others in a row. A path below the original's number of arcs is that arc, and
 * the others are these joints. */
typedef struct path_joint {
    uint32_t first, second, steps;
} path_joint;

typedef struct shortcut_graph {
    const csr *original;
    int64_t vertices;
    link_list *lists;
    shortcut_link *links;
    double *weights;    /* For each arc. */
    uint32_t *paths;    /* For each arc, the path that it stands for; NULL unless steps are kept. */
    path_joint *joints; /* NULL unless steps are kept. */
    int64_t link_count, arc_count, joint_count;
    int64_t link_room, arc_room; /* There is as much room for joints as for arcs. */
} shortcut_graph;

static inline uint32_t twin_of(uint32_t arc)
{
    return arc ^ 1;
}

static inline shortcut_link *links_of(const shortcut_graph *graph, local_index vertex)
{
    return graph->links + graph->lists[vertex].start;
}

/* Returns whether the host has room for a shortcut graph of these rows, and for a core. */
bool shortcuts_fit(const hlg_context *context, const csr *rows, bool keeps_steps);
/* The rows must be sorted. Returns false after a failure. */
bool shortcuts_open(pool *owner, const csr *rows, bool keeps_steps, shortcut_graph *graph);

/* Returns whether all pairs of `degree` vertices, with up to `links` each, can get an edge. */
static inline bool has_room_for_shortcuts(const shortcut_graph *graph, int64_t degree,
                                          int64_t links)
{
    return GREATER(graph->arc_count, graph->joint_count) + degree * degree <= graph->arc_room &&
           graph->link_count + 4 * degree * (links + degree) <= graph->link_room;
}

/* Returns the new arc from tail to head. The caller must set its weight and its twin's. */
uint32_t add_edge(shortcut_graph *graph, local_index tail, local_index head);
void remove_link(shortcut_graph *graph, local_index tail, local_index head);

/* Returns whether the path of these two arcs is short enough for a shortcut. */
bool can_join(const shortcut_graph *graph, uint32_t first, uint32_t second);
/* Makes `arc` stand for that path. */
void join_arcs(shortcut_graph *graph, uint32_t arc, uint32_t first, uint32_t second);

/* Gives *core the rows of vertices[count], which must be all that have links, unless the host has
 * no room for them. */
void shortcuts_to_core(pool *owner, const shortcut_graph *graph, const local_index *vertices,
                       int64_t count, double margin, whole_graph *core);

#endif
