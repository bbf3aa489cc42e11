/* Finding the light arcs of rows, those that can end below the horizon, many weights at a time.
 * Rows are not sorted by weight, because even a plain copy of their light arcs takes as long as a
 * search, and saves only a tenth of one. */
#ifndef HLG_SSSP_CPU_LIGHT_H
#define HLG_SSSP_CPU_LIGHT_H

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "graph/csr.h"

enum { MASK_ARCS = 32 };

#ifdef __SSE2__
/* As light_arc_mask(), where MASK_ARCS weights may be read. SSE2 is part of every x86-64, and wider
 * vectors would only wait longer for memory. */
ALWAYS_INLINE uint32_t light_arc_mask_sse2(weight_kind kind, const char *weights, int count,
                                           double most)
{
    const __m128i *vectors = (const __m128i *)weights;
    const __m128i sign = _mm_set1_epi32(INT32_MIN);
    uint32_t light = 0;
    if (kind == WEIGHT_U8) {
        __m128i limit = _mm_set1_epi8((char)(int)LESSER(most, UINT8_MAX));
        for (int i = 0; i < MASK_ARCS / 16; i++) {
            __m128i some = _mm_loadu_si128(vectors + i);
            light |= (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(some, limit), some))
                     << 16 * i;
        }
    } else if (kind == WEIGHT_U32) {
        __m128i limit = _mm_set1_epi32((int32_t)(uint32_t)LESSER(most, UINT32_MAX)) ^ sign;
        for (int i = 0; 4 * i < count; i++)
            light |= (uint32_t)(15 ^ _mm_movemask_ps((__m128)_mm_cmpgt_epi32(
                                         _mm_loadu_si128(vectors + i) ^ sign, limit)))
                     << 4 * i;
    } else {
        for (int i = 0; 2 * i < count; i++)
            light |= (uint32_t)_mm_movemask_pd(
                         _mm_cmple_pd((__m128d)_mm_loadu_si128(vectors + i), _mm_set1_pd(most)))
                     << 2 * i;
    }
    return light & UINT32_MAX >> (MASK_ARCS - count);
}
#endif

/* Tests up to MASK_ARCS arcs from `arc` up to `end`. Returns a bit for each that weighs at most
 * `most`, which must not be negative. With `most` set to the horizon less the distance, rounding
 * loses no arc whose tentative distance is below the horizon. */
ALWAYS_INLINE uint32_t light_arc_mask(weight_kind kind, const csr *graph, int64_t arc, int64_t end,
                                      double most)
{
    int count = (int)LESSER(end - arc, MASK_ARCS);
#ifdef __SSE2__
    if (kind != WEIGHT_UNIT && arc + MASK_ARCS <= graph->arcs)
        return light_arc_mask_sse2(
            kind, (const char *)graph->weights.values + (size_t)arc * weight_bytes(kind), count,
            most);
#endif
    uint32_t light = 0;
    for (int i = 0; i < count; i++)
        light |= (uint32_t)(weight_as(kind, graph->weights.values, arc + i) <= most) << i;
    return light;
}

#endif
