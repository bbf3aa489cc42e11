/* Building host matrices whose rows are sums of other rows, and whose sizes are not known
 * beforehand. */
#ifndef HLG_LINSOLVE_AMG_ROW_BUILDER_H
#define HLG_LINSOLVE_AMG_ROW_BUILDER_H

#include "sparse/pattern.h"

/* A matrix in CSR form. Unlike in a sparse_matrix, the columns of a row need not be sorted. */
typedef struct valued_rows {
    sparse_rows pattern;
    double *values;
} valued_rows;

/* A sparse accumulator: dense arrays indexed by column, with a list of the columns in use. All sums
 * are 0 between rows. */
typedef struct accumulator {
    double *sums;
    bool *listed;
    local_index *columns;
    int64_t count;
} accumulator;

static inline void accumulate(accumulator *to, local_index column, double value)
{
    if (!to->listed[column]) {
        to->listed[column] = true;
        to->columns[to->count++] = column;
    }
    to->sums[column] += value;
}

static inline void accumulate_row(accumulator *to, const valued_rows *from, int64_t row,
                                  double factor)
{
    accumulator own = *to;
    const local_index *targets = from->pattern.targets;
    const double *values = from->values;
    for (int64_t at = from->pattern.offsets[row], end = from->pattern.offsets[row + 1]; at < end;
         at++)
        accumulate(&own, targets[at], factor * values[at]);
    to->count = own.count;
}

/* Returns the sum in a listed column, and clears it. */
static inline double take_sum(accumulator *from, local_index column)
{
    double sum = from->sums[column];
    from->sums[column] = 0;
    from->listed[column] = false;
    return sum;
}

/* Describes `rows` rows, from `first` on. add_row() adds the terms of one row to `sums`. */
typedef struct row_generator {
    int64_t first, rows, columns;
    int64_t inner_columns; /* The size of `inner`, which add_row() must leave empty. */
    void (*add_row)(const void *user, int64_t row, accumulator *sums, accumulator *inner);
    const void *user;
} row_generator;

/* After a failure, the arrays that these three functions return must not be read. */
valued_rows build_rows(pool *owner, const row_generator *generator);
valued_rows rows_from_triplets(pool *owner, const list *triplets, int64_t rows);
valued_rows transpose_rows(pool *owner, const valued_rows *given);
void drop_rows(pool *owner, const valued_rows *given);
/* Frees the host's arrays, unless they are the device's. */
valued_rows move_rows_to_device(pool *owner, const valued_rows *given);

#endif
