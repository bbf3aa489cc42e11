/* Writing maximal cliques while they are found. With a checkpoint they go to its journal, and to
 * the files only at the end. */
#ifndef HLG_CLIQUE_LISTING_H
#define HLG_CLIQUE_LISTING_H

#include "clique/search.h"

/* Local. */
void listing_create(clique_search *search);
/* Collective. */
hlg_status listing_open_files(clique_search *search);
/* The list of ids to which cliques are added, each after its size. It lives in the search's memory.
 */
list *listing_buffer(const clique_search *search);
bool listing_is_full(const clique_search *search);
/* Collective. Empties the buffer into the journal or the files. */
hlg_status listing_flush(clique_search *search);
/* Collective. Passes the journal's cliques on to the files. */
hlg_status listing_replay_journal(clique_search *search);
/* Whether a stop has interrupted the writing. */
bool listing_was_cut_short(const clique_search *search);
/* Collective. Closes the files, under their partial names if the search is unfinished. */
void listing_finish(clique_search *search, bool partial);

#endif
