/* The CPU's passes that make up for the relaxations skipped at the horizon; see horizon.c. */
#include "sssp/cpu_passes.h"

#include "core/context.h"
#include "core/device.h"

enum { ROWS_PER_TASK = 4096 };

void cpu_mark_beyond(hlg_context *context, const beyond_problem *problem)
{
    const csr graph = problem->graph;
    int64_t arcs = 0;
    if (failed(context))
        return;
#pragma omp parallel for reduction(+ : arcs) num_threads(threads_for(context, graph.columns))
    for (int64_t first = 0; first < graph.columns; first += 32) {
        uint32_t word = 0;
        for (int64_t column = LESSER(first + 32, graph.columns) - 1; column >= first; column--)
            word = 2 * word + (problem->distances[column] >= problem->horizon);
        problem->beyond_bits[first / 32] = word;
        for (int64_t row = first; row < LESSER(first + 32, graph.rows); row++)
            arcs += (graph.offsets[row + 1] - graph.offsets[row]) * (word >> (row - first) & 1);
    }
    *problem->arcs += arcs;
}

/* Arcs of the rows beyond the horizon. They are read in passes, so that their cache misses
 * overlap. */
typedef struct pulled_arcs {
    int count;
    int64_t arcs[SLICE_ARCS];
    local_index rows[SLICE_ARCS];
} pulled_arcs;

static void pull_listed(const beyond_problem *problem, pulled_arcs *listed)
{
    const csr graph = problem->graph;
    double tentative[SLICE_ARCS];
    for (int i = 0; i < listed->count; i++)
        __builtin_prefetch(&problem->distances[graph.targets[listed->arcs[i]]]);
    for (int i = 0; i < listed->count; i++)
        tentative[i] =
            double_of(load_distance_bits(problem->distances, graph.targets[listed->arcs[i]])) +
            weight_at(graph.weights, listed->arcs[i]);
    for (int i = 0; i < listed->count; i++) {
        double *own = &problem->distances[listed->rows[i]];
        __atomic_store(own, &(double){LESSER(*own, tentative[i])}, __ATOMIC_RELAXED);
    }
    listed->count = 0;
}

static void pull_rows(const beyond_problem *problem, int64_t first, int64_t end)
{
    const csr graph = problem->graph;
    pulled_arcs listed = {0};
    for (; first < end; first += 32)
        for (uint32_t word = problem->beyond_bits[first / 32];
             word && first + __builtin_ctz(word) < end; word &= word - 1) {
            int64_t row = first + __builtin_ctz(word);
            int64_t arc = graph.offsets[row];
            __builtin_prefetch(graph.targets + arc);
            __builtin_prefetch((const char *)graph.weights.values +
                               (size_t)arc * weight_bytes(graph.weights.kind));
            for (; arc < graph.offsets[row + 1]; arc++) {
                listed.arcs[listed.count] = arc;
                listed.rows[listed.count++] = (local_index)row;
                if (listed.count == SLICE_ARCS)
                    pull_listed(problem, &listed);
            }
        }
    pull_listed(problem, &listed);
}

void cpu_pull_beyond(hlg_context *context, const beyond_problem *problem)
{
    int64_t rows = failed(context) ? 0 : problem->graph.rows;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for(context, rows))
    for (int64_t first = 0; first < rows; first += ROWS_PER_TASK)
        pull_rows(problem, first, LESSER(first + ROWS_PER_TASK, rows));
}

/* Each target is tested by its bit and not by its distance, because the bits fit the cache. */
static void push_along_arcs(const beyond_problem *problem, int64_t arc, int64_t end)
{
    const csr graph = problem->graph;
    for (int64_t row = row_of_arc(&graph, arc); arc < end; arc = graph.offsets[++row]) {
        int64_t stop = is_beyond(problem->beyond_bits, (local_index)row)
                           ? 0
                           : LESSER(graph.offsets[row + 1], end);
        for (; arc < stop; arc += 64) {
            uint64_t wanted = 0;
            for (int64_t at = LESSER(arc + 64, stop) - 1; at >= arc; at--)
                wanted = 2 * wanted + is_beyond(problem->beyond_bits, graph.targets[at]);
            for (; wanted; wanted &= wanted - 1) {
                int64_t at = arc + __builtin_ctzll(wanted);
                atomic_min(&problem->distances[graph.targets[at]],
                           bits_of(problem->distances[row] + weight_at(graph.weights, at)));
            }
        }
    }
}

void cpu_push_beyond(hlg_context *context, const beyond_problem *problem)
{
    int64_t arcs = failed(context) ? 0 : problem->graph.arcs;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for(context, arcs))
    for (int64_t arc = 0; arc < arcs; arc += ARCS_PER_TASK)
        push_along_arcs(problem, arc, LESSER(arc + ARCS_PER_TASK, arcs));
}
