/* halograph clique: the largest and the heaviest cliques, and counts and lists of cliques. */
#include "cli/cli.h"

static hlg_status solve(void *solver)
{
    return hlg_clique_solve(solver);
}

static json_t *count_or_null(const hlg_clique *solver, hlg_clique_fact fact)
{
    int64_t value = hlg_clique_get(solver, fact);
    return value < 0 ? json_null() : json_integer(value);
}

/* JSON's readers lose digits past 2^63, so such a count is a string. */
static json_t *counts_by_size(const hlg_clique *solver)
{
    const int64_t *counts = hlg_clique_counts(solver);
    json_t *array = json_array();
    for (int64_t size = 1; size <= hlg_clique_get(solver, HLG_CLIQUE_COUNTED_SIZES); size++)
        json_array_append_new(array, counts[size - 1] < 0
                                         ? json_string(hlg_clique_count_text(solver, size))
                                         : json_integer(counts[size - 1]));
    return array;
}

static hlg_status report_cliques(session *run, const hlg_clique *solver)
{
    int64_t found = hlg_clique_get(solver, HLG_CLIQUE_FOUND);
    json_t *result = run->result;
    json_object_set_new(result, "found", found < 0 ? json_null() : json_boolean(found));
    json_object_set_new(result, "size", count_or_null(solver, HLG_CLIQUE_SIZE));
    json_object_set_new(result, "weight", count_or_null(solver, HLG_CLIQUE_WEIGHT));
    TRY(report_vertices(run, result, "clique", hlg_clique_vertices(solver),
                        hlg_clique_get(solver, HLG_CLIQUE_SIZE)));
    json_object_set_new(result, "optimal",
                        json_boolean(hlg_clique_get(solver, HLG_CLIQUE_OPTIMAL)));
    json_object_set_new(result, "upper_bound", count_or_null(solver, HLG_CLIQUE_UPPER_BOUND));
    json_object_set_new(result, "size_sum", count_or_null(solver, HLG_CLIQUE_SIZE_SUM));
    json_object_set_new(result, "maximal_cliques",
                        count_or_null(solver, HLG_CLIQUE_MAXIMAL_CLIQUES));
    json_object_set_new(result, "sizes",
                        switched_on(run, "maximal") ? counts_by_size(solver) : json_null());
    json_object_set_new(result, "counts",
                        hlg_clique_count_text(solver, 1) ? counts_by_size(solver) : json_null());
    json_object_set_new(result, "progress", json_real(hlg_clique_progress(solver)));
    json_object_set_new(result, "search_nodes", count_or_null(solver, HLG_CLIQUE_SEARCH_NODES));
    json_object_set_new(result, "busiest_rank_nodes",
                        count_or_null(solver, HLG_CLIQUE_BUSIEST_RANK_NODES));
    json_object_set_new(result, "batches", count_or_null(solver, HLG_CLIQUE_BATCHES));
    return HLG_OK;
}

static hlg_status solve_and_report(session *run, hlg_clique *solver)
{
    bool streaming = switched_on(run, "maximal");
    for (size_t i = 0; streaming && setting_nth(run, "output", i); i++)
        TRY(hlg_clique_stream(solver, setting_nth(run, "output", i)));
    hlg_status outcome = repeat_solve(run, solve, solver);
    if (outcome != HLG_OK && outcome != HLG_STOPPED)
        return outcome;

    if (outcome == HLG_STOPPED) /* Later calls replace the library's message. */
        snprintf(run->stop_cause, sizeof run->stop_cause, "%s", hlg_context_message(run->context));
    TRY(report_cliques(run, solver));
    if (switched_on(run, "verify"))
        TRY(record_verdict(run, hlg_clique_verify(solver)));
    for (size_t i = 0; !streaming && setting_nth(run, "output", i); i++)
        TRY(hlg_clique_write(solver, setting_nth(run, "output", i)));
    return outcome;
}

static hlg_status run_clique(session *run)
{
    add_setting(run->settings, "undirected", "true");
    add_setting(run->settings, "unweighted", "true");
    TRY(load_graph(run, true));
    hlg_clique *solver;
    hlg_options *options = library_options(run, GROUP_CLIQUE | GROUP_CHECKPOINT);
    hlg_status status = hlg_clique_create(run->graph, options, &solver);
    hlg_options_destroy(options);
    if (status == HLG_OK)
        status = solve_and_report(run, solver);
    hlg_clique_destroy(solver);
    return status;
}

const command CLIQUE_COMMAND = {
    .name = "clique",
    .purpose = "Exact cliques: the largest, the heaviest, all maximal ones, or counts by size",
    .takes_input = true,
    .uses_device = true,
    .groups = GROUP_CLIQUE | GROUP_SOLVING | GROUP_OUTPUT | GROUP_GRAPH | GROUP_VERTEX_WEIGHTS |
              GROUP_PARTITION | GROUPS_OF_ALL,
    .outputs = " .csv .txt .h5 .hdf5",
    .examples = "  mpirun -np 4 halograph clique brock400_4.clq --verify --time-limit 10m\n"
                "  halograph clique friends.txt --per-vertex --output sizes.csv\n"
                "  halograph clique friends.txt --maximal --min-size 5 --output cliques.txt\n"
                "  halograph clique paley:797 --at-least 10\n"
                "  halograph clique conflicts.mis --complement --vertex-weights profits.csv\n"
                "  halograph clique friends.txt --count 5\n",
    .run = run_clique,
};
