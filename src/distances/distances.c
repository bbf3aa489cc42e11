/* The public functions of distance queries. */
#include "distances/private.h"

#include <stdlib.h>

#include "comm/public_call.h"
#include "core/number.h"
#include "graph/names.h"
#include "io/graph/records.h"
#include "sssp/sssp.h"

enum { OPTION_CUTOFF, OPTION_PATHS };
static const hlg_option OPTIONS[] = {
    [OPTION_CUTOFF] = OPTION("cutoff", "D", "pairs farther apart than this are unreached"),
    [OPTION_PATHS] = SWITCH("paths", "also give each pair's shortest path"),
};
static const hlg_option_group DISTANCES_OPTIONS = OPTION_GROUP("distances", OPTIONS);

const hlg_option_group *const DISTANCES_CREATE_GROUPS[] = {&DISTANCES_OPTIONS, NULL};

hlg_status hlg_distances_create(hlg_graph *graph, const hlg_options *options,
                                hlg_distances **result)
{
    CLEAR_RESULT(result);
    BEGIN_CALL_ON(graph, graph->layout, result != NULL);
    hlg_context *context = graph->context;
    check_option_names(context, options, DISTANCES_CREATE_GROUPS);
    graph_require_edges(graph);
    sssp_check_weight(graph, graph->weight_profile.most);
    hlg_distances made = {.context = context,
                          .graph = graph,
                          .cutoff = option_distance(context, options, &OPTIONS[OPTION_CUTOFF]),
                          .with_paths = option_switch(context, options, &OPTIONS[OPTION_PATHS])};
    made.memory = made.query = made.dealt.memory = pool_open(context);
    *result = take_handle(context, sizeof made);
    if (*result)
        **result = made;
    return context->status;
}

void hlg_distances_destroy(hlg_distances *solver)
{
    if (!solver)
        return;
    hlg_sssp_destroy(solver->sssp);
    dealt_close(&solver->dealt);
    pool_close(&solver->query);
    pool_close(&solver->memory);
    free(solver);
}

hlg_status hlg_distances_stream(hlg_distances *solver, const char *path)
{
    BEGIN_CALL_ON(solver, solver->graph->layout, path != NULL);
    if (!has_hdf5_extension(path) && !has_extension(path, ".csv"))
        return fail(solver->context, HLG_BAD_INPUT, "%s: distances are written as .csv or .h5",
                    path);
    return add_path(&solver->memory, &solver->outputs, path);
}

/* Collective. Returns the global indices of ids[count], or NULL if one is not a vertex. */
static const global_index *locate(query_run *run, const int64_t *ids, int64_t count,
                                  const char *role)
{
    hlg_graph *graph = run->solver->graph;
    global_index *found = TAKE(&run->memory, global_index, count);
    if (graph_locate(graph, ids, count, found) != HLG_OK)
        return NULL;
    for (int64_t i = 0; i < count; i++)
        if (found[i] == NO_GLOBAL_INDEX && graph_require_ids(graph, ids + i, 1, role) != HLG_OK)
            return NULL;
    return found;
}

/* Collective. Starts a pass over the solver's pairs. */
static hlg_status begin_run(query_run *run)
{
    const vertex_pairs *pairs = &run->solver->pairs;
    run->vertices = *pairs;
    run->searches = pairs->rows;
    const key_value *by_source =
        pairs->is_table ? NULL : sorted_positions(&run->memory, pairs->sources, pairs->rows);
    for (int64_t i = 1; by_source && i < pairs->rows; i++)
        run->searches -= by_source[i].key == by_source[i - 1].key;
    pool_drop(&run->memory, by_source);
    return agree(run->solver->context);
}

static row_digests take_digests(pool *owner, int64_t rows)
{
    row_digests digests = {.sums = TAKE_ZEROED(owner, double, rows)};
    digests.hashes = TAKE_ZEROED(owner, uint64_t, rows);
    return digests;
}

