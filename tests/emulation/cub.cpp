/* Stand-ins for the calls into CUB. */
#include <numeric>
#include <vector>

#include "cuda/device_wide.cuh"
#include "internal.h"

using namespace emulation;

cudaError_t exclusive_sum_in_place(void *scratch, size_t *scratch_bytes, int64_t *values,
                                   int64_t count, cudaStream_t stream)
{
    size_t needed = 767 + static_cast<size_t>(count) / 64;
    if (!scratch) {
        *scratch_bytes = needed;
        return cudaSuccess;
    }
    require_device_range(scratch, needed, "a scan's scratch");
    require_device_range(values, static_cast<size_t>(count) * sizeof *values, "a scan's array");
    enqueue(stream, [=] {
        std::memset(scratch, 0, needed);
        std::exclusive_scan(values, values + count, values, int64_t{0});
    });
    return cudaSuccess;
}

/* As in CUB, the result may be in either pair of arrays, and the other pair is overwritten. */
cudaError_t radix_sort(void *scratch, size_t *scratch_bytes, sort_arrays *arrays, int count,
                       int key_bits, cudaStream_t stream)
{
    size_t size = static_cast<size_t>(count);
    size_t needed = 16383 + size / 2;
    if (!scratch) {
        *scratch_bytes = needed;
        return cudaSuccess;
    }
    const sort_arrays from = *arrays;
    require_device_range(scratch, needed, "a sort's scratch");
    for (const void *array : std::initializer_list<const void *>{from.keys, from.spare_keys,
                                                                 from.values, from.spare_values})
        if (array)
            require_device_range(array, size * sizeof(int64_t), "a sort's array");
    if (random_below(2))
        *arrays = {from.spare_keys, from.keys, from.spare_values, from.values};
    enqueue(stream, [=, to = *arrays] {
        std::vector<std::pair<uint64_t, int64_t>> items(size);
        for (size_t i = 0; i < size; i++) {
            if (key_bits < 64 && from.keys[i] >> key_bits)
                violation("a sort's key has more than %d bits", key_bits);
            items[i] = {from.keys[i], from.values ? from.values[i] : 0};
        }
        std::ranges::stable_sort(items, {}, &std::pair<uint64_t, int64_t>::first);
        for (size_t i = 0; i < size; i++) {
            to.keys[i] = items[i].first;
            if (to.values)
                to.values[i] = items[i].second;
        }
        std::memset(to.spare_keys, POISON, size * sizeof(int64_t));
        if (to.values)
            std::memset(to.spare_values, POISON, size * sizeof(int64_t));
    });
    return cudaSuccess;
}
