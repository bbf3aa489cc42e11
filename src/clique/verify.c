/* Checks of cliques against the graph as it was read, with no solver code. They show that a
 * reported clique is a clique; that no larger one exists rests on the search. */
#include "clique/verify.h"

#include "comm/collective.h"

/* Each member's owner counts its neighbours among the members. */
static hlg_status check_rows(hlg_graph *graph, const int64_t *ids, int64_t size, pool *scratch)
{
    const csr *local = &graph->local;
    int64_t owned;
    const local_index *members = graph_find_all(graph, scratch, ids, size, &owned);
    int64_t *is_member = TAKE_ZEROED(scratch, int64_t, local->columns);
    for (int64_t i = 0; is_member && i < owned; i++)
        is_member[members[i]] = true;
    TRY(attribute_update_ghosts(&graph->layout, is_member));
    if (sum_over_ranks(graph->context, owned) != size)
        fail(graph->context, HLG_NOT_VERIFIED,
             "verification failed: the clique has unknown vertices");
    for (int64_t i = 0; is_member && i < owned; i++) {
        int64_t neighbours = 0;
        for (int64_t arc = local->offsets[members[i]]; arc < local->offsets[members[i] + 1]; arc++)
            neighbours += is_member[local->targets[arc]];
        if (neighbours != size - 1)
            fail(graph->context, HLG_NOT_VERIFIED,
                 "verification failed: vertex %" PRId64 " is joined to %" PRId64 " of the %" PRId64
                 " others in the clique",
                 graph_id(graph, members[i]), neighbours, size - 1);
    }
    return agree(graph->context);
}

hlg_status clique_verify(hlg_graph *graph, const int64_t *ids, int64_t size)
{
    pool scratch = pool_open(graph->context);
    if (!graph->implicit)
        check_rows(graph, ids, size, &scratch);
    for (int64_t i = 0; graph->implicit && i < size; i++)
        for (int64_t j = 0; j < i; j++)
            if (!circulant_joins(graph->implicit, ids[i], ids[j]))
                fail(graph->context, HLG_NOT_VERIFIED,
                     "verification failed: %" PRId64 " and %" PRId64 " are not joined", ids[j],
                     ids[i]);
    pool_close(&scratch);
    return graph->context->status;
}

/* A vertex in a clique of size k has k - 1 neighbours whose own sizes are at least k. */
hlg_status clique_verify_sizes(const hlg_graph *graph, const int64_t *sizes)
{
    const csr *local = &graph->local;
    pool scratch = pool_open(graph->context);
    int64_t *all = TAKE(&scratch, int64_t, local->columns);
    if (all)
        memcpy(all, sizes, (size_t)local->rows * sizeof *all);
    attribute_update_ghosts(&graph->layout, all);
    for (local_index row = 0; all && row < local->rows && !failed(graph->context); row++) {
        int64_t peers = 0;
        for (int64_t arc = local->offsets[row]; arc < local->offsets[row + 1]; arc++)
            peers += all[local->targets[arc]] >= all[row];
        if (peers < all[row] - 1)
            fail(graph->context, HLG_NOT_VERIFIED,
                 "verification failed: vertex %" PRId64
                 " has too few neighbours for a clique of %" PRId64,
                 graph_id(graph, row), all[row]);
    }
    pool_close(&scratch);
    return agree(graph->context);
}
