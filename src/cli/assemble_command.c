/* halograph assemble: the sparse matrix and right-hand side of a heat problem. */
#include "cli/cli.h"

typedef struct assembly_job {
    session *run;
    hlg_heat *heat;
    hlg_matrix *matrix;
} assembly_job;

/* Assembles from scratch. With --repeat it assembles once more, to time refilling the values of an
 * existing pattern. */
static hlg_status assemble(void *user)
{
    assembly_job *job = user;
    TRY(renew_heat(job->run, &job->heat));
    if (setting(job->run, "repeat"))
        TRY(hlg_heat_assemble(job->heat, 0, &job->matrix));
    return hlg_heat_assemble(job->heat, 0, &job->matrix);
}

static hlg_status assemble_and_report(assembly_job *job)
{
    session *run = job->run;
    double trace;
    double norm;
    TRY(load_mesh(run));
    TRY(repeat_solve(run, assemble, job));
    TRY(hlg_matrix_norms(job->matrix, &trace, &norm));
    json_object_update_new(
        run->result, json_pack("{s:I, s:I, s:o, s:o}", "rows",
                               (json_int_t)hlg_matrix_get(job->matrix, HLG_MATRIX_ROWS), "nonzeros",
                               (json_int_t)hlg_matrix_get(job->matrix, HLG_MATRIX_NONZEROS),
                               "trace", json_number(trace), "frobenius_norm", json_number(norm)));
    if (switched_on(run, "verify"))
        TRY(record_verdict(run, hlg_matrix_verify(job->matrix)));
    for (size_t i = 0; setting_nth(run, "output", i); i++)
        TRY(hlg_matrix_write(job->matrix, HLG_PART_MATRIX, setting_nth(run, "output", i)));
    if (setting(run, "output-rhs"))
        TRY(hlg_matrix_write(job->matrix, HLG_PART_RHS, setting(run, "output-rhs")));
    return HLG_OK;
}

static hlg_status run_assemble(session *run)
{
    assembly_job job = {.run = run};
    hlg_status status = assemble_and_report(&job);
    hlg_heat_destroy(job.heat);
    return status;
}

const command ASSEMBLE_COMMAND = {
    .name = "assemble",
    .purpose = "Assemble the sparse matrix and right-hand side of a heat problem",
    .takes_input = true,
    .uses_device = true,
    .groups = GROUPS_OF_PROBLEM | GROUP_OPERATOR | GROUP_RHS_OUTPUT | GROUP_SOLVING | GROUP_OUTPUT |
              GROUP_PARTITION | GROUPS_OF_ALL,
    .outputs = " .mtx .h5 .hdf5",
    .examples =
        "  halograph assemble grid:1000x1000 --output laplace.h5\n"
        "  mpirun -np 4 halograph assemble part.msh --dirichlet base=20 --heat-source 5 \\\n"
        "      --output matrix.mtx --output-rhs rhs.mtx\n",
    .run = run_assemble,
};
