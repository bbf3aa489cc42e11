/* Counter-based randomness: the same numbers whichever rank or thread draws them. */
#ifndef HLG_CORE_RANDOM_H
#define HLG_CORE_RANDOM_H

#include "core/base.h"

/* 2^64 divided by the golden ratio. */
#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

/* SplitMix64's finaliser (Steele, Lea and Flood, 2014): a bijection that scatters every bit. */
HOST_DEVICE uint64_t mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* Returns the random number at position `counter` of the sequence that `stream` selects. */
HOST_DEVICE uint64_t draw(uint64_t stream, uint64_t counter)
{
    return mix(stream + (counter + 1) * GOLDEN_STEP);
}

/* The upper 64 bits of a product. With random bits for `a`, that is a random number below `b`. */
HOST_DEVICE uint64_t high_product(uint64_t a, uint64_t b)
{
#ifdef __CUDA_ARCH__
    return __umul64hi(a, b);
#else
    return (uint64_t)((__uint128_t)a * b >> 64);
#endif
}

/* A bijection of the integers below 2^bits, chosen by `key`, that leaves 0 in place.
 * Multiplying by an odd number and folding the high half down can each be undone. */
HOST_DEVICE uint64_t scramble(uint64_t x, int bits, uint64_t key)
{
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    for (int round = 0; round < 3; round++) {
        x = (x * ((key >> (7 * round)) | 1)) & mask;
        x ^= x >> (bits / 2 + 1);
    }
    return x;
}

/* Extends the hash of a sequence by one more word. */
HOST_DEVICE uint64_t hash_with(uint64_t hash, int64_t word)
{
    return mix(mix(hash + GOLDEN_STEP) + (uint64_t)word);
}

#endif
