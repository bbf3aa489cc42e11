/* Lines past the limit are refused before memory is spent on them. */
#ifndef HLG_IO_TEXT_LONG_LINES_H
#define HLG_IO_TEXT_LONG_LINES_H

#include "io/text/reader.h"

/* Fails unless the line may grow, which has `length` bytes before byte `at` of the text. */
bool line_may_grow(text_file *file, int64_t length, int64_t at);

#endif
