/* The searches of search_math.h on the CPU, one for each thread at a time. */
#include "distances/kernels.h"

#include <omp.h>

enum {
    BUSY_VERTICES = 32, /* A window should hold so many, for their cache misses to overlap. */
    ROWS_AHEAD = 4,     /* Rows whose arcs are being prefetched. */
    ARCS_PER_THREAD = 1 << 13, /* Fewer do not pay for waking another thread. */
    MARK_NEAR = 1 << NEAR_QUEUE,
    MARK_FAR = 1 << FAR_PILE,
};

typedef struct worker {
    const search_problem *problem;
    workspaces own;
    const source_search *search;

    local_index *near, *next_near, *far, *visited;
    int64_t near_count, far_count, visited_count;
    search_window window;
    double limit;
    int64_t arcs, arcs_at_limit; /* Relaxed so far, and when the limit was last lowered. */
} worker;

static local_index row_of(const search_problem *problem, global_index vertex)
{
    const local_index *numbers = problem->graph.core.numbers;
    return numbers ? numbers[vertex] : (local_index)vertex;
}

static local_index nth_target(const worker *self, int64_t nth)
{
    return row_of(self->problem, self->problem->targets[self->search->first_target + nth]);
}

/* Reads the targets' distances, but only as often as the search itself pays for. */
static void lower_limit(worker *self)
{
    if (self->arcs - self->arcs_at_limit < self->search->targets)
        return;
    self->arcs_at_limit = self->arcs;
    double farthest = 0;
    for (int64_t i = 0; i < self->search->targets && farthest < self->limit; i++)
        farthest = GREATER(farthest, self->own.distances[nth_target(self, i)]);
    self->limit = LESSER(self->limit, farthest);
}

/* Adds a shortcut's weights one by one, as a search of the whole graph would. */
static double add_steps(const core_map *core, int64_t arc, double distance)
{
    for (int64_t step = core->step_starts[arc]; step < core->step_starts[arc + 1]; step++)
        distance += core->step_weights[step];
    return distance;
}

/* The queues are appended to without a branch: the vertex is always stored, and then counted or
 * not. */
ALWAYS_INLINE void sweep_as(weight_kind kind, bool has_steps, worker *self)
{
    const csr graph = self->problem->graph.rows;
    const core_map core = self->problem->graph.core;
    double *restrict distances = self->own.distances;
    unsigned *restrict marks = self->own.marks;
    const local_index *restrict near = self->near;
    local_index *restrict next = self->next_near;
    local_index *restrict far = self->far;
    local_index *restrict visited = self->visited;
    const int64_t count = self->near_count;
    const double window_end = self->window.end;
    const double limit = self->limit;
    int64_t next_count = 0, far_count = self->far_count, visited_count = self->visited_count;
    int64_t repeats = 0, arcs = 0;

    for (int64_t i = 0; i < count; i++) {
        int64_t ahead = graph.offsets[near[LESSER(i + ROWS_AHEAD, count - 1)]];
        __builtin_prefetch(&graph.targets[ahead]);
        if (kind != WEIGHT_UNIT)
            __builtin_prefetch((const char *)graph.weights.values +
                               (size_t)ahead * weight_bytes(kind));
        local_index row = near[i];
        double distance = distances[row];
        marks[row] &= ~(unsigned)(MARK_NEAR | MARK_PENDING);
        int64_t arc = graph.offsets[row];
        int64_t end = distance <= limit ? graph.offsets[row + 1] : arc;
        for (arcs += end - arc; arc < end; arc++) {
            local_index head = graph.targets[arc];
            double held = distances[head];
            double tentative = distance + weight_as(kind, graph.weights.values, arc);
            if (has_steps && tentative < held + core.margin)
                tentative = add_steps(&core, arc, distance);
            if (tentative >= held || tentative > limit)
                continue;
            distances[head] = tentative;
            __builtin_prefetch(&graph.offsets[head]);
            unsigned mark = marks[head];
            unsigned queue = tentative <= window_end ? MARK_NEAR : MARK_FAR;
            marks[head] = mark | queue | MARK_VISITED | MARK_PENDING;
            next[next_count] = far[far_count] = visited[visited_count] = head;
            next_count += (queue & ~mark) == MARK_NEAR;
            far_count += (queue & ~mark) == MARK_FAR;
            visited_count += mark == 0;
            repeats += held <= window_end;
        }
    }
    self->next_near = self->near;
    self->near = next;
    self->near_count = next_count;
    self->far_count = far_count;
    self->visited_count = visited_count;
    self->window.vertices += count;
    self->window.repeats += repeats;
    self->arcs += arcs;
}

static void sweep(worker *self)
{
    weight_kind kind = self->problem->graph.rows.weights.kind;
    if (self->problem->graph.core.step_starts)
        sweep_as(WEIGHT_F64, true, self);
    else
        FOR_WEIGHT_KIND(kind, sweep_as, false, self);
}

/* Empties the near queue into the pile, and drops from the pile what needs no more work. Returns
 * the least distance that is left. */
static double gather_pile(worker *self)
{
    unsigned *marks = self->own.marks;
    for (int64_t i = 0; i < self->near_count; i++) {
        local_index vertex = self->far[self->far_count] = self->near[i];
        self->far_count += !(marks[vertex] & MARK_FAR);
        marks[vertex] = MARK_VISITED | MARK_PENDING | MARK_FAR;
    }
    double least = INFINITY;
    int64_t kept = 0;
    for (int64_t i = 0; i < self->far_count; i++) {
        local_index vertex = self->far[kept] = self->far[i];
        double distance = self->own.distances[vertex];
        bool stays = ((marks[vertex] & MARK_PENDING) != 0) & (distance <= self->limit);
        marks[vertex] = stays ? marks[vertex] : MARK_VISITED;
        distance = stays ? distance : INFINITY;
        least = LESSER(least, distance);
        kept += stays;
    }
    self->far_count = kept;
    return least;
}

