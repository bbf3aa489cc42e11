/* Meshes from the caller's arrays. */
#include <math.h>
#include <stdio.h>

#include "comm/collective.h"
#include "unit.h"

enum { MOST_CELLS = 4, MOST_LISTED = 12, LEFT = 1, RIGHT = 2 };

/* A rank's share of a strip that is one high, and two long for each rank. Point 10 (2 x + y) lies
 * at (x, y). A rank gives a quadrilateral and two triangles, and the points of the next rank's. */
typedef struct strip {
    int64_t points, cells, node_count;
    double coordinates[6][2];
    int64_t ids[6], groups[MOST_CELLS], nodes[MOST_LISTED];
    int32_t types[MOST_CELLS];
} strip;

static strip strip_of(const hlg_context *context)
{
    int64_t at = 40 * (int64_t)context->rank;
    int64_t next = (context->rank + 1) % context->ranks;
    strip share = {.points = next == context->ranks - 1 ? 6 : 4,
                   .cells = context->rank == 0 ? 4 : 3,
                   .node_count = context->rank == 0 ? 12 : 10,
                   .types = {HLG_CELL_QUAD, HLG_CELL_TRI, HLG_CELL_TRI, HLG_CELL_LINE},
                   .groups = {LEFT, RIGHT, RIGHT, LEFT},
                   .nodes = {at, at + 20, at + 30, at + 10, at + 20, at + 40, at + 50, at + 20,
                             at + 50, at + 30, 0, 10}};
    for (int64_t i = 0; i < share.points; i++) {
        int64_t x = 2 * next + i / 2;
        share.ids[i] = 10 * (2 * x + i % 2);
        share.coordinates[i][0] = (double)x;
        share.coordinates[i][1] = (double)(i % 2);
    }
    return share;
}

static hlg_status make_mesh(hlg_context *context, const strip *share, hlg_mesh **mesh)
{
    return hlg_mesh_from_arrays(context, share->points, 2, share->coordinates[0], share->ids,
                                share->cells, share->types, share->groups, share->node_count,
                                share->nodes, NULL, mesh);
}

static void heat_flows_through_named_regions(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    strip share = strip_of(context);
    hlg_mesh *mesh;
    assert_int_equal(make_mesh(context, &share, &mesh), HLG_OK);
    assert_int_equal(hlg_mesh_get(mesh, HLG_MESH_CELLS), 3 * context->ranks);
    assert_int_equal(hlg_mesh_name_group(mesh, 2, RIGHT, "copper"), HLG_OK);
    assert_int_equal(hlg_mesh_name_group(mesh, 1, LEFT, "inlet"), HLG_OK);
    assert_int_equal(hlg_mesh_name_group(mesh, 1, RIGHT, "outlet"), HLG_BAD_INPUT);

    char flux[64];
    snprintf(flux, sizeof flux, "all=x>%d-1e-9", 2 * context->ranks);
    hlg_options *options = hlg_options_create();
    hlg_options_set(options, "conductivity", "1=1");
    hlg_options_set(options, "conductivity", "copper=4");
    hlg_options_set(options, "convection", "inlet=1,0");
    hlg_options_set(options, "flux", flux);
    hlg_heat *heat;
    const hlg_solution *solution;
    assert_int_equal(hlg_heat_create(mesh, options, &heat), HLG_OK);
    assert_int_equal(hlg_heat_solve(heat, &solution), HLG_OK);
    int64_t *ids = TAKE(*state, int64_t, hlg_mesh_get(mesh, HLG_MESH_LOCAL_VERTICES));
    hlg_mesh_local_ids(mesh, ids);
    for (int64_t i = 0; i < hlg_mesh_get(mesh, HLG_MESH_LOCAL_VERTICES); i++) {
        int64_t x = ids[i] / 20;
        int64_t in_copper = x / 2;
        double expected = 1 + (double)x - 0.75 * (double)in_copper;
        assert_true(fabs(hlg_solution_values(solution)[i] - expected) < 1e-5);
    }
    hlg_heat_destroy(heat);
    hlg_options_destroy(options);
    hlg_mesh_destroy(mesh);
}

static void a_message_names_the_faulty_cell(void **state)
{
    static const char *const CAUSES[] = {"cell %d has the type 13",
                                         "cell %d is in group -1",
                                         "the nodes end within cell %d",
                                         "cell %d, a tri, has the node 7,",
                                         "cell %d, a tri at (",
                                         "is defined twice",
                                         "is not finite"};
    hlg_context *context = ((pool *)*state)->context;
    for (size_t fault = 0; fault < COUNT_OF(CAUSES); fault++) {
        strip share = strip_of(context);
        if (context->rank == context->ranks - 1) {
            share.types[1] = fault == 0 ? 13 : share.types[1];
            share.groups[1] = fault == 1 ? -1 : share.groups[1];
            share.node_count = fault == 2 ? 5 : share.node_count;
            share.nodes[5] = fault == 3 ? 7 : fault == 4 ? share.nodes[4] : share.nodes[5];
            share.ids[1] = fault == 5 ? share.ids[0] : share.ids[1];
            share.coordinates[1][0] = fault == 6 ? NAN : share.coordinates[1][0];
        }
        const char *number = strstr(CAUSES[fault], "%d");
        char cause[64];
        snprintf(cause, sizeof cause, "%s", CAUSES[fault]);
        if (number)
            snprintf(cause + (number - CAUSES[fault]), 32, "%d%s",
                     context->ranks == 1 ? 1 : 3 * context->ranks - 1, number + 2);
        hlg_mesh *mesh;
        assert_int_equal(make_mesh(context, &share, &mesh), HLG_BAD_INPUT);
        assert_null(mesh);
        assert_non_null(strstr(context->message, cause));
    }
}

/* The program never calls this function, so tests/test_faults.py cannot reach it. */
static void one_rank_running_out_of_memory_fails_all(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    const memory_account before = context->host_memory;
    strip share = strip_of(context);
    share.nodes[5] = 7; /* The search for the faulty cell then allocates too. */
    hlg_status status = HLG_NO_MEMORY;
    for (size_t room = 1; status == HLG_NO_MEMORY; room += 8 + room / 8) {
        hlg_mesh *mesh;
        if (context->rank == context->ranks - 1)
            context->host_memory.limit = before.used + room;
        status = make_mesh(context, &share, &mesh);
        context->host_memory.limit = before.limit;
        assert_null(mesh);
        assert_int_equal(context->host_memory.used, before.used);
    }
    assert_int_equal(status, HLG_BAD_INPUT);
}

int run_mesh_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(heat_flows_through_named_regions),
        POOL_TEST(a_message_names_the_faulty_cell),
        POOL_TEST(one_rank_running_out_of_memory_fails_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
