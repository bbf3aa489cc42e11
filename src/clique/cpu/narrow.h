/* The narrowed search. Deep in the tree few candidates are left, scattered over a wide set.
 * Renumbered, they fit in a word or two, and every step on them is several times faster. */
#ifndef HLG_CLIQUE_CPU_NARROW_H
#define HLG_CLIQUE_CPU_NARROW_H

#include "clique/batch_math.h"

enum { WIDEST_NARROWED = 2 }; /* Words. */

typedef enum narrow_verdict { NARROW_REFUTED, NARROW_FOUND, NARROW_GAVE_UP } narrow_verdict;

/* Decides whether a frame's branches lead to a clique of more than `gap` candidates, where `gap` is
 * positive. `sets` is the frame's candidates and then its branches. This search is recursive and
 * cannot pause or share, so it gives up once it has used up *budget nodes. Needs HAS_VECTORS(). */
narrow_verdict search_narrowed(const bit_word *matrix, int words, const bit_word *sets, int gap,
                               int64_t *budget);

#endif
