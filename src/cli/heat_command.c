/* halograph heat: steady or transient heat conduction. */
#include "cli/cli.h"

typedef struct heat_job {
    session *run;
    hlg_heat *heat;
    const hlg_solution *solution;
} heat_job;

static hlg_status solve(void *user)
{
    heat_job *job = user;
    job->solution = NULL;
    TRY(renew_heat(job->run, &job->heat));
    for (size_t i = 0; setting_nth(job->run, "output", i); i++)
        TRY(hlg_heat_output(job->heat, setting_nth(job->run, "output", i)));
    return hlg_heat_solve(job->heat, &job->solution);
}

/* `size` and `flow` are the keys of the first two figures. */
static json_t *describe_groups(const hlg_heat *heat, hlg_heat_table table, const char *size,
                               const char *flow)
{
    const char *const keys[] = {size, flow, "minimum", "mean", "maximum"};
    json_t *groups = json_object();
    for (int64_t i = 0; i < hlg_heat_count(heat, table); i++) {
        json_t *figures = json_object();
        for (hlg_heat_figure figure = HLG_HEAT_SIZE; figure <= HLG_HEAT_MAXIMUM; figure++)
            json_object_set_new(figures, keys[figure],
                                json_number(hlg_heat_get(heat, table, i, figure)));
        json_t *name = json_text(hlg_heat_name(heat, table, i));
        json_object_set_new(groups, json_string_value(name), figures);
        json_decref(name);
    }
    return groups;
}

static void report_flows(session *run, const hlg_heat *heat)
{
    static const char *const TERMS[] = {"inflow", "source", "stored", "relative_error"};
    json_t *balance = json_object();
    for (hlg_balance_term term = HLG_BALANCE_INFLOW; term <= HLG_BALANCE_RELATIVE_ERROR; term++)
        json_object_set_new(balance, TERMS[term], json_number(hlg_heat_balance(heat, term)));
    json_object_set_new(run->result, "sides",
                        describe_groups(heat, HLG_HEAT_SIDES, "area", "heat_flow"));
    json_object_set_new(run->result, "regions",
                        describe_groups(heat, HLG_HEAT_REGIONS, "volume", "power"));
    json_object_set_new(run->result, "balance", balance);
}

static hlg_status solve_and_report(heat_job *job)
{
    session *run = job->run;
    TRY(load_mesh(run));
    hlg_status status = repeat_solve(run, solve, job);
    report_solution(run, job->solution);
    if (job->solution)
        json_object_set_new(run->result, "steps",
                            setting(run, "steps")
                                ? json_number(hlg_solution_get(job->solution, HLG_SOLUTION_STEPS))
                                : json_null());
    TRY(status);

    int64_t count;
    const double *readings = hlg_heat_probes(job->heat, &count);
    json_t *probes = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(probes, json_number(readings[i]));
    json_object_set_new(run->result, "probes", probes);
    report_flows(run, job->heat);
    return switched_on(run, "verify") ? record_verdict(run, hlg_heat_verify(job->heat)) : HLG_OK;
}

static hlg_status run_heat(session *run)
{
    heat_job job = {.run = run};
    hlg_status status = solve_and_report(&job);
    hlg_heat_destroy(job.heat);
    return status;
}

const command HEAT_COMMAND = {
    .name = "heat",
    .purpose = "Steady or transient heat conduction on a mesh or a grid",
    .takes_input = true,
    .uses_device = true,
    .groups = GROUPS_OF_PROBLEM | GROUP_HEAT | GROUP_ITERATION | GROUP_SOLVING | GROUP_OUTPUT |
              GROUP_PARTITION | GROUPS_OF_ALL,
    .outputs = " .vtkhdf .png .csv .h5 .hdf5",
    .examples = "  halograph heat grid:200x100 --dirichlet xmin=100 --convection ymax=0.1,20 "
                "--output plate.png\n"
                "  mpirun -np 4 halograph heat part.msh --conductivity steel=50 --flux top=1e4 \\\n"
                "      --dirichlet base=20 --end-time 60 --steps 120 --output part.vtkhdf\n",
    .run = run_heat,
};
