/* The kernel table of sparse matrices, and the work on one row or item that both back ends share.
 * Kernels never communicate, and pointers are device memory unless they are marked. */
#ifndef HLG_SPARSE_KERNELS_H
#define HLG_SPARSE_KERNELS_H

#include <math.h>

#include "core/pool.h"
#include "sparse/cg_passes.h"
#include "sparse/twofold.h"

/* One rank's rows. Columns are local indices and rise within a row, so ghosts come last. Where
 * cells reach into other ranks' rows, a row for each ghost follows the owned ones. */
typedef struct sparse_rows {
    int64_t rows, columns, nonzeros;
    int64_t all_rows, all_nonzeros;
    int64_t *offsets;     /* [all_rows + 1] */
    local_index *targets; /* [all_nonzeros] */
} sparse_rows;

/* Cells, each of which couples all of its nodes; or else entries, each a row and a column. */
typedef struct cell_list {
    int64_t count;
    int32_t width;
    int32_t are_entries; /* Not a bool, so that lists go to the device without padding. */
    local_index *nodes;  /* [count x width] */
    /* Optional, set by the pattern: where in its row each coupling lies. For cells
     * [count x width x width], and for entries [count]. */
    local_index *places;
} cell_list;

static inline cell_list cells_to_device(pool *owner, cell_list host)
{
    host.nodes = (local_index *)pool_to_device(owner, host.nodes, host.count * host.width,
                                               sizeof *host.nodes);
    return host;
}

/* A node of a cell of a list, in one word that sorts in that order. */
typedef int64_t touch;

HOST_DEVICE touch touch_of(int64_t list_index, int64_t cell, int node)
{
    return list_index << 48 | cell << 4 | node;
}

HOST_DEVICE int list_of(touch at)
{
    return (int)(at >> 48);
}

HOST_DEVICE int64_t cell_of(touch at)
{
    return (at & ((INT64_C(1) << 48) - 1)) >> 4;
}

HOST_DEVICE int node_of(touch at)
{
    return (int)(at & 15);
}

enum { MOST_CELL_LISTS = 1 << 15 };

/* What touches each row, in increasing order. Summing in that order gives the same bits each time.
 */
typedef struct incidence {
    int64_t *starts; /* [all_rows + 1] */
    touch *touches;
} incidence;

/* The columns that a touch puts in its row, and where their places go. */
typedef struct touched_columns {
    const local_index *columns;
    local_index *places;
    int count;
} touched_columns;

HOST_DEVICE touched_columns columns_of(const cell_list *lists, touch at)
{
    const cell_list *cells = &lists[list_of(at)];
    int64_t first = cell_of(at) * cells->width;
    int64_t first_place = cells->are_entries ? cell_of(at) : (first + node_of(at)) * cells->width;
    touched_columns found = {cells->nodes + first + cells->are_entries,
                             cells->places ? cells->places + first_place : NULL,
                             cells->are_entries ? 1 : cells->width};
    return found;
}

/* Where the entry is among the nonzeros, or else where it would be. */
HOST_DEVICE int64_t position_in(const sparse_rows *pattern, int64_t row, local_index column)
{
    int64_t begin = pattern->offsets[row];
    return begin +
           indices_below(pattern->targets + begin, pattern->offsets[row + 1] - begin, column);
}

HOST_DEVICE bool has_ghost_columns(const sparse_rows *pattern, int64_t row)
{
    int64_t end = pattern->offsets[row + 1];
    return end > pattern->offsets[row] && pattern->targets[end - 1] >= pattern->rows;
}

