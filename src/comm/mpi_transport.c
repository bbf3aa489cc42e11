/* The MPI transport: direct on the CPU, and through host copies for GPUs that ranks share. */
#include "comm/transport.h"

#include "comm/collective.h"
#include "comm/mpi_handles.h"
#include "core/device.h"

/* Posts, for each other rank, the send and the receive that start `done` bytes into their extents.
 * Returns whether there were any. */
static bool post_messages(hlg_context *context, const exchange_plan *plan, const char *from,
                          char *to, size_t done)
{
    size_t most = (size_t)context->tuning.message_bytes;
    bool any = false;
    for (int peer = 0; peer < context->ranks; peer++) {
        extent in = plan->receives[peer];
        extent out = plan->sends[peer];
        if (peer == context->rank)
            continue;
        if (in.bytes > done)
            MPI_Irecv(to + in.offset + done, (int)LESSER(in.bytes - done, most), MPI_BYTE, peer,
                      TAG_EXCHANGE, context->communicator->all,
                      &context->communicator->requests[peer]);
        if (out.bytes > done)
            MPI_Isend(from + out.offset + done, (int)LESSER(out.bytes - done, most), MPI_BYTE, peer,
                      TAG_EXCHANGE, context->communicator->all,
                      &context->communicator->requests[context->ranks + peer]);
        any |= in.bytes > done || out.bytes > done;
    }
    return any;
}

/* They are waited for one by one, because in MPI_Waitall GCC takes MPICH's MPI_STATUSES_IGNORE for
 * an array that is too short. */
static void wait_for_requests(hlg_context *context, MPI_Request *requests, int count)
{
    double since = clock_seconds();
    for (int i = 0; i < count; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    charge_communication(context, clock_seconds() - since);
}

/* Waits for the first messages, then moves what did not fit in them. */
static void finish_messages(hlg_context *context, const exchange_plan *plan, const char *from,
                            char *to)
{
    size_t done = 0;
    do {
        wait_for_requests(context, context->communicator->requests, 2 * context->ranks);
        done += (size_t)context->tuning.message_bytes;
    } while (post_messages(context, plan, from, to, done));
}

void(exchange_host)(hlg_context *context, exchange_plan *plan, const void *from, void *to)
{
    extent own = plan->sends[context->rank];
    if (own.bytes > 0)
        memcpy((char *)to + plan->receives[context->rank].offset, (const char *)from + own.offset,
               own.bytes);
    post_messages(context, plan, from, to, 0);
    finish_messages(context, plan, from, to);
}

/* Takes the messages of the peers from `first` on that fit together. Returns the next peer. */
static int receive_wave(hlg_context *context, const extent *receives, int first,
                        const wave_receiver *receiver, bool replies)
{
    MPI_Comm all = context->communicator->all;
    MPI_Request *requests = context->communicator->requests + 2 * (size_t)context->ranks;
    size_t used = 0;
    int end = first;
    for (; end < context->ranks && used + receives[end].bytes <= receiver->room;
         used += receives[end++].bytes)
        if (receives[end].bytes > 0)
            MPI_Irecv(receiver->buffer + used, (int)receives[end].bytes, MPI_BYTE, end,
                      TAG_EXCHANGE, all, &requests[end]);
    wait_for_requests(context, requests + first, end - first);
    receiver->on_wave(receiver->user, used);
    used = 0;
    for (int peer = first; peer < end && replies; used += receives[peer++].bytes)
        if (receives[peer].bytes > 0)
            MPI_Isend(receiver->buffer + used, (int)receives[peer].bytes, MPI_BYTE, peer, TAG_REPLY,
                      all, &requests[peer]);
    wait_for_requests(context, requests + first, end - first);
    return end;
}

void exchange_in_waves(hlg_context *context, const exchange_plan *plan, const char *from,
                       const wave_receiver *receiver, char *replies)
{
    MPI_Comm all = context->communicator->all;
    MPI_Request *requests = context->communicator->requests;
    for (int peer = 0; peer < context->ranks; peer++) {
        extent out = plan->sends[peer];
        if (out.bytes > 0 && replies)
            MPI_Irecv(replies + out.offset, (int)out.bytes, MPI_BYTE, peer, TAG_REPLY, all,
                      &requests[peer]);
        if (out.bytes > 0)
            MPI_Isend(from + out.offset, (int)out.bytes, MPI_BYTE, peer, TAG_EXCHANGE, all,
                      &requests[context->ranks + peer]);
    }
    for (int peer = 0; peer < context->ranks;)
        peer = receive_wave(context, plan->receives, peer, receiver, replies != NULL);
    wait_for_requests(context, requests, 2 * context->ranks);
}

static void begin(hlg_context *context, exchange_plan *plan)
{
    extent own = plan->sends[context->rank];
    count_bytes_sent(context, plan);
    if (own.bytes > 0)
        context->device->copy(context, (char *)plan->to + plan->receives[context->rank].offset,
                              (const char *)plan->from + own.offset, own.bytes);
    if (context->device->is_host) {
        post_messages(context, plan, plan->from, plan->to, 0);
        return;
    }
    for (int peer = 0; peer < context->ranks; peer++) {
        extent out = plan->sends[peer];
        if (out.bytes > 0 && peer != context->rank)
            context->device->download(context, plan->staged_from + out.offset,
                                      (const char *)plan->from + out.offset, out.bytes);
    }
    post_messages(context, plan, plan->staged_from, plan->staged_to, 0);
}

static void end(hlg_context *context, exchange_plan *plan)
{
    if (context->device->is_host) {
        finish_messages(context, plan, plan->from, plan->to);
        return;
    }
    finish_messages(context, plan, plan->staged_from, plan->staged_to);
    for (int peer = 0; peer < context->ranks; peer++) {
        extent in = plan->receives[peer];
        if (in.bytes > 0 && peer != context->rank)
            context->device->upload(context, (char *)plan->to + in.offset,
                                    plan->staged_to + in.offset, in.bytes);
    }
    if (context->ranks > 1) /* The next exchange reuses the staging buffer. */
        context->device->wait(context);
}

static void reduce(hlg_context *context, void *words, int count, value_type type, reduce_op combine)
{
    if (context->ranks == 1)
        return;
    int64_t staged[4096];
    for (int64_t *next = words, left = count; left > 0; left -= (int64_t)COUNT_OF(staged)) {
        int64_t piece = LESSER(left, (int64_t)COUNT_OF(staged));
        size_t bytes = (size_t)piece * sizeof *staged;
        memset(staged, 0, bytes);
        context->device->download(context, staged, next, bytes);
        double since = clock_seconds();
        all_reduce(context, staged, piece, type, combine);
        charge_communication(context, clock_seconds() - since);
        context->device->upload(context, next, staged, bytes);
        if (bytes > SMALL_UPLOAD_BYTES)
            context->device->wait(context);
        next += piece;
    }
}

static void reduce_min(hlg_context *context, int64_t *words, int count)
{
    reduce(context, words, count, AS_INT64, REDUCE_MIN);
}

static void reduce_sum(hlg_context *context, double *words, int count)
{
    reduce(context, words, count, AS_DOUBLE, REDUCE_SUM);
}

static void close_transport(hlg_context *context)
{
    (void)context;
}

const transport mpi_transport = {
    .name = "mpi",
    .begin = begin,
    .end = end,
    .reduce_min = reduce_min,
    .reduce_sum = reduce_sum,
    .close = close_transport,
};
