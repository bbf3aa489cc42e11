/* The passes of the cycle that both back ends share. The coarsest level is solved by a product
 * with its inverse, which suits a GPU better than triangular solves. */
#ifndef HLG_LINSOLVE_AMG_CYCLE_MATH_H
#define HLG_LINSOLVE_AMG_CYCLE_MATH_H

#include <math.h>

#include "sparse/valued_rows.h"

typedef struct dense_job {
    valued_rows matrix;
    int size, pivot;
    const double *from;
    double *to, *diagonal;
    const double *vector;
    double weight;
} dense_job;

/* The dense matrix is stored by columns. */
PASS void scatter_entry(const dense_job *job, pass_item *item)
{
    local_index column = job->matrix.targets[item->index];
    job->to[(int64_t)column * job->size + item->row] = job->matrix.values[item->index];
    if (column == item->row)
        job->diagonal[column] = job->matrix.values[item->index];
}

/* One step of Gauss-Jordan elimination, for one entry. An unknown whose pivot is not clearly
 * positive gets a zero row and column, which keeps the result positive semidefinite. */
PASS void eliminate_pivot(const dense_job *job, pass_item *item)
{
    int size = job->size;
    int k = job->pivot;
    int i = (int)((unsigned)item->index / (unsigned)size);
    int j = (int)item->index - i * size;
    double pivot = job->from[k * size + k];
    double inverse = pivot > 1e-12 * fabs(job->diagonal[k]) ? 1 / pivot : 0;
    double scaled = (j == k ? 1 : job->from[k * size + j]) * inverse;
    job->to[item->index] =
        i == k ? scaled : (j == k ? 0 : job->from[item->index]) - job->from[i * size + k] * scaled;
}

/* Neighbouring threads read down the columns. */
PASS void apply_inverse(const dense_job *job, pass_item *item)
{
    double sum = 0;
    for (int64_t j = 0; j < job->size; j++)
        sum += job->from[j * job->size + item->index] * job->vector[j];
    job->to[item->index] = sum;
}

/* to += matrix vector */
PASS void add_product(const dense_job *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    for (int64_t at = a->offsets[item->index]; at < a->offsets[item->index + 1]; at++)
        job->to[item->index] += a->values[at] * job->vector[a->targets[at]];
}

/* to = weight (to + vector) */
PASS void add_and_scale(const dense_job *job, pass_item *item)
{
    job->to[item->index] = job->weight * (job->to[item->index] + job->vector[item->index]);
}

#define CYCLE_PASSES(X, T)                                                                         \
    X(T, scatter_entry, dense_job, PASS_OVER_ROWS)                                                 \
    X(T, eliminate_pivot, dense_job, 0)                                                            \
    X(T, apply_inverse, dense_job, 0)                                                              \
    X(T, add_product, dense_job, 0)                                                                \
    X(T, add_and_scale, dense_job, 0)
DECLARE_PASSES(cycle_passes, CYCLE_PASSES)

#endif
