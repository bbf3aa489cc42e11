#include "io/hdf5/file.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "comm/collective.h"
#include "io/hdf5/driver.h"

static hdf5_file start_quietly(hlg_context *context, const char *path)
{
    hdf5_file file = {.context = context, .path = path, .id = H5I_INVALID_HID};
    H5Eget_auto2(H5E_DEFAULT, &file.error_handler, &file.error_handler_data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return file;
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *text)
{
    if (depth == 0 && error->desc)
        snprintf(text, MESSAGE_BYTES, "%.*s", (int)strcspn(error->desc, "\n"), error->desc);
    return 0;
}

/* Fails with HDF5's own account of the call that has just gone wrong. */
static void fail_in_library(const hdf5_file *file, hlg_status status, const char *doing,
                            const char *object)
{
    char cause[MESSAGE_BYTES] = "HDF5 gives no reason";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, cause);
    fail(file->context, status, "%s: cannot %s %s: %s", file->path, doing, object, cause);
}

hlg_status hdf5_fail(const hdf5_file *file, const char *format, ...)
{
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(file->context, HLG_BAD_INPUT, "%s: %s", file->path, cause);
}

bool is_hdf5_file(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return false;
    hdf5_file quiet = start_quietly(NULL, path);
    bool signed_as_hdf5 = H5Fis_hdf5(path) > 0;
    hdf5_close(&quiet);
    return signed_as_hdf5;
}

bool is_hdf5_input(hlg_context *context, const char *path)
{
    return has_hdf5_extension(path) ||
           max_over_ranks(context, context->rank == 0 && is_hdf5_file(path));
}

hlg_status hdf5_open_any(hlg_context *context, const char *path, hdf5_file *file)
{
    *file = start_quietly(context, path);
    if (access(path, R_OK) != 0)
        return hdf5_fail(file, "%s", strerror(errno));
    hid_t properties = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MAJOR == 1 && H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
    /* Cray's DVS and some NFS mounts refuse HDF5's lock. No lock is needed, since halograph
     * replaces files and never changes them in place. */
    H5Pset_file_locking(properties, false, true);
#endif
    file->id = H5Fopen(path, H5F_ACC_RDONLY, properties);
    if (file->id < 0)
        fail_in_library(file, HLG_BAD_INPUT, "open it", "as HDF5");
    H5Pclose(properties);
    return context->status;
}

hlg_status hdf5_open(hlg_context *context, const char *path, hdf5_file *file)
{
    TRY(hdf5_open_any(context, path, file));
    int64_t format = hdf5_read_attribute(file, "/", "halograph_format");
    if (format < 1 || format > HALOGRAPH_FORMAT)
        hdf5_fail(file, "halograph_format is %" PRId64 ", and this version reads up to format %d",
                  format, HALOGRAPH_FORMAT);
    return context->status;
}

void hdf5_close(hdf5_file *file)
{
    if (file->id >= 0 && H5Fclose(file->id) < 0)
        fail_in_library(file, HLG_FAILED, "close", "the file");
    file->id = H5I_INVALID_HID;
    H5Eset_auto2(H5E_DEFAULT, file->error_handler, file->error_handler_data);
}

bool hdf5_has(const hdf5_file *file, const char *name)
{
    return file->id >= 0 && H5Lexists(file->id, name, H5P_DEFAULT) > 0;
}

typedef struct table_search {
    char *name;
    size_t room;
    int count;
} table_search;

static herr_t note_table(hid_t group, const char *name, const H5L_info_t *link, void *user)
{
    table_search *search = user;
    hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(group, name, H5P_DEFAULT) : -1;
    hid_t space = H5Dget_space(dataset);
    if (H5Sget_simple_extent_ndims(space) == 2) {
        snprintf(search->name, search->room, "%s", name);
        search->count++;
    }
    H5Sclose(space);
    H5Dclose(dataset);
    return 0;
}

