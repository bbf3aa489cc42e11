/* The NCCL transport: device buffers move between GPUs in stream order, with no
 * host synchronisation.
 *
 * A rank whose NCCL call fails cannot notify the other ranks, which may already be waiting inside
 * their own NCCL calls. So such a failure ends the job. */
#include <sched.h>
#include <stdlib.h>

#include "cuda/staging.cuh"

extern "C" {
#include "comm/collective.h"
#include "comm/communicator.h"
#include "core/gpu.h"
}

static void require(hlg_context *context, ncclResult_t result, const char *doing)
{
    if (result != ncclSuccess)
        comm_abort(context, "NCCL failed on rank %d in %s: %s; NCCL_DEBUG=WARN tells more",
                   context->rank, doing, ncclGetErrorString(result));
}

static void require_cuda(hlg_context *context, cudaError_t result)
{
    if (result != cudaSuccess)
        comm_abort(context, "CUDA failed on rank %d while others depend on it through NCCL: %s",
                   context->rank, cudaGetErrorString(result));
}

static void record_timing_event(hlg_context *context)
{
    cuda_state *cuda = context->cuda;
    if (cuda->timing_events_used < cuda->timing_events_made)
        require_cuda(context, cudaEventRecord(cuda->timing_events[cuda->timing_events_used++],
                                              cuda->stream));
}

/* Counts the time between each pair of events as communication. The stream must be idle. */
static void read_timing_events(hlg_context *context)
{
    cuda_state *cuda = context->cuda;
    for (; cuda->timing_events_used > 0; cuda->timing_events_used -= 2) {
        const cudaEvent_t *pair = cuda->timing_events + cuda->timing_events_used - 2;
        float milliseconds = 0;
        require_cuda(context, cudaEventElapsedTime(&milliseconds, pair[0], pair[1]));
        charge_communication(context, 1e-3 * milliseconds);
    }
}

cudaError_t wait_watching_nccl(hlg_context *context)
{
    const cuda_state *cuda = context->cuda;
    cudaError_t result;
    while ((result = cudaStreamQuery(cuda->stream)) == cudaErrorNotReady) {
        ncclResult_t health = ncclSuccess;
        require(context, ncclCommGetAsyncError(cuda->nccl, &health), "a status check");
        if (health != ncclSuccess)
            ncclCommAbort(cuda->nccl);
        require(context, health, "a transfer");
        /* A peer may not have reached its NCCL call yet, and be waiting for an MPI message that
         * this rank's MPI has only buffered. Probing lets MPI make progress. */
        comm_make_progress(context);
        sched_yield(); /* NCCL's proxy thread may share this core. */
    }
    require_cuda(context, result);
    read_timing_events(context);
    return result;
}

/* Starts an exchange on its own stream, once the kernels queued so far have written
 * the messages. */
static void begin(hlg_context *context, exchange_plan *plan)
{
    gpu_call_timer timer(context);
    const cuda_state *cuda = context->cuda;
    count_bytes_sent(context, plan);
    stage_sends(context, plan);
    require_cuda(context, cudaEventRecord(cuda->packed, cuda->stream));
    require_cuda(context, cudaStreamWaitEvent(cuda->exchange_stream, cuda->packed, 0));

    require(context, ncclGroupStart(), "an exchange");
    for (int peer = 0; peer < context->ranks; peer++) {
        extent out = plan->sends[peer];
        extent in = plan->receives[peer];
        if (out.bytes > 0)
            require(context,
                    ncclSend(send_address(context, plan, peer), out.bytes, ncclChar, peer,
                             cuda->nccl, cuda->exchange_stream),
                    "a send");
        if (in.bytes > 0)
            require(context,
                    ncclRecv(receive_address(context, plan, peer), in.bytes, ncclChar, peer,
                             cuda->nccl, cuda->exchange_stream),
                    "a receive");
    }
    require(context, ncclGroupEnd(), "an exchange");
    require_cuda(context, cudaEventRecord(cuda->exchanged, cuda->exchange_stream));
}

/* Makes the kernels that are queued from here on wait for the exchange. The host does not wait. */
static void end(hlg_context *context, exchange_plan *plan)
{
    gpu_call_timer timer(context);
    record_timing_event(context);
    require_cuda(context, cudaStreamWaitEvent(context->cuda->stream, context->cuda->exchanged, 0));
    record_timing_event(context);
    unstage_receives(context, plan);
}

