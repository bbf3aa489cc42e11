/* The distributed matrix, with its right-hand side and what it takes to refill and to solve it. */
#ifndef HLG_SPARSE_MATRIX_H
#define HLG_SPARSE_MATRIX_H

#include "comm/halo.h"
#include "sparse/kernels.h"

/* How the ghost rows of an array reach their owners. They are sent from where they lie. */
typedef struct boundary_sum {
    exchange plan;
    int64_t *starts;    /* Host: [ranks + 1] in the inbox. */
    int64_t *positions; /* Device: where each word of the inbox is added. */
    double *inbox;
} boundary_sum;

/* Products with one array of values. */
typedef struct matrix_product {
    const double *values;
    void *state;
} matrix_product;

struct hlg_solution {
    int64_t iterations, steps, levels;
    double relative_residual, minimum, maximum;
    double error;   /* An estimate, meant to be too high, of the largest difference from the exact
                       solution. */
    double *values; /* Host: [owned rows]. */
};

typedef enum preconditioner {
    PRECONDITIONER_AUTO,
    PRECONDITIONER_JACOBI,
    PRECONDITIONER_AMG
} preconditioner;

typedef struct solve_choices {
    preconditioner wished;
    double residual_tolerance; /* Relative to the first residual. */
    double error_tolerance;    /* Relative to the spread or the change of the solution. */
    int64_t most_iterations;
    bool unstoppable; /* The caller stops between systems. */
} solve_choices;

/* How much the inverse of a matrix magnifies a residual. refine.c explains them. */
typedef struct amplification {
    double error;         /* The error, over the equilibrated residual. */
    double equilibrated;  /* The equilibrated error, over the same. */
    double inverse_trace; /* The largest that an iteration has met. */
} amplification;

/* What a solve found, for the next time step and for verification. */
typedef struct solve_record {
    double first_residual;    /* The norm that the relative residual refers to. */
    double low, high, change; /* Of the unknowns. */
    double allowed_error;
} solve_record;

/* Arrays are device memory unless they are marked. */
struct hlg_matrix {
    hlg_context *context;
    const sparse_kernels *kernels;
    pool memory;
    int64_t size, nonzeros; /* Of all ranks. */
    const int64_t *starts;  /* Host: [ranks + 1]. */
    halo ghosts;            /* Host. */
    const int64_t *ids;     /* Host: [rows], by which files list them; NULL for their own order. */
    bool known_symmetric, filled, has_rhs, solved;
    bool has_fixed_rows; /* It is symmetric once the columns of its diagonal rows are eliminated. */

    sparse_rows pattern;
    incidence touching;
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

    /* Made by the first solve. */
    cg_vectors cg;
    double *unknowns, *inverse_diagonal, *product; /* [rows] */
    solve_choices choices;
    hlg_solution solution;
    solve_record record;
    amplification amplifies; /* All 0 until known for these values and this preconditioner. */

    struct hierarchy *hierarchy; /* Multigrid's, kept when the values change. */
    bool hierarchy_is_stale;     /* They have changed. */
    int64_t first_cycles;        /* Of the solve that it was made in. */
    int64_t jacobi_iterations;   /* Of all solves. */
    bool resists_multigrid;
};

/* Collective. An empty matrix over a partition and its halo, whose arrays must outlive it. */
hlg_matrix *matrix_open(hlg_context *context);
void matrix_set_rows(hlg_matrix *matrix, const int64_t *starts, const halo *ghosts);

/* Collective. The pattern of cells and entries that are on the device, then matrix_take_values().
 */
hlg_status matrix_build_pattern(hlg_matrix *matrix, const cell_list *lists, int count);
/* Collective. Makes room for the values and the right-hand side of a finished pattern. */
hlg_status matrix_take_values(hlg_matrix *matrix);

/* Collective. Adds the ghost rows of `values`, and of `rhs` unless it is NULL, to their owners'. */
void matrix_sum_boundary(hlg_matrix *matrix, double *values, double *rhs);

/* Collective. The same for a right-hand side [columns] alone, and what it needs if the matrix has
 * no ghost rows. */
