/* Reading and writing /graph of an HDF5 file, which holds a graph in CSR form. Each rank reads the
 * rows that it will own under the block partition. Users write these files by hand, so every value
 * is checked: by the builder if it takes the rows as they are, and otherwise here, in each of its
 * replays. No copy of the arcs is kept in memory. */
#include "io/graph/hdf5.h"

#include <math.h>
#include <stdlib.h>

#include "comm/collective.h"
#include "core/number.h"
#include "io/hdf5/names.h"
#include "io/hdf5/stored_parts.h"
#include "layout/directory.h"

static const char VERTEX_WEIGHTS[] = "/graph/vertex_weights";
static const char NAMES[] = "/graph/names";

struct hdf5_graph {
    hdf5_file file;
    hdf5_array offsets, targets, weights;
    int64_t first_row, rows;
    int64_t *row_offsets; /* [rows + 1] */

    int64_t piece_arcs;
    int64_t *piece_targets; /* [piece_arcs] */
    double *piece_weights;  /* [piece_arcs] */
};

static void replay(const edge_source *source, edge_sink *sink)
{
    const hdf5_graph *graph = source->state;
    int64_t begin = graph->row_offsets[0];
    int64_t end = graph->row_offsets[graph->rows];
    int64_t row = 0;
    for (int64_t first = begin; first < end; first += graph->piece_arcs) {
        int64_t count = LESSER(end - first, graph->piece_arcs);
        report_replay(sink, first - begin, end - begin);
        hdf5_read(&graph->targets, H5T_NATIVE_INT64, first, count, graph->piece_targets);
        if (graph->weights.id >= 0)
            hdf5_read(&graph->weights, H5T_NATIVE_DOUBLE, first, count, graph->piece_weights);
        for (int64_t i = 0; i < count && !failed(graph->file.context); i++) {
            int64_t to = graph->piece_targets[i];
            double weight = graph->weights.id >= 0 ? graph->piece_weights[i] : 1;
            while (graph->row_offsets[row + 1] <= first + i)
                row++;
            if (to < 0 || to >= source->vertices)
                hdf5_fail(&graph->file,
                          "/graph/targets[%" PRId64 "] is %" PRId64
                          ", but rows are numbered from 0 "
                          "to %" PRId64,
                          first + i, to, source->vertices - 1);
            else if (!(weight >= 0 && weight < INFINITY))
                hdf5_fail(&graph->file,
                          "/graph/weights[%" PRId64 "] is %g; a weight is finite and not negative "
                          "(or pass --unweighted)",
                          first + i, weight);
            else
                emit_edge(sink, graph->first_row + row, to, weight);
        }
    }
}

static void refuse_unmirrored(const edge_source *source)
{
    hdf5_fail(&((const hdf5_graph *)source->state)->file,
              "/graph has directed = 0, but not every edge is stored in both rows with the same "
              "weight; set directed = 1 and pass --undirected");
}

static hid_t type_of_weights(weight_kind kind)
{
    return kind == WEIGHT_U8    ? H5T_NATIVE_UINT8
           : kind == WEIGHT_U32 ? H5T_NATIVE_UINT32
                                : H5T_NATIVE_DOUBLE;
}

static void read_unchecked(const edge_source *source, int64_t first, int64_t count, void *columns,
                           void *weights)
{
    const hdf5_graph *graph = source->state;
    /* Signed is the usual type, and needs no conversion. A negative value then reads as 2^31 or
     * more, which is out of range. */
    hid_t narrow = source->vertices <= INT32_MAX ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
    hdf5_read(&graph->targets, source->stored.wide_columns ? H5T_NATIVE_INT64 : narrow, first,
              count, columns);
    if (graph->weights.id >= 0)
        hdf5_read(&graph->weights, type_of_weights(source->stored.weights), first, count, weights);
}

