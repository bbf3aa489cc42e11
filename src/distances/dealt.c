/* Searches that are dealt out to the ranks, each of which holds the whole graph and runs many at
 * once (search_math.h). They need no communication.
 *
 * A rank takes its searches in slices, between which it reads the clock. On the CPU it also
 * forecasts the arcs that are still to be relaxed, and eliminates vertices once that pays. */
#include "distances/private.h"

#include "distances/eliminate.h"
#include "graph/replica.h"
#include "sssp/sssp.h"

static const double SLICE_SECONDS = 0.2;

static double worker_bytes(const hlg_distances *solver)
{
    size_t indices = SEARCH_QUEUES + solver->with_paths;
    return (double)(solver->graph->vertices + 1) *
           (double)(sizeof(double) + sizeof(unsigned) + indices * sizeof(local_index));
}

/* Collective. Half of the free memory is left to the answers, and to elimination. */
static int64_t count_workers_that_fit(const hlg_distances *solver)
{
    hlg_context *context = solver->context;
    double room = (double)device_memory_left(context) / 2 - replica_bytes(solver->graph);
    double most = context->backend->distances->most_workers(context);
    return min_over_ranks(context, (int64_t)fmax(fmin(room / worker_bytes(solver), most), 0));
}

/* Returns how many workers the frontier of a single search keeps busy. Fewer searches than that are
 * quicker one at a time. A map takes about sqrt(vertices) sweeps, and a network only a few. */
static double workers_of_one_search(const hlg_graph *graph)
{
    const double sweeps_of_network = 16;
    hlg_context *context = graph->context;
    const distance_kernels *kernels = context->backend->distances;
    double sweeps = suits_cold_arcs(&graph->lattice, graph->typical_degree)
                        ? sweeps_of_network
                        : sqrt((double)graph->vertices);
    double frontier_arcs = (double)graph->edges * (graph->directed ? 1 : 2) / sweeps;
    return fmin(frontier_arcs / kernels->arcs_per_worker,
                (double)kernels->most_workers(context) * context->ranks);
}

static hlg_status replicate(hlg_distances *solver)
{
    dealt_searches *dealt = &solver->dealt;
    whole_graph whole = {.first_id = solver->graph->smallest_id,
                         .base_width = sssp_base_width(solver->graph),
                         .may_have_flat_arcs = sssp_may_have_flat_arcs(solver->graph)};
    dealt->counters = TAKE_DEVICE(&dealt->memory, int64_t, SEARCH_COUNTERS);
    TRY(graph_replicate(&dealt->memory, solver->graph, &whole.rows, &whole.ids));
    dealt->graph = whole;
    return HLG_OK;
}

static void need_workers(hlg_distances *solver, int64_t count)
{
    hlg_context *context = solver->context;
    pool *owner = &solver->dealt.memory;
    workspaces *workers = &solver->dealt.workers;
    if (count <= workers->count)
        return;
    pool_drop(owner, workers->distances);
    pool_drop(owner, workers->marks);
    pool_drop(owner, workers->queues);
    pool_drop(owner, workers->parents);
    *workers = (workspaces){.count = count, .vertices = solver->graph->vertices};
    int64_t items = count * workers->vertices;
    workers->distances = TAKE_DEVICE(owner, double, items);
    workers->marks = TAKE_DEVICE_ZEROED(owner, unsigned, items);
    workers->queues = TAKE_DEVICE(owner, local_index, SEARCH_QUEUES * (items + count));
    context->device->fill(context, workers->distances, items, bits_of(INFINITY));
    if (solver->with_paths) {
        int64_t words = divide_up(items, 2);
        workers->parents = TAKE_DEVICE(owner, local_index, 2 * words);
        context->device->fill(context, workers->parents, words, -1); /* NO_LOCAL_INDEX twice. */
    }
    context->device->wait(context);
}

hlg_status dealt_prepare(hlg_distances *solver, int64_t searches, bool *is_ready)
{
    hlg_context *context = solver->context;
    dealt_searches *dealt = &solver->dealt;
    if (!dealt->graph.rows.offsets)
        dealt->most_workers = count_workers_that_fit(solver);
    double needed = context->tuning.dealt_searches > 0
                        ? (double)context->tuning.dealt_searches
                        : fmax(workers_of_one_search(solver->graph), 2);
    bool has_enough_workers =
        dealt->most_workers == context->backend->distances->most_workers(context) ||
        (double)(dealt->most_workers * context->ranks) >= needed;
    *is_ready = min_over_ranks(context, has_enough_workers && (double)searches >= needed &&
                                            solver->graph->max_degree < MOST_DEALT_DEGREE);
    if (*is_ready && (dealt->graph.rows.offsets || replicate(solver) == HLG_OK))
        need_workers(solver, LESSER(dealt->most_workers, divide_up(searches, context->ranks)));
    if (agree(context) != HLG_OK)
        dealt_close(dealt);
    return context->status;
}

void dealt_close(dealt_searches *dealt)
{
    pool_close(&dealt->memory);
    *dealt = (dealt_searches){.memory = dealt->memory};
}

