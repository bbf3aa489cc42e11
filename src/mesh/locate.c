/* Point location. The points go into a k-d tree (Bentley, 1975), and each cell queries the tree for
 * the points in its bounding box. That takes one pass over the cells, and no memory for them.
 * Newton's method then finds a point's reference coordinates in a cell. */
#include "mesh/locate.h"

#include "core/context.h"
#include "core/random.h"

enum { NEWTON_STEPS = 20, LEAF_POINTS = 8, CELLS_PER_STOP_CHECK = 1 << 10 };

/* As fractions of a cell: how far a curved cell may bulge out of the bounding box of its nodes, and
 * how far outside a distorted cell the linearised map may put a point that is inside. */
static const double MOST_BULGE = 0.1;
static const double MOST_DISTORTION = 0.75;

typedef struct box {
    double low[3], high[3];
} box;

/* Node n of the tree has the children 2n and 2n + 1, each with half of its points. boxes[n] is the
 * bounding box of those points. */
typedef struct point_tree {
    labelled_point *points;
    box *boxes;
} point_tree;

typedef struct cell_query {
    point_tree tree;
    box bounds;
    near_cell cell;
    const shape_sample *centre; /* NULL once the cell's map has been linearised there. */
    pair_visitor visit;
    void *user;
} cell_query;

static double along(vector3 place, int axis)
{
    return axis == 0 ? place.x : axis == 1 ? place.y : place.z;
}

static box box_of(vector3 place)
{
    return (box){{place.x, place.y, place.z}, {place.x, place.y, place.z}};
}

static void widen(box *bounds, vector3 place)
{
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] = LESSER(bounds->low[axis], along(place, axis));
        bounds->high[axis] = GREATER(bounds->high[axis], along(place, axis));
    }
}

static int longest_axis(const box *bounds)
{
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (bounds->high[axis] - bounds->low[axis] > bounds->high[longest] - bounds->low[longest])
            longest = axis;
    return longest;
}

static bool overlap(const box *a, const box *b)
{
    bool apart = false;
    for (int axis = 0; axis < 3; axis++)
        apart |= (a->low[axis] > b->high[axis]) | (b->low[axis] > a->high[axis]);
    return !apart;
}

/* Hoare's selection: puts the lower half along an axis first. */
static void split_at_median(labelled_point *points, int64_t count, int axis)
{
    for (int64_t first = 0, last = count - 1; first < last;) {
        int64_t drawn =
            first + (int64_t)(draw((uint64_t)first, (uint64_t)last) % (uint64_t)(last - first + 1));
        double pivot = along(points[drawn].place, axis);
        int64_t i = first;
        int64_t j = last;
        while (i <= j) {
            while (along(points[i].place, axis) < pivot)
                i++;
            while (along(points[j].place, axis) > pivot)
                j--;
            if (i <= j) {
                labelled_point swapped = points[i];
                points[i++] = points[j];
                points[j--] = swapped;
            }
        }
        first = j < count / 2 ? i : first;
        last = i > count / 2 ? j : last;
    }
}

static void build_tree(const point_tree *tree, int64_t node, int64_t first, int64_t count)
{
    box *bounds = &tree->boxes[node];
    *bounds = box_of(tree->points[first].place);
    for (int64_t i = first + 1; i < first + count; i++)
        widen(bounds, tree->points[i].place);
    if (count <= LEAF_POINTS)
        return;
    split_at_median(tree->points + first, count, longest_axis(bounds));
    build_tree(tree, 2 * node, first, count / 2);
    build_tree(tree, 2 * node + 1, first + count / 2, count - count / 2);
}

static void search_tree(cell_query *query, int64_t node, int64_t first, int64_t count)
{
    if (!overlap(&query->tree.boxes[node], &query->bounds))
        return;
    if (count > LEAF_POINTS) {
        search_tree(query, 2 * node, first, count / 2);
        search_tree(query, 2 * node + 1, first + count / 2, count - count / 2);
        return;
    }
    near_cell *cell = &query->cell;
    const element_type *type = &ELEMENT_TYPES[cell->kind];
    for (int64_t i = first; i < first + count; i++) {
        box point = box_of(query->tree.points[i].place);
        if (!overlap(&point, &query->bounds))
            continue;
        if (query->centre) {
            cell->origin = position_at_sample(type->nodes, cell->corners, query->centre);
            cell->frame =
                frame_at_sample(type->nodes, type->dimension, cell->corners, query->centre);
            query->centre = NULL;
        }
        query->visit(query->user, cell, &query->tree.points[i]);
    }
}

static void set_centre(element_kind kind, double *place)
{
    double middle = kind == ELEMENT_PYRAMID ? 0 : is_box(&ELEMENT_TYPES[kind]) ? 0.5 : 0.3;
    for (int axis = 0; axis < 3; axis++)
        place[axis] = axis >= ELEMENT_TYPES[kind].dimension ? 0
                      : axis == 2 && middle == 0            ? 0.25
                                                            : middle;
}

shape_sample sample_centre(element_kind kind)
{
    double place[3];
    set_centre(kind, place);
    return sample_shapes(kind, place);
}

