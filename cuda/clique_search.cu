/* Depth-first search on the GPU, with a warp as each worker. The algorithms are those of
 * clique/cpu/search.c: branch and bound by colouring, and the search of Bron and Kerbosch (1973)
 * with a pivot for maximal cliques.
 *
 * The lanes work together on the bits of a set, so they never diverge, however irregular the tree
 * is. The stack is in global memory, where it outlasts the launch; the matrix is copied to shared
 * memory when it fits. Warps never wait for each other. */
#include "cuda/clique_bound.cuh"

enum {
    /* The warps in a block: four matrices of 12 KiB fill its 48 KiB of shared memory. */
    SEARCH_WARPS = 4,
    SEARCH_BLOCKS = 4, /* Per multiprocessor. With more blocks, registers would spill. */
    /* A warp reads the best size and the idle count only this often, since each read goes to the
     * L2 cache. */
    NODES_PER_POLL = 16,
};

/* One warp's state. Every lane holds the same values. */
struct warp_search {
    const clique_batch &batch;
    int64_t worker;
    bit_word *stack;
    job_head head;
    subproblem part;
    const bit_word *matrix;
    int32_t to_beat;
    int32_t nodes, most_nodes;
};

/* One lane reads the word and broadcasts it, so that all lanes agree although other warps keep
 * changing it. */
template <typename Value>
static __device__ Value read_fresh(const Value *word)
{
    return __shfl_sync(ALL_LANES, lane_index() == 0 ? read_current(word) : 0, 0);
}

/* Adds `step` once for the whole warp. Returns to every lane what the counter held before. */
static __device__ int64_t add_once_per_warp(int64_t *counter, int64_t step)
{
    return __shfl_sync(ALL_LANES, lane_index() == 0 ? atomic_add(counter, step) : 0, 0);
}

static __device__ void read_size_to_beat(warp_search &self)
{
    const clique_batch &batch = self.batch;
    self.to_beat = batch.mode == CLIQUE_MAXIMAL ? 0
                   : batch.mode == CLIQUE_PER_VERTEX
                       ? read_fresh(&batch.vertex_sizes[self.head.focus])
                       : (int32_t)(read_fresh(&batch.control->best) >> 32);
}

/* Also refreshes the size to beat, once in NODES_PER_POLL nodes. */
static __device__ bool must_pause(warp_search &self)
{
    if (self.nodes % NODES_PER_POLL != 0)
        return self.nodes >= self.most_nodes;
    read_size_to_beat(self);
    return should_pause(self.nodes, self.most_nodes, read_fresh(&self.batch.control->idle),
                        self.batch.workers);
}

/* One lane. Writes the record of the clique at the top frame. */
static __device__ void write_record(const warp_search &self, bit_word *record)
{
    record[0] = (bit_word)self.head.subproblem;
    chosen_set(self.batch.mode, &self.part, self.stack, self.head.depth, record + 1);
}

/* One lane. Raises the per-vertex size of every vertex of the clique at the top frame. */
static __device__ void raise_vertex_sizes(const warp_search &self, int32_t size)
{
    const clique_batch &batch = self.batch;
    for (int w = 0; w < self.part.words; w++)
        for (bit_word rest = self.stack[w]; rest; rest ^= bit_for(highest_bit(rest)))
            atomicMax(&batch.vertex_sizes[member_at(&batch, &self.part,
                                                    w * WORD_BITS + highest_bit(rest))],
                      size);
    for (int above = 0; above < self.head.depth; above++) {
        int32_t vertex = frame_at(batch.mode, &self.part, self.stack, above)->vertex;
        atomicMax(&batch.vertex_sizes[member_at(&batch, &self.part, vertex)], size);
    }
    for (int nth = 0; nth < self.part.chosen; nth++)
        atomicMax(&batch.vertex_sizes[chosen_member(&batch, &self.part, nth)], size);
}

