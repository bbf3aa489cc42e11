/* Depth-first search on the CPU, with a thread as each worker: branch and bound for the largest
 * cliques (bound.h), and for maximal cliques the search of Bron and Kerbosch (1973) with the pivot
 * of Tomita, Tanaka and Takahashi (2006). clique/search.c gives the recurrence.
 *
 * The stack is explicit, so that a worker can pause before any node and its branches can be shared.
 * The search is compiled for each width up to 512 candidates, where sets stay in registers, and
 * once more for any width. */
#include "clique/cpu/kernels.h"

#include "clique/cpu/bound.h"
#include "clique/cpu/narrow.h"
#include "core/context.h"
#include "core/vectors.h"

/* One worker, while it runs. */
typedef struct worker_state {
    const clique_batch *batch;
    int64_t worker;
    bit_word *stack;
    job_head head;
    const subproblem *part;
    int64_t nodes, most_nodes;
    /* A size that a narrowed search has beaten in this job, so that trying to refute it again is
     * wasted; or -1. */
    int32_t beatable;
} worker_state;

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)

#define ATOMIC_RAISE(type, variable, value)                                                        \
    for (type seen = LOAD(variable);                                                               \
         seen < (value) && !__atomic_compare_exchange_n(&(variable), &seen, value, true,           \
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {    \
    }

static int32_t best_size(const clique_batch *batch)
{
    return (int32_t)(LOAD(batch->control->best) >> 32);
}

static void write_record(const worker_state *self, int depth, bit_word *record)
{
    record[0] = (bit_word)self->head.subproblem;
    chosen_set(self->batch->mode, self->part, self->stack, depth, record + 1);
}

/* Raises the per-vertex size of every vertex of the clique at frame `depth` to `size`. */
static void raise_vertex_sizes(const worker_state *self, int depth, int32_t size)
{
    const clique_batch *batch = self->batch;
    bit_word *set = batch->scratch + self->worker * batch->scratch_words;
    chosen_set(batch->mode, self->part, self->stack, depth, set);
    for (int w = 0; w < self->part->words; w++)
        for (bit_word rest = set[w]; rest; rest &= rest - 1) {
            local_index vertex =
                member_at(batch, self->part, w * WORD_BITS + __builtin_ctzll(rest));
            ATOMIC_RAISE(int32_t, batch->vertex_sizes[vertex], size)
        }
    for (int nth = 0; nth < self->part->chosen; nth++)
        ATOMIC_RAISE(int32_t, batch->vertex_sizes[chosen_member(batch, self->part, nth)], size)
}

/* Records the clique at frame `depth`. Returns whether there is room to emit another. */
static bool found_clique(const worker_state *self, int depth)
{
    const clique_batch *batch = self->batch;
    int32_t size = self->head.size + depth;
    if (size > best_size(batch)) {
        int64_t key = (int64_t)size << 32 | self->worker;
        write_record(self, depth, batch->best_cliques + self->worker * (1 + batch->words));
        ATOMIC_RAISE(int64_t, batch->control->best, key)
    }
    if (batch->mode == CLIQUE_PER_VERTEX)
        raise_vertex_sizes(self, depth, size);
    if (batch->mode == CLIQUE_MAXIMAL)
        batch->counts[self->worker * batch->count_slots + size]++;
    if (batch->emit_limit == 0)
        return true;
    int64_t slot = __atomic_fetch_add(&batch->control->emitted, 1, __ATOMIC_RELAXED);
    write_record(self, depth, batch->emitted + slot * (1 + batch->words));
    return slot + 1 < batch->emit_limit;
}

ALWAYS_INLINE bool must_pause(const worker_state *self, int64_t nodes)
{
    return should_pause(nodes, self->most_nodes, LOAD(self->batch->control->idle),
                        self->batch->workers);
}

/* Returns whether a narrowed search has shown that the node cannot beat `to_beat`. It is tried only
 * where renumbering about halves the sets. If it finds a larger clique, which is rare, the caller
 * finds that clique again by the ordinary search. */
ALWAYS_INLINE bool refute_narrowed(worker_state *self, colouring state, const bit_word *candidates,
                                   int32_t to_beat)
{
    enum { LEAST_BRANCHES = 3 }; /* Renumbering costs about as much as a node. */
    int narrow_words = words_for(count_set(candidates, state.words));
    bool halves = state.words > 1 && 2 * narrow_words <= state.words + 1;
    if (!halves || narrow_words > WIDEST_NARROWED || state.count < 1 || to_beat == self->beatable ||
        count_set(candidates + state.words, state.words) < LEAST_BRANCHES || !HAS_VECTORS())
        return false;
    int64_t given = 4 * self->most_nodes;
    int64_t budget = given;
    narrow_verdict verdict =
        search_narrowed(state.matrix, state.words, candidates, state.count, &budget);
    self->nodes += given - budget;
    self->beatable = verdict == NARROW_FOUND ? to_beat : self->beatable;
    return verdict == NARROW_REFUTED;
}

/* search_largest() and search_maximal() return the depth at which they paused, or -1 at the end of
 * the job. */

ALWAYS_INLINE int search_largest(worker_state *self, int words)
{
    const clique_batch *batch = self->batch;
    const subproblem *part = self->part;
    const bit_word *matrix = batch->matrices + part->matrix;
    bit_word *scratch = batch->scratch + self->worker * batch->scratch_words;
    const int32_t *focus =
        batch->mode == CLIQUE_PER_VERTEX ? &batch->vertex_sizes[self->head.focus] : NULL;
    bit_word *frames = self->stack + words;
    int64_t frame_words = FRAME_HEAD_WORDS + 2 * words;
    int depth = self->head.depth;
    while (depth >= 0) {
        search_frame *node = (search_frame *)(frames + depth * frame_words);
        bit_word *candidates = sets_of(node);
        int32_t to_beat = focus ? LOAD(*focus) : best_size(batch);
        /* The node is new, or a better clique may have made some of its branches needless. */
        if (node->to_beat != to_beat) {
            if (part->chosen + part->colours <= to_beat)
                return -1;
            if (must_pause(self, self->nodes))
                return depth;
            int gap = to_beat - self->head.size - depth;
            if (gap < 0 && node->to_beat == UNEXPANDED && is_empty(candidates, words))
                found_clique(self, depth);
            colouring state = {matrix, words, words, scratch + 2 * words, GREATER(gap, 0), scratch};
            choose_branches(state, candidates, candidates + words);
            if (refute_narrowed(self, state, candidates, to_beat))
                memset(candidates + words, 0, (size_t)words * sizeof *candidates);
            node->to_beat = to_beat;
            self->nodes++;
        }
        int left = count_set(candidates + words, words);
        if (left > 0)
            node->vertex = take_branch(matrix, words, 0, node, left,
                                       (search_frame *)(frames + (depth + 1) * frame_words));
        depth += left > 0 ? 1 : -1;
    }
    return depth;
}

/* Returns the row of the pivot: the candidate or excluded vertex with the most neighbours among the
 * `count` candidates. */
ALWAYS_INLINE const bit_word *pivot_row(const subproblem *part, const bit_word *matrix, int words,
                                        const bit_word *candidates, int count)
{
    const bit_word *excluded = candidates + 2 * words;
    const bit_word *best = NULL;
    int most = -1;
    for (int w = part->all_words - 1; w >= 0; w--) {
        int64_t stride = w < words ? part->all_words : words;
        const bit_word *rows = matrix + row_start(part, (int64_t)w * WORD_BITS);
        for (bit_word rest = excluded[w] | (w < words ? candidates[w] : 0); rest;
             rest &= rest - 1) {
            const bit_word *row = rows + __builtin_ctzll(rest) * stride;
            int common = count_common(row, candidates, words);
            if (common == count)
                return row;
            best = common > most ? row : best;
            most = GREATER(most, common);
        }
    }
    return best;
}

ALWAYS_INLINE int search_maximal(worker_state *self, int words)
{
    const subproblem *part = self->part;
    const bit_word *matrix = self->batch->matrices + part->matrix;
    bit_word *frames = self->stack + words;
    int64_t frame_words = frame_words_of(CLIQUE_MAXIMAL, part);
    int depth = self->head.depth;
    while (depth >= 0) {
        search_frame *node = (search_frame *)(frames + depth * frame_words);
        bit_word *candidates = sets_of(node);
        if (node->to_beat == UNEXPANDED) {
            if (must_pause(self, self->nodes))
                return depth;
            int count = count_set(candidates, words);
            bool large_enough = self->head.size + depth + count >= self->batch->min_size;
            /* With the candidates themselves in place of a pivot's row, no branches are left. */
            const bit_word *pivot = count > 0 && large_enough
                                        ? pivot_row(part, matrix, words, candidates, count)
                                        : candidates;
            for (int w = 0; w < words; w++)
                candidates[words + w] = candidates[w] & ~pivot[w];
            node->to_beat = 0;
            self->nodes++;
            if (count == 0 && large_enough && is_empty(candidates + 2 * words, part->all_words) &&
                !found_clique(self, depth))
                self->most_nodes = 0;
        }
        int left = count_set(candidates + words, words);
        if (left > 0)
            node->vertex = take_branch(matrix, words, part->all_words, node, left,
                                       (search_frame *)(frames + (depth + 1) * frame_words));
        depth += left > 0 ? 1 : -1;
    }
    return depth;
}

#define SEARCH_AT_WIDTH(words)                                                                     \
    WITH_VECTORS static int largest_##words(worker_state *self)                                    \
    {                                                                                              \
        return search_largest(self, words);                                                        \
    }                                                                                              \
    WITH_VECTORS static int maximal_##words(worker_state *self)                                    \
    {                                                                                              \
        return search_maximal(self, words);                                                        \
    }

/* clang-format off */
SEARCH_AT_WIDTH(1) SEARCH_AT_WIDTH(2) SEARCH_AT_WIDTH(3) SEARCH_AT_WIDTH(4)
SEARCH_AT_WIDTH(5) SEARCH_AT_WIDTH(6) SEARCH_AT_WIDTH(7) SEARCH_AT_WIDTH(8)

ALWAYS_INLINE int search_any_width(worker_state *self)
/* clang-format on */
{
    return self->batch->mode == CLIQUE_MAXIMAL ? search_maximal(self, self->part->words)
                                               : search_largest(self, self->part->words);
}

WITH_VECTORS static int search_with_vectors(worker_state *self)
{
    static int (*const FIXED[WIDEST_FIXED][2])(worker_state *) = {
        {largest_1, maximal_1}, {largest_2, maximal_2}, {largest_3, maximal_3},
        {largest_4, maximal_4}, {largest_5, maximal_5}, {largest_6, maximal_6},
        {largest_7, maximal_7}, {largest_8, maximal_8},
    };
    int words = self->part->words;
    return words >= 1 && words <= WIDEST_FIXED
               ? FIXED[words - 1][self->batch->mode == CLIQUE_MAXIMAL](self)
               : search_any_width(self);
}

/* Takes a job from the queue, or else the next initial job. Returns whether there was one. */
static bool take_job(worker_state *self)
{
    batch_control *control = self->batch->control;
    int64_t slot = __atomic_sub_fetch(&control->queued, 1, __ATOMIC_RELAXED);
    if (slot >= 0) {
        self->head = start_queued_job(self->batch, slot, self->stack, 0, 1);
        return true;
    }
    int64_t job = __atomic_fetch_add(&control->next_job, 1, __ATOMIC_RELAXED);
    if (job < control->job_count)
        self->head = start_initial_job(self->batch, job, self->stack, 0, 1);
    return job < control->job_count;
}

static void run_worker(const clique_batch *batch, int64_t worker, int64_t most_nodes)
{
    batch_control *control = batch->control;
    worker_state self = {.batch = batch, .worker = worker, .most_nodes = most_nodes};
    self.stack = batch->stacks + worker * batch->stack_words;
    self.head = batch->heads[worker];
    while (self.head.subproblem != NO_SUBPROBLEM || take_job(&self)) {
        self.part = &batch->subproblems[self.head.subproblem];
        self.beatable = -1;
        self.head.depth = HAS_VECTORS() ? search_with_vectors(&self) : search_any_width(&self);
        if (self.head.depth >= 0) {
            self.head.work_share =
                work_share_of_stack(batch->mode, self.part, self.stack, self.head.depth);
            break;
        }
        self.head.subproblem = NO_SUBPROBLEM;
    }
    batch->heads[worker] = self.head;
    __atomic_fetch_add(self.head.subproblem == NO_SUBPROBLEM ? &control->idle : &control->busy, 1,
                       __ATOMIC_RELAXED);
    __atomic_fetch_add(&control->nodes, self.nodes, __ATOMIC_RELAXED);
}

static void search(hlg_context *context, const clique_batch *batch, int64_t nodes)
{
    if (failed(context))
        return;
#pragma omp parallel for num_threads((int)batch->workers) schedule(static, 1)
    for (int64_t worker = 0; worker < batch->workers; worker++)
        run_worker(batch, worker, nodes);
}

static void share(hlg_context *context, const clique_batch *batch, int64_t each, int64_t wanted)
{
    for (int64_t worker = 0; worker < batch->workers && !failed(context); worker++) {
        int left = 0;
        int depth = frame_to_share(batch, worker, &left);
        for (int64_t count = depth < 0 ? 0 : LESSER(each, (left + 1) / 2);
             count > 0 && batch->control->queued < wanted; count--)
            share_branch(batch, worker, depth, left--, batch->control->queued++);
    }
}

static int64_t plan_workers(hlg_context *context, clique_batch *batch, const subproblem *parts)
{
    (void)batch, (void)parts;
    return context->threads;
}

const clique_kernels CPU_CLIQUE_KERNELS = {
    .batch_bytes = 4 << 20, /* A batch this small is still in the cache when it is searched. */
    .first_tasks = 4,
    .search_nodes = 2048, /* About a millisecond. */
    .plan_workers = plan_workers,
    .build = cpu_build_subproblems,
    .search = search,
    .share = share,
};
