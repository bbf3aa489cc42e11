#include "io/graph/named_side_files.h"

#include "comm/collective.h"
#include "core/utf8.h"
#include "io/graph/name_queries.h"
#include "io/text/preview.h"

/* What a column of vertices or groups is called. Words such as "x" or "end" are left out, since
 * alone on a line they are likelier a mistyped name. */
static const char HEADINGS[] = " vertex vertices node nodes id ids name names label source sources "
                               "target targets goal goals origin start destination group team ";

typedef struct line_census {
    int64_t cells, vertices, numbers;
    int64_t headings; /* The cells that are named like a column. */
} line_census;

/* Collective. */
static hlg_status take_census(text_file *file, const name_dictionary *names, const text_line *line,
                              char separator, line_census *census)
{
    pool scratch = pool_open(file->context);
    name_list asked = {0};
    int64_t ids[MOST_JUDGED_CELLS];
    tokenizer row = cells_of(file, line, separator);
    bool is_alone = shape_of_row(line, separator).width == 1;
    *census = (line_census){0};
    for (slice cell; census->cells < MOST_JUDGED_CELLS && next_token(&row, &cell);) {
        slice text = cell_text(cell);
        if (slice_is_empty(text))
            continue;
        name_list_add(&scratch, &asked, name_in_cell(file, cell));
        census->cells++;
        census->numbers += parse_real(text, &(double){0});
        census->headings += is_named(text, HEADINGS) || (!is_alone && is_known_name(text));
    }
    hlg_status status = dictionary_find(names, names_of(&asked), ids);
    for (int64_t i = 0; status == HLG_OK && i < census->cells; i++)
        census->vertices += ids[i] != NO_SUCH_NAME;
    pool_close(&scratch);
    return status;
}

static bool is_header(const table_preview *preview, int row, const line_census *census,
                      bool has_numbers)
{
    row_shape shape = shape_of_row(&preview->rows[row], preview->separator);
    row_shape below = row + 1 < preview->count
                          ? shape_of_row(&preview->rows[row + 1], preview->separator)
                          : (row_shape){0};
    if (shape.margin == 1 && below.margin == 0 && below.numbers > 0 && below.cells == shape.cells)
        return true; /* This is the empty name of pandas' row index. */
    if (census->numbers > 0)
        return false;
    if (census->vertices == 0 && below.numbers > 0 && shape.width == below.width &&
        (has_numbers || census->headings > 0))
        return true;
    return census->headings > census->vertices && census->headings >= LESSER(census->cells, 2);
}

/* Collective. In a table of one column, what seemed a separator may be part of the names. */
static hlg_status heed_whole_lines(table_preview *preview, const name_dictionary *names)
{
    bool splits = false;
    for (int row = 0; row < preview->count; row++) {
        if (shape_of_row(&preview->rows[row], preview->separator).cells < 2)
            continue;
        line_census census;
        TRY(take_census(preview->file, names, &preview->rows[row], SEPARATOR_NONE, &census));
        splits = census.vertices == 0;
        if (!splits)
            break;
    }
    if (!splits)
        preview->separator = SEPARATOR_NONE;
    return HLG_OK;
}

/* Sets the layout of a table in which every row starts like a comment, as hashtags do. */
static hlg_status lay_out_marked_rows(table_preview *preview, int columns, table_layout *layout)
{
    const text_line *lines = preview->lines.items;
    preview->separator = columns == 1 ? SEPARATOR_NONE : ',';
    for (int64_t i = 0; i < preview->lines.count; i++)
        if (is_named_row(&lines[i], preview->separator, columns))
            return preview_layout(preview, NULL, &lines[i], layout);
    return HLG_OK;
}

