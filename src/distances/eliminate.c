/* Vertex elimination, as in the preparation of a contraction hierarchy (Geisberger and others,
 * 2008), but only for as long as it is cheap. A vertex v that is neither a source nor a target is
 * removed, and each path u -> v -> w becomes a shortcut u -> w, unless v's neighbours have a
 * shorter way among themselves. Vertices of low degree go first, and one stays if its shortcuts
 * would much outnumber its edges. A few percent of a road map are left.
 *
 * Whole weights add up exactly in any order. Others do not, and yet a distance must have the bits
 * that sssp gives it. So a shortcut then keeps the weights of its steps, which the search adds one
 * by one. A path is dropped only for one that is shorter by more than all rounding, and a vertex
 * stays if it would take two nearly equal paths between the same ends. */
#include "distances/eliminate.h"

#include "core/number.h"
#include "distances/shortcuts.h"

enum {
    MOST_DEGREE = 16, /* Of a vertex that is eliminated. The work grows with its cube. */
    /* Lists are searched from end to end, so the neighbours of a vertex with more links stay. */
    MOST_NEIGHBOUR_DEGREE = 128,
    SPARE_EDGES = 4, /* An elimination may add so many edges more than it removes. */
};

/* A vertex and the arcs among its neighbours, which are numbered from 0. */
typedef struct star {
    int degree;
    shortcut_link links[MOST_DEGREE];
    uint32_t between[MOST_DEGREE][MOST_DEGREE]; /* The arc from one to another, or NO_ARC. */
    /* The weights of that arc and of the path through the centre, and the lesser of them. */
    double direct[MOST_DEGREE][MOST_DEGREE], through[MOST_DEGREE][MOST_DEGREE];
    double least[MOST_DEGREE][MOST_DEGREE];
} star;

typedef struct elimination {
    shortcut_graph graph;
    double margin;
    uint8_t *places;   /* One more than a vertex's number in the present star, or 0. */
    uint8_t *is_tried; /* The vertex had to stay, and has lost no neighbour since. */
    star around;
} elimination;

/* Returns false if the vertex has a neighbour with too many links. */
static bool gather_star(elimination *job, local_index centre)
{
    const shortcut_graph *graph = &job->graph;
    star *around = &job->around;
    int degree = around->degree = (int)graph->lists[centre].count;
    for (int i = 0; i < degree; i++) {
        around->links[i] = links_of(graph, centre)[i];
        if (graph->lists[around->links[i].head].count > MOST_NEIGHBOUR_DEGREE)
            return false;
    }
    for (int i = 0; i < degree; i++)
        job->places[around->links[i].head] = (uint8_t)(i + 1);
    for (int i = 0; i < degree; i++) {
        local_index neighbour = around->links[i].head;
        const shortcut_link *links = links_of(graph, neighbour);
        uint32_t found[MOST_DEGREE + 1];
        memset(found, 0xff, sizeof found);
        for (uint32_t at = 0; at < graph->lists[neighbour].count; at++)
            found[job->places[links[at].head]] = links[at].arc;
        double inward = graph->weights[twin_of(around->links[i].arc)];
        for (int j = 0; j < degree; j++) {
            uint32_t arc = around->between[i][j] = found[j + 1];
            around->direct[i][j] = arc == NO_ARC ? INFINITY : graph->weights[arc];
            around->through[i][j] =
                i == j ? INFINITY : inward + graph->weights[around->links[j].arc];
            around->least[i][j] = LESSER(around->direct[i][j], around->through[i][j]);
        }
    }
    for (int i = 0; i < degree; i++)
        job->places[around->links[i].head] = 0;
    return true;
}

/* Makes the weights of the paths that are not needed infinite. Returns false if two nearly equal
 * paths, or too long a one, would have to be kept. */
static bool drop_longer_paths(elimination *job)
{
    star *around = &job->around;
    int degree = around->degree;
    for (int i = 0; i < degree; i++)
        for (int j = 0; j < degree; j++) {
            double least = around->least[i][j];
            for (int via = 0; via < degree && i != j; via++)
                least = LESSER(least, around->least[i][via] + around->least[via][j]);
            double *direct = &around->direct[i][j];
            double *through = &around->through[i][j];
            *direct = *direct > least + job->margin ? INFINITY : *direct;
            *through = *through > least + job->margin ? INFINITY : *through;
            if (*through == INFINITY)
                continue;
            if (job->margin == 0 && *direct < INFINITY)
                *through = INFINITY;
            else if (*direct < INFINITY ||
                     !can_join(&job->graph, twin_of(around->links[i].arc), around->links[j].arc))
                return false;
        }
    return true;
}

static bool are_joined(const star *around, int i, int j)
{
    return LESSER(LESSER(around->direct[i][j], around->through[i][j]),
                  LESSER(around->direct[j][i], around->through[j][i])) < INFINITY;
}