/* One lane. Records the clique at the top frame. Returns whether there is room to emit another. */
static __device__ bool note_clique(const warp_search &self)
{
    const clique_batch &batch = self.batch;
    int32_t size = self.head.size + self.head.depth;
    if (size > read_current(&batch.control->best) >> 32) {
        write_record(self, batch.best_cliques + self.worker * (1 + batch.words));
        atomicMax((long long *)&batch.control->best, (long long)size << 32 | self.worker);
    }
    if (batch.mode == CLIQUE_PER_VERTEX)
        raise_vertex_sizes(self, size);
    if (batch.mode == CLIQUE_MAXIMAL)
        batch.counts[self.worker * batch.count_slots + size]++;
    if (batch.emit_limit == 0)
        return true;
    int64_t slot = atomic_add(&batch.control->emitted, 1);
    write_record(self, batch.emitted + slot * (1 + batch.words));
    return slot + 1 < batch.emit_limit;
}

/* Whole warp. If there is no room to emit another clique, the warp pauses before its next node. */
static __device__ void found_clique(warp_search &self)
{
    if (__any_sync(ALL_LANES, lane_index() == 0 && !note_clique(self)))
        self.most_nodes = 0;
}

static __device__ int warp_count(const bit_word *set, int words)
{
    unsigned count = 0;
    for (int c = lane_index(); c < 2 * words; c += WARP_LANES)
        count += (unsigned)__popc(chunks_of(set)[c]);
    return (int)warp_sum(count);
}

/* Chooses the node's branches: the candidates left after setting aside `gap` colour classes, where
 * `gap` is the size to beat minus the size of the node's clique. */
static __device__ void expand_by_colouring(warp_search &self, bit_word *candidates)
{
    const clique_batch &batch = self.batch;
    int words = self.part.words;
    int gap = self.to_beat - self.head.size - self.head.depth;
    for (int c = lane_index(); c < 2 * words; c += WARP_LANES)
        chunks_of(candidates + words)[c] = chunks_of(candidates)[c];
    bit_word *scratch = batch.scratch + self.worker * batch.scratch_words;
    if (gap >= LEAST_CLASSES_TO_TIGHTEN && fits_registers(self.part)) {
        reduce_to_branches(self.matrix, words, candidates + words, gap, scratch);
    } else if (gap > 0) {
        remove_colour_classes(self.matrix, self.part, candidates + words, gap, scratch);
    } else if (gap < 0 && warp_count(candidates, words) == 0) {
        found_clique(self);
        self.to_beat = self.head.size + self.head.depth;
    }
}

/* Returns the position of the pivot: the candidate or excluded vertex with the most neighbours
 * among the candidates. Here each lane takes a vertex, since a set of candidates is seldom more
 * than a word or two. */
static __device__ int64_t choose_pivot(const warp_search &self, const bit_word *candidates)
{
    const subproblem &part = self.part;
    /* Minus the neighbour count in the high half, and the position in the low half. */
    int64_t best = INT64_MAX;
    for (int first = 0; first < 2 * part.all_words; first += WARP_LANES) {
        int own = first + lane_index();
        unsigned chunk = own < 2 * part.all_words ? chunks_of(candidates + 2 * part.words)[own] : 0;
        chunk |= own < 2 * part.words ? chunks_of(candidates)[own] : 0;
        for (unsigned holders = __ballot_sync(ALL_LANES, chunk != 0); holders;
             holders &= holders - 1) {
            int holder = lowest_bit(holders);
            int64_t position = (int64_t)(first + holder) * CHUNK_BITS + lane_index();
            if (!(__shfl_sync(ALL_LANES, chunk, holder) >> lane_index() & 1))
                continue;
            const bit_word *row = self.matrix + row_start(&part, position);
            int64_t common = 0;
            for (int w = 0; w < part.words; w++)
                common += count_bits(row[w] & candidates[w]);
            best = LESSER(best, -common * (INT64_C(1) << 32) + position);
        }
    }
    return warp_min(best) & UINT32_MAX;
}

static __device__ void expand_by_pivot(warp_search &self, bit_word *candidates)
{
    const subproblem &part = self.part;
    int count = warp_count(candidates, part.words);
    bool large_enough = self.head.size + self.head.depth + count >= self.batch.min_size;
    const bit_word *pivot = candidates;
    if (count > 0 && large_enough)
        pivot = self.matrix + row_start(&part, choose_pivot(self, candidates));
    else if (large_enough && warp_count(candidates + 2 * part.words, part.all_words) == 0)
        found_clique(self);
    for (int c = lane_index(); c < 2 * part.words; c += WARP_LANES)
        chunks_of(candidates + part.words)[c] = chunks_of(candidates)[c] & ~chunks_of(pivot)[c];
}

