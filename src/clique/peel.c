/* Distributed core peeling, a parallel form of the smallest-last order of Matula and Beck
 * (1983). In each round, all vertices whose remaining degree is at most the current level are
 * removed together, and their neighbours' degrees fall. When no vertex qualifies, the level is
 * raised. So a vertex has at most `level` neighbours in its own round or later ones, which
 * bounds its row in the orientation. */
#include "clique/orientation.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"

enum {
    /* A level that peels layer after layer, as on a grid, is raised after so many rounds. Rows grow
     * a little, and the number of collective steps stays small. */
    ROUNDS_PER_LEVEL = 32,
    LEVEL_GROWTH = 16, /* A new level is higher by 1 + level / this. */
    /* Where the least degree is at least 1 / this of the number of vertices left, the search is
     * hard and sensitive to the order, so vertices are removed one at a time. Scanning the
     * remaining vertices for each then costs no more than reading their edges. */
    DENSE_FRACTION = 16,
    STILL_THERE = -1,
};

typedef struct peeling {
    const hlg_graph *graph;
    int64_t *rounds;
    local_index *degrees; /* [rows] counting only the neighbours that have not been removed. */
    int64_t level;

    local_index *remaining; /* Compacted at each new level, so it may list removed vertices. */
    int64_t remaining_count;
    local_index *leaving; /* A queue: this round's vertices, then those that fall to the level. */
    int64_t leaving_count;
    record_exchange exchange;
} peeling;

static void lose_neighbour(peeling *peel, local_index vertex)
{
    if (--peel->degrees[vertex] == peel->level && peel->rounds[vertex] == STILL_THERE)
        peel->leaving[peel->leaving_count++] = vertex;
}

/* Handles the records from other ranks. Each is an owned vertex that has lost a neighbour there. */
static void lose_neighbours(void *user, void *records, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        lose_neighbour(user, ((const local_index *)records)[i]);
}

/* Collective. Removes the queued vertices, and leaves in the queue those that fall to the level. */
static hlg_status peel_round(peeling *peel, int64_t round)
{
    const hlg_graph *graph = peel->graph;
    const csr *local = &graph->local;
    int64_t count = peel->leaving_count;
    for (int64_t i = 0; i < count; i++)
        peel->rounds[peel->leaving[i]] = round;
    for (int64_t i = 0; i < count; i++) {
        local_index vertex = peel->leaving[i];
        for (int64_t arc = local->offsets[vertex]; arc < local->offsets[vertex + 1]; arc++) {
            int64_t ghost = local->targets[arc] - local->rows;
            if (ghost < 0) {
                lose_neighbour(peel, local->targets[arc]);
                continue;
            }
            int owner =
                range_holding(graph->layout.halo.ghost_starts, graph->context->ranks, ghost);
            *(local_index *)record_exchange_post(&peel->exchange, owner) =
                graph->layout.halo.ghost_origin[ghost];
        }
    }
    TRY(record_exchange_drain(&peel->exchange));
    peel->leaving_count -= count;
    memmove(peel->leaving, peel->leaving + count,
            (size_t)peel->leaving_count * sizeof(local_index));
    return HLG_OK;
}

/* Collective. Chooses the next level, and queues the vertices whose degree is at most that. `left`
 * is the number of vertices that remain on all ranks. In a dense remainder, only the vertex of
 * least degree and then smallest id is queued. */
static void start_level(peeling *peel, int64_t left)
{
    const hlg_graph *graph = peel->graph;
    int64_t kept = 0;
    int64_t least = INT64_MAX;
    for (int64_t i = 0; i < peel->remaining_count; i++) {
        local_index vertex = peel->remaining[i];
        if (peel->rounds[vertex] == STILL_THERE) {
            peel->remaining[kept++] = vertex;
            least = LESSER(least, (int64_t)peel->degrees[vertex]);
        }
    }
    peel->remaining_count = kept;
    least = min_over_ranks(graph->context, least);
    bool dense = least * DENSE_FRACTION >= left && least < left - 1;
    peel->level = dense ? least : GREATER(least, peel->level + 1 + peel->level / LEVEL_GROWTH);

    int64_t smallest_id = INT64_MAX;
    peel->leaving_count = 0;
    for (int64_t i = 0; i < kept; i++) {
        local_index vertex = peel->remaining[i];
        if (peel->degrees[vertex] > peel->level || (dense && graph_id(graph, vertex) > smallest_id))
            continue;
        smallest_id = graph_id(graph, vertex);
        peel->leaving_count = dense ? 0 : peel->leaving_count;
        peel->leaving[peel->leaving_count++] = vertex;
    }
    if (dense) {
        peel->leaving_count *= min_over_ranks(graph->context, smallest_id) == smallest_id;
        peel->level = -1; /* No degree falls to this, so the next round starts a new level. */
    }
}

static hlg_status peel_all(peeling *peel)
{
    hlg_context *context = peel->graph->context;
    int64_t left = peel->graph->vertices;
    int64_t level_start = 0;
    for (int64_t round = 0; left > 0; round++) {
        int64_t leaving = sum_over_ranks(context, peel->leaving_count);
        if (leaving == 0 || round - level_start >= ROUNDS_PER_LEVEL) {
            start_level(peel, left);
            leaving = sum_over_ranks(context, peel->leaving_count);
            level_start = round;
        }
        TRY(peel_round(peel, round));
        left -= leaving;
        show_progress(context, "peeling cores: %" PRId64 " vertices left", left);
    }
    return HLG_OK;
}

hlg_status peel_cores(const hlg_graph *graph, int64_t *rounds)
{
    hlg_context *context = graph->context;
    const csr *local = &graph->local;
    pool scratch = pool_open(context);
    peeling peel = {.graph = graph, .rounds = rounds, .level = -1, .remaining_count = local->rows};
    peel.degrees = TAKE(&scratch, local_index, local->rows);
    peel.remaining = TAKE(&scratch, local_index, local->rows);
    peel.leaving = TAKE(&scratch, local_index, local->rows);
    if (record_exchange_open(context, &peel.exchange, sizeof(local_index), lose_neighbours,
                             &peel) == HLG_OK) {
        for (local_index vertex = 0; vertex < local->rows; vertex++) {
            rounds[vertex] = STILL_THERE;
            peel.degrees[vertex] =
                (local_index)(local->offsets[vertex + 1] - local->offsets[vertex]);
            peel.remaining[vertex] = vertex;
        }
        peel_all(&peel);
        record_exchange_close(&peel.exchange);
    }
    pool_close(&scratch);
    return context->status;
}
