/* Looks up the names in a side file. Every rank reads every line, but keeps the text of only its
 * share of them, and gets back the ids of all.
 *
 * A line may be split into names in several ways, its readings. The first counts in which every
 * name is a vertex. */
#ifndef HLG_IO_GRAPH_NAME_QUERIES_H
#define HLG_IO_GRAPH_NAME_QUERIES_H

#include "io/text/name_cells.h"
#include "layout/dictionary.h"

enum { MOST_READINGS = 3 };

typedef struct name_queries {
    text_file *file; /* Its pool holds the lists. */
    const name_dictionary *dictionary;
    int64_t lines; /* Of all ranks. */
    list own;      /* Of a type that is private to name_queries.c. */
    name_list names;
} name_queries;

/* Starts a line, with its first reading. */
void queries_add_line(name_queries *queries, int64_t line);
void queries_add_reading(name_queries *queries);
void queries_add_name(name_queries *queries, slice name);

/* Collective. Appends the ids of all lines to a list of int64_t, on every rank. Fails for the first
 * line that has no reading of only vertices. */
hlg_status queries_answer(name_queries *queries, pool *owner, list *ids);

#endif
