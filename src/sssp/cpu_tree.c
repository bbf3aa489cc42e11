/* The CPU's passes over tight arcs, from which tree.c derives the parents. */
#include "sssp/cpu_passes.h"

#include <math.h>

#include "core/context.h"
#include "core/device.h"
#include "sssp/cpu_light.h"

ALWAYS_INLINE void claim(const tree_problem *tree, int64_t tail, local_index head, bool alone)
{
    int64_t id = id_of_column(tree, tail);
    if (alone)
        tree->parents[head] = LESSER(tree->parents[head], id);
    else
        atomic_min(&tree->parents[head], id);
    if (tree->hops)
        __atomic_store(&tree->hops[head], &(double){0}, __ATOMIC_RELAXED);
}

ALWAYS_INLINE void claim_along_all(weight_kind kind, const tree_problem *tree, int64_t arc,
                                   int64_t end, bool alone)
{
    const csr graph = tree->graph;
    const double *distances = tree->distances;
    for (int64_t row = row_of_arc(&graph, arc); arc < end; arc = graph.offsets[++row]) {
        double distance = distances[row];
        for (int64_t stop = distance == INFINITY ? 0 : LESSER(graph.offsets[row + 1], end);
             arc < stop; arc++) {
            double reached = distance + weight_as(kind, graph.weights.values, arc);
            if (reached == distances[graph.targets[arc]] && reached != distance)
                claim(tree, row, graph.targets[arc], alone);
        }
    }
}

/* Arcs that may be tight in spite of the horizon. They lie far apart in memory, so they are tested
 * a slice at a time, which lets their cache misses overlap. */
typedef struct candidate_arcs {
    const tree_problem *tree;
    bool alone;
    int count;
    int64_t arcs[SLICE_ARCS + MASK_ARCS];
    local_index rows[SLICE_ARCS + MASK_ARCS];
    /* The ends of those that prove to be tight. */
    local_index tails[SLICE_ARCS + MASK_ARCS], heads[SLICE_ARCS + MASK_ARCS];
} candidate_arcs;

ALWAYS_INLINE void claim_among(weight_kind kind, candidate_arcs *listed)
{
    const tree_problem tree = *listed->tree;
    for (int i = 0; i < listed->count; i++)
        __builtin_prefetch(&tree.distances[tree.graph.targets[listed->arcs[i]]]);
    local_index *tails = listed->tails;
    local_index *heads = listed->heads;
    int tight = 0;
    for (int i = 0; i < listed->count; i++) {
        local_index row = listed->rows[i];
        local_index target = tree.graph.targets[listed->arcs[i]];
        bool backwards = tree.distances[row] >= tree.horizon;
        local_index tail = tails[tight] = backwards ? target : row;
        local_index head = heads[tight] = backwards ? row : target;
        tight += leads_from_to(tree.distances[tail],
                               weight_as(kind, tree.graph.weights.values, listed->arcs[i]),
                               tree.distances[head]);
    }
    for (int i = 0; i < tight; i++)
        claim(&tree, tails[i], heads[i], listed->alone);
    listed->count = 0;
}

ALWAYS_INLINE void claim_within_horizon(weight_kind kind, const tree_problem *tree, int64_t arc,
                                        int64_t end, bool alone)
{
    const csr graph = tree->graph;
    candidate_arcs listed = {.tree = tree, .alone = alone};
    for (int64_t row = row_of_arc(&graph, arc); arc < end; arc = graph.offsets[++row]) {
        double distance = tree->distances[row];
        double most = distance < tree->horizon ? tree->horizon - distance : INFINITY;
        for (int64_t stop = distance == INFINITY ? 0 : LESSER(graph.offsets[row + 1], end);
             arc < stop; arc += MASK_ARCS) {
            for (uint32_t light = light_arc_mask(kind, &graph, arc, stop, most); light;
                 light &= light - 1) {
                listed.arcs[listed.count] = arc + __builtin_ctz(light);
                __builtin_prefetch(&graph.targets[listed.arcs[listed.count]]);
                listed.rows[listed.count++] = (local_index)row;
            }
            if (listed.count >= SLICE_ARCS)
                claim_among(kind, &listed);
        }
    }
    claim_among(kind, &listed);
}

void cpu_claim_parents(hlg_context *context, const tree_problem *tree)
{
    int64_t arcs = failed(context) ? 0 : tree->graph.arcs;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for(context, arcs))
    for (int64_t arc = 0; arc < arcs; arc += ARCS_PER_TASK) {
        int64_t end = LESSER(arc + ARCS_PER_TASK, arcs);
        weight_kind kind = tree->graph.weights.kind;
        if (tree->horizon < INFINITY)
            FOR_WEIGHT_KIND(kind, claim_within_horizon, tree, arc, end, context->threads == 1);
        else
            FOR_WEIGHT_KIND(kind, claim_along_all, tree, arc, end, context->threads == 1);
    }
}
