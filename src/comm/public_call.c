#include "comm/public_call.h"

#include "core/device.h"

static const double QUIET_SECONDS = 1; /* Shorter work needs no progress line. */

void reset_for_call(hlg_context *context)
{
    context->status = HLG_OK;
    context->message[0] = '\0';
    context->next_progress = clock_seconds() + QUIET_SECONDS;
    context->device->select(context);
}

hlg_status public_call_begin(const public_call *call, bool valid, const char *rule)
{
    hlg_context *context = call->context;
    reset_for_call(context);
    if (!valid)
        fail(context, HLG_BAD_INPUT,
             "%s: rank %d gave a NULL, a negative count or a handle that is not allowed; the rule "
             "is %s",
             call->function, context->rank, rule);
    if (context->creation_failed)
        return fail(context, HLG_BAD_INPUT, "the context could not be created");
    return agree(at_call_site(context, call->function));
}

void public_call_end(const public_call *call)
{
    call->context->plan = call->outer_plan;
    if (call->context->status == HLG_STOPPED) /* The request to stop has been met. */
        __atomic_store_n(&call->context->stop.requested, 0, __ATOMIC_RELAXED);
    if (call->context->self_checks)
        self_check_return(call->context, call->function);
}