int hdf5_count_tables(const hdf5_file *file, char *name, size_t room)
{
    table_search search = {name, room, 0};
    H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_NATIVE, note_table, &search);
    return search.count;
}

int64_t hdf5_read_attribute(const hdf5_file *file, const char *object, const char *name)
{
    int64_t value = 0;
    if (failed(file->context))
        return value;
    hid_t attribute = H5Aopen_by_name(file->id, object, name, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    double unrounded = 0;
    if (H5Sget_simple_extent_npoints(space) != 1 ||
        H5Aread(attribute, H5T_NATIVE_INT64, &value) < 0 ||
        (H5Aread(attribute, H5T_NATIVE_DOUBLE, &unrounded) >= 0 && unrounded != trunc(unrounded)))
        hdf5_fail(file, "%s needs an integer attribute '%s'; see docs/formats.md", object, name);
    H5Sclose(space);
    H5Aclose(attribute);
    return value;
}

void hdf5_read_real_attribute(const hdf5_array *array, const char *name, double *values, int room)
{
    const hdf5_file *file = array->file;
    if (failed(file->context) || H5Aexists(array->id, name) <= 0)
        return;
    hid_t attribute = H5Aopen(array->id, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) > room ||
        H5Aread(attribute, H5T_NATIVE_DOUBLE, values) < 0)
        hdf5_fail(file, "the attribute '%s' of %s must be at most %d number(s)", name, array->name,
                  room);
    H5Sclose(space);
    H5Aclose(attribute);
}

void hdf5_read_netcdf_fill(const hdf5_array *array, double *value)
{
    if (failed(array->file->context) || H5Aexists(array->id, "DIMENSION_LIST") <= 0)
        return;
    hid_t creation = H5Dget_create_plist(array->id);
    H5D_fill_value_t kind;
    if (H5Pfill_value_defined(creation, &kind) >= 0 && kind == H5D_FILL_VALUE_USER_DEFINED)
        H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, value);
    H5Pclose(creation);
}

double hdf5_as_stored(const hdf5_array *array, double value)
{
    hid_t type = H5Dget_type(array->id);
    double converted = value;
    bool rounded = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) < sizeof value &&
                   H5Tconvert(H5T_NATIVE_DOUBLE, type, 1, &converted, NULL, H5P_DEFAULT) >= 0 &&
                   H5Tconvert(type, H5T_NATIVE_DOUBLE, 1, &converted, NULL, H5P_DEFAULT) >= 0;
    H5Tclose(type);
    return rounded && isfinite(converted) ? converted : value;
}

/* Opens a dataset with a chunk cache that holds all the chunks that one row crosses. Rows are read
 * in pieces, and a compressed chunk that does not fit the cache, by default 1 MiB, would be
 * inflated again for each piece. */
static hid_t open_dataset(const hdf5_file *file, const char *name)
{
    const double most_bytes = 1 << 28;
    hid_t dataset = H5Dopen2(file->id, name, H5P_DEFAULT);
    hid_t creation = H5Dget_create_plist(dataset);
    hid_t space = H5Dget_space(dataset);
    hid_t type = H5Dget_type(dataset);
    hsize_t chunk[H5S_MAX_RANK] = {1, 1};
    hsize_t extents[H5S_MAX_RANK] = {1, 1};
    if (H5Pget_nfilters(creation) > 0 && H5Pget_chunk(creation, H5S_MAX_RANK, chunk) > 0 &&
        H5Sget_simple_extent_dims(space, extents, NULL) > 0) {
        double bytes = (double)H5Tget_size(type) * (double)chunk[0] * (double)chunk[1];
        double count = fmax(
            fmin(ceil((double)extents[1] / (double)chunk[1]), fmin(most_bytes / bytes, 1 << 12)),
            1);
        hid_t properties = H5Pcreate(H5P_DATASET_ACCESS);
        H5Pset_chunk_cache(properties, (size_t)(10 * count + 1), (size_t)(count * bytes),
                           H5D_CHUNK_CACHE_W0_DEFAULT);
        H5Dclose(dataset);
        dataset = H5Dopen2(file->id, name, properties);
        H5Pclose(properties);
    }
    H5Tclose(type);
    H5Sclose(space);
    H5Pclose(creation);
    return dataset;
}

