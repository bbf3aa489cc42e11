/* Output files. Each is written under a temporary name and renamed when whole, so a failure never
 * damages an existing file. */
#ifndef HLG_IO_FILE_OUTPUT_H
#define HLG_IO_FILE_OUTPUT_H

#include <limits.h>

#include "core/context.h"
#include "core/slice.h"

/* Returns whether the path ends in the extension, in any letter case. */
bool has_extension(const char *path, const char *extension);
bool has_hdf5_extension(const char *path);

/* Collective. Adds a copy of the path to a list of char *. */
hlg_status add_path(pool *owner, list *paths, const char *path);

/* An output file that still has its temporary name. */
typedef struct staged_file {
    const char *path;
    char destination[PATH_MAX]; /* The path with symbolic links followed. */
    char temporary[PATH_MAX + 32];
    int mode;   /* The permissions of the file that will be replaced; negative if there is none. */
    bool locks; /* Whether writes need locks; see needs_range_locks(). */
} staged_file;

/* Collective. Creates the temporary file, empty. */
hlg_status stage_file(hlg_context *context, const char *path, staged_file *staged);
/* Makes commit_file() use the name for a partial result, so that an earlier complete result is not
 * overwritten. */
void stage_as_partial(hlg_context *context, staged_file *staged);
/* Sets name[PATH_MAX] to the path with ".partial" before its extension, and warns the user that the
 * result goes there. */
void name_partial_output(hlg_context *context, const char *path, char *name);
/* Collective. Renames the temporary file, or removes it if any rank has failed. */
hlg_status commit_file(hlg_context *context, const staged_file *staged);

typedef struct text_sink text_sink;

void put_character(text_sink *sink, char character);
void put_text(text_sink *sink, const char *text);
/* No drain gets only a part of the bytes, if they are at most NUMBER_BYTES. */
void put_bytes(text_sink *sink, slice bytes);
/* Each writes the number and then the character `after`. */
void put_integer(text_sink *sink, int64_t value, char after);
void put_real(text_sink *sink, double value, char after);

/* Local. Puts this rank's text into the sink. It may be called twice, first only to measure the
 * text, and must give the same text both times. */
typedef void (*text_composer)(const void *user, text_sink *sink);

/* Takes the next part of a text, which is lent for the call. */
typedef void (*text_drain)(void *user, slice text);
/* Local. Runs a composer, and passes its text to the drain, a buffer at a time. */
void compose_into(text_drain drain, void *drain_user, text_composer compose, const void *user);

typedef struct text_output {
    hlg_context *context;
    staged_file staged;
    int64_t length;
} text_output;

/* All collective. A file that was opened must always be finished; after a failure, finishing
 * discards the file. */
hlg_status text_output_open(hlg_context *context, const char *path, text_output *file);
/* Adds what each rank composes, in rank order. */
hlg_status text_output_append(text_output *file, text_composer compose, const void *user);
/* The same for a composer that is itself collective, which all ranks then call equally often. */
hlg_status text_output_append_jointly(text_output *file, text_composer compose, const void *user);
hlg_status text_output_finish(text_output *file);
/* Opens, appends and finishes in one call. */
hlg_status write_text_file(hlg_context *context, const char *path, text_composer compose,
                           const void *user);

#endif
