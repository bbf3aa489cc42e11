/* Reading a plain text file by byte ranges, so that no rank reads for another. */
#ifndef HLG_IO_TEXT_BYTE_RANGE_H
#define HLG_IO_TEXT_BYTE_RANGE_H

#include "io/text/reader.h"

/* Collective. Returns the file's size if every rank sees the same uncompressed regular file and has
 * opened it. Otherwise returns 0, and the file must be read as a stream. */
int64_t open_for_ranges(text_file *file);

/* Reads into file->piece the whole lines that start within the bytes [begin, end), and returns
 * those lines. `body` is the first byte after the file's header, where a line is known to start. */
slice read_range(text_file *file, int64_t body, int64_t begin, int64_t end);

#endif
