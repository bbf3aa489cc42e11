/* Where edges cost nothing, the distance field has plateaus, on which no neighbour is nearer to the
 * goal. An agent crosses one along the parents that sssp/tree.c defines:
 *
 *     hops[v]   = 0 if v is a goal or has a strictly nearer vertex on a shortest path, and else
 *                 1 + the least hops over the flat edges from v
 *     parent[v] = the least id among the ends of those edges that have the least hops
 *
 * Deriving all parents after each event would cost a pass over the graph. Here a breadth-first
 * search runs from the agents that stand on a plateau to its rim, where hops is 0, and a second one
 * counts the hops back from the rim. So only the plateaus that agents cross cost anything. If they
 * cover much of the graph, the pass is cheaper after all, and the solver's parents are used. */
#include "route/plateau.h"

/* Exploring a vertex costs about five times as much as deriving its parent does, so a search that
 * gives up at this share of the graph has wasted little. It never gives up below the second. */
enum { GRAPH_PER_EXPLORED = 16, FEW_VERTICES = 64 };

typedef struct plateau_vertex {
    int64_t id;
    int64_t hops; /* -1 until the second search has come here. */
    int64_t parent;
    int64_t last_edge; /* The last of the flat edges that end here, or -1. */
} plateau_vertex;

typedef struct flat_edge {
    int64_t from;
    int64_t earlier; /* The edge before this one that has the same end, or -1. */
} flat_edge;

typedef struct exploration {
    pool memory;
    neighbour_query query;
    intern_table numbers; /* By global index, in the order of the first search. */
    list vertices;        /* Of plateau_vertex, by number. */
    list edges;           /* Of flat_edge. */
    double farthest;
    bool has_given_up;
} exploration;

bool is_on_plateau(const neighbour_query *query, int64_t i, const goal_field *goals, int64_t id)
{
    double distance = queried_distance(query, i);
    for (const way *onward = queried_ways(query, i); onward < queried_ways(query, i + 1); onward++)
        if (onward->distance < distance && is_tight(onward, distance))
            return false;
    return distance < INFINITY && !(distance == 0 && is_goal(goals, id));
}

/* Returns the vertex with that global index, and adds it if it is new; NULL after a failure. */
static plateau_vertex *discover(exploration *job, global_index vertex, int64_t id)
{
    local_index number = intern(&job->numbers, vertex);
    plateau_vertex *added = number == job->vertices.count
                                ? EXTEND(&job->memory, &job->vertices, plateau_vertex, 1)
                                : NULL;
    if (added)
        *added = (plateau_vertex){.id = id, .hops = -1, .last_edge = -1};
    return failed(job->memory.context) ? NULL : (plateau_vertex *)job->vertices.items + number;
}

/* Follows the flat edges from the vertex `number`, which is vertex i of the query. */
static void follow_flat_edges(exploration *job, int64_t number, int64_t i)
{
    const neighbour_query *query = &job->query;
    double distance = queried_distance(query, i);
    job->farthest = GREATER(job->farthest, distance);
    for (const way *flat = queried_ways(query, i); flat < queried_ways(query, i + 1); flat++) {
        plateau_vertex *end =
            is_tight(flat, distance) ? discover(job, flat->vertex, flat->id) : NULL;
        flat_edge *added = end ? EXTEND(&job->memory, &job->edges, flat_edge, 1) : NULL;
        if (!added)
            continue;
        *added = (flat_edge){number, end->last_edge};
        end->last_edge = job->edges.count - 1;
    }
}

/* Collective. Each level of the search is one query. */
static hlg_status search_to_rim(exploration *job, const goal_field *goals, hlg_sssp *field)
{
    TRY(agree(job->memory.context));
    for (int64_t first = 0, end; first < job->vertices.count; first = end) {
        end = job->vertices.count;
        job->has_given_up =
            end > FEW_VERTICES + job->query.route->graph->vertices / GRAPH_PER_EXPLORED;
        if (job->has_given_up)
            break;
        neighbours_clear(&job->query);
        for (int64_t number = first; number < end; number++)
            neighbours_ask(&job->query, job->numbers.keys[number]);
        TRY(neighbours_fetch(&job->query, field, NEIGHBOURS_ONWARD));
        for (int64_t number = first; number < end; number++) {
            plateau_vertex *vertex = (plateau_vertex *)job->vertices.items + number;
            if (is_on_plateau(&job->query, number - first, goals, vertex->id))
                follow_flat_edges(job, number, number - first);
            else
                vertex->hops = 0;
        }
        TRY(agree(job->memory.context));
    }
    return HLG_OK;
}

