/* Shape functions and quadrature rules on the reference cells. A simplex spans the origin and the
 * unit points. Quadrilaterals and hexahedra are [0, 1]^d, and a prism is a triangle times [0, 1]. A
 * pyramid stands on [-1, 1]^2, with its apex at z = 1. */
#include "mesh/element.h"

#include <complex.h>

/* A prism's vtk_order is that of VTK up to 9.6, as in ParaView 6.0. VTK 9.7 takes Gmsh's order. */
/* clang-format off */
const element_type ELEMENT_TYPES[ELEMENT_KINDS] = {
    [ELEMENT_POINT] = {"point", 1, 1, 0, 15, 1, {0}, {{0}}},
    [ELEMENT_LINE] = {"line", 2, 2, 1, 1, 3, {0}, {{0}}},
    [ELEMENT_LINE3] = {"line3", 3, 2, 1, 8, 21, {0}, {{0}}},
    [ELEMENT_TRI] = {"tri", 3, 3, 2, 2, 5, {0},
        {{ELEMENT_LINE, {0, 1}}, {ELEMENT_LINE, {1, 2}}, {ELEMENT_LINE, {2, 0}}}},
    [ELEMENT_TRI6] = {"tri6", 6, 3, 2, 9, 22, {0},
        {{ELEMENT_LINE3, {0, 1, 3}}, {ELEMENT_LINE3, {1, 2, 4}}, {ELEMENT_LINE3, {2, 0, 5}}}},
    [ELEMENT_QUAD] = {"quad", 4, 4, 2, 3, 9, {0},
        {{ELEMENT_LINE, {0, 1}}, {ELEMENT_LINE, {1, 2}}, {ELEMENT_LINE, {2, 3}}, {ELEMENT_LINE, {3, 0}}}},
    [ELEMENT_QUAD8] = {"quad8", 8, 4, 2, 16, 23, {0},
        {{ELEMENT_LINE3, {0, 1, 4}}, {ELEMENT_LINE3, {1, 2, 5}}, {ELEMENT_LINE3, {2, 3, 6}}, {ELEMENT_LINE3, {3, 0, 7}}}},
    [ELEMENT_QUAD9] = {"quad9", 9, 4, 2, 10, 28, {0},
        {{ELEMENT_LINE3, {0, 1, 4}}, {ELEMENT_LINE3, {1, 2, 5}}, {ELEMENT_LINE3, {2, 3, 6}}, {ELEMENT_LINE3, {3, 0, 7}}}},
    [ELEMENT_TET] = {"tet", 4, 4, 3, 4, 10, {0},
        {{ELEMENT_TRI, {0, 1, 2}}, {ELEMENT_TRI, {0, 1, 3}}, {ELEMENT_TRI, {0, 2, 3}}, {ELEMENT_TRI, {1, 2, 3}}}},
    [ELEMENT_TET10] = {"tet10", 10, 4, 3, 11, 24, {0, 1, 2, 3, 4, 5, 6, 7, 9, 8},
        {{ELEMENT_TRI6, {0, 1, 2, 4, 5, 6}}, {ELEMENT_TRI6, {0, 1, 3, 4, 9, 7}},
         {ELEMENT_TRI6, {0, 2, 3, 6, 8, 7}}, {ELEMENT_TRI6, {1, 2, 3, 5, 8, 9}}}},
    [ELEMENT_HEX] = {"hex", 8, 8, 3, 5, 12, {0},
        {{ELEMENT_QUAD, {0, 1, 2, 3}}, {ELEMENT_QUAD, {4, 5, 6, 7}}, {ELEMENT_QUAD, {0, 1, 5, 4}},
         {ELEMENT_QUAD, {1, 2, 6, 5}}, {ELEMENT_QUAD, {2, 3, 7, 6}}, {ELEMENT_QUAD, {3, 0, 4, 7}}}},
    [ELEMENT_HEX20] = {"hex20", 20, 8, 3, 17, 25,
        {0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 13, 9, 16, 18, 19, 17, 10, 12, 14, 15},
        {{ELEMENT_QUAD8, {0, 1, 2, 3, 8, 11, 13, 9}}, {ELEMENT_QUAD8, {4, 5, 6, 7, 16, 18, 19, 17}},
         {ELEMENT_QUAD8, {0, 1, 5, 4, 8, 12, 16, 10}}, {ELEMENT_QUAD8, {1, 2, 6, 5, 11, 14, 18, 12}},
         {ELEMENT_QUAD8, {2, 3, 7, 6, 13, 15, 19, 14}}, {ELEMENT_QUAD8, {3, 0, 4, 7, 9, 10, 17, 15}}}},
    [ELEMENT_HEX27] = {"hex27", 27, 8, 3, 12, 29,
        {0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 13, 9, 16, 18, 19, 17, 10, 12, 14, 15, 22, 23, 21, 24, 20, 25, 26},
        {{ELEMENT_QUAD9, {0, 1, 2, 3, 8, 11, 13, 9, 20}}, {ELEMENT_QUAD9, {4, 5, 6, 7, 16, 18, 19, 17, 25}},
         {ELEMENT_QUAD9, {0, 1, 5, 4, 8, 12, 16, 10, 21}}, {ELEMENT_QUAD9, {1, 2, 6, 5, 11, 14, 18, 12, 23}},
         {ELEMENT_QUAD9, {2, 3, 7, 6, 13, 15, 19, 14, 24}}, {ELEMENT_QUAD9, {3, 0, 4, 7, 9, 10, 17, 15, 22}}}},
    [ELEMENT_PRISM] = {"prism", 6, 6, 3, 6, 13, {0, 2, 1, 3, 5, 4},
        {{ELEMENT_TRI, {0, 1, 2}}, {ELEMENT_TRI, {3, 4, 5}}, {ELEMENT_QUAD, {0, 1, 4, 3}},
         {ELEMENT_QUAD, {1, 2, 5, 4}}, {ELEMENT_QUAD, {2, 0, 3, 5}}}},
    [ELEMENT_PYRAMID] = {"pyramid", 5, 5, 3, 7, 14, {0},
        {{ELEMENT_QUAD, {0, 1, 2, 3}}, {ELEMENT_TRI, {0, 1, 4}}, {ELEMENT_TRI, {1, 2, 4}},
         {ELEMENT_TRI, {2, 3, 4}}, {ELEMENT_TRI, {3, 0, 4}}}},
};
/* clang-format on */

