/* A mesh's sizes, for the memory plan. */
#include <math.h>
#include <sys/stat.h>

#include "comm/collective.h"
#include "core/slice.h"
#include "mesh/build.h"
#include "mesh/size.h"

const input_footprint MESH_FOOTPRINT = {
    .kept = {.row = 24, .ghost = 32, .cell_node = 4},
    .loading = {.ghost = 64, .line = 20},
    .numbering = {.row = 300, .ghost = 40},
};

const input_footprint STENCIL_FOOTPRINT = {.kept = {.ghost = 8}, .loading = {.ghost = 8}};

/* The nonzeros that each cell adds deep inside a regular mesh. */
static const double NONZEROS[ELEMENT_KINDS] = {
    [ELEMENT_TRI] = 3.5,  [ELEMENT_TRI6] = 23,  [ELEMENT_QUAD] = 9,     [ELEMENT_TET] = 2.5,
    [ELEMENT_TET10] = 38, [ELEMENT_HEX] = 27,   [ELEMENT_PRISM] = 10.5, [ELEMENT_PYRAMID] = 6,
    [ELEMENT_QUAD8] = 47, [ELEMENT_QUAD9] = 64, [ELEMENT_HEX20] = 234,  [ELEMENT_HEX27] = 512,
};

static void add_cells(problem_size *size, element_kind kind, double count)
{
    double nodes = ELEMENT_TYPES[kind].nodes;
    size->arcs += count * NONZEROS[kind];
    size->cell_nodes += count * nodes;
    size->cell_terms += count * nodes * nodes;
}

void mesh_report_grid_size(hlg_context *context, const grid_shape *grid)
{
    static const struct {
        element_kind kind;
        int per_box;
    } CELLS[] = {[GRID_TRI] = {ELEMENT_TRI, 2},
                 [GRID_QUAD] = {ELEMENT_QUAD, 1},
                 [GRID_TET] = {ELEMENT_TET, 6},
                 [GRID_HEX] = {ELEMENT_HEX, 1}};
    problem_size size = {
        .kind = grid->element == GRID_STENCIL ? INPUT_STENCIL : INPUT_MESH,
        .vertices = (double)grid->vertices,
        .cut_ghosts = (double)grid_stride(grid, grid->dimension - 1),
    };
    double boxes = 1;
    for (int axis = 0; axis < grid->dimension; axis++) {
        boxes *= (double)grid->extents[axis] - 1;
        size.arcs += 2 * size.vertices * (1 - 1 / (double)grid->extents[axis]);
    }
    size.arcs = size.vertices + (grid->element == GRID_STENCIL ? size.arcs : 0);
    add_cells(&size, CELLS[grid->element].kind, boxes * CELLS[grid->element].per_box);
    context->plan->input = size.kind == INPUT_STENCIL ? &STENCIL_FOOTPRINT : &MESH_FOOTPRINT;
    plan_expect(context, size);
}

/* Reports a mesh whose nodes and cells are listed in a file. */
static void expect_listed(hlg_context *context, problem_size size)
{
    size.kind = INPUT_MESH;
    size.lines = size.cell_nodes;
    size.stores_ids = true;
    size.cut_ghosts = 2 * pow(size.vertices, 2.0 / 3);
    plan_expect(context, size);
}

void mesh_report_file_size(hlg_context *context, const char *path)
{
    struct stat about = {0};
    if (context->rank == 0)
        stat(path, &about);
    /* A file spends some 7 bytes on each node of each cell, and gzip leaves a third of that. The
     * other sizes assume a mix of element kinds. */
    double nodes = (double)max_over_ranks(context, about.st_size) /
                   (slice_strip(&(slice){path, path + strlen(path)}, ".gz") ? 2 : 7);
    expect_listed(context, (problem_size){.vertices = nodes / 8,
                                          .arcs = 2 * nodes,
                                          .cell_nodes = nodes,
                                          .cell_terms = 6 * nodes});
}

void mesh_report_size(const mesh_source *source)
{
    hlg_context *context = source->memory.context;
    problem_size size = {.vertices = (double)sum_over_ranks(context, source->node_ids.count)};
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        int64_t cells =
            sum_over_ranks(context, source->cells[kind].count / (1 + ELEMENT_TYPES[kind].nodes));
        add_cells(&size, (element_kind)kind, (double)cells);
    }
    expect_listed(context, size);
}
