/* Searching with a horizon. In a graph of small diameter nearly all distances lie in a narrow band,
 * and most arcs are too heavy to end within it. So the search has four stages:
 *
 *     1. Run freely until a small share of the arcs has been relaxed. The least distance that is
 *        then queued is where the core of the graph begins.
 *     2. Fix a horizon a little further on, and skip every relaxation that ends past it, without
 *        reading the arc's target. All distances below the horizon become final.
 *     3. Make up for the skipped relaxations in one pass. The few vertices beyond the horizon pull
 *        distances along their own rows. If the graph is directed, or most arcs lie beyond, the
 *        other vertices push to them instead, so no reversed graph is needed.
 *     4. Finish with the ordinary search, from the vertices beyond the horizon.
 *
 * The horizon's width comes from a model of the degrees and a sample of the weights. Any horizon
 * gives the same distances. A good one halves the time on random graphs, and a bad one costs a pass
 * over the arcs. A query whose cutoff lies below the horizon ends after stage 2. */
#include "sssp/private.h"

#include <float.h>
#include <math.h>

#include "comm/collective.h"
#include "core/sort.h"
#include "sssp/answer_math.h"

enum {
    /* The core is found when one in this many arcs has been relaxed. Each halving of that share
     * moves the horizon by only a fixed step, since the search grows exponentially. */
    CORE_ONE_IN = 1024,
    /* A search that may stay local relaxes a larger share first, because what follows passes over
     * all vertices a few times. */
    LOCAL_ONE_IN = 128,
    SAMPLES = 1024, /* Of rows and of weights, on each rank. */
    SHARES = 16,    /* Tried in steps of a factor of the square root of 2. */
};

/* Of this rank's graph. All 0 if it has no arcs. */
typedef struct graph_sample {
    int64_t degrees[SAMPLES], weight_bits[SAMPLES];
} graph_sample;

static void take_sample(const hlg_graph *graph, graph_sample *sample)
{
    hlg_context *context = graph->context;
    pool scratch = pool_open(context);
    graph_sample *on_device = TAKE_DEVICE(&scratch, graph_sample, 1);
    if (on_device && graph->local.arcs > 0) {
        run_sample_row_and_arc(
            context, over_items(SAMPLES),
            &(sample_job){graph->on_device, on_device->degrees, on_device->weight_bits});
        context->device->download(context, sample, on_device, sizeof *sample);
    }
    pool_close(&scratch);
}

/* Collective. Returns the share of the arcs that must be lighter than the horizon width, or 1 if no
 * horizon pays. With a share s of light arcs, a vertex of degree k stays beyond the horizon with
 * probability exp(-k s), and then has its row read twice. The share of least cost is used if it
 * halves the arcs read. A margin is added for the search to grow from the core to the whole graph,
 * which it does by a factor of e for each light arc of a typical vertex. */
static double choose_share(const hlg_graph *graph, const graph_sample *sample)
{
    const csr *local = &graph->local;
    int64_t samples = LESSER(local->rows, SAMPLES);
    double costs[SHARES + 1] = {[SHARES] = (double)local->arcs};
    double shares[SHARES];
    for (int s = 0; s < SHARES; s++)
        shares[s] = exp2(-1 - s / 2.0);
    for (int64_t i = 0; i < samples; i++) {
        double degree = (double)sample->degrees[i];
        for (int s = 0; s < SHARES && degree > 0; s++)
            costs[s] +=
                2 * degree * exp(-degree * shares[s]) * (double)local->rows / (double)samples;
    }
    real_sums_over_ranks(graph->context, costs, SHARES + 1);
    double best = 1;
    double least_cost = costs[SHARES] / 2;
    for (int s = 0; s < SHARES; s++) {
        double cost = costs[s] + shares[s] * costs[SHARES];
        if (cost < least_cost) {
            least_cost = cost;
            best = shares[s];
        }
    }
    return fmin(best + log(CORE_ONE_IN) / graph->typical_degree, 1);
}

/* Collective. About the weight below which this share of the arcs lies. */
static double weight_quantile(const hlg_graph *graph, const graph_sample *sample, double share)
{
    const csr *local = &graph->local;
    key_value weights[SAMPLES];
    key_value spare[SAMPLES];
    double sums[2] = {0, (double)local->arcs};
    if (local->arcs > 0) {
        for (int i = 0; i < SAMPLES; i++)
            weights[i] = (key_value){sample->weight_bits[i], 0};
        sort_by_key(weights, spare, SAMPLES);
        sums[0] = sums[1] * double_of(weights[(int)(share * SAMPLES)].key);
    }
    real_sums_over_ranks(graph->context, sums, 2);
    return sums[0] / sums[1];
}

