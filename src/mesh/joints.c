/* Finds parts of a mesh that meet or overlap without sharing nodes, so that no heat would cross or
 * some would be counted twice.
 *
 * Two tests search for points that lie in a cell to which they do not belong. The first tries the
 * vertices on the boundary, and the centres of some cells. The second is for a curved surface that
 * two parts approximate by different facets, which leaves a gap between them. It estimates that gap
 * from the angles between facets, and refuses a vertex that is within the gap of a cell of another
 * connected piece. */
#include "mesh/locate.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/sort.h"
#include "mesh/boundary.h"
#include "mesh/joints.h"
#include "mesh/pieces.h"

/* A region that is meshed twice may have no boundary, so one cell in this many is tried too. */
enum { CELLS_PER_SAMPLE = 32 };
/* In radians. Facets that meet at a greater angle form an edge, not a curved surface. */
static const double SHARPEST_BEND = 0.75;
/* Facets of size h that meet at an angle a lie up to h a / 8 off a circle, and twice that off a
 * sphere. */
static const double GAP_PER_BEND = 0.25;

typedef struct joint_check {
    const hlg_mesh *mesh;
    pool memory;
    int64_t *on_boundary; /* [columns] not 0 for the cells' corners on the boundary. */
    int64_t *pieces;      /* [columns] a label for each connected piece. */
    double *bends;        /* [columns] the angle between the facets that meet there. */
    struct box {
        vector3 low, high;
    } * boxes;   /* [ranks] the bounding box of each rank's vertices and ghosts. */
    list points; /* Of labelled_point: the points of all ranks that may lie in this rank's cells. */
} joint_check;

static void toggle_words(void *words, void *records, int64_t count)
{
    for (const key_value *record = records; count-- > 0; record++)
        ((int64_t *)words)[record->key] ^= record->value;
}

/* Collective. Whether the mesh has cells of several kinds. */
static bool mixes_kinds(const hlg_mesh *mesh)
{
    uint64_t kinds = 0;
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        if (ELEMENT_TYPES[kind].dimension == mesh->dimension && mesh->blocks[kind].cells.count > 0)
            kinds |= UINT64_C(1) << kind;
    all_reduce(mesh->context, &kinds, 1, AS_UINT64, REDUCE_OR);
    return (kinds & (kinds - 1)) != 0;
}

/* Collective. Each face of each cell XORs a hash of its corners into the word of each of those
 * corners. An inner face does so twice, so words[columns] ends as 0 except on the boundary.
 *
 * Cells of different kinds may share a face's corners but not its other nodes, as hexahedra of 20
 * and 27 nodes would. In a mixed mesh all nodes therefore count as corners. */
static hlg_status mark_boundary(const hlg_mesh *mesh, int64_t *words, pool *scratch)
{
    uint64_t *hashes = TAKE(scratch, uint64_t, mesh_columns(mesh));
    TRY(agree(mesh->context));
    bool is_mixed = mixes_kinds(mesh);
    for (local_index vertex = 0; vertex < mesh_columns(mesh); vertex++)
        hashes[vertex] = draw(0, (uint64_t)mesh_global_index(mesh, vertex));
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const element_type *type = &ELEMENT_TYPES[kind];
        const cell_list *cells = &mesh->blocks[kind].cells;
        for (int64_t cell = 0; type->dimension == mesh->dimension && cell < cells->count; cell++) {
            const local_index *nodes = cells->nodes + cell * cells->width;
            for (const element_face *face = type->faces; face->kind != ELEMENT_POINT; face++) {
                const element_type *facet = &ELEMENT_TYPES[face->kind];
                int corners = is_mixed ? facet->nodes : facet->corners;
                uint64_t sum = 0;
                for (int corner = 0; corner < corners; corner++)
                    sum += hashes[nodes[face->nodes[corner]]];
                for (int corner = 0; corner < corners; corner++)
                    words[nodes[face->nodes[corner]]] ^= (int64_t)mix(sum);
            }
        }
    }
    pool_drop(scratch, hashes);
    return attribute_combine_ghosts(&mesh->layout, toggle_words, words);
}

static void keep_points(void *user, void *records, int64_t count)
{
    joint_check *check = user;
    list_append(&check->memory, &check->points, records, count, sizeof(labelled_point));
}

/* Collective. */
static hlg_status gather_boxes(joint_check *check)
{
    const hlg_mesh *mesh = check->mesh;
    hlg_context *context = mesh->context;
    check->boxes = TAKE(&check->memory, struct box, context->ranks);
    TRY(agree(context));
    vector3 low = {INFINITY, INFINITY, INFINITY};
    vector3 high = scaled(low, -1);
    for (const vector3 *at = mesh->points; at < mesh->points + mesh_columns(mesh); at++) {
        low = vector_of(LESSER(low.x, at->x), LESSER(low.y, at->y), LESSER(low.z, at->z));
        high = vector_of(GREATER(high.x, at->x), GREATER(high.y, at->y), GREATER(high.z, at->z));
    }
    check->boxes[context->rank] = (struct box){low, high};
    all_gather(context, check->boxes, sizeof *check->boxes);
    return HLG_OK;
}

