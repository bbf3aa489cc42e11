/* Reading and writing HDF5 files. Each rank transfers its own slab, or range of rows, of a dataset,
 * in transfers of bounded size.
 *
 * Reading is local: each rank opens the file for itself, and an error fails that rank alone. In
 * writing, every rank makes every call that creates or extends something in the file. */
#ifndef HLG_IO_HDF5_FILE_H
#define HLG_IO_HDF5_FILE_H

#include <hdf5.h>

#include "core/context.h"
#include "io/file/output.h"

enum { HALOGRAPH_FORMAT = 1 };

typedef struct hdf5_file {
    hlg_context *context;
    const char *path;
    hid_t id;
    staged_file staged; /* When writing. */
    /* The caller's error handler, which is restored on closing. HDF5 prints no errors while the
     * file is open. */
    H5E_auto2_t error_handler;
    void *error_handler_data;
} hdf5_file;

/* A dataset of one dimension, or of two. Positions and counts are in rows. */
typedef struct hdf5_array {
    const hdf5_file *file;
    const char *name;
    hid_t id; /* Negative if the dataset is absent. */
    int64_t length;
    int width; /* 0 for one dimension. */
} hdf5_array;

/* Returns whether the path is a regular file with HDF5's signature. */
bool is_hdf5_file(const char *path);

/* Collective. Returns whether an input is HDF5, by its extension or else by the signature that rank
 * 0 finds in it. */
bool is_hdf5_input(hlg_context *context, const char *path);

/* Opens a file and checks its format number. Close it whatever the outcome. */
hlg_status hdf5_open(hlg_context *context, const char *path, hdf5_file *file);
/* Like hdf5_open(), for a file that need not have halograph's format number. */
hlg_status hdf5_open_any(hlg_context *context, const char *path, hdf5_file *file);
void hdf5_close(hdf5_file *file);

/* Fails with "PATH: cause". */
hlg_status hdf5_fail(const hdf5_file *file, const char *format, ...) PRINTF_LIKE(2);

bool hdf5_has(const hdf5_file *file, const char *name);
/* Returns how many datasets have two dimensions, and copies the last one's name to name[room]. */
int hdf5_count_tables(const hdf5_file *file, char *name, size_t room);
/* Fails unless the attribute is there and is one integer. */
int64_t hdf5_read_attribute(const hdf5_file *file, const char *object, const char *name);

/* Fails unless the dataset exists, has one dimension, and holds integers, booleans or, if allowed,
 * reals. */
hdf5_array hdf5_open_array(const hdf5_file *file, const char *name, bool reals_allowed);
/* Like hdf5_open_array(), for two dimensions and from `narrowest` to `widest` columns. */
hdf5_array hdf5_open_table(const hdf5_file *file, const char *name, bool reals_allowed,
                           int narrowest, int widest);
/* Like hdf5_open_array(), for strings. */
hdf5_array hdf5_open_strings(const hdf5_file *file, const char *name);
void hdf5_close_array(hdf5_array *array);
/* Returns the size of the dataset's items if they are integers, and else 0. */
size_t hdf5_integer_bytes(const hdf5_array *array);
/* The first reads an attribute of up to `room` numbers. The second reads the value that netCDF puts
 * in cells that were never written. Each leaves its result unchanged if the dataset has no such
 * value. */
void hdf5_read_real_attribute(const hdf5_array *array, const char *name, double *values, int room);
void hdf5_read_netcdf_fill(const hdf5_array *array, double *value);
/* Rounds the value to the precision of the dataset's reals. */
double hdf5_as_stored(const hdf5_array *array, double value);
/* Reads [first, first + count) as `type`; a value that the type cannot hold is a failure. */
void hdf5_read(const hdf5_array *array, hid_t type, int64_t first, int64_t count, void *values);

/* Fails unless offsets[rows + 1], read from `first` on, could be CSR row starts into `entries`. */
void hdf5_check_offsets(const hdf5_array *array, const hdf5_array *entries, int64_t first,
                        int64_t rows, const int64_t *offsets);

/* Collective. Creates a file under a temporary name. Call hdf5_finish() if, and only if, this
 * succeeds. */
hlg_status hdf5_create(hlg_context *context, const char *path, hdf5_file *file);
/* Collective. Closes the file, and gives it its name unless some rank has failed. */
hlg_status hdf5_finish(hdf5_file *file);
/* Collective. Closes the file without renaming it; the caller must then call commit_file(). */
void hdf5_close_output(hdf5_file *file);

/* All collective. */
void hdf5_create_group(const hdf5_file *file, const char *name);
void hdf5_write_attribute(const hdf5_file *file, const char *object, const char *name,
                          int64_t value);
void hdf5_write_integers_attribute(const hdf5_file *file, const char *object, const char *name,
                                   const int64_t *values, int count);
void hdf5_write_text_attribute(const hdf5_file *file, const char *object, const char *name,
                               const char *text);
hdf5_array hdf5_create_array(const hdf5_file *file, const char *name, hid_t type, int64_t length);
/* With a width of 0 the dataset has one dimension. */
hdf5_array hdf5_create_table(const hdf5_file *file, const char *name, hid_t type, int64_t length,
                             int width);
hdf5_array hdf5_create_growing_array(const hdf5_file *file, const char *name, hid_t type);
void hdf5_resize(hdf5_array *array, int64_t length);
/* Writes a dataset that is each rank's values[count] in rank order. */
void hdf5_write_slabs(const hdf5_file *file, const char *name, hid_t type, const void *values,
                      int64_t count);

/* Local. */
void hdf5_write(const hdf5_array *array, hid_t type, int64_t first, int64_t count,
                const void *values);
/* Collective. Joins the ends of what the ranks have just written into whole stripes. */
hlg_status hdf5_flush(const hdf5_file *file);

struct name_dictionary;

/* A new dataset that each rank fills with its own rows, in rank order, a word at a time. */
typedef struct hdf5_stream {
    hdf5_array array;
    hid_t word_type;
    pool memory;
    int64_t *words;
    int64_t next_row, count, capacity;
    struct name_lookup *lookup; /* Set if the words are ids that stand for names. */
} hdf5_stream;

/* Opening and closing are collective, and hdf5_put() is local. A word holds the bits of a double if
 * that is the dataset's type, and otherwise an integer. */
hdf5_stream hdf5_stream_open(const hdf5_file *file, const char *name, hid_t type, int64_t rows,
                             int width);
/* Works as hdf5_stream_open() does, for the ids of vertices. Unless `names` is NULL, no other
 * collective may be called until the stream is closed. */
hdf5_stream hdf5_stream_vertices(const hdf5_file *file, const char *name,
                                 const struct name_dictionary *names, int64_t rows);
void hdf5_stream_close(hdf5_stream *stream);
void hdf5_put(hdf5_stream *stream, int64_t word);

#endif
