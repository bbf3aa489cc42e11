/* Checks of halograph's own protocol and data. The tests turn them on with HALOGRAPH_SELF_CHECKS=1;
 * otherwise each costs one branch.
 *
 * A rank that skips a collective, or returns with a failure that the others do not know of, would
 * hang the job, and only under a rare fault. So before each collective, and at the end of each
 * public call, the ranks compare where they are in the source. A difference ends the job with both
 * places.
 *
 * Each shared structure also has a function NAME_assert_valid(), which states its invariants with
 * ASSERT(). */
#ifndef HLG_COMM_SELF_CHECK_H
#define HLG_COMM_SELF_CHECK_H

#include "core/context.h"

#define TEXT_OF(number) #number
#define PLACE_OF(file, line) file ":" TEXT_OF(line)
#define SOURCE_PLACE PLACE_OF(__FILE__, __LINE__)

/* Collective. Turns the checks on if any rank's environment asks for them. */
void self_check_open(hlg_context *context);

/* Both are collective. Each ends the job unless all ranks give the same place in the source.
 * self_check_return() also requires that they have the same status. */
void self_check_call_site(hlg_context *context, const char *place);
void self_check_return(hlg_context *context, const char *function);

/* Returns the context, so that a macro can wrap a collective's first argument in it. */
static inline hlg_context *at_call_site(hlg_context *context, const char *place)
{
    if (context->self_checks)
        self_check_call_site(context, place);
    return context;
}

#define HERE(context) at_call_site(context, SOURCE_PLACE)

/* Returns whether a NAME_assert_valid() should check anything. A structure need not be valid
 * after a failure. */
static inline bool should_assert(const hlg_context *context)
{
    return context->self_checks && !failed(context);
}

void assertion_failed(hlg_context *context, const char *place, const char *condition);

#define ASSERT(context, condition)                                                                 \
    ((condition) ? (void)0 : assertion_failed(context, SOURCE_PLACE, #condition))

/* Asserts that starts[ranges + 1] rise from 0 to `total`, as the offsets of CSR rows and the ranges
 * of ranks do. */
void assert_starts(hlg_context *context, const int64_t *starts, int64_t ranges, int64_t total);

#endif
