/* Usage: unit-tests BACKEND TRANSPORT */
#include "unit.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "comm/public_call.h"

static hlg_context *context;
static pool scratch;

int open_pool(void **state)
{
    reset_for_call(context);
    scratch = pool_open(context);
    *state = &scratch;
    return 0;
}

int close_pool(void **state)
{
    pool_close(*state);
    return 0;
}

int main(int argc, char **argv)
{
    int provided;
    if (argc != 3)
        return EXIT_FAILURE;
    /* A rank that left a failed test early would leave the others waiting in a collective. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    hlg_options *options = hlg_options_create();
    hlg_options_set(options, "backend", argv[1]);
    hlg_options_set(options, "transport", argv[2]);
    hlg_options_set(options, "threads", "2");
    hlg_options_set(options, "knob", "piece-bytes=256");
    hlg_options_set(options, "knob", "message-bytes=40");
    hlg_options_set(options, "knob", "parallel-work=64");
    int failures =
        HLG_OK != hlg_context_create(MPI_Comm_c2f(MPI_COMM_WORLD), options, NULL, NULL, &context);
    if (failures)
        fprintf(stderr, "%s\n", hlg_context_message(context));
    else
        failures = run_core_tests() + run_comm_tests() + run_sssp_tests() +
                   run_local_query_tests() + run_distance_tests() + run_clique_tests() +
                   run_sparse_tests() + run_mesh_tests() + run_api_tests() + run_route_tests() +
                   run_heat_tests() + run_name_tests();
    hlg_options_destroy(options);
    hlg_context_destroy(context);
    MPI_Finalize();
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
