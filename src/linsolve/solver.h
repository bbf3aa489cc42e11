/* Solving A x = b for a sparse matrix. The four parts are apart: the matrix (sparse/), the
 * iteration (cg.c), the preconditioner (preconditioner.h) and the stopping test (refine.c). For a
 * matrix that is not symmetric positive definite, see gmres.c and refine_gmres.c. */
#ifndef HLG_LINSOLVE_SOLVER_H
#define HLG_LINSOLVE_SOLVER_H

#include "core/options.h"
#include "linsolve/preconditioner.h"

typedef struct linear_solver linear_solver;

/* The public handle: a matrix, and a solver that is made by the first solve or product. */
struct hlg_matrix {
    sparse_matrix *matrix;
    linear_solver *solver;
    input_plan plan; /* The memory plan, if the matrix was loaded from a file. */
};

struct hlg_solution {
    int64_t iterations, nonlinear_iterations, steps, levels;
    double relative_residual, minimum, maximum;
    double error;   /* An overestimate of the largest difference from the exact solution. */
    double *values; /* Host: [owned rows]; NULL while they are only on the device. */
};

typedef enum solve_method { METHOD_CG, METHOD_GMRES } solve_method;

typedef struct solve_choices {
    solve_method method; /* Only system_solve() heeds this and `restart`. */
    int64_t restart;     /* The iterations in a cycle of GMRES; 0 lets it choose. */
    preconditioner_kind preconditioner;
    double residual_tolerance; /* Relative to the first residual. */
    double error_tolerance;    /* Relative to the spread or the change of the solution. */
    int64_t most_iterations;
    /* The time limit does not interrupt the solve, because the caller stops between solves. */
    bool unstoppable;
} solve_choices;

typedef struct solve_request {
    bool new_values; /* The matrix has changed since the last solve. */
    hlg_status if_singular;
    bool from_guess; /* The residual is then relative to the right-hand side, if that is more. */
    /* The other fields are for a time step, and are 0 otherwise. The error of a time step is
     * relative to the change of the unknowns from `start`. */
    const double *start;
    const double *trend; /* A guess at the shape of that change. */
    /* A smaller change, or a smaller first residual, counts as this large. */
    double least_change, least_residual;
} solve_request;

/* What a solve found, for the next time step and for verification. */
typedef struct solve_record {
    double first_residual;    /* The norm that the relative residual refers to. */
    double low, high, change; /* The unknowns' extremes, and their largest change. */
    double allowed_error;
} solve_record;

/* Device vectors that a caller may use between solves, if it leaves finite values in them. */
typedef struct solver_scratch {
    double *input;    /* [columns], with a 0 for each ghost, as matrix_multiply() takes it. */
    double *output;   /* [rows] */
    double *spare[2]; /* [rows] */
} solver_scratch;

extern const hlg_option_group SOLVER_OPTIONS;
extern const solver_footprint LINEAR_SOLVER_FOOTPRINT;

/* Reads the options for a matrix of `size` rows. Also notes in the memory plan whether
 * multigrid is required. */
solve_choices solver_read_choices(hlg_context *context, const hlg_options *options, int64_t size);

/* Collective. Makes the system's solver if it has none, and sets the unknowns to 0. */
hlg_status system_open_solver(hlg_matrix *system);
/* Destroys the solver and the matrix, and leaves the system empty. */
void system_close(hlg_matrix *system);
/* A caller's own arrays in device memory: [rows] each. `guess` may be NULL. */
typedef struct device_vectors {
    const double *rhs, *guess;
    double *solution;
} device_vectors;

/* Collective. Solves a user's system, which may lack a right-hand side or have rows fixed without
 * their columns. Without `vectors` it copies the solution to the host. */
hlg_status system_solve(hlg_matrix *system, solve_choices choices, const device_vectors *vectors);
/* Collective. Copies the solution to the host, if there is one and it is not there yet. */
hlg_status system_fetch_solution(hlg_matrix *system);
/* Whether the solver holds a solution for the present values and right-hand side. */
bool system_is_solved(const hlg_matrix *system);
/* Collective. Checks the solution if the system is solved, and symmetry unless GMRES solved it. */
hlg_status system_verify(hlg_matrix *system);

/* Collective. Improves the unknowns until they meet the tolerances. Sets the solve_record, and the
 * hlg_solution's counts and errors. */
hlg_status solver_refine(linear_solver *solver, solve_choices choices, solve_request request);

/* Device: [rows] the first guess before a solve, and the solution after it. */
double *solver_unknowns(const linear_solver *solver);
const solve_record *solver_record(const linear_solver *solver);
const hlg_solution *solver_solution(const linear_solver *solver);
solver_scratch solver_lend_scratch(const linear_solver *solver);
/* Collective. Finds the least and the greatest value of the device vector x[rows] over all ranks.
 * Overwrites solver_scratch.spare[1]. */
hlg_status solver_find_range(linear_solver *solver, const double *x, double *low, double *high);

/* Whether a solve with this outcome leaves an iterate to report. */
static inline bool leaves_iterate(hlg_status outcome)
{
    return outcome == HLG_OK || outcome == HLG_NOT_CONVERGED || outcome == HLG_STOPPED;
}

/* Warns if an error is more than the tolerance allows for a solution of that spread or change. */
void warn_of_rounding(hlg_context *context, double error, double tolerance, double spread,
                      double magnitude);

#endif