static hlg_status choose_method(query_run *run)
{
    hlg_distances *solver = run->solver;
    vertex_pairs located = solver->pairs;
    located.sources = locate(run, located.sources, located.rows, "source");
    TRY(solver->context->status);
    located.targets = locate(run, located.targets, located.target_count, "target");
    TRY(solver->context->status);
    bool is_dealt;
    TRY(dealt_prepare(solver, run->searches, &is_dealt));
    run->method = is_dealt ? SEARCH_DEALT : SEARCH_JOINTLY;
    run->vertices = is_dealt ? located : solver->pairs;
    return HLG_OK;
}

static hlg_status open_files(query_run *run)
{
    hlg_distances *solver = run->solver;
    char **paths = solver->outputs.items;
    run->files = TAKE(&run->memory, distance_file, solver->outputs.count);
    TRY(agree(solver->context));
    for (; run->file_count < solver->outputs.count; run->file_count++)
        TRY(distance_file_open(solver->graph, paths[run->file_count], &solver->pairs,
                               solver->with_paths, &run->files[run->file_count]));
    return HLG_OK;
}

static hlg_status run_query(query_run *run)
{
    hlg_context *context = run->solver->context;
    TRY(begin_run(run));
    TRY(choose_method(run));
    enter_phase(context, run->solver->outputs.count > 0 ? PHASE_WRITE : PHASE_SOLVE);
    if (open_files(run) == HLG_OK) {
        enter_phase(context, PHASE_SOLVE);
        answer_rows(run);
    }
    for (int64_t i = 0; i < run->file_count; i++) {
        enter_phase(context, PHASE_WRITE);
        distance_file_finish(&run->files[i]);
    }
    return context->status;
}

static const int64_t *copy_ids(pool *owner, const int64_t *ids, int64_t count)
{
    int64_t *copy = TAKE(owner, int64_t, count);
    return copy ? memcpy(copy, ids, (size_t)count * sizeof *ids) : NULL;
}

static hlg_status solve(hlg_distances *solver, vertex_pairs pairs, double *distances)
{
    hlg_context *context = solver->context;
    pool_close(&solver->query);
    solver->solved = false;
    solver->path_starts = solver->path_ids = (list){0};
    if (pairs.rows == 0 || pairs.target_count == 0)
        return fail(context, HLG_BAD_INPUT, "distances need at least one source and one target");
    if (pairs.rows > INT64_MAX / 16 / pairs_in_row(&pairs))
        return fail(context, HLG_BAD_INPUT, "a table has fewer than 2^59 pairs");
    pairs.sources = copy_ids(&solver->query, pairs.sources, pairs.rows);
    pairs.targets = copy_ids(&solver->query, pairs.targets, pairs.target_count);
    solver->pairs = pairs;
    solver->digests = take_digests(&solver->query, pairs.rows);
    TRY(agree(context));

    query_run run = {.solver = solver, .memory = pool_open(context), .digests = &solver->digests};
    run.kept = distances;
    phase outer = enter_phase(context, PHASE_PREPARE);
    solver->solved = run_query(&run) == HLG_OK;
    enter_phase(context, outer);
    pool_close(&run.memory);
    return context->status;
}

hlg_status hlg_distances_table(hlg_distances *solver, const int64_t *sources, int64_t source_count,
                               const int64_t *targets, int64_t target_count, double *distances)
{
    BEGIN_CALL_ON(solver, solver->graph->layout,
                  is_array(sources, source_count) && is_array(targets, target_count));
    return solve(solver, (vertex_pairs){sources, targets, source_count, target_count, true},
                 distances);
}

hlg_status hlg_distances_pairs(hlg_distances *solver, const int64_t *sources,
                               const int64_t *targets, int64_t count, double *distances)
{
    BEGIN_CALL_ON(solver, solver->graph->layout,
                  is_array(sources, count) && is_array(targets, count));
    return solve(solver, (vertex_pairs){sources, targets, count, count, false}, distances);
}

