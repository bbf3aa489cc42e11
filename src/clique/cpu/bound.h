/* The colouring bound: which candidates a node must branch on to find a clique of more than `gap`
 * of them, where `gap` is the size to beat minus the size of the node's clique.
 *
 * Greedy colouring sets aside `gap` independent sets, which cannot hold such a clique. Each vertex
 * left over is then set aside too if a neighbour can be recoloured to make room for it (Tomita and
 * others, 2010), or if unit propagation shows that it and some colour classes, used for no other
 * vertex, cannot all give the clique a member (Li and Quan, 2010).
 *
 * Everything is inlined into a search whose `words` is a constant, so sets stay in registers. */
#ifndef HLG_CLIQUE_CPU_BOUND_H
#define HLG_CLIQUE_CPU_BOUND_H

#include "clique/batch_math.h"
#include "clique/kernels.h"

/* The widest set, in words, for which the search is compiled with a constant width. Wider sets are
 * processed in memory, with vector instructions. */
enum { WIDEST_FIXED = 8 };

#define UNROLLED _Pragma("GCC unroll 8")

typedef struct colouring {
    const bit_word *matrix;
    int words, stride;
    bit_word *classes; /* [count x words] */
    int count;
    bit_word *spare_sets; /* [2 words], for sets too wide for registers. */
} colouring;

ALWAYS_INLINE const bit_word *row_of(colouring state, int vertex)
{
    return state.matrix + (int64_t)vertex * state.stride;
}

ALWAYS_INLINE bool is_empty(const bit_word *set, int words)
{
    bit_word any = 0;
    for (int w = 0; w < words; w++)
        any |= set[w];
    return any == 0;
}

/* Moves a maximal independent set, lowest positions first, from `left` to `members`. */
ALWAYS_INLINE void take_class(colouring state, bit_word *restrict left, bit_word *restrict members)
{
    bit_word in_registers[WIDEST_FIXED];
    bit_word *open = state.words <= WIDEST_FIXED ? in_registers : state.spare_sets;
    for (int w = 0; w < state.words; w++)
        open[w] = left[w];
    UNROLLED
    for (int w = 0; w < state.words; w++) {
        bit_word taken = 0;
        for (bit_word word = open[w]; word;) {
            const bit_word *row = row_of(state, w * WORD_BITS + __builtin_ctzll(word));
            taken |= word & -word;
            word = (word & (word - 1)) & ~row[w];
            for (int later = w + 1; later < state.words; later++)
                open[later] &= ~row[later];
        }
        members[w] = taken;
        left[w] ^= taken;
    }
}

ALWAYS_INLINE int count_common(const bit_word *a, const bit_word *b, int words)
{
    int count = 0;
    for (int w = 0; w < words; w++)
        count += count_bits(a[w] & b[w]);
    return count;
}

ALWAYS_INLINE bool are_disjoint(const bit_word *a, const bit_word *b, int words)
{
    bit_word any = 0;
    for (int w = 0; w < words; w++)
        any |= a[w] & b[w];
    return any == 0;
}

/* Returns the common member of two sets that have exactly one. */
ALWAYS_INLINE int only_common(const bit_word *a, const bit_word *b, int words)
{
    int vertex = 0;
    for (int w = 0; w < words; w++)
        vertex = a[w] & b[w] ? w * WORD_BITS + __builtin_ctzll(a[w] & b[w]) : vertex;
    return vertex;
}

ALWAYS_INLINE bit_word *class_at(colouring state, int index)
{
    return state.classes + (int64_t)index * state.words;
}

/* Puts `vertex` in a class that holds no neighbour of it, or that holds a single neighbour which
 * can move to a later class. Returns whether there was such a class. */
ALWAYS_INLINE bool recolour(colouring state, int vertex)
{
    const bit_word *row = row_of(state, vertex);
    for (int c = 0; c < state.count; c++) {
        bit_word *members = class_at(state, c);
        int neighbours = count_common(members, row, state.words);
        if (neighbours > 1)
            continue;
        if (neighbours == 1) {
            int moved = only_common(members, row, state.words);
            int other = c + 1;
            while (other < state.count &&
                   !are_disjoint(class_at(state, other), row_of(state, moved), state.words))
                other++;
            if (other == state.count)
                continue;
            class_at(state, other)[moved / WORD_BITS] |= bit_for(moved);
            members[moved / WORD_BITS] ^= bit_for(moved);
        }
        members[vertex / WORD_BITS] |= bit_for(vertex);
        return true;
    }
    return false;
}

/* Propagation keeps a set of classes in one word, so it uses only this many: the last ones, which
 * are the smallest. */
enum { MOST_PROPAGATED = WORD_BITS };

/* The vertices that unit propagation has forced into the clique, in order. */
typedef struct implications {
    int count;
    int vertices[MOST_PROPAGATED];
    int classes[MOST_PROPAGATED]; /* Each vertex was the only one left of its class. */
} implications;

