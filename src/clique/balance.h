/* Moving work between ranks. */
#ifndef HLG_CLIQUE_BALANCE_H
#define HLG_CLIQUE_BALANCE_H

#include "clique/search.h"

/* Collective. Gives the idle ranks part of the busy ranks' work. pending_by_rank[ranks] must be the
 * same on all ranks. */
hlg_status balance_ranks(clique_search *search, const pending_work *pending_by_rank);

#endif
