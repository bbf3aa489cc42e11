#include "io/graph/number_lists.h"

#include <limits.h>
#include <stdio.h>

#include "comm/collective.h"
#include "io/text/table.h"

typedef struct list_reader {
    pool *owner;
    list *numbers;
    list *lines;     /* Only when reading ids. */
    int64_t modulus; /* The circulant graph's n when reading its differences; 0 when reading ids. */
    void (*take)(const struct list_reader *reader, const tokenizer *row, slice token);
} list_reader;

/* Collective. Ids may come as one column of a table. Returns that column, or NO_COLUMN if every
 * number in the file is an id. */
static int64_t find_id_column(text_file *file, table_layout *layout)
{
    if (table_find_layout(file, (table_rules){.least_numbers = 1}, layout) != HLG_OK ||
        !has_header(layout) || layout->width - layout->margin < 2)
        return NO_COLUMN;
    int64_t column = column_named(layout, VERTEX_NAMES);
    column = column == NO_COLUMN ? column_named(layout, " id ") : column;
    column = column == NO_COLUMN ? column_of_values(layout) : column;
    if (column == NO_COLUMN) {
        text_fail(file, layout->header_line,
                  "cannot tell which column has the ids; name it 'vertex', or make this line a "
                  "comment with # if every number is an id");
        return NO_COLUMN;
    }
    notify(file->context, HLG_EVENT_NOTE, "%s: taking the ids from column %" PRId64, file->path,
           column + 1);
    return column;
}

static hlg_status read_list(const char *path, const list_reader *reader)
{
    text_file file;
    text_line line;
    table_layout layout = {0};
    int64_t column = NO_COLUMN;
    text_open(reader->owner->context, path, &file);
    file.has_long_rows = true;
    if (reader->modulus == 0)
        column = find_id_column(&file, &layout);
    else
        skip_headings(&file);
    /* A rank that fails on a line makes its next text_next_line() collective, and the other ranks
     * learn of the failure there. */
    while (text_next_line(&file, &line)) {
        tokenizer row = tokenizer_of(&file, &line,
                                     column == NO_COLUMN ? (char)SEPARATOR_ANY : layout.separator);
        if (column != NO_COLUMN && is_table_row(&layout, &line, column == 0))
            reader->take(reader, &row, token_in_column(&row, column));
        for (slice token; column == NO_COLUMN && next_token(&row, &token);)
            if (!slice_is_empty(token))
                reader->take(reader, &row, token);
    }
    text_close(&file);
    return agree(reader->owner->context);
}

static void take_id(const list_reader *reader, const tokenizer *row, slice token)
{
    list_append(reader->owner, reader->lines, &row->line, 1, sizeof row->line);
    int64_t *id = EXTEND(reader->owner, reader->numbers, int64_t, 1);
    if (id)
        token_id(row, token, "vertex id", id);
}

hlg_status read_listed_ids(pool *owner, const char *path, list *ids, list *lines)
{
    return read_list(path, &(list_reader){owner, ids, lines, 0, take_id});
}

/* Adds the differences of a text such as "1-9+20" to `steps`. Returns the first range that is not
 * valid, or an empty slice if all are. */
static slice add_steps(pool *owner, list *steps, slice ranges, int64_t modulus)
{
    while (!slice_is_empty(ranges)) {
        slice range = slice_cut(&ranges, '+');
        if (!slice_is_empty(range) && !add_step_range(owner, steps, range, modulus))
            return range;
    }
    return ranges;
}

static void take_steps(const list_reader *reader, const tokenizer *row, slice token)
{
    slice bad = add_steps(reader->owner, reader->numbers, token, reader->modulus);
    if (!slice_is_empty(bad))
        text_fail(row->file, row->line, "'%.*s' is not a difference, or a range of them, below n",
                  QUOTED(bad));
}

bool is_circulant(const char *input)
{
    slice name = spec_read(NULL, input).name;
    return *name.end == ':' && (slice_is(name, "circulant") || slice_is(name, "paley"));
}

hlg_status read_circulant(const generator_spec *given, pool *owner, circulant *graph)
{
    static const char *const KEYS[] = {"n", "diffs", "diffs-file", "seed", "weights", NULL};
    if (slice_is(given->name, "paley")) {
        *graph = paley_graph(given, owner);
        return agree(given->context);
    }
    spec_check(given, KEYS, false, "circulant:n=61,diffs=1-9+20");
    int64_t modulus = spec_integer(given, "n", 1, LARGEST_MODULUS, 0);
    list steps = {0};
    slice ranges = slice_of("");
    slice path;
    bool from_file = spec_value(given, "diffs-file", &path);
    if (!spec_value(given, "diffs", &ranges) && !from_file)
        spec_fail(given, "list the differences, like diffs=1-9+20 or diffs-file=PATH");
    slice bad = add_steps(owner, &steps, ranges, modulus);
    if (!slice_is_empty(bad))
        spec_fail(given, "'%.*s' is not a difference, or a range of them, below n", QUOTED(bad));
    TRY(agree(given->context));
    if (from_file) {
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%.*s", (int)slice_length(path), path.start);
        TRY(read_list(name, &(list_reader){owner, &steps, NULL, modulus, take_steps}));
    }
    *graph = circulant_of_steps(owner, &steps, modulus);
    return agree(given->context);
}
