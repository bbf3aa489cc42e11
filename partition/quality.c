#include "partition/quality.h"

#include "comm/collective.h"
#include "comm/public_call.h"
#include "comm/record_exchange.h"
#include "core/intern.h"
#include "partition/mesh_graph.h"

typedef struct quality_count {
    const hlg_graph *graph;
    int parts;
    int64_t *starts;        /* [parts + 1] */
    int64_t *arcs, *ghosts; /* [parts] */
    int *last_counted;      /* [columns] 1 + the last part that counted the vertex as a ghost. */
    intern_table shared; /* The ghosts of parts that span ranks, as owned vertex x parts + part. */
    int64_t cut_arcs;
} quality_count;

static void count_shared_ghosts(void *user, void *records, int64_t count)
{
    quality_count *job = user;
    for (const int64_t *key = records; count-- > 0; key++) {
        int64_t known = job->shared.count;
        job->ghosts[*key % job->parts] += intern(&job->shared, *key) == known;
    }
}

/* Several ranks may find the same ghost of a part that spans them, so such a ghost is sent to its
 * owner, which counts it once. */
static void measure_part(quality_count *job, int part, record_exchange *exchange)
{
    const hlg_graph *graph = job->graph;
    const csr *local = &graph->local;
    const int64_t *range = job->starts + part;
    int64_t begin = LESSER(GREATER(range[0] - graph->layout.first, 0), local->rows);
    int64_t end = LESSER(GREATER(range[1] - graph->layout.first, 0), local->rows);
    job->arcs[part] = local->offsets[end] - local->offsets[begin];
    for (int64_t arc = local->offsets[begin]; arc < local->offsets[end]; arc++) {
        global_index neighbour = graph_head(graph, arc);
        if (neighbour >= range[0] && neighbour < range[1])
            continue;
        job->cut_arcs++;
        if (job->last_counted[local->targets[arc]] == part + 1)
            continue;
        job->last_counted[local->targets[arc]] = part + 1;
        int owner = layout_owner(&graph->layout, neighbour);
        if (end - begin == range[1] - range[0])
            job->ghosts[part]++;
        else
            *(int64_t *)record_exchange_post(exchange, owner) =
                (neighbour - graph->layout.starts[owner]) * job->parts + part;
    }
}

static hlg_status measure_parts(const hlg_graph *graph, int parts, pool *scratch,
                                part_quality *quality)
{
    hlg_context *context = graph->context;
    quality_count job = {.graph = graph, .parts = parts, .shared = intern_open(scratch)};
    job.starts = TAKE(scratch, int64_t, parts + 1);
    job.arcs = TAKE(scratch, int64_t, parts);
    job.ghosts = TAKE_ZEROED(scratch, int64_t, parts);
    job.last_counted = TAKE_ZEROED(scratch, int, graph->local.columns);
    TRY(agree(context));
    if (!starts_from_parts(graph->layout.parts, parts, job.starts))
        balanced_starts(context, graph->local.rows, graph->local.offsets, &cpu_device, parts,
                        job.starts);
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(int64_t), count_shared_ghosts, &job));
    for (int part = 0; part < parts; part++)
        measure_part(&job, part, &exchange);
    TRY(record_exchange_close(&exchange));
    sums_over_ranks(context, job.arcs, parts);
    sums_over_ranks(context, job.ghosts, parts);

    int arcs_per_edge = graph->directed ? 1 : 2;
    double mean = (double)(graph->vertices + arcs_per_edge * graph->edges) / parts;
    *quality = (part_quality){.edge_cut = sum_over_ranks(context, job.cut_arcs) / arcs_per_edge};
    for (int part = 0; part < parts; part++) {
        int64_t rows = job.starts[part + 1] - job.starts[part];
        quality->imbalance = GREATER(quality->imbalance, (double)(rows + job.arcs[part]) / mean);
        quality->most_rows = GREATER(quality->most_rows, rows);
        quality->most_arcs = GREATER(quality->most_arcs, job.arcs[part]);
        quality->most_ghosts = GREATER(quality->most_ghosts, job.ghosts[part]);
    }
    return HLG_OK;
}

hlg_status partition_measure(const hlg_graph *graph, int ranks, part_quality *quality)
{
    TRY(graph_need_halo(graph));
    TRY(graph_need_host_rows(graph));
    pool scratch = pool_open(graph->context);
    hlg_status status = measure_parts(graph, ranks, &scratch, quality);
    pool_close(&scratch);
    return status;
}

hlg_status hlg_graph_quality(const hlg_graph *graph, int64_t *edge_cut, double *imbalance,
                             int64_t *max_halo)
{
    BEGIN_CALL_ON(graph, graph->layout, edge_cut && imbalance && max_halo);
    hlg_context *context = graph->context;
    part_quality quality;
    TRY(graph_require_edges(graph));
    TRY(partition_measure(
        graph, graph->layout.parts.count > 0 ? graph->layout.parts.count : context->ranks,
        &quality));
    *edge_cut = quality.edge_cut;
    *imbalance = quality.imbalance;
    *max_halo = quality.most_ghosts;
    return HLG_OK;
}

hlg_status hlg_mesh_quality(const hlg_mesh *mesh, int64_t *edge_cut, double *imbalance,
                            int64_t *max_halo)
{
    BEGIN_CALL_ON(mesh, mesh->layout, edge_cut && imbalance && max_halo);
    hlg_graph *graph;
    TRY(mesh_to_graph(mesh, &graph));
    hlg_status status = hlg_graph_quality(graph, edge_cut, imbalance, max_halo);
    hlg_graph_destroy(graph);
    return status;
}
