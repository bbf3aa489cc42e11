/* The public calls that the program does not use. */
#include <math.h>
#include <stdio.h>

#include "comm/collective.h"
#include "graph/editable.h"
#include "graph/subgraph.h"
#include "unit.h"

static void the_device_view_has_each_given_edge(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    /* Each rank gives the edges of the next one's vertex: 10 v to 10 (v + 1) and to 7. */
    int64_t given = (context->rank + 1) % context->ranks;
    const int64_t from[] = {10 * given, 10 * given};
    const int64_t to[] = {10 * given + 10, 7};
    const double weights[] = {(double)given + 0.5, 0.25};
    hlg_graph *graph;
    assert_int_equal(hlg_graph_from_edges(context, 2, from, to, weights, NULL, &graph), HLG_OK);
    assert_int_equal(hlg_graph_get(graph, HLG_GRAPH_VERTICES), context->ranks + 2);
    assert_int_equal(hlg_graph_get(graph, HLG_GRAPH_WEIGHT_BYTES), 8);

    const int64_t *offsets;
    const uint32_t *columns;
    const void *stored;
    const int64_t *ids;
    assert_int_equal(hlg_graph_device_csr(graph, &offsets, &columns, &stored, &ids), HLG_OK);
    int64_t rows = hlg_graph_get(graph, HLG_GRAPH_LOCAL_VERTICES);
    int64_t arcs = hlg_graph_get(graph, HLG_GRAPH_LOCAL_ARCS);
    offsets = pool_to_host(scratch, offsets, rows + 1, sizeof *offsets);
    columns = pool_to_host(scratch, columns, arcs, sizeof *columns);
    ids = pool_to_host(scratch, ids, hlg_graph_get(graph, HLG_GRAPH_LOCAL_COLUMNS), sizeof *ids);
    const double *values = pool_to_host(scratch, stored, arcs, sizeof *values);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t arc = offsets[row]; arc < offsets[row + 1]; arc++)
            assert_true(ids[columns[arc]] == 7 ? values[arc] == 0.25
                                               : ids[columns[arc]] == ids[row] + 10 &&
                                                     values[arc] == (double)ids[row] / 10 + 0.5);
    assert_int_equal(sum_over_ranks(context, offsets[rows]), 2 * context->ranks);
    hlg_graph_destroy(graph);
}

static void one_ranks_bad_arrays_are_refused_by_all(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    bool last = context->rank == context->ranks - 1;
    const int64_t ends[] = {1, 2};
    const double weight = last ? -1 : 1;
    const int64_t offsets[] = {0, 2, last ? 1 : 2};
    hlg_graph *graph;
    assert_int_equal(hlg_graph_from_edges(context, 1, ends, ends + 1, &weight, NULL, &graph),
                     HLG_BAD_INPUT);
    assert_int_equal(hlg_graph_from_lists(context, 2, NULL, offsets, ends, NULL, NULL, &graph),
                     HLG_BAD_INPUT);
    assert_null(graph);
}

static void argmin_numbers_values_in_rank_order(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    const double values[] = {5, -context->rank, -context->rank};
    const double *on_device = pool_to_device(scratch, values, 3, sizeof *values);
    double least[2];
    int64_t places[2];
    assert_int_equal(hlg_argmin(context, 3, values, NULL, least, places), HLG_OK);
    assert_int_equal(hlg_argmin_device(context, 3, on_device, NULL, least + 1, places + 1), HLG_OK);
    for (int i = 0; i < 2; i++)
        assert_true(least[i] == 1 - context->ranks && places[i] == 3 * context->ranks - 2);
    assert_int_equal(hlg_argmin(context, 0, NULL, NULL, least, places), HLG_OK);
    assert_true(isnan(least[0]));
}

static void a_broadcast_copies_the_roots_bytes(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    int rank = context->rank;
    assert_int_equal(hlg_broadcast(context, context->ranks, &rank, sizeof rank), HLG_BAD_INPUT);
    assert_int_equal(hlg_broadcast(context, context->ranks - 1, &rank, sizeof rank), HLG_OK);
    assert_int_equal(rank, context->ranks - 1);
}

