#include "core/pool.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/context.h"
#include "core/device.h"

typedef enum block_kind { BLOCK_HOST, BLOCK_ZEROED, BLOCK_PINNED, BLOCK_DEVICE } block_kind;

typedef struct pool_block {
    void *address;
    size_t bytes;
    block_kind kind;
    void *mapped; /* The GPU's address of a host block that is spilled, or NULL. */
} pool_block;

/* The size of two huge pages. A smaller block might not contain an aligned one. */
enum { HUGE_PAGE_THRESHOLD = 4 << 20 };

pool pool_open(hlg_context *context)
{
    return (pool){.context = context};
}

static memory_account *account_for(hlg_context *context, block_kind kind)
{
    return kind == BLOCK_DEVICE ? &context->device_memory : &context->host_memory;
}

static bool is_from_gpu(block_kind kind)
{
    return kind == BLOCK_PINNED || kind == BLOCK_DEVICE;
}

/* Returns at least 1, so that an empty array still has an address, and SIZE_MAX on overflow. */
static size_t bytes_for(int64_t count, size_t item_bytes)
{
    size_t bytes;
    if (count < 0 || __builtin_mul_overflow((size_t)count, item_bytes, &bytes))
        return SIZE_MAX;
    return GREATER(bytes, 1);
}

static bool within_limit(hlg_context *context, block_kind kind, size_t more)
{
    const memory_account *account = account_for(context, kind);
    if (more <= account->limit - account->used)
        return true;
    context->refuse_for_memory(context, account, (double)account->used + (double)more);
    return false;
}

static void charge(memory_account *account, size_t bytes)
{
    account->used += bytes;
    account->peak = GREATER(account->peak, account->used);
}

/* Graph kernels read at random, so with small pages most of their loads miss the TLB. */
static void prefer_huge_pages(char *address, size_t bytes)
{
    if (bytes < HUGE_PAGE_THRESHOLD)
        return;
    size_t lead = (uintptr_t)address % (size_t)sysconf(_SC_PAGESIZE);
    madvise(address - lead, bytes + lead, MADV_HUGEPAGE);
}

/* CUDA pins whole pages, and none twice. So a host block that might be spilled ends in a margin,
 * which keeps the next block off its last page. Returns 0 for a block that is never spilled. */
static size_t margin_for(const hlg_context *context, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return context->gpu_device && bytes >= page && bytes < SIZE_MAX - page ? page : 0;
}

/* A GPU's page table has 8 bytes for each page of 4 KiB that is mapped. */
static size_t page_table_bytes(const pool_block *block)
{
    return block->bytes / 512;
}

/* Gives `block` its new size, keeping what it holds. */
static void *allocate(hlg_context *context, pool_block *block, size_t bytes)
{
    if (bytes > block->bytes && (failed(context) || //
                                 !within_limit(context, block->kind, bytes - block->bytes)))
        return NULL;
    size_t on_host = bytes + margin_for(context, bytes);
    void *address = is_from_gpu(block->kind)
                        ? context->gpu_device->allocate(context, bytes, block->kind == BLOCK_PINNED)
                    : block->kind == BLOCK_ZEROED ? calloc(on_host, 1)
                                                  : realloc(block->address, on_host);
    if (!address) {
        fail(context, HLG_NO_MEMORY, "rank %d ran out of %s memory asking for %zu bytes",
             context->rank, block->kind == BLOCK_DEVICE ? "device" : "host", bytes);
        return NULL;
    }
    if (!is_from_gpu(block->kind)) {
        block->kind = BLOCK_HOST;
        prefer_huge_pages(address, bytes);
    }
    charge(account_for(context, block->kind), bytes - block->bytes);
    block->address = address;
    block->bytes = bytes;
    return address;
}

static bool make_room_for_block(pool *owner)
{
    if (owner->count < owner->capacity)
        return true;
    size_t capacity = 2 * owner->capacity + 16;
    pool_block *blocks = realloc(owner->blocks, capacity * sizeof *blocks);
    if (!blocks) {
        fail_for_host_memory(owner->context);
        return false;
    }
    owner->blocks = blocks;
    owner->capacity = capacity;
    return true;
}

