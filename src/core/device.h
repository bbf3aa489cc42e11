/* The device table: memory and array primitives of the CPU or of one GPU.
 *
 * Calls take effect in order, but may return before they have run. They do nothing once the
 * context has failed. A "word" is eight bytes, an int64_t or a double. */
#ifndef HLG_CORE_DEVICE_H
#define HLG_CORE_DEVICE_H

#include "core/base.h"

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

typedef struct device {
    const char *name;
    bool is_host; /* Device memory is host memory, and calls are done when they return. */

    /* Makes this the calling thread's device; the caller may have used another meanwhile. */
    void (*select)(hlg_context *context);

    /* Only pools call these two, and never on the CPU. */
    void *(*allocate)(hlg_context *context, size_t bytes);
    void (*release)(hlg_context *context, void *block);

    /* `from` must stay as it is until the next wait, unless it is SMALL_UPLOAD_BYTES or fewer. */
    void (*upload)(hlg_context *context, void *to, const void *from, size_t bytes);
    /* Waits for all earlier calls. */
    void (*download)(hlg_context *context, void *to, const void *from, size_t bytes);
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

#endif
