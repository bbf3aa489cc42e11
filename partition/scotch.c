/* Partitioning by PT-Scotch, which cuts few edges by multilevel recursive bisection. */
#include "partition/order.h"

#include <limits.h>

#include <stdio.h> /* Scotch needs this and mpi.h before its own header. */

#include <ptscotch.h>

#include "comm/collective.h"
#include "comm/communicator.h"
#include "comm/mpi_handles.h"
#include "core/device.h"
#include "core/random.h"

_Static_assert(sizeof(SCOTCH_Num) == sizeof(int64_t),
               "halograph needs a Scotch with 64-bit indices");

enum {
    /* A nested order has about so many cells, unless they would have fewer vertices than this. */
    MOST_CELLS = 1024,
    SMALLEST_CELL = 128,
    /* Scotch's own allocations. By its resident memory, road maps and meshes take half of this,
     * and random graphs, which hardly coarsen, twice as much. */
    SCOTCH_BYTES_PER_VERTEX = 96,
    SCOTCH_BYTES_PER_ARC = 48,
};

/* The vertices of one part and the edges between them, as Scotch takes a graph. */
typedef struct extract {
    const hlg_graph *graph;
    int64_t *numbers; /* [columns] in the extract, or -1. */
    int64_t rows;
    SCOTCH_Num *offsets, *targets, *loads, *pieces;
} extract;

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
    int copies = graph->directed ? 3 : 1; /* With both directions of every arc. */
    int64_t bytes = copies * (bytes_inside_scotch(local) + 8 * (local->arcs + 5 * local->columns));
    return min_over_ranks(graph->context, fits_int_counts(local, copies) &&
                                              (size_t)bytes < host_memory_left(graph->context));
}