static void split_pile(worker *self)
{
    int64_t near_count = 0, far_count = 0;
    for (int64_t i = 0; i < self->far_count; i++) {
        local_index vertex = self->near[near_count] = self->far[far_count] = self->far[i];
        bool is_near = self->own.distances[vertex] <= self->window.end;
        self->own.marks[vertex] ^= is_near ? MARK_NEAR | MARK_FAR : 0;
        near_count += is_near;
        far_count += !is_near;
    }
    self->near_count = near_count;
    self->far_count = far_count;
}

static void settle(worker *self, local_index source)
{
    self->own.distances[source] = 0;
    self->own.marks[source] = MARK_VISITED | MARK_PENDING | MARK_NEAR;
    self->near[0] = self->visited[0] = source;
    self->near_count = self->visited_count = 1;
    self->far_count = 0;
    double width = self->problem->graph.base_width;
    self->window = (search_window){.width = width, .end = width};
    self->limit = self->problem->cutoff;
    self->arcs_at_limit = self->arcs;
    while (self->near_count > 0) {
        sweep(self);
        lower_limit(self);
        if (self->near_count > 0 && !should_narrow(&self->window, self->far_count))
            continue;
        int64_t pile = self->far_count;
        move_window(&self->window, gather_pile(self), pile, BUSY_VERTICES);
        split_pile(self);
    }
}

/* Lets tails[count] claim their children, and lists those after the first *rooted of `near`. */
static void claim_level(worker *self, const local_index *tails, int64_t count, bool along_flat_arcs,
                        int64_t *rooted)
{
    const whole_graph *graph = &self->problem->graph;
    const workspaces *own = &self->own;
    int64_t first = *rooted;
    for (int64_t i = 0; i < count; i++) {
        local_index tail = tails[i];
        double distance = own->distances[tail];
        int64_t end = distance <= self->limit ? graph->rows.offsets[tail + 1] : 0;
        for (int64_t arc = graph->rows.offsets[tail]; arc < end; arc++) {
            local_index head = graph->rows.targets[arc];
            if (!may_claim(own, distance, weight_at(graph->rows.weights, arc), head,
                           along_flat_arcs))
                continue;
            local_index held = own->parents[head];
            if (held == NO_LOCAL_INDEX)
                self->near[(*rooted)++] = head;
            if (held == NO_LOCAL_INDEX || whole_id(graph, tail) < whole_id(graph, held))
                own->parents[head] = tail;
        }
    }
    for (int64_t i = first; graph->may_have_flat_arcs && i < *rooted; i++)
        own->marks[self->near[i]] |= MARK_ROOTED;
}

static void trace_paths(worker *self, local_index source)
{
    const search_problem *problem = self->problem;
    int64_t rooted = 1;
    self->near[0] = self->own.parents[source] = source;
    self->own.marks[source] |= MARK_ROOTED;
    claim_level(self, self->visited, self->visited_count, false, &rooted);
    for (int64_t begin = 0, end; problem->graph.may_have_flat_arcs && begin < rooted; begin = end) {
        end = rooted;
        claim_level(self, self->near + begin, end - begin, true, &rooted);
    }
    for (int64_t i = 0; i < self->search->targets; i++) {
        path_span *span = &problem->spans[self->search->first_answer + i];
        span->length = measure_path(&self->own, nth_target(self, i));
        span->start = __atomic_fetch_add(&problem->counters[COUNTED_PATH_IDS], span->length,
                                         __ATOMIC_RELAXED);
        write_path(problem, &self->own, nth_target(self, i), *span);
    }
    for (int64_t i = 0; i < rooted; i++)
        self->own.parents[self->near[i]] = NO_LOCAL_INDEX;
}

static void answer(worker *self, const source_search *search)
{
    const search_problem *problem = self->problem;
    self->search = search;
    settle(self, row_of(problem, search->source));
    for (int64_t i = 0; i < search->targets; i++)
        problem->distances[search->first_answer + i] = self->own.distances[nth_target(self, i)];
    if (problem->spans)
        trace_paths(self, row_of(problem, search->source));
    for (int64_t i = 0; i < self->visited_count; i++) {
        self->own.distances[self->visited[i]] = INFINITY;
        self->own.marks[self->visited[i]] = 0;
    }
}

static void search_all(hlg_context *context, const search_problem *problem)
{
    if (failed(context))
        return;
#pragma omp parallel num_threads((int)problem->workers.count)
    {
        worker self = {.problem = problem,
                       .own = workspace_of(problem->workers, omp_get_thread_num())};
        self.near = queue_in(&self.own, NEAR_QUEUE);
        self.next_near = queue_in(&self.own, NEAR_QUEUE + 1);
        self.far = queue_in(&self.own, FAR_PILE);
        self.visited = queue_in(&self.own, VISITED_LIST);
        while (self.arcs < problem->slice_arcs) {
            int64_t index =
                __atomic_fetch_add(&problem->counters[COUNTED_SEARCHES], 1, __ATOMIC_RELAXED);
            if (index >= problem->count)
                break;
            answer(&self, &problem->searches[index]);
        }
        __atomic_fetch_add(&problem->counters[COUNTED_ARCS], self.arcs, __ATOMIC_RELAXED);
    }
}

static int most_workers(const hlg_context *context)
{
    return context->threads;
}

const distance_kernels CPU_DISTANCE_KERNELS = {ARCS_PER_THREAD, most_workers, search_all};
