/* Datasets that are written a word at a time, through a buffer. */
#include "io/hdf5/file.h"

#include "comm/collective.h"
#include "io/hdf5/names.h"

hdf5_stream hdf5_stream_open(const hdf5_file *file, const char *name, hid_t type, int64_t rows,
                             int width)
{
    hlg_context *context = file->context;
    hdf5_stream stream = {.memory = pool_open(context),
                          .next_row = sum_over_earlier_ranks(context, rows)};
    stream.array = hdf5_create_table(file, name, type, sum_over_ranks(context, rows), width);
    stream.word_type = type == H5T_NATIVE_DOUBLE ? type : H5T_NATIVE_INT64;
    stream.capacity =
        GREATER(width, 1) * divide_up(context->tuning.piece_bytes, 64 * (int64_t)GREATER(width, 1));
    stream.words = TAKE(&stream.memory, int64_t, stream.capacity);
    return stream;
}

hdf5_stream hdf5_stream_vertices(const hdf5_file *file, const char *name,
                                 const name_dictionary *names, int64_t rows)
{
    hid_t type = hdf5_vertex_type(names);
    hdf5_stream stream = hdf5_stream_open(file, name, type, rows, 0);
    H5Tclose(type);
    stream.lookup = names ? TAKE(&stream.memory, name_lookup, 1) : NULL;
    if (names && agree(file->context) == HLG_OK)
        name_lookup_open(names, stream.lookup);
    else
        stream.lookup = NULL;
    return stream;
}

static void flush_stream(hdf5_stream *stream)
{
    int64_t rows = stream->count / GREATER(stream->array.width, 1);
    if (stream->lookup)
        hdf5_write_names(&stream->array, stream->lookup, stream->next_row, rows, stream->words);
    else
        hdf5_write(&stream->array, stream->word_type, stream->next_row, rows, stream->words);
    stream->next_row += rows;
    stream->count = 0;
    show_progress(stream->memory.context, "writing %s", stream->array.file->path);
}

void hdf5_put(hdf5_stream *stream, int64_t word)
{
    if (stream->count == stream->capacity)
        flush_stream(stream);
    if (stream->words)
        stream->words[stream->count++] = word;
}

void hdf5_stream_close(hdf5_stream *stream)
{
    flush_stream(stream);
    if (stream->lookup)
        name_lookup_close(stream->lookup);
    hdf5_close_array(&stream->array);
    pool_close(&stream->memory);
    hdf5_flush(stream->array.file);
}
