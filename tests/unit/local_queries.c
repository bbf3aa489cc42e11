/* Sequences of local queries and updates on one solver, where each must clean up after the last.
 * They are held to full searches by a second solver, which the Python tests hold to SciPy. */
#include "unit.h"

#include <math.h>

#include "comm/collective.h"
#include "core/random.h"
#include "graph/graph.h"

enum { QUERIES = 18, FEW_QUERIES = 2, MOST_IDS = 3 };

typedef struct query {
    int64_t sources[MOST_IDS], targets[MOST_IDS];
    int64_t source_count, target_count;
    double cutoff;
} query;

typedef struct solver_pair {
    hlg_graph *graph;
    hlg_sssp *limited, *full;
    uint64_t draws;
} solver_pair;

static int64_t draw_below(solver_pair *pair, int64_t end)
{
    return (int64_t)(mix(++pair->draws) % (uint64_t)end);
}

/* On a grid, ids that differ little are near each other. */
static int64_t draw_near(solver_pair *pair, int64_t id)
{
    return (id + draw_below(pair, 6)) % pair->graph->vertices;
}

static query draw_query(solver_pair *pair, int nth)
{
    query drawn = {.source_count = 1 + draw_below(pair, MOST_IDS),
                   .target_count = nth % 2 ? 1 + draw_below(pair, MOST_IDS) : 0,
                   .cutoff = nth % 3 ? (double)draw_below(pair, nth % 4 ? 12 : 60) : INFINITY};
    for (int i = 0; i < MOST_IDS; i++) {
        drawn.sources[i] = draw_below(pair, pair->graph->vertices);
        drawn.targets[i] = draw_near(pair, drawn.sources[0]);
    }
    return drawn;
}

static void expect_the_same_path(const solver_pair *pair, int64_t target, bool is_reached)
{
    const int64_t *found;
    const int64_t *expected;
    int64_t found_length;
    int64_t length;
    assert_int_equal(hlg_sssp_path(pair->limited, target, &found, &found_length), HLG_OK);
    assert_int_equal(hlg_sssp_path(pair->full, target, &expected, &length), HLG_OK);
    assert_int_equal(found_length, is_reached ? length : 0);
    assert_memory_equal(found, expected, (size_t)found_length * sizeof *found);
}

static void expect_the_same_within(const solver_pair *pair, double cutoff)
{
    const double *expected;
    const double *distances;
    const int64_t *ids;
    int64_t count;
    assert_int_equal(hlg_sssp_distances(pair->full, &expected), HLG_OK);
    assert_int_equal(hlg_sssp_reached(pair->limited, &ids, &distances, &count), HLG_OK);
    for (int64_t i = 0; i < count; i++)
        assert_true((i == 0 || ids[i - 1] < ids[i]) && distances[i] <= cutoff &&
                    distances[i] == expected[graph_find(pair->graph, ids[i])]);

    int64_t within = 0;
    assert_int_equal(hlg_sssp_distances(pair->limited, &distances), HLG_OK);
    for (int64_t row = 0; row < pair->graph->local.rows; row++) {
        within += distances[row] < INFINITY;
        assert_true(distances[row] == (expected[row] <= cutoff ? expected[row] : INFINITY));
    }
    assert_int_equal(count, within);
    double sum;
    double maximum;
    assert_int_equal(hlg_sssp_summarize(pair->limited, &count, &sum, &maximum), HLG_OK);
    assert_int_equal(count, sum_over_ranks(pair->graph->context, within));
}

/* Asking for parents puts the pending arcs into the rows, so some queries go without. */
static void expect_the_same(const solver_pair *pair, const query *asked, bool with_parents)
{
    double expected[MOST_IDS];
    double found[MOST_IDS];
    assert_int_equal(hlg_sssp_distances_of(pair->full, asked->targets, MOST_IDS, expected), HLG_OK);
    assert_int_equal(hlg_sssp_distances_of(pair->limited, asked->targets, MOST_IDS, found), HLG_OK);
    double farthest = asked->target_count > 0 ? 0 : INFINITY;
    for (int i = 0; i < asked->target_count; i++)
        farthest = fmax(farthest, expected[i]);
    double cutoff = fmin(asked->cutoff, farthest);
    for (int i = 0; i < MOST_IDS; i++)
        assert_true(found[i] == (expected[i] <= cutoff ? expected[i] : INFINITY));
    expect_the_same_within(pair, cutoff);
    if (!with_parents)
        return;
    const int64_t *origins;
    expect_the_same_path(pair, asked->targets[0], found[0] < INFINITY);
    assert_int_equal(hlg_sssp_origins(pair->limited, &origins), HLG_OK);
    assert_int_equal(hlg_sssp_verify(pair->limited), HLG_OK);
}

