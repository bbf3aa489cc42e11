#include "distances/shortcuts.h"

enum {
    /* Room for each arc of the original. Maps use about two thirds of it, and elimination stops if
     * it runs out. */
    ARCS_PER_ARC = 3,
    LINKS_PER_ARC = 5,
    LEAST_ROOM = 1 << 14,
};

bool shortcuts_fit(const hlg_context *context, const csr *rows, bool keeps_steps)
{
    double arcs = (double)(rows->arcs + LEAST_ROOM);
    size_t arc_bytes = sizeof(double) + keeps_steps * (sizeof(uint32_t) + sizeof(path_joint));
    double bytes =
        arcs * (double)(LINKS_PER_ARC * sizeof(shortcut_link) + ARCS_PER_ARC * arc_bytes) +
        (double)rows->rows * (double)(sizeof(link_list) + 16);
    return LINKS_PER_ARC * arcs < NO_ARC && 2 * bytes <= (double)host_memory_left(context);
}

static int64_t find_arc(const csr *rows, local_index tail, local_index head)
{
    int64_t at = rows->offsets[tail] +
                 indices_below(rows->targets + rows->offsets[tail], degree_of(rows, tail), head);
    return at < rows->offsets[tail + 1] && rows->targets[at] == head ? at : -1;
}

/* Lets `arc` be the original's arc at `place`, or none if that is negative. */
static void copy_arc(shortcut_graph *graph, uint32_t arc, int64_t place)
{
    graph->weights[arc] = place < 0 ? INFINITY : weight_at(graph->original->weights, place);
    if (graph->paths)
        graph->paths[arc] = (uint32_t)place;
}

/* Gives each vertex room for its arcs, and for the twins of the one-way arcs into it. */
static void lay_out_lists(shortcut_graph *graph)
{
    const csr *rows = graph->original;
    for (local_index row = 0; row < rows->rows; row++)
        for (int64_t at = rows->offsets[row]; at < rows->offsets[row + 1]; at++)
            graph->lists[rows->targets[at]].room += find_arc(rows, rows->targets[at], row) < 0;
    for (local_index row = 0; row < rows->rows; row++) {
        link_list *own = &graph->lists[row];
        own->start = (uint32_t)graph->link_count;
        own->room += (uint32_t)degree_of(rows, row);
        graph->link_count += own->room;
    }
}

bool shortcuts_open(pool *owner, const csr *rows, bool keeps_steps, shortcut_graph *graph)
{
    *graph = (shortcut_graph){.original = rows,
                              .vertices = rows->rows,
                              .link_room = LINKS_PER_ARC * (rows->arcs + LEAST_ROOM),
                              .arc_room = ARCS_PER_ARC * (rows->arcs + LEAST_ROOM)};
    graph->links = TAKE(owner, shortcut_link, graph->link_room);
    graph->weights = TAKE(owner, double, graph->arc_room);
    if (keeps_steps) {
        graph->paths = TAKE(owner, uint32_t, graph->arc_room);
        graph->joints = TAKE(owner, path_joint, graph->arc_room);
    }
    graph->lists = TAKE_ZEROED(owner, link_list, rows->rows);
    if (!graph->lists)
        return false;
    lay_out_lists(graph);
    for (local_index row = 0; row < rows->rows; row++)
        for (int64_t at = rows->offsets[row]; at < rows->offsets[row + 1]; at++) {
            local_index head = rows->targets[at];
            int64_t back = find_arc(rows, head, row);
            if (back >= 0 && head < row)
                continue;
            uint32_t arc = add_edge(graph, row, head);
            copy_arc(graph, arc, at);
            copy_arc(graph, twin_of(arc), back);
        }
    return true;
}

static void add_link(shortcut_graph *graph, local_index tail, shortcut_link link)
{
    link_list *own = &graph->lists[tail];
    if (own->count == own->room) {
        memcpy(graph->links + graph->link_count, links_of(graph, tail), own->count * sizeof link);
        own->start = (uint32_t)graph->link_count;
        own->room = 2 * own->room + 1;
        graph->link_count += own->room;
    }
    links_of(graph, tail)[own->count++] = link;
}

uint32_t add_edge(shortcut_graph *graph, local_index tail, local_index head)
{
    uint32_t arc = (uint32_t)graph->arc_count;
    graph->arc_count += 2;
    add_link(graph, tail, (shortcut_link){head, arc});
    add_link(graph, head, (shortcut_link){tail, twin_of(arc)});
    return arc;
}

void remove_link(shortcut_graph *graph, local_index tail, local_index head)
{
    shortcut_link *link = links_of(graph, tail);
    while (link->head != head)
        link++;
    *link = links_of(graph, tail)[--graph->lists[tail].count];
}

static const path_joint *joint_of(const shortcut_graph *graph, uint32_t path)
{
    return path < graph->original->arcs ? NULL : &graph->joints[path - graph->original->arcs];
}

static uint32_t steps_of(const shortcut_graph *graph, uint32_t arc)
{
    const path_joint *joint = joint_of(graph, graph->paths[arc]);
    return joint ? joint->steps : 1;
}

bool can_join(const shortcut_graph *graph, uint32_t first, uint32_t second)
{
    return !graph->paths || steps_of(graph, first) + steps_of(graph, second) <= MOST_STEPS;
}

void join_arcs(shortcut_graph *graph, uint32_t arc, uint32_t first, uint32_t second)
{
    graph->weights[arc] = graph->weights[first] + graph->weights[second];
    if (!graph->paths)
        return;
    graph->joints[graph->joint_count] =
        (path_joint){graph->paths[first], graph->paths[second],
                     steps_of(graph, first) + steps_of(graph, second)};
    graph->paths[arc] = (uint32_t)(graph->original->arcs + graph->joint_count++);
}

/* Writes the weights of an arc's steps in order, and returns how many there are. */
static int64_t list_steps(const shortcut_graph *graph, uint32_t arc, double *weights)
{
    uint32_t stack[MOST_STEPS];
    int64_t steps = 0;
    stack[0] = graph->paths[arc];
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
            uint32_t arc = links_of(graph, vertices[row])[i].arc;
            arcs += graph->weights[arc] < INFINITY;
            steps += graph->paths && graph->weights[arc] < INFINITY ? steps_of(graph, arc) : 0;
        }
    if (8 * (size_t)(3 * arcs + steps + 2 * graph->vertices) > host_memory_left(owner->context) / 2)
        return;
    int64_t *step_starts = graph->paths ? TAKE_ZEROED(owner, int64_t, arcs + 1) : NULL;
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
            if (graph->weights[link.arc] == INFINITY)
                continue;
            int64_t at = rows.arcs++;
            rows.targets[at] = numbers[link.head];
            set_weight(rows.weights, at, graph->weights[link.arc]);
            if (step_starts)
                step_starts[at + 1] =
                    step_starts[at] + list_steps(graph, link.arc, step_weights + step_starts[at]);
        }
    core->rows = rows;
    core->core = (core_map){numbers, step_starts, step_weights, margin};
}
