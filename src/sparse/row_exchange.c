#include "sparse/row_exchange.h"

#include "comm/collective.h"
#include "comm/transport.h"

/* Turns the lengths in the offsets into offsets, and takes the entries. */
static void take_global_entries(pool *owner, global_rows *rows)
{
    rows->nonzeros = counts_to_offsets(owner->context, rows->offsets, rows->rows);
    rows->columns = TAKE_DEVICE(owner, global_index, rows->nonzeros);
    rows->values = TAKE_DEVICE(owner, double, rows->nonzeros);
}

static row_packing measure_rows(pool *owner, const valued_rows *matrix, const column_map *map,
                                row_choice chosen)
{
    row_packing job = {*matrix, *map, chosen, .packed.rows = chosen.count};
    job.packed.offsets = TAKE_DEVICE(owner, int64_t, chosen.count + 1);
    run_measure_chosen_row(owner->context, over_items(chosen.count), &job);
    return job;
}

static global_rows pack_measured(pool *owner, row_packing job)
{
    take_global_entries(owner, &job.packed);
    run_pack_chosen_entry(owner->context,
                          over_entries(job.packed.offsets, job.packed.rows, job.packed.nonzeros),
                          &job);
    return job.packed;
}

global_rows rows_pack(pool *owner, const valued_rows *matrix, const column_map *map,
                      row_choice chosen)
{
    return pack_measured(owner, measure_rows(owner, matrix, map, chosen));
}

/* Returns the host's [ranks + 1] entries at which the rows row_starts[ranks + 1] start. */
static const int64_t *entry_starts(pool *scratch, const global_rows *rows,
                                   const int64_t *row_starts)
{
    hlg_context *context = scratch->context;
    int64_t count = context->ranks + 1;
    row_packing job = {.packed = *rows, .rank_starts = TAKE_DEVICE(scratch, int64_t, count)};
    context->device->upload(context, job.rank_starts, row_starts,
                            (size_t)count * sizeof *row_starts);
    run_find_rank_entries(context, over_items(count), &job);
    return pool_to_host(scratch, job.rank_starts, count, sizeof *row_starts);
}

static hlg_status exchange(pool *owner, row_packing job, const int64_t *out_starts,
                           const int64_t *in_starts, global_rows *in, pool *scratch)
{
    hlg_context *context = owner->context;
    *in = (global_rows){.rows = in_starts[context->ranks]};
    in->offsets = TAKE_DEVICE(owner, int64_t, in->rows + 1);
    TRY(exchange_ranges(context, job.packed.offsets, out_starts, in->offsets, in_starts,
                        sizeof(int64_t)));
    global_rows out = pack_measured(scratch, job);
    take_global_entries(owner, in);
    out_starts = entry_starts(scratch, &out, out_starts);
    in_starts = entry_starts(scratch, in, in_starts);
    TRY(agree(context));
    TRY(exchange_ranges(context, out.columns, out_starts, in->columns, in_starts,
                        sizeof *in->columns));
    return exchange_ranges(context, out.values, out_starts, in->values, in_starts,
                           sizeof *in->values);
}

hlg_status rows_exchange(pool *owner, const valued_rows *matrix, const column_map *map,
                         row_choice chosen, const int64_t *out_starts, const int64_t *in_starts,
                         global_rows *received)
{
    pool scratch = pool_open(owner->context);
    hlg_status status = exchange(owner, measure_rows(&scratch, matrix, map, chosen), out_starts,
                                 in_starts, received, &scratch);
    pool_close(&scratch);
    return status;
}

valued_rows rows_stack(pool *owner, const valued_rows *top, int64_t rows, const global_rows *bottom,
                       const column_map *map)
{
    hlg_context *context = owner->context;
    int64_t above = rows > 0 && !failed(context) ? download_word(context, top->offsets + rows) : 0;
    valued_rows made = rows_take(owner, rows + bottom->rows, map->owned + map->ghost_count);
    rows_take_entries(owner, &made, above + bottom->nonzeros);
    if (failed(context))
        return made;
    context->device->copy(context, made.offsets, top->offsets, (size_t)rows * sizeof *made.offsets);
    context->device->copy(context, made.targets, top->targets,
                          (size_t)above * sizeof *made.targets);
    context->device->copy(context, made.values, top->values, (size_t)above * sizeof *made.values);
    run_shift_offset(
        context, over_items(bottom->rows + 1),
        &(row_packing){.matrix.offsets = made.offsets + rows, .packed = *bottom, .shift = above});
    map_to_local(context, map, (index_array){.wide = bottom->columns}, bottom->nonzeros,
                 made.targets + above);
    context->device->copy(context, made.values + above, bottom->values,
                          (size_t)bottom->nonzeros * sizeof *made.values);
    return made;
}

valued_rows rows_adder(pool *owner, int64_t rows, bool keep, const local_index *targets,
                       int64_t count)
{
    row_packing job = {.chosen.listed = targets, .shift = keep ? rows : 0};
    job.matrix = rows_take(owner, job.shift + count, rows);
    rows_take_entries(owner, &job.matrix, job.matrix.rows);
    run_pick_row(owner->context, over_items(job.matrix.rows + 1), &job);
    valued_rows adder = rows_transpose(owner, &job.matrix);
    rows_drop(owner, &job.matrix);
    return adder;
}
