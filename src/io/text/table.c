/* The layout of a table is guessed from its first lines:
 *
 *     1. Split each line with whichever separator yields the most numbers.
 *     2. Take as the first row the first line that has enough numbers and is not a numeric header.
 *     3. Take the line of text above that row as the header if their widths fit, else as a title.
 *     4. With no such line, take the names from the last comment if it is as wide as the row.
 *
 * The special cases are the habits of pandas, R and spreadsheets. Where two readings are plausible,
 * the file is refused or the user is warned. */
#include "io/text/table.h"

#include "comm/collective.h"
#include "core/number.h"

/* More lines of text than this are not a title, but data that is not numeric. */
enum { MOST_TITLE_LINES = 20 };

/* What a line looks like when it is split by one separator. `width` and `margin` are as in
 * table_layout. */
typedef struct line_shape {
    char separator;
    int64_t width, margin, numbers, known_names;
    bool starts_with_number;
    bool counts_up; /* The numbers are 0, 1, 2, ... */
} line_shape;

/* A line above the first row, copied because the piece that held it may be gone. */
typedef struct kept_line {
    list bytes;
    text_line line;
} kept_line;

static line_shape shape_of(const text_line *line, char separator)
{
    line_shape shape = {.separator = separator, .counts_up = true};
    tokenizer row = tokenizer_of(NULL, line, separator);
    slice token;
    for (int64_t column = 0; next_token(&row, &token); column++) {
        double value;
        if (slice_is_empty(token)) {
            shape.margin += shape.width == 0;
            continue;
        }
        bool numeric = parse_real(token, &value);
        shape.starts_with_number |= numeric && shape.width == 0;
        shape.counts_up &= numeric && value == (double)shape.numbers;
        shape.numbers += numeric;
        shape.known_names += !numeric && is_known_name(token);
        shape.width = column + 1;
    }
    return shape;
}

/* Chooses the separator that yields the most numbers, since a comma may also be a decimal mark:
 * "1 2 1,5" and "1;2;1,5" have three numbers each. A tie goes to the earlier separator. */
static line_shape best_shape(const text_line *line, bool commas_separate)
{
    static const char SEPARATORS[] = {';', '|', ',', SEPARATOR_BLANKS};
    line_shape best = {.numbers = -1};
    for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++) {
        if ((SEPARATORS[i] != SEPARATOR_BLANKS && !slice_has(line->text, SEPARATORS[i])) ||
            (SEPARATORS[i] == ',' && !commas_separate))
            continue;
        line_shape shape = shape_of(line, SEPARATORS[i]);
        if (shape.numbers > best.numbers)
            best = shape;
    }
    return best;
}

static void keep_line(text_file *file, kept_line *kept, const text_line *line)
{
    size_t length = slice_length(line->text);
    kept->bytes.count = 0;
    char *copy = EXTEND(&file->memory, &kept->bytes, char, (int64_t)length);
    if (agree(file->context) != HLG_OK)
        return;
    memcpy(copy, line->text.start, length);
    kept->line = (text_line){.text = {copy, copy + length}, .number = line->number};
}

/* Returns whether the line is like ",0,1,2", the header that pandas writes for unnamed columns. */
static bool is_pandas_default_header(const line_shape *shape)
{
    return shape->margin == 1 && shape->counts_up && shape->numbers > 0;
}

static bool is_as_wide(const text_line *above, const line_shape *row)
{
    return above->number > 0 && shape_of(above, row->separator).width == row->width;
}

static bool is_row(const line_shape *shape, int least_numbers, const text_line *above)
{
    return shape->numbers >= GREATER(least_numbers, 1) &&
           (shape->starts_with_number || is_as_wide(above, shape));
}

/* Returns whether a line that starts like a comment, such as "#7 bus,1,2", is in fact a row of a
 * table with this separator and width. If the first column holds numbers, a comment mark before a
 * number is a row that has been commented out. */
static bool is_row_despite_comment_mark(const text_line *line, char separator, int64_t width,
                                        bool first_column_is_numeric)
{
    tokenizer row = tokenizer_of(NULL, line, separator);
    slice first;
    if (separator == SEPARATOR_BLANKS || !next_token(&row, &first) || slice_length(first) < 2 ||
        is_blank(first.start[1]))
        return false;
    first.start++;
    line_shape shape = shape_of(line, separator);
    int64_t tokens = 1;
    for (slice token; next_token(&row, &token);)
        tokens++;
    return shape.numbers > 0 && shape.width <= width && tokens >= width &&
           !(first_column_is_numeric && parse_real(first, &(double){0}));
}

