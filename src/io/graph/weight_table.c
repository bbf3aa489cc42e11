/* Dense weight tables: row U, column V holds the weight of the edge from U to V. */
#include "io/graph/weight_table.h"

#include "comm/collective.h"
#include "core/sort.h"
#include "graph/spool.h"
#include "io/text/name_cells.h"

bool read_dense_cell(dense_cells *cells, const tokenizer *row, slice token, int64_t from,
                     int64_t to)
{
    const read_choices *choices = cells->choices;
    double weight = NAN; /* An empty token means NaN, as in pandas. */
    if ((slice_is_empty(token) || parse_real(token, &weight)) &&
        (weight == INFINITY || is_no_data(weight, choices->no_edge))) {
        cells->has_gap |= from != to;
        return true;
    }
    if (!(choices->unweighted ? token_real(row, token, "weight", &weight)
                              : token_weight(row, token, &weight)))
        return false;
    cells->has_zero |= from != to && weight == 0;
    if (from != to || weight != 0)
        spool_edge(cells->edges, from, to, choices->unweighted ? 1 : weight);
    return true;
}

hlg_status finish_dense_cells(const dense_cells *cells)
{
    hlg_context *context = cells->file->context;
    int64_t lacks[] = {!cells->has_zero, !cells->has_gap};
    TRY(agree_on_minima(context, lacks, COUNT_OF(lacks)));
    if (cells->choices->has_no_edge || lacks[0] || !lacks[1])
        return spool_finish(cells->edges);
    return fail(
        context, HLG_BAD_INPUT,
        "%s: the table has zeros off its diagonal; pass --no-edge 0 if they mean no edge, or "
        "--no-edge inf if they are edges of weight 0",
        cells->file->path);
}

typedef struct weight_table {
    dense_cells cells;
    table_layout layout;
    int64_t labels; /* Leading columns that are not weights. */
    int64_t vertices;
    int64_t *ids;  /* [vertices] from the labels; NULL if vertices are numbered by position. */
    bool is_named; /* Then the ids are those of the labels as names. */
} weight_table;

/* Takes a row's label, if there is one, and sets *id to the row's vertex. Rows may come in another
 * order than the columns if their labels say so. */
static bool read_label(const weight_table *table, tokenizer *row, int64_t position, int64_t *id)
{
    *id = position;
    if (table->labels == table->layout.margin && !table->layout.names)
        return skip_margin(&table->layout, row);
    slice label = table->labels > 0 ? token_in_column(row, table->labels - 1) : slice_of("");
    bool has_numbers = table->ids && !table->is_named;
    if (has_numbers && table->labels > table->layout.margin)
        return token_integer(row, label, "row's label", id);
    *id = table->ids ? table->ids[position] : position;
    if (has_numbers || slice_is_empty(label))
        return true;
    for (int64_t other = 0; other < table->vertices; other++) {
        slice name = table->layout.names[table->labels + (position + other) % table->vertices];
        if (slice_length(name) == slice_length(label) &&
            memcmp(name.start, label.start, slice_length(name)) == 0) {
            int64_t column = (position + other) % table->vertices;
            *id = table->ids ? table->ids[column] : column;
            return true;
        }
    }
    if (table->is_named)
        text_fail(row->file, row->line, "no column has the label '%.*s'", QUOTED_NAME(label));
    return !table->is_named;
}

static void read_row(void *user, const text_line *line)
{
    weight_table *table = user;
    const text_file *file = table->cells.file;
    tokenizer row = tokenizer_of(file, line, table->layout.separator);
    int64_t from;
    if (!has_content(line->text))
        return;
    if (line->row >= table->vertices)
        text_fail(file, line->number,
                  "more rows than the %" PRId64 " columns; a weight table is square%s",
                  table->vertices,
                  table->layout.names ? "" : ", so if the first is a header, pass --header yes");
    if (failed(file->context) || !read_label(table, &row, line->row, &from))
        return;
    for (int64_t to = 0; to < table->vertices; to++) {
        slice token;
        if (!next_token(&row, &token))
            text_fail(file, line->number,
                      "this row has fewer than the %" PRId64 " weights of the first",
                      table->vertices);
        if (failed(file->context) ||
            !read_dense_cell(&table->cells, &row, token, from, table->ids ? table->ids[to] : to))
            return;
    }
    expect_end(&row, "as wide as the first row");
}

