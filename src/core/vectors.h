/* Vector instructions, chosen at run time so that one binary runs on any x86-64 node. A hot
 * function is compiled with and without WITH_VECTORS, and HAS_VECTORS() picks between the two. */
#ifndef HLG_CORE_VECTORS_H
#define HLG_CORE_VECTORS_H

#include "core/base.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_VECTORS __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define HAS_VECTORS() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#else
#define WITH_VECTORS
#define HAS_VECTORS() false
#endif

/* Returns the bits of `word` that `mask` selects, packed into the low bits. */
WITH_VECTORS ALWAYS_INLINE uint64_t extract_bits(uint64_t word, uint64_t mask)
{
#ifdef __x86_64__
    return _pext_u64(word, mask);
#else
    uint64_t packed = 0;
    for (uint64_t bit = 1; mask; mask &= mask - 1, bit *= 2)
        packed |= word & mask & -mask ? bit : 0;
    return packed;
#endif
}

#endif
