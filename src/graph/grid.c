#include "graph/grid.h"

#include <math.h>

#include "core/number.h"
#include "graph/generate.h"

/* Splits "AxBxC" into at most three parts, and returns their number or 0. */
static int split_dimensions(slice text, slice *parts)
{
    char mark = slice_has(text, 'X') ? 'X' : 'x';
    int count = 0;
    while (!slice_is_empty(text) && count < 3)
        parts[count++] = slice_trim(slice_cut(&text, mark));
    return slice_is_empty(text) ? count : 0;
}

static hlg_status read_extents(const generator_spec *given, grid_shape *shape)
{
    slice parts[3] = {{0}};
    shape->dimension = split_dimensions(given->first, parts);
    bool valid = shape->dimension >= 2;
    for (int axis = 0; valid && axis < shape->dimension; axis++) {
        valid = parse_integer(parts[axis], &shape->extents[axis]) && shape->extents[axis] >= 1;
        if (valid && shape->extents[axis] > INT64_MAX / GRID_DIRECTIONS / shape->vertices)
            return spec_fail(given, "a grid has fewer than 2^58 vertices");
        shape->vertices *= valid ? shape->extents[axis] : 1;
    }
    return valid ? HLG_OK : spec_fail(given, "give the vertices along each axis, like grid:20x10");
}

static hlg_status read_size(const generator_spec *given, grid_shape *shape)
{
    slice text;
    slice parts[3] = {{0}};
    if (!spec_value(given, "size", &text))
        return HLG_OK;
    bool valid = split_dimensions(text, parts) == shape->dimension;
    for (int axis = 0; valid && axis < shape->dimension; axis++) {
        double length = 0;
        valid = parse_real(parts[axis], &length) && length > 0 && isfinite(length);
        shape->spacing[axis] = length / (double)GREATER(shape->extents[axis] - 1, 1);
    }
    return valid ? HLG_OK : spec_fail(given, "size= gives a positive length for each axis");
}

static hlg_status read_element(const generator_spec *given, grid_shape *shape)
{
    slice text;
    if (!spec_value(given, "element", &text))
        return HLG_OK;
    bool flat = shape->dimension == 2;
    if (slice_is(text, flat ? "tri" : "tet"))
        shape->element = flat ? GRID_TRI : GRID_TET;
    else if (slice_is(text, flat ? "quad" : "hex"))
        shape->element = flat ? GRID_QUAD : GRID_HEX;
    else
        return spec_fail(given, "element= is tri or quad in 2D, and tet or hex in 3D");
    for (int axis = 0; axis < shape->dimension; axis++)
        if (shape->extents[axis] < 2)
            return spec_fail(given, "elements need two vertices or more along each axis");
    return HLG_OK;
}

hlg_status read_grid_shape(const generator_spec *given, grid_shape *shape)
{
    static const char *const KEYS[] = {"size", "element", "seed", "weights", NULL};
    *shape = (grid_shape){.extents = {1, 1, 1}, .spacing = {1, 1, 1}, .vertices = 1};
    TRY(spec_check(given, KEYS, true, "grid:200x100,size=2x1,element=tri,weights=1-255"));
    TRY(read_extents(given, shape));
    TRY(read_size(given, shape));
    return read_element(given, shape);
}

/* Whether vertices this far apart are neighbours in the stencil, or corners of one element.
 * Triangles and tetrahedra all contain their cell's diagonal from (0, 0, 0) to (1, 1, 1). */
static bool grid_joins(grid_element element, int dx, int dy, int dz)
{
    if (element == GRID_STENCIL)
        return dx * dx + dy * dy + dz * dz == 1;
    if (element == GRID_TRI || element == GRID_TET)
        return (dx >= 0 && dy >= 0 && dz >= 0) || (dx <= 0 && dy <= 0 && dz <= 0);
    return true;
}

static void draw_grid(const edge_source *source, pass_range items, edge *batch)
{
    grid_graph grid = *(const grid_graph *)source->state;
    grid.batch = batch;
    grid.begin = items.begin;
    run_draw_grid_edges(source->memory.context, items, &grid);
}

void grid_open(const generator_spec *given, edge_source *source)
{
    grid_graph *grid = TAKE_ZEROED(&source->memory, grid_graph, 1);
    if (!grid || read_grid_shape(given, &grid->shape) != HLG_OK)
        return;
    grid->weights = read_weight_rule(given);
    for (int direction = GRID_DIRECTIONS / 2 + 1; direction < GRID_DIRECTIONS; direction++) {
        int step[3] = {direction % 3 - 1, direction / 3 % 3 - 1, direction / 9 - 1};
        if (grid_joins(grid->shape.element, step[0], step[1], step[2]) &&
            (step[2] == 0 || grid->shape.dimension == 3))
            memcpy(grid->steps[grid->step_count++], step, sizeof step);
    }
    source->vertices = grid->shape.vertices;
    source->lattice = grid->shape;
    for (int s = 0; s < grid->step_count; s++) {
        double places = 1;
        for (int axis = 0; axis < 3; axis++)
            places *= (double)(grid->shape.extents[axis] - (grid->steps[s][axis] != 0));
        source->edges += places;
    }
    source->weight_bytes = bytes_for_weight(&grid->weights);
    source->drawn.draw = draw_grid;
    share_drawn_items(source, source->vertices, grid->step_count);
    source->state = grid;
}