static void search_cells(const hlg_mesh *mesh, cell_query *query, int64_t count, double margin)
{
    near_cell *cell = &query->cell;
    const element_type *type = &ELEMENT_TYPES[cell->kind];
    const cell_list *cells = &mesh->blocks[cell->kind].cells;
    shape_sample centre = sample_centre(cell->kind);
    margin += type->nodes > type->corners ? MOST_BULGE : 0;
    for (int64_t i = 0; i < cells->count && !failed(mesh->context); i++) {
        if (i % CELLS_PER_STOP_CHECK == 0)
            stop_if_due(mesh->context);
        cell->nodes = cells->nodes + i * cells->width;
        mesh_gather_points(mesh, cells, i, cell->corners);
        box *bounds = &query->bounds;
        *bounds = box_of(cell->corners[0]);
        for (int node = 1; node < type->nodes; node++)
            widen(bounds, cell->corners[node]);
        cell->size = bounds->high[longest_axis(bounds)] - bounds->low[longest_axis(bounds)];
        for (int axis = 0; axis < 3; axis++) {
            bounds->low[axis] -= margin * cell->size;
            bounds->high[axis] += margin * cell->size;
        }
        query->centre = &centre;
        search_tree(query, 1, 0, count);
    }
}

void visit_near_pairs(const hlg_mesh *mesh, labelled_point *points, int64_t count, double margin,
                      pair_visitor visit, void *user)
{
    pool scratch = pool_open(mesh->context);
    cell_query query = {.tree = {points, TAKE(&scratch, box, 4 * (count / LEAF_POINTS + 1))},
                        .visit = visit,
                        .user = user};
    if (query.tree.boxes && count > 0) {
        build_tree(&query.tree, 1, 0, count);
        for (query.cell.kind = 0; query.cell.kind < ELEMENT_KINDS; query.cell.kind++)
            if (ELEMENT_TYPES[query.cell.kind].dimension == mesh->dimension)
                search_cells(mesh, &query, count, margin);
    }
    pool_close(&scratch);
}

/* Inverts the cell's map by Newton's method. A point off a line or a surface is
 * projected onto it. */
static void invert_map(element_kind kind, const vector3 *corners, vector3 point, double *place)
{
    const element_type *type = &ELEMENT_TYPES[kind];
    set_centre(kind, place);
    for (int step = 0; step < NEWTON_STEPS; step++) {
        shape_sample sample = sample_shapes(kind, place);
        vector3 gap = plus_scaled(point, position_at_sample(type->nodes, corners, &sample), -1);
        local_frame frame = frame_at_sample(type->nodes, type->dimension, corners, &sample);
        double moved = 0;
        for (int axis = 0; axis < LESSER(type->dimension, 3); axis++) {
            place[axis] += dot(frame.duals[axis], gap);
            moved += fabs(dot(frame.duals[axis], gap));
        }
        if (!(moved > 1e-13))
            break;
    }
}

/* Sets weights[nodes] to the shape functions at a place in the reference cell, and returns the
 * distance from that place's position to the point. */
static double interpolate_at(element_kind kind, const vector3 *corners, const double *place,
                             vector3 point, double *weights)
{
    int nodes = ELEMENT_TYPES[kind].nodes;
    shape_sample sample = sample_shapes(kind, place);
    vector3 gap = plus_scaled(point, position_at_sample(nodes, corners, &sample), -1);
    memcpy(weights, sample.values, (size_t)nodes * sizeof *weights);
    return sqrt(dot(gap, gap));
}

bool cell_holds(const near_cell *cell, vector3 point, double *weights)
{
    const element_type *type = &ELEMENT_TYPES[cell->kind];
    double place[3];
    set_centre(cell->kind, place);
    for (int axis = 0; axis < LESSER(type->dimension, 3); axis++)
        place[axis] += dot(cell->frame.duals[axis], plus_scaled(point, cell->origin, -1));
    if (type->nodes > type->dimension + 1 && distance_outside(cell->kind, place) < MOST_DISTORTION)
        invert_map(cell->kind, cell->corners, point, place);
    return distance_outside(cell->kind, place) <= EDGE_TOLERANCE &&
           interpolate_at(cell->kind, cell->corners, place, point, weights) <=
               EDGE_TOLERANCE * cell->size;
}

double nearest_in_cell(element_kind kind, const vector3 *corners, vector3 point, double *weights)
{
    const element_type *type = &ELEMENT_TYPES[kind];
    double place[3];
    invert_map(kind, corners, point, place);
    if (type->dimension == 1)
        place[0] = fmin(fmax(place[0], 0), 1);
    if (isfinite(place[0] + place[1] + place[2]) && distance_outside(kind, place) <= 0)
        return interpolate_at(kind, corners, place, point, weights);

    double least = INFINITY;
    for (const element_face *face = type->faces; face->kind != ELEMENT_POINT; face++) {
        int nodes = ELEMENT_TYPES[face->kind].nodes;
        vector3 face_corners[MOST_NODES] = {{0}};
        double face_weights[MOST_NODES] = {0};
        for (int node = 0; node < nodes; node++)
            face_corners[node] = corners[face->nodes[node]];
        double distance = nearest_in_cell(face->kind, face_corners, point, face_weights);
        if (!(distance < least))
            continue;
        least = distance;
        memset(weights, 0, (size_t)type->nodes * sizeof *weights);
        for (int node = 0; node < nodes; node++)
            weights[face->nodes[node]] = face_weights[node];
    }
    return least;
}