static void *take(pool *owner, size_t bytes, block_kind kind)
{
    pool_block block = {.kind = kind};
#pragma omp critical(halograph_memory)
    if (make_room_for_block(owner) && allocate(owner->context, &block, bytes))
        owner->blocks[owner->count++] = block;
    return block.address;
}

void *pool_take(pool *owner, int64_t count, size_t item_bytes)
{
    return take(owner, bytes_for(count, item_bytes), BLOCK_HOST);
}

void *pool_take_zeroed(pool *owner, int64_t count, size_t item_bytes)
{
    return take(owner, bytes_for(count, item_bytes), BLOCK_ZEROED);
}

void *pool_take_device(pool *owner, int64_t count, size_t item_bytes)
{
    block_kind kind = owner->context->device->is_host ? BLOCK_HOST : BLOCK_DEVICE;
    return take(owner, bytes_for(count, item_bytes), kind);
}

void *pool_take_pinned(pool *owner, int64_t count, size_t item_bytes)
{
    block_kind kind = owner->context->device->is_host ? BLOCK_HOST : BLOCK_PINNED;
    return take(owner, bytes_for(count, item_bytes), kind);
}

void *pool_take_device_zeroed(pool *owner, int64_t count, size_t item_bytes)
{
    hlg_context *context = owner->context;
    if (context->device->is_host)
        return pool_take_zeroed(owner, count, item_bytes);
    int64_t words = (int64_t)((bytes_for(count, item_bytes) - 1) / sizeof(int64_t) + 1);
    void *block = pool_take_device(owner, words, sizeof(int64_t));
    context->device->fill(context, block, words, 0);
    return block;
}

void pool_set_aside(pool *owner, int64_t bytes)
{
    hlg_context *context = owner->context;
    if (failed(context) || !within_limit(context, BLOCK_HOST, (size_t)bytes) ||
        !make_room_for_block(owner))
        return;
    charge(&context->host_memory, (size_t)bytes);
    owner->blocks[owner->count++] = (pool_block){.bytes = (size_t)bytes, .kind = BLOCK_HOST};
}

static pool_block *find_block(const pool *owner, const void *address)
{
    for (size_t i = owner->count; address && i-- > 0;)
        if (owner->blocks[i].address == address)
            return &owner->blocks[i];
    return NULL;
}

void *pool_resize(pool *owner, void *block, int64_t count, size_t item_bytes)
{
    if (!block)
        return pool_take(owner, count, item_bytes);
    void *resized;
#pragma omp critical(halograph_memory)
    resized = allocate(owner->context, find_block(owner, block), bytes_for(count, item_bytes));
    return resized;
}

static void release(hlg_context *context, const pool_block *block)
{
    account_for(context, block->kind)->used -= block->bytes;
    if (block->mapped) {
        context->gpu_device->unmap(context, block->address);
        context->spilled_memory.used -= block->bytes;
        context->device_memory.used -= page_table_bytes(block);
    }
    if (is_from_gpu(block->kind))
        context->gpu_device->release(context, block->address, block->kind == BLOCK_PINNED);
    else
        free(block->address);
}

void pool_drop(pool *owner, const void *block)
{
#pragma omp critical(halograph_memory)
    {
        pool_block *found = find_block(owner, block);
        if (found) {
            release(owner->context, found);
            *found = owner->blocks[--owner->count];
        }
    }
}

void *pool_shrink_device(pool *owner, void *block, int64_t count, size_t item_bytes)
{
    hlg_context *context = owner->context;
    const pool_block *found = find_block(owner, block);
    size_t bytes = bytes_for(count, item_bytes);
    if (!found || failed(context))
        return block;
    if (found->kind != BLOCK_DEVICE)
        return pool_resize(owner, block, count, item_bytes);
    /* A GPU must copy the block, which would raise the peak unless most of it is given back. */
    if (bytes > found->bytes / 2 || bytes > device_memory_left(context))
        return block;
    void *smaller = pool_take_device(owner, count, item_bytes);
    context->device->copy(context, smaller, block, (size_t)count * item_bytes);
    pool_drop(owner, block);
    return smaller;
}

void *pool_adopt(pool *owner, pool *former, void *block)
{
    pool_block *found = find_block(former, block);
    if (!found || !make_room_for_block(owner))
        return NULL;
    owner->blocks[owner->count++] = *found;
    *found = former->blocks[--former->count];
    return block;
}

