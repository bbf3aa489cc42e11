/* Delta-stepping on the CPU (Meyer and Sanders, 2003). Queued vertices wait in buckets of distances
 * of width delta. The search repeatedly takes the first bucket in use and relaxes its vertices'
 * arcs, which may queue more vertices in that bucket or in later ones.
 *
 * Delta tunes itself. It starts at the problem's base width, narrows when vertices are improved
 * again and again within one bucket, and widens when the buckets hold too little. */
#include "sssp/cpu_relax.h"

#include <math.h>

#include "core/context.h"
#include "core/device.h"
#include "sssp/cpu_passes.h"
#include "sssp/kernels.h"

enum {
    /* A round ends after this many arcs, so that ranks exchange ghosts before they have gone far on
     * distances that are about to improve. On a single rank the limit only sets how often the clock
     * is read. */
    MULTI_RANK_ROUND_ARCS = 1 << 18,
    SINGLE_RANK_ROUND_ARCS = 1 << 22,
    /* The window of a round is steered to keep its work between these: well above the latency of an
     * exchange, and well below what is wasted by not exchanging. */
    SHORT_ROUND_ARCS = 1 << 11,
    LONG_ROUND_ARCS = 1 << 15,
    /* A vertex that another rank improves after its relaxation counts as this many arcs, as the
     * same will happen to all that it has reached. A poor partition thus gets narrow windows. */
    OVERTAKEN_ARCS = 256,
    /* Fewer repeats than this in one bucket are no reason to rebuild the queue. */
    TOLERATED_REPEATS = 1 << 10,
    MESSAGES_AHEAD = 16, /* Messages whose distances are being prefetched. */
};

static void *open_search(pool *owner, const sssp_problem *problem)
{
    int64_t ghosts = problem->graph.columns - problem->graph.rows;
    cpu_search *search = TAKE_ZEROED(owner, cpu_search, 1);
    if (!search)
        return NULL;
    search->context = owner->context;
    search->problem = *problem;
    search->waiting = TAKE(owner, local_index, ghosts);
    search->waiting_counts = TAKE(owner, int64_t, problem->ranks);
    search->is_waiting = TAKE(owner, unsigned char, ghosts);
    return bucket_queue_open(&search->queue, owner, owner->context->threads) ? search : NULL;
}

static void start(void *state, bool settled)
{
    cpu_search *search = state;
    const sssp_problem *problem = &search->problem;
    memset(search->waiting_counts, 0, (size_t)problem->ranks * sizeof *search->waiting_counts);
    if (!settled)
        memset(search->is_waiting, 0, (size_t)(problem->graph.columns - problem->graph.rows));
    memset(problem->summary, 0, ROUND_WORDS * sizeof *problem->summary);
    search->least_waiting = INFINITY;
    search->taken_below = search->window_end = 0;
    search->overtaken = 0;
    search->limits = no_limits();
    search->window_width = problem->base_width;
    search->in_bucket = search->since_rebuild = (work_count){0};

    bucket_queue_reset(&search->queue, problem->base_width);
}

static void seed_column(cpu_search *search, local_index column)
{
    double distance = search->problem.distances[column];
    if (column < search->problem.graph.rows) {
        bucket_queue_push(&search->queue, search->queue.threads, (queue_entry){distance, column});
    } else {
        search->least_waiting = LESSER(search->least_waiting, distance);
        queue_ghost(search, column, true);
    }
}

static void seed(void *state, const local_index *columns, int64_t count, double least)
{
    cpu_search *search = state;
    const double *distances = search->problem.distances;
    for (int64_t first = 0; first < count && !failed(search->context); first += 64) {
        uint64_t wanted = 0; /* A mask avoids a branch that would often be mispredicted. */
        for (int64_t i = LESSER(first + 64, count) - 1; i >= first; i--) {
            double distance = distances[columns ? columns[i] : i];
            wanted = 2 * wanted + ((distance < INFINITY) & (distance >= least));
        }
        for (; wanted; wanted &= wanted - 1) {
            int64_t i = first + __builtin_ctzll(wanted);
            seed_column(search, columns ? columns[i] : (local_index)i);
        }
    }
}

static void set_limits(void *state, const search_limits *limits)
{
    cpu_search *search = state;
    const double *restrict distances = search->problem.distances;
    uint8_t *restrict code_bounds = search->problem.code_bounds;
    int64_t columns = search->problem.graph.columns;
    const distance_band band = limits->band;
    bool has_new_band = band.horizon < INFINITY && band.horizon != search->limits.band.horizon;
    search->limits = *limits;
    if (!has_new_band)
        return;
#pragma omp parallel for num_threads(threads_for(search->context, columns))
    for (int64_t column = 0; column < columns; column++)
        code_bounds[column] =
            distances[column] == INFINITY ? UINT8_MAX : code_bound_of(band, distances[column]);
}

