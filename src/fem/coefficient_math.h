/* The passes that sample coefficients and temperatures; see heat/coefficients.c. */
#ifndef HLG_FEM_COEFFICIENT_MATH_H
#define HLG_FEM_COEFFICIENT_MATH_H

#include "core/pass.h"
#include "fem/stencil_math.h"

/* Where the points of some items lie. The items are cells, or else vertices. Device memory. */
typedef struct site_map {
    int points;                 /* Of each item. */
    const vector3 *coordinates; /* [columns], or NULL on a stencil. */
    const local_index *nodes;   /* [items x width], or NULL if item i is vertex i. */
    int width;
    const reference_element *reference; /* Set for cells, whose points are its quadrature points. */

    /* On a stencil. With several points, each lies half way to the neighbour on that side. */
    grid_shape grid;
    const int64_t *ids; /* [columns], or NULL if the rows have consecutive ids. */
    global_index first;
    int64_t rows, ghosts_before;
} site_map;

/* A piece of the items to which a rule applies. */
typedef struct rule_job {
    site_map sites;
    const local_index *items; /* If NULL, the piece's items are consecutive from `first`. */
    int64_t first;
    double *axes[3];

    /* What the rule's formulas gave at the points. Only `value` is always set. */
    const double *value, *earlier, *ambient, *product, *weight;
    bool is_load, is_temperature;
    double reference, constant;
    bool adds;
    double *values; /* [all items x points] */
} rule_job;

/* The minima of a tally, as extreme_key(). */
enum { LEAST_TEMPERATURE, MOST_TEMPERATURE, LEAST_LOAD, MOST_LOAD };

PASS int64_t item_of_rule(const rule_job *job, int64_t nth)
{
    return job->items ? job->items[job->first + nth] : job->first + nth;
}

/* Both ends of an edge compute the same bits, which keeps the matrix symmetric. */
PASS vector3 stencil_site(const site_map *sites, const int64_t *at, int point)
{
    double shift = sites->points == 1 || is_on_side(&sites->grid, at, point) ? 0 : point % 2 - 0.5;
    double place[3];
    for (int axis = 0; axis < 3; axis++)
        place[axis] =
            ((double)at[axis] + (axis == point / 2 ? shift : 0)) * sites->grid.spacing[axis];
    return vector_of(place[0], place[1], place[2]);
}

PASS int64_t stencil_column_id(const site_map *sites, int64_t column)
{
    int64_t ghost = column - sites->rows;
    return sites->ids                     ? sites->ids[column]
           : ghost < 0                    ? sites->first + column
           : ghost < sites->ghosts_before ? sites->first - sites->ghosts_before + ghost
                                          : sites->first - sites->ghosts_before + column;
}

PASS void locate_sites(const rule_job *job, pass_item *item)
{
    const site_map *sites = &job->sites;
    int64_t own = item_of_rule(job, item->index);
    vector3 corners[MOST_NODES];
    int64_t at[3] = {0, 0, 0};
    corners[0] = vector_of(0, 0, 0);
    for (int node = 0; node < sites->width; node++) {
        int64_t vertex = sites->nodes ? sites->nodes[own * sites->width + node] : own;
        if (sites->coordinates)
            corners[node] = sites->coordinates[vertex];
        else
            grid_coordinates(&sites->grid, stencil_column_id(sites, vertex), at);
    }
    for (int point = 0; point < sites->points; point++) {
        vector3 place = !sites->coordinates ? stencil_site(sites, at, point)
                        : sites->reference  ? position_at_sample(sites->width, corners,
                                                                 &sites->reference->at[point])
                                            : corners[0];
        int64_t to = item->index * sites->points + point;
        job->axes[0][to] = place.x;
        job->axes[1][to] = place.y;
        job->axes[2][to] = place.z;
    }
}

PASS void tally_range(pass_item *item, int least, double value)
{
    tally_min(item, least, extreme_key(-value));
    tally_min(item, least + 1, extreme_key(value));
}

