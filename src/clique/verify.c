/* Checks of cliques against the graph as it was read, with no solver code. They show that a
 * reported clique is a clique; that no larger one exists rests on the search. */
#include "clique/verify.h"

#include "clique/verify_math.h"
#include "comm/collective.h"
#include "graph/names.h"

static void refute_pair(hlg_context *context, bool complement, int64_t first, int64_t second)
{
    fail(context, HLG_NOT_VERIFIED, "verification failed: %" PRId64 " and %" PRId64 " are %s",
         first, second, complement ? "joined, or the same" : "not joined");
}

/* An independent set may have millions of vertices, so it is checked by the arcs and not by pairs.
 * Returns a pair as check_pair() numbers them, or INT64_MAX. */
static int64_t find_edge_within(hlg_context *context, clique_check job, pool *scratch)
{
    job.places = TAKE_DEVICE(scratch, int64_t, job.graph.columns);
    context->device->fill(context, job.places, job.graph.columns, INT64_MAX);
    run_place_member(context, over_items(job.size), &job);
    int64_t repeated = run_check_distinct_member(context, over_items(job.size), &job).minima[0];
    int64_t joined = run_check_apart(context, over_arcs(&job.graph), &job).minima[0];
    return LESSER(repeated, joined);
}

static hlg_status check_rows(hlg_graph *graph, bool complement, const int64_t *ids, int64_t size,
                             pool *scratch)
{
    hlg_context *context = graph->context;
    global_index *members = TAKE(scratch, global_index, size);
    TRY(graph_locate(graph, ids, size, members));
    for (int64_t i = 0; i < size; i++)
        if (members[i] == NO_GLOBAL_INDEX)
            return fail(context, HLG_NOT_VERIFIED,
                        "verification failed: the clique has unknown vertices");
    clique_check job = {.graph = *graph_rows(graph), .size = size, .complement = complement};
    job.map = halo_to_map(scratch, graph->layout.starts, &graph->layout.halo);
    job.members = pool_to_device(scratch, members, size, sizeof *members);
    int64_t pair = complement ? find_edge_within(context, job, scratch)
                              : run_check_pair(context, over_items(size * size), &job).minima[0];
    if (pair < size * size)
        refute_pair(context, complement, ids[pair / size], ids[pair % size]);
    context->device->wait(context);
    return agree(context);
}

hlg_status clique_verify(hlg_graph *graph, bool complement, const int64_t *ids, int64_t size)
{
    TRY(graph_need_halo(graph));
    pool scratch = pool_open(graph->context);
    work_place before = graph_begin_work(graph);
    if (!graph->implicit)
        check_rows(graph, complement, ids, size, &scratch);
    end_host_work(graph->context, before);
    for (int64_t i = 0; graph->implicit && i < size; i++)
        for (int64_t j = 0; j < i; j++)
            if (ids[i] == ids[j] || circulant_joins(graph->implicit, ids[i], ids[j]) == complement)
                refute_pair(graph->context, complement, ids[j], ids[i]);
    pool_close(&scratch);
    return graph->context->status;
}

hlg_status clique_verify_weight(hlg_graph *graph, const int64_t *ids, int64_t size, int64_t weight)
{
    int64_t sum = 0;
    for (int64_t i = 0; i < size; i++) {
        local_index row = graph_find(graph, ids[i]);
        sum += row == NO_LOCAL_INDEX ? 0 : graph->vertex_weights[row];
    }
    TRY(agree(graph->context));
    sum = sum_over_ranks(graph->context, sum);
    return sum == weight ? HLG_OK
                         : fail(graph->context, HLG_NOT_VERIFIED,
                                "verification failed: the clique weighs %" PRId64 ", not %" PRId64,
                                sum, weight);
}

/* The first two counts are known, and a clique of size n holds C(n, k) cliques of size k. */
hlg_status clique_verify_counts(const hlg_graph *graph, bool complement, const int64_t *counts,
                                int64_t sizes, int64_t known_size)
{
    __int128_t pairs = (__int128_t)graph->vertices * (graph->vertices - 1) / 2;
    __int128_t within = 1;
    for (int64_t size = 1; size <= sizes; size++) {
        __int128_t exact = size == 1    ? graph->vertices
                           : complement ? pairs - graph->edges
                                        : graph->edges;
        int64_t count = counts[size - 1];
        within = within > INT64_MAX ? within : within * (known_size - size + 1) / size;
        __int128_t least = within > INT64_MAX ? size <= known_size : within;
        if (count >= 0 && (size <= 2 ? count != exact : count < least))
            return fail(graph->context, HLG_NOT_VERIFIED,
                        "verification failed: the graph cannot have %" PRId64 " cliques of %" PRId64
                        " vertices",
                        count, size);
    }
    return HLG_OK;
}

hlg_status clique_verify_sizes(const hlg_graph *graph, bool complement, const int64_t *sizes)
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
                                 &(clique_check){.graph = *graph_rows(graph),
                                                 .sizes = all,
                                                 .complement = complement,
                                                 .map.total = graph->vertices})
                      .minima[0];
    if (row != INT64_MAX)
        fail(context, HLG_NOT_VERIFIED,
             "verification failed: vertex %s has too few neighbours for a clique of %" PRId64,
             graph_label(graph, graph_id(graph, (local_index)row)).text, sizes[row]);
    context->device->wait(context);
    end_host_work(context, before);
    pool_close(&scratch);
    return agree(context);
}
