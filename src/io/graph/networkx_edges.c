/* What NetworkX's write_edgelist() writes by default: "U V {'weight': 1.5, ...}". As in NetworkX,
 * an edge without a weight has weight 1. */
#include "io/graph/networkx_edges.h"

#include "graph/name_spool.h"
#include "io/text/preview.h"

typedef struct networkx_edges {
    text_file *file;
    spool *edges; /* Only one of the two spools is set. */
    name_spool *names;
    slice key; /* The dictionary's key for the weight; empty if no weight is wanted. */
    /* The user chose the key, so every edge must have it. Otherwise an edge without the key is
     * refused only if it has another number, which the user may have meant as the weight. */
    bool key_is_given;
} networkx_edges;

/* Removes and returns what precedes the first `mark` outside quotes and brackets. */
static slice cut_python(slice *text, char mark)
{
    slice head = *text;
    char quote = 0;
    for (int depth = 0; text->start < text->end; text->start++) {
        char next = *text->start;
        if (quote && next == '\\' && text->start + 1 < text->end)
            text->start++;
        else if (quote || next == '\'' || next == '"')
            quote = (char)(next == quote ? 0 : quote ? quote : next);
        else if (next == mark && depth == 0)
            break;
        else
            depth += (next == '(' || next == '[' || next == '{') -
                     (next == ')' || next == ']' || next == '}');
    }
    head.end = text->start;
    text->start += !slice_is_empty(*text);
    return slice_trim(head);
}

/* NumPy prints its numbers as "np.float64(1.5)". */
static slice bare_number(slice value)
{
    if (slice_length(value) > 3 && memcmp(value.start, "np.", 3) == 0 && slice_strip(&value, ")"))
        slice_cut(&value, '(');
    return value;
}

static bool read_weight(const networkx_edges *reader, const tokenizer *row, slice items,
                        double *weight)
{
    slice other = slice_of("");
    while (!slice_is_empty(reader->key) && !slice_is_empty(items)) {
        slice value = cut_python(&items, ',');
        slice key = cut_python(&value, ':');
        value = bare_number(slice_trim(value));
        if (slice_length(key) == slice_length(reader->key) + 2 &&
            memcmp(key.start + 1, reader->key.start, slice_length(reader->key)) == 0)
            return token_weight(row, value, weight);
        other = parse_real(value, &(double){0}) ? key : other;
    }
    if (reader->key_is_given)
        text_fail(reader->file, row->line, "the edge has no '%.*s'", QUOTED(reader->key));
    else if (!slice_is_empty(other))
        text_fail(
            reader->file, row->line,
            "the edge has no 'weight', but it has %.*s; pass --columns 1,2,NAME or --unweighted",
            QUOTED(other));
    return !failed(reader->file->context);
}

/* Takes the row's next end: an id, or the number of a name. */
static bool take_end(const networkx_edges *reader, tokenizer *row, const char *what, int64_t *end)
{
    slice token = token_in_column(row, 0);
    if (!reader->names)
        return token_id(row, token, what, end);
    slice name;
    if (!take_name(reader->file, row->line, token, what, &name))
        return false;
    *end = name_spool_vertex(reader->names, name);
    return true;
}

static void read_edge(void *user, const text_line *line)
{
    const networkx_edges *reader = user;
    tokenizer row = reader->names ? cells_of(reader->file, line, SEPARATOR_BLANKS)
                                  : tokenizer_of(reader->file, line, SEPARATOR_ANY);
    int64_t from;
    int64_t to;
    double weight = 1;
    if (!has_content(line->text) || !take_end(reader, &row, "source id", &from) ||
        !take_end(reader, &row, "target id", &to))
        return;
    slice items = slice_trim(row.rest);
    row.rest = slice_of("");
    if (has_content(slice_cut(&items, '{')) || !slice_strip(&items, "}"))
        text_fail(reader->file, line->number, "expected 'U V {...}', as on the first line");
    else if (!read_weight(reader, &row, items, &weight))
        return;
    else if (reader->names)
        name_spool_edge(reader->names, from, to, weight);
    else
        spool_edge(reader->edges, from, to, weight);
}

static bool starts_with_names(const table_preview *preview)
{
    for (int end = 0; preview->count > 0 && end < 2; end++)
        if (!parse_integer(cell_in_column(&preview->rows[0], SEPARATOR_ANY, end), &(int64_t){0}))
            return true;
    return false;
}

hlg_status read_networkx_edges(text_file *file, const read_choices *choices, edge_source *source)
{
    slice key = slice_of(choices->columns ? choices->columns : "1,2,weight");
    slice from = slice_cut(&key, ',');
    if (!slice_is(from, "1") || !slice_is(slice_cut(&key, ','), "2"))
        return text_fail(file, 1, "for NetworkX's edge list, give --columns 1,2 or 1,2,NAME");
    key = choices->unweighted ? slice_of("") : key;
    networkx_edges reader = {
        .file = file, .key = key, .key_is_given = choices->columns && !slice_is_empty(key)};
    table_preview preview;
    TRY(preview_table(file, &preview));
    if (choices->names || starts_with_names(&preview)) {
        file->after_round = name_spool_flush;
        file->round_user = reader.names = name_spool_open(source);
    } else {
        reader.edges = spool_open(source);
    }
    TRY(text_parse_in_parallel(file, NULL, read_edge, &reader));
    return reader.names ? name_spool_finish(reader.names) : spool_finish(reader.edges);
}
