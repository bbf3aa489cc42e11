/* The device table: memory and array primitives of the CPU or of one GPU.
 *
 * Calls take effect in order, but may return before they have run. They do nothing once the
 * context has failed. A "word" is eight bytes, an int64_t or a double. */
#ifndef HLG_CORE_DEVICE_H
#define HLG_CORE_DEVICE_H

#include "core/pool.h"

/* A value, encoded as an integer key that sorts as the values do, and the id of its holder. */
typedef struct argmin_pair {
    int64_t key, id;
} argmin_pair;

/* Maps a double's bits to an integer that sorts as the doubles do. The bits of negative doubles
 * sort backwards, so their magnitudes are flipped. The map is its own inverse. */
HOST_DEVICE int64_t order_preserving(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* Returns an integer that is least for the greatest value. Ranks and threads reduce by minimum, so
 * this is how they find a maximum. */
HOST_DEVICE int64_t extreme_key(double value)
{
    return order_preserving(bits_of(-value));
}

HOST_DEVICE double extreme_of_key(int64_t key)
{
    return -double_of(order_preserving(key));
}

HOST_DEVICE argmin_pair argmin_pair_of(double value, int64_t id)
{
    /* Adding 0.0 turns -0 into 0. */
    argmin_pair result = {order_preserving(bits_of(value + 0.0)), id};
    return result;
}

/* Returns a pair that is greater than any other. Its key is that of a NaN. */
HOST_DEVICE argmin_pair argmin_identity(void)
{
    argmin_pair result = {INT64_MAX, INT64_MAX};
    return result;
}

HOST_DEVICE argmin_pair argmin_lesser(argmin_pair a, argmin_pair b)
{
    return b.key < a.key || (b.key == a.key && b.id < a.id) ? b : a;
}

enum { SMALL_UPLOAD_BYTES = 128 };

/* Device arrays to be sorted by key, and spare ones of the same size. A sort may swap the two. */
typedef struct sort_arrays {
    uint64_t *keys, *spare_keys;
    int64_t *values, *spare_values; /* Both NULL to sort the keys alone. */
} sort_arrays;

typedef struct device {
    const char *name;
    bool is_host; /* Device memory is host memory, and calls are done when they return. */

    /* Makes this the calling thread's device; the caller may have used another meanwhile. */
    void (*select)(hlg_context *context);

    /* Only pools call these four, and never on the CPU. A `pinned` block is host memory that the
     * GPU can copy from at the link's full rate. */
    void *(*allocate)(hlg_context *context, size_t bytes, bool pinned);
    void (*release)(hlg_context *context, void *block, bool pinned);
    /* Pins a block of host memory, and returns the address at which kernels reach it, or NULL. */
    void *(*map)(hlg_context *context, void *block, size_t bytes);
    void (*unmap)(hlg_context *context, void *block);

    /* `from` must stay as it is until the next wait, unless it is SMALL_UPLOAD_BYTES or fewer. */
    void (*upload)(hlg_context *context, void *to, const void *from, size_t bytes);
    /* Waits for all earlier calls. */
    void (*download)(hlg_context *context, void *to, const void *from, size_t bytes);
    /* Within the device. The two ranges must not overlap. */
    void (*copy)(hlg_context *context, void *to, const void *from, size_t bytes);
    void (*wait)(hlg_context *context);

    void (*fill)(hlg_context *context, void *words, int64_t count, int64_t word);
    /* to[i] = words[at[i]] */
    void (*gather)(hlg_context *context, void *to, const void *words, const local_index *at,
                   int64_t count);
    /* words[at[i]] = min(words[at[i]], from[i]) as integers; `at` may repeat. */
    void (*scatter_min)(hlg_context *context, void *words, const local_index *at, const void *from,
                        int64_t count);
    /* Replaces each count by the sum of those before it. */
    void (*scan)(hlg_context *context, int64_t *counts, int64_t count);
    /* A stable sort of fewer than 2^31 keys, all below 2^key_bits. */
    void (*sort)(hlg_context *context, sort_arrays *arrays, int64_t count, int key_bits);
    /* Returns the least values[i] with ids[i], or with i if `ids` is NULL. For an empty array it
     * returns argmin_identity(). Waits for all earlier calls. */
    argmin_pair (*argmin)(hlg_context *context, const double *values, const int64_t *ids,
                          int64_t count);

    /* For profilers: ends the open range and, unless `name` is NULL, opens another. */
    void (*name_range)(hlg_context *context, const char *name);
    void (*close)(hlg_context *context);
} device;

extern const device cpu_device;

/* Returns how many threads to use for a loop that costs as much as visiting `work` arcs. */
int threads_for(const hlg_context *context, int64_t work);

/* Waits for the device, and returns one of its words; 0 after a failure. */
int64_t download_word(hlg_context *context, const int64_t *word);
/* Turns the device's counts[count] into offsets[count + 1] in place, and returns their total. */
int64_t counts_to_offsets(hlg_context *context, int64_t *counts, int64_t count);

sort_arrays take_sort_arrays(pool *owner, int64_t count, bool with_values);

/* Work that needs scratch space goes in pieces. Returns how many items a piece should have, if each
 * needs `scratch_bytes` and the rank's data takes `data_bytes`. A CPU's pieces fit its cache. A
 * GPU's grow with the data, to pay for their launches. */
int64_t piece_items(const hlg_context *context, double data_bytes, size_t scratch_bytes);
/* The most scratch space that such a piece takes on a GPU. */
double gpu_piece_bytes(const hlg_context *context, double data_bytes);

#endif
