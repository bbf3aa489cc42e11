/* The shuffle sends records from device to device, through the transport and in bounded memory. It
 * is to device memory what the record exchange is to the host's.
 *
 * A record is a few words. The first is a global index, and the record goes to the rank that owns
 * it. A rank writes a batch of records and calls shuffle_send(), which sorts them by owner and
 * handles the rank's own at once. The others are held back until they are enough for a collective
 * step, in which the ranks exchange the counts and then the records. Ranks with no more batches
 * join these steps from shuffle_drain(). So until then a rank must call no other collective. A rank
 * that fails just drains, and the next step spreads its failure. */
#ifndef HLG_COMM_SHUFFLE_H
#define HLG_COMM_SHUFFLE_H

#include "comm/transport.h"
#include "core/pass.h"

/* `records` is device memory, and is overwritten after the call. On a single rank it still holds
 * the records for NO_GLOBAL_INDEX, which on several ranks go nowhere. */
typedef void (*shuffle_handler)(void *user, void *records, int64_t count);

/* Arrays are device memory. */
typedef struct shuffle_job {
    int ranks, record_words;
    const int64_t *starts; /* [ranks + 1] the indices that each rank owns. */
    int64_t *records;      /* [count] those held back, and then the batch. */
    int64_t count;
    sort_arrays by_owner;  /* Each record's owner, and its place in `records`. */
    int64_t *sorted;       /* [count] the records, by owner. */
    int64_t *owner_starts; /* [ranks + 1] in `sorted`. */
} shuffle_job;

typedef struct shuffle {
    pool memory;
    shuffle_job job;
    int64_t capacity; /* Of a batch, in records. */
    int64_t *batch;   /* Device: [capacity], with room before it for the records held back. */
    int64_t held;
    int64_t *received;               /* Device. */
    int64_t *out_starts, *in_starts; /* [ranks + 1] */
    exchange_plan plan;
    bool stopped; /* Some rank has failed; what is sent is dropped. */

    shuffle_handler on_arrival;
    /* Optional, for queries; the caller sets it on all ranks or on none. Each record then goes back
     * to its sender as on_arrival left it, and is passed to this handler there. */
    shuffle_handler on_return;
    void *user;
} shuffle;

/* Returns the device memory that a shuffle needs for each record of its capacity. */
size_t shuffle_bytes_per_record(const hlg_context *context, int record_words);

/* Collective. `starts` is a host array. The capacity becomes the greatest that any rank asks for.
 * After a failure there is nothing to close. */
hlg_status shuffle_open(hlg_context *context, shuffle *open, const int64_t *starts,
                        int record_words, int64_t capacity);
/* Sends the first `count` records of open->batch. The caller must have set on_arrival. */
void shuffle_send(shuffle *open, int64_t count);
/* Collective. Returns once all ranks' records have arrived. More batches may follow. */
hlg_status shuffle_drain(shuffle *open);
/* Collective. Drains the shuffle, and frees its buffers. */
hlg_status shuffle_close(shuffle *open);

PASS void find_record_owner(const shuffle_job *job, pass_item *item)
{
    global_index index = job->records[item->index * job->record_words];
    job->by_owner.keys[item->index] = (uint64_t)range_holding(job->starts, job->ranks + 1, index);
    job->by_owner.values[item->index] = item->index;
}

PASS void move_record(const shuffle_job *job, pass_item *item)
{
    const int64_t *from = job->records + job->by_owner.values[item->index] * job->record_words;
    for (int word = 0; word < job->record_words; word++)
        job->sorted[item->index * job->record_words + word] = from[word];
}

PASS void find_owner_start(const shuffle_job *job, pass_item *item)
{
    job->owner_starts[item->index] =
        values_below((const int64_t *)job->by_owner.keys, job->count, item->index);
}

#define SHUFFLE_PASSES(X, T)                                                                       \
    X(T, find_record_owner, shuffle_job, 0)                                                        \
    X(T, move_record, shuffle_job, 0)                                                              \
    X(T, find_owner_start, shuffle_job, 0)
DECLARE_PASSES(shuffle_passes, SHUFFLE_PASSES)

#endif