element_kind element_of_gmsh_type(int64_t gmsh_type)
{
    int kind = 0;
    while (kind < ELEMENT_KINDS && ELEMENT_TYPES[kind].gmsh_type != gmsh_type)
        kind++;
    return (element_kind)kind;
}

int box_node_place(int dimension, int node, int axis)
{
    /* The corners come first, then the middles of the edges, of the faces, and of the cell. */
    static const char *const SQUARE[] = {"00", "20", "22", "02", "10", "21", "12", "01", "11"};
    static const char *const CUBE[] = {"000", "200", "220", "020", "002", "202", "222",
                                       "022", "100", "010", "001", "210", "201", "120",
                                       "221", "021", "102", "012", "212", "122", "110",
                                       "101", "011", "211", "121", "112", "111"};
    return (dimension == 2 ? SQUARE : CUBE)[node][axis] - '0';
}

typedef double complex number;

static number simplex_shape(const element_type *type, int node, const number *place)
{
    static const int EDGES[6][2] = {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}};
    number weights[4] = {1, place[0], place[1], place[2]};
    for (int axis = 0; axis < type->dimension; axis++)
        weights[0] -= place[axis];
    if (node >= type->corners)
        return 4 * weights[EDGES[node - type->corners][0]] *
               weights[EDGES[node - type->corners][1]];
    return type->nodes == type->corners ? weights[node] : weights[node] * (2 * weights[node] - 1);
}

/* With 9 or 27 nodes, a shape function is a product of parabolas. The serendipity elements, with 8
 * or 20, have a parabola only along a mid-edge node's own edge. The function of a corner is then
 * the multilinear one, times the plane that vanishes at the three or two nearest nodes. */
