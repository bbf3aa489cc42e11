/* A heuristic that runs beside the exact search. */
#ifndef HLG_CLIQUE_LOCAL_SEARCH_H
#define HLG_CLIQUE_LOCAL_SEARCH_H

#include "clique/search.h"

/* Collective. Spends a small part of the elapsed time on a local search for a larger clique. Does
 * nothing until a search for the largest clique of an explicit graph has proved hard. */
hlg_status local_search_step(clique_search *search);

#endif
