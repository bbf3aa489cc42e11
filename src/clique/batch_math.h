/* A batch of subproblems as it lies in device memory, and the steps on it that both back ends
 * share.
 *
 * A subproblem is a small graph as a bit matrix. A job is a branch of its search tree. A worker, a
 * thread or a warp, searches one job at a time depth first, on a stack that outlasts a kernel. All
 * of it is plain data, so any branch that waits on a stack can be handed to someone else. */
#ifndef HLG_CLIQUE_BATCH_MATH_H
#define HLG_CLIQUE_BATCH_MATH_H

#include "core/base.h"

typedef uint64_t bit_word;
enum { WORD_BITS = 64 };

typedef enum clique_mode {
    CLIQUE_MAXIMUM,    /* Beat the best clique of all. */
    CLIQUE_PER_VERTEX, /* Beat the best clique through the job's focus. */
    CLIQUE_MAXIMAL,    /* Visit every clique that cannot be extended. */
} clique_mode;

/* A vertex that some subproblem of the batch contains. Each edge is in the row of one of its ends.
 */
typedef struct batch_vertex {
    global_index index;
    const global_index *row;
    int64_t length;
} batch_vertex;

/* Its members are, in this order:
 *   candidates, which may join the clique; by global index,
 *   excluded vertices, whose cliques have been visited elsewhere (maximal cliques only); likewise,
 *   chosen vertices, which are in the clique already, the focus first.
 * A set of candidates takes `words`, and a bit's position is not the member's number: see `order`.
 * Excluded vertices follow, by number, from the next whole word up to `all_words`. */
typedef struct subproblem {
    int64_t first_member;
    /* Where its rows start. A candidate's is `all_words` long, and an excluded vertex's `words`. */
    int64_t matrix;
    int64_t first_job;
    int32_t candidates, excluded, chosen;
    int32_t words, all_words;
    /* Set by the build: no clique of candidates is larger than `colours`, and the first `greedy`
     * positions are one. */
    int32_t colours, greedy;
    double work_share; /* Its part of the whole search, for the progress line. */
} subproblem;

enum { NO_SUBPROBLEM = -1 };

typedef struct job_head {
    int32_t subproblem;
    int32_t size;  /* Of the clique so far. */
    int32_t focus; /* A batch vertex; per-vertex mode only. */
    int32_t depth; /* Of a worker's top frame. */
    double work_share;
} job_head;

/* A node of the search tree. After it come its sets: candidates, branches and, for maximal cliques,
 * excluded. Branches are the candidates still to be tried, highest position first. */
typedef struct search_frame {
    double work_share; /* Of the branches left. */
    int32_t vertex;    /* The branch under way. */
    int32_t to_beat;   /* The size for which the branches were chosen. */
} search_frame;

enum { FRAME_HEAD_WORDS = sizeof(search_frame) / sizeof(bit_word), UNEXPANDED = -1 };

typedef struct batch_control {
    int64_t best; /* The size of the best clique, times 2^32, plus the worker that found it. */
    int64_t next_job, job_count; /* The subproblems' own jobs, which need no record. */
    int64_t queued;              /* Jobs handed over by workers. */
    int64_t emitted, nodes;
    int64_t idle, busy; /* Workers, at the end of the last search. */
} batch_control;

#define NO_WORKER INT64_C(0xffffffff)

typedef struct clique_batch {
    clique_mode mode;
    int32_t min_size; /* Of a maximal clique that counts. */
    /* If positive, the graph is circulant on so many vertices, and rows hold differences. */
    int64_t modulus;

    int64_t subproblem_count, vertex_count, member_count, matrix_words;
    subproblem *subproblems;
    const batch_vertex *vertices;
    int32_t *bounds;            /* For each batch vertex, the best size known through it. */
    const local_index *members; /* Batch vertices. */
    local_index *order;         /* From first_member on: the candidate at each position. */
    bit_word *matrices;

    int64_t words, job_words; /* The most of any subproblem: for a set, and for a job's record. */
    int64_t shared_words;     /* GPUs: a matrix up to this size is copied to shared memory. */
    batch_control *control;

    /* Each worker has a head, a stack and so on. A stack is the set chosen before its first frame,
     * then frames. A clique's record is its subproblem and then its set: [1 + words]. */
    int64_t workers, stack_words, scratch_words, sizes;
    job_head *heads;
    bit_word *stacks, *scratch, *best_cliques;
    int64_t *counts; /* [workers x sizes] maximal cliques by size. */

    /* A job's record is the chosen set and a frame. */
    job_head *job_heads;
    bit_word *job_records;

    /* Workers stop when so many cliques wait, so there is room for one more each. 0: keep none. */
    int64_t emit_limit;
    bit_word *emitted;
} clique_batch;

HOST_DEVICE int32_t words_for(int64_t bits)
{
    return (int32_t)divide_up(bits, WORD_BITS);
}

HOST_DEVICE bit_word bit_for(int64_t position)
{
    return (bit_word)1 << (position & (WORD_BITS - 1));
}

