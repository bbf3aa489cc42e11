/* A graph whose edges can be added and removed, for eliminate.c. An edge is a link at each of its
 * ends, of which a one-way edge has one of infinite weight. */
#ifndef HLG_DISTANCES_SHORTCUTS_H
#define HLG_DISTANCES_SHORTCUTS_H

#include "distances/search_math.h"

enum { MOST_STEPS = 1024 }; /* Of a shortcut whose steps are kept. */

typedef struct shortcut_link {
    local_index head;
    uint32_t path; /* What the link stands for, if steps are kept. */
    double weight;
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
    path_joint *joints; /* NULL unless steps are kept. */
    int64_t link_count, link_room;
    int64_t joint_count, joint_room;
} shortcut_graph;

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
    return graph->joint_count + degree * degree <= graph->joint_room &&
           graph->link_count + 2 * degree * (links + degree) <= graph->link_room;
}

/* Moves a vertex's links to where there is room for twice `count` of them. */
void move_links(shortcut_graph *graph, local_index vertex, uint32_t count);

/* Returns whether these two paths in a row are short enough for a shortcut. */
bool can_join(const shortcut_graph *graph, uint32_t first, uint32_t second);
uint32_t join_paths(shortcut_graph *graph, uint32_t first, uint32_t second);

/* Gives *core the rows of vertices[count], which must be all that have links, unless the host has
 * no room for them. */
void shortcuts_to_core(pool *owner, const shortcut_graph *graph, const local_index *vertices,
                       int64_t count, double margin, whole_graph *core);

#endif
