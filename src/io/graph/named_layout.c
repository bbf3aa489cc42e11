/* The layout is found from a preview, in three steps:
 *
 *     1. Pass over titles, which are not as wide as most rows.
 *     2. Take the next row as the header if it names the ends, if it lacks a number that the row
 *        below has, or if --header or --columns says so.
 *     3. The row after that is the first edge. Unless --names is given, the vertices have names if
 *        one of its ends is not an integer. */
#include "io/graph/named_layout.h"

#include "comm/collective.h"
#include "io/graph/edge_columns.h"
#include "io/text/preview.h"

typedef struct layout_search {
    table_preview preview;
    const read_choices *choices;
    row_shape shapes[PREVIEW_ROWS];
    int titles; /* The header, or else the first edge, is the row after them. */
    int first;  /* The first edge's row; it may be past the last. */
    bool has_header;
    bool is_sure; /* Otherwise the rest of the file must confirm has_header. */
    table_layout layout;
    int64_t ends[2]; /* The columns of the source and the target. */
} layout_search;

static slice cell_at(const layout_search *search, int row, int64_t column)
{
    return cell_in_column(&search->preview.rows[row], search->preview.separator, column);
}

static bool is_number(slice text)
{
    return parse_real(text, &(double){0});
}

/* Returns whether a row has the words that are hardly ever vertices, unlike "u v" or "v1 v2". */
static bool is_plain_header(const layout_search *search, int row)
{
    const row_shape *shape = &search->shapes[row];
    for (int64_t column = 0; shape->names_ends && column < LESSER(shape->width, MOST_JUDGED_CELLS);
         column++)
        if (is_named(cell_at(search, row, column), " source src from von "))
            return true;
    return false;
}

static int count_titles(const layout_search *search)
{
    const row_shape *shapes = search->shapes;
    int count = search->preview.count;
    for (int row = 0; search->choices->header != HEADER_NO && row < count; row++) {
        if (is_plain_header(search, row) &&
            (row + 1 == count || fits_header(&shapes[row], &shapes[row + 1])))
            return row;
        if (shapes[row].starts_with_two_numbers)
            break;
    }
    int best = 0;
    int most_alike = 0;
    for (int row = 0; row < count; row++) {
        int alike = 0;
        for (int other = row; shapes[row].width - shapes[row].margin >= 2 && other < count; other++)
            alike += shapes[other].cells == shapes[row].cells;
        if (alike > most_alike || (alike == 1 && most_alike == 1 && shapes[best].numbers == 0)) {
            best = row;
            most_alike = alike;
        }
    }
    /* R leaves out the name of its row index. */
    bool is_short_header = best > 0 && shapes[best - 1].cells == shapes[best].cells - 1 &&
                           shapes[best - 1].width >= 2 &&
                           (search->choices->header == HEADER_YES || shapes[best - 1].names_ends);
    return best - is_short_header;
}

/* Returns whether `row` has only text, where the next has a number beyond its first two cells. */
static bool has_text_above_number(const layout_search *search, int row)
{
    if (row + 1 >= search->preview.count || search->shapes[row].numbers > 0)
        return false;
    const row_shape *below = &search->shapes[row + 1];
    for (int64_t column = below->margin + 2; column < LESSER(below->width, MOST_JUDGED_CELLS);
         column++)
        if (is_number(cell_at(search, row + 1, column)) &&
            !slice_is_empty(cell_at(search, row, column)))
            return true;
    return false;
}

/* Returns whether the row below the header lacks a number that the next has besides its ends. It is
 * then a row of units, or an edge with a faulty weight. */
static bool first_row_lacks_number(const layout_search *search)
{
    int row = search->first;
    if (!search->has_header || row + 1 >= search->preview.count)
        return false;
    for (int64_t column = 0; column < LESSER(search->shapes[row + 1].width, MOST_JUDGED_CELLS);
         column++)
        if (column != search->ends[0] && column != search->ends[1] &&
            is_number(cell_at(search, row + 1, column)) && !is_number(cell_at(search, row, column)))
            return true;
    return false;
}

static void judge_header(layout_search *search)
{
    const read_choices *choices = search->choices;
    int row = search->titles;
    const row_shape *shape = &search->shapes[row];
    slice columns = slice_of(choices->columns ? choices->columns : "1");
    bool names_columns = !is_number(slice_cut(&columns, ','));
    bool has_index = row + 1 < search->preview.count && shape->margin == 1 &&
                     search->shapes[row + 1].margin == 0;
    bool is_surely_header = names_columns || has_index || is_plain_header(search, row) ||
                            has_text_above_number(search, row);
    search->has_header = choices->header == HEADER_AUTO ? is_surely_header || shape->names_ends
                                                        : choices->header == HEADER_YES;
    search->is_sure = choices->header != HEADER_AUTO || is_surely_header ||
                      (shape->numbers > 0 && !shape->counts_up);
    search->first = row + search->has_header;
}

