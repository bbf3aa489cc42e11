#include "linsolve/amg/row_builder.h"

#include "core/context.h"
#include "core/device.h"
#include "core/threads.h"

/* Each thread's accumulators take as much memory as a vector, and more threads than this would only
 * wait for memory. */
enum { MOST_THREADS = 8 };

static accumulator take_accumulator(pool *owner, int64_t columns)
{
    accumulator made = {.sums = TAKE_ZEROED(owner, double, columns)};
    made.listed = TAKE_ZEROED(owner, bool, columns);
    made.columns = TAKE(owner, local_index, columns);
    return made;
}

static valued_rows take_offsets(pool *owner, int64_t rows, int64_t columns)
{
    return (valued_rows){{.rows = rows,
                          .all_rows = rows,
                          .columns = columns,
                          .offsets = TAKE_ZEROED(owner, int64_t, rows + 2)},
                         NULL};
}

static void take_entries(pool *owner, valued_rows *made, int64_t count)
{
    made->pattern.nonzeros = made->pattern.all_nonzeros = count;
    made->pattern.targets = TAKE(owner, local_index, count);
    made->values = TAKE(owner, double, count);
}

/* One thread's consecutive rows, in blocks that are never moved while they grow. */
typedef struct row_block {
    struct row_block *next;
    int64_t count, room;
    local_index *targets;
    double *values;
} row_block;

static row_block *block_with_room(pool *owner, row_block *last, int64_t count)
{
    enum { LEAST_BLOCK = 1 << 10, MOST_BLOCK = 1 << 20 };
    if (last->room - last->count >= count)
        return last;
    int64_t room = count + LESSER(GREATER(2 * last->room, LEAST_BLOCK), MOST_BLOCK);
    row_block fresh = {.room = room, .values = TAKE(owner, double, room)};
    fresh.targets = TAKE(owner, local_index, room);
    last->next = TAKE(owner, row_block, 1);
    if (last->next)
        *last->next = fresh;
    return last->next;
}

/* Builds one thread's rows into blocks after `last`, and sets their lengths. */
static void build_share(pool *own, const row_generator *generator, item_range share,
                        int64_t *lengths, row_block *last)
{
    accumulator inner = take_accumulator(own, generator->inner_columns);
    accumulator sums = take_accumulator(own, generator->columns);
    for (int64_t row = share.begin; sums.columns && row < share.end; row++) {
        generator->add_row(generator->user, generator->first + row, &sums, &inner);
        last = block_with_room(own, last, sums.count);
        if (!last)
            return;
        for (int64_t i = 0, at = last->count; i < sums.count; i++, at++) {
            last->targets[at] = sums.columns[i];
            last->values[at] = take_sum(&sums, sums.columns[i]);
        }
        last->count += lengths[row] = sums.count;
        sums.count = 0;
    }
}

valued_rows build_rows(pool *owner, const row_generator *generator)
{
    hlg_context *context = owner->context;
    valued_rows made = take_offsets(owner, generator->rows, generator->columns);
    int64_t *offsets = made.pattern.offsets;
    if (!offsets)
        return made;
#pragma omp parallel num_threads(LESSER(threads_for(context, generator->rows), MOST_THREADS))
    {
        pool own = pool_open(context);
        row_block blocks = {0};
        item_range share = thread_share(generator->rows);
        build_share(&own, generator, share, offsets, &blocks);
#pragma omp barrier
#pragma omp single
        {
            cpu_device.scan(context, offsets, generator->rows + 1);
            take_entries(owner, &made, offsets[generator->rows]);
        }
        int64_t at = offsets[share.begin];
        for (row_block *block = blocks.next; block && made.values;
             at += block->count, block = block->next) {
            memcpy(made.pattern.targets + at, block->targets,
                   (size_t)block->count * sizeof *block->targets);
            memcpy(made.values + at, block->values, (size_t)block->count * sizeof *block->values);
            pool_drop(&own, block->values);
        }
        pool_close(&own);
    }
    return made;
}

valued_rows rows_from_triplets(pool *owner, const list *triplets, int64_t rows)
{
    const triplet *given = triplets->items;
    valued_rows made = take_offsets(owner, rows, 0);
    take_entries(owner, &made, triplets->count);
    if (!made.values)
        return made;
    int64_t *cursors = made.pattern.offsets + 1; /* Each ends as the start of the next row. */
    for (int64_t i = 0; i < triplets->count; i++)
        cursors[given[i].row]++;
    cpu_device.scan(owner->context, cursors, rows);
    for (int64_t i = 0; i < triplets->count; i++) {
        int64_t at = cursors[given[i].row]++;
        made.pattern.targets[at] = (local_index)given[i].column;
        made.values[at] = given[i].value;
    }
    return made;
}

valued_rows transpose_rows(pool *owner, const valued_rows *given)
{
    const sparse_rows from = given->pattern;
    valued_rows made = take_offsets(owner, from.columns, from.rows);
    take_entries(owner, &made, from.nonzeros);
    if (!made.values)
        return made;
    int64_t *cursors = made.pattern.offsets + 1;
    for (int64_t at = 0; at < from.nonzeros; at++)
        cursors[from.targets[at]]++;
    cpu_device.scan(owner->context, cursors, from.columns);
    for (int64_t row = 0; row < from.rows; row++)
        for (int64_t at = from.offsets[row], end = from.offsets[row + 1]; at < end; at++) {
            int64_t to = cursors[from.targets[at]]++;
            made.pattern.targets[to] = (local_index)row;
            made.values[to] = given->values[at];
        }
    return made;
}

void drop_rows(pool *owner, const valued_rows *given)
{
    pool_drop(owner, given->pattern.offsets);
    pool_drop(owner, given->pattern.targets);
    pool_drop(owner, given->values);
}

valued_rows move_rows_to_device(pool *owner, const valued_rows *given)
{
    const sparse_rows *host = &given->pattern;
    valued_rows moved = *given;
    moved.pattern.offsets =
        pool_to_device(owner, host->offsets, host->rows + 1, sizeof *host->offsets);
    moved.pattern.targets =
        pool_to_device(owner, host->targets, host->nonzeros, sizeof *host->targets);
    moved.values = pool_to_device(owner, given->values, host->nonzeros, sizeof *given->values);
    owner->context->device->wait(owner->context);
    if (!owner->context->device->is_host)
        drop_rows(owner, given);
    return moved;
}
