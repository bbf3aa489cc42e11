/* Aligned copies of messages, in staging buffers. NCCL moves a message byte by byte unless it
 * starts at a multiple of 16 bytes. Halos and ghost rows lie end to end in arrays of 8-byte words,
 * so half of their messages are misaligned; those that are large enough are copied. */
#ifndef HLG_CUDA_STAGING_CUH
#define HLG_CUDA_STAGING_CUH

#include "cuda/runtime.cuh"

extern "C" {
#include "comm/transport.h"
}

/* These return where NCCL reads the message for a peer, or writes the message from it: in place, or
 * in a staging buffer. */
const char *send_address(const hlg_context *context, const exchange_plan *plan, int peer);
char *receive_address(const hlg_context *context, const exchange_plan *plan, int peer);

/* These queue the copies into the staging buffer before an exchange, and out of it afterwards. */
void stage_sends(hlg_context *context, const exchange_plan *plan);
void unstage_receives(hlg_context *context, const exchange_plan *plan);

#endif
