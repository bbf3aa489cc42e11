/* The kernel table of sparse matrices, and the work on one row or item that both back ends share.
 * Kernels never communicate, and pointers are device memory unless they are marked. */
#ifndef HLG_SPARSE_KERNELS_H
#define HLG_SPARSE_KERNELS_H

#include <math.h>

#include "core/pool.h"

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
    PASS_IMPOSE,          /* out[i] = a[i] where b[i] is NaN, and elsewhere alpha b[i]. */
    /* Row i of out = that of a, with the columns for which b is not NaN moved into `rhs`, and such
     * rows made identity rows with the right-hand side alpha b[i]. */
    PASS_ELIMINATE,
    PASS_INVERT_ROW_SUMS, /* out[i] = 1 / the sum of the magnitudes in row i of a. */
    PASS_FIRST_SMOOTH,    /* out[i] = change[i] = beta scales[i] b[i] */
    PASS_SMOOTH,          /* out[i] += change[i] = alpha change[i] + beta scales[i] (b[i] - a[i]) */
} item_pass;

typedef struct pass_arguments {
    int64_t count;
    sparse_rows pattern;
    incidence touching;
    cell_list entries;
    int64_t *positions;
    const double *a, *b, *scales;
    double alpha, beta;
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

HOST_DEVICE void invert_diagonal(const pass_arguments *given, int64_t row)
{
    int64_t at = position_in(&given->pattern, row, (local_index)row);
    bool positive = at < given->pattern.offsets[row + 1] && given->pattern.targets[at] == row &&
                    given->a[at] > 0;
    given->out[row] = positive ? 1 / given->a[at] : NAN;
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
    for (int64_t at = given->pattern.offsets[row]; at < given->pattern.offsets[row + 1]; at++) {
        local_index column = given->pattern.targets[at];
        double value = given->a[at];
        rhs -= is_free(fixed[column]) ? 0 : value * fixed[column];
        given->out[at] = !free_row ? (double)(column == row) : is_free(fixed[column]) ? value : 0;
    }
    given->rhs[row] = free_row ? rhs : given->alpha * fixed[row];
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
        invert_diagonal(given, i);
        break;
    case PASS_COMBINE:
        given->out[i] = given->alpha * given->a[i] + given->beta * given->b[i];
        break;
    case PASS_IMPOSE:
        given->out[i] = is_free(given->b[i]) ? given->a[i] : given->alpha * given->b[i];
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
    }
}

/* Conjugate gradients. The scalars stay on the device, and once the state is not CG_RUNNING every
 * pass but a restart does nothing, so the host may queue iterations ahead. */
typedef enum cg_pass {
    CG_RESTART,
    CG_CURVATURE,
    CG_UPDATE, /* These two have Jacobi's preconditioner built in. */
    CG_DIRECTION,
    CG_PLAIN_UPDATE, /* And these take their place round any other. */
    CG_WEIGH,
    CG_PLAIN_DIRECTION,
} cg_pass;

HOST_DEVICE bool has_sums(cg_pass pass)
{
    return pass != CG_DIRECTION && pass != CG_PLAIN_DIRECTION;
}

typedef enum cg_state { CG_RUNNING, CG_CONVERGED, CG_EXHAUSTED, CG_INDEFINITE } cg_state;

typedef struct cg_scalars {
    double sums[2]; /* Of the last pass: on this rank, and then over all. */
    double step;    /* Along the direction, and then of the old direction in the new. */
    double weighted_residual, squared_residual, squared_goal;
    int64_t iterations, most_iterations, state;
} cg_scalars;

typedef struct cg_vectors {
    int64_t rows;
    const double *rhs, *inverse_diagonal;
    double rhs_scale; /* A power of 2, which the other vectors have been multiplied by. */
    double *solution, *residual, *direction;
    const double *product;        /* A times the direction, or for a restart the solution. */
    const double *preconditioned; /* The residual, for the plain passes. */
    cg_scalars *scalars;
} cg_vectors;

HOST_DEVICE void cg_item(cg_pass pass, const cg_vectors *v, double step, int64_t i,
                         double *first_sum, double *second_sum)
{
    if (pass == CG_CURVATURE) {
        *first_sum += v->direction[i] * v->product[i];
    } else if (pass == CG_DIRECTION) {
        v->direction[i] = v->inverse_diagonal[i] * v->residual[i] + step * v->direction[i];
    } else if (pass == CG_WEIGH) {
        *first_sum += v->preconditioned[i] * v->residual[i];
    } else if (pass == CG_PLAIN_DIRECTION) {
        v->direction[i] = v->preconditioned[i] + step * v->direction[i];
    } else {
        double residual = pass == CG_RESTART ? v->rhs_scale * v->rhs[i] - v->product[i]
                                             : v->residual[i] - step * v->product[i];
        if (pass == CG_RESTART)
            v->direction[i] = v->inverse_diagonal[i] * residual;
        else
            v->solution[i] += step * v->direction[i];
        v->residual[i] = residual;
        *first_sum += pass == CG_PLAIN_UPDATE ? 0 : v->inverse_diagonal[i] * residual * residual;
        *second_sum += residual * residual;
    }
}

/* Acts on the sums of a pass, once they are those of all ranks. */
HOST_DEVICE void cg_conclude(cg_pass pass, cg_scalars *s)
{
    if (pass != CG_RESTART && s->state != CG_RUNNING)
        return;
    if (pass == CG_CURVATURE) {
        s->step = s->weighted_residual / s->sums[0];
        s->state = s->sums[0] > 0 ? CG_RUNNING : CG_INDEFINITE;
        return;
    }
    if (pass != CG_PLAIN_UPDATE) { /* A step of 0 marks a restart. */
        s->step = pass == CG_RESTART || s->step == 0 ? 0 : s->sums[0] / s->weighted_residual;
        s->weighted_residual = s->sums[0];
    }
    if (pass == CG_WEIGH)
        return;
    s->iterations += pass != CG_RESTART;
    s->squared_residual = s->sums[1];
    s->state = s->squared_residual <= s->squared_goal ? CG_CONVERGED
               : s->iterations >= s->most_iterations  ? CG_EXHAUSTED
                                                      : CG_RUNNING;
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
} sparse_kernels;

const sparse_kernels *cpu_sparse_kernels(void);
const sparse_kernels *cuda_sparse_kernels(void);

void cpu_build_pattern(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                       incidence *touching);

#endif
