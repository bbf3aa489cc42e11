/* Queries on a finished search: distances, parents, totals and the nearest target. */
#include "sssp/private.h"

#include <math.h>

#include "comm/argmin.h"
#include "comm/collective.h"
#include "comm/public_call.h"
#include "core/number.h"
#include "io/result/vertex_table.h"
#include "sssp/answer_math.h"

hlg_status hlg_sssp_distances(hlg_sssp *sssp, const double **distances)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, distances != NULL);
    TRY(sssp_require_solved(sssp));
    TRY(sssp_need_distances(sssp));
    *distances = sssp->distances;
    return HLG_OK;
}

static hlg_status gather_distances(hlg_sssp *sssp, const int64_t *ids, int64_t count,
                                   double *distances, pool *scratch)
{
    hlg_context *context = sssp->context;
    sssp_engine *engine = sssp->engine;
    int64_t owned;
    local_index *rows = graph_find_all(sssp->graph, scratch, ids, count, &owned);
    const double *found = engine_read_words(
        engine, engine->search.problem.distances,
        (row_set){staging_upload(&engine->memory, &engine->indices, rows, owned, sizeof *rows),
                  owned},
        TAKE(scratch, double, owned));
    TRY(agree(context));
    for (int64_t i = 0, next = 0; i < count; i++)
        distances[i] =
            next < owned && graph_id(sssp->graph, rows[next]) == ids[i] ? found[next++] : INFINITY;
    minima_over_ranks(context, distances, count);
    return HLG_OK;
}

hlg_status sssp_distances_of(hlg_sssp *sssp, const int64_t *ids, int64_t count, double *distances)
{
    TRY(sssp_require_solved(sssp));
    TRY(graph_require_ids(sssp->graph, ids, count, "id"));
    pool scratch = pool_open(sssp->context);
    hlg_status status = gather_distances(sssp, ids, count, distances, &scratch);
    pool_close(&scratch);
    return status;
}

hlg_status hlg_sssp_distances_of(hlg_sssp *sssp, const int64_t *ids, int64_t count,
                                 double *distances)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, is_array(ids, count) && is_array(distances, count));
    return sssp_distances_of(sssp, ids, count, distances);
}

hlg_status hlg_sssp_parents(hlg_sssp *sssp, const int64_t **parents)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, parents != NULL);
    TRY(sssp_require_solved(sssp));
    TRY(sssp_need_parents(sssp));
    *parents = sssp->parents;
    return HLG_OK;
}

/* Collective. Adds in fixed point, scaled so that `maximum` is just under 2^64. The sum is then
 * exact for whole numbers, and has the same bits however the vertices are distributed. */
static double sum_of_finite(const hlg_sssp *sssp, double maximum)
{
    enum { LIMBS = 4, LIMB_BITS = 32 };
    int exponent;
    frexp(maximum, &exponent);
    int shift = LESSER(64 - exponent, 1000);
    row_set touched = touched_rows(sssp->engine);
    answer_job job = {.tree.distances = sssp->engine->search.problem.distances,
                      .rows = touched.rows,
                      .scale = ldexp(1, shift)};
    tally halves = run_sum_distances(sssp->context, over_items(touched.count), &job);
    __uint128_t sum = ((__uint128_t)(uint64_t)halves.sums[1] << 32) + (uint64_t)halves.sums[0];

    __uint128_t total = 0;
    for (int limb = 0; limb < LIMBS; limb++)
        total += (__uint128_t)sum_over_ranks(sssp->context, (uint32_t)(sum >> (limb * LIMB_BITS)))
                 << (limb * LIMB_BITS);
    return ldexp((double)total, -shift);
}

void sssp_warn_of_rounding(const hlg_graph *graph, double largest_distance)
{
    if (largest_distance > LARGEST_EXACT_INTEGER && !graph->weight_profile.fractional)
        notify(graph->context, HLG_EVENT_WARNING, "distances above 2^53 are rounded to 53 bits");
}

