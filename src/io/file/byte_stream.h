/* The bytes of a file or a pipe, inflated if they are gzipped. zlib's own gzread() would drop
 * whatever follows the last member in silence, as when a line was appended to a compressed file. */
#ifndef HLG_IO_FILE_BYTE_STREAM_H
#define HLG_IO_FILE_BYTE_STREAM_H

#include <zlib.h>

#include "core/context.h"
#include "core/slice.h"

enum { STREAM_BUFFER_BYTES = 1 << 14 };

/* Starts as {0}, and must not be moved once it is open. */
typedef struct byte_stream {
    hlg_context *context; /* NULL until it is open. */
    const char *path;
    int descriptor;
    bool compressed, in_member;
    z_stream inflater;
    int64_t stored_read; /* Bytes of the file, */
    int64_t produced;    /* and of its content. */
    slice buffered;      /* Produced, and not yet taken. */
    char buffer[STREAM_BUFFER_BYTES];
    unsigned char stored[2 * STREAM_BUFFER_BYTES];
} byte_stream;

/* Also buffers the start of the content. Close it whatever the outcome. */
bool stream_open(hlg_context *context, const char *path, byte_stream *stream);
void stream_close(byte_stream *stream);

/* Returns how many bytes there were. */
int64_t stream_read(byte_stream *stream, void *bytes, int64_t wanted);

/* The next byte; negative at the end and after a failure. */
static inline int stream_byte(byte_stream *stream)
{
    unsigned char byte;
    if (!slice_is_empty(stream->buffered))
        return (unsigned char)*stream->buffered.start++;
    return stream_read(stream, &byte, 1) == 1 ? byte : -1;
}

/* How many have been taken. */
static inline int64_t stream_position(const byte_stream *stream)
{
    return stream->produced - (int64_t)slice_length(stream->buffered);
}

#endif