bool is_table_row(const table_layout *layout, const text_line *line, bool first_column_is_read)
{
    return has_content(line->text) ||
           (!first_column_is_read && has_header(layout) &&
            is_row_despite_comment_mark(line, layout->separator, layout->width,
                                        layout->starts_with_number));
}

/* Like is_row_despite_comment_mark(), for the line right under a header, when the layout is not yet
 * known. The header's first name must not be that of a column which is read. */
static bool is_first_row_despite_comment_mark(const text_line *line, const text_line *above)
{
    char separator = best_shape(line, true).separator;
    if (separator == SEPARATOR_BLANKS && slice_has(line->text, '\t'))
        separator = '\t';
    tokenizer names = tokenizer_of(NULL, above, separator);
    slice first;
    return above->number > 0 && next_token(&names, &first) && !is_known_name(first) &&
           is_row_despite_comment_mark(line, separator, shape_of(above, separator).width,
                                       !is_named(first, " name label "));
}

bool skip_margin(const table_layout *layout, tokenizer *row)
{
    slice token;
    for (int64_t column = 0; column < layout->margin && !layout->names && next_token(row, &token);
         column++)
        if (!slice_is_empty(token)) {
            text_fail(row->file, row->line, "the first row has an empty cell where this has '%.*s'",
                      QUOTED(token));
            return false;
        }
    return true;
}

/* Collective. Returns whether a line of numbers with no header above it is itself the header. */
static bool is_numeric_header(text_file *file, table_rules rules, text_line *line,
                              const line_shape *shape)
{
    if (rules.header != HEADER_AUTO)
        return rules.header == HEADER_YES;
    if (is_pandas_default_header(shape))
        return true;
    if (shape->margin == 0 && shape->counts_up && shape->separator != SEPARATOR_BLANKS &&
        rules.kind == TABLE_INPUT && !slice_has(line->text, '.')) {
        static const char DOUBT[] = "may be a row, or the header that pandas gives to columns "
                                    "without names; pass --header yes or --header no";
        /* "0,1" only gets a warning, because far more edge lists begin with the edge from 0 to 1
         * than with that header. */
        if (shape->width > 2)
            text_fail(file, line->number, "'%.*s' %s", QUOTED(slice_trim(line->text)), DOUBT);
        else
            notify(file->context, HLG_EVENT_WARNING, "%s:%" PRId64 ": taking '0,1' as a row; it %s",
                   file->path, line->number, DOUBT);
    }
    if (shape->margin != 1 || rules.kind != TABLE_SQUARE)
        return false;
    /* In a square table with labels, the first column's label is also the first row's. */
    text_line below = text_peek_line(file, line);
    tokenizer labels = tokenizer_of(file, line, shape->separator);
    tokenizer row = tokenizer_of(file, &below, shape->separator);
    slice column = token_in_column(&labels, 1);
    slice first = token_in_column(&row, 0);
    return slice_length(first) == slice_length(column) &&
           memcmp(first.start, column.start, slice_length(first)) == 0;
}

/* Returns the row's shape with each tab as a separator if the header and the row agree when split
 * that way, and otherwise `shape`. With tabs as separators a token may hold spaces or be empty. */
static line_shape prefer_tabs(const text_line *row, const text_line *above, line_shape shape)
{
    if (shape.separator != SEPARATOR_BLANKS || above->number == 0)
        return shape;
    line_shape by_tabs = shape_of(row, '\t');
    line_shape names = shape_of(above, '\t');
    bool padded = memmem(above->text.start, slice_length(above->text), "\t\t", 2);
    return !padded && names.width >= by_tabs.width && by_tabs.numbers >= 2 ? by_tabs : shape;
}

/* Collective. Runs of blanks cannot show an empty token, so a line that has tabs and no spaces is
 * split at each tab in two cases: when the user expects empty tokens, and when it is the header
 * "TAB 0 TAB 1" of pandas. Otherwise returns `shape`. */
static line_shape heed_empty_cells(text_file *file, table_rules rules, text_line *line,
                                   line_shape shape)
{
    if (shape.separator != SEPARATOR_BLANKS || !slice_has(line->text, '\t') ||
        slice_has(line->text, ' '))
        return shape;
    line_shape by_tabs = shape_of(line, '\t');
    if (rules.has_empty_cells)
        return by_tabs;
    if (!is_pandas_default_header(&by_tabs))
        return shape;
    text_line below = text_peek_line(file, line);
    return shape_of(&below, '\t').margin == 0 && is_as_wide(&below, &by_tabs) ? by_tabs : shape;
}

