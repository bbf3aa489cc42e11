/* The CPU's queue: a ladder of buckets, each a narrow range of distances, and one more for all that
 * lies beyond. Every thread has a lane of its own, so queueing takes no lock.
 *
 * An entry is never updated. It is stale once its vertex has a shorter distance than it records. */
#ifndef HLG_SSSP_BUCKET_QUEUE_H
#define HLG_SSSP_BUCKET_QUEUE_H

#include "core/pool.h"

enum {
    BUCKETS = 256,             /* The open chunk of each, 1 KiB, stays in the L2 cache. */
    OVERFLOW_BUCKET = BUCKETS, /* The bucket past the last rung. */
    HUB_LIST,                  /* Not a range of distances: the caller's own list. */
    CHUNK_ENTRIES = 63,        /* They fit a mask, and are enough loads to hide memory latency. */
};

typedef struct queue_entry {
    double distance;
    local_index vertex;
} queue_entry;

typedef struct queue_chunk {
    struct queue_chunk *next;
    int count;
    int home; /* The lane that it returns to. */
    queue_entry entries[CHUNK_ENTRIES];
} queue_chunk;

typedef struct thread_buckets {
    queue_chunk *buckets[HUB_LIST + 1];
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
    int current;           /* No rung below this one holds anything. */
} bucket_queue;

bool bucket_queue_open(bucket_queue *queue, pool *owner, int threads);
/* Empties the ladder and puts its foot at distance 0. */
void bucket_queue_reset(bucket_queue *queue, double width);

/* Moves `lowest` up to the first bucket in use, and returns where that starts; infinity if none. */
double bucket_queue_least(bucket_queue *queue);
/* Removes a bucket from all lanes, as a list of *count chunks. */
queue_chunk *bucket_queue_take(bucket_queue *queue, int bucket, int64_t *count);
void bucket_queue_recycle(bucket_queue *queue, queue_chunk *used);
/* About how many entries there are. */
int64_t bucket_queue_size(const bucket_queue *queue);

/* Starts the rungs afresh at bucket_queue_least(), and sorts the entries that are not stale into
 * them. */
void bucket_queue_rebuild(bucket_queue *queue, double width, const double *distances);

/* It holds between two rounds. */
void bucket_queue_assert_valid(const bucket_queue *queue);

/* Puts an empty chunk at the head of a bucket. NULL after a failure. */
queue_chunk *bucket_queue_add_chunk(bucket_queue *queue, thread_buckets *own, int bucket);

/* Other threads may be lowering it. */
static inline int64_t load_distance_bits(const double *distances, local_index vertex)
{
    typedef int64_t __attribute__((may_alias)) distance_bits;
    return __atomic_load_n((const distance_bits *)&distances[vertex], __ATOMIC_RELAXED);
}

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

/* Queues an entry on its own rung, or on the lowest if that is higher. */
static inline void bucket_queue_push(bucket_queue *queue, thread_buckets *own, queue_entry item)
{
    int bucket = GREATER(bucket_for(queue, item.distance), queue->current);
    if (bucket == OVERFLOW_BUCKET)
        own->least_overflow = LESSER(own->least_overflow, item.distance);
    bucket_queue_append(queue, own, bucket, item);
}

#endif
