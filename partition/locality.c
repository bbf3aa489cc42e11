/* Estimates whether a graph has small cuts, so that partitioning it can pay.
 *
 * A breadth-first search grows a ball of vertices, from a new seed whenever it runs out. In a map
 * or a mesh the ball grows as a power of its radius, so its last layer is a small part of it. In a
 * random or social graph the last layer is most of the ball. The test is whether that layer is
 * under a quarter. */
#include "partition/order.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"

enum {
    BALL_VERTICES = 1 << 15, /* In three dimensions the last layer is then under a fifth. */
    MOST_LAYERS = 256,
};

typedef struct ball {
    bool *reached;       /* [rows] */
    local_index *listed; /* [rows] layer after layer. */
    int64_t count;
} ball;

static void add_to_ball(void *user, void *records, int64_t count)
{
    ball *grown = user;
    for (const local_index *vertex = records; count-- > 0; vertex++)
        if (!grown->reached[*vertex]) {
            grown->reached[*vertex] = true;
            grown->listed[grown->count++] = *vertex;
        }
}

static hlg_status grow(const hlg_graph *graph, ball *grown, record_exchange *exchange,
                       bool *has_small_cuts)
{
    hlg_context *context = graph->context;
    const csr *rows = &graph->local;
    int64_t size = 0;
    int64_t layer = 0;
    int64_t done = 0;
    local_index seed = 0;
    for (int layers = 0; layers < MOST_LAYERS && size < LESSER(BALL_VERTICES, graph->vertices / 4);
         layers++) {
        int64_t end = grown->count;
        if (layer == 0 && layers % context->ranks == context->rank && seed < rows->rows)
            add_to_ball(grown, &(local_index){seed++}, 1);
        for (; done < end; done++)
            for (int64_t arc = rows->offsets[grown->listed[done]];
                 arc < rows->offsets[grown->listed[done] + 1]; arc++) {
                global_index neighbour = graph_global_index(graph, rows->targets[arc]);
                int owner = layout_owner(&graph->layout, neighbour);
                *(local_index *)record_exchange_post(exchange, owner) =
                    (local_index)(neighbour - graph->layout.starts[owner]);
            }
        TRY(record_exchange_drain(exchange));
        layer = sum_over_ranks(context, grown->count - end);
        size += layer;
    }
    *has_small_cuts = 4 * layer < size;
    return HLG_OK;
}

hlg_status partition_probe_locality(const hlg_graph *graph, bool *has_small_cuts)
{
    TRY(graph_need_host_rows(graph));
    pool scratch = pool_open(graph->context);
    ball grown = {.reached = TAKE_ZEROED(&scratch, bool, graph->local.rows)};
    grown.listed = TAKE(&scratch, local_index, graph->local.rows);
    record_exchange exchange;
    if (record_exchange_open(graph->context, &exchange, sizeof(local_index), add_to_ball, &grown) ==
        HLG_OK) {
        grow(graph, &grown, &exchange, has_small_cuts);
        record_exchange_close(&exchange);
    }
    pool_close(&scratch);
    return graph->context->status;
}