/* Returns the set of classes on which the conflict in class `emptied` rests. The class of a forced
 * vertex is involved if that vertex was the first to rule out some member of an involved class.
 * `row` is the row of the vertex under test. */
ALWAYS_INLINE bit_word trace_conflict(colouring state, const bit_word *row,
                                      const implications *forced, int emptied)
{
    bit_word in_registers[WIDEST_FIXED];
    bit_word *open = state.words <= WIDEST_FIXED ? in_registers : state.spare_sets;
    bit_word involved = bit_for(emptied);
    for (int step = forced->count; step >= 0; step--) {
        int index = step == forced->count ? emptied : forced->classes[step];
        if (!(involved & bit_for(index)))
            continue;
        for (int w = 0; w < state.words; w++)
            open[w] = class_at(state, index)[w] & row[w];
        for (int earlier = 0; earlier < step; earlier++) {
            const bit_word *allowed = row_of(state, forced->vertices[earlier]);
            bit_word ruled_out = 0;
            for (int w = 0; w < state.words; w++) {
                ruled_out |= open[w] & ~allowed[w];
                open[w] &= allowed[w];
            }
            involved |= ruled_out ? bit_for(forced->classes[earlier]) : 0;
        }
    }
    return involved;
}

/* Unit propagation: assumes that `vertex` is in the clique, and forces in the last member of any
 * class that has only one left. If a class becomes empty, returns a subset of the `usable` classes
 * that cannot each give a member to such a clique. Otherwise returns 0. */
ALWAYS_INLINE bit_word find_conflict(colouring state, int vertex, bit_word usable)
{
    bit_word in_registers[WIDEST_FIXED];
    bit_word *allowed = state.words <= WIDEST_FIXED ? in_registers : state.spare_sets;
    implications forced;
    forced.count = 0;
    for (int w = 0; w < state.words; w++)
        allowed[w] = row_of(state, vertex)[w];
    bit_word emptied = 0;
    for (int before = -1; !emptied && forced.count > before;) {
        bit_word single = 0;
        before = forced.count;
        for (bit_word rest = usable; rest; rest &= rest - 1) {
            int left = count_common(class_at(state, __builtin_ctzll(rest)), allowed, state.words);
            emptied |= (rest & -rest) * (left == 0);
            single |= (rest & -rest) * (left == 1);
        }
        usable &= ~single;
        while (single && !emptied) {
            int index = highest_bit(single);
            single ^= bit_for(index);
            if (are_disjoint(class_at(state, index), allowed, state.words)) {
                emptied = bit_for(index);
                continue;
            }
            int only = only_common(class_at(state, index), allowed, state.words);
            forced.vertices[forced.count] = only;
            forced.classes[forced.count++] = index;
            for (int w = 0; w < state.words; w++)
                allowed[w] &= row_of(state, only)[w];
        }
    }
    return emptied ? trace_conflict(state, row_of(state, vertex), &forced, highest_bit(emptied))
                   : 0;
}

ALWAYS_INLINE void drop_by_recolouring(colouring state, bit_word *branches)
{
    for (int w = 0; w < state.words; w++)
        for (bit_word rest = branches[w]; rest; rest &= rest - 1)
            if (recolour(state, w * WORD_BITS + __builtin_ctzll(rest)))
                branches[w] ^= rest & -rest;
}

ALWAYS_INLINE void drop_by_propagation(colouring state, bit_word *branches)
{
    int skipped = GREATER(state.count - MOST_PROPAGATED, 0);
    state.classes = class_at(state, skipped);
    bit_word usable = word_of_range(0, 0, state.count - skipped);
    for (int w = 0; w < state.words; w++)
        for (bit_word rest = branches[w]; rest && usable; rest &= rest - 1) {
            bit_word conflict = find_conflict(state, w * WORD_BITS + __builtin_ctzll(rest), usable);
            usable &= ~conflict;
            branches[w] ^= conflict ? rest & -rest : 0;
        }
}

/* Sets `branches` to the candidates that the bound cannot set aside. `state.count` is the gap. */
ALWAYS_INLINE void choose_branches(colouring state, const bit_word *candidates, bit_word *branches)
{
    bit_word in_registers[WIDEST_FIXED];
    bit_word *left = state.words <= WIDEST_FIXED ? in_registers : state.spare_sets + state.words;
    for (int w = 0; w < state.words; w++)
        left[w] = candidates[w];
    for (int c = 0; c < state.count && !is_empty(left, state.words); c++)
        take_class(state, left, class_at(state, c));
    for (int w = 0; w < state.words; w++)
        branches[w] = left[w];
    if (state.count < LEAST_CLASSES_TO_TIGHTEN || is_empty(left, state.words))
        return;
    drop_by_recolouring(state, branches);
    drop_by_propagation(state, branches);
}

#endif
