/* Vector instructions, chosen at run time so that one binary runs on any x86-64 node. A hot
 * function is compiled with and without WITH_VECTORS, and HAS_VECTORS() picks between the two.
 * WITH_WIDE_VECTORS is AVX-512 as Ice Lake, Zen 4 and their successors have it. */
#ifndef HLG_CORE_VECTORS_H
#define HLG_CORE_VECTORS_H

#include "core/base.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_VECTORS __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define HAS_VECTORS()                                                                              \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&                            \
     __builtin_cpu_supports("bmi2"))
#define WITH_WIDE_VECTORS                                                                          \
    __attribute__((target("avx2,fma,bmi,bmi2,popcnt,lzcnt,avx512f,avx512vl,avx512bw,avx512dq,"     \
                          "avx512cd,avx512vpopcntdq")))
#define HAS_WIDE_VECTORS()                                                                         \
    (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vpopcntdq"))
#else
#define WITH_VECTORS
#define HAS_VECTORS() false
#define WITH_WIDE_VECTORS
#define HAS_WIDE_VECTORS() false
#endif

typedef enum vector_level { NO_VECTORS, VECTORS, WIDE_VECTORS } vector_level;

/* Returns the best that this processor has, with vectors of at most so many bits. */
static inline vector_level vectors_up_to(int64_t bits)
{
    return bits >= 512 && HAS_WIDE_VECTORS() ? WIDE_VECTORS
           : bits >= 256 && HAS_VECTORS()    ? VECTORS
                                             : NO_VECTORS;
}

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
