/* The passes of GMRES that come once in a solve or a cycle. */
#ifndef HLG_LINSOLVE_GMRES_VECTOR_MATH_H
#define HLG_LINSOLVE_GMRES_VECTOR_MATH_H

#include <float.h>
#include <math.h>

#include "core/pass.h"
#include "core/random.h"
#include "sparse/valued_rows.h"

/* A diagonal entry below this fraction of its row's largest counts as 0. Dividing by it would cost
 * half of the digits. */
#define LEAST_PIVOT 1e-8

typedef struct row_scaling {
    valued_rows matrix;
    double *weights, *inverse_diagonal;
} row_scaling;

/* The minima of a tally: the first row of each sort. */
enum { ROW_OF_ZEROS, ROW_NOT_FINITE, ROW_WITHOUT_POSITIVE_DIAGONAL };

/* A row's weight is 1 over its largest magnitude, which also stands in for a diagonal of 0. */
PASS void scale_row(const row_scaling *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    double largest = 0;
    double diagonal = 0;
    for (int64_t at = a->offsets[item->index]; at < a->offsets[item->index + 1]; at++) {
        if (!(fabs(a->values[at]) <= DBL_MAX))
            tally_min(item, ROW_NOT_FINITE, item->index);
        largest = GREATER(largest, fabs(a->values[at]));
        diagonal = a->targets[at] == item->index ? a->values[at] : diagonal;
    }
    if (largest < DBL_MIN)
        tally_min(item, ROW_OF_ZEROS, item->index);
    if (!(diagonal > 0))
        tally_min(item, ROW_WITHOUT_POSITIVE_DIAGONAL, item->index);
    job->weights[item->index] = 1 / largest;
    job->inverse_diagonal[item->index] =
        1 / (fabs(diagonal) > LEAST_PIVOT * largest ? diagonal : largest);
}

typedef struct vector_job {
    const double *from;
    const double *weights; /* Multiply `from`, unless this is NULL. */
    double scale;
    double *to;
    global_index first_row;
} vector_job;

/* The minima of a tally, as extreme_key(). */
enum { VECTOR_NEGATED_LOW, VECTOR_HIGH };

PASS double weighted_entry(const vector_job *job, int64_t row)
{
    return job->weights ? job->weights[row] * job->from[row] : job->from[row];
}

PASS void bound_entry(const vector_job *job, pass_item *item)
{
    double value = weighted_entry(job, item->index);
    tally_min(item, VECTOR_NEGATED_LOW, extreme_key(-value));
    tally_min(item, VECTOR_HIGH, extreme_key(value));
}

PASS void scale_entry(const vector_job *job, pass_item *item)
{
    job->to[item->index] = job->scale * weighted_entry(job, item->index);
}

/* A number with mean 0 and variance 1 that depends only on the stream and the row. */
HOST_DEVICE double random_entry(uint64_t stream, global_index row)
{
    return sqrt(12.0) * ((double)(draw(stream, (uint64_t)row) >> 11) * 0x1p-53 - 0.5);
}

/* Draws a vector that is random once it is weighted. */
PASS void draw_entry(const vector_job *job, pass_item *item)
{
    job->to[item->index] =
        random_entry(0, job->first_row + item->index) / job->weights[item->index];
}

#define GMRES_PASSES(X, T)                                                                         \
    X(T, scale_row, row_scaling, PASS_TALLIES)                                                     \
    X(T, bound_entry, vector_job, PASS_TALLIES)                                                    \
    X(T, scale_entry, vector_job, 0)                                                               \
    X(T, draw_entry, vector_job, 0)
DECLARE_PASSES(gmres_passes, GMRES_PASSES)

#endif
