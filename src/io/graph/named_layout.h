/* Decides whether an edge list has names in place of ids and, if so, finds its layout. */
#ifndef HLG_IO_GRAPH_NAMED_LAYOUT_H
#define HLG_IO_GRAPH_NAMED_LAYOUT_H

#include "core/name_list.h"
#include "io/graph/formats.h"

/* Where no number tells, a first row was guessed to be an edge or a header. The rest of the file
 * must bear that out: an edge's names occur again, and a header's do not. */
typedef struct header_guess {
    name_list ends; /* That row's source and target. It is empty if there was no guess. */
    int64_t line;
    bool is_header;
    int64_t other_rows, recurrences;
} header_guess;

/* Collective. If the vertices have names, it reads up to the first edge. Otherwise it reads
 * nothing, and leaves layout->width at 0. */
hlg_status find_named_layout(text_file *file, const read_choices *choices, table_layout *layout,
                             header_guess *guess);

/* Call this for each end of each edge. */
void header_guess_check(header_guess *guess, int64_t line, slice name);
/* Collective. Refuses the file if it has not borne out the guess. */
hlg_status header_guess_settle(const header_guess *guess, const text_file *file);

#endif