/* Collective. */
static hlg_status fill_extract(extract *cut, const int64_t *parts, int part)
{
    const csr *local = &cut->graph->local;
    hlg_context *context = cut->graph->context;
    cut->rows = 0;
    for (int64_t row = 0; row < local->rows; row++)
        cut->rows += parts[row] == part;
    for (int64_t row = 0, next = sum_over_earlier_ranks(context, cut->rows); row < local->rows;
         row++)
        cut->numbers[row] = parts[row] == part ? next++ : -1;
    TRY(attribute_update_ghosts(&cut->graph->layout, cut->numbers));

    cut->offsets[0] = 0;
    for (int64_t row = 0, kept = 0, arcs = 0; row < local->rows; row++) {
        if (parts[row] != part)
            continue;
        for (int64_t arc = local->offsets[row]; arc < local->offsets[row + 1]; arc++)
            if (cut->numbers[local->targets[arc]] >= 0)
                cut->targets[arcs++] = cut->numbers[local->targets[arc]];
        cut->loads[kept] = 1 + local->offsets[row + 1] - local->offsets[row];
        cut->offsets[++kept] = arcs;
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
static void call_scotch(const extract *cut, int pieces)
{
    hlg_context *context = cut->graph->context;
    SCOTCH_Num arcs = cut->offsets[cut->rows];
    SCOTCH_Context settings;
    SCOTCH_Dgraph plain;
    SCOTCH_Dgraph bound;
    SCOTCH_Strat strategy;
    if (SCOTCH_contextInit(&settings) || seed_privately(&settings) ||
        SCOTCH_contextOptionSetNum(&settings, SCOTCH_OPTIONNUMDETERMINISTIC, 1) ||
        SCOTCH_contextThreadSpawn(&settings, 1, NULL) ||
        SCOTCH_dgraphInit(&plain, context->communicator->all) ||
        SCOTCH_dgraphInit(&bound, context->communicator->all) ||
        SCOTCH_dgraphBuild(&plain, 0, cut->rows, cut->rows, cut->offsets, NULL, cut->loads, NULL,
                           arcs, arcs, cut->targets, NULL, NULL) ||
        SCOTCH_contextBindDgraph(&settings, &plain, &bound) || SCOTCH_stratInit(&strategy) ||
        SCOTCH_dgraphPart(&bound, pieces, &strategy, cut->pieces))
        comm_abort(context, "PT-Scotch failed on rank %d; try --partition block", context->rank);
    SCOTCH_stratExit(&strategy);
    SCOTCH_dgraphExit(&bound);
    SCOTCH_dgraphExit(&plain);
    SCOTCH_contextExit(&settings);
}

/* Collective. For the vertices of one part, sets found[] to part x pieces + the piece. */
static hlg_status split_part(extract *cut, const int64_t *parts, int part, int pieces,
                             int64_t *found)
{
    hlg_context *context = cut->graph->context;
    TRY(fill_extract(cut, parts, part));
    memset(cut->pieces, 0, (size_t)cut->rows * sizeof *cut->pieces);
    if (pieces > 1 && sum_over_ranks(context, cut->rows) > 1)
        call_scotch(cut, pieces);
    const SCOTCH_Num *piece = cut->pieces;
    for (int64_t row = 0; row < cut->graph->local.rows; row++) {
        if (parts[row] != part)
            continue;
        if (*piece < 0 || *piece >= pieces)
            fail(context, HLG_FAILED, "PT-Scotch gave a part that does not exist");
        found[row] = (int64_t)part * pieces + *piece++;
    }
    return agree(context);
}

static hlg_status find_cells(const hlg_graph *graph, bool nested, pool *scratch,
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
    extract cut = {.graph = graph, .numbers = TAKE(scratch, int64_t, local->columns)};
    cut.offsets = TAKE(scratch, SCOTCH_Num, local->rows + 1);
    cut.targets = TAKE(scratch, SCOTCH_Num, local->arcs);
    cut.loads = TAKE(scratch, SCOTCH_Num, local->rows);
    cut.pieces = TAKE(scratch, SCOTCH_Num, local->rows);
    int64_t *parts = TAKE_ZEROED(scratch, int64_t, local->rows);
    pool_set_aside(scratch, bytes_inside_scotch(local));
    TRY(agree(context));

    int count = order->parts.count;
    TRY(split_part(&cut, parts, 0, count, parts));
    for (int64_t row = 0; row < local->rows; row++)
        order->parts.starts[parts[row]]++;
    sums_over_ranks(context, order->parts.starts, count);
    cpu_device.scan(context, order->parts.starts, count + 1);
    memcpy(order->positions, parts, (size_t)local->rows * sizeof *parts);

    /* Bisection numbers its pieces by halves, so with a power of two, close numbers lie close. */
    int64_t cells = LESSER(MOST_CELLS, graph->vertices / SMALLEST_CELL);
    int pieces = nested ? 1 << bit_width((uint64_t)(cells / count / 2)) : 1;
    for (int part = 0; pieces > 1 && part < count; part++) {
        show_progress(context, "partitioning: part %d of %d", part + 1, count);
        TRY(split_part(&cut, parts, part, pieces, order->positions));
    }
    return HLG_OK;
}

hlg_status scotch_order(pool *owner, const hlg_graph *graph, const int64_t *starts,
                        partition_request request, vertex_order *order)
{
    hlg_context *context = graph->context;
    global_index *found = order->positions = TAKE(owner, global_index, graph->local.rows);
    order->parts = take_parts(owner, request.parts > 0 ? request.parts : context->ranks);
    pool scratch = pool_open(context);
    hlg_status status = find_cells(graph, request.parts > 0, &scratch, order);
    pool_close(&scratch);
    TRY(status);
    TRY(order_by_keys(context, found, graph->local.rows));

    order->positions = TAKE(owner, global_index, starts[context->rank + 1] - starts[context->rank]);
    TRY(shift_words(context, graph->layout.starts, found, starts, order->positions));
    pool_drop(owner, found);
    return HLG_OK;
}
