/* Estimates whether a graph has small cuts, so that partitioning it can pay.
 *
 * A breadth-first search grows a ball of vertices, from a new seed whenever it runs out. In a map
 * or a mesh the ball grows as a power of its radius, so its last layer is a small part of it. In a
 * random or social graph the last layer is most of the ball. The test is whether that layer is
 * under a quarter. */
#include "partition/order.h"

#include "comm/collective.h"
#include "partition/locality_math.h"

enum {
    BALL_VERTICES = 1 << 15, /* In three dimensions the last layer is then under a fifth. */
    MOST_LAYERS = 256,
};

typedef struct ball {
    hlg_context *context;
    ball_job job;
    arc_sender sender;
} ball;

static void post_neighbours(void *user, const outbox *box, pass_range arcs)
{
    ball *grown = user;
    grown->job.box = *box;
    run_post_neighbour(grown->context, arcs, &grown->job);
}

static void take_neighbours(void *user, void *records, int64_t count)
{
    const ball *grown = user;
    ball_job job = grown->job;
    job.arrived = records;
    run_join_ball(grown->context, over_items(count), &job);
}

static hlg_status grow(const hlg_graph *graph, ball *grown, bool *has_small_cuts)
{
    hlg_context *context = graph->context;
    int64_t size = 0;
    int64_t layer = 0;
    int64_t seed = 0;
    int64_t expanded = 0; /* Of the queue. */
    for (int layers = 0; layers < MOST_LAYERS && size < LESSER(BALL_VERTICES, graph->vertices / 4);
         layers++) {
        if (layer == 0 && layers % context->ranks == context->rank && seed < graph->local.rows) {
            run_join_ball(context, (pass_range){.begin = seed, .end = seed + 1}, &grown->job);
            seed++;
        }
        int64_t queued = download_word(context, grown->job.queued);
        TRY(send_along_arcs(&grown->sender, graph_rows(graph), grown->job.queue + expanded,
                            queued - expanded, post_neighbours));
        expanded = queued;
        layer = sum_over_ranks(context, download_word(context, grown->job.queued) - expanded);
        TRY(agree(context));
        size += layer;
    }
    *has_small_cuts = 4 * layer < size;
    return HLG_OK;
}

hlg_status partition_probe_locality(const hlg_graph *graph, bool *has_small_cuts)
{
    hlg_context *context = graph->context;
    const vertex_layout *layout = &graph->layout;
    pool scratch = pool_open(context);
    work_place before = graph_begin_work(graph);
    ball grown = {.context = context,
                  .job.map = halo_to_map(&scratch, layout->starts, &layout->halo)};
    grown.job.visits = TAKE_DEVICE_ZEROED(&scratch, local_index, graph->local.rows);
    grown.job.queue = TAKE_DEVICE(&scratch, local_index, graph->local.rows);
    grown.job.queued = TAKE_DEVICE_ZEROED(&scratch, int64_t, 1);
    if (arc_sender_open(context, &grown.sender, layout->starts, sizeof(global_index),
                        graph->local.arcs) == HLG_OK) {
        grown.sender.to_owners.on_arrival = take_neighbours;
        grown.sender.to_owners.user = &grown;
        grow(graph, &grown, has_small_cuts);
        arc_sender_close(&grown.sender);
    }
    end_host_work(context, before);
    pool_close(&scratch);
    return context->status;
}
