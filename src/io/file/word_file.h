/* A file of raw 64-bit words that ranks read and write side by side, with a checksum of its words.
 * As a journal it holds what a run has found so far: a checkpoint vouches for its first words, and
 * whatever a killed run left after them is overwritten. */
#ifndef HLG_IO_FILE_WORD_FILE_H
#define HLG_IO_FILE_WORD_FILE_H

#include "io/file/shared_file.h"

typedef struct word_file {
    shared_file bytes;
    int64_t length;    /* Of the words that count. */
    uint64_t checksum; /* Of those. */
} word_file;

/* Local. `flags` are those of open(). Returns the file's size in bytes. */
int64_t word_file_open(hlg_context *context, const char *path, int flags, word_file *file);
void word_file_close(word_file *file);
void word_file_read(const word_file *file, int64_t first, int64_t count, void *words);

/* All collective. */

/* Makes the first `length` words those that count, and sums them up. */
hlg_status word_file_adopt(word_file *file, int64_t length);
/* Adds each rank's words[count], in rank order. */
hlg_status word_file_append(word_file *file, const void *words, int64_t count);
/* Waits until all is on disk. */
hlg_status word_file_sync(const word_file *file);

#endif
