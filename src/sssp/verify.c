/* A certificate check for shortest paths. The distances d are right if
 *
 *     1. the sources are at 0,
 *     2. d[v] <= d[u] + w for every arc (u, v) of weight w, and
 *     3. every other reached vertex has a tight arc from its parent, and parents lead to a source.
 *
 * The check runs on the host, and sends each arc to the owner of its target, so it depends on
 * neither the device, the transport nor the ghosts' copies. */
#include "sssp/private.h"

#include <math.h>

#include "comm/collective.h"
#include "comm/record_exchange.h"

/* A vertex's link is MISSING until the arc from its parent is seen, and GROUNDED once its parents
 * are known to lead to a source or a strictly nearer vertex. Any other value is the global index of
 * an ancestor at the same distance. */
enum { LINK_MISSING = -2, LINK_GROUNDED = -1 };

typedef struct checked_arc {
    int64_t target; /* Local to the receiver. */
    global_index from;
    int64_t from_id;
    double from_distance, weight;
} checked_arc;

typedef struct certificate {
    const hlg_graph *graph;
    const double *distances;
    const int64_t *parents;
    global_index *links; /* [rows] */
} certificate;

static void refute(const certificate *proof, int64_t vertex, const char *fault)
{
    fail(proof->graph->context, HLG_NOT_VERIFIED,
         "verification failed: vertex %" PRId64 ", at distance %.17g, %s",
         graph_id(proof->graph, (local_index)vertex), proof->distances[vertex], fault);
}

static void check_relaxations(void *user, void *records, int64_t count)
{
    const certificate *proof = user;
    for (const checked_arc *arc = records; count-- > 0; arc++) {
        double tentative = arc->from_distance + arc->weight;
        double held = proof->distances[arc->target];
        if (!(held <= tentative))
            refute(proof, arc->target, "has a shorter path");
        if (held == tentative && proof->parents[arc->target] == arc->from_id &&
            proof->links[arc->target] == LINK_MISSING)
            proof->links[arc->target] = arc->from_distance < held ? LINK_GROUNDED : arc->from;
    }
}

static hlg_status check_arcs(certificate *proof)
{
    const hlg_graph *graph = proof->graph;
    const csr *local = &graph->local;
    record_exchange exchange;
    TRY(record_exchange_open(graph->context, &exchange, sizeof(checked_arc), check_relaxations,
                             proof));
    for (local_index row = 0; row < local->rows; row++) {
        if (proof->distances[row] == INFINITY)
            continue;
        if (row % 65536 == 0)
            show_progress(graph->context, "verifying: %.0f%%", 100.0 * row / (double)local->rows);
        for (int64_t arc = local->offsets[row]; arc < local->offsets[row + 1]; arc++) {
            global_index target = graph_global_index(graph, local->targets[arc]);
            int owner = layout_owner(&graph->layout, target);
            *(checked_arc *)record_exchange_post(&exchange, owner) = (checked_arc){
                target - graph->layout.starts[owner], graph->layout.first + row,
                graph_id(graph, row), proof->distances[row], weight_at(local->weights, arc)};
        }
    }
    return record_exchange_close(&exchange);
}

/* Parents that are strictly nearer cannot form a cycle. The others are followed by pointer jumping,
 * which doubles the hops that a link spans each time. A link that is still not grounded after
 * log2(n) jumps leads into a cycle. */
static hlg_status check_for_cycles(const certificate *proof, pool *scratch)
{
    const hlg_graph *graph = proof->graph;
    hlg_context *context = graph->context;
    list open = {0};
    for (int64_t hops = 1;; hops *= 2) {
        open.count = 0;
        for (int64_t row = 0; row < graph->local.rows; row++) {
            global_index *next =
                proof->links[row] >= 0 ? EXTEND(scratch, &open, global_index, 1) : NULL;
            if (next)
                *next = proof->links[row];
            if (next && hops > graph->vertices)
                refute(proof, row, "has parents that form a cycle");
        }
        TRY(agree(context));
        if (sum_over_ranks(context, open.count) == 0)
            return HLG_OK;
        global_index *next = open.items;
        TRY(fetch_words(context, graph->layout.starts, proof->links, next, open.count, next));
        for (int64_t row = 0; next && row < graph->local.rows; row++)
            if (proof->links[row] >= 0)
                proof->links[row] = *next++;
    }
}

static hlg_status check(certificate *proof, const local_index *sources, int64_t source_count,
                        pool *scratch)
{
    const hlg_graph *graph = proof->graph;
    proof->links = TAKE(scratch, global_index, graph->local.rows);
    TRY(agree(graph->context));
    for (int64_t row = 0; row < graph->local.rows; row++)
        proof->links[row] = LINK_MISSING;
    for (int64_t i = 0; i < source_count; i++) {
        local_index source = sources[i];
        proof->links[source] = LINK_GROUNDED;
        if (proof->distances[source] != 0 || proof->parents[source] != graph_id(graph, source))
            refute(proof, source, "is a source, and should be its own parent at distance 0");
    }
    TRY(check_arcs(proof));
    for (int64_t row = 0; row < graph->local.rows; row++)
        if (proof->links[row] == LINK_MISSING && proof->distances[row] != INFINITY)
            refute(proof, row, "has no edge from its parent that accounts for that");
    return check_for_cycles(proof, scratch);
}

hlg_status sssp_verify(const hlg_graph *graph, const local_index *sources, int64_t source_count,
                       const double *distances, const int64_t *parents)
{
    certificate proof = {.graph = graph, .distances = distances, .parents = parents};
    pool scratch = pool_open(graph->context);
    hlg_status status = check(&proof, sources, source_count, &scratch);
    pool_close(&scratch);
    return status;
}
