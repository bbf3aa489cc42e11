/* Named graphs from the caller's arrays, and the translation of names and ids. */
#include "unit.h"

#include <stdio.h>

#include "core/name_list.h"

enum { VERTICES = 500 };

/* The names are in byte order, and most of them need several fragments. */
static void add_name(pool *owner, name_list *names, int vertex)
{
    char text[160];
    snprintf(text, sizeof text, "Zürich, \"%03d\"%*s", vertex, vertex % 90, "");
    name_list_add(owner, names, slice_of(text));
}

/* A path, whose edges the ranks other than the second give in falling order. */
static hlg_graph *named_path(pool *owner)
{
    hlg_context *context = owner->context;
    name_list given = {0};
    int64_t from[VERTICES];
    int64_t to[VERTICES];
    int64_t count = 0;
    for (int vertex = VERTICES - 1; vertex > 0; vertex--) {
        int giver = vertex % context->ranks;
        if ((giver == 1 ? 0 : giver) != context->rank)
            continue;
        add_name(owner, &given, vertex - 1);
        add_name(owner, &given, vertex);
        from[count] = 2 * count;
        to[count] = 2 * count + 1;
        count++;
    }
    name_list_add(owner, &given, slice_of("東京")); /* It has no edges. */
    name_array names = names_of(&given);
    hlg_graph *graph;
    assert_int_equal(hlg_graph_from_named_edges(context, names.count, names.starts, names.text,
                                                count, from, to, NULL, NULL, &graph),
                     HLG_OK);
    return graph;
}

static void names_get_ids_in_byte_order(void **state)
{
    pool *owner = *state;
    hlg_graph *graph = named_path(owner);
    assert_int_equal(hlg_graph_get(graph, HLG_GRAPH_NAMED), 1);
    assert_int_equal(hlg_graph_get(graph, HLG_GRAPH_VERTICES), VERTICES + 1);
    assert_int_equal(hlg_graph_get(graph, HLG_GRAPH_EDGES), VERTICES - 1);
    if (owner->context->ranks > 1)
        assert_int_equal(hlg_graph_find_names(graph, 0, NULL, NULL, NULL), HLG_OK);

    name_list asked = {0};
    int64_t count = VERTICES - owner->context->rank;
    for (int vertex = 0; vertex < count; vertex++)
        add_name(owner, &asked, vertex);
    name_list_add(owner, &asked, slice_of("Zürich"));
    name_array names = names_of(&asked);
    int64_t ids[VERTICES + 1];
    assert_int_equal(hlg_graph_find_names(graph, count + 1, names.starts, names.text, ids), HLG_OK);
    for (int vertex = 0; vertex < count; vertex++)
        assert_int_equal(ids[vertex], vertex);
    assert_int_equal(ids[count], -1);

    const int64_t *starts;
    const char *text;
    assert_int_equal(hlg_graph_names(graph, count, ids, &starts, &text), HLG_OK);
    assert_memory_equal(starts, names.starts, (size_t)(count + 1) * sizeof *starts);
    assert_memory_equal(text, names.text, (size_t)starts[count]);
    assert_int_equal(hlg_graph_names(graph, count + 1, ids, &starts, &text), HLG_BAD_INPUT);
    hlg_graph_destroy(graph);
}

static void a_solver_keeps_working_on_its_copy(void **state)
{
    hlg_graph *graph = named_path(*state);
    hlg_sssp *solver;
    const int64_t ends[] = {0, VERTICES};
    double distance;
    assert_int_equal(hlg_sssp_create(graph, NULL, &solver), HLG_OK);
    assert_int_equal(hlg_sssp_solve(solver, ends, 1), HLG_OK);
    assert_int_equal(hlg_sssp_update(solver, &(int64_t){7}, ends + 1, &(double){2}, 1), HLG_OK);
    assert_int_equal(hlg_sssp_distances_of(solver, ends + 1, 1, &distance), HLG_OK);
    assert_true(distance == 9);
    hlg_sssp_destroy(solver);
    int64_t id;
    assert_int_equal(hlg_graph_find_names(graph, 1, (int64_t[]){0, 6}, "東京", &id), HLG_OK);
    assert_int_equal(id, VERTICES);
    hlg_graph_destroy(graph);
}

static void one_rank_s_bad_arrays_fail_all_ranks(void **state)
{
    static const struct {
        const char *text;
        int64_t starts[3], to;
        const char *cause;
    } CASES[] = {
        {"a\xfc", {0, 1, 2}, 1, "not valid UTF-8"},
        {"a\xc0\x80", {0, 1, 3}, 1, "not valid UTF-8"},
        {"a\xed\xa0\x80", {0, 1, 4}, 1, "not valid UTF-8"},
        {"ab", {0, 2, 2}, 1, "is empty"},
        {"ab", {0, 2, 1}, 1, "within the text"},
        {"ab", {0, 1, 2}, 2, "gives 2 names"},
    };
    hlg_context *context = ((pool *)*state)->context;
    int64_t count = context->rank + 1 == context->ranks;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        hlg_graph *graph;
        assert_int_equal(hlg_graph_from_named_edges(context, 2 * count, CASES[i].starts,
                                                    CASES[i].text, count, &(int64_t){0},
                                                    &CASES[i].to, NULL, NULL, &graph),
                         HLG_BAD_INPUT);
        assert_non_null(strstr(hlg_context_message(context), CASES[i].cause));
    }
}

int run_name_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(names_get_ids_in_byte_order),
        POOL_TEST(a_solver_keeps_working_on_its_copy),
        POOL_TEST(one_rank_s_bad_arrays_fail_all_ranks),
    };
    return cmocka_run_group_tests_name("names", tests, NULL, NULL);
}
