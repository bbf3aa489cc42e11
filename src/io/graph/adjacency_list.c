/* Adjacency lists: a row "U V1 V2 ..." or "U: V1 V2 ..." for each vertex. */
#include "io/graph/formats.h"

#include "comm/collective.h"
#include "graph/spool.h"
#include "io/text/table.h"

typedef struct adjacency_list {
    const text_file *file;
    spool *edges;
    int64_t rows, rows_of_three, neighbours;
} adjacency_list;

static void read_row(void *user, const text_line *line)
{
    adjacency_list *reader = user;
    if (!has_content(line->text))
        return;
    tokenizer row = tokenizer_of(reader->file, line, SEPARATOR_ANY);
    slice token;
    int64_t from;
    int64_t to;
    next_token(&row, &token);
    slice after_colon = token;
    if (!token_integer(&row, slice_cut(&after_colon, ':'), "vertex id", &from))
        return;
    spool_vertex(reader->edges, from);
    token = after_colon;
    int64_t neighbours = 0;
    do {
        if (slice_is_empty(token) || slice_is(token, ":"))
            continue;
        if (!token_integer(&row, token, "neighbour id", &to))
            return;
        spool_edge(reader->edges, from, to, 1);
        neighbours++;
    } while (next_token(&row, &token));
    reader->rows++;
    reader->neighbours += neighbours;
    reader->rows_of_three += neighbours == 2;
}

static hlg_status read_adjacency_list(text_file *file, const read_choices *choices,
                                      edge_source *source)
{
    file->has_long_rows = true;
    skip_headings(file);
    adjacency_list reader = {.file = file, .edges = spool_open(source)};
    TRY(text_parse_in_parallel(file, NULL, read_row, &reader));
    TRY(spool_finish(reader.edges));
    /* If the format was guessed and some vertex has no row of its own, refuse a file whose shape
     * also fits a weight table or a weighted edge list. */
    int64_t rows = sum_over_ranks(file->context, reader.rows);
    bool all_three = sum_over_ranks(file->context, reader.rows_of_three) == rows;
    int64_t neighbours = sum_over_ranks(file->context, reader.neighbours);
    bool is_square = rows > source->vertices && neighbours / rows == rows - 1;
    if (choices->format_is_given || rows == source->vertices || !(is_square || all_three))
        return HLG_OK;
    return fail(
        file->context, HLG_BAD_INPUT, "%s: %s; pass --format adjacency or --format %s", file->path,
        is_square ? "there are as many rows as columns, so it may as well be a table of weights"
                  : "every row has three numbers, so it may as well be a list of weighted edges",
        is_square ? "matrix" : "edges");
}

const graph_format ADJACENCY_FORMAT = {
    .signature = {"adj|adjlist", NULL},
    .takes = TAKES_DIRECTED,
    .read_edges = read_adjacency_list,
};