/* Does what take_branch() does, with all lanes. Returns whether the node had a branch left. */
static __device__ bool descend(warp_search &self, search_frame *node, search_frame *child)
{
    const subproblem &part = self.part;
    int chunks = 2 * part.words;
    int excluded_chunks = self.batch.mode == CLIQUE_MAXIMAL ? 2 * part.all_words : 0;
    bit_chunk *candidates = chunks_of(sets_of(node));
    bit_chunk *branches = candidates + chunks;
    bit_chunk *excluded = branches + chunks;
    unsigned left = 0;
    unsigned past_highest = 0;
    for (int c = lane_index(); c < chunks; c += WARP_LANES) {
        left += (unsigned)__popc(branches[c]);
        past_highest =
            branches[c] ? (unsigned)((c + 1) * CHUNK_BITS - __clz((int)branches[c])) : past_highest;
    }
    left = warp_sum(left);
    if (left == 0)
        return false;

    int vertex = (int)warp_max(past_highest) - 1;
    const bit_chunk *row = chunks_of(self.matrix + (int64_t)vertex * part.all_words);
    for (int c = lane_index(); c < GREATER(chunks, excluded_chunks); c += WARP_LANES) {
        unsigned taken = c == vertex / CHUNK_BITS ? 1U << (vertex % CHUNK_BITS) : 0;
        if (c < chunks) {
            chunks_of(sets_of(child))[c] = candidates[c] & row[c];
            candidates[c] ^= taken;
            branches[c] ^= taken;
        }
        if (c < excluded_chunks) {
            chunks_of(sets_of(child))[2 * chunks + c] = excluded[c] & row[c];
            excluded[c] |= taken;
        }
    }
    if (lane_index() == 0) {
        child->work_share = node->work_share * (1.0F / (float)left);
        child->to_beat = UNEXPANDED;
        node->work_share -= child->work_share;
        node->vertex = vertex;
    }
    return true;
}

/* Searches until the job is finished or the warp must pause, and returns whether it is finished.
 * Within a step a lane writes only its own chunks, and only lane 0 writes the frames' heads; the
 * warp synchronises between steps. */
static __device__ bool search_job(warp_search &self)
{
    clique_mode mode = self.batch.mode;
    read_size_to_beat(self);
    while (self.head.depth >= 0) {
        __syncwarp();
        search_frame *node = frame_at(mode, &self.part, self.stack, self.head.depth);
        if (__shfl_sync(ALL_LANES, lane_index() == 0 ? node->to_beat : 0, 0) != self.to_beat) {
            if (must_pause(self))
                return false;
            if (self.part.chosen + self.part.colours <= self.to_beat)
                return true;
            if (mode == CLIQUE_MAXIMAL)
                expand_by_pivot(self, sets_of(node));
            else
                expand_by_colouring(self, sets_of(node));
            if (lane_index() == 0)
                node->to_beat = self.to_beat;
            self.nodes++;
            __syncwarp();
        }
        bool deeper =
            descend(self, node, frame_at(mode, &self.part, self.stack, self.head.depth + 1));
        self.head.depth += deeper ? 1 : -1;
    }
    return true;
}

/* Takes a job from the queue, or else the next initial job. Returns whether there was one. */
static __device__ bool take_job(warp_search &self)
{
    const clique_batch &batch = self.batch;
    __syncwarp();
    int64_t slot = add_once_per_warp(&batch.control->queued, -1) - 1;
    if (slot >= 0) {
        self.head = start_queued_job(&batch, slot, self.stack, lane_index(), WARP_LANES);
        return true;
    }
    int64_t job = add_once_per_warp(&batch.control->next_job, 1);
    if (job < batch.control->job_count)
        self.head = start_initial_job(&batch, job, self.stack, lane_index(), WARP_LANES);
    return job < batch.control->job_count;
}

/* Switches to the job's subproblem, and copies its matrix to this warp's shared memory if
 * it fits. */
static __device__ void enter_subproblem(warp_search &self, bit_word *shared)
{
    self.part = self.batch.subproblems[self.head.subproblem];
    self.matrix = self.batch.matrices + self.part.matrix;
    int64_t words = matrix_words_of(&self.part);
    if (words > self.batch.shared_words)
        return;
    for (int64_t w = lane_index(); w < words; w += WARP_LANES)
        shared[w] = self.matrix[w];
    self.matrix = shared;
}

