/* The transport table: moving device memory between ranks, by MPI or by NCCL.
 *
 * A rank that has failed still takes part, with whatever its buffers hold, until the next agree().
 * NCCL only queues work, so wait for the device before the next MPI call. */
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
    /* Copies of the two buffers, or NULL: on the host where MPI moves a GPU's data, and on the
     * device for the messages that NCCL would find misaligned. */
    char *staged_from, *staged_to;
} exchange_plan;

enum {
    /* NCCL moves 16 bytes at a time from and to addresses that are multiples of 16, and otherwise
     * one byte at a time. */
    MESSAGE_ALIGNMENT = 16,
    /* Up to this size, that costs less than launching a kernel to align the message. */
    SMALL_MESSAGE_BYTES = 4096,
};

/* Where a rank's message lies once gaps have been put between consecutive messages to align each.
 * With `rank` = ranks and the buffer's size, it is the size with the gaps. */
static inline size_t aligned_offset(size_t offset, int rank)
{
    return (offset / MESSAGE_ALIGNMENT + (size_t)rank) * MESSAGE_ALIGNMENT;
}

typedef struct transport {
    const char *name;
    bool on_stream; /* Calls are queued on the device, and cost the host no wait. */

    /* Collective. Between the two, the device may work on other memory. One at a time. */
    void (*begin)(hlg_context *context, exchange_plan *plan);
    void (*end)(hlg_context *context, exchange_plan *plan);
    /* Collective. The minimum, or the sum, over ranks of each of up to REDUCTION_WORDS device
     * words. */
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
/* The largest message that is sent from or to where it lies, however that is aligned. */
size_t largest_unaligned_message(const hlg_context *context);

/* Sets extents[ranks] to the consecutive ranges that starts[ranks + 1] gives in items. */
void extents_from_starts(extent *extents, const int64_t *starts, int ranks, size_t item_bytes);

/* Collective. A whole exchange of host memory over MPI, or of device memory over the transport. */
void exchange_host(hlg_context *context, exchange_plan *plan, const void *from, void *to);
#define exchange_host(context, ...) exchange_host(HERE(context), __VA_ARGS__)
void exchange_device(hlg_context *context, exchange_plan *plan, const void *from, void *to);

/* Collective. Sends host words, held in the ranges `before`, to their owners under `after`. */
hlg_status shift_words(hlg_context *context, const int64_t *before, const int64_t *from,
                       const int64_t *after, int64_t *to);
/* Collective. Every rank's items, end to end in rank order, in host memory; NULL after a failure.
 */
void *gather_everywhere(pool *owner, const list *own, size_t item_bytes, int64_t *count);
/* Collective. The minimum of a host value over ranks, by the transport's reduction tree. */
int64_t transport_min(hlg_context *context, int64_t value);

/* Whether the host may queue rounds, exchanges included, without waiting for the device. */
bool can_run_ahead(const hlg_context *context);

/* Adds what the exchange sends to other ranks to the context's counter. */
void count_bytes_sent(hlg_context *context, const exchange_plan *plan);

#endif
