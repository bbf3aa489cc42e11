/* Setting the GPU aside. Between these two calls the context computes on the CPU and talks over
 * MPI, so a phase that is written over the device's primitives works on host arrays. That serves
 * data which the host must edit, or for which the GPU has no room. All ranks must do it together.
 */
#ifndef HLG_COMM_HOST_WORK_H
#define HLG_COMM_HOST_WORK_H

#include "comm/transport.h"
#include "core/device.h"

typedef struct work_place {
    const device *device;
    const transport *transport;
} work_place;

/* Does nothing unless `wanted` is set. Returns what to give to end_host_work(). */
static inline work_place begin_host_work(hlg_context *context, bool wanted)
{
    work_place before = {context->device, context->transport};
    if (wanted) {
        context->device = &cpu_device;
        context->transport = &mpi_transport;
    }
    return before;
}

static inline void end_host_work(hlg_context *context, work_place before)
{
    context->device = before.device;
    context->transport = before.transport;
}

#endif
