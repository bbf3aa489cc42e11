/* Saving and resuming a clique search. Both collective. */
#ifndef HLG_CLIQUE_CHECKPOINT_H
#define HLG_CLIQUE_CHECKPOINT_H

#include "clique/search.h"

/* If there is a checkpoint to resume, sets the answer so far, the tasks and *pending[owned
 * vertices], which is otherwise NULL, to whether each root is still to be taken. */
hlg_status clique_checkpoint_open(clique_search *search, const int64_t **pending);
/* No batch may be loaded. */
hlg_status clique_checkpoint_save(clique_search *search);

#endif