/* Returns the last comment above the first edge, without its mark, if it names the ends. */
static text_line header_in_comment(const layout_search *search)
{
    const table_preview *preview = &search->preview;
    const text_line *lines = preview->lines.items;
    for (int64_t i = preview->rows[search->first].number - 2; i >= 0; i--) {
        text_line comment = lines[i];
        if (slice_is_empty(slice_trim(comment.text)))
            continue;
        while (!slice_is_empty(comment.text) && slice_has(slice_of("#%/ "), *comment.text.start))
            comment.text.start++;
        row_shape shape = shape_of_row(&comment, preview->separator);
        if (shape.names_ends && shape.width == search->shapes[search->first].width)
            return comment;
        break;
    }
    return (text_line){0};
}

/* Returns the first line below the header that only looks like a comment, or NULL. */
static const text_line *row_with_comment_mark(const layout_search *search, int64_t after,
                                              int64_t before, int64_t width)
{
    const text_line *lines = search->preview.lines.items;
    for (int64_t i = after; i < LESSER(before - 1, search->preview.lines.count); i++)
        if (!has_named_content(lines[i].text) &&
            is_named_row(&lines[i], search->preview.separator, width))
            return &lines[i];
    return NULL;
}

/* Collective. Leaves the layout's width at 0 if there is no first edge. */
static hlg_status lay_out(layout_search *search)
{
    const table_preview *preview = &search->preview;
    const text_line *top = &preview->rows[search->titles];
    if (!search->has_header) {
        text_line comment = header_in_comment(search);
        TRY(preview_layout(preview, comment.number ? &comment : NULL, top, &search->layout));
        search->layout.names_are_comment = comment.number > 0;
        search->is_sure |= comment.number > 0;
        return HLG_OK;
    }
    const text_line *first = search->first < preview->count
                                 ? &preview->rows[search->first]
                                 : row_with_comment_mark(search, top->number, INT64_MAX,
                                                         search->shapes[search->titles].cells);
    return first ? preview_layout(preview, top, first, &search->layout) : HLG_OK;
}

/* An integer past 64 bits counts too, so that it stays an error. */
static bool is_integer(slice text)
{
    uint64_t wrapped;
    return parse_integer(text, &(int64_t){0}) ||
           scan_digits(text.start, text.end, &wrapped) == text.end;
}

/* A missing end is no sign of names. */
static bool has_integer_ends(const layout_search *search, const text_line *row)
{
    for (int end = 0; end < 2; end++) {
        slice text = cell_in_column(row, search->preview.separator, search->ends[end]);
        if (!is_integer(text))
            return false;
    }
    return true;
}

static int count_integer_rows(const layout_search *search)
{
    int count = 0;
    for (int row = search->first; row < search->preview.count; row++)
        count += has_integer_ends(search, &search->preview.rows[row]);
    return count;
}

/* Returns whether the rows of text are only titles and a header above a table of ids: they have no
 * number, and are followed by nothing but integers. Edges would share a name. */
static bool has_only_headings(const layout_search *search)
{
    int row = search->first;
    while (row < search->preview.count && search->shapes[row].numbers == 0)
        row++;
    if (search->has_header || row == search->preview.count ||
        count_integer_rows(search) < search->preview.count - row)
        return false;
    for (int i = 0; row - search->first > 1 && i < 4; i++)
        if (name_compare(cell_at(search, search->first, search->ends[i / 2]),
                         cell_at(search, search->first + 1, search->ends[i % 2])) == 0)
            return false;
    return true;
}

/* Returns whether the reader of numeric tables is to read the file, or to say what is wrong. */
static bool is_numeric(const layout_search *search)
{
    for (int row = 0; row < search->titles; row++)
        if (search->shapes[row].starts_with_two_numbers)
            return true;
    const table_layout *layout = &search->layout;
    row_shape first = shape_of_row(&layout->first_row, layout->separator);
    bool may_be_weight_table =
        !has_header(layout) && !search->choices->columns && first.numbers == first.width &&
        (first.width > 3 || (first.width == 3 && search->preview.count == 3));
    bool has_units = first.numbers == 0 && first_row_lacks_number(search);
    const text_line *judged =
        has_units ? &search->preview.rows[search->first + 1] : &layout->first_row;
    return may_be_weight_table || has_integer_ends(search, judged) || has_only_headings(search);
}

