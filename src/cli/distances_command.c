/* halograph distances: a table of distances from sources to targets, or a list of pairs. */
#include "cli/cli.h"

#include <stdlib.h>

typedef struct distances_job {
    hlg_distances *solver;
    const char *pairs;
    id_list sources, targets;
} distances_job;

static hlg_status solve(void *user)
{
    const distances_job *job = user;
    return job->pairs ? hlg_distances_pairs_from_file(job->solver, job->pairs)
                      : hlg_distances_table(job->solver, job->sources.ids, job->sources.count,
                                            job->targets.ids, job->targets.count, NULL);
}

static hlg_status report_totals(session *run, hlg_distances *solver)
{
    int64_t pairs;
    int64_t reached;
    double sum;
    double maximum;
    TRY(hlg_distances_summarize(solver, &pairs, &reached, &sum, &maximum));
    json_object_update_new(run->result,
                           json_pack("{s:I, s:I, s:o, s:o}", "pairs", (json_int_t)pairs, "reached",
                                     (json_int_t)reached, "distance_sum", json_number(sum),
                                     "distance_max", json_number(maximum)));
    return HLG_OK;
}

static hlg_status solve_and_report(session *run, distances_job *job)
{
    TRY(load_graph(run, false));
    TRY(add_given_vertices(run, "source", &job->sources));
    TRY(add_given_vertices(run, "target", &job->targets));
    TRY(add_listed_ids(run, "sources", &job->sources));
    TRY(add_listed_ids(run, "targets", &job->targets));
    hlg_options *options = library_options(run, GROUP_DISTANCES);
    hlg_status status = hlg_distances_create(run->graph, options, &job->solver);
    hlg_options_destroy(options);
    TRY(status);
    for (size_t i = 0; setting_nth(run, "output", i); i++)
        TRY(hlg_distances_stream(job->solver, setting_nth(run, "output", i)));
    TRY(repeat_solve(run, solve, job));
    TRY(report_totals(run, job->solver));
    return switched_on(run, "verify") ? record_verdict(run, hlg_distances_verify(job->solver))
                                      : HLG_OK;
}

static hlg_status run_distances(session *run)
{
    distances_job job = {.pairs = setting(run, "pairs")};
    bool has_sources = setting(run, "source") || setting(run, "sources");
    bool has_targets = setting(run, "target") || setting(run, "targets");
    if (job.pairs ? has_sources || has_targets : !has_sources || !has_targets)
        session_fail(run, HLG_BAD_INPUT,
                     "distances takes either --sources and --targets, for a table, or --pairs");
    if (switched_on(run, "paths") && !setting(run, "output"))
        session_fail(run, HLG_BAD_INPUT, "--paths go to a file, so give an --output");
    hlg_status status = session_agree(run);
    if (status == HLG_OK)
        status = solve_and_report(run, &job);
    hlg_distances_destroy(job.solver);
    free(job.sources.ids);
    free(job.targets.ids);
    return status;
}

const command DISTANCES_COMMAND = {
    .name = "distances",
    .purpose = "Distances from many sources to many targets, or between pairs",
    .takes_input = true,
    .uses_device = true,
    .groups = GROUP_PAIRS | GROUP_DISTANCES | GROUP_SOLVING | GROUP_OUTPUT | GROUP_GRAPH |
              GROUP_PARTITION | GROUPS_OF_ALL,
    .outputs = " .csv .h5 .hdf5",
    .examples = "  halograph distances roads.gr.gz --sources depots.txt --targets shops.txt"
                " --output table.csv\n"
                "  halograph distances roads.gr.gz --pairs trips.csv --paths --output paths.csv\n",
    .run = run_distances,
};
