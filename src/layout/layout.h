/* Who owns which vertex. A graph, a mesh and a matrix each have one layout, and name a vertex in
 * three ways:
 *
 *     id            the user's own number for it
 *     global index  its place in the partition's order, of which each rank owns one range
 *     local index   on one rank: the owned vertices from 0, and then the ghosts
 *
 * A vertex attribute is a host array with one 8-byte word for each local index, such as the ids, a
 * coordinate or a label. The functions at the end move any attribute. */
#ifndef HLG_LAYOUT_LAYOUT_H
#define HLG_LAYOUT_LAYOUT_H

#include "comm/public_call.h"
#include "layout/footprint.h"
#include "layout/halo.h"
#include "layout/ranges.h"

typedef struct vertex_layout {
    hlg_context *context;
    int64_t *starts;    /* [ranks + 1] the range of global indices that each rank owns. */
    global_index first; /* starts[rank] */
    halo halo;
    int64_t *ids; /* [owned], or NULL where the ids just count up with the global indices. */

    partition_method partition; /* The method that made the order. */
    part_list parts;            /* As stored in a file, or to be stored. */
    input_plan *plan;           /* The memory plan of these vertices' input, or NULL. */
} vertex_layout;

/* Returns an empty layout for the input that the running call works on. */
static inline vertex_layout layout_open(hlg_context *context)
{
    vertex_layout layout = {0};
    layout.context = context;
    layout.plan = context->plan;
    return layout;
}

/* `starts` must outlive the layout. */
void layout_set_ranges(vertex_layout *layout, int64_t *starts);
/* Ends the loading of an input: copies its plan into the input's own `storage`, where later inputs
 * cannot change it. */
void layout_keep_plan(vertex_layout *layout, input_plan *storage);

/* BEGIN_CALL() for a function that works on an input. If memory runs out in it, the advice is for
 * that input. */
#define BEGIN_CALL_ON(handle, layout, valid)                                                       \
    BEGIN_CALL(handle, (layout).context, valid);                                                   \
    (layout).context->plan = (layout).plan

static inline int layout_owner(const vertex_layout *layout, global_index vertex)
{
    return range_holding(layout->starts, layout->context->ranks, vertex);
}

/* These convert between local and global indices. A vertex that is neither owned nor a ghost has
 * the local index NO_LOCAL_INDEX. */
global_index layout_global_index(const vertex_layout *layout, local_index vertex);
local_index layout_local_index(const vertex_layout *layout, global_index vertex);

/* Collective. Copies each owner's word into its ghosts. */
hlg_status attribute_update_ghosts(const vertex_layout *layout, int64_t *words);
/* Collective. Sends each ghost's word, unless it is 0, to the owner, where `combine` is called with
 * `words` and (local index, word) records. Then copies each owner's word into its ghosts. */
hlg_status attribute_combine_ghosts(const vertex_layout *layout, record_handler combine,
                                    int64_t *words);
/* Collective. Sends each owned vertex's word to its place in a new order with the same ranges:
 * moved[positions[v]] = words[v]. */
hlg_status attribute_reorder(const vertex_layout *layout, const global_index *positions,
                             const void *words, void *moved);

void layout_assert_valid(const vertex_layout *layout, int64_t vertices);

#endif
