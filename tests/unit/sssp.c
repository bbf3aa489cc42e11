#include "unit.h"

#include <math.h>

#include "sssp/private.h"

enum { PATH_VERTICES = 6 };

/* Gives the verifier an answer for the path 0 - 1 - ... - 5, from vertex 0. */
static hlg_status verdict_on(hlg_context *context, const char *path, const double *distances,
                             const int64_t *parents, double cutoff)
{
    hlg_graph *graph;
    assert_int_equal(hlg_graph_load(context, path, NULL, &graph), HLG_OK);
    local_index source = graph_find(graph, 0);
    pool scratch = pool_open(context);
    int64_t rows = graph->local.rows;
    int64_t columns = graph->local.columns;
    double *own_distances = TAKE_ZEROED(&scratch, double, columns);
    int64_t *own_parents = TAKE_ZEROED(&scratch, int64_t, columns);
    double *hops = TAKE_ZEROED(&scratch, double, columns);
    for (int64_t row = 0; row < rows; row++) {
        own_distances[row] = distances[graph->layout.first + row];
        own_parents[row] = parents[graph->layout.first + row];
        hops[row] = (double)(graph->layout.first + row);
    }
    path_certificate proof = {pool_to_device(&scratch, own_distances, columns, sizeof(double)),
                              pool_to_device(&scratch, own_parents, columns, sizeof(int64_t)),
                              pool_to_device(&scratch, hops, columns, sizeof(double)),
                              pool_to_device(&scratch, &source, 1, sizeof source),
                              source != NO_LOCAL_INDEX,
                              cutoff,
                              NULL,
                              0};
    halo_link link = halo_link_open(&scratch, &graph->layout.halo);
    hlg_status verdict = sssp_verify(graph, &graph->on_device, &link, proof);
    pool_close(&scratch);
    hlg_graph_destroy(graph);
    return verdict;
}

static void the_verifier_accepts_only_right_answers(void **state)
{
    const struct {
        const char *path;
        double distances[PATH_VERTICES];
        int64_t parents[PATH_VERTICES];
        const char *fault;
    } answers[] = {
        {"grid:6x1", {0, 1, 2, 3, 4, 5}, {0, 0, 1, 2, 3, 4}, NULL},
        {"grid:6x1", {0, 1, 2, 3, 4, 6}, {0, 0, 1, 2, 3, 4}, "shorter path"},
        {"grid:6x1", {0, 1, 2, 3, 4, INFINITY}, {0, 0, 1, 2, 3, -1}, "shorter path"},
        {"grid:6x1", {0, 1, 2, 3, 4, NAN}, {0, 0, 1, 2, 3, 4}, "shorter path"},
        {"grid:6x1", {0, 1, 2, 3, 4, 4.5}, {0, 0, 1, 2, 3, 4}, "no edge from its parent"},
        {"grid:6x1", {0, 1, 2, 3, 4, 5}, {0, 0, 1, 2, 3, 3}, "no edge from its parent"},
        {"grid:6x1", {1, 2, 3, 4, 5, 6}, {0, 0, 1, 2, 3, 4}, "is a source"},
        {"grid:6x1,weights=0-0", {0}, {0, 0, 1, 2, 3, 4}, NULL},
        {"grid:6x1,weights=0-0", {0}, {0, 0, 1, 4, 3, 4}, "cycle"},
    };
    hlg_context *context = ((pool *)*state)->context;
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        assert_int_equal(verdict_on(context, answers[i].path, answers[i].distances,
                                    answers[i].parents, INFINITY),
                         answers[i].fault ? HLG_NOT_VERIFIED : HLG_OK);
        assert_non_null(strstr(context->message, answers[i].fault ? answers[i].fault : ""));
    }
}

static void the_verifier_holds_an_answer_to_its_cutoff(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    const double distances[] = {0, 1, 2, 3, INFINITY, INFINITY};
    const int64_t parents[] = {0, 0, 1, 2, -1, -1};
    assert_int_equal(verdict_on(context, "grid:6x1", distances, parents, 3), HLG_OK);
    assert_int_equal(verdict_on(context, "grid:6x1", distances, parents, 4), HLG_NOT_VERIFIED);
    assert_int_equal(verdict_on(context, "grid:6x1", distances, parents, 2.5), HLG_NOT_VERIFIED);
}

static void the_verifier_accepts_only_right_origins(void **state)
{
    const double distances[] = {0, 1, 2, 1, 0, INFINITY};
    const int64_t parents[] = {0, 0, 1, 4, 4, -1};
    const int64_t origins[][PATH_VERTICES] = {
        {0, 0, 0, 4, 4, -1}, {0, 0, 4, 4, 4, -1}, {4, 4, 4, 4, 4, -1}, {0, 0, 0, 4, 4, 4}};
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        hlg_graph *graph;
        assert_int_equal(hlg_graph_load(((pool *)*state)->context, "grid:6x1", NULL, &graph),
                         HLG_OK);
        global_index first = graph->layout.first;
        assert_int_equal(
            sssp_verify_origins(graph, distances + first, parents + first, origins[i] + first),
            i == 0 ? HLG_OK : HLG_NOT_VERIFIED);
        hlg_graph_destroy(graph);
    }
}

static void a_solver_answers_many_queries_and_survives_a_bad_one(void **state)
{
    enum { WIDTH = 9, HEIGHT = 7 };
    pool *scratch = *state;
    hlg_graph *graph;
    hlg_sssp *solver;
    const double *distances;
    assert_int_equal(hlg_graph_load(scratch->context, "grid:9x7", NULL, &graph), HLG_OK);
    assert_int_equal(hlg_sssp_create(graph, NULL, &solver), HLG_OK);
    int64_t count = hlg_graph_get(graph, HLG_GRAPH_LOCAL_VERTICES);
    int64_t *ids = TAKE(scratch, int64_t, count);
    hlg_graph_local_ids(graph, ids);
    assert_int_equal(hlg_sssp_distances(solver, &distances), HLG_BAD_INPUT);

    for (int64_t source = 0; source < WIDTH * HEIGHT; source += 31) {
        assert_int_equal(hlg_sssp_solve(solver, &(int64_t){-1}, 1), HLG_BAD_INPUT);
        assert_int_equal(hlg_sssp_solve(solver, &source, 1), HLG_OK);
        assert_int_equal(hlg_sssp_distances(solver, &distances), HLG_OK);
        for (int64_t i = 0; i < count; i++)
            assert_true(distances[i] == (double)(imaxabs(ids[i] % WIDTH - source % WIDTH) +
                                                 imaxabs(ids[i] / WIDTH - source / WIDTH)));
    }
    hlg_sssp_destroy(solver);
    hlg_graph_destroy(graph);
}

int run_sssp_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(the_verifier_accepts_only_right_answers),
        POOL_TEST(the_verifier_holds_an_answer_to_its_cutoff),
        POOL_TEST(the_verifier_accepts_only_right_origins),
        POOL_TEST(a_solver_answers_many_queries_and_survives_a_bad_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
