/* The mean gradient of the temperature in a cell, and the passes that make cell arrays of it; see
 * heat/cell_arrays.c. */
#ifndef HLG_FEM_FLUX_MATH_H
#define HLG_FEM_FLUX_MATH_H

#include "fem/measure_math.h"

/* Means over a cell. */
typedef struct cell_means {
    vector3 place, gradient;
    vector3 conduction; /* The form's diffusion times the gradient. */
    double value;
} cell_means;

PASS cell_means average_over_cell(const element_work *work, int dimension,
                                  const vertex_values *values, int64_t cell)
{
    const reference_element *reference = work->references;
    int nodes = work->cells.width;
    const local_index *vertices = work->cells.nodes + cell * nodes;
    /* Values are taken relative to the first, so that a large offset costs no digits. */
    double first = vertex_value(values, vertices[0]);
    vector3 corners[MOST_NODES];
    double rises[MOST_NODES];
    corners[0] = work->points[vertices[0]];
    for (int node = 0; node < nodes; node++) {
        corners[node] = work->points[vertices[node]];
        rises[node] = vertex_value(values, vertices[node]) - first;
    }
    cell_means sum = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0};
    double volume = 0;
    for (int point = 0; point < reference->points; point++) {
        const shape_sample *sample = &reference->at[point];
        local_frame frame = frame_at_sample(nodes, dimension, corners, sample);
        double weight = reference->weights[point] * fabs(frame.measure);
        double slopes[3] = {0, 0, 0};
        for (int node = 1; node < nodes; node++)
            for (int axis = 0; axis < 3; axis++)
                slopes[axis] += rises[node] * sample->derivatives[node][axis];
        vector3 gradient = gradient_of(dimension, &frame, slopes);
        vector3 k = diffusion_at(&work->form, cell, point);
        volume += weight;
        sum.value += weight * value_at_sample(nodes, sample, rises);
        sum.place = plus_scaled(sum.place, position_at_sample(nodes, corners, sample), weight);
        sum.gradient = plus_scaled(sum.gradient, gradient, weight);
        sum.conduction =
            plus_scaled(sum.conduction,
                        vector_of(k.x * gradient.x, k.y * gradient.y, k.z * gradient.z), weight);
    }
    cell_means means = {scaled(sum.place, 1 / volume), scaled(sum.gradient, 1 / volume),
                        scaled(sum.conduction, 1 / volume), first + sum.value / volume};
    return means;
}

/* Those cells of a piece that have one rule for their conductivity. */
typedef struct flux_job {
    const local_index *cells; /* If NULL, they are consecutive from `first`. */
    int64_t first;            /* The first cell of the piece. */
    vertex_values temperatures;
    element_work work;
    int dimension;
    /* For a stencil, whose cells are the boxes between its vertices. */
    grid_shape grid;
    global_index first_vertex;

    double *centres[4]; /* [cells] x, y, z and the temperature. */
    double *along[3];   /* [cells] the conductivity there, by axis. */
    int components;
    double *conductivities, *fluxes; /* [piece x components] and [piece x 3] */
} flux_job;

PASS int64_t place_in_piece(const flux_job *job, int64_t nth)
{
    return job->cells ? job->cells[nth] - job->first : nth;
}

/* Leaves the gradient where the flux will be. */
PASS void store_means(const flux_job *job, int64_t nth, const cell_means *means)
{
    double *gradient = job->fluxes + 3 * place_in_piece(job, nth);
    job->centres[0][nth] = means->place.x;
    job->centres[1][nth] = means->place.y;
    job->centres[2][nth] = means->place.z;
    job->centres[3][nth] = means->value;
    gradient[0] = means->gradient.x;
    gradient[1] = means->gradient.y;
    gradient[2] = means->gradient.z;
}

PASS void average_cells(const flux_job *job, pass_item *item)
{
    cell_means means = average_over_cell(&job->work, job->dimension, &job->temperatures,
                                         job->first + place_in_piece(job, item->index));
    store_means(job, item->index, &means);
}

/* Boxes are numbered as the vertices of a grid that is one shorter along each axis. */
HOST_DEVICE grid_shape grid_of_boxes(grid_shape grid)
{
    for (int axis = 0; axis < 3; axis++)
        grid.extents[axis] -= axis < grid.dimension;
    return grid;
}

PASS void average_boxes(const flux_job *job, pass_item *item)
{
    const grid_shape *grid = &job->grid;
    grid_shape boxes = grid_of_boxes(*grid);
    int64_t at[3];
    grid_coordinates(&boxes, job->first + item->index, at);
    int corners = 1 << grid->dimension;
    cell_means means = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0};
    double lowest = 0;
    for (int corner = 0; corner < corners; corner++) {
        int64_t x = at[0] + (corner & 1);
        int64_t y = at[1] + (corner >> 1 & 1);
        int64_t z = at[2] + (corner >> 2);
        int64_t vertex = x + grid->extents[0] * (y + grid->extents[1] * z);
        double value = vertex_value(&job->temperatures, vertex - job->first_vertex);
        const double *spacing = grid->spacing;
        vector3 place = {(double)x * spacing[0], (double)y * spacing[1], (double)z * spacing[2]};
        vector3 slope = {(corner & 1 ? 2 : -2) / spacing[0], (corner & 2 ? 2 : -2) / spacing[1],
                         grid->dimension < 3 ? 0 : (corner & 4 ? 2 : -2) / spacing[2]};
        lowest = corner == 0 ? value : lowest;
        means.value += value / corners;
        means.place = plus_scaled(means.place, place, 1.0 / corners);
        means.gradient = plus_scaled(means.gradient, slope, (value - lowest) / corners);
    }
    store_means(job, item->index, &means);
}

/* Fourier's law. */
PASS void conduct(const flux_job *job, pass_item *item)
{
    int64_t cell = place_in_piece(job, item->index);
    for (int axis = 0; axis < 3; axis++) {
        double conductivity = job->along[axis][item->index];
        job->fluxes[3 * cell + axis] = 0 - conductivity * job->fluxes[3 * cell + axis];
        if (axis < job->components)
            job->conductivities[job->components * cell + axis] = conductivity;
    }
}

#define FLUX_PASSES(X, T)                                                                          \
    X(T, average_cells, flux_job, 0)                                                               \
    X(T, average_boxes, flux_job, 0)                                                               \
    X(T, conduct, flux_job, 0)
DECLARE_PASSES(flux_passes, FLUX_PASSES)

#endif
