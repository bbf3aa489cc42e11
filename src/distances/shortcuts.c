#include "distances/shortcuts.h"

enum {
    /* Room for each arc of the original. Maps use about three fifths of it, and elimination stops
     * if it runs out. */
    LINKS_PER_ARC = 5,
    JOINTS_PER_ARC = 3,
    LEAST_ROOM = 1 << 14,
};

bool shortcuts_fit(const hlg_context *context, const csr *rows, bool keeps_steps)
{
    double arcs = (double)(rows->arcs + LEAST_ROOM);
    size_t arc_bytes =
        LINKS_PER_ARC * sizeof(shortcut_link) + sizeof(path_joint) * JOINTS_PER_ARC * keeps_steps;
    double bytes = arcs * (double)arc_bytes + (double)rows->rows * (double)(sizeof(link_list) + 16);
    return LINKS_PER_ARC * arcs < UINT32_MAX && 2 * bytes <= (double)host_memory_left(context);
}

/* Counts the one-way arcs into each vertex as its room or, once `is_laid_out`, gives it their
 * links. Tails come in ascending order, so the search of a head's row goes on from where it has
 * stopped. Returns how many such arcs there are. */
static int64_t link_one_way_arcs(shortcut_graph *graph, uint32_t *passed, bool is_laid_out)
{
    const csr *rows = graph->original;
    int64_t count = 0;
    memset(passed, 0, (size_t)rows->rows * sizeof *passed);
    for (local_index tail = 0; tail < rows->rows; tail++)
        for (int64_t arc = rows->offsets[tail]; arc < rows->offsets[tail + 1]; arc++) {
            local_index head = rows->targets[arc];
            const local_index *back = rows->targets + rows->offsets[head];
            int64_t degree = degree_of(rows, head);
            while (passed[head] < degree && back[passed[head]] < tail)
                passed[head]++;
            if (passed[head] < degree && back[passed[head]] == tail) {
                passed[head]++;
                continue;
            }
            count++;
            if (is_laid_out)
                links_of(graph, head)[graph->lists[head].count++] =
                    (shortcut_link){.head = tail, .weight = INFINITY};
            else
                graph->lists[head].room++;
        }
    return count;
}

static void copy_rows(shortcut_graph *graph)
{
    const csr rows = *graph->original;
    for (local_index row = 0; row < rows.rows; row++) {
        link_list *own = &graph->lists[row];
        own->start = (uint32_t)graph->link_count;
        own->count = (uint32_t)degree_of(&rows, row);
        own->room += own->count;
        graph->link_count += own->room;
        shortcut_link *link = links_of(graph, row);
        for (int64_t arc = rows.offsets[row]; arc < rows.offsets[row + 1]; arc++)
            *link++ =
                (shortcut_link){rows.targets[arc], (uint32_t)arc, weight_at(rows.weights, arc)};
    }
}

bool shortcuts_open(pool *owner, const csr *rows, bool keeps_steps, shortcut_graph *graph)
{
    *graph = (shortcut_graph){.original = rows,
                              .vertices = rows->rows,
                              .link_room = LINKS_PER_ARC * (rows->arcs + LEAST_ROOM),
                              .joint_room = JOINTS_PER_ARC * (rows->arcs + LEAST_ROOM)};
    graph->links = TAKE(owner, shortcut_link, graph->link_room);
    graph->joints = keeps_steps ? TAKE(owner, path_joint, graph->joint_room) : NULL;
    graph->lists = TAKE_ZEROED(owner, link_list, rows->rows);
    uint32_t *passed = TAKE(owner, uint32_t, rows->rows);
    if (!passed)
        return false;
    int64_t one_way = link_one_way_arcs(graph, passed, false);
    copy_rows(graph);
    if (one_way > 0)
        link_one_way_arcs(graph, passed, true);
    pool_drop(owner, passed);
    return true;
}

void move_links(shortcut_graph *graph, local_index vertex, uint32_t count)
{
    link_list *own = &graph->lists[vertex];
    memcpy(graph->links + graph->link_count, links_of(graph, vertex),
           own->count * sizeof(shortcut_link));
    own->start = (uint32_t)graph->link_count;
    own->room = 2 * count;
    graph->link_count += own->room;
}

static const path_joint *joint_of(const shortcut_graph *graph, uint32_t path)
{
    return path < graph->original->arcs ? NULL : &graph->joints[path - graph->original->arcs];
}

static uint32_t steps_of(const shortcut_graph *graph, uint32_t path)
{
    const path_joint *joint = joint_of(graph, path);
    return joint ? joint->steps : 1;
}

bool can_join(const shortcut_graph *graph, uint32_t first, uint32_t second)
{
    return steps_of(graph, first) + steps_of(graph, second) <= MOST_STEPS;
}

uint32_t join_paths(shortcut_graph *graph, uint32_t first, uint32_t second)
{
    graph->joints[graph->joint_count] =
        (path_joint){first, second, steps_of(graph, first) + steps_of(graph, second)};
    return (uint32_t)(graph->original->arcs + graph->joint_count++);
}

/* Writes the weights of a path's steps in order, and returns how many there are. */
static int64_t list_steps(const shortcut_graph *graph, uint32_t whole, double *weights)
{
    uint32_t stack[MOST_STEPS];
    int64_t steps = 0;
    stack[0] = whole;
    for (int depth = 1; depth > 0;) {
        uint32_t path = stack[--depth];
        for (const path_joint *joint; (joint = joint_of(graph, path)); path = joint->first)
            stack[depth++] = joint->second;
        weights[steps++] = weight_at(graph->original->weights, path);
    }
    return steps;
}

void shortcuts_to_core(pool *owner, const shortcut_graph *graph, const local_index *vertices,
                       int64_t count, double margin, whole_graph *core)
{
    int64_t arcs = 0;
    int64_t steps = 0;
    for (int64_t row = 0; row < count; row++)
        for (uint32_t i = 0; i < graph->lists[vertices[row]].count; i++) {
            shortcut_link link = links_of(graph, vertices[row])[i];
            arcs += link.weight < INFINITY;
            steps += graph->joints && link.weight < INFINITY ? steps_of(graph, link.path) : 0;
        }
    if (8 * (size_t)(3 * arcs + steps + 2 * graph->vertices) > host_memory_left(owner->context) / 2)
        return;
    int64_t *step_starts = graph->joints ? TAKE_ZEROED(owner, int64_t, arcs + 1) : NULL;
    double *step_weights = TAKE(owner, double, steps);
    csr rows = {.rows = count, .columns = count, .offsets = TAKE_ZEROED(owner, int64_t, count + 1)};
    rows.targets = TAKE(owner, local_index, arcs);
    rows.weights = (weight_array){WEIGHT_F64, TAKE(owner, double, arcs)};
    local_index *numbers = TAKE(owner, local_index, graph->vertices);
    if (!numbers)
        return;

    for (local_index row = 0; row < count; row++)
        numbers[vertices[row]] = row;
    for (int64_t row = 0; row < count; rows.offsets[++row] = rows.arcs)
        for (uint32_t i = 0; i < graph->lists[vertices[row]].count; i++) {
            shortcut_link link = links_of(graph, vertices[row])[i];
            if (link.weight == INFINITY)
                continue;
            int64_t at = rows.arcs++;
            rows.targets[at] = numbers[link.head];
            set_weight(rows.weights, at, link.weight);
            if (step_starts)
                step_starts[at + 1] =
                    step_starts[at] + list_steps(graph, link.path, step_weights + step_starts[at]);
        }
    core->rows = rows;
    core->core = (core_map){numbers, step_starts, step_weights, margin};
}
