#include "io/graph/write_text.h"

#include "comm/collective.h"
#include "io/text/vertex_text.h"
#include "layout/directory.h"
#include "layout/name_lookup.h"

typedef enum text_format { TEXT_EDGES, TEXT_CSV, TEXT_MARKET, TEXT_DIMACS } text_format;

typedef struct graph_text {
    const hlg_graph *graph;
    text_format format;
    char separator;
    bool weighted, lists_vertex_weights;
    int64_t *labels;              /* [local.columns] what the file calls each vertex. */
    const name_dictionary *names; /* NULL if the labels are written as numbers. */
} graph_text;

static void put_header(const graph_text *text, text_sink *sink)
{
    const hlg_graph *graph = text->graph;
    if (text->format == TEXT_CSV)
        put_text(sink, text->weighted ? "source,target,weight\n" : "source,target\n");
    /* Without a header, a reader could not always tell the first named edge from one. */
    if (text->format == TEXT_EDGES && graph->names) {
        put_text(sink, "source");
        put_character(sink, text->separator);
        put_text(sink, "target");
        put_text(sink, !text->weighted          ? "\n"
                       : text->separator == ' ' ? " weight\n"
                                                : "\tweight\n");
    }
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

/* Composes what precedes the edges of all ranks. */
static void compose_preamble(const void *user, text_sink *sink)
{
    const graph_text *text = user;
    const hlg_graph *graph = text->graph;
    if (graph->context->rank == 0)
        put_header(text, sink);
    for (int64_t row = 0; text->lists_vertex_weights && row < graph->local.rows; row++) {
        put_text(sink, "n ");
        put_integer(sink, text->labels[row], ' ');
        put_integer(sink, graph->vertex_weights[row], '\n');
    }
}

static void compose_edges(const void *user, text_sink *sink)
{
    const graph_text *text = user;
    const csr *local = &text->graph->local;
    bool lower_triangle = text->format == TEXT_MARKET && !text->graph->directed;
    vertex_place place = text->format == TEXT_CSV ? IN_CSV_CELL : IN_BLANK_LIST;
    if (!text->lists_vertex_weights) /* Then the header needs no round of writing to itself. */
        compose_preamble(text, sink);
    for (int64_t row = 0; row < local->rows; row++)
        for (int64_t arc = local->offsets[row]; arc < local->offsets[row + 1]; arc++) {
            int64_t to = text->labels[local->targets[arc]];
            if (lower_triangle && to > text->labels[row])
                continue;
            put_text(sink, text->format == TEXT_DIMACS ? "a " : "");
            put_vertex(sink, text->names, text->labels[row], place, text->separator);
            if (text->weighted) {
                put_vertex(sink, text->names, to, place, text->separator);
                put_real(sink, weight_at(local->weights, arc), '\n');
            } else {
                put_vertex(sink, text->names, to, place, '\n');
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
    notify(graph->context, HLG_EVENT_WARNING,
           "%s: this format numbers vertices from 1, so the %s are replaced, in their order", path,
           graph->names ? "names" : "ids");
    TRY(directory_build(scratch, text->labels, graph->local.columns, text->labels, &sorted));
    for (int64_t column = 0; column < graph->local.columns; column++)
        text->labels[column]++;
    return HLG_OK;
}

/* Collective. Ranks split a text file at its line ends, so no reader takes a name with one. */
static hlg_status refuse_line_breaks(const hlg_graph *graph, const char *path)
{
    name_array kept = names_of(&graph->names->kept);
    for (int64_t k = 0; k < kept.count && !failed(graph->context); k++) {
        slice name = name_at(kept, k);
        if (!slice_has(name, '\n') && !slice_has(name, '\r'))
            continue;
        slice start = slice_cut(&name, '\n');
        start = slice_cut(&start, '\r');
        fail(graph->context, HLG_BAD_INPUT,
             "%s: a name has a line break after '%.*s', so an edge list with it could not be read "
             "back; write the graph as .h5",
             path, QUOTED_NAME(start));
    }
    return agree(graph->context);
}

static void count_integer(void *count, slice name)
{
    *(int *)count += parse_integer(name, &(int64_t){0});
}

/* Collective. Warns if the first edge will make a reader expect ids. */
static hlg_status check_first_edge(const graph_text *text, const char *path)
{
    hlg_context *context = text->graph->context;
    const csr *local = &text->graph->local;
    bool is_first = sum_over_earlier_ranks(context, local->arcs) == 0 && local->arcs > 0;
    int64_t ends[2] = {0};
    if (is_first) {
        ends[0] = text->labels[last_at_most(local->offsets, local->rows, 0)];
        ends[1] = text->labels[local->targets[0]];
    }
    int integers = 0;
    TRY(visit_names(text->names, ends, is_first ? 2 : 0, count_integer, &integers));
    if (max_over_ranks(context, integers) == 2)
        notify(context, HLG_EVENT_WARNING,
               "%s: the first edge's names look like ids, so read this file with --names", path);
    return HLG_OK;
}

static hlg_status write_rows(const graph_text *text, const char *path)
{
    text_output file;
    TRY(text_output_open(text->graph->context, path, &file));
    if (!text->lists_vertex_weights || text_output_append(&file, compose_preamble, text) == HLG_OK)
        append_vertex_text(&file, text->names, compose_edges, text);
    return text_output_finish(&file);
}

static hlg_status write_text(const hlg_graph *graph, text_format format, const char *path,
                             pool *scratch)
{
    graph_text text = {.graph = graph, .format = format, .separator = ' '};
    if (format == TEXT_CSV)
        text.separator = ',';
    else if (has_extension(path, ".tsv"))
        text.separator = '\t';
    text.weighted = format == TEXT_DIMACS || graph->local.weights.kind != WEIGHT_UNIT;
    text.lists_vertex_weights = format == TEXT_DIMACS && graph->vertex_weights;
    TRY(graph_need_halo(graph));
    TRY(graph_need_host_rows(graph));
    text.labels = graph_column_ids(graph, scratch);
    TRY(graph->context->status);
    if (format == TEXT_MARKET || format == TEXT_DIMACS) {
        TRY(number_from_one(&text, path, scratch));
    } else if (graph->names) {
        text.names = graph->names;
        TRY(refuse_line_breaks(graph, path));
        TRY(check_first_edge(&text, path));
    }
    return write_rows(&text, path);
}

hlg_status write_edge_list(const hlg_graph *graph, const char *path, pool *scratch)
{
    return write_text(graph, has_extension(path, ".csv") ? TEXT_CSV : TEXT_EDGES, path, scratch);
}

hlg_status write_market_graph(const hlg_graph *graph, const char *path, pool *scratch)
{
    return write_text(graph, TEXT_MARKET, path, scratch);
}

hlg_status write_dimacs(const hlg_graph *graph, const char *path, pool *scratch)
{
    return write_text(graph, TEXT_DIMACS, path, scratch);
}
