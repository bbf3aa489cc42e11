/* A local search for large cliques in the densest core, after Pullan and Hoos (2006). It runs on
 * the host between the time slices of the exact search. A good clique found early prunes much of
 * the exact search, and is the answer of a run that is stopped.
 *
 * A hill climb adds vertices that are joined to the whole clique, and swaps in vertices that are
 * joined to all members but one, until it is stuck. Climbs run in phases. In one phase of three, a
 * climb forces a random vertex into the last clique and chooses at random. In the other two it
 * starts from one random vertex and avoids the vertices that earlier climbs often ended with, which
 * finds cliques hidden among vertices of low degree. */
#include "clique/local_search.h"

#include <math.h>

#include "comm/collective.h"
#include "comm/transport.h"
#include "core/random.h"
#include "core/sort.h"
#include "core/vectors.h"

enum {
    CORE_VERTICES = 2048, /* A byte for each pair is 4 MiB. */
    CLIMBS_PER_PHASE = 64,
    /* A vertex's score is its penalty, plus MISSING for each member of the clique that it is not
     * joined to. A score of BARRED or more means that the vertex cannot be chosen. */
    MISSING = 1 << 10,
    BARRED = 2 * MISSING,
};

typedef struct local_search {
    int count;
    int64_t *ids;
    uint8_t *non_adjacent; /* [count x count] 1 where there is no edge. */
    int16_t *missing;      /* [count] how many members each vertex is not joined to. */
    int16_t *penalties;    /* [count] raised each time a climb ends with the vertex. */
    int16_t *barred; /* [count] BARRED for members, and for those swapped out in this climb. */
    int16_t *scores; /* [count] */
    int *members;    /* [size] the clique at hand. */
    int size;
    int64_t climbs, delay; /* Penalties fall once in `delay` climbs. */
    uint64_t draws;
    double seconds;
} local_search;

/* Collective. Builds the same adjacency matrix of the densest core on every rank. Each rank
 * contributes the last of its roots in degeneracy order. */
static hlg_status gather_core(clique_search *search, local_search *heuristic, pool *scratch)
{
    hlg_context *context = search->context;
    const hlg_graph *graph = search->solver->graph;
    const orientation *oriented = &search->solver->oriented;
    int64_t per_rank =
        graph->vertices <= CORE_VERTICES ? CORE_VERTICES : CORE_VERTICES / context->ranks;
    int64_t given = LESSER(graph->local.rows, per_rank);
    const root_shape *shapes = oriented->roots + graph->local.rows - given;
    list own = {0};
    local_index *roots = TAKE(scratch, local_index, given);
    int64_t *starts = TAKE_ZEROED(scratch, int64_t, given + 1);
    key_value *listed = starts ? EXTEND(scratch, &own, key_value, given) : NULL;
    for (int64_t i = 0; listed && i < given; i++) {
        roots[i] = shapes[i].vertex;
        starts[i + 1] = starts[i] + shapes[i].later + 1;
        listed[i] = (key_value){graph->layout.first + roots[i], graph_id(graph, roots[i])};
    }
    int64_t total = listed ? starts[given] : 0;
    global_index *rows = TAKE_DEVICE(scratch, global_index, total);
    list_root_vertices(oriented, roots, starts, given, rows);
    rows = pool_to_host(scratch, rows, total, sizeof *rows);
    int64_t count = 0;
    key_value *core = gather_everywhere(scratch, &own, sizeof *core, &count);
    key_value *spare = TAKE(scratch, key_value, count);
    heuristic->count = (int)count;
    heuristic->ids = TAKE(&search->memory, int64_t, count);
    heuristic->non_adjacent = TAKE(&search->memory, uint8_t, count * count);
    TRY(agree(context));
    sort_by_key(core, spare, count);
    memset(heuristic->non_adjacent, 1, (size_t)(count * count));
    for (int64_t i = 0; i < count; i++)
        heuristic->ids[i] = core[i].value;
    for (int64_t i = 0; i < given; i++) {
        int64_t near = count_below(core, count, graph->layout.first + roots[i]);
        int64_t far = 0;
        for (int64_t at = starts[i]; at < starts[i] + shapes[i].later; at++) {
            while (far < count - 1 && core[far].key < rows[at])
                far++;
            if (core[far].key == rows[at])
                heuristic->non_adjacent[near * count + far] =
                    heuristic->non_adjacent[far * count + near] = 0;
        }
    }
    all_reduce(context, heuristic->non_adjacent, count * count, AS_BYTE, REDUCE_AND);
    return HLG_OK;
}

