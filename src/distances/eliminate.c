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
    SPARE_EDGES = 4,     /* An elimination may add so many edges more than it removes. */
    VERTICES_AHEAD = 16, /* Whose links are being prefetched. */
    LINKS_PER_LINE = 64 / sizeof(shortcut_link),
};

/* A vertex's place in the star that is being eliminated. The centre's neighbours count from 0. */
enum { CENTRE = MOST_DEGREE, OUTSIDE, PLACES };

/* The arcs from each neighbour to each place. Those that do not exist have an infinite weight. */
typedef struct star_arcs {
    double weights[MOST_DEGREE][PLACES];
    uint32_t paths[MOST_DEGREE][PLACES];
} star_arcs;

typedef struct elimination {
    shortcut_graph graph;
    double margin;
    uint8_t *places;
    uint8_t *is_tried; /* The vertex had to stay, and has lost no neighbour since. */
    shortcut_link spokes[MOST_DEGREE]; /* The centre's links. */
    star_arcs before, after;
} elimination;

/* Stars are small, so mispredicted branches would take most of the time. Links are therefore always
 * stored, and then counted or not. `width` is a constant that is no less than the degree, and the
 * columns between the two are computed but never read. */

/* Moves the links within the star from the neighbours' lists to `before`. Returns their number. */
ALWAYS_INLINE int unlink_star(elimination *job, int degree, int width)
{
    const uint8_t *places = job->places;
    int removed = 0;
    for (int i = 0; i < degree; i++) {
        for (int j = 0; j < width; j++)
            job->before.weights[i][j] = INFINITY;
        link_list *own = &job->graph.lists[job->spokes[i].head];
        shortcut_link *links = links_of(&job->graph, job->spokes[i].head);
        uint32_t count = own->count, kept = 0;
        for (uint32_t at = 0; at < count; at++) {
            unsigned place = places[links[at].head];
            job->before.weights[i][place] = links[at].weight;
            job->before.paths[i][place] = links[at].path;
            links[kept] = links[at];
            kept += place == OUTSIDE;
        }
        own->count = kept;
        removed += (int)(count - kept);
    }
    return removed;
}

/* Links each two neighbours between which `arcs` lead either way. Returns the number of links. */
ALWAYS_INLINE int link_star(elimination *job, int degree, const star_arcs *arcs)
{
    int added = 0;
    for (int i = 0; i < degree; i++) {
        link_list *own = &job->graph.lists[job->spokes[i].head];
        uint32_t most = own->count + (uint32_t)degree - 1;
        if (most > own->room)
            move_links(&job->graph, job->spokes[i].head, most);
        shortcut_link *links = links_of(&job->graph, job->spokes[i].head) + own->count;
        int count = 0;
        for (int other = 0; other < degree - 1; other++) {
            int j = other + (other >= i);
            double weight = arcs->weights[i][j];
            links[count] = (shortcut_link){job->spokes[j].head, arcs->paths[i][j], weight};
            count += LESSER(weight, arcs->weights[j][i]) < INFINITY;
        }
        own->count += (uint32_t)count;
        added += count;
    }
    return added;
}

/* Gives `after` the lesser of the direct weight and that through the centre, unless a way over
 * another neighbour is shorter. */
ALWAYS_INLINE void weigh_shortcuts(elimination *job, int degree, int width)
{
    double outward[MOST_DEGREE], least[MOST_DEGREE][MOST_DEGREE];
    for (int j = 0; j < width; j++)
        outward[j] = job->spokes[j].weight;
    for (int i = 0; i < degree; i++) {
        const double *direct = job->before.weights[i];
        for (int j = 0; j < width; j++)
            least[i][j] = LESSER(direct[j], direct[CENTRE] + outward[j]);
    }
    for (int i = 0; i < degree; i++) {
        double detour[MOST_DEGREE];
        for (int j = 0; j < width; j++)
            detour[j] = least[i][j];
        for (int via = 0; via < degree; via++) {
#pragma omp simd
            for (int j = 0; j < width; j++)
                detour[j] = LESSER(detour[j], least[i][via] + least[via][j]);
        }
#pragma omp simd
        for (int j = 0; j < width; j++) {
            double penalty = least[i][j] > detour[j] + job->margin ? INFINITY : 0.0;
            job->after.weights[i][j] = least[i][j] + penalty;
        }
    }
}

