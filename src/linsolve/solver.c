/* A solver's options, its creation and destruction, and the solve of a user's system. */
#include "linsolve/private.h"

#include <stdlib.h>

#include "core/number.h"
#include "linsolve/amg/amg.h"
#include "linsolve/fixed_rows.h"
#include "linsolve/gmres.h"
#include "sparse/checks.h"

enum { RTOL, MAX_ITERATIONS, PRECONDITIONER };
static const hlg_option OPTIONS[] = {
    [RTOL] = OPTION("rtol", "R", "of the residual and the error (default: 1e-8, 1e-6)"),
    [MAX_ITERATIONS] = OPTION("max-iterations", "N", "for each system (default: 1000 + 10 a row)"),
    [PRECONDITIONER] =
        CHOICE("preconditioner", "of the iteration", CHOICES("auto", "jacobi", "amg")),
};
const hlg_option_group SOLVER_OPTIONS = OPTION_GROUP("solver", OPTIONS);

const solver_footprint LINEAR_SOLVER_FOOTPRINT = {
    .work = {.row = 64, .arc = 24},
    .copies = {.arc = 8},
    .more_work = {.ghost = 400, .arc = 14},
    .more_host = {.row = 24},
    .mirrored = {.arc = 14},
};

solve_choices solver_read_choices(hlg_context *context, const hlg_options *options, int64_t size)
{
    solve_choices choices = {.residual_tolerance = 1e-8, .error_tolerance = 1e-6};
    const char *text = option_text(options, &OPTIONS[RTOL]);
    double given = 0;
    if (text && parse_real(slice_of(text), &given) && given > 0 && given < 1)
        choices.residual_tolerance = choices.error_tolerance = given;
    else if (text)
        fail(context, HLG_BAD_INPUT, "--rtol %s: give a number between 0 and 1, such as 1e-10",
             text);
    choices.most_iterations =
        option_integer(context, options, &OPTIONS[MAX_ITERATIONS], 0, INT64_MAX, 1000 + 10 * size);
    choices.preconditioner =
        (preconditioner_kind)option_choice(context, options, &OPTIONS[PRECONDITIONER]);
    if (context->plan)
        context->plan->preconditioner =
            choices.preconditioner == PRECONDITIONER_AMG ? &AMG_FOOTPRINT : NULL;
    return choices;
}

static void solver_close(linear_solver *solver)
{
    if (!solver)
        return;
    preconditioner_close(solver->preconditioner);
    pool_close(&solver->memory);
    free(solver);
}

/* Collective. NULL after a failure. */
static linear_solver *solver_open(sparse_matrix *matrix)
{
    hlg_context *context = matrix->context;
    int64_t rows = matrix->pattern.rows;
    linear_solver *solver = take_handle(context, sizeof *solver);
    if (!solver)
        return NULL;
    *solver = (linear_solver){.context = context,
                              .matrix = matrix,
                              .memory = pool_open(context),
                              .solved_version = NOT_SOLVED};
    pool *memory = &solver->memory;
    solver->preconditioner = preconditioner_open(memory, matrix);
    solver->product = TAKE_DEVICE(memory, double, rows);
    solver->unknowns = TAKE_DEVICE(memory, double, rows);
    solver->cg = (cg_vectors){.rows = rows,
                              .product = solver->product,
                              .solution = solver->unknowns,
                              .start = solver->unknowns};
    solver->cg.correction = TAKE_DEVICE(memory, double, rows);
    solver->cg.direction = TAKE_DEVICE(memory, double, matrix->pattern.columns);
    solver->cg.residual = TAKE_DEVICE(memory, double, rows);
    solver->cg.scalars = TAKE_DEVICE(memory, cg_scalars, 1);
    if (agree(context) != HLG_OK) {
        solver_close(solver);
        return NULL;
    }
    solver->cg.inverse_diagonal = preconditioner_inverse_diagonal(solver->preconditioner);
    return solver;
}

hlg_status system_open_solver(hlg_matrix *system)
{
    sparse_matrix *matrix = system->matrix;
    hlg_context *context = matrix->context;
    linear_solver *solver = system->solver = system->solver ? system->solver : solver_open(matrix);
    if (!solver)
        return context->status;
    solver->solved_version = NOT_SOLVED;
    solver->has_fixed_rows = false;
    context->device->fill(context, solver->unknowns, matrix->pattern.rows, 0);
    context->device->fill(context, solver->cg.direction, matrix->pattern.columns, 0);
    context->device->fill(context, solver->product, matrix->pattern.rows, 0);
    return matrix_open_products(matrix, NULL);
}

void system_close(hlg_matrix *system)
{
    solver_close(system->solver);
    matrix_destroy(system->matrix);
    *system = (hlg_matrix){0};
}

bool system_is_solved(const hlg_matrix *system)
{
    return system->solver && system->solver->solved_version == system->matrix->version;
}

double *solver_unknowns(const linear_solver *solver)
{
    return solver->unknowns;
}

const solve_record *solver_record(const linear_solver *solver)
{
    return &solver->record;
}

const hlg_solution *solver_solution(const linear_solver *solver)
{
    return &solver->solution;
}

solver_scratch solver_lend_scratch(const linear_solver *solver)
{
    return (solver_scratch){
        solver->cg.direction, solver->product, {solver->cg.residual, solver->cg.correction}};
}

