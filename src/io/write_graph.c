/* Writing a graph as HDF5, Matrix Market, DIMACS or an edge list. */
#include "comm/collective.h"
#include "comm/directory.h"
#include "graph/graph.h"
#include "io/formats.h"
#include "io/hdf5_partition.h"

static hlg_status write_hdf5(const hlg_graph *graph, const char *path)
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
        hdf5_put(&stream, graph_global_index(graph, local->targets[arc]));
    hdf5_stream_close(&stream);

    if (graph->ids || graph->smallest_id != 0) {
        stream = hdf5_stream_open(&file, "/graph/ids", H5T_NATIVE_INT64, local->rows, 0);
        for (local_index row = 0; row < local->rows; row++)
            hdf5_put(&stream, graph_id(graph, row));
        hdf5_stream_close(&stream);
    }
    weight_kind kind = local->weights.kind;
    if (kind != WEIGHT_UNIT)
        hdf5_write_slabs(&file, "/graph/weights",
                         kind == WEIGHT_U8    ? H5T_NATIVE_UINT8
                         : kind == WEIGHT_U32 ? H5T_NATIVE_UINT32
                                              : H5T_NATIVE_DOUBLE,
                         local->weights.values, local->arcs);
    write_stored_parts(&file, graph->parts);
    return hdf5_finish(&file);
}

typedef enum text_format { TEXT_EDGES, TEXT_CSV, TEXT_MARKET, TEXT_DIMACS } text_format;

typedef struct graph_text {
    const hlg_graph *graph;
    text_format format;
    char separator;
    bool weighted;
    int64_t *labels; /* [local.columns] what the file calls each vertex. */
} graph_text;

static void put_header(const graph_text *text, text_sink *sink)
{
    const hlg_graph *graph = text->graph;
    if (text->format == TEXT_CSV)
        put_text(sink, text->weighted ? "source,target,weight\n" : "source,target\n");
    if (text->format == TEXT_DIMACS) {
        put_text(sink, "p sp ");
        put_integer(sink, graph->vertices, ' ');
        put_integer(sink, graph->edges * (graph->directed ? 1 : 2), '\n');
    }
    if (text->format == TEXT_MARKET) {
        put_text(sink, "%%MatrixMarket matrix coordinate ");
        put_text(sink, !text->weighted                           ? "pattern "
                       : graph->local.weights.kind == WEIGHT_F64 ? "real "
                                                                 : "integer ");
        put_text(sink, graph->directed ? "general\n" : "symmetric\n");
        put_integer(sink, graph->vertices, ' ');
        put_integer(sink, graph->vertices, ' ');
        put_integer(sink, graph->edges, '\n');
    }
}

static void compose_graph(const void *user, text_sink *sink)
{
    const graph_text *text = user;
    const csr *local = &text->graph->local;
    bool lower_triangle = text->format == TEXT_MARKET && !text->graph->directed;
    if (text->graph->context->rank == 0)
        put_header(text, sink);
    for (int64_t row = 0; row < local->rows; row++)
        for (int64_t arc = local->offsets[row]; arc < local->offsets[row + 1]; arc++) {
            int64_t to = text->labels[local->targets[arc]];
            if (lower_triangle && to > text->labels[row])
                continue;
            put_text(sink, text->format == TEXT_DIMACS ? "a " : "");
            put_integer(sink, text->labels[row], text->separator);
            if (text->weighted) {
                put_integer(sink, to, text->separator);
                put_real(sink, weight_at(local->weights, arc), '\n');
            } else {
                put_integer(sink, to, '\n');
            }
        }
}

/* Collective. Replaces the ids by 1 ... n in their order, as Matrix Market and DIMACS require. */
static hlg_status number_from_one(graph_text *text, const char *path, pool *scratch)
{
    const hlg_graph *graph = text->graph;
    directory sorted;
    if (graph->smallest_id == 1 && graph->largest_id == graph->vertices)
        return HLG_OK;
    tell(graph->context, HLG_EVENT_WARNING,
         "%s: this format numbers vertices from 1, so the ids are replaced, in their order", path);
    TRY(directory_build(scratch, text->labels, graph->local.columns, text->labels, &sorted));
    for (int64_t column = 0; column < graph->local.columns; column++)
        text->labels[column]++;
    return HLG_OK;
}

static hlg_status write_text(const hlg_graph *graph, const char *path, pool *scratch)
{
    text_format format = format_by_name(path) == FORMAT_MARKET ? TEXT_MARKET
                         : has_extension(path, ".gr")          ? TEXT_DIMACS
                         : has_extension(path, ".csv")         ? TEXT_CSV
                                                               : TEXT_EDGES;
    graph_text text = {.graph = graph, .format = format, .separator = ' '};
    if (format == TEXT_CSV)
        text.separator = ',';
    else if (has_extension(path, ".tsv"))
        text.separator = '\t';
    text.weighted = format == TEXT_DIMACS || graph->local.weights.kind != WEIGHT_UNIT;
    text.labels = graph_column_ids(graph, scratch);
    TRY(graph->context->status);
    if (format == TEXT_MARKET || format == TEXT_DIMACS)
        TRY(number_from_one(&text, path, scratch));
    return write_text_file(graph->context, path, compose_graph, &text);
}

hlg_status hlg_graph_write(const hlg_graph *graph, const char *path)
{
    BEGIN_CALL(graph, graph->context, path != NULL);
    /* An edge list under one of these names would be taken for something else. */
    static const char *const NOT_WRITTEN[] = {".gz",  ".bz2", ".xz",  ".zip", ".zst", ".clq",
                                              ".col", ".msh", ".png", ".xml", ".pkl"};
    hlg_context *context = graph->context;
    TRY(graph_require_edges(graph));
    graph_format named = format_by_name(path);
    const char *foreign = foreign_format_by_name(path);
    bool written = !foreign && (named == FORMAT_AUTO || named == FORMAT_HDF5 ||
                                named == FORMAT_MARKET || named == FORMAT_DIMACS);
    for (size_t i = 0; i < COUNT_OF(NOT_WRITTEN); i++)
        written &= !has_extension(path, NOT_WRITTEN[i]);
    if (!written)
        return fail(context, HLG_BAD_INPUT,
                    "%s: %s is not written; a graph is written as .h5, .mtx, .gr, or an edge list "
                    "(.txt, .csv)",
                    path, foreign ? foreign : "that format");
    phase outer = enter_phase(context, PHASE_WRITE);
    pool scratch = pool_open(context);
    hlg_status status =
        has_hdf5_extension(path) ? write_hdf5(graph, path) : write_text(graph, path, &scratch);
    pool_close(&scratch);
    enter_phase(context, outer);
    return status;
}