/* Gives `after` its paths. Returns false if two are nearly equal, or if one would be too long. */
static bool trace_shortcuts(elimination *job, int degree)
{
    for (int i = 0; i < degree; i++)
        for (int j = 0; j < degree; j++) {
            if (i == j || job->after.weights[i][j] == INFINITY)
                continue;
            double direct = job->before.weights[i][j];
            double through = job->before.weights[i][CENTRE] + job->spokes[j].weight;
            uint32_t inward = job->before.paths[i][CENTRE], outward = job->spokes[j].path;
            if (through > direct + job->margin)
                job->after.paths[i][j] = job->before.paths[i][j];
            else if (direct > through + job->margin && can_join(&job->graph, inward, outward))
                job->after.paths[i][j] = join_paths(&job->graph, inward, outward);
            else
                return false;
        }
    return true;
}

/* Links the star as it was, in place of the shortcuts. `counts` are those of unlinked lists. */
static void restore_star(elimination *job, local_index centre, int degree, const uint32_t *counts)
{
    for (int i = 0; i < degree; i++) {
        local_index neighbour = job->spokes[i].head;
        links_of(&job->graph, neighbour)[counts[i]] =
            (shortcut_link){centre, job->before.paths[i][CENTRE], job->before.weights[i][CENTRE]};
        job->graph.lists[neighbour].count = counts[i] + 1;
    }
    link_star(job, degree, &job->before);
}

/* Nearly all tries succeed, so the star is taken apart at once, and restored if it must stay. */
ALWAYS_INLINE bool try_star(elimination *job, local_index centre, int degree, int width)
{
    shortcut_graph *graph = &job->graph;
    for (int i = 0; i < degree; i++) {
        job->spokes[i] = links_of(graph, centre)[i];
        /* A neighbour tends to have a few more links than the centre. */
        for (int at = 0; at <= width + width / 3; at += LINKS_PER_LINE)
            __builtin_prefetch(links_of(graph, job->spokes[i].head) + at);
        if (graph->lists[job->spokes[i].head].count > MOST_NEIGHBOUR_DEGREE)
            return false;
    }
    job->places[centre] = CENTRE;
    for (int i = 0; i < degree; i++)
        job->places[job->spokes[i].head] = (uint8_t)i;
    int removed = degree + unlink_star(job, degree, width);
    uint32_t counts[MOST_DEGREE];
    job->places[centre] = OUTSIDE;
    for (int i = 0; i < degree; i++) {
        job->places[job->spokes[i].head] = OUTSIDE;
        counts[i] = graph->lists[job->spokes[i].head].count;
    }

    int64_t joints = graph->joint_count;
    weigh_shortcuts(job, degree, width);
    if ((graph->joints && !trace_shortcuts(job, degree)) ||
        link_star(job, degree, &job->after) > removed + 2 * SPARE_EDGES) {
        graph->joint_count = joints;
        restore_star(job, centre, degree, counts);
        return false;
    }
    for (int i = 0; i < degree; i++)
        job->is_tried[job->spokes[i].head] = false;
    return true;
}

static bool try_to_eliminate(elimination *job, local_index vertex)
{
    job->is_tried[vertex] = true;
    if (!has_room_for_shortcuts(&job->graph, MOST_DEGREE, MOST_NEIGHBOUR_DEGREE))
        return false;
    int degree = (int)job->graph.lists[vertex].count;
    switch (degree) {
    case 1:
        return try_star(job, vertex, 1, 1);
    case 2:
        return try_star(job, vertex, 2, 2);
    case 3:
        return try_star(job, vertex, 3, 3);
    case 4:
        return try_star(job, vertex, 4, 4);
    default:
        return degree <= 8 ? try_star(job, vertex, degree, 8)
                           : try_star(job, vertex, degree, MOST_DEGREE);
    }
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
            __builtin_prefetch(links_of(&job->graph, left[LESSER(i + VERTICES_AHEAD, count - 1)]));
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
    job.places = TAKE(&scratch, uint8_t, rows->rows);
    job.is_tried = TAKE_ZEROED(&scratch, uint8_t, rows->rows);
    if (shortcuts_open(&scratch, rows, job.margin > 0, &job.graph)) {
        memset(job.places, OUTSIDE, (size_t)rows->rows);
        int64_t count = eliminate_by_degree(&job, is_terminal, left);
        if (2 * count < rows->rows)
            shortcuts_to_core(owner, &job.graph, left, count, job.margin, graph);
    }
    pool_close(&scratch);
}
