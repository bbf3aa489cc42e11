/* The passes that sample a graph for the horizon, and that finish and total the answer of a search.
 */
#ifndef HLG_SSSP_ANSWER_MATH_H
#define HLG_SSSP_ANSWER_MATH_H

#include "core/random.h"
#include "sssp/search_math.h"

typedef struct sample_job {
    csr graph;
    int64_t *degrees, *weight_bits; /* One of each for every item. */
} sample_job;

/* The samples are random, but the same in every run. */
PASS void sample_row_and_arc(const sample_job *job, pass_item *item)
{
    const csr *graph = &job->graph;
    uint64_t random = mix((uint64_t)item->index);
    job->degrees[item->index] = degree_of(graph, (int64_t)(random % (uint64_t)graph->rows));
    job->weight_bits[item->index] =
        bits_of(weight_at(graph->weights, (int64_t)(random % (uint64_t)graph->arcs)));
}

typedef struct answer_job {
    tree_problem tree;
    const local_index *rows; /* The row of each item, or NULL if the items are all rows. */
    double *words;           /* [rows], for the passes that write distances or hops. */
    double scale, cutoff;
} answer_job;

PASS int64_t row_of(const answer_job *job, const pass_item *item)
{
    return job->rows ? job->rows[item->index] : item->index;
}

PASS void orphan_unreached(const answer_job *job, pass_item *item)
{
    if (bits_of(job->tree.distances[item->index]) == UNREACHED_BITS)
        job->tree.parents[item->index] = -1;
}

PASS void drop_past_cutoff(const answer_job *job, pass_item *item)
{
    double *distance = &job->words[row_of(job, item)];
    if (*distance > job->cutoff)
        *distance = double_of(UNREACHED_BITS);
}

/* A row may be listed twice. */
PASS void zero_word(const answer_job *job, pass_item *item)
{
    RACING(job->words[row_of(job, item)]) = 0;
}

/* Tallies minus the bits of the greatest distance, which may be infinite. */
PASS void find_farthest(const answer_job *job, pass_item *item)
{
    tally_min(item, 0, -bits_of(job->tree.distances[row_of(job, item)]));
}

/* A source may be listed twice, and then gets the same parent twice. */
PASS void root_source(const answer_job *job, pass_item *item)
{
    int64_t source = row_of(job, item);
    RACING(job->tree.parents[source]) = id_of_column(&job->tree, source);
}

PASS void count_reached(const answer_job *job, pass_item *item)
{
    int64_t bits = bits_of(job->tree.distances[row_of(job, item)]);
    tally_add(item, 0, bits != UNREACHED_BITS);
    tally_min(item, 0, bits != UNREACHED_BITS ? -bits : 0);
}

/* Sums the halves of each scaled distance apart, so that neither sum overflows. */
PASS void sum_distances(const answer_job *job, pass_item *item)
{
    double distance = job->tree.distances[row_of(job, item)];
    uint64_t scaled = bits_of(distance) != UNREACHED_BITS ? (uint64_t)(distance * job->scale) : 0;
    tally_add(item, 0, (int64_t)(scaled & UINT32_MAX));
    tally_add(item, 1, (int64_t)(scaled >> 32));
}

#define ANSWER_PASSES(X, T)                                                                        \
    X(T, sample_row_and_arc, sample_job, 0)                                                        \
    X(T, orphan_unreached, answer_job, 0)                                                          \
    X(T, drop_past_cutoff, answer_job, 0)                                                          \
    X(T, zero_word, answer_job, 0)                                                                 \
    X(T, find_farthest, answer_job, PASS_TALLIES)                                                  \
    X(T, root_source, answer_job, 0)                                                               \
    X(T, count_reached, answer_job, PASS_TALLIES)                                                  \
    X(T, sum_distances, answer_job, PASS_TALLIES)
DECLARE_PASSES(answer_passes, ANSWER_PASSES)

#endif