void take_column_names(text_file *file, const text_line *header, table_layout *layout)
{
    int64_t named = shape_of(header, layout->separator).width;
    int64_t unnamed = GREATER(layout->width - named, 0);
    layout->width = named + unnamed;
    layout->header_line = header->number;
    layout->names = TAKE(&file->memory, slice, layout->width);
    tokenizer row = tokenizer_of(file, header, layout->separator);
    for (int64_t column = 0; layout->names && column < layout->width; column++)
        if (column < unnamed || !next_token(&row, &layout->names[column]))
            layout->names[column] = slice_of("");
}

void warn_of_title(const text_file *file, const text_line *line)
{
    notify(file->context, HLG_EVENT_WARNING, "%s:%" PRId64 ": took '%.*s' for a title", file->path,
           line->number, QUOTED(slice_trim(line->text)));
}

static void refuse_names(const text_file *file, const text_line *line)
{
    text_fail(file, line->number,
              "expected a row of numbers, not '%.*s'; if a graph's ids are text, pass --names",
              QUOTED(slice_trim(line->text)));
}

/* Returns whichever of the last two lines of text may be the header. That is the later one, unless
 * the earlier has more known names and the later has no numbers, as with a row of units. */
static const text_line *choose_header(const text_file *file, const text_line *earlier,
                                      const text_line *later, const line_shape *row)
{
    if (earlier->number == 0)
        return later;
    line_shape upper = shape_of(earlier, row->separator);
    line_shape lower = shape_of(later, row->separator);
    if (upper.width != row->width || upper.known_names <= lower.known_names || lower.numbers > 0)
        return later;
    notify(file->context, HLG_EVENT_WARNING,
           "%s:%" PRId64 ": passing over '%.*s', which is below the header but holds no numbers",
           file->path, later->number, QUOTED(slice_trim(later->text)));
    return earlier;
}

/* Returns whether a header that is one name short belongs to a table whose first column is a row
 * index. R leaves out the name of its index, and by default quotes the index; pandas leaves a blank
 * in place of the name. A line with tabs is never a title. */
static bool has_row_names(const table_layout *layout, slice header)
{
    slice row = slice_trim(layout->first_row.text);
    return !layout->starts_with_number || *row.start == '"' ||
           slice_has(slice_trim(header), '\t') ||
           (*header.start == ' ' && layout->first_row.text.start[0] == '0');
}

/* Decides whether the line of text above the first row is a header, a title or a mistake. */
static void read_header(text_file *file, table_rules rules, const text_line *text,
                        const line_shape *row, table_layout *layout)
{
    line_shape above = shape_of(text, row->separator);
    bool mixed = above.numbers > 0 && above.numbers < above.width - above.margin;
    bool lacks_first_cell = !mixed && above.numbers > 0 && above.width == row->width;
    bool is_short = above.width == row->width - 1 && above.width >= 2;
    bool fits = above.width == row->width || (above.width > row->width && row->separator != ' ') ||
                (is_short && has_row_names(layout, text->text));
    if (rules.header == HEADER_YES) {
        take_column_names(file, text, layout);
        return;
    }
    if (lacks_first_cell || (mixed && (above.starts_with_number ? above.width <= row->width
                                                                : above.width == row->width))) {
        text_fail(file, text->number,
                  "'%.*s' is neither a row of numbers nor a header of names; mend it, or make it a "
                  "comment with #",
                  QUOTED(slice_trim(text->text)));
    } else if (above.numbers > 0 && above.width < row->width && !mixed) {
        text_fail(file, text->number,
                  "this row is shorter than the next; if it is a count or a title, make it a "
                  "comment with #");
    } else if (rules.header == HEADER_AUTO && fits) {
        take_column_names(file, text, layout);
    } else if (rules.header == HEADER_AUTO && is_short && above.known_names >= 2) {
        text_fail(file, text->number,
                  "the header has a name too few; name the first column if it is a row index, and "
                  "else the last%s",
                  rules.kind == TABLE_SIDE_FILE
                      ? ""
                      : ". Or pass --header yes for an index, or --header no");
    } else {
        layout->has_short_title = is_short && rules.header == HEADER_AUTO;
        warn_of_title(file, text);
    }
}

static void read_comment(text_file *file, text_line comment, const line_shape *row,
                         table_layout *layout)
{
    while (!slice_is_empty(comment.text) && strchr("#%/ ", *comment.text.start))
        comment.text.start++;
    layout->names_are_comment =
        row->margin == 0 && shape_of(&comment, row->separator).width == row->width;
    if (layout->names_are_comment)
        take_column_names(file, &comment, layout);
}