static void rebuild(cpu_search *search, double factor)
{
    bucket_queue_rebuild(&search->queue, search->queue.width * factor, search->problem.distances);
    search->in_bucket = search->since_rebuild = (work_count){0};
}

/* The factor by which to widen the buckets when only the overflow bucket is left. */
static double widening(const cpu_search *search)
{
    work_count since_rebuild = search->since_rebuild;
    bool cheaper_than_rebuild = 4 * since_rebuild.vertices < bucket_queue_size(&search->queue) / 2;
    bool sparse =
        since_rebuild.vertices < (int64_t)BUCKETS * CHUNK_ENTRIES * search->context->threads;
    bool orderly = 16 * since_rebuild.repeats < since_rebuild.vertices;
    return since_rebuild.vertices == 0 ? 1 : cheaper_than_rebuild ? 4 : sparse && orderly ? 2 : 1;
}

/* Returns whether the current bucket has cost enough repeats to pay for a rebuild with narrower
 * buckets. */
static bool is_wasteful(const cpu_search *search)
{
    work_count in_bucket = search->in_bucket;
    return in_bucket.repeats > TOLERATED_REPEATS && 2 * in_bucket.repeats > in_bucket.vertices &&
           4 * in_bucket.repeats > bucket_queue_size(&search->queue);
}

/* The distance up to which this round may go. Every rank computes the same value. */
static double next_window_end(cpu_search *search)
{
    const sssp_problem *problem = &search->problem;
    int64_t work = -problem->summary[ROUND_WORK];
    if (problem->ranks == 1)
        return INFINITY;
    if (work < SHORT_ROUND_ARCS)
        search->window_width = fmin(search->window_width * 1.25, 1e300);
    else if (work > LONG_ROUND_ARCS)
        search->window_width = fmax(search->window_width / 2, problem->base_width / 2);
    return double_of(problem->summary[ROUND_LEAST_PENDING]) + search->window_width;
}

/* Lists the rows of the current bucket. No distance falls meanwhile, so none is listed twice. */
static work_count take_current_bucket(cpu_search *search)
{
    const sssp_problem *problem = &search->problem;
    work_count done = {0};
    int64_t count;
    search->taken_below = search->queue.origin + (search->queue.current + 1) * search->queue.width;
    for (queue_chunk *items = bucket_queue_take(&search->queue, search->queue.current, &count),
                     *next;
         items; items = next) {
        next = items->next;
        for (uint64_t fresh = fresh_entries(items, problem->distances); fresh; fresh &= fresh - 1) {
            local_index vertex = items->entries[__builtin_ctzll(fresh)].vertex;
            int64_t degree = degree_of(&problem->graph, vertex);
            if (degree < problem->hub_degree &&
                !is_dead_end(&search->limits, problem->distances[vertex])) {
                problem->taken[(*problem->taken_count)++] = vertex;
                add_work(&done, (work_count){.arcs = degree, .vertices = 1});
            }
        }
        bucket_queue_recycle(&search->queue, items);
    }
    return done;
}

static void advance(void *state)
{
    cpu_search *search = state;
    bucket_queue *queue = &search->queue;
    double window_end = search->window_end = next_window_end(search);
    int64_t budget = search->problem.ranks == 1 ? SINGLE_RANK_ROUND_ARCS : MULTI_RANK_ROUND_ARCS;
    bucket_queue_assert_valid(queue);
    search->round = (work_count){0};
    while (search->round.arcs < budget && search->limits.allowance > 0 &&
           !failed(search->context)) {
        int previous = queue->current;
        double least = bucket_queue_least(queue);
        if (least == INFINITY || least > window_end)
            return;
        if (queue->current != previous)
            search->in_bucket = (work_count){0};

        if (queue->current == OVERFLOW_BUCKET) {
            rebuild(search, widening(search));
        } else if (is_wasteful(search)) {
            rebuild(search, 1.0 / 16);
        } else {
            work_count done =
                (search->problem.taken ? take_current_bucket : relax_current_bucket)(search);
            search->limits.allowance -= done.arcs;
            add_work(&search->round, done);
            add_work(&search->in_bucket, done);
            add_work(&search->since_rebuild, done);
        }
    }
}