typedef enum item_kind { INTEGERS, NUMBERS, STRINGS } item_kind;

static bool holds(H5T_class_t stored, item_kind wanted)
{
    if (wanted == STRINGS)
        return stored == H5T_STRING;
    return stored == H5T_INTEGER || stored == H5T_ENUM ||
           (stored == H5T_FLOAT && wanted == NUMBERS);
}

static hdf5_array open_checked(const hdf5_file *file, const char *name, item_kind wanted,
                               int narrowest, int widest)
{
    hdf5_array array = {.file = file, .name = name, .id = H5I_INVALID_HID};
    if (failed(file->context))
        return array;
    array.id = open_dataset(file, name);
    hid_t space = H5Dget_space(array.id);
    hid_t type = H5Dget_type(array.id);
    H5T_class_t kind = H5Tget_class(type);
    hsize_t extents[H5S_MAX_RANK] = {0};
    int dimensions = H5Sget_simple_extent_dims(space, extents, NULL);
    if (array.id < 0)
        hdf5_fail(file, "the dataset %s is missing; see docs/formats.md", name);
    else if (widest == 0 && dimensions != 1)
        hdf5_fail(file, "%s must have one dimension", name);
    else if (widest > 0 && dimensions != 2)
        hdf5_fail(file, "%s must have two dimensions", name);
    else if (widest > 0 && (extents[1] < (hsize_t)narrowest || extents[1] > (hsize_t)widest))
        hdf5_fail(file, "%s must have %d columns", name,
                  extents[1] < (hsize_t)narrowest ? narrowest : widest);
    else if (!holds(kind, wanted))
        hdf5_fail(file, "%s must hold %s", name,
                  wanted == STRINGS   ? "strings"
                  : wanted == NUMBERS ? "numbers"
                                      : "integers");
    array.length = failed(file->context) ? 0 : (int64_t)extents[0];
    array.width = failed(file->context) ? 0 : (int)extents[1];
    H5Tclose(type);
    H5Sclose(space);
    return array;
}

hdf5_array hdf5_open_table(const hdf5_file *file, const char *name, bool reals_allowed,
                           int narrowest, int widest)
{
    return open_checked(file, name, reals_allowed ? NUMBERS : INTEGERS, narrowest, widest);
}

hdf5_array hdf5_open_strings(const hdf5_file *file, const char *name)
{
    return open_checked(file, name, STRINGS, 0, 0);
}

hdf5_array hdf5_open_array(const hdf5_file *file, const char *name, bool reals_allowed)
{
    return hdf5_open_table(file, name, reals_allowed, 0, 0);
}

void hdf5_check_offsets(const hdf5_array *array, const hdf5_array *entries, int64_t first,
                        int64_t rows, const int64_t *offsets)
{
    for (int64_t i = 0; i <= rows && !failed(array->file->context); i++) {
        int64_t least = first + i == array->length - 1 ? entries->length : i ? offsets[i - 1] : 0;
        if (offsets[i] < least || offsets[i] > (first + i == 0 ? 0 : entries->length))
            hdf5_fail(array->file,
                      "%s[%" PRId64 "] is %" PRId64 "; offsets rise from 0 to %" PRId64
                      ", the length of %s",
                      array->name, first + i, offsets[i], entries->length, entries->name);
    }
}

void hdf5_close_array(hdf5_array *array)
{
    if (array->id >= 0)
        H5Dclose(array->id);
    array->id = H5I_INVALID_HID;
}