/* Simple passes, each over `count` independent items. */
typedef enum item_pass {
    PASS_LOCATE,      /* positions[i] = where entry i of `entries` lies. */
    PASS_ADD_AT,      /* out[positions[i]] += a[i]; the positions differ. */
    PASS_SUM_ENTRIES, /* Row i of out = the sum of a[] over the first list's entries. */
    PASS_ADD_GHOSTS,  /* out[r] += row r = entries.nodes[i] of a, in its ghost columns, times b. */
    PASS_INVERT_DIAGONAL, /* out[i] = 1 / a's diagonal; NaN where that is not positive. */
    PASS_COMBINE,         /* out[i] = alpha a[i] + beta b[i] */
    PASS_IMPOSE,          /* out[i] = a[i] where b[i] is NaN, and elsewhere alpha (b[i] - beta). */
    /* Row i of out, if given, = that of a, with the columns for which b is not NaN moved into `rhs`
     * at the value b - beta. Such rows become identity rows with the right-hand side alpha b[i].
     * Optionally change[i] = the new row's sum, from the old one's in scales[i]; 0 if it is fixed.
     */
    PASS_ELIMINATE,
    PASS_INVERT_ROW_SUMS, /* out[i] = 1 / the sum of the magnitudes in row i of a. */
    PASS_FIRST_SMOOTH,    /* out[i] = change[i] = beta scales[i] b[i] */
    PASS_SMOOTH,          /* out[i] += change[i] = alpha change[i] + beta scales[i] (b[i] - a[i]) */
    PASS_ADD_ROW_SUMS,    /* out[i] += alpha times the sum of row i of a. */
    PASS_ROOT_DIAGONAL, /* out[i] = the root of a's diagonal; 0 if the row has no other nonzero. */
    /* out[i] = rhs[i] over a's diagonal, if the row has no other nonzero; else NaN. */
    PASS_FIXED_VALUES,
    /* out = rhs - a x, where x is b and then `ghosts`. `scales` are optional row sums. */
    PASS_RESIDUAL,
    /* The three passes of a sweep of heat/limiter.c, on the temperatures in `rhs` and the mass
     * matrix a. The bound is beta, and alpha is 1 if it is the lower and -1 if it is the upper. */
    PASS_FIND_ROOM,  /* out[i] = d_i, for the epsilon gamma; change[i] = m_i d_i. */
    PASS_CLIP,       /* out[i] = q_i, from the m_j d_j in b and `ghosts`; u_i is clipped. */
    PASS_COMPENSATE, /* u_i moves by scales[i] = d_i times the q_j in b and `ghosts`. */
} item_pass;

typedef struct pass_arguments {
    int64_t count;
    sparse_rows pattern;
    incidence touching;
    cell_list entries;
    int64_t *positions;
    const double *a, *b, *scales, *ghosts;
    double alpha, beta, gamma;
    double *out, *rhs, *change;
} pass_arguments;

HOST_DEVICE void sum_entries(const pass_arguments *given, int64_t row)
{
    double *values = given->out + given->pattern.offsets[row];
    for (int64_t at = 0; at < given->pattern.offsets[row + 1] - given->pattern.offsets[row]; at++)
        values[at] = 0;
    for (int64_t t = given->touching.starts[row]; t < given->touching.starts[row + 1]; t++) {
        touch at = given->touching.touches[t];
        if (list_of(at) == 0)
            values[given->entries.places[cell_of(at)]] += given->a[cell_of(at)];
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
        else
            sum = twofold_sum(sum, twofold_product(given->a[at], x));
    }
    return sum;
}

HOST_DEVICE void finish_residual(const pass_arguments *given, int64_t row, twofold terms)
{
    double rhs = given->rhs[row] - (given->scales ? given->scales[row] * given->b[row] : 0);
    given->out[row] = rhs - terms.high - terms.low;
}

HOST_DEVICE void invert_row_sum(const pass_arguments *given, int64_t row)
{
    double sum = 0;
    for (int64_t at = given->pattern.offsets[row]; at < given->pattern.offsets[row + 1]; at++)
        sum += fabs(given->a[at]);
    given->out[row] = sum > 0 ? 1 / sum : 0;
}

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

/* A row's sum in the mass matrix. The corners of second-order triangles have none, and get exactly
 * 0 in place of a rounding error. */
