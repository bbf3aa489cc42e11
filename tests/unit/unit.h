/* Unit tests. Every rank runs them all, on one context for the back end named on the command line.
 */
#ifndef HLG_TESTS_UNIT_H
#define HLG_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* The library has its own. */

#include "core/context.h"

/* Fixtures: *state is an empty pool of the context. */
int open_pool(void **state);
int close_pool(void **state);
#define POOL_TEST(function) cmocka_unit_test_setup_teardown(function, open_pool, close_pool)

int run_core_tests(void);
int run_comm_tests(void);
int run_sssp_tests(void);
int run_local_query_tests(void);
int run_distance_tests(void);
int run_clique_tests(void);
int run_sparse_tests(void);
int run_mesh_tests(void);
int run_api_tests(void);
int run_name_tests(void);
int run_route_tests(void);
int run_heat_tests(void);

#endif