static __global__ void __launch_bounds__(SEARCH_WARPS *WARP_LANES, SEARCH_BLOCKS)
    search_jobs(const __grid_constant__ clique_batch batch, int32_t most_nodes)
{
    DYNAMIC_SHARED(bit_word, shared);
    int64_t worker = grid_warp();
    if (worker >= batch.workers)
        return;
    warp_search self = {batch,
                        worker,
                        batch.stacks + worker * batch.stack_words,
                        batch.heads[worker],
                        {},
                        nullptr,
                        0,
                        0,
                        most_nodes};
    int32_t entered = NO_SUBPROBLEM;
    while (self.head.subproblem != NO_SUBPROBLEM || take_job(self)) {
        if (self.head.subproblem != entered)
            enter_subproblem(self, shared + threadIdx.x / WARP_LANES * batch.shared_words);
        entered = self.head.subproblem;
        if (!search_job(self))
            break;
        self.head.subproblem = NO_SUBPROBLEM;
    }
    __syncwarp();
    if (lane_index() > 0)
        return;
    bool busy = self.head.subproblem != NO_SUBPROBLEM;
    if (busy)
        self.head.work_share =
            work_share_of_stack(batch.mode, &self.part, self.stack, self.head.depth);
    batch.heads[worker] = self.head;
    atomic_add(busy ? &batch.control->busy : &batch.control->idle, 1);
    atomic_add(&batch.control->nodes, self.nodes);
}

/* A thread for each worker. */
static __global__ void share_branches(const __grid_constant__ clique_batch batch, int64_t each,
                                      int64_t wanted)
{
    for (int64_t worker = grid_thread(); worker < batch.workers; worker += grid_threads()) {
        int left = 0;
        int depth = frame_to_share(&batch, worker, &left);
        if (depth < 0)
            continue;
        int64_t count = LESSER(each, (left + 1) / 2);
        int64_t first = atomic_add(&batch.control->queued, count);
        for (int64_t slot = first; slot < LESSER(first + count, wanted); slot++)
            share_branch(&batch, worker, depth, left--, slot);
    }
}

static size_t shared_bytes_of(const clique_batch *batch)
{
    return SEARCH_WARPS * (size_t)batch->shared_words * sizeof(bit_word);
}

/* Returns as many warps as are resident at once, since a warp that had to wait for a multiprocessor
 * would hold back its job. */
static int64_t plan_workers(hlg_context *context, clique_batch *batch, const subproblem *parts)
{
    for (int64_t i = 0; i < batch->subproblem_count; i++)
        if (8 * matrix_words_of(&parts[i]) <= context->tuning.shared_matrix_bytes)
            batch->shared_words = GREATER(batch->shared_words, matrix_words_of(&parts[i]));
    gpu_call_timer timer(context);
    int blocks = 1;
    cuda_ok(context,
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)search_jobs,
                                                          SEARCH_WARPS * WARP_LANES,
                                                          shared_bytes_of(batch)),
            "sizing a launch");
    return (int64_t)context->cuda->multiprocessors * GREATER(blocks, 1) * SEARCH_WARPS;
}

static void search(hlg_context *context, const clique_batch *batch, int64_t nodes)
{
    launch_shape shape = {divide_up(batch->workers, SEARCH_WARPS), SEARCH_WARPS * WARP_LANES,
                          shared_bytes_of(batch)};
    launch(context, search_jobs, shape, *batch, (int32_t)nodes);
}

static void share(hlg_context *context, const clique_batch *batch, int64_t each, int64_t wanted)
{
    launch(context, share_branches, threads_over(context, batch->workers), *batch, each, wanted);
}

const clique_kernels CUDA_CLIQUE_KERNELS = {
    .batch_bytes = 1 << 30, /* Some ten thousand subproblems of a sparse network. */
    .first_tasks = 64,
    /* A few milliseconds, against tens of microseconds for a host synchronisation. */
    .search_nodes = 1024,
    .plan_workers = plan_workers,
    .peel_densely = cuda_peel_densely,
    .build = cuda_build_subproblems,
    .search = search,
    .share = share,
};