hlg_status find_named_side_layout(text_file *file, const name_dictionary *names, int columns,
                                  bool has_numbers, table_layout *layout)
{
    table_preview preview;
    *layout = (table_layout){.separator = SEPARATOR_NONE};
    TRY(preview_table(file, &preview));
    if (preview.count == 0)
        return lay_out_marked_rows(&preview, columns, layout);
    preview_find_separator(&preview, false);
    if (columns == 1)
        TRY(heed_whole_lines(&preview, names));
    /* Lines without a vertex are titles if a header follows. Otherwise they are faulty rows. */
    for (int row = 0; row < preview.count; row++) {
        const text_line *line = &preview.rows[row];
        line_census census;
        TRY(take_census(file, names, line, preview.separator, &census));
        if (is_header(&preview, row, &census, has_numbers)) {
            TRY(preview_layout(&preview, line, row + 1 < preview.count ? line + 1 : NULL, layout));
            return preview_skip(&preview, row, line->number);
        }
        if (census.vertices == 0)
            continue;
        if (row == 0 && census.headings == census.cells)
            notify(file->context, HLG_EVENT_WARNING,
                   "%s:%" PRId64 ": taking this line as a row, not as a header, since vertices "
                   "have these names",
                   file->path, line->number);
        break;
    }
    return preview_layout(&preview, NULL, &preview.rows[0], layout);
}

/* Returns the column that has the names, or NO_COLUMN if every cell is one. */
static int64_t find_name_column(const text_file *file, const table_layout *layout)
{
    if (!has_header(layout) || layout->width - layout->margin < 2)
        return NO_COLUMN;
    static const char *const CHOICES[] = {VERTEX_NAMES, " name ", " id ", " label "};
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
        if (column_named(layout, CHOICES[i]) != NO_COLUMN) {
            int64_t column = column_named(layout, CHOICES[i]);
            notify(file->context, HLG_EVENT_NOTE, "%s: taking the names from column %" PRId64,
                   file->path, column + 1);
            return column;
        }
    if (layout->width == 2 && is_named(layout->names[0], INDEX_NAMES))
        return 1;
    text_fail(file, layout->header_line,
              "cannot tell which column has the names; name it 'vertex', or make this line a "
              "comment with '# ' if every cell is a vertex");
    return NO_COLUMN;
}

static void add_split_reading(name_queries *queries, const text_line *line, char separator)
{
    tokenizer row = cells_of(queries->file, line, separator);
    queries_add_reading(queries);
    for (slice cell; next_token(&row, &cell);)
        if (!slice_is_empty(cell))
            queries_add_name(queries, name_in_cell(queries->file, cell));
}

static void add_listed_line(name_queries *queries, const text_line *line)
{
    slice whole = slice_trim(line->text);
    if (!is_utf8(queries->file->context, whole))
        text_fail(queries->file, line->number, "a name is not valid UTF-8; save the text as UTF-8");
    queries_add_line(queries, line->number);
    queries_add_name(queries, name_in_cell(queries->file, whole));
    char separator = separator_of_lists(line, 1);
    if (separator != SEPARATOR_BLANKS)
        add_split_reading(queries, line, separator);
    if (slice_has(whole, ' '))
        add_split_reading(queries, line, SEPARATOR_BLANKS);
}

static hlg_status read_list(name_queries *queries, pool *owner, list *ids)
{
    text_file *file = queries->file;
    table_layout layout;
    TRY(find_named_side_layout(file, queries->dictionary, 1, false, &layout));
    int64_t column = find_name_column(file, &layout);
    for (text_line line; text_next_line(file, &line);) {
        tokenizer row = cells_of(file, &line, layout.separator);
        slice name;
        if (column == NO_COLUMN) {
            if (is_named_row(&line, SEPARATOR_NONE, 1))
                add_listed_line(queries, &line);
        } else if (is_named_row(&line, layout.separator, layout.width) &&
                   take_name(file, line.number, token_in_column(&row, column), "name", &name)) {
            queries_add_line(queries, line.number);
            queries_add_name(queries, name);
        }
    }
    TRY(agree(file->context));
    return queries_answer(queries, owner, ids);
}

hlg_status read_listed_names(pool *owner, const name_dictionary *names, const char *path, list *ids)
{
    text_file file;
    if (text_open(owner->context, path, &file) == HLG_OK) {
        file.has_long_rows = true;
        read_list(&(name_queries){.file = &file, .dictionary = names}, owner, ids);
    }
    text_close(&file);
    return owner->context->status;
}
