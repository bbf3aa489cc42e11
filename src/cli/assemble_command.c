/* halograph assemble: the sparse matrix and right-hand side of a heat problem. */
#include "cli/cli.h"

#include "cli/ranks.h"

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

/* Collective. Whether the config file names this file for the temperatures. If the config would do
 * for either command, only what an .h5 file already holds can tell. */
static bool is_result_of_config(session *run, const char *path)
{
    bool is_named = false;
    for (size_t i = 0; i < json_array_size(run->config_outputs); i++)
        is_named |= is_same_file(path, json_string_value(json_array_get(run->config_outputs, i)));
    return ranks_max(is_named) > 0 && has_listed_extension(path, HEAT_COMMAND.outputs) &&
           (run->config_is_for_heat || hlg_file_holds_result(run->context, path));
}

/* Collective. Passes over such a file where the config gives it as an output, and refuses it where
 * the user does. */
static hlg_status spare_results(session *run)
{
    json_t *outputs = json_object_get(run->settings, "output");
    const char *rhs = setting(run, "output-rhs");
    const char *refused = rhs && is_result_of_config(run, rhs) ? rhs : NULL;
    for (size_t i = json_array_size(outputs); i-- > 0;) {
        const char *path = setting_nth(run, "output", i);
        if (!is_result_of_config(run, path))
            continue;
        if (outputs != run->config_outputs) {
            refused = path;
            continue;
        }
        char text[sizeof run->message];
        snprintf(text, sizeof text,
                 "%.1000s holds a result, and is left as it is; give --output for the matrix",
                 path);
        if (run->rank == 0)
            notify_user(run, HLG_EVENT_WARNING, text);
        json_array_remove(outputs, i);
    }
    return refused ? session_fail(run, HLG_BAD_INPUT,
                                  "%s is the config file's output for heat; give the matrix and "
                                  "its right-hand side other files",
                                  refused)
                   : HLG_OK;
}

static hlg_status assemble_and_report(assembly_job *job)
{
    session *run = job->run;
    double trace;
    double norm;
    TRY(spare_results(run));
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
