/* The "grid:" generator as a mesh. Each rank makes the cells whose lowest vertex it owns. The sides
 * xmin, xmax, ... zmax are the groups 1 to 6. */
#include "mesh/grid_mesh.h"

#include <stdio.h>

#include "comm/collective.h"

/* The cells that fill one box of the grid, or one face of a box. They are given by the box's
 * corners, where bit k of a corner is its offset along the kth axis of the box. */
typedef struct box_cells {
    element_kind kind;
    int count;
    int corners[6][8];
} box_cells;

static const box_cells BOX_LINE = {ELEMENT_LINE, 1, {{0, 1}}};
static const box_cells BOX_CELLS[] = {
    [GRID_TRI] = {ELEMENT_TRI, 2, {{0, 1, 3}, {0, 3, 2}}},
    [GRID_QUAD] = {ELEMENT_QUAD, 1, {{0, 1, 3, 2}}},
    [GRID_TET] =
        {ELEMENT_TET,
         6,
         {{0, 1, 3, 7}, {0, 3, 2, 7}, {0, 2, 6, 7}, {0, 6, 4, 7}, {0, 4, 5, 7}, {0, 5, 1, 7}}},
    [GRID_HEX] = {ELEMENT_HEX, 1, {{0, 1, 3, 2, 4, 5, 7, 6}}},
};

vector3 grid_point(const grid_shape *grid, global_index vertex)
{
    int64_t at[3];
    grid_coordinates(grid, vertex, at);
    return vector_of((double)at[0] * grid->spacing[0], (double)at[1] * grid->spacing[1],
                     (double)at[2] * grid->spacing[2]);
}

/* Visits the cells of the box at `vertex` that spans every axis but `flat_axis`, if it is in the
 * grid. */
static void visit_box(const grid_shape *grid, const box_cells *box, global_index vertex,
                      int flat_axis, cell_visitor visit, void *user)
{
    int64_t at[3];
    int64_t steps[3] = {0, 0, 0};
    grid_coordinates(grid, vertex, at);
    for (int axis = 0, spanned = 0; axis < LESSER(grid->dimension, 3); axis++) {
        if (axis == flat_axis)
            continue;
        if (at[axis] + 1 == grid->extents[axis])
            return;
        steps[spanned++] = grid_stride(grid, axis);
    }
    for (int cell = 0; cell < box->count; cell++) {
        global_index nodes[MOST_NODES];
        for (int node = 0; node < ELEMENT_TYPES[box->kind].nodes; node++) {
            int corner = box->corners[cell][node];
            nodes[node] = vertex + (corner & 1) * steps[0] + (corner >> 1 & 1) * steps[1] +
                          (corner >> 2) * steps[2];
        }
        visit(user, box->kind, nodes);
    }
}

void visit_grid_cells(const grid_shape *grid, grid_element element, global_index begin,
                      global_index end, cell_visitor visit, void *user)
{
    for (global_index vertex = begin; vertex < end; vertex++)
        visit_box(grid, &BOX_CELLS[element], vertex, -1, visit, user);
}

typedef struct grid_filler {
    hlg_mesh *mesh;
    node_numbering numbering;
    int64_t tag;
} grid_filler;

static void add_cell(void *user, element_kind kind, const global_index *nodes)
{
    grid_filler *filler = user;
    mesh_block *block = &filler->mesh->blocks[kind];
    for (int node = 0; node < block->cells.width; node++)
        block->cells.nodes[block->listed * block->cells.width + node] =
            number_node(&filler->numbering, nodes[node]);
    if (block->tags)
        block->tags[block->listed] = filler->tag;
    block->cells.count = ++block->listed;
}

