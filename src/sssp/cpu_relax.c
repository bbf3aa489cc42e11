/* Relaxing one bucket of delta-stepping on the CPU. The time goes into cache misses on the heads'
 * distances, so each chunk of the bucket is handled in passes that let those misses overlap:
 *
 *     1. drop the stale entries
 *     2. list the head v and the tentative distance d[u] + w of each arc, and prefetch d[v]
 *     3. compare the tentative distances with d[v], 64 at a time, into a bit mask
 *     4. apply those that are shorter
 *
 * A comparison decides neither a branch nor the address of a store; compacting the survivors by a
 * data-dependent store takes 1.6 times as long. With a horizon, step 2 lists only the light arcs
 * and step 3 compares one-byte codes. Threads share a bucket, or a long row, only when it is large
 * enough to pay for waking them. */
#include "sssp/cpu_relax.h"

#include <math.h>
#include <omp.h>

#include "core/context.h"
#include "core/device.h"
#include "sssp/cpu_light.h"

enum {
    ROWS_AHEAD = 4,      /* Rows whose arcs are being fetched while one is relaxed. */
    LONG_ROW_FACTOR = 4, /* A row this many times `parallel_work` is itself shared among threads. */
    LONG_ROW_TASK_ARCS = 2048,
};

typedef struct row_span {
    int64_t begin, end;
    double distance;
} row_span;

/* One thread's view of the search while it relaxes. */
typedef struct worker {
    cpu_search *search;
    thread_buckets *own;
    bool alone;         /* No other thread is relaxing, so plain stores will do. */
    double bucket_end;  /* The distance at which the current bucket ends. */
    double least_ghost; /* The least distance that this thread gave to a ghost. */
    work_count done;
    double tentative[2 * SLICE_ARCS];
    local_index heads[2 * SLICE_ARCS];
} worker;

static void start_worker(worker *self, cpu_search *search, bool alone)
{
    const bucket_queue *queue = &search->queue;
    self->search = search;
    self->own = &queue->threads[alone ? 0 : omp_get_thread_num()];
    self->alone = alone;
    self->bucket_end = queue->origin + (queue->current + 1) * queue->width;
    self->least_ghost = INFINITY;
    self->done = (work_count){0};
}

void queue_ghost(cpu_search *search, local_index column, bool alone)
{
    const sssp_problem *problem = &search->problem;
    int64_t ghost = column - problem->graph.rows;
    unsigned char *flag = &search->is_waiting[ghost];
    if (alone ? *flag : __atomic_exchange_n(flag, 1, __ATOMIC_RELAXED))
        return;
    int owner = range_holding(problem->ghost_starts, problem->ranks, ghost);
    int64_t *count = &search->waiting_counts[owner];
    int64_t at = alone ? (*count)++ : __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
    search->waiting[problem->ghost_starts[owner] + at] = (local_index)ghost;
    if (alone)
        *flag = 1;
}

/* Returns whether the candidate lowered its vertex's distance. */
ALWAYS_INLINE bool relax(worker *self, queue_entry candidate)
{
    cpu_search *search = self->search;
    if (candidate.distance > search->limits.cutoff)
        return false;
    double *slot = &search->problem.distances[candidate.vertex];
    double before = self->alone ? *slot : double_of(atomic_min(slot, bits_of(candidate.distance)));
    if (candidate.distance >= before)
        return false;
    if (self->alone)
        *slot = candidate.distance;
    self->done.repeats += before < self->bucket_end;
    if (candidate.vertex < search->problem.graph.rows) {
        if (search->limits.lists_touched && before == INFINITY)
            list_touched(search, candidate.vertex, self->alone);
        bucket_queue_push(&search->queue, self->own, candidate);
    } else {
        self->least_ghost = LESSER(self->least_ghost, candidate.distance);
        queue_ghost(search, candidate.vertex, self->alone);
    }
    return true;
}

static void relax_listed(worker *self, int count)
{
    const double *distances = self->search->problem.distances;
    for (int first = 0; first < count; first += 64) {
        uint64_t shorter = 0;
        for (int i = LESSER(count, first + 64) - 1; i >= first; i--)
            shorter = 2 * shorter +
                      (bits_of(self->tentative[i]) < load_distance_bits(distances, self->heads[i]));
        for (; shorter; shorter &= shorter - 1) {
            int i = first + __builtin_ctzll(shorter);
            relax(self, (queue_entry){self->tentative[i], self->heads[i]});
        }
    }
}

