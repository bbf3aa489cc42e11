/* Second-order elements as first-order cells between their nodes, for a lumped mass.
 *
 * Lumping gives each node the integral of its shape function. At a corner that is 0 for a
 * second-order triangle, and negative for a tetrahedron and the serendipity elements. The functions
 * of a split element are nowhere negative, still add up to 1, and still hold every linear field.
 * The stiffness and the loads use them too, so that the method stays consistent. */
#include "mesh/element.h"

/* Samples, at its centroid, the linear shape functions of the simplex that joins some nodes of a
 * second-order simplex. */
static shape_sample sample_piece(int dimension, const int *nodes)
{
    static const vector3 PLACES[] = {{0, 0, 0},   {1, 0, 0},  {0, 1, 0},  {0, 0, 1},   {.5, 0, 0},
                                     {.5, .5, 0}, {0, .5, 0}, {0, 0, .5}, {0, .5, .5}, {.5, 0, .5}};
    static const element_kind LINEAR[] = {ELEMENT_POINT, ELEMENT_LINE, ELEMENT_TRI, ELEMENT_TET};
    vector3 corners[4] = {{0}};
    for (int i = 0; i <= dimension; i++)
        corners[i] = PLACES[nodes[i] <= dimension ? nodes[i] : nodes[i] + 3 - dimension];
    shape_sample linear = sample_shapes(LINEAR[dimension], (double[]){0, 0, 0});
    local_frame frame = frame_at_sample(dimension + 1, dimension, corners, &linear);
    shape_sample sample = {0};
    for (int i = 0; i <= dimension; i++) {
        vector3 slope = gradient_of(dimension, &frame, linear.derivatives[i]);
        sample.values[nodes[i]] = 1.0 / (dimension + 1);
        memcpy(sample.derivatives[nodes[i]], (double[]){slope.x, slope.y, slope.z},
               sizeof sample.derivatives[0]);
    }
    return sample;
}

/* Each quadrature point stands for the linear cell that it lies in or near. */
static void split_simplex(const element_type *type, reference_element *reference)
{
    /* By dimension and point: a piece's nodes, and the point's weight. A weight of 0 ends a list.
     */
    static const struct {
        int nodes[4];
        double weight;
    } PIECES[3][9] = {
        /* clang-format off */
        {{{0, 2}, 1. / 2}, {{2, 1}, 1. / 2}},
        {{{3, 4, 5}, 1. / 24}, {{3, 4, 5}, 1. / 24}, {{3, 4, 5}, 1. / 24},
         {{0, 3, 5}, 1. / 8}, {{1, 4, 3}, 1. / 8}, {{2, 5, 4}, 1. / 8}},
        {{{6, 9, 5, 8}, 1. / 48}, {{6, 9, 8, 7}, 1. / 48}, {{6, 9, 7, 4}, 1. / 48}, {{6, 9, 4, 5}, 1. / 48},
         {{0, 4, 6, 7}, 1. / 48}, {{1, 5, 4, 9}, 1. / 48}, {{2, 6, 5, 8}, 1. / 48}, {{3, 7, 8, 9}, 1. / 48}},
        /* clang-format on */
    };
    for (reference->points = 0; PIECES[type->dimension - 1][reference->points].weight > 0;
         reference->points++) {
        reference->weights[reference->points] =
            PIECES[type->dimension - 1][reference->points].weight;
        reference->at[reference->points] =
            sample_piece(type->dimension, PIECES[type->dimension - 1][reference->points].nodes);
    }
}

/* How much of a node's value the place of node `slot` of the full 9 or 27 takes. A serendipity
 * element lacks the middles of faces and of the cell, and gives each the mean of the mid-edge nodes
 * of that face or cell. */
static double share_of_slot(const element_type *type, int node, int slot)
{
    if (slot < type->nodes || node < type->corners)
        return node == slot;
    bool is_face = type->dimension == 2;
    for (int axis = 0; axis < type->dimension; axis++) {
        int at = box_node_place(type->dimension, slot, axis);
        if (at != 1 && at != box_node_place(type->dimension, node, axis))
            return 0;
        is_face |= at != 1;
    }
    return is_face ? 1.0 / 4 : 1.0 / 12;
}

/* Samples the functions that are multilinear in each quarter of a square, or eighth of a cube. */
static shape_sample sample_split_box(const element_type *type, const double *place)
{
    shape_sample sample = {0};
    for (int slot = 0; slot < (type->dimension == 2 ? 9 : 27); slot++) {
        double hats[3] = {1, 1, 1};
        double slopes[3] = {0, 0, 0};
        for (int axis = 0; axis < type->dimension; axis++) {
            double offset = 2 * place[axis] - box_node_place(type->dimension, slot, axis);
            hats[axis] = fmax(1 - fabs(offset), 0);
            slopes[axis] = hats[axis] > 0 ? copysign(2, -offset) : 0;
        }
        for (int node = 0; node < type->nodes; node++) {
            double share = share_of_slot(type, node, slot);
            sample.values[node] += share * hats[0] * hats[1] * hats[2];
            for (int axis = 0; axis < 3; axis++)
                sample.derivatives[node][axis] +=
                    share * slopes[axis] * hats[(axis + 1) % 3] * hats[(axis + 2) % 3];
        }
    }
    return sample;
}

/* Each piece gets Gauss's rule of two points along each axis, since one would leave hourglass
 * modes. A point takes its coefficients from the nearest point of the whole element's rule. */
static void split_box(const element_type *type, reference_element *reference)
{
    static const int NEAREST[4] = {0, 2, 2, 1}; /* A line's rule lists its middle last. */
    double gauss = 0.25 / sqrt(3);
    reference->points = 1 << 2 * type->dimension;
    for (int point = 0; point < reference->points; point++) {
        double place[3] = {0, 0, 0};
        int site = 0;
        for (int axis = 0; axis < type->dimension; axis++) {
            int nth = point >> 2 * axis & 3;
            place[axis] = (nth < 2 ? 0.25 : 0.75) + (nth % 2 ? gauss : -gauss);
            site = 3 * site + NEAREST[nth];
        }
        reference->sites[point] = site;
        reference->weights[point] = 1.0 / reference->points;
        reference->at[point] = sample_split_box(type, place);
    }
}

void make_split_element(element_kind kind, reference_element *reference)
{
    const element_type *type = &ELEMENT_TYPES[kind];
    make_reference_element(kind, reference);
    if (type->nodes > type->corners)
        (is_box(type) ? split_box : split_simplex)(type, reference);
}
