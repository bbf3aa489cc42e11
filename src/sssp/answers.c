/* Queries on a finished search: distances, parents, totals, the nearest target and single paths. */
#include "sssp/private.h"

#include <math.h>

#include "comm/argmin.h"
#include "comm/collective.h"
#include "comm/public_call.h"
#include "core/number.h"
#include "io/result/vertex_table.h"
#include "sssp/answer_math.h"

/* The most steps of a path that one rank walks before it broadcasts them. */
enum { STRETCH_STEPS = 4096 };

hlg_status hlg_sssp_distances(hlg_sssp *sssp, const double **distances)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, distances != NULL);
    TRY(sssp_require_solved(sssp));
    TRY(sssp_need_distances(sssp));
    *distances = sssp->distances;
    return HLG_OK;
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
    answer_job job = {.tree.distances = sssp->engine->search.problem.distances,
                      .scale = ldexp(1, shift)};
    tally halves = run_sum_distances(sssp->context, over_items(sssp->graph->local.rows), &job);
    __uint128_t sum = ((__uint128_t)(uint64_t)halves.sums[1] << 32) + (uint64_t)halves.sums[0];

    __uint128_t total = 0;
    for (int limb = 0; limb < LIMBS; limb++)
        total += (__uint128_t)sum_over_ranks(sssp->context, (uint32_t)(sum >> (limb * LIMB_BITS)))
                 << (limb * LIMB_BITS);
    return ldexp((double)total, -shift);
}

hlg_status hlg_sssp_summarize(hlg_sssp *sssp, int64_t *reached, double *sum, double *maximum)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, reached && sum && maximum);
    TRY(sssp_require_solved(sssp));
    answer_job job = {.tree.distances = sssp->engine->search.problem.distances};
    tally own = run_count_reached(sssp->context, over_items(sssp->graph->local.rows), &job);
    *reached = sum_over_ranks(sssp->context, own.sums[0]);
    *maximum = double_of(max_over_ranks(sssp->context, GREATER(-own.minima[0], 0)));
    *sum = sum_of_finite(sssp, *maximum);
    TRY(agree(sssp->context));
    if (*maximum > LARGEST_EXACT_INTEGER && !sssp->graph->weight_profile.fractional)
        notify(sssp->context, HLG_EVENT_WARNING, "distances above 2^53 are rounded to 53 bits");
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

typedef enum walk_state { WALK_UNREACHED, WALK_AT_SOURCE, WALK_GOES_ON } walk_state;

/* Follows parents from an owned vertex until they leave this rank, and lists them. */
static walk_state walk_stretch(hlg_sssp *sssp, local_index vertex, int64_t *stretch, int64_t *steps)
{
    if (sssp->distances[vertex] == INFINITY)
        return WALK_UNREACHED;
    while (vertex != NO_LOCAL_INDEX && *steps < STRETCH_STEPS) {
        int64_t parent = sssp->parents[vertex];
        if (parent == graph_id(sssp->graph, vertex))
            return WALK_AT_SOURCE;
        stretch[(*steps)++] = parent;
        vertex = graph_find(sssp->graph, parent);
    }
    return WALK_GOES_ON;
}

/* Collective. Lists the path from the target backwards. The rank that owns its last vertex so far
 * walks on, and broadcasts the steps. */
static hlg_status walk_to_source(hlg_sssp *sssp, int64_t target)
{
    enum { WALKER, STEPS, STATE, WORDS };
    hlg_context *context = sssp->context;
    list *path = &sssp->path;
    path->count = 0;
    int64_t *end = EXTEND(&sssp->answer, path, int64_t, 1);
    if (end)
        *end = target;
    for (int64_t at = target; path->count <= sssp->graph->vertices;) {
        int64_t minima[WORDS] = {context->ranks, INT64_MAX, INT64_MAX};
        int64_t *stretch = EXTEND(&sssp->answer, path, int64_t, STRETCH_STEPS);
        local_index vertex = graph_find(sssp->graph, at);
        if (stretch && vertex != NO_LOCAL_INDEX) {
            minima[WALKER] = context->rank;
            minima[STEPS] = 0;
            minima[STATE] = walk_stretch(sssp, vertex, stretch, &minima[STEPS]);
        }
        TRY(agree_on_minima(context, minima, WORDS));
        if (!stretch || minima[WALKER] == context->ranks)
            break;
        broadcast(context, stretch, (size_t)minima[STEPS] * sizeof *stretch, (int)minima[WALKER]);
        path->count =
            minima[STATE] == WALK_UNREACHED ? 0 : path->count - STRETCH_STEPS + minima[STEPS];
        if (minima[STATE] != WALK_GOES_ON)
            return HLG_OK;
        at = stretch[minima[STEPS] - 1];
    }
    return fail(context, HLG_FAILED, "the parents of %" PRId64 " do not lead to a source", target);
}

hlg_status hlg_sssp_path(hlg_sssp *sssp, int64_t target, const int64_t **path, int64_t *length)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, path && length);
    TRY(sssp_require_solved(sssp));
    TRY(graph_require_ids(sssp->graph, &target, 1, "target"));
    TRY(sssp_need_distances(sssp));
    TRY(sssp_need_parents(sssp));
    TRY(walk_to_source(sssp, target));
    int64_t *ids = sssp->path.items;
    for (int64_t front = 0, back = sssp->path.count - 1; front < back; front++, back--) {
        int64_t id = ids[front];
        ids[front] = ids[back];
        ids[back] = id;
    }
    *path = ids;
    *length = sssp->path.count;
    return HLG_OK;
}

hlg_status hlg_sssp_verify(hlg_sssp *sssp)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, true);
    TRY(sssp_require_solved(sssp));
    TRY(sssp_derive_parents(sssp));
    phase outer = enter_phase(sssp->context, PHASE_VERIFY);
    hlg_status status =
        sssp_verify(sssp->graph, &sssp->engine->search.problem.graph, &sssp->engine->link,
                    (path_certificate){sssp->engine->search.problem.distances, sssp->device_parents,
                                       sssp->hops, sssp->device_sources, sssp->source_count});
    enter_phase(sssp->context, outer);
    return status;
}

hlg_status hlg_sssp_write(hlg_sssp *sssp, const char *path)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, path != NULL);
    TRY(sssp_require_solved(sssp));
    TRY(sssp_need_distances(sssp));
    TRY(sssp_need_parents(sssp));
    const vertex_column columns[] = {
        {"distance", COLUMN_REAL, sssp->distances},
        {"parent", COLUMN_INTEGER_IF_FINITE, sssp->parents},
    };
    return write_vertex_table(sssp->graph, path, columns, COUNT_OF(columns));
}
