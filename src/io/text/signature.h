/* Telling a file's format from its name or its first bytes, and naming the well-known formats that
 * are not read. */
#ifndef HLG_IO_TEXT_SIGNATURE_H
#define HLG_IO_TEXT_SIGNATURE_H

#include "io/text/reader.h"

typedef struct file_signature {
    const char *extensions; /* Such as "mtx|mm"; NULL if there are none. */
    const char *start; /* An extended regular expression, in any letter case; NULL if the content
                          tells nothing. */
} file_signature;

/* Whether the text starts with a match of such an expression. */
bool starts_like(const char *pattern, const char *text);
/* The start of the next line that is not blank. */
const char *skip_line(const char *text);

/* A further ".gz" is passed over. */
bool signature_fits_name(file_signature signature, const char *path);
bool signature_fits_content(file_signature signature, const text_file *file);

/* The name of a well-known format that is not read and that has this extension, or NULL. */
const char *foreign_format_by_name(const char *path);
/* Fails if the file has such a format, and asks for the `wanted` one. */
hlg_status refuse_foreign_format(const text_file *file, const char *wanted);

#endif
