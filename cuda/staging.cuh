/* Aligned copies of the messages that NCCL would otherwise move byte by byte. Halos and ghost rows
 * lie end to end in arrays of 8-byte words, so half of their messages need one. */
#ifndef HLG_CUDA_STAGING_CUH
#define HLG_CUDA_STAGING_CUH

#include "cuda/runtime.cuh"

extern "C" {
#include "comm/transport.h"
}

/* Where NCCL reads the message for a peer, or writes the one from it: in place or in the staging.
 */
const char *send_address(const hlg_context *context, const exchange_plan *plan, int peer);
char *receive_address(const hlg_context *context, const exchange_plan *plan, int peer);

/* Queue the copies into the staging before an exchange, and out of it afterwards. */
void stage_sends(hlg_context *context, const exchange_plan *plan);
void unstage_receives(hlg_context *context, const exchange_plan *plan);

#endif
