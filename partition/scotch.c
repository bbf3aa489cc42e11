/* Partitioning by PT-Scotch (Chevalier and Pellegrini, 2008), which cuts few edges by multilevel
 * recursive bisection. A vertex's load is 1 plus its degree.
 *
 * The graph is first cut into the requested parts. If these are to be stored, each is then cut into
 * smaller pieces. Sorting the vertices by part and piece gives a nested order, which can also be
 * cut for other numbers of ranks. */
#include "partition/order.h"

#include "core/context.h"

hlg_status refuse_absent_scotch(hlg_context *context)
{
    return fail(context, HLG_BAD_INPUT,
                "--partition scotch: this halograph was built without Scotch; use auto, or build "
                "it with PT-Scotch and -DHALOGRAPH_SCOTCH=ON");
}

#ifdef HAVE_SCOTCH

#include <limits.h>

#include <stdio.h> /* Scotch needs this and mpi.h before its own header. */

#include <ptscotch.h>

#include "comm/collective.h"
#include "comm/communicator.h"
#include "comm/host_work.h"
#include "comm/mpi_handles.h"
#include "core/device.h"

_Static_assert(sizeof(SCOTCH_Num) == sizeof(int64_t),
               "halograph needs a Scotch with 64-bit indices");

enum {
    /* A nested order has about MOST_PIECES pieces in all, or fewer if they would otherwise have
     * under SMALLEST_PIECE vertices each. */
    MOST_PIECES = 1024,
    SMALLEST_PIECE = 128,
    /* Estimates of Scotch's own allocations. Measured by resident memory, road maps and meshes take
     * half as much, and random graphs, which hardly coarsen, twice as much. */
    SCOTCH_BYTES_PER_VERTEX = 96,
    SCOTCH_BYTES_PER_ARC = 48,
};

const bool SCOTCH_IS_BUILT_IN = true;

/* The subgraph that one part induces, in the arrays that Scotch takes. */
typedef struct part_subgraph {
    const hlg_graph *graph;
    int64_t *numbers; /* [columns] each vertex's global number in the subgraph, or -1. */
    int64_t rows;
    SCOTCH_Num *offsets, *targets, *loads, *pieces;
} part_subgraph;

static int64_t bytes_inside_scotch(const csr *local)
{
    return SCOTCH_BYTES_PER_VERTEX * local->columns + SCOTCH_BYTES_PER_ARC * local->arcs;
}

/* However wide its indices are, Scotch gives MPI a rank's vertices and arcs as int counts. */
static bool fits_int_counts(const csr *local, int copies)
{
    return copies * GREATER(local->columns, local->arcs) <= INT_MAX;
}

bool scotch_has_room(const hlg_graph *graph)
{
    const csr *local = &graph->local;
    int copies = graph->directed ? 3 : 1; /* The undirected copy adds two arcs for each. */
    int64_t bytes = copies * (bytes_inside_scotch(local) + 8 * (local->arcs + 5 * local->columns));
    return min_over_ranks(graph->context, fits_int_counts(local, copies) &&
                                              (size_t)bytes < host_memory_left(graph->context));
}

/* Collective. */
static hlg_status extract_part(part_subgraph *subgraph, const int64_t *parts, int part)
{
    const csr *local = &subgraph->graph->local;
    hlg_context *context = subgraph->graph->context;
    subgraph->rows = 0;
    for (int64_t row = 0; row < local->rows; row++)
        subgraph->rows += parts[row] == part;
    for (int64_t row = 0, next = sum_over_earlier_ranks(context, subgraph->rows); row < local->rows;
         row++)
        subgraph->numbers[row] = parts[row] == part ? next++ : -1;
    TRY(attribute_update_ghosts(&subgraph->graph->layout, subgraph->numbers));

    subgraph->offsets[0] = 0;
    for (int64_t row = 0, kept = 0, arcs = 0; row < local->rows; row++) {
        if (parts[row] != part)
            continue;
        for (int64_t arc = local->offsets[row]; arc < local->offsets[row + 1]; arc++)
            if (subgraph->numbers[local->targets[arc]] >= 0)
                subgraph->targets[arcs++] = subgraph->numbers[local->targets[arc]];
        subgraph->loads[kept] = 1 + local->offsets[row + 1] - local->offsets[row];
        subgraph->offsets[++kept] = arcs;
    }
    return HLG_OK;
}

/* Scotch's global generator may be the caller's too, and some builds seed it from the clock. */
static int seed_privately(SCOTCH_Context *settings)
{
    if (SCOTCH_contextRandomClone(settings))
        return 1;
    SCOTCH_contextRandomSeed(settings, 1);
    return 0;
}

/* Collective. With one thread and a fresh generator, Scotch gives the same answer each time. */
static void call_scotch(const part_subgraph *subgraph, int pieces)
{
    hlg_context *context = subgraph->graph->context;
    SCOTCH_Num arcs = subgraph->offsets[subgraph->rows];
    SCOTCH_Context settings;
    SCOTCH_Dgraph unbound_graph;
    SCOTCH_Dgraph bound_graph;
    SCOTCH_Strat strategy;
    if (SCOTCH_contextInit(&settings) || seed_privately(&settings) ||
        SCOTCH_contextOptionSetNum(&settings, SCOTCH_OPTIONNUMDETERMINISTIC, 1) ||
        SCOTCH_contextThreadSpawn(&settings, 1, NULL) ||
        SCOTCH_dgraphInit(&unbound_graph, context->communicator->all) ||
        SCOTCH_dgraphInit(&bound_graph, context->communicator->all) ||
        SCOTCH_dgraphBuild(&unbound_graph, 0, subgraph->rows, subgraph->rows, subgraph->offsets,
                           NULL, subgraph->loads, NULL, arcs, arcs, subgraph->targets, NULL,
                           NULL) ||
        SCOTCH_contextBindDgraph(&settings, &unbound_graph, &bound_graph) ||
        SCOTCH_stratInit(&strategy) ||
        SCOTCH_dgraphPart(&bound_graph, pieces, &strategy, subgraph->pieces))
        comm_abort(context, "PT-Scotch failed on rank %d; try --partition block", context->rank);
    SCOTCH_stratExit(&strategy);
    SCOTCH_dgraphExit(&bound_graph);
    SCOTCH_dgraphExit(&unbound_graph);
    SCOTCH_contextExit(&settings);
}

