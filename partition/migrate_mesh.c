/* Chooses a mesh's partition, and moves the mesh into the new order. */
#include "partition/order.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "mesh/build.h"
#include "mesh/grid_mesh.h"
#include "partition/mesh_graph.h"

/* With fewer vertices, no partitioner saves as much time as it takes. */
enum { SMALL_MESH_VERTICES = 1 << 12 };

static void place_vertex(const void *mesh, local_index vertex, double *place)
{
    vector3 point = mesh_point(mesh, vertex);
    place[0] = point.x;
    place[1] = point.y;
    place[2] = point.z;
}

/* Collective. Resolves PARTITION_AUTO. Scotch cuts fewer edges, so it makes the partitions that are
 * stored. The Hilbert order is many times quicker to find, so it serves a single run, and a build
 * without Scotch. */
static partition_method choose_method(const hlg_mesh *mesh, int parts)
{
    if (parts > 0)
        return SCOTCH_IS_BUILT_IN ? PARTITION_SCOTCH : PARTITION_GEOMETRIC;
    if (mesh->vertices < SMALL_MESH_VERTICES || mesh->layout.parts.count > 0 ||
        !halos_are_large(mesh->context, &mesh->layout.halo))
        return PARTITION_STORED;
    return PARTITION_GEOMETRIC;
}

/* Collective. */
static hlg_status find_order(const hlg_mesh *mesh, partition_request request, pool *owner,
                             vertex_order *order)
{
    hlg_context *context = mesh->context;
    int64_t owned = mesh->layout.halo.owned;
    if (request.method == PARTITION_GEOMETRIC)
        return geometric_order(owner, owned, place_vertex, mesh, order);
    if (request.method == PARTITION_HASH) {
        *order = (vertex_order){.positions = TAKE(owner, global_index, owned)};
        for (local_index vertex = 0; order->positions && vertex < owned; vertex++)
            order->positions[vertex] =
                hashed_position(mesh_global_index(mesh, vertex), mesh->vertices);
        return agree(context);
    }
    hlg_graph *graph;
    TRY(mesh_to_graph(mesh, &graph));
    hlg_status status = scotch_order(owner, graph, mesh->layout.starts, request, order);
    hlg_graph_destroy(graph);
    return status;
}

/* Collective. Describes the mesh as a file reader would, so that mesh_build() can build it again.
 * The new positions[columns] serve as the nodes' ids, and the user's ids become labels. */
static hlg_status list_mesh(const hlg_mesh *old, const global_index *positions, mesh_source *source)
{
    pool *memory = &source->memory;
    int64_t owned = old->layout.halo.owned;
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const mesh_block *block = &old->blocks[kind];
        int width = block->cells.width;
        int64_t *word = EXTEND(memory, &source->cells[kind], int64_t, block->listed * (1 + width));
        for (int64_t cell = 0; word && cell < block->listed; cell++) {
            *word++ = block->tags ? block->tags[cell] : NO_TAG;
            for (int node = 0; node < width; node++)
                *word++ = positions[block->cells.nodes[cell * width + node]];
        }
    }
    int64_t *ids = EXTEND(memory, &source->node_ids, int64_t, owned);
    int64_t *labels = TAKE(memory, int64_t, owned);
    TRY(agree(old->context));
    hlg_mesh_local_ids(old, ids);
    TRY(store_words(old->context, old->layout.starts, labels, positions, owned, ids));
    memcpy(ids, positions, (size_t)owned * sizeof *ids);
    source->points = (list){old->points, owned, owned};
    source->names = old->groups;
    source->labels = labels;
    source->label_starts = old->layout.starts;
    return HLG_OK;
}

static hlg_status move_cells(const hlg_mesh *old, const global_index *positions, part_list parts,
                             hlg_mesh *moved)
{
    mesh_source source = {.memory = pool_open(old->context), .path = "the mesh", .parts = parts};
    if (list_mesh(old, positions, &source) == HLG_OK)
        mesh_build(moved, &source);
    pool_close(&source.memory);
    return old->context->status;
}

typedef struct stencil_vertex {
    global_index position;
    int64_t id;
    global_index neighbours[6];
} stencil_vertex;

typedef struct stencil_arrival {
    hlg_mesh *mesh;
    node_numbering numbering;
} stencil_arrival;

static void take_stencil_vertices(void *user, void *records, int64_t count)
{
    stencil_arrival *arrival = user;
    hlg_mesh *mesh = arrival->mesh;
    int sides = 2 * mesh->dimension;
    for (const stencil_vertex *given = records; count-- > 0; given++) {
        int64_t row = given->position - arrival->numbering.first;
        mesh->layout.ids[row] = given->id;
        for (int side = 0; side < sides; side++)
            mesh->neighbours[row * sides + side] =
                given->neighbours[side] < 0
                    ? NO_LOCAL_INDEX
                    : number_node(&arrival->numbering, given->neighbours[side]);
    }
}

