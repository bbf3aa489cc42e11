/* Turning global indices into local ones on the device: finding the ghosts among them, and
 * numbering those in increasing order after the owned vertices. */
#ifndef HLG_LAYOUT_COLUMNS_H
#define HLG_LAYOUT_COLUMNS_H

#include "core/selection.h"

/* Global indices, in `narrow` where they fit 32 bits and otherwise in `wide`. */
typedef struct index_array {
    local_index *narrow;
    global_index *wide;
} index_array;

HOST_DEVICE global_index index_at(index_array indices, int64_t at)
{
    return indices.wide ? indices.wide[at] : indices.narrow[at];
}

HOST_DEVICE void set_index(index_array indices, int64_t at, global_index index)
{
    if (indices.wide)
        indices.wide[at] = index;
    else
        indices.narrow[at] = (local_index)index;
}

/* Returns device memory for `count` indices below `total`. */
index_array take_indices(pool *owner, int64_t total, int64_t count);

/* A rank's columns: the `owned` indices from `first` on, and then the ghosts. Device memory. */
typedef struct column_map {
    int64_t total; /* The number of global indices. An index past them stands for no column. */
    global_index first;
    int64_t owned, ghost_count;
    global_index *ghosts; /* [ghost_count] increasing. */
    /* Optional: the ghosts among all global indices, which saves searching for them. */
    selection marks;
} column_map;

HOST_DEVICE bool owns_column(const column_map *map, global_index index)
{
    return (uint64_t)(index - map->first) < (uint64_t)map->owned;
}

HOST_DEVICE global_index global_column(const column_map *map, int64_t column)
{
    return column < map->owned ? map->first + column : map->ghosts[column - map->owned];
}

/* The index must be owned, a ghost or no column. The last becomes NO_LOCAL_INDEX. */
PASS local_index local_column(const column_map *map, global_index index)
{
    if (index >= map->total)
        return NO_LOCAL_INDEX;
    if (map->marks.bits) { /* Ownership is unpredictable here, so both results are computed. */
        int64_t as_ghost = map->owned + selected_before(&map->marks, index);
        return (local_index)(owns_column(map, index) ? index - map->first : as_ghost);
    }
    return (local_index)(owns_column(map, index)
                             ? index - map->first
                             : map->owned + values_below(map->ghosts, map->ghost_count, index));
}

/* Returns a map without ghosts, for the host's starts[ranks + 1]. */
column_map map_of_range(const hlg_context *context, const int64_t *starts);
/* Adds the ghosts among indices[count] to the map. That renumbers the ghosts that it had. The old
 * arrays are not freed, so a copy of the old map stays valid. */
void map_add_ghosts(pool *owner, column_map *map, index_array indices, int64_t count);
/* Both count those of indices[count] that the map does not own; the second counts each only once.
 * It reads them all for each window of the global range, so it suits many indices. */
int64_t count_foreign(hlg_context *context, const column_map *map, index_array indices,
                      int64_t count);
int64_t count_ghosts(hlg_context *context, const column_map *map, index_array indices,
                     int64_t count);
/* Sets columns[count] to the indices' local columns. `columns` may be indices.narrow. */
void map_to_local(hlg_context *context, const column_map *map, index_array indices, int64_t count,
                  local_index *columns);
/* Renumbers columns[count] from one map to another that has all of its ghosts. */
void map_renumber(hlg_context *context, const column_map *from, const column_map *to,
                  local_index *columns, int64_t count);

typedef struct column_job {
    column_map map, former;
    index_array indices;
    local_index *columns;
    int64_t begin; /* The item, or the global index, that is bit 0 of `chosen`. */
    selection chosen;
    global_index *packed;
} column_job;

PASS void mark_ghost(const column_job *job, pass_item *item)
{
    global_index index = index_at(job->indices, item->index);
    if (index < job->map.total && !owns_column(&job->map, index))
        pass_set_bit(item, job->map.marks.bits, index);
}

PASS void tally_foreign(const column_job *job, pass_item *item)
{
    tally_add(item, 0, !owns_column(&job->map, index_at(job->indices, item->index)));
}

PASS void mark_ghost_in_window(const column_job *job, pass_item *item)
{
    global_index index = index_at(job->indices, item->index);
    if ((uint64_t)(index - job->begin) < 64 * (uint64_t)(job->chosen.words - 1) &&
        !owns_column(&job->map, index))
        pass_set_bit(item, job->chosen.bits, index - job->begin);
}

PASS void list_marked_word(const column_job *job, pass_item *item)
{
    int64_t at = job->map.marks.earlier[item->index];
    for (uint64_t rest = job->map.marks.bits[item->index]; rest; rest &= rest - 1)
        job->map.ghosts[at++] = 64 * item->index + lowest_set_bit(rest);
}

PASS void select_new_ghost(const column_job *job, pass_item *item)
{
    const column_map *map = &job->map;
    global_index index = index_at(job->indices, item->index);
    item->selected = index < map->total && !owns_column(map, index) &&
                     (map->ghost_count == 0 ||
                      map->ghosts[last_at_most(map->ghosts, map->ghost_count, index)] != index);
}

PASS void select_distinct(const column_job *job, pass_item *item)
{
    const global_index *sorted = job->indices.wide + item->index;
    item->selected = item->index == 0 || sorted[-1] != sorted[0];
}

PASS void pack_index(const column_job *job, pass_item *item)
{
    if (is_selected(&job->chosen, item->index - job->begin))
        job->packed[selected_before(&job->chosen, item->index - job->begin)] =
            index_at(job->indices, item->index);
}

PASS void localize_index(const column_job *job, pass_item *item)
{
    job->columns[item->index] = local_column(&job->map, index_at(job->indices, item->index));
}

PASS void renumber_column(const column_job *job, pass_item *item)
{
    local_index column = job->columns[item->index];
    if (column >= job->former.owned)
        job->columns[item->index] = local_column(&job->map, global_column(&job->former, column));
}

#define COLUMN_PASSES(X, T)                                                                        \
    X(T, mark_ghost, column_job, 0)                                                                \
    X(T, tally_foreign, column_job, PASS_TALLIES)                                                  \
    X(T, mark_ghost_in_window, column_job, 0)                                                      \
    X(T, list_marked_word, column_job, 0)                                                          \
    X(T, select_new_ghost, column_job, PASS_SELECTS)                                               \
    X(T, select_distinct, column_job, PASS_SELECTS)                                                \
    X(T, pack_index, column_job, 0)                                                                \
    X(T, localize_index, column_job, 0)                                                            \
    X(T, renumber_column, column_job, 0)
DECLARE_PASSES(column_passes, COLUMN_PASSES)

#endif
