/* A text file, plain or gzipped, as lines. All ranks see the lines of the header, and then parse
 * the rest side by side: each its own byte ranges or, of a stream, pieces that rank 0 deals out. */
#ifndef HLG_IO_TEXT_READER_H
#define HLG_IO_TEXT_READER_H

#include "io/file/byte_stream.h"

enum {
    LONGEST_LINE = 1 << 24,
    /* Where a line holds a row of a table or a vertex's neighbours. With a piece of shorter lines
     * it must fit one MPI message. */
    LONGEST_ROW = 1 << 30,
    HEAD_BYTES = 4096,
};

typedef struct text_line {
    slice text;     /* Without its line end. */
    int64_t number; /* From 1. */
    int64_t row;    /* From 0, among the lines that the dealing's `is_row` accepts. */
} text_line;

typedef struct text_file {
    hlg_context *context;
    const char *path;
    pool memory;
    char head[HEAD_BYTES]; /* The start of the content as a string, less a byte-order mark. */
    list piece;            /* Of char: whole lines. */
    slice unread;          /* The part of the piece that has not been given out. */
    int64_t lines_read;    /* By all ranks. */
    int64_t rows_read;
    bool last_line_is_open; /* It has no line end. */
    int descriptor;         /* For byte ranges; else negative. */

    bool has_long_rows; /* Set by the reader, for LONGEST_ROW. */
    gzFile scout;       /* Looks ahead for the end of a long row. */
    int64_t scouted_to;

    /* Rank 0 only, as a rule. */
    byte_stream stream;
    list ahead;           /* Of char: read from the stream, and not yet part of a piece. */
    int64_t stored_bytes; /* The size on disk; 0 for a pipe. */
} text_file;

/* Collective. Close the file whatever the outcome. */
hlg_status text_open(hlg_context *context, const char *path, text_file *file);
/* Does nothing if it is closed, or is still {0}. */
void text_close(text_file *file);

/* Collective. Gives every rank the next line, valid until the next call. False at the end of the
 * file and after a failure. */
bool text_next_line(text_file *file, text_line *line);
/* Puts back the line that was given last. */
void text_unread_line(text_file *file, const text_line *line);
/* Collective. The line after the one that was given last, which stays valid; empty if there is
 * none. */
text_line text_peek_line(text_file *file, text_line *last);

/* For binary formats: opens the stream on this rank too, and reads exactly so many bytes of it. */
bool text_open_here(text_file *file);
bool text_read_bytes(text_file *file, void *bytes, int64_t count);

typedef void (*line_visitor)(void *user, const text_line *line);

/* Collective. Passes each remaining line to `visit` on one rank. Of several failures the earliest
 * in the file is reported. `is_row` may be NULL if the visitor needs no row numbers. */
hlg_status text_deal(text_file *file, bool (*is_row)(slice text), line_visitor visit, void *user);

/* Fails with "PATH:LINE: cause". */
hlg_status text_fail(const text_file *file, int64_t line, const char *format, ...) PRINTF_LIKE(3);

/* Within text_deal(): whether the file ends in this line, with no line end. */
static inline bool ends_within_line(const text_file *file, int64_t line)
{
    return file->last_line_is_open && line == file->lines_read;
}

/* At the end of the file, fails unless it held as many `items` as its header declared. */
hlg_status check_declared_count(const text_file *file, const char *items, int64_t declared,
                                int64_t found);

#endif
