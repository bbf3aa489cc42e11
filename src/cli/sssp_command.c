/* halograph sssp: shortest paths from one or many sources. */
#include "cli/cli.h"

#include <math.h>
#include <stdlib.h>

typedef struct sssp_job {
    hlg_sssp *solver;
    id_list sources, targets;
} sssp_job;

static hlg_status solve(void *user)
{
    const sssp_job *job = user;
    return hlg_sssp_solve(job->solver, job->sources.ids, job->sources.count);
}

static hlg_status report_nearest_target(session *run, const sssp_job *job)
{
    int64_t target;
    double distance;
    const int64_t *path;
    int64_t length;
    hlg_status status =
        hlg_sssp_nearest(job->solver, job->targets.ids, job->targets.count, &target, &distance);
    if (status != HLG_OK)
        return status;
    if (isinf(distance)) {
        if (run->rank == 0)
            notify_user(run, HLG_EVENT_WARNING, "no target can be reached");
        return HLG_OK;
    }
    TRY(hlg_sssp_path(job->solver, target, &path, &length));
    json_object_set_new(run->result, "distance", json_number(distance));
    TRY(report_vertex(run, "target", target));
    return report_vertices(run, run->result, "path", path, length);
}

static hlg_status create_solver(session *run, sssp_job *job)
{
    hlg_options *options = library_options(run, GROUP_SSSP_SOLVER);
    hlg_status status = hlg_sssp_create(run->graph, options, &job->solver);
    hlg_options_destroy(options);
    return status;
}

static hlg_status solve_and_report(session *run, sssp_job *job)
{
    TRY(load_graph(run, false));
    TRY(add_given_vertices(run, "source", &job->sources));
    TRY(add_given_vertices(run, "target", &job->targets));
    if (job->sources.count == 0 && !setting(run, "sources"))
        add_id(&job->sources, hlg_graph_get(run->graph, HLG_GRAPH_SMALLEST_ID));
    TRY(report_vertices(run, run->resolved, "source", job->sources.ids, job->sources.count));
    TRY(report_vertices(run, run->resolved, "target", job->targets.ids, job->targets.count));
    TRY(add_listed_ids(run, "sources", &job->sources));
    TRY(add_listed_ids(run, "targets", &job->targets));

    TRY(create_solver(run, job));
    if (setting(run, "roots"))
        return time_roots(run, job->solver);
    TRY(repeat_solve(run, solve, job));
    if (setting(run, "updates"))
        TRY(hlg_sssp_update_from_file(job->solver, setting(run, "updates")));
    TRY(report_distances(run, job->solver));
    json_object_update_new(run->result, json_pack("{s:n, s:n, s:n}", "target", "distance", "path"));
    if (job->targets.count > 0)
        TRY(report_nearest_target(run, job));
    if (switched_on(run, "verify"))
        TRY(record_verdict(run, hlg_sssp_verify(job->solver)));
    for (size_t i = 0; setting_nth(run, "output", i); i++)
        TRY(hlg_sssp_write(job->solver, setting_nth(run, "output", i)));
    return HLG_OK;
}

static hlg_status run_sssp(session *run)
{
    sssp_job job = {0};
    static const char *const ONE_SEARCH[] = {"source",  "sources", "target", "targets", "cutoff",
                                             "origins", "updates", "output", "repeat"};
    for (size_t i = 0; setting(run, "roots") && i < sizeof ONE_SEARCH / sizeof *ONE_SEARCH; i++)
        if (setting(run, ONE_SEARCH[i]))
            session_fail(run, HLG_BAD_INPUT,
                         "--roots picks its own sources and only times them, so it takes no --%s",
                         ONE_SEARCH[i]);
    hlg_status status = session_agree(run);
    if (status == HLG_OK)
        status = solve_and_report(run, &job);
    hlg_sssp_destroy(job.solver);
    free(job.sources.ids);
    free(job.targets.ids);
    return status;
}

const command SSSP_COMMAND = {
    .name = "sssp",
    .purpose = "Shortest paths from one or many sources",
    .takes_input = true,
    .uses_device = true,
    .groups = GROUP_SSSP | GROUP_SSSP_SOLVER | GROUP_SOLVING | GROUP_OUTPUT | GROUP_GRAPH |
              GROUP_PARTITION | GROUPS_OF_ALL,
    .outputs = " .csv .h5 .hdf5",
    .examples = "  halograph sssp roads.gr.gz --source 1 --target 200000\n"
                "  halograph sssp edges.csv --undirected --source 3,8 --output distances.csv\n"
                "  halograph sssp roads.gr.gz --sources depots.txt --cutoff 5000 --origins "
                "--output near.csv\n"
                "  mpirun -np 4 halograph sssp kron:scale=22,weights=1-255 --verify --json\n",
    .run = run_sssp,
};
