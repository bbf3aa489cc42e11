#include "io/hdf5/names.h"

#include "comm/collective.h"

hid_t hdf5_string_type(size_t bytes)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, bytes);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

hid_t hdf5_vertex_type(const name_dictionary *names)
{
    return names ? hdf5_string_type((size_t)names->longest) : H5Tcopy(H5T_NATIVE_INT64);
}

hdf5_array hdf5_create_growing_vertices(const hdf5_file *file, const char *name,
                                        const name_dictionary *names)
{
    hid_t type = hdf5_vertex_type(names);
    hdf5_array array = hdf5_create_growing_array(file, name, type);
    H5Tclose(type);
    return array;
}

/* A buffer of padded names, which is written whenever it is full. */
typedef struct padded_names {
    const hdf5_array *array;
    hid_t type;
    char *text; /* [capacity * width] */
    int64_t width, next_row, count, capacity;
} padded_names;

static void flush_padded(padded_names *padded)
{
    hdf5_write(padded->array, padded->type, padded->next_row, padded->count, padded->text);
    padded->next_row += padded->count;
    padded->count = 0;
}

static void pad_name(void *user, slice name)
{
    padded_names *padded = user;
    char *row = padded->text + padded->count * padded->width;
    memcpy(row, name.start, slice_length(name));
    memset(row + slice_length(name), 0, (size_t)padded->width - slice_length(name));
    if (++padded->count == padded->capacity)
        flush_padded(padded);
}

void hdf5_write_names(const hdf5_array *array, name_lookup *lookup, int64_t first, int64_t count,
                      const int64_t *ids)
{
    hlg_context *context = array->file->context;
    int64_t width = lookup->dictionary->longest;
    padded_names padded = {.array = array,
                           .type = hdf5_vertex_type(lookup->dictionary),
                           .width = width,
                           .next_row = first,
                           .capacity = LESSER(context->tuning.piece_bytes / 2 / width + 1, count)};
    pool scratch = pool_open(context);
    padded.text = pool_take(&scratch, padded.capacity, (size_t)width);
    name_lookup_visit(lookup, ids, count, pad_name, &padded);
    flush_padded(&padded);
    H5Tclose(padded.type);
    pool_close(&scratch);
}

void hdf5_write_vertices(const hdf5_array *array, const name_dictionary *names, int64_t first,
                         int64_t count, const int64_t *ids)
{
    if (!names) {
        hdf5_write(array, H5T_NATIVE_INT64, first, count, ids);
        return;
    }
    name_lookup lookup;
    if (name_lookup_open(names, &lookup) == HLG_OK)
        hdf5_write_names(array, &lookup, first, count, ids);
    name_lookup_close(&lookup);
}

void hdf5_write_vertex_slabs(const hdf5_file *file, const char *name, const name_dictionary *names,
                             const int64_t *ids, int64_t count)
{
    hlg_context *context = file->context;
    int64_t first = sum_over_earlier_ranks(context, count);
    hid_t type = hdf5_vertex_type(names);
    hdf5_array array = hdf5_create_array(file, name, type, sum_over_ranks(context, count));
    H5Tclose(type);
    hdf5_write_vertices(&array, names, first, count, ids);
    hdf5_close_array(&array);
    hdf5_flush(file);
}

static void add_name(const hdf5_array *array, int64_t row, slice name, pool *owner,
                     name_list *names)
{
    const char *fault = name_fault(owner->context, name);
    if (fault)
        hdf5_fail(array->file, "%s[%" PRId64 "] %s", array->name, row, fault);
    name_list_add(owner, names, name);
}

void hdf5_read_names(const hdf5_array *array, int64_t first, int64_t count, pool *owner,
                     name_list *names)
{
    hlg_context *context = owner->context;
    if (failed(context))
        return;
    hid_t stored = H5Dget_type(array->id);
    bool varies = H5Tis_variable_str(stored) > 0;
    size_t width = varies ? sizeof(char *) : H5Tget_size(stored);
    hid_t type = hdf5_string_type(varies ? H5T_VARIABLE : width);
    H5Tset_cset(type, H5Tget_cset(stored)); /* HDF5 does not convert between character sets. */
    /* HDF5 allocates strings of variable length itself, so only a few are read at a time. */
    int64_t most = divide_up(context->tuning.piece_bytes, varies ? 1024 : (int64_t)width + 1);
    void *piece = pool_take(owner, LESSER(most, count), width);
    for (int64_t done = 0; done < count && !failed(context); done += most) {
        int64_t rows = LESSER(count - done, most);
        memset(piece, 0, (size_t)rows * width);
        hdf5_read(array, type, first + done, rows, piece);
        for (int64_t i = 0; i < rows; i++) {
            char *text = varies ? ((char **)piece)[i] : (char *)piece + (size_t)i * width;
            size_t length = !text ? 0 : varies ? strlen(text) : strnlen(text, width);
            add_name(array, first + done + i, text ? (slice){text, text + length} : slice_of(""),
                     owner, names);
            if (varies)
                H5free_memory(text);
        }
    }
    pool_drop(owner, piece);
    H5Tclose(type);
    H5Tclose(stored);
}

double hdf5_name_bytes(const hdf5_array *array)
{
    enum { SAMPLED_NAMES = 64 };
    hlg_context *context = array->file->context;
    if (failed(context) || array->length == 0)
        return 0;
    hid_t stored = H5Dget_type(array->id);
    bool varies = H5Tis_variable_str(stored) > 0;
    double length = (double)H5Tget_size(stored);
    H5Tclose(stored);
    if (varies) {
        pool scratch = pool_open(context);
        name_list sample = {0};
        int64_t count = LESSER(array->length, SAMPLED_NAMES);
        hdf5_read_names(array, 0, count, &scratch, &sample);
        length = (double)sample.text.count / (double)count;
        pool_close(&scratch);
    }
    return length * (double)array->length;
}
