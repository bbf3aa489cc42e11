#include "sssp/bucket_queue.h"

#include <math.h>

#include "comm/self_check.h"

/* Chunks are allocated in slabs that grow from 64 KiB to 8 MiB, which gets huge pages. */
enum { SMALLEST_SLAB = 64, LARGEST_SLAB = 8192 };

bool ladder_open(ladder *queue, pool *owner, int lanes)
{
    *queue = (ladder){.owner = owner, .lane_count = lanes};
    queue->lanes = TAKE_ZEROED(owner, lane, lanes);
    return queue->lanes != NULL;
}

static void place_rungs(ladder *queue, double origin, double width)
{
    queue->origin = queue->foot = origin;
    queue->width = fmin(fmax(width, 1e-300), 1e300); /* So that the reciprocal is finite. */
    queue->rungs_per_unit = 1 / queue->width;
    queue->lowest = 0;
    for (int l = 0; l < queue->lane_count; l++)
        queue->lanes[l].least_beyond = INFINITY;
}

/* Puts a bucket's chunks from all lanes in front of `taken`. */
static chunk *take_onto(ladder *queue, int bucket, chunk *taken, int64_t *count)
{
    for (int l = 0; l < queue->lane_count; l++) {
        chunk **head = &queue->lanes[l].buckets[bucket];
        while (*head) { /* Reversing the list puts the oldest entries first. */
            chunk *moved = *head;
            *head = moved->next;
            moved->next = taken;
            taken = moved;
            ++*count;
        }
    }
    return taken;
}

chunk *ladder_take(ladder *queue, int bucket, int64_t *count)
{
    *count = 0;
    return take_onto(queue, bucket, NULL, count);
}

static chunk *take_everything(ladder *queue)
{
    chunk *taken = NULL;
    int64_t count = 0;
    for (int bucket = SET_ASIDE; bucket >= queue->lowest; bucket--)
        taken = take_onto(queue, bucket, taken, &count);
    return taken;
}

void ladder_give_back(ladder *queue, chunk *used)
{
    lane *home = &queue->lanes[used->home];
    used->next = home->spare;
    home->spare = used;
    home->in_use--;
}

void ladder_reset(ladder *queue, double width)
{
    for (chunk *left = take_everything(queue), *next; left; left = next) {
        next = left->next;
        ladder_give_back(queue, left);
    }
    place_rungs(queue, 0, width);
}

double ladder_least(ladder *queue)
{
    for (; queue->lowest < BEYOND; queue->lowest++, queue->foot = queue->origin)
        for (int l = 0; l < queue->lane_count; l++)
            if (queue->lanes[l].buckets[queue->lowest])
                return queue->lowest == 0 ? queue->foot
                                          : queue->origin + queue->lowest * queue->width;
    double least = INFINITY;
    for (int l = 0; l < queue->lane_count; l++)
        least = LESSER(least, queue->lanes[l].least_beyond);
    return least;
}

int64_t ladder_size(const ladder *queue)
{
    int64_t chunks = 0;
    for (int l = 0; l < queue->lane_count; l++)
        chunks += queue->lanes[l].in_use;
    return chunks * CHUNK_ENTRIES;
}

void ladder_rebuild(ladder *queue, double width, const double *distances)
{
    double origin = ladder_least(queue);
    chunk *taken = take_everything(queue);
    place_rungs(queue, origin, width);
    for (chunk *next; taken; taken = next) {
        next = taken->next;
        for (uint64_t fresh = fresh_entries(taken, distances); fresh; fresh &= fresh - 1)
            ladder_push(queue, &queue->lanes[taken->home], taken->entries[__builtin_ctzll(fresh)]);
        ladder_give_back(queue, taken);
    }
}

static void add_slab(ladder *queue, lane *own)
{
    int64_t count = LESSER(GREATER(own->allocated, SMALLEST_SLAB), LARGEST_SLAB);
    chunk *slab = TAKE(queue->owner, chunk, count);
    for (int64_t i = count - 1; slab && i >= 0; i--) {
        slab[i].home = (int)(own - queue->lanes);
        slab[i].next = own->spare;
        own->spare = &slab[i];
        own->allocated++;
    }
}

chunk *ladder_open_chunk(ladder *queue, lane *own, int bucket)
{
    if (!own->spare)
        add_slab(queue, own);
    chunk *opened = own->spare;
    if (!opened)
        return NULL;
    own->spare = opened->next;
    own->in_use++;
    opened->count = 0;
    opened->next = own->buckets[bucket];
    own->buckets[bucket] = opened;
    return opened;
}

void bucket_queue_assert_valid(const ladder *queue)
{
    hlg_context *context = queue->owner->context;
    if (!should_assert(context))
        return;
    int64_t listed = 0;
    int64_t in_use = 0;
    for (const lane *own = queue->lanes; own < queue->lanes + queue->lane_count; own++) {
        in_use += own->in_use;
        for (int bucket = 0; bucket <= SET_ASIDE; bucket++)
            for (const chunk *items = own->buckets[bucket]; items; items = items->next, listed++) {
                ASSERT(context, bucket >= queue->lowest && bucket != SET_ASIDE);
                ASSERT(context, items->count > 0 && items->count <= CHUNK_ENTRIES);
                /* An entry may wait in a later bucket than its distance belongs to, but never in an
                 * earlier one. */
                for (int i = 0; i < items->count; i++)
                    ASSERT(context, bucket_for(queue, items->entries[i].distance) <= bucket);
            }
    }
    ASSERT(context, listed == in_use);
}
