#include "io/graph/records.h"

#include <sys/stat.h>

#include "comm/collective.h"
#include "core/number.h"
#include "io/graph/name_queries.h"
#include "io/graph/named_side_files.h"
#include "io/text/preview.h"

const record_form EDGE_UPDATE_FORM = {"BATCH U V WEIGHT",
                                      4,
                                      {
                                          {"batch", TICK_NAMES, RECORD_INTEGER},
                                          {"source id", SOURCE_NAMES, RECORD_VERTEX},
                                          {"target id", TARGET_NAMES, RECORD_VERTEX},
                                          {"weight", WEIGHT_NAMES, RECORD_COST},
                                      }};

static const char GROUP_NAMES[] = " group groupname team gruppe ";

/* A table that is being read. */
typedef struct record_table {
    text_file file;
    table_layout layout;
    name_queries queries; /* Its dictionary is NULL if the vertices have ids. */
    const record_form *form;
    record_groups *groups; /* NULL if the table may not have any. */
    /* The table's column for each of the form's, and then for the group. */
    int64_t columns[MOST_RECORD_COLUMNS + 1];
} record_table;

/* Finds the table's column for each column of the form: by name if the header names them all, and
 * otherwise by order, after any row index. Order is accepted only if no name contradicts it and no
 * column is left over. */
static hlg_status choose_columns(record_table *table)
{
    const table_layout *layout = &table->layout;
    const record_form *form = table->form;
    int64_t *columns = table->columns;
    int64_t *group = &columns[form->count];
    bool headed = has_header(layout);
    bool all_named = true;
    for (int c = 0; c < form->count; c++) {
        columns[c] = column_named(layout, form->columns[c].names);
        all_named &= columns[c] != NO_COLUMN;
    }
    *group = table->groups ? column_named(layout, GROUP_NAMES) : NO_COLUMN;
    if (table->groups)
        table->groups->has_name = *group != NO_COLUMN;
    int count = form->count + (*group != NO_COLUMN);
    if (all_named && layout->width - layout->margin > count)
        notify(table->file.context, HLG_EVENT_WARNING, "%s: ignoring the columns other than %s",
               table->file.path, form->line);
    if (all_named)
        return HLG_OK;

    int64_t first = layout->margin;
    first += headed && layout->width > first + count && is_named(layout->names[first], INDEX_NAMES);
    if (table->groups && !headed && layout->width == first + form->count + 1)
        count = form->count + 1;
    bool fits = layout->width == first + count;
    for (int c = 0; c < count; c++) {
        fits &= columns[c] == NO_COLUMN || columns[c] == first + c;
        columns[c] = first + c;
    }
    if (fits)
        return HLG_OK;
    return text_fail(
        &table->file, headed ? layout->header_line : layout->first_row.number,
        "expected the column(s) %s; with others, or in another order, a header must name them so",
        form->line);
}

/* Returns the number of the group in a token, in which CSV has doubled any quotes. */
static int64_t read_group(record_table *table, slice token)
{
    return slice_is_empty(token)
               ? 0
               : label_number(table->groups->labels, undouble_quotes(&table->file, token));
}

static void read_cell(record_table *table, const tokenizer *row, slice cell,
                      const record_column *column, int64_t *word)
{
    slice text = row->keeps_quotes ? cell_text(cell) : cell;
    double cost = 0;
    if (column->kind == RECORD_INTEGER) {
        token_integer(row, text, column->what, word);
    } else if (column->kind == RECORD_COST) {
        token_cost(row, text, column->what, &cost);
        *word = bits_of(cost);
    } else if (!table->queries.dictionary) {
        token_id(row, text, column->what, word);
    } else if (take_name(&table->file, row->line, cell, column->what, &text)) {
        queries_add_name(&table->queries, text);
    }
}

/* Collective. Gives the records the ids of their names. */
static hlg_status look_up_names(record_table *table, const list *records)
{
    list found = {0};
    TRY(queries_answer(&table->queries, &table->file.memory, &found));
    const int64_t *next = found.items;
    for (int64_t i = 0; i < records->count; i++)
        for (int c = 0; c < table->form->count; c++)
            if (table->form->columns[c].kind == RECORD_VERTEX)
                ((record *)records->items)[i].words[c] = *next++;
    return HLG_OK;
}

