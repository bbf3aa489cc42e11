/* A certificate check for shortest paths. The distances d are right if
 *
 *     1. the sources are at 0,
 *     2. d[v] <= d[u] + w for every arc (u, v) of weight w that ends within the cutoff, and
 *     3. every other reached vertex has such an arc from its parent, with d[v] = d[u] + w, and
 *        parents lead to a source.
 *
 * Parents cannot form a cycle if the pair (d, hops) falls from each vertex to its parent. The
 * solver supplies the hops, but any numbers that pass this test would prove the same.
 *
 * No vertex has two arcs from its parent, so condition 3 holds if such arcs are as many as those
 * vertices. One pass over the arcs counts them. Only after a failure does a second pass record
 * what it finds at each vertex, for the message.
 *
 * Origins are right if each source is its own, and every other reached vertex has its parent's. */
#include "sssp/private.h"

#include "comm/collective.h"
#include "graph/names.h"

static void refute(const hlg_graph *graph, const certificate_job *job, int64_t vertex,
                   const char *fault)
{
    double distance =
        double_of(download_word(graph->context, (const int64_t *)job->proof.distances + vertex));
    fail(graph->context, HLG_NOT_VERIFIED, "verification failed: vertex %s, at distance %.17g, %s",
         graph_label(graph, graph_id(graph, (local_index)vertex)).text, distance, fault);
}

typedef struct cold_check {
    hlg_context *context;
    certificate_job job;
    tally found;
} cold_check;

static void post_all_evidence(void *user, const outbox *box, pass_range arcs)
{
    cold_check *check = user;
    check->job.box = *box;
    run_post_evidence(check->context, arcs, &check->job);
}

static void take_evidence(void *user, void *records, int64_t count)
{
    cold_check *check = user;
    check->job.arrived = records;
    tally found = run_check_evidence(check->context, over_items(count), &check->job);
    add_tally(&check->found, &found);
}

/* Collective. Tallies the findings. */
static tally check_arcs(const hlg_graph *graph, const certificate_job *job)
{
    hlg_context *context = graph->context;
    if (!has_cold_arcs(&job->graph))
        return run_check_arc(context, over_arcs(&job->graph), job);
    cold_check check = {context, *job, empty_tally()};
    arc_sender sender;
    context->device->wait(context);
    if (arc_sender_open(context, &sender, graph->layout.starts, sizeof(arc_evidence),
                        job->graph.arcs) == HLG_OK) {
        sender.to_owners.on_arrival = take_evidence;
        sender.to_owners.user = &check;
        send_along_arcs(&sender, &job->graph, NULL, 0, post_all_evidence);
        arc_sender_close(&sender);
    }
    return check.found;
}

/* Collective. */
static hlg_status name_the_fault(const hlg_graph *graph, halo_link *link, certificate_job job,
                                 bool has_shorter_path, pool *scratch)
{
    hlg_context *context = graph->context;
    const path_certificate *proof = &job.proof;
    int64_t rows = job.graph.rows;
    job.findings = TAKE_DEVICE(scratch, int64_t, job.graph.columns);
    TRY(agree(context));
    context->device->fill(context, job.findings, job.graph.columns, FOUND_NOTHING);
    check_arcs(graph, &job);
    halo_reduce_min(link, job.findings);
    int64_t *findings = pool_to_host(scratch, job.findings, rows, sizeof *findings);
    const double *distances = pool_to_host(scratch, proof->distances, rows, sizeof *distances);
    const local_index *sources =
        pool_to_host(scratch, proof->sources, proof->source_count, sizeof *sources);
    for (int64_t i = 0; i < proof->source_count && !failed(context) && !has_shorter_path; i++)
        findings[sources[i]] = FOUND_PARENT;
    for (int64_t row = 0; row < rows && !failed(context); row++)
        if (findings[row] == FOUND_SHORTER_PATH)
            refute(graph, &job, row, "has a shorter path");
        else if (findings[row] != FOUND_PARENT && distances[row] != INFINITY && !has_shorter_path)
            refute(graph, &job, row,
                   findings[row] == FOUND_NO_DESCENT
                       ? "has parents that may form a cycle"
                       : "has no edge from its parent that accounts for that");
    TRY(agree(context));
    return fail(context, HLG_NOT_VERIFIED, "verification failed: the parents do not form a tree");
}