/* Sends a point to the ranks whose boxes, widened by `margin` times their diagonals, hold it. */
static void post_point(const joint_check *check, record_exchange *exchange, labelled_point point,
                       double margin)
{
    for (int rank = 0; rank < check->mesh->context->ranks; rank++) {
        vector3 above = plus_scaled(point.place, check->boxes[rank].low, -1);
        vector3 below = plus_scaled(check->boxes[rank].high, point.place, -1);
        vector3 diagonal = plus_scaled(above, below, 1);
        double inside =
            fmin(fmin(fmin(above.x, below.x), fmin(above.y, below.y)), fmin(above.z, below.z));
        if (isfinite(inside) && inside >= -margin * sqrt(dot(diagonal, diagonal)))
            *(labelled_point *)record_exchange_post(exchange, rank) = point;
    }
}

/* A hash of a cell's nodes, by which the cell recognises its own centre. It is negative, unlike the
 * label of a vertex. */
static int64_t cell_label(const hlg_mesh *mesh, const local_index *nodes, int count)
{
    uint64_t sum = 0;
    for (int node = 0; node < count; node++)
        sum += draw(0, (uint64_t)mesh_global_index(mesh, nodes[node]));
    return (int64_t)sum | INT64_MIN;
}

/* Sends the centres of one cell in CELLS_PER_SAMPLE, and of every second cell with a face on the
 * boundary. The latter reveal an inclusion that was meshed without cutting a hole for it. */
static void post_centres(const joint_check *check, record_exchange *exchange, element_kind kind)
{
    const hlg_mesh *mesh = check->mesh;
    const cell_list *cells = &mesh->blocks[kind].cells;
    shape_sample centre = sample_centre(kind);
    for (int64_t cell = 0; cell < cells->count; cell++) {
        const local_index *nodes = cells->nodes + cell * cells->width;
        int outer_corners = 0;
        for (int node = 0; node < ELEMENT_TYPES[kind].corners; node++)
            outer_corners += check->on_boundary[nodes[node]] != 0;
        if (cell % CELLS_PER_SAMPLE != 0 && (outer_corners < mesh->dimension || cell % 2 != 0))
            continue;
        vector3 corners[MOST_NODES];
        mesh_gather_points(mesh, cells, cell, corners);
        post_point(check, exchange,
                   (labelled_point){position_at_sample(cells->width, corners, &centre),
                                    cell_label(mesh, nodes, cells->width)},
                   0);
    }
}

static void refuse_joint(const hlg_mesh *mesh, vector3 place)
{
    fail(mesh->context, HLG_BAD_INPUT,
         "parts of the mesh touch or overlap at (%g, %g, %g) without sharing nodes, so no heat "
         "would cross there; in Gmsh, "
         "join them with Coherence or BooleanFragments, or pass --allow-unjoined if the gap is "
         "meant",
         place.x, place.y, place.z);
}

static void refuse_if_inside(void *user, const near_cell *cell, const labelled_point *point)
{
    const hlg_mesh *mesh = ((const joint_check *)user)->mesh;
    int nodes = ELEMENT_TYPES[cell->kind].nodes;
    for (int node = 0; node < nodes; node++)
        if (cell->corners[node].x == point->place.x &&
            mesh_global_index(mesh, cell->nodes[node]) == point->label)
            return;
    double weights[MOST_NODES];
    if (!cell_holds(cell, point->place, weights))
        return;
    if (point->label >= 0)
        refuse_joint(mesh, point->place);
    else if (point->label != cell_label(mesh, cell->nodes, nodes))
        fail(mesh->context, HLG_BAD_INPUT,
             "cells overlap at (%g, %g, %g); in Gmsh, cut the hole for an inclusion, or let "
             "BooleanFragments do so; or pass --allow-unjoined if the overlap is meant",
             point->place.x, point->place.y, point->place.z);
}

/* Collective. */
static hlg_status find_overlaps(joint_check *check)
{
    const hlg_mesh *mesh = check->mesh;
    record_exchange exchange;
    TRY(record_exchange_open(mesh->context, &exchange, sizeof(labelled_point), keep_points, check));
    for (local_index vertex = 0; vertex < mesh->layout.halo.owned; vertex++)
        if (check->on_boundary[vertex])
            post_point(check, &exchange,
                       (labelled_point){mesh->points[vertex], mesh_global_index(mesh, vertex)},
                       EDGE_TOLERANCE);
    for (element_kind kind = 0; kind < ELEMENT_KINDS; kind++)
        if (ELEMENT_TYPES[kind].dimension == mesh->dimension)
            post_centres(check, &exchange, kind);
    TRY(record_exchange_close(&exchange));
    visit_near_pairs(mesh, check->points.items, check->points.count, EDGE_TOLERANCE,
                     refuse_if_inside, check);
    return agree(mesh->context);
}

