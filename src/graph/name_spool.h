/* Spools the edges that ranks parse between named vertices. A rank holds the names of just one
 * piece of text. After each piece it sends them to the ranks that their hashes pick, and spools the
 * edges with the tickets that come back. So each name is stored once, however many ranks see it. */
#ifndef HLG_GRAPH_NAME_SPOOL_H
#define HLG_GRAPH_NAME_SPOOL_H

#include "core/slice.h"
#include "graph/spool.h"

typedef struct name_spool name_spool;

/* Returns NULL after a failure. The spool lives in the source's memory. */
name_spool *name_spool_open(edge_source *source);

/* Makes the name a vertex. Returns a number that stands for it until the next flush. */
int64_t name_spool_vertex(name_spool *names, slice name);
/* Returns how many names the piece has so far, which is the number that a new one would get. */
int64_t name_spool_piece_names(const name_spool *names);
void name_spool_edge(name_spool *names, int64_t from, int64_t to, double weight);
/* Collective. Ends a piece. It takes the spool, and has the type of text_file.after_round. */
void name_spool_flush(void *user);

/* Collective. Completes the source after the last flush, and sets source->names. */
hlg_status name_spool_finish(name_spool *names);

#endif
