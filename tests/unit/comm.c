#include "unit.h"

#include <math.h>
#include <mpi.h>

#include "comm/argmin.h"
#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/random.h"
#include "graph/graph.h"
#include "layout/directory.h"

/* Few distinct values, of both signs, so that most minima are tied. */
static double value_at(int64_t id, uint64_t seed)
{
    return (double)(draw(seed, (uint64_t)id) % 9) - 4;
}

static void argmin_finds_the_smallest_id_among_the_least(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    const int64_t totals[] = {0, 1, 2, 31, 33, 257, 14000};
    for (size_t t = 0; t < COUNT_OF(totals); t++) {
        int64_t first = even_start(totals[t], context->rank, context->ranks);
        int64_t count = even_start(totals[t], context->rank + 1, context->ranks) - first;
        double *values = TAKE(scratch, double, count);
        int64_t *ids = TAKE(scratch, int64_t, count);
        for (int64_t i = 0; i < count; i++) {
            ids[i] = -(first + i); /* The smallest ids are the last rank's. */
            values[i] = value_at(ids[i], t);
        }
        double least;
        int64_t holder;
        const double *on_device = pool_to_device(scratch, values, count, sizeof *values);
        assert_int_equal(argmin(context, on_device,
                                pool_to_device(scratch, ids, count, sizeof *ids), count, &least,
                                &holder),
                         HLG_OK);
        int64_t expected = 0;
        for (int64_t id = 0; id > -totals[t]; id--)
            expected = value_at(id, t) <= value_at(expected, t) ? id : expected;
        assert_true(totals[t] == 0 ? isnan(least)
                                   : least == value_at(expected, t) && holder == expected);
    }
}

static void add_up(void *sum, void *records, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        *(int64_t *)sum += ((int64_t *)records)[i];
}

static void the_record_exchange_delivers_uneven_loads(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    int64_t sum = 0;
    record_exchange exchange;
    assert_int_equal(record_exchange_open(context, &exchange, sizeof sum, add_up, &sum), HLG_OK);
    for (int64_t i = 1; i <= 1000 && context->rank == context->ranks - 1; i++)
        for (int rank = 0; rank < context->ranks; rank++)
            *(int64_t *)record_exchange_post(&exchange, rank) = i * (rank + 1);
    assert_int_equal(record_exchange_close(&exchange), HLG_OK);
    assert_int_equal(sum, 500500 * (context->rank + 1));
}

static void a_failure_on_one_rank_reaches_all_through_the_router(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    int64_t sum = 0;
    record_exchange exchange;
    assert_int_equal(record_exchange_open(context, &exchange, sizeof sum, add_up, &sum), HLG_OK);
    for (int64_t i = 0; i < 1000; i++) {
        if (i == 100 && context->rank == context->ranks - 1)
            fail(context, HLG_BAD_INPUT, "planted");
        *(int64_t *)record_exchange_post(&exchange, 0) = 1;
    }
    assert_int_equal(record_exchange_close(&exchange), HLG_BAD_INPUT);
    assert_string_equal(context->message, "planted");
}

static void the_directory_numbers_ids_in_order_and_spreads_them(void **state)
{
    enum { DISTINCT = 600 };
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    int64_t ids[DISTINCT];
    global_index numbers[DISTINCT];
    for (int64_t i = 0; i < DISTINCT; i++) {
        int64_t number = (i * 7 + context->rank) % DISTINCT;
        ids[i] = number == 0              ? INT64_MIN
                 : number == DISTINCT - 1 ? INT64_MAX
                                          : number * number * number;
    }
    directory found;
    assert_int_equal(directory_build(scratch, ids, DISTINCT, numbers, &found), HLG_OK);
    for (int64_t i = 0; i < DISTINCT; i++)
        assert_int_equal(numbers[i], (i * 7 + context->rank) % DISTINCT);
    assert_int_equal(found.starts[context->rank + 1] - found.starts[context->rank],
                     DISTINCT / context->ranks);
}

static void blocks_are_balanced_by_arcs_and_ghosts_mirror_their_owners(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    hlg_graph *graph;
    assert_int_equal(hlg_graph_load(context, "kron:scale=9", NULL, &graph), HLG_OK);
    assert_int_equal(graph_need_halo(graph), HLG_OK);
    const csr *local = &graph->local;
    assert_true(local->arcs <= 2 * graph->edges / context->ranks * 5 / 4);

    int64_t *words = TAKE_ZEROED(scratch, int64_t, local->columns);
    for (local_index vertex = 0; vertex < local->rows; vertex++)
        words[vertex] = graph->layout.first + vertex;
    halo_link link = halo_link_open(scratch, &graph->layout.halo);
    void *on_device = pool_to_device(scratch, words, local->columns, sizeof *words);
    halo_update(&link, on_device);
    words = pool_to_host(scratch, on_device, local->columns, sizeof *words);
    for (local_index vertex = 0; vertex < local->columns; vertex++)
        assert_int_equal(words[vertex], layout_global_index(&graph->layout, vertex));
    hlg_graph_destroy(graph);
}

static void a_rank_that_a_split_left_out_is_refused(void **state)
{
    (void)state;
    hlg_context *context;
    assert_int_equal(hlg_context_create(MPI_Comm_c2f(MPI_COMM_NULL), NULL, NULL, NULL, &context),
                     HLG_BAD_INPUT);
    assert_non_null(strstr(hlg_context_message(context), "MPI_COMM_NULL"));
    hlg_context_destroy(context);
}

int run_comm_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(argmin_finds_the_smallest_id_among_the_least),
        POOL_TEST(the_record_exchange_delivers_uneven_loads),
        POOL_TEST(a_failure_on_one_rank_reaches_all_through_the_router),
        POOL_TEST(the_directory_numbers_ids_in_order_and_spreads_them),
        POOL_TEST(blocks_are_balanced_by_arcs_and_ghosts_mirror_their_owners),
        POOL_TEST(a_rank_that_a_split_left_out_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
