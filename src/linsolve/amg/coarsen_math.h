/* The table of the passes that coarsen a level. */
#ifndef HLG_LINSOLVE_AMG_COARSEN_MATH_H
#define HLG_LINSOLVE_AMG_COARSEN_MATH_H

#include "linsolve/amg/aggregate_math.h"
#include "linsolve/amg/prolongator_math.h"
#include "linsolve/amg/sliver_math.h"

#define AGGREGATION_PASSES(X, T)                                                                   \
    X(T, sample_row, strength, PASS_TALLIES)                                                       \
    X(T, find_strength, strength, 0)                                                               \
    X(T, find_sliver_row, sliver_search, PASS_TALLIES)                                             \
    X(T, claim_neighbours, aggregation, PASS_TALLIES)                                              \
    X(T, take_claimed, aggregation, 0)                                                             \
    X(T, select_root, aggregation, PASS_SELECTS)                                                   \
    X(T, number_aggregate, aggregation, 0)                                                         \
    X(T, find_remote_root, aggregation, 0)                                                         \
    X(T, join_nearest, aggregation, PASS_TALLIES)                                                  \
    X(T, count_interpolated, prolongator_job, 0)                                                   \
    X(T, interpolate_row, prolongator_job, 0)                                                      \
    X(T, minimise_energy, prolongator_job, 0)
DECLARE_PASSES(aggregation_passes, AGGREGATION_PASSES)

#endif