static void read_record(record_table *table, const text_line *line, record *read)
{
    const record_form *form = table->form;
    tokenizer row = tokenizer_of(&table->file, line, table->layout.separator);
    row.keeps_quotes = table->queries.dictionary;
    slice found[MOST_RECORD_COLUMNS + 1] = {{0}};
    slice token;
    tokenizer margin = row;
    skip_margin(&table->layout, &margin);
    for (int64_t column = 0; column < table->layout.width && next_token(&row, &token); column++)
        for (int c = 0; c <= form->count; c++)
            found[c] = table->columns[c] == column ? token : found[c];
    *read = (record){.line = row.line};
    if (table->queries.dictionary)
        queries_add_line(&table->queries, row.line);
    for (int c = 0; c < form->count; c++)
        read_cell(table, &row, found[c], &form->columns[c], &read->words[c]);
    if (table->groups)
        read->words[form->count] = read_group(
            table, row.keeps_quotes ? cell_text(found[form->count]) : found[form->count]);
    expect_end(&row, form->line);
}

/* Collective. A preview that has shown no row may have ended before the file does. */
static hlg_status refuse_late_rows(text_file *file)
{
    for (text_line line; text_next_line(file, &line);)
        if (has_named_content(line.text))
            text_fail(file, line.number, "too many comments precede this first row; remove some");
    return file->context->status;
}

static hlg_status read_rows(record_table *table, pool *owner, list *records)
{
    text_file *file = &table->file;
    const record_form *form = table->form;
    const name_dictionary *names = table->queries.dictionary;
    bool has_numbers = false;
    for (int c = 0; c < form->count; c++)
        has_numbers |= form->columns[c].kind != RECORD_VERTEX;
    TRY(names ? find_named_side_layout(file, names, form->count, has_numbers, &table->layout)
              : table_find_layout(file, (table_rules){.least_numbers = LESSER(form->count, 2)},
                                  &table->layout));
    if (table->layout.width == 0)
        return names ? refuse_late_rows(file) : HLG_OK;
    TRY(choose_columns(table));
    bool reads_first_column = false;
    for (int c = 0; c < form->count; c++)
        reads_first_column |= table->columns[c] == 0;
    text_line line;
    while (text_next_line(file, &line)) {
        bool is_row = names ? is_named_row(&line, table->layout.separator, table->layout.width)
                            : is_table_row(&table->layout, &line, reads_first_column);
        record *read = is_row ? EXTEND(owner, records, record, 1) : NULL;
        if (read)
            read_record(table, &line, read);
    }
    TRY(agree(file->context));
    return names ? look_up_names(table, records) : HLG_OK;
}

hlg_status read_grouped_records(pool *owner, const name_dictionary *names, const char *path,
                                const record_form *form, record_groups *groups, list *records)
{
    record_table table = {.form = form, .groups = groups};
    table.queries = (name_queries){.file = &table.file, .dictionary = names};
    phase outer = enter_phase(owner->context, PHASE_READ);
    if (text_open(owner->context, path, &table.file) == HLG_OK)
        read_rows(&table, owner, records);
    text_close(&table.file);
    enter_phase(owner->context, outer);
    return owner->context->status;
}

hlg_status read_records(pool *owner, const name_dictionary *names, const char *path,
                        const record_form *form, list *records)
{
    TRY(read_grouped_records(owner, names, path, form, NULL, records));
    if (records->count == 0)
        notify(owner->context, HLG_EVENT_WARNING, "%s: holds no rows of %s", path, form->line);
    return HLG_OK;
}

static bool has_two_coordinates(const table_layout *layout)
{
    if (column_named(layout, X_NAMES) != NO_COLUMN && column_named(layout, Y_NAMES) != NO_COLUMN)
        return true;
    if (column_named(layout, POSITION_NAMES) != NO_COLUMN)
        return false;
    tokenizer row = tokenizer_of(NULL, &layout->first_row, layout->separator);
    int64_t group = column_named(layout, GROUP_NAMES);
    int64_t numbers = 0;
    slice token;
    for (int64_t column = 0; next_token(&row, &token); column++)
        numbers += column != group && parse_real(token, &(double){0});
    return numbers >= 2;
}