void warn_of_rounding(hlg_context *context, double error, double tolerance, double spread,
                      double magnitude)
{
    /* A solution that is constant but for its last digits has no spread to speak of. */
    if (error > tolerance * spread && spread > 64 * DBL_EPSILON * magnitude)
        notify(context, HLG_EVENT_WARNING,
               "rounding leaves an error of up to %.2g, which is %.2g of the solution's spread or "
               "change",
               error, error / spread);
}

static void download_solution(linear_solver *solver)
{
    int64_t rows = solver->matrix->pattern.rows;
    if (!solver->host_unknowns)
        solver->host_unknowns = TAKE(&solver->memory, double, rows);
    solver->context->device->download(solver->context, solver->host_unknowns, solver->unknowns,
                                      (size_t)rows * sizeof(double));
}

hlg_status system_fetch_solution(hlg_matrix *system)
{
    linear_solver *solver = system->solver;
    if (!system_is_solved(system) || solver->solution.values)
        return HLG_OK;
    download_solution(solver);
    TRY(agree(solver->context));
    solver->solution.values = solver->host_unknowns;
    return HLG_OK;
}

/* Collective. Copies the solution to the caller's array or to the host, even after a solve that was
 * stopped or did not converge. Returns the outcome of that solve. */
static hlg_status publish_solution(linear_solver *solver, const device_vectors *vectors)
{
    hlg_context *context = solver->context;
    hlg_solution *solution = &solver->solution;
    if (!leaves_iterate(context->status))
        return context->status;
    hlg_status outcome = suspend_outcome(context);
    if (vectors)
        context->device->copy(context, vectors->solution, solver->unknowns,
                              (size_t)solver->matrix->pattern.rows * sizeof(double));
    else
        download_solution(solver);
    context->device->wait(context);
    TRY(agree(context));
    solution->values = vectors ? NULL : solver->host_unknowns;
    solution->minimum = solver->record.low;
    solution->maximum = solver->record.high;
    if (outcome == HLG_OK)
        warn_of_rounding(context, solution->error, solver->choices.error_tolerance,
                         solution->maximum - solution->minimum,
                         fmax(-solution->minimum, solution->maximum));
    return resume_outcome(context, outcome);
}

/* Collective. Opens the solver. For conjugate gradients, checks that the system is symmetric, if
 * need be after eliminating its fixed rows. */
static hlg_status prepare(hlg_matrix *system, solve_method method, saved_system *saved)
{
    sparse_matrix *matrix = system->matrix;
    hlg_context *context = matrix->context;
    if (!matrix->filled)
        return fail(context, HLG_BAD_INPUT, "the matrix has no values yet");
    if (matrix->size == 0)
        return fail(context, HLG_BAD_INPUT, "the matrix has no rows");
    if (!matrix->has_rhs) {
        notify(context, HLG_EVENT_NOTE, "no right-hand side was given, so it is all ones");
        context->device->fill(context, matrix->rhs, matrix->pattern.rows, bits_of(1));
        matrix->has_rhs = true;
    }
    matrix->version++;
    if (method == METHOD_GMRES)
        return system_open_solver(system);
    bool is_symmetric = matrix->known_symmetric ||
                        matrix_check_symmetry(matrix, HLG_NOT_VERIFIED) != HLG_NOT_VERIFIED;
    if (!is_symmetric)
        clear_failure(context); /* The cause may just be rows fixed without their columns. */
    TRY(context->status);
    matrix->known_symmetric = is_symmetric;
    TRY(system_open_solver(system));
    if (is_symmetric)
        return HLG_OK;
    system->solver->has_fixed_rows = true;
    TRY(eliminate_fixed_rows(matrix, saved));
    return matrix_check_symmetry(matrix, HLG_BAD_INPUT);
}

hlg_status system_solve(hlg_matrix *system, solve_choices choices, const device_vectors *vectors)
{
    sparse_matrix *matrix = system->matrix;
    hlg_context *context = matrix->context;
    size_t bytes = (size_t)matrix->pattern.rows * sizeof(double);
    if (vectors) {
        context->device->copy(context, matrix->rhs, vectors->rhs, bytes);
        TRY(agree(context));
        matrix->has_rhs = true;
    }
    bool has_guess = vectors && max_over_ranks(context, vectors->guess != NULL);
    context->stop.deferred = true;
    phase outer = enter_phase(context, PHASE_PREPARE);
    saved_system saved = {.memory = pool_open(context)};
    if (prepare(system, choices.method, &saved) == HLG_OK) {
        enter_phase(context, PHASE_SOLVE);
        if (has_guess && vectors->guess)
            context->device->copy(context, system->solver->unknowns, vectors->guess, bytes);
        if (choices.method == METHOD_GMRES)
            solver_refine_by_gmres(system->solver, choices, has_guess);
        else
            solver_refine(system->solver, choices,
                          (solve_request){.new_values = true,
                                          .if_singular = HLG_BAD_INPUT,
                                          .from_guess = has_guess});
    }
    restore_fixed_rows(system->matrix, &saved);
    enter_phase(context, outer);
    context->stop.deferred = false;
    return system->solver ? publish_solution(system->solver, vectors) : context->status;
}