static void count_hops_from_rim(exploration *job)
{
    plateau_vertex *vertices = job->vertices.items;
    const flat_edge *edges = job->edges.items;
    int64_t *queue = TAKE(&job->memory, int64_t, job->vertices.count);
    int64_t queued = 0;
    for (int64_t number = 0; queue && number < job->vertices.count; number++)
        if (vertices[number].hops == 0)
            queue[queued++] = number;
    for (int64_t next = 0; next < queued; next++) {
        const plateau_vertex *end = &vertices[queue[next]];
        for (int64_t at = end->last_edge; at >= 0; at = edges[at].earlier) {
            plateau_vertex *from = &vertices[edges[at].from];
            if (from->hops < 0) {
                from->hops = end->hops + 1;
                from->parent = end->id;
                queue[queued++] = edges[at].from;
            } else if (from->hops == end->hops + 1) {
                from->parent = LESSER(from->parent, end->id);
            }
        }
    }
}

static void keep_parent(plateau_map *map, global_index vertex, int64_t parent)
{
    if (intern(&map->numbers, vertex) == map->parents.count)
        list_append(map->numbers.owner, &map->parents, &parent, 1, sizeof parent);
}

/* Collective. */
static hlg_status explore(plateau_map *map, exploration *job, const goal_field *goals,
                          hlg_sssp *field)
{
    TRY(search_to_rim(job, goals, field));
    map->is_wide = job->has_given_up;
    map->farthest = map->is_wide ? INFINITY : GREATER(map->farthest, job->farthest);
    if (map->is_wide)
        return HLG_OK;
    count_hops_from_rim(job);
    const plateau_vertex *vertices = job->vertices.items;
    for (int64_t number = 0; number < job->vertices.count; number++)
        if (vertices[number].hops > 0)
            keep_parent(map, job->numbers.keys[number], vertices[number].parent);
    return agree(job->memory.context);
}

/* Collective. */
static hlg_status ask_solver(plateau_map *map, hlg_sssp *field, const key_value *vertices,
                             int64_t count, pool *scratch)
{
    TRY(sssp_need_parents(field));
    sssp_view view = sssp_view_of(field);
    int64_t *parents = TAKE(scratch, int64_t, count);
    TRY(agree(scratch->context));
    for (int64_t i = 0; i < count; i++)
        parents[i] = graph_owns(view.graph, vertices[i].key)
                         ? view.parents[vertices[i].key - view.graph->layout.first]
                         : INT64_MAX;
    minima_over_ranks(scratch->context, parents, count);
    for (int64_t i = 0; i < count; i++)
        keep_parent(map, vertices[i].key, parents[i]);
    return agree(scratch->context);
}

hlg_status plateau_explore(plateau_map *map, hlg_route *route, const goal_field *goals,
                           hlg_sssp *field, const key_value *vertices, int64_t count)
{
    exploration job = {.memory = pool_open(route->context)};
    job.query = (neighbour_query){.route = route, .owner = &job.memory};
    job.numbers = intern_open(&job.memory);
    for (int64_t i = 0; !map->is_wide && i < count; i++)
        discover(&job, vertices[i].key, vertices[i].value);
    hlg_status status = map->is_wide ? agree(route->context) : explore(map, &job, goals, field);
    if (status == HLG_OK && map->is_wide)
        status = ask_solver(map, field, vertices, count, &job.memory);
    pool_close(&job.memory);
    return status;
}

void plateau_forget_from(plateau_map *map, double distance)
{
    if (map->parents.count == 0 || map->farthest < distance)
        return;
    intern_truncate(&map->numbers, 0);
    map->parents.count = 0;
    map->farthest = 0;
    map->is_wide = false;
}
