#include "mesh/mesh.h"

#include <stdio.h>
#include <stdlib.h>

#include "comm/collective.h"
#include "core/sort.h"
#include "layout/ranges.h"
#include "mesh/grid_mesh.h"

hlg_mesh *mesh_open(hlg_context *context)
{
    hlg_mesh *mesh = take_handle(context, sizeof *mesh);
    if (!mesh)
        return NULL;
    *mesh = (hlg_mesh){
        .context = context, .memory = pool_open(context), .layout = layout_open(context)};
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        mesh->blocks[kind].cells.width = ELEMENT_TYPES[kind].nodes;
    return mesh;
}

void hlg_mesh_destroy(hlg_mesh *mesh)
{
    if (!mesh)
        return;
    hlg_mesh_destroy(mesh->in_id_order);
    pool_close(&mesh->memory);
    free(mesh);
}

hlg_status mesh_partition(hlg_mesh *mesh, int64_t vertices)
{
    hlg_context *context = mesh->context;
    if (vertices / context->ranks >= INT32_MAX)
        fail(context, HLG_NO_MEMORY,
             "%" PRId64 " vertices do not fit in the memory of %d rank(s); a rank holds under 2^31",
             vertices, context->ranks);
    mesh->vertices = vertices;
    mesh->layout.starts = TAKE(&mesh->memory, int64_t, context->ranks + 1);
    TRY(agree(context));
    if (!starts_from_parts(mesh->layout.parts, context->ranks, mesh->layout.starts))
        even_starts(vertices, context->ranks, mesh->layout.starts);
    layout_set_ranges(&mesh->layout, mesh->layout.starts);
    return HLG_OK;
}

mesh_group *mesh_group_of(const hlg_mesh *mesh, int dimension, int64_t tag)
{
    mesh_group *groups = mesh->groups.items;
    for (int64_t i = 0; i < mesh->groups.count; i++)
        if (groups[i].dimension == dimension && groups[i].tag == tag)
            return &groups[i];
    return NULL;
}

static mesh_group *group_for(hlg_mesh *mesh, int dimension, int64_t tag)
{
    mesh_group *known = mesh_group_of(mesh, dimension, tag);
    if (known)
        return known;
    mesh_group *added = EXTEND(&mesh->memory, &mesh->groups, mesh_group, 1);
    if (added) {
        *added = (mesh_group){.dimension = dimension, .tag = tag};
        snprintf(added->name, sizeof added->name, "%" PRId64, tag);
    }
    return added;
}

/* Collective. Counts the cells of each tag in use. A tag without a name is named by its number. */
static hlg_status count_groups(hlg_mesh *mesh, int dimension, pool *scratch)
{
    hlg_context *context = mesh->context;
    intern_table tags = intern_open(scratch);
    list counts = {0};
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const mesh_block *block = &mesh->blocks[kind];
        for (int64_t i = 0;
             ELEMENT_TYPES[kind].dimension == dimension && block->tags && i < block->listed; i++) {
            local_index number = intern(&tags, block->tags[i]);
            if (number < counts.count || extend_with_zeros(scratch, &counts, number + 1))
                ((int64_t *)counts.items)[number]++;
        }
    }
    const key_value *sorted = sorted_positions(scratch, tags.keys, tags.count);
    for (int64_t next = 0;;) {
        int64_t tag = sorted && next < tags.count ? sorted[next].key : INT64_MAX;
        TRY(agree_on_minima(context, &tag, 1));
        if (tag == INT64_MAX || !sorted)
            return HLG_OK;
        bool own = next < tags.count && sorted[next].key == tag;
        int64_t cells =
            sum_over_ranks(context, own ? ((int64_t *)counts.items)[sorted[next++].value] : 0);
        mesh_group *group = tag == NO_TAG ? NULL : group_for(mesh, dimension, tag);
        if (group)
            group->cells = cells;
    }
}

hlg_status mesh_close_blocks(hlg_mesh *mesh, node_numbering *numbering)
{
    /* The lists go from the highest dimension down, because the first `coupling` of them, the cells
     * and facets, couple their nodes in the matrix. Lower dimensions do not. */
    cell_list listed[ELEMENT_KINDS];
    cell_list *lists[ELEMENT_KINDS];
    int coupling = 0;
    int64_t cells = 0;
    for (int kind = ELEMENT_KINDS - 1, l = 0; kind >= 0; kind--, l++) {
        listed[l] = mesh->blocks[kind].cells;
        listed[l].count = mesh->blocks[kind].listed;
        lists[l] = &listed[l];
        coupling += ELEMENT_TYPES[kind].dimension >= mesh->dimension - 1;
        cells +=
            ELEMENT_TYPES[kind].dimension == mesh->dimension ? mesh->blocks[kind].cells.count : 0;
    }
    TRY(numbering_close(numbering, &mesh->memory, lists, coupling, ELEMENT_KINDS, &mesh->expected,
                        &mesh->layout.halo));
    mesh->cells = sum_over_ranks(mesh->context, cells);
    for (int dimension = mesh->dimension; dimension >= 0; dimension--)
        TRY(count_groups(mesh, dimension, numbering->ghosts.owner));
    mesh->points = TAKE(&mesh->memory, vector3, mesh_columns(mesh));
    return agree(mesh->context);
}