HOST_DEVICE bool has_bit(const bit_word *set, int64_t position)
{
    return (set[position / WORD_BITS] & bit_for(position)) != 0;
}

/* Word `w` of the set of positions from `first`, a multiple of WORD_BITS, to first + count. */
HOST_DEVICE bit_word word_of_range(int64_t w, int64_t first, int64_t count)
{
    int64_t left = first + count - w * WORD_BITS;
    return w * WORD_BITS < first || left <= 0 ? 0
           : left >= WORD_BITS                ? ~(bit_word)0
                                              : bit_for(left) - 1;
}

HOST_DEVICE int count_bits(bit_word word)
{
#ifdef __CUDA_ARCH__
    return __popcll(word);
#else
    return __builtin_popcountll(word);
#endif
}

HOST_DEVICE int highest_bit(bit_word word)
{
#ifdef __CUDA_ARCH__
    return WORD_BITS - 1 - __clzll((long long)word);
#else
    return WORD_BITS - 1 - __builtin_clzll(word);
#endif
}

HOST_DEVICE int64_t matrix_words_of(const subproblem *part)
{
    return (int64_t)part->candidates * part->all_words + (int64_t)part->excluded * part->words;
}

/* Where the row of a position starts in its matrix. */
HOST_DEVICE int64_t row_start(const subproblem *part, int64_t position)
{
    int64_t past = position - (int64_t)part->words * WORD_BITS;
    return past < 0 ? position * part->all_words
                    : (int64_t)part->candidates * part->all_words + past * part->words;
}

HOST_DEVICE int64_t frame_words_of(clique_mode mode, const subproblem *part)
{
    return FRAME_HEAD_WORDS + 2 * (int64_t)part->words +
           (mode == CLIQUE_MAXIMAL ? part->all_words : 0);
}

HOST_DEVICE bit_word *sets_of(search_frame *node)
{
    return (bit_word *)node + FRAME_HEAD_WORDS;
}

/* Of a stack, or at depth 0 of a job's record. */
HOST_DEVICE search_frame *frame_at(clique_mode mode, const subproblem *part, bit_word *stack,
                                   int depth)
{
    return (search_frame *)(stack + part->words + depth * frame_words_of(mode, part));
}

HOST_DEVICE local_index member_at(const clique_batch *batch, const subproblem *part, int position)
{
    return batch->members[part->first_member + batch->order[part->first_member + position]];
}

HOST_DEVICE local_index chosen_member(const clique_batch *batch, const subproblem *part, int nth)
{
    return batch->members[part->first_member + part->candidates + part->excluded + nth];
}

/* The far end of a vertex's edge number `nth`. */
HOST_DEVICE global_index neighbour_of(const batch_vertex *vertex, int64_t nth, int64_t modulus)
{
    global_index far = vertex->row[nth] + (modulus > 0 ? vertex->index : 0);
    return modulus > 0 && far >= modulus ? far - modulus : far;
}

/* With nothing chosen, a per-vertex subproblem has a job for each candidate as the focus. */
HOST_DEVICE bool fans_out(clique_mode mode, const subproblem *part)
{
    return mode == CLIQUE_PER_VERTEX && part->chosen == 0;
}

/* The last subproblem whose field at byte `offset`, such as first_job, is at most `value`. */
HOST_DEVICE int32_t subproblem_holding(const clique_batch *batch, size_t offset, int64_t value)
{
    int64_t first = 0;
    for (int64_t count = batch->subproblem_count; count > 1; count -= count / 2) {
        const char *probed = (const char *)&batch->subproblems[first + count / 2];
        first += *(const int64_t *)(probed + offset) <= value ? count / 2 : 0;
    }
    return (int32_t)first;
}

/* Starts a stack with one of the subproblems' own jobs. `lanes` callers share the work. */
HOST_DEVICE job_head start_own_job(const clique_batch *batch, int64_t job, bit_word *stack,
                                   int lane, int lanes)
{
    int32_t index = subproblem_holding(batch, offsetof(subproblem, first_job), job);
    const subproblem *part = &batch->subproblems[index];
    int focus = fans_out(batch->mode, part) ? (int)(job - part->first_job) : -1;
    job_head head = {index, part->chosen + (focus >= 0), 0, 0,
                     part->work_share / (focus >= 0 ? part->candidates : 1)};
    if (batch->mode == CLIQUE_PER_VERTEX)
        head.focus =
            (int32_t)(focus >= 0 ? member_at(batch, part, focus) : chosen_member(batch, part, 0));

    search_frame *node = frame_at(batch->mode, part, stack, 0);
    bit_word *sets = sets_of(node);
    for (int w = lane; w < part->words; w += lanes) {
        stack[w] = focus >= 0 && w == focus / WORD_BITS ? bit_for(focus) : 0;
        sets[w] = focus >= 0 ? batch->matrices[part->matrix + row_start(part, focus) + w]
                             : word_of_range(w, 0, part->candidates);
    }
    for (int w = lane; batch->mode == CLIQUE_MAXIMAL && w < part->all_words; w += lanes)
        sets[2 * part->words + w] =
            word_of_range(w, (int64_t)part->words * WORD_BITS, part->excluded);
    if (lane == 0) {
        node->work_share = head.work_share;
        node->to_beat = UNEXPANDED;
    }
    return head;
}

