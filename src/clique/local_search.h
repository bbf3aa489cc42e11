/* A heuristic that runs beside the exact search. */
#ifndef HLG_CLIQUE_LOCAL_SEARCH_H
#define HLG_CLIQUE_LOCAL_SEARCH_H

#include "clique/search.h"

/* Collective. Spends a small share of the time on looking for larger cliques. */
hlg_status local_search_step(clique_search *search);

#endif
