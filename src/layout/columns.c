/* Ghosts are found in one of two ways. Where the indices are many against the range that they lie
 * in, each sets a bit in a bitmap of that range, and a ghost's number is the count of bits before
 * its own. Otherwise the ghosts are sorted, a piece at a time, and found again by bisection. */
#include "layout/columns.h"

index_array take_indices(pool *owner, int64_t total, int64_t count)
{
    return total <= owner->context->tuning.narrow_vertices
               ? (index_array){.narrow = TAKE_DEVICE(owner, local_index, count)}
               : (index_array){.wide = TAKE_DEVICE(owner, global_index, count)};
}

column_map map_of_range(const hlg_context *context, const int64_t *starts)
{
    return (column_map){.total = starts[context->ranks],
                        .first = starts[context->rank],
                        .owned = starts[context->rank + 1] - starts[context->rank]};
}

static void add_by_marking(pool *owner, column_map *map, index_array indices, int64_t count)
{
    hlg_context *context = owner->context;
    map->marks = selection_take(owner, map->total);
    run_mark_ghost(context, over_items(map->ghost_count),
                   &(column_job){.map = *map, .indices.wide = map->ghosts});
    run_mark_ghost(context, over_items(count), &(column_job){.map = *map, .indices = indices});
    map->ghost_count = selection_count(context, &map->marks);
    map->ghosts = TAKE_DEVICE(owner, global_index, map->ghost_count);
    run_list_marked_word(context, over_items(map->marks.words), &(column_job){.map = *map});
}

/* Adds the ghosts of one piece of the indices. If there are new ones, the map gets a new array. */
static void add_piece(pool *owner, column_map *map, index_array indices, pass_range piece,
                      pool *scratch)
{
    hlg_context *context = owner->context;
    column_job job = {.map = *map, .indices = indices, .begin = piece.begin};
    job.chosen = selection_take(scratch, piece.end - piece.begin + map->ghost_count);
    run_select_new_ghost(context, selecting(context, &job.chosen, piece), &job);
    int64_t count = map->ghost_count + selection_count(context, &job.chosen);
    sort_arrays all = take_sort_arrays(scratch, count > map->ghost_count ? count : 0, false);
    if (count == map->ghost_count || failed(context))
        return;
    context->device->copy(context, all.keys, map->ghosts, (size_t)map->ghost_count * 8);
    job.packed = (global_index *)all.keys + map->ghost_count;
    run_pack_index(context, piece, &job);
    context->device->sort(context, &all, count, bit_width((uint64_t)map->total));

    job = (column_job){.indices.wide = (global_index *)all.keys, .chosen = job.chosen};
    run_select_distinct(context, selecting(context, &job.chosen, over_items(count)), &job);
    map->ghost_count = selection_count(context, &job.chosen);
    job.packed = map->ghosts = TAKE_DEVICE(owner, global_index, map->ghost_count);
    run_pack_index(context, over_items(count), &job);
}

static void add_by_sorting(pool *owner, column_map *map, index_array indices, int64_t count)
{
    hlg_context *context = owner->context;
    const global_index *given = map->ghosts;
    int64_t least_piece = piece_items(context, 4.0 * (double)count, 2 * sizeof(global_index));
    map->marks = (selection){0};
    for (pass_range piece = {0}; piece.end < count && !failed(context);) {
        /* Each piece sorts the earlier ghosts again, so it must be at least as long as they are. */
        piece.begin = piece.end;
        piece.end = LESSER(piece.end + GREATER(least_piece, map->ghost_count), count);
        const global_index *before = map->ghosts;
        pool scratch = pool_open(context);
        add_piece(owner, map, indices, piece, &scratch);
        pool_close(&scratch);
        if (before != map->ghosts && before != given)
            pool_drop(owner, before);
    }
}

void map_add_ghosts(pool *owner, column_map *map, index_array indices, int64_t count)
{
    hlg_context *context = owner->context;
    if (map->owned == map->total)
        return;
    /* The bitmap and its counts take a byte for four indices of the range. */
    bool is_small = map->total / 4 <= 4 * context->tuning.piece_bytes;
    if (map->total <= (is_small ? 512 : 16) * count &&
        map->total <= context->tuning.narrow_vertices)
        add_by_marking(owner, map, indices, count);
    else
        add_by_sorting(owner, map, indices, count);
    if (map->owned + map->ghost_count >= NO_LOCAL_INDEX)
        fail(context, HLG_NO_MEMORY,
             "one rank's memory cannot index %" PRId64 " vertices and ghosts; use more ranks",
             map->owned + map->ghost_count);
}

int64_t count_foreign(hlg_context *context, const column_map *map, index_array indices,
                      int64_t count)
{
    return run_tally_foreign(context, over_items(count),
                             &(column_job){.map = *map, .indices = indices})
        .sums[0];
}

int64_t count_ghosts(hlg_context *context, const column_map *map, index_array indices,
                     int64_t count)
{
    /* A window's bitmap and counts take a byte for four indices. */
    int64_t window =
        64 * divide_up(LESSER(map->total, GREATER(count, context->tuning.piece_bytes)), 64);
    int64_t ghosts = 0;
    column_job job = {.map = *map, .indices = indices};
    for (; job.begin < map->total && !failed(context); job.begin += window) {
        pool scratch = pool_open(context);
        job.chosen = selection_take(&scratch, window);
        run_mark_ghost_in_window(context, over_items(count), &job);
        ghosts += selection_count(context, &job.chosen);
        pool_close(&scratch);
    }
    return ghosts;
}

void map_to_local(hlg_context *context, const column_map *map, index_array indices, int64_t count,
                  local_index *columns)
{
    if (map->owned < map->total || indices.narrow != columns)
        run_localize_index(context, over_items(count),
                           &(column_job){.map = *map, .indices = indices, .columns = columns});
}

void map_renumber(hlg_context *context, const column_map *from, const column_map *to,
                  local_index *columns, int64_t count)
{
    if (from->ghost_count != to->ghost_count)
        run_renumber_column(context, over_items(count),
                            &(column_job){.map = *to, .former = *from, .columns = columns});
}