static void a_request_to_stop_stops_one_call(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    hlg_graph *graph;
    for (int request = 0; request < 2; request++) {
        if (context->rank == 0)
            hlg_context_stop(context);
        assert_int_equal(hlg_graph_load(context, "grid:9x9", NULL, &graph), HLG_STOPPED);
    }
    assert_int_equal(hlg_graph_load(context, "grid:9x9", NULL, &graph), HLG_OK);
    hlg_graph_destroy(graph);
}

static void one_ranks_null_is_refused_by_all(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    const int64_t rows[] = {context->rank};
    const double values[] = {2};
    const int64_t *no_rows = context->rank == 0 ? NULL : rows;
    const double *no_values = context->rank == 0 ? NULL : values;
    hlg_graph *graph;
    hlg_matrix *matrix;
    double product[1];
    const hlg_solution *solution;
    assert_int_equal(hlg_graph_from_edges(context, 1, no_rows, rows, NULL, NULL, &graph),
                     HLG_BAD_INPUT);
    assert_int_equal(hlg_graph_from_lists(context, 1, NULL, no_rows, rows, NULL, NULL, &graph),
                     HLG_BAD_INPUT);
    assert_int_equal(hlg_graph_load(context, NULL, NULL, &graph), HLG_BAD_INPUT);
    assert_int_equal(hlg_argmin(context, 1, no_values, NULL, product, &(int64_t){0}),
                     HLG_BAD_INPUT);
    assert_int_equal(hlg_argmin(context, 1, &(double){NAN}, NULL, product, &(int64_t){0}),
                     HLG_BAD_INPUT);
    assert_int_equal(hlg_matrix_create(context, 1, 1, rows, no_rows, &matrix), HLG_BAD_INPUT);
    assert_non_null(strstr(context->message, "hlg_matrix_create: rank 0 gave a NULL"));
    assert_int_equal(hlg_matrix_fill(matrix, values), HLG_BAD_INPUT);

    assert_int_equal(hlg_matrix_create(context, 1, 1, rows, rows, &matrix), HLG_OK);
    assert_int_equal(hlg_matrix_solve(matrix, NULL, &solution), HLG_BAD_INPUT);
    assert_int_equal(hlg_matrix_fill(matrix, no_values), HLG_BAD_INPUT);
    assert_int_equal(hlg_matrix_fill(matrix, values), HLG_OK);
    assert_int_equal(hlg_matrix_set_rhs(matrix, no_values), HLG_BAD_INPUT);
    assert_int_equal(hlg_matrix_multiply(matrix, no_values, product), HLG_BAD_INPUT);
    assert_int_equal(hlg_matrix_write(matrix, HLG_PART_SOLUTION, "x.mtx"), HLG_BAD_INPUT);
    assert_int_equal(hlg_matrix_solve(matrix, NULL, NULL), HLG_BAD_INPUT);
    assert_int_equal(hlg_matrix_solve(matrix, NULL, &solution), HLG_OK);
    hlg_matrix_destroy(matrix);
}

static void a_routes_field_can_only_be_read(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    const int64_t ends[] = {0, 1};
    hlg_graph *graph;
    hlg_route *route;
    assert_int_equal(hlg_graph_load(context, "grid:3x3", NULL, &graph), HLG_OK);
    assert_int_equal(hlg_route_create(graph, NULL, &route), HLG_OK);
    assert_int_equal(hlg_route_plan(route), HLG_BAD_INPUT);
    assert_int_equal(hlg_route_simulate(route), HLG_BAD_INPUT);
    assert_int_equal(hlg_route_set_agents(route, ends, -1), HLG_BAD_INPUT);
    hlg_sssp *field = hlg_route_field(route);
    assert_int_equal(hlg_route_solve(route, 4), HLG_OK);
    assert_int_equal(hlg_sssp_solve(field, ends, 1), HLG_BAD_INPUT);
    assert_int_equal(hlg_sssp_update(field, ends, ends + 1, &(double){2}, 1), HLG_BAD_INPUT);
    assert_int_equal(hlg_sssp_verify(field), HLG_OK);
    hlg_route_destroy(route);
    hlg_graph_destroy(graph);
}