/* A core keeps no paths, and a GPU finishes its searches sooner than the host could make one. */
static void eliminate_if_it_pays(query_run *run)
{
    hlg_distances *solver = run->solver;
    hlg_context *context = solver->context;
    const whole_graph *whole = &solver->dealt.graph;
    if (run->core.rows.offsets || solver->with_paths || !context->device->is_host)
        return;
    if (solver->graph->typical_degree > MOST_TYPICAL_DEGREE && !context->tuning.eliminate)
        return;
    double searches_left = (double)run->searches / context->ranks - (double)run->searched;
    double arcs_left = run->arcs_per_search * searches_left;
    double cost = ELIMINATION_COST * (double)whole->rows.arcs;
    if (arcs_left / (double)solver->dealt.workers.count < cost && !context->tuning.eliminate)
        return;

    run->core = *whole;
    uint8_t *is_terminal = TAKE_ZEROED(&run->memory, uint8_t, whole->rows.rows);
    if (!is_terminal)
        return;
    for (int64_t i = 0; i < run->vertices.rows; i++)
        is_terminal[run->vertices.sources[i]] = true;
    for (int64_t i = 0; i < run->vertices.target_count; i++)
        is_terminal[run->vertices.targets[i]] = true;
    eliminate_vertices(&run->memory, &run->core, is_terminal);
    pool_drop(&run->memory, is_terminal);
}

/* Runs the problem's searches, and runs them again if their paths have found no room. Lowers their
 * count to those that the workers have taken. Returns false if the paths have over `most_ids`. */
static bool search_slice(dealt_searches *dealt, search_problem *problem, int64_t most_ids,
                         int64_t *counters)
{
    hlg_context *context = dealt->memory.context;
    counters[COUNTED_PATH_IDS] = 0;
    do {
        problem->path_room = (int64_t)(dealt->path_ids.bytes / sizeof(int64_t));
        if (counters[COUNTED_PATH_IDS] > problem->path_room)
            problem->path_room = counters[COUNTED_PATH_IDS] + counters[COUNTED_PATH_IDS] / 2;
        problem->path_ids =
            staging_reserve(&dealt->memory, &dealt->path_ids, problem->path_room, sizeof(int64_t));
        context->device->fill(context, problem->counters, SEARCH_COUNTERS, 0);
        context->backend->distances->search(context, problem);
        context->device->download(context, counters, problem->counters,
                                  SEARCH_COUNTERS * sizeof *counters);
        if (!failed(context))
            problem->count = LESSER(problem->count, counters[COUNTED_SEARCHES]);
        if (counters[COUNTED_PATH_IDS] > most_ids)
            return false;
    } while (counters[COUNTED_PATH_IDS] > problem->path_room && !failed(context));
    return true;
}

/* Moves the paths of the answers from `first` to before `end` to the batch. */
static void collect_paths(search_batch *batch, const search_problem *problem, int64_t ids,
                          int64_t first, int64_t end)
{
    hlg_context *context = batch->memory.context;
    int64_t before = batch->path_ids.count;
    int64_t *room = EXTEND(&batch->memory, &batch->path_ids, int64_t, ids);
    context->device->download(context, room, problem->path_ids, (size_t)ids * sizeof *room);
    context->device->download(context, batch->spans + first, problem->spans + first,
                              (size_t)(end - first) * sizeof *batch->spans);
    for (int64_t answer = first; answer < end && !failed(context); answer++)
        batch->spans[answer].start += before;
}

void dealt_answer(query_run *run, search_batch *batch)
{
    hlg_context *context = run->solver->context;
    dealt_searches *dealt = &run->solver->dealt;
    pool *owner = &batch->memory;
    search_problem problem = {
        .cutoff = run->solver->cutoff, .workers = dealt->workers, .counters = dealt->counters};
    problem.slice_arcs = context->tuning.slice_arcs;
    problem.targets = pool_to_device(owner, batch->targets, batch->target_count, sizeof(int64_t));
    problem.distances = TAKE_DEVICE(owner, double, batch->answers);
    if (run->solver->with_paths) {
        problem.spans = TAKE_DEVICE(owner, path_span, batch->answers);
        batch->spans = TAKE(owner, path_span, batch->answers);
    }
    const source_search *searches =
        pool_to_device(owner, batch->searches, batch->count, sizeof *searches);

    for (int64_t done = 0; done < batch->count && !failed(context); done += problem.count) {
        eliminate_if_it_pays(run);
        double started = clock_seconds();
        int64_t counters[SEARCH_COUNTERS] = {0};
        run->slice = GREATER(run->slice, dealt->workers.count);
        problem.graph = run->core.rows.offsets ? run->core : dealt->graph;
        problem.searches = searches + done;
        problem.count = LESSER(run->slice, batch->count - done);
        batch->is_too_large =
            !search_slice(dealt, &problem, batch->most_path_ids - batch->path_ids.count, counters);
        if (batch->is_too_large)
            return;
        const source_search *last = &batch->searches[done + problem.count - 1];
        if (problem.spans)
            collect_paths(batch, &problem, counters[COUNTED_PATH_IDS],
                          batch->searches[done].first_answer, last->first_answer + last->targets);
        run->searched += problem.count;
        run->arcs_per_search = (double)counters[COUNTED_ARCS] / (double)problem.count;
        if (problem.count == run->slice && clock_seconds() - started < SLICE_SECONDS)
            run->slice *= 2;
        show_progress(context, "distances: search %" PRId64 " of %" PRId64,
                      LESSER(run->searched * context->ranks, run->searches), run->searches);
        stop_if_due(context);
    }
    batch->distances = pool_to_host(owner, problem.distances, batch->answers, sizeof(double));
}
