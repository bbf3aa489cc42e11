/* A cell's matrix and load by Gauss quadrature of the weak form. Both back ends compile this. */
#ifndef HLG_FEM_ELEMENT_MATH_H
#define HLG_FEM_ELEMENT_MATH_H

#include "mesh/element.h"
#include "sparse/pattern.h"

/* A coefficient: a constant, a value for each item, or one for each of an item's points. */
typedef struct coefficient {
    double factor; /* Multiplies the values, if there are any. 0 leaves the term out. */
    const double *values;
    int64_t per_item;
} coefficient;

HOST_DEVICE double coefficient_at(coefficient given, int64_t item, int point)
{
    return given.values ? given.factor *
                              given.values[item * given.per_item + (given.per_item > 1 ? point : 0)]
                        : given.factor;
}

/* The weak form: diffusion grad u . grad v + mass u v = load v. */
typedef struct weak_form {
    coefficient diffusion, mass, load;
    /* If their factors are not 0, the diffusion along y and z. The other is then that along x. */
    coefficient diffusion_y, diffusion_z;
    coefficient lumped; /* Not 0 for the cells whose mass matrix is lumped by row sums. */
} weak_form;

HOST_DEVICE bool is_anisotropic(const weak_form *form)
{
    return form->diffusion_y.factor != 0;
}

HOST_DEVICE double diffusion_along(const weak_form *form, int axis, int64_t item, int point)
{
    return axis == 0 || !is_anisotropic(form) ? coefficient_at(form->diffusion, item, point)
           : axis == 1                        ? coefficient_at(form->diffusion_y, item, point)
                                              : coefficient_at(form->diffusion_z, item, point);
}

HOST_DEVICE vector3 diffusion_at(const weak_form *form, int64_t item, int point)
{
    return vector_of(diffusion_along(form, 0, item, point), diffusion_along(form, 1, item, point),
                     diffusion_along(form, 2, item, point));
}

typedef struct element_work {
    element_kind kind;
    int list_index; /* The index of `cells` among the lists that the pattern was built from. */
    cell_list cells;
    const reference_element *references; /* [2] the element, and its split form for lumping. */
    const vector3 *points;
    weak_form form;
} element_work;

/* Unless `by_axis` is set, the three weights are equal. Either way the two gradients are multiplied
 * first, which keeps the matrix symmetric to the last bit. */
GEOMETRY void add_diffusion(int nodes, int dimension, const local_frame *frame,
                            const shape_sample *sample, bool by_axis, vector3 weights,
                            int first_row, int rows, double *matrix)
{
    vector3 gradients[MOST_NODES];
    for (int j = 0; j < nodes; j++) {
        if (nodes != dimension + 1)
            gradients[j] = gradient_of(dimension, frame, sample->derivatives[j]);
        else if (j > 0) /* On a linear simplex the gradients are the dual vectors themselves. */
            gradients[j] = frame->duals[j - 1];
        else
            gradients[j] = scaled(plus_scaled(plus_scaled(frame->duals[0], frame->duals[1], 1),
                                              frame->duals[2], dimension == 3),
                                  -1);
    }
    for (int i = 0; i < rows; i++) {
        vector3 own = rows == nodes
                          ? gradients[i]
                          : gradient_of(dimension, frame, sample->derivatives[first_row + i]);
        if (by_axis)
            for (int j = 0; j < nodes; j++)
                matrix[i * nodes + j] +=
                    dot(weights, vector_of(own.x * gradients[j].x, own.y * gradients[j].y,
                                           own.z * gradients[j].z));
        else
            for (int j = 0; j < nodes; j++)
                matrix[i * nodes + j] += weights.x * dot(own, gradients[j]);
    }
}

/* Does the same for one row of a large element. The row's flux is taken back to the reference cell,
 * where it meets the tabulated derivatives, so the columns' gradients are never formed. That takes
 * a quarter of the arithmetic. */
GEOMETRY void add_diffusion_to_row(int nodes, int dimension, const local_frame *frame,
                                   const shape_sample *sample, vector3 weights, int row,
                                   double *matrix)
{
    vector3 own = gradient_of(dimension, frame, sample->derivatives[row]);
    vector3 flux = vector_of(weights.x * own.x, weights.y * own.y, weights.z * own.z);
    double along[3] = {dot(flux, frame->duals[0]), dot(flux, frame->duals[1]),
                       dot(flux, frame->duals[2])};
    for (int j = 0; j < nodes; j++)
        for (int axis = 0; axis < dimension; axis++)
            matrix[j] += along[axis] * sample->derivatives[j][axis];
}

/* Adds `rows` rows of a cell's matrix and load, from `first_row` on: all on the CPU, and one on a
 * GPU. `nodes`, `dimension` and `rows` are constants, so the loops unroll into registers. */
GEOMETRY void integrate_cell(int nodes, int dimension, const element_work *work, int64_t cell,
                             int first_row, int rows, double *matrix, double *load)
{
    const weak_form *form = &work->form;
    bool affine = nodes == dimension + 1;
    bool is_large = is_quadratic_box(nodes, dimension);
    bool lumped = coefficient_at(form->lumped, cell, 0) != 0;
    const reference_element *reference = &work->references[lumped];
    vector3 corners[MOST_NODES];
    for (int j = 0; j < nodes; j++)
        corners[j] = work->points[work->cells.nodes[cell * nodes + j]];

    local_frame frame = frame_at_sample(nodes, dimension, corners, &reference->at[0]);
    /* With constant gradients, only the coefficient is integrated. */
    vector3 affine_diffusion = {0, 0, 0};
    bool by_axis = is_anisotropic(form);
    for (int point = 0; point < reference->points; point++) {
        const shape_sample *sample = &reference->at[point];
        if (!affine && point > 0)
            frame = frame_at_sample(nodes, dimension, corners, sample);
        double weight = reference->weights[point] * fabs(frame.measure);
        int site = is_large ? reference->sites[point] : point;
        vector3 diffusion = scaled(diffusion_at(form, cell, site), weight);
        affine_diffusion = plus_scaled(affine_diffusion, diffusion, 1);
        if (is_large && rows == 1 && form->diffusion.factor != 0)
            add_diffusion_to_row(nodes, dimension, &frame, sample, diffusion, first_row, matrix);
        else if (!affine && form->diffusion.factor != 0)
            add_diffusion(nodes, dimension, &frame, sample, by_axis, diffusion, first_row, rows,
                          matrix);
        if (form->mass.factor != 0) {
            double mass = weight * coefficient_at(form->mass, cell, site);
            for (int i = 0; i < rows; i++)
                for (int j = 0; j < nodes; j++)
                    matrix[i * nodes + j] +=
                        mass * (sample->values[first_row + i] *
                                (lumped ? j == first_row + i : sample->values[j]));
        }
        for (int i = 0; form->load.factor != 0 && i < rows; i++)
            load[i] +=
                weight * coefficient_at(form->load, cell, site) * sample->values[first_row + i];
    }
    if (affine && form->diffusion.factor != 0)
        add_diffusion(nodes, dimension, &frame, &reference->at[0], by_axis, affine_diffusion,
                      first_row, rows, matrix);
}

#endif
