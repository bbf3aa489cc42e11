/* Checks of cliques against the graph as it was read, with no solver code. They show that a
 * reported clique is a clique; that no larger one exists rests on the search. */
#include "clique/verify.h"

#include "clique/verify_math.h"
#include "comm/collective.h"

static void refute_pair(hlg_context *context, int64_t first, int64_t second)
{
    fail(context, HLG_NOT_VERIFIED,
         "verification failed: %" PRId64 " and %" PRId64 " are not joined", first, second);
}

static hlg_status check_rows(hlg_graph *graph, const int64_t *ids, int64_t size, pool *scratch)
{
    hlg_context *context = graph->context;
    global_index *members = TAKE(scratch, global_index, size);
    TRY(graph_locate(graph, ids, size, members));
    for (int64_t i = 0; i < size; i++)
        if (members[i] == NO_GLOBAL_INDEX)
            return fail(context, HLG_NOT_VERIFIED,
                        "verification failed: the clique has unknown vertices");
    clique_check job = {.graph = *graph_rows(graph), .size = size};
    job.map = halo_to_map(scratch, graph->layout.starts, &graph->layout.halo);
    job.members = pool_to_device(scratch, members, size, sizeof *members);
    int64_t pair = run_check_pair(context, over_items(size * size), &job).minima[0];
    if (pair < size * size)
        refute_pair(context, ids[pair / size], ids[pair % size]);
    context->device->wait(context);
    return agree(context);
}

hlg_status clique_verify(hlg_graph *graph, const int64_t *ids, int64_t size)
{
    pool scratch = pool_open(graph->context);
    work_place before = graph_begin_work(graph);
    if (!graph->implicit)
        check_rows(graph, ids, size, &scratch);
    end_host_work(graph->context, before);
    for (int64_t i = 0; graph->implicit && i < size; i++)
        for (int64_t j = 0; j < i; j++)
            if (!circulant_joins(graph->implicit, ids[i], ids[j]))
                refute_pair(graph->context, ids[j], ids[i]);
    pool_close(&scratch);
    return graph->context->status;
}

hlg_status clique_verify_sizes(const hlg_graph *graph, const int64_t *sizes)
{
    hlg_context *context = graph->context;
    pool scratch = pool_open(context);
    work_place before = graph_begin_work(graph);
    int64_t *all = TAKE_DEVICE(&scratch, int64_t, graph->local.columns);
    halo_link link = halo_link_open(&scratch, &graph->layout.halo);
    context->device->upload(context, all, sizes, (size_t)graph->local.rows * sizeof *all);
    if (agree(context) == HLG_OK)
        halo_update(&link, all);
    int64_t row = run_check_size(context, over_items(graph->local.rows),
                                 &(clique_check){.graph = *graph_rows(graph), .sizes = all})
                      .minima[0];
    if (row != INT64_MAX)
        fail(context, HLG_NOT_VERIFIED,
             "verification failed: vertex %" PRId64
             " has too few neighbours for a clique of %" PRId64,
             graph_id(graph, (local_index)row), sizes[row]);
    context->device->wait(context);
    end_host_work(context, before);
    pool_close(&scratch);
    return agree(context);
}