ALWAYS_INLINE void relax_spans_as(weight_kind kind, worker *self, const row_span *spans, int count)
{
    const sssp_problem *problem = &self->search->problem;
    const local_index *targets = problem->graph.targets;
    const char *weights = problem->graph.weights.values;
    const double *distances = problem->distances;
    int64_t arcs = 0;
    int listed_count = 0;
    for (int row = 0; row < count; row++) {
        int64_t soon = spans[LESSER(row + ROWS_AHEAD, count - 1)].begin;
        __builtin_prefetch(targets + soon);
        __builtin_prefetch((const char *)(targets + soon) + 64);
        if (kind != WEIGHT_UNIT)
            __builtin_prefetch(weights + (size_t)soon * weight_bytes(kind));

        row_span span = spans[row];
        for (int64_t arc = span.begin; arc < span.end;) {
            for (int64_t stop = LESSER(span.end, arc + SLICE_ARCS); arc < stop;
                 arc++, listed_count++) {
                local_index target = targets[arc];
                __builtin_prefetch(&distances[target]);
                self->tentative[listed_count] = span.distance + weight_as(kind, weights, arc);
                self->heads[listed_count] = target;
            }
            if (listed_count >= SLICE_ARCS) {
                relax_listed(self, listed_count);
                listed_count = 0;
            }
        }
        arcs += span.end - span.begin;
    }
    relax_listed(self, listed_count);
    self->done.arcs += arcs;
}

/* Applies the relaxations of arcs[count], whose tentative distances are listed and whose heads have
 * been prefetched but not yet read. Most are rejected by their codes alone. */
static void relax_light_arcs(worker *self, const int64_t *arcs, int count)
{
    const sssp_problem *problem = &self->search->problem;
    const distance_band band = self->search->limits.band;
    const local_index *targets = problem->graph.targets;
    uint8_t *code_bounds = problem->code_bounds;
    int kept = 0;
    for (int first = 0; first < count; first += 64) {
        uint64_t shorter = 0;
        for (int i = LESSER(count, first + 64) - 1; i >= first; i--)
            shorter =
                2 * shorter + (code_of(band, self->tentative[i]) <=
                               __atomic_load_n(&code_bounds[targets[arcs[i]]], __ATOMIC_RELAXED));
        for (; shorter; shorter &= shorter - 1, kept++) {
            int i = first + __builtin_ctzll(shorter);
            self->tentative[kept] = self->tentative[i];
            self->heads[kept] = targets[arcs[i]];
            __builtin_prefetch(&problem->distances[self->heads[kept]], 1);
        }
    }
    for (int i = 0; i < kept; i++)
        if (relax(self, (queue_entry){self->tentative[i], self->heads[i]}))
            __atomic_store_n(&code_bounds[self->heads[i]], code_bound_of(band, self->tentative[i]),
                             __ATOMIC_RELAXED);
    self->done.arcs += count;
}

/* Reads the heads of only those arcs that may end below the horizon. */
ALWAYS_INLINE void relax_light_as(weight_kind kind, worker *self, const row_span *spans, int count)
{
    const csr graph = self->search->problem.graph;
    const char *weights = graph.weights.values;
    int64_t arcs[SLICE_ARCS + MASK_ARCS];
    int listed_count = 0;
    for (int row = 0; row < count; row++) {
        __builtin_prefetch(weights + (size_t)spans[row].begin * weight_bytes(kind));
        __builtin_prefetch(weights + (size_t)LESSER(spans[row].end, spans[row].begin + MASK_ARCS) *
                                         weight_bytes(kind));
    }
    for (int row = 0; row < count; row++) {
        row_span span = spans[row];
        double most = self->search->limits.band.horizon - span.distance;
        for (int64_t first = span.begin; most > 0 && first < span.end; first += MASK_ARCS) {
            for (uint32_t light = light_arc_mask(kind, &graph, first, span.end, most); light;
                 light &= light - 1) {
                int64_t arc = arcs[listed_count] = first + __builtin_ctz(light);
                __builtin_prefetch(&graph.targets[arc]);
                self->tentative[listed_count++] = span.distance + weight_as(kind, weights, arc);
            }
            if (listed_count >= SLICE_ARCS) {
                relax_light_arcs(self, arcs, listed_count);
                listed_count = 0;
            }
        }
    }
    relax_light_arcs(self, arcs, listed_count);
}

static void relax_spans(worker *self, const row_span *spans, int count)
{
    weight_kind kind = self->search->problem.graph.weights.kind;
    if (self->search->limits.band.horizon < INFINITY)
        FOR_WEIGHT_KIND(kind, relax_light_as, self, spans, count);
    else
        FOR_WEIGHT_KIND(kind, relax_spans_as, self, spans, count);
}

/* As fresh_entries(), but judges by the code bounds and leaves out the entries past the horizon. A
 * stale entry that passes this test only wastes work. */
static uint64_t fresh_in_band(const cpu_search *search, const queue_chunk *items)
{
    const distance_band band = search->limits.band;
    uint64_t fresh = 0;
    for (int i = items->count - 1; i >= 0; i--) {
        queue_entry item = items->entries[i];
        fresh = 2 * fresh +
                ((item.distance < band.horizon) &
                 (code_bound_of(band, item.distance) <=
                  __atomic_load_n(&search->problem.code_bounds[item.vertex], __ATOMIC_RELAXED)));
    }
    return fresh;
}