static number quadratic_box_shape(const element_type *type, int node, const number *place)
{
    bool is_serendipity = type->nodes % 3 != 0;
    number product = 1;
    number plane = 1;
    for (int axis = 0; axis < type->dimension; axis++) {
        int at = box_node_place(type->dimension, node, axis);
        number linear = at == 0 ? 1 - place[axis] : place[axis];
        product *= at == 1          ? 4 * linear * (1 - linear)
                   : is_serendipity ? linear
                                    : linear * (2 * linear - 1);
        plane -= 2 * (1 - linear);
    }
    return is_serendipity && node < type->corners ? product * plane : product;
}

static number shape(element_kind kind, int node, const number *place)
{
    if (is_quadratic_box(ELEMENT_TYPES[kind].nodes, ELEMENT_TYPES[kind].dimension))
        return quadratic_box_shape(&ELEMENT_TYPES[kind], node, place);
    bool right = node % 4 == 1 || node % 4 == 2;
    bool back = node % 4 >= 2;
    number square = (right ? place[0] : 1 - place[0]) * (back ? place[1] : 1 - place[1]);
    if (kind == ELEMENT_QUAD)
        return square;
    if (kind == ELEMENT_HEX)
        return square * (node >= 4 ? place[2] : 1 - place[2]);
    if (kind == ELEMENT_PRISM)
        return simplex_shape(&ELEMENT_TYPES[ELEMENT_TRI], node % 3, place) *
               (node >= 3 ? place[2] : 1 - place[2]);
    if (kind != ELEMENT_PYRAMID)
        return simplex_shape(&ELEMENT_TYPES[kind], node, place);
    /* Rational, so as to be linear on the triangular faces (Bedrosian, 1992). */
    number below_apex = 1 - place[2] + (creal(place[2]) == 1 ? 1e-15 : 0);
    return node == 4 ? place[2]
                     : (below_apex + (right ? place[0] : -place[0])) *
                           (below_apex + (back ? place[1] : -place[1])) / (4 * below_apex);
}

/* Differentiates by a complex step: Im f(x + ih) / h has no cancellation, so a tiny h makes it
 * exact to rounding. */
shape_sample sample_shapes(element_kind kind, const double *place)
{
    const double step = 0x1p-200;
    shape_sample sample = {{1}, {{0}}};
    for (int axis = 0; axis < ELEMENT_TYPES[kind].dimension; axis++) {
        number moved[3] = {place[0], place[1], place[2]};
        moved[axis] += step * (number)I;
        for (int node = 0; node < ELEMENT_TYPES[kind].nodes; node++) {
            number value = shape(kind, node, moved);
            sample.values[node] = creal(value);
            sample.derivatives[node][axis] = cimag(value) / step;
        }
    }
    return sample;
}

double distance_outside(element_kind kind, const double *place)
{
    int dimension = ELEMENT_TYPES[kind].dimension;
    if (kind == ELEMENT_PYRAMID)
        return fmax(-place[2], fmax(fabs(place[0]), fabs(place[1])) + place[2] - 1);
    int simplex_axes = is_box(&ELEMENT_TYPES[kind]) ? 0 : kind == ELEMENT_PRISM ? 2 : dimension;
    double sum = 0;
    double outside = -1;
    for (int axis = 0; axis < dimension; axis++) {
        sum += axis < simplex_axes ? place[axis] : 0;
        outside = fmax(outside, fmax(-place[axis], place[axis] - 1));
    }
    return fmax(outside, sum - 1);
}

typedef struct quadrature {
    int count;
    double places[MOST_POINTS][3], weights[MOST_POINTS];
} quadrature;

static void add_point(quadrature *rule, double x, double y, double z, double weight)
{
    memcpy(rule->places[rule->count], (double[]){x, y, z}, sizeof rule->places[0]);
    rule->weights[rule->count++] = weight;
}

/* Adds the points of a simplex that have all barycentric coordinates but one equal to `a`. */
static void add_orbit(quadrature *rule, int dimension, double a, double weight)
{
    double b = 1 - dimension * a;
    for (int odd = -1; odd < dimension; odd++)
        add_point(rule, odd == 0 ? b : a,
                  dimension < 2 ? 0
                  : odd == 1    ? b
                                : a,
                  dimension < 3 ? 0
                  : odd == 2    ? b
                                : a,
                  weight);
}

