/* The shape of a "grid:" input. Vertex (x, y, z) has the id x + nx (y + ny z). */
#ifndef HLG_LAYOUT_GRID_SHAPE_H
#define HLG_LAYOUT_GRID_SHAPE_H

#include "core/base.h"

typedef enum grid_element { GRID_STENCIL, GRID_TRI, GRID_QUAD, GRID_TET, GRID_HEX } grid_element;

typedef struct grid_shape {
    int dimension;
    int64_t extents[3]; /* In vertices; 1 along the axes that the grid lacks. */
    double spacing[3];
    int64_t vertices;
    grid_element element;
} grid_shape;

HOST_DEVICE int64_t grid_stride(const grid_shape *grid, int axis)
{
    return axis == 0 ? 1 : axis == 1 ? grid->extents[0] : grid->extents[0] * grid->extents[1];
}

HOST_DEVICE void grid_coordinates(const grid_shape *grid, int64_t vertex, int64_t *at)
{
    int64_t line = vertex / grid->extents[0];
    at[0] = vertex - line * grid->extents[0];
    at[2] = line / grid->extents[1];
    at[1] = line - at[2] * grid->extents[1];
}

/* The sides are numbered from 0 in the order xmin, xmax, ymin and so on. The ids of a side's
 * vertices come in consecutive runs, each as long as the stride of the side's axis. */

HOST_DEVICE int64_t side_offset(const grid_shape *grid, int side)
{
    return side % 2 ? (grid->extents[side / 2] - 1) * grid_stride(grid, side / 2) : 0;
}

/* How many vertices of the side have an id below `vertex`. */
HOST_DEVICE int64_t side_vertices_below(const grid_shape *grid, int side, int64_t vertex)
{
    int64_t run = grid_stride(grid, side / 2);
    int64_t period = run * grid->extents[side / 2];
    return vertex / period * run +
           LESSER(GREATER(vertex % period - side_offset(grid, side), 0), run);
}

HOST_DEVICE int64_t side_vertex(const grid_shape *grid, int side, int64_t nth)
{
    int64_t run = grid_stride(grid, side / 2);
    return nth / run * run * grid->extents[side / 2] + side_offset(grid, side) + nth % run;
}

#endif
