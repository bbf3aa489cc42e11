/* The passes of the certificate check; verify.c explains it. They share nothing with the solver. */
#ifndef HLG_SSSP_VERIFY_MATH_H
#define HLG_SSSP_VERIFY_MATH_H

#include <math.h>

#include "graph/arc_sender.h"

/* Device memory. The arrays over the columns need values only for the owned vertices. */
typedef struct path_certificate {
    double *distances; /* [columns] */
    int64_t *parents;  /* [columns] ids. */
    /* Optional, [columns]: numbers that fall from each vertex to a parent at the same distance. */
    double *hops;
    const local_index *sources; /* [source_count] the owned ones, increasing. */
    int64_t source_count;
    double cutoff; /* Longer paths do not count. */
    /* If there are targets on any rank, nor do paths that are longer than those to all of them. */
    const local_index *targets; /* [target_count] the owned ones. */
    int64_t target_count;
} path_certificate;

/* What the arcs into a vertex show. The least finding counts. */
enum { FOUND_SHORTER_PATH, FOUND_NO_DESCENT, FOUND_PARENT, FOUND_NOTHING };

/* What an arc shows its head. */
typedef struct arc_evidence {
    global_index head;
    double distance;
    int64_t tail;     /* Its id. */
    double tail_hops; /* -1 if the tail is nearer than `distance`. */
} arc_evidence;

typedef struct certificate_job {
    csr graph;
    path_certificate proof;
    const int64_t *ids; /* [rows], or NULL for first_id + row. */
    int64_t first_id;
    int64_t *findings; /* Optional, [columns]. */

    /* For cold arcs, whose evidence goes to the owners of their heads. */
    outbox box;
    const arc_evidence *arrived;
    global_index first;
} certificate_job;

PASS int64_t certified_id(const certificate_job *job, int64_t row)
{
    return job->ids ? job->ids[row] : job->first_id + row;
}

PASS void note_finding(const certificate_job *job, pass_item *item, local_index head, int finding)
{
    tally_add(item, FOUND_SHORTER_PATH, finding == FOUND_SHORTER_PATH);
    tally_add(item, FOUND_PARENT, finding == FOUND_PARENT);
    if (job->findings)
        pass_lower(item, &job->findings[head], finding);
}

PASS arc_evidence evidence_of(const certificate_job *job, int64_t row, double tentative,
                              global_index head)
{
    const path_certificate *proof = &job->proof;
    arc_evidence shown = {head, tentative, certified_id(job, row),
                          proof->distances[row] < tentative ? -1
                          : proof->hops                     ? proof->hops[row]
                                                            : INFINITY};
    return shown;
}

PASS void judge(const certificate_job *job, pass_item *item, local_index head, arc_evidence shown)
{
    const path_certificate *proof = &job->proof;
    double held = proof->distances[head];
    if (held < shown.distance || shown.distance > proof->cutoff)
        return;
    if (held != shown.distance)
        note_finding(job, item, head, FOUND_SHORTER_PATH);
    else if (held < INFINITY && proof->parents[head] == shown.tail)
        note_finding(job, item, head,
                     shown.tail_hops < 0 || (proof->hops && shown.tail_hops < proof->hops[head])
                         ? FOUND_PARENT
                         : FOUND_NO_DESCENT);
}

PASS void check_arc(const certificate_job *job, pass_item *item)
{
    enum { AHEAD = 48 };
    const double *distances = job->proof.distances;
    local_index head = target_at(&job->graph, item->index);
    if (item->index + AHEAD < job->graph.arcs)
        PREFETCH(&distances[job->graph.targets[item->index + AHEAD]]);
    double from = distances[item->row];
    double tentative = from + weight_at(job->graph.weights, item->index);
    if (!(distances[head] < tentative || from == INFINITY))
        judge(job, item, head, evidence_of(job, item->row, tentative, head));
}

PASS void post_evidence(const certificate_job *job, pass_item *item)
{
    double from = job->proof.distances[item->row];
    if (from == INFINITY)
        return;
    local_index target = target_at(&job->graph, item->index);
    global_index head = target < job->graph.columns ? job->first + target
                                                    : cold_head(&job->graph, item->index, target);
    *(arc_evidence *)outbox_post(&job->box, item) =
        evidence_of(job, item->row, from + weight_at(job->graph.weights, item->index), head);
}

PASS void check_evidence(const certificate_job *job, pass_item *item)
{
    arc_evidence shown = job->arrived[item->index];
    judge(job, item, (local_index)(shown.head - job->first), shown);
}

/* Tallies the distinct sources, and those that are not their own parent at distance 0. */
PASS void check_source(const certificate_job *job, pass_item *item)
{
    const local_index *source = job->proof.sources + item->index;
    tally_add(item, 0, item->index == 0 || source[-1] != *source);
    if (job->proof.distances[*source] != 0 ||
        job->proof.parents[*source] != certified_id(job, *source))
        tally_min(item, 0, *source);
}

PASS void measure_target(const certificate_job *job, pass_item *item)
{
    tally_min(item, 0, extreme_key(job->proof.distances[job->proof.targets[item->index]]));
}

PASS void count_certified_vertex(const certificate_job *job, pass_item *item)
{
    tally_add(item, 0, job->proof.distances[item->index] != INFINITY);
}

#define CERTIFICATE_PASSES(X, T)                                                                   \
    X(T, check_arc, certificate_job, PASS_OVER_ROWS | PASS_TALLIES)                                \
    X(T, post_evidence, certificate_job, PASS_OVER_ROWS)                                           \
    X(T, check_evidence, certificate_job, PASS_TALLIES)                                            \
    X(T, check_source, certificate_job, PASS_TALLIES)                                              \
    X(T, measure_target, certificate_job, PASS_TALLIES)                                            \
    X(T, count_certified_vertex, certificate_job, PASS_TALLIES)
DECLARE_PASSES(certificate_passes, CERTIFICATE_PASSES)

#endif