/* Returns the column labels as vertex ids if they are all distinct whole numbers, and otherwise
 * NULL. */
static int64_t *ids_of_labels(text_file *file, const weight_table *table)
{
    int64_t count = has_header(&table->layout) ? table->vertices : 0;
    int64_t *ids = TAKE(&file->memory, int64_t, 2 * count);
    for (int64_t i = 0; ids && i < count; i++) {
        if (!parse_integer(table->layout.names[table->labels + i], &ids[i]))
            return NULL;
        ids[count + i] = ids[i];
    }
    return ids && count > 0 && sort_distinct_integers(ids + count, count) == count ? ids : NULL;
}

/* Collective. Makes the column labels the vertices' names. */
static hlg_status name_by_labels(text_file *file, weight_table *table, edge_source *source)
{
    const table_layout *layout = &table->layout;
    if (!has_header(layout))
        return text_fail(file, layout->first_row.number,
                         "--names needs a header that labels the columns; if this is one, pass "
                         "--header yes");
    name_list labels = {0};
    for (int64_t i = 0; i < table->vertices; i++) {
        slice name = name_in_quotes(file, layout->names[table->labels + i]);
        const char *fault = name_fault(file->context, name);
        if (fault)
            text_fail(file, layout->header_line, "label %" PRId64 " %s", i + 1, fault);
        name_list_add(&file->memory, &labels, name);
    }
    table->is_named = true;
    table->ids = TAKE(&file->memory, int64_t, table->vertices);
    source->names = dictionary_build(&file->memory, &labels, table->ids);
    if (source->names && dictionary_size(source->names) < table->vertices)
        text_fail(file, layout->header_line, "two columns have the same label");
    return file->context->status;
}

static hlg_status read_weight_table(text_file *file, const read_choices *choices,
                                    edge_source *source)
{
    weight_table table = {.cells = {.file = file, .choices = choices}};
    file->has_long_rows = true;
    TRY(table_find_layout(file,
                          (table_rules){1, TABLE_SQUARE, choices->header, isnan(choices->no_edge)},
                          &table.layout));
    table.labels = label_columns(&table.layout);
    table.vertices = table.layout.width - table.labels;
    TRY(check_vertex_count(file->context, file->path, table.vertices));

    if (choices->names)
        TRY(name_by_labels(file, &table, source));
    else
        table.ids = ids_of_labels(file, &table);
    table.cells.edges = table.ids && !table.is_named
                            ? spool_open(source)
                            : spool_open_numbered(source, table.vertices, 0);
    for (int64_t i = 0; table.ids && table.cells.edges && i < table.vertices; i++)
        spool_vertex(table.cells.edges, table.ids[i]);
    TRY(text_parse_in_parallel(file, has_content, read_row, &table));
    if (file->rows_read < table.vertices)
        return text_fail(file, file->lines_read,
                         "the file ends after %" PRId64 " rows of %" PRId64
                         " columns; a weight table is square",
                         file->rows_read, table.vertices);
    TRY(finish_dense_cells(&table.cells));
    return source->vertices == table.vertices
               ? HLG_OK
               : fail(file->context, HLG_BAD_INPUT,
                      "%s: the rows have other labels than the columns", file->path);
}

const graph_format WEIGHT_TABLE_FORMAT = {
    .takes = TAKES_HEADER | TAKES_NO_EDGE | TAKES_DIRECTED | TAKES_NAMES,
    .read_edges = read_weight_table,
};
