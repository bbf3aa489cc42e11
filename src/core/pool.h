/* Counted allocation. A pool owns the host and device blocks taken from it, so one call frees all
 * of a function's scratch or an object's arrays. Host blocks may be taken from any thread.
 *
 * Taking returns NULL, with the context failed, if memory or the limit runs out or the context had
 * failed before. So of several blocks taken in a row only the last needs checking. */
#ifndef HLG_CORE_POOL_H
#define HLG_CORE_POOL_H

#include "core/base.h"

typedef struct memory_account {
    size_t used, peak, limit;
    const char *limit_origin; /* What set the limit, for the message. */
} memory_account;

typedef struct pool {
    hlg_context *context;
    struct pool_block *blocks;
    size_t count, capacity;
} pool;

pool pool_open(hlg_context *context);
void pool_close(pool *owner);

void *pool_take(pool *owner, int64_t count, size_t item_bytes);
void *pool_take_zeroed(pool *owner, int64_t count, size_t item_bytes);
void *pool_take_device(pool *owner, int64_t count, size_t item_bytes);
/* Host memory for uploads, which a GPU reads at the full rate of its link. */
void *pool_take_pinned(pool *owner, int64_t count, size_t item_bytes);
/* Takes whole words, so the block may be up to 7 bytes longer. */
void *pool_take_device_zeroed(pool *owner, int64_t count, size_t item_bytes);

/* Works as realloc() does: `block` may be NULL, and stays valid if the result is NULL. */
void *pool_resize(pool *owner, void *block, int64_t count, size_t item_bytes);
/* Gives back the end of a device block, where that pays. Returns the block's new address. */
void *pool_shrink_device(pool *owner, void *block, int64_t count, size_t item_bytes);

/* Moves a block from one pool to another, and returns it; NULL after a failure. */
void *pool_adopt(pool *owner, pool *former, void *block);
/* Frees one block early. Pointers that the pool does not own, NULL among them, are ignored. */
void pool_drop(pool *owner, const void *block);
/* Counts, until the pool is closed, host memory that a library is about to allocate. */
void pool_set_aside(pool *owner, int64_t bytes);

/* The bytes that pool_take() and pool_take_device() may still take. */
size_t host_memory_left(const hlg_context *context);
size_t device_memory_left(const hlg_context *context);

/* These return a device copy of a host array, and a host copy of a device array. The CPU has only
 * one memory, so there both return their argument, without its const as strchr() does. Both return
 * NULL for NULL. The host array must not change until the next wait for the device. */
void *pool_to_device(pool *owner, const void *host, int64_t count, size_t item_bytes);
void *pool_to_host(pool *owner, const void *on_device, int64_t count, size_t item_bytes);

/* Pins the pool's block `host`, and returns the address at which the GPU's kernels reach it over
 * the link. They must use MAY_BE_SPILLED(). The address lasts as long as the block, and must not
 * itself be dropped. A block of less than a page is copied instead. */
void *pool_spill(pool *owner, const void *host);
/* Works as pool_to_device() does if that leaves `reserve` bytes free, and else as pool_spill(). */
void *pool_to_device_or_spill(pool *owner, const void *host, int64_t count, size_t item_bytes,
                              size_t reserve);

#define TAKE(owner, type, count) ((type *)pool_take(owner, count, sizeof(type)))
#define TAKE_ZEROED(owner, type, count) ((type *)pool_take_zeroed(owner, count, sizeof(type)))
#define TAKE_DEVICE(owner, type, count) ((type *)pool_take_device(owner, count, sizeof(type)))
#define TAKE_DEVICE_ZEROED(owner, type, count)                                                     \
    ((type *)pool_take_device_zeroed(owner, count, sizeof(type)))

/* A host array that grows. Starts as {0}. */
typedef struct list {
    void *items;
    int64_t count, capacity;
} list;

/* Adds `count` items and returns the first of them for the caller to fill, or NULL. */
void *list_extend(pool *owner, list *array, int64_t count, size_t item_bytes);

void list_append(pool *owner, list *array, const void *items, int64_t count, size_t item_bytes);

/* Appends zeros to a list of int64_t until it has at least `count` items. */
bool extend_with_zeros(pool *owner, list *array, int64_t count);

/* A reusable device buffer for short-lived arrays. It only ever grows, and loses its contents when
 * it does. Starts as {0}. */
typedef struct staging_buffer {
    void *block;
    size_t bytes;
} staging_buffer;

void *staging_reserve(pool *owner, staging_buffer *buffer, int64_t count, size_t item_bytes);
/* Works as pool_to_device() does, but the copy lasts only until the buffer is used again. */
void *staging_upload(pool *owner, staging_buffer *buffer, void *host, int64_t count,
                     size_t item_bytes);

#define EXTEND(owner, array, type, count) ((type *)list_extend(owner, array, count, sizeof(type)))

#endif
