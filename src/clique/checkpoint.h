/* Saving and resuming a clique search. Both functions are collective. */
#ifndef HLG_CLIQUE_CHECKPOINT_H
#define HLG_CLIQUE_CHECKPOINT_H

#include "clique/search.h"

/* If there is a checkpoint to resume, restores the answer so far and the tasks, and sets
 * (*pending)[owned vertices] to whether each root is still to be taken. Otherwise *pending is left
 * as it is. */
hlg_status clique_checkpoint_open(clique_search *search, const int64_t **pending);
/* No rank may have a batch loaded: see batch_unload(). */
hlg_status clique_checkpoint_save(clique_search *search);

#endif
