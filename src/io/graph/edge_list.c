/* Edge lists: a row "U V [WEIGHT]" for each edge, with the columns in any order under a header. */
#include "io/graph/formats.h"

#include "comm/collective.h"
#include "graph/name_spool.h"
#include "io/graph/edge_columns.h"
#include "io/graph/edge_doubts.h"
#include "io/graph/named_layout.h"
#include "io/graph/networkx_edges.h"
#include "io/graph/write_text.h"
#include "io/text/name_cells.h"

/* What the first lines of an edge list say about it. */
typedef struct edge_list_claims {
    bool undirected, bipartite;
    bool is_konect;   /* It is from the KONECT collection, where a fourth column is a time. */
    bool is_networkx; /* Its rows end in a dictionary. */
} edge_list_claims;

static edge_list_claims claims_of_edge_list(const text_file *file)
{
    edge_list_claims claims = {0};
    const char *line = file->head + strspn(file->head, " \t\r\n");
    claims.is_konect = starts_like("% *(sym|asym|bip)[[:space:]]", line);
    claims.bipartite = claims.is_konect && starts_like("% *bip", line);
    claims.undirected = claims.is_konect && starts_like("% *sym", line);
    for (; *line == '#' || *line == '%'; line = skip_line(line))
        claims.undirected |= starts_like("[#%] *undirected( graph|[:\r\n])", line);
    claims.is_networkx = starts_like("([-+0-9]+[ \t,;]+){2}[{]", line) ||
                         starts_like("([^[:space:]]+[ \t]+){2}[{]['}]", line);
    return claims;
}

typedef struct edge_list {
    text_file *file;
    spool *edges; /* Only one of the two spools is set. */
    name_spool *names;
    header_guess guess;
    table_layout layout;
    int64_t columns[COLUMN_ROLES];
    bool unweighted, heeds_type;
    bool reads_first_column;
    bool refuses_wider;    /* A row wider than the first is refused. */
    bool refuses_narrower; /* A row narrower than the first is refused. */
    bool plain;            /* The columns are just U V [WEIGHT], so the fast path applies. */
    edge_doubts doubts;
    int64_t one_way_rows;
} edge_list;

/* Puts the token of each role into found[COLUMN_ROLES], and returns how many tokens it took. It
 * takes no more than the table's width. */
static int64_t split_row(const edge_list *reader, tokenizer *row, slice *found)
{
    tokenizer margin = *row;
    slice token;
    int64_t column = 0;
    skip_margin(&reader->layout, &margin);
    for (; column < reader->layout.width && next_token(row, &token); column++) {
        for (int role = 0; role < COLUMN_ROLES; role++)
            found[role] = reader->columns[role] == column ? token : found[role];
        if (opens_quote(token))
            text_fail(reader->file, row->line, "a quoted cell must end on its own line");
    }
    return column;
}

static void add_edge(const edge_list *reader, int64_t from, int64_t to, double weight)
{
    if (reader->names)
        name_spool_edge(reader->names, from, to, weight);
    else
        spool_edge(reader->edges, from, to, weight);
}

/* Sets ends[2] to the numbers of the names in cells[2]. */
static bool read_named_ends(edge_list *reader, int64_t line, const slice *cells, int64_t *ends)
{
    for (int end = 0; end < 2; end++) {
        slice name = name_in_cell(reader->file, cells[end]);
        int64_t known = name_spool_piece_names(reader->names);
        ends[end] = slice_is_empty(name) ? known : name_spool_vertex(reader->names, name);
        /* Most names recur within a piece, and need no second check. */
        if (ends[end] == known &&
            !take_name(reader->file, line, cells[end], end == 0 ? "source" : "target", &name))
            return false;
        header_guess_check(&reader->guess, line, name);
    }
    return true;
}

/* Sets ends[2] to the row's ids, or to the numbers of its names. It also takes the quotes off the
 * other cells of a named row. */
static bool read_ends(edge_list *reader, const tokenizer *row, slice *found, int64_t *ends)
{
    if (!reader->names)
        return token_id(row, found[COLUMN_SOURCE], "source id", &ends[0]) &&
               token_id(row, found[COLUMN_TARGET], "target id", &ends[1]);
    for (int role = COLUMN_WEIGHT; role < COLUMN_ROLES; role++)
        found[role] = cell_text(found[role]);
    return read_named_ends(reader, row->line, found + COLUMN_SOURCE, ends);
}

