/* Writes a shared file in whole, aligned stripes. A parallel file system locks a file by the
 * stripe, so ranks that write parts of the same stripe wait for each other.
 *
 * A rank collects its bytes until a stripe is whole, and then writes it. The stripes that it fills
 * only in part go to one rank each, which joins the parts: the two-phase write of del Rosario,
 * Bordawekar and Choudhary (1993). */
#ifndef HLG_IO_FILE_STRIPE_WRITER_H
#define HLG_IO_FILE_STRIPE_WRITER_H

#include "io/file/shared_file.h"

/* Enough for the first stripe and the current one of three datasets that are written in step. */
enum { MOST_HELD_STRIPES = 6 };

typedef struct held_stripe {
    int64_t start; /* In the file. */
    char *bytes;   /* NULL if this holds nothing. */
    list runs;     /* The ranges that have been filled. No two of them touch. */
    int64_t last_use;
} held_stripe;

typedef struct stripe_writer {
    pool memory;
    shared_file to;
    int64_t stripe_bytes, uses;
    held_stripe held[MOST_HELD_STRIPES];
} stripe_writer;

/* Opens a file that exists. Close the writer whatever the outcome. */
void stripe_writer_open(stripe_writer *writer, shared_file to, const char *name);
/* Does nothing after a failure. */
void stripe_write(stripe_writer *writer, int64_t offset, const void *bytes, int64_t count);
/* Collective. Joins and writes the stripes that the ranks hold. */
hlg_status stripe_writer_flush(stripe_writer *writer);
/* Local. Writes what this rank still holds, and closes the file. */
void stripe_writer_close(stripe_writer *writer);

#endif
