/* A file of raw 64-bit words that the ranks read and write in parallel, with a checksum of its
 * words. It serves as a journal of what a run has found so far: a checkpoint records the length and
 * checksum of the valid words, and whatever a killed run left after those is overwritten. */
#ifndef HLG_IO_FILE_WORD_FILE_H
#define HLG_IO_FILE_WORD_FILE_H

#include "io/file/shared_file.h"

typedef struct word_file {
    shared_file bytes;
    int64_t length;    /* The number of valid words, at the start of the file. */
    uint64_t checksum; /* The checksum of the valid words. */
} word_file;

/* Local. `flags` are those of open(). Returns the file's size in bytes. */
int64_t word_file_open(hlg_context *context, const char *path, int flags, word_file *file);
void word_file_close(word_file *file);
void word_file_read(const word_file *file, int64_t first, int64_t count, void *words);

/* All collective. */

/* Declares the first `length` words valid, and reads them to compute their checksum. */
hlg_status word_file_set_valid_length(word_file *file, int64_t length);
/* Adds each rank's words[count], in rank order. */
hlg_status word_file_append(word_file *file, const void *words, int64_t count);
/* Waits until every rank's writes are on disk. */
hlg_status word_file_sync(const word_file *file);

#endif
