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
    const int64_t *ids;            /* [columns], or NULL if the rows have consecutive ids. */
    const local_index *neighbours; /* With `ids`: [rows x 2 dimension], as in the mesh. */
    global_index first;
    int64_t rows, ghosts_before;
} site_map;

/* A piece of the items to which a rule applies. */
typedef struct rule_job {
    site_map sites;
    const local_index *items; /* If NULL, the piece's items are consecutive from `first`. */
    int64_t first;
    double *axes[3];
    const double *vertex_temperatures; /* [columns] */
    double *temperatures, *raised;     /* At the points; and the same, raised by `difference`. */
    double difference;

    /* What the rule's formulas gave at the points. Only `value` is always set. */
    const double *value, *earlier, *ambient, *product, *weight;
    const double *raised_value, *raised_ambient; /* What they gave at the raised temperatures. */
    bool is_load, is_temperature, radiates, gives_transfer;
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

/* Returns the column of a row's neighbour towards a side, which must exist. */
PASS int64_t stencil_neighbour_column(const site_map *sites, int64_t row, int side)
{
    if (sites->ids)
        return sites->neighbours[row * 2 * sites->grid.dimension + side];
    int64_t neighbour = row + (side % 2 ? 1 : -1) * grid_stride(&sites->grid, side / 2);
    return neighbour < 0             ? sites->rows + sites->ghosts_before + neighbour
           : neighbour < sites->rows ? neighbour
                                     : sites->ghosts_before + neighbour;
}

PASS double temperature_at_site(const site_map *sites, const double *temperatures, int64_t own,
                                int point)
{
    if (sites->reference) {
        const local_index *nodes = sites->nodes + own * sites->width;
        double first = temperatures[nodes[0]];
        double rise = 0;
        for (int node = 1; node < sites->width; node++)
            rise += sites->reference->at[point].values[node] * (temperatures[nodes[node]] - first);
        return first + rise;
    }
    int64_t vertex = sites->nodes ? sites->nodes[own] : own;
    if (sites->points == 1)
        return temperatures[vertex];
    int64_t at[3];
    grid_coordinates(&sites->grid, stencil_column_id(sites, vertex), at);
    int64_t other = is_on_side(&sites->grid, at, point)
                        ? vertex
                        : stencil_neighbour_column(sites, vertex, point);
    return (temperatures[vertex] + temperatures[other]) / 2;
}

PASS void interpolate_temperatures(const rule_job *job, pass_item *item)
{
    int64_t own = item_of_rule(job, item->index);
    for (int point = 0; point < job->sites.points; point++) {
        int64_t to = item->index * job->sites.points + point;
        job->temperatures[to] =
            temperature_at_site(&job->sites, job->vertex_temperatures, own, point);
        job->raised[to] = job->temperatures[to] + job->difference;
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

#define STEFAN_BOLTZMANN 5.670374419e-8 /* W / (m^2 K^4) */

/* The heat that enters at a point, for each unit of area or volume. */
PASS double inflow_at(const rule_job *job, int64_t i, bool is_raised)
{
    double value = (is_raised ? job->raised_value : job->value)[i];
    if (!job->ambient)
        return value;
    double inside = (is_raised ? job->raised : job->temperatures)[i];
    double outside = (is_raised ? job->raised_ambient : job->ambient)[i];
    if (job->radiates)
        value *= STEFAN_BOLTZMANN * (outside + inside) * (outside * outside + inside * inside);
    return value * (outside - inside);
}

/* Replaces an inflow f(T) by a line through its present value, whose slope is minus the transfer
 * coefficient. The slope only steers the iteration. It is that of f, but never rises, and for
 * convection falls at least as H does, so that the matrix stays definite. */
PASS void apply_tangent(const rule_job *job, pass_item *item)
{
    int points = job->sites.points;
    double *to = job->values + item_of_rule(job, item->index) * points;
    for (int64_t i = item->index * points; i < (item->index + 1) * points; i++, to++) {
        double inflow = inflow_at(job, i, false);
        double least = job->ambient && !job->radiates ? job->value[i] : 0;
        double transfer = fmax((inflow - inflow_at(job, i, true)) / job->difference, least);
        if (job->is_load)
            tally_range(item, LEAST_LOAD, inflow);
        if (job->ambient && transfer != 0)
            tally_range(item, LEAST_TEMPERATURE, job->ambient[i]);
        if (job->earlier)
            inflow += (inflow - job->earlier[i]) / 2;
        double value = job->gives_transfer
                           ? transfer
                           : inflow + transfer * (job->temperatures[i] - job->reference);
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

/* Two updates of the nonlinear iteration, and a factor that brings their sizes' sum to 1. */
typedef struct update_job {
    const double *now, *before;
    double scale;
} update_job;

enum { ALONG_LAST_UPDATE, SQUARED_DIFFERENCE, UPDATE_SUMS };

/* The products are summed in fixed point, so that every partition gives the same bits. */
PASS void compare_updates(const update_job *job, pass_item *item)
{
    const double unit = 1 << 26;
    double before = job->scale * job->before[item->index];
    double difference = job->scale * job->now[item->index] - before;
    tally_add(item, ALONG_LAST_UPDATE, (int64_t)(unit * before * difference));
    tally_add(item, SQUARED_DIFFERENCE, (int64_t)(unit * difference * difference));
}

/* For a cell of diameter h, a step shorter than this times c h^2 / k makes the mass matrix couple
 * neighbours more strongly than conduction does. Heating one node then cools its neighbour. The
 * threshold is exact for a line of linear elements under BDF2. */
#define SHORTEST_CONSISTENT_STEP 0.25

typedef struct lumping_job {
    site_map sites; /* Of first-order cells. */
    weak_form form;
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
    const weak_form *form = &job->form;
    bool varies = form->diffusion.per_item > 1 || form->diffusion_y.per_item > 1 ||
                  form->diffusion_z.per_item > 1 || form->mass.per_item > 1;
    for (int point = 0; point < (varies ? sites->points : 1); point++) {
        vector3 along = diffusion_at(form, item->index, point);
        too_short |= fmin(fmin(along.x, along.y), along.z) * job->step_length <
                     coefficient_at(form->mass, item->index, point) *
                         (SHORTEST_CONSISTENT_STEP * squared_diameter);
    }
    tally_add(item, CELLS_LUMPED, too_short);
    if (!job->lumped)
        return;
    tally_add(item, CELLS_CHANGED, job->lumped[item->index] != too_short);
    job->lumped[item->index] = too_short;
}

#define COEFFICIENT_PASSES(X, T)                                                                   \
    X(T, locate_sites, rule_job, 0)                                                                \
    X(T, apply_rule, rule_job, PASS_TALLIES)                                                       \
    X(T, interpolate_temperatures, rule_job, 0)                                                    \
    X(T, apply_tangent, rule_job, PASS_TALLIES)                                                    \
    X(T, compare_updates, update_job, PASS_TALLIES)                                                \
    X(T, apply_constant, rule_job, 0)                                                              \
    X(T, shift_temperature, temperature_job, PASS_TALLIES)                                         \
    X(T, choose_lumping, lumping_job, PASS_TALLIES)
DECLARE_PASSES(coefficient_passes, COEFFICIENT_PASSES)

#endif
