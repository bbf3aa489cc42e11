#include "clique/cpu/narrow.h"

#include "clique/cpu/bound.h"
#include "core/vectors.h"

/* Renumbers a set: keeps only the bits at the candidates' positions, packed side by side. */
WITH_VECTORS ALWAYS_INLINE void narrow_set(const bit_word *set, const bit_word *candidates,
                                           int words, int narrow_words, bit_word *narrow)
{
    __uint128_t packed = 0;
    for (int w = words - 1; w >= 0; w--) {
        int shift = count_bits(candidates[w]);
        packed = narrow_words == 1 ? (bit_word)packed << shift % WORD_BITS : packed << shift;
        packed |= extract_bits(set[w], candidates[w]);
    }
    narrow[0] = (bit_word)packed;
    if (narrow_words > 1)
        narrow[1] = (bit_word)(packed >> WORD_BITS);
}

typedef struct narrow_search {
    bit_word matrix[WIDEST_NARROWED * WORD_BITS * WIDEST_NARROWED];
    bit_word classes[WIDEST_NARROWED * WORD_BITS * WIDEST_NARROWED];
    int64_t budget;
} narrow_search;

/* The recursive call. There is one for each width, so that the width is a constant in it. */
typedef narrow_verdict descent(narrow_search *search, bit_word *candidates, int gap);

WITH_VECTORS ALWAYS_INLINE narrow_verdict branch(narrow_search *search, int words,
                                                 bit_word *candidates, const bit_word *branches,
                                                 int gap, descent *descend)
{
    UNROLLED
    for (int w = words - 1; w >= 0; w--)
        for (bit_word rest = branches[w]; rest;) {
            int bit = highest_bit(rest);
            bit_word child[WIDEST_NARROWED];
            rest ^= bit_for(bit);
            candidates[w] ^= bit_for(bit);
            for (int other = 0; other < words; other++)
                child[other] =
                    candidates[other] & search->matrix[(w * WORD_BITS + bit) * words + other];
            narrow_verdict verdict = descend(search, child, gap - 1);
            if (verdict != NARROW_REFUTED)
                return verdict;
        }
    return NARROW_REFUTED;
}

WITH_VECTORS ALWAYS_INLINE narrow_verdict expand(narrow_search *search, int words,
                                                 bit_word *candidates, int gap, descent *descend)
{
    bit_word branches[WIDEST_NARROWED];
    if (--search->budget < 0)
        return NARROW_GAVE_UP;
    if (gap == 0)
        return is_empty(candidates, words) ? NARROW_REFUTED : NARROW_FOUND;
    choose_branches((colouring){search->matrix, words, words, search->classes, gap, NULL},
                    candidates, branches);
    return branch(search, words, candidates, branches, gap, descend);
}

WITH_VECTORS static narrow_verdict descend_in_one(narrow_search *search, bit_word *candidates,
                                                  int gap)
{
    return expand(search, 1, candidates, gap, descend_in_one);
}

WITH_VECTORS static narrow_verdict descend_in_two(narrow_search *search, bit_word *candidates,
                                                  int gap)
{
    return expand(search, 2, candidates, gap, descend_in_two);
}

/* Renumbers the candidates' rows and the frame's two sets, and searches the branches. */
WITH_VECTORS ALWAYS_INLINE narrow_verdict start(narrow_search *search, const bit_word *matrix,
                                                int words, const bit_word *candidates, int gap,
                                                int narrow_words, descent *descend)
{
    bit_word sets[2][WIDEST_NARROWED];
    bit_word *row = search->matrix;
    for (int w = 0; w < words; w++)
        for (bit_word rest = candidates[w]; rest; rest &= rest - 1, row += narrow_words)
            narrow_set(matrix + (int64_t)(w * WORD_BITS + __builtin_ctzll(rest)) * words,
                       candidates, words, narrow_words, row);
    narrow_set(candidates, candidates, words, narrow_words, sets[0]);
    narrow_set(candidates + words, candidates, words, narrow_words, sets[1]);
    return branch(search, narrow_words, sets[0], sets[1], gap, descend);
}

WITH_VECTORS narrow_verdict search_narrowed(const bit_word *matrix, int words, const bit_word *sets,
                                            int gap, int64_t *budget)
{
    narrow_search search;
    search.budget = *budget;
    narrow_verdict verdict = count_set(sets, words) <= WORD_BITS
                                 ? start(&search, matrix, words, sets, gap, 1, descend_in_one)
                                 : start(&search, matrix, words, sets, gap, 2, descend_in_two);
    *budget = search.budget;
    return verdict;
}