static int count_added_edges(const star *around)
{
    int added = -around->degree;
    for (int i = 0; i < around->degree; i++)
        for (int j = 0; j < i; j++)
            added += are_joined(around, i, j) - (around->between[i][j] != NO_ARC);
    return added;
}

static void set_arc(elimination *job, uint32_t arc, int from, int to)
{
    const star *around = &job->around;
    if (around->through[from][to] < INFINITY)
        join_arcs(&job->graph, arc, twin_of(around->links[from].arc), around->links[to].arc);
    else
        job->graph.weights[arc] = around->direct[from][to];
}

static void replace_by_shortcuts(elimination *job, local_index centre)
{
    shortcut_graph *graph = &job->graph;
    const star *around = &job->around;
    graph->lists[centre].count = 0;
    for (int i = 0; i < around->degree; i++) {
        remove_link(graph, around->links[i].head, centre);
        job->is_tried[around->links[i].head] = false;
    }
    for (int i = 0; i < around->degree; i++)
        for (int j = 0; j < i; j++) {
            local_index tail = around->links[i].head;
            local_index head = around->links[j].head;
            uint32_t arc = around->between[i][j];
            if (are_joined(around, i, j)) {
                arc = arc == NO_ARC ? add_edge(graph, tail, head) : arc;
                set_arc(job, arc, i, j);
                set_arc(job, twin_of(arc), j, i);
            } else if (arc != NO_ARC) {
                remove_link(graph, tail, head);
                remove_link(graph, head, tail);
            }
        }
}

static bool try_to_eliminate(elimination *job, local_index vertex)
{
    job->is_tried[vertex] = true;
    if (!has_room_for_shortcuts(&job->graph, MOST_DEGREE, MOST_NEIGHBOUR_DEGREE) ||
        !gather_star(job, vertex) || !drop_longer_paths(job) ||
        count_added_edges(&job->around) > SPARE_EDGES)
        return false;
    replace_by_shortcuts(job, vertex);
    return true;
}

/* Returns how many of the vertices are left, and lists them in `left`. */
static int64_t eliminate_by_degree(elimination *job, const uint8_t *is_terminal, local_index *left)
{
    int64_t count = job->graph.vertices;
    for (local_index vertex = 0; vertex < count; vertex++)
        left[vertex] = vertex;
    /* A degree is tried again for as long as that removes a sixteenth of the vertices. */
    for (uint32_t degree = 2; degree <= MOST_DEGREE;) {
        int64_t kept = 0;
        for (int64_t i = 0; i < count; i++) {
            local_index vertex = left[kept] = left[i];
            kept += job->graph.lists[vertex].count > degree || job->is_tried[vertex] ||
                    is_terminal[vertex] || !try_to_eliminate(job, vertex);
        }
        degree += 16 * (count - kept) <= count;
        count = kept;
    }
    return count;
}

/* Returns how much shorter a path must be to stay shorter however its weights are rounded. No
 * distance exceeds the sum of each row's heaviest arc, and no path that is compared has more than
 * 4 MOST_STEPS steps. Each step is off by at most 2^-53 of a sum of five such distances. */
static double rounding_margin(const csr *rows)
{
    double longest = 0;
    bool fractional = false;
    for (int64_t row = 0; row < rows->rows; row++) {
        double heaviest = 0;
        for (int64_t arc = rows->offsets[row]; arc < rows->offsets[row + 1]; arc++) {
            double weight = weight_at(rows->weights, arc);
            heaviest = GREATER(heaviest, weight);
            fractional |= rows->weights.kind == WEIGHT_F64 && is_fractional(weight);
        }
        longest += heaviest;
    }
    if (!fractional && 4 * longest < LARGEST_EXACT_INTEGER)
        return 0;
    return GREATER(64 * MOST_STEPS * 0x1p-53 * longest, 1e-300);
}

void eliminate_vertices(pool *owner, whole_graph *graph, const uint8_t *is_terminal)
{
    const csr *rows = &graph->rows;
    elimination job = {.margin = rounding_margin(rows)};
    if (!shortcuts_fit(owner->context, rows, job.margin > 0))
        return;
    pool scratch = pool_open(owner->context);
    local_index *left = TAKE(&scratch, local_index, rows->rows);
    job.places = TAKE_ZEROED(&scratch, uint8_t, rows->rows);
    job.is_tried = TAKE_ZEROED(&scratch, uint8_t, rows->rows);
    if (shortcuts_open(&scratch, rows, job.margin > 0, &job.graph)) {
        int64_t count = eliminate_by_degree(&job, is_terminal, left);
        if (2 * count < rows->rows)
            shortcuts_to_core(owner, &job.graph, left, count, job.margin, graph);
    }
    pool_close(&scratch);
}
