/* The transport table: moving device memory between ranks, by MPI or by NCCL.
 *
 * A rank that has failed still takes part, with whatever its buffers hold, until the next agree().
 * NCCL only queues work, so wait for the device before the next MPI call.
 *
 * What is on the device goes through the transport. Reading text, writing results and control
 * messages use MPI on the host. */
#ifndef HLG_COMM_TRANSPORT_H
#define HLG_COMM_TRANSPORT_H

#include "comm/self_check.h"

/* Part of a buffer, in bytes. */
typedef struct extent {
    size_t offset, bytes;
} extent;

/* What goes to each rank and comes from it. Both ends know each size beforehand. */
typedef struct exchange_plan {
    extent *sends, *receives; /* [ranks] */
    const void *from;
    void *to;
    /* Staging buffers for `from` and `to`, or NULL. They are on the host where MPI moves a GPU's
     * data, and on the device where NCCL would find messages misaligned. */
    char *staged_from, *staged_to;
} exchange_plan;

enum {
    /* NCCL moves 16 bytes at a time from and to addresses that are multiples of 16, and otherwise
     * one byte at a time. */
    MESSAGE_ALIGNMENT = 16,
    /* Up to this size, moving single bytes costs less than launching a kernel to align them. */
    SMALL_MESSAGE_BYTES = 4096,
};

/* Returns where a rank's message starts once gaps have been put between consecutive
 * messages to align each. Given the buffer's size and the number of ranks, it returns the
 * size with the gaps. */
static inline size_t aligned_offset(size_t offset, int rank)
{
    return (offset / MESSAGE_ALIGNMENT + (size_t)rank) * MESSAGE_ALIGNMENT;
}

typedef struct transport {
    const char *name;
    bool on_stream; /* Calls are queued on the device, and cost the host no wait. */

    /* Collective. These start and complete an exchange. In between, the device may work on other
     * memory. Only one exchange may be in flight at a time. */
    void (*begin)(hlg_context *context, exchange_plan *plan);
    void (*end)(hlg_context *context, exchange_plan *plan);
    /* Collective. These replace each of the device's words[count] by its minimum, or its sum, over
     * the ranks. */
    void (*reduce_min)(hlg_context *context, int64_t *words, int count);
    void (*reduce_sum)(hlg_context *context, double *words, int count);

    void (*close)(hlg_context *context);
} transport;

extern const transport mpi_transport;

/* An exchange of host memory, with every extent empty. */
exchange_plan exchange_open(pool *owner);
/* An exchange of device memory, between buffers of at most these sizes. Extents are multiples of
 * 4 bytes, and lie in rank order. */
exchange_plan exchange_open_device(pool *owner, size_t from_bytes, size_t to_bytes);
/* The same for a caller that aligns every message itself, which saves NCCL two copies. */
exchange_plan exchange_open_aligned(pool *owner, size_t from_bytes, size_t to_bytes);
/* Returns the size of the largest message that is moved without staging, however it is aligned. */
size_t largest_unaligned_message(const hlg_context *context);

/* Returns the plan for the same messages on their way back. */
static inline exchange_plan reversed_exchange(const exchange_plan *plan)
{
    exchange_plan back = {plan->receives, plan->sends,     NULL,
                          NULL,           plan->staged_to, plan->staged_from};
    return back;
}

/* Sets extents[ranks] to the consecutive ranges that starts[ranks + 1] gives in items. */
void extents_from_starts(extent *extents, const int64_t *starts, int ranks, size_t item_bytes);

/* Collective. A whole exchange of host memory over MPI, or of device memory over the transport. */
void exchange_host(hlg_context *context, exchange_plan *plan, const void *from, void *to);
#define exchange_host(context, ...) exchange_host(HERE(context), __VA_ARGS__)
void exchange_device(hlg_context *context, exchange_plan *plan, const void *from, void *to);

/* Takes messages that together may be larger than its buffer, though no single one is. */
typedef struct wave_receiver {
    char *buffer;
    size_t room; /* Under 2 GiB. */
    /* Called for each wave, when the first `bytes` of the buffer hold whole messages. */
    void (*on_wave)(void *user, size_t bytes);
    void *user;
} wave_receiver;

/* Collective. An exchange of host memory in which no rank sends to itself, and each receives in
 * waves at its own pace. Unless `replies` is NULL, each message goes back as on_wave left it, to
 * the place there that it had in `from`. */
void exchange_in_waves(hlg_context *context, const exchange_plan *plan, const char *from,
                       const wave_receiver *receiver, char *replies);

/* Collective. Redistributes a device array of words from the ranges before[ranks + 1] to the ranges
 * after[ranks + 1]. `from` is this rank's old range, and `to` receives its new one. */
hlg_status shift_words(hlg_context *context, const int64_t *before, const int64_t *from,
                       const int64_t *after, int64_t *to);
/* Collective. Sends the device's items from out_starts[r] to before out_starts[r + 1] to each rank
 * r, and receives that rank's at in_starts[r]. Waits for the device. */
hlg_status exchange_ranges(hlg_context *context, const void *from, const int64_t *out_starts,
                           void *to, const int64_t *in_starts, size_t item_bytes);
/* Collective. Returns the *count items of all ranks' lists, concatenated in rank order, in host
 * memory. Returns NULL after a failure. */
void *gather_everywhere(pool *owner, const list *own, size_t item_bytes, int64_t *count);
/* Collective. Returns the minimum of a host value over the ranks, reduced through the transport. */
int64_t transport_min(hlg_context *context, int64_t value);

/* Whether the host may queue rounds, exchanges included, without waiting for the device. */
bool can_run_ahead(const hlg_context *context);

/* Adds what the exchange sends to other ranks to the context's counter. */
void count_bytes_sent(hlg_context *context, const exchange_plan *plan);

#endif
