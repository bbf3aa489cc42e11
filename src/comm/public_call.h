/* What each collective function of halograph.h does on entry and on return. */
#ifndef HLG_COMM_PUBLIC_CALL_H
#define HLG_COMM_PUBLIC_CALL_H

#include "comm/collective.h"

typedef struct public_call {
    hlg_context *context;
    const char *function;
    struct input_plan *outer_plan; /* Restored on return, since one public call may make another. */
} public_call;

/* Collective. Forgets the last call's failure, and refuses this call unless every rank's arguments
 * are `valid`. */
hlg_status public_call_begin(const public_call *call, bool valid, const char *rule);
/* Collective under self-checks, which assert that all ranks return the same status. */
void public_call_end(const public_call *call);

/* The first statement of a public function. It makes public_call_end() run at each of the
 * function's returns. A NULL handle is refused without a message, as there is no context
 * to hold one. */
#define BEGIN_CALL(handle, context, valid)                                                         \
    if (!(handle))                                                                                 \
        return HLG_BAD_INPUT;                                                                      \
    __attribute__((cleanup(public_call_end)))                                                      \
    const public_call this_call = {context, __func__, (context)->plan};                            \
    TRY(public_call_begin(&this_call, valid, #valid))

/* For a public function that returns no status: forgets the last call's failure, and selects the
 * context's GPU. */
void reset_for_call(hlg_context *context);

/* Returns whether `items` can be an array of `count` items. */
static inline bool is_array(const void *items, int64_t count)
{
    return count == 0 || (count > 0 && items);
}

/* Sets an output argument to NULL, which it stays unless the call succeeds. */
#define CLEAR_RESULT(result) ((result) ? (void)(*(result) = NULL) : (void)0)

#endif