/* Collective. If some rank lacks the memory, the core stays empty and no climbs are made. */
static hlg_status open_heuristic(clique_search *search)
{
    hlg_context *context = search->context;
    local_search *heuristic = search->heuristic = TAKE_ZEROED(&search->memory, local_search, 1);
    size_t row_bytes =
        sizeof(global_index) * CORE_VERTICES * (size_t)(search->solver->oriented.longest_row + 1);
    int64_t has_memory =
        host_memory_left(context) > (size_t)16 * CORE_VERTICES * CORE_VERTICES + row_bytes &&
        device_memory_left(context) > 2 * row_bytes;
    TRY(agree_on_minima(context, &has_memory, 1));
    if (!has_memory)
        return HLG_OK;
    pool scratch = pool_open(context);
    gather_core(search, heuristic, &scratch);
    pool_close(&scratch);
    heuristic->missing = TAKE_ZEROED(&search->memory, int16_t, heuristic->count);
    heuristic->penalties = TAKE_ZEROED(&search->memory, int16_t, heuristic->count);
    heuristic->barred = TAKE_ZEROED(&search->memory, int16_t, heuristic->count);
    heuristic->scores = TAKE(&search->memory, int16_t, heuristic->count);
    heuristic->members = TAKE(&search->memory, int, heuristic->count);
    heuristic->delay = 2;
    heuristic->draws = mix((uint64_t)context->rank + 1);
    return agree(context);
}

ALWAYS_INLINE int draw_vertex(local_search *heuristic)
{
    return (int)(mix(heuristic->draws++) % (uint64_t)heuristic->count);
}

/* Updates `missing` for a vertex that joins the clique (sign 1) or leaves it (sign -1). */
ALWAYS_INLINE void count_member(local_search *heuristic, int vertex, int16_t sign)
{
    const uint8_t *restrict non_adjacent =
        heuristic->non_adjacent + (int64_t)vertex * heuristic->count;
    int16_t *restrict missing = heuristic->missing;
    for (int v = 0, count = heuristic->count; v < count; v++)
        missing[v] = (int16_t)(missing[v] + sign * non_adjacent[v]);
}

/* Adds a vertex to the clique, and removes the members that are not joined to it. */
ALWAYS_INLINE void force_in(local_search *heuristic, int vertex)
{
    for (int i = 0; heuristic->missing[vertex] > 0;) {
        if (heuristic->non_adjacent[(int64_t)vertex * heuristic->count + heuristic->members[i]]) {
            count_member(heuristic, heuristic->members[i], -1);
            heuristic->members[i] = heuristic->members[--heuristic->size];
        } else {
            i++;
        }
    }
    count_member(heuristic, vertex, 1);
    heuristic->members[heuristic->size++] = vertex;
    heuristic->barred[vertex] = BARRED;
}

/* Returns a vertex of least score that can be added or swapped in, or -1 if there is none. */
ALWAYS_INLINE int choose_vertex(local_search *heuristic, int16_t heed_penalties)
{
    const int16_t *restrict missing = heuristic->missing;
    const int16_t *restrict penalties = heuristic->penalties;
    const int16_t *restrict barred = heuristic->barred;
    int16_t *restrict scores = heuristic->scores;
    int count = heuristic->count;
    int16_t least = BARRED;
    for (int v = 0; v < count; v++) {
        scores[v] = (int16_t)(LESSER(missing[v], (int16_t)2) * MISSING +
                              heed_penalties * penalties[v] + barred[v]);
        least = LESSER(least, scores[v]);
    }
    if (least == BARRED)
        return -1;
    /* Ties go to the vertex whose number is least after an XOR with a random mask,
     * which vectorises. */
    uint16_t tie_mask = (uint16_t)(mix(heuristic->draws++) % CORE_VERTICES);
    uint16_t first = UINT16_MAX;
    for (uint16_t v = 0; v < (uint16_t)count; v++)
        first = LESSER(first, (uint16_t)((v ^ tie_mask) | -(scores[v] != least)));
    return first ^ tie_mask;
}