/* Returns the narrowest type that holds every valid weight that the dataset could have. */
static weight_kind stored_kind(const hdf5_array *weights)
{
    size_t bytes = weights->id < 0 ? 0 : hdf5_integer_bytes(weights);
    return weights->id < 0           ? WEIGHT_UNIT
           : bytes == 1              ? WEIGHT_U8
           : bytes == 0 || bytes > 4 ? WEIGHT_F64
                                     : WEIGHT_U32;
}

/* Reads and checks the offsets of the rows that `starts` gives this rank. */
static hlg_status read_offsets(hdf5_graph *graph, edge_source *source, const int64_t *starts)
{
    hlg_context *context = graph->file.context;
    int64_t first = starts[context->rank];
    int64_t rows = starts[context->rank + 1] - first;
    if (!graph->row_offsets || graph->first_row != first || graph->rows != rows) {
        graph->first_row = first;
        graph->rows = rows;
        pool_drop(&source->memory, graph->row_offsets);
        graph->row_offsets = TAKE(&source->memory, int64_t, rows + 1);
        hdf5_read(&graph->offsets, H5T_NATIVE_INT64, first, rows + 1, graph->row_offsets);
        hdf5_check_offsets(&graph->offsets, &graph->targets, first, rows, graph->row_offsets);
    }
    return agree(context);
}

static hlg_status read_ids(const hdf5_graph *graph, edge_source *source)
{
    hlg_context *context = graph->file.context;

    hdf5_array stored = hdf5_open_array(&graph->file, "/graph/ids", false);
    if (stored.length != source->vertices)
        hdf5_fail(&graph->file, "/graph/ids has %" PRId64 " entries for %" PRId64 " vertices",
                  stored.length, source->vertices);
    int64_t *ids = TAKE(&source->memory, int64_t, graph->rows);
    hdf5_read(&stored, H5T_NATIVE_INT64, graph->first_row, graph->rows, ids);
    hdf5_close_array(&stored);
    source->ids = ids;
    source->id_starts = source->row_starts;

    bool distinct;
    TRY(check_distinct(context, ids, graph->rows, &distinct));
    return distinct ? HLG_OK
                    : hdf5_fail(&graph->file, "/graph/ids gives several vertices the same id");
}

static hlg_status read_names(const hdf5_graph *graph, edge_source *source)
{
    hlg_context *context = graph->file.context;
    if (hdf5_has(&graph->file, "/graph/ids"))
        hdf5_fail(&graph->file, "the file has both /graph/ids and %s; keep one", NAMES);
    hdf5_array stored = hdf5_open_strings(&graph->file, NAMES);
    if (stored.length != source->vertices)
        hdf5_fail(&graph->file, "%s has %" PRId64 " entries for %" PRId64 " vertices", NAMES,
                  stored.length, source->vertices);
    pool scratch = pool_open(context);
    name_list own = {0};
    hdf5_read_names(&stored, graph->first_row, graph->rows, &scratch, &own);
    hdf5_close_array(&stored);
    int64_t *ids = TAKE(&source->memory, int64_t, graph->rows);
    source->names = dictionary_build(&scratch, &own, ids);
    source->ids = ids;
    source->id_starts = source->row_starts;
    pool_close(&scratch);
    if (source->names && dictionary_size(source->names) < source->vertices)
        hdf5_fail(&graph->file, "%s gives several vertices the same name", NAMES);
    return context->status;
}

/* `word` holds the bits of a double. */
static void list_real_weight(weight_listing *listing, int64_t row, int64_t id, int64_t word)
{
    char text[NUMBER_BYTES];
    listing_add_text(listing, row, id, (slice){text, format_real(text, double_of(word))});
}