static void relax_chunk(worker *self, const queue_chunk *items)
{
    cpu_search *search = self->search;
    const hlg_context *context = search->context;
    const int64_t *offsets = search->problem.graph.offsets;
    const double *distances = search->problem.distances;
    int64_t long_size = context->threads > 1 ? context->tuning.parallel_work : INT64_MAX;
    bool banded = search->limits.band.horizon < INFINITY;
    uint64_t fresh = banded ? fresh_in_band(search, items) : (UINT64_C(1) << items->count) - 1;
    for (uint64_t rest = fresh; rest; rest &= rest - 1)
        __builtin_prefetch(&offsets[items->entries[__builtin_ctzll(rest)].vertex]);

    row_span spans[CHUNK_ENTRIES];
    int live = 0;
    for (fresh = banded ? fresh : fresh_entries(items, distances); fresh; fresh &= fresh - 1) {
        queue_entry item = items->entries[__builtin_ctzll(fresh)];
        row_span span = {offsets[item.vertex], offsets[item.vertex + 1], item.distance};
        if (span.end - span.begin >= search->problem.hub_degree ||
            is_dead_end(&search->limits, item.distance))
            continue;
        if ((span.end - span.begin) / LONG_ROW_FACTOR < long_size)
            spans[live++] = span;
        else
            bucket_queue_append(&search->queue, self->own, LONG_ROW_LIST, item);
    }
    self->done.vertices += live;
    relax_spans(self, spans, live);
}

static void finish_worker(const worker *self, work_count *total)
{
    add_work(total, self->done);
    self->search->least_waiting = LESSER(self->search->least_waiting, self->least_ghost);
}

static void relax_alone(cpu_search *search, queue_chunk *items, work_count *total)
{
    worker self;
    start_worker(&self, search, true);
    for (queue_chunk *next; items; items = next) {
        next = items->next;
        relax_chunk(&self, items);
        bucket_queue_recycle(&search->queue, items);
    }
    finish_worker(&self, total);
}

static void relax_together(cpu_search *search, queue_chunk *items, int64_t count, work_count *total)
{
    search->shared_chunks.count = 0;
    queue_chunk **shared_chunks =
        EXTEND(search->queue.owner, &search->shared_chunks, queue_chunk *, count);
    if (!shared_chunks)
        return;
    for (int64_t i = 0; i < count; i++, items = items->next)
        shared_chunks[i] = items;
#pragma omp parallel num_threads(search->context->threads)
    {
        worker self;
        start_worker(&self, search, false);
#pragma omp for schedule(dynamic) nowait
        for (int64_t i = 0; i < count; i++)
            relax_chunk(&self, shared_chunks[i]);
#pragma omp critical(halograph_work)
        finish_worker(&self, total);
    }
    for (int64_t i = 0; i < count; i++)
        bucket_queue_recycle(&search->queue, shared_chunks[i]);
}

static void relax_long_rows(cpu_search *search, const queue_chunk *long_rows, work_count *total)
{
    const int64_t *offsets = search->problem.graph.offsets;
#pragma omp parallel num_threads(search->context->threads)
    {
        worker self;
        start_worker(&self, search, false);
        for (int i = 0; i < long_rows->count; i++) {
            queue_entry row = long_rows->entries[i];
            int64_t end = offsets[row.vertex + 1];
#pragma omp for schedule(dynamic) nowait
            for (int64_t arc = offsets[row.vertex]; arc < end; arc += LONG_ROW_TASK_ARCS)
                relax_spans(&self,
                            &(row_span){arc, LESSER(arc + LONG_ROW_TASK_ARCS, end), row.distance},
                            1);
        }
#pragma omp critical(halograph_work)
        finish_worker(&self, total);
    }
}

work_count relax_current_bucket(cpu_search *search)
{
    const csr *graph = &search->problem.graph;
    work_count total = {0};
    int64_t count;
    queue_chunk *items = bucket_queue_take(&search->queue, search->queue.current, &count);

    int64_t expected_arcs = (count - 1) * CHUNK_ENTRIES * divide_up(graph->arcs, graph->rows);
    if (threads_for(search->context, expected_arcs) == 1)
        relax_alone(search, items, &total);
    else
        relax_together(search, items, count, &total);

    for (queue_chunk *long_rows = bucket_queue_take(&search->queue, LONG_ROW_LIST, &count), *next;
         long_rows; long_rows = next) {
        next = long_rows->next;
        relax_long_rows(search, long_rows, &total);
        bucket_queue_recycle(&search->queue, long_rows);
    }
    return total;
}
