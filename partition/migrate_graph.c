/* Chooses a graph's partition, and moves the graph into the new order. */
#include "partition/order.h"

#include "graph/rebuild.h"

/* With fewer vertices, no partitioner saves as much time as it takes. */
enum { SMALL_GRAPH_VERTICES = 1 << 15 };

/* On a road map in random order, Scotch takes as long as it saves in about this many searches. */
enum { SEARCHES_TO_REPAY_SCOTCH = 32 };

static void place_on_lattice(const void *user, local_index vertex, double *place)
{
    const hlg_graph *graph = user;
    int64_t at[3];
    grid_coordinates(&graph->lattice, graph_id(graph, vertex), at);
    for (int axis = 0; axis < 3; axis++)
        place[axis] = (double)at[axis];
}

/* Collective. Resolves PARTITION_AUTO. Unless a partition is to be stored, the input's order stays
 * if the graph is small, has stored parts or has small halos. Otherwise a graph on a grid takes the
 * geometric order. Any other takes Scotch's if it has small cuts, Scotch fits in memory, and the
 * order is to be stored or will serve many searches. */
static hlg_status choose_method(const hlg_graph *graph, partition_request *request)
{
    hlg_context *context = graph->context;
    bool to_store = request->parts > 0;
    bool local = graph->vertices < SMALL_GRAPH_VERTICES;
    bool cuts_little =
        !has_cold_arcs(&graph->local) && !halos_are_large(context, &graph->layout.halo);
    request->method = PARTITION_STORED;
    if (!to_store && (local || graph->layout.parts.count > 0 || cuts_little))
        return HLG_OK;
    if (graph->lattice.dimension > 0) {
        request->method = PARTITION_GEOMETRIC;
        return HLG_OK;
    }
    if (!to_store && !SCOTCH_IS_BUILT_IN)
        return HLG_OK;
    if (!local)
        TRY(partition_probe_locality(graph, &local));
    if (!local)
        return HLG_OK;
    if ((to_store || context->plan->searches >= SEARCHES_TO_REPAY_SCOTCH) && scotch_has_room(graph))
        request->method = PARTITION_SCOTCH;
    if (!SCOTCH_IS_BUILT_IN)
        notify(context, HLG_EVENT_WARNING,
               "the parts follow the input's order, since this build has no Scotch to find smaller "
               "cuts");
    if (!to_store)
        notify(context, HLG_EVENT_NOTE,
               "neighbours are far apart in the input's order%s; 'halograph partition' stores an "
               "order that suits all runs",
               request->method == PARTITION_SCOTCH ? ", so Scotch partitions it" : "");
    return HLG_OK;
}

/* Collective. Scotch needs each edge in both of its rows. */
static hlg_status order_by_scotch(pool *owner, const hlg_graph *graph, partition_request request,
                                  vertex_order *order)
{
    hlg_graph *mirrored = NULL;
    if (graph->directed)
        TRY(graph_undirected_copy(graph, &mirrored));
    hlg_status status =
        scotch_order(owner, mirrored ? mirrored : graph, graph->layout.starts, request, order);
    hlg_graph_destroy(mirrored);
    return status;
}

static hlg_status migrate(hlg_graph **graph, partition_request request, pool *scratch)
{
    hlg_graph *old = *graph;
    hlg_context *context = old->context;
    vertex_order order;
    if (request.method == PARTITION_SCOTCH)
        TRY(order_by_scotch(scratch, old, request, &order));
    else if (old->lattice.dimension > 0)
        TRY(geometric_order(scratch, old->local.rows, place_on_lattice, old, &order));
    else
        return fail(context, HLG_BAD_INPUT,
                    "--partition geometric needs coordinates, as grids, terrain and meshes have; "
                    "use %s",
                    SCOTCH_IS_BUILT_IN ? "scotch" : "auto");

    hlg_graph *moved;
    TRY(graph_reordered_copy(old, order.positions, order.parts, &moved));
    moved->layout.partition = request.method;
    moved->terrain = old->terrain;
    old->terrain = NULL;
    hlg_graph_destroy(old);
    *graph = moved;
    return HLG_OK;
}

static hlg_status partition(hlg_graph **graph, partition_request request, pool *scratch)
{
    if (request.method == PARTITION_AUTO)
        TRY(choose_method(*graph, &request));
    if (request.method == PARTITION_SCOTCH || request.method == PARTITION_GEOMETRIC)
        TRY(migrate(graph, request, scratch));
    const csr *local = &(*graph)->local;
    if (request.parts > 0)
        TRY(graph_need_host_rows(*graph));
    return recut_parts(&(*graph)->memory, local->rows, local->offsets, request.parts,
                       &(*graph)->layout.parts);
}

hlg_status partition_graph(hlg_graph **graph, partition_request request)
{
    hlg_context *context = (*graph)->context;
    phase outer = enter_phase(context, PHASE_PARTITION);
    pool scratch = pool_open(context);
    hlg_status status = partition(graph, request, &scratch);
    pool_close(&scratch);
    enter_phase(context, outer);
    return status;
}
