#include "io/text/preview.h"

#include "comm/collective.h"

row_shape shape_of_row(const text_line *line, char separator)
{
    row_shape shape = {.counts_up = true};
    tokenizer row = cells_of(NULL, line, separator);
    int64_t sources = 0;
    int64_t targets = 0;
    for (slice cell; next_token(&row, &cell); shape.cells++) {
        slice text = cell_text(cell);
        if (slice_is_empty(text)) {
            shape.margin += shape.width == 0;
            continue;
        }
        double value;
        bool numeric = parse_real(text, &value);
        shape.counts_up &= numeric && value == (double)shape.numbers;
        shape.numbers += numeric;
        shape.starts_with_two_numbers |= shape.numbers == 2 && shape.cells == shape.margin + 1;
        shape.splits_a_quote |= quotes_in(cell) % 2 == 1;
        sources += !numeric && is_named(text, SOURCE_NAMES);
        targets += !numeric && is_named(text, TARGET_NAMES);
        shape.width = shape.cells + 1;
    }
    shape.names_ends = sources == 1 && targets == 1 && shape.numbers == 0;
    return shape;
}

slice cell_in_column(const text_line *line, char separator, int64_t column)
{
    tokenizer row = cells_of(NULL, line, separator);
    return cell_text(token_in_column(&row, column));
}

char separator_of_lists(const text_line *lines, int count)
{
    for (const char *separator = "\t;,"; *separator; separator++)
        for (const text_line *line = lines; line < lines + count; line++) {
            row_shape shape =
                slice_has(line->text, *separator) ? shape_of_row(line, *separator) : (row_shape){0};
            if (shape.cells > 1 && !shape.splits_a_quote)
                return *separator;
        }
    return SEPARATOR_BLANKS;
}

/* Rates a separator. The strongest sign is that it splits most rows into numbers, the next that it
 * finds a header, and the last that it splits most rows at all. Names may hold
 * blanks, so that last sign is not counted for blanks, which are the default. */
static int rate_separator(const table_preview *preview, char separator)
{
    enum { HEADER_SIGN = PREVIEW_ROWS + 1, NUMBER_SIGN = 2 * HEADER_SIGN };
    int numeric = 0;
    int split = 0;
    bool has_header = false;
    row_shape above = {0};
    for (int i = 0; i < preview->count; i++) {
        row_shape shape = shape_of_row(&preview->rows[i], separator);
        has_header |= above.names_ends && fits_header(&above, &shape);
        above = shape;
        numeric += shape.starts_with_two_numbers;
        split += shape.width - shape.margin >= 2 && !shape.splits_a_quote;
    }
    return NUMBER_SIGN * (2 * numeric >= preview->count - 1 ? numeric : 0) +
           HEADER_SIGN * has_header +
           (separator == SEPARATOR_BLANKS || 2 * split <= preview->count ? 0 : split);
}

/* Returns whether tabs only line up the columns, so that two of them do not enclose a cell. */
static bool has_padding_tabs(const table_preview *preview)
{
    int64_t cells = 0; /* Of the first row that has a tab. */
    for (int i = 0; i < preview->count; i++) {
        slice text = slice_trim(preview->rows[i].text);
        int64_t count = shape_of_row(&preview->rows[i], '\t').cells;
        if (count != cells && memmem(text.start, slice_length(text), "\t\t", 2))
            return true;
        cells = cells > 1 ? cells : count;
    }
    return false;
}

/* Returns whether blanks split every row into "U V WEIGHT", where the separator finds no more than
 * two cells. A tab may precede just the weight, and a comma may be its decimal mark. */
static bool blanks_find_weights(const table_preview *preview, char separator)
{
    for (const text_line *row = preview->rows; row < preview->rows + preview->count; row++)
        if (shape_of_row(row, separator).width > 2 ||
            shape_of_row(row, SEPARATOR_BLANKS).width != 3 ||
            !parse_real(cell_in_column(row, SEPARATOR_BLANKS, 2), &(double){0}))
            return false;
    return true;
}

void preview_find_separator(table_preview *preview, bool for_edges)
{
    static const char SEPARATORS[] = {'\t', ';', '|', ','};
    char best = SEPARATOR_BLANKS;
    int best_rating = rate_separator(preview, best);
    for (size_t i = has_padding_tabs(preview); i < COUNT_OF(SEPARATORS); i++) {
        int rating = rate_separator(preview, SEPARATORS[i]);
        if (rating > best_rating && !(for_edges && blanks_find_weights(preview, SEPARATORS[i]))) {
            best = SEPARATORS[i];
            best_rating = rating;
        }
    }
    preview->separator = best;
}

hlg_status preview_table(text_file *file, table_preview *preview)
{
    *preview = (table_preview){.file = file};
    TRY(text_preview(file, has_named_content, PREVIEW_ROWS, &preview->lines));
    const text_line *lines = preview->lines.items;
    for (int64_t i = 0; i < preview->lines.count && preview->count < PREVIEW_ROWS; i++)
        if (has_named_content(lines[i].text))
            preview->rows[preview->count++] = lines[i];
    return HLG_OK;
}

hlg_status preview_layout(const table_preview *preview, const text_line *header,
                          const text_line *first_row, table_layout *layout)
{
    text_file *file = preview->file;
    const text_line *model = first_row ? first_row : header;
    row_shape shape = shape_of_row(model, preview->separator);
    *layout = (table_layout){.separator = preview->separator,
                             .width = shape.width,
                             .margin = shape.margin,
                             .first_row = *model};
    if (!header)
        return HLG_OK;

    /* The header is copied, since its names outlive the piece. */
    list copy = {0};
    list_append(&file->memory, &copy, header->text.start, (int64_t)slice_length(header->text), 1);
    TRY(agree(file->context));
    text_line kept = {{copy.items, (char *)copy.items + copy.count}, header->number, 0};
    layout->margin = LESSER(layout->margin, shape_of_row(header, preview->separator).margin);
    take_column_names(file, &kept, layout);
    return agree(file->context);
}

hlg_status preview_skip(const table_preview *preview, int titles, int64_t last)
{
    TRY(agree(preview->file->context));
    for (int i = 0; i < titles; i++)
        warn_of_title(preview->file, &preview->rows[i]);
    text_line line;
    while (preview->file->lines_read < last && text_next_line(preview->file, &line)) {
    }
    return preview->file->context->status;
}
