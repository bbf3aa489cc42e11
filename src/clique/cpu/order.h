/* Ordering a subproblem's candidates: in the smallest-last (degeneracy) order of Matula and Beck
 * (1983), or by colour class. The greedy colouring at each node follows this order, so the order
 * decides how tight the bound is. Everything is inlined into the build, which is compiled for each
 * instruction set. */
#ifndef HLG_CLIQUE_CPU_ORDER_H
#define HLG_CLIQUE_CPU_ORDER_H

#include "clique/cpu/bound.h"

/* Fills the order from the back, each time with a vertex of least degree among those left. Sets
 * part->greedy when the vertices left first form a clique. `degrees` has room for words * WORD_BITS
 * vertices. Returns the sum of the degrees. */
ALWAYS_INLINE int64_t order_by_degeneracy(const bit_word *matrix, subproblem *part,
                                          int32_t *restrict degrees, local_index *order)
{
    int32_t count = part->candidates;
    int32_t padded = part->words * WORD_BITS;
    int64_t arcs = 0;
    for (int32_t v = 0; v < padded; v++) {
        degrees[v] =
            v < count ? count_set(matrix + (int64_t)v * part->words, part->words) : INT32_MAX;
        arcs += v < count ? degrees[v] : 0;
    }
    for (int32_t left = count; left > 0; left--) {
        int32_t least = INT32_MAX;
        int32_t removed = 0;
        for (int32_t v = 0; v < padded; v++)
            least = LESSER(least, degrees[v]);
        for (int32_t v = 0; v < padded; v++)
            removed = GREATER(removed, v & -(degrees[v] == least));
        order[left - 1] = (local_index)removed;
        if (part->greedy == 0 && least == left - 1)
            part->greedy = left;
        degrees[removed] = INT32_MAX; /* Too high to come down to a real degree. */
        const bit_word *row = matrix + (int64_t)removed * part->words;
        for (int32_t first = 0; first < count; first += 32) {
            uint32_t half_word = (uint32_t)(row[first / WORD_BITS] >> (first % WORD_BITS));
#pragma omp simd
            for (int32_t bit = 0; bit < 32; bit++)
                degrees[first + bit] -= (int32_t)(half_word >> bit & 1);
        }
    }
    return arcs;
}

/* Orders the candidates by colour class. It builds one independent set after another, each time
 * adding the vertex that rules out the fewest others. Returns the number of classes. `spare` has
 * room for two sets. */
ALWAYS_INLINE int32_t order_by_classes(const bit_word *matrix, const subproblem *part,
                                       bit_word *spare, local_index *order)
{
    int words = part->words;
    bit_word *left = spare;
    bit_word *open = spare + words;
    int32_t classes = 0;
    for (int w = 0; w < words; w++)
        left[w] = word_of_range(w, 0, part->candidates);
    for (int32_t placed = 0; placed < part->candidates; classes++) {
        memcpy(open, left, (size_t)words * sizeof *open);
        while (!is_empty(open, words)) {
            int64_t best = INT64_MAX;
            for (int w = 0; w < words; w++)
                for (bit_word rest = open[w]; rest; rest &= rest - 1) {
                    int64_t vertex = w * WORD_BITS + __builtin_ctzll(rest);
                    int64_t key =
                        (int64_t)count_common(matrix + vertex * words, open, words) << 32 | vertex;
                    best = LESSER(best, key);
                }
            int64_t taken = order[placed++] = (local_index)best;
            left[taken / WORD_BITS] ^= bit_for(taken);
            for (int w = 0; w < words; w++)
                open[w] &= left[w] & ~matrix[taken * words + w];
        }
    }
    return classes;
}

/* Transposes a 64 x 64 bit matrix by swapping ever smaller off-diagonal blocks. */
ALWAYS_INLINE void transpose_square(bit_word rows[WORD_BITS])
{
    bit_word low = UINT32_MAX;
    UNROLLED
    for (int half = WORD_BITS / 2; half > 0; half /= 2, low ^= low << half)
        for (int first = 0; first < WORD_BITS; first += 2 * half)
            for (int i = first; i < first + half; i++) {
                bit_word swapped = (rows[i] >> half ^ rows[i + half]) & low;
                rows[i] ^= swapped << half;
                rows[i + half] ^= swapped;
            }
}

/* Puts the rows and columns in the given order. The matrix is symmetric, so permuting its rows,
 * transposing it and permuting the rows again permutes the columns too. `spare` has a row for each
 * position of a set. */
ALWAYS_INLINE void permute_matrix(bit_word *matrix, const subproblem *part,
                                  const local_index *order, bit_word *spare)
{
    int64_t words = part->words;
    for (int64_t down = 0; down < words; down++)
        for (int64_t across = 0; across < words; across++) {
            bit_word square[WORD_BITS];
            for (int64_t i = 0, row = down * WORD_BITS; i < WORD_BITS; i++, row++)
                square[i] = row < part->candidates ? matrix[order[row] * words + across] : 0;
            transpose_square(square);
            for (int64_t i = 0; i < WORD_BITS; i++)
                spare[(across * WORD_BITS + i) * words + down] = square[i];
        }
    for (int64_t row = 0; row < part->candidates; row++)
        memcpy(matrix + row * words, spare + order[row] * words, (size_t)words * sizeof *matrix);
}

#endif