/* Raises the penalties of the clique's members, and lowers all penalties once in `delay` climbs.
 * The delay is steered so that about three quarters of the vertices have a penalty. */
static void penalise_clique(local_search *heuristic)
{
    for (int i = 0; i < heuristic->size; i++)
        if (heuristic->penalties[heuristic->members[i]] < MISSING - 1)
            heuristic->penalties[heuristic->members[i]]++;
    if (heuristic->climbs % heuristic->delay != 0)
        return;
    int penalised = 0;
    for (int v = 0; v < heuristic->count; v++) {
        heuristic->penalties[v] = (int16_t)GREATER(heuristic->penalties[v] - 1, 0);
        penalised += heuristic->penalties[v] > 0;
    }
    heuristic->delay =
        GREATER(heuristic->delay + (4 * penalised < 3 * heuristic->count ? 1 : -1), 1);
}

/* One hill climb. After its first vertex the clique never shrinks. The climb ends when no vertex
 * can be chosen, or after as many swaps in a row as the clique has members. */
ALWAYS_INLINE void climb(local_search *heuristic)
{
    bool penalising = heuristic->climbs++ / CLIMBS_PER_PHASE % 3 != 0;
    size_t bytes = (size_t)heuristic->count * sizeof(int16_t);
    if (penalising) {
        heuristic->size = 0;
        memset(heuristic->missing, 0, bytes);
    }
    force_in(heuristic, draw_vertex(heuristic));
    memset(heuristic->barred, 0, bytes);
    for (int i = 0; i < heuristic->size; i++)
        heuristic->barred[heuristic->members[i]] = BARRED;
    for (int swaps = 0, vertex;
         swaps < heuristic->size && (vertex = choose_vertex(heuristic, penalising)) >= 0;) {
        swaps = heuristic->missing[vertex] > 0 ? swaps + 1 : 0;
        force_in(heuristic, vertex);
    }
    if (penalising)
        penalise_clique(heuristic);
}

WITH_VECTORS static void climb_with_vectors(local_search *heuristic)
{
    climb(heuristic);
}

static void keep_if_better(clique_search *search)
{
    const local_search *heuristic = search->heuristic;
    clique_answer *answer = &search->solver->answer;
    if (heuristic->size <= answer->best.count)
        return;
    answer->best.count = 0;
    int64_t *ids = EXTEND(&answer->memory, &answer->best, int64_t, heuristic->size);
    for (int i = 0; ids && i < heuristic->size; i++)
        ids[i] = heuristic->ids[heuristic->members[i]];
    search->best = GREATER(search->best, heuristic->size);
}

/* The total time that the local search may have used: a millisecond, plus a tenth of the first five
 * seconds, plus a hundredth of all the time elapsed. */
static double seconds_allowed(double elapsed)
{
    return 0.001 + fmin(elapsed, 5) / 10 + elapsed / 100;
}

hlg_status local_search_step(clique_search *search)
{
    const hlg_clique *solver = search->solver;
    if (solver->mode != CLIQUE_MAXIMUM || solver->graph->implicit)
        return HLG_OK;
    if (!search->heuristic) {
        int64_t easy = solver->answer.nodes < search->context->tuning.hard_nodes;
        TRY(agree_on_minima(search->context, &easy, 1));
        if (easy)
            return HLG_OK;
        TRY(open_heuristic(search));
    }
    local_search *heuristic = search->heuristic;
    double start = clock_seconds();
    double until = start + seconds_allowed(start - search->started) - heuristic->seconds;
    while (heuristic->count > 0 && clock_seconds() < until && !failed(search->context)) {
        if (HAS_VECTORS())
            climb_with_vectors(heuristic);
        else
            climb(heuristic);
        keep_if_better(search);
    }
    heuristic->seconds += clock_seconds() - start;
    return HLG_OK;
}
