/* The distributed sparse matrix: its pattern, values and right-hand side, and products with it. It
 * knows nothing of solvers. */
#ifndef HLG_SPARSE_MATRIX_H
#define HLG_SPARSE_MATRIX_H

#include "layout/layout.h"
#include "sparse/kernels.h"

/* How the ghost rows of an array reach their owners. They are sent from where they lie. */
typedef struct boundary_sum {
    exchange_plan plan;
    int64_t *starts;    /* Host: [ranks + 1] in the inbox. */
    int64_t *positions; /* Device: where each word of the inbox is added. */
    double *receive_buffer;
} boundary_sum;

/* Products with one array of values. */
typedef struct matrix_product {
    const double *values;
    void *state;
} matrix_product;

/* Arrays are device memory unless they are marked. */
typedef struct sparse_matrix {
    hlg_context *context;
    const sparse_kernels *kernels;
    pool memory;
    int64_t size, nonzeros; /* Of all ranks. */
    vertex_layout layout; /* Host. Its rows are the vertices; files list them by their ids, if they
                             have any. */
    bool known_symmetric, filled, has_rhs;
    int64_t version; /* Rises whenever the values or the right-hand side are set, so that a solution
                        can be told to be stale. */

    sparse_rows pattern;
    incidence_lists incidence;
    double *values; /* [all_nonzeros] */
    double *rhs;    /* [all_rows] */
    /* Optional: [rows] the sums of the rows, free of the diagonal's rounding. They take its place
     * in residuals, and so define the system. */
    const double *row_sums;
    boundary_sum value_sum, rhs_sum;

    cell_list entries;    /* The user's, if the matrix was made from entries. */
    double *given_values; /* [entries.count] on a GPU: their values on the way in. */

    /* Made by the first product. */
    bool multiplies;
    halo_link link;
    double *ghost_values;
    cell_list boundary_rows;
    matrix_product products[2];
} sparse_matrix;

/* Collective. An empty matrix, or NULL. */
sparse_matrix *matrix_open(hlg_context *context);
void matrix_destroy(sparse_matrix *matrix);
/* The layout's arrays must outlive the matrix. */
void matrix_set_rows(sparse_matrix *matrix, const vertex_layout *layout);
/* Collective. From the host's values[rows]. */
hlg_status matrix_set_rhs(sparse_matrix *matrix, const double *values);
/* Checks the pattern too where it is host memory. */
void matrix_assert_valid(const sparse_matrix *matrix);

/* Collective. The pattern of cells and entries that are on the device, then matrix_take_values().
 */
hlg_status matrix_build_pattern(sparse_matrix *matrix, const cell_list *lists, int count);
/* Collective. Makes room for the values and the right-hand side of a finished pattern. */
hlg_status matrix_take_values(sparse_matrix *matrix);

/* Collective. Adds the ghost rows of `values`, and of `rhs` unless it is NULL, to their owners'. */
void matrix_sum_boundary(sparse_matrix *matrix, double *values, double *rhs);

/* Collective. The same for a right-hand side [columns] alone, and what it needs if the matrix has
 * no ghost rows. */
void matrix_sum_rhs(sparse_matrix *matrix, double *rhs);
hlg_status matrix_plan_rhs_sum(sparse_matrix *matrix);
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
