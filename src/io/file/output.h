/* Output files. Each is written under a temporary name and renamed when whole, so a failure never
 * damages an existing file. */
#ifndef HLG_IO_FILE_OUTPUT_H
#define HLG_IO_FILE_OUTPUT_H

#include <limits.h>

#include "core/context.h"

/* In any letter case. */
bool has_extension(const char *path, const char *extension);
bool has_hdf5_extension(const char *path);

/* Collective. Adds a copy of the path to a list of char *. */
hlg_status add_path(pool *owner, list *paths, const char *path);

typedef struct staged_file {
    const char *path;
    char destination[PATH_MAX]; /* The path with links followed. */
    char temporary[PATH_MAX + 32];
    int mode;   /* Of the file that it replaces; else negative. */
    bool locks; /* See shared_file.h. */
} staged_file;

/* Collective. Creates the temporary file, empty. */
hlg_status stage_file(hlg_context *context, const char *path, staged_file *staged);
/* Has commit_file() give it the name for a partial result, and leave the whole one alone. */
void stage_as_partial(hlg_context *context, staged_file *staged);
/* Sets that name[PATH_MAX] for a path, and tells the user. */
void name_partial_output(hlg_context *context, const char *path, char *name);
/* Collective. Renames the temporary file, or removes it if any rank has failed. */
hlg_status commit_file(hlg_context *context, const staged_file *staged);

typedef struct text_sink text_sink;

void put_text(text_sink *sink, const char *text);
/* Each writes the number and then the character `after`. */
void put_integer(text_sink *sink, int64_t value, char after);
void put_real(text_sink *sink, double value, char after);

/* Local, and may be called twice, first only to be measured. */
typedef void (*text_composer)(const void *user, text_sink *sink);

typedef struct text_output {
    hlg_context *context;
    staged_file staged;
    int64_t length;
} text_output;

/* All collective. A file that was opened is always finished, which discards it after a failure. */
hlg_status text_output_open(hlg_context *context, const char *path, text_output *file);
/* Adds what each rank composes, in rank order. */
hlg_status text_output_append(text_output *file, text_composer compose, const void *user);
hlg_status text_output_finish(text_output *file);
/* The three in one. */
hlg_status write_text_file(hlg_context *context, const char *path, text_composer compose,
                           const void *user);

#endif