static hlg_status check(const hlg_graph *graph, const csr *rows, halo_link *link,
                        path_certificate proof, pool *scratch)
{
    hlg_context *context = graph->context;
    certificate_job job = {.graph = *rows,
                           .first = graph->layout.first,
                           .proof = proof,
                           .first_id = graph->smallest_id + graph->layout.first};
    job.ids = pool_to_device(scratch, graph->layout.ids, job.graph.rows, sizeof *job.ids);
    tally targets = run_measure_target(context, over_items(proof.target_count), &job);
    TRY(agree_on_minima(context, targets.minima, 1));
    if (targets.minima[0] != INT64_MAX)
        job.proof.cutoff = fmin(proof.cutoff, extreme_of_key(targets.minima[0]));
    halo_update(link, proof.distances);
    halo_update(link, proof.parents);
    if (proof.hops)
        halo_update(link, proof.hops);
    tally sources = run_check_source(context, over_items(proof.source_count), &job);
    if (sources.minima[0] != INT64_MAX)
        refute(graph, &job, sources.minima[0],
               "is a source, and should be its own parent at distance 0");
    tally arcs = check_arcs(graph, &job);
    int64_t reached = run_count_certified_vertex(context, over_items(job.graph.rows), &job).sums[0];
    context->device->wait(context);
    TRY(agree(context));

    enum { SHORTER_PATHS, WITHOUT_PARENT };
    int64_t faults[] = {arcs.sums[FOUND_SHORTER_PATH],
                        reached - sources.sums[0] - arcs.sums[FOUND_PARENT]};
    sums_over_ranks(context, faults, COUNT_OF(faults));
    return faults[SHORTER_PATHS] == 0 && faults[WITHOUT_PARENT] == 0
               ? HLG_OK
               : name_the_fault(graph, link, job, faults[SHORTER_PATHS] > 0, scratch);
}

hlg_status sssp_verify(const hlg_graph *graph, const csr *rows, halo_link *link,
                       path_certificate proof)
{
    pool scratch = pool_open(graph->context);
    hlg_status status = check(graph, rows, link, proof, &scratch);
    pool_close(&scratch);
    return status;
}

static hlg_status check_origins(const hlg_graph *graph, const double *distances,
                                const int64_t *parents, const int64_t *origins, pool *scratch)
{
    hlg_context *context = graph->context;
    int64_t rows = graph->local.rows;
    int64_t *inherited = TAKE(scratch, int64_t, rows);
    TRY(agree(context));
    for (local_index row = 0; row < rows; row++)
        inherited[row] = distances[row] < INFINITY ? parents[row] : graph_id(graph, row);
    TRY(graph_locate_own(graph, inherited, rows, inherited));
    TRY(fetch_words(context, graph->layout.starts, origins, inherited, rows, inherited));
    for (local_index row = 0; row < rows && !failed(context); row++) {
        int64_t id = graph_id(graph, row);
        int64_t expected = distances[row] == INFINITY ? -1
                           : parents[row] == id       ? id
                                                      : inherited[row];
        if (origins[row] != expected)
            fail(context, HLG_NOT_VERIFIED,
                 "verification failed: vertex %s has the origin %s, which is not where its path "
                 "starts",
                 graph_label(graph, id).text, graph_label(graph, origins[row]).text);
    }
    return agree(context);
}

hlg_status sssp_verify_origins(const hlg_graph *graph, const double *distances,
                               const int64_t *parents, const int64_t *origins)
{
    pool scratch = pool_open(graph->context);
    hlg_status status = check_origins(graph, distances, parents, origins, &scratch);
    pool_close(&scratch);
    return status;
}
