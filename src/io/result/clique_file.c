#include "io/result/clique_file.h"

#include "comm/collective.h"
#include "core/sort.h"
#include "io/hdf5/names.h"
#include "io/text/vertex_text.h"

void sort_each_clique(const clique_list *cliques)
{
    for (int64_t at = 0; at < cliques->count; at += 1 + cliques->words[at])
        sort_distinct_integers(cliques->words + at + 1, cliques->words[at]);
}

typedef struct clique_batch {
    const clique_list *cliques;
    const name_dictionary *names;
} clique_batch;

static void compose_lines(const void *user, text_sink *sink)
{
    const clique_batch *batch = user;
    const clique_list *cliques = batch->cliques;
    for (int64_t at = 0; at < cliques->count; at += 1 + cliques->words[at])
        for (int64_t i = 1; i <= cliques->words[at]; i++)
            put_vertex(sink, batch->names, cliques->words[at + i], IN_BLANK_LIST,
                       i < cliques->words[at] ? ' ' : '\n');
}

/* A buffer of rows for the two HDF5 datasets. A row is a vertex and the number of its clique. */
typedef struct row_buffer {
    const clique_file *file;
    name_lookup *lookup; /* NULL if vertices are written as ids. */
    int64_t *vertices, *numbers;
    int64_t first, count, capacity;
} row_buffer;

static void flush_rows(row_buffer *rows)
{
    const hdf5_array *vertices = &rows->file->vertices;
    if (rows->lookup)
        hdf5_write_names(vertices, rows->lookup, rows->first, rows->count, rows->vertices);
    else
        hdf5_write(vertices, H5T_NATIVE_INT64, rows->first, rows->count, rows->vertices);
    hdf5_write(&rows->file->numbers, H5T_NATIVE_INT64, rows->first, rows->count, rows->numbers);
    rows->first += rows->count;
    rows->count = 0;
}

static void write_rows(row_buffer *rows, const clique_list *cliques, int64_t number)
{
    for (int64_t at = 0; at < cliques->count; at += 1 + cliques->words[at], number++)
        for (int64_t i = 1; i <= cliques->words[at]; i++) {
            if (rows->count == rows->capacity)
                flush_rows(rows);
            rows->vertices[rows->count] = cliques->words[at + i];
            rows->numbers[rows->count++] = number;
        }
    flush_rows(rows);
}

static hlg_status append_hdf5(clique_file *file, const clique_list *cliques)
{
    hlg_context *context = file->hdf5.context;
    int64_t count = 0;
    int64_t length = 0;
    TRY(agree(context));
    for (int64_t at = 0; at < cliques->count; at += 1 + cliques->words[at]) {
        count++;
        length += cliques->words[at];
    }
    name_lookup lookup;
    row_buffer rows = {.file = file,
                       .lookup = file->names ? &lookup : NULL,
                       .capacity = divide_up(context->tuning.piece_bytes, 16)};
    rows.first = file->vertices.length + sum_over_earlier_ranks(context, length);
    int64_t first_number = file->cliques + sum_over_earlier_ranks(context, count);
    int64_t total = file->vertices.length + sum_over_ranks(context, length);
    file->cliques += sum_over_ranks(context, count);
    hdf5_resize(&file->vertices, total);
    hdf5_resize(&file->numbers, total);

    pool scratch = pool_open(context);
    rows.vertices = TAKE(&scratch, int64_t, rows.capacity);
    rows.numbers = TAKE(&scratch, int64_t, rows.capacity);
    if (rows.lookup)
        name_lookup_open(file->names, rows.lookup);
    if (rows.numbers)
        write_rows(&rows, cliques, first_number);
    if (rows.lookup)
        name_lookup_close(rows.lookup);
    pool_close(&scratch);
    return hdf5_flush(&file->hdf5);
}

hlg_status clique_file_open(const hlg_graph *graph, const char *path, clique_file *file)
{
    hlg_context *context = graph->context;
    *file = (clique_file){.names = graph->names, .is_hdf5 = has_hdf5_extension(path)};
    if (!file->is_hdf5)
        return text_output_open(context, path, &file->text);
    TRY(hdf5_create(context, path, &file->hdf5));
    hdf5_create_group(&file->hdf5, "/result");
    file->vertices = hdf5_create_growing_vertices(&file->hdf5, "/result/vertex", file->names);
    file->numbers = hdf5_create_growing_array(&file->hdf5, "/result/clique", H5T_NATIVE_INT64);
    return HLG_OK;
}

static hlg_context *context_of(const clique_file *file)
{
    return file->is_hdf5 ? file->hdf5.context : file->text.context;
}

static hlg_status append_to_all(clique_file *files, int64_t count, const clique_list *cliques)
{
    for (clique_file *file = files; file < files + count; file++)
        TRY(file->is_hdf5 ? append_hdf5(file, cliques)
                          : append_vertex_text(&file->text, file->names, compose_lines,
                                               &(clique_batch){cliques, file->names}));
    return HLG_OK;
}

hlg_status clique_files_append(clique_file *files, int64_t count, const clique_list *cliques)
{
    if (count == 0)
        return HLG_OK;
    hlg_context *context = context_of(files);
    phase outer = enter_phase(context, PHASE_WRITE);
    hlg_status status = append_to_all(files, count, cliques);
    enter_phase(context, outer);
    return status;
}

hlg_status clique_file_finish(clique_file *file, bool partial)
{
    if (partial)
        stage_as_partial(context_of(file), file->is_hdf5 ? &file->hdf5.staged : &file->text.staged);
    if (!file->is_hdf5)
        return text_output_finish(&file->text);
    hdf5_close_array(&file->vertices);
    hdf5_close_array(&file->numbers);
    return hdf5_finish(&file->hdf5);
}
