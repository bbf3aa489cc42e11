#include "io/result/distance_file.h"

#include "comm/collective.h"
#include "io/hdf5/names.h"
#include "io/text/vertex_text.h"

typedef struct csv_rows {
    const distance_file *file;
    const answered_rows *own;
} csv_rows;

/* A path of names is always a quoted cell. */
static void put_path(text_sink *sink, const name_dictionary *names, const answered_rows *own,
                     int64_t pair)
{
    int64_t end = own->path_starts[pair + 1];
    bool is_empty = own->path_starts[pair] == end;
    char last = names ? '"' : '\n';
    if (names && !is_empty)
        put_character(sink, '"');
    for (int64_t at = own->path_starts[pair]; at < end; at++)
        put_vertex(sink, names, own->path_ids[at], IN_QUOTED_LIST,
                   (char)(at + 1 < end ? ' ' : last));
    if (names || is_empty)
        put_text(sink, "\n");
}

static void compose_csv(const void *user, text_sink *sink)
{
    const distance_file *file = ((const csv_rows *)user)->file;
    const answered_rows *own = ((const csv_rows *)user)->own;
    const name_dictionary *names = file->names;
    if (file->text.length == 0 && file->text.context->rank == 0)
        put_text(sink,
                 file->has_paths ? "source,target,distance,path\n" : "source,target,distance\n");
    for (int64_t row = own->first, pair = 0; row < own->first + own->rows; row++)
        for (int64_t i = 0; i < pairs_in_row(file->pairs); i++, pair++) {
            put_vertex(sink, names, file->pairs->sources[row], IN_CSV_CELL, ',');
            put_vertex(sink, names, targets_of_row(file->pairs, row)[i], IN_CSV_CELL, ',');
            put_real(sink, own->distances[pair], file->has_paths ? ',' : '\n');
            if (file->has_paths)
                put_path(sink, names, own, pair);
        }
}

/* Collective. Every rank has all of ids[count], and writes its share. */
static void write_ids(const distance_file *file, const char *name, const int64_t *ids,
                      int64_t count)
{
    const hlg_context *context = file->context;
    int64_t first = even_start(count, context->rank, context->ranks);
    hdf5_write_vertex_slabs(&file->hdf5, name, file->names, ids + first,
                            even_start(count, context->rank + 1, context->ranks) - first);
}

hlg_status distance_file_open(const hlg_graph *graph, const char *path, const vertex_pairs *pairs,
                              bool has_paths, distance_file *file)
{
    hlg_context *context = graph->context;
    *file = (distance_file){.context = context,
                            .names = graph->names,
                            .pairs = pairs,
                            .is_hdf5 = has_hdf5_extension(path),
                            .has_paths = has_paths};
    if (!file->is_hdf5)
        return text_output_open(context, path, &file->text);
    if (pairs_in_row(pairs) > INT_MAX)
        return fail(context, HLG_BAD_INPUT, "%s: a table in HDF5 has at most %d targets", path,
                    INT_MAX);
    const hdf5_file *hdf5 = &file->hdf5;
    TRY(hdf5_create(context, path, &file->hdf5));
    hdf5_create_group(hdf5, "/result");
    write_ids(file, "/result/source", pairs->sources, pairs->rows);
    write_ids(file, "/result/target", pairs->targets, pairs->target_count);
    file->distances = hdf5_create_table(hdf5, "/result/distance", H5T_NATIVE_DOUBLE, pairs->rows,
                                        pairs->is_table ? (int)pairs->target_count : 0);
    if (has_paths) {
        file->path_ends = hdf5_create_array(hdf5, "/result/path_offsets", H5T_NATIVE_INT64,
                                            pairs->rows * pairs_in_row(pairs) + 1);
        hdf5_write(&file->path_ends, H5T_NATIVE_INT64, 0, context->rank == 0, &(int64_t){0});
        file->path_ids = hdf5_create_growing_vertices(hdf5, "/result/path", file->names);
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
    hdf5_write_vertices(&file->path_ids, file->names, first, length,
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
        return append_vertex_text(&file->text, file->names, compose_csv, &(csv_rows){file, own});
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
