/* The passes that check cliques; see verify.c. */
#ifndef HLG_CLIQUE_VERIFY_MATH_H
#define HLG_CLIQUE_VERIFY_MATH_H

#include "graph/csr.h"
#include "layout/columns.h"

typedef struct clique_check {
    csr graph;
    column_map map;
    const global_index *members; /* [size] */
    int64_t size;
    const int64_t *sizes; /* [columns] */
} clique_check;

/* An item is an ordered pair of members. The owner of the first looks the second up in its row. */
PASS void check_pair(const clique_check *job, pass_item *item)
{
    int64_t first = item->index / job->size;
    int64_t second = item->index % job->size;
    if (first == second || !owns_column(&job->map, job->members[first]))
        return;
    int64_t row = job->members[first] - job->map.first;
    const local_index *far = job->graph.targets + job->graph.offsets[row];
    int64_t count = degree_of(&job->graph, row);
    for (; count > 1; count -= count / 2)
        far += global_column(&job->map, far[count / 2]) <= job->members[second] ? count / 2 : 0;
    if (count == 0 || global_column(&job->map, *far) != job->members[second])
        tally_min(item, 0, item->index);
}

/* A vertex in a clique of size k has k - 1 neighbours whose own sizes are at least k. */
PASS void check_size(const clique_check *job, pass_item *item)
{
    int64_t size = job->sizes[item->index];
    int64_t missing = size - 1;
    for (int64_t arc = job->graph.offsets[item->index];
         missing > 0 && arc < job->graph.offsets[item->index + 1]; arc++)
        missing -= job->sizes[job->graph.targets[arc]] >= size;
    if (missing > 0)
        tally_min(item, 0, item->index);
}

#define CLIQUE_CHECK_PASSES(X, T)                                                                  \
    X(T, check_pair, clique_check, PASS_TALLIES)                                                   \
    X(T, check_size, clique_check, PASS_TALLIES)
DECLARE_PASSES(clique_check_passes, CLIQUE_CHECK_PASSES)

#endif
