#include "core/measure.h"

#include <time.h>

#include "core/context.h"
#include "core/device.h"

static const char *const PHASE_KEYS[PHASE_COUNT] = {
    [PHASE_READ] = "seconds.read",         [PHASE_PARTITION] = "seconds.partition",
    [PHASE_PREPARE] = "seconds.prepare",   [PHASE_SOLVE] = "seconds.solve",
    [PHASE_PARENTS] = "seconds.parents",   [PHASE_VERIFY] = "seconds.verify",
    [PHASE_WRITE] = "seconds.write",       [PHASE_PATTERN] = "seconds.pattern",
    [PHASE_FILL] = "seconds.fill",         [PHASE_REFILL] = "seconds.refill",
    [PHASE_REPAIR] = "seconds.repair",     [PHASE_PATHS] = "seconds.paths",
    [PHASE_SIMULATE] = "seconds.simulate",
};

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool is_solving(phase now)
{
    return now == PHASE_PATTERN || now == PHASE_FILL || now == PHASE_SOLVE;
}

void charge_communication(hlg_context *context, double seconds)
{
    if (context->ranks > 1 && is_solving(context->measures.current))
        context->measures.communication += seconds;
}

void enter_gpu_call(hlg_context *context)
{
    if (context->measures.gpu_calls_open++ == 0)
        context->measures.gpu_seconds -= clock_seconds() - context->measures.created;
}

void leave_gpu_call(hlg_context *context)
{
    if (--context->measures.gpu_calls_open == 0)
        context->measures.gpu_seconds += clock_seconds() - context->measures.created;
}

phase enter_phase(hlg_context *context, phase next)
{
    struct measures *measures = &context->measures;
    phase previous = measures->current;
    if (measures->is_held)
        return previous;
    double now = clock_seconds();
    measures->seconds[previous] += now - measures->since;
    measures->since = now;
    measures->current = next;
    measures->entered[next] = true;
    if (is_solving(next))
        stop_start_clock(context);
    if (next != previous)
        context->device->name_range(context,
                                    next == PHASE_NONE ? NULL : strchr(PHASE_KEYS[next], '.') + 1);
    return previous;
}

phase hold_phase(hlg_context *context, phase next)
{
    phase previous = enter_phase(context, next);
    context->measures.is_held = true;
    return previous;
}

void release_phase(hlg_context *context, phase previous)
{
    context->measures.is_held = false;
    enter_phase(context, previous);
}

double local_measure(const hlg_context *context, const char *name)
{
    const struct measures *measures = &context->measures;
    for (int p = PHASE_NONE + 1; p < PHASE_COUNT; p++)
        if (strcmp(name, PHASE_KEYS[p]) == 0)
            return measures->entered[p] ? measures->seconds[p] : -1;

    if (strcmp(name, "seconds.communication") == 0)
        return measures->communication_untimed ? -1 : measures->communication;
    if (strcmp(name, "seconds.host") == 0 && !context->device->is_host)
        return clock_seconds() - measures->created - measures->gpu_seconds;

    const struct {
        const char *key;
        int64_t value;
    } counts[] = {
        {"memory.peak_host_bytes", (int64_t)context->host_memory.peak},
        {"memory.peak_device_bytes", (int64_t)context->device_memory.peak},
        {"memory.spilled_bytes", (int64_t)context->spilled_memory.peak},
        {"counters.rounds", measures->rounds},
        {"counters.bytes_sent", measures->bytes_sent},
        {"counters.kernel_launches", measures->kernel_launches},
        {"counters.host_syncs", measures->host_syncs},
        {"counters.bytes_to_device", measures->bytes_to_device},
        {"counters.bytes_to_host", measures->bytes_to_host},
        {"counters.collectives", measures->collectives},
    };
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (strcmp(name, counts[i].key) == 0)
            return (double)counts[i].value;
    return -1;
}
