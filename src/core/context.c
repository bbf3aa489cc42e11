#include "core/context.h"

#include <stdarg.h>
#include <stdio.h>

static const double PROGRESS_INTERVAL = 0.25;

const char *hlg_version(void)
{
    return HALOGRAPH_VERSION;
}

const char *hlg_context_message(const hlg_context *context)
{
    return context ? context->message : "out of memory";
}

int hlg_context_threads(const hlg_context *context)
{
    return context->threads;
}

int hlg_context_rank(const hlg_context *context)
{
    return context->rank;
}

int hlg_context_ranks(const hlg_context *context)
{
    return context->ranks;
}

int hlg_context_gpu(const hlg_context *context)
{
    return context->gpu;
}

hlg_status fail(hlg_context *context, hlg_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
#pragma omp critical(halograph_failure)
    if (!failed(context)) {
        vsnprintf(context->message, sizeof context->message, format, arguments);
        context->status = status;
    }
    va_end(arguments);
    return context->status;
}

hlg_status fail_for_host_memory(hlg_context *context)
{
    return fail(context, HLG_NO_MEMORY, "rank %d ran out of host memory", context->rank);
}

void clear_failure(hlg_context *context)
{
    context->status = HLG_OK;
}

hlg_status suspend_outcome(hlg_context *context)
{
    hlg_status outcome = context->status;
    context->status = HLG_OK;
    return outcome;
}

hlg_status resume_outcome(hlg_context *context, hlg_status outcome)
{
    return failed(context) ? context->status : (context->status = outcome);
}

static void call_listener(hlg_context *context, hlg_event event, const char *format,
                          va_list arguments)
{
    char text[MESSAGE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    if (context->listener)
        context->listener(context->listener_user, event, text);
}

void notify(hlg_context *context, hlg_event event, const char *format, ...)
{
    if (context->rank != 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    call_listener(context, event, format, arguments);
    va_end(arguments);
}

void show_progress(hlg_context *context, const char *format, ...)
{
    if (context->rank != 0 || clock_seconds() < context->next_progress)
        return;
    context->next_progress = clock_seconds() + PROGRESS_INTERVAL;
    va_list arguments;
    va_start(arguments, format);
    call_listener(context, HLG_EVENT_PROGRESS, format, arguments);
    va_end(arguments);
}