static void reduce(hlg_context *context, void *words, int count, ncclDataType_t type,
                   ncclRedOp_t combine)
{
    gpu_call_timer timer(context);
    const cuda_state *cuda = context->cuda;
    context->measures.collectives++;
    record_timing_event(context);
    require(context,
            ncclAllReduce(words, words, (size_t)count, type, combine, cuda->nccl, cuda->stream),
            "a reduction");
    record_timing_event(context);
}

static void reduce_min(hlg_context *context, int64_t *words, int count)
{
    reduce(context, words, count, ncclInt64, ncclMin);
}

static void reduce_sum(hlg_context *context, double *words, int count)
{
    reduce(context, words, count, ncclDouble, ncclSum);
}

static void close_transport(hlg_context *context)
{
    gpu_call_timer timer(context);
    cuda_state *cuda = context->cuda;
    if (cuda->nccl)
        ncclCommDestroy(cuda->nccl);
    cuda->nccl = nullptr;
    while (cuda->timing_events_made > 0)
        cudaEventDestroy(cuda->timing_events[--cuda->timing_events_made]);
    if (cuda->packed)
        cudaEventDestroy(cuda->packed);
    if (cuda->exchanged)
        cudaEventDestroy(cuda->exchanged);
    if (cuda->exchange_stream)
        cudaStreamDestroy(cuda->exchange_stream);
}

static const transport NCCL_TRANSPORT = {
    .name = "nccl",
    .on_stream = true,
    .begin = begin,
    .end = end,
    .reduce_min = reduce_min,
    .reduce_sum = reduce_sum,
    .close = close_transport,
};

/* Collective. NCCL connects a pair of ranks, and allocates their buffers, when they first exchange
 * something; likewise for reductions. Doing that at start-up keeps it out of the solvers' times,
 * and means that the free memory is measured after those buffers exist. */
static hlg_status connect_peers(hlg_context *context)
{
    int ranks = context->ranks;
    size_t bytes = (size_t)ranks * MESSAGE_ALIGNMENT;
    pool scratch = pool_open(context);
    exchange_plan plan = exchange_open(&scratch);
    char *messages = TAKE_DEVICE_ZEROED(&scratch, char, 2 * (int64_t)bytes);
    if (agree(context) == HLG_OK) {
        for (int peer = 0; peer < ranks; peer++)
            if (peer != context->rank && abs(peer - context->rank) <= FARTHEST_CONNECTED_PEER)
                plan.sends[peer] =
                    plan.receives[peer] = {aligned_offset(0, peer), MESSAGE_ALIGNMENT};
        exchange_device(context, &plan, messages, messages + bytes);
        reduce_min(context, (int64_t *)messages, 1);
        reduce_sum(context, (double *)messages, 1);
        wait_for_stream(context);
    }
    pool_close(&scratch);
    return agree(context);
}

hlg_status gpu_open_nccl(hlg_context *context)
{
    gpu_call_timer timer(context);
    cuda_state *cuda = context->cuda;
    context->transport = &NCCL_TRANSPORT;
    /* At equal priority, an exchange would wait for the kernel that it is meant to overlap. */
    int highest = 0;
    cuda_ok(context, cudaDeviceGetStreamPriorityRange(nullptr, &highest), "creating a stream");
    cuda_ok(context,
            cudaStreamCreateWithPriority(&cuda->exchange_stream, cudaStreamNonBlocking, highest),
            "creating a stream");
    cuda_ok(context, cudaEventCreateWithFlags(&cuda->packed, cudaEventDisableTiming),
            "creating an event");
    cuda_ok(context, cudaEventCreateWithFlags(&cuda->exchanged, cudaEventDisableTiming),
            "creating an event");

    context->measures.communication_untimed = !context->tuning.time_transfers;
    while (context->tuning.time_transfers && cuda->timing_events_made < MOST_TIMING_EVENTS &&
           !failed(context))
        cuda->timing_events_made +=
            cuda_ok(context,
                    cudaEventCreateWithFlags(&cuda->timing_events[cuda->timing_events_made],
                                             cudaEventDefault),
                    "creating an event");

    ncclUniqueId id = {};
    ncclResult_t result = context->rank == 0 ? ncclGetUniqueId(&id) : ncclSuccess;
    if (result != ncclSuccess)
        fail(context, HLG_FAILED,
             "NCCL cannot start: %s; NCCL_DEBUG=WARN tells more (or pass "
             "--transport mpi)",
             ncclGetErrorString(result));
    TRY(agree(context));
    broadcast(context, &id, sizeof id, 0);
    require(context, ncclCommInitRank(&cuda->nccl, context->ranks, id, context->rank), "start-up");
    return connect_peers(context);
}
