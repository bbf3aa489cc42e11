/* A partition is an order of the vertices and starts[ranks + 1], the range that each rank owns. */
#ifndef HLG_LAYOUT_RANGES_H
#define HLG_LAYOUT_RANGES_H

#include "core/device.h"
#include "core/random.h"

typedef enum partition_method {
    PARTITION_BLOCK,
    PARTITION_HASH,
    PARTITION_GEOMETRIC,
    PARTITION_SCOTCH,
    PARTITION_STORED, /* As a request: the input's own partition if it has one, else block. */
    PARTITION_AUTO,   /* Only a request, which is resolved to one of the others. */
} partition_method;

enum { MOST_PARTS = 1 << 20 };

/* Ranges of an order that were cut for some number of ranks, which need not be the present one. */
typedef struct part_list {
    int count;       /* 0 if there are none. */
    int64_t *starts; /* [count + 1], the same on every rank. */
} part_list;

/* "auto", and then each method in the order of the enumeration. Ends with NULL. */
extern const char *const PARTITION_NAMES[];
const char *partition_name(partition_method method);

part_list take_parts(pool *owner, int count);
part_list copy_parts(pool *owner, part_list model);
/* Sets starts[ranks + 1] so that each rank has the same number of whole parts. Returns whether
 * that is possible. */
bool starts_from_parts(part_list parts, int ranks, int64_t *starts);
/* Sets starts[parts + 1] to ranges with equal numbers of vertices. */
void even_starts(int64_t vertices, int parts, int64_t *starts);
/* Collective. Sets starts[parts + 1] to ranges with equal shares of arcs plus vertices, as
 * far as whole rows allow. Each rank gives the CSR offsets[] of its `rows`, in the memory of
 * `holder`, or NULL if only vertices count. */
void balanced_starts(hlg_context *context, int64_t rows, const int64_t *offsets,
                     const device *holder, int parts, int64_t *starts);
/* Collective. Unless `count` is 0, replaces the parts by `count` new ones. These are unions of
 * whole old parts if that is possible, and otherwise come from balanced_starts(). */
hlg_status recut_parts(pool *owner, int64_t rows, const int64_t *offsets, int count,
                       part_list *parts);
/* Returns where the hash order puts vertex `index`. That order is a fixed pseudo-random permutation
 * of 0 ... vertices - 1. */
HOST_DEVICE global_index hashed_position(int64_t index, int64_t vertices)
{
    /* Cycle walking: a bijection of the next power of two, repeated until it lands in range. */
    int bits = bit_width((uint64_t)vertices - 1);
    uint64_t position = (uint64_t)index;
    do
        position = scramble(position, bits, GOLDEN_STEP);
    while (position >= (uint64_t)vertices);
    return (global_index)position;
}

#endif