static hlg_status make_cells(hlg_mesh *mesh, pool *scratch)
{
    const grid_shape *grid = &mesh->grid;
    const box_cells *cells = &BOX_CELLS[grid->element];
    const box_cells *facets = grid->dimension == 2
                                  ? &BOX_LINE
                                  : &BOX_CELLS[grid->element == GRID_TET ? GRID_TRI : GRID_QUAD];
    grid_filler filler = {mesh, numbering_open(scratch, mesh->layout.starts), NO_TAG};
    global_index first = filler.numbering.first;
    global_index end = first + filler.numbering.owned;
    int64_t on_sides = 0;
    for (int side = 0; side < 2 * grid->dimension; side++)
        on_sides += side_vertices_below(grid, side, end) - side_vertices_below(grid, side, first);

    mesh_block *inner = &mesh->blocks[cells->kind];
    mesh_block *outer = &mesh->blocks[facets->kind];
    inner->cells.nodes =
        TAKE(&mesh->memory, local_index, (end - first) * cells->count * inner->cells.width);
    outer->cells.nodes =
        TAKE(&mesh->memory, local_index, on_sides * facets->count * outer->cells.width);
    outer->tags = TAKE(&mesh->memory, int64_t, on_sides * facets->count);
    TRY(agree(mesh->context));
    visit_grid_cells(grid, grid->element, first, end, add_cell, &filler);
    for (int side = 0; side < 2 * grid->dimension; side++) {
        filler.tag = side + 1;
        for (int64_t nth = side_vertices_below(grid, side, first);
             nth < side_vertices_below(grid, side, end); nth++)
            visit_box(grid, facets, side_vertex(grid, side, nth), side / 2, add_cell, &filler);
    }
    TRY(mesh_close_blocks(mesh, &filler.numbering));
    for (local_index vertex = 0; vertex < mesh_columns(mesh); vertex++)
        mesh->points[vertex] = grid_point(grid, mesh_global_index(mesh, vertex));
    return HLG_OK;
}

/* A stencil's ghosts are the layer of vertices before a rank's own, and the layer after. */
static hlg_status make_stencil_halo(hlg_mesh *mesh, pool *scratch)
{
    const int64_t *range = mesh->layout.starts + mesh->context->rank;
    int64_t layer = range[0] < range[1] ? grid_stride(&mesh->grid, mesh->dimension - 1) : 0;
    int64_t before = LESSER(layer, range[0]);
    int64_t count = before + LESSER(layer, mesh->vertices - range[1]);
    if (count + range[1] - range[0] > INT32_MAX)
        fail(mesh->context, HLG_NO_MEMORY,
             "one rank's memory cannot index over 2^31 rows and ghosts");
    global_index *ghosts = TAKE(scratch, global_index, count);
    for (int64_t i = 0; ghosts && i < count; i++)
        ghosts[i] = (i < before ? range[0] : range[1]) + i - before;
    return halo_build(&mesh->memory, mesh->layout.starts, ghosts, count, &mesh->layout.halo);
}

hlg_status mesh_build_grid(hlg_mesh *mesh, const grid_shape *shape)
{
    mesh->is_grid = true;
    mesh->is_stencil = shape->element == GRID_STENCIL;
    mesh->grid = *shape;
    mesh->dimension = shape->dimension;
    mesh_group *sides =
        EXTEND(&mesh->memory, &mesh->groups, mesh_group, 2 * (int64_t)shape->dimension);
    for (int side = 0; sides && side < 2 * shape->dimension; side++) {
        sides[side] = (mesh_group){.dimension = shape->dimension - 1, .tag = side + 1};
        snprintf(sides[side].name, sizeof sides[side].name, "%c%s", "xyz"[side / 2],
                 side % 2 ? "max" : "min");
    }
    TRY(mesh_partition(mesh, shape->vertices));
    pool scratch = pool_open(mesh->context);
    hlg_status status =
        mesh->is_stencil ? make_stencil_halo(mesh, &scratch) : make_cells(mesh, &scratch);
    pool_close(&scratch);
    return status;
}

local_index stencil_neighbour(const hlg_mesh *mesh, local_index vertex, int side)
{
    if (mesh->neighbours)
        return mesh->neighbours[(int64_t)vertex * 2 * mesh->dimension + side];
    global_index own = mesh_global_index(mesh, vertex);
    int64_t stride = grid_stride(&mesh->grid, side / 2);
    if (own / stride % mesh->grid.extents[side / 2] * stride == side_offset(&mesh->grid, side))
        return NO_LOCAL_INDEX;
    return layout_local_index(&mesh->layout, side % 2 ? own + stride : own - stride);
}
