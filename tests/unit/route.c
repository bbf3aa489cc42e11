/* Stepping a simulation through the public calls, on every back end. */
#include <math.h>

#include "comm/collective.h"
#include "route/crowd.h"
#include "unit.h"

enum { WIDTH = 12, HEIGHT = 7, CELLS = WIDTH * HEIGHT, AGENTS = 24 };

typedef struct game {
    hlg_graph *graph;
    hlg_route *route;
} game;

static void ok(hlg_status status)
{
    assert_int_equal(status, HLG_OK);
}

/* A room with a pillar and a patch of cost 0, which two groups cross from end to end. */
static game open_game(hlg_context *context, const char *switched_on)
{
    double costs[CELLS];
    for (int cell = 0; cell < CELLS; cell++)
        costs[cell] = cell == 3 * WIDTH + 6 ? INFINITY : cell % WIDTH / 2 == 4 ? 0 : 1;
    game made;
    hlg_options *options = hlg_options_create();
    ok(hlg_options_set(options, switched_on, "true"));
    ok(hlg_graph_from_raster(context, WIDTH, HEIGHT, costs, NULL, &made.graph));
    ok(hlg_route_create(made.graph, options, &made.route));
    hlg_options_destroy(options);
    ok(hlg_route_add_goals(made.route, (int64_t[]){0}, 1, "west"));
    ok(hlg_route_add_goals(made.route, (int64_t[]){CELLS - 1}, 1, "east"));
    ok(hlg_route_solve_goals(made.route));
    for (int64_t i = 0; i < AGENTS; i++)
        ok(hlg_route_add_agents(made.route, (int64_t[]){(5 * i + 1) % CELLS}, 1,
                                i % 2 ? "west" : "east", NULL));
    return made;
}

static void close_game(game played)
{
    hlg_route_destroy(played.route);
    hlg_graph_destroy(played.graph);
}

static uint64_t hash_of_paths(hlg_route *route)
{
    uint64_t hash = 0;
    for (int64_t agent = 0; agent < AGENTS; agent++) {
        const int64_t *ids;
        const int64_t *ticks;
        int64_t length;
        ok(hlg_route_path(route, agent, &ids, &ticks, &length));
        for (int64_t i = 0; i < length; i++)
            hash = mix(hash + (uint64_t)(ids[i] + CELLS * ticks[i]));
    }
    return hash;
}

static void steps_after_a_reset_repeat_a_whole_simulation(void **state)
{
    game played = open_game(((pool *)*state)->context, "avoid-crowds");
    hlg_route *route = played.route;
    hlg_sssp *field = hlg_route_field(route);
    /* The west door is shut from tick 4 to tick 40. */
    ok(hlg_route_add_events(route, (int64_t[]){40, 4}, (int64_t[]){0, 0}, NULL,
                            (double[]){1, INFINITY}, 2));
    ok(hlg_route_simulate(route));
    int64_t ticks = hlg_route_get(route, HLG_ROUTE_TICKS);
    uint64_t whole = hash_of_paths(route);
    assert_true(ticks > 40);

    ok(hlg_route_reset(route));
    ok(hlg_route_change(route, (int64_t[]){1}, NULL, (double[]){INFINITY}, 1));
    ok(hlg_route_add_agents(route, (int64_t[]){2}, 1, NULL, NULL));
    ok(hlg_route_step(route, 2));
    ok(hlg_route_reset(route));
    for (int64_t tick = 0; tick < ticks; tick++)
        ok(hlg_route_step(route, 1));
    assert_int_equal(hlg_route_get(route, HLG_ROUTE_AGENTS), AGENTS);
    assert_int_equal(hlg_route_get(route, HLG_ROUTE_UNDER_WAY), 0);
    assert_int_equal(hash_of_paths(route), whole);
    ok(hlg_route_verify(route));
    ok(hlg_sssp_verify(field));
    close_game(played);
}

