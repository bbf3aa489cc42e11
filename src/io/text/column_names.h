/* The names that people give to the columns of their tables. A list of names is in lower case, with
 * a space before and after each name. */
#ifndef HLG_IO_TEXT_COLUMN_NAMES_H
#define HLG_IO_TEXT_COLUMN_NAMES_H

#include "core/slice.h"

#define SOURCE_NAMES " source src from u tail start origin node1 id1 v1 vertex1 startvid von "
#define TARGET_NAMES                                                                               \
    " target tgt dst dest destination to v head end node2 id2 v2 vertex2 endvid nach "
#define WEIGHT_NAMES " weight weights w cost length len distance dist value val data gewicht "
#define INDEX_NAMES "  index idx row unnamed0 unnamed01 level0 id edgeid objectid fid no nr "
#define VERTEX_NAMES " vertex node "
#define TICK_NAMES " batch tick time t step "
#define X_NAMES " x col column x0 startx xstart posx xpos cellx "
#define Y_NAMES " y row y0 starty ystart posy ypos celly "

/* Returns whether the name is in the list. Case, punctuation, a unit in brackets and the endings
 * "id", "node" and "vertex" are ignored, so "FromNodeId", "source_id" and "Length (km)" count as
 * from, source and length. */
bool is_named(slice name, const char *names);

/* Returns whether the name is "id", or is in any of the lists above except INDEX_NAMES. */
bool is_known_name(slice name);

#endif