/* Collective. */
static double choose_horizon_width(const hlg_graph *graph)
{
    const double hops = 4; /* To cross the core; each costs at least the lightest arc. */
    const weight_profile *weights = &graph->weight_profile;
    graph_sample sample = {{0}, {0}};
    take_sample(graph, &sample);
    double share = choose_share(graph, &sample);
    double horizon_width =
        share < 1 ? weight_quantile(graph, &sample, share) + hops * weights->least : INFINITY;
    return horizon_width > 0 && horizon_width < weights->most ? horizon_width : INFINITY;
}

void horizon_prepare(sssp_engine *engine)
{
    const sssp_problem *searched = &engine->search.problem;
    int64_t given = engine->graph->context->tuning.horizon_width;
    engine->horizon_width = given > 0 ? (double)given : choose_horizon_width(engine->graph);
    /* An editable graph's weights will change. Pushing over cold arcs would send all that was
     * skipped. */
    if (engine->editable || (has_cold_arcs(&searched->graph) && engine->graph->directed))
        engine->horizon_width = INFINITY;
    engine->beyond = (beyond_problem){.graph = searched->graph, .distances = searched->distances};
    engine->beyond.beyond_bits =
        TAKE_DEVICE(&engine->memory, uint32_t, divide_up(searched->graph.columns, 32));
    engine->beyond.arcs = TAKE_DEVICE(&engine->memory, int64_t, 1);
}

/* Collective. Makes up for the skipped relaxations from the side of the horizon that has fewer
 * arcs. */
static hlg_status catch_up_over_halo(sssp_engine *engine)
{
    const hlg_graph *graph = engine->graph;
    hlg_context *context = graph->context;
    const beyond_problem *beyond = &engine->beyond;
    const sssp_kernels *kernels = engine->search.kernels;
    halo_update(&engine->link, beyond->distances);
    context->device->fill(context, beyond->arcs, 1, 0);
    kernels->mark_beyond(context, beyond);
    int64_t arcs = download_word(context, beyond->arcs);
    TRY(agree(context));
    /* A row lists its vertex's incoming arcs only if the graph is undirected. */
    engine->pulled = !graph->directed && sum_over_ranks(context, arcs) <= graph->edges;
    (engine->pulled ? kernels->pull_beyond : kernels->push_beyond)(context, beyond);
    return HLG_OK;
}

/* Collective. Makes up for the skipped relaxations, and finishes the search. */
static hlg_status catch_up(hlg_sssp *sssp)
{
    sssp_engine *engine = sssp->engine;
    sssp_search *search = &engine->search;
    const csr *rows = &engine->beyond.graph;
    engine->pulled = has_cold_arcs(rows);
    TRY(has_cold_arcs(rows) ? pull_over_cold_arcs(engine) : catch_up_over_halo(engine));
    search->limits.band = no_band();
    search_start(search, false, search->limits);
    search->kernels->seed(search->state, NULL, engine->pulled ? rows->rows : rows->columns,
                          engine->beyond.horizon);
    if (search->relay)
        relay_start(search->relay, engine->beyond.horizon);
    return search_in_steps(sssp, NO_PAUSE);
}

static distance_band band_from(double core, double horizon_width, bool whole)
{
    /* A horizon half way between two whole distances is never met exactly. */
    distance_band band = {.origin = whole ? floor(core) - 1 : core,
                          .horizon =
                              whole ? floor(core + horizon_width) + 0.5 : core + horizon_width,
                          .step = whole};
    band.codes_per_unit = fmin((UINT8_MAX - 1) / (band.horizon - band.origin), whole ? 1 : DBL_MAX);
    return band;
}

hlg_status horizon_search(hlg_sssp *sssp)
{
    const hlg_graph *graph = sssp->graph;
    sssp_engine *engine = sssp->engine;
    sssp_search *search = &engine->search;
    search_limits *limits = &search->limits;
    bool has_horizon = engine->horizon_width < INFINITY;
    bool may_stay_local = limits->lists_touched;
    engine->pulled = false;
    if (has_horizon || may_stay_local) {
        int64_t mean_arcs = (graph->directed ? 1 : 2) * graph->edges / graph->context->ranks;
        limits->keeps_width = has_horizon;
        TRY(search_in_steps(sssp, 1 + mean_arcs / (may_stay_local ? LOCAL_ONE_IN : CORE_ONE_IN)));
        limits->keeps_width = false;
        if (search->least_pending == INFINITY)
            return HLG_OK;
    }
    if (may_stay_local && search->relay)
        relay_empty_cache(search->relay, false);
    if (!has_horizon)
        return search_in_steps(sssp, NO_PAUSE);

    limits->lists_touched = false;
    limits->band =
        band_from(search->least_pending, engine->horizon_width, !graph->weight_profile.fractional);
    engine->beyond.horizon = limits->band.horizon;
    TRY(search_in_steps(sssp, NO_PAUSE));
    return limits->cutoff < limits->band.horizon ? HLG_OK : catch_up(sssp);
}
