#include "io/text/tokens.h"

#include <math.h>

#include "core/number.h"

/* Returns whether the text starts with what a spreadsheet writes for a failed formula. That is a
 * bad value to be reported, not a comment. */
static bool starts_spreadsheet_error(const char *at, const char *end)
{
    static const char *const FAILURES[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",   "#NAME?",
                                           "#NUM!", "#NULL!",  "#WERT!",  "#BEZUG!", "#ZAHL!"};
    for (size_t i = 0; i < COUNT_OF(FAILURES); i++)
        if ((size_t)(end - at) >= strlen(FAILURES[i]) &&
            !memcmp(at, FAILURES[i], strlen(FAILURES[i])))
            return true;
    return false;
}

static bool starts_comment(const char *at, const char *end)
{
    return *at == '%' || (*at == '/' && at + 1 < end && at[1] == '/') ||
           (*at == '#' && !starts_spreadsheet_error(at, end));
}

static bool is_padding(char c, char separator)
{
    if (separator == SEPARATOR_ANY)
        return is_blank(c) || c == ',' || c == ';';
    return is_blank(c) && (c != separator || separator == SEPARATOR_BLANKS);
}

bool has_content(slice line)
{
    const char *at = line.start;
    while (at < line.end && (is_padding(*at, SEPARATOR_ANY) || *at == '"' || *at == '\x1a'))
        at++;
    return at < line.end && !starts_comment(at, line.end);
}

/* Returns the quote that closes the one at `at`, or NULL. Inside a token, two quotes stand for
 * one. */
static const char *closing_quote(const char *at, const char *end)
{
    for (at++; (at = memchr(at, '"', (size_t)(end - at))); at += 2)
        if (at + 1 == end || at[1] != '"')
            return at;
    return NULL;
}

/* Returns whether the # at `at` follows a blank and, before that, a number or a quoted text. Only
 * then does it start a comment; after other text it is part of the token. */
static bool hash_starts_comment(const char *start, const char *at)
{
    slice before = slice_trim((slice){start, at});
    bool quoted = slice_length(before) >= 2 && *before.start == '"' && before.end[-1] == '"';
    return before.end < at && !slice_is_empty(before) &&
           (quoted || parse_real(before, &(double){0}));
}

bool next_token(tokenizer *row, slice *token)
{
    const char *at = row->rest.start;
    const char *end = row->rest.end;
    char separator = row->separator;
    bool in_runs = separator == SEPARATOR_BLANKS || separator == SEPARATOR_ANY;
    while (at < end && is_padding(*at, separator))
        at++;
    /* Only where runs of blanks separate can a token start a comment. Between single separators, a
     * token such as "#7" is data. */
    if (row->exhausted || (in_runs && (at == end || starts_comment(at, end))))
        return false;

    const char *start = at;
    const char *quote = at < end && *at == '"' ? closing_quote(at, end) : NULL;
    at = quote ? quote : at;
    if (in_runs) {
        while (at < end && !is_padding(*at, separator))
            at++;
    } else {
        while (at < end && *at != separator &&
               !(*at == '#' && !row->keeps_quotes && hash_starts_comment(start, at)))
            at++;
    }
    row->exhausted = at == end || *at == '#';
    row->rest.start = at + !row->exhausted;
    *token = in_runs ? (slice){start, at} : slice_trim((slice){start, at});
    if (quote && !row->keeps_quotes && token->end == quote + 1)
        *token = slice_trim((slice){start + 1, quote});
    return true;
}

bool expect_end(tokenizer *row, const char *form)
{
    slice extra;
    while (next_token(row, &extra))
        if (!slice_is_empty(extra)) {
            text_fail(row->file, row->line, "unexpected '%.*s'; the line should be %s",
                      QUOTED(extra), form);
            return false;
        }
    return true;
}

size_t quotes_in(slice text)
{
    size_t count = 0;
    for (; text.start < text.end; text.start++)
        count += *text.start == '"';
    return count;
}

