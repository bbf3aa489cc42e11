/* The batch: as many of a rank's tasks as fit its device at once, as bit matrices that the workers
 * search. Its life is
 *
 *     batch_load()    takes tasks, fetches their vertices' rows, and builds the matrices
 *     batch_search()  again and again, for a slice of time each
 *     batch_retire()  once it is finished, or once batch_unload() has turned the rest back into
 * tasks
 *
 * clique/batch_math.h describes how it lies in device memory. */
#ifndef HLG_CLIQUE_BATCH_BATCH_H
#define HLG_CLIQUE_BATCH_BATCH_H

#include "clique/search.h"

/* Local. The search starts with an empty batch. */
void batch_create(clique_search *search);
void batch_destroy(clique_search *search);

bool batch_is_loaded(const clique_search *search);
/* Whether it is loaded, and its workers have nothing left. */
bool batch_is_finished(const clique_search *search);
void batch_add_pending(clique_search *search, pending_work *pending);

/* An upper estimate of the memory that a batch of this one task takes. */
int64_t batch_bytes_for_task(const clique_search *search, clique_task task);
/* The most tasks that the next batch may have; and raising that to at least `tasks`. */
int64_t batch_task_limit(const clique_search *search);
void batch_allow_tasks(clique_search *search, int64_t tasks);

/* Collective. Every rank that has tasks and no batch loads one. The others serve rows. */
hlg_status batch_load(clique_search *search);
/* Local. Searches until the batch is finished, the clock passes `until`, or the ranks must meet. */
void batch_search(clique_search *search, double until);
/* Collective. Ranks whose batch is `over` pass on its counts and bounds, and free it. */
hlg_status batch_retire(clique_search *search, bool over);

/* Both local. The first turns all that is left into the search's tasks. The second turns some of it
 * into tasks for another rank: subproblems that have not begun, or else branches. */
void batch_unload(clique_search *search);
void batch_donate(clique_search *search, task_stack *donation);

#endif