size_t hdf5_integer_bytes(const hdf5_array *array)
{
    hid_t type = H5Dget_type(array->id);
    size_t bytes = H5Tget_class(type) == H5T_INTEGER ? H5Tget_size(type) : 0;
    H5Tclose(type);
    return bytes;
}

/* Left alone, HDF5 would clip a value that is out of range. */
static H5T_conv_ret_t refuse_overflow(H5T_conv_except_t exception, hid_t from_type, hid_t to_type,
                                      void *from, void *to, void *user)
{
    (void)from_type, (void)to_type, (void)from, (void)to, (void)user;
    bool overflow = exception == H5T_CONV_EXCEPT_RANGE_HI || exception == H5T_CONV_EXCEPT_RANGE_LOW;
    return overflow ? H5T_CONV_ABORT : H5T_CONV_UNHANDLED;
}

/* Reads into `into`, or else writes `from`. */
static void transfer(const hdf5_array *array, hid_t type, int64_t first, int64_t count, char *into,
                     const char *from)
{
    hlg_context *context = array->file->context;
    int64_t item_bytes = (int64_t)H5Tget_size(type) * GREATER(array->width, 1);
    int64_t most = divide_up(context->tuning.message_bytes, item_bytes);
    hid_t in_file = H5Dget_space(array->id);
    hid_t properties = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_type_conv_cb(properties, refuse_overflow, NULL);
    for (int64_t done = 0; done < count && !failed(context); done += most) {
        hsize_t start[2] = {(hsize_t)first + (hsize_t)done, 0};
        hsize_t extents[2] = {(hsize_t)LESSER(count - done, most), (hsize_t)array->width};
        hid_t in_memory = H5Screate_simple(array->width ? 2 : 1, extents, NULL);
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, extents, NULL);
        int64_t skip = done * item_bytes;
        if (into && H5Dread(array->id, type, in_memory, in_file, properties, into + skip) < 0)
            fail_in_library(array->file, HLG_BAD_INPUT, "read", array->name);
        if (!into && H5Dwrite(array->id, type, in_memory, in_file, properties, from + skip) < 0)
            fail_in_library(array->file, HLG_FAILED, "write", array->name);
        H5Sclose(in_memory);
    }
    H5Pclose(properties);
    H5Sclose(in_file);
}

void hdf5_read(const hdf5_array *array, hid_t type, int64_t first, int64_t count, void *values)
{
    transfer(array, type, first, count, values, NULL);
}

void hdf5_write(const hdf5_array *array, hid_t type, int64_t first, int64_t count,
                const void *values)
{
    transfer(array, type, first, count, NULL, values);
}

hlg_status hdf5_create(hlg_context *context, const char *path, hdf5_file *file)
{
    staged_file staged;
    TRY(stage_file(context, path, &staged));
    *file = start_quietly(context, path);
    file->staged = staged;
    file->id = create_shared_hdf5(context, &staged);
    if (file->id < 0)
        fail_in_library(file, HLG_FAILED, "create", "the file");
    if (agree(context) != HLG_OK)
        return hdf5_finish(file);
    hdf5_write_attribute(file, "/", "halograph_format", HALOGRAPH_FORMAT);
    return HLG_OK;
}

hlg_status hdf5_flush(const hdf5_file *file)
{
    TRY(agree(file->context));
    return stripe_writer_flush(writer_of_shared_hdf5(file->id));
}

void hdf5_close_output(hdf5_file *file)
{
    hsize_t size = 0;
    hdf5_flush(file);
    H5Fget_filesize(file->id, &size);
    int64_t sizes[] = {(int64_t)size, -(int64_t)size};
    if (agree_on_minima(file->context, sizes, 2) == HLG_OK && sizes[0] != -sizes[1])
        fail(file->context, HLG_FAILED, "%s: the ranks' HDF5 libraries lay it out differently",
             file->path);
    hdf5_close(file);
}