/* Changes a chain of edges that starts at `from`. */
static void update_both(solver_pair *pair, int64_t from)
{
    int64_t chain[MOST_IDS + 1] = {from};
    double weights[MOST_IDS];
    for (int i = 0; i < MOST_IDS; i++) {
        chain[i + 1] = draw_near(pair, chain[i]);
        weights[i] = draw_below(pair, 4) ? (double)draw_below(pair, 9) : INFINITY;
    }
    assert_int_equal(hlg_sssp_update(pair->limited, chain, chain + 1, weights, MOST_IDS), HLG_OK);
    assert_int_equal(hlg_sssp_update(pair->full, chain, chain + 1, weights, MOST_IDS), HLG_OK);
}

static void run_queries(hlg_context *context, const char *input, const char *partition)
{
    solver_pair pair = {0};
    hlg_options *options = hlg_options_create();
    hlg_options_set(options, "partition", partition);
    assert_int_equal(hlg_graph_load(context, input, options, &pair.graph), HLG_OK);
    hlg_options_destroy(options);
    assert_int_equal(hlg_sssp_create(pair.graph, NULL, &pair.limited), HLG_OK);
    assert_int_equal(hlg_sssp_create(pair.graph, NULL, &pair.full), HLG_OK);
    /* Emulated rounds on several ranks are slow. */
    int queries = context->device->is_host || context->ranks == 1 ? QUERIES : FEW_QUERIES;
    for (int nth = 1; nth <= queries; nth++) {
        query asked = draw_query(&pair, nth);
        assert_int_equal(hlg_sssp_solve(pair.full, asked.sources, asked.source_count), HLG_OK);
        assert_int_equal(hlg_sssp_solve_within(pair.limited, asked.sources, asked.source_count,
                                               asked.cutoff, asked.targets, asked.target_count),
                         HLG_OK);
        if (nth > 2 * QUERIES / 3)
            update_both(&pair, asked.sources[0]);
        expect_the_same(&pair, &asked, nth % 4 != 1);
    }
    hlg_sssp_destroy(pair.limited);
    hlg_sssp_destroy(pair.full);
    hlg_graph_destroy(pair.graph);
}

static void local_queries_equal_full_searches(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    struct tuning usual = context->tuning;
    context->tuning.piece_bytes = context->tuning.message_bytes = 4096;
    context->tuning.block_frontier = 16;
    run_queries(context, "grid:16x14,weights=0-9", "block");
    context->tuning.cold_arcs = 1;
    context->tuning.hub_degree = 12;
    context->tuning.horizon_width = 6;
    run_queries(context, "kron:scale=7,edgefactor=3,weights=1-20", "hash");
    context->tuning = usual;
}

static void bad_limits_are_refused(void **state)
{
    hlg_graph *graph;
    hlg_sssp *solver;
    const int64_t corner = 0;
    const int64_t stranger = 9;
    double distance;
    assert_int_equal(hlg_graph_load(((pool *)*state)->context, "grid:3x3", NULL, &graph), HLG_OK);
    assert_int_equal(hlg_sssp_create(graph, NULL, &solver), HLG_OK);
    assert_int_equal(hlg_sssp_solve_within(solver, &corner, 1, -1, NULL, 0), HLG_BAD_INPUT);
    assert_int_equal(hlg_sssp_solve_within(solver, &corner, 1, NAN, NULL, 0), HLG_BAD_INPUT);
    assert_int_equal(hlg_sssp_solve_within(solver, &corner, 1, 1, NULL, 1), HLG_BAD_INPUT);
    assert_int_equal(hlg_sssp_solve_within(solver, &corner, 1, 1, &stranger, 1), HLG_BAD_INPUT);
    assert_int_equal(hlg_sssp_distances_of(solver, &corner, 1, &distance), HLG_BAD_INPUT);
    assert_int_equal(hlg_sssp_solve_within(solver, &corner, 1, 0, NULL, 0), HLG_OK);
    assert_int_equal(hlg_sssp_distances_of(solver, &stranger, 1, &distance), HLG_BAD_INPUT);
    hlg_sssp_destroy(solver);
    hlg_graph_destroy(graph);
}

int run_local_query_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(local_queries_equal_full_searches),
        POOL_TEST(bad_limits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
