#include "io/file/byte_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { GZIP_MARK = 0x1f, GZIP_SECOND_MARK = 0x8b, GZIP_WINDOW = MAX_WBITS + 16 };

/* Reads bytes as the file stores them, without inflating. Returns their number, which is less than
 * `wanted` only at the end of the file or after a failure. */
static int64_t read_stored(byte_stream *stream, void *bytes, int64_t wanted)
{
    int64_t done = 0;
    for (ssize_t got = 1; got > 0 && done < wanted; done += GREATER(got, 0)) {
        got = TEMP_FAILURE_RETRY(
            read(stream->descriptor, (char *)bytes + done, (size_t)(wanted - done)));
        if (got < 0)
            fail(stream->context, HLG_BAD_INPUT, "%s: %s", stream->path, strerror(errno));
    }
    stream->stored_read += done;
    return done;
}

static void refuse(const byte_stream *stream, const char *cause)
{
    fail(stream->context, HLG_BAD_INPUT, "%s: %s; the compressed file is damaged or cut short",
         stream->path, cause);
}

/* Gives the inflater at least one byte of input, or returns false at the end of the file. Zeros
 * after a gzip member are padding, and are skipped. */
static bool find_input(byte_stream *stream)
{
    z_stream *inflater = &stream->inflater;
    for (;; inflater->next_in++, inflater->avail_in--) {
        if (inflater->avail_in == 0) {
            inflater->next_in = stream->stored;
            inflater->avail_in = (uInt)read_stored(stream, stream->stored, sizeof stream->stored);
        }
        if (inflater->avail_in == 0 || stream->in_member || *inflater->next_in != 0)
            return inflater->avail_in > 0;
    }
}

static int64_t inflate_stored(byte_stream *stream, void *bytes, int64_t wanted)
{
    z_stream *inflater = &stream->inflater;
    int64_t done = 0;
    while (done < wanted && !failed(stream->context) && (find_input(stream) || stream->in_member)) {
        if (!stream->in_member && *inflater->next_in != GZIP_MARK)
            fail(stream->context, HLG_BAD_INPUT,
                 "%s: other bytes follow the compressed data; was plain text appended to it?",
                 stream->path);
        inflater->next_out = (Bytef *)bytes + done;
        inflater->avail_out = (uInt)LESSER(wanted - done, INT32_MAX);
        int outcome = inflate(inflater, Z_NO_FLUSH);
        done = inflater->next_out - (Bytef *)bytes;
        stream->in_member = outcome != Z_STREAM_END;
        if (outcome == Z_STREAM_END)
            inflateReset(inflater);
        else if (outcome == Z_MEM_ERROR)
            fail_for_host_memory(stream->context);
        else if (outcome != Z_OK)
            refuse(stream, inflater->msg ? inflater->msg : "unexpected end of file");
    }
    return done;
}

static int64_t read_content(byte_stream *stream, void *bytes, int64_t wanted)
{
    int64_t got = failed(stream->context)
                      ? 0
                      : (stream->compressed ? inflate_stored : read_stored)(stream, bytes, wanted);
    stream->content_read += got;
    return got;
}

static void refill(byte_stream *stream)
{
    stream->buffered =
        (slice){stream->buffer,
                stream->buffer + read_content(stream, stream->buffer, sizeof stream->buffer)};
}

bool stream_open(hlg_context *context, const char *path, byte_stream *stream)
{
    stream->context = context;
    stream->path = path;
    stream->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (stream->descriptor < 0)
        fail(context, HLG_BAD_INPUT, "%s: %s", path, strerror(errno));
    refill(stream);
    if (stream->content_read < 2 || stream->buffer[0] != GZIP_MARK ||
        (unsigned char)stream->buffer[1] != GZIP_SECOND_MARK)
        return !failed(context);

    stream->inflater.next_in = memcpy(stream->stored, stream->buffer, (size_t)stream->content_read);
    stream->inflater.avail_in = (uInt)stream->content_read;
    stream->content_read = 0;
    stream->compressed = inflateInit2(&stream->inflater, GZIP_WINDOW) == Z_OK;
    if (!stream->compressed)
        fail_for_host_memory(context);
    refill(stream);
    return !failed(context);
}

void stream_close(byte_stream *stream)
{
    if (stream->compressed)
        inflateEnd(&stream->inflater);
    if (stream->context && stream->descriptor >= 0)
        close(stream->descriptor);
}

int64_t stream_read(byte_stream *stream, void *bytes, int64_t wanted)
{
    int64_t done = 0;
    while (done < wanted) {
        if (slice_is_empty(stream->buffered) && wanted - done >= STREAM_BUFFER_BYTES)
            return done + read_content(stream, (char *)bytes + done, wanted - done);
        if (slice_is_empty(stream->buffered))
            refill(stream);
        size_t taken = LESSER(slice_length(stream->buffered), (size_t)(wanted - done));
        if (taken == 0)
            break;
        memcpy((char *)bytes + done, stream->buffered.start, taken);
        stream->buffered.start += taken;
        done += (int64_t)taken;
    }
    return done;
}
