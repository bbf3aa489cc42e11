/* A spool holds the edges that a rank parsed from text, compactly, and serves as their edge source,
 * so that the text is parsed only once. */
#ifndef HLG_GRAPH_SPOOL_H
#define HLG_GRAPH_SPOOL_H

#include "graph/source.h"

typedef struct spool spool;

/* Both attach the spool to `source`, and return NULL after a failure. With spool_open() the
 * vertices are the ids that occur. With spool_open_numbered() they are the `vertices` consecutive
 * ids from first_id. */
spool *spool_open(edge_source *source);
spool *spool_open_numbered(edge_source *source, int64_t vertices, int64_t first_id);

void spool_edge(spool *edges, int64_t from_id, int64_t to_id, double weight);
/* Makes the id a vertex even if no edge touches it. */
void spool_vertex(spool *edges, int64_t id);

/* Collective. The number of edges that all ranks spooled. */
int64_t spool_total(const spool *edges);

/* Collective. Completes the source. */
hlg_status spool_finish(spool *edges);

/* Collective. Replaces each of the rank's distinct keys[count] by a vertex number, and sets the
 * source's number of vertices. */
typedef hlg_status (*key_numbering)(void *user, int64_t *keys, int64_t count);
/* Collective. Works as spool_finish() does, for a spool that was given keys in place of ids. */
hlg_status spool_finish_numbering(spool *edges, key_numbering number_keys, void *user);

#endif