static void a_graph_keeps_its_plan_when_another_is_loaded(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    hlg_graph *small;
    hlg_graph *large;
    const char *json;
    char before[2048];
    assert_int_equal(hlg_graph_load(context, "kron:scale=5", NULL, &small), HLG_OK);
    assert_int_equal(hlg_context_plan(context, small, 2, &json), HLG_OK);
    snprintf(before, sizeof before, "%s", json);
    assert_int_equal(hlg_graph_load(context, "grid:90x90,weights=real", NULL, &large), HLG_OK);
    assert_int_equal(hlg_context_plan(context, small, 2, &json), HLG_OK);
    assert_string_equal(json, before);
    hlg_graph_destroy(large);
    assert_int_equal(hlg_context_plan(context, NULL, 2, &json), HLG_OK);
    assert_string_not_equal(json, before);
    hlg_graph_destroy(small);
}

static void a_function_takes_the_options_that_it_describes(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    int tried = 0;
    for (const hlg_option_group *const *group = hlg_options_of("hlg_mesh_load"); *group; group++)
        for (const hlg_option *option = (*group)->options;
             option < (*group)->options + (*group)->count; option++)
            for (const char *const *choice = option->choices; choice && *choice;
                 choice++, tried++) {
                if (strcmp(*choice, "scotch") == 0 && !strstr(hlg_features(), "scotch"))
                    continue;
                hlg_options *options = hlg_options_create();
                hlg_mesh *mesh;
                hlg_options_set(options, option->name, *choice);
                assert_int_equal(hlg_mesh_load(context, "grid:6x6,element=tri", options, &mesh),
                                 HLG_OK);
                hlg_mesh_destroy(mesh);
                hlg_options_destroy(options);
            }
    assert_true(tried > 10);
    assert_string_equal((*hlg_options_of("hlg_sssp_create"))->options[0].name, "cutoff");
    assert_null(hlg_options_of("hlg_sssp_solve"));
}

static void a_context_that_failed_refuses_work(void **state)
{
    (void)state;
    hlg_options *options = hlg_options_create();
    hlg_context *context;
    hlg_graph *graph;
    hlg_options_set(options, "threads", "none");
    assert_int_equal(hlg_context_create(HLG_ALL_RANKS, options, NULL, NULL, &context),
                     HLG_BAD_INPUT);
    assert_int_equal(hlg_graph_load(context, "grid:3x3", NULL, &graph), HLG_BAD_INPUT);
    assert_string_equal(hlg_context_message(context), "the context could not be created");
    hlg_context_destroy(context);
    hlg_options_destroy(options);
}

static void any_rank_may_weigh_any_vertex(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    bool last = context->rank == context->ranks - 1;
    hlg_graph *graph;
    hlg_options *options = hlg_options_create();
    hlg_options_set(options, "partition", "hash");
    assert_int_equal(hlg_graph_load(context, "grid:9x9", options, &graph), HLG_OK);
    hlg_options_destroy(options);
    assert_false(graph_has_vertex_weights(graph));
    assert_int_equal(graph_require_vertex_weights(graph), HLG_BAD_INPUT);

    const int64_t ids[] = {context->rank, 80};
    const int64_t weights[] = {10 + context->rank, 7};
    assert_int_equal(hlg_graph_set_vertex_weights(graph, 2, ids, weights), HLG_OK);
    const int64_t unknown[] = {5, last ? 81 : 6};
    const int64_t twice[] = {5, last ? 5 : 6};
    assert_int_equal(hlg_graph_set_vertex_weights(graph, 2, unknown, (int64_t[]){2, 2}),
                     HLG_BAD_INPUT);
    assert_non_null(strstr(context->message, "81 is not a vertex"));
    assert_int_equal(hlg_graph_set_vertex_weights(graph, 2, twice, (int64_t[]){2, 3}),
                     HLG_BAD_INPUT);
    assert_int_equal(hlg_graph_set_vertex_weights(graph, 1, ids, &(int64_t){!last}), HLG_BAD_INPUT);
    assert_int_equal(hlg_graph_set_vertex_weights(graph, 1, ids, last ? NULL : weights),
                     HLG_BAD_INPUT);

    assert_int_equal(graph_require_vertex_weights(graph), HLG_OK);
    assert_true(graph->vertex_weights_were_given);
    for (local_index row = 0; row < graph->local.rows; row++) {
        int64_t id = graph_id(graph, row);
        assert_int_equal(graph->vertex_weights[row], id < context->ranks ? 10 + id
                                                     : id == 80          ? 7
                                                                         : 1);
    }
    hlg_graph_destroy(graph);
}

