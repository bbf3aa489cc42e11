#include "cuda/device_wide.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

cudaError_t exclusive_sum_in_place(void *scratch, size_t *scratch_bytes, int64_t *values,
                                   int64_t count, cudaStream_t stream)
{
    return cub::DeviceScan::ExclusiveSum(scratch, *scratch_bytes, values, values, count, stream);
}

cudaError_t radix_sort(void *scratch, size_t *scratch_bytes, sort_arrays *arrays, int count,
                       int key_bits, cudaStream_t stream)
{
    cub::DoubleBuffer<uint64_t> keys(arrays->keys, arrays->spare_keys);
    cub::DoubleBuffer<int64_t> values(arrays->values, arrays->spare_values);
    cudaError_t result = arrays->values
                             ? cub::DeviceRadixSort::SortPairs(scratch, *scratch_bytes, keys,
                                                               values, count, 0, key_bits, stream)
                             : cub::DeviceRadixSort::SortKeys(scratch, *scratch_bytes, keys, count,
                                                              0, key_bits, stream);
    *arrays = {keys.Current(), keys.Alternate(), values.Current(), values.Alternate()};
    return result;
}
