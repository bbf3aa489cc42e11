/* The 5- and 7-point stencils of vertex-centred finite volumes, as the work on one row. Both back
 * ends compile this.
 *
 * A vertex's control volume reaches half way to each neighbour. Two neighbours at the distance h
 * are coupled by -k a / h, where a is the area of their common face and k the diffusion coefficient
 * half way between them. Sides are numbered 2 axis for the low end of an axis, and 2 axis + 1 for
 * the high end. at[3] holds a vertex's grid coordinates. */
#ifndef HLG_FEM_STENCIL_MATH_H
#define HLG_FEM_STENCIL_MATH_H

#include "fem/element_math.h"
#include "layout/grid_shape.h"

/* One rank's part of the grid. The diffusion coefficient has a point half way to each of a vertex's
 * neighbours, in the order of the sides. Terms on side s are per unit area, for that side's
 * vertices from side_first[s] on. */
typedef struct stencil_work {
    grid_shape grid;
    global_index first;
    int64_t rows, ghosts_before;
    weak_form form;
    coefficient transfer; /* A second mass term. */
    coefficient side_mass[6], side_load[6];
    int64_t side_first[6];

    /* These arrays are set if the rows do not have consecutive ids, and are NULL otherwise. */
    const int64_t *ids;              /* [rows] */
    const local_index *neighbours;   /* [rows x 2 dimension] as in the mesh. */
    const local_index *side_rows[6]; /* [side_counts] the rows on each side, increasing. */
    int64_t side_counts[6];
} stencil_work;

GEOMETRY int64_t stencil_vertex_id(const stencil_work *work, int64_t row)
{
    return work->ids ? work->ids[row] : work->first + row;
}

/* The index of a row among this rank's rows on a side. */
GEOMETRY int64_t side_item(const stencil_work *work, int side, int64_t row)
{
    return work->ids
               ? indices_below(work->side_rows[side], work->side_counts[side], (local_index)row)
               : side_vertices_below(&work->grid, side, work->first + row) - work->side_first[side];
}

/* The slots 0 to 2 `dimension` of a row hold its neighbours and itself, by rising id. Returns the
 * side towards which a neighbour's slot points. */
GEOMETRY int side_of_slot(int dimension, int slot)
{
    return slot < dimension ? 2 * (dimension - 1 - slot) : 2 * (slot - dimension - 1) + 1;
}

GEOMETRY bool is_on_side(const grid_shape *grid, const int64_t *at, int side)
{
    return at[side / 2] == (side % 2 ? grid->extents[side / 2] - 1 : 0);
}

GEOMETRY int stencil_row_length(int dimension, const grid_shape *grid, const int64_t *at)
{
    int length = 1;
    for (int side = 0; side < 2 * dimension; side++)
        length += !is_on_side(grid, at, side);
    return length;
}

/* Sets values[slot], and returns the row's load. */
GEOMETRY double stencil_values(int dimension, const stencil_work *work, int64_t row,
                               const int64_t *at, double *values)
{
    const grid_shape *grid = &work->grid;
    double widths[3] = {1, 1, 1};
    for (int axis = 0; axis < dimension; axis++)
        widths[axis] =
            grid->spacing[axis] *
            (is_on_side(grid, at, 2 * axis) != is_on_side(grid, at, 2 * axis + 1) ? 0.5 : 1);
    double volume = widths[0] * widths[1] * widths[2];
    double diagonal =
        volume * (coefficient_at(work->form.mass, row, 0) + coefficient_at(work->transfer, row, 0));
    double load = volume * coefficient_at(work->form.load, row, 0);
    for (int slot = 0; slot <= 2 * dimension; slot++) {
        if (slot == dimension)
            continue;
        int side = side_of_slot(dimension, slot);
        double area = widths[(side / 2 + 1) % 3] * widths[(side / 2 + 2) % 3];
        values[slot] = 0;
        if (is_on_side(grid, at, side)) {
            int64_t item = side_item(work, side, row);
            diagonal += area * coefficient_at(work->side_mass[side], item, 0);
            load += area * coefficient_at(work->side_load[side], item, 0);
        } else {
            values[slot] -=
                area / grid->spacing[side / 2] * diffusion_along(&work->form, side / 2, row, side);
            diagonal -= values[slot];
        }
    }
    values[dimension] = diagonal;
    return load;
}