/* Starts a stack with a job from the queue. */
HOST_DEVICE job_head start_queued_job(const clique_batch *batch, int64_t slot, bit_word *stack,
                                      int lane, int lanes)
{
    job_head head = batch->job_heads[slot];
    const subproblem *part = &batch->subproblems[head.subproblem];
    for (int64_t w = lane; w < part->words + frame_words_of(batch->mode, part); w += lanes)
        stack[w] = batch->job_records[slot * batch->job_words + w];
    return head;
}

/* The set of the clique that a stack holds above frame `depth`. For one caller. */
HOST_DEVICE void chosen_set(clique_mode mode, const subproblem *part, bit_word *stack, int depth,
                            bit_word *set)
{
    for (int w = 0; w < part->words; w++)
        set[w] = stack[w];
    for (int above = 0; above < depth; above++) {
        int32_t vertex = frame_at(mode, part, stack, above)->vertex;
        set[vertex / WORD_BITS] |= bit_for(vertex);
    }
}

HOST_DEVICE int count_set(const bit_word *set, int words)
{
    int count = 0;
    for (int w = 0; w < words; w++)
        count += count_bits(set[w]);
    return count;
}

/* Takes a node's next branch, of `left`, makes `child` from it and returns its vertex. For one
 * caller. `all_words` is 0 unless the cliques are maximal ones. */
HOST_DEVICE __attribute__((always_inline)) int take_branch(const bit_word *matrix, int words,
                                                           int all_words, search_frame *node,
                                                           int left, search_frame *child)
{
    bit_word *candidates = sets_of(node);
    bit_word *branches = candidates + words;
    bit_word *excluded = branches + words;
    int top = words - 1;
    while (top > 0 && branches[top] == 0)
        top--;
    int vertex = top * WORD_BITS + highest_bit(branches[top]);
    const bit_word *row = matrix + (int64_t)vertex * GREATER(words, all_words);
    for (int w = 0; w < words; w++)
        sets_of(child)[w] = candidates[w] & row[w];
    for (int w = 0; w < all_words; w++)
        sets_of(child)[2 * words + w] = excluded[w] & row[w];

    branches[top] ^= bit_for(vertex);
    candidates[top] ^= bit_for(vertex);
    if (all_words > 0)
        excluded[top] |= bit_for(vertex);
    child->work_share = node->work_share / left;
    child->to_beat = UNEXPANDED;
    node->work_share -= child->work_share;
    return vertex;
}

/* The shallowest frame of a paused worker that has branches left, and how many; -1 if none. */
HOST_DEVICE int frame_to_share(const clique_batch *batch, int64_t worker, int *left)
{
    job_head head = batch->heads[worker];
    for (int depth = 0; head.subproblem != NO_SUBPROBLEM && depth <= head.depth; depth++) {
        const subproblem *part = &batch->subproblems[head.subproblem];
        search_frame *node =
            frame_at(batch->mode, part, batch->stacks + worker * batch->stack_words, depth);
        *left =
            node->to_beat == UNEXPANDED ? 0 : count_set(sets_of(node) + part->words, part->words);
        if (*left > 0)
            return depth;
    }
    return -1;
}

/* Moves the next of that frame's `left` branches into slot `slot` of the queue. */
HOST_DEVICE void share_branch(const clique_batch *batch, int64_t worker, int depth, int left,
                              int64_t slot)
{
    job_head head = batch->heads[worker];
    const subproblem *part = &batch->subproblems[head.subproblem];
    bit_word *stack = batch->stacks + worker * batch->stack_words;
    bit_word *record = batch->job_records + slot * batch->job_words;
    search_frame *child = frame_at(batch->mode, part, record, 0);
    int vertex = take_branch(batch->matrices + part->matrix, part->words,
                             batch->mode == CLIQUE_MAXIMAL ? part->all_words : 0,
                             frame_at(batch->mode, part, stack, depth), left, child);
    chosen_set(batch->mode, part, stack, depth, record);
    record[vertex / WORD_BITS] |= bit_for(vertex);
    job_head shared = {head.subproblem, head.size + depth + 1, head.focus, 0, child->work_share};
    batch->job_heads[slot] = shared;
    batch->heads[worker].work_share -= child->work_share;
}

/* The weight of all that waits on a stack. */
HOST_DEVICE double share_of_stack(clique_mode mode, const subproblem *part, bit_word *stack,
                                  int depth)
{
    double work_share = 0;
    for (; depth >= 0; depth--)
        work_share += frame_at(mode, part, stack, depth)->work_share;
    return work_share;
}

#endif