/* Adds an arc for each direction whose pgRouting cost is finite and not negative. */
static void spool_both_ways(edge_list *reader, const tokenizer *row, const slice *found,
                            const int64_t *ends, double weight)
{
    bool costs_are_weights = reader->columns[COLUMN_WEIGHT] == reader->columns[COLUMN_FORWARD];
    for (int way = 0; way < 2; way++) {
        double cost;
        if (!token_real(row, found[COLUMN_FORWARD + way], "cost", &cost))
            return;
        if (cost >= 0 && cost < INFINITY)
            add_edge(reader, ends[way], ends[1 - way], costs_are_weights ? cost : weight);
        else if (reader->edges)
            spool_vertex(reader->edges, ends[way]);
    }
}

static void read_row(edge_list *reader, const text_line *line)
{
    static const char WIDTH[] =
        "as wide as the first row (for adjacency lists, pass --format adjacency)";
    const int64_t *columns = reader->columns;
    tokenizer row = tokenizer_of(reader->file, line, reader->layout.separator);
    row.keeps_quotes = reader->names;
    slice found[COLUMN_ROLES] = {{0}};
    int64_t ends[2];
    double weight = 1;
    int64_t count = split_row(reader, &row, found);
    if (!read_ends(reader, &row, found, ends) ||
        (columns[COLUMN_WEIGHT] != NO_COLUMN && columns[COLUMN_WEIGHT] != columns[COLUMN_FORWARD] &&
         !token_weight(&row, found[COLUMN_WEIGHT], &weight)) ||
        (reader->refuses_wider && !expect_end(&row, WIDTH)))
        return;
    if (reader->refuses_narrower && count < reader->layout.width)
        text_fail(reader->file, line->number, "the line should be %s%s", WIDTH,
                  ends_within_line(reader->file, line->number) ? "; is the file cut short?" : "");

    bool both_ways = reader->heeds_type && (slice_is(found[COLUMN_TYPE], "undirected") ||
                                            slice_is(found[COLUMN_TYPE], "mutual"));
    reader->one_way_rows += !both_ways;
    if (columns[COLUMN_BACKWARD] != NO_COLUMN) {
        spool_both_ways(reader, &row, found, ends, weight);
        return;
    }
    add_edge(reader, ends[0], ends[1], weight);
    if (both_ways && ends[0] != ends[1])
        add_edge(reader, ends[1], ends[0], weight);
}

static void read_edge(void *user, const text_line *line)
{
    edge_list *reader = user;
    int64_t ends[2];
    double weight = 1;
    if (reader->plain && take_edge_fast(tokenizer_of(reader->file, line, reader->layout.separator),
                                        reader->layout.width == 3, ends, &weight))
        spool_edge(reader->edges, ends[0], ends[1], reader->unweighted ? 1 : weight);
    else if (is_table_row(&reader->layout, line, reader->reads_first_column))
        read_row(reader, line);
    if (reader->doubts.is_open && has_content(line->text))
        edge_doubts_gather(&reader->doubts, line);
}

/* The fast path for a plain row of names without quotes, between single separators. Returns false,
 * without failing, for any other row. */
static bool split_named_edge_fast(const table_layout *layout, slice row, slice *cells,
                                  double *weight)
{
    if (layout->separator == SEPARATOR_BLANKS || slice_has(row, '"'))
        return false;
    cells[0] = slice_trim(slice_cut(&row, layout->separator));
    cells[1] = slice_trim(slice_cut(&row, layout->separator));
    return layout->width == 3 ? parse_weight_fast(row, weight) : slice_is_empty(row);
}

static void read_named_edge(void *user, const text_line *line)
{
    edge_list *reader = user;
    slice cells[2];
    int64_t ends[2];
    double weight = 1;
    if (!is_named_row(line, reader->layout.separator, reader->layout.width))
        return;
    if (!reader->plain || !split_named_edge_fast(&reader->layout, line->text, cells, &weight))
        read_row(reader, line);
    else if (read_named_ends(reader, line->number, cells, ends))
        name_spool_edge(reader->names, ends[0], ends[1], reader->unweighted ? 1 : weight);
}

/* Returns whether neither an option nor a name in the header says what the first column is. */
static bool is_guess(const edge_list *reader, const read_choices *choices)
{
    const table_layout *layout = &reader->layout;
    if (choices->columns || choices->format_is_given || !has_header(layout))
        return reader->refuses_narrower && !choices->format_is_given;
    slice name = layout->names[layout->margin];
    bool is_named_index = is_named(name, INDEX_NAMES) &&
                          reader->columns[COLUMN_SOURCE] == column_named(layout, SOURCE_NAMES);
    return layout->starts_with_number && reader->columns[COLUMN_SOURCE] <= layout->margin + 1 &&
           !is_named_index && !is_named(name, SOURCE_NAMES) && !is_named(name, TARGET_NAMES) &&
           !is_named(name, WEIGHT_NAMES);
}

