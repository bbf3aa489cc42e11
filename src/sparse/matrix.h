/* The distributed sparse matrix: its pattern, values and right-hand side, and products with it. It
 * knows nothing of solvers.
 *
 * A rank keeps one CSR matrix with the ghost columns last in each row, rather than a diagonal and
 * an off-diagonal block. cuSPARSE then gets a single product, and a refill a single array. */
#ifndef HLG_SPARSE_MATRIX_H
#define HLG_SPARSE_MATRIX_H

#include "layout/layout.h"
#include "sparse/kernels.h"
#include "sparse/valued_rows.h"

/* How the ghost rows of an array are added to their owners' rows. They are sent straight from the
 * array, without packing. */
typedef struct boundary_sum {
    exchange_plan plan;
    /* Host: [ranks + 1] where each sender's values begin in the receive buffer. */
    int64_t *starts;
    int64_t *positions; /* Device: where each received value is added. */
    double *receive_buffer;
} boundary_sum;

/* Products with one array of values. */
typedef struct matrix_product {
    const double *values;
    void *state;
    void (*multiply)(void *state, const double *x, double *y); /* As in sparse_kernels. */
} matrix_product;

/* Arrays are device memory unless they are marked. */
typedef struct sparse_matrix {
    hlg_context *context;
    const sparse_kernels *kernels;
    pool memory;
    int64_t size, nonzeros; /* The rows and the nonzeros of all ranks together. */
    /* Host. The rows are the layout's vertices. Files list them by their ids, if they have any. */
    vertex_layout layout;
    bool known_symmetric, filled, has_rhs;
    /* Rises whenever the values or the right-hand side are set, which makes a solution stale. */
    int64_t version;

    sparse_rows pattern;
    incidence_lists incidence;
    double *values; /* [all_nonzeros] */
    double *rhs;    /* [all_rows] */
    /* Optional: [rows] the sums of the rows, free of the rounding error in the diagonal. Residuals
     * use these sums instead of the diagonal, so they define the system that is solved. */
    const double *row_sums;
    boundary_sum value_sum, rhs_sum;

    cell_list entries;    /* The user's entries, if the matrix was made from entries. */
    double *given_values; /* [entries.count] on a GPU: a staging buffer for their values. */
    const global_index *global_columns; /* [columns], once a caller has asked for a view. */

    /* Set by the first matrix_open_products(). */
    bool products_are_open;
    halo_link link;
    double *ghost_values;
    cell_list boundary_rows;
    matrix_product products[2];
} sparse_matrix;

/* The owned rows. */
static inline valued_rows matrix_rows(const sparse_matrix *matrix)
{
    const sparse_rows *pattern = &matrix->pattern;
    return (valued_rows){pattern->rows,    pattern->columns, pattern->nonzeros,
                         pattern->offsets, pattern->targets, matrix->values};
}

/* Collective. Returns an empty matrix, or NULL after a failure. */
sparse_matrix *matrix_open(hlg_context *context);
void matrix_destroy(sparse_matrix *matrix);
/* The layout's arrays must outlive the matrix. */
void matrix_set_rows(sparse_matrix *matrix, const vertex_layout *layout);
/* Collective. Sets the right-hand side from the host array values[rows]. */
hlg_status matrix_set_rhs(sparse_matrix *matrix, const double *values);
/* Asserts the layout's invariants, and the pattern's too if it is in host memory. */
void matrix_assert_valid(const sparse_matrix *matrix);

/* Collective. Builds the pattern from lists of cells or entries whose nodes are on the device. Then
 * calls matrix_take_values(), and plans the exchange of the ghost rows. */
hlg_status matrix_build_pattern(sparse_matrix *matrix, const cell_list *lists, int count);
/* Collective. Makes room for the values and the right-hand side of a finished pattern. */
hlg_status matrix_take_values(sparse_matrix *matrix);

/* Collective. Adds the ghost rows of `values`, and of `rhs` unless it is NULL, to their owners'. */
void matrix_sum_boundary(sparse_matrix *matrix, double *values, double *rhs);

/* Collective. Does so for the right-hand side alone. */
void matrix_sum_rhs(sparse_matrix *matrix, double *rhs);

/* out[rows] = alpha a + beta b */
void matrix_combine(const sparse_matrix *matrix, double *out, double alpha, const double *a,
                    double beta, const double *b);
void matrix_run_pass(const sparse_matrix *matrix, item_pass pass, pass_arguments given);

/* Collective. Prepares products with the matrix's own values and, if not NULL, with `other` too. */
hlg_status matrix_open_products(sparse_matrix *matrix, const double *other);
/* Collective. y[rows] = A x, where x[columns] has a 0 for each ghost. */
void matrix_multiply(sparse_matrix *matrix, const matrix_product *product, const double *x,
                     double *y);
/* Collective. Sets matrix->ghost_values from the other ranks' x[rows]. */
void matrix_fetch_ghosts(sparse_matrix *matrix, const double *x);

extern const input_footprint MATRIX_FOOTPRINT;

#endif
