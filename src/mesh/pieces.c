/* How a mesh hangs together: its connected pieces, and places where cells meet without sharing
 * nodes, so that no heat would cross. */
#include "mesh/locate.h"

#include "comm/collective.h"
#include "comm/router.h"
#include "core/sort.h"

static local_index root_of(local_index *parents, local_index vertex)
{
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

/* Union-find over this rank's cells. Leaves each vertex's root as its parent. */
static void find_local_pieces(const hlg_mesh *mesh, local_index *parents)
{
    for (local_index vertex = 0; vertex < mesh_columns(mesh); vertex++)
        parents[vertex] = vertex;
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const cell_list *cells = &mesh->blocks[kind].cells;
        for (int64_t cell = 0;
             ELEMENT_TYPES[kind].dimension == mesh->dimension && cell < cells->count; cell++) {
            const local_index *nodes = cells->nodes + cell * cells->width;
            local_index root = root_of(parents, nodes[0]);
            for (int node = 1; node < cells->width; node++) {
                local_index other = root_of(parents, nodes[node]);
                parents[GREATER(root, other)] = LESSER(root, other);
                root = LESSER(root, other);
            }
        }
    }
    for (local_index vertex = 0; vertex < mesh_columns(mesh); vertex++)
        parents[vertex] = parents[parents[vertex]];
}

static hlg_status flood(const hlg_mesh *mesh, int64_t *marks, pool *scratch)
{
    int64_t columns = mesh_columns(mesh);
    local_index *roots = TAKE(scratch, local_index, columns);
    TRY(agree(mesh->context));
    find_local_pieces(mesh, roots);
    for (int64_t marked = -1;;) {
        int64_t before = marked;
        for (int64_t vertex = 0; vertex < columns; vertex++)
            marks[roots[vertex]] |= marks[vertex];
        for (int64_t vertex = 0; vertex < columns; vertex++)
            marks[vertex] = marks[roots[vertex]];
        TRY(halo_combine_host(mesh->context, &mesh->ghosts, raise_words, marks));
        marked = 0;
        for (int64_t vertex = 0; vertex < columns; vertex++)
            marked += marks[vertex];
        if (min_over_ranks(mesh->context, marked == before))
            return HLG_OK;
    }
}

hlg_status spread_marks(const hlg_mesh *mesh, int64_t *marks)
{
    pool scratch = pool_open(mesh->context);
    hlg_status status = flood(mesh, marks, &scratch);
    pool_close(&scratch);
    return status;
}

typedef struct joint_check {
    const hlg_mesh *mesh;
    pool memory;
    list points; /* Of labelled_point: vertices on the boundary, with their global indices. */
} joint_check;

static void toggle_words(void *words, void *records, int64_t count)
{
    for (const keyed *record = records; count-- > 0; record++)
        ((int64_t *)words)[record->key] ^= record->value;
}

/* Collective. Each face toggles a hash of its corners in each of them. An inner face does so twice,
 * which leaves words[columns] at 0 but for the corners on the boundary. */
static hlg_status mark_boundary(const hlg_mesh *mesh, int64_t *words, pool *scratch)
{
    uint64_t *hashes = TAKE(scratch, uint64_t, mesh_columns(mesh));
    TRY(agree(mesh->context));
    for (local_index vertex = 0; vertex < mesh_columns(mesh); vertex++)
        hashes[vertex] = draw(0, (uint64_t)mesh_global_index(mesh, vertex));
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const element_type *type = &ELEMENT_TYPES[kind];
        const cell_list *cells = &mesh->blocks[kind].cells;
        for (int64_t cell = 0; type->dimension == mesh->dimension && cell < cells->count; cell++) {
            const local_index *nodes = cells->nodes + cell * cells->width;
            for (const element_face *face = type->faces; face->kind != ELEMENT_POINT; face++) {
                int corners = ELEMENT_TYPES[face->kind].corners;
                uint64_t sum = 0;
                for (int corner = 0; corner < corners; corner++)
                    sum += hashes[nodes[face->nodes[corner]]];
                for (int corner = 0; corner < corners; corner++)
                    words[nodes[face->nodes[corner]]] ^= (int64_t)mix(sum);
            }
        }
    }
    pool_drop(scratch, hashes);
    return halo_combine_host(mesh->context, &mesh->ghosts, toggle_words, words);
}