/* store_stencil_row() for listed neighbours: an entry's place is the number of lower columns. */
GEOMETRY void store_listed_row(int dimension, const stencil_work *work, int64_t row,
                               const double *by_slot, local_index *columns, double *values)
{
    local_index neighbour[7];
    for (int slot = 0; slot <= 2 * dimension; slot++)
        neighbour[slot] =
            slot == dimension
                ? (local_index)row
                : work->neighbours[row * 2 * dimension + side_of_slot(dimension, slot)];
    for (int slot = 0; slot <= 2 * dimension; slot++) {
        int place = 0;
        for (int other = 0; other <= 2 * dimension; other++)
            place += neighbour[other] < neighbour[slot];
        if (neighbour[slot] != NO_LOCAL_INDEX && columns)
            columns[place] = neighbour[slot];
        if (neighbour[slot] != NO_LOCAL_INDEX && !columns)
            values[place] = by_slot[slot];
    }
}

/* Stores a row's columns or, if `columns` is NULL, its values. They go from the order of the slots
 * into that of the matrix: owned columns, then ghosts. */
GEOMETRY void store_stencil_row(int dimension, const stencil_work *work, int64_t row,
                                const int64_t *at, const double *by_slot, local_index *columns,
                                double *values)
{
    if (work->ids) {
        store_listed_row(dimension, work, row, by_slot, columns, values);
        return;
    }
    int64_t neighbours[7];
    bool present[7];
    int before = 0;
    int owned = 0;
    for (int slot = 0; slot <= 2 * dimension; slot++) {
        int side = slot == dimension ? 0 : side_of_slot(dimension, slot);
        present[slot] = slot == dimension || !is_on_side(&work->grid, at, side);
        neighbours[slot] =
            row + ((slot > dimension) - (slot < dimension)) * grid_stride(&work->grid, side / 2);
        before += present[slot] && neighbours[slot] < 0;
        owned += present[slot] && neighbours[slot] >= 0 && neighbours[slot] < work->rows;
    }
    for (int slot = 0, nth = 0; slot <= 2 * dimension; nth += present[slot++]) {
        int64_t neighbour = neighbours[slot];
        int place = neighbour < 0 ? owned + nth : neighbour < work->rows ? nth - before : nth;
        int64_t column = neighbour < 0            ? work->rows + work->ghosts_before + neighbour
                         : neighbour < work->rows ? neighbour
                                                  : work->ghosts_before + neighbour;
        if (present[slot] && columns)
            columns[place] = (local_index)column;
        if (present[slot] && !columns)
            values[place] = by_slot[slot];
    }
}

typedef enum stencil_pass {
    STENCIL_COUNT,
    STENCIL_COLUMNS,
    STENCIL_VALUES,
    STENCIL_LOAD
} stencil_pass;

GEOMETRY void do_stencil_row(int dimension, stencil_pass pass, const stencil_work *work,
                             const sparse_rows *pattern, int64_t row, const int64_t *at,
                             double *values, double *rhs)
{
    double by_slot[7] = {0};
    if (pass == STENCIL_COUNT) {
        pattern->offsets[row] = stencil_row_length(dimension, &work->grid, at);
    } else if (pass == STENCIL_COLUMNS) {
        store_stencil_row(dimension, work, row, at, by_slot,
                          pattern->targets + pattern->offsets[row], NULL);
    } else {
        rhs[row] = stencil_values(dimension, work, row, at, by_slot);
        if (pass == STENCIL_VALUES)
            store_stencil_row(dimension, work, row, at, by_slot, NULL, values);
    }
}

#endif
