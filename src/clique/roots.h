/* The work that no batch has taken up yet: the roots, and the stack of tasks that is made from
 * them. */
#ifndef HLG_CLIQUE_ROOTS_H
#define HLG_CLIQUE_ROOTS_H

#include "clique/search.h"

/* Collective. Sets up the first tasks, or the roots that will give them: all, or those for which
 * pending[owned vertices] is set. */
hlg_status roots_open(clique_search *search, const int64_t *pending);
/* Makes sure that a task worth searching is on top of the stack, unless none is left. */
bool roots_have_task(clique_search *search);
/* Adds the roots and the tasks. */
void roots_add_pending(clique_search *search, pending_work *pending);

/* Lends the *count roots that are still to be taken. */
const local_index *roots_left(const clique_search *search, int64_t *count);
/* The bytes that a batch of the largest root of any rank takes. */
int64_t roots_largest_need(const clique_search *search);
/* How many vertices of each clique the symmetry of an implicit graph fixes; 0 if it is explicit. */
int fixed_vertices(const hlg_clique *solver);

#endif