vector3 mesh_point(const hlg_mesh *mesh, local_index vertex)
{
    return mesh->points
               ? mesh->points[vertex]
               : grid_point(&mesh->grid, mesh->layout.ids ? mesh->layout.ids[vertex]
                                                          : mesh_global_index(mesh, vertex));
}

void mesh_bounds(const hlg_mesh *mesh, vector3 *low, vector3 *high)
{
    double least[6] = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY};
    for (local_index vertex = 0; vertex < mesh->layout.halo.owned; vertex++) {
        vector3 point = mesh_point(mesh, vertex);
        const double signed_coordinates[6] = {point.x,  point.y,  point.z,
                                              -point.x, -point.y, -point.z};
        for (int i = 0; i < 6; i++)
            least[i] = LESSER(least[i], signed_coordinates[i]);
    }
    all_reduce(mesh->context, least, 6, AS_DOUBLE, REDUCE_MIN);
    *low = vector_of(least[0], least[1], least[2]);
    *high = vector_of(-least[3], -least[4], -least[5]);
}

void mesh_gather_points(const hlg_mesh *mesh, const cell_list *cells, int64_t cell,
                        vector3 *corners)
{
    for (int node = 0; node < cells->width; node++)
        corners[node] = mesh->points[cells->nodes[cell * cells->width + node]];
}

void mesh_visit_cells(const hlg_mesh *mesh, cell_visitor visit, void *user)
{
    const int64_t *range = mesh->layout.starts + mesh->context->rank;
    if (mesh->is_stencil)
        visit_grid_cells(&mesh->grid, mesh->dimension == 2 ? GRID_QUAD : GRID_HEX, range[0],
                         range[1], visit, user);
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const cell_list *cells = &mesh->blocks[kind].cells;
        for (int64_t cell = 0;
             ELEMENT_TYPES[kind].dimension == mesh->dimension && cell < cells->count; cell++) {
            global_index nodes[MOST_NODES];
            for (int node = 0; node < cells->width; node++)
                nodes[node] = mesh_global_index(mesh, cells->nodes[cell * cells->width + node]);
            visit(user, (element_kind)kind, nodes);
        }
    }
}

int64_t hlg_mesh_get(const hlg_mesh *mesh, hlg_mesh_fact fact)
{
    switch (fact) {
    case HLG_MESH_VERTICES:
        return mesh->vertices;
    case HLG_MESH_CELLS:
        return mesh->cells;
    case HLG_MESH_DIMENSION:
        return mesh->dimension;
    case HLG_MESH_GROUPS:
        return mesh->groups.count;
    case HLG_MESH_LOCAL_VERTICES:
        return mesh->layout.halo.owned;
    }
    return -1;
}

const char *hlg_mesh_partition(const hlg_mesh *mesh)
{
    return partition_name(mesh->layout.partition);
}

const char *hlg_mesh_group(const hlg_mesh *mesh, int64_t index, int *dimension, int64_t *number,
                           int64_t *cells)
{
    if (index < 0 || index >= mesh->groups.count)
        return NULL;
    const mesh_group *group = (const mesh_group *)mesh->groups.items + index;
    *dimension = group->dimension;
    *number = group->tag;
    *cells = group->cells;
    return group->name;
}

void hlg_mesh_local_ids(const hlg_mesh *mesh, int64_t *ids)
{
    for (int64_t vertex = 0; vertex < mesh->layout.halo.owned; vertex++)
        ids[vertex] = mesh->layout.ids ? mesh->layout.ids[vertex]
                                       : mesh->layout.starts[mesh->context->rank] + vertex;
}

void mesh_assert_valid(const hlg_mesh *mesh)
{
    hlg_context *context = mesh->context;
    if (!should_assert(context))
        return;
    layout_assert_valid(&mesh->layout, mesh->vertices);
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const mesh_block *block = &mesh->blocks[kind];
        ASSERT(context, block->cells.width == ELEMENT_TYPES[kind].nodes &&
                            block->cells.count <= block->listed);
        ASSERT(context, block->listed == 0 || ELEMENT_TYPES[kind].dimension <= mesh->dimension);
        /* A cell's nodes are all known here, and this rank owns one or more of them. */
        for (int64_t cell = 0; cell < block->listed; cell++) {
            bool owns_a_node = false;
            for (int node = 0; node < block->cells.width; node++) {
                local_index vertex = block->cells.nodes[cell * block->cells.width + node];
                ASSERT(context, vertex < mesh_columns(mesh));
                owns_a_node |= vertex < mesh->layout.halo.owned;
            }
            ASSERT(context, owns_a_node);
        }
    }
}
