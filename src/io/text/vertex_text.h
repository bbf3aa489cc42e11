/* Text outputs that mention vertices. One composer serves a graph with names and one without, for
 * which `names` is NULL. */
#ifndef HLG_IO_TEXT_VERTEX_TEXT_H
#define HLG_IO_TEXT_VERTEX_TEXT_H

#include "io/text/name_cells.h"
#include "layout/dictionary.h"

/* Writes the vertex's name or id, and then the character `after`. A negative id has the empty name.
 * The composer must have been called by one of the functions below. */
void put_vertex(text_sink *sink, const name_dictionary *names, int64_t id, vertex_place place,
                char after);

/* Both collective. They work as text_output_append() and write_text_file() do. */
hlg_status append_vertex_text(text_output *file, const name_dictionary *names,
                              text_composer compose, const void *user);
hlg_status write_vertex_text(hlg_context *context, const char *path, const name_dictionary *names,
                             text_composer compose, const void *user);

#endif
