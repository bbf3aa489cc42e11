#include "io/result/distance_file.h"

#include "comm/collective.h"

typedef struct csv_rows {
    const distance_file *file;
    const answered_rows *own;
} csv_rows;

static void put_path(text_sink *sink, const answered_rows *own, int64_t pair)
{
    int64_t end = own->path_starts[pair + 1];
    for (int64_t at = own->path_starts[pair]; at < end; at++)
        put_integer(sink, own->path_ids[at], at + 1 < end ? ' ' : '\n');
    if (own->path_starts[pair] == end)
        put_text(sink, "\n");
}

static void compose_csv(const void *user, text_sink *sink)
{
    const distance_file *file = ((const csv_rows *)user)->file;
    const answered_rows *own = ((const csv_rows *)user)->own;
    if (file->text.length == 0 && file->text.context->rank == 0)
        put_text(sink,
                 file->has_paths ? "source,target,distance,path\n" : "source,target,distance\n");
    for (int64_t row = own->first, pair = 0; row < own->first + own->rows; row++)
        for (int64_t i = 0; i < pairs_in_row(file->pairs); i++, pair++) {
            put_integer(sink, file->pairs->sources[row], ',');
            put_integer(sink, targets_of_row(file->pairs, row)[i], ',');
            put_real(sink, own->distances[pair], file->has_paths ? ',' : '\n');
            if (file->has_paths)
                put_path(sink, own, pair);
        }
}

/* Collective. Every rank has all of ids[count], and writes its share. */
static void write_ids(const hdf5_file *file, const char *name, const int64_t *ids, int64_t count)
{
    const hlg_context *context = file->context;
    int64_t first = even_start(count, context->rank, context->ranks);
    hdf5_write_slabs(file, name, H5T_NATIVE_INT64, ids + first,
                     even_start(count, context->rank + 1, context->ranks) - first);
}

hlg_status distance_file_open(hlg_context *context, const char *path, const vertex_pairs *pairs,
                              bool has_paths, distance_file *file)
{
    *file = (distance_file){
        .pairs = pairs, .is_hdf5 = has_hdf5_extension(path), .has_paths = has_paths};
    if (!file->is_hdf5)
        return text_output_open(context, path, &file->text);
    if (pairs_in_row(pairs) > INT_MAX)
        return fail(context, HLG_BAD_INPUT, "%s: a table in HDF5 has at most %d targets", path,
                    INT_MAX);
    const hdf5_file *hdf5 = &file->hdf5;
    TRY(hdf5_create(context, path, &file->hdf5));
    hdf5_create_group(hdf5, "/result");
    write_ids(hdf5, "/result/source", pairs->sources, pairs->rows);
    write_ids(hdf5, "/result/target", pairs->targets, pairs->target_count);
    file->distances = hdf5_create_table(hdf5, "/result/distance", H5T_NATIVE_DOUBLE, pairs->rows,
                                        pairs->is_table ? (int)pairs->target_count : 0);
    if (has_paths) {
        file->path_ends = hdf5_create_array(hdf5, "/result/path_offsets", H5T_NATIVE_INT64,
                                            pairs->rows * pairs_in_row(pairs) + 1);
        hdf5_write(&file->path_ends, H5T_NATIVE_INT64, 0, context->rank == 0, &(int64_t){0});
        file->path_ids = hdf5_create_growing_array(hdf5, "/result/path", H5T_NATIVE_INT64);
    }
    return HLG_OK;
}

static void append_paths(distance_file *file, const answered_rows *own)
{
    hlg_context *context = file->hdf5.context;
    int64_t pairs = own->rows * pairs_in_row(file->pairs);
    int64_t length = own->path_starts[pairs] - own->path_starts[0];
    int64_t first = file->path_ids.length + sum_over_earlier_ranks(context, length);
    hdf5_resize(&file->path_ids, file->path_ids.length + sum_over_ranks(context, length));
    hdf5_write(&file->path_ids, H5T_NATIVE_INT64, first, length,
               own->path_ids + own->path_starts[0]);

    pool scratch = pool_open(context);
    int64_t *ends = TAKE(&scratch, int64_t, pairs);
    for (int64_t i = 0; ends && i < pairs; i++)
        ends[i] = first + own->path_starts[i + 1] - own->path_starts[0];
    hdf5_write(&file->path_ends, H5T_NATIVE_INT64, own->first * pairs_in_row(file->pairs) + 1,
               pairs, ends);
    pool_close(&scratch);
}

hlg_status distance_file_append(distance_file *file, const answered_rows *own)
{
    if (!file->is_hdf5)
        return text_output_append(&file->text, compose_csv, &(csv_rows){file, own});
    TRY(agree(file->hdf5.context));
    hdf5_write(&file->distances, H5T_NATIVE_DOUBLE, own->first, own->rows, own->distances);
    if (file->has_paths)
        append_paths(file, own);
    return hdf5_flush(&file->hdf5);
}

hlg_status distance_file_finish(distance_file *file)
{
    if (!file->is_hdf5)
        return text_output_finish(&file->text);
    hdf5_close_array(&file->distances);
    if (file->has_paths) {
        hdf5_close_array(&file->path_ends);
        hdf5_close_array(&file->path_ids);
    }
    return hdf5_finish(&file->hdf5);
}
