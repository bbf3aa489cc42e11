/* The passes over the rows that a local search has touched; see touched.c. */
#ifndef HLG_SSSP_TOUCHED_MATH_H
#define HLG_SSSP_TOUCHED_MATH_H

#include "sssp/search_math.h"

#define UNCLAIMED INT64_MAX /* The parent of a reached vertex, until an arc claims it. */

/* Arrays are device memory. */
typedef struct touched_job {
    tree_problem tree;
    const local_index *rows;
    double *distances; /* For forget_row(). */
    search_limits limits;
    int64_t *starts; /* Where each row's arcs start, when those of all are laid end to end. */
} touched_job;

PASS void forget_row(const touched_job *job, pass_item *item)
{
    local_index row = job->rows[item->index];
    job->distances[row] = double_of(UNREACHED_BITS);
    if (job->tree.parents)
        job->tree.parents[row] = -1;
}

/* Readies the row for claims, and counts the arcs over which it may claim others. */
PASS void open_row(const touched_job *job, pass_item *item)
{
    local_index row = job->rows[item->index];
    double distance = job->tree.distances[row];
    job->tree.parents[row] = bits_of(distance) == UNREACHED_BITS ? -1 : UNCLAIMED;
    job->starts[item->index] =
        is_dead_end(&job->limits, distance) ? 0 : degree_of(&job->tree.graph, row);
}

PASS void claim_along_arc(const touched_job *job, pass_item *item)
{
    const tree_problem *tree = &job->tree;
    local_index tail = job->rows[item->row];
    int64_t arc = tree->graph.offsets[tail] + item->index - job->starts[item->row];
    local_index head = target_at(&tree->graph, arc);
    if (leads_from_to(tree->distances[tail], weight_at(tree->graph.weights, arc),
                      tree->distances[head]))
        pass_lower(item, &tree->parents[head], id_of_column(tree, tail));
}

PASS void count_unclaimed(const touched_job *job, pass_item *item)
{
    tally_add(item, 0, job->tree.parents[job->rows[item->index]] == UNCLAIMED);
}

#define TOUCHED_PASSES(X, T)                                                                       \
    X(T, forget_row, touched_job, 0)                                                               \
    X(T, open_row, touched_job, 0)                                                                 \
    X(T, claim_along_arc, touched_job, PASS_OVER_ROWS)                                             \
    X(T, count_unclaimed, touched_job, PASS_TALLIES)
DECLARE_PASSES(touched_passes, TOUCHED_PASSES)

#endif