/* Collective. */
static hlg_status close_stencil(hlg_mesh *mesh, node_numbering *numbering)
{
    int64_t owned = numbering->owned;
    const local_index *renumbered = intern_sort_ghosts(&numbering->ghosts, owned);
    for (int64_t i = 0; renumbered && i < owned * 2 * mesh->dimension; i++)
        if (mesh->neighbours[i] >= owned && mesh->neighbours[i] != NO_LOCAL_INDEX)
            mesh->neighbours[i] = renumbered[mesh->neighbours[i] - owned];
    if (owned + numbering->ghosts.count > INT32_MAX)
        fail(mesh->context, HLG_NO_MEMORY,
             "one rank's memory cannot index over 2^31 rows and ghosts");
    TRY(halo_build(&mesh->memory, mesh->layout.starts, numbering->ghosts.keys,
                   numbering->ghosts.count, &mesh->layout.halo));
    mesh->layout.ids =
        pool_resize(&mesh->memory, mesh->layout.ids, mesh_columns(mesh), sizeof *mesh->layout.ids);
    return attribute_update_ghosts(&mesh->layout, mesh->layout.ids);
}

static hlg_status move_stencil(const hlg_mesh *old, const global_index *positions, part_list parts,
                               hlg_mesh *moved, pool *scratch)
{
    hlg_context *context = old->context;
    moved->is_grid = moved->is_stencil = true;
    moved->dimension = old->dimension;
    moved->grid = old->grid;
    moved->groups = old->groups;
    moved->layout.parts = copy_parts(&moved->memory, parts);
    TRY(mesh_partition(moved, old->vertices));
    stencil_arrival arrival = {moved, numbering_open(scratch, moved->layout.starts)};
    moved->layout.ids = TAKE(&moved->memory, int64_t, arrival.numbering.owned);
    moved->neighbours =
        TAKE(&moved->memory, local_index, arrival.numbering.owned * 2 * old->dimension);

    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(stencil_vertex), take_stencil_vertices,
                             &arrival));
    for (local_index vertex = 0; vertex < old->layout.halo.owned; vertex++) {
        stencil_vertex *sent = record_exchange_post(
            &exchange, range_holding(moved->layout.starts, context->ranks, positions[vertex]));
        *sent = (stencil_vertex){positions[vertex], mesh_global_index(old, vertex), {0}};
        for (int side = 0; side < 2 * old->dimension; side++) {
            local_index neighbour = stencil_neighbour(old, vertex, side);
            sent->neighbours[side] = neighbour == NO_LOCAL_INDEX ? -1 : positions[neighbour];
        }
    }
    TRY(record_exchange_close(&exchange));
    return close_stencil(moved, &arrival.numbering);
}

static hlg_status migrate(hlg_mesh **mesh, partition_request request, pool *scratch)
{
    hlg_mesh *old = *mesh;
    hlg_context *context = old->context;
    vertex_order order;
    TRY(find_order(old, request, scratch, &order));
    global_index *positions =
        pool_resize(scratch, order.positions, mesh_columns(old), sizeof *positions);
    TRY(attribute_update_ghosts(&old->layout, positions));
    hlg_mesh *moved = mesh_open(context);
    if (!moved)
        return context->status;

    if (old->is_stencil) {
        moved->in_id_order = old;
        move_stencil(old, positions, order.parts, moved, scratch);
    } else {
        move_cells(old, positions, order.parts, moved);
        hlg_mesh_destroy(old);
    }
    moved->layout.partition = request.method;
    *mesh = moved;
    return context->status;
}

static hlg_status partition(hlg_mesh **mesh, partition_request request, pool *scratch)
{
    if (request.method == PARTITION_AUTO)
        request.method = choose_method(*mesh, request.parts);
    if (request.method != PARTITION_BLOCK && request.method != PARTITION_STORED)
        TRY(migrate(mesh, request, scratch));
    return recut_parts(&(*mesh)->memory, (*mesh)->layout.halo.owned, NULL, request.parts,
                       &(*mesh)->layout.parts);
}

hlg_status partition_mesh(hlg_mesh **mesh, partition_request request)
{
    hlg_context *context = (*mesh)->context;
    phase outer = enter_phase(context, PHASE_PARTITION);
    pool scratch = pool_open(context);
    hlg_status status = partition(mesh, request, &scratch);
    pool_close(&scratch);
    enter_phase(context, outer);
    return status;
}
