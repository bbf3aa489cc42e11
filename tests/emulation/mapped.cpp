/* Mapped host memory. Its device addresses lie in a range that faults on any access, so a kernel
 * reaches it only through MAY_BE_SPILLED(), which counts the 128-byte lines that cross the link.
 *
 * Lanes that run in step share a request, so a line counts once for a warp between two meetings of
 * its lanes. The warp also keeps the lines that it read just before, as the L1 cache would. Warps
 * share nothing. */
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <map>
#include <unordered_set>
#include <utility>

#include "internal.h"

namespace emulation
{
namespace
{

constexpr size_t RESERVED_BYTES = size_t{1} << 37;
constexpr size_t LINE_BYTES = 128;

struct Mapping {
    char *host;
    size_t bytes;
};

struct WarpLines {
    std::unordered_set<uintptr_t> present, previous;
};

struct Window {
    char *base = static_cast<char *>(mmap(nullptr, RESERVED_BYTES, PROT_NONE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    size_t used = 0;
    std::map<const char *, Mapping> live; /* By device address. */
    std::array<WarpLines, 1024 / LANES> warps;
    int64_t unreported_bytes = 0;

    ~Window()
    {
        if (!live.empty())
            violation("%zu block(s) of host memory were never unregistered", live.size());
    }
} window;

size_t page_of(const char *address)
{
    return reinterpret_cast<uintptr_t>(address) / static_cast<size_t>(getpagesize());
}

auto mapping_of(const void *host)
{
    auto found = std::find_if(window.live.begin(), window.live.end(),
                              [=](const auto &entry) { return entry.second.host == host; });
    if (found == window.live.end())
        violation("the host memory is not registered");
    return found;
}

} // namespace

bool is_mapped_pointer(const void *address)
{
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(window.base) <
           RESERVED_BYTES;
}

void forget_cached_lines()
{
    if (!window.live.empty())
        window.warps = {};
}

void age_cached_lines()
{
    WarpLines &lines = window.warps[threadIdx.x / LANES];
    if (!lines.present.empty())
        lines.previous = std::exchange(lines.present, {});
}

void *follow_mapping(const void *address)
{
    if (!is_mapped_pointer(address))
        return const_cast<void *>(address);
    const char *place = static_cast<const char *>(address);
    auto after = window.live.upper_bound(place);
    if (!in_kernel() || after == window.live.begin() ||
        place >= std::prev(after)->first + std::prev(after)->second.bytes)
        violation("an access to mapped memory outside a kernel, or out of bounds");
    uintptr_t line = reinterpret_cast<uintptr_t>(address) / LINE_BYTES;
    WarpLines &lines = window.warps[threadIdx.x / LANES];
    if (lines.present.insert(line).second && !lines.previous.contains(line)) {
        window.unreported_bytes += LINE_BYTES;
        counts.bytes_to_device += LINE_BYTES;
    }
    return std::prev(after)->second.host + (place - std::prev(after)->first);
}

int64_t take_spilled_bytes_read()
{
    return std::exchange(window.unreported_bytes, 0);
}

} // namespace emulation

using namespace emulation;

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
    char *host = static_cast<char *>(ptr);
    auto page = static_cast<size_t>(getpagesize());
    if (size == 0 || !(flags & cudaHostRegisterMapped))
        return cudaErrorInvalidValue;
    for (const auto &[device, other] : window.live)
        if (page_of(host) <= page_of(other.host + other.bytes - 1) &&
            page_of(other.host) <= page_of(host + size - 1))
            return cudaErrorHostMemoryAlreadyRegistered;
    window.live[window.base + window.used + reinterpret_cast<uintptr_t>(host) % page] = {host,
                                                                                         size};
    window.used += (size / page + 3) * page;
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags)
{
    *pDevice = const_cast<char *>(mapping_of(pHost)->first);
    return flags == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaHostUnregister(void *ptr)
{
    window.live.erase(mapping_of(ptr));
    return cudaSuccess;
}
