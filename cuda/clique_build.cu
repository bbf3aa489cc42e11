/* The GPU's build kernel, as a sequence of launches:
 *
 *     fill_matrices        a warp for each member sets the bits of its edges
 *     order_by_degeneracy  a warp for each subproblem finds the smallest-last order
 *     reorder_rows         a warp for each member copies its row into that order
 *     count_colours        a warp for each subproblem bounds its cliques by a colouring, and may
 *                          choose the order by colour class, for which reorder_rows runs again
 *
 * The orders are those of clique/cpu/order.h. Maximal cliques need only the first and the last
 * launch. `unordered` is the matrices with the members in their given order. */
#include "cuda/clique_bits.cuh"

/* The subproblem that an entry of batch.members belongs to, and its number there. */
struct member_place {
    const subproblem &part;
    int64_t number;
};

static __device__ member_place place_of(const clique_batch &batch, int64_t member)
{
    const subproblem &part =
        batch.subproblems[subproblem_holding(&batch, offsetof(subproblem, first_member), member)];
    return {part, member - part.first_member};
}

/* Returns the number of the member with global index `index`, among `count` members in increasing
 * order of global index, or -1. */
static __device__ int64_t find_member(const clique_batch &batch, const local_index *members,
                                      int64_t count, global_index index)
{
    int64_t first = 0;
    for (int64_t left = count; left > 1; left -= left / 2)
        first += batch.vertices[members[first + left / 2]].index <= index ? left / 2 : 0;
    return count > 0 && batch.vertices[members[first]].index == index ? first : -1;
}

static __device__ void set_bit(bit_word *row, int64_t position)
{
    atomicOr((unsigned *)row + position / CHUNK_BITS, 1U << (position % CHUNK_BITS));
}

/* Fills the cleared matrices with the members in their given order. Edges between excluded vertices
 * do not matter. */
static __global__ void fill_matrices(const __grid_constant__ clique_batch batch, bit_word *matrices)
{
    for (int64_t member = grid_warp(); member < batch.member_count; member += grid_warps()) {
        auto [part, number] = place_of(batch, member);
        if (lane_index() == 0)
            batch.order[member] = (local_index)number;
        if (number >= part.candidates + part.excluded)
            continue;
        const local_index *members = batch.members + part.first_member;
        const batch_vertex vertex = batch.vertices[members[number]];
        int64_t first_excluded = (int64_t)part.words * WORD_BITS;
        bool is_candidate = number < part.candidates;
        int64_t own = is_candidate ? number : first_excluded + number - part.candidates;
        for (int64_t nth = lane_index(); nth < vertex.length; nth += WARP_LANES) {
            global_index index = neighbour_of(&vertex, nth, batch.modulus);
            int64_t far = find_member(batch, members, part.candidates, index);
            if (far < 0 && is_candidate) {
                far = find_member(batch, members + part.candidates, part.excluded, index);
                far += far >= 0 ? first_excluded : 0;
            }
            if (far < 0)
                continue;
            set_bit(matrices + part.matrix + row_start(&part, own), far);
            set_bit(matrices + part.matrix + row_start(&part, far), own);
        }
    }
}

/* Fills the order from the back, each time with a vertex of least degree among those left.
 * Lane i keeps the degrees of vertices i, i + 32, ... */
static __global__ void order_by_degeneracy(const __grid_constant__ clique_batch batch,
                                           const bit_word *unordered, int32_t *all_degrees)
{
    for (int64_t index = grid_warp(); index < batch.subproblem_count; index += grid_warps()) {
        subproblem &part = batch.subproblems[index];
        const bit_word *matrix = unordered + part.matrix;
        int32_t *degrees = all_degrees + part.first_member;
        int32_t count = part.candidates;
        int32_t greedy = 0;
        int64_t least = INT64_MAX; /* The degree in the high half, and count - v in the low half. */
        for (int32_t v = lane_index(); v < count; v += WARP_LANES) {
            degrees[v] = count_set(matrix + (int64_t)v * part.words, part.words);
            least = LESSER(least, (int64_t)degrees[v] << 32 | (count - v));
        }
        for (int32_t left = count; left > 0; left--) {
            least = warp_min(least);
            int32_t removed = count - (int32_t)(least & INT32_MAX);
            greedy = greedy == 0 && least >> 32 == left - 1 ? left : greedy;
            if (lane_index() == 0)
                batch.order[part.first_member + left - 1] = (local_index)removed;

            const bit_word *row = matrix + (int64_t)removed * part.words;
            least = INT64_MAX;
            for (int32_t v = lane_index(); v < count; v += WARP_LANES) {
                degrees[v] = v == removed ? INT32_MAX : degrees[v] - has_bit(row, v);
                least = LESSER(least, (int64_t)degrees[v] << 32 | (count - v));
            }
        }
        if (lane_index() == 0)
            part.greedy = greedy;
    }
}

static __global__ void reorder_rows(const __grid_constant__ clique_batch batch,
                                    const bit_word *unordered)
{
    for (int64_t member = grid_warp(); member < batch.member_count; member += grid_warps()) {
        auto [part, position] = place_of(batch, member);
        if (position >= part.candidates)
            continue;
        const local_index *order = batch.order + part.first_member;
        const bit_word *from = unordered + part.matrix + (int64_t)order[position] * part.words;
        bit_chunk *to = chunks_of(batch.matrices + part.matrix + position * part.words);
        for (int c = 0; c < 2 * part.words; c++) {
            int far = c * CHUNK_BITS + lane_index();
            unsigned chunk =
                __ballot_sync(ALL_LANES, far < part.candidates && has_bit(from, order[far]));
            if (lane_index() == 0)
                to[c] = chunk;
        }
    }
}