static hlg_status solve_listed(hlg_distances *solver, const char *path, pool *scratch)
{
    static const record_form FORM = {
        "SOURCE TARGET",
        2,
        {{"source id", SOURCE_NAMES, RECORD_VERTEX}, {"target id", TARGET_NAMES, RECORD_VERTEX}}};
    list records = {0};
    TRY(read_records(scratch, solver->graph->names, path, &FORM, &records));
    int64_t count = records.count;
    if (count == 0)
        return fail(solver->context, HLG_BAD_INPUT, "%s: lists no pairs", path);
    int64_t *ids = TAKE(scratch, int64_t, 2 * count);
    for (int64_t i = 0; ids && i < 2 * count; i++)
        ids[i] = ((const record *)records.items)[i % count].words[i / count];
    TRY(locate_recorded_vertices(solver->graph, path, &records, 0));
    TRY(locate_recorded_vertices(solver->graph, path, &records, 1));
    pool_drop(scratch, records.items);
    return solve(solver, (vertex_pairs){ids, ids + count, count, count, false}, NULL);
}

hlg_status hlg_distances_pairs_from_file(hlg_distances *solver, const char *path)
{
    BEGIN_CALL_ON(solver, solver->graph->layout, path != NULL);
    pool scratch = pool_open(solver->context);
    hlg_status status = solve_listed(solver, path, &scratch);
    pool_close(&scratch);
    return status;
}

static hlg_status require_solved(hlg_distances *solver)
{
    return solver->solved ? HLG_OK
                          : fail(solver->context, HLG_BAD_INPUT, "no distances have been found");
}

hlg_status hlg_distances_summarize(hlg_distances *solver, int64_t *pairs, int64_t *reached,
                                   double *sum, double *maximum)
{
    BEGIN_CALL_ON(solver, solver->graph->layout, pairs && reached && sum && maximum);
    TRY(require_solved(solver));
    long double total = 0;
    for (int64_t row = 0; row < solver->pairs.rows; row++)
        total += solver->digests.sums[row];
    *pairs = solver->pairs.rows * pairs_in_row(&solver->pairs);
    *reached = solver->digests.reached;
    *sum = (double)total;
    *maximum = solver->digests.maximum;
    sssp_warn_of_rounding(solver->graph, *maximum);
    return HLG_OK;
}

hlg_status hlg_distances_paths(hlg_distances *solver, const int64_t **starts, const int64_t **ids)
{
    BEGIN_CALL_ON(solver, solver->graph->layout, starts && ids);
    TRY(require_solved(solver));
    if (solver->path_starts.count == 0)
        return fail(solver->context, HLG_BAD_INPUT,
                    "paths are kept only with the option 'paths' and an array for the distances");
    *starts = solver->path_starts.items;
    *ids = solver->path_ids.items;
    return HLG_OK;
}

/* The answers are gone by now, so their digests are compared with those of certified searches. */
static hlg_status certify(query_run *run)
{
    const hlg_distances *solver = run->solver;
    *run->digests = take_digests(&run->memory, solver->pairs.rows);
    TRY(begin_run(run));
    TRY(answer_rows(run));
    for (int64_t row = 0; row < solver->pairs.rows; row++)
        if (run->digests->hashes[row] != solver->digests.hashes[row])
            return fail(solver->context, HLG_NOT_VERIFIED,
                        "verification failed: in row %" PRId64 ", an answer for the source %s"
                        " is not that of a certified search",
                        row + 1, graph_label(solver->graph, solver->pairs.sources[row]).text);
    return HLG_OK;
}

hlg_status hlg_distances_verify(hlg_distances *solver)
{
    BEGIN_CALL_ON(solver, solver->graph->layout, true);
    hlg_context *context = solver->context;
    TRY(require_solved(solver));
    row_digests digests;
    query_run run = {solver, pool_open(context), SEARCH_CERTIFIED, .digests = &digests};
    phase outer = hold_phase(context, PHASE_VERIFY);
    hlg_status status = certify(&run);
    release_phase(context, outer);
    pool_close(&run.memory);
    return status;
}