/* A line's direction, or a surface's normal. */
static vector3 facet_axis(const hlg_mesh *mesh, const local_index *nodes)
{
    vector3 axis = plus_scaled(mesh->points[nodes[1]], mesh->points[nodes[0]], -1);
    if (mesh->dimension == 3)
        axis = cross(axis, plus_scaled(mesh->points[nodes[2]], mesh->points[nodes[0]], -1));
    return scaled(axis, 1 / sqrt(dot(axis, axis)));
}

/* Collective. Sets check->bends, by comparing each outer facet with the previous one at each of its
 * corners. Second-order facets are skipped, because they follow the curved surface. */
static hlg_status measure_bends(joint_check *check)
{
    static const element_kind FLAT[] = {ELEMENT_LINE, ELEMENT_TRI, ELEMENT_QUAD};
    const hlg_mesh *mesh = check->mesh;
    list facets[ELEMENT_KINDS] = {{0}};
    vector3 *last = TAKE_ZEROED(&check->memory, vector3, mesh_columns(mesh));
    check->bends = TAKE_ZEROED(&check->memory, double, mesh_columns(mesh));
    TRY(mesh_find_outer_faces(mesh, &check->memory, facets));
    for (size_t k = 0; k < COUNT_OF(FLAT); k++) {
        const local_index *nodes = facets[FLAT[k]].items;
        int width = ELEMENT_TYPES[FLAT[k]].nodes;
        for (int64_t i = 0; i < facets[FLAT[k]].count; i++) {
            vector3 axis = facet_axis(mesh, nodes + i / width * width);
            double angle = acos(fmin(fabs(dot(axis, last[nodes[i]])), 1));
            if (angle < SHARPEST_BEND)
                check->bends[nodes[i]] = fmax(check->bends[nodes[i]], angle);
            last[nodes[i]] = axis;
        }
    }
    /* Positive doubles are ordered as their bits are. */
    return attribute_combine_ghosts(&mesh->layout, max_into_words, (int64_t *)check->bends);
}

static void refuse_if_within_gap(void *user, const near_cell *cell, const labelled_point *point)
{
    const joint_check *check = user;
    if (point->label == check->pieces[cell->nodes[0]])
        return;
    /* Takes the second greatest bend, so that a flat face beside a curved one counts as flat. */
    double bend = 0;
    double greatest = 0;
    for (int node = 0; node < ELEMENT_TYPES[cell->kind].corners; node++) {
        bend = fmax(bend, fmin(greatest, check->bends[cell->nodes[node]]));
        greatest = fmax(greatest, check->bends[cell->nodes[node]]);
    }
    double weights[MOST_NODES];
    if (bend > EDGE_TOLERANCE && nearest_in_cell(cell->kind, cell->corners, point->place,
                                                 weights) <= GAP_PER_BEND * bend * cell->size)
        refuse_joint(check->mesh, point->place);
}

/* Collective. */
static hlg_status find_curved_joints(joint_check *check)
{
    const hlg_mesh *mesh = check->mesh;
    double widest_gap = GAP_PER_BEND * SHARPEST_BEND;
    check->pieces = TAKE(&check->memory, int64_t, mesh_columns(mesh));
    TRY(agree(mesh->context));
    for (local_index vertex = 0; vertex < mesh_columns(mesh); vertex++)
        check->pieces[vertex] = mesh_global_index(mesh, vertex) + 1;
    TRY(mesh_spread_marks(mesh, check->pieces));
    bool is_one_piece = true;
    for (local_index vertex = 0; vertex < mesh->layout.halo.owned; vertex++)
        is_one_piece &= check->pieces[vertex] == mesh->vertices;
    if (min_over_ranks(mesh->context, is_one_piece))
        return HLG_OK;

    TRY(measure_bends(check));
    record_exchange exchange;
    check->points.count = 0;
    TRY(record_exchange_open(mesh->context, &exchange, sizeof(labelled_point), keep_points, check));
    for (local_index vertex = 0; vertex < mesh->layout.halo.owned; vertex++)
        if (check->on_boundary[vertex])
            post_point(check, &exchange,
                       (labelled_point){mesh->points[vertex], check->pieces[vertex]}, widest_gap);
    TRY(record_exchange_close(&exchange));
    visit_near_pairs(mesh, check->points.items, check->points.count, widest_gap,
                     refuse_if_within_gap, check);
    return agree(mesh->context);
}

static hlg_status find_bad_joints(joint_check *check)
{
    check->on_boundary = TAKE_ZEROED(&check->memory, int64_t, mesh_columns(check->mesh));
    TRY(mark_boundary(check->mesh, check->on_boundary, &check->memory));
    TRY(gather_boxes(check));
    TRY(find_overlaps(check));
    return find_curved_joints(check);
}

hlg_status mesh_check_joined(const hlg_mesh *mesh)
{
    joint_check check = {.mesh = mesh, .memory = pool_open(mesh->context)};
    hlg_status status = find_bad_joints(&check);
    pool_close(&check.memory);
    return status;
}
