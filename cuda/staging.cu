#include "cuda/staging.cuh"

/* This many copies share a launch. Their list is the kernel's argument, and a larger argument makes
 * the launch slower. */
enum { COPIES_PER_LAUNCH = 16 };

struct copy_list {
    struct {
        const uint32_t *from;
        uint32_t *to;
        int64_t count;
    } copies[COPIES_PER_LAUNCH];
    int64_t length, largest;
};

static __global__ void copy_all(const __grid_constant__ copy_list queued)
{
    for (int64_t c = 0; c < queued.length; c++) {
        const uint32_t *__restrict__ from = queued.copies[c].from;
        uint32_t *__restrict__ to = queued.copies[c].to;
#pragma unroll 4
        for (int64_t i = grid_thread(); i < queued.copies[c].count; i += grid_threads())
            to[i] = from[i];
    }
}

static void launch_copies(hlg_context *context, copy_list *queued)
{
    launch(context, copy_all, threads_over(context, queued->largest), *queued);
    *queued = {};
}

static void add_copy(hlg_context *context, copy_list *queued, const char *from, char *to,
                     size_t bytes)
{
    if (from == to)
        return;
    auto count = (int64_t)(bytes / sizeof(uint32_t));
    queued->copies[queued->length++] = {(const uint32_t *)from, (uint32_t *)to, count};
    queued->largest = GREATER(queued->largest, count);
    if (queued->length == COPIES_PER_LAUNCH)
        launch_copies(context, queued);
}

static char *address_for_nccl(const hlg_context *context, const void *buffer, char *staging,
                              extent message, int peer)
{
    char *in_place = (char *)buffer + message.offset;
    bool misaligned = (uintptr_t)in_place % MESSAGE_ALIGNMENT != 0;
    return misaligned && staging && message.bytes > largest_unaligned_message(context)
               ? staging + aligned_offset(message.offset, peer)
               : in_place;
}

const char *send_address(const hlg_context *context, const exchange_plan *plan, int peer)
{
    return address_for_nccl(context, plan->from, plan->staged_from, plan->sends[peer], peer);
}

char *receive_address(const hlg_context *context, const exchange_plan *plan, int peer)
{
    return address_for_nccl(context, plan->to, plan->staged_to, plan->receives[peer], peer);
}

void stage_sends(hlg_context *context, const exchange_plan *plan)
{
    copy_list queued = {};
    for (int peer = 0; plan->staged_from && peer < context->ranks; peer++)
        add_copy(context, &queued, (const char *)plan->from + plan->sends[peer].offset,
                 (char *)send_address(context, plan, peer), plan->sends[peer].bytes);
    launch_copies(context, &queued);
}

void unstage_receives(hlg_context *context, const exchange_plan *plan)
{
    copy_list queued = {};
    for (int peer = 0; plan->staged_to && peer < context->ranks; peer++)
        add_copy(context, &queued, receive_address(context, plan, peer),
                 (char *)plan->to + plan->receives[peer].offset, plan->receives[peer].bytes);
    launch_copies(context, &queued);
}
