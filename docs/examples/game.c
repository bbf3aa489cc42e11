/* A game loop: agents keep coming into a room, and one of its two doors is shut for a while. */
#include <halograph.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 30, HEIGHT = 20, AGENTS = 200 };

static hlg_context *context;

static void check(hlg_status status)
{
    if (status == HLG_OK)
        return;
    fprintf(stderr, "%s\n", hlg_context_message(context));
    exit((int)status);
}

static void play(hlg_route *route, int64_t door)
{
    int64_t positions[AGENTS];
    int64_t states[AGENTS];
    int64_t waits[AGENTS];
    int64_t waited = 0;
    for (int64_t tick = 0, out = 0; out < AGENTS; tick++) {
        const int64_t start = WIDTH / 2 + tick % HEIGHT * WIDTH;
        if (tick < AGENTS)
            check(hlg_route_add_agents(route, &start, 1, NULL, NULL));
        if (tick == 50 || tick == 100)
            check(hlg_route_change(route, &door, NULL, &(double){tick == 50 ? INFINITY : 1}, 1));
        check(hlg_route_step(route, 1));

        hlg_route_positions(route, positions, states); /* A game would draw these. */
        hlg_route_times(route, NULL, waits);
        for (int64_t agent = 0; agent < hlg_route_get(route, HLG_ROUTE_AGENTS); agent++) {
            if (states[agent] != HLG_AGENT_ARRIVED)
                continue;
            out++;
            waited += waits[agent];
            check(hlg_route_remove_agents(route, &agent, 1)); /* That frees its number. */
        }
    }
    if (hlg_context_rank(context) == 0)
        printf("%d agents got out, and waited %" PRId64 " ticks in all\n", AGENTS, waited);
}

int main(void)
{
    static double costs[HEIGHT * WIDTH];
    const int64_t doors[] = {(int64_t)5 * WIDTH, (int64_t)16 * WIDTH - 1};
    for (int cell = 0; cell < HEIGHT * WIDTH; cell++)
        costs[cell] = 1;

    hlg_graph *room;
    hlg_route *route;
    check(hlg_context_create(HLG_ALL_RANKS, NULL, NULL, NULL, &context));
    check(hlg_graph_from_raster(context, WIDTH, HEIGHT, costs, NULL, &room));
    hlg_options *options = hlg_options_create();
    check(hlg_options_set(options, "no-history", "true"));
    check(hlg_route_create(room, options, &route));
    hlg_options_destroy(options);
    check(hlg_route_add_goals(route, doors, 2, NULL));
    check(hlg_route_solve_goals(route));

    play(route, doors[0]);

    hlg_route_destroy(route);
    hlg_graph_destroy(room);
    hlg_context_destroy(context);
    return EXIT_SUCCESS;
}