static void bad_calls_leave_a_simulation_running(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    hlg_graph *graph;
    assert_int_equal(hlg_graph_from_raster(context, 1, 2, (double[]){1, NAN}, NULL, &graph),
                     HLG_BAD_INPUT);
    assert_null(graph);
    game played = open_game(context, "no-history");
    hlg_route *route = played.route;
    ok(hlg_route_step(route, 2));
    assert_int_equal(hlg_route_step(route, -1), HLG_BAD_INPUT);
    assert_int_equal(hlg_route_step(route, INT64_MAX), HLG_BAD_INPUT);
    assert_int_equal(hlg_route_add_agents(route, (int64_t[]){CELLS}, 1, NULL, NULL), HLG_BAD_INPUT);
    assert_int_equal(hlg_route_add_agents(route, (int64_t[]){1}, 1, "up", NULL), HLG_BAD_INPUT);
    assert_int_equal(hlg_route_remove_agents(route, (int64_t[]){AGENTS}, 1), HLG_BAD_INPUT);
    assert_int_equal(hlg_route_change(route, (int64_t[]){1}, NULL, (double[]){-1}, 1),
                     HLG_BAD_INPUT);
    assert_int_equal(hlg_route_verify(route), HLG_BAD_INPUT);
    assert_int_equal(hlg_route_get(route, HLG_ROUTE_CLOCK), 2);
    assert_int_equal(hlg_route_get(route, HLG_ROUTE_GROUPS), 2);

    hlg_context_stop(context);
    assert_int_equal(hlg_route_step(route, 1), HLG_STOPPED);
    assert_int_equal(hlg_route_get(route, HLG_ROUTE_CLOCK), -1);
    ok(hlg_route_step(route, INT64_MAX / 4));
    assert_int_equal(hlg_route_get(route, HLG_ROUTE_UNDER_WAY), 0);
    close_game(played);
}

/* Each tick changes a cell, and replaces an agent that may or may not have arrived. */
static void play_on(hlg_route *route, int64_t ticks)
{
    for (int64_t tick = 0; tick < ticks; tick++) {
        int64_t agent = tick % AGENTS;
        ok(hlg_route_change(route, (int64_t[]){WIDTH + 3}, NULL, (double[]){tick % 2 ? 2 : 1}, 1));
        ok(hlg_route_remove_agents(route, &agent, 1));
        ok(hlg_route_add_agents(route, (int64_t[]){7 * tick % CELLS}, 1, "west", &agent));
        assert_int_equal(agent, tick % AGENTS);
        ok(hlg_route_step(route, 1));
    }
}

static void a_game_without_history_stops_growing(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    if (!context->device->is_host || context->ranks > 1) /* So many ticks would take long. */
        return;
    game played = open_game(context, "no-history");
    play_on(played.route, 1000);
    size_t used = context->host_memory.used;
    play_on(played.route, 4000);
    assert_true(context->host_memory.used <= used + 4096);
    close_game(played);
}

static hlg_status edit_and_step(hlg_route *route)
{
    TRY(hlg_route_step(route, 1));
    TRY(hlg_route_add_agents(route, (int64_t[]){8, 8}, 2, "west", NULL));
    TRY(hlg_route_remove_agents(route, (int64_t[]){3}, 1));
    TRY(hlg_route_change(route, (int64_t[]){1}, NULL, (double[]){INFINITY}, 1));
    TRY(hlg_route_step(route, 5));
    return hlg_route_verify(route);
}

static void a_reset_mends_a_game_that_one_rank_had_no_memory_for(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    if (!context->device->is_host) /* Only the host's memory is limited here. */
        return;
    game played = open_game(context, "avoid-crowds");
    size_t limit = context->host_memory.limit;
    hlg_status status = HLG_NO_MEMORY;
    for (size_t room = 256; status == HLG_NO_MEMORY; room += room / 2) {
        ok(hlg_route_reset(played.route));
        if (context->rank == context->ranks - 1)
            context->host_memory.limit = context->host_memory.used + room;
        status = edit_and_step(played.route);
        context->host_memory.limit = limit;
    }
    ok(status);
    close_game(played);
}

static void a_jam_sleeps(void **state)
{
    game played = open_game(((pool *)*state)->context, "no-history");
    int64_t everywhere[CELLS];
    for (int64_t cell = 0; cell < CELLS; cell++)
        everywhere[cell] = cell;
    ok(hlg_route_solve(played.route, 0));
    ok(hlg_route_set_agents(played.route, everywhere, CELLS));
    ok(hlg_route_step(played.route, 5));
    assert_true(played.route->crowd->awake.count <= WIDTH + HEIGHT);
    close_game(played);
}

int run_route_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(steps_after_a_reset_repeat_a_whole_simulation),
        POOL_TEST(bad_calls_leave_a_simulation_running),
        POOL_TEST(a_game_without_history_stops_growing),
        POOL_TEST(a_reset_mends_a_game_that_one_rank_had_no_memory_for),
        POOL_TEST(a_jam_sleeps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
