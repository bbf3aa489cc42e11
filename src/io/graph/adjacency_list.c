/* Adjacency lists: a row "U V1 V2 ..." or "U: V1 V2 ..." for each vertex. */
#include "io/graph/formats.h"

#include "comm/collective.h"
#include "graph/name_spool.h"
#include "io/text/preview.h"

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
    if (!token_id(&row, slice_cut(&after_colon, ':'), "vertex id", &from))
        return;
    spool_vertex(reader->edges, from);
    token = after_colon;
    int64_t neighbours = 0;
    do {
        if (slice_is_empty(token) || slice_is(token, ":"))
            continue;
        if (!token_id(&row, token, "neighbour id", &to))
            return;
        spool_edge(reader->edges, from, to, 1);
        neighbours++;
    } while (next_token(&row, &token));
    reader->rows++;
    reader->neighbours += neighbours;
    reader->rows_of_three += neighbours == 2;
}

typedef struct named_lists {
    text_file *file;
    name_spool *names;
    char separator;
} named_lists;

/* Returns the colon that ends a row's first name, or NULL. A colon within a name, as in a URL, has
 * no blank after it. */
static const char *find_colon(slice text, char separator)
{
    bool in_quotes = false;
    for (const char *at = text.start; at < text.end; at++) {
        in_quotes ^= *at == '"';
        if (!in_quotes && *at == ':' && (at + 1 == text.end || is_blank(at[1])))
            return at;
        if (!in_quotes && *at == separator && separator != SEPARATOR_BLANKS)
            break;
    }
    return NULL;
}

static void read_named_row(void *user, const text_line *line)
{
    const named_lists *reader = user;
    if (!has_named_content(line->text))
        return;
    tokenizer row = cells_of(reader->file, line, reader->separator);
    const char *colon = find_colon(line->text, reader->separator);
    slice cell = colon ? slice_trim((slice){line->text.start, colon}) : token_in_column(&row, 0);
    row.rest.start = colon ? colon + 1 : row.rest.start;
    slice name;
    if (!take_name(reader->file, line->number, cell, "vertex", &name))
        return;
    int64_t from = name_spool_vertex(reader->names, name);
    while (next_token(&row, &cell))
        if (!slice_is_empty(cell) &&
            take_name(reader->file, line->number, cell, "neighbour", &name))
            name_spool_edge(reader->names, from, name_spool_vertex(reader->names, name), 1);
}

/* Lines of text above a list of ids are headings, so names are assumed only if no row starts with
 * an integer. */
static bool starts_with_names(const table_preview *preview)
{
    for (int row = 0; row < preview->count; row++) {
        slice first = cell_in_column(&preview->rows[row], SEPARATOR_ANY, 0);
        if (parse_integer(slice_cut(&first, ':'), &(int64_t){0}))
            return false;
    }
    return preview->count > 0;
}

static hlg_status read_named_lists(const table_preview *preview, edge_source *source)
{
    text_file *file = preview->file;
    named_lists reader = {file, name_spool_open(source),
                          separator_of_lists(preview->rows, preview->count)};
    file->after_round = name_spool_flush;
    file->round_user = reader.names;
    TRY(text_parse_in_parallel(file, NULL, read_named_row, &reader));
    return name_spool_finish(reader.names);
}

static hlg_status read_adjacency_list(text_file *file, const read_choices *choices,
                                      edge_source *source)
{
    file->has_long_rows = true;
    table_preview preview;
    TRY(preview_table(file, &preview));
    if (choices->names || starts_with_names(&preview))
        return read_named_lists(&preview, source);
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
    .takes = TAKES_DIRECTED | TAKES_NAMES,
    .read_edges = read_adjacency_list,
};
