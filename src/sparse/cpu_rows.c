/* The CPU transposes by counting, and multiplies a row at a time in dense accumulators (Gustavson,
 * 1978). Of three factors, only one row of the first two's product exists at a time. */
#include "sparse/valued_rows.h"

#include "core/threads.h"

/* Each thread's accumulators take as much memory as a vector, and more threads than this would only
 * wait for memory. */
enum { MOST_THREADS = 8 };

/* Dense arrays indexed by column, with a list of the columns in use. All sums are 0 between rows.
 */
typedef struct accumulator {
    double *sums;
    bool *listed;
    local_index *columns;
    int64_t count;
} accumulator;

static accumulator take_accumulator(pool *owner, int64_t columns)
{
    accumulator made = {.sums = TAKE_ZEROED(owner, double, columns)};
    made.listed = TAKE_ZEROED(owner, bool, columns);
    made.columns = TAKE(owner, local_index, columns + 1);
    return made;
}

ALWAYS_INLINE void accumulate_row(accumulator *to, const valued_rows *from, int64_t row,
                                  double factor)
{
    for (int64_t at = from->offsets[row], end = from->offsets[row + 1]; at < end; at++) {
        local_index column = from->targets[at];
        to->columns[to->count] = column; /* A branch here would often be mispredicted. */
        to->count += !to->listed[column];
        to->listed[column] = true;
        to->sums[column] += factor * from->values[at];
    }
}

/* Returns the sum in a listed column, and clears it. */
ALWAYS_INLINE double take_sum(accumulator *from, local_index column)
{
    double sum = from->sums[column];
    from->sums[column] = 0;
    from->listed[column] = false;
    return sum;
}

/* One thread's consecutive rows, in blocks that are never moved while they grow. */
typedef struct row_block {
    struct row_block *next;
    int64_t count, room;
    local_index *targets;
    double *values;
} row_block;

static row_block *add_block(pool *owner, row_block *last, int64_t count)
{
    enum { LEAST_BLOCK = 1 << 10, MOST_BLOCK = 1 << 20 };
    int64_t room = count + LESSER(GREATER(2 * last->room, LEAST_BLOCK), MOST_BLOCK);
    row_block fresh = {.room = room, .values = TAKE(owner, double, room)};
    fresh.targets = TAKE(owner, local_index, room);
    last->next = TAKE(owner, row_block, 1);
    if (last->next)
        *last->next = fresh;
    return last->next;
}

/* Builds one thread's rows into blocks after `last`, and sets their lengths. */
static void multiply_share(pool *own, const valued_rows a, const valued_rows b, const valued_rows c,
                           item_range share, int64_t *lengths, row_block *last)
{
    accumulator inner = take_accumulator(own, b.columns);
    accumulator sums = take_accumulator(own, c.columns);
    for (int64_t row = share.begin; sums.columns && row < share.end; row++) {
        for (int64_t at = a.offsets[row]; !b.offsets && at < a.offsets[row + 1]; at++)
            accumulate_row(&sums, &c, a.targets[at], a.values[at]);
        for (int64_t at = a.offsets[row]; b.offsets && at < a.offsets[row + 1]; at++)
            accumulate_row(&inner, &b, a.targets[at], a.values[at]);
        for (int64_t i = 0; i < inner.count; i++) {
            double factor = take_sum(&inner, inner.columns[i]);
            if (factor != 0)
                accumulate_row(&sums, &c, inner.columns[i], factor);
        }
        last = last->room - last->count >= sums.count ? last : add_block(own, last, sums.count);
        if (!last)
            return;
        for (int64_t i = 0, at = last->count; i < sums.count; i++, at++) {
            last->targets[at] = sums.columns[i];
            last->values[at] = take_sum(&sums, sums.columns[i]);
        }
        last->count += lengths[row] = sums.count;
        sums.count = inner.count = 0;
    }
}

valued_rows cpu_multiply_rows(pool *owner, const valued_rows *a, const valued_rows *b,
                              const valued_rows *c)
{
    hlg_context *context = owner->context;
    valued_rows made = rows_take(owner, a->rows, c->columns);
    if (!made.offsets)
        return made;
#pragma omp parallel num_threads(LESSER(threads_for(context, a->nonzeros), MOST_THREADS))
    {
        pool own = pool_open(context);
        row_block blocks = {0};
        item_range share = thread_share(a->rows);
        multiply_share(&own, *a, b ? *b : (valued_rows){0}, *c, share, made.offsets, &blocks);
#pragma omp barrier
#pragma omp single
        rows_take_entries(owner, &made, counts_to_offsets(context, made.offsets, a->rows));
        int64_t at = made.values ? made.offsets[share.begin] : 0;
        for (row_block *block = blocks.next; block && made.values;
             at += block->count, block = block->next) {
            memcpy(made.targets + at, block->targets,
                   (size_t)block->count * sizeof *block->targets);
            memcpy(made.values + at, block->values, (size_t)block->count * sizeof *block->values);
            pool_drop(&own, block->values);
        }
        pool_close(&own);
    }
    return made;
}

valued_rows cpu_transpose_rows(pool *owner, const valued_rows *matrix)
{
    const valued_rows from = *matrix;
    valued_rows made = {from.columns, from.rows,
                        .offsets = TAKE_ZEROED(owner, int64_t, from.columns + 2)};
    rows_take_entries(owner, &made, from.nonzeros);
    if (!made.values)
        return made;
    int64_t *cursors = made.offsets + 1; /* Each ends as the start of the next row. */
    for (int64_t at = 0; at < from.nonzeros; at++)
        cursors[from.targets[at]]++;
    cpu_device.scan(owner->context, cursors, from.columns);
    for (int64_t row = 0; row < from.rows; row++)
        for (int64_t at = from.offsets[row], end = from.offsets[row + 1]; at < end; at++) {
            int64_t to = cursors[from.targets[at]]++;
            made.targets[to] = (local_index)row;
            made.values[to] = from.values[at];
        }
    return made;
}
