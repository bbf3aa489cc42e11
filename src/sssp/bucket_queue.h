/* The CPU's queue: a ladder of buckets, each a narrow range of distances, and one more for all that
 * lies beyond. Every thread has a lane of its own, so queueing takes no lock.
 *
 * An entry is never updated. It is stale once its vertex has a shorter distance than it records. */
#ifndef HLG_SSSP_BUCKET_QUEUE_H
#define HLG_SSSP_BUCKET_QUEUE_H

#include "core/pool.h"

enum {
    RUNGS = 256,        /* The open chunk of each, 1 KiB, stays in the L2 cache. */
    BEYOND = RUNGS,     /* The bucket past the last rung. */
    SET_ASIDE,          /* Not a range of distances: the caller's own list. */
    CHUNK_ENTRIES = 63, /* They fit a mask, and are enough loads to hide memory latency. */
};

typedef struct entry {
    double distance;
    local_index vertex;
} entry;

typedef struct chunk {
    struct chunk *next;
    int count;
    int home; /* The lane that it returns to. */
    entry entries[CHUNK_ENTRIES];
} chunk;

typedef struct lane {
    chunk *buckets[SET_ASIDE + 1];
    chunk *spare;
    int64_t allocated, in_use; /* Chunks. */
    double least_beyond;
} lane;

typedef struct ladder {
    pool *owner;
    lane *lanes;
    int lane_count;
    double origin, width, rungs_per_unit;
    double foot; /* The origin, or the least entry that has come in below it. */
    int lowest;  /* No rung below this one holds anything. */
} ladder;

bool ladder_open(ladder *queue, pool *owner, int lanes);
/* Empties the ladder and puts its foot at distance 0. */
void ladder_reset(ladder *queue, double width);

/* Moves `lowest` up to the first bucket in use, and returns where that starts; infinity if none. */
double ladder_least(ladder *queue);
/* Removes a bucket from all lanes, as a list of *count chunks. */
chunk *ladder_take(ladder *queue, int bucket, int64_t *count);
void ladder_give_back(ladder *queue, chunk *used);
/* About how many entries there are. */
int64_t ladder_size(const ladder *queue);

/* Starts the rungs afresh at ladder_least(), and sorts the entries that are not stale into them. */
void ladder_rebuild(ladder *queue, double width, const double *distances);

/* It holds between two rounds. */
void bucket_queue_assert_valid(const ladder *queue);

/* Puts an empty chunk at the head of a bucket. NULL after a failure. */
chunk *ladder_open_chunk(ladder *queue, lane *own, int bucket);

/* Other threads may be lowering it. */
static inline int64_t load_distance_bits(const double *distances, local_index vertex)
{
    typedef int64_t __attribute__((may_alias)) distance_bits;
    return __atomic_load_n((const distance_bits *)&distances[vertex], __ATOMIC_RELAXED);
}

/* A bit for each entry that is not stale. */
static inline uint64_t fresh_entries(const chunk *items, const double *distances)
{
    uint64_t fresh = 0;
    for (int i = items->count - 1; i >= 0; i--)
        fresh = 2 * fresh + (bits_of(items->entries[i].distance) ==
                             load_distance_bits(distances, items->entries[i].vertex));
    return fresh;
}

static inline int bucket_for(const ladder *queue, double distance)
{
    double rung = (distance - queue->origin) * queue->rungs_per_unit;
    return (int)LESSER(GREATER(rung, 0.0), (double)BEYOND);
}

static inline void ladder_append(ladder *queue, lane *own, int bucket, entry item)
{
    chunk *head = own->buckets[bucket];
    if (__builtin_expect(!head || head->count == CHUNK_ENTRIES, 0))
        head = ladder_open_chunk(queue, own, bucket);
    if (head)
        head->entries[head->count++] = item;
}

/* Queues an entry on its own rung, or on the lowest if that is higher. */
static inline void ladder_push(ladder *queue, lane *own, entry item)
{
    int bucket = GREATER(bucket_for(queue, item.distance), queue->lowest);
    if (bucket == BEYOND)
        own->least_beyond = LESSER(own->least_beyond, item.distance);
    ladder_append(queue, own, bucket, item);
}

#endif
