/* Estimates whether a graph has small cuts, so that partitioning it can pay.
 *
 * A breadth-first search grows a ball of vertices, from a new seed whenever it runs out. In a map
 * or a mesh the ball grows as a power of its radius, so its last layer is a small part of it. In a
 * random or social graph the last layer is most of the ball. The test is whether that layer is
 * under a quarter. */
#include "partition/order.h"

#include "comm/collective.h"
#include "graph/cascade.h"

enum {
    BALL_VERTICES = 1 << 15, /* In three dimensions the last layer is then under a fifth. */
    MOST_LAYERS = 256,
};

static hlg_status grow(const hlg_graph *graph, cascade *ball, bool *has_small_cuts)
{
    hlg_context *context = graph->context;
    int64_t size = 0;
    int64_t layer = 0;
    int64_t seed = 0;
    run_count_from_one(context, over_items(graph->local.rows), &ball->job);
    for (int layers = 0; layers < MOST_LAYERS && size < LESSER(BALL_VERTICES, graph->vertices / 4);
         layers++) {
        if (layer == 0 && layers % context->ranks == context->rank && seed < graph->local.rows) {
            run_seed_vertex(context, (pass_range){.begin = seed, .end = seed + 1}, &ball->job);
            seed++;
        }
        TRY(cascade_round(ball));
        TRY(agree(context));
        layer = sum_over_ranks(context, ball->tail - ball->job.head);
        size += layer;
    }
    *has_small_cuts = 4 * layer < size;
    return HLG_OK;
}

hlg_status partition_probe_locality(const hlg_graph *graph, bool *has_small_cuts)
{
    pool scratch = pool_open(graph->context);
    work_place before = graph_begin_work(graph);
    cascade ball;
    if (cascade_open(graph, &scratch, &ball) == HLG_OK) {
        grow(graph, &ball, has_small_cuts);
        cascade_close(&ball);
    }
    end_host_work(graph->context, before);
    pool_close(&scratch);
    return graph->context->status;
}