/* The product of a rule with a rule on [0, 1] along a further axis. */
static quadrature extruded(quadrature base, quadrature line, int axis)
{
    quadrature rule = {0};
    for (int i = 0; i < base.count; i++)
        for (int j = 0; j < line.count; j++) {
            double *place = base.places[i];
            place[axis] = line.places[j][0];
            add_point(&rule, place[0], place[1], place[2], base.weights[i] * line.weights[j]);
        }
    return rule;
}

/* Gauss's rules on lines, and rules of degree 2 on linear triangles and tetrahedra.
 * Second-order triangles get Dunavant's rule of degree 4, and second-order tetrahedra
 * Walkington's of degree 5. */
static quadrature simplex_rule(element_kind kind)
{
    const double mid_edge = 0.045503704125649649492;
    quadrature rule = {0};
    if (kind == ELEMENT_LINE) {
        add_orbit(&rule, 1, 0.5 - 0.5 / sqrt(3), 0.5);
    } else if (kind == ELEMENT_LINE3) {
        add_orbit(&rule, 1, 0.5 - 0.5 * sqrt(0.6), 5.0 / 18);
        add_point(&rule, 0.5, 0, 0, 8.0 / 18);
    } else if (kind == ELEMENT_TRI) {
        add_orbit(&rule, 2, 1.0 / 6, 1.0 / 6);
    } else if (kind == ELEMENT_TRI6) {
        add_orbit(&rule, 2, 0.44594849091596488632, 0.22338158967801146570 / 2);
        add_orbit(&rule, 2, 0.09157621350977074346, 0.10995174365532186764 / 2);
    } else if (kind == ELEMENT_TET) {
        add_orbit(&rule, 3, (5 - sqrt(5)) / 20, 1.0 / 24);
    } else if (kind == ELEMENT_TET10) {
        add_orbit(&rule, 3, 0.31088591926330060980, 0.018781320953002641800);
        add_orbit(&rule, 3, 0.092735250310891226402, 0.012248840519393658257);
        for (int near = 1; near < 7; near++)
            add_point(&rule, near & 1 ? mid_edge : 0.5 - mid_edge,
                      near & 2 ? mid_edge : 0.5 - mid_edge, near & 4 ? mid_edge : 0.5 - mid_edge,
                      0.0070910034628469110730);
    } else {
        add_point(&rule, 0, 0, 0, 1);
    }
    return rule;
}

static quadrature rule_for(element_kind kind)
{
    const element_type *type = &ELEMENT_TYPES[kind];
    quadrature line = simplex_rule(type->nodes > type->corners ? ELEMENT_LINE3 : ELEMENT_LINE);
    quadrature square = extruded(line, line, 1);
    if (is_box(type))
        return type->dimension == 2 ? square : extruded(square, line, 2);
    if (kind == ELEMENT_PRISM)
        return extruded(simplex_rule(ELEMENT_TRI), line, 2);
    if (kind != ELEMENT_PYRAMID)
        return simplex_rule(kind);
    /* A pyramid's rule is a cube's, with the top collapsed to the apex. */
    quadrature rule = extruded(square, simplex_rule(ELEMENT_LINE3), 2);
    for (int i = 0; i < rule.count; i++) {
        double width = 1 - rule.places[i][2];
        rule.places[i][0] = (2 * rule.places[i][0] - 1) * width;
        rule.places[i][1] = (2 * rule.places[i][1] - 1) * width;
        rule.weights[i] *= 4 * width * width;
    }
    return rule;
}

void make_reference_element(element_kind kind, reference_element *reference)
{
    quadrature rule = rule_for(kind);
    *reference = (reference_element){.points = rule.count};
    for (int point = 0; point < rule.count; point++) {
        reference->sites[point] = point;
        reference->weights[point] = rule.weights[point];
        reference->at[point] = sample_shapes(kind, rule.places[point]);
    }
}
