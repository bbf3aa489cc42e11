/* Routes on the CPU; path_math.h describes the walks and the point queries. Paths to one goal soon
 * merge, so the walk of a segment stops at the first vertex that an earlier segment passed, and
 * copies the rest from that one. */
#include "route/kernels.h"

#include <omp.h>

/* The memo of a vertex that has been passed holds the number of vertices from there to the end of
 * the segment, and the segment's exit. */
static void measure_segments(hlg_context *context, const walk_problem *walk, path_segment *segments,
                             int64_t count)
{
    key_value *memos = walk->memos;
    for (path_segment *segment = segments; segment < segments + count && !failed(context);
         segment++) {
        int64_t fresh = 0;
        int64_t vertex = segment->start;
        for (; vertex >= 0 && memos[vertex].key == 0; fresh++)
            vertex = walk_on(walk, vertex, &segment->exit);
        segment->length = fresh + (vertex >= 0 ? memos[vertex].key : 0);
        segment->exit = vertex >= 0 ? memos[vertex].value : segment->exit;
        vertex = segment->start;
        for (int64_t step = 0; step < fresh; step++, vertex = walk->next[vertex] - walk->origin)
            memos[vertex] = (key_value){segment->length - step, segment->exit};
    }
}

/* Once a vertex has been written, its memo holds the key 0 and the vertex's place in `ids`. Those
 * memos are erased at the end, since the next call has other `ids`. */
static void extract_segments(hlg_context *context, const walk_problem *walk,
                             const path_segment *segments, int64_t count, int64_t *ids)
{
    key_value *memos = walk->memos;
    for (const path_segment *segment = segments; segment < segments + count && !failed(context);
         segment++) {
        int64_t place = segment->place;
        int64_t end = place + segment->length;
        int64_t vertex = segment->start;
        for (; place < end && memos[vertex].key != 0; vertex = walk->next[vertex] - walk->origin) {
            memos[vertex] = (key_value){0, place};
            ids[place++] = walked_id(walk, vertex);
        }
        if (place < end)
            memcpy(ids + place, ids + memos[vertex].value, (size_t)(end - place) * sizeof *ids);
    }
    global_index exit;
    for (int64_t i = 0; i < count && !failed(context); i++)
        for (int64_t vertex = segments[i].start; vertex >= 0 && memos[vertex].key == 0;
             vertex = walk_on(walk, vertex, &exit))
            memos[vertex].key = 1;
}

typedef struct searcher {
    const query_problem *problem;
    double *distances;
    unsigned *marks;
    local_index *queues[QUERY_QUEUES];
    int64_t counts[QUERY_QUEUES];
    int goal_x, goal_y;
    double window_end, least_far;
} searcher;

static void enqueue(searcher *self, int queue, local_index cell)
{
    if (!(self->marks[cell] >> queue & 1))
        self->queues[queue][self->counts[queue]++] = cell;
    self->marks[cell] |= 1U << queue;
}

ALWAYS_INLINE void queue_by_estimate(searcher *self, local_index cell, int x, int y, int near)
{
    double estimate =
        self->distances[cell] + least_remaining(self->problem, x - self->goal_x, y - self->goal_y);
    if (estimate > self->window_end)
        self->least_far = LESSER(self->least_far, estimate);
    enqueue(self, estimate > self->window_end ? QUEUE_FAR : near, cell);
}

static void relax_queue(searcher *self, int near)
{
    const query_problem *problem = self->problem;
    local_index width = (local_index)problem->width;
    for (int64_t i = 0; i < self->counts[near]; i++) {
        local_index cell = self->queues[near][i];
        int x = (int)(cell % width);
        int y = (int)(cell / width);
        self->marks[cell] &= ~(1U << near | 1U << QUEUE_FAR);
#pragma GCC unroll 8
        for (int point = 0; point < COMPASS_POINTS; point++) {
            if (!(problem->moves[cell] >> point & 1))
                continue;
            int dx = compass_x(point);
            int dy = compass_y(point);
            local_index other = (local_index)(cell + (dx + dy * problem->width));
            double tentative = self->distances[cell] +
                               step_cost(problem->costs[cell], problem->costs[other], dx && dy);
            if (tentative >= self->distances[other])
                continue;
            self->distances[other] = tentative;
            enqueue(self, QUEUE_VISITED, other);
            queue_by_estimate(self, other, x + dx, y + dy, 1 - near);
        }
    }
    self->counts[near] = 0;
}

/* Moves the window to the least estimate. Cells that were relaxed have lost their far mark, and
 * cannot get it again, since their estimates only fall. */
static void split_far_pile(searcher *self)
{
    local_index width = (local_index)self->problem->width;
    int64_t count = self->counts[QUEUE_FAR];
    self->window_end = self->least_far + self->problem->window;
    self->least_far = INFINITY;
    self->counts[QUEUE_FAR] = 0;
    for (int64_t i = 0; i < count; i++) {
        local_index cell = self->queues[QUEUE_FAR][i];
        if (!(self->marks[cell] >> QUEUE_FAR & 1))
            continue;
        self->marks[cell] &= ~(1U << QUEUE_FAR);
        queue_by_estimate(self, cell, (int)(cell % width), (int)(cell / width), QUEUE_NEAR);
    }
}

static void search_query(const query_problem *problem, int worker, point_query *query, int64_t *ids)
{
    searcher self = {
        .problem = problem,
        .distances = problem->distances + worker * problem->cells,
        .marks = problem->marks + worker * problem->cells,
        .goal_x = (int)(query->goal % problem->width),
        .goal_y = (int)(query->goal / problem->width),
    };
    for (int queue = 0; queue < QUERY_QUEUES; queue++)
        self.queues[queue] = problem->queues + (worker * QUERY_QUEUES + queue) * problem->cells;
    if (isfinite(problem->costs[query->start])) {
        self.distances[query->start] = 0;
        enqueue(&self, QUEUE_VISITED, (local_index)query->start);
        enqueue(&self, QUEUE_FAR, (local_index)query->start);
    }
    while (self.counts[QUEUE_FAR] > 0 &&
           self.least_far <= query_cutoff(self.distances[query->goal])) {
        split_far_pile(&self);
        for (int near = QUEUE_NEAR; self.counts[near] > 0; near = 1 - near)
            relax_queue(&self, near);
    }
    trace_query(problem, self.distances, query, ids);
    for (int64_t i = 0; i < self.counts[QUEUE_VISITED]; i++) {
        self.distances[self.queues[QUEUE_VISITED][i]] = INFINITY;
        self.marks[self.queues[QUEUE_VISITED][i]] = 0;
    }
}

static int query_workers(const hlg_context *context)
{
    return context->threads;
}

static void search_queries(hlg_context *context, const query_problem *problem, point_query *queries,
                           int64_t count, int64_t *ids)
{
    if (failed(context))
        return;
#pragma omp parallel for schedule(dynamic) num_threads(problem->workers)
    for (int64_t i = 0; i < count; i++) {
        search_query(problem, omp_get_thread_num(), &queries[i], ids);
        if (omp_get_thread_num() == 0)
            show_progress(context, "scenario: %.0f%%", 100.0 * (double)i / (double)count);
    }
}

const route_kernels CPU_ROUTE_KERNELS = {measure_segments, extract_segments, query_workers,
                                         search_queries};