hlg_status table_find_layout(text_file *file, table_rules rules, table_layout *layout)
{
    kept_line texts[2] = {0}; /* The last two lines of text; the later is texts[titles % 2]. */
    kept_line comment = {0};
    text_line line;
    int titles = 0;
    bool numeric_header = false;
    *layout = (table_layout){.separator = SEPARATOR_BLANKS};
    while (titles <= MOST_TITLE_LINES && text_next_line(file, &line)) {
        const text_line *above = &texts[titles % 2].line;
        if (!has_content(line.text) && !is_first_row_despite_comment_mark(&line, above)) {
            if (!slice_is_empty(slice_trim(line.text)))
                keep_line(file, &comment, &line);
            continue;
        }
        line_shape shape = best_shape(&line, rules.least_numbers != ONE_VALUE_A_ROW ||
                                                 slice_is(slice_trim(line.text), ",0") ||
                                                 (titles > 0 && slice_has(above->text, ',')));
        shape = has_content(line.text) ? heed_empty_cells(file, rules, &line, shape)
                                       : prefer_tabs(&line, above, shape);
        bool row = is_row(&shape, rules.least_numbers, above);
        bool is_header =
            row && !numeric_header &&
            (above->number == 0 || shape_of(above, shape.separator).width <
                                       GREATER(shape.width - 1, LESSER(shape.width, 2))) &&
            is_numeric_header(file, rules, &line, &shape);
        numeric_header |= is_header;
        if (!row || is_header) {
            keep_line(file, &texts[++titles % 2], &line);
            continue;
        }
        above = numeric_header ? above
                               : choose_header(file, &texts[(titles + 1) % 2].line, above, &shape);
        shape = prefer_tabs(&line, above, shape);
        *layout = (table_layout){.separator = shape.separator,
                                 .width = shape.width,
                                 .margin = shape.margin,
                                 .first_row = line,
                                 .all_numbers = shape.numbers == shape.width - shape.margin,
                                 .starts_with_number = shape.starts_with_number};
        rules.header = numeric_header && (rules.header == HEADER_YES ||
                                          (shape.margin == 0 && is_as_wide(above, &shape)))
                           ? HEADER_YES
                           : rules.header;
        if (above->number > 0)
            read_header(file, rules, above, &shape, layout);
        else if (comment.line.number > 0)
            read_comment(file, comment.line, &shape, layout);
        text_unread_line(file, &line);
        return agree(file->context);
    }
    if (titles > 1 && !failed(file->context))
        refuse_names(file, &texts[titles % 2].line);
    return file->context->status;
}

/* A heading has no numbers, or starts with a word and has more words than numbers. */
static bool is_heading(const text_line *line, int64_t *numbers)
{
    tokenizer row = tokenizer_of(NULL, line, SEPARATOR_ANY);
    int64_t words = 0;
    *numbers = 0;
    for (slice token; next_token(&row, &token);) {
        bool numeric = !slice_is_empty(token) && strchr("+-.0123456789", *token.start);
        *numbers += numeric;
        words += !numeric && !slice_is_empty(token);
        if (numeric && words == 0)
            return false;
    }
    return words > *numbers || *numbers == 0;
}

void skip_headings(text_file *file)
{
    enum { USUAL_HEADINGS = 2 }; /* A title and a header. */
    kept_line last = {0};
    text_line line;
    int64_t headings = 0;
    int64_t numbers = 0;
    bool unusual = false;
    while (text_next_line(file, &line)) {
        if (!has_content(line.text))
            continue;
        if (!is_heading(&line, &numbers)) {
            if (unusual)
                warn_of_title(file, &last.line);
            text_unread_line(file, &line);
            return;
        }
        keep_line(file, &last, &line);
        unusual |= ++headings > USUAL_HEADINGS || numbers > 0;
    }
    if (headings > 1 && !failed(file->context))
        refuse_names(file, &last.line);
}

int64_t column_named(const table_layout *layout, const char *names)
{
    int64_t found = NO_COLUMN;
    int64_t count = 0;
    for (int64_t column = 0; layout->names && column < layout->width; column++)
        if (is_named(layout->names[column], names)) {
            found = column;
            count++;
        }
    return count == 1 ? found : NO_COLUMN;
}

int64_t column_of_values(const table_layout *layout)
{
    tokenizer row = tokenizer_of(NULL, &layout->first_row, layout->separator);
    int64_t found = NO_COLUMN;
    int64_t count = 0;
    slice token;
    for (int64_t column = 0; column < layout->width && next_token(&row, &token); column++) {
        bool is_index = has_header(layout) && column + 1 < layout->width &&
                        is_named(layout->names[column], INDEX_NAMES);
        if (!is_index && parse_real(token, &(double){0})) {
            found = column;
            count++;
        }
    }
    return count == 1 ? found : NO_COLUMN;
}

slice token_in_column(tokenizer *row, int64_t column)
{
    slice token;
    for (; next_token(row, &token); column--)
        if (column == 0)
            return token;
    return slice_of("");
}
