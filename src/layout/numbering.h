/* Gives local indices to the nodes of a rank's cells or matrix entries. A node that another rank
 * owns becomes a ghost. */
#ifndef HLG_LAYOUT_NUMBERING_H
#define HLG_LAYOUT_NUMBERING_H

#include "core/intern.h"
#include "layout/cell_list.h"
#include "layout/halo.h"

typedef struct node_numbering {
    const int64_t *starts; /* [ranks + 1] the partition. */
    global_index first;
    int64_t owned;
    intern_table ghosts;
} node_numbering;

node_numbering numbering_open(pool *scratch, const int64_t *starts);

/* A ghost's index is provisional until numbering_close(). */
static inline local_index number_node(node_numbering *numbering, global_index node)
{
    bool owned = (uint64_t)(node - numbering->first) < (uint64_t)numbering->owned;
    return (local_index)(owned ? node - numbering->first
                               : numbering->owned + intern(&numbering->ghosts, node));
}

/* The inverse of number_node(). */
static inline global_index numbered_node(const node_numbering *numbering, int64_t number)
{
    return number < numbering->owned ? numbering->first + number
                                     : numbering->ghosts.keys[number - numbering->owned];
}

/* Collective. Of the host lists[count], the first `coupling` contribute matrix entries. Notifies
 * the owner of each ghost row of the entries that those lists will send it, and sets `expected` to
 * the entries that other ranks will send here. Then sorts the ghosts by global index, renumbers
 * them in all the lists, and builds the halo. */
hlg_status numbering_close(node_numbering *numbering, pool *owner, cell_list *const *lists,
                           int coupling, int count, cell_list *expected, halo *ghosts);

#endif
