/* Checking a piece of a stored graph on the CPU, while it is still in the cache. Most rows are too
 * short for a vector loop, so each arc's row is written out first, and one loop runs over a block
 * of arcs. It works in 32 bits, which suits the usual file: narrow columns, and whole weights or
 * none. So an unmirrored file passes for a mirrored one with a chance of 1 in 2^32. */
#include "graph/builder.h"

#include "core/vectors.h"

enum { BLOCK_ARCS = 2048, ROW_BURST = 16 };

/* Wellons's lowbias32. */
ALWAYS_INLINE uint32_t mix_32(uint32_t x)
{
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

/* Sets rows[count] to the global row of each arc from `first` on. It may write ROW_BURST more. */
ALWAYS_INLINE void list_rows(const stored_job *job, int64_t first, int count, uint32_t *rows)
{
    int64_t row = last_at_most(job->offsets, job->rows, first);
    for (int64_t at = 0; at < count; at = job->offsets[++row] - first)
        for (int64_t end = LESSER(job->offsets[row + 1] - first, count); at < end; at += ROW_BURST)
            for (int i = 0; i < ROW_BURST; i++)
                rows[at + i] = (uint32_t)(job->first + row);
}

ALWAYS_INLINE void check_block_as(weight_kind kind, const stored_job *job, int64_t first, int count,
                                  pass_item *seen)
{
    const int float_to_double = (1023 - 127) << (52 - DROPPED_WEIGHT_BITS);
    uint32_t rows[BLOCK_ARCS + ROW_BURST];
    list_rows(job, first, count, rows);
    const uint32_t *columns = job->columns.narrow + first;
    const void *weights = job->read_weights.values;
    int64_t skipped = first - job->begin;
    uint32_t vertices = (uint32_t)job->vertices;
    uint32_t irregular = first > job->offsets[rows[0] - job->first] && columns[0] <= columns[-1];
    for (int i = 1; i < count; i++)
        irregular |= (uint32_t)(columns[i] <= columns[i - 1]) & (rows[i] == rows[i - 1]);
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    uint32_t positive = 0;
    uint32_t hashes = 0;
    uint32_t high_bits = 0;
    for (int i = 0; i < count; i++) {
        uint32_t row = rows[i];
        uint32_t column = columns[i];
        uint32_t weight = kind == WEIGHT_U8    ? ((const uint8_t *)weights)[skipped + i]
                          : kind == WEIGHT_U32 ? ((const uint32_t *)weights)[skipped + i]
                                               : 1;
        uint32_t hash = mix_32(mix_32(mix_32(weight) ^ LESSER(row, column)) + GREATER(row, column));
        float real = (float)(int32_t)LESSER(weight, (uint32_t)INT32_MAX);
        uint32_t bits;
        memcpy(&bits, &real, sizeof bits);
        irregular |= (uint32_t)(column >= vertices) | (column == row);
        hashes += row < column ? hash : -hash;
        high_bits += bits >> (DROPPED_WEIGHT_BITS - 29);
        positive += weight > 0;
        least = LESSER(least, weight);
        most = GREATER(most, weight);
    }
    tally_add(seen, IRREGULAR_ARCS, irregular);
    tally_add(seen, SIGNED_HASHES, (int64_t)((uint64_t)hashes << 32));
    tally_add(seen, WEIGHTS_COUNTED, count);
    tally_add(seen, WEIGHTS_POSITIVE, positive);
    tally_add(seen, WEIGHTS_HIGH_BITS, high_bits + (int64_t)positive * float_to_double);
    tally_min(seen, WEIGHTS_LEAST, bits_of(least));
    tally_min(seen, WEIGHTS_MINUS_MOST, -bits_of(most));
}

ALWAYS_INLINE void check_blocks(const stored_job *job, int64_t begin, int64_t end, pass_item *seen)
{
    for (int64_t first = begin; first < end; first += BLOCK_ARCS) {
        int count = (int)LESSER(end - first, BLOCK_ARCS);
        if (job->read_weights.kind == WEIGHT_U8)
            check_block_as(WEIGHT_U8, job, first, count, seen);
        else if (job->read_weights.kind == WEIGHT_U32)
            check_block_as(WEIGHT_U32, job, first, count, seen);
        else
            check_block_as(WEIGHT_UNIT, job, first, count, seen);
    }
}

WITH_VECTORS static void check_with_vectors(const stored_job *job, int64_t begin, int64_t end,
                                            pass_item *seen)
{
    check_blocks(job, begin, end, seen);
}

static void check_task(const void *job, const pass_range *range, int64_t begin, int64_t end,
                       pass_item *seen)
{
    (void)range;
    if (HAS_VECTORS())
        check_with_vectors(job, begin, end, seen);
    else
        check_blocks(job, begin, end, seen);
}

tally cpu_check_stored_piece(hlg_context *context, const stored_job *job, int64_t count)
{
    return cpu_run_pass(context, (pass_range){.begin = job->begin, .end = job->begin + count},
                        check_task, job);
}
