/* Recognising a file's format from its name or its first bytes. Well-known formats that halograph
 * does not read ("foreign" ones) are recognised too, so that a message can name them. */
#ifndef HLG_IO_TEXT_SIGNATURE_H
#define HLG_IO_TEXT_SIGNATURE_H

#include "io/text/reader.h"

typedef struct file_signature {
    const char *extensions; /* Such as "mtx|mm"; NULL if there are none. */
    /* An extended regular expression that the start of the content matches, in any letter case;
     * NULL if the content does not identify the format. */
    const char *start;
} file_signature;

/* Returns whether the text starts with a match of the extended regular expression, in any letter
 * case. */
bool starts_like(const char *pattern, const char *text);
/* The start of the next line that is not blank. */
const char *skip_line(const char *text);

/* A final ".gz" in the path is ignored. */
bool signature_fits_name(file_signature signature, const char *path);
bool signature_fits_content(file_signature signature, const text_file *file);

/* The name of a well-known format that is not read and that has this extension, or NULL. */
const char *foreign_format_by_name(const char *path);
/* Fails if the file has a foreign format, with a message that asks for the `wanted` format. */
hlg_status refuse_foreign_format(const text_file *file, const char *wanted);

#endif
