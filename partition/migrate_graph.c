/* Choosing a graph's partition, and moving it there. */
#include "partition/order.h"

#include "graph/rebuild.h"

/* Below this, no partition saves as much as it costs. */
enum { SMALL_GRAPH_VERTICES = 1 << 15 };

static void place_on_lattice(const void *user, local_index vertex, double *place)
{
    const hlg_graph *graph = user;
    int64_t at[3];
    grid_coordinates(&graph->lattice, graph_id(graph, vertex), at);
    for (int axis = 0; axis < 3; axis++)
        place[axis] = (double)at[axis];
}

/* Collective. */
static hlg_status choose_method(const hlg_graph *graph, partition_wish *wish)
{
    hlg_context *context = graph->context;
    bool to_store = wish->parts > 0;
    bool local = graph->vertices < SMALL_GRAPH_VERTICES;
    wish->method = PARTITION_STORED;
    if (!to_store &&
        (local || graph->layout.parts.count > 0 || !halos_are_large(context, &graph->layout.halo)))
        return HLG_OK;
    if (graph->lattice.dimension > 0) {
        wish->method = PARTITION_GEOMETRIC;
        return HLG_OK;
    }
    if (!local)
        TRY(probe_locality(graph, &local));
    if (local && scotch_has_room(graph))
        wish->method = PARTITION_SCOTCH;
    if (wish->method == PARTITION_SCOTCH && !to_store)
        tell(context, HLG_EVENT_NOTE,
             "neighbours are far apart in the input's order, so Scotch partitions it; "
             "'halograph partition' does that once for all runs");
    return HLG_OK;
}

/* Collective. Scotch needs each edge in both of its rows. */
static hlg_status order_by_scotch(pool *owner, const hlg_graph *graph, partition_wish wish,
                                  vertex_order *order)
{
    hlg_graph *mirrored = NULL;
    if (graph->directed)
        TRY(undirected_copy(graph, &mirrored));
    hlg_status status =
        scotch_order(owner, mirrored ? mirrored : graph, graph->layout.starts, wish, order);
    hlg_graph_destroy(mirrored);
    return status;
}

static hlg_status migrate(hlg_graph **graph, partition_wish wish, pool *scratch)
{
    hlg_graph *old = *graph;
    hlg_context *context = old->context;
    vertex_order order;
    if (wish.method == PARTITION_SCOTCH)
        TRY(order_by_scotch(scratch, old, wish, &order));
    else if (old->lattice.dimension > 0)
        TRY(geometric_order(scratch, old->local.rows, place_on_lattice, old, &order));
    else
        return fail(context, HLG_BAD_INPUT,
                    "--partition geometric needs coordinates, as grids, terrain and meshes have; "
                    "use scotch");

    hlg_graph *moved;
    TRY(reordered_copy(old, order.positions, order.parts, &moved));
    moved->layout.partition = wish.method;
    moved->terrain = old->terrain;
    old->terrain = NULL;
    hlg_graph_destroy(old);
    *graph = moved;
    return HLG_OK;
}

static hlg_status partition(hlg_graph **graph, partition_wish wish, pool *scratch)
{
    if (wish.method == PARTITION_AUTO)
        TRY(choose_method(*graph, &wish));
    if (wish.method == PARTITION_SCOTCH || wish.method == PARTITION_GEOMETRIC)
        TRY(migrate(graph, wish, scratch));
    const csr *local = &(*graph)->local;
    return recut_parts(&(*graph)->memory, local->rows, local->offsets, wish.parts,
                       &(*graph)->layout.parts);
}

hlg_status partition_graph(hlg_graph **graph, partition_wish wish)
{
    hlg_context *context = (*graph)->context;
    phase outer = enter_phase(context, PHASE_PARTITION);
    pool scratch = pool_open(context);
    hlg_status status = partition(graph, wish, &scratch);
    pool_close(&scratch);
    enter_phase(context, outer);
    return status;
}
