/* sssp --roots: traversed edges per second (TEPS), by Graph500's rule. Each search starts from a
 * random vertex that has an edge, and its time includes finding the parents. Its rate is the number
 * of edges in its component divided by that time, and the result is the harmonic mean of the rates.
 * Parallel edges and self loops, which Graph500 counts, are not counted. */
#include <math.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/ranks.h"

typedef struct root_picker {
    int64_t count;
    int64_t *ids, *degrees;
    /* The vertex with the least key is the next root. The key is infinite for a vertex that has no
     * edge, or has already been a root. */
    double *keys;
    id_list chosen; /* The roots of all ranks so far. */
} root_picker;

/* A pseudo-random key that depends only on the id, so the roots are the same on any number of
 * ranks. The constants are SplitMix64's. */
static double random_key(int64_t id)
{
    uint64_t bits = ((uint64_t)id + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)(bits >> 11);
}

static double seconds_searched(const session *run)
{
    return fmax(hlg_context_measure(run->context, "seconds.solve"), 0) +
           fmax(hlg_context_measure(run->context, "seconds.parents"), 0);
}

static hlg_status time_root(session *run, hlg_sssp *solver, root_picker *picker, int64_t root,
                            double *seconds_per_edge)
{
    const double *distances;
    const int64_t *parents;
    double before = seconds_searched(run);
    TRY(hlg_sssp_solve(solver, &root, 1));
    TRY(hlg_sssp_parents(solver, &parents));
    double seconds = seconds_searched(run) - before;
    TRY(hlg_sssp_distances(solver, &distances));
    double arcs = 0;
    for (int64_t i = 0; i < picker->count; i++) {
        arcs += isfinite(distances[i]) ? (double)picker->degrees[i] : 0;
        picker->keys[i] = picker->ids[i] == root ? INFINITY : picker->keys[i];
    }
    arcs = ranks_sum(arcs);
    *seconds_per_edge += seconds / arcs * (hlg_graph_get(run->graph, HLG_GRAPH_DIRECTED) ? 1 : 2);
    return switched_on(run, "verify") ? record_verdict(run, hlg_sssp_verify(solver)) : HLG_OK;
}

static hlg_status time_all(session *run, hlg_sssp *solver, root_picker *picker)
{
    int64_t wanted = setting_count(run, "roots", 1);
    TRY(run->status);
    hlg_graph_local_ids(run->graph, picker->ids);
    hlg_graph_local_degrees(run->graph, picker->degrees);
    for (int64_t i = 0; i < picker->count; i++)
        picker->keys[i] = picker->degrees[i] > 0 ? random_key(picker->ids[i]) : INFINITY;

    id_list *roots = &picker->chosen;
    double seconds_per_edge = 0;
    for (; wanted > 0; wanted--) {
        double key;
        int64_t root;
        TRY(hlg_argmin(run->context, picker->count, picker->keys, picker->ids, &key, &root));
        if (!isfinite(key))
            break;
        TRY(time_root(run, solver, picker, root, &seconds_per_edge));
        add_id(roots, root);
    }
    TRY(report_vertices(run, run->result, "roots", roots->ids, roots->count));
    json_object_set_new(run->result, "traversed_edges_per_second",
                        json_number(round((double)roots->count / seconds_per_edge)));
    return HLG_OK;
}

hlg_status time_roots(session *run, hlg_sssp *solver)
{
    root_picker picker = {.count = hlg_graph_get(run->graph, HLG_GRAPH_LOCAL_VERTICES)};
    picker.ids = resize_array(NULL, (size_t)picker.count, sizeof *picker.ids);
    picker.degrees = resize_array(NULL, (size_t)picker.count, sizeof *picker.degrees);
    picker.keys = resize_array(NULL, (size_t)picker.count, sizeof *picker.keys);
    hlg_status status = time_all(run, solver, &picker);
    free(picker.ids);
    free(picker.degrees);
    free(picker.keys);
    free(picker.chosen.ids);
    return status;
}
