/* The passes over the rows and vectors of a matrix, as the work on one item. Both back ends compile
 * this. */
#ifndef HLG_SPARSE_PASS_MATH_H
#define HLG_SPARSE_PASS_MATH_H

#include <math.h>

#include "sparse/pattern.h"
#include "sparse/twofold.h"

/* Simple passes, each over `count` independent items. */
typedef enum item_pass {
    PASS_LOCATE,      /* positions[i] = where entry i of `entries` lies. */
    PASS_ADD_AT,      /* out[positions[i]] += a[i]; the positions differ. */
    PASS_SUM_ENTRIES, /* Row i of out = the sums of a[] over the entries of cell list 0. */
    /* out[r] += the ghost columns of row r of a, times b; r = entries.nodes[i]. */
    PASS_ADD_GHOSTS,
    PASS_INVERT_DIAGONAL, /* out[i] = 1 / a's diagonal; NaN where that is not positive. */
    PASS_COMBINE,         /* out[i] = alpha a[i] + beta b[i] */
    PASS_IMPOSE,          /* out[i] = a[i] where b[i] is NaN, and elsewhere alpha (b[i] - beta). */
    /* Eliminates the fixed unknowns, which are those where b is not NaN. In a free row, their
     * columns move into `rhs` at the value b - beta. A fixed row becomes an identity row with the
     * right-hand side alpha b[i]. The old values are `a`, and the new ones go to `out` unless that
     * is NULL. If `change` is given, change[i] = the new row's sum, from the old sum in scales[i];
     * it is 0 for a fixed row. */
    PASS_ELIMINATE,
    PASS_ADD_ROW_SUMS, /* out[i] += alpha times the sum of row i of a. */
    /* out[i] = the square root of a's diagonal; 0 if the row has no other nonzero. */
    PASS_ROOT_DIAGONAL,
    /* out[i] = rhs[i] over a's diagonal, if the row has no other nonzero; else NaN. */
    PASS_FIXED_VALUES,
    /* out = rhs - a x, where x is b and then `ghosts`. `scales` are optional row sums. */
    PASS_RESIDUAL,
} item_pass;

typedef struct pass_arguments {
    int64_t count;
    sparse_rows pattern;
    incidence_lists incidence;
    cell_list entries;
    int64_t *positions;
    const double *a, *b, *scales, *ghosts;
    double alpha, beta;
    double *out, *rhs, *change;
} pass_arguments;

HOST_DEVICE void sum_entries(const pass_arguments *given, int64_t row)
{
    double *values = given->out + given->pattern.offsets[row];
    for (int64_t at = 0; at < given->pattern.offsets[row + 1] - given->pattern.offsets[row]; at++)
        values[at] = 0;
    for (int64_t t = given->incidence.starts[row]; t < given->incidence.starts[row + 1]; t++) {
        incidence_entry at = given->incidence.entries[t];
        if (incident_list(at) == 0)
            values[given->entries.places[incident_cell(at)]] += given->a[incident_cell(at)];
    }
}

HOST_DEVICE void add_ghosts(const pass_arguments *given, int64_t row)
{
    const sparse_rows *pattern = &given->pattern;
    double sum = given->out[row];
    for (int64_t at = pattern->offsets[row + 1] - 1;
         at >= pattern->offsets[row] && pattern->targets[at] >= pattern->rows; at--)
        sum += given->a[at] * given->b[pattern->targets[at] - pattern->rows];
    given->out[row] = sum;
}

HOST_DEVICE double diagonal_of(const pass_arguments *given, int64_t row)
{
    int64_t at = position_in(&given->pattern, row, (local_index)row);
    return at < given->pattern.offsets[row + 1] && given->pattern.targets[at] == row ? given->a[at]
                                                                                     : 0;
}

/* Whether the row has a nonzero off the diagonal. */
HOST_DEVICE bool is_coupled(const pass_arguments *given, int64_t row)
{
    for (int64_t at = given->pattern.offsets[row]; at < given->pattern.offsets[row + 1]; at++)
        if (given->a[at] != 0 && given->pattern.targets[at] != row)
            return true;
    return false;
}

HOST_DEVICE void add_row_sum(const pass_arguments *given, int64_t row)
{
    double sum = 0;
    for (int64_t at = given->pattern.offsets[row]; at < given->pattern.offsets[row + 1]; at++)
        sum += given->a[at];
    given->out[row] += given->alpha * sum;
}

