/* The passes that integrate temperatures and heat flows over sides and regions; see heat/results.c.
 *
 * A pass's tallies are integers, so real sums are taken by a tree instead. Each item of a pass
 * measures a batch of consecutive things, and merge_batches() joins batches until one is left. The
 * order of the additions is then the same on any number of threads. */
#ifndef HLG_FEM_MEASURE_MATH_H
#define HLG_FEM_MEASURE_MATH_H

#include "core/pass.h"
#include "fem/stencil_math.h"

/* This many keep the partial sums under two bytes for each cell. */
enum { BATCH_LENGTH = 32 };

typedef struct patch_sums {
    double size, integral; /* The area or volume, and the integral of the temperature. */
    double heat, gross;    /* The sum of the heat flows, and the sum of their magnitudes. */
    double low, high;
} patch_sums;

HOST_DEVICE patch_sums empty_sums(void)
{
    patch_sums none = {0, 0, 0, 0, INFINITY, -INFINITY};
    return none;
}

HOST_DEVICE void merge_sums(patch_sums *total, const patch_sums *part)
{
    total->size += part->size;
    total->integral += part->integral;
    total->heat += part->heat;
    total->gross += part->gross;
    total->low = LESSER(total->low, part->low);
    total->high = GREATER(total->high, part->high);
}

PASS void add_heat(patch_sums *sum, double heat)
{
    sum->heat += heat;
    sum->gross += fabs(heat);
}

PASS void widen_range(patch_sums *sum, double value)
{
    sum->low = LESSER(sum->low, value);
    sum->high = GREATER(sum->high, value);
}

/* A value for each vertex, with those of the ghosts in an array of their own. */
typedef struct vertex_values {
    const double *owned, *ghosts;
    int64_t rows;
} vertex_values;

PASS double vertex_value(const vertex_values *values, int64_t vertex)
{
    return vertex < values->rows ? values->owned[vertex] : values->ghosts[vertex - values->rows];
}

/* The things that a pass measures, and where it leaves a result for each batch of them. */
typedef struct batch_list {
    const local_index *items; /* [count], or NULL for 0, 1, 2 and so on. */
    int64_t count;
    patch_sums *results;
} batch_list;

#define FOR_EACH_IN_BATCH(nth, batches, item)                                                      \
    for (int64_t nth = (item)->index * BATCH_LENGTH;                                               \
         nth < LESSER(((item)->index + 1) * BATCH_LENGTH, (batches).count); nth++)

PASS int64_t listed_item(const local_index *items, int64_t nth)
{
    return items ? items[nth] : nth;
}

/* The inflow at a point is load - transfer u for the unknown u. */
typedef struct integrands {
    vertex_values temperatures, unknowns;
    coefficient load, transfer;
} integrands;

typedef struct cell_measure_job {
    batch_list batches;
    integrands given;
    element_work work;
    int dimension;
    bool wants_temperatures;
} cell_measure_job;

PASS double value_at_sample(int nodes, const shape_sample *sample, const double *values)
{
    double sum = 0;
    for (int node = 0; node < nodes; node++)
        sum += sample->values[node] * values[node];
    return sum;
}

/* The inflow is integrated by the rule that assembled it, which for a lumped second-order cell is
 * that of its linear pieces. */
PASS void measure_cell(int nodes, int dimension, const cell_measure_job *job, int64_t cell,
                       patch_sums *sum)
{
    const element_work *work = &job->work;
    const integrands *given = &job->given;
    const reference_element *reference =
        &work->references[!job->wants_temperatures &&
                          coefficient_at(work->form.lumped, cell, 0) != 0];
    vector3 corners[MOST_NODES];
    double temperatures[MOST_NODES];
    double unknowns[MOST_NODES];
    for (int node = 0; node < nodes; node++) {
        local_index vertex = work->cells.nodes[cell * nodes + node];
        corners[node] = work->points[vertex];
        temperatures[node] = vertex_value(&given->temperatures, vertex);
        unknowns[node] = given->transfer.factor != 0 ? vertex_value(&given->unknowns, vertex) : 0;
        if (job->wants_temperatures)
            widen_range(sum, temperatures[node]);
    }
    if (nodes == dimension + 1 && job->wants_temperatures && given->transfer.factor == 0 &&
        given->load.per_item <= 1) {
        /* A linear simplex with a uniform load needs no quadrature. */
        double size = fabs(frame_at_sample(nodes, dimension, corners, reference->at).measure) /
                      (dimension == 3 ? 6 : GREATER(dimension, 1));
        double total = 0;
        for (int node = 0; node < nodes; node++)
            total += temperatures[node];
        sum->size += size;
        sum->integral += size * total / nodes;
        add_heat(sum, size * coefficient_at(given->load, cell, 0));
        return;
    }
    double measure = 0;
    for (int point = 0; point < reference->points; point++) {
        const shape_sample *sample = &reference->at[point];
        if (point == 0 || nodes != dimension + 1)
            measure = fabs(frame_at_sample(nodes, dimension, corners, sample).measure);
        double weight = reference->weights[point] * measure;
        int site = reference->sites[point];
        double inflow = coefficient_at(given->load, cell, site);
        if (given->transfer.factor != 0)
            inflow -= coefficient_at(given->transfer, cell, site) *
                      value_at_sample(nodes, sample, unknowns);
        add_heat(sum, weight * inflow);
        if (job->wants_temperatures) {
            sum->size += weight;
            sum->integral += weight * value_at_sample(nodes, sample, temperatures);
        }
    }
}

