/* Delta-stepping on the CPU (Meyer and Sanders, 2003), with a step that tunes itself: the rungs
 * narrow when vertices are improved again and again, and widen when they hold too little. */
#include "sssp/cpu_relax.h"

#include <math.h>

#include "core/context.h"
#include "core/device.h"

enum {
    /* A round ends after this many arcs, so that ranks hear from each other before they have gone
     * far on distances that are about to improve. Alone, it only spaces out the looks at the clock.
     */
    SHARED_ROUND_ARCS = 1 << 18,
    SOLITARY_ROUND_ARCS = 1 << 22,
    /* The span of a round is steered to keep its work between these: well above the latency of an
     * exchange, and well below what is wasted by not exchanging. */
    SHORT_ROUND_ARCS = 1 << 11,
    LONG_ROUND_ARCS = 1 << 15,
    /* Fewer repeats on one rung are no reason to rebuild the ladder. */
    TOLERATED_REPEATS = 1 << 10,
    MESSAGES_AHEAD = 16, /* Whose distances are being fetched. */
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
    return ladder_open(&search->queue, owner, owner->context->threads) ? search : NULL;
}

static void start(void *state, bool settled)
{
    cpu_search *search = state;
    const sssp_problem *problem = &search->problem;
    memset(search->waiting_counts, 0, (size_t)problem->ranks * sizeof *search->waiting_counts);
    if (!settled)
        memset(search->is_waiting, 0, (size_t)(problem->graph.columns - problem->graph.rows));
    memset(problem->tally, 0, TALLY_WORDS * sizeof *problem->tally);
    search->least_waiting = INFINITY;
    search->allowance = INT64_MAX;
    search->band = no_band();
    search->span = problem->base_width;
    search->rung = search->climb = (effort){0};

    ladder_reset(&search->queue, problem->base_width);
}