bool opens_quote(slice token)
{
    return !slice_is_empty(token) && *token.start == '"' && quotes_in(token) % 2 == 1;
}

static bool refuse(const tokenizer *row, slice token, const char *what, const char *complaint)
{
    if (slice_is_empty(token))
        text_fail(row->file, row->line, "the %s is missing%s", what,
                  ends_within_line(row->file, row->line) && !has_content(row->rest)
                      ? "; is the file cut short?"
                      : "");
    else if ((quotes_in(token) + quotes_in(row->rest)) % 2 == 1)
        text_fail(row->file, row->line, "%s '%.*s' %s; a quoted cell must end on its own line",
                  what, QUOTED(token), complaint);
    else
        text_fail(row->file, row->line, "%s '%.*s' %s", what, QUOTED(token), complaint);
    return false;
}

bool token_integer(const tokenizer *row, slice token, const char *what, int64_t *value)
{
    double real;
    if (parse_integer(token, value))
        return true;
    return refuse(row, token, what,
                  parse_real(token, &real) ? "is not a whole number within 64 bits"
                                           : "is not a whole number");
}

bool token_id(const tokenizer *row, slice token, const char *what, int64_t *value)
{
    return parse_integer(token, value) ||
           refuse(row, token, what,
                  "is not a whole number within 64 bits; mend it, or pass --names if the graph's "
                  "ids are text");
}

/* Returns whether the comma of a token such as "1,234" could be either a decimal mark or a
 * thousands separator. In a table separated by semicolons it is taken as a decimal mark. */
static bool comma_is_ambiguous(slice token, char separator)
{
    const char *comma = separator == ';' ? NULL : memchr(token.start, ',', slice_length(token));
    return comma && token.end - comma == 4 && comma - token.start <= 3 && *token.start != '0';
}

bool token_real(const tokenizer *row, slice token, const char *what, double *value)
{
    if (!parse_real(token, value) || isnan(*value))
        return refuse(row, token, what, "is not a number");
    if (comma_is_ambiguous(token, row->separator))
        return refuse(row, token, what,
                      "is ambiguous; write a decimal point, and no thousands separator");
    return true;
}

bool token_weight(const tokenizer *row, slice token, double *value)
{
    if (!token_real(row, token, "weight", value))
        return false;
    if (*value < 0)
        return refuse(row, token, "weight",
                      "is negative; shortest paths need weights >= 0 (or pass --unweighted)");
    return isfinite(*value) || refuse(row, token, "weight", "is infinite; leave the edge out");
}

bool token_cost(const tokenizer *row, slice token, const char *what, double *value)
{
    if (!token_real(row, token, what, value))
        return false;
    *value += 0.0; /* Turns -0 into 0. */
    return *value >= 0 || refuse(row, token, what, "is negative; give 0 or more, or inf to block");
}

static slice next_or_empty(tokenizer *row)
{
    slice token;
    return next_token(row, &token) ? token : slice_of("");
}

bool take_integer(tokenizer *row, const char *what, int64_t least, int64_t most, int64_t *value)
{
    if (!token_integer(row, next_or_empty(row), what, value))
        return false;
    if (*value >= least && *value <= most)
        return true;
    text_fail(row->file, row->line, "%s %" PRId64 " is outside %" PRId64 " to %" PRId64, what,
              *value, least, most);
    return false;
}

bool take_finite(tokenizer *row, const char *what, double *value)
{
    slice token = next_or_empty(row);
    return token_real(row, token, what, value) &&
           (isfinite(*value) || refuse(row, token, what, "is infinite"));
}

bool take_weight(tokenizer *row, double *value)
{
    return token_weight(row, next_or_empty(row), value);
}

bool skip_weight(tokenizer *row)
{
    return !slice_is_empty(next_or_empty(row)) || !ends_within_line(row->file, row->line) ||
           refuse(row, slice_of(""), "weight", NULL);
}