/* Lists the weights of this rank's rows. Whatever is wrong with them is only a complaint. */
static void read_vertex_weights(const hdf5_graph *graph, const edge_source *source,
                                weight_listing *listing)
{
    hlg_context *context = graph->file.context;
    if (failed(context) || !hdf5_has(&graph->file, VERTEX_WEIGHTS))
        return;
    listing->array = VERTEX_WEIGHTS;
    listing->is_named = source->names;
    hdf5_array stored = hdf5_open_array(&graph->file, VERTEX_WEIGHTS, true);
    if (stored.length != source->vertices)
        hdf5_fail(&graph->file, "%s has %" PRId64 " entries for %" PRId64 " vertices",
                  VERTEX_WEIGHTS, stored.length, source->vertices);
    bool are_real = hdf5_integer_bytes(&stored) == 0;
    int64_t *words = TAKE(&listing->memory, int64_t, graph->rows);
    hdf5_read(&stored, are_real ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64, graph->first_row,
              graph->rows, words);
    hdf5_close_array(&stored);
    for (int64_t i = 0; i < graph->rows && !failed(context); i++) {
        int64_t row = graph->first_row + i;
        (are_real ? list_real_weight : listing_add)(listing, row,
                                                    source->ids ? source->ids[i] : row, words[i]);
    }
    pool_drop(&listing->memory, words);
    listing_absorb_failure(listing);
}

static void open_arrays(hdf5_graph *graph, const read_choices *choices, edge_source *source)
{
    const hdf5_file *file = &graph->file;
    if (!hdf5_has(file, "/graph"))
        hdf5_fail(file, "the file has no /graph group");
    source->sense =
        hdf5_read_attribute(file, "/graph", "directed") ? EDGES_DIRECTED : EDGES_MIRRORED;
    graph->offsets = hdf5_open_array(file, "/graph/offsets", false);
    graph->targets = hdf5_open_array(file, "/graph/targets", false);
    source->vertices = GREATER(graph->offsets.length - 1, 0);
    source->edges = (double)graph->targets.length;
    source->weight_bytes =
        /* A guess until the weights are read. */
        choices->unweighted || !hdf5_has(file, "/graph/weights") ? 0 : 4;
    if (hdf5_has(file, NAMES)) {
        hdf5_array names = hdf5_open_strings(file, NAMES);
        source->name_bytes = hdf5_name_bytes(&names);
        hdf5_close_array(&names);
    }
    graph_report_size(source, &(build_choices){0});
    plan_require_room_to_load(file->context, 0.5);
    check_vertex_count(file->context, file->path, source->vertices);
    if (choices->unweighted || !hdf5_has(file, "/graph/weights"))
        return;
    graph->weights = hdf5_open_array(file, "/graph/weights", true);
    if (graph->weights.length != graph->targets.length)
        hdf5_fail(file, "/graph/weights has %" PRId64 " entries, but /graph/targets has %" PRId64,
                  graph->weights.length, graph->targets.length);
}

hlg_status hdf5_graph_open(const char *path, const read_choices *choices, edge_source *source,
                           hdf5_graph **file)
{
    hlg_context *context = source->memory.context;
    hdf5_graph *graph = *file = take_handle(context, sizeof *graph);
    if (!graph)
        return context->status;
    graph->offsets.id = graph->targets.id = graph->weights.id = H5I_INVALID_HID;
    hdf5_open(context, path, &graph->file);
    open_arrays(graph, choices, source);
    source->parts = read_stored_parts(&graph->file, source->vertices, &source->memory);

    graph->piece_arcs = divide_up(context->tuning.piece_bytes, 16);
    graph->piece_targets = TAKE(&source->memory, int64_t, graph->piece_arcs);
    graph->piece_weights = TAKE(&source->memory, double, graph->piece_arcs);
    int64_t *even = TAKE(&source->memory, int64_t, context->ranks + 1);
    int64_t *balanced = TAKE(&source->memory, int64_t, context->ranks + 1);
    TRY(agree(context));
    /* Balancing the ranks' arcs needs the offsets, so those are first read in even shares and then
     * again for the final ranges. */
    even_starts(source->vertices, context->ranks, even);
    TRY(read_offsets(graph, source, even));
    if (!starts_from_parts(source->parts, context->ranks, balanced))
        balanced_starts(context, graph->rows, graph->row_offsets, &cpu_device, context->ranks,
                        balanced);
    TRY(read_offsets(graph, source, balanced));

    source->row_starts = balanced;
    source->replay = replay;
    source->state = graph;
    source->refuse_unmirrored = refuse_unmirrored;
    source->stored = (stored_rows){graph->row_offsets, hdf5_integer_bytes(&graph->targets) > 4,
                                   stored_kind(&graph->weights), read_unchecked};
    source->weight_bytes = LESSER(source->weight_bytes, weight_bytes(source->stored.weights));
    if (hdf5_has(&graph->file, NAMES))
        TRY(read_names(graph, source));
    else if (choices->names)
        return hdf5_fail(&graph->file, "--names: the file has no %s, so its ids are numbers",
                         NAMES);
    else if (hdf5_has(&graph->file, "/graph/ids"))
        TRY(read_ids(graph, source));
    read_vertex_weights(graph, source, choices->vertex_weights);
    return context->status;
}