static void seed_column(cpu_search *search, local_index column)
{
    double distance = search->problem.distances[column];
    if (column < search->problem.graph.rows) {
        ladder_push(&search->queue, search->queue.lanes, (entry){distance, column});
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
        uint64_t wanted = 0; /* A mask spares a branch that would often be guessed wrong. */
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

static void restrain(void *state, int64_t allowance, distance_band band)
{
    cpu_search *search = state;
    const double *restrict distances = search->problem.distances;
    uint8_t *restrict ceilings = search->problem.ceilings;
    int64_t columns = band.bound < INFINITY ? search->problem.graph.columns : 0;
    search->allowance = allowance;
    search->band = band;
#pragma omp parallel for num_threads(threads_for(search->context, columns))
    for (int64_t column = 0; column < columns; column++)
        ceilings[column] =
            distances[column] == INFINITY ? UINT8_MAX : ceiling_of(band, distances[column]);
}

static void rebuild(cpu_search *search, double factor)
{
    ladder_rebuild(&search->queue, search->queue.width * factor, search->problem.distances);
    search->rung = search->climb = (effort){0};
}

/* By how much to widen the rungs when the top of the ladder is reached. */
static double widening(const cpu_search *search)
{
    effort climb = search->climb;
    bool cheaper_than_rebuild = 4 * climb.vertices < ladder_size(&search->queue) / 2;
    bool sparse = climb.vertices < (int64_t)RUNGS * CHUNK_ENTRIES * search->context->threads;
    bool orderly = 16 * climb.repeats < climb.vertices;
    return climb.vertices == 0 ? 1 : cheaper_than_rebuild ? 4 : sparse && orderly ? 2 : 1;
}

/* Whether the rung has cost enough repeats to pay for a rebuild with narrower ones. */
static bool is_wasteful(const cpu_search *search)
{
    effort rung = search->rung;
    return rung.repeats > TOLERATED_REPEATS && 2 * rung.repeats > rung.vertices &&
           4 * rung.repeats > ladder_size(&search->queue);
}

/* The distance up to which this round may go. Every rank comes to the same. */
static double next_horizon(cpu_search *search)
{
    const sssp_problem *problem = &search->problem;
    int64_t work = -problem->tally[TALLY_WORK];
    if (problem->ranks == 1)
        return INFINITY;
    if (work < SHORT_ROUND_ARCS)
        search->span = fmin(search->span * 1.25, 1e300);
    else if (work > LONG_ROUND_ARCS)
        search->span = fmax(search->span / 2, problem->base_width / 2);
    return double_of(problem->tally[TALLY_PENDING]) + search->span;
}

static void advance(void *state)
{
    cpu_search *search = state;
    ladder *queue = &search->queue;
    double horizon = next_horizon(search);
    int64_t budget = search->problem.ranks == 1 ? SOLITARY_ROUND_ARCS : SHARED_ROUND_ARCS;
    bucket_queue_assert_valid(queue);
    search->round = (effort){0};
    while (search->round.arcs < budget && search->allowance > 0 && !failed(search->context)) {
        int previous = queue->lowest;
        double least = ladder_least(queue);
        if (least == INFINITY || least > horizon)
            return;
        if (queue->lowest != previous)
            search->rung = (effort){0};

        if (queue->lowest == BEYOND) {
            rebuild(search, widening(search));
        } else if (is_wasteful(search)) {
            rebuild(search, 1.0 / 16);
        } else {
            effort done = relax_lowest_rung(search);
            search->allowance -= done.arcs;
            add_effort(&search->round, done);
            add_effort(&search->rung, done);
            add_effort(&search->climb, done);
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
    problem->tally[TALLY_PENDING] =
        bits_of(fmin(ladder_least(&search->queue), search->least_waiting));
    problem->tally[TALLY_BACKLOG] = -backlog;
    problem->tally[TALLY_WORK] = -search->round.arcs;
    problem->tally[TALLY_PAUSED] = -(search->allowance <= 0);
}

static void pack(void *state, int64_t capacity)
{
    cpu_search *search = state;
    const sssp_problem *problem = &search->problem;
    const double *ghost_distances = problem->distances + problem->graph.rows;
    bool all_sent = true;
    for (int rank = 0; rank < problem->ranks; rank++) {
        if (problem->outbox_starts[rank] == problem->outbox_starts[rank + 1])
            continue;
        sssp_message *box = problem->outbox + problem->outbox_starts[rank];
        int64_t count = LESSER(search->waiting_counts[rank], capacity);
        int64_t left = search->waiting_counts[rank] -= count;
        const local_index *ghosts = search->waiting + problem->ghost_starts[rank] + left;
        box[0] = message_of((local_index)count, 0);
        for (int64_t i = 0; i < count; i++) {
            box[1 + i] = message_of(problem->ghost_origin[ghosts[i]], ghost_distances[ghosts[i]]);
            search->is_waiting[ghosts[i]] = 0;
        }
        all_sent &= left == 0;
    }
    if (all_sent)
        search->least_waiting = INFINITY;
}

static void unpack(void *state, int64_t capacity)
{
    cpu_search *search = state;
    const sssp_problem *problem = &search->problem;
    ladder *queue = &search->queue;
    for (int rank = 0; rank < problem->ranks; rank++) {
        if (problem->inbox_starts[rank] == problem->inbox_starts[rank + 1])
            continue;
        const sssp_message *box = problem->inbox + problem->inbox_starts[rank];
        for (int64_t i = 1, count = LESSER(box[0].vertex, capacity); i <= count; i++) {
            __builtin_prefetch(&problem->distances[box[LESSER(i + MESSAGES_AHEAD, count)].vertex]);
            entry offer = {distance_in(box[i]), box[i].vertex};
            if (offer.distance >= problem->distances[offer.vertex])
                continue;
            problem->distances[offer.vertex] = offer.distance;
            if (search->band.bound < INFINITY)
                problem->ceilings[offer.vertex] = ceiling_of(search->band, offer.distance);
            queue->foot = LESSER(queue->foot, offer.distance);
            queue->lowest = LESSER(queue->lowest, bucket_for(queue, offer.distance));
            ladder_push(queue, queue->lanes, offer);
        }
    }
}

const sssp_kernels CPU_SSSP_KERNELS = {
    .open = open_search,
    .start = start,
    .seed = seed,
    .restrain = restrain,
    .advance = advance,
    .report = report,
    .pack = pack,
    .unpack = unpack,
    .mark_beyond = cpu_mark_beyond,
    .pull_beyond = cpu_pull_beyond,
    .push_beyond = cpu_push_beyond,
    .claim_parents = cpu_claim_parents,
    .collect_flat_arcs = cpu_collect_flat_arcs,
};