hlg_status hdf5_finish(hdf5_file *file)
{
    hdf5_close_output(file);
    return commit_file(file->context, &file->staged);
}

void hdf5_create_group(const hdf5_file *file, const char *name)
{
    hid_t group = H5Gcreate2(file->id, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (group < 0)
        fail_in_library(file, HLG_FAILED, "create", name);
    H5Gclose(group);
}

/* Closes `space`. */
static void write_attribute(const hdf5_file *file, const char *object, const char *name, hid_t type,
                            hid_t space, const void *values)
{
    hid_t attribute = H5Acreate_by_name(file->id, object, name, type, space, H5P_DEFAULT,
                                        H5P_DEFAULT, H5P_DEFAULT);
    if (H5Awrite(attribute, type, values) < 0)
        fail_in_library(file, HLG_FAILED, "write", name);
    H5Aclose(attribute);
    H5Sclose(space);
}

void hdf5_write_attribute(const hdf5_file *file, const char *object, const char *name,
                          int64_t value)
{
    write_attribute(file, object, name, H5T_NATIVE_INT64, H5Screate(H5S_SCALAR), &value);
}

void hdf5_write_integers_attribute(const hdf5_file *file, const char *object, const char *name,
                                   const int64_t *values, int count)
{
    write_attribute(file, object, name, H5T_NATIVE_INT64,
                    H5Screate_simple(1, &(hsize_t){(hsize_t)count}, NULL), values);
}

void hdf5_write_text_attribute(const hdf5_file *file, const char *object, const char *name,
                               const char *text)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, strlen(text));
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    write_attribute(file, object, name, type, H5Screate(H5S_SCALAR), text);
    H5Tclose(type);
}

static hdf5_array create_array(const hdf5_file *file, const char *name, hid_t type, int64_t length,
                               int width, bool grows)
{
    /* Items in a chunk: few enough that small files stay small, and enough that large files do not
     * have too many chunks. */
    const hsize_t chunk = (1 << 17) / GREATER(H5Tget_size(type), sizeof(int64_t));
    const hsize_t unlimited = H5S_UNLIMITED;
    hsize_t extents[2] = {(hsize_t)length, (hsize_t)width};
    hid_t space = H5Screate_simple(width ? 2 : 1, extents, grows ? &unlimited : NULL);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    if (grows)
        H5Pset_chunk(creation, 1, &chunk);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    hdf5_array array = {.file = file, .name = name, .length = length, .width = width};
    array.id = H5Dcreate2(file->id, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    if (array.id < 0)
        fail_in_library(file, HLG_FAILED, "create", name);
    H5Pclose(creation);
    H5Sclose(space);
    return array;
}

hdf5_array hdf5_create_array(const hdf5_file *file, const char *name, hid_t type, int64_t length)
{
    return create_array(file, name, type, length, 0, false);
}

hdf5_array hdf5_create_table(const hdf5_file *file, const char *name, hid_t type, int64_t length,
                             int width)
{
    return create_array(file, name, type, length, width, false);
}

hdf5_array hdf5_create_growing_array(const hdf5_file *file, const char *name, hid_t type)
{
    return create_array(file, name, type, 0, 0, true);
}

void hdf5_resize(hdf5_array *array, int64_t length)
{
    if (length != array->length && H5Dset_extent(array->id, &(hsize_t){(hsize_t)length}) < 0)
        fail_in_library(array->file, HLG_FAILED, "extend", array->name);
    array->length = length;
}

void hdf5_write_slabs(const hdf5_file *file, const char *name, hid_t type, const void *values,
                      int64_t count)
{
    int64_t first = sum_over_earlier_ranks(file->context, count);
    hdf5_array array = hdf5_create_array(file, name, type, sum_over_ranks(file->context, count));
    hdf5_write(&array, type, first, count, values);
    hdf5_close_array(&array);
    hdf5_flush(file);
}
