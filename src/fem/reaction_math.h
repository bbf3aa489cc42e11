/* The passes that find the reactions of fixed vertices, and share them among the fixed faces. The
 * symbols are those of heat/reactions.c. */
#ifndef HLG_FEM_REACTION_MATH_H
#define HLG_FEM_REACTION_MATH_H

#include "fem/flux_math.h"

/* The rows of this rank's fixed vertices, as they were before elimination. */
typedef struct fixed_rows_copy {
    int64_t count;
    const local_index *rows;
    int64_t *offsets; /* [count + 1] into `values`. */
    double *values, *sums, *rhs;
    double *limited; /* The heat that the limiter has drawn through each in this step. */
    double *reactions;
} fixed_rows_copy;

typedef struct reaction_job {
    fixed_rows_copy fixed;
    sparse_rows pattern;
    const double *values, *sums, *rhs; /* Of all rows. */
    vertex_values unknowns;
    const double *fixed_values; /* [columns] */
    double reference;
    double rate; /* The mass matrix's factor in the system. */
} reaction_job;

PASS void count_fixed_row(const reaction_job *job, pass_item *item)
{
    const int64_t *range = job->pattern.offsets + job->fixed.rows[item->index];
    job->fixed.offsets[item->index] = range[1] - range[0];
}

/* `values` is NULL if they have not changed. */
PASS void copy_fixed_row(const reaction_job *job, pass_item *item)
{
    const fixed_rows_copy *fixed = &job->fixed;
    int64_t row = fixed->rows[item->index];
    fixed->rhs[item->index] = job->rhs[row];
    fixed->limited[item->index] = 0;
    if (!job->values)
        return;
    fixed->sums[item->index] = job->sums[row];
    double *copy = fixed->values + fixed->offsets[item->index];
    for (int64_t at = job->pattern.offsets[row]; at < job->pattern.offsets[row + 1]; at++)
        *copy++ = job->values[at];
}

/* `values` are those of the mass matrix. */
PASS void add_limited_heat(const reaction_job *job, pass_item *item)
{
    int64_t row = job->fixed.rows[item->index];
    job->fixed.limited[item->index] +=
        sum_of_row(&job->pattern, job->values, row) *
        (job->fixed_values[row] - job->reference - job->unknowns.owned[row]);
}

/* The product is taken by differences and the row's sum, as the solver takes its residuals. */
PASS void find_reaction(const reaction_job *job, pass_item *item)
{
    const fixed_rows_copy *fixed = &job->fixed;
    int64_t row = fixed->rows[item->index];
    const double *value = fixed->values + fixed->offsets[item->index];
    double own = job->unknowns.owned[row];
    double reaction = fixed->sums[item->index] * own - fixed->rhs[item->index];
    for (int64_t at = job->pattern.offsets[row]; at < job->pattern.offsets[row + 1]; at++)
        reaction += *value++ * (vertex_value(&job->unknowns, job->pattern.targets[at]) - own);
    fixed->reactions[item->index] = reaction + job->rate * fixed->limited[item->index];
}

/* One face of each of some cells. Each face has a share for each of its nodes. */
typedef struct face_job {
    element_work work;
    int dimension;
    const local_index *cells;
    element_face face;
    int face_nodes;
    const reference_element *face_reference;
    vertex_values unknowns;
    double *flows, *areas; /* [cells x face_nodes] set to e and a. */
} face_job;

PASS void estimate_face(const face_job *job, pass_item *item)
{
    const element_work *work = &job->work;
    int64_t cell = job->cells[item->index];
    int nodes = job->face_nodes;
    cell_means means = average_over_cell(work, job->dimension, &job->unknowns, cell);
    double *flows = job->flows + item->index * nodes;
    vector3 corners[MOST_FACE_NODES];
    corners[0] = means.place;
    for (int node = 0; node < nodes; node++) {
        corners[node] =
            work->points[work->cells.nodes[cell * work->cells.width + job->face.nodes[node]]];
        flows[node] = 0;
    }
    double area = 0;
    for (int point = 0; point < job->face_reference->points; point++) {
        const shape_sample *sample = &job->face_reference->at[point];
        local_frame frame = frame_at_sample(nodes, job->dimension - 1, corners, sample);
        double weight = job->face_reference->weights[point] * frame.measure;
        /* The way out from the cell's centre, less its part along the face, is the normal. */
        vector3 out = plus_scaled(position_at_sample(nodes, corners, sample), means.place, -1);
        double along[3] = {dot(out, tangent_at(nodes, job->dimension - 1, corners, sample, 0)), 0,
                           0};
        if (job->dimension == 3)
            along[1] = dot(out, tangent_at(nodes, 2, corners, sample, 1));
        vector3 normal = plus_scaled(out, gradient_of(2, &frame, along), -1);
        double length = sqrt(dot(normal, normal));
        double inflow = length > 0 ? dot(means.conduction, normal) / length : 0;
        area += weight;
        for (int node = 0; node < nodes; node++)
            flows[node] += weight * inflow * sample->values[node];
    }
    for (int node = 0; node < nodes; node++)
        job->areas[item->index * nodes + node] = area / nodes;
}

