/* The least value of a distributed array, and who holds it. Ties go to the smallest id. */
#ifndef HLG_COMM_ARGMIN_H
#define HLG_COMM_ARGMIN_H

#include "core/device.h"

/* Collective. Replaces each rank's pair by the least of all ranks' pairs. */
hlg_status argmin_over_ranks(hlg_context *context, argmin_pair *best);

/* Collective. Reduces each rank's device arrays values[count] and ids[count] by warp, block,
 * device and rank. *value is NaN if all the arrays are empty. */
hlg_status argmin(hlg_context *context, const double *values, const int64_t *ids, int64_t count,
                  double *value, int64_t *id);

#endif