hlg_status hlg_sssp_summarize(hlg_sssp *sssp, int64_t *reached, double *sum, double *maximum)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, reached && sum && maximum);
    TRY(sssp_require_solved(sssp));
    row_set touched = touched_rows(sssp->engine);
    answer_job job = {.tree.distances = sssp->engine->search.problem.distances,
                      .rows = touched.rows};
    tally own = run_count_reached(sssp->context, over_items(touched.count), &job);
    *reached = sum_over_ranks(sssp->context, own.sums[0]);
    *maximum = double_of(max_over_ranks(sssp->context, GREATER(-own.minima[0], 0)));
    *sum = sum_of_finite(sssp, *maximum);
    TRY(agree(sssp->context));
    sssp_warn_of_rounding(sssp->graph, *maximum);
    return HLG_OK;
}

static hlg_status find_nearest(hlg_sssp *sssp, const int64_t *targets, int64_t count, pool *scratch,
                               int64_t *target, double *distance)
{
    hlg_context *context = sssp->context;
    int64_t owned;
    local_index *vertices = graph_find_all(sssp->graph, scratch, targets, count, &owned);
    int64_t *ids = TAKE(scratch, int64_t, owned);
    for (int64_t i = 0; ids && i < owned; i++)
        ids[i] = graph_id(sssp->graph, vertices[i]);
    double *distances = TAKE_DEVICE(scratch, double, owned);
    context->device->gather(context, distances, sssp->engine->search.problem.distances,
                            pool_to_device(scratch, vertices, owned, sizeof *vertices), owned);
    return argmin(context, distances, pool_to_device(scratch, ids, owned, sizeof *ids), owned,
                  distance, target);
}

hlg_status hlg_sssp_nearest(hlg_sssp *sssp, const int64_t *targets, int64_t count, int64_t *target,
                            double *distance)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, is_array(targets, count) && target && distance);
    TRY(sssp_require_solved(sssp));
    if (count < 1)
        return fail(sssp->context, HLG_BAD_INPUT, "the nearest of no targets was asked for");
    TRY(graph_require_ids(sssp->graph, targets, count, "target"));
    pool scratch = pool_open(sssp->context);
    hlg_status status = find_nearest(sssp, targets, count, &scratch, target, distance);
    pool_close(&scratch);
    return status;
}

static hlg_status check_answer(hlg_sssp *sssp)
{
    sssp_engine *engine = sssp->engine;
    path_certificate proof = {.distances = engine->search.problem.distances,
                              .parents = sssp->device_parents,
                              .hops = sssp->hops,
                              .sources = sssp->sources.rows,
                              .source_count = sssp->sources.count,
                              .cutoff = sssp->cutoff,
                              .targets = sssp->targets.rows,
                              .target_count = sssp->targets.count};
    TRY(sssp_verify(sssp->graph, &engine->search.problem.graph, &engine->link, proof));
    return sssp->origins
               ? sssp_verify_origins(sssp->graph, sssp->distances, sssp->parents, sssp->origins)
               : HLG_OK;
}

hlg_status hlg_sssp_verify(hlg_sssp *sssp)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, true);
    TRY(sssp_require_solved(sssp));
    TRY(sssp->writes_origins ? sssp_need_origins(sssp) : sssp_derive_parents(sssp));
    phase outer = enter_phase(sssp->context, PHASE_VERIFY);
    hlg_status status = check_answer(sssp);
    enter_phase(sssp->context, outer);
    return status;
}

hlg_status hlg_sssp_write(hlg_sssp *sssp, const char *path)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, path != NULL);
    TRY(sssp_require_solved(sssp));
    TRY(sssp_need_distances(sssp));
    TRY(sssp->writes_origins ? sssp_need_origins(sssp) : sssp_need_parents(sssp));
    const vertex_column columns[] = {
        {"distance", COLUMN_REAL, sssp->distances},
        {"parent", COLUMN_VERTEX_IF_FINITE, sssp->parents},
        {"origin", COLUMN_VERTEX_IF_FINITE, sssp->origins},
    };
    return write_vertex_table(sssp->graph, path, columns, sssp->writes_origins ? 3 : 2);
}
