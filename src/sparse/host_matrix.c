#include "sparse/host_matrix.h"

#include "comm/collective.h"
#include "core/device.h"

hlg_status matrix_to_host(const sparse_matrix *matrix, pool *owner, host_matrix *copy)
{
    const sparse_rows *pattern = &matrix->pattern;
    if (!matrix->filled)
        fail(matrix->context, HLG_BAD_INPUT, "the matrix has no values yet");
    *copy = (host_matrix){.matrix = matrix, .pattern = *pattern};
    copy->pattern.offsets =
        pool_to_host(owner, pattern->offsets, pattern->rows + 1, sizeof(int64_t));
    copy->pattern.targets =
        pool_to_host(owner, pattern->targets, pattern->nonzeros, sizeof(local_index));
    copy->values = pool_to_host(owner, matrix->values, pattern->nonzeros, sizeof(double));
    copy->rhs =
        matrix->has_rhs ? pool_to_host(owner, matrix->rhs, pattern->rows, sizeof(double)) : NULL;
    return agree(matrix->context);
}

/* A row holds its owned columns, then those of earlier ranks, then those of later ones. */
int64_t nth_in_row(const host_matrix *copy, int64_t row, int64_t nth)
{
    const sparse_rows *pattern = &copy->pattern;
    int64_t begin = pattern->offsets[row];
    if (!has_ghost_columns(pattern, row))
        return begin + nth;
    int64_t earlier_ghosts = copy->matrix->layout.halo.ghost_starts[copy->matrix->context->rank];
    int64_t owned = position_in(pattern, row, (local_index)pattern->rows) - begin;
    int64_t earlier =
        position_in(pattern, row, (local_index)(pattern->rows + earlier_ghosts)) - begin - owned;
    return begin + (nth < earlier ? owned + nth : nth < earlier + owned ? nth - earlier : nth);
}

static double entry_at(const host_matrix *copy, int64_t row, local_index column)
{
    int64_t at = position_in(&copy->pattern, row, column);
    return at < copy->pattern.offsets[row + 1] && copy->pattern.targets[at] == column
               ? copy->values[at]
               : 0;
}

hlg_status matrix_norms(const sparse_matrix *matrix, double *trace, double *frobenius_norm)
{
    pool scratch = pool_open(matrix->context);
    host_matrix copy;
    if (matrix_to_host(matrix, &scratch, &copy) == HLG_OK) {
        /* In long double no square overflows or underflows, and a sum of a billion terms keeps all
         * the digits of a double. */
        long double sums[2] = {0, 0};
        for (int64_t row = 0; row < copy.pattern.rows; row++) {
            long double squares = 0;
            for (int64_t at = copy.pattern.offsets[row]; at < copy.pattern.offsets[row + 1]; at++)
                squares += (long double)copy.values[at] * copy.values[at];
            sums[0] += entry_at(&copy, row, (local_index)row);
            sums[1] += squares;
        }
        all_reduce(matrix->context, sums, 2, AS_LONG_DOUBLE, REDUCE_SUM);
        *trace = (double)sums[0];
        *frobenius_norm = (double)sqrtl(sums[1]);
    }
    pool_close(&scratch);
    return matrix->context->status;
}
