#include "io/text/matrix_market.h"

#include "io/text/tokens.h"

/* Takes the banner's next word and returns its index in `words`, which ends with NULL; or -1. */
static int take_word(tokenizer *banner, const char *const *words)
{
    slice word;
    if (next_token(banner, &word))
        for (int i = 0; words[i]; i++)
            if (slice_is(word, words[i]))
                return i;
    return -1;
}

static bool read_banner(text_file *file, text_line line, market_header *header)
{
    static const char *const TAGS[] = {"MatrixMarket", NULL};
    static const char *const OBJECTS[] = {"matrix", NULL};
    static const char *const FORMATS[] = {"coordinate", "array", NULL};
    static const char *const FIELDS[] = {"pattern", "complex",          "real", "double",
                                         "integer", "unsigned-integer", NULL};
    static const char *const SYMMETRIES[] = {"general", "skew-symmetric", "symmetric", "hermitian",
                                             NULL};
    line.text = slice_trim(line.text);
    while (!slice_is_empty(line.text) && *line.text.start == '%')
        line.text.start++;
    tokenizer banner = tokenizer_of(file, &line, SEPARATOR_ANY);
    if (take_word(&banner, TAGS) < 0 || take_word(&banner, OBJECTS) < 0)
        return false;
    int format = take_word(&banner, FORMATS);
    int field = take_word(&banner, FIELDS);
    int symmetry = take_word(&banner, SYMMETRIES);
    header->dense = format == 1;
    header->field = field == 0 ? MARKET_PATTERN : field == 1 ? MARKET_COMPLEX : MARKET_REAL;
    header->symmetry = symmetry == 0   ? MARKET_GENERAL
                       : symmetry == 1 ? MARKET_SKEW
                                       : MARKET_SYMMETRIC;
    return format >= 0 && field >= 0 && symmetry >= 0;
}

/* The number of values that a file of a square dense matrix lists before the given column. */
static int64_t values_before(const market_header *header, int64_t column)
{
    int64_t left_out = header->symmetry == MARKET_GENERAL
                           ? 0
                           : column * (column + (header->symmetry == MARKET_SKEW ? 1 : -1)) / 2;
    return column * header->rows - left_out;
}

static void count_values(const text_file *file, market_header *header)
{
    if (header->columns > 1 && GREATER(header->rows, header->columns) > INT32_MAX)
        text_fail(file, file->lines_read, "an array has fewer than 2^31 rows and columns");
    else
        header->entries =
            header->columns == 1 ? header->rows : values_before(header, header->columns);
}

void market_place(const market_header *header, int64_t nth, int64_t *row, int64_t *column)
{
    *column = 0;
    for (int64_t count = header->columns; count > 1; count -= count / 2)
        *column += values_before(header, *column + count / 2) <= nth ? count / 2 : 0;
    *row = header->rows - (values_before(header, *column + 1) - nth);
}

hlg_status read_market_header(text_file *file, market_header *header)
{
    enum { MOST_LINES_BEFORE_BANNER = 20 };
    text_line line;
    *header = (market_header){0};
    do {
        if (file->lines_read > MOST_LINES_BEFORE_BANNER || !text_next_line(file, &line))
            return text_fail(file, 1,
                             "expected a banner like '%%%%MatrixMarket matrix coordinate real "
                             "general'");
    } while (!read_banner(file, line, header));

    while (text_next_line(file, &line)) {
        tokenizer row = tokenizer_of(file, &line, SEPARATOR_ANY);
        if (!has_content(line.text))
            continue;
        if (take_integer(&row, "row count", 0, INT64_MAX, &header->rows) &&
            take_integer(&row, "column count", 0, INT64_MAX, &header->columns) &&
            (header->dense || take_integer(&row, "entry count", 0, INT64_MAX, &header->entries)))
            expect_end(&row, header->dense ? "'ROWS COLUMNS'" : "'ROWS COLUMNS ENTRIES'");
        if (header->dense)
            count_values(file, header);
        return file->context->status;
    }
    return text_fail(file, file->lines_read, "the file ends before its line of sizes");
}
