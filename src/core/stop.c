#include "core/stop.h"

#include <math.h>

#include "core/context.h"

void hlg_context_stop(hlg_context *context)
{
    __atomic_store_n(&context->stop.requested, 1, __ATOMIC_RELAXED);
}

void hlg_context_start_clock(hlg_context *context)
{
    context->stop.deadline = clock_seconds() + context->stop.limit;
}

void stop_start_clock(hlg_context *context)
{
    if (context->stop.deadline == INFINITY)
        hlg_context_start_clock(context);
}

bool stop_is_due(const hlg_context *context)
{
    return __atomic_load_n(&context->stop.requested, __ATOMIC_RELAXED) ||
           (context->stop.deadline < INFINITY && clock_seconds() >= context->stop.deadline);
}

hlg_status fail_as_stopped(hlg_context *context)
{
    bool late = clock_seconds() >= context->stop.deadline;
    return fail(context, HLG_STOPPED, "stopped %s", late ? "at the time limit" : "on request");
}

void stop_if_due(hlg_context *context)
{
    phase now = context->measures.current;
    if (now != PHASE_NONE && now != PHASE_PARENTS && now != PHASE_VERIFY && now != PHASE_WRITE &&
        !context->stop.deferred && stop_is_due(context))
        fail_as_stopped(context);
}
