/* halograph solve: a sparse system from a file, by conjugate gradients or GMRES. */
#include "cli/cli.h"

typedef struct solve_job {
    hlg_matrix *matrix;
    hlg_options *options;
    const hlg_solution *solution;
} solve_job;

static hlg_status solve(void *user)
{
    solve_job *job = user;
    return hlg_matrix_solve(job->matrix, job->options, &job->solution);
}

static hlg_status solve_and_report(session *run, solve_job *job)
{
    TRY(hlg_matrix_load(run->context, setting(run, "input"), &job->matrix));
    run->vertices = hlg_matrix_get(job->matrix, HLG_MATRIX_ROWS);
    if (setting(run, "rhs"))
        TRY(hlg_matrix_load_rhs(job->matrix, setting(run, "rhs")));
    hlg_status status = repeat_solve(run, solve, job);
    report_solution(run, job->solution);
    TRY(status);
    if (switched_on(run, "verify"))
        TRY(record_verdict(run, hlg_matrix_verify(job->matrix)));
    for (size_t i = 0; setting_nth(run, "output", i); i++)
        TRY(hlg_matrix_write(job->matrix, HLG_PART_SOLUTION, setting_nth(run, "output", i)));
    return HLG_OK;
}

static hlg_status run_solve(session *run)
{
    solve_job job = {.options = library_options(run, GROUP_METHOD | GROUP_ITERATION)};
    hlg_status status = solve_and_report(run, &job);
    hlg_matrix_destroy(job.matrix);
    hlg_options_destroy(job.options);
    return status;
}

const command SOLVE_COMMAND = {
    .name = "solve",
    .purpose = "Solve a sparse linear system by conjugate gradients or GMRES",
    .takes_input = true,
    .uses_device = true,
    .groups =
        GROUP_RHS | GROUP_METHOD | GROUP_ITERATION | GROUP_SOLVING | GROUP_OUTPUT | GROUPS_OF_ALL,
    .outputs = " .mtx .h5 .hdf5",
    .examples = "  halograph solve matrix.mtx --rhs rhs.mtx --rtol 1e-10 --output x.mtx\n"
                "  halograph solve convection.mtx --method gmres\n"
                "  mpirun -np 4 halograph solve assembled.h5 --verify\n",
    .run = run_solve,
};
