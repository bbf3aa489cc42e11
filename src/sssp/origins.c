/* Each vertex's origin is the root of its tree of parents. A tree may be as deep as the graph is
 * large, and may change ranks at every step, so the roots are found by pointer jumping:
 *
 *     1. Each rank points its vertices at their tops. A top is the last ancestor before the parents
 *        end, or leave the rank.
 *     2. Each top that is not a root repeats  ancestor[v] = ancestor[ancestor[v]]  until that
 *        changes nothing. The number of rounds is logarithmic in how often a path changes ranks.
 *     3. The tops read the ids of their roots, and the other vertices copy them from their tops. */
#include "sssp/private.h"

#include <math.h>

#include "comm/collective.h"
#include "comm/public_call.h"

/* Host memory. A vertex that is not reached counts as a root. */
typedef struct forest {
    const hlg_graph *graph;
    global_index *ancestors; /* [rows] */
    local_index *top_of;     /* [rows] */
    list entries;            /* Of local_index: the tops whose parents belong to other ranks. */
    int64_t *fetched;        /* [entries.count] */
} forest;

/* Returns the parent if it is another vertex of this rank, and else NO_LOCAL_INDEX. */
static local_index parent_here(const forest *trees, local_index vertex)
{
    global_index parent = trees->ancestors[vertex];
    local_index row = (local_index)(parent - trees->graph->layout.first);
    return graph_owns(trees->graph, parent) && row != vertex ? row : NO_LOCAL_INDEX;
}

/* Each walk ends at the first vertex whose top is known, so all of them take linear time. */
static void find_tops(forest *trees, pool *scratch)
{
    const hlg_graph *graph = trees->graph;
    local_index *top_of = trees->top_of;
    for (local_index row = 0; row < graph->local.rows; row++) {
        top_of[row] = parent_here(trees, row) == NO_LOCAL_INDEX ? row : NO_LOCAL_INDEX;
        if (!graph_owns(graph, trees->ancestors[row]))
            list_append(scratch, &trees->entries, &row, 1, sizeof row);
    }
    for (local_index row = 0; row < graph->local.rows; row++) {
        local_index known = row;
        while (top_of[known] == NO_LOCAL_INDEX)
            known = parent_here(trees, known);
        for (local_index at = row, parent; at != known; at = parent) {
            parent = parent_here(trees, at);
            top_of[at] = top_of[known];
            trees->ancestors[at] = graph->layout.first + top_of[known];
        }
    }
}

/* Collective. Reads the words[rows] of any rank at the ancestors of the first `count` entries. */
static hlg_status fetch_at_ancestors(const forest *trees, const int64_t *words, int64_t count)
{
    const local_index *entries = trees->entries.items;
    for (int64_t i = 0; i < count; i++)
        trees->fetched[i] = trees->ancestors[entries[i]];
    return fetch_words(trees->graph->context, trees->graph->layout.starts, words, trees->fetched,
                       count, trees->fetched);
}

/* Collective. The entries that still move are kept at the front of their list. */
static hlg_status jump_to_roots(const forest *trees)
{
    local_index *entries = trees->entries.items;
    for (int64_t moving = trees->entries.count;
         max_over_ranks(trees->graph->context, moving) > 0;) {
        TRY(fetch_at_ancestors(trees, trees->ancestors, moving));
        int64_t moved = 0;
        for (int64_t i = 0; i < moving; i++) {
            local_index entry = entries[i];
            if (trees->fetched[i] == trees->ancestors[entry])
                continue;
            trees->ancestors[entry] = trees->fetched[i];
            entries[i] = entries[moved];
            entries[moved++] = entry;
        }
        moving = moved;
    }
    return HLG_OK;
}

static hlg_status find_origins(hlg_sssp *sssp, pool *scratch)
{
    const hlg_graph *graph = sssp->graph;
    int64_t rows = graph->local.rows;
    forest trees = {.graph = graph, .ancestors = TAKE(scratch, global_index, rows)};
    trees.top_of = TAKE(scratch, local_index, rows);
    TRY(agree(sssp->context));
    for (local_index row = 0; row < rows; row++)
        trees.ancestors[row] =
            sssp->distances[row] < INFINITY ? sssp->parents[row] : graph_id(graph, row);
    TRY(graph_locate_own(graph, trees.ancestors, rows, trees.ancestors));
    find_tops(&trees, scratch);
    trees.fetched = TAKE(scratch, int64_t, trees.entries.count);
    int64_t *origins = TAKE(&sssp->answer, int64_t, rows);
    TRY(agree(sssp->context));
    TRY(jump_to_roots(&trees));

    /* A root's entry among the parents is its origin: its own id, or -1 if it is not reached. */
    TRY(fetch_at_ancestors(&trees, sssp->parents, trees.entries.count));
    memcpy(origins, sssp->parents, (size_t)rows * sizeof *origins);
    for (int64_t i = 0; i < trees.entries.count; i++)
        origins[((const local_index *)trees.entries.items)[i]] = trees.fetched[i];
    for (local_index row = 0; row < rows; row++)
        origins[row] = origins[trees.top_of[row]];
    sssp->origins = origins;
    return HLG_OK;
}

hlg_status sssp_need_origins(hlg_sssp *sssp)
{
    if (sssp->origins)
        return HLG_OK;
    TRY(sssp_need_distances(sssp));
    TRY(sssp_need_parents(sssp));
    phase outer = enter_phase(sssp->context, PHASE_PARENTS);
    pool scratch = pool_open(sssp->context);
    hlg_status status = find_origins(sssp, &scratch);
    pool_close(&scratch);
    enter_phase(sssp->context, outer);
    return status;
}

hlg_status hlg_sssp_origins(hlg_sssp *sssp, const int64_t **origins)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, origins != NULL);
    TRY(sssp_require_solved(sssp));
    TRY(sssp_need_origins(sssp));
    *origins = sssp->origins;
    return HLG_OK;
}
