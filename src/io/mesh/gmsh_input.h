/* A Gmsh file as a stream of numbers, which are text or binary by section. Rank 0 alone reads it.
 * After a failure every number is 0. */
#ifndef HLG_IO_MESH_GMSH_INPUT_H
#define HLG_IO_MESH_GMSH_INPUT_H

#include "io/text/tokens.h"

typedef struct gmsh_input {
    text_file *file;
    list line;     /* Of char. */
    tokenizer row; /* What is left of the line. */
    bool binary;
    int size_bytes; /* Of a size_t in a binary file. */
} gmsh_input;

static inline bool gmsh_ok(const gmsh_input *in)
{
    return !failed(in->file->context);
}

/* Fails with a message that names the line or, in a binary file, the byte. */
void gmsh_fail(const gmsh_input *in, const char *format, ...) PRINTF_LIKE(2);

/* Drops the rest of this line and takes the next. False at the end of the file. */
bool gmsh_next_line(gmsh_input *in);

/* Reads an integer that is text even in a binary file. */
int64_t gmsh_text_integer(gmsh_input *in);
/* Reads what the MSH format calls an int, which has 4 bytes in a binary file. */
int64_t gmsh_int(gmsh_input *in);
/* Reads what the MSH format calls a size_t, and fails if it is negative. */
int64_t gmsh_size(gmsh_input *in);
/* Skips reals without checking them, since bounding boxes and parameters may hold anything. */
void gmsh_skip_reals(gmsh_input *in, int64_t count);
/* Reads a real, and fails unless it is finite. */
double gmsh_real(gmsh_input *in);

#endif
