#include "sssp/bucket_queue.h"

#include <math.h>

#include "comm/self_check.h"

/* In chunks. Slabs grow from 64 KiB to 8 MiB, a size that is given huge pages. */
enum { SMALLEST_SLAB = 64, LARGEST_SLAB = 8192 };

bool bucket_queue_open(bucket_queue *queue, pool *owner, int threads)
{
    *queue = (bucket_queue){.owner = owner, .thread_count = threads};
    queue->threads = TAKE_ZEROED(owner, thread_buckets, threads);
    return queue->threads != NULL;
}

static void place_buckets(bucket_queue *queue, double origin, double width)
{
    queue->origin = queue->least_in_first = origin;
    queue->width = fmin(fmax(width, 1e-300), 1e300); /* So that the reciprocal is finite. */
    queue->buckets_per_unit = 1 / queue->width;
    queue->current = 0;
    for (int thread = 0; thread < queue->thread_count; thread++)
        queue->threads[thread].least_overflow = INFINITY;
}

/* Moves a bucket's chunks from all threads to the front of `taken`. */
static queue_chunk *take_onto(bucket_queue *queue, int bucket, queue_chunk *taken, int64_t *count)
{
    for (int thread = 0; thread < queue->thread_count; thread++) {
        queue_chunk **head = &queue->threads[thread].buckets[bucket];
        while (*head) { /* Reversing the list puts the oldest entries first. */
            queue_chunk *moved = *head;
            *head = moved->next;
            moved->next = taken;
            taken = moved;
            ++*count;
        }
    }
    return taken;
}

queue_chunk *bucket_queue_take(bucket_queue *queue, int bucket, int64_t *count)
{
    *count = 0;
    return take_onto(queue, bucket, NULL, count);
}

static queue_chunk *take_everything(bucket_queue *queue)
{
    queue_chunk *taken = NULL;
    int64_t count = 0;
    for (int bucket = LONG_ROW_LIST; bucket >= queue->current; bucket--)
        taken = take_onto(queue, bucket, taken, &count);
    return taken;
}

void bucket_queue_recycle(bucket_queue *queue, queue_chunk *used)
{
    thread_buckets *home = &queue->threads[used->home];
    used->next = home->spare;
    home->spare = used;
    home->in_use--;
}

void bucket_queue_reset(bucket_queue *queue, double width)
{
    for (queue_chunk *left = take_everything(queue), *next; left; left = next) {
        next = left->next;
        bucket_queue_recycle(queue, left);
    }
    place_buckets(queue, 0, width);
}

double bucket_queue_least(bucket_queue *queue)
{
    for (; queue->current < OVERFLOW_BUCKET;
         queue->current++, queue->least_in_first = queue->origin)
        for (int thread = 0; thread < queue->thread_count; thread++)
            if (queue->threads[thread].buckets[queue->current])
                return queue->current == 0 ? queue->least_in_first
                                           : queue->origin + queue->current * queue->width;
    double least = INFINITY;
    for (int thread = 0; thread < queue->thread_count; thread++)
        least = LESSER(least, queue->threads[thread].least_overflow);
    return least;
}

int64_t bucket_queue_size(const bucket_queue *queue)
{
    int64_t chunks = 0;
    for (int thread = 0; thread < queue->thread_count; thread++)
        chunks += queue->threads[thread].in_use;
    return chunks * CHUNK_ENTRIES;
}

void bucket_queue_rebuild(bucket_queue *queue, double width, const double *distances)
{
    double origin = bucket_queue_least(queue);
    queue_chunk *taken = take_everything(queue);
    place_buckets(queue, origin, width);
    for (queue_chunk *next; taken; taken = next) {
        next = taken->next;
        for (uint64_t fresh = fresh_entries(taken, distances); fresh; fresh &= fresh - 1)
            bucket_queue_push(queue, &queue->threads[taken->home],
                              taken->entries[__builtin_ctzll(fresh)]);
        bucket_queue_recycle(queue, taken);
    }
}

static void add_slab(bucket_queue *queue, thread_buckets *own)
{
    int64_t count = LESSER(GREATER(own->allocated, SMALLEST_SLAB), LARGEST_SLAB);
    queue_chunk *slab = TAKE(queue->owner, queue_chunk, count);
    for (int64_t i = count - 1; slab && i >= 0; i--) {
        slab[i].home = (int)(own - queue->threads);
        slab[i].next = own->spare;
        own->spare = &slab[i];
        own->allocated++;
    }
}

queue_chunk *bucket_queue_add_chunk(bucket_queue *queue, thread_buckets *own, int bucket)
{
    if (!own->spare)
        add_slab(queue, own);
    queue_chunk *opened = own->spare;
    if (!opened)
        return NULL;
    own->spare = opened->next;
    own->in_use++;
    opened->count = 0;
    opened->next = own->buckets[bucket];
    own->buckets[bucket] = opened;
    return opened;
}

void bucket_queue_assert_valid(const bucket_queue *queue)
{
    hlg_context *context = queue->owner->context;
    if (!should_assert(context))
        return;
    int64_t listed = 0;
    int64_t in_use = 0;
    for (const thread_buckets *own = queue->threads; own < queue->threads + queue->thread_count;
         own++) {
        in_use += own->in_use;
        for (int bucket = 0; bucket <= LONG_ROW_LIST; bucket++)
            for (const queue_chunk *items = own->buckets[bucket]; items;
                 items = items->next, listed++) {
                ASSERT(context, bucket >= queue->current && bucket != LONG_ROW_LIST);
                ASSERT(context, items->count > 0 && items->count <= CHUNK_ENTRIES);
                /* An entry may wait in a later bucket than its distance belongs to, but never in an
                 * earlier one. */
                for (int i = 0; i < items->count; i++)
                    ASSERT(context, bucket_for(queue, items->entries[i].distance) <= bucket);
            }
    }
    ASSERT(context, listed == in_use);
}