/* The rows on one side of a stencil, each with one share. */
typedef struct stencil_face_job {
    stencil_work work;
    int side;
    const local_index *rows, *inward; /* The latter is NO_LOCAL_INDEX if the grid is flat. */
    vertex_values unknowns;
    double *flows, *areas;
} stencil_face_job;

PASS void estimate_stencil_face(const stencil_face_job *job, pass_item *item)
{
    int64_t row = job->rows[item->index];
    local_index inward = job->inward[item->index];
    int axis = job->side / 2;
    double area = control_size(&job->work, row, job->side);
    double fall = inward == NO_LOCAL_INDEX
                      ? 0
                      : job->unknowns.owned[row] - vertex_value(&job->unknowns, inward);
    job->areas[item->index] = area;
    job->flows[item->index] = area * diffusion_along(&job->work.form, axis, row, job->side ^ 1) *
                              fall / job->work.grid.spacing[axis];
}

/* The shares, listed by their vertices. */
typedef struct share_lists {
    int64_t count;
    const local_index *vertices; /* [count] owned or ghosts. */
    const int64_t *starts;       /* [count + 1] into `shares`. */
    const local_index *shares;
} share_lists;

typedef struct sharing_job {
    fixed_rows_copy fixed;
    share_lists by_vertex;
    double *flows;
    const double *areas, *summed; /* For each share. The latter is `flows` or `areas`. */
    double *at_vertices;          /* [columns] */
    vertex_values densities;
} sharing_job;

PASS void sum_shares(const sharing_job *job, pass_item *item)
{
    const share_lists *lists = &job->by_vertex;
    double sum = 0;
    for (int64_t at = lists->starts[item->index]; at < lists->starts[item->index + 1]; at++)
        sum += job->summed[lists->shares[at]];
    job->at_vertices[lists->vertices[item->index]] = sum;
}

/* Turns a reaction into its remainder. */
PASS void subtract_estimates(const sharing_job *job, pass_item *item)
{
    job->fixed.reactions[item->index] -= job->at_vertices[job->fixed.rows[item->index]];
}

/* Turns a vertex's area into its remainder for each unit of area. */
PASS void divide_remainder(const sharing_job *job, pass_item *item)
{
    double *area = &job->at_vertices[job->fixed.rows[item->index]];
    *area = job->fixed.reactions[item->index] / *area;
}

PASS void share_remainder(const sharing_job *job, pass_item *item)
{
    const share_lists *lists = &job->by_vertex;
    double density = vertex_value(&job->densities, lists->vertices[item->index]);
    for (int64_t at = lists->starts[item->index]; at < lists->starts[item->index + 1]; at++)
        job->flows[lists->shares[at]] += density * job->areas[lists->shares[at]];
}

#define REACTION_PASSES(X, T)                                                                      \
    X(T, count_fixed_row, reaction_job, 0)                                                         \
    X(T, copy_fixed_row, reaction_job, 0)                                                          \
    X(T, add_limited_heat, reaction_job, 0)                                                        \
    X(T, find_reaction, reaction_job, 0)                                                           \
    X(T, estimate_face, face_job, 0)                                                               \
    X(T, estimate_stencil_face, stencil_face_job, 0)                                               \
    X(T, sum_shares, sharing_job, 0)                                                               \
    X(T, subtract_estimates, sharing_job, 0)                                                       \
    X(T, divide_remainder, sharing_job, 0)                                                         \
    X(T, share_remainder, sharing_job, 0)
DECLARE_PASSES(reaction_passes, REACTION_PASSES)

#endif
