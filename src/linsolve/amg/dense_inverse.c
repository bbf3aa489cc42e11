/* The coarsest level is solved by a product with its inverse, which suits a GPU better than
 * triangular solves. */
#include "linsolve/amg/coarsen.h"

#include <math.h>

/* Gauss-Jordan elimination, in place. An unknown whose pivot is not clearly positive gets a zero
 * row and column, which keeps the result positive semidefinite. */
static void invert(double *square, int64_t size, const double *diagonal)
{
    for (int64_t k = 0; k < size; k++) {
        double *pivot_row = square + k * size;
        double inverse = pivot_row[k] > 1e-12 * fabs(diagonal[k]) ? 1 / pivot_row[k] : 0;
        pivot_row[k] = 1;
        for (int64_t j = 0; j < size; j++)
            pivot_row[j] *= inverse;
        for (double *row = square; row < square + size * size; row += size) {
            double factor = row == pivot_row ? 0 : row[k];
            row[k] -= factor;
            for (int64_t j = 0; factor != 0 && j < size; j++)
                row[j] -= factor * pivot_row[j];
        }
    }
}

valued_rows amg_dense_inverse(pool *owner, const host_matrix *given)
{
    int64_t size = given->pattern.rows;
    int64_t entries = size * size;
    valued_rows made = {.pattern = {.rows = size,
                                    .columns = size,
                                    .nonzeros = entries,
                                    .all_rows = size,
                                    .all_nonzeros = entries}};
    double *diagonal = TAKE(owner, double, size);
    made.pattern.offsets = TAKE(owner, int64_t, size + 1);
    made.pattern.targets = TAKE(owner, local_index, entries);
    made.values = TAKE_ZEROED(owner, double, entries);
    if (!made.values)
        return made;
    for (int64_t row = 0; row <= size; row++)
        made.pattern.offsets[row] = row * size;
    for (int64_t at = 0; at < entries; at++)
        made.pattern.targets[at] = (local_index)(at % size);
    for (int64_t row = 0; row < size; row++) {
        for (int64_t at = given->pattern.offsets[row]; at < given->pattern.offsets[row + 1]; at++)
            made.values[row * size + given->pattern.targets[at]] = given->values[at];
        diagonal[row] = made.values[row * size + row];
    }
    invert(made.values, size, diagonal);
    pool_drop(owner, diagonal);
    return made;
}
