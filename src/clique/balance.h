/* Moving work between ranks. */
#ifndef HLG_CLIQUE_BALANCE_H
#define HLG_CLIQUE_BALANCE_H

#include "clique/search.h"

/* Collective. Gives the ranks that have nothing to do a part of the others' work. */
hlg_status balance_ranks(clique_search *search, const pending_work *everyone);

#endif
