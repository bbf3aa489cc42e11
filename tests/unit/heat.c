/* The results of a heat solve, through the public functions. */
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "comm/collective.h"

/* A source of 3 warms an insulated body of volume 2. */
static hlg_heat *create_warming_body(const hlg_mesh *mesh, const char *history)
{
    hlg_heat *heat;
    hlg_options *options = hlg_options_create();
    hlg_options_set(options, "heat-source", "3");
    hlg_options_set(options, "end-time", "1");
    hlg_options_set(options, "steps", "2");
    hlg_options_set(options, "history", history);
    assert_int_equal(hlg_heat_create(mesh, options, &heat), HLG_OK);
    hlg_options_destroy(options);
    return heat;
}

static void each_solve_lends_its_own_figures(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    char path[] = "/tmp/halograph-XXXXXX.csv";
    if (context->rank == 0)
        close(mkstemps(path, sizeof ".csv" - 1));
    broadcast(context, path, sizeof path, 0);
    hlg_mesh *mesh;
    assert_int_equal(hlg_mesh_load(context, "grid:3x2", NULL, &mesh), HLG_OK);
    hlg_heat *heat = create_warming_body(mesh, path);
    assert_int_equal(hlg_heat_count(heat, HLG_HEAT_SIDES), 0);
    assert_true(isnan(hlg_heat_balance(heat, HLG_BALANCE_STORED)));

    for (int round = 0; round < 2; round++) {
        const hlg_solution *solution;
        assert_int_equal(hlg_heat_solve(heat, &solution), HLG_OK);
        assert_string_equal(hlg_heat_name(heat, HLG_HEAT_SIDES, 3), "ymax");
        assert_null(hlg_heat_name(heat, HLG_HEAT_SIDES, 4));
        assert_true(fabs(hlg_heat_get(heat, HLG_HEAT_REGIONS, 0, HLG_HEAT_MEAN) - 3) < 1e-6);
        int64_t rows;
        int64_t columns;
        const double *history = hlg_heat_history(heat, &rows, &columns);
        assert_int_equal(rows, 3);
        assert_string_equal(hlg_heat_history_name(heat, columns - 2), "balance.stored");
        assert_true(history[columns] == 0.5 && fabs(history[3 * columns - 2] - 6) < 1e-6);
    }
    hlg_heat_destroy(heat);
    hlg_mesh_destroy(mesh);
    if (context->rank == 0)
        remove(path);
}

int run_heat_tests(void)
{
    const struct CMUnitTest tests[] = {POOL_TEST(each_solve_lends_its_own_figures)};
    return cmocka_run_group_tests_name("heat", tests, NULL, NULL);
}
