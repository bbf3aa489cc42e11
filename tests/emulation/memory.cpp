/* Device memory: one reserved range that the host may not touch. Addresses are never reused, new
 * blocks are poisoned, and the gaps between them are watched. */
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

#include "internal.h"

namespace emulation
{
namespace
{

constexpr size_t RESERVED_BYTES = size_t{1} << 37;
constexpr size_t ALIGNMENT = 256; /* As cudaMalloc's, and also the least gap. */
constexpr size_t SWEEP_BYTES = 2 << 20;

struct Arena {
    char *base = static_cast<char *>(mmap(nullptr, RESERVED_BYTES, PROT_NONE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    size_t used = 0, used_at_sweep = 0;
    int openings = 0;
    /* By the driver for this process, and by other processes. */
    size_t taken = static_cast<size_t>(300 + setting("HALOGRAPH_EMULATION_OCCUPIED_MIB", 0)) << 20;
    bool free_bytes_known = false;
    std::map<const char *, size_t> live, pinned;

    ~Arena()
    {
        if (!live.empty() || !pinned.empty())
            violation("%zu device or pinned block(s) were never freed",
                      live.size() + pinned.size());
    }
} arena;

size_t with_gap(size_t bytes)
{
    return (bytes + 2 * ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

bool lies_within(const std::map<const char *, size_t> &blocks, const void *address, size_t bytes)
{
    const char *start = static_cast<const char *>(address);
    auto block = blocks.upper_bound(start);
    if (block == blocks.begin())
        return false;
    --block;
    return start + bytes <= block->first + block->second;
}

/* Protecting the arena takes time for each page in it, so the pages of blocks that were freed long
 * ago are given back. Those freed lately keep their poison. */
void sweep_freed_pages()
{
    const auto page = static_cast<size_t>(getpagesize());
    if (arena.used < arena.used_at_sweep + SWEEP_BYTES)
        return;
    size_t old = std::exchange(arena.used_at_sweep, arena.used);
    size_t gap = 0;
    for (const auto &[block, bytes] : arena.live) {
        auto offset = static_cast<size_t>(block - arena.base);
        size_t end = std::min(offset, old) / page * page;
        if (gap < end)
            madvise(arena.base + gap, end - gap, MADV_DONTNEED);
        gap = (offset + with_gap(bytes) + page - 1) / page * page;
    }
}

size_t total_bytes()
{
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, current_device());
    return properties.totalGlobalMem;
}

size_t free_bytes()
{
    size_t in_use = arena.taken;
    for (const auto &block : arena.live)
        in_use += block.second;
    return total_bytes() - std::min(in_use, total_bytes());
}

} // namespace

void take_library_memory(size_t bytes)
{
    if (arena.free_bytes_known)
        violation("NCCL connects, and takes memory, after the free memory was measured");
    arena.taken += bytes;
}

bool is_device_pointer(const void *address)
{
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(arena.base) <
           RESERVED_BYTES;
}

void require_device_range(const void *address, size_t bytes, const char *what)
{
    if (!lies_within(arena.live, address, bytes))
        violation("%s is not %zu bytes of one device allocation", what, bytes);
}

void open_device_memory()
{
    if (arena.openings++ == 0)
        mprotect(arena.base, arena.used, PROT_READ | PROT_WRITE);
}

void close_device_memory()
{
    if (--arena.openings == 0)
        mprotect(arena.base, arena.used, PROT_NONE);
}

/* GCC 12 does not clear all padding of a large struct. A small int and the stale bytes after it
 * then make a word that is now and then a mapped address. */
static bool is_int_with_padding(uintptr_t word)
{
    return static_cast<int32_t>(word) == static_cast<int16_t>(word);
}

/* Any word of an argument that is an address in the host's memory is taken for a pointer. */
void refuse_host_pointers(const void *argument, size_t bytes)
{
    constexpr uintptr_t LOWEST_MAPPING = uintptr_t{0x55}
                                         << 40; /* Below it, ASan maps its shadow. */
    const uintptr_t page = static_cast<uintptr_t>(getpagesize());
    for (size_t at = 0; at + sizeof(void *) <= bytes; at += sizeof(void *)) {
        char *word;
        std::memcpy(&word, static_cast<const char *>(argument) + at, sizeof word);
        auto number = reinterpret_cast<uintptr_t>(word);
        unsigned char resident;
        if (is_device_pointer(word) && word >= arena.base + arena.used)
            continue; /* Never handed out: a struct's padding that happens to look like an address.
                       */
        if (is_device_pointer(word))
            require_device_range(word, 0, "a kernel's argument");
        else if (number >= LOWEST_MAPPING && !is_int_with_padding(number) &&
                 !is_mapped_pointer(word) && mincore(word - number % page, 1, &resident) == 0)
            violation("a kernel's argument holds a host pointer");
    }
}

} // namespace emulation

using namespace emulation;

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    arena.free_bytes_known = true;
    *free = free_bytes();
    *total = total_bytes();
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    Stopwatch stopwatch;
    if (size > free_bytes() || with_gap(size) > RESERVED_BYTES - arena.used)
        return cudaErrorMemoryAllocation;

    char *block = arena.base + arena.used;
    arena.used += with_gap(size);
    arena.live[block] = size;
    sweep_freed_pages();
    open_device_memory();
    std::memset(block, POISON, with_gap(size));
    close_device_memory();
    ASAN_POISON_MEMORY_REGION(block + size, with_gap(size) - size);
    *devPtr = block;
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    Stopwatch stopwatch;
    char *block = static_cast<char *>(devPtr);
    auto found = arena.live.find(block);
    if (found == arena.live.end())
        violation("cudaFree of something that is not allocated");
    size_t size = found->second;
    arena.live.erase(found);

    ASAN_UNPOISON_MEMORY_REGION(block, with_gap(size));
    open_device_memory();
    if (std::any_of(block + size, block + with_gap(size),
                    [](char byte) { return static_cast<unsigned char>(byte) != POISON; }))
        violation("a kernel wrote out of bounds, past a block of %zu bytes", size);
    std::memset(block, POISON, size);
    close_device_memory();
    ASAN_POISON_MEMORY_REGION(block, with_gap(size));
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    *ptr = ::operator new(size);
    if (!*ptr)
        return cudaErrorMemoryAllocation;
    std::memset(*ptr, POISON, size);
    arena.pinned[static_cast<char *>(*ptr)] = size;
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr)
{
    drain_all_streams();
    if (arena.pinned.erase(static_cast<char *>(ptr)) == 0)
        violation("cudaFreeHost of something that is not pinned");
    ::operator delete(ptr);
    return cudaSuccess;
}
