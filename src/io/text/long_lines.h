/* Refusing a line that is longer than the format's limit, before memory is spent on it. */
#ifndef HLG_IO_TEXT_LONG_LINES_H
#define HLG_IO_TEXT_LONG_LINES_H

#include "io/text/reader.h"

/* Returns whether more may be read of a line that already has `length` bytes before byte `at` of
 * the content. Fails if the line is too long. */
bool line_may_grow(text_file *file, int64_t length, int64_t at);

#endif