/* Fails where the rows above the first edge, or that row itself, can be read in two ways. */
static hlg_status refuse_doubts(const layout_search *search)
{
    const text_file *file = search->preview.file;
    const read_choices *choices = search->choices;
    const text_line *first = &search->layout.first_row;
    if (search->has_header)
        return HLG_OK;
    if (search->titles > 0)
        return text_fail(file, search->preview.rows[search->titles - 1].number,
                         "this line is not as wide as the rows below; if it is a title, make "
                         "it a comment with '# ', and if a header, pass --header yes");
    const row_shape *shape = &search->shapes[search->first];
    const text_line *marked = row_with_comment_mark(search, 0, first->number, shape->cells);
    if (marked && !search->layout.names_are_comment)
        return text_fail(file, marked->number,
                         "this may be a comment or an edge; put a blank after the comment mark, or "
                         "quotes round the name");
    bool has_more = shape->width - shape->margin > 2;
    if (!search->is_sure && has_more &&
        (shape->counts_up ? search->preview.separator != SEPARATOR_BLANKS
                          : !choices->columns && !choices->unweighted))
        return text_fail(file, first->number,
                         "this row may be a header or an edge; pass --header yes, or --header no "
                         "and if need be --columns");
    return HLG_OK;
}

static void keep_guess(const layout_search *search, header_guess *guess)
{
    text_file *file = search->preview.file;
    const text_line *row = &search->preview.rows[search->titles];
    const row_shape *shape = &search->shapes[search->titles];
    if (search->is_sure || (shape->counts_up && search->preview.separator == SEPARATOR_BLANKS))
        return;
    *guess = (header_guess){.line = row->number, .is_header = search->has_header};
    for (int end = 0; end < 2; end++) {
        tokenizer cells = cells_of(file, row, search->preview.separator);
        name_list_add(&file->memory, &guess->ends,
                      name_in_cell(file, token_in_column(&cells, search->ends[end])));
    }
}

static void warn_of_numbers(const layout_search *search)
{
    const text_line *first = &search->layout.first_row;
    char separator = search->preview.separator;
    if (2 * count_integer_rows(search) >= search->preview.count - search->first ||
        (is_number(cell_in_column(first, separator, search->ends[0])) &&
         is_number(cell_in_column(first, separator, search->ends[1]))))
        notify(search->preview.file->context, HLG_EVENT_WARNING,
               "%s:%" PRId64 ": taking all ids as names, since an end of this first edge is not an "
               "integer; mend it, or pass --names if that is meant",
               search->preview.file->path, first->number);
}

hlg_status find_named_layout(text_file *file, const read_choices *choices, table_layout *layout,
                             header_guess *guess)
{
    layout_search search = {.choices = choices};
    const table_preview *preview = &search.preview;
    *layout = (table_layout){0};
    TRY(preview_table(file, &search.preview));
    preview_find_separator(&search.preview, true);
    for (int row = 0; row < preview->count; row++)
        search.shapes[row] = shape_of_row(&preview->rows[row], preview->separator);
    search.titles = count_titles(&search);
    if (search.shapes[search.titles].width - search.shapes[search.titles].margin < 2)
        return HLG_OK;
    judge_header(&search);
    TRY(lay_out(&search));
    if (search.layout.width == 0)
        return HLG_OK;
    find_end_columns(&search.layout, choices->columns, search.ends);
    if (!choices->names && is_numeric(&search))
        return HLG_OK;

    TRY(refuse_doubts(&search));
    if (!choices->names)
        warn_of_numbers(&search);
    keep_guess(&search, guess);
    *layout = search.layout;
    if (first_row_lacks_number(&search)) /* The next row shows better which column is the weight. */
        layout->first_row = preview->rows[search.first + 1];
    return preview_skip(preview, search.titles,
                        search.has_header ? preview->rows[search.first - 1].number
                                          : layout->first_row.number - 1);
}

void header_guess_check(header_guess *guess, int64_t line, slice name)
{
    name_array ends = names_of(&guess->ends);
    if (ends.count == 0 || line == guess->line || guess->recurrences > 0)
        return;
    guess->other_rows++;
    guess->recurrences +=
        name_compare(name, name_at(ends, 0)) == 0 || name_compare(name, name_at(ends, 1)) == 0;
}

hlg_status header_guess_settle(const header_guess *guess, const text_file *file)
{
    int64_t totals[] = {guess->other_rows, guess->recurrences};
    sums_over_ranks(file->context, totals, COUNT_OF(totals));
    if (totals[0] == 0 || guess->is_header == (totals[1] == 0))
        return HLG_OK;
    name_array ends = names_of(&guess->ends);
    return text_fail(file, guess->line,
                     "'%.*s' and '%.*s' may be a header or an edge, since %s; pass --header yes or "
                     "--header no",
                     QUOTED_NAME(name_at(ends, 0)), QUOTED_NAME(name_at(ends, 1)),
                     guess->is_header ? "a vertex has such a name" : "no other row has either");
}
