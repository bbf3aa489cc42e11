/* Numbers to and from text, exactly, whatever the locale. */
#ifndef HLG_CORE_NUMBER_H
#define HLG_CORE_NUMBER_H

#include "core/slice.h"

/* Room for any formatted number. */
enum { NUMBER_BYTES = 32 };

/* Whole numbers up to here are exact as doubles. */
#define LARGEST_EXACT_INTEGER 9007199254740992.0

/* Accepts any spelling of an int64, such as "12", "+12", "12.0" or "1.2e+01". */
bool parse_integer(slice text, int64_t *value);

/* The result is correctly rounded. The decimal mark may be a point or a comma, and "inf" and "nan"
 * count as numbers. */
bool parse_real(slice text, double *value);

/* Bytes, as "4096", "512M" or "1.5GiB"; the prefixes are powers of 1024. */
bool parse_size(slice text, size_t *bytes);

/* Seconds, as "90", "1.5m", "4h", "2d" or "HH:MM:SS". */
bool parse_duration(slice text, double *seconds);

/* Both return the end of what they wrote, and do not terminate it. */
char *format_integer(char *at, int64_t value);
/* The text parses back to the same double. */
char *format_real(char *at, double value);

#endif