void hdf5_graph_close(hdf5_graph *file)
{
    if (!file)
        return;
    hdf5_close_array(&file->offsets);
    hdf5_close_array(&file->targets);
    hdf5_close_array(&file->weights);
    hdf5_close(&file->file);
    free(file);
}

static hlg_status write_hdf5(const hlg_graph *graph, const char *path, pool *scratch)
{
    hlg_context *context = graph->context;
    const csr *local = &graph->local;
    int64_t first_arc = sum_over_earlier_ranks(context, local->arcs);
    bool last = context->rank + 1 == context->ranks;
    hdf5_file file;
    TRY(hdf5_create(context, path, &file));
    hdf5_create_group(&file, "/graph");
    hdf5_write_attribute(&file, "/graph", "directed", graph->directed);

    hdf5_stream stream =
        hdf5_stream_open(&file, "/graph/offsets", H5T_NATIVE_INT64, local->rows + last, 0);
    for (int64_t row = 0; row < local->rows + last; row++)
        hdf5_put(&stream, first_arc + local->offsets[row]);
    hdf5_stream_close(&stream);

    hid_t index_type = graph->vertices <= INT32_MAX ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
    stream = hdf5_stream_open(&file, "/graph/targets", index_type, local->arcs, 0);
    for (int64_t arc = 0; arc < local->arcs; arc++)
        hdf5_put(&stream, graph_head(graph, arc));
    hdf5_stream_close(&stream);

    if (graph->names) {
        int64_t *ids = TAKE(scratch, int64_t, local->rows);
        if (ids)
            hlg_graph_local_ids(graph, ids);
        hdf5_write_vertex_slabs(&file, NAMES, graph->names, ids, local->rows);
    } else if (graph->layout.ids || graph->smallest_id != 0) {
        stream = hdf5_stream_open(&file, "/graph/ids", H5T_NATIVE_INT64, local->rows, 0);
        for (local_index row = 0; row < local->rows; row++)
            hdf5_put(&stream, graph_id(graph, row));
        hdf5_stream_close(&stream);
    }
    weight_kind kind = local->weights.kind;
    if (kind != WEIGHT_UNIT)
        hdf5_write_slabs(&file, "/graph/weights", type_of_weights(kind), local->weights.values,
                         local->arcs);
    if (graph->vertex_weights)
        hdf5_write_slabs(&file, VERTEX_WEIGHTS, H5T_NATIVE_INT64, graph->vertex_weights,
                         local->rows);
    write_stored_parts(&file, graph->layout.parts);
    return hdf5_finish(&file);
}

const graph_format HDF5_GRAPH_FORMAT = {
    .signature = {"h5|hdf5", NULL},
    .takes = TAKES_DIRECTED | TAKES_NAMES,
    .writes_vertex_weights = true,
    .write = write_hdf5,
};