static void keep_points(void *user, void *records, int64_t count)
{
    joint_check *check = user;
    list_append(&check->memory, &check->points, records, count, sizeof(labelled_point));
}

/* Collective. Gives each vertex on the boundary to the ranks whose cells may hold it. */
static hlg_status share_boundary(joint_check *check, const int64_t *on_boundary)
{
    const hlg_mesh *mesh = check->mesh;
    hlg_context *context = mesh->context;
    struct {
        vector3 low, high;
    } *boxes = pool_take(&check->memory, context->ranks, sizeof *boxes);
    TRY(agree(context));
    vector3 low = {INFINITY, INFINITY, INFINITY};
    vector3 high = scaled(low, -1);
    for (const vector3 *at = mesh->points; at < mesh->points + mesh_columns(mesh); at++) {
        low = vector_of(LESSER(low.x, at->x), LESSER(low.y, at->y), LESSER(low.z, at->z));
        high = vector_of(GREATER(high.x, at->x), GREATER(high.y, at->y), GREATER(high.z, at->z));
    }
    vector3 diagonal = plus_scaled(high, low, -1);
    double margin = EDGE_TOLERANCE * sqrt(dot(diagonal, diagonal));
    boxes[context->rank].low = plus_scaled(low, vector_of(1, 1, 1), -margin);
    boxes[context->rank].high = plus_scaled(high, vector_of(1, 1, 1), margin);
    all_gather(context, boxes, sizeof *boxes);

    router mail;
    TRY(router_open(context, &mail, sizeof(labelled_point), keep_points, check));
    for (local_index vertex = 0; vertex < mesh->ghosts.owned; vertex++)
        for (int rank = 0; on_boundary[vertex] && rank < context->ranks; rank++) {
            vector3 above = plus_scaled(mesh->points[vertex], boxes[rank].low, -1);
            vector3 below = plus_scaled(boxes[rank].high, mesh->points[vertex], -1);
            if (above.x >= 0 && above.y >= 0 && above.z >= 0 && below.x >= 0 && below.y >= 0 &&
                below.z >= 0)
                *(labelled_point *)router_post(&mail, rank) =
                    (labelled_point){mesh->points[vertex], mesh_global_index(mesh, vertex)};
        }
    return router_close(&mail);
}

static void refuse_stranger(void *user, const near_cell *cell, const labelled_point *point)
{
    const hlg_mesh *mesh = ((const joint_check *)user)->mesh;
    for (int node = 0; node < ELEMENT_TYPES[cell->kind].nodes; node++)
        if (cell->corners[node].x == point->place.x &&
            mesh_global_index(mesh, cell->nodes[node]) == point->label)
            return;
    double weights[MOST_NODES];
    if (cell_holds(cell, point->place, weights))
        fail(mesh->context, HLG_BAD_INPUT,
             "parts of the mesh touch or overlap at (%g, %g, %g) without sharing nodes, so no heat "
             "would cross there; in Gmsh, "
             "join them with Coherence or BooleanFragments, or pass --allow-unjoined if the gap is "
             "meant",
             point->place.x, point->place.y, point->place.z);
}

static hlg_status find_strangers(joint_check *check)
{
    const hlg_mesh *mesh = check->mesh;
    int64_t *on_boundary = TAKE_ZEROED(&check->memory, int64_t, mesh_columns(mesh));
    TRY(mark_boundary(mesh, on_boundary, &check->memory));
    TRY(share_boundary(check, on_boundary));
    visit_near_pairs(mesh, check->points.items, check->points.count, EDGE_TOLERANCE,
                     refuse_stranger, check);
    return agree(mesh->context);
}

hlg_status check_joined(const hlg_mesh *mesh)
{
    joint_check check = {.mesh = mesh, .memory = pool_open(mesh->context)};
    hlg_status status = find_strangers(&check);
    pool_close(&check.memory);
    return status;
}
