/* The tokenizer that every text reader uses: it splits a line into tokens, and parses a token as a
 * number. In a table, a token is one cell. */
#ifndef HLG_IO_TEXT_TOKENS_H
#define HLG_IO_TEXT_TOKENS_H

#include <float.h>

#include "core/number.h"
#include "io/text/reader.h"

/* Any other character may be the separator too. Then each occurrence separates two tokens, so a
 * token may be empty. */
enum {
    SEPARATOR_BLANKS = ' ', /* Runs of spaces and tabs. */
    SEPARATOR_ANY = 0,      /* Runs of blanks, commas and semicolons; for formats of fixed shape. */
};

typedef struct tokenizer {
    const text_file *file;
    int64_t line;
    slice rest;
    char separator;
    bool exhausted;
    bool keeps_quotes; /* For tables of names, in which a # within a cell is no comment either. */
} tokenizer;

static inline tokenizer tokenizer_of(const text_file *file, const text_line *line, char separator)
{
    return (tokenizer){file, line->number, line->text, separator, false, false};
}

/* Returns whether the line holds more than blanks, separators, empty quotes and a comment. */
bool has_content(slice line);

/* Takes the next token, without its quotes and padding, or returns false if there are no more.
 * Where runs of blanks separate, a token that starts with #, % or // begins a comment. */
bool next_token(tokenizer *row, slice *token);

/* Parses the digits at `at`, and returns where they end. A number of up to seven digits is
 * converted at once within a 64-bit word (SWAR), by joining digits into pairs, pairs into fours,
 * and fours into the value. That avoids the mispredicted branch at the end of a loop over
 * digits. */
static inline const char *scan_digits(const char *at, const char *end, uint64_t *value)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t word = 0;
    if (end - at >= 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        memcpy(&word, at, sizeof word);
        word ^= '0' * each;
        /* The top bit of each byte that is not a digit. */
        uint64_t others = ((word + 0x76 * each) | word) & 0x80 * each;
        int digits = others ? __builtin_ctzll(others) / 8 : 0;
        if (digits > 0) {
            word <<= 64 - 8 * digits;
            word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
            word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
            *value = (uint32_t)(word * 10000 + (word >> 32));
            return at + digits;
        }
    }
    for (*value = 0; at < end && (unsigned)(*at - '0') <= 9; at++)
        *value = 10 * *value + (unsigned)(*at - '0');
    return at;
}

/* The fast path for files that programs have written. Takes up to `most` tokens that are bare
 * digits, each followed by one separator or by the end of the line, and returns how many it
 * took. */
static inline int take_integers_fast(tokenizer *row, int64_t *values, int most)
{
    enum { SAFE_DIGITS = 15 }; /* A double holds so many digits exactly. */
    const char *end = row->rest.end - (!slice_is_empty(row->rest) && row->rest.end[-1] == '\r');
    bool in_runs = row->separator == SEPARATOR_BLANKS || row->separator == SEPARATOR_ANY;
    int taken = 0;
    for (; taken < most && !row->exhausted; taken++) {
        uint64_t value;
        const char *at = scan_digits(row->rest.start, end, &value);
        if (at == row->rest.start || at - row->rest.start > SAFE_DIGITS ||
            !(at == end || (in_runs ? *at == ' ' || *at == '\t' : *at == row->separator)))
            break;
        values[taken] = (int64_t)value;
        row->exhausted = at == end;
        row->rest.start = at + (at < end);
    }
    return taken;
}

/* The fast path for a weight that ends its line. Returns false, without failing, unless it is
 * plainly valid. */
static inline bool parse_weight_fast(slice rest, double *weight)
{
    return !slice_has(rest, ',') && parse_real(slice_trim(rest), weight) && *weight >= 0 &&
           *weight <= DBL_MAX;
}

/* The fast path for a whole line of two ids and, if `weighted`, a weight. Returns false, without
 * failing, for any other line; the general functions then parse or refuse that line. */
static inline bool take_edge_fast(tokenizer row, bool weighted, int64_t *ends, double *weight)
{
    int64_t values[3];
    int taken = take_integers_fast(&row, values, 2 + weighted);
    if (taken < 2)
        return false;
    ends[0] = values[0];
    ends[1] = values[1];
    if (taken == 3 && row.exhausted)
        *weight = (double)values[2];
    if (taken == 2 + weighted)
        return row.exhausted;
    return !row.exhausted && parse_weight_fast(row.rest, weight);
}

/* Returns whether both ends of an edge lie in the range from 1 to `vertices`. */
static inline bool ends_within(const int64_t *ends, int64_t vertices)
{
    return LESSER(ends[0], ends[1]) >= 1 && GREATER(ends[0], ends[1]) <= vertices;
}

size_t quotes_in(slice text);
/* Returns whether the token starts with a quote that it does not close. */
bool opens_quote(slice token);

/* Fails if any token that is not empty is left; `form` says what the line should look like. */
bool expect_end(tokenizer *row, const char *form);

/* These parse a token as a number. If it is not valid they fail with the place and the cause,
 * calling the token `what`, and return false. */
bool token_integer(const tokenizer *row, slice token, const char *what, int64_t *value);
bool token_real(const tokenizer *row, slice token, const char *what, double *value);
/* For the id of a vertex in a graph's own file, where --names would allow any text. */
bool token_id(const tokenizer *row, slice token, const char *what, int64_t *value);
/* A weight is finite and not negative. */
bool token_weight(const tokenizer *row, slice token, double *value);

/* A cost is not negative, but it may be infinite. */
bool token_cost(const tokenizer *row, slice token, const char *what, double *value);

/* These take the row's next token, which must be there, and parse it in the same way. */
bool take_integer(tokenizer *row, const char *what, int64_t least, int64_t most, int64_t *value);
bool take_finite(tokenizer *row, const char *what, double *value);
bool take_weight(tokenizer *row, double *value);

/* Skips a weight that is not wanted. A missing weight is a failure only in a last line with no line
 * end, where it suggests that the file was cut short. */
bool skip_weight(tokenizer *row);

#endif
