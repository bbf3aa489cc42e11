/* Side files of a named graph. The graph's names tell a header from a row. */
#ifndef HLG_IO_GRAPH_NAMED_SIDE_FILES_H
#define HLG_IO_GRAPH_NAMED_SIDE_FILES_H

#include "io/text/table.h"
#include "layout/dictionary.h"

/* Collective. Works as table_find_layout() does, for rows of at least `columns` cells. With
 * `has_numbers`, one of those is a number. */
hlg_status find_named_side_layout(text_file *file, const name_dictionary *names, int columns,
                                  bool has_numbers, table_layout *layout);

/* Collective. Fills a list of int64_t with the ids of the names that a file lists, on every rank.
 * A line is one name if a vertex has that name. Otherwise it is split at tabs, semicolons or
 * commas, or else at blanks. */
hlg_status read_listed_names(pool *owner, const name_dictionary *names, const char *path,
                             list *ids);

#endif