HOST_DEVICE double value_in_column(const pass_arguments *given, local_index column)
{
    return column < given->pattern.rows ? given->b[column]
                                        : given->ghosts[column - given->pattern.rows];
}

/* The sum of every `stride`th term of a row of A x, from the `first` on. A residual in plain
 * arithmetic carries an error of 1e-16 |A| |x|, which hides the heat that leaks from a good
 * conductor into a poor one. With the rows' sums known, the terms are the flows a_ij (x_j - x_i),
 * which are small themselves. Without them the sum is taken in twice the precision. */
HOST_DEVICE twofold product_terms(const pass_arguments *given, int64_t row, int first, int stride)
{
    const sparse_rows *pattern = &given->pattern;
    twofold sum = {0, 0};
    for (int64_t at = pattern->offsets[row] + first; at < pattern->offsets[row + 1]; at += stride) {
        double x = value_in_column(given, pattern->targets[at]);
        if (given->scales)
            sum.high += given->a[at] * (x - given->b[row]);
        else if (x != 0)
            sum = twofold_sum(sum, twofold_product(given->a[at], x));
    }
    return sum;
}

HOST_DEVICE void finish_residual(const pass_arguments *given, int64_t row, twofold terms)
{
    double rhs = given->rhs[row] - (given->scales ? given->scales[row] * given->b[row] : 0);
    given->out[row] = rhs - terms.high - terms.low;
}

/* Whether the value is NaN, which marks an unknown that is not fixed. */
HOST_DEVICE bool is_free(double fixed_value)
{
    return (bits_of(fixed_value) & INT64_MAX) > bits_of(INFINITY);
}

HOST_DEVICE void eliminate(const pass_arguments *given, int64_t row)
{
    const double *fixed = given->b;
    bool free_row = is_free(fixed[row]);
    double rhs = given->rhs[row];
    double moved = 0;
    for (int64_t at = given->pattern.offsets[row]; at < given->pattern.offsets[row + 1]; at++) {
        local_index column = given->pattern.targets[at];
        double value = given->a[at];
        rhs -= is_free(fixed[column]) ? 0 : value * (fixed[column] - given->beta);
        moved += is_free(fixed[column]) ? 0 : value;
        if (given->out)
            given->out[at] = !free_row                ? (double)(column == row)
                             : is_free(fixed[column]) ? value
                                                      : 0;
    }
    given->rhs[row] = free_row ? rhs : given->alpha * fixed[row];
    if (given->change)
        given->change[row] = free_row ? given->scales[row] - moved : 0;
}

HOST_DEVICE void do_item(item_pass pass, const pass_arguments *given, int64_t i)
{
    const local_index *nodes = given->entries.nodes;
    switch (pass) {
    case PASS_LOCATE:
        given->positions[i] = position_in(&given->pattern, nodes[2 * i], nodes[2 * i + 1]);
        break;
    case PASS_ADD_AT:
        given->out[given->positions[i]] += given->a[i];
        break;
    case PASS_SUM_ENTRIES:
        sum_entries(given, i);
        break;
    case PASS_ADD_GHOSTS:
        add_ghosts(given, nodes[i]);
        break;
    case PASS_INVERT_DIAGONAL:
        given->out[i] = diagonal_of(given, i) > 0 ? 1 / diagonal_of(given, i) : NAN;
        break;
    case PASS_COMBINE:
        given->out[i] = given->alpha * given->a[i] + given->beta * given->b[i];
        break;
    case PASS_IMPOSE:
        given->out[i] =
            is_free(given->b[i]) ? given->a[i] : given->alpha * (given->b[i] - given->beta);
        break;
    case PASS_ELIMINATE:
        eliminate(given, i);
        break;
    case PASS_ADD_ROW_SUMS:
        add_row_sum(given, i);
        break;
    case PASS_ROOT_DIAGONAL:
        given->out[i] = is_coupled(given, i) ? sqrt(diagonal_of(given, i)) : 0;
        break;
    case PASS_FIXED_VALUES:
        given->out[i] = is_coupled(given, i) || diagonal_of(given, i) == 0
                            ? NAN
                            : given->rhs[i] / diagonal_of(given, i);
        break;
    case PASS_RESIDUAL:
        finish_residual(given, i, product_terms(given, i, 0, 1));
        break;
    }
}

#endif
