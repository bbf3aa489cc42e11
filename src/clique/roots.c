/* The tasks that a search starts from. An explicit graph has one for each root, made when it is
 * needed. In a circulant graph a shift takes any vertex to 0, so the cliques through 0 stand for
 * all; in a Paley graph so do the cliques through the edge (0, 1). */
#include "clique/roots.h"

#include "clique/batch/batch.h"
#include "clique/orbits.h"
#include "comm/collective.h"

typedef struct root_queue {
    const local_index *vertices; /* [count] in degeneracy order. The last is taken first. */
    int64_t count;
    /* The sum over the roots not yet taken. */
    double work_share;
    int32_t
        *prefix_bounds; /* [rows + 1] entry i is the largest task bound among the first i roots. */
    int64_t largest_batch_bytes;
} root_queue;

const local_index *roots_left(const clique_search *search, int64_t *count)
{
    *count = search->roots->count;
    return search->roots->vertices;
}

int64_t roots_largest_batch_bytes(const clique_search *search)
{
    return search->roots->largest_batch_bytes;
}

int fixed_vertices(const hlg_clique *solver)
{
    const circulant *implicit = solver->graph->implicit;
    /* Cliques are listed by shifting those through vertex 0, so a search that lists them cannot fix
     * an edge. */
    return !implicit ? 0 : implicit->edge_transitive && solver->stream_paths.count == 0 ? 2 : 1;
}

/* Records the memory that the one task of an implicit graph needs and, if `wanted`, pushes the
 * task. Its candidates are the common neighbours of the fixed vertices. */
static void push_symmetric_task(clique_search *search, bool wanted)
{
    const circulant *graph = search->solver->graph->implicit;
    int fixed = fixed_vertices(search->solver);
    int64_t count = 0;
    for (int64_t i = 0; i < graph->degree; i++)
        count += fixed == 1 || circulant_joins(graph, 1, graph->steps[i]);
    clique_task task = {.candidates = (int32_t)count, .chosen = fixed, .work_share = 1};
    task.bound = task.candidates + fixed;
    search->roots->largest_batch_bytes = batch_bytes_for_task(search, task);
    global_index *vertices = wanted ? tasks_push(&search->tasks, task) : NULL;
    if (!vertices)
        return;
    for (int64_t i = 0; i < graph->degree; i++)
        if (fixed == 1 || circulant_joins(graph, 1, graph->steps[i]))
            *vertices++ = graph->steps[i];
    for (int vertex = 0; vertex < fixed; vertex++)
        *vertices++ = vertex;
    if (fixed == 2 && search->solver->mode != CLIQUE_MAXIMAL)
        split_edge_into_orbits(graph, &search->tasks);
}

static clique_task task_of_root(const hlg_clique *solver, local_index root)
{
    const int64_t *offsets = solver->graph->local.offsets;
    int64_t later = later_degree(&solver->oriented, root);
    /* In per-vertex mode the root is a candidate and not chosen, so that it and each of its later
     * neighbours become the focus of a job. */
    bool root_is_candidate = solver->mode == CLIQUE_PER_VERTEX;
    return (clique_task){
        .candidates = (int32_t)later + root_is_candidate,
        .excluded = solver->mode == CLIQUE_MAXIMAL
                        ? (int32_t)(offsets[root + 1] - offsets[root] - later)
                        : 0,
        .chosen = !root_is_candidate,
        .bound = (int32_t)later + 1,
        .work_share = (double)(later * later + 1), /* Only an estimate. */
    };
}