void matrix_sum_rhs(hlg_matrix *matrix, double *rhs);
hlg_status matrix_plan_rhs_sum(hlg_matrix *matrix);
/* out[rows] = alpha a + beta b */
void matrix_combine(const hlg_matrix *matrix, double *out, double alpha, const double *a,
                    double beta, const double *b);
void matrix_run_pass(const hlg_matrix *matrix, item_pass pass, pass_arguments given);

/* Collective. Prepares products with the matrix's own values and, if not NULL, with `other` too. */
hlg_status matrix_open_products(hlg_matrix *matrix, const double *other);
/* Collective. y[rows] = A x, where x[columns] has a 0 for each ghost. */
void matrix_multiply(hlg_matrix *matrix, const matrix_product *product, const double *x, double *y);
/* Collective. Sets matrix->ghost_values from the other ranks' x[rows]. */
void matrix_fetch_ghosts(hlg_matrix *matrix, const double *x);

/* cg.c. Collective. The extremes of all ranks' x[rows]. Overwrites the correction. */
hlg_status matrix_find_range(hlg_matrix *matrix, const double *x, double *low, double *high);

/* solve.c */
/* Also tells the memory plan whether multigrid is required. */
solve_choices read_solve_choices(hlg_context *context, const hlg_options *options, int64_t size);
/* Collective. Makes the vectors, with unknowns of 0. */
hlg_status matrix_open_solver(hlg_matrix *matrix);
/* Whether a solve with this outcome leaves an iterate to report. */
static inline bool leaves_iterate(hlg_status outcome)
{
    return outcome == HLG_OK || outcome == HLG_NOT_CONVERGED || outcome == HLG_STOPPED;
}
/* Warns if an error is more than the tolerance allows for a solution of that spread or change. */
void warn_of_rounding(hlg_context *context, double error, double tolerance, double spread,
                      double magnitude);

/* refine.c */
typedef struct solve_request {
    bool new_values; /* Since the last solve. */
    hlg_status if_singular;
    /* For a time step; else 0. The error is then judged against the change from `start`. */
    const double *start;
    const double *trend;                 /* A guess at the shape of that change. */
    double least_change, least_residual; /* Smaller ones count as so large. */
} solve_request;

/* Collective. Improves the unknowns until they meet the choices, and sets the matrix's record and
 * the counts and errors of its solution. */
hlg_status refine_solution(hlg_matrix *matrix, solve_choices choices, solve_request request);

/* fixed_rows.c. A user may fix an unknown by clearing its row but not its column. */
typedef struct saved_system {
    pool memory;
    double *values, *rhs;
} saved_system;

/* Collective. Eliminates those columns. Whatever the outcome, restore_fixed_rows() must follow. */
hlg_status eliminate_fixed_rows(hlg_matrix *matrix, saved_system *saved);
void restore_fixed_rows(hlg_matrix *matrix, saved_system *saved);

/* inspect.c: work on a host copy of the owned rows. */
typedef struct host_matrix {
    const hlg_matrix *matrix;
    sparse_rows pattern;
    const double *values, *rhs;
} host_matrix;

/* Collective. */
hlg_status matrix_to_host(const hlg_matrix *matrix, pool *owner, host_matrix *copy);
global_index matrix_column(const hlg_matrix *matrix, local_index column);
/* The position of the entry that is `nth` in its row by global column. */
int64_t nth_in_row(const host_matrix *copy, int64_t row, int64_t nth);
/* Collective. Fails with `verdict` unless the matrix is symmetric to rounding. */
hlg_status check_symmetry(const hlg_matrix *matrix, hlg_status verdict);

/* entries.c. Collective. */
hlg_status matrix_from_entries(hlg_context *context, int64_t local_rows, int64_t count,
                               const int64_t *rows, const int64_t *columns, hlg_matrix **matrix);
hlg_status matrix_fill_from_host(hlg_matrix *matrix, const double *values);
/* The matrix and right-hand side less the rows and columns where the host's fixed[columns] is not
 * NaN. */
hlg_status matrix_without_fixed(const hlg_matrix *whole, const double *fixed, hlg_matrix **part);

#endif
