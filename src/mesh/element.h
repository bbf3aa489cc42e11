/* Lagrange elements, with their nodes in Gmsh's order, and the geometry of a cell. Both back ends
 * compile this. */
#ifndef HLG_MESH_ELEMENT_H
#define HLG_MESH_ELEMENT_H

#include <math.h>

#include "core/base.h"

/* X(kind, nodes, dimension), by rising dimension. */
#define FOR_EACH_ELEMENT(X)                                                                        \
    X(POINT, 1, 0)                                                                                 \
    X(LINE, 2, 1)                                                                                  \
    X(LINE3, 3, 1)                                                                                 \
    X(TRI, 3, 2)                                                                                   \
    X(TRI6, 6, 2)                                                                                  \
    X(QUAD, 4, 2)                                                                                  \
    X(QUAD8, 8, 2)                                                                                 \
    X(QUAD9, 9, 2)                                                                                 \
    X(TET, 4, 3)                                                                                   \
    X(TET10, 10, 3) X(HEX, 8, 3) X(HEX20, 20, 3) X(HEX27, 27, 3) X(PRISM, 6, 3) X(PYRAMID, 5, 3)

#define ELEMENT_CONSTANT(kind, nodes, dimension) ELEMENT_##kind,
typedef enum element_kind { FOR_EACH_ELEMENT(ELEMENT_CONSTANT) ELEMENT_KINDS } element_kind;

/* The 27-node hexahedron has the most of each. It has 27 points, and 64 once it is split. */
enum { MOST_NODES = 27, MOST_POINTS = 64, MOST_FACES = 6, MOST_FACE_NODES = 9 };

typedef struct element_face {
    element_kind kind; /* ELEMENT_POINT past the last face. */
    int nodes[MOST_FACE_NODES];
} element_face;

typedef struct element_type {
    const char *name;
    int nodes, corners, dimension;
    int gmsh_type, vtk_type;
    int vtk_order[MOST_NODES]; /* All 0 if VTK's order is the same as Gmsh's. */
    element_face faces[MOST_FACES + 1];
} element_type;

extern const element_type ELEMENT_TYPES[ELEMENT_KINDS];

/* Returns ELEMENT_KINDS for a type that is not supported. */
element_kind element_of_gmsh_type(int64_t gmsh_type);

/* Whether the element is a quadrilateral or a hexahedron, of either order. */
static inline bool is_box(const element_type *type)
{
    return type->dimension >= 2 && type->corners == 1 << type->dimension;
}

/* Whether it is one of second order. Kernels know an element by these two constants. */
HOST_DEVICE bool is_quadratic_box(int nodes, int dimension)
{
    return dimension >= 2 && nodes >= 4 * dimension;
}

/* The shape functions at one place of the reference cell. */
typedef struct shape_sample {
    double values[MOST_NODES];
    double derivatives[MOST_NODES][3];
} shape_sample;

/* A quadrature rule that integrates the mass matrix of an undistorted cell exactly. */
typedef struct reference_element {
    int points;
    /* Coefficients are sampled at the points of the element that is not split. This is the one of
     * those whose values each point takes: the point's own number, but in a split quadratic box. */
    int sites[MOST_POINTS];
    double weights[MOST_POINTS];
    shape_sample at[MOST_POINTS];
} reference_element;

shape_sample sample_shapes(element_kind kind, const double *place);
void make_reference_element(element_kind kind, reference_element *reference);
/* The reference element for a lumped mass. For a first-order element it is the usual one. A
 * second-order element is split into first-order cells between its nodes; see split_element.c. */
void make_split_element(element_kind kind, reference_element *reference);
/* Where a node of a quadrilateral or a hexahedron lies along an axis: at 0, 1 or 2 halves. */
int box_node_place(int dimension, int node, int axis);
/* How far a place lies outside the reference cell; negative inside. */
double distance_outside(element_kind kind, const double *place);

typedef struct vector3 {
    double x, y, z;
} vector3;

HOST_DEVICE vector3 vector_of(double x, double y, double z)
{
    vector3 vector = {x, y, z};
    return vector;
}

HOST_DEVICE vector3 scaled(vector3 a, double factor)
{
    return vector_of(a.x * factor, a.y * factor, a.z * factor);
}

HOST_DEVICE vector3 plus_scaled(vector3 a, vector3 b, double factor)
{
    return vector_of(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor);
}

HOST_DEVICE double dot(vector3 a, vector3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

HOST_DEVICE vector3 cross(vector3 a, vector3 b)
{
    return vector_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* The map from the reference cell at one place, also for a surface or a line in space. */
typedef struct local_frame {
    vector3 duals[3]; /* The gradients of the reference coordinates. */
    /* Length, area or volume per unit of the reference cell. A volume has a sign. */
    double measure;
} local_frame;

#define GEOMETRY HOST_DEVICE __attribute__((always_inline))

/* The derivative of the cell's map along a reference axis. Nodes are taken relative to the first,
 * so that a cell far from the origin loses no digits. */
GEOMETRY vector3 tangent_at(int nodes, int dimension, const vector3 *corners,
                            const shape_sample *sample, int axis)
{
    if (nodes == dimension + 1)
        return plus_scaled(corners[axis + 1], corners[0], -1);
    vector3 tangent = {0, 0, 0};
    for (int node = 1; node < nodes; node++)
        tangent = plus_scaled(tangent, plus_scaled(corners[node], corners[0], -1),
                              sample->derivatives[node][axis]);
    return tangent;
}

GEOMETRY local_frame frame_at_sample(int nodes, int dimension, const vector3 *corners,
                                     const shape_sample *sample)
{
    local_frame frame = {{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}, 1};
    if (dimension == 0)
        return frame;
    vector3 first = tangent_at(nodes, dimension, corners, sample, 0);
    if (dimension == 1) {
        frame.duals[0] = scaled(first, 1 / dot(first, first));
        frame.measure = sqrt(dot(first, first));
        return frame;
    }
    vector3 second = tangent_at(nodes, dimension, corners, sample, 1);
    vector3 normal = cross(first, second);
    vector3 third = dimension == 3 ? tangent_at(nodes, dimension, corners, sample, 2) : normal;
    double volume = dot(normal, third);
    double inverse = 1 / volume;
    frame.duals[0] = scaled(cross(second, third), inverse);
    frame.duals[1] = scaled(cross(third, first), inverse);
    frame.duals[2] = scaled(normal, inverse);
    frame.measure = dimension == 3 ? volume : sqrt(volume);
    return frame;
}

GEOMETRY vector3 gradient_of(int dimension, const local_frame *frame, const double *derivatives)
{
    vector3 gradient = scaled(frame->duals[0], derivatives[0]);
    for (int axis = 1; axis < dimension; axis++)
        gradient = plus_scaled(gradient, frame->duals[axis], derivatives[axis]);
    return gradient;
}

GEOMETRY vector3 position_at_sample(int nodes, const vector3 *corners, const shape_sample *sample)
{
    vector3 position = corners[0];
    for (int node = 1; node < nodes; node++)
        position =
            plus_scaled(position, plus_scaled(corners[node], corners[0], -1), sample->values[node]);
    return position;
}

#endif