/* The commonest kinds get loops of constant length, which unroll. */
PASS void measure_cells(const cell_measure_job *job, pass_item *item)
{
    patch_sums sum = empty_sums();
    FOR_EACH_IN_BATCH (nth, job->batches, item) {
        int64_t cell = listed_item(job->batches.items, nth);
        if (job->work.kind == ELEMENT_TRI)
            measure_cell(3, 2, job, cell, &sum);
        else if (job->work.kind == ELEMENT_QUAD)
            measure_cell(4, 2, job, cell, &sum);
        else if (job->work.kind == ELEMENT_TET)
            measure_cell(4, 3, job, cell, &sum);
        else if (job->work.kind == ELEMENT_HEX)
            measure_cell(8, 3, job, cell, &sum);
        else
            measure_cell(job->work.cells.width, job->dimension, job, cell, &sum);
    }
    job->batches.results[item->index] = sum;
}

enum { NO_SIDE = -1 };

/* The volume of a row's control volume, or its area on a side. */
PASS double control_size(const stencil_work *work, int64_t row, int side)
{
    const grid_shape *grid = &work->grid;
    int64_t at[3];
    double size = 1;
    grid_coordinates(grid, stencil_vertex_id(work, row), at);
    for (int axis = 0; axis < 3; axis++)
        if (axis < grid->dimension && (side == NO_SIDE || axis != side / 2))
            size *=
                grid->spacing[axis] *
                (is_on_side(grid, at, 2 * axis) != is_on_side(grid, at, 2 * axis + 1) ? 0.5 : 1);
    return size;
}

typedef struct stencil_measure_job {
    batch_list batches; /* Of rows. The coefficients follow the order of this list. */
    integrands given;
    stencil_work work;
    int side;
} stencil_measure_job;

PASS void measure_control_volumes(const stencil_measure_job *job, pass_item *item)
{
    const integrands *given = &job->given;
    patch_sums sum = empty_sums();
    FOR_EACH_IN_BATCH (nth, job->batches, item) {
        int64_t row = listed_item(job->batches.items, nth);
        double size = control_size(&job->work, row, job->side);
        sum.size += size;
        sum.integral += size * given->temperatures.owned[row];
        widen_range(&sum, given->temperatures.owned[row]);
        add_heat(&sum,
                 size * (coefficient_at(given->load, nth, 0) -
                         coefficient_at(given->transfer, nth, 0) * given->unknowns.owned[row]));
    }
    job->batches.results[item->index] = sum;
}

typedef struct flow_sum_job {
    batch_list batches;
    const double *flows;
} flow_sum_job;

PASS void sum_flows(const flow_sum_job *job, pass_item *item)
{
    patch_sums sum = empty_sums();
    FOR_EACH_IN_BATCH (nth, job->batches, item)
        add_heat(&sum, job->flows[listed_item(job->batches.items, nth)]);
    job->batches.results[item->index] = sum;
}

PASS double sum_of_row(const sparse_rows *pattern, const double *values, int64_t row)
{
    double sum = 0;
    for (int64_t at = pattern->offsets[row]; at < pattern->offsets[row + 1]; at++)
        sum += values[at];
    return sum;
}

/* The time stepping's du/dt is `weight` (now - before) - `earlier_weight` earlier_change. */
typedef struct storage_job {
    batch_list batches;
    sparse_rows pattern;
    const double *mass, *now, *before, *earlier_change;
    double weight, earlier_weight;
} storage_job;

/* Gives the heat capacity as `size`, and the rate at which heat is stored as `heat`. */
PASS void measure_storage(const storage_job *job, pass_item *item)
{
    patch_sums sum = empty_sums();
    FOR_EACH_IN_BATCH (row, job->batches, item) {
        double capacity = sum_of_row(&job->pattern, job->mass, row);
        sum.size += capacity;
        add_heat(&sum, capacity * (job->weight * (job->now[row] - job->before[row]) -
                                   job->earlier_weight * job->earlier_change[row]));
    }
    job->batches.results[item->index] = sum;
}

typedef struct sensitivity_job {
    batch_list batches;
    sparse_rows pattern;
    const double *row_sums; /* Of the system after elimination. */
    vertex_values unknowns;
} sensitivity_job;

/* Gives as `size` how far an error of one degree in the unknowns can move the balance, and as
 * `high` the largest difference between neighbours. */
PASS void measure_sensitivity(const sensitivity_job *job, pass_item *item)
{
    const sparse_rows *pattern = &job->pattern;
    patch_sums sum = empty_sums();
    FOR_EACH_IN_BATCH (row, job->batches, item) {
        sum.size += fabs(job->row_sums[row]);
        for (int64_t at = pattern->offsets[row]; at < pattern->offsets[row + 1]; at++) {
            double rise =
                vertex_value(&job->unknowns, pattern->targets[at]) - job->unknowns.owned[row];
            sum.high = GREATER(sum.high, rise);
        }
    }
    job->batches.results[item->index] = sum;
}

typedef struct batch_merge_job {
    batch_list batches;
    const patch_sums *parts;
} batch_merge_job;

PASS void merge_batches(const batch_merge_job *job, pass_item *item)
{
    patch_sums sum = empty_sums();
    FOR_EACH_IN_BATCH (nth, job->batches, item)
        merge_sums(&sum, &job->parts[nth]);
    job->batches.results[item->index] = sum;
}

#define MEASURE_PASSES(X, T)                                                                       \
    X(T, measure_cells, cell_measure_job, 0)                                                       \
    X(T, measure_control_volumes, stencil_measure_job, 0)                                          \
    X(T, sum_flows, flow_sum_job, 0)                                                               \
    X(T, measure_storage, storage_job, 0)                                                          \
    X(T, measure_sensitivity, sensitivity_job, 0)                                                  \
    X(T, merge_batches, batch_merge_job, 0)
DECLARE_PASSES(measure_passes, MEASURE_PASSES)

#endif
