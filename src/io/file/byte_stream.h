/* The bytes of a file or a pipe, inflated if they are gzipped. zlib's own gzread() is not used
 * because it silently drops whatever follows the last gzip member, such as a line that was appended
 * to a compressed file. */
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
    int64_t stored_read;  /* Bytes read from the file, before any inflation. */
    int64_t content_read; /* Bytes of content that they have yielded. */
    slice buffered;       /* The part of `buffer` that the caller has not yet taken. */
    char buffer[STREAM_BUFFER_BYTES];
    unsigned char stored[2 * STREAM_BUFFER_BYTES];
} byte_stream;

/* Opens the file and fills the buffer with the start of its content. Close the stream whatever the
 * outcome. */
bool stream_open(hlg_context *context, const char *path, byte_stream *stream);
void stream_close(byte_stream *stream);

/* Returns the number of bytes read, which is less than `wanted` only at the end or after a
 * failure. */
int64_t stream_read(byte_stream *stream, void *bytes, int64_t wanted);

/* The next byte; negative at the end and after a failure. */
static inline int stream_byte(byte_stream *stream)
{
    unsigned char byte;
    if (!slice_is_empty(stream->buffered))
        return (unsigned char)*stream->buffered.start++;
    return stream_read(stream, &byte, 1) == 1 ? byte : -1;
}

/* The number of bytes of content that the caller has taken. */
static inline int64_t stream_position(const byte_stream *stream)
{
    return stream->content_read - (int64_t)slice_length(stream->buffered);
}

#endif