HOST_DEVICE double nodal_capacity(const pass_arguments *given, int64_t row)
{
    double sum = 0;
    for (int64_t at = given->pattern.offsets[row]; at < given->pattern.offsets[row + 1]; at++)
        sum += given->a[at];
    return fabs(sum) > 1e-6 * diagonal_of(given, row) ? sum : 0;
}

HOST_DEVICE double sum_over_neighbours(const pass_arguments *given, int64_t row)
{
    double sum = 0;
    for (int64_t at = given->pattern.offsets[row]; at < given->pattern.offsets[row + 1]; at++)
        sum += value_in_column(given, given->pattern.targets[at]);
    return sum;
}

HOST_DEVICE void find_room(const pass_arguments *given, int64_t row)
{
    double capacity = nodal_capacity(given, row);
    double room = fmax(given->alpha * (given->rhs[row] - given->beta), 0.0) + given->gamma;
    given->out[row] = capacity > 0 ? room : 0;
    given->change[row] = capacity > 0 ? capacity * room : 0;
}

HOST_DEVICE void clip(const pass_arguments *given, int64_t row)
{
    double excess = given->alpha * (given->beta - given->rhs[row]);
    double heat_nearby = excess > 0 ? sum_over_neighbours(given, row) : 0;
    given->out[row] = heat_nearby > 0 ? excess * nodal_capacity(given, row) / heat_nearby : 0;
    if (excess > 0)
        given->rhs[row] = given->beta;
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
    case PASS_INVERT_ROW_SUMS:
        invert_row_sum(given, i);
        break;
    case PASS_FIRST_SMOOTH:
        given->out[i] = given->change[i] = given->beta * given->scales[i] * given->b[i];
        break;
    case PASS_SMOOTH:
        given->out[i] += given->change[i] =
            given->alpha * given->change[i] +
            given->beta * given->scales[i] * (given->b[i] - given->a[i]);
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
    case PASS_FIND_ROOM:
        find_room(given, i);
        break;
    case PASS_CLIP:
        clip(given, i);
        break;
    case PASS_COMPENSATE:
        given->rhs[i] -= given->alpha * given->scales[i] * sum_over_neighbours(given, i);
        break;
    }
}

typedef struct sparse_kernels {
    /* Count, scan, fill: makes the arrays of a pattern whose rows, columns and all_rows are set,
     * the incidence, and the lists' places. `lists` is a host array. */
    void (*build_pattern)(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                          incidence *touching);
    void (*run_pass)(hlg_context *context, item_pass pass, const pass_arguments *given);
    /* Lists the owned rows that have ghost columns, in any order, and returns their number. */
    int64_t (*list_boundary_rows)(hlg_context *context, const sparse_rows *pattern,
                                  local_index *rows);

    /* y[rows] = A x[columns], for the values that the product was opened with, as they are now.
     * y must hold finite values beforehand: cuSPARSE reads it, and multiplies it by 0. */
    void *(*open_product)(pool *owner, const sparse_rows *pattern, const double *values);
    void (*multiply)(void *product, const double *x, double *y);
    void (*close_product)(void *product);

    /* Leaves the pass's sums in the scalars; with `conclude`, they are final and it acts on them.
     */
    void (*run_cg_pass)(hlg_context *context, cg_pass pass, const cg_vectors *vectors,
                        bool conclude);
    void (*conclude_cg_pass)(hlg_context *context, cg_pass pass, cg_scalars *scalars);
    /* Sets keys[CG_EXTREMES] to the extreme_key() of this rank's maxima. */
    void (*find_extremes)(hlg_context *context, const cg_vectors *vectors, int64_t *keys);
} sparse_kernels;

const sparse_kernels *cpu_sparse_kernels(void);
const sparse_kernels *cuda_sparse_kernels(void);

void cpu_build_pattern(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                       incidence *touching);

#endif