/* Whole warp. Orders the candidates by colour class. It builds one independent set after another,
 * each time adding the vertex that rules out the fewest others. Returns the number of classes.
 * `sets` has room for two sets. */
static __device__ int32_t order_by_classes(const bit_word *matrix, const subproblem &part,
                                           bit_word *sets, local_index *order)
{
    bit_word *left = sets;
    bit_word *open = sets + part.words;
    int32_t classes = 0;
    for (int w = lane_index(); w < part.words; w += WARP_LANES) {
        left[w] = word_of_range(w, 0, part.candidates);
        open[w] = 0;
    }
    for (int32_t placed = 0; placed < part.candidates;) {
        __syncwarp();
        int64_t best = INT64_MAX;
        for (int32_t v = lane_index(); v < part.candidates; v += WARP_LANES) {
            if (!has_bit(open, v))
                continue;
            int64_t ruled_out = 0;
            for (int w = 0; w < part.words; w++)
                ruled_out += count_bits(matrix[(int64_t)v * part.words + w] & open[w]);
            best = LESSER(best, ruled_out << 32 | v);
        }
        __syncwarp();
        best = warp_min(best);
        bool full = best == INT64_MAX;
        int64_t taken = best & INT32_MAX;
        for (int w = lane_index(); w < part.words; w += WARP_LANES) {
            left[w] ^= w == taken / WORD_BITS ? bit_for(taken) : 0;
            open[w] = full ? left[w] : open[w] & left[w] & ~matrix[taken * part.words + w];
        }
        if (!full && lane_index() == 0)
            order[placed] = (local_index)taken;
        placed += !full;
        classes += full;
    }
    __syncwarp();
    return classes;
}

/* Whole warp. Changes to the order by colour class if that is better than the degeneracy order,
 * which takes `colours` colours. Returns the number of colours of the order that it keeps. */
static __device__ int32_t reconsider_order(const clique_batch &batch, subproblem &part,
                                           const bit_word *unordered, int32_t colours,
                                           bit_word *spare)
{
    int64_t arcs = 0;
    for (int64_t w = lane_index(); w < matrix_words_of(&part); w += WARP_LANES)
        arcs += count_bits(unordered[w]);
    if (!is_worth_colouring(&part, warp_total(arcs), colours))
        return colours;
    local_index *by_class = (local_index *)(spare + 2 * part.words);
    int32_t classes = order_by_classes(unordered, part, spare, by_class);
    if (!classes_beat_degeneracy(classes, colours))
        return colours;
    for (int32_t position = lane_index(); position < part.candidates; position += WARP_LANES)
        batch.order[part.first_member + position] = by_class[position];
    if (lane_index() == 0)
        part.greedy = 0;
    return classes;
}

/* Lowers each subproblem's `colours` to that of a colouring. `spare` has two words for each member,
 * which is room for two sets and, in a large subproblem, an order. */
static __global__ void count_colours(const __grid_constant__ clique_batch batch,
                                     const bit_word *unordered, bit_word *spare)
{
    for (int64_t index = grid_warp(); index < batch.subproblem_count; index += grid_warps()) {
        subproblem &part = batch.subproblems[index];
        bit_word *set = spare + 2 * part.first_member;
        for (int w = lane_index(); w < part.words; w += WARP_LANES)
            set[w] = word_of_range(w, 0, part.candidates);
        __syncwarp();
        int colours = remove_colour_classes(batch.matrices + part.matrix, part, set, INT32_MAX,
                                            set + part.words);
        __syncwarp();
        if (batch.mode != CLIQUE_MAXIMAL)
            colours = reconsider_order(batch, part, unordered + part.matrix, colours, set);
        if (lane_index() == 0)
            part.colours = LESSER(part.colours, colours);
    }
}

void cuda_build_subproblems(hlg_context *context, const clique_batch *batch, int32_t /* to_beat */)
{
    pool scratch = pool_open(context);
    bool reorders = batch->mode != CLIQUE_MAXIMAL;
    bit_word *unordered =
        reorders ? TAKE_DEVICE(&scratch, bit_word, batch->matrix_words) : batch->matrices;
    bit_word *spare = TAKE_DEVICE(&scratch, bit_word, 2 * batch->member_count);
    launch_shape by_member = threads_over(context, batch->member_count * WARP_LANES);
    launch_shape by_subproblem = threads_over(context, batch->subproblem_count * WARP_LANES);

    context->device->fill(context, unordered, batch->matrix_words, 0);
    launch(context, fill_matrices, by_member, *batch, unordered);
    if (reorders) {
        launch(context, order_by_degeneracy, by_subproblem, *batch, unordered, (int32_t *)spare);
        launch(context, reorder_rows, by_member, *batch, unordered);
    }
    launch(context, count_colours, by_subproblem, *batch, unordered, spare);
    /* Only a subproblem of over two words of candidates can have changed its order. */
    if (reorders && batch->member_count > 2 * (int64_t)WORD_BITS)
        launch(context, reorder_rows, by_member, *batch, unordered);
    pool_close(&scratch);
}
