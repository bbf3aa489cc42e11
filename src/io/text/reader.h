/* Reading the lines of a text file, plain or gzipped, in parallel.
 *
 * All ranks see every line of the header, through text_next_line(). Then text_parse_in_parallel()
 * divides the rest into pieces, which are runs of whole lines of about tuning.piece_bytes, and in
 * each round every rank parses one piece. If all ranks see the same uncompressed file, each reads
 * its own byte ranges. Otherwise rank 0 reads the stream and sends the pieces out. A prefix sum
 * over the ranks gives each line its number in the file. */
#ifndef HLG_IO_TEXT_READER_H
#define HLG_IO_TEXT_READER_H

#include "io/file/byte_stream.h"

enum {
    LONGEST_LINE = 1 << 24,
    /* The limit for formats in which a line holds a row of a dense table or all of a vertex's
     * neighbours. Such a line, together with a piece of shorter lines, must fit one MPI message. */
    LONGEST_ROW = 1 << 30,
    HEAD_BYTES = 4096,
};

typedef struct text_line {
    slice text;     /* Without its line end. */
    int64_t number; /* From 1. */
    int64_t
        row; /* From 0, among the lines that the `is_row` of text_parse_in_parallel() accepts. */
} text_line;

typedef struct text_file {
    hlg_context *context;
    const char *path;
    pool memory;
    char head[HEAD_BYTES]; /* The start of the content, without any byte-order mark. */
    list piece;            /* Of char: whole lines. */
    slice unread;          /* The part of the piece that has not been given out. */
    int64_t lines_read;    /* Counted over all ranks, like rows_read. */
    int64_t rows_read;
    bool last_line_is_open; /* The file's last line has no line end. */
    int descriptor;         /* For reading by byte ranges; else negative. */

    bool has_long_rows; /* A format's reader sets this to allow lines of up to LONGEST_ROW. */
    gzFile lookahead;   /* A second handle, which finds the end of a long row without storing it. */
    int64_t lookahead_end;

    list unquoted; /* Of char: the last cell whose doubled quotes have been undone. */
    /* Optional, and collective. text_parse_in_parallel() calls it after each round of pieces. */
    void (*after_round)(void *user);
    void *round_user;

    /* Only rank 0 uses these, unless another rank calls text_open_here(). */
    byte_stream stream;
    list leftover;        /* Of char: read from the stream, and not yet part of a piece. */
    int64_t stored_bytes; /* The size on disk; 0 for a pipe. */
} text_file;

/* Collective. Close the file whatever the outcome. */
hlg_status text_open(hlg_context *context, const char *path, text_file *file);
/* Does nothing if the file is already closed, or is still {0}. */
void text_close(text_file *file);

/* Collective. Gives every rank the next line, valid until the next call. False at the end of the
 * file and after a failure. */
bool text_next_line(text_file *file, text_line *line);
/* Puts back the line that was given last. */
void text_unread_line(text_file *file, const text_line *line);
/* Collective. Returns the line after `last`, the line that was given last, without consuming it;
 * the result is empty at the end of the file. *last is updated so that it stays valid. */
text_line text_peek_line(text_file *file, text_line *last);

/* Collective. Fills a list of text_line with the first lines of an unread file, which stay unread.
 * It stops after `rows` lines that `is_row` accepts, or sooner if the lines are many or long. They
 * are valid until the file is read past them. */
hlg_status text_preview(text_file *file, bool (*is_row)(slice text), int rows, list *lines);

/* For binary formats. The first opens the stream on the calling rank too. The second reads exactly
 * `count` bytes from the stream, or fails. */
bool text_open_here(text_file *file);
bool text_read_bytes(text_file *file, void *bytes, int64_t count);

typedef void (*line_visitor)(void *user, const text_line *line);

/* Collective. Passes each remaining line to `visit` on one rank. Of several failures the earliest
 * in the file is reported. `is_row` may be NULL if the visitor needs no row numbers. */
hlg_status text_parse_in_parallel(text_file *file, bool (*is_row)(slice text), line_visitor visit,
                                  void *user);

/* Fails with "PATH:LINE: cause". */
hlg_status text_fail(const text_file *file, int64_t line, const char *format, ...) PRINTF_LIKE(3);

/* For a visitor of text_parse_in_parallel(). Returns whether this is the file's last line and has
 * no line end, which suggests that the file was cut short. */
static inline bool ends_within_line(const text_file *file, int64_t line)
{
    return file->last_line_is_open && line == file->lines_read;
}

/* At the end of the file, fails unless it held as many `items` as its header declared. */
hlg_status check_declared_count(const text_file *file, const char *items, int64_t declared,
                                int64_t found);

#endif