/* A transfer coefficient is multiplied by the ambient temperature minus the reference. If both vary
 * within an abrupt step, that temperature is averaged with the coefficient as its weight. */
PASS void apply_rule(const rule_job *job, pass_item *item)
{
    int points = job->sites.points;
    double *to = job->values + item_of_rule(job, item->index) * points;
    for (int64_t i = item->index * points; i < (item->index + 1) * points; i++, to++) {
        double value = job->value[i];
        if (job->is_load)
            tally_range(item, LEAST_LOAD, value);
        if (job->is_temperature)
            tally_range(item, LEAST_TEMPERATURE, value);
        if (job->earlier)
            value += (value - job->earlier[i]) / 2;
        if (job->ambient) {
            double ambient = job->weight && job->weight[i] > 0 ? job->product[i] / job->weight[i]
                                                               : job->ambient[i];
            if (value != 0)
                tally_range(item, LEAST_TEMPERATURE, ambient);
            value *= ambient - job->reference;
        }
        *to = job->adds ? *to + value : value;
    }
}

PASS void apply_constant(const rule_job *job, pass_item *item)
{
    double *to = job->values + item_of_rule(job, item->index) * job->sites.points;
    for (int point = 0; point < job->sites.points; point++)
        to[point] = job->adds ? to[point] + job->constant : job->constant;
}

typedef struct temperature_job {
    const double *from, *fixed; /* `fixed` is NULL, or NaN at a free vertex. */
    double shift;               /* Is added at free vertices. */
    double *to;
} temperature_job;

PASS void shift_temperature(const temperature_job *job, pass_item *item)
{
    double fixed = job->fixed ? job->fixed[item->index] : NAN;
    double value = fixed == fixed ? fixed : job->from[item->index] + job->shift;
    job->to[item->index] = value;
    if (value == value)
        tally_range(item, LEAST_TEMPERATURE, value);
}

/* For a cell of diameter h, a step shorter than this times c h^2 / k makes the mass matrix couple
 * neighbours more strongly than conduction does. Heating one node then cools its neighbour. The
 * threshold is exact for a line of linear elements under BDF2. */
#define SHORTEST_CONSISTENT_STEP 0.25

typedef struct lumping_job {
    site_map sites; /* Of first-order cells. */
    coefficient conductivity, capacity;
    double step_length;
    double *lumped; /* Optional: [cells] 1 or 0. */
} lumping_job;

enum { CELLS_LUMPED, CELLS_CHANGED };

PASS void choose_lumping(const lumping_job *job, pass_item *item)
{
    const site_map *sites = &job->sites;
    const local_index *nodes = sites->nodes + item->index * sites->width;
    double squared_diameter = 0;
    for (int i = 1; i < sites->width; i++)
        for (int j = 0; j < i; j++) {
            vector3 edge =
                plus_scaled(sites->coordinates[nodes[i]], sites->coordinates[nodes[j]], -1);
            squared_diameter = GREATER(squared_diameter, dot(edge, edge));
        }
    bool too_short = false;
    for (int point = 0; point < GREATER(job->conductivity.per_item, job->capacity.per_item);
         point++)
        too_short |= coefficient_at(job->conductivity, item->index, point) * job->step_length <
                     coefficient_at(job->capacity, item->index, point) *
                         (SHORTEST_CONSISTENT_STEP * squared_diameter);
    tally_add(item, CELLS_LUMPED, too_short);
    if (!job->lumped)
        return;
    tally_add(item, CELLS_CHANGED, job->lumped[item->index] != too_short);
    job->lumped[item->index] = too_short;
}

#define COEFFICIENT_PASSES(X, T)                                                                   \
    X(T, locate_sites, rule_job, 0)                                                                \
    X(T, apply_rule, rule_job, PASS_TALLIES)                                                       \
    X(T, apply_constant, rule_job, 0)                                                              \
    X(T, shift_temperature, temperature_job, PASS_TALLIES)                                         \
    X(T, choose_lumping, lumping_job, PASS_TALLIES)
DECLARE_PASSES(coefficient_passes, COEFFICIENT_PASSES)

#endif