static void report(void *state)
{
    cpu_search *search = state;
    const sssp_problem *problem = &search->problem;
    int64_t backlog = 0;
    for (int rank = 0; rank < problem->ranks; rank++)
        backlog = GREATER(backlog, search->waiting_counts[rank]);
    problem->summary[ROUND_LEAST_PENDING] =
        bits_of(fmin(bucket_queue_least(&search->queue), search->least_waiting));
    problem->summary[ROUND_BACKLOG] = -backlog;
    problem->summary[ROUND_WORK] = -(search->round.arcs + OVERTAKEN_ARCS * search->overtaken);
    search->overtaken = 0;
    problem->summary[ROUND_PAUSED] = -(search->limits.allowance <= 0);
    problem->summary[ROUND_LEAST_HUB] = UNREACHED_BITS;
}

static void pack(void *state, int64_t capacity)
{
    cpu_search *search = state;
    const sssp_problem *problem = &search->problem;
    const double *ghost_distances = problem->distances + problem->graph.rows;
    bool all_sent = true;
    for (int rank = 0; rank < problem->ranks; rank++) {
        if (problem->send_starts[rank] == problem->send_starts[rank + 1])
            continue;
        sssp_message *buffer = problem->send_buffer + problem->send_starts[rank];
        int64_t count = LESSER(search->waiting_counts[rank], capacity);
        int64_t left = search->waiting_counts[rank] -= count;
        const local_index *ghosts = search->waiting + problem->ghost_starts[rank] + left;
        buffer[0] = message_of((local_index)count, 0);
        for (int64_t i = 0; i < count; i++) {
            buffer[1 + i] =
                message_of(problem->ghost_origin[ghosts[i]], ghost_distances[ghosts[i]]);
            search->is_waiting[ghosts[i]] = 0;
        }
        all_sent &= left == 0;
    }
    if (all_sent)
        search->least_waiting = INFINITY;
}

/* Applies a distance that comes from outside the kernels, and may lie below the current bucket. */
static void admit(cpu_search *search, queue_entry candidate)
{
    const sssp_problem *problem = &search->problem;
    bucket_queue *queue = &search->queue;
    double before = problem->distances[candidate.vertex];
    if (candidate.distance >= before || candidate.distance > search->limits.cutoff)
        return;
    if (search->limits.lists_touched && before == INFINITY)
        list_touched(search, candidate.vertex, true);
    search->overtaken += before < search->window_end;
    problem->distances[candidate.vertex] = candidate.distance;
    if (search->limits.band.horizon < INFINITY)
        problem->code_bounds[candidate.vertex] =
            code_bound_of(search->limits.band, candidate.distance);
    queue->least_in_first = LESSER(queue->least_in_first, candidate.distance);
    queue->current = LESSER(queue->current, bucket_for(queue, candidate.distance));
    bucket_queue_push(queue, queue->threads, candidate);
}

static void unpack(void *state, int64_t capacity)
{
    cpu_search *search = state;
    const sssp_problem *problem = &search->problem;
    for (int rank = 0; rank < problem->ranks; rank++) {
        if (problem->receive_starts[rank] == problem->receive_starts[rank + 1])
            continue;
        const sssp_message *buffer = problem->receive_buffer + problem->receive_starts[rank];
        for (int64_t i = 1, count = LESSER(buffer[0].vertex, capacity); i <= count; i++) {
            __builtin_prefetch(
                &problem->distances[buffer[LESSER(i + MESSAGES_AHEAD, count)].vertex]);
            admit(search, (queue_entry){distance_in(buffer[i]), buffer[i].vertex});
        }
    }
}

static void receive(void *state, const relaxation *relaxations, int64_t count)
{
    cpu_search *search = state;
    const double *distances = search->problem.distances;
    global_index first = search->problem.first;
    work_count done = {0};
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(
            &distances[relaxations[LESSER(i + MESSAGES_AHEAD, count - 1)].head - first]);
        queue_entry candidate = {relaxations[i].distance,
                                 (local_index)(relaxations[i].head - first)};
        double before = distances[candidate.vertex];
        done.repeats += (candidate.distance < before) & (before < search->taken_below);
        admit(search, candidate);
    }
    add_work(&search->in_bucket, done);
    add_work(&search->since_rebuild, done);
}

const sssp_kernels CPU_SSSP_KERNELS = {
    .open = open_search,
    .start = start,
    .seed = seed,
    .set_limits = set_limits,
    .advance = advance,
    .report = report,
    .pack = pack,
    .unpack = unpack,
    .receive = receive,
    .mark_beyond = cpu_mark_beyond,
    .pull_beyond = cpu_pull_beyond,
    .push_beyond = cpu_push_beyond,
    .claim_parents = cpu_claim_parents,
};
