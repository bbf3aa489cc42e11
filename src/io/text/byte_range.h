/* Reading a plain text file by byte ranges, so that no rank reads for another. */
#ifndef HLG_IO_TEXT_BYTE_RANGE_H
#define HLG_IO_TEXT_BYTE_RANGE_H

#include "io/text/reader.h"

/* Collective. The file's size if every rank sees the same plain file and has opened it; else 0. */
int64_t open_for_ranges(text_file *file);

/* Puts into file->piece the whole lines that start from byte `begin` to before `end`. A line is
 * known to start at `body`. */
slice read_range(text_file *file, int64_t body, int64_t begin, int64_t end);

#endif