void pool_close(pool *owner)
{
#pragma omp critical(halograph_memory)
    while (owner->count > 0)
        release(owner->context, &owner->blocks[--owner->count]);
    free(owner->blocks);
    *owner = pool_open(owner->context);
}

size_t host_memory_left(const hlg_context *context)
{
    return context->host_memory.limit - context->host_memory.used;
}

size_t device_memory_left(const hlg_context *context)
{
    const memory_account *account =
        context->device->is_host ? &context->host_memory : &context->device_memory;
    return account->limit - account->used;
}

void *pool_to_device(pool *owner, const void *host, int64_t count, size_t item_bytes)
{
    hlg_context *context = owner->context;
    if (!host || context->device->is_host)
        return (void *)host;
    void *copy = pool_take_device(owner, count, item_bytes);
    if (copy)
        context->device->upload(context, copy, host, (size_t)count * item_bytes);
    return copy;
}

void *pool_spill(pool *owner, const void *host)
{
    hlg_context *context = owner->context;
    pool_block *block = find_block(owner, host);
    if (!block || block->mapped)
        return block ? block->mapped : NULL;
    if (margin_for(context, block->bytes) == 0)
        return pool_to_device(owner, host, (int64_t)block->bytes, 1);
    if (failed(context) || !within_limit(context, BLOCK_DEVICE, page_table_bytes(block)))
        return NULL;
    block->mapped = context->gpu_device->map(context, block->address, block->bytes);
    if (block->mapped) {
        charge(&context->spilled_memory, block->bytes);
        charge(&context->device_memory, page_table_bytes(block));
    }
    return block->mapped;
}

void *pool_to_device_or_spill(pool *owner, const void *host, int64_t count, size_t item_bytes,
                              size_t reserve)
{
    hlg_context *context = owner->context;
    return context->device->is_host ||
                   bytes_for(count, item_bytes) + reserve <= device_memory_left(context)
               ? pool_to_device(owner, host, count, item_bytes)
               : pool_spill(owner, host);
}

void *pool_to_host(pool *owner, const void *on_device, int64_t count, size_t item_bytes)
{
    hlg_context *context = owner->context;
    if (!on_device || context->device->is_host)
        return (void *)on_device;
    void *copy = pool_take(owner, count, item_bytes);
    if (copy)
        context->device->download(context, copy, on_device, (size_t)count * item_bytes);
    return copy;
}

void *list_extend(pool *owner, list *array, int64_t count, size_t item_bytes)
{
    if (!array->items || array->count + count > array->capacity) {
        int64_t capacity = GREATER(array->count + count, array->capacity * 3 / 2 + 16);
        void *items = pool_resize(owner, array->items, capacity, item_bytes);
        if (!items)
            return NULL;
        array->items = items;
        array->capacity = capacity;
    }
    void *added = (char *)array->items + (size_t)array->count * item_bytes;
    array->count += count;
    return added;
}

void list_append(pool *owner, list *array, const void *items, int64_t count, size_t item_bytes)
{
    void *added = list_extend(owner, array, count, item_bytes);
    if (added && count > 0)
        memcpy(added, items, (size_t)count * item_bytes);
}

bool extend_with_zeros(pool *owner, list *array, int64_t count)
{
    int64_t more = GREATER(count - array->count, 0);
    int64_t *added = EXTEND(owner, array, int64_t, more);
    if (added)
        memset(added, 0, (size_t)more * sizeof *added);
    return added != NULL;
}

void *staging_reserve(pool *owner, staging_buffer *buffer, int64_t count, size_t item_bytes)
{
    size_t bytes = bytes_for(count, item_bytes);
    if (!buffer->block || bytes > buffer->bytes) {
        pool_drop(owner, buffer->block);
        buffer->bytes = GREATER(bytes, 2 * buffer->bytes);
        buffer->block = pool_take_device(owner, 1, buffer->bytes);
    }
    return buffer->block;
}

void *staging_upload(pool *owner, staging_buffer *buffer, void *host, int64_t count,
                     size_t item_bytes)
{
    hlg_context *context = owner->context;
    if (context->device->is_host || count == 0)
        return host;
    if (staging_reserve(owner, buffer, count, item_bytes))
        context->device->upload(context, buffer->block, host, (size_t)count * item_bytes);
    return buffer->block;
}