/* Writes the vertices of a root's task, in the order that clique_task prescribes. */
static void list_root(const hlg_clique *solver, local_index root, clique_task task,
                      global_index *vertices)
{
    const hlg_graph *graph = solver->graph;
    const global_index *later = solver->oriented.rows + solver->oriented.offsets[root];
    int64_t count = later_degree(&solver->oriented, root);
    global_index own = graph->layout.first + root;
    memcpy(vertices, later, (size_t)count * sizeof *vertices);

    /* The excluded vertices are the earlier neighbours. Both rows are in order of global index, so
     * a merge finds the neighbours that are not among the later ones. */
    const global_index *end = later + count;
    for (int64_t arc = graph->local.offsets[root];
         count < task.candidates + task.excluded && task.excluded > 0; arc++) {
        global_index neighbour = graph_global_index(graph, graph->local.targets[arc]);
        if (later < end && *later == neighbour)
            later++;
        else
            vertices[count++] = neighbour;
    }
    /* A chosen root goes last; a root that is a candidate is inserted in order. */
    for (; task.chosen == 0 && count > 0 && vertices[count - 1] > own; count--)
        vertices[count] = vertices[count - 1];
    vertices[count] = own;
}

static bool is_worthwhile(const clique_search *search, clique_task task)
{
    const hlg_clique *solver = search->solver;
    if (solver->mode == CLIQUE_MAXIMAL)
        return task.bound >= solver->min_size && (task.candidates > 0 || task.excluded == 0);
    /* In per-vertex mode a clique smaller than the best may still be the largest through one of its
     * vertices. Only sizes up to 2 are known from the start, and an edge is still needed while the
     * best clique is a single vertex. */
    return task.bound > (solver->mode == CLIQUE_PER_VERTEX && !solver->graph->implicit
                             ? LESSER(2, search->best)
                             : search->best);
}

bool roots_have_task(clique_search *search)
{
    const hlg_clique *solver = search->solver;
    const global_index *unused;
    while (search->tasks.tasks.count > 0 &&
           !is_worthwhile(search, tasks_top(&search->tasks, &unused)))
        tasks_pop(&search->tasks);
    /* The last roots come first: they lie in the densest core, and their cliques prune the rest. */
    while (search->tasks.tasks.count == 0 && search->roots->count > 0 && !failed(search->context)) {
        local_index root = search->roots->vertices[--search->roots->count];
        clique_task task = task_of_root(solver, root);
        search->roots->work_share -= task.work_share;
        global_index *vertices =
            is_worthwhile(search, task) ? tasks_push(&search->tasks, task) : NULL;
        if (vertices)
            list_root(solver, root, task, vertices);
    }
    return search->tasks.tasks.count > 0 && !failed(search->context);
}

hlg_status roots_open(clique_search *search, const int64_t *pending)
{
    const hlg_clique *solver = search->solver;
    search->roots = TAKE_ZEROED(&search->memory, root_queue, 1);
    TRY(agree(search->context));
    int64_t roots = solver->graph->implicit ? 0 : solver->graph->local.rows;
    local_index *kept = pending ? TAKE(&search->memory, local_index, roots) : NULL;
    search->roots->vertices = pending ? kept : solver->oriented.roots;
    search->roots->prefix_bounds = TAKE_ZEROED(&search->memory, int32_t, roots + 1);
    if (solver->graph->implicit)
        push_symmetric_task(search, search->context->rank == 0 && !pending);
    for (int64_t i = 0; search->roots->prefix_bounds && i < roots; i++) {
        local_index root = solver->oriented.roots[i];
        if (pending && !pending[root])
            continue;
        if (kept)
            kept[search->roots->count] = root;
        clique_task task = task_of_root(solver, root);
        int32_t *bound = &search->roots->prefix_bounds[search->roots->count++];
        int64_t bytes = batch_bytes_for_task(search, task);
        bound[1] = GREATER(bound[0], task.bound);
        search->roots->work_share += task.work_share;
        search->roots->largest_batch_bytes = GREATER(search->roots->largest_batch_bytes, bytes);
    }
    search->roots->largest_batch_bytes =
        max_over_ranks(search->context, search->roots->largest_batch_bytes);
    return agree(search->context);
}

void roots_add_pending(clique_search *search, pending_work *pending)
{
    if (roots_have_task(search))
        add_pending(pending, search->roots->work_share,
                    search->roots->prefix_bounds[search->roots->count]);
    const clique_task *tasks = search->tasks.tasks.items;
    for (int64_t i = 0; i < search->tasks.tasks.count; i++)
        add_pending(pending, tasks[i].work_share, tasks[i].bound);
}