/* Collective. For the vertices of one part, sets found[] to part x pieces + the piece. */
static hlg_status split_part(part_subgraph *subgraph, const int64_t *parts, int part, int pieces,
                             int64_t *found)
{
    hlg_context *context = subgraph->graph->context;
    TRY(extract_part(subgraph, parts, part));
    memset(subgraph->pieces, 0, (size_t)subgraph->rows * sizeof *subgraph->pieces);
    if (pieces > 1 && sum_over_ranks(context, subgraph->rows) > 1)
        call_scotch(subgraph, pieces);
    const SCOTCH_Num *piece = subgraph->pieces;
    for (int64_t row = 0; row < subgraph->graph->local.rows; row++) {
        if (parts[row] != part)
            continue;
        if (*piece < 0 || *piece >= pieces)
            fail(context, HLG_FAILED, "PT-Scotch gave a part that does not exist");
        found[row] = (int64_t)part * pieces + *piece++;
    }
    return agree(context);
}

static hlg_status find_pieces(const hlg_graph *graph, bool nested, pool *scratch,
                              vertex_order *order)
{
    hlg_context *context = graph->context;
    const csr *local = &graph->local;
    if (SCOTCH_numSizeof() != sizeof(SCOTCH_Num))
        fail(context, HLG_FAILED,
             "the Scotch that was loaded has 32-bit indices; take its folder out of "
             "LD_LIBRARY_PATH");
    if (!fits_int_counts(local, 1))
        fail(context, HLG_NO_MEMORY,
             "PT-Scotch takes under 2^31 vertices and arcs on a rank; use more ranks, or "
             "--partition block");
    part_subgraph subgraph = {.graph = graph, .numbers = TAKE(scratch, int64_t, local->columns)};
    subgraph.offsets = TAKE(scratch, SCOTCH_Num, local->rows + 1);
    subgraph.targets = TAKE(scratch, SCOTCH_Num, local->arcs);
    subgraph.loads = TAKE(scratch, SCOTCH_Num, local->rows);
    subgraph.pieces = TAKE(scratch, SCOTCH_Num, local->rows);
    int64_t *parts = TAKE_ZEROED(scratch, int64_t, local->rows);
    pool_set_aside(scratch, bytes_inside_scotch(local));
    TRY(agree(context));

    int count = order->parts.count;
    TRY(split_part(&subgraph, parts, 0, count, parts));
    for (int64_t row = 0; row < local->rows; row++)
        order->parts.starts[parts[row]]++;
    sums_over_ranks(context, order->parts.starts, count);
    cpu_device.scan(context, order->parts.starts, count + 1);
    memcpy(order->positions, parts, (size_t)local->rows * sizeof *parts);

    /* Recursive bisection numbers the pieces half by half. So if their count is a power of two,
     * pieces with close numbers lie close together. */
    int64_t total_pieces = LESSER(MOST_PIECES, graph->vertices / SMALLEST_PIECE);
    int pieces = nested ? 1 << bit_width((uint64_t)(total_pieces / count / 2)) : 1;
    for (int part = 0; pieces > 1 && part < count; part++) {
        show_progress(context, "partitioning: part %d of %d", part + 1, count);
        TRY(split_part(&subgraph, parts, part, pieces, order->positions));
    }
    return HLG_OK;
}

hlg_status scotch_order(pool *owner, const hlg_graph *graph, const int64_t *starts,
                        partition_request request, vertex_order *order)
{
    hlg_context *context = graph->context;
    TRY(graph_need_halo(graph));
    TRY(graph_need_host_rows(graph));
    global_index *found = order->positions = TAKE(owner, global_index, graph->local.rows);
    order->parts = take_parts(owner, request.parts > 0 ? request.parts : context->ranks);
    pool scratch = pool_open(context);
    hlg_status status = find_pieces(graph, request.parts > 0, &scratch, order);
    pool_close(&scratch);
    TRY(status);
    TRY(order_by_keys(context, found, graph->local.rows));

    order->positions = TAKE(owner, global_index, starts[context->rank + 1] - starts[context->rank]);
    work_place before = begin_host_work(context, true);
    shift_words(context, graph->layout.starts, found, starts, order->positions);
    end_host_work(context, before);
    TRY(context->status);
    pool_drop(owner, found);
    return HLG_OK;
}

#else

const bool SCOTCH_IS_BUILT_IN = false;

bool scotch_has_room(const hlg_graph *graph)
{
    (void)graph;
    return false;
}

hlg_status scotch_order(pool *owner, const hlg_graph *graph, const int64_t *starts,
                        partition_request request, vertex_order *order)
{
    (void)owner, (void)starts, (void)request, (void)order;
    return refuse_absent_scotch(graph->context);
}

#endif
