/* The passes of the certificate check; verify.c explains it. They share nothing with the solver. */
#ifndef HLG_SSSP_VERIFY_MATH_H
#define HLG_SSSP_VERIFY_MATH_H

#include <math.h>

#include "graph/csr.h"

/* Device memory. The arrays over the columns need values only for the owned vertices. */
typedef struct path_certificate {
    double *distances; /* [columns] */
    int64_t *parents;  /* [columns] ids. */
    /* Optional, [columns]: numbers that fall from each vertex to a parent at the same distance. */
    double *hops;
    const local_index *sources; /* [source_count] the owned ones, increasing. */
    int64_t source_count;
} path_certificate;

/* What the arcs into a vertex show. The least finding counts. */
enum { FOUND_SHORTER_PATH, FOUND_NO_DESCENT, FOUND_PARENT, FOUND_NOTHING };

typedef struct certificate_job {
    csr graph;
    path_certificate proof;
    const int64_t *ids; /* [rows], or NULL for first_id + row. */
    int64_t first_id;
    int64_t *findings; /* Optional, [columns]. */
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

PASS void check_arc(const certificate_job *job, pass_item *item)
{
    enum { AHEAD = 48 };
    const path_certificate *proof = &job->proof;
    const local_index *head = job->graph.targets + item->index;
    if (item->index + AHEAD < job->graph.arcs)
        PREFETCH(&proof->distances[head[AHEAD]]);
    double from = proof->distances[item->row];
    double tentative = from + weight_at(job->graph.weights, item->index);
    double held = proof->distances[*head];
    if (held < tentative || from == INFINITY)
        return;
    if (held != tentative)
        note_finding(job, item, *head, FOUND_SHORTER_PATH);
    else if (held < INFINITY && proof->parents[*head] == certified_id(job, item->row))
        note_finding(job, item, *head,
                     from < held || (proof->hops && proof->hops[item->row] < proof->hops[*head])
                         ? FOUND_PARENT
                         : FOUND_NO_DESCENT);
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

PASS void count_certified_vertex(const certificate_job *job, pass_item *item)
{
    tally_add(item, 0, job->proof.distances[item->index] != INFINITY);
}

#define CERTIFICATE_PASSES(X, T)                                                                   \
    X(T, check_arc, certificate_job, PASS_OVER_ROWS | PASS_TALLIES)                                \
    X(T, check_source, certificate_job, PASS_TALLIES)                                              \
    X(T, count_certified_vertex, certificate_job, PASS_TALLIES)
DECLARE_PASSES(certificate_passes, CERTIFICATE_PASSES)

#endif
