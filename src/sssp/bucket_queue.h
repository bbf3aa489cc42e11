/* The bucket queue of delta-stepping on the CPU (Meyer and Sanders, 2003). Bucket b holds the
 * vertices queued at a distance in [origin + b width, origin + (b + 1) width), and one overflow
 * bucket holds all that lie further. When only the overflow bucket is left, the queue is rebuilt
 * from a new origin. Each thread has its own set of buckets, so queueing takes no lock.
 *
 * An entry is never updated. It is stale once its vertex has a shorter distance than it records. */
#ifndef HLG_SSSP_BUCKET_QUEUE_H
#define HLG_SSSP_BUCKET_QUEUE_H

#include "core/pool.h"
#include "sssp/cpu_common.h"

enum {
    BUCKETS = 256,             /* One open chunk of 1 KiB for each stays in the L2 cache. */
    OVERFLOW_BUCKET = BUCKETS, /* For distances past the last bucket. */
    LONG_ROW_LIST,             /* Not a range of distances: the caller's own list. */
    CHUNK_ENTRIES = 63,        /* Fit a 64-bit mask, and are enough loads to hide memory latency. */
};

typedef struct queue_entry {
    double distance;
    local_index vertex;
} queue_entry;

typedef struct queue_chunk {
    struct queue_chunk *next;
    int count;
    int home; /* The thread to whose spare chunks it returns. */
    queue_entry entries[CHUNK_ENTRIES];
} queue_chunk;

typedef struct thread_buckets {
    queue_chunk *buckets[LONG_ROW_LIST + 1];
    queue_chunk *spare;
    int64_t allocated, in_use; /* Chunks. */
    double least_overflow;
} thread_buckets;

typedef struct bucket_queue {
    pool *owner;
    thread_buckets *threads;
    int thread_count;
    double origin, width, buckets_per_unit;
    double least_in_first; /* The origin, or the least entry that has come in below it. */
    int current;           /* No bucket below this one holds anything. */
} bucket_queue;

bool bucket_queue_open(bucket_queue *queue, pool *owner, int threads);
/* Empties the queue, and starts its first bucket at distance 0. */
void bucket_queue_reset(bucket_queue *queue, double width);

/* Advances `current` to the first bucket in use. Returns a lower bound on that bucket's distances,
 * or infinity if the queue is empty. */
double bucket_queue_least(bucket_queue *queue);
/* Removes a bucket from all threads, and returns it as a list of *count chunks. */
queue_chunk *bucket_queue_take(bucket_queue *queue, int bucket, int64_t *count);
void bucket_queue_recycle(bucket_queue *queue, queue_chunk *used);
/* About how many entries there are. */
int64_t bucket_queue_size(const bucket_queue *queue);

/* Starts buckets of the given width at bucket_queue_least(), and sorts the entries that are not
 * stale into them. */
void bucket_queue_rebuild(bucket_queue *queue, double width, const double *distances);

/* Checks the invariants that hold between two rounds. */
void bucket_queue_assert_valid(const bucket_queue *queue);

/* Puts an empty chunk at the head of a bucket. Returns NULL after a failure. */
queue_chunk *bucket_queue_add_chunk(bucket_queue *queue, thread_buckets *own, int bucket);

/* A bit for each entry that is not stale. */
static inline uint64_t fresh_entries(const queue_chunk *items, const double *distances)
{
    uint64_t fresh = 0;
    for (int i = items->count - 1; i >= 0; i--)
        fresh = 2 * fresh + (bits_of(items->entries[i].distance) ==
                             load_distance_bits(distances, items->entries[i].vertex));
    return fresh;
}

static inline int bucket_for(const bucket_queue *queue, double distance)
{
    double position = (distance - queue->origin) * queue->buckets_per_unit;
    return (int)LESSER(GREATER(position, 0.0), (double)OVERFLOW_BUCKET);
}

static inline void bucket_queue_append(bucket_queue *queue, thread_buckets *own, int bucket,
                                       queue_entry item)
{
    queue_chunk *head = own->buckets[bucket];
    if (__builtin_expect(!head || head->count == CHUNK_ENTRIES, 0))
        head = bucket_queue_add_chunk(queue, own, bucket);
    if (head)
        head->entries[head->count++] = item;
}

/* Queues an entry in the bucket of its distance, or in the current bucket if that is a later
 * one. */
static inline void bucket_queue_push(bucket_queue *queue, thread_buckets *own, queue_entry item)
{
    int bucket = GREATER(bucket_for(queue, item.distance), queue->current);
    if (bucket == OVERFLOW_BUCKET)
        own->least_overflow = LESSER(own->least_overflow, item.distance);
    bucket_queue_append(queue, own, bucket, item);
}

#endif
