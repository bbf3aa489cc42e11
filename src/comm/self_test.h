/* A test of the transport, for hlg_context_diagnose(). */
#ifndef HLG_COMM_SELF_TEST_H
#define HLG_COMM_SELF_TEST_H

#include "core/base.h"

/* Collective. Exchanges a known pattern between all pairs of ranks and reduces it, through the
 * context's device and transport; HLG_NOT_VERIFIED if anything comes back wrong. */
hlg_status transport_self_test(hlg_context *context);

#endif