static hlg_status plan_reading(edge_list *reader, const read_choices *choices,
                               edge_list_claims claims)
{
    const table_layout *layout = &reader->layout;
    const int64_t *columns = reader->columns;
    TRY(choose_edge_columns(reader->file, layout, choices->columns, choices->unweighted,
                            reader->columns));
    int64_t last = 0;
    for (int role = 0; role < COLUMN_ROLES; role++) {
        last = GREATER(last, columns[role]);
        reader->reads_first_column |= columns[role] == 0 && role != COLUMN_TYPE;
    }
    reader->unweighted = columns[COLUMN_WEIGHT] == NO_COLUMN;
    reader->heeds_type =
        columns[COLUMN_TYPE] != NO_COLUMN && !choices->directed && !choices->undirected;
    reader->refuses_narrower =
        !has_header(layout) && layout->all_numbers && !choices->columns && !claims.is_konect;
    reader->refuses_wider = reader->refuses_narrower ||
                            (has_header(layout) && layout->separator != SEPARATOR_BLANKS) ||
                            (!choices->columns && !claims.is_konect && last + 1 == layout->width);
    reader->plain = columns[COLUMN_SOURCE] == 0 && columns[COLUMN_TARGET] == 1 &&
                    layout->width <= 3 && columns[COLUMN_TYPE] == NO_COLUMN &&
                    (reader->unweighted || columns[COLUMN_WEIGHT] == 2);
    reader->doubts = edge_doubts_open(reader->file, layout, is_guess(reader, choices));
    return HLG_OK;
}

/* Collective. An edge list in which every row's type is "Undirected" is an undirected graph. */
static void heed_types(const edge_list *reader, edge_source *source)
{
    if (reader->heeds_type && reader->columns[COLUMN_BACKWARD] == NO_COLUMN &&
        sum_over_ranks(reader->file->context, reader->one_way_rows) == 0)
        source->sense = EDGES_MIRRORED;
}

static hlg_status read_named_edges(edge_list *reader, edge_source *source)
{
    text_file *file = reader->file;
    file->after_round = name_spool_flush;
    file->round_user = reader->names = name_spool_open(source);
    TRY(text_parse_in_parallel(file, NULL, read_named_edge, reader));
    TRY(header_guess_settle(&reader->guess, file));
    heed_types(reader, source);
    return name_spool_finish(reader->names);
}

static hlg_status read_edge_list(text_file *file, const read_choices *choices, edge_source *source)
{
    edge_list_claims claims = claims_of_edge_list(file);
    if (claims.bipartite && !choices->format_is_given)
        return text_fail(file, 1,
                         "the graph is bipartite, and each column numbers its own vertices; add an "
                         "offset to one, or pass "
                         "--format edges if equal ids are one vertex");
    source->sense = claims.undirected ? EDGES_UNDIRECTED : EDGES_DIRECTED;
    if (claims.is_networkx)
        return read_networkx_edges(file, choices, source);

    edge_list reader = {.file = file};
    TRY(find_named_layout(file, choices, &reader.layout, &reader.guess));
    if (reader.layout.width > 0) {
        TRY(plan_reading(&reader, choices, claims));
        return read_named_edges(&reader, source);
    }
    if (choices->names)
        return text_fail(file, 1,
                         "no edges at the start of the file; each is a line 'U V' or 'U V WEIGHT'");
    TRY(table_find_layout(file, (table_rules){2, TABLE_INPUT, choices->header, false},
                          &reader.layout));
    if (reader.layout.width == 0)
        return text_fail(file, file->lines_read, "no edges; each is a line 'U V' or 'U V WEIGHT'");
    TRY(plan_reading(&reader, choices, claims));
    reader.edges = spool_open(source);
    TRY(text_parse_in_parallel(file, reader.doubts.is_wide ? has_content : NULL, read_edge,
                               &reader));
    heed_types(&reader, source);
    TRY(spool_finish(reader.edges));
    return edge_doubts_settle(&reader.doubts, source->vertices);
}

const graph_format EDGE_LIST_FORMAT = {
    .takes = TAKES_COLUMNS | TAKES_HEADER | TAKES_DIRECTED | TAKES_NAMES,
    .read_edges = read_edge_list,
    .write = write_edge_list,
};