/* Collective. Returns whether none of the first rows has the two numbers of a position. */
static bool lacks_coordinates(text_file *file)
{
    table_preview preview;
    if (preview_table(file, &preview) != HLG_OK)
        return true;
    preview_find_separator(&preview, false);
    for (int row = 0; row < preview.count; row++)
        if (shape_of_row(&preview.rows[row], preview.separator).numbers >= 2 ||
            shape_of_row(&preview.rows[row], SEPARATOR_ANY).starts_with_two_numbers)
            return false;
    return true;
}

hlg_status table_lists_cells(hlg_context *context, const char *path, bool *cells)
{
    struct stat about;
    *cells = false;
    if (max_over_ranks(context,
                       context->rank == 0 && stat(path, &about) == 0 && !S_ISREG(about.st_mode)))
        return HLG_OK;
    text_file file;
    table_layout layout;
    phase outer = enter_phase(context, PHASE_READ);
    if (text_open(context, path, &file) == HLG_OK && !lacks_coordinates(&file) &&
        table_find_layout(&file, (table_rules){.least_numbers = 1}, &layout) == HLG_OK)
        *cells = layout.width > 0 && has_two_coordinates(&layout);
    text_close(&file);
    enter_phase(context, outer);
    return context->status;
}

hlg_status read_vertex_weight_table(weight_listing *listing, const name_dictionary *names)
{
    static const record_form FORM = {
        "VERTEX WEIGHT",
        2,
        {
            {"vertex id", VERTEX_NAMES "id v ", RECORD_VERTEX},
            {"weight", WEIGHT_NAMES "vertexweight nodeweight ", RECORD_INTEGER},
        }};
    hlg_context *context = listing->memory.context;
    list records = {0};
    listing->is_named = names;
    TRY(read_records(&listing->memory, names, listing->origin, &FORM, &records));
    const record *items = records.items;
    for (int64_t i = context->rank; i < records.count; i += context->ranks)
        listing_add(listing, items[i].line, items[i].words[0], items[i].words[1]);
    pool_drop(&listing->memory, items);
    return agree(context);
}

hlg_status locate_recorded_vertices(hlg_graph *graph, const char *path, const list *records,
                                    int column)
{
    hlg_context *context = graph->context;
    pool scratch = pool_open(context);
    record *items = records->items;
    int64_t *found = TAKE(&scratch, int64_t, records->count);
    for (int64_t i = 0; found && i < records->count; i++)
        found[i] = items[i].words[column];
    graph_locate(graph, found, records->count, found);
    for (int64_t i = 0; found && i < records->count && !failed(context); i++) {
        if (found[i] == NO_GLOBAL_INDEX)
            fail(context, HLG_BAD_INPUT, "%s:%" PRId64 ": %" PRId64 " is not a vertex of the graph",
                 path, items[i].line, items[i].words[column]);
        items[i].words[column] = found[i];
    }
    pool_close(&scratch);
    return context->status;
}

hlg_status locate_recorded_cells(const terrain *land, const char *path, const list *records,
                                 int column)
{
    for (int64_t i = 0; i < records->count; i++) {
        record *read = (record *)records->items + i;
        int64_t *at = read->words + column;
        if (!terrain_covers(land, at[0], at[1]))
            return fail(land->memory.context, HLG_BAD_INPUT,
                        "%s:%" PRId64 ": %" PRId64 ",%" PRId64
                        " is outside the map, which is %" PRId64 " wide and %" PRId64 " high",
                        path, read->line, at[0], at[1], land->width, land->height);
        at[0] += at[1] * land->width;
    }
    return HLG_OK;
}

int64_t end_of_batch(const list *records, int64_t first)
{
    const record *items = records->items;
    int64_t end = first;
    while (end < records->count && items[end].words[0] == items[first].words[0])
        end++;
    return end;
}
