/* Matrix Market files as graphs: entry (U, V) is an edge from U to V. */
#include "io/graph/weight_table.h"

#include "graph/spool.h"
#include "io/graph/write_text.h"
#include "io/text/matrix_market.h"

typedef struct market_graph {
    const text_file *file;
    market_header header;
    bool unweighted;
    spool *edges;
    dense_cells cells;
} market_graph;

static void read_entry(void *user, const text_line *line)
{
    const market_graph *reader = user;
    tokenizer row = tokenizer_of(reader->file, line, SEPARATOR_ANY);
    bool pattern = reader->header.field == MARKET_PATTERN;
    int64_t ends[2];
    double weight = 1;
    bool plain =
        take_edge_fast(row, !pattern, ends, &weight) && ends_within(ends, reader->header.rows);
    if (plain ||
        (has_content(line->text) && take_integer(&row, "row", 1, reader->header.rows, &ends[0]) &&
         take_integer(&row, "column", 1, reader->header.rows, &ends[1]) &&
         (pattern || (reader->unweighted ? skip_weight(&row) : take_weight(&row, &weight))) &&
         (reader->header.field == MARKET_COMPLEX ||
          expect_end(&row, pattern ? "'ROW COLUMN'" : "'ROW COLUMN VALUE'"))))
        spool_edge(reader->edges, ends[0], ends[1], weight);
}

static void read_value(void *user, const text_line *line)
{
    market_graph *reader = user;
    tokenizer row = tokenizer_of(reader->file, line, SEPARATOR_BLANKS);
    slice token;
    int64_t from;
    int64_t to;
    if (!has_content(line->text) || line->row >= reader->header.entries ||
        !next_token(&row, &token))
        return;
    market_place(&reader->header, line->row, &from, &to);
    if (read_dense_cell(&reader->cells, &row, token, from + 1, to + 1))
        expect_end(&row, "one value");
}

static hlg_status read_matrix_market_graph(text_file *file, const read_choices *choices,
                                           edge_source *source)
{
    market_graph reader = {.file = file, .unweighted = choices->unweighted};
    const market_header *header = &reader.header;
    TRY(read_market_header(file, &reader.header));
    if (!header->dense && choices->has_no_edge)
        return text_fail(file, 1, "--no-edge is for arrays; this file lists its entries");
    if (header->rows != header->columns)
        return text_fail(file, file->lines_read,
                         "a graph's matrix is square, not %" PRId64 " by %" PRId64, header->rows,
                         header->columns);
    if (!choices->unweighted &&
        (header->field == MARKET_COMPLEX || header->symmetry == MARKET_SKEW))
        return text_fail(file, 1,
                         "complex and skew-symmetric values are not weights; pass --unweighted");
    TRY(check_vertex_count(file->context, file->path, header->rows));

    source->sense = header->symmetry == MARKET_GENERAL ? EDGES_DIRECTED : EDGES_UNDIRECTED;
    reader.edges = spool_open_numbered(source, header->rows, 1);
    if (header->dense) {
        reader.cells = (dense_cells){.file = file, .choices = choices, .edges = reader.edges};
        TRY(text_parse_in_parallel(file, has_content, read_value, &reader));
        TRY(check_declared_count(file, "values", header->entries, file->rows_read));
        return finish_dense_cells(&reader.cells);
    }
    TRY(text_parse_in_parallel(file, NULL, read_entry, &reader));
    TRY(check_declared_count(file, "entries", header->entries, spool_total(reader.edges)));
    return spool_finish(reader.edges);
}

const graph_format MARKET_GRAPH_FORMAT = {
    .signature = MARKET_SIGNATURE,
    .takes = TAKES_NO_EDGE | TAKES_DIRECTED,
    .read_edges = read_matrix_market_graph,
    .write = write_market_graph,
};
