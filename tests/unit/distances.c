/* The answers that distance queries keep for a caller, and their verifier. */
#include "unit.h"

#include "distances/private.h"

enum { SOURCES = 9, TARGETS = 4, PAIRS = SOURCES * TARGETS };
static const int64_t FROM[SOURCES] = {3, 60, 17, 3, 41, 8, 29, 52, 17};
static const int64_t TO[SOURCES] = {0, 17, 62, 33, 5, 8, 44, 21, 9};

typedef struct solvers {
    hlg_graph *graph;
    hlg_distances *many;
    hlg_sssp *single;
} solvers;

static solvers open_solvers(hlg_context *context)
{
    solvers made;
    hlg_options *options = hlg_options_create();
    hlg_options_set(options, "paths", "true");
    assert_int_equal(hlg_graph_load(context, "grid:9x7,weights=0-4", NULL, &made.graph), HLG_OK);
    assert_int_equal(hlg_distances_create(made.graph, options, &made.many), HLG_OK);
    assert_int_equal(hlg_sssp_create(made.graph, NULL, &made.single), HLG_OK);
    hlg_options_destroy(options);
    return made;
}

static void close_solvers(solvers *open)
{
    hlg_sssp_destroy(open->single);
    hlg_distances_destroy(open->many);
    hlg_graph_destroy(open->graph);
}

static void expect_answer(const solvers *open, int64_t source, int64_t target, int64_t pair,
                          double distance)
{
    const int64_t *starts;
    const int64_t *ids;
    const int64_t *path;
    int64_t length;
    double expected;
    assert_int_equal(hlg_distances_paths(open->many, &starts, &ids), HLG_OK);
    assert_int_equal(hlg_sssp_solve(open->single, &source, 1), HLG_OK);
    assert_int_equal(hlg_sssp_distances_of(open->single, &target, 1, &expected), HLG_OK);
    assert_int_equal(hlg_sssp_path(open->single, target, &path, &length), HLG_OK);
    assert_true(distance == expected);
    assert_int_equal(starts[pair + 1] - starts[pair], length);
    assert_memory_equal(ids + starts[pair], path, (size_t)length * sizeof *path);
}

static void every_rank_gets_every_answer(void **state)
{
    solvers open = open_solvers(((pool *)*state)->context);
    double found[PAIRS];
    assert_int_equal(hlg_distances_table(open.many, FROM, SOURCES, TO, TARGETS, found), HLG_OK);
    for (int pair = 0; pair < PAIRS; pair += 5)
        expect_answer(&open, FROM[pair / TARGETS], TO[pair % TARGETS], pair, found[pair]);
    /* One pair is searched jointly, and the others are dealt out again. */
    for (int count = 1; count <= SOURCES; count += SOURCES - 1) {
        assert_int_equal(hlg_distances_pairs(open.many, FROM, TO, count, found), HLG_OK);
        for (int pair = 0; pair < count; pair += 2)
            expect_answer(&open, FROM[pair], TO[pair], pair, found[pair]);
    }
    close_solvers(&open);
}

static void a_wrong_answer_is_not_verified(void **state)
{
    solvers open = open_solvers(((pool *)*state)->context);
    const int64_t *lent;
    assert_int_equal(hlg_distances_verify(open.many), HLG_BAD_INPUT);
    assert_int_equal(hlg_distances_pairs(open.many, FROM, TO, 0, NULL), HLG_BAD_INPUT);
    assert_int_equal(hlg_distances_pairs(open.many, FROM, TO, 3, NULL), HLG_OK);
    assert_int_equal(hlg_distances_paths(open.many, &lent, &lent), HLG_BAD_INPUT);
    assert_int_equal(hlg_distances_verify(open.many), HLG_OK);
    open.many->cutoff = 1; /* The answers are no longer those of the query. */
    assert_int_equal(hlg_distances_verify(open.many), HLG_NOT_VERIFIED);
    close_solvers(&open);
}

int run_distance_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(every_rank_gets_every_answer),
        POOL_TEST(a_wrong_answer_is_not_verified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