/* Makes the circulant of +-1, +-3 and +-4, with options from names and values that end with NULL.
 */
static hlg_graph *circulant_with(hlg_context *context, int64_t n, const char *const *words)
{
    const int64_t residues[] = {1, 0, -3, n + 4, 3, -2 * n, n - 1};
    hlg_graph *graph;
    hlg_options *options = hlg_options_create();
    for (; *words; words += 2)
        hlg_options_set(options, words[0], words[1]);
    assert_int_equal(hlg_graph_circulant(context, n, COUNT_OF(residues), residues, options, &graph),
                     HLG_OK);
    hlg_options_destroy(options);
    const int64_t steps[] = {1, 3, 4, n - 4, n - 3, n - 1};
    assert_int_equal(graph->edges, 3 * n);
    assert_int_equal(graph->symmetry->degree, COUNT_OF(steps));
    assert_memory_equal(graph->symmetry->steps, steps, sizeof steps);
    return graph;
}

static void a_circulant_is_implicit_where_that_serves(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    const char *method = strstr(hlg_features(), "scotch") ? "scotch" : "hash";
    const struct {
        int64_t n;
        bool is_implicit;
        const char *words[5];
    } cases[] = {
        {13, false, {NULL}},
        {13, true, {"solver", "clique"}},
        {13, false, {"solver", "clique", "implicit", "false"}},
        {40, false, {"solver", "sssp", "partition", method}},
        {LARGEST_MODULUS, true, {NULL}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        hlg_graph *graph = circulant_with(context, cases[i].n, cases[i].words);
        assert_ptr_equal(graph->implicit, cases[i].is_implicit ? graph->symmetry : NULL);
        assert_int_equal(hlg_graph_set_vertex_weights(graph, 0, NULL, NULL),
                         cases[i].is_implicit ? HLG_BAD_INPUT : HLG_OK);
        hlg_graph_destroy(graph);
    }
    hlg_graph *graph;
    assert_int_equal(hlg_graph_load(context, "circulant:n=1e12,diffs=1,weights=2-9", NULL, &graph),
                     HLG_NO_MEMORY);
    assert_int_equal(hlg_graph_circulant(context, 0, 1, &(int64_t){1}, NULL, &graph),
                     HLG_BAD_INPUT);
    assert_int_equal(hlg_graph_circulant(context, 5, 1, NULL, NULL, &graph), HLG_BAD_INPUT);
    assert_int_equal(hlg_graph_circulant(context, 6, 2, (int64_t[]){3, INT64_MIN}, NULL, &graph),
                     HLG_OK);
    assert_int_equal(graph->edges, 9);
    hlg_graph_destroy(graph);
}

static void a_circulant_with_other_edges_has_no_symmetry(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    hlg_graph *whole = circulant_with(context, 13, (const char *[]){NULL});
    hlg_graph *other;
    assert_int_equal(
        graph_induced_subgraph(whole, (int64_t[]){0, 1, 5}, 3, PARTITION_BLOCK, &other), HLG_OK);
    assert_null(other->symmetry);
    hlg_graph_destroy(other);
    assert_int_equal(graph_editable_copy(whole, NULL, 0, &other), HLG_OK);
    assert_null(other->symmetry);
    hlg_graph_destroy(other);
    hlg_graph_destroy(whole);
}

int run_api_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(the_device_view_has_each_given_edge),
        POOL_TEST(one_ranks_bad_arrays_are_refused_by_all),
        POOL_TEST(one_ranks_null_is_refused_by_all),
        POOL_TEST(a_routes_field_can_only_be_read),
        POOL_TEST(argmin_numbers_values_in_rank_order),
        POOL_TEST(a_broadcast_copies_the_roots_bytes),
        POOL_TEST(a_request_to_stop_stops_one_call),
        POOL_TEST(a_context_that_failed_refuses_work),
        POOL_TEST(a_graph_keeps_its_plan_when_another_is_loaded),
        POOL_TEST(a_function_takes_the_options_that_it_describes),
        POOL_TEST(any_rank_may_weigh_any_vertex),
        POOL_TEST(a_circulant_is_implicit_where_that_serves),
        POOL_TEST(a_circulant_with_other_edges_has_no_symmetry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
