#include "core/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SAFE_INTEGER_DIGITS = 18, /* So many digits cannot overflow an int64. */
    SAFE_REAL_DIGITS = 15,    /* So many digits are exact as a double. */
    MOST_DIGITS = 400,        /* DBL_MAX written out in full has 309. */
    LARGEST_EXPONENT = 100000,
};

/* digits x 10^exponent, with no zeros at either end of the digits. */
typedef struct decimal {
    bool negative;
    int length, exponent;
    char digits[MOST_DIGITS + NUMBER_BYTES];
} decimal;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Removes a leading sign, and returns whether it was a minus. */
static bool take_sign(slice *text)
{
    if (slice_is_empty(*text) || (*text->start != '-' && *text->start != '+'))
        return false;
    return *text->start++ == '-';
}

/* The common case: nothing but a few digits. */
static bool parse_digits(slice text, int64_t *value)
{
    if (slice_is_empty(text) || slice_length(text) > SAFE_INTEGER_DIGITS)
        return false;
    int64_t sum = 0;
    for (const char *at = text.start; at < text.end; at++) {
        if (!is_digit(*at))
            return false;
        sum = sum * 10 + (*at - '0');
    }
    *value = sum;
    return true;
}

/* Adds an exponent such as "e-5", or Fortran's "D+05", which must be all of the text. */
static bool scan_exponent(slice text, decimal *number)
{
    if (slice_is_empty(text))
        return true;
    char letter = *text.start++;
    bool negative = take_sign(&text);
    int64_t exponent;
    if (!letter || !strchr("eEdD", letter) || !parse_digits(text, &exponent))
        return false;
    number->exponent += (int)LESSER(exponent, LARGEST_EXPONENT) * (negative ? -1 : 1);
    return true;
}

static bool scan_decimal(slice text, bool comma_is_mark, decimal *number)
{
    if (slice_length(text) > MOST_DIGITS)
        return false;
    number->negative = take_sign(&text);
    number->length = number->exponent = 0;
    bool any_digit = false;
    bool past_mark = false;
    for (; text.start < text.end; text.start++) {
        char c = *text.start;
        if (is_digit(c)) {
            any_digit = true;
            number->exponent -= past_mark;
            if (c != '0' || number->length > 0)
                number->digits[number->length++] = c;
        } else if (!past_mark && (c == '.' || (c == ',' && comma_is_mark))) {
            past_mark = true;
        } else {
            break;
        }
    }
    for (; number->length > 0 && number->digits[number->length - 1] == '0'; number->length--)
        number->exponent++;
    return any_digit && scan_exponent(text, number);
}

bool parse_integer(slice text, int64_t *value)
{
    if (parse_digits(text, value))
        return true;
    decimal number;
    if (!scan_decimal(text, false, &number) || (number.length > 0 && number.exponent < 0))
        return false;
    int64_t sum = 0;
    for (int i = 0; number.length > 0 && i < number.length + number.exponent; i++) {
        int digit = i < number.length ? number.digits[i] - '0' : 0;
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, number.negative ? -digit : digit, &sum))
            return false;
    }
    *value = sum;
    return true;
}

static double magnitude_of(decimal *number)
{
    static const double EXACT_POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int64_t digits = 0;
    size_t power = (size_t)abs(number->exponent);
    if (number->length == 0)
        return 0;
    /* One operation on two exact doubles rounds correctly (Clinger, 1990). */
    if (number->length <= SAFE_REAL_DIGITS && power < COUNT_OF(EXACT_POWERS) &&
        parse_digits((slice){number->digits, number->digits + number->length}, &digits))
        return number->exponent < 0 ? (double)digits / EXACT_POWERS[power]
                                    : (double)digits * EXACT_POWERS[power];
    /* With no decimal mark in it, the text means the same in every locale. */
    char *end = number->digits + number->length;
    *end++ = 'e';
    *format_integer(end, number->exponent) = '\0';
    return strtod(number->digits, NULL);
}

bool parse_real(slice text, double *value)
{
    int64_t whole;
    decimal number;
    if (parse_digits(text, &whole)) {
        *value = (double)whole;
        return true;
    }
    if (scan_decimal(text, true, &number)) {
        *value = number.negative ? -magnitude_of(&number) : magnitude_of(&number);
        return true;
    }
    double sign = take_sign(&text) ? -1 : 1;
    bool infinite = slice_is(text, "inf") || slice_is(text, "infinity");
    *value = infinite ? sign * INFINITY : NAN;
    return infinite || slice_is(text, "nan");
}

bool parse_size(slice text, size_t *bytes)
{
    static const char *const PREFIXES[] = {"k", "m", "g", "t"};
    if (!slice_strip(&text, "ib"))
        slice_strip(&text, "b");
    int shift = 0;
    for (int i = 0; i < (int)COUNT_OF(PREFIXES) && shift == 0; i++)
        shift = slice_strip(&text, PREFIXES[i]) ? 10 * (i + 1) : 0;
    double count;
    if (slice_has(text, ',') || !parse_real(slice_trim(text), &count))
        return false;
    count = ldexp(count, shift);
    if (!(count >= 1 && count < (double)INT64_MAX))
        return false;
    *bytes = (size_t)count;
    return true;
}

bool parse_duration(slice text, double *seconds)
{
    static const struct {
        const char *suffix;
        double seconds;
    } UNITS[] = {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
    if (slice_has(text, ':')) {
        int64_t hours;
        int64_t minutes;
        int64_t rest;
        if (!parse_digits(slice_cut(&text, ':'), &hours) ||
            !parse_digits(slice_cut(&text, ':'), &minutes) || !parse_digits(text, &rest))
            return false;
        *seconds = ((double)hours * 60 + (double)minutes) * 60 + (double)rest;
        return true;
    }
    size_t unit = 0;
    while (unit < COUNT_OF(UNITS) && !slice_strip(&text, UNITS[unit].suffix))
        unit++;
    if (slice_has(text, ',') || !parse_real(slice_trim(text), seconds))
        return false;
    *seconds *= unit < COUNT_OF(UNITS) ? UNITS[unit].seconds : 1;
    return *seconds >= 0;
}

char *format_integer(char *at, int64_t value)
{
    char digits[NUMBER_BYTES];
    int length = 0;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        digits[length++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0)
        *at++ = '-';
    while (length > 0)
        *at++ = digits[--length];
    return at;
}

char *format_real(char *at, double value)
{
    if (fabs(value) <= LARGEST_EXACT_INTEGER && value == trunc(value))
        return format_integer(at, (int64_t)value);
    /* What was typed with 15 digits or fewer comes back as typed; 17 always suffice. */
    double read_back = 0;
    int length = snprintf(at, NUMBER_BYTES, "%.15g", value);
    if (!parse_real((slice){at, at + length}, &read_back) || read_back != value)
        length = snprintf(at, NUMBER_BYTES, "%.17g", value);
    char *local_mark = memchr(at, ',', (size_t)length);
    if (local_mark)
        *local_mark = '.';
    return at + length;
}
