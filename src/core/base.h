/* Index types and small helpers that every layer uses, in C and in CUDA. */
#ifndef HLG_CORE_BASE_H
#define HLG_CORE_BASE_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "halograph.h"

/* An index on one rank: the rank's own vertices count from 0, and its ghosts follow them. */
typedef uint32_t local_index;
/* A position in the partition's order of all vertices. Users' ids are plain int64_t. */
typedef int64_t global_index;

#define NO_LOCAL_INDEX UINT32_MAX
#define NO_GLOBAL_INDEX INT64_MAX

/* Marks mathematics that both back ends compile. */
#ifdef __CUDACC__
#define HOST_DEVICE static inline __host__ __device__
#else
#define HOST_DEVICE static inline
#endif

/* For loops that are specialised by a constant argument. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns the call's failure to the caller. If a collective follows, the failure must be one that
 * all ranks share, or the others would wait for this rank for ever. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        hlg_status tried = (call);                                                                 \
        if (tried != HLG_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* For doubles that are not negative, the bits sort as integers in the order of the values. */
HOST_DEVICE int64_t bits_of(double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HOST_DEVICE double double_of(int64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

HOST_DEVICE int64_t divide_up(int64_t count, int64_t divisor)
{
    return (count + divisor - 1) / divisor;
}

/* The number of bits needed to write `x`. */
HOST_DEVICE int bit_width(uint64_t x)
{
#ifdef __CUDA_ARCH__
    return 64 - __clzll((long long)x);
#else
    return x ? 64 - __builtin_clzll(x) : 0;
#endif
}

HOST_DEVICE int count_bits(uint64_t word)
{
#ifdef __CUDA_ARCH__
    return __popcll(word);
#else
    return __builtin_popcountll(word);
#endif
}

/* `word` must not be 0. */
HOST_DEVICE int lowest_set_bit(uint64_t word)
{
#ifdef __CUDA_ARCH__
    return __ffsll((long long)word) - 1;
#else
    return __builtin_ctzll(word);
#endif
}

/* Returns how many of the increasing indices[count] are below `index`. */
HOST_DEVICE int64_t indices_below(const local_index *indices, int64_t count, local_index index)
{
    int64_t low = 0;
    while (low < count) {
        int64_t middle = low + (count - low) / 2;
        if (indices[middle] < index)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Returns the index of the last of the sorted values[count] that is at most `wanted`, or 0
 * if none is. */
HOST_DEVICE int64_t last_at_most(const int64_t *values, int64_t count, int64_t wanted)
{
    int64_t first = 0;
    for (; count > 1; count -= count / 2)
        first += values[first + count / 2] <= wanted ? count / 2 : 0;
    return first;
}

/* Returns how many of the sorted values[count] are below `wanted`. */
HOST_DEVICE int64_t values_below(const int64_t *values, int64_t count, int64_t wanted)
{
    int64_t last = last_at_most(values, count, wanted - 1);
    return last + (count > 0 && values[last] < wanted);
}

/* Returns the range that holds `at`, where range r runs from starts[r] to before starts[r + 1].
 * Ranges may be empty. */
HOST_DEVICE int range_holding(const int64_t *starts, int ranges, int64_t at)
{
    return (int)last_at_most(starts, ranges, at);
}

#endif
